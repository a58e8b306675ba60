"""The `playground` command."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from playground.files.networks import BUILT_IN
from playground.files.opening import starting_scene
from playground.nn.base import PlaygroundError

VIEWS = (
    "explore",
    "network",
    "layers",
    "table",
    "input",
    "kernel",
    "feature-map",
    "relu",
    "pool",
    "softmax",
    "arithmetic",
)
_QT_PACKAGES = "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"playground: {message}. See {self.prog} --help.\n")


def _scene_parser(prog: str, description: str, epilog: str = "") -> _Parser:
    parser = _Parser(prog=prog, description=description, epilog=epilog)
    parser.add_argument("file", nargs="?", metavar="FILE", help="an image, a grid of numbers or a .convscene")
    parser.add_argument("--network", help=f"{', '.join(BUILT_IN)}, or a scene file")
    return parser


def _ui() -> ModuleType:
    try:
        from playground.ui import app
    except ImportError as error:
        raise PlaygroundError(
            f"Qt cannot load ({error}). On Debian or Ubuntu: sudo apt install {_QT_PACKAGES}"
        ) from None
    return app


def _window(arguments: Sequence[str]) -> int:
    others = (
        f"Without a window: {', '.join(f'playground {name}' for name in _COMMANDS)}. Each has its own --help."
    )
    options = _scene_parser(
        "playground", "See how a convolutional network reads a picture.", others
    ).parse_args(arguments)
    opened = starting_scene(options.file, options.network)
    return int(_ui().run_window(opened))


def _export(arguments: Sequence[str]) -> int:
    parser = _scene_parser("playground export", "Save a figure. It needs no display.")
    parser.add_argument(
        "--view", choices=VIEWS, default="explore", help="a tab or one panel (default: explore)"
    )
    parser.add_argument(
        "--scale", type=float, default=2, metavar="N", help="pixels a point, 1 to 4 (default: 2)"
    )
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT.png")
    options = parser.parse_args(arguments)
    if not 1 <= options.scale <= 4:
        parser.error("--scale must be from 1 to 4")
    if options.output.suffix.lower() != ".png":
        parser.error(f"cannot export {options.output.name}: the name must end in .png")
    if options.file and Path(options.file).resolve() == options.output.resolve():
        parser.error("the figure would replace the picture that it is made from, so give -o another name")
    opened = starting_scene(options.file, options.network)
    _ui().export(opened, options.view, options.scale, options.dark, options.output)
    return 0


_COMMANDS: dict[str, Callable[[Sequence[str]], int]] = {"export": _export}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if arguments and arguments[0] in _COMMANDS:
            return _COMMANDS[arguments[0]](arguments[1:])
        return _window(arguments)
    except PlaygroundError as error:
        print("playground:", *str(error).splitlines(), file=sys.stderr)
        return 1
