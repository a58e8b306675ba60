"""Slow, plain versions of the operations, sharing no code with the engine."""

import numpy as np
from scipy import ndimage, signal


def conv(x, weight, bias, stride=(1, 1), padding=(0, 0), dilation=(1, 1)):
    x = np.pad(np.asarray(x, float), [(0, 0), (padding[0],) * 2, (padding[1],) * 2])
    filters, channels, rows, columns = weight.shape
    spread = np.zeros((filters, channels, dilation[0] * (rows - 1) + 1, dilation[1] * (columns - 1) + 1))
    spread[..., :: dilation[0], :: dilation[1]] = weight
    maps = [
        signal.correlate(x, kernel, "valid", "direct")[0] + b for kernel, b in zip(spread, bias, strict=True)
    ]
    return np.array(maps)[:, :: stride[0], :: stride[1]]


def pool(x, size, stride, mode):
    slide = ndimage.maximum_filter if mode == "max" else ndimage.uniform_filter
    corner = [0, -(size[0] // 2), -(size[1] // 2)]
    every = slide(np.asarray(x, float), (1, *size), origin=corner)
    return every[:, : x.shape[1] - size[0] + 1 : stride[0], : x.shape[2] - size[1] + 1 : stride[1]]
