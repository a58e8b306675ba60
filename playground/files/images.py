"""An image file as the numbers 0…255, upright and in sRGB, as other programs show it."""

import io
import warnings
from functools import reduce
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from playground.nn.base import Array, PlaygroundError, sealed, times
from playground.nn.resample import LUMA
from playground.scene.picture import MAX_SIDE, Picture

MAX_PIXELS = 250_000_000
# Pillow's own limit would refuse a 200-megapixel phone photo.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

# Named, because some of Pillow's other readers start programs.
_FORMATS = ["PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "AVIF"]
_TURN = Image.Transpose
_UPRIGHT = {
    2: _TURN.FLIP_LEFT_RIGHT,
    3: _TURN.ROTATE_180,
    4: _TURN.FLIP_TOP_BOTTOM,
    5: _TURN.TRANSPOSE,
    6: _TURN.ROTATE_270,
    7: _TURN.TRANSVERSE,
    8: _TURN.ROTATE_90,
}
_ORIENTATION_TAG = 0x0112
_TOO_LARGE = (
    f"The image has more than {MAX_PIXELS // 10**6} million pixels, which is the limit. Save a smaller copy."
)


def read_image(file: BinaryIO, name: str) -> Picture:
    notes: list[str] = []
    image, full_size = _decode(file)
    turn = _UPRIGHT.get(image.info.pop("orientation"))
    profile = image.info.get("icc_profile")
    image = _plain_mode(image, notes)
    if max(full_size) > MAX_SIDE:
        width, height = _working_size(full_size)
        image = image.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=2)
        order = 1 if turn in (_TURN.TRANSPOSE, _TURN.TRANSVERSE, _TURN.ROTATE_90, _TURN.ROTATE_270) else -1
        notes.append(
            f"Shrunk from {times(full_size[::order])} to {times(image.size[::order])} (rows × columns)."
        )
    if turn is not None:
        image = image.transpose(turn)
    alpha = None
    if image.mode in ("LA", "RGBA"):
        alpha, image = image.getchannel("A"), image.convert(image.mode[:-1])
    image = _in_srgb(image, profile, notes)
    values = np.array([np.asarray(plane) for plane in image.split()], np.float32)
    if alpha is not None and alpha.getextrema() != (255, 255):
        values = _flattened(values, np.asarray(alpha) / np.float32(255), notes)
    return Picture(
        sealed(values.clip(0, 255, out=values)), 255, name=name, is_image=True, note=" ".join(notes)
    )


def _working_size(size: tuple[int, int]) -> tuple[int, int]:
    scale = min(1, MAX_SIDE / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _decode(file: BinaryIO) -> tuple[Image.Image, tuple[int, int]]:
    """The first frame, perhaps already reduced, and its full (width, height)."""
    formats = _FORMATS
    if file.read(8)[4:] == b"ftyp":
        from pillow_heif import register_heif_opener

        register_heif_opener()
        formats = ["AVIF", "HEIF"]
    try:
        with warnings.catch_warnings(action="ignore"):  # about odd metadata, and sizes that we check here
            image: Image.Image = Image.open(file, formats=formats)
            if image.width * image.height > MAX_PIXELS:
                raise PlaygroundError(_TOO_LARGE)
            if image.format == "PNG":
                image.verify()  # finds a cut-off file without unpacking it
                image = Image.open(file, formats=formats)
            full_size = image.size
            if image.format in ("JPEG", "MPO"):
                image.draft(None, _working_size(full_size))
            image.load()
            image.info["orientation"] = image.getexif().get(_ORIENTATION_TAG)
            return image, full_size if image.format in ("JPEG", "MPO") else image.size
    except PlaygroundError:
        raise
    except Image.DecompressionBombError:
        raise PlaygroundError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise PlaygroundError(
            "It is damaged, or not a kind of file that opens here: a PNG, JPEG, GIF, BMP, TIFF, WebP, AVIF, "
            "HEIC or PGM/PPM image, or numbers as CSV, text or .npy."
        ) from None
    except Exception:  # each decoder has its own exceptions for a damaged file
        raise PlaygroundError("The image is damaged or cut short. Save or download it again.") from None


def _plain_mode(image: Image.Image, notes: list[str]) -> Image.Image:
    """One of L, LA, RGB, RGBA, CMYK, or F on the scale 0…255."""
    if image.mode.startswith(("I", "F")):
        raw = np.asarray(image)
        deep = Image.fromarray(_scaled(raw, notes))
        if "transparency" not in image.info:
            return deep
        opaque = Image.fromarray(raw != image.info["transparency"])
        return Image.merge("LA", [deep.point(lambda value: value + 0.5).convert("L"), opaque.convert("L")])
    if image.mode == "CMYK":
        return image
    grey = image.mode in ("1", "L", "LA", "La")
    if image.mode in ("P", "PA"):
        palette = np.reshape(image.getpalette() or [0, 0, 0], (-1, 3))
        used = palette[[i for i, count in enumerate(image.histogram()[: len(palette)]) if count]]
        grey = bool((used == used[:, :1]).all())
    mode = ("L" if grey else "RGB") + "A" * image.has_transparency_data
    return image if image.mode == mode else image.convert(mode)


def _scaled(raw: NDArray[np.generic], notes: list[str]) -> Array:
    values = raw.astype(np.float32)
    low, high = float(values.min()), float(values.max())
    if not np.isfinite([low, high]).all():
        row, column = np.argwhere(~np.isfinite(values))[0] + 1
        raise PlaygroundError(
            f"Row {row}, column {column} is {values[row - 1, column - 1]}. Give it a value."
        )
    # Float images come as 0…1 or as 0…255. A little over 1 is the first kind with bright highlights.
    float_white = 1.0 if high <= 16 else 255.0
    # Cameras in labs put 10 or 12 bits in a 16-bit file, which would otherwise come out black.
    whole_white = high if 0 <= low < high < 4096 else 65535.0
    white = float_white if raw.dtype.kind == "f" else whole_white
    black, white = min(low, 0), max(high, white)
    if (black, white) != (0, 255):
        notes.append(f"Values {black:g}…{white:g} were scaled to 0…255.")
    return np.asarray(
        values * (255 / (white - black)) - np.float32(black * 255 / (white - black)), np.float32
    )


def _in_srgb(image: Image.Image, profile: bytes | None, notes: list[str]) -> Image.Image:
    if profile and image.mode != "F":
        from PIL import ImageCms

        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if not (source.profile.profile_description or "").startswith("sRGB"):
                converted = ImageCms.profileToProfile(
                    image, source, ImageCms.createProfile("sRGB"), outputMode="RGB"
                )
                assert converted is not None
                return converted.convert("L") if image.mode == "L" else converted
        except (ImageCms.PyCMSError, OSError, TypeError, ValueError):
            notes.append("Its colour profile does not work and was ignored.")
    return image.convert("RGB") if image.mode == "CMYK" else image


def _flattened(values: Array, alpha: Array, notes: list[str]) -> Array:
    """Fill the clear parts with whatever keeps the drawing's outline visible: white, black or grey."""
    clearest = alpha
    for _ in range(4):  # deep enough to look past the pale fringe that clip art often has
        near = np.pad(clearest, 1, mode="edge")
        clearest = reduce(
            np.minimum, (clearest, near[:-2, 1:-1], near[2:, 1:-1], near[1:-1, :-2], near[1:-1, 2:])
        )
    outline = alpha * (1 - clearest)
    brightness = np.tensordot(LUMA, values, 1) if len(values) == 3 else values[0]
    light, dark, whole = outline[brightness > 215].sum(), outline[brightness < 40].sum(), outline.sum()
    if light < 0.25 * whole:
        fill, word = 255, "white"
    else:
        fill, word = (0, "black") if dark < 0.05 * whole else (128, "grey")
    notes.append(f"Transparent parts were filled with {word}.")
    return np.asarray((fill + (values - fill) * alpha).round(), np.float32)
