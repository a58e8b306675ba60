"""Every explanation, worked out again from its own fields, equals the cell that it explains."""

import numpy as np
import pytest
from scipy import special

from playground import PlaygroundError
from playground.nn import explain
from tests.samples import random_network, unusual_network


def worked_out(cell, source, channel):
    match cell:
        case explain.WindowSum():
            for m, row in enumerate(cell.rows):
                for n, column in enumerate(cell.columns):
                    inside = 0 <= row < source.shape[1] and 0 <= column < source.shape[2]
                    assert (
                        cell.inputs[:, m, n] == (source[cell.channels, row, column] if inside else 0)
                    ).all()
            return ((cell.inputs * cell.weights).sum() + cell.bias) * (not cell.switched_off)
        case explain.WeightedSum():
            assert (cell.inputs == source).all()
            return cell.inputs @ cell.weights + cell.bias
        case explain.Pooled():
            assert (cell.block == source[channel][np.ix_(cell.rows, cell.columns)]).all()
            return cell.block[cell.winner] if cell.mode == "max" else cell.block.sum() / cell.divisor
        case explain.Formula():  # from the line that the user reads
            functions = {"sigmoid": special.expit, "tanh": np.tanh}
            written = cell.written.replace(":term", "").format(*(f"({n!r})" for n in cell.numbers))
            return eval(written.replace("×", "*"), functions)
        case explain.Copied():
            return source[cell.source]
        case explain.ShareOfTotal():
            return cell.parts[cell.index] / (cell.total or 1)
        case explain.Probability():
            assert cell.exponentials / cell.exponentials.sum() == pytest.approx(
                special.softmax(source), abs=1e-6
            )
            return cell.exponentials[cell.index] / cell.exponentials.sum()


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("make", [random_network, unusual_network])
def test_explanations_equal_their_cells(make, seed):
    network, picture = make(seed)
    trace, rng = network.run(picture), np.random.default_rng(seed)
    for layer, output in enumerate(trace.outputs):
        corners = [tuple(0 for _ in output.shape), tuple(n - 1 for n in output.shape)]
        for cell in corners + [tuple(rng.integers(output.shape).tolist()) for _ in range(8)]:
            explanation = trace.explain(layer, cell)
            assert explanation.result == output[cell]
            assert worked_out(explanation, trace.input(layer), cell[0]) == pytest.approx(
                output[cell], rel=1e-3, abs=1e-3
            )


def test_a_cell_that_does_not_exist_is_refused():
    network, picture = random_network(0)
    with pytest.raises(PlaygroundError, match="no cell"):
        network.run(picture).explain(0, (0, 99, 0))
