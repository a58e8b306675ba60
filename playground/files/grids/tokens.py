"""Program text as statements, each a list of tokens. Comments, imports and prompts are left out."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

from playground.errors import PlaygroundError
from playground.files.grids.table import SHORTENED, TOO_LARGE, quoted

Kind = Literal["number", "numbers", "name", "string", "mark", "newline", "end"]
Language = Literal["python", "r", "unknown"]
"""MATLAB, Julia and C cannot be told apart by a few lines."""
CLOSERS = {"(": ")", "[": "]", "{": "}"}
PROMPT = r"[ \t]*(?:>{1,3}|julia>|octave:\d+>|(?:In ?|Out ?)\[\d*\](?://\w+)?:?=?|\.\.\.:)(?=\s|$)"

_MOST_TOKENS = 1_000_000
_DEEPEST = 24
_TOKEN = re.compile(
    r"""(?P<space>[^\S\n]+|\\[ \t]*\n|/\*[\s\S]*?\*/|\(\*\s[\s\S]*?\*\)|\"\"\"[\s\S]*?\"\"\")
    |(?P<newline>\n)
    |(?P<numbers>\[[-+0-9.eE, \n]{120,}\])
    |(?P<number>0[xX][0-9a-fA-F]+|(?:[0-9]+(?:\.(?![*/^]\D|\.\.)[0-9]*)?|\.[0-9]+)(?:[eEf][+-]?[0-9]+)?\w*)
    |(?P<name>[^\W\d]\w*)
    |(?P<string>(?<![\w)\]}.'])'[^'\n]*'|"[^"\n]*")
    |(?P<product>%[*o]%)
    |(?P<comment>(?:\#|%|//).*)
    |(?P<dots>\.\.\.|[…⋮⋯⋱])
    |(?P<mark>\.?[*/]=|[-+:]=|<<|<-|::|\*\*|\.[*/^']|.)""",
    re.X,
)
_NOT_CODE = re.compile(
    rf"^{PROMPT}|^[ \t]*(?:import\s|from\s+\S+\s+import\s|using\s|library\(|pkg load\s|@\w)[^;\n]*"
    r"|^[ \t]*(?:def\s+\w+\(.*:|template\s*<.*>|clc\b[a-z ;]*|clear\b[a-z ;]*)[ \t]*$"
    r"|<tf\.\w+[^\n]*?numpy=|(?<=\))>[ \t]*$|,\s*grad_fn=<\w+>",
    re.M,
)
_ONLY_A_NUMBER = re.compile(r"(?://|%)(?:=.*|\s*[\d.]+\s*(?:[)\],#].*)?|\s*Transpose\s*)")
_SIGNS = str.maketrans(
    {"×": "*", "·": "*", "⋅": "*", "\u2217": "*", "÷": "/", "ᵀ": "'", "\u2032": "'", "’": "'"}
)
_GO_ON = frozenset(["=", "<-", ":=", "<<", "*", "/", ".*", "./", "+", "-", "@", "*=", "/=", "."])


class Token(NamedTuple):
    kind: Kind
    text: str
    line: int
    spaced: bool
    """Whether a space comes before it, which is all that tells [1 -2] from [1-2]."""


def fault(token: Token, sentence: str) -> PlaygroundError:
    return PlaygroundError(f"Line {token.line}: {sentence}")


def written(tokens: list[Token]) -> str:
    return "".join(" " * token.spaced + token.text for token in tokens[:200])


def outermost(tokens: list[Token]) -> list[Token]:
    """Without what is inside brackets."""
    outside, depth = [], 0
    for token in tokens:
        depth -= token.text in CLOSERS.values()
        if not depth:
            outside.append(token)
        depth += token.text in CLOSERS
    return outside


def language_of(text: str) -> Language:
    if re.search(r"\b(?:np|numpy|torch|tf|jnp|cv2)\.|\bimport\s", text[:20_000]):
        return "python"
    return "r" if re.search(r"(?m)^[\w. ]+<-|\bc\(|%[*o]%", text[:20_000]) else "unknown"


def statements(text: str) -> Iterator[list[Token]]:
    tokens = list(_tokens(_plain(text)))
    if [token.text for token in tokens if token.kind != "newline"][:3:2] == ["{", ":"]:  # a JSON object
        tokens = [token for token in tokens if token.kind != "newline"][1:]
        tokens = tokens[:-1] if tokens[-1].text == "}" else tokens
    current: list[Token] = []
    opened: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if not opened and token.text in (";", ",", "\n") and _ends(current, token, following):
            if current:
                yield current
            current = []
        elif opened or token.kind != "newline":
            current.append(token)
            _pair_up(token, opened)
    if opened:
        raise _unpaired(opened[-1])
    if current:
        yield current


def _ends(current: list[Token], token: Token, following: Token | None) -> bool:
    if token.text == ";" or not current or following is None:
        return True
    if token.kind == following.kind == "newline":
        return False
    if token.text == ",":
        is_done = current[-1].text[-1] in ")]}" or following.kind == "string"
        return is_done and all(earlier.text != "<<" for earlier in current)
    return current[-1].text not in _GO_ON | {","} and following.text not in _GO_ON - {"-", "+"} | {","}


def _pair_up(token: Token, opened: list[Token]) -> None:
    if token.text in CLOSERS:
        opened.append(token)
        if len(opened) > _DEEPEST:
            raise fault(token, "The brackets are nested too deeply. A grid needs two or three levels.")
    elif token.text in CLOSERS.values() and (not opened or CLOSERS[opened.pop().text] != token.text):
        raise _unpaired(token)


def _unpaired(token: Token) -> PlaygroundError:
    return fault(token, f"The brackets do not pair up at {token.text}. Part of the grid may be missing.")


def _plain(text: str) -> str:
    if not re.search(r"[^-+0-9.,e[\]\s]", text):  # as a large picture is, which must stay quick
        return text
    if ">>>" in text:
        text = re.sub(r"(?m)^\.\.\.(?= |$)", "", text)
    if re.search(r"from\s+(?:numpy|pylab|scipy)\s+import.*(?:\*|\bsum\b)", text):
        text = re.sub(r"(?<![\w.])sum\(", "np.sum(", text)
    text = _NOT_CODE.sub(lambda match: "\n" * match[0].count("\n"), text)
    text = re.sub(r"(?m)^[ \t]*#define[ \t]+(\w+)[ \t]+(?=\S)", r"\1 = ", text)
    text = re.sub(r"""\b(matrix|mat)\(\s*(['"])([^'"]*)\2""", r"\1([\3]", text)
    text = re.sub(r"(?<=\d)//(?=\d)", "/", text)  # Julia's fractions
    if not text.isascii():
        text = re.sub(r"√\s*([\d.]+)?", lambda m: f"sqrt({m[1]})" if m[1] else "sqrt", text.translate(_SIGNS))
        text = re.sub(r"(?<!\d)[¼-¾⅐-⅞]", lambda m: f"({unicodedata.numeric(m[0])})", text)
    return text


def _tokens(text: str) -> Iterator[Token]:
    line, spaced, place, last = 1, False, 0, Token("newline", "\n", 1, False)
    python = language_of(text) == "python"
    for _ in range(_MOST_TOKENS):
        match = _TOKEN.match(text, place)
        if match is None:
            return
        kind, found = match.lastgroup, match[0]
        follows_a_value = last.kind in ("number", "name") or last.text in ")]}"
        token = Token(cast(Kind, kind), found, line, spaced)
        if kind == "dots":
            rest = re.compile(r"[ \t]*(?:%.*)?\n").match(text, match.end())
            if rest and found == "..." and last.kind != "newline":  # MATLAB's line goes on
                kind, found = "space", found + rest[0]
            elif not re.compile(r"\s*,\s*(?:None|\w+\.newaxis)").match(text, match.end()):
                raise PlaygroundError(SHORTENED)
            token = token._replace(kind="mark")
        elif kind == "product":
            token = token._replace(kind="mark", text="@" if found == "%*%" else found)
        elif kind == "comment" and found[0] != "#" and follows_a_value:
            is_percent = found[0] == "%" and last.kind == "number" and not spaced
            if python or is_percent or _ONLY_A_NUMBER.fullmatch(found):
                raise fault(token, f"{quoted(found)} is no comment or plain factor. Write / to divide.")
        spaced = kind in ("space", "comment", "newline")
        if kind not in ("space", "comment"):
            yield (last := token)
        line, place = line + found.count("\n"), place + len(found)
    raise PlaygroundError(TOO_LARGE if len(text) > 50_000_000 else "It is too long. Save it as CSV or .npy.")
