"""Tells titles, headings and row labels from the numbers under and beside them."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise, takewhile

import numpy as np

from playground.errors import PlaygroundError
from playground.files.grids.table import NO_GRID, Floats, check_title, quoted, several_grids

DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[-. ]+[A-Z][a-zä]{2}|[A-Z][a-z]{2}-\d\d")  # what Excel makes of 1/9
# Also what was meant as a number, such as 10% or a 1 behind a garbled minus, so that it is refused by name.
_LOOKS_NUMERIC = re.compile(
    r"(?!\d+×\d)[^\w#]*(?:[^\0-~]{0,3}[.,]?\d[\d\WeE]*f?|nan|inf|infinity|∞)\W*|#\S+[!?]|#?n/a|[-+.,]", re.I
)
_INDEX_NAME = re.compile(r"|#|unnamed.*|id|idx|index|rows?|no\.?|nr\.?|\w*[\\/]\w+|\.\.\.1", re.I)
_TOO_LONG_FOR_CHANCE = 6

Row = tuple[int, list[str]]
"""Its number in the file, and its cells."""


def indent(cells: list[str]) -> int:
    return next((i for i, cell in enumerate(cells) if cell.strip()), 0)


def width_of(cells: list[str]) -> int:
    return len(cells) - indent(cells[::-1])


def usual_width(rows: list[Row]) -> int:
    """The commonest width, so that the odd row is the one reported. Of equals, the widest."""
    numeric = [cells for _, cells in rows if cells and _is_numeric(cells[width_of(cells) - 1])]
    widths = Counter(map(width_of, numeric or [cells for _, cells in rows]))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def counts_from(cells: Sequence[str]) -> int | None:
    """The first number, if they are whole numbers that count up by one."""
    texts = [cell.strip() for cell in cells]
    if len(texts) < 2 or not all(text.isdecimal() and len(text) < 9 for text in texts):
        return None
    return int(texts[0]) if all(int(b) == int(a) + 1 for a, b in pairwise(texts)) else None


def split_headings(rows: list[Row], is_set_in: bool) -> tuple[list[Row], int, list[str]]:
    """The rows of numbers, the column where they start, and notes on what was passed over.

    `is_set_in` says that the row above the first number is indented or quoted, as R and pandas write it.
    """
    width = usual_width(rows)
    count = len(list(takewhile(lambda row: _is_heading(row[1], width), rows)))
    last = rows[count - 1][1] if count else []
    is_headed = _are_names(last) if width_of(last) == width else is_set_in and width_of(last) == width - 1
    below = rows[count + 1 :]
    if not (last and is_headed) and below and _numbers_the_columns(rows[count], below, width):
        count += 1
    headings, body = rows[:count], rows[count:]
    if not body:
        raise PlaygroundError(NO_GRID)
    for n, cells in headings:
        _check_heading(n, cells)
    _check_one_grid(body, width)
    notes = [f"Row {n} was taken as a heading." for n, _ in headings[:1]]
    if len(headings) > 1:
        notes = [f"Rows {headings[0][0]} to {headings[-1][0]} were taken as headings."]
    first = min(indent(cells) for _, cells in body)
    above = next((cells for _, cells in reversed(headings) if width_of(cells) >= width - 1), [])
    if above and width_of(above) == width - 1:
        is_names = is_set_in or _are_names(above)
        above = ["", *above] if is_names and _are_labels(_column(body, first), any_start=False) else []
    if width < width_of(above) <= len(body[0][1]):
        raise PlaygroundError(f"Column {width + 1} has a heading and no numbers. Fill it in, or remove it.")
    while first < width - 1 and _holds_labels(above, body, first, width):
        first += 1
        notes.append(f"Column {first} was taken as row labels.")
    return body, first, notes


def _is_numeric(cell: str) -> bool:
    return bool(_LOOKS_NUMERIC.fullmatch(cell.strip()[:60]) or DATE.fullmatch(cell.strip()))


def _is_heading(cells: list[str], width: int) -> bool:
    """Words, or a title with a number in it; never a row of numbers with a slip or a label in it."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    numeric = sum(map(_is_numeric, filled))
    if not numeric or re.match(r"(?:#+|%|//|>+|julia>)(?: |$)", filled[0]):
        return True
    if _is_numeric(filled[0]):
        return width_of(cells) != width and numeric == 1 and len(filled) > 1  # 2024 results
    if width_of(cells) != width:
        at_end = takewhile(re.compile(r"[-+]?[\d.][-+\d.,/eE]*").fullmatch, reversed(filled))
        return len(list(at_end)) < max(width - 1, 2)
    return max(map(len, filled)) > 1 and (len(filled) > 2 * numeric or (len(filled[0]) > 3 and numeric == 1))


def _check_heading(number: int, cells: list[str]) -> None:
    text = " ".join(cells)
    if re.match(r"\s*(?:>+|julia>) ", text):  # what follows is its result
        return
    if re.search(r"[\[{]\s*[\[{]\s*-?[\d.]|=\s*[\[{]\s*-?[\d.]", text):
        raise PlaygroundError(
            f"Line {number} has numbers in brackets, and later rows have none. Use one grid."
        )
    check_title(number, text)


def _check_one_grid(body: list[Row], width: int) -> None:
    for (n, cells), (_, below) in zip(body, [*body[1:], (0, [])], strict=True):
        if width > 1 and not any(map(_is_numeric, cells)):
            if any(map(_is_numeric, below)):
                raise several_grids([f"row {body[0][0]}", f"row {n}"])
            raise PlaygroundError(f"Row {n}, {quoted(' '.join(cells))}, has no numbers. Remove it.")


def _column(rows: list[Row], column: int) -> list[str]:
    return [cells[column] if column < len(cells) else "" for _, cells in rows]


def _are_labels(cells: list[str], any_start: bool) -> bool:
    start = counts_from(cells)
    is_counted = start in (0, 1) or (any_start and start is not None) or cells in (["0"], ["1"])
    return is_counted or _are_words(cells)


def _are_names(cells: list[str]) -> bool:
    """Such as V1 V2 or a b, and so no title."""
    return all(re.fullmatch(r"\D{0,8}\d+|\w?", cell.strip()) for cell in cells)


def _are_words(cells: list[str]) -> bool:
    return all(re.search(r"[^\W\d]", cell) and not _is_numeric(cell) for cell in cells)


def _holds_labels(above: list[str], body: list[Row], column: int, width: int) -> bool:
    cells = _column(body, column)
    if len(cells) > 1 and _are_words(cells) and len({cell.strip() for cell in cells}) == len(cells):
        return True
    if width_of(above) != width or column >= len(above):
        return counts_from(cells) == 0 and _is_bare_index(body, column, width)
    name = above[column].strip()
    is_r_index = name == "X" and above[column + 1].strip() in ("V1", "X1", "X0")
    is_index = is_r_index or _INDEX_NAME.fullmatch(name)
    is_corner = not _is_numeric(name) and counts_from(above[column + 1 : width]) is not None
    return not name or (bool(is_index or is_corner) and _are_labels(cells, any_start=True))


def _is_bare_index(body: list[Row], column: int, width: int) -> bool:
    """Whether a column of 0, 1, 2 with no heading is told from the numbers beside it."""
    rest = [cell.strip() for _, cells in body[:50] for cell in cells[column + 1 : width]]
    leaves_square = _TOO_LONG_FOR_CHANCE <= len(body) == width - column - 1
    return _are_written_as_decimals(rest) or (leaves_square and not _as_ramp(_column(body, column + 1)).size)


def _are_written_as_decimals(cells: list[str]) -> bool:
    """Even the whole numbers, unlike those that count rows or columns."""
    return all(re.search(r"[.,]|e-", cell) for cell in cells) and any(c[-2:] in (".0", ",0") for c in cells)


def _numbers_the_columns(row: Row, below: list[Row], width: int) -> bool:
    """Whether it is a heading such as pandas' 0, 1, 2."""
    left = min(indent(cells) for _, cells in [row, *below])
    cells = row[1][left : width_of(row[1])]
    corner = len(list(takewhile(lambda cell: not _is_numeric(cell), cells)))
    start = 0 if cells[corner:] == ["0"] else counts_from(cells[corner:])
    if start is None:
        return False
    if not corner and len(cells) == width - left:
        return start == 0 and _is_bare_numbering(row[0], [cells[left:width] for _, cells in below])
    labels = _column(below, left)
    if corner and not cells[0].strip():
        return start == 0 or _are_labels(labels, any_start=len(labels) > 1)
    if corner:  # the name of the row labels, or the first of them
        return start in (0, 1) and not _are_words(labels) and _are_labels(labels, any_start=True)
    return len(cells) == width - left - 1 and start in (0, 1) and _are_labels(labels, any_start=False)


def _is_bare_numbering(number: int, below: list[list[str]]) -> bool:
    """Whether 0, 1, 2 over these rows, which have no labels, is a heading. Refuses if that cannot be told."""
    width, rest = len(below[0]), [cell.strip() for cells in below[:50] for cell in cells]
    if width < 2:
        return False
    if _are_written_as_decimals(rest):
        return True
    is_square, leaves_square = len(below) + 1 == width, len(below) == width
    ramps = list(takewhile(lambda ramp: ramp.size == width, map(_as_ramp, below[:2])))
    if ramps:
        is_even = len(ramps) == 2 and np.allclose(ramps[0] - np.arange(width), ramps[1] - ramps[0], atol=0.5)
        if is_even or not leaves_square or width == 2:
            return False
    elif width >= _TOO_LONG_FOR_CHANCE:
        if not is_square:
            return True
    elif leaves_square and width > 2:
        if width > 3 or not all(cell.isdecimal() for cell in rest):
            return True
    elif is_square or width <= 3:
        return False
    raise PlaygroundError(
        f"Row {number} counts from 0 to {width - 1}, so it could be a heading or numbers. "
        "Remove it if it is a heading; otherwise write its 0 as 0.0."
    )


def _as_ramp(cells: list[str]) -> Floats:
    """Its numbers if it rises as a numbering does, which makes both part of a pattern. Otherwise none."""
    with suppress(ValueError), np.errstate(all="ignore"):
        values = np.array([cell.replace(",", ".") for cell in cells], np.float64)
        steps = np.diff(values)
        if len(values) >= _TOO_LONG_FOR_CHANCE:
            is_ramp = (steps > 0).all() or (np.abs(np.abs(steps) - 1) < 0.6).mean() > 0.7
        else:
            is_ramp = (steps > 0).all() and np.ptp(steps) <= 1
        if is_ramp and np.abs(values).max() < 1e30:
            return values
    return np.empty(0)
