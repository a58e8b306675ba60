"""Class names, as models' metadata and label files hold them."""

import ast
import csv
import json
from contextlib import suppress

from playground.errors import PlaygroundError
from playground.files.access import PathLike, reading
from playground.files.text import open_text


def parse_classes(text: str) -> tuple[str, ...]:
    """A JSON or Python list or mapping; or one name a line; or one line with commas."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            names = parse(text.strip())
            if isinstance(names, dict):
                names = [names[key] for key in sorted(names, key=int)]
            if isinstance(names, list):
                return tuple(" ".join(str(name).encode(errors="replace").decode().split()) for name in names)
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) == 1:
        with suppress(csv.Error):
            lines = next(csv.reader(lines, skipinitialspace=True))
    return tuple(" ".join(line.split()) for line in lines)


def load_classes(path: PathLike, count: int) -> tuple[str, ...]:
    with reading(path) as file:
        names = parse_classes(open_text(file.read(2**20)).read())
        if len(names) != count:
            raise PlaygroundError(
                f"It has {len(names)} names, and the network has {count} classes. Put one name on each line."
            )
        return names
