"""The numbers in a grid's cells: as large as fits, in an ink that shows on each cell's colour."""

from collections.abc import Iterable
from functools import lru_cache

from PySide6.QtGui import QColor, QPainter

from playground.scene.numbers import show
from playground.ui.drawing.text import drop, text_width
from playground.ui.drawing.theme import font, qcolour

SMALLEST_TEXT = 8
_HUNDREDTHS = 1  # the last resort, in place of a number of digits: learned weights are often small


@lru_cache(maxsize=20_000)
def _written(value: float, digits: int, fractions: bool) -> tuple[float, str]:
    """The text's width for each pixel of its size, and the text."""
    text = show(value, max(digits, 2), fractions)
    if digits == _HUNDREDTHS and 0 < abs(value) < 0.1:
        text = f"{value:.2f}".replace("-", "−")
    if digits == _HUNDREDTHS and -1 < value < 0:
        text = text.replace("−0.", "−.")  # the widest numbers decide whether any are shown
    return text_width(text, 100) / 100, text


@lru_cache(maxsize=20_000)
def ink_on(background: int, quiet: bool) -> QColor:
    light = (
        0.299 * (background >> 16 & 255) + 0.587 * (background >> 8 & 255) + 0.114 * (background & 255) > 138
    )
    if quiet:
        return qcolour("#7a818e" if light else "#9aa1ad")
    return qcolour("#1b212c" if light else "#ffffff")


class NumberWriter:
    def __init__(self, painter: QPainter, digits: int, fractions: bool, size: int) -> None:
        self._painter = painter
        self._style = digits, fractions, size
        painter.setFont(font(size))

    @staticmethod
    def fitted(
        painter: QPainter, numbers: list[float], cell: float, largest: int, fractions: bool
    ) -> "NumberWriter | None":
        """None if they would be too small to read. Digits are given up before legibility is."""
        room = cell - max(2.5, cell * 0.13)
        if (
            largest < SMALLEST_TEXT
            or room / _written(min(numbers), _HUNDREDTHS, fractions)[0] < SMALLEST_TEXT
        ):
            return None
        distinct = set(numbers)
        for digits in (4, 3, 2, _HUNDREDTHS)[cell < 40 :]:
            size = min(
                largest, int(room / max([_written(value, digits, fractions)[0] for value in distinct]))
            )
            all_tiny = digits == 2 and max(map(abs, distinct)) < 0.02  # hundredths would say nothing
            if size >= min(largest, 7 + digits * 1.2) or all_tiny:
                break
        return NumberWriter(painter, digits, fractions, size) if size >= SMALLEST_TEXT else None

    def write(
        self,
        cells: Iterable[tuple[float, tuple[float, float], int]],
        quiet_zero: bool,
    ) -> None:
        """Each is a number, its middle as (y, x), and its background. This is a frame's innermost loop."""
        draw, set_pen, pen = self._painter.drawText, self._painter.setPen, None
        digits, fractions, size = self._style
        half, below = size / 2, drop(size) + 0.5
        for value, (y, x), background in cells:
            ink = ink_on(background, quiet_zero and not value)
            if ink is not pen:
                set_pen(pen := ink)
            width, text = _written(value, digits, fractions)
            draw(int(x - width * half + 0.5), int(y + below), text)
