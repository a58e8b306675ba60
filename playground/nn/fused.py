"""Convolution, ReLU and max pool as one step, which halves the time that training takes.

It changes no result, and the layers alone are the definition: read them first. A 3×3 filter under a
2×2 pool is four 4×4 filters at stride 2, one for each corner of the block. Computed that way, pooling
compares whole slabs of memory, and the bias and ReLU touch only the winners.
"""

from functools import lru_cache
from math import prod

import numpy as np

from playground.nn.activation import ReLU
from playground.nn.base import Array, Pair
from playground.nn.conv import Conv, convolve_back
from playground.nn.network import Network
from playground.nn.pool import Pool
from playground.nn.window import Window

_MOST_NUMBERS = 8_000_000  # of windows written out; a larger layer is quicker in bands


@lru_cache(maxsize=64)
def _block_window(window: Window, block: Pair) -> Window:
    return Window((window.size[0] + block[0] - 1, window.size[1] + block[1] - 1), block, window.padding)


class FusedStage:
    LAYERS = 3

    @staticmethod
    def at(network: Network, index: int, x: Array) -> "FusedStage | None":
        conv, relu, pool = (*network.layers[index : index + 3], None, None)[:3]
        if not (isinstance(conv, Conv) and isinstance(relu, ReLU) and isinstance(pool, Pool)):
            return None
        window = _block_window(conv.window, pool.size)
        usual = (
            conv.stride == conv.dilation == (1, 1)
            and conv.groups == 1
            and not conv.switched_off
            and pool.mode == "max"
        )
        suits = (
            pool.size == pool.stride == (2, 2)
            and not any(pool.padding)
            and not pool.rounds_up
            and pool.dilation == (1, 1)
            and window.fits(*x.shape[1:3])
        )
        small = x.size * prod(window.size) // 4 <= _MOST_NUMBERS
        skips = any(layer.inputs for layer in network.layers)
        return FusedStage(conv, window, x) if usual and suits and small and not skips else None

    def __init__(self, conv: Conv, window: Window, x: Array) -> None:
        self._window, self._shape = window, x.shape
        filters, channels, height, width = conv.weight.shape
        self._corners = [
            np.s_[2 * m + n, :, :, m : m + height, n : n + width] for m in (0, 1) for n in (0, 1)
        ]
        self._weight = np.zeros((4, filters, channels, *window.size), x.dtype)
        for corner in self._corners:
            self._weight[corner] = conv.weight
        patches = window.slide(np.ascontiguousarray(window.pad(x)))
        # Seen as one element, a cell's values for the whole batch are copied in one go.
        columns = patches.view(f"V{x.shape[3] * x.itemsize}").copy().view(x.dtype)
        self._columns = columns.reshape(channels * prod(window.size), -1)
        self._sums = (self._weight.reshape(4 * filters, -1) @ self._columns).reshape(4, filters, -1)
        self._largest = self._sums.max(axis=0)
        rectified = self._largest + conv.bias[:, None]
        self.output: Array = rectified.clip(0, np.inf, out=rectified).reshape(filters, *patches.shape[3:])

    def backward(self, dy: Array, needs_dx: bool) -> tuple[dict[str, Array], Array | None]:
        unclaimed = (dy * (self.output > 0)).reshape(len(dy), -1)
        bias = unclaimed.sum(axis=1)
        for sums in self._sums[:3]:  # each corner's sums give way to its gradient; of a tie, the first wins
            np.multiply(unclaimed, sums == self._largest, out=sums)
            unclaimed -= sums
        self._sums[3] = unclaimed
        by_corner = self._sums.reshape(4 * len(dy), *dy.shape[1:])
        wide = (by_corner.reshape(len(by_corner), -1) @ self._columns.T).reshape(self._weight.shape)
        gradients = {
            "weight": sum((wide[corner] for corner in self._corners[1:]), wide[self._corners[0]]),
            "bias": bias,
        }
        weight = self._weight.reshape(-1, *self._weight.shape[2:])
        return gradients, convolve_back(by_corner, weight, self._window, self._shape) if needs_dx else None
