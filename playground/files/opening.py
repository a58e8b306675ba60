"""Open whatever the user names: a scene or a picture."""

from dataclasses import dataclass
from pathlib import Path

from playground.files.access import PathLike, as_path, reading
from playground.files.examples import load_example
from playground.files.networks import BUILT_IN, DEFAULT_NETWORK, load_network
from playground.files.pictures import read_picture
from playground.files.scenes import is_scene, read_scene
from playground.nn.base import PlaygroundError
from playground.scene.picture import Picture
from playground.scene.scene import Scene
from playground.scene.selection import Selection, first_look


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
    """The scene that the command line asks for. A scene named only as the network brings its own picture."""
    if path is None and network is not None and network not in BUILT_IN:
        load_network(network)  # for its refusal, if it is none
        path, network = network, None
    opened = (
        load_example(BUILT_IN.get(str(network), BUILT_IN[DEFAULT_NETWORK]).example)
        if path is None
        else open_file(path)
    )
    examples: dict[str, tuple[Picture, ...]] = {}
    if isinstance(opened, OpenedScene):
        if network is None:
            return opened
        examples, opened = opened.scene.examples, opened.scene.picture
    scene = Scene(opened, load_network(network or DEFAULT_NETWORK), examples=examples)
    try:
        trace = scene.network.run(opened)
    except PlaygroundError as error:
        raise PlaygroundError(f"Cannot open {opened.name}. {error}") from None
    return OpenedScene(scene, first_look(Selection(), trace))
