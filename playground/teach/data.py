"""Data sets: labelled pictures, some of which are held out of training."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.files.access import PathLike, as_path
from playground.files.pictures import load_picture
from playground.files.resources import resource
from playground.nn.base import PlaygroundError
from playground.nn.training import Labels
from playground.scene.picture import Picture
from playground.teach import road
from playground.teach.shapes import LINES, SHAPES, draw_line, draw_shape

Indices = NDArray[np.intp]
OWN = "Your drawings"
_GENERATED_DIGITS = 30_000


@dataclass(frozen=True, eq=False)
class DataSet:
    name: str
    classes: tuple[str, ...]
    labels: Labels
    picture: Callable[[int], Picture]
    """Made or read when asked for. It raises PlaygroundError for a file that cannot be read."""
    training: Indices
    held_out: Indices
    is_drawing: bool = True
    variety: float = 1
    """How strongly augmentation may bend a picture before it becomes another class."""
    widening: range = range(0)
    """More training pictures, used only with augmentation."""
    about: str = ""
    """Where a built-in set comes from. Those need no checking, and their pictures are all one size."""


def _split(
    name: str, classes: Sequence[str], labels: Labels, picture: Callable[[int], Picture], **more: Any
) -> DataSet:
    """Every fifth picture of each class is held out, starting with its second."""
    counts = np.bincount(labels, minlength=len(classes))
    if len(classes) < 2:
        raise PlaygroundError("Training needs at least two classes, with a few pictures of each.")
    if counts.min() < 2:
        raise PlaygroundError(
            f"“{classes[int(counts.argmin())]}” needs at least two pictures: "
            "one to learn from and one to be tested on. About ten work well."
        )
    held = np.sort(np.concatenate([np.flatnonzero(labels == label)[1::5] for label in range(len(classes))]))
    return DataSet(
        name, tuple(classes), labels, picture, np.setdiff1d(np.arange(len(labels)), held), held, **more
    )


def _generated(
    name: str, classes: Sequence[str], draw: Callable[[str, np.random.Generator], Picture], variety: float
) -> DataSet:
    labels = np.arange(2500) % len(classes)

    def picture(index: int) -> Picture:
        return draw(classes[labels[index]], np.random.default_rng([1, index]))

    return _split(name, classes, labels, picture, variety=variety, about="Drawn by the app.")


@cache
def _digits() -> DataSet:
    from playground.teach.handwriting import write_digit  # Pillow is slow to import

    with np.load(resource("data", "mnist.npz")) as stored:
        pictures, labels = stored["pictures"], stored["labels"].astype(np.intp)
    mnist = _split("digits", tuple("0123456789"), labels, lambda index: Picture(pictures[index], 255))

    def picture(index: int) -> Picture:
        return (
            mnist.picture(index)
            if index < len(labels)
            else write_digit(index % 10, np.random.default_rng([1, index]))
        )

    widening = range(len(labels), len(labels) + _GENERATED_DIGITS)
    every_label = np.concatenate([labels, np.array(widening) % 10])
    return DataSet(
        "digits",
        mnist.classes,
        every_label,
        picture,
        mnist.training,
        mnist.held_out,
        widening=widening,
        about="From MNIST.",
    )


def _road() -> DataSet:
    from playground.teach.road.scenes import draw_scene  # Pillow is slow to import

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


def own_data(examples: Mapping[str, Sequence[Picture]]) -> DataSet:
    pictures = [picture for each in examples.values() for picture in each]
    labels = np.repeat(np.arange(len(examples)), [len(each) for each in examples.values()]).astype(np.intp)
    return _split(
        OWN, list(examples), labels, pictures.__getitem__, is_drawing=not any(p.is_image for p in pictures)
    )


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "__MACOSX")) and name not in ("Thumbs.db", "desktop.ini")


def visible_files(folder: Path) -> list[str]:
    """As text, since making and sorting thousands of Paths would stall the window."""
    found = ((root, name) for root, _, names in os.walk(folder) for name in filter(_is_visible, names))
    return [f"{root}{os.sep}{name}" for root, name in sorted(found)]


def folder_data(folder: Path) -> DataSet:
    """One subfolder a class. Only the names are read here."""

    try:
        found = {
            sub.name: visible_files(sub)
            for sub in sorted(folder.iterdir())
            if _is_visible(sub.name) and sub.is_dir()
        }
    except OSError as error:
        raise PlaygroundError(f"Cannot read the folder {folder}. {error.strerror}.") from None
    found = {name: paths for name, paths in found.items() if paths}
    if len(found) < 2:
        raise PlaygroundError(
            f"{folder.name or folder} needs one subfolder of images for each class, and at least two classes."
        )
    files = [path for paths in found.values() for path in paths]
    labels = np.repeat(np.arange(len(found)), [len(paths) for paths in found.values()])
    return _split(
        folder.name or str(folder),
        list(found),
        labels,
        lambda index: load_picture(files[index]),
        is_drawing=False,
        variety=0.8,
    )


def load_data(name_or_folder: PathLike, examples: Mapping[str, Sequence[Picture]] | None = None) -> DataSet:
    if name_or_folder in BUILT_IN_DATA:
        return BUILT_IN_DATA[str(name_or_folder)]()
    if name_or_folder in (OWN, "own"):
        return own_data(examples or {})
    if not as_path(name_or_folder).is_dir():
        raise PlaygroundError(
            f"There is no data set or folder called “{name_or_folder}”. Use {', '.join(BUILT_IN_DATA)}, own, "
            "or a folder with one subfolder of images a class."
        )
    return folder_data(as_path(name_or_folder))
