"""Finding the writing: photos of ruled and shadowed paper, and drawings that must be left alone."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from playground import Picture, load_network
from playground.datasets.drawn.handwriting import strokes_of
from playground.nn.prepare.ink import centre_drawing, find_ink
from playground.nn.prepare.neighbours import blurred, filled_in, largest_near, pieces
from playground.scene.edits.picture_edits import paint
from playground.scene.explain.remarks import is_nothing_drawn
from tests.paper_photos import KINDS, photo

SEVEN = [np.array([(0, 0), (0.6, 0), (0.2, 1)])]


@pytest.fixture(scope="module")
def digits():
    return load_network("digits")


def answer(network, picture):
    trace = network.run(picture)
    return None if is_nothing_drawn(trace) else trace.probabilities.argmax()


def page(strokes, paper=(222, 218, 205), ink=(125, 125, 128), rows=(), columns=(), rule=(130, 160, 205)):
    """A flat sheet of 600×800, with a digit 260 high whose top left is at row 170, column 330."""
    sheet = Image.new("RGB", (800, 600), paper)
    pen = ImageDraw.Draw(sheet)
    for row in rows:
        pen.line((0, row, 800, row), rule, 3)
    for column in columns:
        pen.line((column, 0, column, 600), rule, 3)
    for stroke in strokes:
        pen.line((stroke * 260 + (330, 170)).ravel().tolist(), ink, 8, "curve")
    return np.asarray(sheet, np.float32).transpose(2, 0, 1)


def grainy(values):
    return Picture((values + np.random.default_rng(0).normal(0, 3, values.shape[1:])).clip(0, 255), 255)


def hand_shadow():
    down, across = np.ogrid[:600, :800]
    return 1 - 0.4 / (1 + np.exp((np.hypot(down - 560, across - 650) - 240) / 8))


@pytest.mark.parametrize(
    ("paper", "light", "step"),
    [
        ({"columns": [90], "rule": (210, 90, 95), "ink": (40, 45, 95)}, 1, "ruled lines removed"),
        ({"rows": range(45, 600, 130)}, 1, "ruled lines removed"),
        ({"rows": range(5, 600, 60), "rule": (50, 50, 50)}, 1, "ruled lines removed"),
        ({"rows": range(5, 600, 45), "columns": range(5, 800, 45)}, 1, "ruled lines removed"),
        (
            {"rows": [*range(90, 102), *range(300, 312), *range(510, 522)], "ink": (40, 45, 95)},
            1,
            "ruled lines removed",
        ),
        ({}, hand_shadow(), "shadows evened out"),
    ],
    ids=["margin", "lined", "dark rules", "squared", "close up", "shadow"],
)
def test_every_digit_is_read_on_school_paper(digits, paper, light, step):
    rng = np.random.default_rng(3)
    traces = [digits.run(grainy(page(strokes_of(digit, rng), **paper) * light)) for digit in range(10)]
    assert [trace.probabilities.argmax() for trace in traces] == list(range(10))
    assert all(step in trace.prepared.steps for trace in traces)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "small"])
def test_varied_photos_are_read(digits, kind):
    rng = np.random.default_rng([4, list(KINDS).index(kind)])
    written = [1, 7] * 3 if kind == "along the rules" else rng.permutation(10)[:6]
    right = [answer(digits, photo(strokes_of(digit, rng), kind, rng, [560])) == digit for digit in written]
    assert sum(right) >= 5


def test_small_digits_in_photos_are_read(digits):
    """More photos than of other kinds: faint pencil on close squares is often lost, so six are a lottery."""
    rng, written = np.random.default_rng([4, list(KINDS).index("small")]), list(range(10)) * 3
    right = [answer(digits, photo(strokes_of(digit, rng), "small", rng, [560])) == digit for digit in written]
    assert sum(right) >= 25


@pytest.mark.parametrize("kind", ["plain", "margin", "dark squares", "dotted", "tilted", "holes and specks"])
def test_a_blank_page_says_that_nothing_is_drawn(digits, kind):
    assert answer(digits, photo(None, kind, np.random.default_rng(5), [640])) is None


def test_the_ink_of_a_large_photo_is_found_where_it_is():
    lined = page(SEVEN, rows=range(20, 600, 70)) * hand_shadow()
    found = find_ink(grainy(lined).values.repeat(2, axis=1).repeat(2, axis=2), 255).values[0] > 100
    written = (page(SEVEN)[0] < 200).repeat(2, axis=0).repeat(2, axis=1)
    assert found[written].mean() > 0.8
    assert not found[ndimage.distance_transform_cdt(~written) > 12].any()


def test_a_stroke_that_lies_on_a_rule_is_kept(digits):
    squares = {"rows": range(10, 600, 40), "columns": range(10, 800, 40)}
    assert answer(digits, grainy(page(SEVEN, **squares))) == 7
    assert answer(digits, grainy(page([np.array([(0, 0), (0, 1)])], **squares))) == 1


def test_a_scan_whose_rules_stop_short_of_its_edge(digits):
    def scan(strokes):
        ruled = page(strokes, (255, 255, 255), rows=range(30, 600, 50))
        return Picture(np.pad(ruled, ((0, 0), (40, 40), (60, 60)), constant_values=255), 255)

    assert answer(digits, scan(SEVEN)) == 7
    assert answer(digits, scan([])) is None


@pytest.mark.parametrize(("paper", "ink"), [(0, 9), (9, 0)])
def test_a_drawn_cross_from_edge_to_edge_is_no_rule(paper, ink):
    cross = np.zeros((1, 200, 200), bool)
    cross[:, 99:102] = cross[:, :, 99:102] = True
    assert np.array_equal(find_ink(np.where(cross, ink, paper).astype(np.float32), 9).values, cross * 9)


@pytest.mark.parametrize("radius", [45, 100])
def test_a_solid_shape_is_no_shadow(radius):
    down, across = np.ogrid[:300, :400]
    disc = np.hypot(down - 150, across - 200) < radius
    found = find_ink(grainy(np.where(disc, 30, 220)[None]).values, 255).values[0] > 128
    assert (found != disc).sum() < 0.1 * disc.sum()


@pytest.mark.parametrize("size", [(64, 64), (65, 2048), (2048, 64), (97, 601)])
@pytest.mark.parametrize("scale", [1, 255, -255, 1e30])
def test_any_numbers_give_ink_between_black_and_white(size, scale):
    values = np.random.default_rng(7).random((3, *size), np.float32) * np.float32(scale)
    ink = find_ink(values, 255).values
    assert ink.shape == (1, *size)
    assert 0 <= ink.min() <= ink.max() <= 255


@pytest.mark.parametrize("brush", [1, 2])
def test_small_digits_on_a_28_grid_are_read(digits, brush):
    rng, right = np.random.default_rng(8), []
    for digit in list(range(10)) * 40:
        picture, side, corner = Picture(np.zeros((28, 28))), rng.uniform(7, 12), rng.uniform(2, 14, 2)
        for stroke in strokes_of(digit, rng):
            picture = paint(picture, (stroke[:, ::-1] * side + corner).astype(int).tolist(), 9, brush)
        right.append(answer(digits, picture) == digit)
    assert np.mean(right) >= 0.95


def test_a_small_drawing_is_enlarged_without_stairs():
    slope = paint(Picture(np.zeros((28, 28))), [(10, 10), (14, 14)], 9)
    centred = centre_drawing(slope.values, 9, (28, 28))[0][0]
    rows = centred[centred.any(axis=1)][2:-2]
    middles = rows @ np.arange(28) / rows.sum(axis=1)
    assert np.allclose(np.diff(middles), 1, atol=0.6)  # stairs would give 0, 0, 0, 4


def test_the_neighbour_tools_agree_with_scipy():
    grid = np.random.default_rng(6).random((40, 53), np.float32)
    assert np.array_equal(largest_near(grid, 2, 5), ndimage.maximum_filter(grid, (5, 11), mode="nearest"))
    assert np.array_equal(filled_in(grid, 3), ndimage.grey_closing(np.pad(grid, 6, "edge"), 7)[6:-6, 6:-6])
    kernel = np.outer([1, 2, 1], [1, 2, 1]) / 16
    assert np.allclose(blurred(grid), ndimage.convolve(grid, kernel, mode="nearest"))
    for marked in (grid > 0.4, grid > 0.7):
        assert np.array_equal(pieces(marked) + 1, ndimage.label(marked)[0][marked])
