"""What each layer costs, with the formulas filled in."""

from dataclasses import dataclass
from math import prod

from playground.nn.arrays import Shape, times
from playground.nn.field import field_size
from playground.nn.layer import PICTURE
from playground.nn.network import Network
from playground.scene.explain.labels import layer_name


@dataclass(frozen=True)
class LayerSummary:
    layer: int
    name: str
    output: str
    parameters: str
    multiply_adds: str
    field: str

    @property
    def texts(self) -> tuple[str, ...]:
        return self.name, self.output, self.parameters, self.multiply_adds, self.field


def shape_in_words(shape: Shape) -> str:
    """The number of maps and their size are told apart, since learners mix them up."""
    if len(shape) == 1:
        return "1 number" if shape[0] == 1 else f"{shape[0]:,} numbers"
    return f"1 map of {times(shape[1:])}" if shape[0] == 1 else f"{shape[0]} maps of {times(shape[1:])}"


def in_words(count: int) -> str:
    for size, word in ((10**12, "trillion"), (10**9, "billion"), (10**6, "million")):
        if count >= size:
            return f"{count / size:,.1f} {word}"
    return f"{count:,}"


def summarise(network: Network, input_shape: Shape) -> list[LayerSummary]:
    """The input, each layer, and the total, whose `layer` is one past the last."""
    shapes = network.shapes(input_shape)
    values = f"{times(input_shape)} = {prod(input_shape):,} values"
    rows, work = [LayerSummary(PICTURE, "Input", values, "", "", "1×1")], 0
    for index, layer in enumerate(network.layers):
        count = layer.multiply_adds(shapes[network.sources(index)[0]])
        work += count
        parameters = multiply_adds = ""
        if weighted := network.weighted.get(index):
            outputs, inputs, *size = weighted.weight.shape
            parameters = f"{times([*size, inputs, outputs])} + {outputs} = {layer.parameter_count:,}"
            worked_out = f"{times(shapes[index][1:])} × {weighted.weight.size:,} weights = {count:,}"
            multiply_adds = worked_out if size else f"{count:,}"
        field = field_size(network, shapes, index)
        seen = "the whole picture" if field is None else times(field)
        name, output = layer_name(network, index), shape_in_words(shapes[index])
        rows.append(LayerSummary(index, name, output, parameters, multiply_adds, seen))
    total = LayerSummary(len(network.layers), "Total", "", f"{network.parameter_count:,}", f"{work:,}", "")
    return [*rows, total]


def fully_connected(columns: int, rows: int, channels: int, neurons: int) -> list[str]:
    """What connecting every pixel to every neuron would take. Only arithmetic: nothing is allocated."""
    values = columns * rows * channels
    weights = values * neurons
    each = "1 neuron" if neurons == 1 else f"{neurons:,} neurons"
    line = "× {} = {:,} weights, about {}" if weights >= 10**6 else "× {} = {:,} weights"
    return [
        f"{columns} × {rows} × {channels} = {values:,} values",
        line.format(each, weights, in_words(weights)),
        f"With a 3×3 filter for each neuron, it is only "
        f"{times((3, 3, channels, neurons))} = {9 * channels * neurons:,}.",
    ]
