"""The data sets that come with the app."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from playground.datasets.data_set import OWN, DataSet, every_fifth
from playground.datasets.drawn import road
from playground.datasets.drawn.shapes import LINES, SHAPES, draw_line, draw_shape
from playground.files.resources import resource
from playground.scene.picture import Picture

_GENERATED_DIGITS = 30_000


def _generated(
    name: str, classes: Sequence[str], draw: Callable[[str, np.random.Generator], Picture], variety: float
) -> DataSet:
    labels = np.arange(2500) % len(classes)

    def picture(index: int) -> Picture:
        return draw(classes[labels[index]], np.random.default_rng([1, index]))

    return DataSet(
        name,
        tuple(classes),
        labels,
        picture,
        *every_fifth(labels),
        variety=variety,
        about="Drawn by the app.",
    )


@cache
def _digits() -> DataSet:
    from playground.datasets.drawn.handwriting import write_digit  # Pillow is slow to import

    with np.load(resource("data", "mnist.npz")) as stored:
        pictures, labels = stored["pictures"], stored["labels"].astype(np.intp)

    def picture(index: int) -> Picture:
        return (
            Picture(pictures[index], 255)
            if index < len(labels)
            else write_digit(index % 10, np.random.default_rng([1, index]))
        )

    generated = range(len(labels), len(labels) + _GENERATED_DIGITS)
    every_label = np.concatenate([labels, np.array(generated) % 10])
    return DataSet(
        "digits",
        tuple("0123456789"),
        every_label,
        picture,
        *every_fifth(labels),
        generated=generated,
        about="From MNIST.",
    )


def _road() -> DataSet:
    from playground.datasets.drawn.road.scenes import draw_scene  # Pillow is slow to import

    labels, held = np.arange(8400) % len(road.CLASSES), 400

    def picture(index: int) -> Picture:
        return draw_scene(road.CLASSES[labels[index]], index)

    about = "Drawn scenes, not photos."
    return DataSet(
        "road",
        road.CLASSES,
        labels,
        picture,
        np.arange(held, len(labels)),
        np.arange(held),
        False,
        0.4,
        about=about,
    )


BUILT_IN_DATA: dict[str, Callable[[], DataSet]] = {
    "lines": lambda: _generated("lines", LINES, lambda kind, rng: draw_line(kind, 12, rng), 0.4),
    "shapes": lambda: _generated("shapes", SHAPES, lambda shape, rng: draw_shape(shape, 24, rng), 0.5),
    "digits": _digits,
    "road": _road,
}


def data_for(classes: Sequence[str]) -> str:
    """The built-in set that a network with these classes was made for, or else the user's own."""
    known = {LINES: "lines", SHAPES: "shapes", tuple("0123456789"): "digits", road.CLASSES: "road"}
    return known.get(tuple(classes), OWN)
