"""Layers that treat each cell by itself."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from playground.nn.base import Array, Cell, Shape, frozen
from playground.nn.buffers import empty
from playground.nn.explain import Activated, Rectified
from playground.nn.layer import Layer
from playground.nn.parallel import in_parts


@dataclass(frozen=True, eq=False, kw_only=True)
class ReLU(Layer):
    """y = max(0, x)."""

    kind = "relu"

    @property
    def title(self) -> str:
        return "ReLU"

    def output_shape(self, *shapes: Shape) -> Shape:
        return shapes[0]

    def forward(self, *x: Array) -> Array:
        y = empty(x[0].shape, x[0].dtype)
        # clip takes half the time of np.maximum(x, 0).
        in_parts(lambda part: x[0][part].clip(0, np.inf, out=y[part]), len(y), y.size)
        return y

    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array]:
        """The gradient passes where the value did."""
        return (dy * (y > 0),)

    def largest_output(self, largest_input: float) -> float:
        return largest_input

    def explain(self, cell: Cell, result: float, *x: Array) -> Rectified:
        return Rectified(result, float(x[0][cell]))


@dataclass(frozen=True, eq=False, kw_only=True)
class Activation(Layer):
    """ReLU's relatives, as other people's networks use them."""

    function: Literal["leaky ReLU", "clip", "sigmoid", "tanh"]
    slope: float = 0.01
    """Of a leaky ReLU, below 0."""
    low: float = 0
    high: float = 6
    """The ends of a clip."""

    kind = "activation"

    def __post_init__(self) -> None:
        frozen([self.slope, self.low, self.high], "An activation's settings")

    @property
    def title(self) -> str:
        return self.function[0].upper() + self.function[1:]

    def output_shape(self, *shapes: Shape) -> Shape:
        return shapes[0]

    def forward(self, *x: Array) -> Array:
        if self.function == "leaky ReLU":
            return np.where(x[0] > 0, x[0], x[0] * np.float32(self.slope))
        if self.function == "clip":
            return x[0].clip(self.low, self.high)
        if self.function == "tanh":
            return np.tanh(x[0])
        return np.exp(-np.logaddexp(np.float32(0), -x[0]))  # 1 ÷ (1 + e^−x), which cannot overflow this way

    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array]:
        if self.function == "leaky ReLU":
            return (np.where(x[0] > 0, dy, dy * np.float32(self.slope)),)
        if self.function == "clip":
            return (dy * (y == x[0]),)
        return (np.asarray(dy * (1 - y * y if self.function == "tanh" else y * (1 - y))),)

    def explain(self, cell: Cell, result: float, *x: Array) -> Activated:
        settings = {"leaky ReLU": (self.slope,), "clip": (self.low, self.high)}.get(self.function, ())
        return Activated(result, float(x[0][cell]), self.function, settings)
