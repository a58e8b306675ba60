"""Finding a drawing on a page, so that a network sees it as it saw its training pictures."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from playground.nn.base import Array, Pair, Shape
from playground.nn.pool import pool
from playground.nn.resample import resize, to_grey
from playground.nn.window import Window

Box = tuple[float, float, float, float]
"""Top, left, height, width."""

_FAINTEST_INK = 0.1  # of white
_FILLED = 20 / 28  # of the input's side, as in MNIST
_THINNEST_STROKE = 0.09  # of the drawing's size
_TURNED, _BLACKENED = "turned light on dark", "with the paper made black"


@dataclass(frozen=True, eq=False)
class Ink:
    values: Array
    """The paper is 0 and the strongest ink is white. All 0 if nothing is drawn."""
    steps: tuple[str, ...]
    """What was done, in words."""


def find_ink(values: Array, white: float) -> Ink:
    """values: (1 or 3, rows, columns). The paper is whatever the border mostly is."""
    values = to_grey(values) if len(values) == 3 else values
    page = values[0]
    border = np.sort(np.concatenate([page[0], page[-1], page[:, 0], page[:, -1]]))
    paper, darkest, lightest = float(border[len(border) // 2]), float(page.min()), float(page.max())
    was_dark = paper - darkest > lightest - paper
    strength = max(paper - darkest, lightest - paper)
    if strength < _FAINTEST_INK * white:
        return Ink(np.zeros_like(values), (_BLACKENED,) if darkest or lightest else ())
    if (paper, darkest, lightest) == (0, 0, white):
        return Ink(values, ())
    ink = np.subtract(values, paper, dtype=np.float64) * ((-1 if was_dark else 1) / strength)
    if border[len(border) // 10] != border[-1 - len(border) // 10]:
        ink = _without_shade(ink)
    return Ink(np.asarray(ink.clip(0, 1) * white, np.float32), (_TURNED if was_dark else _BLACKENED,))


def _without_shade(ink: np.ndarray) -> np.ndarray:
    """On a photographed page, take away the grain and the shadow: the slope that fits the border best."""
    rows, columns = (np.linspace(-1, 1, side) for side in ink.shape[1:])
    edge = np.ones(ink.shape[1:], bool)
    edge[1:-1, 1:-1] = False
    down, across = np.nonzero(edge)
    plane = np.stack([rows[down], columns[across], np.ones(len(down))], axis=1)
    tilt_down, tilt_across, level = np.linalg.lstsq(plane, ink[0][edge], rcond=None)[0]
    ink = ink - (tilt_down * rows[:, None] + tilt_across * columns + level)
    grain = 0.3  # whatever is fainter than this part of the darkest ink is taken for paper
    return np.asarray((ink / max(ink.max(), 0.1) - grain) / (1 - grain))


def centre_drawing(ink: Array, white: float, size: Pair) -> tuple[Array, Box]:
    """Crop to the ink, thicken thin strokes, scale to fill most of `size`, and centre its weight."""
    drawn = ink[0] > 0.25 * ink.max()
    rows, columns = np.flatnonzero(drawn.any(axis=1)), np.flatnonzero(drawn.any(axis=0))
    cropped = ink[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] / ink.max()
    shape = cropped.shape[1:]
    if _scale_to_fill(shape, size) < 0.9:
        cropped = _thickened(cropped)
    scale = _scale_to_fill(cropped.shape[1:], size)
    height, width = (max(1, round(side * scale)) for side in cropped.shape[1:])
    small = resize(cropped, (height, width))[0]
    corner = []
    for axis, side in enumerate((height, width)):
        weights = small.sum(axis=1 - axis)
        middle = float(weights @ np.arange(side, dtype=np.float32) / weights.sum())
        corner.append(min(max(round((size[axis] - 1) / 2 - middle), 0), size[axis] - side))
    centred = np.zeros((1, *size), np.float32)
    centred[0, corner[0] : corner[0] + height, corner[1] : corner[1] + width] = small / small.max() * white
    cell = max(shape) / max(height, width)
    return centred, (
        rows[0] - corner[0] * cell,
        columns[0] - corner[1] * cell,
        size[0] * cell,
        size[1] * cell,
    )


def _scale_to_fill(shape: Shape, size: Pair) -> float:
    return _FILLED * min(size[0] / shape[0], size[1] / shape[1])


def _thickened(ink: Array) -> Array:
    """Max pooling spreads a stroke: first to shrink a large drawing, then to widen a thin pen."""
    block = ceil(max(ink.shape[1:]) / 80)
    if block > 1:
        window = Window((block, block), (block, block), (0, 0, block - 1, block - 1))
        ink = pool(ink, window, "max")
    # A stroke has two sides, so its width is its area over half its outline.
    outline = (
        np.abs(np.diff(ink, axis=1)).sum()
        + np.abs(np.diff(ink, axis=2)).sum()
        + ink[:, [0, -1]].sum()
        + ink[:, :, [0, -1]].sum()
    )
    width = 2.4 * float(ink.sum() / outline)  # over 2, as a slanted outline is counted in steps
    extra = round(_THINNEST_STROKE * max(ink.shape[1:]) - width)
    if extra < 1:
        return ink
    window = Window((extra + 1, extra + 1), padding=(extra,) * 4)
    return pool(ink, window, "max")
