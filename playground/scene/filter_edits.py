"""Pure edits of weights and filters. One that changes nothing returns its argument."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from operator import is_
from typing import Any

import numpy as np

from playground.nn.arithmetic import Add, Rescale
from playground.nn.base import Array, Cell, PlaygroundError, sealed
from playground.nn.conv import Conv
from playground.nn.head import Dense
from playground.scene import layer_edits
from playground.scene.kernels import centred
from playground.scene.scene import Scene

MAX_FILTERS = 2048
MAX_KERNEL = 11


def weighted_layer(scene: Scene, index: int) -> Conv | Dense:
    layer = scene.network.layers[index]
    assert isinstance(layer, Conv | Dense)
    return layer


def conv_layer(scene: Scene, index: int) -> Conv:
    layer = scene.network.layers[index]
    assert isinstance(layer, Conv)
    return layer


def _set(scene: Scene, index: int, field: str, where: Cell, value: float | Array) -> Scene:
    layer = weighted_layer(scene, index)
    numbers = getattr(layer, field).copy()
    numbers[where] = value
    if np.array_equal(numbers[where], getattr(layer, field)[where]):
        return scene
    changed = (
        replace(layer, weight=sealed(numbers)) if field == "weight" else replace(layer, bias=sealed(numbers))
    )
    return scene.with_edited_network(scene.network.with_layer(index, changed))


def set_weight(scene: Scene, index: int, where: Cell, value: float | Array) -> Scene:
    return _set(scene, index, "weight", where, value)


def set_bias(scene: Scene, index: int, output: int, value: float) -> Scene:
    return _set(scene, index, "bias", (output,), value)


def transform_kernel(scene: Scene, index: int, which: int, change: Callable[[Array], Array]) -> Scene:
    return set_weight(scene, index, (which,), change(conv_layer(scene, index).weight[which]))


def set_kernel(scene: Scene, index: int, where: Cell, grid: Array) -> Scene:
    """Put (1 or 3, rows, columns) into a filter or one slice of it. The whole layer takes its size."""
    conv, (slices, rows, columns) = conv_layer(scene, index), grid.shape
    if slices not in (1, conv.weight.shape[1]):
        raise PlaygroundError(
            "These are three grids, for red, green and blue, but this kernel is not for colour."
        )
    if max(rows, columns) > MAX_KERNEL:
        raise PlaygroundError(
            f"These numbers make a grid of {rows}×{columns}, and a kernel can be "
            f"{MAX_KERNEL}×{MAX_KERNEL} at most. To use them as the picture, put them on the Input."
        )
    resized = _resized_in_place(scene, index, (rows, columns))
    return set_weight(resized, index, where, grid[0] if slices == 1 else grid)


def _resized_in_place(scene: Scene, index: int, size: tuple[int, int]) -> Scene:
    """Where later layers need the maps at their size, the padding makes up the difference if it can."""
    conv = conv_layer(scene, index)
    rows, columns = (
        (new - old) * gap for new, old, gap in zip(size, conv.window.size, conv.dilation, strict=True)
    )
    change = (rows // 2, columns // 2, rows - rows // 2, columns - columns // 2)
    padding = tuple(side + more for side, more in zip(conv.padding, change, strict=True))
    if size == conv.window.size or min(padding) < 0:
        return set_kernel_size(scene, index, size)
    with suppress(PlaygroundError):
        resized = set_kernel_size(scene, index, size)
        if all(map(is_, resized.network.layers[index + 1 :], scene.network.layers[index + 1 :])):
            return resized
    return layer_edits.configure(scene, index, weight=centred(conv.weight, size), padding=padding)


def set_kernel_size(scene: Scene, index: int, size: tuple[int, int]) -> Scene:
    conv = conv_layer(scene, index)
    return (
        scene
        if size == conv.window.size
        else layer_edits.configure(scene, index, weight=centred(conv.weight, size))
    )


def rename_filter(scene: Scene, index: int, which: int, name: str) -> Scene:
    conv = conv_layer(scene, index)
    names = list(conv.names or [""] * len(conv.weight))
    names[which] = " ".join(name.split())
    return layer_edits.configure(scene, index, names=tuple(names) if any(names) else ())


def switch_filter(scene: Scene, index: int, which: int) -> Scene:
    return layer_edits.configure(scene, index, switched_off=conv_layer(scene, index).switched_off ^ {which})


def add_filter(scene: Scene, index: int, kernel: Array) -> Scene:
    return _added(scene, index, np.broadcast_to(kernel, conv_layer(scene, index).weight[:1].shape))


def remove_filter(scene: Scene, index: int, which: int) -> Scene:
    return _kept(scene, index, [i for i in range(len(conv_layer(scene, index).weight)) if i != which])


def set_outputs(scene: Scene, index: int, count: int, rng: np.random.Generator) -> Scene:
    """Change how many filters or neurons a layer has. The first ones stay, and new ones are random."""
    have, *shape = weighted_layer(scene, index).weight.shape
    if count <= have:
        return scene if count == have else _kept(scene, index, list(range(count)))
    return _added(
        scene,
        index,
        layer_edits.random_weights((count, *shape), rng)[have:],
        rng if scene.network.untrained else None,
    )


def _added(scene: Scene, index: int, weights: Array, rng: np.random.Generator | None = None) -> Scene:
    """The next layer gives the newcomers weights of 0, so the answer stays; or with `rng`, random ones."""
    layer, extra = weighted_layer(scene, index), len(weights)
    if len(layer.weight) + extra > MAX_FILTERS:
        raise PlaygroundError(f"A layer can have {MAX_FILTERS} filters at most.")
    grown: dict[str, Any] = {
        "weight": np.concatenate([layer.weight, weights]),
        "bias": np.pad(layer.bias, (0, extra)),
    }
    if isinstance(layer, Conv) and layer.names:
        grown["names"] = layer.names + ("",) * extra

    def widen(reading: Array) -> Array:
        shape = len(reading), reading.shape[1] + extra, *reading.shape[2:]
        wider = (
            layer_edits.random_weights(shape, rng or np.random.default_rng(0)) * np.float32(rng is not None)
            + 0
        )
        wider[:, :-extra] = reading
        return wider

    return _rewired(scene, index, replace(layer, **grown), widen)


def _kept(scene: Scene, index: int, kept: list[int]) -> Scene:
    layer = weighted_layer(scene, index)
    if not kept:
        raise PlaygroundError(
            "A convolution needs at least one filter. Add another before removing this one."
        )
    left: dict[str, Any] = {"weight": layer.weight[kept], "bias": layer.bias[kept]}
    if isinstance(layer, Conv):
        left["names"] = layer.names and tuple(layer.names[i] for i in kept)
        left["switched_off"] = frozenset(new for new, old in enumerate(kept) if old in layer.switched_off)
    return _rewired(scene, index, replace(layer, **left), lambda reading: reading[:, kept])


def _rewired(scene: Scene, index: int, changed: Conv | Dense, change: Callable[[Array], Array]) -> Scene:
    """Put `changed` in place, and `change` the weights (outputs, channels, ...) of whatever reads it."""
    network, channels = scene.network, len(weighted_layer(scene, index).weight)
    if getattr(changed, "groups", 1) > 1:
        raise PlaygroundError(
            "Its filters are in groups, so their number is fixed. Switch a filter off instead."
        )
    layers, carriers = list(network.with_layer(index, changed).layers), {index}
    for later, layer in enumerate(network.layers):
        if not carriers.intersection(network.sources(later)):
            continue
        if isinstance(layer, Add | Rescale) or getattr(layer, "groups", 1) > 1:
            raise PlaygroundError(
                f"The {layer.title.lower()} after it needs this many. Switch a filter off instead."
            )
        if isinstance(layer, Conv):
            layers[later] = replace(layer, weight=change(layer.weight))
        elif isinstance(layer, Dense):
            outputs = len(layer.weight)
            by_map = layer.weight.reshape(outputs, channels, -1)
            layers[later] = replace(layer, weight=change(by_map).reshape(outputs, -1))
        else:
            carriers.add(later)
    return scene.with_edited_network(replace(network, layers=tuple(layers)))
