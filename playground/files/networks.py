"""Networks by name or from a file."""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import msgspec
import numpy as np

from playground.files.access import PathLike, as_path, reading
from playground.files.resources import resource
from playground.files.scenes import StoredNetwork, is_scene, read_scene
from playground.nn.base import Array, PlaygroundError
from playground.nn.network import Network
from playground.scene.layer_edits import random_weights

DEFAULT_NETWORK = "lines"


class BuiltIn(NamedTuple):
    description: str
    example: str
    """The picture that shows it best."""


BUILT_IN = {
    "lines": BuiltIn("Four edge filters tell which way a line runs", "Bar with a foot"),
    "shapes": BuiltIn("Edges make corners, and corners make shapes", "Square"),
    "digits": BuiltIn("Reads the digit that you draw; trained", "Seven"),
    "classic-224": BuiltIn("Four stages on colour photos, untrained", "Cat"),
}


def load_network(name_or_path: PathLike) -> Network:
    """A built-in network, or the one in a scene file."""
    path = as_path(name_or_path)
    if name_or_path in BUILT_IN:
        return _built_in(str(name_or_path))
    if not path.suffix and not path.exists():
        raise PlaygroundError(
            f"No network is called “{name_or_path}”. Use {', '.join(BUILT_IN)}, or a scene file."
        )
    with reading(path) as file:
        if not is_scene(file):
            raise PlaygroundError(f"It holds no network. Use {', '.join(BUILT_IN)}, or a scene file.")
        return read_scene(file)[0].network


@cache
def _built_in(name: str) -> Network:
    trained = resource("networks", f"{name}.convscene")
    if trained.exists():
        return replace(load_network(trained), name=name)
    stored = msgspec.json.decode(resource("networks", f"{name}.json").read_bytes(), type=StoredNetwork)

    def array(_: type, numbers: Any) -> Array:
        match numbers:
            case {"random": shape}:
                return random_weights(tuple(shape), np.random.default_rng(shape))
            case {"zeros": shape}:
                return np.zeros(shape, np.float32)
        return np.array(numbers, np.float32)

    return stored.build(array)
