"""The few calls and operators that only spell out a grid. A name is looked up here, never in Python."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from playground.errors import PlaygroundError
from playground.files.grids.table import TOO_LARGE, Floats, quoted, ragged
from playground.files.grids.tokens import Language
from playground.nn.arrays import times
from playground.scene.picture import MAX_SIDE

TYPE = re.compile(
    r"(?:.*[.:])?(?:[ub]?(?:int|float)\d*(?:_t|_)?|double|single|half|long|short|u?char|byte|[fiud]\d*|cv_\w+)",
    re.I,
)
_WHOLE_TYPE = re.compile(r"(?:.*[.:])?(?:(u)?int\d*|long|short)", re.I)
_SQUARE_TYPE = re.compile(r"(?:matrix|matx|mat|float|half)([1-9])x?([1-9])?[fdi]?", re.I)
IDLE_SETTINGS = frozenset(
    ["device", "requires_grad", "name", "trainable", "weak_type", "copy", "ndmin", "columns", "index"]
)


@dataclass(frozen=True, eq=False)
class Value:
    array: Floats
    brackets: str = ""
    """The opening bracket of a list that nothing has been done to yet."""
    per_line: tuple[int, ...] = ()
    """How many numbers of a flat list stand on each line."""
    is_matrix: bool = False
    """Made by np.matrix or SymPy's Matrix, whose * is the matrix product."""
    has_commas: bool = False
    """Written like [1, 2, 1], which is a row in MATLAB and a column in Julia."""

    def laid_out(self) -> Floats:
        """A flat list takes the rows that it was written in."""
        if self.array.ndim != 1 or len(self.per_line) < 2 or max(self.per_line) == 1:
            return self.array
        check_lengths(self.per_line)
        return self.array.reshape(len(self.per_line), -1)

    def transposed(self) -> "Value":
        return replace(self, array=np.atleast_2d(self.laid_out()).T, brackets="", per_line=())


def check_lengths(lengths: tuple[int, ...]) -> None:
    if len(set(lengths)) > 1:
        usual = max(set(lengths), key=lambda length: (lengths.count(length), length))
        row = next(i for i, length in enumerate(lengths) if length != usual)
        raise ragged(row + 1, lengths[row], usual)


def check_size(*sides: int) -> None:
    if prod(sides) > 3 * MAX_SIDE**2:
        raise PlaygroundError(TOO_LARGE)


def size_in_type(name: str) -> tuple[int, ...]:
    """Of mat3, Matrix3f or Matx23d."""
    match = _SQUARE_TYPE.fullmatch(name)
    is_bits = re.fullmatch(r"(?:float|half)\d+", name, re.I)
    return (int(match[1]), int(match[2] or match[1])) if match and not is_bits else ()


def combine(left: Value, sign: str, right: Value, language: Language) -> Value:
    a, b = left.array, right.array
    is_matrix, has_commas = left.is_matrix or right.is_matrix, left.has_commas or right.has_commas
    if sign == "%o%":
        return Value(_outer(a, b))
    if left.is_matrix and sign == "**":
        raise PlaygroundError("** on a matrix multiplies it by itself as a matrix. Write the result.")
    if a.ndim and b.ndim:
        if language == "r" and sign == "@" and a.ndim == 1 and b.shape[:-1] == (1,):
            a = a[:, None]  # R turns a vector whichever way fits
        is_outer = a.shape[1:] == (1,) and np.atleast_2d(b).shape[0] == 1
        if sign == "@" or (sign == "*" and (is_outer or is_matrix)):
            return Value(_outer(a, b) if is_outer else _product(a, b), is_matrix=is_matrix)
        if language == "python":
            is_unclear = bool(left.brackets and right.brackets)
        else:
            # MATLAB and Julia agree on lists with commas only if both are such lists, and lie the same way.
            is_alike = left.has_commas == right.has_commas and a.shape == b.shape
            is_unclear = sign in ("*", "/", "^") or (has_commas and not is_alike)
        if is_unclear:
            raise PlaygroundError(
                f"{sign} between two grids means different things in different languages. Write the result."
            )
        check_size(*np.broadcast_shapes(a.shape, b.shape))
    if sign == "@" or (sign == "^" and a.ndim):
        raise ValueError
    if sign.endswith("/") and not b.all():
        raise PlaygroundError("It divides by zero.")
    work = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power, "**": np.power}
    result = np.asarray(work[sign.lstrip(".")](a, b))
    return Value(result, "", left.per_line or right.per_line, is_matrix, has_commas)


def reshaped(array: Floats, sides: tuple[int, ...], by_column: bool = False) -> Floats:
    try:
        return array.reshape(sides, order="F" if by_column else "C")
    except ValueError:
        raise PlaygroundError(
            f"The size is given as {times(sides)}, but there are {array.size} numbers. Make them agree."
        ) from None


def _sides(*given: Floats | int) -> tuple[int, ...]:
    sides = np.concatenate([np.ravel(part) for part in given])
    if len(sides) > 6 or (sides != np.round(sides)).any():
        raise ValueError
    check_size(*(abs(int(side)) for side in sides))
    return tuple(int(side) for side in sides)


def _same(array: Floats, shape: Floats | None = None) -> Floats:
    if shape is not None and not shape.ndim:
        raise ValueError
    if shape is not None and not array.ndim:
        return np.full(_sides(shape), array)
    return array if shape is None else reshaped(array, _sides(shape))


def _reshape(array: Floats, *sides: Floats, order: str = "C", shape: Floats | None = None) -> Floats:
    return reshaped(array, _sides(*sides) if shape is None else _sides(shape), order == "F")


def _r_matrix(data: Floats, nrow: Any = -1, ncol: Any = -1, byrow: Any = False) -> Floats:
    if byrow not in ("TRUE", "T", "FALSE", "F", False):
        raise ValueError
    sides = _sides(nrow, 1 if nrow == ncol == -1 else ncol)
    return np.full(sides, data) if data.size == 1 else reshaped(data, sides, byrow not in ("TRUE", "T"))


def _outer(a: Floats, b: Floats) -> Floats:
    check_size(a.size, b.size)
    return np.outer(a, b)


def _product(a: Floats, b: Floats) -> Floats:
    if a.shape[-1] != len(b):
        raise PlaygroundError(f"A matrix product of {times(a.shape)} and {times(b.shape)} does not exist.")
    check_size(a.size // a.shape[-1], b.size)
    return np.asarray(a @ b)


def _transpose(array: Floats, *axes: Floats) -> Floats:
    """PyTorch's transpose(0, 1) swaps two axes. numpy's does nothing, so nobody writes it."""
    order = _sides(*axes) if axes else ()
    return np.swapaxes(array, order[0], order[1]) if len(order) == 2 else array.transpose(order or None)


def _stack(parts: Floats, axis: Any = 0, dim: Any = None) -> Floats:
    return np.moveaxis(parts, 0, int(axis if dim is None else dim))


def _tile(array: Floats, *counts: Floats) -> Floats:
    check_size(array.size, *_sides(*counts))
    return np.tile(array, _sides(*counts))


def _image_kernel(*given: Floats, scale: Any = None) -> Floats:
    """Java's Kernel(width, height, numbers), and Pillow's Kernel(size, numbers, scale), which divides."""
    if not given[0].ndim:
        width, height, numbers = given
        return reshaped(numbers, _sides(height, width))
    size, numbers, divisor = (*given, scale) if len(given) == 2 else given
    return reshaped(numbers / (numbers.sum() if divisor is None else divisor), _sides(size)[::-1])


def _identity(rows: Floats, columns: Floats | None = None) -> Floats:
    height, width = _sides(rows, rows if columns is None else columns)
    return np.eye(height, width)


_WRAPPERS = (
    "array asarray tensor as_tensor floattensor doubletensor from_numpy constant variable parameter list "
    "convert_to_tensor devicearray dataframe matrix mat asmatrix matrixform tensor2d arr2 vec float32array "
    "to cuda cpu numpy clone detach copy contiguous tolist astype cast type finished print disp"
)
_GIVE_PLAIN_ARRAYS = ("array", "asarray", "outer", "tensor")
_LISTS = "c vec2 vec3 vec4 rbind arrayof listof intarrayof floatarrayof doublearrayof"
_CALLS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(_WRAPPERS.split(), _same),
    **dict.fromkeys(_LISTS.split(), lambda *parts: np.stack(parts)),
    "cbind": lambda *columns: np.stack(columns, axis=1),
    "stack": _stack,
    "dstack": lambda parts: _stack(parts, -1),
    "reshape": _reshape,
    "view": _reshape,
    "tile": _tile,
    "ones": lambda *sides, shape=None: np.ones(_sides(*sides) if shape is None else _sides(shape)),
    "zeros": lambda *sides, shape=None: np.zeros(_sides(*sides) if shape is None else _sides(shape)),
    "full": lambda shape, fill_value: np.full(_sides(shape), fill_value),
    "constantarray": lambda value, shape: np.full(_sides(shape), value),
    "eye": _identity,
    "identity": _identity,
    "t": lambda array: np.atleast_2d(array.T),  # of R's vector, it is a row
    "transpose": _transpose,
    "permute": lambda array, *axes: array.transpose(_sides(*axes)),
    "unsqueeze": lambda array, dim: np.expand_dims(array, int(dim)),
    "expand_dims": lambda array, axis: np.expand_dims(array, _sides(axis)),
    "squeeze": lambda array: array.squeeze(),
    "fliplr": lambda array: np.atleast_2d(array)[:, ::-1],
    "flipud": lambda array: array[::-1],
    "rot90": lambda array, k=1: np.rot90(array, int(k)),
    "flip": lambda array: np.flip(array),
    "multiply": lambda a, b: combine(Value(a), ".*", Value(b), "python").array,
    "divide": lambda a, b: combine(Value(a), "./", Value(b), "python").array,
    "outer": _outer,
    "dot": _product,
    "matmul": _product,
    "sum": lambda array: array.sum(),
    "abs": lambda array: np.abs(array),
    "sqrt": lambda array: np.sqrt(array),
    "exp": lambda array: np.exp(array),
    "fraction": lambda top, bottom: top / bottom,
    "rational": lambda top, bottom: top / bottom,
    "kernel": _image_kernel,
}


def is_known(name: str) -> bool:
    last = re.split(r"[.:]+", name)[-1]
    return last.lower() in _CALLS or bool(TYPE.fullmatch(last) or size_in_type(last))


def call(name: str, given: list[Value | str], settings: dict[str, Value | str], language: Language) -> Value:
    """A word that has no value, such as np.float32 or device, is given as its text."""
    last = re.split(r"[.:]+", name)[-1].lower()
    words = [word for word in (last, *given, settings.get("dtype")) if isinstance(word, str)]
    for word in given[: 1 if last in ("to", "cuda") else None]:
        if isinstance(word, str) and not TYPE.fullmatch(word) and word != "all":
            raise no_value(word)
    values = [value for value in given if isinstance(value, Value)]
    wanted = {key: value for key, value in settings.items() if key not in (*IDLE_SETTINGS, "dtype")}
    named = {key: value.array if isinstance(value, Value) else value for key, value in wanted.items()}
    work = _meaning(name, last, values, named, language)
    reads_in_order = work in (_same, _reshape, _r_matrix) or last in ("reshape", "kernel", "array", "mat")
    result = np.asarray(work(*(v.array if reads_in_order else v.laid_out() for v in values), **named), float)
    for word in words:
        _check_type(word, result)
    if work is _same and last in ("matrix", "mat", "asmatrix") and language != "r":
        grid = replace(values[0], array=result).laid_out()
        is_column = grid.ndim == 1 and name.endswith("Matrix")  # as SymPy has it
        return Value(grid[:, None] if is_column else np.atleast_2d(grid), is_matrix=True)
    if not values or not result.ndim:
        return Value(result)
    is_matrix = any(value.is_matrix for value in values) and last not in _GIVE_PLAIN_ARRAYS
    return Value(result, "", values[0].per_line if work is _same else (), is_matrix, values[0].has_commas)


def _meaning(
    name: str, last: str, values: list[Value], named: dict[str, Any], language: Language
) -> Callable[..., Any]:
    """R, MATLAB and Julia fill a grid column by column, and MATLAB's ones(3) is a square."""
    count, is_bare = len(values), name.lower() == last and language != "python"
    if sides := size_in_type(last):
        return lambda *parts: reshaped(np.concatenate([np.ravel(part) for part in parts]), sides)
    if last == "mat" and count == 3:
        return lambda rows, columns, data: reshaped(data, _sides(rows, columns))
    if is_bare and name == "matrix" and (count > 1 or language == "r" or named.keys() & {"nrow", "ncol"}):
        return _r_matrix
    if is_bare and name == "array" and (count > 1 or "dim" in named):
        return lambda data, dim: _reshape(data, dim, order="F")
    if is_bare and last == "reshape":
        return lambda data, *sides: _reshape(data.ravel("F"), *sides, order="F")
    if is_bare and last in ("ones", "zeros") and count == 1 and not values[0].array.ndim:
        return lambda side: _CALLS[last](side, side)
    if name == "sum" and language == "python":  # the built-in, which adds up the rows
        return lambda array: array.sum(axis=0)
    if name == "sum" and language == "unknown" and count == 1 and values[0].laid_out().squeeze().ndim > 1:
        raise PlaygroundError(
            "sum of a grid gives each column's sum in MATLAB and Python, and the total in Julia. "
            "For the total, write sum(sum(k))."
        )
    if is_bare and last == "flip":
        return lambda array: array[::-1]
    if is_bare and last == "transpose":
        return lambda array: np.atleast_2d(array).T
    return _CALLS.get(last, _same)


def _check_type(word: str, array: Floats) -> None:
    if not (match := _WHOLE_TYPE.fullmatch(word)):
        return
    changed = array[(array != np.round(array)) | ((array < 0) & bool(match[1]))]
    if len(changed):
        raise PlaygroundError(f"The type {quoted(word)} cannot hold {changed[0]:g}. Use a float type.")


def no_value(word: str) -> PlaygroundError:
    if word.lower().rpartition(".")[2] in ("nan", "inf", "na", "none", "null"):
        return PlaygroundError(f"{quoted(word)} is not a number. Write it like -1, 0.5 or 1/9.")
    return PlaygroundError(f"{quoted(word)} is given no number in this text. Write the number in its place.")
