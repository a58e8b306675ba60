"""The layers that turn maps into an answer."""

from dataclasses import dataclass
from math import prod

import numpy as np

from playground.nn.base import Array, Cell, PlaygroundError, Shape, frozen
from playground.nn.explain import Copied, Probability, ShareOfTotal, WeightedSum
from playground.nn.layer import Layer, Reach, everything


@dataclass(frozen=True, eq=False, kw_only=True)
class Flatten(Layer):
    """The cells of every map in one list: map by map, each in reading order."""

    kind = "flatten"

    @property
    def title(self) -> str:
        return "Flatten"

    def output_shape(self, *shapes: Shape) -> Shape:
        self.need_maps(shapes[0])
        return (prod(shapes[0]),)

    def forward(self, *x: Array) -> Array:
        return x[0].reshape(-1, *x[0].shape[3:])

    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array]:
        return (dy.reshape(x[0].shape),)

    def reach_back(self, reach: Reach, shape: Shape) -> Reach:
        return tuple(np.unique(indices) for indices in np.unravel_index(reach[0], shape))

    def explain(self, cell: Cell, result: float, *x: Array) -> Copied:
        return Copied(result, tuple(int(i) for i in np.unravel_index(cell[0], x[0].shape)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Share(Layer):
    """y[i] = x[i] ÷ Σ |x|. Proportions do not depend on a picture's size or brightness."""

    kind = "share"

    @property
    def title(self) -> str:
        return "Share"

    def output_shape(self, *shapes: Shape) -> Shape:
        self.need_list(shapes[0])
        return shapes[0]

    def forward(self, *x: Array) -> Array:
        total = np.abs(x[0]).sum(axis=0, dtype=np.float64)
        return np.asarray(x[0] / np.where(total > 0, total, 1), x[0].dtype)

    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array]:
        """Raising one part raises its own share and, through the total, lowers all of them."""
        total = np.abs(x[0]).sum(axis=0)
        return (
            np.asarray(
                (dy - np.sign(x[0]) * (dy * y).sum(axis=0)) / np.where(total > 0, total, np.inf), dy.dtype
            ),
        )

    def reach_back(self, reach: Reach, shape: Shape) -> Reach:
        return everything(shape)

    def explain(self, cell: Cell, result: float, *x: Array) -> ShareOfTotal:
        return ShareOfTotal(result, x[0], cell[0])


@dataclass(frozen=True, eq=False, kw_only=True)
class Dense(Layer):
    """y[k] = Σi w[k,i] · x[i] + b[k]."""

    weight: Array
    bias: Array

    kind = "dense"

    def __post_init__(self) -> None:
        object.__setattr__(self, "weight", frozen(self.weight, "The weights"))
        object.__setattr__(self, "bias", frozen(self.bias, "The bias"))
        if self.weight.ndim != 2 or not self.weight.size or self.bias.shape != self.weight.shape[:1]:
            raise PlaygroundError("A dense layer needs weights (outputs, inputs) and one bias an output.")

    @property
    def title(self) -> str:
        return "Dense"

    def output_shape(self, *shapes: Shape) -> Shape:
        self.need_list(shapes[0])
        if shapes[0][0] != self.weight.shape[1]:
            raise PlaygroundError(
                f"The dense layer has weights for {self.weight.shape[1]} numbers but gets {shapes[0][0]}. "
                "Use a picture of the size that the network was built for."
            )
        return self.bias.shape

    def forward(self, *x: Array) -> Array:
        return np.asarray(((self.weight @ x[0]).T + self.bias).T)  # turned, so each picture gets the bias

    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array]:
        return (self.weight.T @ dy,)

    def gradients(self, dy: Array, *x: Array) -> dict[str, Array]:
        """dw[k,i] = dy[k] · x[i]."""
        dy = dy.reshape(len(dy), -1)
        return {"weight": dy @ x[0].reshape(len(x[0]), -1).T, "bias": dy.sum(axis=1)}

    def reach_back(self, reach: Reach, shape: Shape) -> Reach:
        return everything(shape)

    def explain(self, cell: Cell, result: float, *x: Array) -> WeightedSum:
        return WeightedSum(result, x[0], self.weight[cell[0]], float(self.bias[cell[0]]))

    @property
    def parameter_count(self) -> int:
        return self.weight.size + self.bias.size

    def multiply_adds(self, shape: Shape) -> int:
        return self.weight.size


@dataclass(frozen=True, eq=False, kw_only=True)
class Softmax(Layer):
    """y[k] = e^x[k] ÷ Σ e^x."""

    kind = "softmax"

    @property
    def title(self) -> str:
        return "Softmax"

    def output_shape(self, *shapes: Shape) -> Shape:
        self.need_list(shapes[0])
        return shapes[0]

    def forward(self, *x: Array) -> Array:
        # Taking the top score from all of them changes no share, and no exponential exceeds 1.
        exponentials = np.exp(x[0].astype(np.float64) - x[0].max(axis=0))
        return np.asarray(exponentials / exponentials.sum(axis=0), x[0].dtype)

    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array]:
        return (y * (dy - (dy * y).sum(axis=0)),)

    def reach_back(self, reach: Reach, shape: Shape) -> Reach:
        return everything(shape)

    def explain(self, cell: Cell, result: float, *x: Array) -> Probability:
        return Probability(result, x[0], cell[0])
