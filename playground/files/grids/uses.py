"""Statements that only use a kernel: they load a picture, filter it, or show something."""

import re
from collections.abc import Container
from itertools import dropwhile, groupby

from playground.files.grids.operations import is_known
from playground.files.grids.tokens import Token, outermost, written

_LOADS_OR_SHOWS = re.compile(
    r"plt\..*|Image\.open|(?:.*[.:])?(?:im(?:read|show|write|save|agesc)|cv2_imshow|cvtColor|rgb2gray|im2double"
    r"|waitKey|destroyAllWindows|figure|subplot|title|show|size|len)"
)
_FILTERS = re.compile(
    r"convol|conv(?:[2n]|$)|correlat|filter|apply_?(?:kernel|mask)|erode|dilate|morphology", re.I
)
_KERNEL_KEYWORD = re.compile(r"kernel|weights?|filters?|in2|k")
_READS_SHAPE = re.compile(r"[\w.]+\.(?:shape|size|ndim|dtype)(?:\[\d\]|\(\))?")


def kernels_used(source: list[Token], grids: Container[str]) -> list[list[Token]] | None:
    """None unless `source` only uses the named `grids`. Otherwise the new grids in it, such as k / 16."""
    if _READS_SHAPE.fullmatch(written(source).strip()):
        return []
    outside = outermost(source)
    *callee, opener, closer = outside if len(outside) > 2 else source[:1] * 3
    name = "".join(token.text for token in callee)
    is_one_call = re.fullmatch(r"[\w.:]+", name) and (opener.text, closer.text) == ("(", ")")
    if not is_one_call or callee[0].text in grids:
        return None
    if _LOADS_OR_SHOWS.fullmatch(name):
        return []
    arguments = _arguments(source[len(callee) + 1 : -1])
    kernels = [each for each in arguments if _holds_a_grid(each, grids)]
    # conv2(a, b) and gaussian_filter(k, sigma) make new kernels. A use has the picture before the kernel.
    before = arguments[: arguments.index(kernels[0])] if len(kernels) == 1 else []
    has_picture = name.endswith((".filter", "filter2")) or any(map(_names_a_picture, before))
    if name in ("print", "disp") or (_FILTERS.search(callee[-1].text) and has_picture):
        return [each for each in kernels if len(each) > 1 or each[0].kind != "name"]
    return None


def _arguments(inside: list[Token]) -> list[list[Token]]:
    """Without settings such as padding=(1, 1)."""
    commas = {id(token) for token in outermost(inside) if token.text == ","}
    plain = []
    for is_comma, tokens in groupby(inside, lambda token: id(token) in commas):
        argument = list(dropwhile(lambda token: token.kind == "newline", tokens))
        if is_comma or not argument:
            continue
        while argument[-1].kind == "newline":
            argument.pop()
        if len(argument) < 3 or argument[1].text != "=":
            plain.append(argument)
        elif _KERNEL_KEYWORD.fullmatch(argument[0].text) or _names_a_picture(argument[2:]):
            plain.append(argument[2:])
    return plain


def _holds_a_grid(argument: list[Token], grids: Container[str]) -> bool:
    has_list = re.search(r"(?<![\w\])])\[\s*[-+\d.[]", written(argument))
    return bool(has_list) or any(token.text in grids or token.kind == "numbers" for token in argument)


def _names_a_picture(argument: list[Token]) -> bool:
    """It has a name that is no call, module or type, as img and double(img) do."""
    bare = re.sub(r"""(['"]).*?\1|\b(?:np|numpy|cv2|torch|tf)\.\w+""", "", written(argument))
    return any(len(name) == 1 or not is_known(name) for name in re.findall(r"\b[^\W\d]\w*+(?!\()", bare))
