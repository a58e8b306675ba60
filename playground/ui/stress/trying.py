"""Try it: sliders on the current picture, with the clean and the changed run side by side."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRect, QRectF, QSize
from PySide6.QtGui import QPainter

from playground.nn.base import PlaygroundError
from playground.nn.layer import PICTURE
from playground.nn.network import Trace
from playground.scene.labels import layer_name
from playground.scene.numbers import show, show_percent
from playground.scene.picture import Picture
from playground.scene.remarks import NOTHING_DRAWN, doubt
from playground.scene.stages import stages
from playground.teach.changes import change, pooling_effect
from playground.teach.conditions import CONDITIONS, title_of
from playground.ui.drawing.grid import Grid, Placement, paint_grid
from playground.ui.drawing.maps import MapsPainter
from playground.ui.drawing.scales import layer_scale, picture_scale
from playground.ui.drawing.text import draw_paragraph, draw_text
from playground.ui.session import Session
from playground.ui.theme import qcolour, theme
from playground.ui.widgets.bars import paint_bars
from playground.ui.widgets.canvas import Canvas
from playground.ui.widgets.captions import Caption
from playground.ui.widgets.controls import Button, Slider, row
from playground.ui.widgets.editable import Burst
from playground.ui.widgets.number_field import NumberField
from playground.ui.widgets.panel import Card

_MAPS, _MOST_LAYERS = 4, 16


def runs_of(session: Session) -> tuple[Picture, Trace, Picture, Trace] | str:
    """Or why the changed picture cannot be run."""
    try:
        return session.stress.runs()
    except PlaygroundError as error:
        return str(error)


class SliderCard(Card):
    title = "Conditions"

    def __init__(self, session: Session, figure: bool = False) -> None:
        super().__init__(session, figure)
        self._lab = session.stress
        self._burst = Burst(self, self._take_levels)
        self.sliders: dict[str, Slider] = {}
        self._captions = {name: Caption(size=13) for name in CONDITIONS}
        self.reset = Button("Reset", "Back to the clean picture", self._reset)
        self.column.setSpacing(0)
        self.stack(row(self.heading, self.control(self.reset)))
        for name, condition in CONDITIONS.items():
            slider = self.sliders[name] = Slider()
            slider.setRange(0, round(abs(condition.levels[-1] - condition.clean) / condition.step))
            slider.setPageStep(max(1, slider.maximum() // 8))
            slider.setAccessibleName(title_of(name))
            slider.setToolTip(condition.tip)
            slider.valueChanged.connect(self._burst.request)
            self.column.addStretch()
            self.stack(self._captions[name], self.control(slider))

    def _way(self, name: str) -> float:
        condition = CONDITIONS[name]
        return condition.step if condition.levels[-1] > condition.clean else -condition.step

    def _take_levels(self) -> None:
        self._lab.set(
            levels={
                name: round(CONDITIONS[name].clean + slider.value() * self._way(name), 3)
                for name, slider in self.sliders.items()
            }
        )

    def _reset(self) -> None:
        for slider in self.sliders.values():
            slider.setValue(0)

    def refresh(self) -> None:
        self.heading.show_text(self.title)
        for name, level in self._lab.levels.items():
            self._captions[name].show_text(f"{title_of(name)}: {level:g} {CONDITIONS[name].unit}")


class CameraCard(Card):
    title = "Camera"
    figure_size = QSize(460, 130)

    def __init__(self, session: Session, figure: bool = False) -> None:
        super().__init__(session, figure)
        self._lab = session.stress
        self.picture_width = NumberField(
            "Picture width", "The camera's width in pixels", partial(self._set, "width", 1, 1e5), 48, 10
        )
        self.angle = NumberField(
            "Field of view", "In degrees, across the width", partial(self._set, "field_of_view", 1, 179), 38
        )
        self.object_height = NumberField(
            "Object height", "In metres", partial(self._set, "height", 0.01, 1000), 38, 0.1
        )
        self.formula = Caption(lines=4, size=13)
        fields = self.picture_width, "px across", self.angle, "°, a thing", self.object_height, "m tall", None
        self.stack(self.heading, self.control(row(*fields, spacing=3)), self.formula)

    def _set(self, name: str, least: float, most: float, value: float) -> None:
        if not least <= value <= most:
            raise PlaygroundError(f"That must be from {least:g} to {most:,.0f}.")
        self._lab.set(
            **({name: value} if name == "height" else {"camera": replace(self._lab.camera, **{name: value})})
        )

    def refresh(self) -> None:
        camera, height, distance = self._lab.camera, self._lab.height, self._lab.levels["distance"]
        for field, value in (
            (self.picture_width, camera.width),
            (self.angle, camera.field_of_view),
            (self.object_height, height),
        ):
            field.show_value(value)
        self.heading.show_text(self.title, "far things have few pixels")
        usual = ", ".join(f"{camera.pixels(height, metres):.0f} at {metres} m" for metres in (25, 50, 100))
        self.formula.show_text(
            f"({show(camera.width / 2)} px ÷ tan {show(camera.field_of_view / 2)}°) "
            f"× {show(height)} m ÷ {distance:g} m "
            f"≈ {camera.pixels(height, distance):.0f} px tall."
            f"\nThat is {usual}. These fields change only this sum."
        )


class RunView(Canvas):
    """One run: the picture, a few maps of the first and the last stage, and the answer."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.shown: tuple[Picture, Trace, Trace] | None = None

    def show_run(self, picture: Picture, trace: Trace, clean: Trace) -> None:
        self.shown = picture, trace, clean
        self.update_if_changed(trace)

    def draw(self, painter: QPainter) -> None:
        if not self.shown:
            return
        (picture, trace, clean), box = self.shown, self.box
        side = int(min(box.width() / _MAPS - 2, box.height() * 0.115))
        every = stages(trace.network)
        layers = list(
            dict.fromkeys([every[0].before_pool, every[0].last if len(every) == 1 else every[-1].last])
        )
        top = int(box.height() * 0.39)
        grid = Grid(
            picture.values if picture.is_colour else picture.values[0],
            picture_scale(picture.values, picture.white),
        )
        paint_grid(painter, grid, Placement.fit(grid.whole, QRectF(2, 1, box.width() - 4, top - 4)))
        for layer in layers:
            # The clean run picks the maps and the scale for both, so that they compare.
            strongest = sorted(
                np.argsort(-clean.outputs[layer].mean(axis=(1, 2), dtype=np.float64))[:_MAPS].tolist()
            )
            _, rows, columns = trace.outputs[layer].shape
            size = (QSize(columns, rows) * ((side - 3) / max(rows, columns))).expandedTo(QSize(1, 1))
            left = (self.width() - side * len(strongest)) // 2
            slots = {
                channel: QRect(left + i * side, top + 16, size.width(), size.height())
                for i, channel in enumerate(strongest)
            }
            scale = layer_scale(clean, layer)
            draw_text(
                painter,
                QRectF(0, top, box.width(), 15),
                f"{layer_name(trace.network, layer)}, to ±{show(scale.high, 2)}",
                11,
                theme().muted,
                "centre",
            )
            MapsPainter(trace.outputs[layer], scale).paint(painter, slots, self.rect())
            top += side + 16
        if trace.probabilities.size:
            bars = QRectF(0, top + 2, box.width(), box.height() - top - 2)
            known = doubt(trace) != NOTHING_DRAWN
            paint_bars(painter, bars, trace.network.classes, trace.probabilities, None, known, most=5)


class RunsCard(Card):
    title = "Clean and changed"
    figure_size = QSize(680, 660)

    def __init__(self, session: Session, figure: bool = False) -> None:
        super().__init__(session, figure)
        self.clean, self.changed = RunView("Clean"), RunView("Changed")
        self.use = Button(
            "Explore the changed one",
            "Make the changed picture the scene's, and look at its numbers",
            self._use,
        )
        self.stack(row(self.heading, self.control(self.use)), row(self.clean, self.changed, spacing=14))

    def _use(self) -> None:
        picture = self.session.stress.runs()[2]
        self.session.open(replace(picture, name="Changed picture", note=""), is_work=False)
        self.session.select(replace(self.session.selection, tab="explore"))

    def refresh(self) -> None:
        runs = runs_of(self.session)
        if isinstance(runs, str):
            self.heading.show_text(self.title, runs)
            return
        clean, before, changed, after = runs
        shrunk = clean.size != self.session.scene.picture.size
        notes = ["untrained"] * before.network.untrained + [
            f"shrunk to {clean.size[0]}×{clean.size[1]} here"
        ] * shrunk
        notes += ["a drawn scene, not a photo"] * clean.name.startswith("Drawn ")
        self.heading.show_text(self.title, "; ".join(notes))
        self.clean.show_run(clean, before, before)
        self.changed.show_run(changed, after, before)


class ChangeBars(Canvas):
    def __init__(self) -> None:
        super().__init__("How much each layer changed")
        self.layers: list[tuple[str, float]] = []
        self.pooling: list[tuple[str, float]] = []
        self.words = ""

    def draw(self, painter: QPainter) -> None:
        box = self.box.adjusted(3, 0, -3, 0)
        pitch, y = min(22, (box.height() - 112) / max(len(self.layers) + len(self.pooling), 1)), 0.0
        for title, bars in (("", self.layers), ("The first stage's maps, had it used", self.pooling)):
            if title and bars:
                draw_text(painter, QRectF(box.left(), y + 6, box.width(), 20), title, 13, bold=True)
                y += 28
            for name, share in bars:
                line = QRectF(box.left(), y, box.width(), pitch)
                draw_text(
                    painter, line.adjusted(0, 0, 112 - box.width(), 0), name, 12, theme().muted, "right"
                )
                track = line.adjusted(120, pitch * 0.25, -42, -pitch * 0.25)
                painter.fillRect(track, qcolour(theme().track))
                painter.fillRect(
                    QRectF(track.left(), track.top(), track.width() * share, track.height()),
                    qcolour(theme().block if title else theme().positive),
                )
                draw_text(
                    painter, line, show_percent(share) if 0 < share < 1 else f"{share:.0%}", 12, align="right"
                )
                y += pitch
        draw_paragraph(painter, QRectF(box.left(), y + 2, box.width(), 82), self.words, 12)


class ChangeCard(Card):
    title = "What changed"
    figure_size = QSize(460, 520)

    def __init__(self, session: Session, figure: bool = False) -> None:
        super().__init__(session, figure)
        self.bars = ChangeBars()
        self.bars.setToolTip(
            "The summed size of the differences, as a share of the summed size of both runs' numbers"
        )
        self.stack(self.heading, self.bars)

    def refresh(self) -> None:
        runs = runs_of(self.session)
        if isinstance(runs, str) or not self.is_new(runs[3]):
            return
        _, before, _, after = runs
        self.heading.show_text(self.title, "0% is the same, 100% nothing alike")
        count = len(before.outputs)
        layers = sorted({round(i) for i in np.linspace(PICTURE, count - 1, min(count + 1, _MOST_LAYERS))})
        bars, effect = self.bars, pooling_effect(before, after)
        bars.layers = [
            (layer_name(before.network, i), change(before.output(i), after.output(i))) for i in layers
        ]
        bars.pooling = list(effect.changes.items()) if effect else []
        bars.words = "Move a slider. Start with Shift, one pixel at a time."
        if effect and bars.layers[0][1]:
            bars.words = (
                f"{effect.unchanged:,} of the {effect.lit:,} lit max-pooled cells kept their value exactly."
            )
            if self.session.stress.levels["shift"]:
                bars.words += (
                    " A feature that moves within its block changes nothing, so its exact place is lost; "
                    "one that crosses into the next block does."
                )
        bars.update()
