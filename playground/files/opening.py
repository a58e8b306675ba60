"""Open whatever the user names: a scene, a lesson, a picture or a model."""

from dataclasses import dataclass, replace
from pathlib import Path

from playground.files.access import PathLike, as_path, reading
from playground.files.examples import load_example
from playground.files.lessons import Lesson, Step, is_lesson, read_lesson
from playground.files.networks import BUILT_IN, DEFAULT_NETWORK, is_model, load_network, read_model
from playground.files.pictures import read_picture
from playground.files.scenes import is_scene, read_scene
from playground.nn.base import PlaygroundError
from playground.nn.network import Network
from playground.scene.picture import Picture
from playground.scene.scene import Scene
from playground.scene.selection import Selection, first_look


@dataclass(frozen=True)
class OpenedScene:
    scene: Scene
    selection: Selection
    path: Path | None = None
    lesson: Lesson[Step] | None = None
    """To play on top of it."""


Content = OpenedScene | Picture | Network | Lesson[Step]


def open_file(path: PathLike) -> Content:
    with reading(path) as file:
        if is_lesson(file):
            return read_lesson(file)
        if is_scene(file):
            return OpenedScene(*read_scene(file), as_path(path).absolute())
        if is_model(file):
            return read_model(file, as_path(path))
        return read_picture(file, as_path(path).name)


def picture_for(network: Network) -> Picture:
    """The example that suits it."""
    if network.name in BUILT_IN:
        return load_example(BUILT_IN[network.name].example)
    return load_example("Cat" if network.preparation.channels == 3 else "Seven")


def starting_scene(path: PathLike | None = None, network: PathLike | None = None) -> OpenedScene:
    """The scene that the command line asks for. A scene named only as the network brings its own picture."""
    if path is None and network is not None and network not in BUILT_IN and as_path(network).is_file():
        path, network = network, None
        if isinstance(opened := open_file(path), Picture | Lesson):
            load_network(path)  # for its refusal
    else:
        opened = load_network(network or DEFAULT_NETWORK) if path is None else open_file(path)
    if isinstance(opened, Lesson):
        return replace(starting_scene(None, network), lesson=opened)
    if isinstance(opened, OpenedScene) and network is None:
        return opened
    if isinstance(opened, Network):
        scene = Scene(picture_for(opened), opened)
    elif isinstance(opened, OpenedScene):
        scene = opened.scene.with_network(load_network(network or DEFAULT_NETWORK))
    else:
        scene = Scene(opened, load_network(network or DEFAULT_NETWORK))
    try:
        trace = scene.network.run(scene.picture)
    except PlaygroundError as error:
        raise PlaygroundError(f"Cannot open {scene.picture.name}. {error}") from None
    return OpenedScene(scene, first_look(Selection(), trace))
