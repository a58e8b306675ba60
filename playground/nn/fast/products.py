"""Convolution as matrix products, arranged for speed. layers/conv.py says what it means: read that first."""

from math import prod

import numpy as np

from playground.nn.arrays import Array, Shape
from playground.nn.fast.buffers import empty
from playground.nn.fast.parallel import in_parts
from playground.nn.window import Window

_BAND = 400_000  # numbers copied at a time: few enough to stay in the cache
_LONG_ROW = 256  # from here on, one matrix product a row is worth its overhead
_STAGED_FROM, _STAGED_UP_TO = 100_000, 4_000_000  # numbers in all the windows


def convolve(x: Array, weight: Array, bias: Array | None, window: Window) -> Array:
    """x: (channels, rows, columns, ...), weight: (filters, channels, rows, columns).

    Write each window's cells as a column of a matrix, and convolution is one matrix product.
    """
    padded = window.pad(x)
    patches = window.slide(padded)
    y = empty((len(weight), *patches.shape[3:]), x.dtype)
    rows = y.reshape(*y.shape[:2], -1)
    offsets = bias[:, None, None] if bias is not None and bias.any() else None
    if rows.shape[2] >= _LONG_ROW and window.dilation[0] == 1 and window.stride[0] == 1:
        in_parts(
            lambda part: _by_rows(patches[:, :, :, part], weight, offsets, rows[:, part]),
            y.shape[1],
            x.size + y.size,
        )
    else:
        is_middling = _STAGED_FROM < patches.size < _STAGED_UP_TO
        _by_bands(_staged(padded, window) if is_middling else patches, weight, offsets, rows)
    return y


def _staged(padded: Array, window: Window) -> Array:
    """The same windows, from a copy for each of their columns. Writing them out then moves long runs."""
    across = Window((1, window.size[1]), (1, window.stride[1]), dilation=window.dilation)
    down = Window((window.size[0], 1), (window.stride[0], 1), dilation=window.dilation)
    shifted = across.slide(padded)[:, 0].copy()
    patches = down.slide(shifted.reshape(-1, *shifted.shape[2:]))[:, :, 0]
    return patches.reshape(*shifted.shape[:2], *patches.shape[1:]).swapaxes(1, 2)


def _by_bands(patches: Array, weight: Array, offsets: Array | None, y: Array) -> None:
    matrix = weight.reshape(len(weight), -1)
    # With many filters the product outweighs the copy, and it runs best in one piece.
    step = max(1, _BAND * max(1, len(weight) // 8) // (matrix.shape[1] * y.shape[2]))
    for top in range(0, y.shape[1], step):
        band = y[:, top : top + step]
        columns = patches[:, :, :, top : top + step].reshape(matrix.shape[1], -1)
        np.matmul(matrix, columns, out=band.reshape(len(weight), -1))
        if offsets is not None:
            band += offsets


def _by_rows(patches: Array, weight: Array, offsets: Array | None, y: Array) -> None:
    """The same product with a third of the copying: neighbouring output rows share their input rows."""
    channels, height, width, count = patches.shape[:4]
    matrix = weight.transpose(0, 2, 1, 3).reshape(len(weight), -1)
    step = min(count, max(1, _BAND // (channels * width * y.shape[2])))
    shifted = empty((step + height - 1, channels, width, *patches.shape[4:]), y.dtype)
    columns = np.lib.stride_tricks.as_strided(
        shifted, (step, matrix.shape[1], y.shape[2]), (shifted.strides[0], shifted.strides[2], y.itemsize)
    )
    for top in range(0, count, step):
        band = y[:, top : top + step]
        rows = band.shape[1]
        shifted[:rows] = np.moveaxis(patches[:, 0, :, top : top + rows], 2, 0)
        shifted[rows : rows + height - 1] = patches[:, 1:, :, top + rows - 1].swapaxes(0, 1)
        np.matmul(matrix, columns[:rows], out=band.swapaxes(0, 1))
        if offsets is not None:
            band += offsets


def shares_by_tap(dy: Array, weight: Array) -> Array:
    """w · dy, added up over the filters: (kernel row, kernel column, channel, row, column, ...)."""
    by_tap = weight.transpose(2, 3, 1, 0)
    return (by_tap.reshape(-1, len(dy)) @ dy.reshape(len(dy), -1)).reshape(*by_tap.shape[:3], *dy.shape[1:])


def convolve_back(dy: Array, weight: Array, window: Window, shape: Shape) -> Array:
    """The gradient for the input: each output hands w · dy back to the cell that w multiplied."""
    channels, rows, columns, *batch = shape
    dx = np.zeros((channels, *window.padded(rows, columns), *batch), dy.dtype)
    patches = window.slide(dx)
    for m, row in enumerate(shares_by_tap(dy, weight)):
        for n, share in enumerate(row):
            tap = patches[:, m, n]
            tap += share
    return window.unpad(dx)


def weight_gradient(dy: Array, patches: Array) -> Array:
    rows, size = dy.reshape(*dy.shape[:2], -1), prod(patches.shape[:3])
    step = max(1, _BAND // (size * rows.shape[2]))
    dw = sum(
        patches[:, :, :, top : top + step].reshape(size, -1)
        @ rows[:, top : top + step].reshape(len(dy), -1).T
        for top in range(0, rows.shape[1], step)
    )
    return np.transpose(dw).reshape(len(dy), *patches.shape[:3])
