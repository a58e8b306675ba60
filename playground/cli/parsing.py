"""What the commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from playground.errors import PlaygroundError
from playground.files.networks import BUILT_IN
from playground.scene.numbers import parse_number, parse_whole

_QT_PACKAGES = "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0"


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str | None = None) -> None:
        super().__init__(prog=prog, description=description, epilog=epilog)

    def add_whole(self, flag: str, least: int, most: int, help: str, default: int | None = None) -> None:
        parse = _checked(lambda text: parse_whole(text, "it", least, most))
        self.add_argument(flag, type=parse, default=default, metavar="N", help=help)

    def add_number(self, flag: str, metavar: str, help: str) -> None:
        self.add_argument(flag, type=_checked(parse_number), metavar=metavar, help=help)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"playground: {message}. See {self.prog} --help.\n")

    def need_suffix(self, path: Path, *suffixes: str) -> str:
        if path.suffix.lower() not in suffixes:
            self.error(f"cannot save {path.name}: the name must end in {' or '.join(suffixes)}")
        return path.suffix.lower()


def scene_parser(prog: str, description: str, epilog: str | None = None) -> Parser:
    parser = Parser(prog, description, epilog)
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="an image, a grid of numbers, a scene, a lesson or a model"
    )
    parser.add_argument("--network", help=f"{', '.join(BUILT_IN)}, or a scene or ONNX file")
    return parser


def _checked(parse: Callable[[str], float]) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            return parse(text)
        except PlaygroundError as error:
            raise argparse.ArgumentTypeError(str(error).rstrip(".")) from None

    return read


def qt_side() -> ModuleType:
    try:
        from playground.ui.shell import app
    except ImportError as error:
        raise PlaygroundError(
            f"Qt cannot load ({error}). On Debian or Ubuntu: sudo apt install {_QT_PACKAGES}"
        ) from None
    return app
