"""Images with more than 8 bits a sample, brought to the scale 0…255."""

import io
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import PHOTOMETRIC_INTERPRETATION, SAMPLEFORMAT

from playground.errors import PlaygroundError
from playground.files.images import deep_tiffs
from playground.nn.arrays import Array

_USUAL_WHITES = (1, 255, 65535)


def load_pixels(image: ImageFile, file: BinaryIO, notes: list[str]) -> Image.Image:
    """Unpack a freshly opened image. Deep grey comes back in the mode F, and all else in an 8-bit mode."""
    tags = getattr(image, "tag_v2", {})
    white = None
    samples: NDArray[Any]
    if image.format == "PPM" and (largest := _netpbm_largest(image)) > 255:
        samples, white = _netpbm_samples(image, file), largest if largest < 65535 else None
    elif image.mode.startswith(("I", "F")):
        samples = np.asarray(image)
        if tags and image.mode == "I" and tags.get(SAMPLEFORMAT, (1,))[0] == 1:
            samples = samples.view(np.uint32)  # Pillow takes them as signed
    elif image.format == "PNG" and _layout(image) == "LA;16B":
        samples = np.asarray(_unpacked_as(image, "RGBA")).view(">u2")
    elif image.format in ("PNG", "TIFF") and _layout(image).startswith(("RGB;16", "RGBA;16", "RGBX;16")):
        # Pillow keeps only each sample's high byte. That is enough for a picture that fills its range.
        low_bytes = _layout(image)[:-1] + ("L" if _layout(image).endswith("B") else "B")
        if np.max(np.array(image.getextrema())[:3]) >= 128 and "transparency" not in image.info:
            return image
        low = _unpacked_as(Image.open(file, formats=[image.format]), low_bytes)
        samples = np.asarray(image).astype(np.uint16) << 8 | np.asarray(low)
    else:
        image.load()
        return image
    return _as_image(np.atleast_3d(samples), white, tags, image.info.get("transparency"), notes)


def load_unusual_tiff(tags: deep_tiffs.Tags, file: BinaryIO, notes: list[str]) -> Image.Image:
    return _as_image(deep_tiffs.read_samples(tags, file), deep_tiffs.declared_white(tags), tags, None, notes)


def _white_for(largest: float) -> float:
    """The value to show as white, in a file that does not say. It never jumps as `largest` grows.

    A picture that reaches half of a usual white is taken to have that white. One that stays under a quarter,
    as 10 to 14 bits do in a 16-bit file, is brightened until its largest value is white.
    """
    usual = next((white for white in _USUAL_WHITES if largest <= white), largest)
    return float(np.interp(largest, [0, usual / 4, usual / 2], [0, usual / 4, usual]))


def _layout(image: ImageFile) -> str:
    """Pillow's name for how the file's bytes make a pixel."""
    arguments = image.tile[0].args
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _unpacked_as(image: ImageFile, layout: str) -> ImageFile:
    image.tile = [
        tile._replace(args=(layout, *tile.args[1:]) if isinstance(tile.args, tuple) else layout)
        for tile in image.tile
    ]
    return image


def _netpbm_largest(image: ImageFile) -> int:
    """The header's largest value, or 0 where Pillow reads the samples as they are."""
    tile = image.tile[0]
    return int(tile.args[-1]) if tile.codec_name != "raw" and isinstance(tile.args, tuple) else 0


def _netpbm_samples(image: ImageFile, file: BinaryIO) -> NDArray[Any]:
    """Read as a 16-bit grey picture with a column for each sample, which Pillow does not round."""
    tile, channels = image.tile[0], len(image.getbands())
    kind = "P2" if tile.codec_name == "ppm_plain" else "P5"
    file.seek(tile.offset)
    header = f"{kind} {image.width * channels} {image.height} 65535\n".encode()
    grey = Image.open(io.BytesIO(header + file.read()), formats=["PPM"])
    return np.asarray(grey).reshape(image.height, image.width, channels)


def _as_image(
    samples: NDArray[Any], white: float | None, tags: Mapping[int, Any], clear: object, notes: list[str]
) -> Image.Image:
    """samples: (rows, columns, channels), of which a second or a fourth is opacity.

    tags: a TIFF's. clear: the value that a PNG names as transparent.
    """
    opacity = None
    if samples.shape[2] in (2, 4):
        samples, opacity = samples[..., :-1], _scaled(samples[..., -1:], white, []).round()
    elif clear is not None:
        opacity = (samples != clear).any(axis=2) * 255
    values = _scaled(samples, white, notes)
    if tags.get(PHOTOMETRIC_INTERPRETATION) == 0:  # zero is white
        values = 255 - values
    if opacity is None and values.shape[2] == 1:
        return Image.fromarray(values[..., 0])
    pixels = values.round().astype(np.uint8)
    return Image.fromarray(pixels if opacity is None else np.dstack([pixels, opacity.astype(np.uint8)]))


def _scaled(samples: NDArray[Any], white: float | None, notes: list[str]) -> Array:
    with np.errstate(over="ignore"):
        values = samples.astype(np.float32)
    low, high = float(values.min()), float(values.max())
    if not np.isfinite([low, high]).all():
        row, column, _ = np.argwhere(~np.isfinite(values))[0] + 1
        raise PlaygroundError(
            f"Row {row}, column {column} is {values[row - 1, column - 1, 0]}. Give it a value."
        )
    black, white = min(low, 0), max(high, white or _white_for(high))
    if white > black and (black, white) != (0, 255):
        notes.append(f"Values {black:g}…{white:g} were scaled to 0…255.")
        # Halved, so that the span of the largest floats cannot overflow.
        values /= np.float32(max((white - black) / 2, 1e-37))
        values -= np.float32(2 * black / (white - black))
        values *= np.float32(255 / 2)
    return values
