"""Pooling: one number stands for a block of a map, or for all of it."""

from dataclasses import dataclass, replace
from math import prod

import numpy as np

from playground.nn.base import Array, Cell, Pair, PlaygroundError, Shape, times
from playground.nn.buffers import empty
from playground.nn.explain import Pooled, PoolMode
from playground.nn.layer import Layer, Reach, everything
from playground.nn.parallel import in_parts
from playground.nn.window import NO_PADDING, Padding, Window


def pool(x: Array, window: Window, mode: PoolMode) -> Array:
    """For 2×2 blocks, y[c, i, j] = x[c, 2i : 2i + 2, 2j : 2j + 2].max(); or .sum(), for Pool to divide.

    Rows are merged first, then columns: both passes read memory in order.
    """
    combine = np.maximum if mode == "max" else np.add
    rows, columns = window.output_size(*x.shape[1:3])
    x = window.pad(x, -np.inf if mode == "max" else 0)
    y = empty((len(x), rows, columns, *x.shape[3:]), x.dtype)
    (height, width), (down, across), (below, beside) = window.size, window.stride, window.dilation
    step = max(1, 100_000 // x[:, 0].size)

    def fold(taps: list[Array], out: Array | None = None) -> Array:
        if len(taps) == 1:
            return np.positive(taps[0], out=out)  # only a copy
        out = combine(taps[0], taps[1], out=out)
        for tap in taps[2:]:
            combine(out, tap, out=out)
        return out

    def work(part: slice) -> None:
        for top in range(part.start, part.stop, step):
            band = y[:, top : min(top + step, part.stop)]
            merged = fold([x[:, top * down + m * below :: down][:, : band.shape[1]] for m in range(height)])
            fold([merged[:, :, n * beside :: across][:, :, :columns] for n in range(width)], band)

    in_parts(work, rows, x.size)
    return y


@dataclass(frozen=True, eq=False, kw_only=True)
class Pool(Layer):
    mode: PoolMode = "max"
    size: Pair = (2, 2)
    stride: Pair = (2, 2)
    shrinks: bool = False
    """On a map smaller than the block, pool what there is. For networks that take any picture size."""

    padding: Padding = NO_PADDING
    dilation: Pair = (1, 1)
    rounds_up: bool = False
    """A last block may hang over the edge, instead of its cells being dropped."""
    counts_padding: bool = False
    """An average divides by the padding cells too."""

    kind = "pool"

    def __post_init__(self) -> None:
        span = Window(self.size, self.stride, self.padding, self.dilation).span
        if any(pad >= min(span[i % 2], self.size[i % 2]) for i, pad in enumerate(self.padding)):
            raise PlaygroundError("A pool's padding must be smaller than its block.")

    @property
    def title(self) -> str:
        return f"{self.mode.capitalize()} pool"

    def window_on(self, shape: Shape) -> Window:
        size = (min(self.size[0], shape[1]), min(self.size[1], shape[2])) if self.shrinks else self.size
        window = Window(size, self.stride, self.padding, self.dilation)
        if not self.rounds_up:
            return window
        top, left, *ends = self.padding
        for axis, whole in enumerate(window.padded(*shape[1:3])):
            last_start = -(-(whole - window.span[axis]) // self.stride[axis]) * self.stride[axis]
            if 0 <= last_start < shape[axis + 1] + self.padding[axis]:  # it must start inside the map
                ends[axis] += last_start + window.span[axis] - whole
        return replace(window, padding=(top, left, ends[0], ends[1]))

    def _divisors(self, window: Window, shape: Shape) -> Array:
        """How many cells each average is of, to broadcast over the output."""
        if window.padding == NO_PADDING:
            return np.array(prod(window.size), np.float32)
        counts = []
        for axis, positions in enumerate(window.output_size(*shape[1:3])):
            low, high = (self.padding[axis + end] * self.counts_padding for end in (0, 2))
            taps = np.arange(positions)[:, None] * self.stride[axis] + np.array(window.taps(axis, 0))
            counts.append(((taps >= -low) & (taps < shape[axis + 1] + high)).sum(axis=1))
        return (
            np.outer(counts[0], counts[1])
            .astype(np.float32)
            .reshape(len(counts[0]), -1, *[1] * (len(shape) - 3))
        )

    def output_shape(self, *shapes: Shape) -> Shape:
        self.need_maps(shapes[0])
        channels, rows, columns = shapes[0]
        window = self.window_on(shapes[0])
        if not window.fits(rows, columns):
            raise PlaygroundError(
                f"The map is {times((rows, columns))} here: too small to pool in blocks of {window}. "
                "Use a smaller block or a larger picture."
            )
        if window.dilation[0] > rows or window.dilation[1] > columns:  # a block could miss the map
            raise PlaygroundError("The map is too small for this pool's dilation.")
        return (channels, *window.output_size(rows, columns))

    def forward(self, *x: Array) -> Array:
        window = self.window_on(x[0].shape)
        y = pool(x[0], window, self.mode)
        return y if self.mode == "max" else np.divide(y, self._divisors(window, x[0].shape), out=y)

    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array]:
        """The winner of a block gets all of its gradient; in an average, every cell gets an equal part."""
        window = self.window_on(x[0].shape)
        padded = window.pad(x[0], -np.inf)
        dx = np.zeros(padded.shape, dy.dtype)
        cells, gradients = window.slide(padded), window.slide(dx)
        equal_part = 1 / self._divisors(window, x[0].shape)
        unclaimed = np.ones(y.shape, bool)
        for m, n in np.ndindex(window.size):
            if self.mode == "max":
                wins = (cells[:, m, n] == y) & unclaimed
                unclaimed ^= wins
            gradients[:, m, n] += dy * (wins if self.mode == "max" else equal_part)
        top, left = window.padding[:2]
        return (dx[:, top : top + x[0].shape[1], left : left + x[0].shape[2]],)

    def largest_output(self, largest_input: float) -> float:
        return largest_input * prod(self.size)  # the sum on the way to an average

    def explain(self, cell: Cell, result: float, *x: Array) -> Pooled:
        channel, row, column = cell
        window = self.window_on(x[0].shape)
        block, _ = window.read(x[0][channel : channel + 1], row, column)
        rows, columns = (window.taps_inside(axis, cell[axis + 1], x[0].shape[axis + 1]) for axis in (0, 1))
        divisor = np.broadcast_to(self._divisors(window, x[0].shape), window.output_size(*x[0].shape[1:]))
        return Pooled(result, self.mode, block[0], rows, columns, int(divisor[row, column]))


@dataclass(frozen=True, eq=False, kw_only=True)
class GlobalPool(Layer):
    """y[c] = the average, or the largest, of map c."""

    mode: PoolMode = "average"

    kind = "global-pool"

    @property
    def title(self) -> str:
        return f"Global {self.mode}"

    def output_shape(self, *shapes: Shape) -> Shape:
        self.need_maps(shapes[0])
        return shapes[0][:1]

    def forward(self, *x: Array) -> Array:
        cells = x[0].reshape(len(x[0]), -1, *x[0].shape[3:])
        return np.asarray(cells.max(axis=1) if self.mode == "max" else cells.mean(axis=1))

    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array]:
        cells = x[0].reshape(len(x[0]), -1, *x[0].shape[3:])
        dx = np.zeros_like(cells)
        if self.mode == "max":
            np.put_along_axis(dx, cells.argmax(axis=1)[:, None], dy[:, None], axis=1)
        else:
            dx += dy[:, None] / cells.shape[1]
        return (dx.reshape(x[0].shape),)

    def reach_back(self, reach: Reach, shape: Shape) -> Reach:
        return reach[0], *everything(shape[1:])

    def explain(self, cell: Cell, result: float, *x: Array) -> Pooled:
        block = x[0][cell[0]]
        return Pooled(result, self.mode, block, range(block.shape[0]), range(block.shape[1]), block.size)
