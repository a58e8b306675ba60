"""Pure edits of the list of layers. Weights that still fit are kept; those that must be new are random."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from playground.nn.base import Array, PlaygroundError, Shape
from playground.nn.conv import Conv
from playground.nn.explain import PoolMode
from playground.nn.head import Dense
from playground.nn.layer import PICTURE, Layer
from playground.nn.pool import Pool
from playground.scene.scene import Scene
from playground.scene.stages import Stage

MAX_WEIGHTS = 64_000_000


def random_weights(shape: Shape, rng: np.random.Generator) -> Array:
    """He initialisation: sized so that values neither fade nor swell from layer to layer."""
    if prod(shape) > MAX_WEIGHTS:
        raise PlaygroundError(
            f"That would take {prod(shape):,} weights in one layer, and the limit is {MAX_WEIGHTS:,}. "
            "Pool first, or use fewer filters or neurons."
        )
    return rng.standard_normal(shape, np.float32) * np.float32(np.sqrt(2 / prod(shape[1:])))


def configure(scene: Scene, index: int, **settings: Any) -> Scene:
    layer = scene.network.layers[index]
    if all(
        isinstance(new, tuple | str | int) and getattr(layer, name) == new for name, new in settings.items()
    ):
        return scene
    return _refitted(scene, scene.network.with_layer(index, replace(layer, **settings)).layers)


def insert(scene: Scene, index: int, layer: Layer) -> Scene:
    """Put `layer` after layer index − 1. Whatever read that one now reads the new one."""
    layers = [
        _renumbered(old, index - 1, 1) if i >= index else old for i, old in enumerate(scene.network.layers)
    ]
    return _refitted(scene, [*layers[:index], layer, *layers[index:]])


def remove(scene: Scene, index: int) -> Scene:
    layers = scene.network.layers
    return _refitted(scene, [*layers[:index], *(_renumbered(old, index, -1) for old in layers[index + 1 :])])


def set_pool(scene: Scene, stage: Stage, mode: PoolMode | None, size: int = 2) -> Scene:
    """Give a stage a pool of size × size blocks, or none."""
    if mode is None:
        return scene if stage.pool is None else remove(scene, stage.pool)
    settings: dict[str, Any] = {"mode": mode, "size": (size, size), "stride": (size, size)}
    Pool(**settings).output_shape(scene.network.shapes(scene.input_shape)[stage.conv])
    if stage.pool is not None:
        return configure(scene, stage.pool, **settings)
    any_size = scene.network.preparation.size is None
    return insert(scene, stage.before_pool + 1, Pool(**settings, shrinks=any_size))


def _renumbered(layer: Layer, first: int, shift: int) -> Layer:
    inputs = tuple(source + shift * (source >= first) for source in layer.inputs)
    return replace(layer, inputs=inputs) if inputs != layer.inputs else layer


def _refitted(scene: Scene, layers: Sequence[Layer]) -> Scene:
    """Give every layer as many weights as its input now needs."""
    network = replace(scene.network, layers=tuple(layers))
    shapes = {PICTURE: scene.input_shape}
    for index, layer in enumerate(layers):
        inputs = [shapes[source] for source in network.sources(index)]
        if isinstance(layer, Conv | Dense):
            (layer.need_maps if isinstance(layer, Conv) else layer.need_list)(inputs[0])
            outputs, have, *size = layer.weight.shape
            if have != inputs[0][0]:
                weight = random_weights((outputs, inputs[0][0], *size), np.random.default_rng(index))
                if isinstance(layer, Conv):
                    weight[:, :have] = layer.weight[:, : inputs[0][0]]
                layer = replace(layer, weight=weight)
                network = replace(network.with_layer(index, layer), untrained=True)
        shapes[index] = layer.output_shape(*inputs)
    network.shapes(scene.input_shape)
    return scene.with_edited_network(network)
