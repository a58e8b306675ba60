"""Data sets: labelled pictures, some of which are held out of training."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.nn.base import PlaygroundError
from playground.nn.training import Labels
from playground.scene.picture import Picture

Indices = NDArray[np.intp]
OWN = "Your drawings"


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


def split(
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
