"""From the colours that an image file declares, by a profile or by code numbers, to sRGB."""

import io
import re
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

Codes = tuple[int, int]
"""Primaries and transfer curve, as ITU-T H.273 numbers them. HEIC and AVIF call this nclx, and PNG cICP."""

_D65 = 0.3127, 0.3290
_SRGB, _PQ, _HLG = 1, 16, 18
# The x and y of red, green, blue and white.
_PRIMARIES = {
    _SRGB: ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06), _D65),
    4: ((0.67, 0.33), (0.21, 0.71), (0.14, 0.08), (0.310, 0.316)),  # NTSC of 1953
    5: ((0.64, 0.33), (0.29, 0.60), (0.15, 0.06), _D65),  # PAL
    6: ((0.63, 0.34), (0.31, 0.595), (0.155, 0.07), _D65),  # NTSC
    7: ((0.63, 0.34), (0.31, 0.595), (0.155, 0.07), _D65),  # SMPTE 240
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046), _D65),  # BT.2020
    11: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06), (0.314, 0.351)),  # cinema P3
    12: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06), _D65),  # Display P3
    22: ((0.63, 0.34), (0.295, 0.605), (0.155, 0.077), _D65),  # EBU 3213
}
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}  # viewers show the curves of ordinary video as sRGB's
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_PAPER_WHITE = 203  # cd/m², in an HDR picture
_KNEE = 0.6  # HDR light above this share of paper white is squeezed, to leave room for the highlights
_STEPS = 2**14 - 1  # of light, fine enough for every dark level of sRGB


def declared_codes(image: Image.Image, head: bytes) -> Codes | None:
    """head: the start of the file, where Pillow leaves the codes of an AVIF or a PNG unread."""
    if nclx := image.info.get("nclx_profile"):
        return nclx["color_primaries"], nclx["transfer_characteristics"]
    pattern = {"AVIF": rb"colrnclx\0(.)\0(.)", "PNG": rb"\0\0\0\x04cICP(.)(.)"}.get(image.format or "")
    found = pattern and re.search(pattern, head, re.DOTALL)
    return (ord(found[1]), ord(found[2])) if found else None


def in_srgb(image: Image.Image, profile: bytes | None, codes: Codes | None, notes: list[str]) -> Image.Image:
    """image: L, RGB, CMYK, or F on the scale 0…255. A profile counts before codes."""
    if image.mode == "F" and (profile or codes):
        ramp = np.arange(256, dtype=np.uint8)
        shown = np.asarray(in_srgb(Image.fromarray(ramp[None]), profile, codes, notes))[0]
        if (shown == ramp).all():
            return image
        return Image.fromarray(np.interp(np.asarray(image), ramp, shown).astype(np.float32))
    if profile:
        from PIL import ImageCms

        try:
            if transform := _transform(profile, image.mode):
                converted = transform.apply(image)
                return converted.convert("L") if image.mode == "L" else converted
        except (ImageCms.PyCMSError, OSError, TypeError, ValueError):
            notes.append("Its colour profile does not work and was ignored.")
    elif codes:
        return _from_codes(image, *codes)
    return image.convert("RGB") if image.mode == "CMYK" else image


@lru_cache(maxsize=4)  # a folder's photos share a profile
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """None for a profile that is sRGB in effect, whatever its name."""
    from PIL import ImageCms

    source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    if mode == "L" and source.profile.xcolor_space.strip() == "RGB":
        return None  # left over from the colour picture that this was made from
    transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    if mode != "RGB":
        return transform
    probe = np.array([list(product((0, 60, 128, 200, 255), repeat=3))], np.uint8)
    moved = np.asarray(transform.apply(Image.fromarray(probe)), int) - probe
    return transform if np.abs(moved).max() > 2 else None


def _from_codes(image: Image.Image, primaries: int, curve: int) -> Image.Image:
    is_hdr = curve in (_PQ, _HLG)
    mixes = image.mode == "RGB" and primaries != _SRGB and primaries in _PRIMARIES
    if not (mixes or is_hdr or curve in _GAMMAS):
        return image
    to_light = _light(np.linspace(0, 1, 256), curve).astype(np.float32)
    mixing = np.linalg.solve(_to_cones(_SRGB), _to_cones(primaries)).T.astype(np.float32) if mixes else None
    steps = np.linspace(0, 1, _STEPS + 1)
    to_srgb = np.where(steps <= 0.0031308, 12.92 * steps, 1.055 * steps ** (1 / 2.4) - 0.055)
    to_srgb = (255 * to_srgb).round().astype(np.uint8)
    pixels = np.array(image)
    for rows in np.array_split(pixels, 1 + pixels.size // 50_000):  # few enough to stay in the cache
        light = to_light.take(rows)
        if mixing is not None:
            light = light @ mixing
        if is_hdr:
            over = np.maximum(light - _KNEE, 0)
            light += over / (1 + over / (1 - _KNEE)) - over
        rows[...] = to_srgb.take((light.clip(0, 1) * _STEPS + 0.5).astype(np.uint16))
    return Image.fromarray(pixels)


def _light(signal: NDArray[np.float64], curve: int) -> NDArray[np.float64]:
    """The light that a signal of 0…1 stands for, where paper white is 1."""
    if curve == _PQ:
        root = signal ** (1 / 78.84375)
        share = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
        return np.asarray(10_000 * share / _PAPER_WHITE)
    if curve == _HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.asarray(1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2 / _PAPER_WHITE)
    if curve in _GAMMAS:
        return signal ** _GAMMAS[curve]
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _to_cones(primaries: int) -> NDArray[np.float64]:
    """From red, green and blue light to the eye's three responses, scaled so that white gives 1 in each."""
    cones = _BRADFORD @ np.array([(x, y, 1 - x - y) for x, y in _PRIMARIES[primaries]]).T
    colours, white = cones[:, :3], cones[:, 3]
    return np.asarray(colours * np.linalg.solve(colours, white) / white[:, None])
