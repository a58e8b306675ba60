"""Whatever number stands anywhere in a scene's description, it opens and draws, or is refused."""

import io
import json
import zipfile

import pytest

from playground.cli import main
from playground.files.opening import starting_scene
from playground.files.scenes import write_scene


def places_of_numbers(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, dict | list):
            yield from places_of_numbers(value)
        elif type(value) in (int, float):
            yield node, key


@pytest.mark.parametrize("absurd", [10**19, 2**62, -(2**62)])
def test_an_absurd_number_is_refused_or_harmless(qapp, tmp_path, absurd):
    opened, statuses = starting_scene(), set()
    write_scene(packed := io.BytesIO(), opened.scene, opened.selection)
    with zipfile.ZipFile(packed) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    description, path = json.loads(members["scene.json"]), tmp_path / "a.convscene"
    for node, key in list(places_of_numbers(description)):
        usual, node[key] = node[key], absurd
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in (members | {"scene.json": json.dumps(description)}).items():
                archive.writestr(name, content)
        statuses.add(main(["export", str(path), "--scale", "1", "-o", str(tmp_path / "out.svg")]))
        node[key] = usual
    assert statuses == {0, 1}
