"""A kernel arrives as it was written, or is refused by its real cause."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from playground import PlaygroundError
from playground.files.grids import parse_grid

SOBEL = np.array([[1, 0, -1], [2, 0, -2], [1, 0, -1]])
BLUR = np.outer([1, 2, 1], [1, 2, 1]) / 16
S, B = "[[1, 0, -1], [2, 0, -2], [1, 0, -1]]", "[[1, 2, 1], [2, 4, 2], [1, 2, 1]]"
FLAT, ROWS = "1, 0, -1, 2, 0, -2, 1, 0, -1", "1, 0, -1,\n  2, 0, -2,\n  1, 0, -1"
BRACES = S.replace("[", "{").replace("]", "}")
TEX_S, TEX_B = r"1 & 0 & -1 \\ 2 & 0 & -2 \\ 1 & 0 & -1", r"1&2&1\\2&4&2\\1&2&1"

SOBELS = [
    # Python
    f"k = np.array({S})  # 3x3 sobel, from 1968",
    f"k = np.array({S}, np.float32)",
    f"import numpy as np\nfrom a import b\n\n# Sobel [1]\nk = np.array({S}, dtype='int8')\nprint(k)",
    "((1, 0, -1), (2, 0, -2), (1, 0, -1))",
    'k = np.array((\n\t[1, 0, -1],  # row 1\n\t[2, 0, -2],\n\t[1, 0, -1]), dtype="int")',
    "kernel = -np.array(\n    [[-1, 0, 1],\n     [-2, 0, 2],\n     [-1, 0, 1]])",
    "np.array([[1, 2, 1], [0, 0, 0], [-1, -2, -1]]).T",
    "np.transpose([[1, 2, 1], [0, 0, 0], [-1, -2, -1]])",
    f"np.array([{FLAT}]).reshape(3, 3)",
    "np.array([1, 0, -1, 2,\n 0, -2, 1, 0, -1]).reshape((3, -1))",
    f"self.k = torch.tensor({S},\n dtype=x.dtype, device=x.device).view(1, 1, 3, 3).to(x.device)",
    f"w = nn.Parameter(torch.Tensor({S}).unsqueeze(0).unsqueeze(0), requires_grad=False)",
    f"conv.weight.data[0, 0] = torch.FloatTensor({S}).float().cuda()",
    f"k: np.ndarray = np.float32({S})[None, None]",
    f"tf.reshape(tf.constant({S}, tf.float32), [3, 3, 1, 1])",
    f"tf.constant([{FLAT}], shape=[3, 3, 1, 1])",
    "np.outer([1, 2, 1], [1, 0, -1])",
    "a = np.array([[1], [2], [1]])\nb = np.array([[1, 0, -1]])\nk = a @ b",
    "np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])[::-1, ::-1]",
    "np.matrix('1 0 -1; 2 0 -2; 1 0 -1')",
    f"def sobel():\n    return np.array({S})",
    f"kernel = [\n  {ROWS},\n]",
    f'{{\n "name": "sobel",\n "kernel": {S}\n}}',
    f"Sobel kernel (3x3):\n{S}",
    f"Gx: {S}",
    f"```python\nk = {S}\n```",
    f"ImageFilter.Kernel((3, 3), ({FLAT}), 1)",
    "[1, 0, -1],\n[2, 0, -2],\n[1, 0, -1]",
    "     [1 0 -1]\nGx = [2 0 -2]\n     [1 0 -1]",
    # What libraries print
    f">>> k = np.array([[1, 0, -1],\n... [2, 0, -2], [1, 0, -1]])\n>>> k\n{SOBEL!r}",
    f"Out[3]: \n{SOBEL.astype(np.float32)!r}",
    f"tf.Tensor(\n{SOBEL * 1.0}, shape=(3, 3), dtype=float32)",
    f"<tf.Tensor: shape=(3, 3), dtype=float32, numpy=\n{SOBEL.astype(np.float32)!r}>",
    f"<tf.Variable 'k:0' shape=(3, 3) dtype=int32, numpy=\n{SOBEL!r}>",
    f"Parameter containing:\ntensor([[{S}]], device='cuda:0', requires_grad=True)",
    f"Array({S}, dtype=int32, weak_type=True)",
    f"Matrix({S})",
    "⎡1  0  -1⎤\n⎢        ⎥\n⎢2  0  -2⎥\n⎢        ⎥\n⎣1  0  -1⎦",
    "     [,1] [,2] [,3]\n[1,]    1    0   -1\n[2,]    2    0   -2\n[3,]    1    0   -1",
    "     [,1] [,2]\n[1,] 1 0\n[2,] 2 0\n[3,] 1 0\n     [,3]\n[1,] -1\n[2,] -2\n[3,] -1",
    "  V1 V2 V3\n1  1  0 -1\n2  2  0 -2\n3  1  0 -1",
    "3×3 Matrix{Int64}:\n 1  0  -1\n 2  0  -2\n 1  0  -1",
    ">> h = fspecial('sobel')'\n\nh =\n\n     1     0    -1\n     2     0    -2\n     1     0    -1\n",
    "h =\n\n  Columns 1 through 2\n\n 1 0\n 2 0\n 1 0\n\n  Column 3\n\n -1\n -2\n -1\n",
    "h =\n\n   1.0e+03 *\n\n 0.0010 0 -0.0010\n 0.0020 0 -0.0020\n 0.0010 0 -0.0010",
    "[1, 0, -1;\n 2, 0, -2;\n 1, 0, -1]",
    " 1  0 -1\n 2  0 -2\n 1  0 -1\n[ CPUFloatType{3,3} ]",
    "   0  1  2\n0  1  0 -1\n1  2  0 -2\n2  1  0 -1",
    "     a    b    c\nx  1.0  0.0 -1.0\ny  2.0  0.0 -2.0\nz  1.0  0.0 -1.0\n\n[3 rows x 3 columns]",
    # MATLAB, Julia, R, Mathematica
    "h = [1 0 -1; 2 0 -2; 1 0 -1];",
    "h = [1 0 -1;  % 1st row\n     2 0 -2;\n     1 0 -1];",
    "h = [1 0 -1\n     2 0 -2\n     1 0 -1]",
    "h = [+1 0 -1; ...\n +2 0 ...\n -2; +1 0 -1]; % 3 by 3",
    "h = [1 2 1; 0 0 0; -1 -2 -1]';",
    "h = [1; 2; 1] * [1 0 -1]",
    "h = [1 2 1]' * [1, 0, -1];",
    "h = [[1 0 -1]; [2 0 -2]; [1 0 -1]]",
    "reshape([1 2 1 0 0 0 -1 -2 -1], 3, 3)",
    "k = Float32[1 0 -1; 2 0 -2; 1 0 -1]",
    "1 0 -1; 2 0 -2; 1 0 -1",
    "k = 1 0 -1\n    2 0 -2\n    1 0 -1",
    f"k <- matrix(c({ROWS}), nrow = 3, byrow = TRUE)",
    "k <- matrix(c(1, 2, 1, 0, 0, 0, -1, -2, -1), 3, 3)",
    "rbind(c(1, 0, -1), c(2, 0, -2), c(1, 0, -1))",
    "cbind(c(1, 2, 1), c(0, 0, 0), -c(1, 2, 1))",
    f"Out[1]= {BRACES} // MatrixForm",
    "Transpose[{{1, 2, 1}, {0, 0, 0}, {-1, -2, -1}}] (* 3 by 3 *)",
    # C and its relatives
    "int gx[3][3] = {\n {1, 0, -1}, // 1st\n {2, 0, -2}, /* 2 */\n {1, 0, -1}\n};",
    f"#include <stdio.h>\n#define N 3\nstatic const int8_t gx[N][N] =\n{{{FLAT}}};",
    f"float k[9] = {{{FLAT}}};",
    f"float k[3 * 3] = {{{FLAT}}};",
    f"int k[][3] = {{{FLAT}}};",
    f"static int const k[] = {{\n  {ROWS}\n}};",
    f"int k[3][3]{BRACES};",
    "float[][] k = new float[][] {{1f, 0f, -1f}, {2.0f, 0.f, -2.0F}, {1d, .0, -1e0f}};",
    f"double[,] k = new double[3, 3] {BRACES};",
    f"std::vector<std::vector<int>> k = {BRACES};",
    f"std::array<std::array<int, 3>, 3> k = {{{BRACES}}};",
    f"cv::Mat k = (cv::Mat_<float>(3,3) <<\n  {ROWS});",
    f"Mat k = (Mat_<char>(3, 3) << {FLAT}); // sobel",
    f"float d[9] = {{{FLAT}}};\nMat k(3, 3, CV_32F, d);",
    f"cv::Matx33f k({FLAT});",
    f"Eigen::Matrix3f k;\nk << {ROWS};",
    f"MatrixXd k(3, 3);\nk << {FLAT};",
    f"const mat3 k = mat3({ROWS});",
    f"const float k[9] = float[]({ROWS});",
    f"const k = [{FLAT}];",
    f"let k = new Float32Array([\n{ROWS}]);",
    f"pub static K: [f32; 9] = [\n{ROWS}];",
    f"let k: [[i32; 3]; 3] = {S};",
    f"new Kernel(3, 3, new float[] {{{FLAT}}});",
    # LaTeX and Markdown
    "\\begin{bmatrix}\n1 & 0 & -1 \\\\\n2 & 0 & -2 \\\\\n1 & 0 & -1 \\\\\n\\end{bmatrix}",
    rf"$$G_x = \begin{{pmatrix}} {TEX_S} \end{{pmatrix}}$$",
    rf"\[ \mathbf{{G}}_{{x}} = \left[ \begin{{array}}{{rr|r}} {TEX_S} \end{{array}} \right]. \]",
    r"{\displaystyle \mathbf {G} _{x}={\begin{bmatrix}+1&\ \ 0&-1\\+2&0&-2\\+1&0&{-}1\end{bmatrix}}}",
    r"-\begin{bmatrix} -1 & 0 & \phantom{-}1 \\[2pt] -2 & 0 & 2 \\ -1 & 0 & 1 \end{bmatrix}",
    r"\begin{bmatrix} 1 & 2 & 1 \\ 0 & 0 & 0 \\ -1 & -2 & -1 \end{bmatrix}^{\top}",
    r"\begin{bmatrix} 1 \\ 2 \\ 1 \end{bmatrix} \begin{bmatrix} 1 & 0 & -1 \end{bmatrix}",
    "\\begin{tabular}{|c|c|c|}\n\\hline\n1&0&$-1$\\\\ \\hline\n2&0&-2\\\\\n1&0&-1\\\\\\hline\n\\end{tabular}",
    TEX_S,
    "| 1 | 0 | -1 |\n|---|---|---|\n| 2 | 0 | -2 |\n| 1 | 0 | -1 |",
    "| a | b | c |\n|:-:|:-:|:-:|\n| 1 | 0 | -1 |\n| **2** | 0 | $-2$ |\n| 1 | 0 | −1 |",
    "| | | |\n|-|-|-|\n|1|0|-1|\n|2|0|-2|\n|1|0|-1|",
    "1 | 0 | -1\n--- | --- | ---\n2 | 0 | -2\n1 | 0 | -1",
    "| | 0 | 1 | 2 |\n|--:|--:|--:|--:|\n| 0 | 1 | 0 | -1 |\n| 1 | 2 | 0 | -2 |\n| 2 | 1 | 0 | -1 |",
    "+---+---+----+\n| 1 | 0 | -1 |\n+---+---+----+\n| 2 | 0 | -2 |\n+---+---+----+\n| 1 | 0 | -1 |\n+---+",
    "1 0 -1  # top row\n# the middle\n2 0 -2\n1 0 -1",
]

BLURS = [
    f"soften = (1 / 16) * np.array(\n    {B})",
    f"np.array({B}) / 16.",
    f"np.array({B}) * 1/16",
    f"k = (np.array({B})\n     / 16)",
    f"k = 1/16 * \\\n  np.array({B})",
    f"k = np.array({B}, float)\nk /= k.sum()",
    f"k = np.array({B})\nblur = k / np.sum(k)",
    f"f = 1 / 16\nk = f * np.array({B})",
    f"1/16 {B}",
    f"1/16 x {B}",
    f"K = 1/16 ×\n{B}",
    f"1/16\n{B}",
    f"{B}\n/ 16",
    f"2**-4 * {B}",
    "[1 2 1; 2 4 2; 1 2 1] ./ 16",
    "h = 1/16.*[1 2 1; 2 4 2; 1 2 1];",
    "h = [1 2 1; 2 4 2; 1 2 1];\nh = h / sum(h(:));",
    "h = [1 2 1; 2 4 2; 1 2 1]; h = h / sum(sum(h))",
    "[1/16 1/8 1/16; 1/8 1/4 1/8; 1/16 1/8 1/16]",
    "[1//16 1//8 1//16; 1//8 1//4 1//8; 1//16 1//8 1//16]",
    "float k[3][3] = {{1/16.f, 2.0f / 16, (float)1/16}, {.125, .25, .125}, {1./16, 1./8, 1./16}};",
    "Mat k = (Mat_<double>(3,3) << 1,2,1, 2,4,2, 1,2,1) / 16.0;",
    "ImageFilter.Kernel((3, 3), [1, 2, 1, 2, 4, 2, 1, 2, 1])",
    rf"K = \frac{{1}}{{16}} \begin{{bmatrix}} {TEX_B} \end{{bmatrix}}",
    f"\\begin{{equation}}\n\\omega = \\dfrac{{1}}{{16}} \\cdot\n"
    f"\\begin{{pmatrix}}{TEX_B}\\end{{pmatrix}}\n\\end{{equation}}",
    f"$\\frac{{1}}{{16}}\n\\left(\\begin{{array}}{{ccc}}{TEX_B}\\end{{array}}\\right)$",
    rf"{{\displaystyle {{\frac {{1}}{{16}}}}{{\begin{{bmatrix}}{TEX_B}\end{{bmatrix}}}}}}",
    r"\begin{bmatrix}\frac{1}{16}&\frac18&1/16\\ \frac18&\tfrac14&\frac18\\ 0.0625&0{,}125&1/16\end{bmatrix}",
    "\t1\t2\t1\n1/16\t2\t4\t2\n\t1\t2\t1",
    "1/16 × 1 2 1\n2 4 2\n1 2 1",
    "$\\frac{1}{16}$\n\n| 1 | 2 | 1 |\n|--|--|--|\n| 2 | 4 | 2 |\n| 1 | 2 | 1 |",
    rf"\begin{{bmatrix}}{TEX_B}\end{{bmatrix}} \frac{{1}}{{16}}",
    f"k = (np.divide({B}, 16)\n  .T)\n\n* 1",
    "1/16 *\n1 2 1\n2 4 2\n1 2 1",
    "Gaussian\n1/16\n1,2,1\n2,4,2\n1,2,1",
    "1 2 1\n2 4 2\n1 2 1\n/ 16",
    "       | 1 2 1 |\n1/16 * | 2 4 2 |\n       | 1 2 1 |",
]

OTHERS = [
    ("np.ones((3, 3), np.float32) / 9", np.ones((3, 3)) / 9),
    ("n = 5\nk = np.ones((n, n)) / n**2", np.ones((5, 5)) / 25),
    ("h = ones(3) / 9;", np.ones((3, 3)) / 9),
    ("matrix(1/9, 3, 3)", np.ones((3, 3)) / 9),
    ("Mat k = Mat::ones(2, 3, CV_32F) / (float)(2 * 3);", np.ones((2, 3)) / 6),
    ("[[1/9] * 3] * 3", np.ones((3, 3)) / 9),
    ("np.array([[-1, 0, 1]] * 3)", [[-1, 0, 1]] * 3),
    ("[[1, 2], [3, 4]] * 2", [[2, 4], [6, 8]]),
    ("[1 -1]", [[1, -1]]),
    ("[1, -1]'", [[1], [-1]]),
    ("[1; -1] / sqrt(2)", [[0.5**0.5], [-(0.5**0.5)]]),
    ("1 -1", [[1, -1]]),
    ("[1] 1 2 1", [[1, 2, 1]]),
    ("Table 1\nSobel 3 x 3\n1 2\n3 4", [[1, 2], [3, 4]]),
    ("2×2 Matrix{Rational{Int64}}:\n 1//4  1//2\n 1//4  1//8", [[0.25, 0.5], [0.25, 0.125]]),
    ("[1, 4, 6, 4, 1] / 16", np.array([[1, 4, 6, 4, 1]]) / 16),
    ("int k[2][3] = {1, 2, 3, 4, 5, 6};", [[1, 2, 3], [4, 5, 6]]),
]


@pytest.mark.parametrize(
    ("text", "kernel"), [*((text, SOBEL) for text in SOBELS), *((text, BLUR) for text in BLURS), *OTHERS]
)
def test_a_kernel_arrives_as_it_was_written(text, kernel):
    for variant in (text, f"\n{text}\n".replace("\n", "\r\n")):
        assert_allclose(parse_grid(variant).values, np.array([kernel], float), 1e-12, strict=True)


def test_three_channels_in_either_order():
    planes = np.arange(60).reshape(3, 5, 4)
    last = planes.transpose(1, 2, 0)
    matlab = "".join(
        f"k(:,:,{n}) =\n\n" + "\n".join(str(row)[1:-1] for row in plane) + "\n\n"
        for n, plane in enumerate(planes, 1)
    )
    for text in (
        repr(planes),
        str(planes[None]),
        str(last),
        str(last.tolist()),
        repr(last[..., None]),
        matlab,
    ):
        assert_allclose(parse_grid(text).values, planes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"gx = {S}\ngy = {B}", "several grids .“gx”, “gy”"),
        (f"gx = np.array({S})\ngy = gx.T", "several grids"),
        (f"{S}\n\n{B}", "several grids"),
        ("Gx\n1 0\n2 0\nGy\n1 2\n0 0", "several grids"),
        ("1 0\n2 0\n\n1 2\n0 0", "several grids"),
        (
            rf"G = \begin{{matrix}}{TEX_S}\end{{matrix}}, \quad H = \begin{{matrix}}{TEX_B}\end{{matrix}}",
            "several",
        ),
        (f"double factor = 1.0 / 16;\nint k[3][3] = {BRACES};", "“factor” is never applied"),
        (f"int k[3][3] = {BRACES};\nint divisor = 3;", "“divisor” is never applied"),
        (f"{S}\ntransposed, please", "after the grid"),
        (f"one sixteenth of\n{B}", "may be a factor"),
        ("a,b,c\n1,2,\n3,4,", "Column 3 has a heading and no numbers"),
        ("O O 1\n4 5 6", "“O” is not a number"),
        (f"Divide by 16:\n{B}", "may be a factor"),
        ("Gaussian (1/16)\n1 2 1\n2 4 2\n1 2 1", "may be a factor"),
        ("     [1 2 1]\n1/16 [2 4 2]\n     [1 2 1]", "beside one row"),
        (f"np.array({B}) / total", "“total” is given no number"),
        (f"np.array({B}) // 16", "“// 16”"),
        (f"np.array({B}) / 0", "divides by zero"),
        (f"k = np.array({S})\nk[1, 1] = 5", "Line 2: It changes cells"),
        (f"k = np.array({S})\nfor i in range(3):\n  k = k / 2", "Line 2: A loop"),
        ("np.array([[0.5, 1], [1, 1]], dtype=int)", "“int” cannot hold 0.5"),
        (f"np.array({S}, np.uint8)", "cannot hold -1"),
        ("h = fspecial('gaussian', 3)", "“fspecial” would have to be run"),
        ("__import__('math').floor([[1, 2]])", "would have to be run"),
        ("int k[3][3] = {1, 2, 3, 4};", "3×3, but there are 4"),
        (f"int k[5][5] = {BRACES};", "5×5, but there are 9"),
        ("float k[9] = {1, 8, 28, 56, 70, 56, 28, 8, 1};", "one row or 3×3"),
        ("[1, 2, 3,\n 4, 5,\n 7, 8, 9]", "Row 2 ends at column 2"),
        ("[0,5 1,5; 2,5 3,5]", "where one number ends"),
        ("[1 0 - 1; 2 0 - 2]", "where one number ends"),
        ("[[1, , 3], [4, 5, 6]]", "number is missing"),
        ("[[1, nan], [3, 4]]", "“nan” is not a number"),
        ("[[1, 2j], [3, 4]]", "“2j” is not a number"),
        ("[1 2; 3 4] * [1 2; 3 4]", "different languages"),
        (f"np.array({S})[:2]", "part of the grid"),
        (f"{S} *", "stops in the middle"),
        (r"\begin{bmatrix} 1 & 2 \\ 3 & 4", r"needs its \\end"),
        (r"\begin{bmatrix} 1 & \alpha \\ 3 & 4 \end{bmatrix}", "alpha"),
        (r"\begin{bmatrix} 1 & \cdots & 1 \end{bmatrix}", r"with \.\.\."),
        ("    0  1  ...  27\n0   0  0  ...   0\n..  .. ..  ...  ..\n27  0  0  ...   0", r"with \.\.\."),
        ("np.ones((99999, 99999))", "2048 rows"),
        ("[" * 500 + "1" + "]" * 500, "nested too deeply"),
    ],
)
def test_what_is_not_wholly_understood_is_refused_by_its_cause(text, cause):
    with pytest.raises(PlaygroundError, match=cause):
        parse_grid(text)
