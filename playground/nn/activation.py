"""Layers that treat each cell by itself."""

from dataclasses import dataclass

import numpy as np

from playground.nn.base import Array, Cell, Shape
from playground.nn.buffers import empty
from playground.nn.explain import Rectified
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
