"""Why this answer? Grad-CAM: where the last maps speak for a class."""

import numpy as np

from playground.nn.base import Array
from playground.nn.layer import PICTURE
from playground.nn.network import Trace
from playground.nn.pool import Pool
from playground.nn.training import chain_rule
from playground.scene.labels import scores_layer


def heat_map(trace: Trace, index: int, stretch: bool = True) -> Array | None:
    """(rows, columns) over the prepared picture; if stretched, from 0 to 1.

    Each map is weighed by how much raising it would raise the class's score; what speaks against is dropped.
    """
    network, scores = trace.network, scores_layer(trace.network)
    spatial = [i for i, output in enumerate(trace.outputs) if output.ndim == 3 and output[0].size > 1]
    layer = next((i for i in reversed(spatial) if not isinstance(network.layers[i], Pool)), None)
    if scores is None or layer is None:
        return None
    outputs = {i: trace.output(i)[..., None] for i in range(PICTURE, len(trace.outputs))}
    wanted = np.zeros_like(outputs[scores])
    wanted[index] = 1
    with np.errstate(all="ignore"):
        gradient = chain_rule(network, outputs, {scores: wanted}, stop=layer)[1]
        heat = np.tensordot(gradient.mean(axis=(1, 2, 3)), trace.outputs[layer], 1).clip(0, None)
        heat /= heat.max() if stretch else 1
    return np.asarray(np.nan_to_num(heat), np.float32)
