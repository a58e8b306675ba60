"""Plain words to go with the network's answer."""

from playground.nn.activation import ReLU
from playground.nn.head import Flatten
from playground.nn.network import Trace
from playground.nn.pool import GlobalPool
from playground.scene.stages import Stage, stages

NOTHING_DRAWN = "Nothing is drawn."


def route(trace: Trace, stage: Stage) -> str:
    """What lies between a stage and the softmax, so that no layer is hidden."""
    rest = trace.network.layers[stage.last + 1 : -1]
    later = f"The answer comes {len(rest) + 1} layers later."
    if (
        not rest
        or stage != stages(trace.network)[-1]
        or sum(layer.parameter_count > 0 for layer in rest) != 1
    ):
        return later
    if isinstance(rest[0], GlobalPool):
        summary = "average" if rest[0].mode == "average" else "largest value"
        return f"Each class weighs the {summary} of every map."
    if isinstance(rest[0], Flatten):
        return "Each class weighs every cell of every map."
    return later


def preparation_in_words(trace: Trace) -> str:
    return f"For the network: {', '.join(trace.prepared.steps)}." if trace.prepared.steps else ""


def doubt(trace: Trace) -> str:
    """Why the answer should not be believed, where the run itself shows it."""
    if trace.network.untrained and trace.network.partly_trained:
        return "Untrained: some weights are random, so these mean nothing yet."
    if trace.network.untrained:
        return "Untrained: the weights are random, so these mean nothing yet."
    if trace.network.preparation.drawing != "as it is" and not trace.prepared.values.any():
        return NOTHING_DRAWN
    stage, *deeper = stages(trace.network)
    if deeper or stage.relu is None or not isinstance(trace.network.layers[stage.relu], ReLU):
        return ""
    found = trace.outputs[stage.relu]
    if found[0].size > 64 * 64:
        return ""
    if not found.any():
        return "No filter finds anything, so the picture gives no evidence."
    if stage.pool is not None and not trace.outputs[stage.pool].any():
        return "All the evidence lies in cells that pooling drops. Move the picture up or left."
    return ""
