"""Removes what surrounds a printed table: Markdown's bars, R's indices, MATLAB's blocks, a factor."""

import re

from playground.errors import PlaygroundError
from playground.files.grids.cells import PLAINLY_DECIMAL
from playground.files.grids.headings import counts_from
from playground.files.grids.table import SHORTENED, Line, quoted, several_grids

COLOUR_NAMES = ("Red", "Green", "Blue")

_LONGEST = 1000  # of a line that people or a console laid out
_BARS = str.maketrans(dict.fromkeys("│┃║⎡⎢⎣⎤⎥⎦⎛⎜⎝⎞⎟⎠", "|"))
_MORE_THAN_NUMBERS = re.compile(r"[^-+\d.,\seE]|--")
_RULE = re.compile(r"[\s|:+]*(?:[-=─━═]{2}|\|[\s:]*-)[-=\s|:+─-╿]*|[\s|─-╿]+")
_SIZE_NOTE = re.compile(r"\[\s*(?:\d+ rows x \d+ columns|torch\.\w+ of size [\dx]+|\w+Type\{[\d,]+\})\s*\]")
_COLUMN_BLOCK = re.compile(r"Columns? \d+(?: (?:through|and|to) \d+)?:?|(?:\[,\s*\d+\]\s*)+")
_PLANE = re.compile(r"\w+\(:,:,\d+\) =|, , \d+|\[:, :, \d+\] =")
_ROW_PREFIX = re.compile(
    r"^\s*\[\s*\d+,\]|^\[1\](?= +-?\d)|^\s*[^\W\d][\w.]*\s*=(?=\s*[-+]?[\d.]+[\s,;]+[-+]?[\d.])"
)
_END_COMMENT = re.compile(r"(?<=[\d.,;])\s+(?:#|%|//) +[^\W\d].*")
_LATEX_FRACTION = re.compile(r"\$+(-?)\\[dt]?frac\{(\d+)\}\{(\d+)\}\$+")
_NUMBER = r"-?\s*(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_AMOUNT = rf"\(?\s*{_NUMBER}(?:\s*/\s*{_NUMBER})?\s*\)?"
_NAMED = r"(?:[^\W\d][\w ]{0,40}[=:]\s*)?"
_FACTOR_BEFORE = re.compile(
    rf"{_NAMED}(?:({_AMOUNT})\s*[*×·x]|(\(?\s*{_NUMBER}\s*/\s*{_NUMBER}\s*\)?)|(-))"
    rf"|Common scale factor is ({_NUMBER})",
    re.I,
)
_FACTOR_AFTER = re.compile(rf"(?:[*×·x/÷]|divided by)\s*{_AMOUNT}", re.I)
_FRACTION = r"\(?(?P<fraction>\d+/\d+)\)?"
_LEFT_OF_A_ROW = re.compile(rf" *(?:(?P<amount>{_AMOUNT})\s*[*×·x]|{_FRACTION})(?P<row>[\s,;].*)")
_RIGHT_OF_A_ROW = re.compile(
    rf"(?P<row>[-+\d.,;\se]*?\d)[\s,;]+(?:(?P<factor>{_FACTOR_AFTER.pattern})|{_FRACTION})\s*"
)


def bare_rows(lines: list[Line]) -> list[Line]:
    if not any(_MORE_THAN_NUMBERS.search(line[:500]) for _, line in lines[:60] + lines[-3:]):
        return lines
    kept: list[Line] = []
    for n, line in lines:
        if len(line) > _LONGEST and "|" not in line:
            kept.append((n, line))
            continue
        line = line if line.isascii() else line.translate(_BARS)
        line = _LATEX_FRACTION.sub(r"\1\2/\3", line)
        if _RULE.fullmatch(line):
            if len(kept) == 1 and _numbers_a_square(kept[0][1], sum(m > n for m, _ in lines)):
                kept.clear()
            continue
        if not _SIZE_NOTE.fullmatch(line.strip()):
            line = _END_COMMENT.sub("", _ROW_PREFIX.sub("", line))
            line = re.sub(r"(?<=\d)//(?=\d)", "/", line)  # Julia's fractions
            kept += [(n, part) for part in _without_bars(line)]
    if len(kept) == 1 and ";" in kept[0][1] and (rows := _rows_in_one_line(kept[0][1])):
        return list(enumerate(rows, 1))
    kept = _named_planes(_joined_blocks(kept))
    if len(kept) == len(lines):
        return kept
    # An empty line stands for each one that was taken out, so that it is not reported as a blank row.
    dropped = {n for n, _ in lines} - {n for n, _ in kept}
    return sorted([*kept, *((n, "") for n in dropped)], key=lambda line: line[0])


def _numbers_a_square(header: str, rows_below: int) -> bool:
    """Markdown needs a header, so it may hold the first row of numbers, or only number the columns."""
    cells = header.split("\t")
    return counts_from(cells) in (0, 1) and len(cells) == rows_below and (cells[0] == "0" or len(cells) > 3)


def _without_bars(line: str) -> list[str]:
    """A factor beside the bars gets a line of its own."""
    if "|" not in line:
        return [line]
    cells = [re.sub(r"^(\*\*|[$`])(.*)\1$", r"\2", cell.strip()) for cell in line.split("|")]
    beside = []
    if len(cells) > 2:
        is_factor = not cells[-1] or len(cells) == 3 or not re.fullmatch(_AMOUNT, cells[0])
        if is_factor and _FACTOR_BEFORE.fullmatch(cells[0]):
            beside.append(f"{cells[0].rstrip('*×·x ')} *" if cells[0][-1] != "-" else "-1 *")
            cells[0] = ""
        if _FACTOR_AFTER.fullmatch(cells[-1]):
            beside.append(cells[-1])
            cells[-1] = ""
    cells = cells[not cells[0] or cells[0].endswith("=") : len(cells) - (not cells[-1])]
    return [*beside, "\t".join(cells)]


def _rows_in_one_line(line: str) -> list[str]:
    """1 0 -1; 2 0 -2, but not 0,5; 1,5."""
    rows = [row.strip() for row in line.strip(" ;").split(";")]
    if len(rows) < 2 or not all(re.search(r"[\d.],?\s+[-+]?[\d.]|,", row) for row in rows):
        return []
    if not all(re.fullmatch(r"[-+]?\d+,\d+(?:e[-+]?\d+)?|\".*\"", row, re.I) for row in rows):
        return rows
    if '"' in line or all(map(PLAINLY_DECIMAL.fullmatch, rows)) or re.search(r",\d{4}|e", line):
        return []
    raise PlaygroundError(
        f"{quoted(line)} could be one row with decimal commas, or {len(rows)} rows of two numbers. "
        "For one row, write decimals like 0.5; otherwise put a space after each comma."
    )


def _joined_blocks(lines: list[Line]) -> list[Line]:
    """A console prints a wide grid as blocks of columns, one under another."""
    joined: list[Line] = []
    top, place = None, 0  # where the first block starts, and the next row to extend
    for n, line in lines:
        is_pandas = line.rstrip().endswith(" \\") and counts_from(line.split()[:-1]) is not None
        if is_pandas:
            raise PlaygroundError("The table was printed in blocks. Save it with to_csv, and open that.")
        if _COLUMN_BLOCK.fullmatch(line.strip()):
            is_first = re.match(r"\D*1\b", line) is not None
            top = place = len(joined) if is_first or top is None else top
        elif top is not None and place < len(joined) and not _PLANE.fullmatch(line.strip()):
            joined[place] = joined[place][0], f"{joined[place][1]} {line}"
            place += 1
        else:
            joined.append((n, line))
            place = len(joined)
    return joined


def _named_planes(lines: list[Line]) -> list[Line]:
    starts = [i for i, (_, line) in enumerate(lines) if _PLANE.fullmatch(line.strip())]
    if len(starts) == 3:
        names = dict(zip(starts, COLOUR_NAMES, strict=True))
        above = [line for line in lines[: starts[0]] if not re.search(r"=\s*$|Array\{|^>", line[1])]
        return above + [(n, names.get(i, line)) for i, (n, line) in enumerate(lines) if i >= starts[0]]
    if len(starts) > 1:
        raise several_grids([f"line {lines[i][0]}" for i in starts])
    return [line for i, line in enumerate(lines) if i not in starts]


def _factor_lifted(lines: list[Line]) -> list[Line]:
    """A slide or a sheet has its one factor to the left or right of a row. It gets a line of its own."""
    signed = [i for i, (_, line) in enumerate(lines[:20]) if re.search(r"[/*×·÷]|\d\s+x\s", line)]
    if not 1 < len(lines) < 20 or len(signed) != 1 or len(lines[signed[0]][1]) > _LONGEST:
        return lines
    n, line = lines[signed[0]]
    if left := _LEFT_OF_A_ROW.fullmatch(line):
        factor, row = f"{left['amount'] or left['fraction']} *", left["row"]
    elif right := _RIGHT_OF_A_ROW.fullmatch(line):
        factor, row = right["factor"] or f"* {right['fraction']}", right["row"]
    else:
        return lines
    rest = [(m, row if m == n else text) for m, text in lines]
    widths = {len(re.findall(r"[^\s,;]+", text)) for _, text in rest if re.match(r"[\s,;]*[-+.\d]", text)}
    if len(widths) != 1 or min(widths) < 2 or len({m for m, _ in lines}) < len(lines):
        return lines
    if not left and re.search(r"\d[,;\t].*\d +/", line):
        raise PlaygroundError(
            f"Row {n}: {quoted(factor)} could divide the last cell or the whole grid. "
            "For the cell, leave out the spaces; for the grid, put it on a line of its own."
        )
    return [(n, factor), *rest] if left else [*rest, (n, factor)]


def without_factor(lines: list[Line]) -> tuple[list[Line], float]:
    """Lines such as 1/16 * and / 16 are taken out, and give the factor."""
    lines = _factor_lifted(lines)
    texts = [line.strip(' \t,;"') if len(line) < 200 else "0 0" for _, line in lines]
    if any(re.search(r"(?:^|[\s,])(?:\.\.\.?|[…⋮⋯⋱])(?:[\s,]|$)", line[:500]) for _, line in lines[:70]):
        raise PlaygroundError(SHORTENED)
    rows = [i for i, text in enumerate(texts) if re.search(r"[\d.][\s,;]+[-+]?[\d.]", text)]
    factors, kept = [], []
    for i, (text, line) in enumerate(zip(texts, lines, strict=True)):
        before, after = _FACTOR_BEFORE.fullmatch(text), _FACTOR_AFTER.fullmatch(text)
        # With no sign after it, a fraction is a factor only above a wider grid.
        if before and (before[1] or (rows and i < rows[0])):
            factors.append("-1" if before[3] else before[1] or before[2] or before[4])
        elif after and rows and (i >= rows[0] or text[0] in "*×/÷"):
            factors.append("1" + re.sub(r"^x", "*", text.lower().replace("divided by", "/")))
        else:
            kept.append(line)
            continue
        kept.append((line[0], ""))
    if not factors:
        return lines, 1
    if len(factors) > 1:
        raise PlaygroundError("The grid has several factors beside it. Write one, like 1/16 *, above it.")
    from playground.files.grids.code import parse_factor  # not needed to start

    return kept, parse_factor(factors[0])
