"""A stage is a convolution with the ReLU and the pool that follow it: what Explore shows at one time."""

from dataclasses import dataclass
from functools import lru_cache
from types import UnionType

from playground.nn.activation import Activation, ReLU
from playground.nn.conv import Conv
from playground.nn.network import Network
from playground.nn.pool import Pool


@dataclass(frozen=True)
class Stage:
    conv: int
    relu: int | None
    pool: int | None

    @property
    def before_pool(self) -> int:
        return self.conv if self.relu is None else self.relu

    @property
    def last(self) -> int:
        return self.before_pool if self.pool is None else self.pool

    def __contains__(self, layer: int) -> bool:
        return layer in (self.conv, self.relu, self.pool)


@lru_cache(maxsize=4)
def stage_at(network: Network, conv: int) -> Stage:
    def following(index: int, kind: type | UnionType) -> int | None:
        after = index + 1
        found = after < len(network.layers) and isinstance(network.layers[after], kind)
        return after if found and network.sources(after) == (index,) else None

    relu = following(conv, ReLU | Activation)
    return Stage(conv, relu, following(conv if relu is None else relu, Pool))


@lru_cache(maxsize=2)
def stages(network: Network) -> list[Stage]:
    return [stage_at(network, i) for i, layer in enumerate(network.layers) if isinstance(layer, Conv)]
