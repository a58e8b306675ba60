"""A heat map laid over a picture."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from playground.nn.arrays import Array
from playground.nn.prepare.resample import bicubic_matrix

_SIDE = 96
# Cold is dimmed and hot glows, so it reads without colour too. Blue, green, red, opacity.
_STOPS = np.array([[60, 10, 10, 190], [110, 20, 140, 120], [0, 110, 250, 110], [90, 240, 255, 130]])


def paint_heat(painter: QPainter, heat: Array, box: QRectF) -> None:
    """heat: from 0 to 1, at any coarseness."""
    down, across = (bicubic_matrix(side, _SIDE, 0, _SIDE) for side in heat.shape)
    smooth, at = down @ heat @ across.T, np.linspace(0, 1, len(_STOPS))
    pixels = np.stack([np.interp(smooth, at, part) for part in _STOPS.T], axis=-1).astype(np.uint8)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(box, QImage(pixels.data, _SIDE, _SIDE, QImage.Format.Format_ARGB32))
