"""The writing in a photo of a page: what is left without the shadows, the rules and the stray marks."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from playground.nn.arrays import Array
from playground.nn.prepare.marks import main_drawing
from playground.nn.prepare.neighbours import (
    blurred,
    border_of,
    filled_in,
    largest_near,
    middle_of,
    smallest_near,
)
from playground.nn.prepare.resample import to_grey
from playground.nn.prepare.rules import rules_across

TURNED, BLACKENED = "turned light on dark", "with the paper made black"
_WORKING_SIDE = 600  # a photo is shrunk to this: enough to show a pen stroke, and quick


@dataclass(frozen=True, eq=False)
class Ink:
    values: Array
    """(1, rows, columns). The paper is 0 and the strongest ink is white. All 0 if nothing is drawn."""
    steps: tuple[str, ...]
    """What was done, in words."""


def ink_in_photo(values: Array, white: float) -> Ink:
    block = min(ceil(max(values.shape[1:]) / _WORKING_SIDE), min(values.shape[1:]) // 32)
    grey = blurred(_shrunk(values, block) / white).clip(0, 1)
    was_dark = _ink_is_dark(grey)
    grey = grey if was_dark else 1 - grey

    # A mark is how much darker a cell is than the bare paper, as a part of the light that falls there.
    reach = max(8, min(grey.shape) // 12)
    paper = _bare_paper(grey, reach)
    light = np.maximum(paper, 0.3 * paper.max() + 0.01)  # dividing by less would only magnify the grain
    marks = (paper - grey) / light
    blank, grain = float(np.quantile(marks[::5, ::5], 0.3)), _grain(marks)
    marks -= blank
    steps = ["shadows evened out"]

    faintest = max(0.018, 2.5 * grain)
    rules = rules_across(marks, paper, faintest) + rules_across(marks.T, paper.T, faintest).T
    ink = marks - 1.3 * rules
    # The rim of a round shadow looks like a stroke, but is no darker than the shadow beside it.
    darkest_paper = smallest_near(paper, reach // 3, reach // 3)
    sure_ink = np.minimum(ink, (darkest_paper - grey) / light - blank) - 0.3 * rules
    if rules.any():
        steps.append("ruled lines removed")
        mended = np.minimum(filled_in(largest_near(ink, 1, 1), 4), marks)  # where a stroke crossed one
        ink = np.where(rules > 0, mended, ink)

    drawing, had_strays = main_drawing(ink, sure_ink, paper, grain)
    if had_strays:
        steps.append("stray marks left out")
    full_size = np.zeros((1, *values.shape[1:]), np.float32)
    rows, columns = np.nonzero(drawing > 0)
    for down, across in np.ndindex(block, block):
        full_size[0, rows * block + down, columns * block + across] = drawing[rows, columns] * white
    return Ink(full_size, (*steps, TURNED if was_dark else BLACKENED))


def _shrunk(values: Array, block: int) -> Array:
    """The grey picture, with each square of `block` × `block` cells averaged into one."""
    rows, columns = (side // block for side in values.shape[1:])
    bands = np.ones(block, np.float32) @ values[:, : rows * block].reshape(len(values), rows, block, -1)
    small = bands[:, :, : columns * block : block] / block**2
    for across in range(1, block):
        small += bands[:, :, across : columns * block : block] / block**2
    return np.asarray((to_grey(small) if len(small) == 3 else small)[0])


def _ink_is_dark(grey: Array) -> bool:
    """Whether marks are darker than the paper all around them, as ink is, or lighter, as chalk is."""
    side = min(grey.shape) // 8
    rows, columns = (length // side for length in grey.shape)
    tiles = grey[: rows * side, : columns * side].reshape(rows, side, columns, side).swapaxes(1, 2)
    tiles = np.sort(tiles[:, :, ::2, ::2].reshape(rows, columns, -1))
    paper = tiles[..., tiles.shape[2] // 2]
    dips, peaks = smallest_near(paper, 2, 2) - tiles[..., 0], tiles[..., -1] - largest_near(paper, 2, 2)
    return bool(peaks.max() < max(1.5 * dips.max(), 0.25 * np.median(paper)))


def _bare_paper(grey: Array, reach: int) -> Array:
    """A stroke is narrow and a shadow is wide, so filling in the narrow dips leaves the paper."""
    paper, level = filled_in(grey, reach), np.quantile(grey[::5, ::5], 0.8)
    # But what is very dark, and fills more of the middle than of the border, is a solid shape.
    is_bold = grey < level / 3
    if middle_of(is_bold).mean() > max(0.1, 1.2 * border_of(is_bold).mean()):
        return np.where(largest_near(paper < level / 3, 2, 2), level, paper)
    return paper


def _grain(marks: Array) -> float:
    """The spread of the noise, from the smaller differences between nearby cells: rules make large ones."""
    differences = np.abs(marks[::5, 3::5] - marks[::5, :-3:5])
    return 2.2 * float(np.quantile(differences, 0.25))
