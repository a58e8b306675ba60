"""A network as an ONNX model. Its input is (batch, channels, rows, columns), with pixels from 0 to 1."""

import json
from dataclasses import replace

import msgspec
import numpy as np
from onnx import TensorProto, helper, numpy_helper

from playground.files.access import PathLike, writing
from playground.files.onnx_models import CLASSES_KEY, PREPARATION_KEY, SCALING_NODE, SIDES_KEY
from playground.files.onnx_models.table import FORMS, Node
from playground.nn.layer import PICTURE
from playground.scene.explain.labels import layer_name
from playground.scene.scene import Scene

_OPSET, _IR_VERSION = 19, 9  # the first whose AveragePool has dilation


def save_onnx(path: PathLike, scene: Scene) -> None:
    """A network that takes any picture is written for one like the scene's."""
    network, shapes = scene.network, scene.network.shapes(scene.input_shape)
    channels, rows, columns = scene.input_shape
    white = network.preparation.white or scene.picture.white
    preparation = replace(
        network.preparation, channels=1 if channels == 1 else 3, size=(rows, columns), white=white
    )
    nodes = []
    constants: list[TensorProto] = []

    def write(name: str, steps: list[Node], inputs: list[str]) -> str:
        for number, (operator, numbers, attributes) in enumerate(steps, 1):
            output = name if number == len(steps) else f"{name}/{number}"
            names = [f"{output}/constant{i}" for i in range(len(numbers))]
            constants.extend(
                numpy_helper.from_array(np.asarray(a, np.float32), n)
                for a, n in zip(numbers, names, strict=True)
            )
            nodes.append(helper.make_node(operator, [*inputs, *names], [output], output, **attributes))
            inputs = [output]
        return inputs[0]

    mean, spread = (
        np.reshape(numbers[:channels], (-1, 1, 1)) for numbers in (preparation.mean, preparation.spread)
    )
    scaling: list[Node] = [("Mul", [white / spread], {}), ("Add", [-mean / spread], {})]
    outputs = {
        PICTURE: write(
            SCALING_NODE, scaling[: 2 if mean.any() else int(np.any(spread != white))], ["picture"]
        )
    }
    for index, layer in enumerate(network.layers):
        sources = network.sources(index)
        name = f"{index + 1}_{layer_name(network, index).lower().replace(' ', '_')}"
        outputs[index] = write(
            name, FORMS[type(layer)].write(layer, shapes[sources[0]]), [outputs[source] for source in sources]
        )
    last = len(network.layers) - 1
    ends = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shapes[i]])]
        for name, i in (("picture", PICTURE), (outputs[last], last))
    )
    graph = helper.make_graph(nodes, network.name or "network", next(ends), next(ends), constants)
    model = helper.make_model(
        graph,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="Convolution Playground",
    )
    model.doc_string = "Input: (batch, channels, rows, columns), with pixels from 0 to 1."
    if preparation.drawing != "plain":
        model.doc_string += (
            " Give it a light drawing on black"
            + ", cropped and centred as in MNIST" * (preparation.drawing == "centred")
            + "."
        )
    metadata = {
        CLASSES_KEY: json.dumps(network.classes),
        PREPARATION_KEY: msgspec.json.encode(preparation).decode(),
        SIDES_KEY: msgspec.json.encode(network.sides).decode(),
    }
    helper.set_model_props(model, metadata | ({"untrained": "true"} if network.untrained else {}))
    with writing(path) as file:
        file.write(model.SerializeToString())
