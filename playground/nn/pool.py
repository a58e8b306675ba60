"""Pooling: one number stands for a block of a map, or for all of it."""

from dataclasses import dataclass
from math import prod

import numpy as np
from numpy.typing import NDArray

from playground.nn.base import Array, Cell, Pair, PlaygroundError, Shape, times
from playground.nn.buffers import empty
from playground.nn.explain import Pooled, PoolMode
from playground.nn.layer import Layer, Reach, everything
from playground.nn.parallel import in_parts
from playground.nn.window import Window


def pool(x: Array, window: Window, mode: PoolMode) -> Array:
    """x: (channels, rows, columns, ...). Rows first, then columns: both passes read memory in order."""
    combine = np.maximum if mode == "max" else np.add
    rows, columns = window.output_size(*x.shape[1:3])
    x = window.pad(x, -np.inf if mode == "max" else 0)
    y = empty((len(x), rows, columns, *x.shape[3:]), x.dtype)
    (height, width), (down, across) = window.size, window.stride
    step = max(1, 100_000 // x[:, 0].size)

    def fold(taps: list[Array], out: Array | None = None) -> Array:
        if len(taps) == 1:
            return np.positive(taps[0], out=out)
        out = combine(taps[0], taps[1], out=out)
        for tap in taps[2:]:
            combine(out, tap, out=out)
        return out

    def work(part: slice) -> None:
        for top in range(part.start, part.stop, step):
            band = y[:, top : min(top + step, part.stop)]
            merged = fold([x[:, top * down + m :: down][:, : band.shape[1]] for m in range(height)])
            fold([merged[:, :, n::across][:, :, :columns] for n in range(width)], band)
            if mode == "average":
                band /= prod(window.size)

    in_parts(work, rows, x.size)
    return y


@dataclass(frozen=True, eq=False, kw_only=True)
class Pool(Layer):
    mode: PoolMode = "max"
    size: Pair = (2, 2)
    stride: Pair = (2, 2)
    shrinks: bool = False
    """On a map smaller than the block, pool what there is. For networks that take any picture size."""

    kind = "pool"

    def __post_init__(self) -> None:
        Window(self.size, self.stride)  # checks both

    @property
    def title(self) -> str:
        return f"{self.mode.capitalize()} pool"

    def window_on(self, shape: Shape) -> Window:
        if self.shrinks:
            return Window((min(self.size[0], shape[1]), min(self.size[1], shape[2])), self.stride)
        return Window(self.size, self.stride)

    def output_shape(self, *shapes: Shape) -> Shape:
        self.need_maps(shapes[0])
        channels, rows, columns = shapes[0]
        window = self.window_on(shapes[0])
        if not window.fits(rows, columns):
            raise PlaygroundError(
                f"The map is {times((rows, columns))} here: too small to pool in blocks of {window}. "
                "Use a smaller block or a larger picture."
            )
        return (channels, *window.output_size(rows, columns))

    def forward(self, *x: Array) -> Array:
        return pool(x[0], self.window_on(x[0].shape), self.mode)

    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array]:
        """The winner of a block gets all of its gradient; in an average, every cell gets an equal part."""
        window, dx = self.window_on(x[0].shape), empty(x[0].shape, dy.dtype)
        dx.fill(0)
        cells, gradients = window.slide(x[0]), window.slide(dx)
        overlap = window.stride[0] < window.size[0] or window.stride[1] < window.size[1]
        unclaimed = np.ones(y.shape, bool)
        for m, n in np.ndindex(window.size):
            part: NDArray[np.bool_] | np.float32 = np.float32(1 / prod(window.size))
            if self.mode == "max":
                part = (cells[:, m, n] == y) & unclaimed
                unclaimed ^= part
            if overlap:
                gradients[:, m, n] += dy * part
            else:
                np.multiply(dy, part, out=gradients[:, m, n])
        return (dx,)

    def largest_output(self, largest_input: float) -> float:
        return largest_input * prod(self.size)  # the sum on the way to an average

    def explain(self, cell: Cell, result: float, *x: Array) -> Pooled:
        channel, row, column = cell
        window = self.window_on(x[0].shape)
        block, _ = window.read(x[0][channel : channel + 1], row, column)
        return Pooled(result, self.mode, block[0], window.taps(0, row), window.taps(1, column))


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
        return Pooled(result, self.mode, block, range(block.shape[0]), range(block.shape[1]))
