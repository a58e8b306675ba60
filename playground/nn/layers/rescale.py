"""A batch norm that cannot be folded into the layer before it. It is not trained."""

from collections.abc import Callable
from dataclasses import dataclass

from playground.errors import PlaygroundError
from playground.nn.arrays import Array, Cell, Shape, read_only
from playground.nn.explain import Formula
from playground.nn.layer import Cellwise, Channels, Layer


@dataclass(frozen=True, eq=False, kw_only=True)
class Rescale(Cellwise):
    scale: Array
    shift: Array

    def forward(self, x: Array) -> Array:
        """y[c] = x[c] · scale[c] + shift[c]. Turning x puts the channels last, where numpy pairs them up."""
        return (x.T * self.scale + self.shift).T

    def backward(self, dy: Array, y: Array, x: Array) -> tuple[Array]:
        return ((dy.T * self.scale).T,)

    def explain(self, cell: Cell, result: float, x: Array) -> Formula:
        return Formula(
            result,
            (float(x[cell]), float(self.scale[cell[0]]), float(self.shift[cell[0]])),
            "{0:term}×{1:term} + {2:term}",
            lambda x, scale, shift: x * scale + shift,
            "in × scale + shift",
            "Every cell of a map gets the same scale and shift.",
        )

    kind, title, signs = "rescale", "Rescale", "any"

    def __post_init__(self) -> None:
        object.__setattr__(self, "scale", read_only(self.scale, "The scales"))
        object.__setattr__(self, "shift", read_only(self.shift, "The shifts"))

    def output_shape(self, *shapes: Shape) -> Shape:
        if not self.scale.shape == self.shift.shape == shapes[0][:1]:
            raise PlaygroundError(
                f"Rescale is set up for {self.scale.size} channels but would get {shapes[0][0]}."
            )
        return shapes[0]

    def refitted(self, fresh: Callable[[Shape], Array], *kept: Channels) -> Layer:
        raise PlaygroundError("The rescale after it needs this many. Switch a filter off instead.")
