"""Building a network: what can be added, and how a layer is set up."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from playground.nn.activation import ReLU
from playground.nn.base import PlaygroundError, Shape
from playground.nn.conv import Conv
from playground.nn.head import Dense, Flatten, Softmax
from playground.nn.layer import Layer
from playground.nn.pool import GlobalPool, Pool
from playground.nn.prepare import IMAGENET_MEAN, IMAGENET_SPREAD, Preparation
from playground.scene import filter_edits, layer_edits
from playground.scene.labels import scores_layer
from playground.scene.layer_edits import random_weights
from playground.scene.scene import Scene
from playground.scene.stages import stages

STAGE = "Stage: convolution, ReLU and pool"
Maker = Callable[[Shape, np.random.Generator], Layer]


SCALINGS: dict[str, dict[str, Any]] = {
    "Pixels as they are": {"white": None},
    "Pixels from 0 to 1": {"white": 1},
    "Pixels from 0 to 255": {"white": 255},
    "Pixels from −1 to 1": {"white": 1, "mean": (0.5, 0.5, 0.5), "spread": (0.5, 0.5, 0.5)},
    "Pixels as for ImageNet": {"white": 1, "mean": IMAGENET_MEAN, "spread": IMAGENET_SPREAD},
    "Pixels as for PyTorch's MNIST": {"white": 1, "mean": (0.1307,) * 3, "spread": (0.3081,) * 3},
}
UNSHIFTED: dict[str, Any] = {"mean": (0, 0, 0), "spread": (1, 1, 1)}


def _conv(shape: Shape, rng: np.random.Generator) -> Conv:
    """As many maps come out as go in, and as large, so that the later weights still fit."""
    filters = min(max(shape[0], 4), 512)
    channels = shape[0] if len(shape) == 3 else 1
    return Conv(
        weight=random_weights((filters, channels, 3, 3), rng),
        bias=np.zeros(filters, np.float32),
        padding=(1, 1, 1, 1),
    )


def _dense(shape: Shape, rng: np.random.Generator) -> Dense:
    return Dense(weight=random_weights((16, shape[0]), rng), bias=np.zeros(16, np.float32))


NEW_LAYERS: dict[str, Maker] = {
    "Convolution": _conv,
    "ReLU": lambda *_: ReLU(),
    "Max pool": lambda *_: Pool(),
    "Average pool": lambda *_: Pool(mode="average"),
    "Dense": _dense,
    "Softmax": lambda *_: Softmax(),
}
TO_A_LIST: dict[str, Layer] = {
    layer.title: layer for layer in (Flatten(), GlobalPool(mode="average"), GlobalPool(mode="max"))
}


def place_for(scene: Scene, what: str, selected: int) -> int:
    """The index that a new layer gets: after the selected one, unless it has only one sensible place."""
    network, shapes = scene.network, scene.network.shapes(scene.input_shape)
    end = len(network.layers)
    first_list = next((i for i in range(end) if len(shapes[i]) == 1), end)
    if what == "Softmax":
        return end
    if what == "Dense":
        last = scores_layer(network)
        return min(max(selected, first_list) + 1, end if last is None else max(last, first_list + 1), end)
    if what == STAGE:
        stage = next((stage for stage in stages(network) if selected in stage), None)
        selected = selected if stage is None else stage.last
    return min(selected + 1, end if what == "ReLU" else first_list)


def add(scene: Scene, what: str, index: int, rng: np.random.Generator) -> Scene:
    if what == STAGE:
        for offset, part in enumerate(("Convolution", "ReLU", "Max pool")):
            scene = add(scene, part, index + offset, rng)
        return scene
    if isinstance(scene.network.layers[index - 1], Softmax):
        raise PlaygroundError(
            "The softmax gives the answer, so nothing can follow it. Select an earlier layer."
        )
    layer = TO_A_LIST.get(what) or NEW_LAYERS[what](scene.network.shapes(scene.input_shape)[index - 1], rng)
    scene = layer_edits.insert(scene, index, layer)
    return scene.with_network(scene.network.with_random_parts()) if layer.parameter_count else scene


def move(scene: Scene, index: int, direction: int) -> Scene:
    layers, other = list(scene.network.layers), index + direction
    if not 0 <= other < len(layers):
        raise PlaygroundError(f"It is already the {'first' if direction < 0 else 'last'} layer.")
    if isinstance(layers[max(index, other)], Softmax):
        raise PlaygroundError("The softmax gives the answer, so it stays last.")
    named = {source for layer in layers for source in layer.inputs}
    if layers[index].inputs or layers[other].inputs or named & {index, other}:
        raise PlaygroundError("A skip connection starts or ends here, so these layers cannot change places.")
    layers[index], layers[other] = layers[other], layers[index]
    return layer_edits.refitted(scene, replace(scene.network, layers=tuple(layers)))


def swap(scene: Scene, index: int, layer: Layer) -> Scene:
    """Put another kind of layer in this one's place."""
    old = scene.network.layers[index]
    return layer_edits.refitted(scene, scene.network.with_layer(index, replace(layer, inputs=old.inputs)))


def set_input(scene: Scene, **settings: Any) -> Scene:
    """Change the size or the channels that every picture is brought to."""
    network = scene.network
    if (
        "size" in settings
        and settings["size"] is None
        and any(isinstance(layer, Flatten) for layer in network.layers)
    ):
        raise PlaygroundError("Flatten needs one fixed size. Change it to Global average to take any size.")
    if settings.get("size", 0) is None or settings.get("channels", 1) != 1:
        settings["drawing"] = "as it is"
    preparation = replace(network.preparation, **settings)
    if preparation == network.preparation:
        return scene
    # With no channels required, the first kernels take on the new ones instead of starting again.
    adaptable = replace(network, preparation=Preparation())
    fitted = adaptable.fitted_to(preparation.apply(scene.picture))
    return layer_edits.refitted(scene, replace(fitted, preparation=preparation))


def set_classes(scene: Scene, names: Sequence[str], rng: np.random.Generator) -> Scene:
    """Classes that stay keep their weights; so does a class that is only renamed."""
    names, old, dense = (
        [" ".join(name.split()) for name in names if name.strip()],
        scene.network.classes,
        scores_layer(scene.network),
    )
    if tuple(names) == old:
        return scene
    if len(names) < 2 or (len(set(names)) < len(names) and len(set(old)) == len(old)):
        raise PlaygroundError("Give at least two classes, each with a name of its own.")
    if dense is None or not isinstance(scene.network.layers[dense], Dense):
        raise PlaygroundError("Classes need a dense layer and then a softmax at the end. Add them first.")
    layer = filter_edits.weighted_layer(scene, dense)
    weight, bias = random_weights((len(names), layer.weight.shape[1]), rng), np.zeros(len(names), np.float32)
    network = scene.network
    for row, name in enumerate(names):
        renamed = len(names) == len(old) and old[row] not in names
        if name in old or renamed:
            kept = old.index(name) if name in old and old[row : row + 1] != (name,) else row
            weight[row], bias[row] = layer.weight[kept], layer.bias[kept]
        else:
            network = network.with_random_parts()
    network = network.with_layer(dense, replace(layer, weight=weight, bias=bias))
    return scene.with_edited_network(replace(network, classes=tuple(names)))
