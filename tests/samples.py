"""Random networks and small hand-made ones."""

import numpy as np

from playground import Picture
from playground.nn.layers.activation import Activation
from playground.nn.layers.add import Add
from playground.nn.layers.conv import Conv
from playground.nn.layers.dense import Dense
from playground.nn.layers.flatten import Flatten
from playground.nn.layers.global_pool import GlobalPool
from playground.nn.layers.pool import Pool
from playground.nn.layers.relu import ReLU
from playground.nn.layers.rescale import Rescale
from playground.nn.layers.share import Share
from playground.nn.layers.softmax import Softmax
from playground.nn.network import Network
from playground.nn.prepare.preparation import Preparation
from playground.nn.weighted import random_weights

VERTICAL_EDGE = [[-1, 0, 1]] * 3


def one_filter(kernel, bias=0, **settings):
    return Conv(weight=[[kernel]], bias=[bias], **settings)


def run(values, *layers):
    return Network(layers).run(Picture(values))


def pair(rng, low, high):
    return tuple(rng.integers(low, high + 1, 2).tolist())


def plain_network(side, stages, filters, channels=3, pad=0):
    """`stages` spells the layers before flatten, dense and softmax: "crp" is convolution, ReLU, pool."""
    rng, layers, shape = np.random.default_rng(0), [], (channels, side, side)
    for letter in stages:
        weight = random_weights((filters, shape[0], 3, 3), rng)
        layers.append(
            {"c": Conv(weight=weight, bias=np.zeros(filters), padding=(pad,) * 4), "r": ReLU(), "p": Pool()}[
                letter
            ]
        )
        shape = layers[-1].output_shape(shape)
    dense = Dense(weight=random_weights((10, int(np.prod(shape))), rng), bias=np.zeros(10))
    preparation = Preparation(channels, (side, side), 1)
    return Network(
        (*layers, Flatten(), dense, Softmax()), tuple("0123456789"), "test", preparation, untrained=True
    )


def random_conv(rng, channels):
    filters = int(rng.integers(1, 5))
    return Conv(
        weight=rng.normal(size=(filters, channels, *pair(rng, 1, 4))),
        bias=rng.normal(size=filters),
        stride=pair(rng, 1, 2),
        padding=pair(rng, 0, 2) + pair(rng, 0, 2),
        dilation=pair(rng, 1, 2),
    )


def unusual_network(seed):
    """With all that only other people's networks have: groups, a skip connection, padded pools and so on."""
    rng = np.random.default_rng(seed)
    picture = Picture(rng.random((3, *pair(rng, 9, 16))) * 255, 255)

    def conv(filters, channels, size, **settings):
        return Conv(
            weight=random_weights((filters, channels, *size), rng), bias=rng.normal(size=filters), **settings
        )

    def activation():
        return Activation(
            function=str(rng.choice(["leaky-relu", "clip", "sigmoid", "tanh"])), slope=0.1, low=-0.5, high=1
        )

    groups, size = int(rng.choice([2, 4])), pair(rng, 2, 3)
    layers = [
        conv(4, 3, pair(rng, 1, 3), switched_off=frozenset({1})),
        activation(),
        conv(4, 4 // groups, (3, 3), groups=groups, padding=(1, 1, 1, 1)),
        Add(inputs=(2, 1)),
        Rescale(scale=rng.normal(size=4), shift=rng.normal(size=4)),
        Pool(
            mode=str(rng.choice(["max", "average"])),
            size=size,
            stride=pair(rng, 1, 3),
            padding=pair(rng, 0, 1) + pair(rng, 0, 1),
            rounds_up=bool(rng.integers(2)),
            counts_padding=bool(rng.integers(2)),
        ),
        activation(),
        GlobalPool(),
        Dense(weight=rng.normal(size=(3, 4)), bias=rng.normal(size=3)),
        Softmax(),
    ]
    preparation = Preparation(3, picture.size, 1, mean=(0.4, 0.5, 0.6), spread=(0.2, 0.3, 0.4))
    return Network(tuple(layers), ("a, b", "ü", "c"), preparation=preparation), picture


def random_network(seed, side=(8, 20)):
    """A network of every kind of layer, and a picture that it fits."""
    rng = np.random.default_rng(seed)
    picture = Picture(rng.normal(size=(rng.choice([1, 3]), *pair(rng, *side))))
    layers, shape = [], picture.values.shape

    def add(layer):
        nonlocal shape
        window = layer.window_on(shape) if len(shape) == 3 else None
        if window is None or window.fits(*shape[1:]):
            layers.append(layer)
            shape = layer.output_shape(shape)

    for _ in range(rng.integers(1, 4)):
        add(random_conv(rng, shape[0]))
        if rng.random() < 0.7:
            add(ReLU())
        if rng.random() < 0.6:
            add(Pool(mode=str(rng.choice(["max", "average"])), size=pair(rng, 1, 3), stride=pair(rng, 1, 3)))
    add([Flatten(), GlobalPool(mode="max"), GlobalPool(mode="average")][rng.integers(3)])
    if rng.random() < 0.3:
        add(Share())
    add(Dense(weight=rng.normal(size=(3, shape[0])) / shape[0] ** 0.5, bias=rng.normal(size=3)))
    return Network((*layers, Softmax()), ("a", "b", "c")), picture
