"""Pure edits of the list of layers. Weights that still fit are kept; those that must be new are random."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from playground.errors import PlaygroundError
from playground.nn.channels import fitted, rewired
from playground.nn.explain import PoolMode
from playground.nn.layer import NEW, PICTURE, Layer
from playground.nn.layers.pool import Pool
from playground.nn.network import Network
from playground.nn.weighted import zero_weights
from playground.nn.window import NO_PADDING
from playground.scene.scene import Scene
from playground.scene.stages import Stage


def configure(scene: Scene, index: int, **settings: Any) -> Scene:
    layer = scene.network.layers[index]
    if all(
        isinstance(new, tuple | str | int) and getattr(layer, name) == new for name, new in settings.items()
    ):
        return scene
    return refitted(scene, scene.network.with_layer(index, replace(layer, **settings)))


def insert(scene: Scene, index: int, layer: Layer) -> Scene:
    """Put `layer` after layer index − 1. Whatever read that one now reads the new one."""
    layers = scene.network.layers
    if layer.inputs[:1] == (index - 1,) and not scene.network.untrained:
        shapes = scene.network.shapes(scene.input_shape)
        layers = _read_as(scene, index - 1, layer.output_shape(*(shapes[i] for i in layer.inputs))[0])
    later = (_renumbered(old, index - 1, 1) for old in layers[index:])
    return refitted(scene, replace(scene.network, layers=(*layers[:index], layer, *later)))


def remove(scene: Scene, index: int) -> Scene:
    layers = scene.network.layers
    # A join can go if it only adds to the layer before, and what it adds stays in use.
    others = set(layers[index].inputs) - {index - 1}
    is_spare = index - 1 in layers[index].inputs and all(i in scene.network.sources(i + 1) for i in others)
    if layers[index].inputs and not is_spare:
        raise PlaygroundError("A skip connection ends at this layer, so it cannot be removed.")
    if layers[index].inputs[:1] == (index - 1,):
        layers = _read_as(scene, index, scene.network.shapes(scene.input_shape)[index - 1][0])
    later = (_renumbered(old, index, -1) for old in layers[index + 1 :])
    return refitted(scene, replace(scene.network, layers=(*layers[:index], *later)))


def _read_as(scene: Scene, index: int, count: int) -> tuple[Layer, ...]:
    """The layers, fitted to `count` channels from layer `index`. New ones weigh 0, so the answer stays."""
    network, shape, kept = scene.network, scene.input_shape, np.arange(count)
    kept[(have := network.shapes(shape)[index][0]) :] = NEW
    if count != have:
        with suppress(PlaygroundError):  # `refitted` then meets the same obstacle, and words it for this edit
            network = rewired(network, shape, index, network.layers[index], kept, zero_weights)
    return network.layers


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


def needs_fixed_colours(network: Network) -> bool:
    """Only the first kernels adapt to grey or colour. Do other weights read the picture's channels too?"""
    carriers = {PICTURE}
    for index in range(len(network.layers)):
        if not (carriers - network.weighted.keys()).isdisjoint(network.sources(index)):
            carriers.add(index)
    return len(carriers & network.weighted.keys()) > 1


def refitted(scene: Scene, network: Network) -> Scene:
    """Put `network` in the scene, giving every layer as many weights as its input now needs."""
    channels, rows, columns = shape = network.preparation.shape_for(scene.picture)
    if any(layer.needs_fixed_size for layer in network.layers):  # other pictures must be brought to this one
        network = replace(network, preparation=replace(network.preparation, size=(rows, columns)))
    if needs_fixed_colours(network):
        preparation = replace(network.preparation, channels=3 if channels == 3 else 1)
        network = replace(network, preparation=preparation)
    if any(layer.gives_answer for layer in network.layers[:-1]):
        raise PlaygroundError("The softmax gives the answer, so it stays last.")
    network = fitted(network, shape)
    network.shapes(shape)
    return scene.with_edited_network(network)
