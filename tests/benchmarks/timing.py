import time

import numpy as np
from PIL import Image

from playground import Picture
from playground.files.resources import resource


def milliseconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return np.array(times)


def photo_image(width, height):
    return Image.open(resource("pictures", "coffee.png")).resize((width, height), Image.Resampling.BICUBIC)


def photo(width, height):
    return Picture(np.asarray(photo_image(width, height)).transpose(2, 0, 1), 255, is_image=True)
