"""Pure edits of the list of layers. Weights that still fit are kept; those that must be new are random."""

from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from playground.nn.base import Array, PlaygroundError, Shape
from playground.nn.conv import Conv
from playground.nn.explain import PoolMode
from playground.nn.head import Dense, Flatten, Softmax
from playground.nn.layer import PICTURE, Layer
from playground.nn.network import Network
from playground.nn.pool import Pool
from playground.nn.window import NO_PADDING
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
    return refitted(scene, scene.network.with_layer(index, replace(layer, **settings)))


def insert(scene: Scene, index: int, layer: Layer) -> Scene:
    """Put `layer` after layer index − 1. Whatever read that one now reads the new one."""
    layers = [
        _renumbered(old, index - 1, 1) if i >= index else old for i, old in enumerate(scene.network.layers)
    ]
    return refitted(scene, replace(scene.network, layers=(*layers[:index], layer, *layers[index:])))


def remove(scene: Scene, index: int) -> Scene:
    layers = scene.network.layers
    if layers[index].inputs:
        raise PlaygroundError("A skip connection ends at this layer, so it cannot be removed.")
    later = (_renumbered(old, index, -1) for old in layers[index + 1 :])
    return refitted(scene, replace(scene.network, layers=(*layers[:index], *later)))


def set_pool(scene: Scene, stage: Stage, mode: PoolMode | None, size: int = 2) -> Scene:
    """Give a stage a pool of size × size blocks, or none."""
    if mode is None:
        return scene if stage.pool is None else remove(scene, stage.pool)
    settings: dict[str, Any] = {"mode": mode, "size": (size, size), "stride": (size, size)}
    Pool(**settings).output_shape(scene.network.shapes(scene.input_shape)[stage.conv])
    if stage.pool is not None:
        return configure(scene, stage.pool, **settings, padding=NO_PADDING, dilation=(1, 1))
    any_size = scene.network.preparation.size is None
    return insert(scene, stage.before_pool + 1, Pool(**settings, shrinks=any_size))


def _renumbered(layer: Layer, first: int, shift: int) -> Layer:
    inputs = tuple(source + shift * (source >= first) for source in layer.inputs)
    return replace(layer, inputs=inputs) if inputs != layer.inputs else layer


def _reads_flattened_maps(network: Network, index: int) -> bool:
    """If so, each weight belongs to one place on a map, and means nothing at another size."""
    while (index := network.sources(index)[0]) != PICTURE and not network.layers[index].parameter_count:
        if isinstance(network.layers[index], Flatten):
            return True
    return False


def refitted(scene: Scene, network: Network) -> Scene:
    """Put `network` in the scene, giving every layer as many weights as its input now needs."""
    _, rows, columns = shape = network.preparation.shape_for(scene.picture)
    if any(isinstance(layer, Flatten) for layer in network.layers):
        # From here on the weights fit one size only, so other pictures must be brought to it.
        network = replace(network, preparation=replace(network.preparation, size=(rows, columns)))
    if not isinstance(network.layers[-1], Softmax) and any(
        isinstance(layer, Softmax) for layer in network.layers
    ):
        raise PlaygroundError("The softmax gives the answer, so it stays last.")
    shapes = {PICTURE: shape}
    for index, layer in enumerate(network.layers):
        inputs = [shapes[source] for source in network.sources(index)]
        if isinstance(layer, Conv | Dense):
            (layer.need_maps if isinstance(layer, Conv) else layer.need_list)(inputs[0])
            outputs, have, *size = layer.weight.shape
            if have != inputs[0][0] and getattr(layer, "groups", 1) == 1:
                weight = random_weights((outputs, inputs[0][0], *size), np.random.default_rng(index))
                if not _reads_flattened_maps(network, index):
                    weight[:, :have] = layer.weight[:, : inputs[0][0]]
                layer = replace(layer, weight=weight)
                network = network.with_layer(index, layer).with_random_parts()
        shapes[index] = layer.output_shape(*inputs)
    network.shapes(shape)
    return scene.with_edited_network(network)
