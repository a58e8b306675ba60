"""Finding a drawing on a page, so that a network sees it as it saw its training pictures."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from playground.nn.arrays import Array, Pair, Shape
from playground.nn.fast.pool import pool
from playground.nn.prepare.neighbours import border_of, middle_of
from playground.nn.prepare.page import writing_on
from playground.nn.prepare.resample import bicubic_matrix, resize, to_grey
from playground.nn.window import Window

Box = tuple[float, float, float, float]
"""Top, left, height, width."""

_FAINTEST_INK = 0.1  # of white
_SMALLEST_PHOTO = 64  # rows or columns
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
    """values: (1 or 3, rows, columns)."""
    page = values[len(values) // 2]  # of three colours, green is nearest to grey
    if min(page.shape) < _SMALLEST_PHOTO:
        return _on_plain_paper(values, white)
    border = np.sort(border_of(page))
    paper = border[len(border) // 2]
    is_ruled = _is_crossed_often(page, white) or _is_crossed_often(page.T, white)
    is_clean = border[0] == border[-1] or _is_close_up(page, white)
    if paper == 0 or (is_clean and not is_ruled):
        return _on_plain_paper(values, white)
    writing = writing_on(values, white)
    # On perfectly even paper, a line or two from edge to edge, with nothing else, were drawn there.
    is_paper = border_of(page) == paper
    if is_paper.mean() > 0.9 and np.diff(is_paper).sum() <= 8 and not (is_ruled or writing.values.any()):
        return _on_plain_paper(values, white)
    return Ink(writing.values, (*writing.steps, _TURNED if writing.was_dark else _BLACKENED))


def _is_close_up(page: Array, white: float) -> bool:
    """Whether bold ink fills much of the picture, leaving the corners."""
    some, corners = (
        page[:: len(page) // 32, :: page.shape[1] // 32],
        page[:: len(page) - 1, :: page.shape[1] - 1],
    )
    change = (some - corners.mean()) / white
    is_page_on_desk = (middle_of(change) > 0.3).mean() > 0.75
    return bool(
        (np.abs(change) > 0.6).mean() > 0.12 and np.ptp(corners) < 0.3 * white and not is_page_on_desk
    )


def _is_crossed_often(page: Array, white: float) -> bool:
    """Whether most rows meet more strokes than a digit has, as on a ruled scan with a blank rim."""
    some = page[:: len(page) // 9]
    inked = np.abs(some - page[0, 0]) > _FAINTEST_INK * white
    return bool((np.diff(inked).sum(axis=1) >= 8).mean() > 0.5)


def _on_plain_paper(values: Array, white: float) -> Ink:
    """For a clean drawing, a close-up or a small grid. The paper is whatever the border mostly is."""
    values = to_grey(values) if len(values) == 3 else values
    page = values[0]
    border = np.sort(border_of(page))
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
    """On uneven paper, take away the grain and the shadow: the slope that fits the border best."""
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
    strongest = ink[0].max(axis=1)
    rows = np.flatnonzero(strongest > 0.25 * strongest.max())
    band = ink[:, rows[0] : rows[-1] + 1]
    columns = np.flatnonzero(band[0].max(axis=0) > 0.25 * strongest.max())
    cropped = band[:, :, columns[0] : columns[-1] + 1] / strongest.max()
    shape = cropped.shape[1:]
    if _scale_to_fill(shape, size) < 0.9:
        cropped = _thickened(cropped)
    scale = _scale_to_fill(cropped.shape[1:], size)
    height, width = (max(1, round(side * scale)) for side in cropped.shape[1:])
    small = (_enlarged if scale > 1.15 else resize)(cropped, (height, width))[0]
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


def _enlarged(ink: Array, size: Pair) -> Array:
    """Smoothly, or the cells of a small drawing would become staircases, which no pen makes."""
    down, across = (bicubic_matrix(old, new, 0, new) for old, new in zip(ink.shape[1:], size, strict=True))
    return np.asarray((down @ ink @ across.T).clip(0, 1))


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
