"""How well a digit network reads pen strokes: python -m tests.benchmarks.handwriting PEN_DIGITS.npz [NETWORK]

The file holds the UCI Pen-Based Recognition of Handwritten Digits set (Alpaydin and Alimoglu) as arrays:
`points` (x, y in 0…500, y up), `stroke_start`, `digit_start` and `labels`. It is for measuring only.
Choose among networks by its first half, so that the second half stays a fair test.
"""

import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from playground import Picture, load_network
from playground.datasets import load_data
from playground.scene.edits.picture_edits import paint
from tests.paper_photos import KINDS, photo


def with_the_brush(strokes, side=56, brush=2):
    """On the grid that `digits` opens with, by the app's own brush, neither moved nor enlarged."""
    picture = Picture(np.zeros((side, side)))
    for stroke in strokes:
        picture = paint(picture, (stroke[:, ::-1] * side / 501).astype(int).tolist(), 9, brush)
    return picture


def with_a_thin_pen(strokes):
    page = Image.new("L", (750, 750), 255)
    for stroke in strokes:
        ImageDraw.Draw(page).line((np.concatenate([stroke[:1], stroke]) * 1.5).ravel().tolist(), 30, 2)
    return Picture(np.asarray(page), 255)


def photographed(kind, count=40):
    """Pictures and labels. Along the rules, only 1s and 7s."""
    rng = np.random.default_rng([2, list(KINDS).index(kind)])
    suitable = np.isin(stored["labels"], (1, 7) if kind == "along the rules" else range(10))
    chosen = rng.choice(np.flatnonzero(suitable), count, replace=False)
    return (photo(fitted(digits[index]), kind, rng) for index in chosen), stored["labels"][chosen]


def fitted(strokes):
    points = np.concatenate(strokes)
    return [(stroke - points.min(axis=0)) / np.ptp(points, axis=0).max() for stroke in strokes]


def report(name, network, pictures, labels):
    right = np.array([network.run(picture).probabilities.argmax() for picture in pictures]) == labels
    second_half = right[len(right) // 2 :]
    print(f"{name:34}{right.mean():7.2%} of {len(labels):<6}{second_half.mean():7.2%} of the second half")


stored = dict(np.load(sys.argv[1]))
paths = [stored["points"][a:b] * [1, -1] + [0, 500] for a, b in pairwise(stored["stroke_start"])]
digits = [paths[a:b] for a, b in pairwise(stored["digit_start"])]
reader, mnist = load_network((sys.argv[2:] or ["digits"])[0]), load_data("digits")
unprepared = replace(reader, preparation=replace(reader.preparation, drawing="plain"))
report("MNIST, held out", reader, map(mnist.picture, mnist.held_out), mnist.labels[mnist.held_out])
report("the app's brush", reader, map(with_the_brush, digits), stored["labels"])
report("the same brush on a 28×28 grid", reader, (with_the_brush(d, 28) for d in digits), stored["labels"])
report("a brush of 1 on a 28×28 grid", reader, (with_the_brush(d, 28, 1) for d in digits), stored["labels"])
report("a thin dark pen", reader, map(with_a_thin_pen, digits), stored["labels"])
report("the brush, with no preparation", unprepared, map(with_the_brush, digits), stored["labels"])
for kind in KINDS:
    report(f"made-up photos: {kind}", reader, *photographed(kind))
