"""The canvas that shows how the selected cell was worked out. Dense weights are edited here, in their sum."""

from itertools import pairwise

from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QAccessible, QPainter, QRegion, QResizeEvent, QTransform

from playground.nn.base import Array, Cell
from playground.nn.explain import WeightedSum
from playground.scene import filter_edits, working
from playground.scene.numbers import show
from playground.ui.drawing.pieces import HEIGHT, Cells, Piece, Table
from playground.ui.session import Session
from playground.ui.widgets.canvas import Same
from playground.ui.widgets.editable import EditableCanvas, weight_step
from playground.ui.worked_examples import Context, heading, worked_example


class Arithmetic(EditableCanvas):
    """An editable cell is (layer, output, input) for a weight, or (layer, output) for a bias."""

    scrubs = True

    def __init__(self, session: Session) -> None:
        super().__init__("Arithmetic", "How the selected cell was worked out. Boxed weights can be edited.")
        self.setMinimumSize(300, 100)
        self.session = session
        self.pieces: list[Piece] = []
        self.heading = ""
        self._lefts = [0.0]
        self._transform = QTransform()
        self.areas: list[QRect] = []
        self._shown: tuple[object, list[int]] = (None, [])

    def refresh(self) -> None:
        selection = self.session.selection
        context = Context(self.session.trace, selection, selection.layer, selection.cell, self._steady_choice)
        self.heading = heading(context)
        self.show_pieces(worked_example(context))

    def show_pieces(self, pieces: list[Piece]) -> None:
        before, transform = list(zip(self.pieces, self.areas, strict=True)), self._transform
        self.pieces = pieces
        self._lefts = [0.0]
        for piece in self.pieces:
            self._lefts.append(self._lefts[-1] + round(piece.width))
        if QAccessible.isActive():
            lines = (line for piece in self.pieces for line in getattr(piece, "lines", ()))
            self.setAccessibleDescription("; ".join(map(str, lines)))
        self._fit()
        if len(before) != len(self.pieces) or transform != self._transform:
            self.update()
            return
        for old, new in zip(before, zip(self.pieces, self.areas, strict=True), strict=True):
            if old != new:
                self.update(old[1].united(new[1]))

    def _steady_choice(self, cell: WeightedSum, count: int) -> list[int]:
        selection = self.session.selection
        key = Same(cell.inputs), selection.layer, selection.cell, selection.filter
        if key != self._shown[0]:
            one_a_filter = len(cell.inputs) == len(self.session.conv.weight)
            self._shown = key, working.strongest(cell, count, selection.filter if one_a_filter else None)
        return self._shown[1]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        # In steps, so that the row does not breathe as its numbers change width.
        zoom = max(int(16 * min(self.width() / max(self._lefts[-1], 1), self.height() / HEIGHT, 3)), 2) / 16
        self._transform = QTransform(zoom, 0, 0, zoom, 0, max(0, (self.height() - HEIGHT * zoom) // 2))
        edges, height = [round(left * zoom) for left in self._lefts], self.height()
        self.areas = [QRect(left, 0, right - left, height) for left, right in pairwise(edges)]

    def draw(self, painter: QPainter) -> None:
        self.draw_on_screen(painter, QRegion(self.rect()))

    def draw_on_screen(self, painter: QPainter, stale: QRegion) -> None:
        painter.setTransform(self._transform, True)
        for piece, left, area in zip(self.pieces, self._lefts, self.areas, strict=False):
            if stale.intersects(area):
                piece.paint(painter, left)

    def fields(self) -> dict[Cell, QRectF]:
        found: dict[Cell, QRectF] = {}
        for piece, left in zip(self.pieces, self._lefts, strict=False):
            if isinstance(piece, Table) and piece.fields:
                rects = piece.cell_rects(piece.body(left))
                found |= {cell: self._transform.mapRect(rects[at]) for at, cell in piece.fields.items()}
        return found

    def readout(self) -> str:
        """A large kernel's cells are too small for their numbers, so pointing shows them."""
        for piece, left in zip(self.pieces, self._lefts, strict=False):
            box = self._transform.mapRect(piece.body(left))
            if isinstance(piece, Cells) and self.pointer is not None and box.contains(self.pointer):
                values, at = piece.grid.with_padding, self.pointer - box.topLeft()
                row, column = (
                    min(int(part * size), size - 1)
                    for part, size in zip(
                        (at.y() / box.height(), at.x() / box.width()), values.shape, strict=True
                    )
                )
                if piece.grid.revealed is None:
                    value = show(float(values[row, column]), 5, piece.grid.fractions)
                    return f"{piece.caption}, row {row}, col {column}: {value}"
        return ""

    def numbers(self) -> Array | None:
        for piece, left in zip(self.pieces, self._lefts, strict=False):
            if self.pointer is not None and self._transform.mapRect(piece.body(left)).contains(self.pointer):
                if isinstance(piece, Cells):
                    return piece.grid.with_padding
                if isinstance(piece, Table) and piece.fields:
                    return filter_edits.weighted_layer(
                        self.session.scene, next(iter(piece.fields.values()))[0]
                    ).weight
        return None

    def is_editable(self, cell: Cell) -> bool:
        return cell in self.fields()

    def editable_at(self, point: QPointF) -> Cell | None:
        return next((cell for cell, rect in self.fields().items() if rect.contains(point)), None)

    def cell_rect(self, cell: Cell) -> QRectF:
        return self.fields()[cell]

    def neighbour(self, cell: Cell | None, down: int, onward: int) -> Cell | None:
        cells = list(self.fields())
        index = cells.index(cell) + onward if cell in cells else 0
        return cells[index] if 0 <= index < len(cells) and not down else None

    def value_of(self, cell: Cell) -> float:
        layer = filter_edits.weighted_layer(self.session.scene, cell[0])
        return float((layer.weight if len(cell) == 3 else layer.bias)[cell[1:]])

    def write(self, cell: Cell, value: float, gesture: object = None) -> None:
        if len(cell) == 3:
            self.session.edit(
                "Change a weight", lambda s: filter_edits.set_weight(s, cell[0], cell[1:], value), gesture
            )
        else:
            self.session.edit(
                "Change the bias", lambda s: filter_edits.set_bias(s, cell[0], cell[1], value), gesture
            )

    def step(self) -> float:
        layer, output, *_ = next(iter(self.fields()))
        return weight_step(filter_edits.weighted_layer(self.session.scene, layer).weight[output])
