"""Every gradient, held to finite differences in float64."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from playground.nn.activation import Activation, ReLU
from playground.nn.arithmetic import Add, Rescale
from playground.nn.conv import Conv
from playground.nn.head import Dense, Flatten, Share, Softmax
from playground.nn.network import LAYER_KINDS
from playground.nn.pool import GlobalPool, Pool
from playground.nn.training import Optimiser, Pass, cross_entropy
from tests.samples import pair, plain_network, random_conv, random_network

MAPS, LIST = (2, 8, 9), (5,)
CASES = [
    (lambda rng: random_conv(rng, 2), MAPS),
    (lambda rng: replace(random_conv(rng, 2), switched_off=frozenset({0})), MAPS),
    (lambda rng: ReLU(), MAPS),
    (lambda rng: Pool(size=pair(rng, 1, 3), stride=pair(rng, 1, 3)), MAPS),
    (lambda rng: Pool(mode="average", size=pair(rng, 1, 3), stride=pair(rng, 1, 3)), MAPS),
    (lambda rng: GlobalPool(mode="max"), MAPS),
    (lambda rng: GlobalPool(mode="average"), MAPS),
    (lambda rng: Pool(size=(3, 3), padding=(1, 0, 2, 1), rounds_up=True), MAPS),
    (
        lambda rng: Pool(mode="average", size=(3, 2), padding=(1, 1, 0, 1), dilation=(1, 2), rounds_up=True),
        MAPS,
    ),
    (lambda rng: Conv(weight=rng.normal(size=(4, 1, 2, 3)), bias=rng.normal(size=4), groups=2), MAPS),
    *(
        (lambda rng, name=name: Activation(function=name, slope=0.2, low=-0.5, high=0.7), MAPS)
        for name in ("leaky ReLU", "clip", "sigmoid", "tanh")
    ),
    (lambda rng: Add(), MAPS),
    (lambda rng: Rescale(scale=rng.normal(size=2), shift=rng.normal(size=2)), MAPS),
    (lambda rng: Flatten(), MAPS),
    (lambda rng: Share(), LIST),
    (lambda rng: Dense(weight=rng.normal(size=(3, 5)), bias=rng.normal(size=3)), LIST),
    (lambda rng: Softmax(), LIST),
]


def slope(loss, direction, step):
    return (loss(step * direction) - loss(-step * direction)) / (2 * step)


def test_every_kind_of_layer_has_a_case():
    assert {make(np.random.default_rng(0)).kind for make, _ in CASES} == set(LAYER_KINDS)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("make", "shape"), CASES)
def test_a_layers_gradients(make, shape, seed):
    rng = np.random.default_rng(seed)
    layer = make(rng)
    xs = list(rng.normal(size=(layer.input_count, *shape, 3)))
    y = layer.forward(*xs)
    dy = rng.normal(size=y.shape)

    def with_input(which, by):
        return (layer.forward(*(x + by * (i == which) for i, x in enumerate(xs))) * dy).sum()

    def with_weights(name, by):
        return (replace(layer, **{name: getattr(layer, name) + by}).forward(*xs) * dy).sum()

    for which, dx in enumerate(layer.backward(dy, y, *xs)):
        way = rng.normal(size=dx.shape)
        assert (dx * way).sum() == pytest.approx(
            slope(partial(with_input, which), way, 1e-7), rel=1e-4, abs=1e-5
        )
    for name, gradient in layer.gradients(dy, *xs).items():
        way = rng.normal(size=gradient.shape)
        assert (gradient * way).sum() == pytest.approx(
            slope(partial(with_weights, name), way, 1), rel=1e-3, abs=1e-3
        )


def test_of_a_tie_only_the_winner_gets_the_gradient():
    x, layer = np.ones((1, 2, 2, 1), np.float32), Pool()
    assert layer.backward(np.ones((1, 1, 1, 1), np.float32), layer.forward(x), x)[0].ravel().tolist() == [
        1,
        0,
        0,
        0,
    ]


def test_cross_entropy():
    rng, labels = np.random.default_rng(0), np.array([0, 2, 1, 1])
    scores, way = rng.normal(size=(2, 3, 4)) * [[[300]], [[1]]]
    loss, gradient = cross_entropy(scores, labels)
    assert loss == pytest.approx(-special.log_softmax(scores, axis=0)[labels, range(4)].mean())
    assert (gradient * way).sum() == pytest.approx(
        slope(lambda by: cross_entropy(scores + by, labels)[0], way, 1e-5), rel=1e-5
    )


@pytest.mark.parametrize("seed", range(25))
def test_the_chain_rule_through_a_whole_network(seed):
    network, picture = random_network(seed)
    rng, labels = np.random.default_rng(seed), np.array([0, 2, 1])
    batch = rng.normal(size=(*picture.values.shape, 3))
    forward = Pass(network, batch)
    for (index, name), gradient in forward.backpropagate(cross_entropy(forward.scores, labels)[1]).items():
        layer = network.layers[index]
        cell = np.unravel_index(np.abs(gradient).argmax(), gradient.shape)
        losses, values = [], []
        for step in (-1e-5, 1e-5):
            numbers = getattr(layer, name).copy()
            numbers[cell] += step
            values.append(float(numbers[cell]))
            losses.append(
                cross_entropy(
                    Pass(network.with_layer(index, replace(layer, **{name: numbers})), batch).scores, labels
                )[0]
            )
        assert gradient[cell] == pytest.approx(np.diff(losses)[0] / np.diff(values)[0], rel=2e-3, abs=1e-6)


@pytest.mark.parametrize(("side", "pad"), [(12, 0), (13, 0), (11, 1), (28, 2)])
def test_the_fused_stage_changes_no_result(side, pad):
    network, rng, labels = plain_network(side, "crpcrp", 5, pad=pad), np.random.default_rng(0), np.arange(6)
    network = network.with_layer(0, replace(network.layers[0], bias=np.full(5, 0.3)))
    batch = rng.random((3, side, side, 6), np.float32)
    batch[:, :6] = 0  # a flat area, where every block is a tie
    plain, fused = Pass(network, batch, fuse=False), Pass(network, batch)
    assert_allclose(fused.scores, plain.scores, atol=1e-4)
    expected, got = (way.backpropagate(cross_entropy(way.scores, labels)[1]) for way in (plain, fused))
    assert expected.keys() == got.keys()
    for key in expected:
        assert_allclose(got[key], expected[key], atol=1e-4)


@pytest.mark.parametrize(
    ("method", "expected"), [("plain", [2, -1]), ("momentum", [2, 0.8]), ("adam", [1, 0.26634])]
)
def test_optimisers_against_steps_worked_by_hand(method, expected):
    optimiser, got = Optimiser(method), []
    for gradient in (2, -1):
        directions, optimiser = optimiser.directions({(0, "weight"): np.float32([gradient])})
        got.append(directions[0, "weight"].item())
    assert got == pytest.approx(expected, rel=1e-3)
