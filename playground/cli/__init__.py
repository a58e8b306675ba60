"""The `playground` command."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType

from playground.cli import window
from playground.errors import PlaygroundError
from playground.files import pretrained


def _command(name: str) -> ModuleType | None:
    """Each is imported only when it is the one asked for."""
    match name:
        case "export":
            from playground.cli import export

            return export
        case "train":
            from playground.cli import train

            return train
        case "evaluate":
            from playground.cli import evaluate

            return evaluate
        case "worksheet":
            from playground.cli import worksheet

            return worksheet
    return None


def _run(arguments: Sequence[str]) -> int:
    module = _command(arguments[0]) if arguments else None
    if module is None:
        return window.run(arguments)
    command: Callable[[], int] = partial(module.run, arguments[1:])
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
