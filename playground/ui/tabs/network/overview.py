"""Every layer's maps side by side, to point at, click, zoom and pan."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent

from playground.nn.arrays import Array, Cell
from playground.nn.layer import PICTURE, Reach
from playground.scene.explain.labels import channel_name, layer_name
from playground.scene.numbers import show
from playground.scene.view.selection import open_in_explore, select, select_layer, toggle_opened
from playground.ui.drawing.maps import MapsPainter, placement
from playground.ui.drawing.theme import qcolour, qpen, theme
from playground.ui.state.session import Session
from playground.ui.tabs.network import drawing
from playground.ui.tabs.network.layout import FOOTER, HEADER, Column, lay_out
from playground.ui.widgets.canvas import Canvas

_MOST_ZOOM = 16


class Overview(Canvas):
    moved = Signal()
    """It was zoomed or panned, or its contents changed width."""

    def __init__(self, session: Session, figure: bool) -> None:
        super().__init__(
            "Overview",
            "Point at a map to see what feeds it. Click a cell to trace it back; double-click to explore it. "
            "Scroll to zoom, and drag to pan.",
        )
        self.setMinimumSize(200, 150)
        self.session, self._figure = session, figure
        self.columns: dict[int, Column] = {}
        self.field: dict[int, Reach] = {}
        self.zoom = 1.0
        self.offset = QPoint()
        self._painters: dict[int, MapsPainter] = {}
        self._pressed: tuple[QPointF, QPoint] | None = None
        self._panned = False
        self._hovered: tuple[int, int] | None = None
        self._followed: object = None
        self._about: tuple[object, ...] = (None,)

    def refresh(self) -> None:
        trace, selection = self.session.trace, self.session.selection
        if self._about[0] != trace.network.classes:  # another network altogether
            self.zoom, self.offset = 1, QPoint()
        self._lay_out()
        about, self._about = (
            self._about,
            (trace.network.classes, selection.scale_per_map, trace.prepared.white),
        )
        self._painters = {
            layer: maps
            for layer, maps in self._painters.items()
            if about == self._about and layer in self.columns and maps.values is trace.output(layer)
        }
        self.field = self.session.field
        if self._followed != (followed := (selection.layer, selection.opened)):
            self._followed = followed
            self._bring_into_view(selection.layer)

    @property
    def extent(self) -> QPoint:
        last = self.columns[max(self.columns)]
        return QPoint(
            last.left + last.width,
            int((self.height() - HEADER - FOOTER) * max(self.zoom, 1)) + HEADER + FOOTER,
        )

    @property
    def fitting_zoom(self) -> float:
        return max(min(1.0, self.width() / len(self.columns) / 60), 0.1)

    def _lay_out(self) -> None:
        if self._figure and self.columns:
            self.zoom = self.fitting_zoom
        columns = lay_out(self.session.trace, self.session.selection, self.width(), self.height(), self.zoom)
        self.columns = {column.layer: column for column in columns}
        self.pan_to(self.offset)

    def pan_to(self, offset: QPoint) -> None:
        spare = self.extent - QPoint(self.width(), self.height())
        x = spare.x() // 2 if spare.x() < 0 else min(max(offset.x(), 0), spare.x())
        self.offset = QPoint(x, min(max(offset.y(), 0), max(spare.y(), 0)))
        self._hovered = self._map_at(self.pointer)
        self.update()
        self.moved.emit()

    def _bring_into_view(self, layer: int) -> None:
        column = self.columns.get(layer) or self.columns[max(self.columns)]
        x = min(max(self.offset.x(), column.left + column.width - self.width()), column.left)
        self.pan_to(QPoint(x, self.offset.y()))

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        if anchor is None:
            selection = self.session.selection
            known = (
                selection.layer in self.columns and selection.cell[0] in self.columns[selection.layer].slots
            )
            anchor = (self.map_rect(selection.layer, selection.cell[0]) if known else self.box).center()
        zoom = min(max(self.zoom * factor, self.fitting_zoom), _MOST_ZOOM)
        zoom = (
            1.0 if (zoom - 1) * (self.zoom - 1) < 0 else zoom
        )  # stop at the natural size on the way through
        before, point = self.extent, anchor + self.offset
        grows, self.zoom = max(zoom, 1) / max(self.zoom, 1), zoom
        self._lay_out()
        after = QPointF(point.x() * self.extent.x() / before.x(), HEADER + (point.y() - HEADER) * grows)
        self.pan_to((after - anchor).toPoint())

    def map_rect(self, layer: int, channel: int) -> QRectF:
        return QRectF(self.columns[layer].slots[channel].translated(-self.offset))

    def _maps(self, layer: int) -> MapsPainter:
        if layer not in self._painters:
            self._painters[layer] = MapsPainter.of_layer(
                self.session.trace, layer, self.session.selection.scale_per_map
            )
        return self._painters[layer]

    def draw(self, painter: QPainter) -> None:
        trace, selection = self.session.trace, self.session.selection
        view = QRect(self.offset, self.size())
        visible = [
            c for c in self.columns.values() if c.left < view.right() and c.left + c.width > view.left()
        ]
        painter.setClipRect(self.rect())
        painter.translate(-self.offset)
        chosen = (
            selection.layer if selection.layer in self.columns else trace.network.sources(selection.layer)[0]
        )
        drawing.paint_feeders(painter, trace, self.columns, *(self._hovered or (chosen, selection.cell[0])))
        # A number that reads everything would light up as a wall of boxes, which says nothing.
        reads_maps = len(selection.cell) == 3 or trace.input(selection.layer).ndim == 3
        lit = self.field if reads_maps else {chosen: self.field[selection.layer]}
        drawing.paint_skips(painter, trace, self.columns)
        for column in visible:
            self._maps(column.layer).paint(painter, column.slots, view)
            drawing.paint_names(painter, trace, column)
            if column.layer in lit:
                drawing.paint_field(painter, trace.output(column.layer), column.slots, lit[column.layer])
        if self._hovered:
            painter.setPen(qpen(theme().text, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(
                self.columns[self._hovered[0]].slots[self._hovered[1]].adjusted(-2, -2, 2, 2), 2, 2
            )
        if self.zoom > 1:
            for top, height in ((view.top(), HEADER - 1), (view.bottom() + 2 - FOOTER, FOOTER)):
                painter.fillRect(view.left(), top, view.width(), height, qcolour(theme().card))
        for column in visible:
            drawing.paint_header(painter, trace, column, view.top(), column.layer == selection.layer)
            drawing.paint_footer(painter, trace, column, self._maps(column.layer), view.bottom() + 2 - FOOTER)

    def _column_at(self, point: QPointF) -> Column | None:
        x = point.x() + self.offset.x()
        return next(
            (column for column in self.columns.values() if column.left <= x < column.left + column.width),
            None,
        )

    def _map_at(self, point: QPointF | None) -> tuple[int, int] | None:
        if (
            point is None
            or not HEADER <= point.y() < self.height() - FOOTER
            or not (column := self._column_at(point))
        ):
            return None
        inside = point.toPoint() + self.offset
        return next(
            (
                (column.layer, i)
                for i, slot in column.slots.items()
                if slot.adjusted(-1, -1, 1, 1).contains(inside)
            ),
            None,
        )

    def _cell_at(self, point: QPointF, layer: int, channel: int) -> Cell:
        values = self.session.trace.output(layer)
        if values.ndim == 1:
            return (channel,)
        cell = placement(values[channel], self.columns[layer].slots[channel]).cell_at(point + self.offset)
        return channel, *(
            min(max(index, 0), size - 1) for index, size in zip(cell, values.shape[1:], strict=True)
        )

    def readout(self) -> str:
        if self.pointer is None or not self._hovered:
            return ""
        trace, (layer, channel) = self.session.trace, self._hovered
        cell = self._cell_at(self.pointer, layer, channel)
        place = f", row {cell[1]}, col {cell[2]}" if len(cell) == 3 else ""
        text = f"{channel_name(trace, layer, channel)}{place}: {show(float(trace.output(layer)[cell]))}"
        for source in trace.network.sources(layer) if layer != PICTURE else ():
            read = drawing.feeders(trace, layer, channel, source)
            if not read and len(trace.network.sources(layer)) > 1:
                continue
            names = [channel_name(trace, source, index) for index in list(read)[:3]]
            kind = "maps" if trace.output(source).ndim == 3 else "numbers"
            which = " and ".join(names) if 0 < len(read) < 3 else f"{len(read):,} {kind}"
            text += f";  made from {which} in {layer_name(trace.network, source)}"
        return text

    def numbers(self) -> Array:
        layer, channel = self._hovered or (self.session.selection.layer, self.session.selection.cell[0])
        values = self.session.trace.output(layer)
        return values[:, None] if values.ndim == 1 else values[channel]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._panned = (event.position(), self.offset), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed and event.buttons() & (Qt.MouseButton.LeftButton | Qt.MouseButton.MiddleButton):
            moved = self._pressed[0] - event.position()
            self._panned = self._panned or moved.manhattanLength() > 5
            if self._panned:
                self.pan_to(self._pressed[1] + moved.toPoint())
        if (hovered := self._map_at(event.position())) != self._hovered:
            self._hovered = hovered
            self.update()
        super().mouseMoveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()
        super().leaveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        point, column = event.position(), self._column_at(event.position())
        if (
            not pressed
            or self._panned
            or event.button() != Qt.MouseButton.LeftButton
            or not column
            or column.layer == PICTURE
        ):
            return
        if found := self._map_at(point):
            self.session.navigate(select, found[0], self._cell_at(point, *found))
        elif point.y() < HEADER:
            self.session.navigate(select_layer, column.layer)
        elif point.y() > self.height() - FOOTER - 4 and drawing.can_open(column):
            self.session.navigate(toggle_opened, column.layer)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        column = self._column_at(event.position())
        if (
            column
            and column.layer == self.session.selection.layer
            and event.position().y() < self.height() - FOOTER
        ):
            self.session.navigate(open_in_explore)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pan_to(self.offset - QPoint(turn.x() or turn.y(), 0))
        else:
            self.zoom_by(1.3 ** (turn.y() / 120), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.session.navigate(open_in_explore)
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()
