"""`shapes` names filled shapes and outlines that it was not fitted to."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from playground import Picture, load_network, load_picture
from playground.datasets import load_data
from playground.datasets.drawn.shapes import SHAPES, draw_filled, draw_outline
from tests.drawn_shapes import pillow_shape


def named(picture):
    network = load_network("shapes")
    return network.classes[network.run(picture).probabilities.argmax()]


def test_a_filled_upright_triangle_is_a_triangle():
    rows, columns = np.indices((24, 24))
    inside = (rows < 20) & (abs(columns - 11.5) <= (rows - 3) / 2)
    assert load_network("shapes").run(Picture(9 * inside, 9)).probabilities[1] > 0.9


@pytest.mark.parametrize("filled", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_drawing_programs_shapes_are_named_at_any_size_and_place(shape, filled):
    rng = np.random.default_rng(1)
    pages = [(24, 24), (32, 48), (100, 70)] * 40
    assert [named(pillow_shape(shape, filled, page, rng)) for page in pages].count(shape) >= 0.95 * len(pages)


@pytest.mark.parametrize("arm", range(2, 21))
def test_a_cross_of_five_squares_is_no_square(arm):
    assert (
        named(Picture(np.pad(np.kron([[0, 9, 0], [9, 9, 9], [0, 9, 0]], np.ones((arm, arm))), 3))) == "cross"
    )


@pytest.mark.parametrize("draw", [draw_filled, draw_outline])
def test_the_brushs_shapes_are_named(draw):
    rng = np.random.default_rng(2)
    assert np.mean([named(draw(shape, 24, rng)) == shape for shape in SHAPES * 100]) >= 0.97


@pytest.mark.parametrize("suffix", ["png", "jpg"])
@pytest.mark.parametrize("filled", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_small_coloured_shape_anywhere_in_a_large_image_is_named(shape, filled, suffix, tmp_path):
    drawn = pillow_shape(shape, filled, (200, 200), np.random.default_rng(3), smallest=0.6)
    image = Image.new("RGB", (800, 600), "white")
    ImageDraw.Draw(image).bitmap((10, 380), Image.fromarray(drawn.values[0].astype(np.uint8)), "firebrick")
    image.save(tmp_path / f"shape.{suffix}")
    assert named(load_picture(tmp_path / f"shape.{suffix}")) == shape


def test_the_data_set_holds_filled_shapes_and_outlines():
    data = load_data("shapes")
    solid = []
    for index in np.flatnonzero(data.labels == SHAPES.index("circle"))[:100]:
        ink = data.picture(index).values[0]
        solid.append(ink[tuple(np.argwhere(ink).mean(axis=0).round().astype(int))] > 0)
    assert 35 <= sum(solid) <= 65
