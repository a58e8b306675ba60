"""The `playground` command."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from playground.errors import PlaygroundError
from playground.files import pretrained
from playground.files.access import refuse_overwriting
from playground.files.networks import BUILT_IN, load_network
from playground.files.opening import starting_scene
from playground.scene.numbers import parse_number, parse_whole
from playground.ui.tabs.views import MOST_FRAMES, USUAL_FRAMES, VIEWS

_QT_PACKAGES = "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"playground: {message}. See {self.prog} --help.\n")

    def need_suffix(self, path: Path, *suffixes: str) -> str:
        if path.suffix.lower() not in suffixes:
            self.error(f"cannot save {path.name}: the name must end in {' or '.join(suffixes)}")
        return path.suffix.lower()


def _scene_parser(prog: str, description: str, epilog: str = "") -> _Parser:
    parser = _Parser(prog=prog, description=description, epilog=epilog)
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="an image, a grid of numbers, a scene, a lesson or a model"
    )
    parser.add_argument("--network", help=f"{', '.join(BUILT_IN)}, or a scene or ONNX file")
    return parser


def _argument(parse: Callable[[str], float]) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            return parse(text)
        except PlaygroundError as error:
            raise argparse.ArgumentTypeError(str(error).rstrip(".")) from None

    return read


def _whole(least: int, most: int) -> Callable[[str], float]:
    return _argument(lambda text: parse_whole(text, "it", least, most))


def _ui() -> ModuleType:
    try:
        from playground.ui.shell import app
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
    # The window asks before it downloads.
    later = options.network if options.network == pretrained.NAME and not pretrained.is_installed() else None
    try:
        opened = starting_scene(options.file, None if later else options.network)
    except pretrained.MissingWeights:
        return int(_ui().run_window(starting_scene(), partial(starting_scene, options.file, options.network)))
    return int(_ui().run_window(opened, partial(load_network, later) if later else None))


def _export(arguments: Sequence[str]) -> int:
    from playground.files.animations import frame_files  # needs Pillow

    parser = _scene_parser("playground export", "Save a figure. It needs no display.")
    parser.add_argument(
        "--view", choices=VIEWS, help="a tab or one panel (default: explore; close-up for frames)"
    )
    parser.add_argument(
        "--scale",
        type=_argument(parse_number),
        metavar="N",
        help="pixels a point, 1 to 4 (default: 2; 1 for frames)",
    )
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    parser.add_argument("--clear", action="store_true", help="paint no background")
    parser.add_argument(
        "--frames",
        type=_whole(2, MOST_FRAMES),
        metavar="N",
        help=f"slide the window in at most N frames: a GIF (default: {USUAL_FRAMES}), or OUT-001.png on",
    )
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT.png|svg|pdf|gif")
    options = parser.parse_args(arguments)
    suffix = parser.need_suffix(options.output, ".png", ".svg", ".pdf", ".gif")
    frames = options.frames or (USUAL_FRAMES if suffix == ".gif" else None)
    view = options.view or ("close-up" if frames else "explore")
    scale = (1 if frames else 2) if options.scale is None else options.scale
    if not 1 <= scale <= 4:
        parser.error("--scale must be from 1 to 4")
    if frames and suffix not in (".png", ".gif"):
        parser.error("--frames makes a GIF or PNG files, so the name must end in .gif or .png")
    if frames and VIEWS[view][0] != "explore":
        parser.error(f"the window slides in explore and its panels, not in {view}")
    for output in frame_files(options.output) if frames and suffix == ".png" else [options.output]:
        refuse_overwriting(output, options.file, options.network)
    opened = starting_scene(options.file, options.network)
    if opened.lesson:
        parser.error("a lesson holds many scenes, so open it in the window and export a step from there")
    _ui().export(opened, view, scale, options.dark, options.clear, frames, options.output)
    return 0


def _worksheet(arguments: Sequence[str]) -> int:
    from playground.lessons.practice import MOST_STUDENTS

    parser = _Parser(
        prog="playground worksheet", description="Make a different sheet for each student, with answer keys."
    )
    parser.add_argument(
        "--students", type=_whole(1, MOST_STUDENTS), default=30, metavar="N", help="(default: 30)"
    )
    parser.add_argument(
        "--seed", type=_whole(0, 2**32), default=0, metavar="N", help="the same seed gives the same sheets"
    )
    parser.add_argument("--paper", choices=("a4", "letter"), help="the default is your region's")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT.pdf")
    options = parser.parse_args(arguments)
    parser.need_suffix(options.output, ".pdf")
    _ui().worksheets(options.output, options.students, options.seed, options.paper)
    return 0


def _train(arguments: Sequence[str]) -> int:
    from playground.cli.train import train  # only this command needs the data sets

    parser = _Parser(
        prog="playground train", description="Train a network, and save it as a scene or as ONNX."
    )
    parser.add_argument(
        "network", metavar="NETWORK", help=f"{', '.join(BUILT_IN)}, a scene file, or new for 8 and 16 filters"
    )
    parser.add_argument(
        "--data",
        required=True,
        metavar="NAME_OR_PATH",
        help="lines, shapes, digits, road, own (the scene's drawings), a folder or zip of labelled pictures, "
        "or a CSV with one picture a row",
    )
    parser.add_argument("--epochs", type=_whole(1, 100_000), metavar="N", help="passes through the data")
    parser.add_argument(
        "--batch", type=_whole(1, 1024), default=32, metavar="N", help="pictures a step (default: 32)"
    )
    parser.add_argument(
        "--seed", type=_whole(0, 2**32), default=0, metavar="N", help="the same seed gives the same run"
    )
    parser.add_argument("--no-augment", action="store_true", help="show the pictures exactly as they are")
    parser.add_argument("--fresh", action="store_true", help="start from random weights")
    parser.add_argument("--method", choices=("adam", "momentum", "plain"), default="adam")
    parser.add_argument(
        "--rate",
        type=_argument(parse_number),
        metavar="X",
        help="the learning rate at the start; it falls to 0 by the end",
    )
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT.convscene|onnx")
    options = parser.parse_args(arguments)
    parser.need_suffix(options.output, ".convscene", ".onnx")
    if options.rate is not None and not 0 < options.rate < 1e30:
        parser.error("--rate must be above 0")
    train(**vars(options))
    return 0


def _evaluate(arguments: Sequence[str]) -> int:
    from playground.cli.evaluate import evaluate
    from playground.stress.conditions import CONDITIONS

    parser = _Parser(
        prog="playground evaluate", description="Count how often each class is found, level by level."
    )
    parser.add_argument("network", metavar="NETWORK", help=f"{', '.join(BUILT_IN)}, or a scene or ONNX file")
    parser.add_argument("--data", metavar="NAME_OR_PATH", help="the default is what the network was made for")
    parser.add_argument(
        "--by", required=True, action="append", choices=list(CONDITIONS), help="give it twice for a table"
    )
    parser.add_argument(
        "--seed", type=_whole(0, 2**32), default=0, metavar="N", help="which pictures, and what noise"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.csv", help="the default is standard output")
    options = parser.parse_args(arguments)
    if len(options.by) > 2 or len(set(options.by)) < len(options.by):
        parser.error("--by takes one condition, or two different ones")
    if options.output:
        parser.need_suffix(options.output, ".csv")
    evaluate(**vars(options))
    return 0


_COMMANDS: dict[str, Callable[[Sequence[str]], int]] = {
    "export": _export,
    "train": _train,
    "evaluate": _evaluate,
    "worksheet": _worksheet,
}


def _run(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0] not in _COMMANDS:
        return _window(arguments)
    command = partial(_COMMANDS[arguments[0]], arguments[1:])
    try:
        return command()
    except pretrained.MissingWeights:
        print("playground: the scene needs ResNet-18's weights. Downloading 47 MB.", file=sys.stderr)
        pretrained.download()
        return command()


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the pipe's encoding
    try:
        try:
            return _run(arguments)
        finally:
            print(end="", flush=True)  # so that a closed pipe is met here
    except BrokenPipeError:  # whoever was reading, such as head, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush would fail
        return 141
    except PlaygroundError as error:
        print("playground:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("playground: stopped.", file=sys.stderr)
        return 130
