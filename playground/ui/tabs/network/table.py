"""The table of layers."""

from dataclasses import replace
from itertools import accumulate

from PySide6.QtCore import QRectF
from PySide6.QtGui import QMouseEvent, QPainter, QWheelEvent

from playground.scene.explain.summary import LayerSummary, summarise
from playground.scene.view.selection import select_layer
from playground.ui.drawing.text import draw_text, text_width
from playground.ui.drawing.theme import qcolour, theme
from playground.ui.state.session import Session
from playground.ui.widgets.canvas import Canvas
from playground.ui.widgets.number_field import Wheel

_HEADINGS = ("Layer", "Output", "Parameters", "Multiply-adds", "Receptive field")
_LOWEST_ROW = 17


class LayerTable(Canvas):
    def __init__(self, session: Session, figure: bool) -> None:
        super().__init__("Table of layers", "Click a row to select its layer. Scroll for more rows.")
        self._session, self._figure = session, figure
        self.rows: list[LayerSummary] = []
        self._first, self._selected = 0, -2
        self._wheel = Wheel()

    def refresh(self) -> None:
        scene, selected = self._session.scene, self._session.selection.layer
        if self.is_new(scene.network, scene.input_shape):
            self.rows = summarise(scene.network, scene.input_shape)
            self.update()
        if selected != self._selected:
            self._selected = selected
            self._first = min(max(self._first, selected + 2 - self._room), selected + 1)
            self.update()

    @property
    def _room(self) -> int:
        """How many layers fit between the headings and the total."""
        return len(self.rows) if self._figure else max(1, self.height() // _LOWEST_ROW - 2)

    def row_rects(self) -> list[tuple[LayerSummary, QRectF]]:
        *layers, total = self.rows
        self._first = min(max(self._first, 0), max(len(layers) - self._room, 0))
        shown = [*layers[self._first : self._first + self._room], total]
        height = min(26, self.height() / (len(shown) + 1))
        return [(each, QRectF(0, height * row, self.width(), height)) for row, each in enumerate(shown, 1)]

    def draw(self, painter: QPainter) -> None:
        if not self.rows:
            return
        rects = self.row_rects()
        size = max(4, min(14, int(rects[0][1].height() * 0.76)))

        # Each column gets what its longest text needs, and the type shrinks if they would not all fit.
        table = [_HEADINGS, *(summary.texts for summary, _ in rects)]
        columns = zip(*table, strict=True)
        needs = [max(text_width(text, 100, True) for text in column) + 100 for column in columns]
        size = min(size, max(9, int(100 * self.width() / sum(needs))))
        edges = [edge / sum(needs) for edge in accumulate(needs, initial=0)]

        def write(texts: tuple[str, ...], box: QRectF, colour: str | None, bold: bool) -> None:
            for text, left, right in zip(texts, edges, edges[1:], strict=False):
                x, width = box.width() * left + 5, box.width() * (right - left) - 8
                cell = QRectF(x, box.top(), width, box.height())
                draw_text(painter, cell, text, size, colour, bold=bold)

        write(_HEADINGS, rects[0][1].translated(0, -rects[0][1].height()), theme().muted, False)
        for summary, box in rects:
            if summary.layer == self._selected:
                painter.fillRect(box, qcolour(theme().track))
            painter.fillRect(QRectF(0, int(box.top()), box.width(), 1), qcolour(theme().border))
            is_total = summary is self.rows[-1]
            unseen = len(self.rows) - len(rects)
            if is_total and unseen:
                summary = replace(summary, output=f"({unseen} more: scroll)")
            write(summary.texts, box, None, is_total)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for summary, box in self.row_rects()[:-1]:
            if box.contains(event.position()) and summary.layer >= 0:
                self._session.navigate(select_layer, summary.layer)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._first -= 3 * self._wheel.notches(event)
        self.update()
