"""The numbers in a grid's cells: as large as fits, in an ink that shows on each cell's colour."""

from collections.abc import Iterable
from functools import lru_cache

from PySide6.QtGui import QColor, QPainter, QStaticText

from playground.scene.numbers import show
from playground.ui.drawing.text import laid_out_text, text_width
from playground.ui.theme import font, qcolour

SMALLEST_TEXT = 8


@lru_cache(maxsize=20_000)
def _width(value: float, digits: int, fractions: bool) -> float:
    """For each pixel of the text's size."""
    return text_width(show(value, digits, fractions), 100) / 100


@lru_cache(maxsize=20_000)
def _text(
    value: float, digits: int, fractions: bool, size: int, zoom: float
) -> tuple[QStaticText, float, float]:
    static, width, rise = laid_out_text(show(value, digits, fractions), size, False, zoom)
    return static, width / 2 - 0.5, rise - 0.5  # the halves make int() round


@lru_cache(maxsize=20_000)
def _ink(background: int, quiet: bool) -> QColor:
    light = (
        0.299 * (background >> 16 & 255) + 0.587 * (background >> 8 & 255) + 0.114 * (background & 255) > 138
    )
    if quiet:
        return qcolour("#7a818e" if light else "#9aa1ad")
    return qcolour("#1b212c" if light else "#ffffff")


class NumberWriter:
    def __init__(self, painter: QPainter, digits: int, fractions: bool, size: int) -> None:
        self._painter = painter
        self._style = digits, fractions, size, painter.deviceTransform().m11()
        painter.setFont(font(size))

    @staticmethod
    def fitted(
        painter: QPainter, numbers: list[float], cell: float, largest: int, fractions: bool
    ) -> "NumberWriter | None":
        """None if they would be too small to read. Digits are given up before legibility is."""
        room = cell - max(2.5, cell * 0.1)
        if largest < SMALLEST_TEXT or room / _width(min(numbers), 2, fractions) < SMALLEST_TEXT:
            return None
        distinct = set(numbers)
        for digits in (3, 2):
            size = min(largest, int(room / max([_width(value, digits, fractions) for value in distinct])))
            if size >= min(largest, 11):
                break
        return NumberWriter(painter, digits, fractions, size) if size >= SMALLEST_TEXT else None

    def write(
        self,
        numbers: list[float],
        middles: Iterable[tuple[float, float]],
        backgrounds: list[int],
        quiet_zero: bool,
    ) -> None:
        """`middles` are (y, x). This is the innermost loop of a frame."""
        draw, set_pen, pen = self._painter.drawStaticText, self._painter.setPen, None
        digits, fractions, size, zoom = self._style
        for value, (y, x), background in zip(numbers, middles, backgrounds, strict=False):
            ink = _ink(background, quiet_zero and not value)
            if ink is not pen:
                set_pen(pen := ink)
            static, half_width, rise = _text(value, digits, fractions, size, zoom)
            draw(int(x - half_width), int(y - rise), static)
