"""How much a change to the picture changed each layer."""

from dataclasses import dataclass
from math import inf

import numpy as np

from playground.nn.arrays import Array
from playground.nn.fast import quick
from playground.nn.layers.pool import Pool
from playground.nn.network import Trace
from playground.scene.stages import stages


def change(before: Array, after: Array) -> float:
    """Σ|difference| ÷ (Σ|before| + Σ|after|): 0 if the same, and 1 with nothing in common."""
    with np.errstate(over="ignore"):
        apart, *sizes = (float(np.abs(values).sum()) for values in (before - after, before, after))
    if max(apart, *sizes) == inf:
        return change(np.ldexp(before, -32), np.ldexp(after, -32))
    return apart / (sum(sizes) or 1)


@dataclass(frozen=True)
class PoolingEffect:
    changes: dict[str, float]
    """Of the first stage's maps: with no pooling, and after each kind."""
    unchanged: int
    lit: int
    """Of the max-pooled cells that are not 0 in both runs, how many kept exactly their value."""


def pooling_effect(clean: Trace, changed: Trace) -> PoolingEffect | None:
    stage = stages(clean.network)[0]
    before, after = clean.outputs[stage.before_pool], changed.outputs[stage.before_pool]
    own = clean.network.pools[stage.pool] if stage.pool is not None else None
    size = own.size if own and own.size == own.stride else (2, 2)
    if before.shape[1] < size[0] or before.shape[2] < size[1]:
        return None
    largest = [quick(Pool(size=size, stride=size)).forward(maps) for maps in (before, after)]
    # Scaled down, which changes no ratio, so that a block's sum cannot overflow.
    average = [
        quick(Pool(mode="average", size=size, stride=size)).forward(np.ldexp(maps, -10))
        for maps in (before, after)
    ]
    lit = (largest[0] != 0) | (largest[1] != 0)
    changes = {
        "no pooling": change(before, after),
        "max pooling": change(*largest),
        "average pooling": change(*average),
    }
    return PoolingEffect(changes, int((lit & (largest[0] == largest[1])).sum()), int(lit.sum()))
