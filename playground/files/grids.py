"""Grids of numbers as text, in the forms that spreadsheets, Python and people write them.

Messages count rows and columns from 1, as the spreadsheet or editor that will fix them does.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from playground.nn.base import Array, PlaygroundError
from playground.scene.numbers import (
    LARGEST,
    MAYBE_THOUSANDS,
    MINUS_SIGNS,
    SMALLEST,
    parse_number,
    show_exactly,
)
from playground.scene.picture import MAX_SIDE

COLOUR_NAMES = ("Red", "Green", "Blue")
MAX_TEXT_BYTES = 128 * 1024**2

_SEPARATORS = ' \t,;"'
_WORD = re.compile(r"[^\W\d_eE]")
_SPACED_NUMBERS = re.compile(r'[0-9."]\s+["+-]?[0-9.]')
_SPACED_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:\s[0-9]{3})+(?:[.,][0-9]+)?")
_PLAIN_NUMBERS = re.compile(r"[0-9eE+.\- ]*")
_LOOKS_NUMERIC = re.compile(r"[-+]?\s*(?:[0-9.,][0-9.,/eE+\- ]*|nan|inf|infinity|∞)|#\S+[!?]|#?n/a", re.I)
_DOT_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
_BEFORE_BRACKETS = re.compile(r"\s*(?:[\w ]+[=:]\s*)?(?:[\w.]*(?:array|tensor|matrix|float32)\()?\s*", re.I)
_AFTER_BRACKETS = re.compile(r"(?:\s*,\s*\w+=[\w.<>':]+)*\s*\)?\s*;?\s*")
_TOO_LARGE = f"A grid can have {MAX_SIDE} rows and {MAX_SIDE} columns at most. Use a part of it."

Row = tuple[int, list[str]]
"""Its number in the file, and its cells."""


@dataclass(frozen=True, eq=False)
class Table:
    values: NDArray[np.float64]
    """(1 or 3, rows, columns)."""
    notes: tuple[str, ...] = ()


def refuse_too_many_rows(file: BinaryIO) -> None:
    """Stops a long log or data set before it is read into memory. Printed arrays wrap, so they are exempt."""
    rows = (line for line in file if line.strip(b' \t\r\n,;"'))
    first = list(islice(rows, 3))
    if b"[" not in b"".join(first) and any(islice(rows, 4 * MAX_SIDE, None)):
        raise PlaygroundError(_TOO_LARGE)
    file.seek(0)


def parse_grid(text: str) -> Table:
    """One grid, or three under the headings Red, Green and Blue."""
    text = text.lstrip("\ufeff").rstrip("\x1a\0")
    if not text.isascii():
        text = text.translate(MINUS_SIGNS)
    if max(text.count("\n"), text.count("\r")) > 100 * MAX_SIDE:
        raise PlaygroundError(_TOO_LARGE)
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.strip(_SEPARATORS + "\xa0")]
    lines = [
        (n, line) for n, line in lines if not line.startswith("```")
    ]  # as copied from a chat or a README
    starts = [i for i, (_, line) in enumerate(lines) if line.strip(_SEPARATORS) in COLOUR_NAMES]
    if tuple(lines[i][1].strip(_SEPARATORS) for i in starts) != COLOUR_NAMES or starts[0]:
        return _parse_plane(lines)
    planes = [_parse_plane(lines[a + 1 : b]) for a, b in zip(starts, [*starts[1:], None], strict=True)]
    if len({plane.values.shape for plane in planes}) > 1:
        raise PlaygroundError("The grids under Red, Green and Blue differ in size. Make them the same.")
    return Table(
        np.concatenate([plane.values for plane in planes]), sum((plane.notes for plane in planes), ())
    )


def format_grid(values: Array, separator: str = "\t", decimal: str = ".") -> str:
    """(rows, columns), or three colour planes, as text that `parse_grid` reads back exactly."""
    planes = values.reshape(-1, *values.shape[-2:])
    distinct, where = np.unique(planes, return_inverse=True)
    texts = [show_exactly(value).replace(".", decimal) for value in distinct.tolist()]
    if decimal == ",":
        texts = [text + "0" * bool(MAYBE_THOUSANDS.fullmatch(text)) for text in texts]
    lines: list[str] = []
    for name, plane in zip(COLOUR_NAMES, np.array(texts, object)[where.reshape(planes.shape)], strict=False):
        lines += [name] * (len(planes) == 3) + [separator.join(row) for row in plane.tolist()]
    return "\n".join(lines) + "\n"


def _parse_plane(lines: list[tuple[int, str]]) -> Table:
    too_much = len(lines) > MAX_SIDE + 100 or any(len(line) > 100 * MAX_SIDE for _, line in lines)
    if too_much and not any("[" in line for _, line in lines[:100]):  # printed arrays wrap their rows
        raise PlaygroundError(_TOO_LARGE)
    text = "\n".join(line for _, line in lines)
    bracketed = "[" in text and (
        re.search(r"\[\s*\[", text) or all(line.lstrip()[:1] == "[" for _, line in lines)
    )
    separator = "" if bracketed else _separator([line for _, line in lines])
    if not bracketed and (plain := _plain_table(lines, separator)) is not None:
        return Table(plain, _blank_row_note(lines))
    rows = _bracketed_rows(text) if bracketed else [(n, _cells(n, line, separator)) for n, line in lines]
    width = _usual_width(rows)
    headings = [] if bracketed else list(takewhile(lambda row: _is_heading(row[1], width), rows))
    if (
        len(rows) > 2
        and rows[0][1] == ["", *map(str, range(width - 1))]
        and [cells[0] for _, cells in rows[1:3]] == ["0", "1"]
    ):
        headings = rows[:1]  # pandas numbers the rows and the columns
    rows = rows[len(headings) :]
    if not rows and len(headings) > 1 and re.match(r"\W*\d", headings[-1][1][0]):
        rows = [
            row for row in headings if re.match(r"\W*\d", row[1][0])
        ]  # such as 10%: let the cell be named
        headings = []
    if not rows:
        raise PlaygroundError("There is no grid of numbers in it. Write rows such as 1, 2, 3, one to a line.")
    notes = [f"Row {n} was taken as a heading." for n, _ in headings[:1]]
    if len(headings) > 1:
        notes = [f"Rows {headings[0][0]} to {headings[-1][0]} were taken as headings."]
    first = min(_indent(cells) for _, cells in rows)
    width = _usual_width(rows)
    above = headings[-1][1] if headings else []
    if _indent(above) == first + 1 and _width(above) == width:
        first += 1
        notes.append(f"Column {first}, which has no heading, was taken as row labels.")
    if len(rows) > MAX_SIDE or width - first > MAX_SIDE:
        raise PlaygroundError(_TOO_LARGE)
    for n, cells in rows:
        if len(cells) < width or _width(cells) > width:
            raise PlaygroundError(
                f"Row {n} ends at column {_width(cells)}, but the other rows end at column {width}. "
                "Give every row the same number of cells."
            )
    decimal_comma = _has_decimal_commas(rows, separator)
    values = [_numbers(n, cells[first:width], first, decimal_comma) for n, cells in rows]
    return Table(np.array(values)[None], (*notes, *_blank_row_note(rows)))


def _blank_row_note(rows: Sequence[tuple[int, object]]) -> tuple[str, ...]:
    """A gap may have been a row of the picture, or the end of a table. Double spacing is neither."""
    gaps = [above + 1 for (above, _), (below, _) in pairwise(rows) if below > above + 1]
    return (f"Row {gaps[0]} is blank and was skipped.",) if 0 < len(gaps) < max(len(rows) - 1, 2) else ()


def _plain_table(lines: list[tuple[int, str]], separator: str) -> NDArray[np.float64] | None:
    """What a program wrote, with nothing to forgive or to ask about, numpy reads three times as fast."""
    if not lines or separator == ";":
        return None
    try:
        values = np.loadtxt(
            (line for _, line in lines), delimiter=separator.strip(" ") or None, comments=None, ndmin=2
        )
    except ValueError:
        return None
    return values[None] if max(values.shape) <= MAX_SIDE and _in_range(values) else None


def _in_range(values: NDArray[np.float64]) -> bool:
    size = np.abs(values)
    return bool(((size <= LARGEST) & ((size == 0) | (size >= SMALLEST))).all())


def _separator(lines: list[str]) -> str:
    sample = [line.strip() for line in lines[-50:]]
    sample = [line for line in sample if not _WORD.search(line)] or sample[-1:]
    if any(";" in line.rstrip(";") for line in sample):
        return ";"
    cells = [cell for line in sample for cell in line.rstrip(",;").split("\t")]
    if len(cells) > len(sample) and not any(cell.endswith(",") for cell in cells):
        # Tabs that only help to align columns come mixed with spaces.
        mixed = all(_SPACED_NUMBERS.search(line.replace("\t", "|")) for line in sample)
        return " " if mixed and not any(_SPACED_THOUSANDS.fullmatch(cell) for cell in cells) else "\t"
    spaced = [bool(_SPACED_NUMBERS.search(line)) for line in sample]
    has_commas = any("," in line for line in sample)
    return (
        " "
        if not has_commas or (all(spaced) and not any(re.search(r",\s|/\S*,", s) for s in sample))
        else ","
    )


def _cells(number: int, line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.replace('"', " ").strip().rstrip(",;").split()
    if '"' not in line:
        return line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise PlaygroundError(f"Row {number} has quotation marks that do not pair up.") from None


def _bracketed_rows(text: str) -> list[Row]:
    """[[1, 2], [3, 4]] as Python, numpy or PyTorch prints it, or [1 2; 3 4]."""
    if text.count("[") != text.count("]"):
        raise PlaygroundError("The square brackets do not pair up. Part of the grid may be missing.")
    opening = re.search(r"\[\s*\[", text) or re.search(r"\[", text)
    assert opening is not None
    body = text[opening.start() : text.rindex("]") + 1]
    if "..." in body:
        raise PlaygroundError(
            "The grid was printed with ... in place of some numbers. Use numpy.save instead."
        )
    innermost = re.compile(r"\[([^\[\]]*)\]")
    between = innermost.sub("", body)
    if re.search(r"\][\s,]*\[", between):
        raise PlaygroundError("These brackets hold several grids. Use one, or save colour planes as .npy.")
    before, after = text[: opening.start()].rpartition("\n")[2], text[text.rindex("]") + 1 :]
    if (
        between.strip("[], \t\n\xa0")
        or not _BEFORE_BRACKETS.fullmatch(before)
        or not _AFTER_BRACKETS.fullmatch(after)
    ):
        raise PlaygroundError(
            "Something stands outside the brackets, such as a factor, a sign or .T. "
            "Write the numbers themselves, like [[1/16, 2/16], [2/16, 4/16]]."
        )
    body = re.sub(r"np\.[a-z]+\d+\(([^()]*)\)", r"\1", body)  # how numpy prints a number in a list
    rows = [part for row in innermost.findall(body) for part in row.split(";")]
    return [(n, row.split("," if "," in row else None)) for n, row in enumerate(rows, 1)]


def _indent(cells: list[str]) -> int:
    return next((i for i, cell in enumerate(cells) if cell.strip()), 0)


def _width(cells: list[str]) -> int:
    return len(cells) - _indent(cells[::-1])


def _usual_width(rows: list[Row]) -> int:
    """The commonest width, so that the odd row is the one reported. Of equals, the widest."""
    numeric = [cells for _, cells in rows if cells and _is_numeric(cells[_width(cells) - 1])]
    widths = Counter(map(_width, numeric or [cells for _, cells in rows]))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _is_numeric(cell: str) -> bool:
    return bool(_LOOKS_NUMERIC.fullmatch(cell.strip()))


def _is_heading(cells: list[str], width: int) -> bool:
    """Words, or a title with a number in it; never a row of numbers with a slip in it."""
    filled = [cell for cell in cells if cell.strip()]
    numeric = sum(map(_is_numeric, filled))
    if not filled or not numeric or filled[0].lstrip().startswith("# ") or filled[0] == "#":
        return True
    return not _is_numeric(filled[0]) and (
        _width(cells) != width or len(filled[0].strip()) > 3 >= 2 * numeric
    )


def _has_decimal_commas(rows: list[Row], separator: str) -> bool:
    """Whether the table shows that 1,250 is a little over one, and so that 1.250 may be 1250."""
    marked = (cell.strip() for _, cells in rows if "," in "".join(cells) for cell in cells if "," in cell)
    if any(not MAYBE_THOUSANDS.fullmatch(cell) for cell in marked):
        return True
    dotted = (cell.strip() for _, cells in rows if "." in "".join(cells) for cell in cells if "." in cell)
    return separator == ";" and all(map(_DOT_THOUSANDS.fullmatch, dotted))


def _numbers(number: int, cells: list[str], first: int, decimal_comma: bool) -> NDArray[np.float64]:
    joined = "|".join(cells)
    if not (decimal_comma and "." in joined):
        plain = joined.replace(",", ".") if decimal_comma else joined
        if _PLAIN_NUMBERS.fullmatch(plain.replace("|", "")) and plain.count("|") == len(cells) - 1:
            # Twenty times faster than cell by cell, which is still what finds and words a fault.
            try:
                values = np.array(plain.split("|"), np.float64)
                if _in_range(values):
                    return values
            except ValueError:
                pass
    return np.array([_number(cell, number, c, decimal_comma) for c, cell in enumerate(cells, first + 1)])


def _number(cell: str, row: int, column: int, decimal_comma: bool) -> float:
    where, cell = f"Row {row}, column {column}", cell.strip()
    if not cell:
        raise PlaygroundError(f"{where} is empty. Write 0 if that is what it means.")
    if decimal_comma and _DOT_THOUSANDS.fullmatch(cell):
        whole, part = cell.replace(".", ""), cell.replace(".", ",")
        raise PlaygroundError(f"{where}: “{cell}” could mean {whole} or {part}. Write one of those.")
    try:
        return parse_number(cell, decimal_comma)
    except PlaygroundError as error:
        raise PlaygroundError(f"{where}: {error}") from None
