"""Kernels whose reading depends on the language, or on the lines and signs around them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from playground import PlaygroundError
from playground.files.grids import format_grid, parse_grid

SOBEL, BINOMIAL = np.outer([1, 2, 1], [1, 0, -1]), np.outer([1, 2, 1], [1, 2, 1])
SMALL, HAAR = np.array([[1, 2], [3, 4]]), np.array([[1, 1], [1, -1]])
K = "k = np.array([[1, 2], [3, 4]])"
TEX_HAAR = r"\begin{bmatrix} 1 & 1 \\ 1 & -1 \end{bmatrix}"
TEX_SOBEL = r"\begin{bmatrix}+1&0&-1\\+2&0&-2\\+1&0&-1\end{bmatrix}"
WIKIPEDIA = rf"\mathbf {{G}} _{{x}}={{{TEX_SOBEL}}}*\mathbf {{A}} "

READ = [
    ("a = np.matrix([1,2,1])\nk = a.T*a", BINOMIAL),
    ("a = np.mat('1 2 1') / 4\nk = a.transpose() * a", BINOMIAL / 16),
    ("a = np.asmatrix(np.array([1, 2, 1]))\nk = np.transpose(a) * np.array([[1, 0, -1]])", SOBEL),
    ("k = np.matrix([[1, 2], [3, 4]])\nk = -k.T * k", -SMALL.T @ SMALL),
    ("k = np.matrix([[1, 2], [3, 4]])\nk *= k", SMALL @ SMALL),
    ("k = np.array(np.matrix([[1, 2], [3, 4]]))\nk = k * k", SMALL * SMALL),
    ("k = np.matrix([[1, 2], [3, 4]])\nk = np.multiply(k, k)", SMALL * SMALL),
    ("np.matrix([1, 2, 1]).T", [[1], [2], [1]]),
    ("a = np.array([1, 2, 1])\nk = a.T * a", [[1, 4, 1]]),
    ("from sympy import Matrix\nk = Matrix([1, 2, 1]) * Matrix([1, 0, -1]).T", SOBEL),
    ("a = [1 2 1];\nk = a' * a;", BINOMIAL),
    ("[1 2 1]' .* [1 0 -1]", SOBEL),
    ("a <- c(1, 2, 1)\nk <- a %*% t(c(1, 0, -1))", SOBEL),
    ("t(c(1, 2, 1))", [[1, 2, 1]]),
    ("matrix(c(1, 2, 1))", [[1], [2], [1]]),
    (f"{K}; k = k/sum(k)", SMALL / sum(SMALL)),
    (f"{K}; k = k/sum(sum(k))", SMALL / 10),
    (f"from numpy import *\n{K}\nk = k / sum(k)", SMALL / 10),
    ("k = np.array([1, 2, 1])\nk = k / sum(k)", [[0.25, 0.5, 0.25]]),
    ("k = [1 2 1]; k = k / sum(k)", [[0.25, 0.5, 0.25]]),
    ("k <- matrix(c(1, 3, 2, 4), 2)\nk <- k / sum(k)", SMALL / 10),
    ("0,-1;1,0", [[0, -1], [1, 0]]),
    ("0, 1; -1, 0", [[0, 1], [-1, 0]]),
    ("0.5,1;1,0.5", [[0.5, 1], [1, 0.5]]),
    ("0,25;0,5;0,25", [[0.25, 0.5, 0.25]]),
    ("0,1;1;0,1", [[0.1, 1, 0.1]]),
    (rf"\frac{{1}}{{\sqrt{{2}}}} {TEX_HAAR}", HAAR / 2**0.5),
    (rf"H = {{\frac {{1}}{{2{{\sqrt {{2}}}}}}}}{{{TEX_HAAR}}}", HAAR / 8**0.5),
    (rf"\sqrt{{\frac{{1}}{{2}}}} {TEX_HAAR}", HAAR / 2**0.5),
    (rf"\frac{{\sqrt2}}{{2+\sqrt{{2^{{2}}}}}} {TEX_HAAR}", HAAR * 2**0.5 / 4),
    (rf"{{1 \over 2\sqrt 2}} {TEX_HAAR}", HAAR / 8**0.5),
    (r"\begin{pmatrix} \frac{1}{\sqrt{2}} & -\frac{1}{\sqrt{2}} \end{pmatrix}", HAAR[1:] / 2**0.5),
    (r"\begin{bmatrix} 1 & 2 \newline 3 & 4 \newline \end{bmatrix}", SMALL),
    (r"\begin{tabular}{cc} 1 & 2\tabularnewline 3 & 4\end{tabular}", SMALL),
    (r"1 & 2 \newline 3 & 4", SMALL),
    (WIKIPEDIA, SOBEL),
    (rf"{{\displaystyle {WIKIPEDIA}}}", SOBEL),
    (rf"G_x = {TEX_SOBEL} \ast I(x, y)", SOBEL),
    (rf"G = I * \frac{{1}}{{8}} {TEX_SOBEL}", SOBEL / 8),
    ("1 2 1\n2 4 2 / 16\n1 2 1", BINOMIAL / 16),
    ("Blur\n1 2 1\n2 4 2  × 1/16\n1 2 1", BINOMIAL / 16),
    ("1 2 1\n2 4 2\n1 2 1 /16", BINOMIAL / 16),
    ("1\t2\t1\n2\t4\t2\t/16\n1\t2\t1", BINOMIAL / 16),
    ("1,2,1\n2,4,2,1/16\n1,2,1", BINOMIAL / 16),
    ("1 2 1\n0.0625 * 2 4 2\n1 2 1", BINOMIAL / 16),
    ("1 2\n3 4/5", [[1, 2], [3, 0.8]]),
    (f"{K}\ntotal = k.sum()", SMALL),
    (f"{K}\ntotal = k.sum()\nk = k / total", SMALL / 10),
    (f"{K}\nh, w = k.shape\nprint('sum', k.sum(), k.shape)", SMALL),
    (f"{K}\nout = cv2.filter2D(img, -1, k)", SMALL),
    (f"{K}\nout = cv2.filter2D(src=img, ddepth=-1,\n  kernel=k / 10,\n  anchor=(-1, -1))", SMALL / 10),
    (f"img = cv2.imread('a.png', 0)\n{K}\nplt.imshow(img, cmap='gray')\nplt.show()", SMALL),
    (f"{K}\nout = signal.convolve2d(img[:, :, 0], k, mode='same')\ncv2.imshow('out', out)", SMALL),
    (f"{K}\ny = F.conv2d(x, k.view(1, 1, 2, 2), padding=(1, 1))", SMALL),
    ("cv2.filter2D(img, -1, np.array([[1, 2], [3, 4]]))", SMALL),
    ("h = [1 2; 3 4];\nJ = conv2(double(I), h, 'same');\nimshow(J)", SMALL),
    ("Mat k = (Mat_<float>(2,2) << 1, 2, 3, 4);\ncv::filter2D(src, dst, -1, k, Point(-1, -1));", SMALL),
]
REFUSED = [
    ("0,1;-1,0", "one row with decimal commas, or 2 rows"),
    ("1,2;3,4;5,6", "or 3 rows"),
    ("k = [1 2; 3 4]; k = k ./ sum(k)", "each column's sum"),
    ("[1, 2, 1] .* [1 0 -1]", "different languages"),
    ("[1, 2, 1] .* [1, 0, -1]'", "different languages"),
    ("a = np.matrix([1, 2, 1])\nk = a * a", "product of 1×3 and 1×3"),
    ("np.matrix([[1, 2], [3, 4]]) ** 2", "as a matrix"),
    ("1, 2, 1\n2, 4, 2 / 16\n1, 2, 1", "last cell or the whole grid"),
    (rf"{WIKIPEDIA}\quad {{\mbox{{and}}}}\quad \mathbf {{G}} _{{y}}={{{TEX_HAAR}}}*\mathbf {{A}}", "several"),
    (rf"{TEX_HAAR} * c", "“c” is given no number"),
    (rf"{TEX_HAAR} \cdot A", "“A” is given no number"),
    (f"{K}\nscale = 1 / k.sum()", "“scale” is never applied"),
    (f"{K}\nk = cv2.filter2D(img, -1, k)", "would have to be run"),
    (f"{K}\nout = cv2.filter2D(img, -1, k) / 10", "would have to be run"),
    (f"{K}\nout = cv2.filter2D(img, -1, cv2.flip(k, -1))", "not understood with these arguments"),
    (f"{K}\nsoft = gaussian_filter(k, sigma)", "would have to be run"),
    (f"{K}\ncv2.normalize(k, k)", "would have to be run"),
    (f"{K}\nwide = convolve2d(k, k, mode='full')", "would have to be run"),
    (f"{K}\nwide = convolve2d(k, np.ones((2, 2)))", "would have to be run"),
    (f"{K}\nx = convolve(img, k)\ny = convolve(img, k.T)", "several grids"),
]


@pytest.mark.parametrize(("text", "kernel"), READ)
def test_it_is_read_as_its_language_reads_it(text, kernel):
    assert_allclose(parse_grid(text).values, np.array([kernel], float), 1e-12, strict=True)


@pytest.mark.parametrize(("text", "cause"), REFUSED)
def test_what_has_two_readings_is_refused(text, cause):
    with pytest.raises(PlaygroundError, match=cause):
        parse_grid(text)


def test_one_row_saved_with_decimal_commas_reads_back():
    row = np.float32([[0.1, -1.3]])
    assert_allclose(parse_grid(format_grid(row, ";", ",")).values[0], row)
