"""Thousands of real actions, chosen at random from whatever is on the screen."""

import random
import re

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from playground.ui.widgets.canvas import Canvas
from playground.ui.widgets.number_field import NumberField

NUMBERS = [
    "0",
    "1",
    "2",
    "3",
    "5",
    "9",
    "-1",
    "0,5",
    "1/9",
    "1e30",
    "-1e30",
    "3e38",
    "1e-40",
    "32",
    "x",
    "1/0",
    "nan",
]
KEYS = [
    *"RFLCZIPEMOSADH",
    "Left",
    "Right",
    "Up",
    "Down",
    "PgUp",
    "PgDown",
    "Home",
    "Space",
    "Tab",
    "Return",
    "Esc",
]
KEYS += [f"Shift+{key}" for key in ("F", "L", "Tab", "Left", "Down")] + [
    f"Ctrl+{key}" for key in (*"ZZYCV=-", "Del")
]
PASTES = [
    "1e30,-1e30,3e38\n1,2,3\n-3e38,0,1",
    "1,2\n3,4",
    "1 2 3 4 5\n" * 3,
    "[[1e-44,0,0],[0,0,0],[0,0,0]]",
    "hello",
    "-1,-2,-3\n" * 9,
]
# These download, open the system's file dialog, or end the walk.
NOT_WALKED = re.compile(
    r"resnet18|Open|Save|Quit|Copy the window|Copy one|Copy this|Worksheets|Make a lesson|Fill the screen"
)
NOT_A_NUMBER = re.compile(r"\b(nan|inf)\b")


class Walker:
    def __init__(self, user, seed):
        self.user, self.rng = user, random.Random(seed)

    def any(self, kind, wanted=lambda widget: True):
        found = [
            w
            for w in self.user.window.centralWidget().findChildren(kind)
            if w.isVisible() and w.isEnabled() and wanted(w)
        ]
        found = [w for w in found if not NOT_WALKED.match(w.accessibleName())]
        return self.rng.choice(found or [self.user.window.centralWidget()])

    def canvas_and_points(self, count):
        canvas = self.any(Canvas, Canvas.toolTip)
        return canvas, *(
            QPointF(self.rng.uniform(0, canvas.width()), self.rng.uniform(0, canvas.height()))
            for _ in range(count)
        )

    def act(self):
        user, rng = self.user, self.rng
        match rng.choice(
            ["button", "button", "click", "click", "drag", "scroll", "field", "type", "key", "key", "other"]
        ):
            case "button":
                user.click(self.any(QAbstractButton))
            case "click":
                user.click(*self.canvas_and_points(1))
            case "drag":
                user.drag(
                    *self.canvas_and_points(3),
                    button=rng.choice([Qt.MouseButton.LeftButton] * 4 + [Qt.MouseButton.MiddleButton]),
                )
            case "scroll":
                user.scroll(*self.canvas_and_points(1), rng.randint(-4, 6))
            case "field":
                user.enter(self.any(NumberField), rng.choice(NUMBERS))
            case "type":
                user.point_at(*self.canvas_and_points(1))
                user.type(rng.choice(NUMBERS[:14]) + rng.choice("\n\n\t"))
            case "key":
                user.press(rng.choice(KEYS))
            case _:
                self.rarely()
        self.answer()

    def rarely(self):
        user, rng = self.user, self.rng
        match rng.choice(["paste", "double", "right", "resize"]):
            case "paste":
                QApplication.clipboard().setText(rng.choice(PASTES))
                user.press("Ctrl+V")
            case "double":
                user.double_click(*self.canvas_and_points(1))
            case "right":
                user.click(*self.canvas_and_points(1), Qt.MouseButton.RightButton)
            case "resize":
                user.window.resize(rng.randint(900, 1500), rng.randint(500, 900))

    def answer(self):
        while menu := QApplication.activePopupWidget():
            items = [
                a.text().replace("&", "")
                for a in menu.actions()
                if a.text() and a.isEnabled() and not NOT_WALKED.match(a.text())
            ]
            if items:
                self.user.pick(self.rng.choice(items))
            else:
                self.user.press("Esc")
        if QApplication.activeModalWidget():
            self.user.type(f"{self.rng.choice(NUMBERS)}\t{self.rng.choice(NUMBERS)}\n")
        while QApplication.activeModalWidget():
            self.user.press("Esc")


def assert_only_numbers_on_screen(user):
    assert all(np.isfinite(output).all() for output in user.session.trace.outputs)
    for widget in user.window.tab.findChildren(QWidget):
        if widget.isVisible() and isinstance(widget, Canvas):
            shown = [getattr(widget, name, None) for name in ("pieces", "scale", "reading", "detail")]
            assert not NOT_A_NUMBER.search(repr(shown))


@pytest.mark.parametrize("seed", range(6))
def test_nothing_breaks_and_undo_leads_back_to_the_start(user, seed):
    first, walker = user.session.scene, Walker(user, seed)
    for _ in range(500):
        walker.act()
        assert_only_numbers_on_screen(user)
    user.session.trainer.stop()
    user.press("Esc", "Esc")
    user.session.give_back()
    while user.window.toolbar.undo.isEnabled():
        user.click(user.window.toolbar.undo)
    assert user.session.scene is first
