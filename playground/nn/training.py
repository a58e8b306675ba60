"""Learning: how wrong the network is, which way each weight should move, and moving it.

A batch is (channels, rows, columns, pictures).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from playground.nn.base import Array, sealed
from playground.nn.fused import FusedStage
from playground.nn.layer import PICTURE
from playground.nn.network import Network

Labels = NDArray[np.intp]
PerWeight = dict[tuple[int, str], Array]
"""An array for each learned field, by (layer, "weight" or "bias")."""
Method = Literal["plain", "momentum", "adam"]
MOMENTUM = 0.9
_ADAM_MEMORY = 0.999


class Pass:
    """A batch on its way to the scores, with what the way back will need."""

    def __init__(self, network: Network, batch: Array, fuse: bool = True, last: int | None = None) -> None:
        """With `last`, it stops at that layer instead."""
        self._network, self._outputs = network, {PICTURE: batch}
        self._fused: dict[int, FusedStage] = {}
        self._last = network.sources(len(network.layers) - 1)[0] if last is None else last
        index = 0
        while index <= self._last:
            inputs = [self._outputs[source] for source in network.sources(index)]
            if (
                fuse
                and index + FusedStage.LAYERS - 1 <= self._last
                and (stage := FusedStage.at(network, index, inputs[0]))
            ):
                index += stage.LAYERS - 1
                self._fused[index], self._outputs[index] = stage, stage.output
            else:
                self._outputs[index] = network.layers[index].forward(*inputs)
            index += 1
        self.scores = self._outputs[self._last]

    def backpropagate(self, gradient: Array) -> PerWeight:
        """Each learning weight's gradient, from the scores'."""
        learning = learning_layers(self._network)
        return chain_rule(
            self._network, self._outputs, {self._last: gradient}, learning[0], learning, self._fused
        )[0]

    def gradient_for_input(self, gradient: Array) -> Array:
        return chain_rule(self._network, self._outputs, {self._last: gradient}, PICTURE, fused=self._fused)[1]


def chain_rule(
    network: Network,
    outputs: dict[int, Array],
    flowing: dict[int, Array],
    stop: int,
    learning: Sequence[int] = (),
    fused: dict[int, FusedStage] | None = None,
) -> tuple[PerWeight, Array]:
    """Carry gradients back, layer by layer, as far as `stop`.

    `flowing` holds the gradients that have reached a layer's output and wait their turn.
    Gives those of the `learning` layers' weights, and that of the last output reached.
    """
    found: PerWeight = {}
    while flowing and (index := max(flowing)) >= stop:
        dy = flowing.pop(index)
        if index == stop and index not in learning:
            break
        if fused and (stage := fused.pop(index, None)):
            index -= stage.LAYERS - 1
            gradients, dx = stage.backward(dy, needs_dx=index > stop)
            dxs: Sequence[Array] = () if dx is None else (dx,)
        else:
            layer, inputs = network.layers[index], [outputs[i] for i in network.sources(index)]
            gradients = layer.gradients(dy, *inputs) if index in learning else {}
            dxs = layer.backward(dy, outputs[index], *inputs) if index > stop else ()
        if index in learning:
            found.update({(index, name): value for name, value in gradients.items()})
        for source, back in zip(network.sources(index), dxs, strict=False):
            flowing[source] = flowing[source] + back if source in flowing else back
    return found, dy


def cross_entropy(scores: Array, labels: Labels) -> tuple[float, Array]:
    """loss = the average of −log(the right class's probability).

    Its gradient is probability − 1 for the right class, and the probability for each other one.
    """
    shifted, pictures = scores - scores.max(axis=0), np.arange(len(labels))
    gradient = np.exp(shifted)
    total = gradient.sum(axis=0)
    gradient /= total
    gradient[labels, pictures] -= 1
    return float((np.log(total) - shifted[labels, pictures]).sum()) / len(labels), gradient / len(labels)


def learning_layers(network: Network) -> list[int]:
    return [index for index, layer in enumerate(network.layers) if layer.parameter_count and not layer.frozen]


@dataclass(frozen=True, eq=False)
class Optimiser:
    """Turns gradients into the direction that each weight moves against: new = old − rate × direction."""

    method: Method = "adam"
    steps: int = 0
    average: Array | float = 0
    average_square: Array | float = 0

    def directions(self, gradients: PerWeight) -> tuple[PerWeight, "Optimiser"]:
        if self.method == "plain":
            return gradients, self
        g, steps = np.concatenate(list(gradients.values()), axis=None), self.steps + 1
        if self.method == "momentum":
            direction = MOMENTUM * self.average + g
            after = Optimiser(self.method, steps, direction)
        else:
            # Adam: the gradient's running average, divided by its usual size.
            # Both averages start at 0, and dividing by 1 − memory**steps makes up for that.
            average = MOMENTUM * self.average + (1 - MOMENTUM) * g
            square = _ADAM_MEMORY * self.average_square + (1 - _ADAM_MEMORY) * g * g
            size = np.sqrt(square / (1 - _ADAM_MEMORY**steps)) + 1e-8
            direction = average / (size * (1 - MOMENTUM**steps))
            after = Optimiser(self.method, steps, average, square)
        directions, start = {}, 0
        for key, value in gradients.items():
            directions[key] = direction[start : start + value.size].reshape(value.shape)
            start += value.size
        return directions, after


def descend(network: Network, directions: PerWeight, rate: float) -> Network:
    """Raises PlaygroundError if a weight overflows."""
    layers = list(network.layers)
    for index in {index for index, _ in directions}:
        moved = {
            name: sealed(getattr(layers[index], name) - rate * directions[index, name])
            for name in ("weight", "bias")
        }
        layers[index] = replace(layers[index], **moved)  # type: ignore[arg-type]
    return replace(network, layers=tuple(layers))
