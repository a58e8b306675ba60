"""One training step, written out for one weight."""

from playground.nn.arrays import Cell
from playground.scene.explain.sums import Line, term
from playground.scene.numbers import show, value_as_written
from playground.training.run import Update

_DIGITS = 5
_DIRECTIONS = {
    "plain": ("gradient", ""),
    "momentum": ("velocity", "Momentum steps along the velocity: the gradient plus 0.9 × the last velocity."),
    "adam": (
        "direction",
        "Adam's direction is the average gradient of recent batches ÷ its usual size, "
        "so it may go against this one.",
    ),
}


def step_in_words(step: Update, weight: Cell) -> tuple[str, Line, str] | None:
    """The rule, the rule with its numbers, and what they mean. None if that weight did not take part."""
    layer, cell = weight[0], weight[1:]
    if (layer, "weight") not in step.gradients:
        return None
    old, new = (float(network.weighted[layer].weight[cell]) for network in (step.before, step.after))
    gradient, direction = (
        float(numbers[layer, "weight"][cell]) for numbers in (step.gradients, step.directions)
    )
    texts = [show(value, _DIGITS) for value in (old, step.rate, direction, new)]
    a, rate, b, result = map(value_as_written, texts)
    line = Line(
        f"{texts[0]} − {texts[1]} × {term(texts[2])}", "=" if a - rate * b == result else "≈", texts[3]
    )
    name, how = _DIRECTIONS[step.method]
    effect = "not change" if not gradient else "raise" if gradient > 0 else "lower"
    meaning = f"The gradient is {show(gradient, _DIGITS)}: a larger weight would {effect} the batch's loss."
    return f"old value − rate × {name} = new value", line, f"{meaning} {how}".strip()
