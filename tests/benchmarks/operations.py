"""conv2d and max_pool2d beside SciPy, PyTorch and OpenCV: the median of each, in one run."""

import time

import cv2
import numpy as np
import torch
from scipy import ndimage

from playground import conv2d, max_pool2d
from tests.benchmarks.timing import milliseconds


def median(work):
    time.sleep(0.3)  # the last library's threads spin for a while
    first = milliseconds(work, 2)[1]
    return float(np.median(milliseconds(work, int(np.clip(1000 / first, 5, 100)))))


def report(name, ours, peers):
    mine = median(ours)
    others = ((peer, median(work)) for peer, work in peers.items())
    print(
        f"{name:42}{mine:8.2f} ms  ",
        "  ".join(f"{peer} {ms:.2f} ms ({ms / mine:.1f}×)" for peer, ms in others),
    )


def convolution(channels, filters, rows, columns, size=3, stride=1):
    rng = np.random.default_rng(0)
    x = rng.random((channels, rows, columns), np.float32)
    weight = rng.standard_normal((filters, channels, size, size), np.float32)
    peers = {
        "PyTorch": lambda: torch.conv2d(torch.from_numpy(x)[None], torch.from_numpy(weight), stride=stride)
    }
    if stride == 1 and channels <= 3:
        peers["SciPy"] = lambda: [
            sum(map(ndimage.correlate, x[1:], w[1:]), ndimage.correlate(x[0], w[0])) for w in weight
        ]
    if channels == filters == stride == 1:
        peers["OpenCV"] = lambda: cv2.filter2D(x[0], -1, weight[0, 0])
    name = f"conv2d {columns}×{rows} {channels}→{filters}, {size}×{size}, stride {stride}"
    report(name, lambda: conv2d(x, weight, stride=stride), peers)


convolution(1, 1, 1080, 1920)
convolution(3, 8, 1080, 1920)
convolution(1, 4, 8, 8)
convolution(3, 5, 777, 1033, size=5)
convolution(3, 64, 224, 224, size=7, stride=2)
convolution(64, 64, 56, 56)
maps = np.random.default_rng(0).random((4, 1080, 1920), np.float32)
report(
    "max_pool2d 1920×1080 × 4",
    lambda: max_pool2d(maps),
    {"PyTorch": lambda: torch.max_pool2d(torch.from_numpy(maps), 2)},
)
