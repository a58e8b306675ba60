"""Turns the explanation of a selected cell into a heading and a row of pieces."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np

from playground.nn import explain
from playground.nn.arrays import Array, Cell, times
from playground.nn.explain import Explanation, Formula, Pooled, WeightedSum, WindowSum
from playground.nn.network import Trace
from playground.scene.explain import sums
from playground.scene.explain.labels import PLANES, channel_name, layer_name
from playground.scene.numbers import show, show_in_sum
from playground.scene.stages import stage_at
from playground.scene.view.quiz import is_asking, revealed
from playground.scene.view.selection import Selection, pool_cell
from playground.ui.cards.worked_tables import dense_table, softmax_table
from playground.ui.drawing import scales
from playground.ui.drawing.grid import Grid, Mark
from playground.ui.drawing.pieces import (
    BODY,
    Cells,
    Contributions,
    Lines,
    Piece,
    ReluGraph,
    Result,
    Sentence,
    Symbol,
)

_MOST_COLUMNS = 6
_MOST_ROWS = 5
_THEN = Symbol("›")


@dataclass(frozen=True)
class Context:
    trace: Trace
    selection: Selection
    layer: int
    cell: Cell
    strongest: Callable[[WeightedSum, int], list[int]] = sums.strongest
    """Which inputs of a long sum to show. The strip holds them still while a weight is being changed."""
    onward: bool = True
    """Whether to follow a convolution's cell on through ReLU and pooling."""

    @property
    def source(self) -> int:
        return self.trace.network.sources(self.layer)[0]

    @property
    def explanation(self) -> Explanation:
        return self.trace.explain(self.layer, self.cell)

    def input_name(self, channel: int) -> str:
        return channel_name(self.trace, self.source, channel)

    def at(self, layer: int, cell: Cell) -> "Context":
        return replace(self, layer=layer, cell=cell)

    def map_scale(self) -> scales.Scale:
        """The scale that this layer's input map is drawn in."""
        if self.layer in stage_at(self.trace.network, self.selection.conv):
            return scales.filter_scale(self.trace, self.selection.conv, self.selection.colours, self.cell[0])
        return scales.input_scale(self.trace, self.layer)


def worked_example(context: Context) -> list[Piece]:
    show_it = _givens if is_asking(context.selection, context.trace) else _pieces
    return show_it(context.explanation, context)


def _givens(cell: Explanation, context: Context) -> list[Piece]:
    """All that is needed to work the cell out, and no more."""
    pieces: list[Piece]
    if isinstance(cell, WindowSum):
        if len(cell.weights) == 1:
            pieces = _times_kernel(cell, context, 0, "window")[:3]
        else:
            pieces = [piece for piece in _convolution(cell, context)[:-1] if not isinstance(piece, Lines)]
        pieces.append(Result(show_in_sum(cell.bias, fractions=True), "outline", 17, caption="bias"))
    elif isinstance(cell, Pooled):
        pieces = [_block(cell, context)]
    else:
        assert isinstance(cell, Formula)
        pieces = [_result(cell.input, "in")]
    return [*pieces, _THEN, Result("?", caption=context.trace.network.layers[context.layer].title)]


def heading(context: Context) -> str:
    trace, (channel, *place) = context.trace, context.cell
    title, name = trace.network.layers[context.layer].title, channel_name(trace, context.layer, channel)
    if not place:
        return f"{title}: {name}"
    row, column = place
    if context.selection.tab != "explore":
        return f"{layer_name(trace.network, context.layer)}, {name}, row {row}, column {column}"
    if context.layer == context.selection.conv:
        return f"Row {row}, column {column}"
    return f"{title}, row {row}, column {column}"


@singledispatch
def _pieces(cell: Explanation, context: Context) -> list[Piece]:
    raise NotImplementedError(type(cell))


def _result(value: float, caption: str, colour: str = "window", size: int = 29) -> Result:
    return Result(show_in_sum(value), colour, size, caption=caption)


def _worked_out(line: sums.Line, result: Result, caption: str = "") -> list[Piece]:
    return [Lines([line], 22, caption=caption), _THEN, result]


def _outlined(grid: Grid, colour: str) -> list[Mark]:
    return [Mark(grid.whole.rows, grid.whole.columns, colour)]


def _times_kernel(
    cell: WindowSum, context: Context, channel: int, name: str, total: float | None = None, side: int = BODY
) -> list[Piece]:
    """Up to the sign before the products, or before their `total` where only that is shown."""
    top, left, bottom, right = cell.padding
    _, rows, columns = cell.inputs.shape
    inside = cell.inputs[channel, top : rows - bottom, left : columns - right]
    window = Grid(inside, scales.input_scale(context.trace, context.layer), cell.padding)
    kernel = Grid(cell.weights[channel], scales.weight_scale(cell.weights), fractions=True)
    return [
        Cells(window, _outlined(window, "window"), side, caption=name),
        Symbol("×"),
        Cells(kernel, (), side, caption="kernel"),
        Symbol(sums.sign_for(cell.inputs[channel], cell.weights[channel], total)),
    ]


def _products(cell: WindowSum, channel: int) -> Cells:
    products: Array = cell.products[channel].clip(-3.4e38, 3.4e38).astype(np.float32)
    return Cells(Grid(products, scales.signed_scale(products, headroom=2.5)), caption="products")


@_pieces.register
def _convolution(cell: WindowSum, context: Context) -> list[Piece]:
    parts, channels = sums.window_parts(cell), len(cell.weights)
    pieces: list[Piece] = []
    if channels == 1:
        lines = sums.window_lines(cell)
        pieces += [*_times_kernel(cell, context, 0, "window"), _products(cell, 0)]
        pieces.append(Lines(lines, caption="" if len(lines) > 1 else "the sum of each row of products"))
    elif context.trace.input(context.layer) is context.trace.prepared.values:
        side = 87 if cell.weights.shape[1] <= 3 else BODY
        for channel, part in enumerate(parts):
            pieces += _times_kernel(cell, context, channel, PLANES[channel], part, side)
            pieces.append(_result(part, "sum", "outline", 17))
        pieces.append(Lines(sums.window_lines(cell), 17, caption="red + green + blue + bias"))
    else:
        pieces += _channel_shares(cell, context, parts)
    pieces.append(_result(cell.result, "switched off" if cell.switched_off else "feature map"))
    return pieces + (_onward(context) if channels == 1 and context.onward and cell.weights.size <= 9 else [])


def _channel_shares(cell: WindowSum, context: Context, parts: list[float]) -> list[Piece]:
    order = sorted(range(len(parts)), key=lambda channel: -abs(parts[channel]))
    selection = context.selection
    channel = (selection.channel or 0) % len(parts) if selection.tab == "explore" else order[0]
    shown = order if len(order) <= _MOST_ROWS + 1 else order[:_MOST_ROWS]
    if channel not in shown:
        shown[-1] = channel
    items = [(context.input_name(cell.channels[i]), parts[i]) for i in shown]
    if others := [parts[i] for i in order if i not in shown]:
        items.append((f"{len(others)} others", sum(others)))
    total = sums.total_line([value for _, value in items], cell.bias, sums.window_total(cell))
    return [
        *_times_kernel(cell, context, channel, context.input_name(cell.channels[channel]), parts[channel]),
        _result(parts[channel], "its part", "outline", 17),
        Contributions(items, shown.index(channel), caption="each channel's part, largest first"),
        Lines([total], 16, caption="the parts added up"),
    ]


def _onward(context: Context) -> list[Piece]:
    """Where a convolution's cell goes next."""
    trace, selection = context.trace, context.selection
    stage = stage_at(trace.network, context.layer)
    pieces: list[Piece] = []
    if stage.relu is not None:
        rectified = trace.explain(stage.relu, context.cell)
        assert isinstance(rectified, Formula)
        title = trace.network.layers[stage.relu].title
        pieces += [_THEN, Lines([sums.formula_line(rectified)], caption=title)]
    if stage.pool is None:
        return pieces
    if (pooled_at := pool_cell(selection, trace, stage)) is None:
        return [*pieces, _THEN, Sentence("Pooling drops this cell: it fills no block.", 130)]
    onward = context.at(stage.pool, (context.cell[0], *pooled_at))
    pooled, hidden = onward.explanation, range(0)
    assert isinstance(pooled, Pooled)
    if (reached := revealed(selection, trace, stage.before_pool)) is not None:
        width = trace.input(stage.pool).shape[2]
        known = sum(r * width + c < reached for r in pooled.rows for c in pooled.columns)
        hidden = range(known, pooled.block.size)
    block = Grid(pooled.block, onward.map_scale(), hidden=hidden)
    result = "?" if hidden else show(pooled.result)
    caption = f"largest: {result}" if pooled.mode == "max" else f"average: {result}"
    return [*pieces, _THEN, Cells(block, _outlined(block, "block"), caption=caption)]


@_pieces.register
def _relu(cell: explain.Rectified, context: Context) -> list[Piece]:
    values = context.trace.input(context.layer)
    scale = scales.signed_scale(values[context.cell[0]] if values.ndim == 3 else values)
    kept = "A positive value passes unchanged: the feature is here."
    removed = "A negative value becomes 0: ReLU keeps only where the feature is, not where its opposite is."
    return [
        _result(cell.input, "in"),
        _THEN,
        *_worked_out(sums.formula_line(cell), _result(cell.result, "out")),
        Symbol(""),
        ReluGraph(cell.input / max(abs(cell.input), scale.high)),
        Sentence(kept if cell.input > 0 else removed if cell.input else "0 stays 0."),
    ]


@_pieces.register
def _formula(cell: Formula, context: Context) -> list[Piece]:
    network = context.trace.network
    inputs = " + ".join(layer_name(network, source) for source in network.sources(context.layer))
    working = _worked_out(sums.formula_line(cell), _result(cell.result, "out"), cell.caption or inputs)
    return [*working, Sentence(cell.meaning, 420)]


def _how_it_was_pooled(cell: Pooled) -> str:
    if cell.winner is None and cell.divisor > cell.block.size:
        return f"All {cell.divisor} cells count equally, padding zeros too."
    if cell.winner is None:
        return f"All {cell.divisor} cells count equally."
    row, column = cell.rows[cell.winner[0]], cell.columns[cell.winner[1]]
    sentences = [f"The winner, circled, is at row {row}, column {column}."]
    if (tied := int((cell.block == cell.result).sum())) > 1:
        sentences.append(f"It is the first of {tied} that tie.")
    return " ".join([*sentences, "Its value goes on; its exact place is lost."])


def _block(cell: Pooled, context: Context, *marks: Mark) -> Cells:
    block = Grid(cell.block, context.map_scale())
    return Cells(block, [*_outlined(block, "block"), *marks], caption=f"{times(cell.block.shape)} block")


@_pieces.register
def _pooling(cell: Pooled, context: Context) -> list[Piece]:
    ring = [Mark.cell(cell.winner, "window", ring=True)] if cell.winner else []
    working = _worked_out(sums.pool_line(cell), _result(cell.result, "pooled", "block"))
    return [_block(cell, context, *ring), _THEN, *working, Sentence(_how_it_was_pooled(cell))]


@_pieces.register
def _copy(cell: explain.Copied, context: Context) -> list[Piece]:
    trace, (channel, *place) = context.trace, cell.source
    source = trace.network.sources(context.layer)[cell.input]
    grid = Grid(np.atleast_2d(trace.output(source)[channel]), scales.layer_scale(trace, source))
    mark = Mark.cell((place[0], place[1]) if place else (0, 0), "window")
    copied = Cells(grid, [mark], caption=channel_name(trace, source, channel))
    caption = f"number {context.cell[0]}" if len(context.cell) == 1 else "out"
    return [copied, _THEN, _result(cell.result, caption), Sentence(cell.meaning)]


@_pieces.register
def _share(cell: explain.ShareOfTotal, context: Context) -> list[Piece]:
    working = _worked_out(sums.share_line(cell), _result(cell.result, "share"), "this one ÷ the total of all")
    return [*working, Sentence("Shares stay the same when the picture is larger or brighter.")]


@_pieces.register
def _dense(cell: WeightedSum, context: Context) -> list[Piece]:
    shown = context.strongest(cell, _MOST_COLUMNS)
    table = dense_table(cell, context.trace, context.layer, context.cell[0], shown)
    return [table, _THEN, _result(cell.result, "score", "text", 22)]


@_pieces.register
def _softmax(cell: explain.Probability, context: Context) -> list[Piece]:
    table = softmax_table(cell, context.trace, context.layer)
    if context.source in context.trace.network.weighted:
        return [*worked_example(context.at(context.source, context.cell)), _THEN, table]
    return [table]
