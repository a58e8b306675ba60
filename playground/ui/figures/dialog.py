"""Choosing a figure's content, format and background, with a preview."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import product

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication, QDialog, QVBoxLayout, QWidget

from playground.errors import PlaygroundError
from playground.files.access import make_folder, next_free
from playground.nn.arrays import times
from playground.scene.numbers import whole_number
from playground.ui.cards.panel import Panel
from playground.ui.dialogs.file_dialogs import choose_file, choose_folder, file_name
from playground.ui.drawing.theme import BACKGROUNDS, qcolour, theme
from playground.ui.figures.film import Film
from playground.ui.figures.still import SCALES, Figure, panel_kinds, usual_background, usual_scale
from playground.ui.settings import preference, settings
from playground.ui.tabs.explore.tab import CloseUp
from playground.ui.tabs.views import MOST_FRAMES, USUAL_FRAMES
from playground.ui.widgets.canvas import Canvas
from playground.ui.widgets.controls import Button, Dropdown, Menu, label, row
from playground.ui.widgets.notice import say
from playground.ui.widgets.number_field import NumberField

_STILLS, _FILMS = ("PNG", "SVG", "PDF"), ("GIF", "PNG frames")
_CHECK = 12


class Preview(Canvas):
    def __init__(self) -> None:
        super().__init__("Preview")
        self.setMinimumSize(300, 200)
        self.image, self.for_dark = QImage(), False

    def draw(self, painter: QPainter) -> None:
        size = self.image.size().toSizeF().scaled(self.box.size(), Qt.AspectRatioMode.KeepAspectRatio)
        box = QRectF(self.box.center() - QRectF(0, 0, size.width(), size.height()).center(), size)
        painter.setClipRect(box)
        shades = ("#2a2e36", "#383d47") if self.for_dark else ("#ffffff", "#e4e6ea")
        for x, y in product(range(self.width() // _CHECK + 1), range(self.height() // _CHECK + 1)):
            painter.fillRect(x * _CHECK, y * _CHECK, _CHECK, _CHECK, qcolour(shades[(x + y) % 2]))
        pixels = (size * self.devicePixelRatioF()).toSize()
        smooth = self.image.scaled(pixels, mode=Qt.TransformationMode.SmoothTransformation)
        painter.drawImage(box, smooth)
        painter.setPen(qcolour(theme().outline))
        painter.drawRect(box)


class ExportDialog(QDialog):
    def __init__(self, window: QWidget, panel: Panel, form: str = "") -> None:
        super().__init__(window)
        kind = type(panel)
        self.setWindowTitle("Save a figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window, self._session = window, panel.session
        self._slides = panel.session.selection.tab == "explore"
        self._kinds = {each.title: each for each in (*panel_kinds(self._session), kind)}
        self._frames = USUAL_FRAMES
        self.chosen: dict[str, str] = {
            "Show": (CloseUp if form in _FILMS else kind).title,
            "Format": form or preference("format", _STILLS, "PNG"),
            "Background": usual_background(),
            "Scale": f"{1 if form in _FILMS else usual_scale()}×",
        }
        tips = {
            "Show": "The whole tab, or one panel",
            "Format": "SVG and PDF stay sharp at any size. A GIF shows the window sliding.",
            "Background": "Clear lets the slide show through",
            "Scale": "Pixels for each point",
        }
        self.menus = {name: Dropdown(name, tip, partial(self._fill, name)) for name, tip in tips.items()}
        self.frames = NumberField("Frames", "At most this many frames", self._set_frames, step=10)
        self._rows = {name: row(name, menu) for name, menu in self.menus.items()}
        self._frames_row = row("Frames, at most", self.frames)
        self.preview, self.summary = Preview(), label("")
        self.copy = Button("Copy", "Copy it as a picture, to paste into a slide", self._copy)
        self.save = Button("Save…", "Choose where to save it (Enter)", self._save)
        self.save.setProperty("primary", True)
        self.save.setDefault(True)
        column = QVBoxLayout(self)
        column.addWidget(row(*self._rows.values(), self._frames_row, None, spacing=14))
        column.addWidget(self.preview, 1)
        column.addWidget(
            row(self.summary, None, Button("Close", "Leave (Esc)", self.reject), self.copy, self.save)
        )
        self.resize(min(960, window.width() - 40), min(620, window.height() - 60))
        self.save.setFocus()
        self._refresh()

    @property
    def _is_film(self) -> bool:
        return self.chosen["Format"] in _FILMS

    @property
    def figure(self) -> Figure:
        chosen = self.chosen
        return Figure(
            self._kinds[chosen["Show"]],
            self._session,
            BACKGROUNDS[chosen["Background"]],
            int(chosen["Scale"][0]),
        )

    def _choices(self, name: str) -> Iterable[str]:
        opaque = self.chosen["Format"] == "GIF"
        return {
            "Show": self._kinds,
            "Format": _STILLS + _FILMS * self._slides,
            "Background": [each for each, colours in BACKGROUNDS.items() if not (colours.clear and opaque)],
            "Scale": [f"{scale}×" for scale in SCALES],
        }[name]

    def _fill(self, name: str, menu: Menu) -> None:
        for choice in self._choices(name):
            menu.add(choice, partial(self._choose, name, choice), choice == self.chosen[name])

    def _choose(self, name: str, choice: str) -> None:
        self.chosen[name] = choice
        self._refresh()

    def _set_frames(self, count: float) -> None:
        self._frames = whole_number(count, "The number of frames", 2, MOST_FRAMES)
        self._refresh()

    def _refresh(self) -> None:
        for_dark = "dark" in self.chosen["Background"].lower()
        if self.chosen["Background"] not in self._choices("Background"):
            self.chosen["Background"] = "Dark" if for_dark else "Light"
        for name, menu in self.menus.items():
            menu.show_choice(self.chosen[name])
        figure, has_pixels = self.figure, self.chosen["Format"] not in ("SVG", "PDF")
        self._rows["Scale"].setVisible(has_pixels)
        self._frames_row.setVisible(self._is_film)
        self.copy.setVisible(not self._is_film)
        self.frames.show_value(self._frames)
        size = figure.kind.figure_size * figure.scale
        words = f"{times((size.width(), size.height()), ' ')} pixels" if has_pixels else "Sharp at any size"
        small = replace(figure, scale=min(figure.scale, 2))
        if self._is_film:
            film = Film(small, self._frames)
            (self.preview.image,) = film.images([film.places[len(film.places) * 2 // 5]], opaque=False)
            words += f"; {film}"
        else:
            self.preview.image = small.image()
        self.summary.setText(words + ".")
        self.preview.for_dark = for_dark
        self.preview.update()

    def _finish(self, words: str = "") -> None:
        stored = settings()
        stored.setValue("background", self.chosen["Background"])
        if not self._is_film:
            stored.setValue("format", self.chosen["Format"])
            stored.setValue("scale", int(self.figure.scale))
        self.accept()
        if words:
            say(self._window, words)

    def _copy(self) -> None:
        QApplication.clipboard().setImage(self.figure.image())
        self._finish(f"Copied {self.figure.kind.title} as a picture.")

    def _save(self) -> None:
        figure, form = self.figure, self.chosen["Format"]
        if form == "PNG frames":
            if not (parent := choose_folder(self, "Where to put the new folder of frames")):
                return
            make_folder(made := next_free(parent, "frames"))
            path = made / "frame.png"
        else:
            suffix = f".{form.lower()}"
            name = file_name(figure.kind.title, suffix)
            if not (chosen := choose_file(self, "Save the figure", [f"{form} files (*{suffix})"], name)):
                return
            if chosen.suffix[1:].upper() not in ((form,) if self._is_film else _STILLS):
                raise PlaygroundError(f"The name must end in {suffix}.")
            path = made = chosen
        if self._is_film:
            film = Film(figure, self._frames)
            film.save_in_background(
                self._window, path, partial(say, self._window, f"Saved {made.name}: {film}.")
            )
            self._finish()
        else:
            figure.save(path)
            self._finish(f"Saved {path.name}.")
