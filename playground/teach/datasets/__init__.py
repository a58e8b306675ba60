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
from playground.teach.datasets.built_in import BUILT_IN_DATA, data_for
from playground.teach.datasets.data_set import OWN, DataSet, Indices, split
from playground.teach.shapes import LINES, SHAPES, draw_line, draw_shape

__all__ = ["BUILT_IN_DATA", "OWN", "DataSet", "Indices", "data_for", "load_data", "own_data"]


def own_data(examples: Mapping[str, Sequence[Picture]]) -> DataSet:
    pictures = [picture for each in examples.values() for picture in each]
    labels = np.repeat(np.arange(len(examples)), [len(each) for each in examples.values()]).astype(np.intp)
    return split(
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
    return split(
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
