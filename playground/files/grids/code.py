"""A grid written in a programming language. Every statement must be understood, and none is run."""

import re
from dataclasses import dataclass
from math import isqrt, prod

import numpy as np

from playground.errors import PlaygroundError
from playground.files.grids import operations
from playground.files.grids.expressions import Expressions, stack
from playground.files.grids.operations import Value, reshaped, size_in_type
from playground.files.grids.table import NO_GRID, Floats, Table, check_title, quoted, several_grids, table_of
from playground.files.grids.tokens import CLOSERS, Token, fault, language_of, outermost, statements, written
from playground.files.grids.uses import kernels_used

_UPDATES = ("*=", "/=", ".*=", "./=", "+=", "-=")
_ASSIGNMENTS = ("=", "<-", ":=", "<<", *_UPDATES)
_BLOCKS = ("for", "while", "if", "else", "elif")
_FACTOR_NAME = re.compile(r"div|fact|scal|norm|mul|sum|coef|gain", re.I)
_MOST_STATEMENTS = 5000


@dataclass(eq=False)
class _Definition:
    name: str
    start: Token
    value: Value
    is_declared: bool = False
    """With a type or a keyword before its name, as where flat arrays stand for grids."""
    is_used: bool = False

    @property
    def place(self) -> str:
        return quoted(self.name) if self.name else f"line {self.start.line}"


def parse_code(text: str) -> Table:
    program = _Program(text)
    with np.errstate(all="ignore"):
        for count, tokens in enumerate(statements(text)):
            if count > _MOST_STATEMENTS:
                raise PlaygroundError("It is too long. Keep only the lines that write the grid.")
            program.read(tokens)
        return program.result()


def parse_factor(text: str) -> float:
    with np.errstate(all="ignore"):
        tokens = [token for statement in statements(text) for token in statement]
        return float(_Program(text).evaluate(tokens).array)


class _Program:
    def __init__(self, text: str) -> None:
        self._language = language_of(text)
        self._definitions: list[_Definition] = []
        self._named: dict[str, _Definition] = {}
        self._last_words: list[Token] | None = None
        """A title that nothing has followed yet."""
        self._sizes: dict[str, tuple[int, ...]] = {}

    def _look_up(self, name: str) -> Value | None:
        if name not in self._named:
            return None
        self._named[name].is_used = True
        return self._named[name].value

    def read(self, tokens: list[Token]) -> None:
        if self._is_title(tokens):
            self._last_words = None if len(tokens) == 1 and tokens[0].text in self._named else tokens
            check_title(tokens[0].line, written(tokens))
            return
        self._last_words = None
        try:
            self._read_statement(tokens)
        except PlaygroundError as error:
            raise fault(tokens[0], str(error)) from None
        except (ValueError, IndexError, TypeError, OverflowError, RecursionError):
            problem = f"{quoted(written(tokens))} cannot be worked out. Write the numbers themselves."
            raise fault(tokens[0], problem) from None

    def _is_title(self, tokens: list[Token]) -> bool:
        """Words, such as Sobel kernel (3×3):. A declaration with no numbers yet also tells a size."""
        texts = [token.text for token in tokens]
        names = [token.text for token in tokens if token.kind == "name"]
        if texts[0] in _BLOCKS or not names or any(text in (*_ASSIGNMENTS, "[", "{") for text in texts):
            return False
        if any(token.kind == "numbers" for token in tokens):
            return False
        bracket = next((token for token in tokens if token.text == "("), None)
        is_call = bracket is not None and (not bracket.spaced or texts.count(",") > 1)
        if texts[-1] != ":" and (is_call or (names[0] in self._named and len(texts) > 1)):
            return False
        self._sizes[names[-1]] = self._declared_size(tokens)
        return True

    def _read_statement(self, tokens: list[Token]) -> None:
        if tokens[0].text in _BLOCKS:
            raise PlaygroundError("A loop or a condition would have to be run. Paste the grid that it gives.")
        self._define(*_split(tokens))

    def _define(self, target: list[Token], sign: str, source: list[Token]) -> None:
        if not source:
            raise PlaygroundError("It stops before the numbers. Part of it may be missing.")
        if len(source) == 1 and source[0].kind == "string":
            return
        name, start = _name_in(target), (target or source)[0]
        grids = {known: entry for known, entry in self._named.items() if entry.value.array.ndim}
        if name not in grids and (kernels := kernels_used(source, grids)) is not None:
            for kernel in kernels:
                self._define([kernel[0]._replace(kind="name", text=written(kernel).strip())], "=", kernel)
            return
        size = self._declared_size(target)
        is_declared = sum(token.kind == "name" for token in outermost(target)) > name.count(".") + 1
        if name in self._named and not is_declared and sign != "<<" and target[-1].text in ("]", ")"):
            raise PlaygroundError(
                f"It changes cells of {quoted(name)} one by one. Write the whole grid, or paste it printed."
            )
        if sign == "(" and not size_in_type(written(target[:-1]).rpartition(":")[2].strip()):
            if len(source) == 5 and (size := self._declared_size(source, "(")):  # MatrixXd k(3, 3);
                self._sizes[name] = size
                return
            source = source if size else [*target[:-1], *source]
        unused = [entry for entry in grids.values() if not entry.is_used]
        value = self.evaluate(source, is_flat=sign == "<<")
        # total = k.sum() only measures the grid: k is still the kernel, and total is no forgotten factor.
        is_measure = not value.array.ndim and name not in grids and any(t.text in grids for t in source)
        for entry in unused if is_measure else ():
            entry.is_used = False
        if sign in _UPDATES:
            if (old := self._look_up(name)) is None:
                raise operations.no_value(name)
            value = operations.combine(old, sign[:-1], value, self._language)
        size = size or (self._sizes.get(name, ()) if sign == "<<" else ())
        is_fraction = "/" in written(source)
        is_declared = (is_declared and sign != ":") or sign == "<<"
        is_used = is_measure and not is_fraction
        self._add(_Definition(name, start, _sized(value, size), is_declared, is_used), is_fraction)

    def evaluate(self, tokens: list[Token], is_flat: bool = False) -> Value:
        parser = Expressions(tokens, self._look_up, self._language)
        value = parser.flat_list() if is_flat else parser.value()
        while parser.accept("="):
            grid, other = value.laid_out(), parser.value().laid_out()
            if other.shape != grid.shape or not np.allclose(other, grid, 0.02):
                raise PlaygroundError("The two sides of = are different grids. Use one of them.")
        parser.accept(".")
        if parser.next.kind != "end":
            raise parser.unexpected()
        return value

    def _declared_size(self, tokens: list[Token], opener: str = "[") -> tuple[int, ...]:
        """From float k[3][3], k[N * N], Matrix<float, 3, 3> or Matrix3f. Empty unless all of it is known."""
        sides: list[int] = []
        depth = 0
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            depth += (token.text in (opener, "<")) - (token.text in (CLOSERS[opener], ">"))
            if size := size_in_type(token.text) if following and token.kind == "name" else ():
                return size
            if depth and token.text.isdecimal():
                sides.append(int(token.text))
            elif depth and (known := self._look_up(token.text)) is not None:
                sides.append(int(known.array))
            elif token.text == "[" and following and following.text == "]":
                sides.append(-1)
            elif depth and (token.text in "+-" or (token.text.isupper() and tokens[-1].text == "]")):
                return ()
        return () if 0 in sides or max(sides, default=0) < 1 or sides == [-1] else tuple(sides)

    def _add(self, new: _Definition, is_fraction: bool) -> None:
        last = self._definitions[-1] if self._definitions else None
        if not new.value.array.ndim and not (new.name or new.is_used or is_fraction):
            raise PlaygroundError("A number stands by itself. If it is a factor, write * after it.")
        if last and not (last.name or last.is_used or last.value.array.ndim or new.name):
            # Such as 1/16 on the line above.
            new.value = operations.combine(last.value, "*", new.value, self._language)
            last.is_used = True
        self._definitions.append(new)
        if new.name:
            self._named[new.name] = new

    def result(self) -> Table:
        grids = [entry for entry in self._definitions if entry.value.array.ndim]
        final = [entry for entry in grids if not entry.is_used]
        if not final:
            raise PlaygroundError(NO_GRID)
        if self._last_words:
            words = quoted(written(self._last_words))
            raise fault(self._last_words[0], f"{words} after the grid is not understood. Remove it.")
        if _are_rows(final):
            array, notes, rivals = _as_rows(final), tuple[str, ...](), []
        else:
            array, notes = _folded(final[-1])
            rivals = [entry for entry in grids if entry is final[-1] or _is_rival(entry, final[-1], array)]
        if len(rivals) > 1:
            raise several_grids([entry.place for entry in rivals])
        for entry in (entry for entry in self._definitions if not entry.value.array.ndim):
            is_a_size = entry.value.array in array.shape and not _FACTOR_NAME.search(entry.name)
            if not (entry.is_used or is_a_size or entry.value.array in (0, 1)):
                problem = f"{quoted(entry.name or 'the number')} is never applied to the grid."
                raise fault(entry.start, f"{problem} Multiply or divide the grid by it, or remove it.")
        return table_of(np.atleast_2d(array), notes)


def _as_rows(rows: list[_Definition]) -> Floats:
    """Lists one under another, with no brackets round them all."""
    for row in rows:
        if not row.value.brackets:
            raise fault(row.start, "A factor stands beside one row only. Put all the rows in brackets.")
    return stack([row.value.array for row in rows])


def _are_rows(final: list[_Definition]) -> bool:
    names = sum(bool(entry.name) for entry in final)
    return len(final) > 1 and names <= 1 and all(entry.value.array.ndim == 1 for entry in final)


def _is_rival(entry: _Definition, last: _Definition, array: Floats) -> bool:
    """Another grid; or the one that the last was turned or negated from, as with gy = gx.T."""
    other, array = _folded(entry)[0].squeeze(), array.squeeze()
    if other.shape == array.shape and np.allclose(other, array, 1e-3, 1e-4 * abs(array).max()):
        return False
    has_same_numbers = np.array_equal(np.sort(np.abs(other), None), np.sort(np.abs(array), None))
    is_rearranged = has_same_numbers and other.ndim == array.ndim
    return not entry.is_used or (is_rearranged and bool(last.name) and entry.name != last.name)


def _folded(entry: _Definition) -> tuple[Floats, tuple[str, ...]]:
    """C and JavaScript keep a 3×3 kernel as nine numbers in a row, however they fall over lines."""
    array, side = entry.value.array, isqrt(entry.value.array.size)
    lines = entry.value.per_line
    if array.ndim > 1 or not entry.is_declared or side < 3 or side**2 != array.size:
        return (array if entry.is_used else entry.value.laid_out()), ()
    if len(set(lines)) == 1 and min(len(lines), lines[0]) > 1:
        return entry.value.laid_out(), ()
    middle = array.size // 2
    if (np.diff(array[: middle + 1]) > 0).all() and (np.diff(array[middle:]) < 0).all():
        problem = f"These numbers could be one row or {side}×{side}. Put each row in brackets of its own."
        raise fault(entry.start, problem)
    return array.reshape(side, side), (f"The {array.size} numbers were taken as {side}×{side}, row by row.",)


def _sized(value: Value, size: tuple[int, ...]) -> Value:
    array = value.array
    if not size or not array.ndim:
        return value
    if len(size) > 1 and array.ndim == 1:
        return Value(reshaped(array, size))
    if prod(size) > 0 and prod(size) != array.size and len(size) >= array.ndim:
        reshaped(array, size)  # for its refusal
    return value


def _split(tokens: list[Token]) -> tuple[list[Token], str, list[Token]]:
    """What is named, the sign that joins them, and what it is set to."""
    if tokens[0].kind not in ("name", "string") or tokens[0].text in ("return", "new"):
        return [], "", tokens
    for signs in (_ASSIGNMENTS, (":",), ("{", "(")):
        token = next((token for token in outermost(tokens) if token.text in signs), None)
        place = next((i for i, other in enumerate(tokens) if other is token), 0)
        if token and token.text in ("{", "("):  # float k[3][3]{…}, Matx33f k(…)
            is_named = any(t.kind == "name" and t.spaced for t in outermost(tokens[1:place]))
            if is_named and not any(t.text in ("*", "/", "-") for t in outermost(tokens[:place])):
                return tokens[:place], token.text, tokens[place:]
        elif token and not (token.text == "<<" and tokens[place - 1].text == ")"):
            if token.text == ":":
                check_title(token.line, written(tokens[:place]))
            return tokens[:place], token.text, tokens[place + 1 :]
    return [], "", tokens


def _name_in(target: list[Token]) -> str:
    name = ""
    for token in outermost(target):
        if token.text == ":":
            break
        if token.kind in ("name", "string") or token.text == ".":
            name = name + token.text if token.text == "." or name.endswith(".") else token.text.strip("'\"")
    return name
