"""Open whatever the user names: a scene or a picture."""

from dataclasses import dataclass
from pathlib import Path

from playground.files.access import PathLike, as_path, reading
from playground.files.examples import FIRST_EXAMPLE, load_example
from playground.files.networks import DEFAULT_NETWORK, load_network
from playground.files.pictures import read_picture
from playground.files.scenes import is_scene, read_scene
from playground.nn.base import PlaygroundError
from playground.scene.picture import Picture
from playground.scene.scene import Scene
from playground.scene.selection import Selection, first_position
from playground.scene.stages import stages


@dataclass(frozen=True)
class OpenedScene:
    scene: Scene
    selection: Selection
    path: Path | None = None


def open_file(path: PathLike) -> OpenedScene | Picture:
    with reading(path) as file:
        if is_scene(file):
            return OpenedScene(*read_scene(file), as_path(path).absolute())
        return read_picture(file, as_path(path).name)


def starting_scene(path: PathLike | None = None, network: PathLike | None = None) -> OpenedScene:
    """The scene that the command line asks for."""
    opened = load_example(FIRST_EXAMPLE) if path is None else open_file(path)
    if isinstance(opened, OpenedScene):
        if network is None:
            return opened
        opened = opened.scene.picture
    scene = Scene(opened, load_network(network or DEFAULT_NETWORK))
    try:
        shapes = scene.network.shapes(scene.input_shape)
    except PlaygroundError as error:
        raise PlaygroundError(f"Cannot open {opened.name}. {error}") from None
    conv = stages(scene.network)[0].conv
    position = first_position(shapes[conv])
    return OpenedScene(scene, Selection(conv, (0, *position), conv, position=position))
