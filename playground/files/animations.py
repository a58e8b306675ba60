"""Writing frames as a looping GIF, or as numbered PNG files."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from playground.files.access import writing

_LAST_FRAME_MS = 2000


class Frame(NamedTuple):
    size: tuple[int, int]
    rgba: bytes

    def image(self) -> Image.Image:
        return Image.frombuffer("RGBA", self.size, self.rgba)


def write_gif(path: Path, frames: Iterable[Frame], milliseconds: int) -> None:
    first, *rest = (frame.image().convert("RGB").quantize(256, Image.Quantize.MEDIANCUT) for frame in frames)
    with writing(path) as file:
        durations = [milliseconds] * len(rest) + [_LAST_FRAME_MS]
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False)


def write_frames(path: Path, frames: Iterable[Frame]) -> None:
    """slide.png becomes slide-001.png, slide-002.png and so on."""
    for number, frame in enumerate(frames, 1):
        with writing(path.with_stem(f"{path.stem}-{number:03}")) as file:
            frame.image().save(file, "PNG", compress_level=2)
