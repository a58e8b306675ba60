"""What to call a layer's maps and cells."""

from playground.nn.conv import Conv
from playground.nn.head import Dense, Flatten, Softmax
from playground.nn.layer import PICTURE
from playground.nn.network import Network, Trace
from playground.scene.kernels import filter_name

PLANES = ("red", "green", "blue")
_SHORT_TITLES = {
    "Convolution": "Conv",
    "Max pool": "Pool",
    "Average pool": "Pool",
    "Global average": "Average",
    "Global max": "Max",
}


def scores_layer(network: Network) -> int | None:
    """The layer whose outputs the final softmax reads."""
    last = len(network.layers) - 1
    return network.sources(last)[0] if isinstance(network.layers[last], Softmax) else None


def layer_name(network: Network, index: int, short: bool = False) -> str:
    """Its title, numbered if the network has several of the kind."""
    if index == PICTURE:
        return "Input"
    layer = network.layers[index]
    alike = [i for i, other in enumerate(network.layers) if other.kind == layer.kind]
    title = _SHORT_TITLES.get(layer.title, layer.title) if short else layer.title
    if (
        isinstance(layer, Conv)
        and layer.inputs
        and any(after.input_count == 2 for after in network.layers[index + 1 : index + 2])
    ):
        title = "Skip" if short else "Skip convolution"  # it lies on a skip connection
    return title if len(alike) == 1 else f"{title} {alike.index(index) + 1}"


def channel_name(trace: Trace, layer: int, index: int) -> str:
    """A map, or an entry of a list, is named after the filter, class or colour that it comes from."""
    network = trace.network
    if layer == PICTURE:
        return PLANES[index] if len(trace.prepared.values) == 3 else "picture"
    made_by = network.layers[layer]
    if isinstance(made_by, Conv):
        return filter_name(made_by, index)
    if layer == scores_layer(network) and index < len(network.classes):
        return network.classes[index]
    if isinstance(made_by, Dense):
        return f"Neuron {index + 1}"
    source = network.sources(layer)[0]
    if isinstance(made_by, Flatten):
        _, rows, columns = trace.output(source).shape
        channel, place = divmod(index, rows * columns)
        where = f" ({place // columns}, {place % columns})" if rows * columns > 1 else ""
        return channel_name(trace, source, channel) + where
    return channel_name(trace, source, index)
