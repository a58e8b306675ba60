"""Digits as people write them in class, with the hooked 1s, crossed 7s and curled 9s that MNIST lacks."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from playground.datasets.drawn.shapes import Path
from playground.scene.edits.picture_edits import paint
from playground.scene.picture import Picture

# Each style is strokes, separated by ";". A stroke is a smooth curve through points, two digits each:
# across, then down, from 0 to 9. A "|" makes a sharp corner at the point before it.
STYLES = {
    0: [
        "50 11 04 18 49 87 94 71 50",
        "60 21 05 18 59 96 82 50 21",
        "30 03 07 39 78 94 71 40 11",
        "41 12 06 29 78 94 60 20 02",
        "70 30 04 08 49 86 92 70 32",
        "30 03 07 39 78 95 92 60 20",
        "32 14 17 49 87 93 60 20 03",
        "20 04 18 49 87 93 71 41",
    ],
    1: [
        "50 49",
        "14 60 | 59",
        "05 42 70 | 65 69",
        "23 60 | 59",
        "32 60 | 59; 19 99",
        "13 50 | 59 | 19 | 99",
        "06 33 70 | 79",
        "24 42 60 | 55 49",
        "34 60 | 55 59",
        "32 50 | 58 | 19 | 79",
        "33 60 | 59; 29 69",
        "34 42 60 | 55 59",
        "06 33 70 | 55 49",
        "33 60 | 58; 09 48 98",
        "24 42 60 | 55 58 | 19",
        "23 50 | 58; 19 48 78",
    ],
    2: [
        "12 30 70 83 46 09 | 99",
        "12 40 71 74 48 19 07 26 58 99",
        "11 50 72 45 18 | 48 99",
        "23 11 40 71 64 28 09 | 38 69 98",
        "10 80 | 19 | 99",
        "22 31 60 82 66 29 08 27 59 98",
        "21 40 61 55 19 | 59 99",
        "21 30 50 52 36 09 | 48 98",
        "33 22 40 61 55 28 08 48 99",
        "11 40 61 54 27 19 49 88",
    ],
    3: [
        "11 40 81 73 34 | 75 87 59 08",
        "10 80 | 34 | 75 87 59 08",
        "21 50 71 53 34 | 74 96 78 39 18",
        "12 30 60 72 44 | 85 87 49 19",
        "11 40 71 63 44 | 65 66 48 09",
        "21 50 72 54 | 75 97 79 39 08",
        "01 30 60 62 44 | 75 97 79 39",
        "21 50 81 63 54 66 67 48 09",
        "12 30 60 72 54 34 | 64 86 88 59 08",
        "11 50 71 43 55 77 59 19 08",
        "02 30 70 72 45 | 66 67 39",
        "12 21 50 71 63 34 | 64 86 78 49 08",
    ],
    4: [
        "20 13 05 | 95; 70 69",
        "60 06 | 96; 60 69",
        "50 23 06 | 46 96; 63 69",
        "10 04 25 84; 80 75 79",
        "40 13 16 46 85; 73 65 59",
        "69 60 | 06 | 96",
        "50 14 16 56 74 | 66 69",
        "60 23 07 | 86; 54 59",
        "30 13 15 45 63 | 56 59",
        "30 13 05 27 66 84 | 77 79",
        "20 04 17 57 86; 74 79",
        "70 32 05 35 74 | 83 | 56 39",
        "40 22 04 25 64; 72 56 49",
        "11 04 35 84; 80 74 69",
    ],
    5: [
        "90 20 | 14 | 43 85 87 59 08",
        "20 14 | 54 86 68 39 08; 20 90",
        "90 40 22 44 76 68 39 08",
        "31 24 | 64 86 69 19; 41 90",
        "20 13 34 65 77 49 17; 21 80",
        "80 30 | 23 55 67 49 08",
        "30 23 45 57 39 08; 11 50 90",
        "20 13 14 44 76 78 49 18 06; 20 80",
        "30 34 56 58 29 08; 01 40 90",
        "10 14 | 53 85 88 49 17; 11 90",
    ],
    6: [
        "70 32 15 18 49 87 75 45 17",
        "50 13 07 39 78 86 55 27 28",
        "81 50 22 06 29 78 86 55 16",
        "60 24 17 39 68 66 46 08",
        "70 41 24 18 39 58 56 36 17",
        "80 42 25 28 49 78 65 35 06",
        "60 31 14 17 39 67 65 35 05",
        "60 33 16 18 39 57 46 27 08",
    ],
    7: [
        "00 90 | 64 39",
        "00 80 | 49; 25 95",
        "10 40 80 | 64 49; 15 55 94",
        "02 00 | 80 | 59; 35 85",
        "01 30 71 | 65 49; 16 95",
        "03 10 | 90 | 65 59",
        "11 41 80 | 55 39; 04 84",
        "11 40 70 73 59; 06 46 95",
        "11 30 60 63 49; 05 45 95",
        "12 20 60 | 55 39; 16 85",
        "12 10 | 50 90 | 65 49",
    ],
    8: [
        "71 40 11 23 65 87 59 18 26 63 81 60",
        "50 21 23 54 73 71 50; 54 16 18 59 88 86 54",
        "60 20 12 45 77 49 17 44 91",
        "82 60 21 33 66 68 39 18 35 73 90",
        "40 11 34 67 59 29 17 54 72 60 30",
        "60 30 22 55 58 39 28 45 72 70",
        "14 44 72 60 31 44 67 49 28 45 63",
        "03 43 72 60 30 33 66 68 39 27 44",
        "80 40 21 34 57 49 28 35 62",
        "70 30 11 23 55 67 49 28 36 54 72 60",
        "40 21 44 77 59 18 26 53 61 40",
    ],
    9: [
        "81 50 11 13 44 82 | 80 | 79",
        "71 40 11 13 44 72 81 | 85 78 49 08",
        "71 50 21 22 43 71 | 74 86 78 39 08",
        "70 31 13 34 63 71 | 86 69 39 18",
        "91 60 31 43 72 90 | 84 87 69 29 07",
        "71 50 31 32 53 71 | 74 87 69 08",
        "60 30 21 33 52 60 | 63 86 88 49 09",
        "61 40 11 23 53 61 | 75 88 59 19",
        "80 50 22 33 62 80 | 74 47 09",
        "70 40 12 14 44 72 | 75 68 49 28",
        "52 23 01 30 61 85 78 49 08",
        "51 30 01 13 42 50 | 63 86 78 39 08",
        "60 30 11 23 42 60 | 53 75 87 59 08",
    ],
}
# The least, usual and greatest width over height, for the digits that are narrower or wider than the rest.
_WIDTHS = {0: (0.5, 0.85, 1.25), 1: (0.25, 0.6, 1.1), 2: (0.45, 0.8, 1.25), 5: (0.45, 0.75, 1.15)}
_OTHER_WIDTHS = 0.38, 0.62, 1.05


def _smooth(points: Path) -> Path:
    """A Catmull-Rom curve."""
    padded = np.concatenate([points[:1], points, points[-1:]])
    controls = np.stack([padded[i : len(padded) - 3 + i] for i in range(4)], axis=1)
    return np.asarray(_basis() @ controls).reshape(-1, 2)


@cache
def _basis() -> Path:
    t = np.linspace(0, 1, 5)[:, None] ** np.arange(4)
    return np.asarray(t @ np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2)


def strokes_of(digit: int, rng: np.random.Generator) -> list[Path]:
    """(across, down) points, scaled so that the longer side runs from 0 to 1."""
    style, shake, strokes = STYLES[digit][rng.integers(len(STYLES[digit]))], rng.uniform(0.15, 0.45), []
    for stroke in style.split(";"):
        parts: list[Path] = []
        for part in stroke.split("|"):
            points = np.array([(int(point[0]), int(point[1])) for point in part.split()], float)
            points += rng.normal(0, shake, points.shape)
            parts.append(_smooth(np.concatenate([parts[-1][-1:], points]) if parts else points))
        strokes.append(np.concatenate(parts) / 9)
    width = rng.triangular(*_WIDTHS.get(digit, _OTHER_WIDTHS))
    slant, turn = rng.normal(-0.1, 0.18), rng.normal(0, 0.08)
    waist = rng.uniform(0.75, 1.3)  # moves the middle of the digit up or down
    strokes = [
        np.stack([x, np.sign(y) * np.abs(y) ** waist], axis=1) @ [[width, turn], [slant, 1]]
        for x, y in (path.T for path in strokes)
    ]
    points = np.concatenate(strokes)
    return [(path - points.min(axis=0)) / np.ptp(points, axis=0).max() for path in strokes]


def write_digit(digit: int, rng: np.random.Generator) -> Picture:
    """Most are small and blocky, from the app's brush. The rest are larger, in any pen up to a marker."""
    strokes, shift = strokes_of(digit, rng), rng.random(2)
    if rng.random() < 0.8:
        side = rng.triangular(5.5, 8.5, 17) * (0.85 if digit == 0 else 1)  # people write 0 smaller
        brush = int(1 + (rng.random() < 0.75) + (side > 14) * rng.integers(2))
        picture = Picture(np.zeros((int(side) + 7,) * 2, np.float32))
        for path in strokes:
            picture = paint(picture, (path[:, ::-1] * side + 2 + shift).astype(int).tolist(), 9, brush)
        return picture
    side = rng.uniform(30, 60)
    pen = int(rng.uniform(1, side / 5))
    page = Image.new("1", (int(side) + 2 * pen + 4,) * 2)
    for path in strokes:
        ImageDraw.Draw(page).line((path * side + pen + 1 + shift).ravel().tolist(), 1, pen)
    return Picture(np.asarray(page, np.float32) * 9)
