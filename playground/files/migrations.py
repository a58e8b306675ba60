"""Bringing the scenes of earlier formats up to today's. Nothing else knows that there were any."""

from dataclasses import replace

from playground.nn.network import Sides
from playground.scene.fingerprints import fingerprint_of
from playground.scene.scene import Scene


def migrated(scene: Scene, version: int) -> Scene:
    for step in (_from_1,)[version - 1 :]:
        scene = step(scene)
    return scene


def _from_1(scene: Scene) -> Scene:
    """Every fifth drawing of a class was held out, starting with its second.

    It did not record whether all of an untrained network's weights were random, or only some.
    """
    drawings = [
        (n % 5 == 1, fingerprint_of(each)) for some in scene.examples.values() for n, each in enumerate(some)
    ]
    sides = Sides().adding(
        learned=(mark for held, mark in drawings if not held),
        held_out=(mark for held, mark in drawings if held),
    )
    return scene.with_network(replace(scene.network, sides=sides, partly_trained=scene.network.untrained))
