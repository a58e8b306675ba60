"""Plain sums and products, which real networks use between their layers."""

from dataclasses import dataclass

import numpy as np

from playground.nn.base import Array, Cell, PlaygroundError, Shape, frozen, times
from playground.nn.buffers import empty
from playground.nn.explain import Added, Rescaled
from playground.nn.layer import Layer


@dataclass(frozen=True, eq=False, kw_only=True)
class Add(Layer):
    """y = a + b: where a skip connection rejoins."""

    kind = "add"
    input_count = 2

    @property
    def title(self) -> str:
        return "Add"

    def output_shape(self, *shapes: Shape) -> Shape:
        if shapes[0] != shapes[1]:
            raise PlaygroundError(
                f"A skip connection would add {times(shapes[0])} to {times(shapes[1])}. "
                "Both of its branches must keep the same shape."
            )
        return shapes[0]

    def forward(self, *x: Array) -> Array:
        return np.add(x[0], x[1], out=empty(x[0].shape, x[0].dtype))

    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array, Array]:
        return dy, dy

    def explain(self, cell: Cell, result: float, *x: Array) -> Added:
        return Added(result, (float(x[0][cell]), float(x[1][cell])))


@dataclass(frozen=True, eq=False, kw_only=True)
class Rescale(Layer):
    """y[c] = x[c] · scale[c] + shift[c]: a batch norm that cannot be folded away. It is not trained."""

    scale: Array
    shift: Array

    kind = "rescale"

    def __post_init__(self) -> None:
        object.__setattr__(self, "scale", frozen(self.scale, "The scales"))
        object.__setattr__(self, "shift", frozen(self.shift, "The shifts"))

    @property
    def title(self) -> str:
        return "Rescale"

    def output_shape(self, *shapes: Shape) -> Shape:
        if not self.scale.shape == self.shift.shape == shapes[0][:1]:
            raise PlaygroundError(
                f"Rescale is set up for {self.scale.size} channels but would get {shapes[0][0]}."
            )
        return shapes[0]

    def forward(self, *x: Array) -> Array:
        shape = (-1,) + (1,) * (x[0].ndim - 1)
        return x[0] * self.scale.reshape(shape) + self.shift.reshape(shape)

    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array]:
        return (dy * self.scale.reshape((-1,) + (1,) * (dy.ndim - 1)),)

    def explain(self, cell: Cell, result: float, *x: Array) -> Rescaled:
        return Rescaled(result, float(x[0][cell]), float(self.scale[cell[0]]), float(self.shift[cell[0]]))
