"""What the commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from playground.errors import PlaygroundError
from playground.files.networks import BUILT_IN
from playground.scene.numbers import parse_whole

_QT_PACKAGES = "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"playground: {message}. See {self.prog} --help.\n")

    def need_suffix(self, path: Path, *suffixes: str) -> str:
        if path.suffix.lower() not in suffixes:
            self.error(f"cannot save {path.name}: the name must end in {' or '.join(suffixes)}")
        return path.suffix.lower()


def scene_parser(prog: str, description: str, epilog: str = "") -> Parser:
    parser = Parser(prog=prog, description=description, epilog=epilog)
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="an image, a grid of numbers, a scene, a lesson or a model"
    )
    parser.add_argument("--network", help=f"{', '.join(BUILT_IN)}, or a scene or ONNX file")
    return parser


def checked(parse: Callable[[str], float]) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            return parse(text)
        except PlaygroundError as error:
            raise argparse.ArgumentTypeError(str(error).rstrip(".")) from None

    return read


def whole(least: int, most: int) -> Callable[[str], float]:
    return checked(lambda text: parse_whole(text, "it", least, most))


def qt_side() -> ModuleType:
    try:
        from playground.ui.shell import app
    except ImportError as error:
        raise PlaygroundError(
            f"Qt cannot load ({error}). On Debian or Ubuntu: sudo apt install {_QT_PACKAGES}"
        ) from None
    return app
