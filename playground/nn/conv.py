"""Convolution: y[f,i,j] = Σc Σm Σn w[f,c,m,n] · x[c, i+m, j+n] + b[f]. The kernel is not flipped.

For one cell, that is:

    y[f, i, j] = (w[f] * x[:, i : i + rows, j : j + columns]).sum() + b[f]

nn/products.py does it for every cell at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from math import inf, prod

import numpy as np

from playground.nn.base import Array, Cell, Pair, PlaygroundError, Shape, frozen, times
from playground.nn.explain import WindowSum
from playground.nn.layer import Layer, Reach
from playground.nn.products import BAND, convolve, convolve_back
from playground.nn.window import NO_PADDING, Padding, Window

_READ_BY_HAND = 500  # weights
_TIDY_UP_TO = 8_000_000  # multiply-adds
_window = lru_cache(maxsize=256)(Window)  # the views ask for it many times a frame


@dataclass(frozen=True, eq=False, kw_only=True)
class Conv(Layer):
    weight: Array
    bias: Array
    stride: Pair = (1, 1)
    padding: Padding = NO_PADDING
    dilation: Pair = (1, 1)
    groups: int = 1
    """The filters and the input maps are dealt into this many groups, and each filter reads only its own."""
    names: tuple[str, ...] = ()
    """One a filter, or none. An empty name leaves the filter to be named by its weights."""
    switched_off: frozenset[int] = frozenset()

    kind = "conv"

    @staticmethod
    def blank(filters: int, channels: int, size: int, stride: int = 1, pad: int = 0) -> "Conv":
        """Square, with every weight 0."""
        weight, bias = np.zeros((filters, channels, size, size), np.float32), np.zeros(filters, np.float32)
        return Conv(weight=weight, bias=bias, stride=(stride, stride), padding=(pad, pad, pad, pad))

    def __post_init__(self) -> None:
        object.__setattr__(self, "weight", frozen(self.weight, "The weights"))
        object.__setattr__(self, "bias", frozen(self.bias, "The bias"))
        if self.weight.ndim != 4 or not self.weight.size:
            raise PlaygroundError("The weights must have the shape (filters, channels, rows, columns).")
        filters = len(self.weight)
        if self.bias.shape != (filters,) or len(self.names) not in (0, filters):
            raise PlaygroundError(f"There are {filters} filters, and each needs one bias and one name.")
        if self.groups < 1 or filters % self.groups:
            raise PlaygroundError(f"{filters} filters cannot be dealt into {self.groups} equal groups.")
        if not self.switched_off <= set(range(filters)):
            raise PlaygroundError("A filter that is switched off does not exist.")
        _ = self.window  # checks the stride, padding and dilation

    @property
    def title(self) -> str:
        return "Convolution"

    @property
    def window(self) -> Window:
        return _window(self.weight.shape[2:], self.stride, self.padding, self.dilation)

    def window_on(self, shape: Shape) -> Window:
        return self.window

    def output_shape(self, *shapes: Shape) -> Shape:
        self.need_maps(shapes[0])
        return conv_shape(shapes[0], (len(self.weight), self.weight.shape[1] * self.groups), self.window)

    def channels_of(self, index: int) -> range:
        """The input maps that a filter reads."""
        first = index // (len(self.weight) // self.groups) * self.weight.shape[1]
        return range(first, first + self.weight.shape[1])

    def _by_group(self, work: Callable[..., Array], *arrays: Array) -> Array:
        """Split each array's first axis into the groups, and join what `work` makes of each."""
        if self.groups == 1:
            return work(*arrays)
        return np.concatenate(
            [work(*parts) for parts in zip(*(np.split(a, self.groups) for a in arrays), strict=True)]
        )

    def forward(self, *x: Array) -> Array:
        y = self._by_group(partial(convolve, window=self.window), x[0], self.weight, self.bias)
        if (
            y.ndim == 3
            and self.groups == 1
            and self.weight.size <= _READ_BY_HAND
            and y.size * self.weight[0].size <= _TIDY_UP_TO
        ):
            # 0.1 + 0.2 − 0.3 leaves 1e-8 in float32. Where people read the numbers, it must be 0.
            size_of_terms = convolve(np.abs(x[0]), np.abs(self.weight), None, self.window)
            y[np.abs(y) < np.minimum(size_of_terms * 2.0**-23, 0.5)] = 0
        if self.switched_off:
            y[list(self.switched_off)] = 0
        return y

    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array]:
        shape = self.weight.shape[1], *x[0].shape[1:]
        return (
            self._by_group(
                partial(convolve_back, window=self.window, shape=shape), dy, self.live(self.weight)
            ),
        )

    def gradients(self, dy: Array, *x: Array) -> dict[str, Array]:
        """dw[f,c,m,n] = Σ dy[f,i,j] · x[c, i+m, j+n]: a shared weight answers for every position."""
        dw = self._by_group(self._weight_gradient, dy, self.window.slide(self.window.pad(x[0])))
        return {"weight": self.live(dw), "bias": self.live(dy.reshape(len(dy), -1).sum(axis=1))}

    def _weight_gradient(self, dy: Array, patches: Array) -> Array:
        rows, size = dy.reshape(*dy.shape[:2], -1), self.weight[0].size
        step = max(1, BAND // (size * rows.shape[2]))
        dw = sum(
            patches[:, :, :, top : top + step].reshape(size, -1)
            @ rows[:, top : top + step].reshape(len(dy), -1).T
            for top in range(0, rows.shape[1], step)
        )
        return np.transpose(dw).reshape(len(dy), *self.weight.shape[1:])

    def live(self, per_filter: Array) -> Array:
        """With zeros for the filters that are switched off."""
        if self.switched_off:
            per_filter = per_filter.copy()
            per_filter[list(self.switched_off)] = 0
        return per_filter

    def largest_output(self, largest_input: float) -> float:
        if self.weight.size > 10_000:
            return inf  # checking the maps is then quicker than adding up the weights
        return largest_input * float(np.abs(self.weight).sum(dtype=np.float64)) + float(
            np.abs(self.bias).max()
        )

    def reach_back(self, reach: Reach, shape: Shape) -> Reach:
        # Without groups, every filter reads the same channels, so the first speaks for all.
        channels = np.unique(
            [self.channels_of(index) for index in reach[0][: None if self.groups > 1 else 1]]
        )
        return channels, *super().reach_back(reach, shape)[1:]

    def explain(self, cell: Cell, result: float, *x: Array) -> WindowSum:
        index, row, column = cell
        window = self.window
        channels = self.channels_of(index)
        inside, padding = window.read(x[0][channels.start : channels.stop], row, column)
        return WindowSum(
            result,
            inputs=Window(window.size, padding=padding).pad(inside),
            weights=self.weight[index],
            bias=float(self.bias[index]),
            channels=channels,
            rows=window.taps(0, row),
            columns=window.taps(1, column),
            padding=padding,
            switched_off=index in self.switched_off,
        )

    @property
    def parameter_count(self) -> int:
        return self.weight.size + self.bias.size

    def multiply_adds(self, shape: Shape) -> int:
        return prod(self.output_shape(shape)[1:]) * self.weight.size


def conv_shape(shape: Shape, weight_shape: Shape, window: Window) -> Shape:
    channels, rows, columns = shape
    if channels != weight_shape[1]:
        raise PlaygroundError(
            f"The input has {channels} channels but each filter has {weight_shape[1]} slices. "
            "A filter needs one slice for each channel."
        )
    if not window.fits(rows, columns):
        raise PlaygroundError(
            f"A kernel of {window} does not fit on an input of {times((rows, columns))}. "
            "Use a smaller kernel, more padding or a larger picture."
        )
    return (weight_shape[0], *window.output_size(rows, columns))
