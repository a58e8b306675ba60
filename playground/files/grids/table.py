"""What every reader of grids gives, and the refusals that they share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.errors import PlaygroundError
from playground.nn.arrays import times
from playground.scene.numbers import LARGEST
from playground.scene.picture import MAX_SIDE

TOO_LARGE = f"A grid can have {MAX_SIDE} rows and {MAX_SIDE} columns at most. Use a part of it."
NO_GRID = "There is no grid of numbers in it. Write rows such as 1, 2, 3, one to a line."
SHORTENED = (
    "The grid was printed with ... in place of some numbers. Print all of it, or save it as CSV or .npy."
)
_SPEAKS_OF_A_FACTOR = re.compile(
    r"(?<![\d/])1(?:\.0*)?\s?/\s?\(?\d+(?![\d/])|[½¼⅛⅑÷]|(?<![\w*])(?<!\d\s)[*×/]\s?[\d.]"
    r"|frac\b|^\W*(?:minus|negative|transposed?)\W*(?:of\W*)?$|\bone[- ](?:half|quarter|third|\w+th)\b"
    r"|\b(?:factor|divi[sd]|multipl|scale|times\b|normali[sz])[a-z]*\W*(?:(?:by|of|is|with)\W+)?\d(?!\s?[-x×])",
    re.I,
)

Floats = NDArray[np.float64]
Line = tuple[int, str]
"""Its number in the text, and what it says."""


@dataclass(frozen=True, eq=False)
class Table:
    values: Floats
    """(1 or 3, rows, columns)."""
    notes: tuple[str, ...] = ()


def table_of(array: NDArray[Any], notes: tuple[str, ...] = ()) -> Table:
    """One grid, or three for the colours, whichever end of the array they are at."""
    values = array
    if values.ndim == 4 and values.shape[3] == 1 and values.shape[2] in (1, 3) and len(values) > 1:
        values = values[..., 0].transpose(2, 0, 1)  # one filter, as TensorFlow keeps it
    else:
        while values.ndim > 3 and len(values) == 1:
            values = values[0]
        if values.shape == (3, 3, 3):
            notes = (*notes, "The three outermost grids were taken as red, green and blue.")
        if values.ndim == 3 and len(values) > 1 and (len(values) != 3 or values.shape[2] == 1):
            values = values.transpose(2, 0, 1)
    values = values[None] if values.ndim == 2 else values
    if not values.size:
        raise PlaygroundError(NO_GRID)
    if values.ndim != 3 or len(values) not in (1, 3):
        raise PlaygroundError(
            f"The array is {times(array.shape)}, which is several grids. "
            "Use one, or three for red, green and blue."
        )
    if max(values.shape) > MAX_SIDE:
        raise PlaygroundError(TOO_LARGE)
    with np.errstate(all="ignore"):
        numbers = values.astype(np.float64) + 0.0
    unfit = np.argwhere(~(np.abs(numbers) <= LARGEST))
    if len(unfit):
        _, row, column = unfit[0] + 1
        raise PlaygroundError(
            f"Row {row}, column {column} is {numbers[tuple(unfit[0])]}. Use numbers from −3.4e38 to 3.4e38."
        )
    return Table(numbers, notes)


def ragged(row: int, length: int, usual: int) -> PlaygroundError:
    return PlaygroundError(
        f"Row {row} ends at column {length}, but the other rows end at column {usual}. "
        "Give every row the same number of cells."
    )


def several_grids(places: Sequence[str]) -> PlaygroundError:
    listed = ", ".join([*places[:4], "…"] if len(places) > 4 else places)
    return PlaygroundError(f"It holds several grids ({listed}). Use one at a time.")


def quoted(text: str) -> str:
    text = " ".join(text.split()).strip(",; ")
    return f"“{text}”" if len(text) <= 40 else f"“{text[:39]}…”"


def check_title(number: int, text: str) -> None:
    """A title is skipped, so it must not be where the grid's factor is."""
    if _SPEAKS_OF_A_FACTOR.search(text[:500]):
        raise PlaygroundError(
            f"Line {number}, {quoted(text)}, may be a factor or only a title. "
            "Write a factor like 1/16 * just above the grid, or remove the line."
        )
