"""One expression, parsed by recursive descent: numbers, brackets, arithmetic and a few known calls."""

import re
from collections import Counter
from collections.abc import Callable
from math import pi

import numpy as np

from playground.errors import PlaygroundError
from playground.files.grids import operations
from playground.files.grids.operations import TYPE, Value, check_lengths, check_size, no_value, reshaped
from playground.files.grids.table import Floats, quoted
from playground.files.grids.tokens import CLOSERS, Language, Token
from playground.scene.numbers import parse_number

_SUFFIX = re.compile(r"_?(?:[fFdDmMlLuU]|[fiu](?:8|16|32|64))$")
_PRODUCTS = ("*", "/", ".*", "./", "@", "%o%")
_WHOLE_AXES = {":": slice(None), "::-1": slice(None, None, -1), "None": None, "np.newaxis": None, "...": ...}


class Expressions:
    def __init__(
        self, tokens: list[Token], look_up: Callable[[str], Value | None], language: Language
    ) -> None:
        self._tokens = [*tokens, *[Token("end", "", tokens[-1].line, True)] * 3]
        self._look_up, self._language = look_up, language
        self._place = 0
        self._inside: list[str] = []
        """The open brackets, with "call" for those round arguments."""
        self._spaced_sums = 0

    @property
    def next(self) -> Token:
        if self._inside[-1:] == ["call"]:
            self._skip_newlines()
        return self._tokens[self._place]

    def take(self) -> Token:
        token = self.next
        self._place += token.kind != "end"
        return token

    def accept(self, *texts: str) -> bool:
        return self.next.text in texts and bool(self.take())

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected()

    def unexpected(self) -> PlaygroundError:
        if self.next.kind == "end":
            return PlaygroundError("It stops in the middle of a calculation. Part of it may be missing.")
        if self.next.text in (",", ";"):
            return PlaygroundError(
                f"A number is missing beside “{self.next.text}”. Write 0 if it means that."
            )
        if self.next.text == "for":
            return PlaygroundError("A loop would have to be run. Print the grid, and paste what is printed.")
        return PlaygroundError(f"{quoted(self.next.text)} is not understood here. Remove or correct it.")

    def value(self) -> Value:
        return _numbers(self._sum())

    def flat_list(self) -> Value:
        """1, 2, 3 with no brackets of its own, as after <<."""
        items: list[tuple[int, Value]] = []
        while not items or self.accept(","):
            self._skip_newlines()
            items.append((self.next.line, self.value()))
        return _joined(items)

    def _skip_newlines(self) -> None:
        while self._tokens[self._place].kind == "newline":
            self._place += 1

    def _ahead(self, steps: int = 1) -> Token:
        return self._tokens[self._place + steps]

    @property
    def _spaces_separate(self) -> bool:
        return bool(self._inside) and self._inside[-1] != "call"

    def _sum(self) -> Value | str:
        left = self._product()
        while self.next.text in ("+", "-"):
            if self._spaces_separate and self.next.spaced:
                if not self._ahead().spaced:
                    break
                self._spaced_sums += 1
            left = self._combine(left, self.take().text, self._product())
        return left

    def _product(self) -> Value | str:
        left = self._signed()
        while True:
            if self.next.text in _PRODUCTS:
                sign = self.take().text
            elif self._is_factor(left):
                sign = "*"
                self.accept("x")
            else:
                return left
            left = self._combine(left, sign, self._signed())

    def _is_factor(self, left: Value | str) -> bool:
        """1/16 [1 2 1] and 2π need no sign."""
        if isinstance(left, str) or (self._spaces_separate and self.next.spaced):
            return False
        if left.array.ndim:
            is_column = left.array.shape[1:] == (1,) and not self._spaces_separate
            return self.next.text == "x" or (is_column and self.next.text in ("[", "("))
        is_name_or_list = self.next.kind in ("name", "numbers") and self.next.text != "for"
        return is_name_or_list or self.next.text in CLOSERS

    def _combine(self, left: Value | str, sign: str, right: Value | str) -> Value:
        a, b = _numbers(left), _numbers(right)
        is_in_python_list = self._language == "python" and self._inside
        for items, count in ((a, b.array), (b, a.array)):
            # In Python, [1/9] * 3 repeats the list. Beside a whole grid, * 3 is meant as a factor.
            is_repeated = is_in_python_list or (items is a and items.array.shape[:1] == (1,))
            is_count = not count.ndim and count > 1 and float(count).is_integer()
            if sign == "*" and items.brackets == "[" and is_repeated and is_count:
                check_size(items.array.size, int(count))
                repeated = np.repeat(items.array[None], int(count), 0)
                return Value(repeated.reshape(-1, *items.array.shape[1:]), "[")
        return operations.combine(a, sign, b, self._language)

    def _signed(self) -> Value | str:
        self._skip_newlines()
        if self.next.text in ("+", "-"):
            sign = Value(np.array(float(self.take().text + "1")))
            return self._combine(sign, "*", self._signed())
        base = self._with_endings(self._primary())
        if self.next.text in ("**", "^", ".^"):
            sign_text = self.take().text
            if sign_text == "^" and self.accept("T"):
                return _numbers(base).transposed()
            return self._combine(base, sign_text, self._signed())
        return base

    def _with_endings(self, value: Value | str) -> Value | str:
        while isinstance(value, Value):
            if self.next.kind == "newline" and self._ahead().text in (".", *_PRODUCTS):
                self.take()
            if self.accept("'", ".'"):
                value = value.transposed()
            elif self.next.text == "." and self._ahead().kind == "name":
                name = self.take().text + self.take().text
                if name == ".T":
                    value = Value(value.laid_out().T, is_matrix=value.is_matrix)
                else:
                    value = self._call(name, [value])
            elif self.next.text in ("[", "(") and self._ahead().text in (":", "::", "None", "np", "..."):
                value = Value(self._indexed(value.laid_out()), is_matrix=value.is_matrix)
            else:
                break
        return value

    def _indexed(self, array: Floats) -> Floats:
        closer, text = CLOSERS[self.take().text], ""
        while not self.accept(closer) and self.next.kind != "end":
            text += self.take().text
        if (text, closer) == (":", ")"):
            return array.reshape(-1, 1, order="F")
        if not _WHOLE_AXES.keys() >= set(text.split(",")):
            raise PlaygroundError(f"{quoted(text)} picks a part of the grid. Paste that part itself.")
        return array[tuple(_WHOLE_AXES[part] for part in text.split(","))]

    def _primary(self) -> Value | str:
        token = self.next
        if token.kind == "number":
            return Value(np.array(_number(self.take().text)))
        if token.kind == "numbers":
            return _long_list(self.take().text, is_row=self._inside[-1:] == ["["])
        if token.kind == "string":
            return self.take().text[1:-1]
        if self.accept("&", "new", "return"):
            return self._primary()
        if token.kind == "name":
            return self._named()
        word = self._ahead().text
        if token.text + self._ahead(2).text == "()" and TYPE.fullmatch(word) and self._look_up(word) is None:
            self._place += 3  # a cast
            return self._signed()
        if token.text in CLOSERS:
            return self._bracketed()
        raise self.unexpected()

    def _named(self) -> Value | str:
        name = self.take().text
        while (known := self._look_up(name)) is None and self.next.text in (".", "::"):
            name += self.take().text + self.take().text
        if known is not None:
            return known
        if name.lower().rpartition(".")[2] in ("pi", "m_pi", "π"):
            return Value(np.array(pi))
        sides = self._type_size()
        self.accept("!")
        if name.rpartition(":")[2].startswith("Mat_") and self.next.text == "(":
            rows, columns = (int(side) for side in self._bracketed().array)
            self.expect("<<")
            return Value(reshaped(self.flat_list().array, (rows, columns)))
        if self.next.text == "{" or (sides is not None and self.next.text == "("):
            items = self._bracketed()
            return Value(reshaped(items.array, sides)) if sides and len(sides) > 1 else items
        if self.next.text == "[" and operations.is_known(name) and name[0].isupper() and not TYPE.match(name):
            return self._call(name, [])  # Mathematica
        if self.next.text == "[" and operations.is_known(name):
            return self._bracketed()  # Julia's Float32[1 2], Rust's vec![1, 2]
        is_call = self.next.text == "(" and not (self._spaces_separate and self.next.spaced)
        return self._call(name, []) if is_call else name

    def _type_size(self) -> tuple[int, ...] | None:
        """Pass over <float, 3, 3>, or the [3][3] of float[3][3]{…}. None if neither follows."""
        end = self._place
        if self.next.text == "<":
            depth = 0
            while self._tokens[end].kind != "end" and (end == self._place or depth):
                depth += {"<": 1, ">": -1}.get(self._tokens[end].text, 0)
                end += 1
        else:
            while self._tokens[end].text in ("[", "]", ",", "*") or self._tokens[end].text.isdecimal():
                end += 1
            ending = self._tokens[end - 1].text + self._tokens[end].text
            if self.next.text != "[" or ending not in ("]{", "]("):
                return None
        passed, self._place = self._tokens[self._place : end], end
        return tuple(int(token.text) for token in passed if token.text.isdecimal())

    def _call(self, name: str, given: list[Value | str]) -> Value:
        if not operations.is_known(name) or self.next.text not in CLOSERS:
            raise PlaygroundError(
                f"{quoted(name)} would have to be run, and text is only read. "
                "Keep only the lines that write the grid, or paste what the program prints."
            )
        closer, settings = CLOSERS[self.take().text], {}
        if name == self.next.text == "sum" and self._ahead().text == "(":  # the total in every language
            self._tokens[self._place] = self.next._replace(text="np.sum")
            name = "np.sum"
        self._inside.append("call")
        while not self.accept(closer):
            if self.next.kind == "name" and self._ahead().text == "=":
                key, _ = self.take().text, self.take()
                settings[key] = self._passed_over() if key in operations.IDLE_SETTINGS else self._sum()
            else:
                given.append(self._sum())
            if self.next.text != closer:
                self.expect(",")
        self._inside.pop()
        try:
            return operations.call(name, given, settings, self._language)
        except (TypeError, ValueError, IndexError, AttributeError, OverflowError):
            raise PlaygroundError(
                f"{quoted(name)} is not understood with these arguments. Paste the grid that it gives."
            ) from None

    def _passed_over(self) -> str:
        depth = 0
        while self.next.kind != "end" and (depth or self.next.text not in (",", *CLOSERS.values())):
            text = self.take().text
            depth += (text in CLOSERS) - (text in CLOSERS.values())
        return ""

    def _bracketed(self) -> Value:
        is_row = self._inside[-1:] == ["["]  # numpy wraps a long row; MATLAB starts a new one
        opener = self.take().text
        self._inside.append(opener)
        rows: list[list[tuple[int, Value]]] = [[]]
        gaps: Counter[str] = Counter()
        gap, sums = "", self._spaced_sums
        while not self.accept(CLOSERS[opener]):
            if self.next.text == ";" or self.next.kind == "newline":
                if self.take().text == ";" or (gap != "," and not is_row and self.next.text != ","):
                    rows.append([])
            elif rows[-1] and gap != "," and self.accept(","):
                gap = ","
            else:
                if rows[-1] and not gap and not self.next.spaced and not rows[-1][-1][1].array.ndim:
                    raise self.unexpected()
                line, item = self.next.line, self.value()
                if rows[-1] and not item.array.ndim:
                    gaps[gap] += 1
                rows[-1].append((line, item))
                gap = ""
        self._inside.pop()
        if gaps[""] and (gaps[","] or self._spaced_sums > sums):
            raise PlaygroundError(
                "It is not clear where one number ends and the next begins. Put a comma between every two."
            )
        rows = [row for row in rows if row]
        if not rows:
            raise PlaygroundError("A pair of brackets is empty. Write the numbers in it.")
        if len(rows) > 1:
            return _stacked([_joined(row) for row in rows])
        if opener == "(" and len(rows[0]) == 1 and not gap:
            return rows[0][0][1]
        joined = _joined(rows[0])
        has_commas = opener == "[" and gaps[","] > 0
        return Value(joined.array, opener, () if is_row else joined.per_line, has_commas=has_commas)


def _numbers(value: Value | str) -> Value:
    if isinstance(value, str):
        raise no_value(value)
    return value


def _number(text: str) -> float:
    if re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}", text):
        return float(int(text, 16))
    return parse_number(re.sub(r"f(?=[+-]?\d)", "e", _SUFFIX.sub("", text)))  # Julia writes 1.0f-3


def _long_list(text: str, is_row: bool) -> Value:
    """One token for the whole row, which keeps a large picture quick."""
    lines = [line.strip().removesuffix(",") for line in text[1:-1].splitlines() if line.strip()]
    cells = [line.split("," if "," in text else None) for line in lines]
    flat = [cell for line in cells for cell in line]
    try:
        array = np.array(flat, np.float64)
    except ValueError:
        array = np.array([parse_number(cell) for cell in flat])
    value = Value(array, "[", () if is_row else tuple(map(len, cells)))
    return value if "," in text else Value(value.laid_out(), "[")


def _joined(items: list[tuple[int, Value]]) -> Value:
    """Side by side in a list."""
    values = [value for _, value in items]
    if any(value.array.ndim for value in values):
        return Value(stack([value.laid_out() if len(values) == 1 else value.array for value in values]))
    per_line = tuple(Counter(line for line, _ in items).values())
    return Value(np.array([value.array for value in values]), per_line=per_line)


def _stacked(rows: list[Value]) -> Value:
    """One under another. A line that holds a whole list is that list: [[1 2] [3 4]] over two lines."""
    arrays = [row.array for row in rows]
    if all(array.ndim > 1 for array in arrays):
        return Value(stack([item for array in arrays for item in array]))
    return Value(stack(arrays))


def stack(arrays: list[Floats]) -> Floats:
    if all(array.ndim == 1 for array in arrays):
        check_lengths(tuple(map(len, arrays)))
    if len({array.shape for array in arrays}) > 1:
        raise PlaygroundError("The parts in these brackets differ in size or depth. Make them the same.")
    check_size(len(arrays), arrays[0].size)
    return np.stack(arrays)
