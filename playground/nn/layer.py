"""What every kind of layer provides.

A layer is immutable and caches nothing. Its input is a stack of maps (channels, rows, columns) or a
list of numbers (features,). A batch of pictures adds one axis at the end, where it keeps rows of
memory long, and the same code serves both.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import inf
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from playground.nn.base import Array, Cell, PlaygroundError, Shape
from playground.nn.explain import Explanation
from playground.nn.window import Window

Reach = tuple[NDArray[np.intp], ...]
"""A set of cells: for each axis, the indices that it includes."""
PICTURE = -1
"""Stands for the prepared picture where a layer's index is expected."""


def everything(shape: Shape) -> Reach:
    return tuple(np.arange(size) for size in shape)


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer(ABC):
    inputs: tuple[int, ...] = ()
    """The layers that this one reads; empty for the one before it."""

    frozen: bool = False
    """Training leaves its weights alone."""

    kind: ClassVar[str]
    """Its name in files."""
    input_count: ClassVar[int] = 1

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def output_shape(self, *shapes: Shape) -> Shape:
        """Raises PlaygroundError, saying why, if the layer cannot read such an input."""

    @abstractmethod
    def forward(self, *x: Array) -> Array: ...

    @abstractmethod
    def backward(self, dy: Array, y: Array, *x: Array) -> tuple[Array, ...]:
        """The loss's gradient for each input, from its gradient `dy` for the output `y`."""

    def gradients(self, dy: Array, *x: Array) -> dict[str, Array]:
        """The loss's gradient for each field that is learned, summed over a batch."""
        return {}

    @abstractmethod
    def explain(self, cell: Cell, result: float, *x: Array) -> Explanation: ...

    def largest_output(self, largest_input: float) -> float:
        """A bound on |output|, which saves searching a photo's maps for overflow. Infinity if unknown."""
        return inf

    def reach_back(self, reach: Reach, shape: Shape) -> Reach:
        """The cells of an input of this shape that can change the output cells `reach`."""
        window = self.window_on(shape)
        if window is None:
            return reach
        return reach[0], window.reach_back(0, reach[1], shape[1]), window.reach_back(1, reach[2], shape[2])

    def window_on(self, shape: Shape) -> Window | None:
        """How the layer slides over maps of this shape, if it does."""
        return None

    @property
    def parameter_count(self) -> int:
        return 0

    def multiply_adds(self, shape: Shape) -> int:
        return 0

    def need_maps(self, shape: Shape) -> None:
        if len(shape) != 3:
            raise PlaygroundError(
                f"{self.title} needs maps, but here they have become a list of numbers. Put it earlier."
            )

    def need_list(self, shape: Shape) -> None:
        if len(shape) != 1:
            raise PlaygroundError(
                f"{self.title} needs a list of numbers, but here there are maps. "
                "Put Flatten or Global average before it."
            )
