import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from playground import Picture, PlaygroundError, conv2d, max_pool2d
from playground.nn.fast import quick
from playground.nn.fast.buffers import empty
from playground.nn.layers.pool import Pool
from playground.nn.layers.softmax import Softmax
from tests import references
from tests.samples import VERTICAL_EDGE, one_filter, pair, random_network, run


@pytest.mark.parametrize("seed", range(120))
def test_conv2d_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    # Every third case is wide enough for the row-by-row product.
    x = rng.normal(
        size=(rng.integers(1, 4), rng.integers(13, 20), rng.integers(13, 20) + 600 * (seed % 3 == 0))
    )
    weight = rng.normal(size=(rng.integers(1, 5), len(x), *pair(rng, 1, 5)))
    bias = rng.normal(size=len(weight))
    settings = pair(rng, 1, 1 + seed % 4), pair(rng, 0, 3), pair(rng, 1, 1 + seed % 5 // 2)
    got = conv2d(x, weight, bias, *settings)
    assert got.dtype == np.float32
    assert_allclose(got, references.conv(x, weight, bias, *settings), atol=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_conv2d_agrees_with_scipy_on_the_middling_maps_of_real_networks(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(1 + seed % 2, 24, *pair(rng, 60, 70)))
    weight, bias = rng.normal(size=(2, 24, *pair(rng, 3, 4))), rng.normal(size=2)
    settings = pair(rng, 1, 2), pair(rng, 0, 3), pair(rng, 1, 2)
    expected = [references.conv(picture, weight, bias, *settings) for picture in x]
    assert_allclose(conv2d(x, weight, bias, *settings), expected, atol=1e-3)


@pytest.mark.parametrize("stride", [1, 2])
def test_a_photo_is_right_across_bands_and_threads(stride):
    rng = np.random.default_rng(0)
    x, weight = rng.integers(0, 256, (3, 701, 503)), rng.integers(-3, 4, (2, 3, 3, 3))
    got = conv2d(x, weight, [1, -2], stride)
    assert_array_equal(got, references.conv(x, weight, [1, -2], (stride, stride)))
    assert_array_equal(max_pool2d(x, 3, 2), references.pool(x, (3, 3), (2, 2), "max"))


@pytest.mark.parametrize("shape", [(1, 2, 9, 7), (40, 2, 9, 11), (2, 2, 300, 200)])
def test_a_batch_is_each_picture_in_turn(shape):
    rng = np.random.default_rng(1)
    x, weight = rng.normal(size=shape), rng.normal(size=(3, 2, 3, 2))
    assert_allclose(
        conv2d(x, weight, padding=1),
        [references.conv(p, weight, [0] * 3, padding=(1, 1)) for p in x],
        atol=1e-4,
    )
    assert_allclose(max_pool2d(x), [references.pool(p, (2, 2), (2, 2), "max") for p in x], atol=1e-6)


@pytest.mark.parametrize("seed", range(60))
def test_pooling_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rng.integers(1, 4), *pair(rng, 4, 15))).astype(np.float32)
    size, stride = pair(rng, 1, 4), pair(rng, 1, 4)
    assert_array_equal(max_pool2d(x, size, stride), references.pool(x, size, stride, "max"))
    average = quick(Pool(mode="average", size=size, stride=stride)).forward(x)
    assert_allclose(average, references.pool(x, size, stride, "average"), atol=1e-6)


def test_same_padding_keeps_the_size_and_puts_the_odd_cell_last():
    x = np.arange(1, 10).reshape(1, 3, 3)
    assert_array_equal(
        conv2d(x, np.ones((1, 1, 2, 2)), padding="same"), [[[12, 16, 9], [24, 28, 15], [15, 17, 9]]]
    )


@pytest.mark.parametrize("scores", [[1, 2, 3], [1e30, -1e30, 0], [3e38, -3e38], [-1000, -1001]])
def test_softmax_cannot_overflow(scores):
    assert_allclose(Softmax().forward(np.float32(scores)), special.softmax(np.float64(scores)), rtol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"stride": 0}, "stride must be 1 or more"),
        ({"stride": 1.5}, "whole number"),
        ({"padding": -1}, "padding must be 0 or more"),
        ({"padding": "full"}, "whole number"),
        ({"dilation": 3}, "does not fit"),
        ({"bias": [1, 2]}, "one a filter"),
        ({"weight": np.ones((3, 3))}, r"weight\[None, None\]"),
        ({"weight": np.ones((1, 2, 3, 3))}, "one slice for each channel"),
        ({"x": np.ones((5, 5))}, r"x\[None\]"),
        ({"x": "cat"}, "real numbers"),
        ({"x": [[[1, 2], [3]]]}, "equal length"),
    ],
)
def test_conv2d_names_the_mistake(arguments, cause):
    with pytest.raises(PlaygroundError, match=cause):
        conv2d(**{"x": np.ones((1, 5, 5)), "weight": np.ones((1, 1, 3, 3)), **arguments})


def test_weights_that_cancel_give_exactly_zero():
    trace = run(np.full((5, 5), 0.7), one_filter([[0.1, 0.2, -0.3]] * 3))
    assert not trace.outputs[0].any()


def test_a_small_difference_of_large_numbers_survives():
    assert run([[4_000_000, 0, 4_000_001]] * 3, one_filter(VERTICAL_EDGE)).outputs[0].item() in (2, 3, 4)


def test_overflow_is_refused_not_shown():
    with pytest.raises(PlaygroundError, match=r"beyond 3\.4e38"):
        run(np.full((3, 3), 1e30), one_filter([[1e30] * 3] * 3))
    with pytest.raises(PlaygroundError, match=r"beyond 3\.4e38"):
        run(np.full((2, 2), 3e38), Pool(mode="average"))


def test_a_run_reuses_the_layers_before_the_change():
    network, picture = random_network(3)
    first = network.run(picture)
    second = network.with_layer(len(network.layers) - 1, Softmax()).run(picture, first)
    assert [a is b for a, b in zip(first.outputs, second.outputs, strict=True)] == [True] * (
        len(network.layers) - 1
    ) + [False]
    assert network.run(Picture(picture.values), first).outputs[0] is not first.outputs[0]


def test_memory_is_reused_only_after_the_last_view_has_gone():
    view = empty((500, 500), np.dtype(np.float32))[3:5]
    others = [empty((500, 500), np.dtype(np.float32)) for _ in range(70)]
    assert not any(np.shares_memory(view, other) for other in others)


def test_a_picture_does_not_follow_the_array_it_was_made_from():
    values = np.zeros((1, 3, 3), np.float32)
    picture = Picture(values)
    values[...] = 5
    assert not picture.values.any()
    assert not picture.values.flags.writeable


@pytest.mark.parametrize(
    ("values", "white"),
    [([1, 2], 9), (np.ones((4, 4, 3)), 9), ([[np.nan]], 9), ([[1e39]], 9), ([[1]], 0), ([[1]], "9")],
)
def test_a_bad_picture_is_refused(values, white):
    with pytest.raises(PlaygroundError):
        Picture(values, white=white)
