"""The .convlesson file: JSON, with each step's scene inside it. docs/files.md describes it."""

import io
import re
from typing import Annotated, BinaryIO, Generic, TypeVar

import msgspec

from playground.errors import PlaygroundError
from playground.files import migrations
from playground.files.access import PathLike, reading, writing
from playground.files.scenes import check_version, read_scene, write_scene
from playground.scene.scene import Scene
from playground.scene.view.selection import Selection

SUFFIX = ".convlesson"
VERSION = 2
MOST_CHOICES = 6
_OPENING = re.compile(rb'\s*\{\s*"convlesson"')


class Step(msgspec.Struct, frozen=True, omit_defaults=True):
    scene: bytes = b""
    """A whole scene file, which also says which tab shows and whether a cell is hidden."""
    points_at: str = ""
    """A card's id."""
    note: str = ""
    ask: str = ""
    answer: str = ""
    """A number; or, if there are `choices`, one of them."""
    choices: tuple[str, ...] = ()
    why: str = ""
    """Said once it is answered."""


S = TypeVar("S", bound=Step, covariant=True)


class Lesson(msgspec.Struct, Generic[S], frozen=True, kw_only=True):
    convlesson: Annotated[int, msgspec.Meta(ge=1)] = VERSION
    title: str = ""
    steps: tuple[S, ...] = ()


class _Version(msgspec.Struct):
    convlesson: int


def packed(scene: Scene, selection: Selection) -> bytes:
    write_scene(file := io.BytesIO(), scene, selection)
    return file.getvalue()


def unpacked(step: Step) -> tuple[Scene, Selection]:
    return read_scene(io.BytesIO(step.scene))


def is_lesson(file: BinaryIO) -> bool:
    start = file.read(64)
    file.seek(0)
    return bool(_OPENING.match(start.removeprefix(b"\xef\xbb\xbf")))


def read_lesson(file: BinaryIO) -> Lesson[Step]:
    try:
        text = file.read().decode("utf-8-sig")
        version = msgspec.json.decode(text, type=_Version).convlesson
        check_version(version, VERSION)
        return msgspec.json.decode(migrations.lesson(text.encode(), version), type=Lesson[Step])
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise PlaygroundError(f"The lesson is damaged ({str(error)[:150]}). Use another copy.") from None


def load_lesson(path: PathLike) -> Lesson[Step]:
    with reading(path) as file:
        return read_lesson(file)


def save_lesson(path: PathLike, lesson: Lesson[Step]) -> None:
    with writing(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(lesson)))
