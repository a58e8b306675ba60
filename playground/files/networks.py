"""Networks by name or from a file."""

from functools import cache

import msgspec
import numpy as np

from playground.files.access import PathLike, as_path, reading
from playground.files.resources import resource
from playground.files.scenes import StoredNetwork, is_scene, read_scene
from playground.nn.base import PlaygroundError
from playground.nn.network import Network

DEFAULT_NETWORK = "lines"
BUILT_IN = {"lines": "Four edge filters tell which way a line runs"}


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
    stored = msgspec.json.decode(resource("networks", f"{name}.json").read_bytes(), type=StoredNetwork)
    return stored.build(lambda _, numbers: np.array(numbers, np.float32))
