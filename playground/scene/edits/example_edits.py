"""Pure edits of the user's own training pictures."""

from dataclasses import replace

import numpy as np

from playground.errors import PlaygroundError
from playground.nn.prepare.resample import resize_legibly
from playground.scene.edits import picture_edits
from playground.scene.picture import Picture
from playground.scene.scene import Scene

_LARGEST_SIDE = 128
_LARGEST_GRID, _SMALLEST_DRAWING = 256, 64


def _new_name(scene: Scene, name: str) -> str:
    name = " ".join(name.split())
    if not name:
        raise PlaygroundError("Give the class a name.")
    if name in scene.examples:
        raise PlaygroundError(f"There is already a class called “{name}”.")
    return name


def add_class(scene: Scene, name: str) -> Scene:
    return replace(scene, examples={**scene.examples, _new_name(scene, name): ()})


def rename_class(scene: Scene, old: str, name: str) -> Scene:
    if name == old:
        return scene
    name = _new_name(scene, name)
    renamed = {name if key == old else key: value for key, value in scene.examples.items()}
    return replace(scene, examples=renamed)


def remove_class(scene: Scene, name: str) -> Scene:
    return replace(scene, examples={key: value for key, value in scene.examples.items() if key != name})


def add_example(scene: Scene, name: str) -> Scene:
    """File the picture under a class, and leave clean paper for the next."""
    picture = scene.picture
    if picture.values.min() == picture.values.max():
        raise PlaygroundError("Nothing is drawn. Draw an example on the picture first.")
    example = picture
    if picture.is_image and max(picture.size) > _LARGEST_SIDE:
        example = picture_edits.resize(scene, (_LARGEST_SIDE, _LARGEST_SIDE)).picture
    elif max(picture.size) > _LARGEST_GRID:
        example = _shrunk(picture)
    blank = picture.anew(values=np.full_like(picture.values, picture_edits.paper(picture)))
    examples = {**scene.examples, name: (*scene.examples[name], example)}
    return replace(scene.with_picture(blank), examples=examples)


def _shrunk(grid: Picture) -> Picture:
    """Dozens of huge grids would fill the memory. What is drawn stays larger than a network reads it."""
    drawn = (grid.values != picture_edits.paper(grid)).any(axis=0)
    extent = max(int(np.ptp(np.flatnonzero(drawn.any(axis=axis)))) + 1 for axis in (0, 1))
    scale = max(_LARGEST_GRID / max(grid.size), _SMALLEST_DRAWING / extent)
    rows, columns = (max(1, round(side * scale)) for side in grid.size)
    return replace(grid, values=resize_legibly(grid.values, (rows, columns))) if scale < 0.5 else grid


def remove_example(scene: Scene, name: str, index: int) -> Scene:
    kept = scene.examples[name]
    return replace(scene, examples={**scene.examples, name: kept[:index] + kept[index + 1 :]})
