"""Writing frames as a looping GIF, or as numbered PNG files."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from playground.files.access import writing

_LAST_FRAME_MS = 2000


class Frame(NamedTuple):
    size: tuple[int, int]
    rgba: bytes

    def image(self) -> Image.Image:
        return Image.frombuffer("RGBA", self.size, self.rgba)


def write_gif(path: Path, frames: Iterable[Frame], milliseconds: int) -> None:
    """The first frame is not shown: it only sets the colours. With one palette, only changes are stored."""
    frames = iter(frames)
    palette = next(frames).image().convert("RGB").quantize(255).getpalette() or []
    colours = np.array(palette, np.float32).reshape(-1, 3)
    nearest = np.full(1 << 24, 255, np.uint8)  # Pillow's own lookup is coarse, and would turn white grey

    def indexed(frame: Frame) -> Image.Image:
        pixels = np.frombuffer(frame.rgba, "<u4") & 0xFFFFFF
        new = np.unique(pixels[nearest[pixels] == 255])
        for part in np.array_split(new, 1 + len(new) // 20_000):
            rgb = part[:, None].view(np.uint8)[:, :3]
            nearest[part] = ((colours**2).sum(axis=1) - 2 * (rgb @ colours.T)).argmin(axis=1)
        image = Image.frombuffer("P", frame.size, nearest[pixels].tobytes())
        image.putpalette(palette)
        return image

    first, *rest = map(indexed, frames)
    with writing(path) as file:
        durations = [milliseconds] * len(rest) + [_LAST_FRAME_MS]
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def write_frames(path: Path, frames: Iterable[Frame]) -> None:
    """slide.png becomes slide-001.png, slide-002.png and so on."""
    for number, frame in enumerate(frames, 1):
        with writing(path.with_stem(f"{path.stem}-{number:03}")) as file:
            frame.image().save(file, "PNG", compress_level=2)
