"""Turns the explanation of a selected cell into a heading and a row of pieces."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np

from playground.nn.arrays import Array, Cell, times
from playground.nn.explain import (
    Copied,
    Explanation,
    Formula,
    Pooled,
    Probability,
    Rectified,
    ShareOfTotal,
    WeightedSum,
    WindowSum,
)
from playground.nn.network import Trace
from playground.scene.explain import sums
from playground.scene.explain.labels import PLANES, channel_name, layer_name
from playground.scene.numbers import show, show_in_sum, show_percent
from playground.scene.stages import stage_at
from playground.scene.view.quiz import is_asking, revealed
from playground.scene.view.selection import Selection, pool_cell
from playground.ui.drawing.grid import Grid, Mark
from playground.ui.drawing.pieces import (
    Cells,
    Contributions,
    Lines,
    Piece,
    ReluGraph,
    Result,
    Sentence,
    Symbol,
    Table,
)
from playground.ui.drawing.scales import (
    Scale,
    filter_scale,
    input_scale,
    layer_scale,
    signed_scale,
    weight_scale,
)

_MOST_COLUMNS = 6
_MOST_ROWS = 5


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

    def at(self, layer: int, cell: Cell) -> "Context":
        return replace(self, layer=layer, cell=cell)

    def map_scale(self) -> Scale:
        """The scale that this layer's input map is drawn in."""
        if self.layer in stage_at(self.trace.network, self.selection.conv):
            return filter_scale(self.trace, self.selection.conv, self.selection.colours, self.cell[0])
        return input_scale(self.trace, self.layer)


def worked_example(context: Context) -> list[Piece]:
    show_it = _givens if is_asking(context.selection, context.trace) else _pieces
    return show_it(context.explanation, context)


def _givens(cell: Explanation, context: Context) -> list[Piece]:
    """All that is needed to work the cell out, and no more."""
    pieces: list[Piece]
    if isinstance(cell, WindowSum):
        if len(cell.weights) == 1:
            pieces = _times_kernel(cell, context, 0, "window", 126)[:3]
        else:
            pieces = [piece for piece in _convolution(cell, context)[:-1] if not isinstance(piece, Lines)]
        pieces.append(Result(show_in_sum(cell.bias, fractions=True), "outline", 17, caption="bias"))
    elif isinstance(cell, Pooled):
        block = Grid(cell.block, context.map_scale())
        pieces = [Cells(block, _outlined(block, "block"), caption=f"{times(cell.block.shape)} block")]
    else:
        assert isinstance(cell, Formula)
        pieces = [Result(show_in_sum(cell.input), caption="in")]
    return [*pieces, Symbol("›"), Result("?", caption=context.trace.network.layers[context.layer].title)]


def heading(context: Context) -> str:
    layer = context.trace.network.layers[context.layer]
    if len(context.cell) == 1:
        return f"{layer.title}: {channel_name(context.trace, context.layer, context.cell[0])}"
    place = f"row {context.cell[1]}, column {context.cell[2]}"
    if context.selection.tab != "explore":
        name = channel_name(context.trace, context.layer, context.cell[0])
        return f"{layer_name(context.trace.network, context.layer)}, {name}, {place}"
    return place.capitalize() if context.layer == context.selection.conv else f"{layer.title}, {place}"


@singledispatch
def _pieces(cell: Explanation, context: Context) -> list[Piece]:
    raise NotImplementedError(type(cell))


def _outlined(grid: Grid, colour: str) -> list[Mark]:
    return [Mark(grid.whole.rows, grid.whole.columns, colour)]


def _times_kernel(
    cell: WindowSum, context: Context, channel: int, name: str, side: int, total: float | None = None
) -> list[Piece]:
    """Up to the sign before the products, or before their `total` where only that is shown."""
    top, left, bottom, right = cell.padding
    _, rows, columns = cell.inputs.shape
    inside = cell.inputs[channel, top : rows - bottom, left : columns - right]
    window = Grid(inside, input_scale(context.trace, context.layer), cell.padding)
    kernel = Grid(cell.weights[channel], weight_scale(cell.weights), fractions=True)
    return [
        Cells(window, _outlined(window, "window"), side, caption=name),
        Symbol("×"),
        Cells(kernel, (), side, caption="kernel"),
        Symbol(sums.sign_for(cell.inputs[channel], cell.weights[channel], total)),
    ]


def _products(cell: WindowSum, channel: int) -> Cells:
    products: Array = cell.products[channel].clip(-3.4e38, 3.4e38).astype(np.float32)
    return Cells(Grid(products, signed_scale(products, headroom=2.5)), caption="products")


@_pieces.register
def _convolution(cell: WindowSum, context: Context) -> list[Piece]:
    parts, channels = sums.window_parts(cell), len(cell.weights)
    pieces: list[Piece] = []
    if channels == 1:
        lines = sums.window_lines(cell)
        pieces += [*_times_kernel(cell, context, 0, "window", 126), _products(cell, 0)]
        pieces.append(Lines(lines, caption="" if len(lines) > 1 else "the sum of each row of products"))
    elif context.trace.input(context.layer) is context.trace.prepared.values:
        for channel, part in enumerate(parts):
            pieces += _times_kernel(
                cell, context, channel, PLANES[channel], 87 if cell.weights.shape[1] <= 3 else 126, part
            )
            pieces.append(Result(show_in_sum(part), "outline", 17, caption="sum"))
        pieces.append(Lines(sums.window_lines(cell), 17, caption="red + green + blue + bias"))
    else:
        pieces += _channel_shares(cell, context, parts)
    pieces.append(
        Result(show_in_sum(cell.result), caption="switched off" if cell.switched_off else "feature map")
    )
    return pieces + (_onward(context) if channels == 1 and context.onward and cell.weights.size <= 9 else [])


def _channel_shares(cell: WindowSum, context: Context, parts: list[float]) -> list[Piece]:
    order = sorted(range(len(parts)), key=lambda channel: -abs(parts[channel]))
    channel = (
        (context.selection.channel or 0) % len(parts) if context.selection.tab == "explore" else order[0]
    )
    shown = order if len(order) <= _MOST_ROWS + 1 else order[:_MOST_ROWS]
    if channel not in shown:
        shown[-1] = channel
    items = [(channel_name(context.trace, context.source, cell.channels[i]), parts[i]) for i in shown]
    if others := [parts[i] for i in order if i not in shown]:
        items.append((f"{len(others)} others", sum(others)))
    total = sums.total_line([value for _, value in items], cell.bias, sums.window_total(cell))
    return [
        *_times_kernel(
            cell,
            context,
            channel,
            channel_name(context.trace, context.source, cell.channels[channel]),
            126,
            parts[channel],
        ),
        Result(show_in_sum(parts[channel]), "outline", 17, caption="its part"),
        Contributions(
            [(name, value, show_in_sum(value)) for name, value in items],
            shown.index(channel),
            caption="each channel's part, largest first",
        ),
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
        pieces += [
            Symbol("›"),
            Lines([sums.formula_line(rectified)], caption=trace.network.layers[stage.relu].title),
        ]
    pooled_at = pool_cell(selection, trace, stage)
    if stage.pool is not None and pooled_at is None:
        pieces += [Symbol("›"), Sentence("Pooling drops this cell: it fills no block.", 130)]
    elif stage.pool is not None and pooled_at is not None:
        onward = context.at(stage.pool, (context.cell[0], *pooled_at))
        pooled, known = onward.explanation, revealed(selection, trace, stage.before_pool)
        assert isinstance(pooled, Pooled)
        if known is not None:
            known = sum(
                r * trace.input(stage.pool).shape[2] + c < known for r in pooled.rows for c in pooled.columns
            )
        block = Grid(
            pooled.block,
            onward.map_scale(),
            hidden=range(0) if known is None else range(known, pooled.block.size),
        )
        result = show(pooled.result) if known in (None, pooled.block.size) else "?"
        caption = f"{'largest' if pooled.mode == 'max' else 'average'}: {result}"
        pieces += [Symbol("›"), Cells(block, _outlined(block, "block"), caption=caption)]
    return pieces


@_pieces.register
def _relu(cell: Rectified, context: Context) -> list[Piece]:
    values = context.trace.input(context.layer)
    reach = max(abs(cell.input), signed_scale(values[context.cell[0]] if values.ndim == 3 else values).high)
    kept = "A positive value passes unchanged: the feature is here."
    removed = "A negative value becomes 0: ReLU keeps only where the feature is, not where its opposite is."
    return [
        Result(show_in_sum(cell.input), caption="in"),
        Symbol("›"),
        Lines([sums.formula_line(cell)], 22),
        Symbol("›"),
        Result(show_in_sum(cell.result), caption="out"),
        Symbol(""),
        ReluGraph(cell.input / reach),
        Sentence(kept if cell.input > 0 else removed if cell.input else "0 stays 0."),
    ]


@_pieces.register
def _formula(cell: Formula, context: Context) -> list[Piece]:
    network = context.trace.network
    inputs = " + ".join(layer_name(network, source) for source in network.sources(context.layer))
    return [
        Lines([sums.formula_line(cell)], 22, caption=cell.caption or inputs),
        Symbol("›"),
        Result(show_in_sum(cell.result), caption="out"),
        Sentence(cell.meaning, 420),
    ]


@_pieces.register
def _pooling(cell: Pooled, context: Context) -> list[Piece]:
    block = Grid(cell.block, context.map_scale())
    marks, winner = _outlined(block, "block"), cell.winner
    sentence = (
        f"All {cell.divisor} cells count equally"
        + ", padding zeros too" * (cell.divisor > cell.block.size)
        + "."
    )
    if winner is not None:
        marks.append(Mark.cell(winner, "window", ring=True))
        sentence = (
            f"The winner, circled, is at row {cell.rows[winner[0]]}, column {cell.columns[winner[1]]}. "
        )
        tied = int((cell.block == cell.result).sum())
        sentence += (
            f"It is the first of {tied} that tie. " * (tied > 1)
            + "Its value goes on; its exact place is lost."
        )
    return [
        Cells(block, marks, caption=f"{times(cell.block.shape)} block"),
        Symbol("›"),
        Lines([sums.pool_line(cell)], 22),
        Symbol("›"),
        Result(show_in_sum(cell.result), "block", caption="pooled"),
        Sentence(sentence),
    ]


@_pieces.register
def _copy(cell: Copied, context: Context) -> list[Piece]:
    source = context.trace.network.sources(context.layer)[cell.input]
    channel, *place = cell.source
    values, scale = context.trace.output(source)[channel], layer_scale(context.trace, source)
    return [
        Cells(
            Grid(np.atleast_2d(values), scale),
            [Mark.cell((place[0], place[1]) if place else (0, 0), "window")],
            caption=channel_name(context.trace, source, channel),
        ),
        Symbol("›"),
        Result(
            show_in_sum(cell.result), caption=f"number {context.cell[0]}" if len(context.cell) == 1 else "out"
        ),
        Sentence(cell.meaning),
    ]


@_pieces.register
def _share(cell: ShareOfTotal, context: Context) -> list[Piece]:
    return [
        Lines([sums.share_line(cell)], 22, caption="this one ÷ the total of all"),
        Symbol("›"),
        Result(show_in_sum(cell.result), caption="share"),
        Sentence("Shares stay the same when the picture is larger or brighter."),
    ]


def _what_it_holds(trace: Trace, layer: int) -> str:
    """Of a list, if each of its numbers sums up a map."""
    made = trace.explain(layer, (0,))
    return (
        {"max": "its map's max", "average": "its map's average"}[made.mode]
        if isinstance(made, Pooled)
        else ""
    )


@_pieces.register
def _dense(cell: WeightedSum, context: Context) -> list[Piece]:
    trace, source = context.trace, context.source
    shown = context.strongest(cell, _MOST_COLUMNS)
    parts = sums.dense_parts(cell, shown)

    def row(name: str, values: Array, last: str = "", fractions: bool = False) -> list[str]:
        return [
            name,
            *(show(float(values[i]), 4, fractions) for i in shown),
            *["…"] * (len(parts) > len(shown)),
            last,
        ]

    names = [channel_name(trace, source, i) for i in shown] + [f"{len(cell.inputs) - len(shown)} others"] * (
        len(parts) > len(shown)
    )
    rows = [["", *names, "bias"]]
    if isinstance(share := trace.explain(source, (0,)), ShareOfTotal):
        rows.append(row(_what_it_holds(trace, trace.network.sources(source)[0]) or "value", share.parts))
        rows.append(
            row(f"÷ their total, {show(share.total)}" if share.total else "nothing to share", cell.inputs)
        )
    else:
        rows.append(row(_what_it_holds(trace, source) or "feature", cell.inputs))
    fields: dict[tuple[int, int], Cell] = {
        (len(rows), c): (context.layer, context.cell[0], i) for c, i in enumerate(shown, 1)
    }
    fields[len(rows), len(names) + 1] = (context.layer, context.cell[0])
    rows.append(row("× weight", cell.weights, show(cell.bias, fractions=True), fractions=True))
    rows.append(["product", *map(show_in_sum, parts), ""])
    return [
        Table(rows, sums.total_line(parts, cell.bias, cell.result), fields=fields),
        Symbol("›"),
        Result(show_in_sum(cell.result), "text", 22, caption="score"),
    ]


@_pieces.register
def _softmax(cell: Probability, context: Context) -> list[Piece]:
    shown = list(range(len(cell.scores)))
    if len(shown) > _MOST_ROWS - 1:
        others = [int(i) for i in np.argsort(-cell.scores, kind="stable") if i != cell.index]
        shown = sorted([cell.index, *others[: _MOST_ROWS - 3]], key=lambda i: -cell.scores[i])
    exponentials, shares = cell.exponentials, context.trace.outputs[context.layer]
    rows = [
        [
            "",
            "score",
            f"e^(score {'−' if cell.shift > 0 else '+'} {show(abs(cell.shift))})"
            if cell.shift
            else "e^score",
            "probability",
        ]
    ]
    for i in shown:
        name = channel_name(context.trace, context.layer, i)
        rows.append(
            [name, show(float(cell.scores[i])), show(float(exponentials[i])), show_percent(shares[i])]
        )
    if len(shown) < len(shares):
        rest = float(np.delete(exponentials, shown).sum()), float(np.delete(shares, shown).sum())
        rows.append([f"{len(shares) - len(shown)} others", "", show(rest[0]), show_percent(rest[1])])
    line = sums.probability_line(cell)
    pieces: list[Piece] = [
        Table(
            rows, replace(line, left=f"e^score ÷ total: {line.left}"), bold_row=1 + shown.index(cell.index)
        ),
    ]
    if context.source in context.trace.network.weighted:
        pieces = [*worked_example(context.at(context.source, context.cell)), Symbol("›"), *pieces]
    return pieces
