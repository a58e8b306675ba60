"""What speaks for a class, and what against: a dense layer's sum, map by map."""

from dataclasses import dataclass

import numpy as np

from playground.nn.base import Array
from playground.nn.explain import WeightedSum
from playground.nn.head import Dense, Softmax
from playground.nn.network import Trace
from playground.nn.pool import GlobalPool
from playground.scene.labels import channel_name
from playground.scene.selection import Selection


@dataclass(frozen=True, eq=False)
class Clue:
    name: str
    amount: float
    """What it adds to the score."""
    weights: Array
    """The size of `map`, or 1×1 where the map was pooled into one number."""
    map: Array


@dataclass(frozen=True, eq=False)
class Evidence:
    name: str
    clues: list[Clue]
    """The strongest for first, the strongest against last."""
    sum: WeightedSum


def dense_in_play(selection: Selection, trace: Trace) -> int | None:
    """The dense layer whose output, or whose softmax, is selected."""
    layer, layers = selection.layer, trace.network.layers
    if isinstance(layers[layer], Softmax):
        layer = trace.network.sources(layer)[0]
    return layer if isinstance(layers[layer], Dense) else None


def evidence(trace: Trace, dense: int, output: int) -> Evidence:
    total = trace.explain(dense, (output,))
    assert isinstance(total, WeightedSum)
    source = trace.network.sources(dense)[0]
    while trace.output(source).ndim == 1 and not isinstance(trace.network.layers[source], Dense):
        source = trace.network.sources(source)[0]
    maps = trace.output(source)
    maps = maps if maps.ndim == 3 else maps[:, None, None]
    if any(
        isinstance(layer, GlobalPool) and layer.mode == "max"
        for layer in trace.network.layers[source + 1 : dense]
    ):
        maps = maps * (maps == maps.max(axis=(1, 2), keepdims=True))  # only the largest cell is read
    weights = total.weights.reshape(maps.shape if total.weights.size == maps.size else (len(maps), 1, 1))
    amounts = total.products.reshape(len(maps), -1).sum(axis=1)
    clues = [
        Clue(channel_name(trace, source, i), float(amounts[i]), weights[i], maps[i])
        for i in np.argsort(-amounts, kind="stable").tolist()
    ]
    return Evidence(channel_name(trace, dense, output), clues, total)
