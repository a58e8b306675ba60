"""Shapes as a drawing program makes them, by Pillow and not by the app's own generator."""

import numpy as np
from PIL import Image, ImageDraw

from playground import Picture


def pillow_shape(shape, filled, page, rng, smallest=0.35):
    """On a page of (rows, columns): any size and place, a little oblong, and half of them smoothed."""
    zoom = int(rng.choice([1, 3]))
    size = rng.uniform(smallest, 0.9) * min(page)
    height, width = rng.permutation([size, size * rng.uniform(0.8, 1)])
    top, left = (
        rng.uniform(1, side - extent - 1) for side, extent in zip(page, (height, width), strict=True)
    )
    top, left, bottom, right = (round(zoom * n) for n in (top, left, top + height - 1, left + width - 1))
    across, down = (left + right) // 2, (top + bottom) // 2
    pen = max(zoom, round(zoom * size * rng.uniform(0.01, 0.12)))
    image = Image.new("L", (zoom * page[1], zoom * page[0]))
    draw, style = ImageDraw.Draw(image), {"fill": 255} if filled else {"outline": 255, "width": pen}
    if shape == "square":
        draw.rectangle((left, top, right, bottom), **style)
    elif shape == "circle":
        draw.ellipse((left, top, right, bottom), **style)
    elif shape == "triangle":
        draw.polygon([(across, top), (right, bottom), (left, bottom)], **style)
    else:
        arm = round(zoom * min(height, width) * rng.uniform(0.18, 0.45)) if filled else pen
        draw.line((left, down, right, down), 255, arm)
        draw.line((across, top, across, bottom), 255, arm)
    return Picture(np.asarray(image.reduce(zoom), np.float32), 255)
