"""Receptive fields: which cells of the earlier layers can change a given cell."""

from collections.abc import Container

import numpy as np

from playground.nn.arrays import Cell, Pair, Shape
from playground.nn.layer import PICTURE, Cellwise, Layer, Reach
from playground.nn.network import Network


def receptive_field(network: Network, shapes: dict[int, Shape], layer: int, cell: Cell) -> dict[int, Reach]:
    """For `layer` and each one that leads to it. A layer is missing where only padding is reached."""
    field: dict[int, Reach] = {layer: tuple(np.array([index]) for index in cell)}
    for index in range(layer, PICTURE, -1):
        if index not in field:
            continue
        sources = network.sources(index)
        reaches = network.layers[index].reach_back(field[index], *(shapes[source] for source in sources))
        for source, reach in zip(sources, reaches, strict=True):
            if all(len(indices) for indices in reach):
                field[source] = tuple(map(np.union1d, reach, field.get(source, reach)))
    return field


def part_read(network: Network, shape: Shape) -> Pair:
    """How many of the input's rows and columns reach the answer. Pools and strides may drop the last ones."""
    shapes = network.shapes(shape)
    windows = (layer.window_on(shapes[i - 1]) for i, layer in enumerate(network.layers))
    # Cutting would move the padding, and could leave a skip's two branches unequal.
    if any(layer.inputs for layer in network.layers) or any(
        window and any(window.padding) for window in windows
    ):
        return shape[1], shape[2]
    _, rows, columns = receptive_field(network, shapes, len(network.layers) - 1, (0,))[PICTURE]
    return int(rows[-1]) + 1, int(columns[-1]) + 1


def _is_still_one_cell(layer: Layer) -> bool:
    """Whether each number that it gives stands for one cell of its only input."""
    return layer.needs_fixed_size or (isinstance(layer, Cellwise) and not layer.joins)


def field_size(
    network: Network,
    shapes: dict[int, Shape],
    layer: int,
    seen_in: int = PICTURE,
    through: Container[int] | None = None,
) -> Pair | None:
    """How many rows and columns of `seen_in` one cell of `layer` spans, away from the border.

    Going back through a window, n cells need (n − 1) × stride + span. None where a cell sees everything.
    `through` holds the layers that one cell reads, since a join's channel may come by only one way.
    """
    while layer != PICTURE and len(shapes[layer]) == 1 and _is_still_one_cell(network.layers[layer]):
        layer = network.sources(layer)[0]
    if layer != PICTURE and len(shapes[layer]) != 3:
        return None
    sizes: dict[int, Pair] = {layer: (1, 1)}
    for index in range(layer, seen_in, -1):
        for source in network.sources(index) if index in sizes else ():
            if through is not None and source not in through:
                continue
            window, (rows, columns) = network.layers[index].window_on(shapes[source]), sizes[index]
            if window:
                rows, columns = (
                    (n - 1) * window.stride[i] + window.span[i] for i, n in enumerate((rows, columns))
                )
            elif shapes[index][1:] != shapes[source][1:]:
                raise NotImplementedError(f"{network.layers[index].title} resizes maps, but has no window.")
            known = sizes.get(source, (0, 0))
            sizes[source] = max(rows, known[0]), max(columns, known[1])
    return sizes.get(seen_in)
