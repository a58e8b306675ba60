"""Large arrays whose memory is used again.

Memory fresh from the system must be zeroed page by page, which on a photo takes longer than the
convolution. A block comes back here when the last view of its array has gone.
"""

import weakref
from collections import deque
from contextlib import suppress
from math import prod

import numpy as np

from playground.nn.arrays import Array, Shape

_SMALLEST, _LARGEST = 4 * 1024**2, 72 * 1024**2
_MOST_IDLE = 128 * 1024**2
_idle: deque[memoryview] = deque(maxlen=64)
# Once glibc has freed one large block, it keeps smaller ones for reuse too.
# Without this, a third of a training step goes on page faults.
np.empty(30 * 1024**2, np.uint8)


def empty(shape: Shape, dtype: np.dtype[np.float32]) -> Array:
    size = prod(shape) * dtype.itemsize
    if not _SMALLEST <= size <= _LARGEST:
        return np.empty(shape, dtype)
    block = _take(size)
    array = np.frombuffer(block, dtype)
    weakref.finalize(array, _idle.append, block).atexit = False
    return array.reshape(shape)


def _take(size: int) -> memoryview:
    # Only popleft and append touch the queue. Both are atomic, so no two threads get the same block.
    kept = 0
    with suppress(IndexError):
        for _ in range(len(_idle)):
            block = _idle.popleft()
            if block.nbytes == size:
                return block
            if kept + block.nbytes <= _MOST_IDLE:
                kept += block.nbytes
                _idle.append(block)
    return np.empty(size, np.uint8).data
