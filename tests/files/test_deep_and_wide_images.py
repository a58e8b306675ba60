"""Deep samples, wide colour and damaged metadata. The files are put together here, byte by byte."""

import struct
import zlib
from itertools import pairwise

import numpy as np
import pillow_heif
import pytest
from numpy.testing import assert_allclose
from PIL import Image, ImageCms

from playground import PlaygroundError
from tests.files.test_images import QUARTERS, assert_quarters, encoded, read


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def with_chunk(data, extra):
    return data[:33] + extra + data[33:]


def png(samples):
    rows, columns, channels = samples.shape
    header = struct.pack(">IIBBBBB", columns, rows, 16, (0, 4, 2, 6)[channels - 1], 0, 0, 0)
    body = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", body) + chunk(b"IEND", b"")


def netpbm(samples, largest=65535, text=False):
    rows, columns, channels = samples.shape
    header = f"P{(2 if text else 5) + (channels == 3)} {columns} {rows} {largest}\n".encode()
    return header + (" ".join(map(str, samples.flat)).encode() if text else samples.astype(">u2").tobytes())


def tiff(samples, dtype="<u2", bits=None, planar=False, deflate=False, tags=()):
    dtype, (rows, columns, channels) = np.dtype(dtype), samples.shape
    order = dtype.str[0]

    def packed(row):
        if bits is None:
            return row.astype(dtype).tobytes()
        return np.packbits([int(bit) for value in row.flat for bit in f"{value:0{bits}b}"]).tobytes()

    planes = np.moveaxis(samples, 2, 0) if planar else [samples]
    strips = [b"".join(map(packed, plane[top : top + 4])) for plane in planes for top in range(0, rows, 4)]
    strips = [zlib.compress(strip) if deflate else strip for strip in strips]
    fields = {
        256: [columns],
        257: [rows],
        258: [bits or 8 * dtype.itemsize] * channels,
        259: [8 if deflate else 1],
        262: [2 if channels == 3 else 1],
        273: np.cumsum([8, *map(len, strips[:-1])]).tolist(),
        277: [channels],
        278: [4],
        279: list(map(len, strips)),
        284: [1 + planar],
        339: [" uif".index(dtype.kind)] * channels,
        **dict(tags),
    }
    body, entries = b"".join(strips), b""
    for tag, values in sorted(fields.items()):
        value = values[0] if len(values) == 1 else 8 + len(body)
        entries += struct.pack(f"{order}HHII", tag, 4, len(values), value)
        body += struct.pack(f"{order}{len(values)}I", *values)
    start = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return start + body + struct.pack(f"{order}H", len(fields)) + entries + bytes(4)


def noise(largest, channels):
    samples = np.random.default_rng(0).integers(0, largest + 1, (6, 7, channels))
    samples[0, 0] = largest
    return samples


def assert_shows(data, expected, within=0.51):
    assert_allclose(read(data).values, np.moveaxis(expected, 2, 0), atol=within)


WRITERS = {
    "png": png,
    "netpbm": netpbm,
    "netpbm as text": lambda samples: netpbm(samples, text=True),
    "tiff": tiff,
    "big-endian tiff": lambda samples: tiff(samples, ">u2"),
    "deflated tiff": lambda samples: tiff(samples, ">u2", deflate=True),
    "planar tiff": lambda samples: tiff(samples, planar=True),
    "deflated planar tiff": lambda samples: tiff(samples, ">u2", planar=True, deflate=True),
    "32-bit tiff": lambda samples: tiff(samples, "<u4"),
    "float tiff": lambda samples: tiff(samples, "<f4"),
    "double tiff": lambda samples: tiff(samples, ">f8", deflate=True),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("largest", [1023, 4095, 4096, 16383, 65535])
def test_any_depth_in_a_deep_file_fills_the_range(writer, channels, largest):
    samples = noise(largest, channels)
    assert_shows(WRITERS[writer](samples), samples / largest * 255, 1 if largest == 65535 else 0.51)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("bits", [10, 12, 14])
def test_a_file_that_states_its_depth_is_believed(channels, bits):
    white = 2**bits - 1
    dim = noise(white // 5, channels)
    for data in (netpbm(dim, white), netpbm(dim, white, True), tiff(dim, bits=bits, deflate=bits == 12)):
        assert_shows(data, dim / white * 255)


@pytest.mark.parametrize("channels", [1, 3])
def test_a_true_sixteen_bit_picture_is_not_brightened(channels):
    samples = noise(40_000, channels)
    assert_shows(png(samples), samples / 257, 1)


@pytest.mark.parametrize(("dtype", "channels"), [("<u2", 1), ("<u2", 3), ("<f4", 1)])
def test_brightness_has_no_cliff_and_is_never_under_half(dtype, channels):
    tops = np.geomspace(*((200, 65535) if dtype == "<u2" else (0.01, 1e5)), 500)
    shown = [read(tiff(np.full((1, 1, channels), top), dtype)).values.max() for top in tops]
    assert min(shown) >= 127
    # 1% more in the file changes what is shown by 2% at most, give or take the rounding.
    assert max(abs(a - b) for a, b in pairwise(shown)) <= 255 * 2 * (tops[1] / tops[0] - 1) + 1


def test_differences_between_neighbours_are_summed():
    samples = noise(4095, 3)
    steps = np.diff(samples, axis=1, prepend=0) % 65536
    assert_shows(tiff(steps, planar=True, deflate=True, tags={317: [2]}), samples / 4095 * 255)


@pytest.mark.parametrize("channels", [1, 3])
def test_twelve_bits_with_transparency(channels):
    samples = noise(4095, channels)
    assert_shows(png(np.dstack([samples, np.full((6, 7), 65535)])), samples / 4095 * 255)
    keyed = with_chunk(png(samples), chunk(b"tRNS", samples[2, 2].astype(">u2").tobytes()))
    assert read(keyed).values[:, 2, 2].tolist() in ([fill] * channels for fill in (0, 128, 255))


@pytest.mark.parametrize(
    ("white", "options"),
    [(65535, {}), (4095, {"deflate": True}), (4095, {"bits": 12}), (1, {"dtype": "<f4"}), (255, {"bits": 8})],
)
def test_white_is_zero(white, options):
    samples = noise(white, 1)
    assert_shows(tiff(samples, tags={262: [0]}, **options), 255 - samples / white * 255)


@pytest.mark.parametrize("planar", [False, True])
def test_a_deep_tiff_comes_upright(planar):
    samples = noise(4095, 3)
    assert_shows(tiff(samples, planar=planar, tags={274: [6]}), np.rot90(samples, -1) / 4095 * 255)


def coded(kind, colour, primaries, curve):
    pixels = np.full((64, 64, 3), colour, np.uint8)
    if kind == "PNG":
        return with_chunk(encoded(pixels), chunk(b"cICP", bytes([primaries, curve, 0, 1])))
    if kind == "HEIF":
        codes = {"color_primaries": primaries, "transfer_characteristics": curve}
        return encoded(pixels, kind, quality=-1, matrix_coefficients=6, full_range_flag=1, **codes)
    data = encoded(pixels, kind, quality=100)
    at = data.index(b"colrnclx") + 8
    return data[:at] + struct.pack(">HH", primaries, curve) + data[at + 4 :]


@pytest.mark.parametrize("kind", ["HEIF", "AVIF", "PNG"])
@pytest.mark.parametrize(
    ("primaries", "curve", "stored", "shown"),
    [
        (1, 13, (200, 60, 40), (200, 60, 40)),
        (2, 2, (200, 60, 40), (200, 60, 40)),  # unspecified
        (12, 13, (234, 51, 35), (255, 0, 0)),  # sRGB's red, in Display P3
        (12, 13, (200, 100, 50), (215, 93, 31)),
        (9, 8, (160, 18, 4), (255, 0, 0)),  # and in linear BT.2020: 0.627, 0.069, 0.016
        (1, 8, (55, 55, 55), (128, 128, 128)),
    ],
)
def test_colours_given_by_code_become_srgb(kind, primaries, curve, stored, shown):
    within = 1 if kind == "PNG" and min(shown) else 9
    assert_allclose(read(coded(kind, stored, primaries, curve)).values[:, 9, 9], shown, atol=within)


@pytest.mark.parametrize(("curve", "grey_card", "paper"), [(16, 0.38, 0.58), (18, 0.38, 0.75)])
def test_hdr_looks_like_an_ordinary_photo(curve, grey_card, paper):
    """The signals are those of ITU-R BT.2408, where a grey card gives 26 cd/m² and paper 203."""
    grey, white, sun = (
        read(coded("PNG", round(255 * signal), 9, curve)).values.mean() for signal in (grey_card, paper, 1)
    )
    assert grey == pytest.approx(255 * (1.055 * (26 / 203) ** (1 / 2.4) - 0.055), abs=2)
    assert 225 < white < sun - 10


def test_a_profile_counts_by_its_numbers_and_not_its_name():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    assert_quarters(read(encoded(QUARTERS[..., ::-1], icc_profile=swapped)))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("damage", [b"garbage!", b"MM\0*\xff\xff\xff\xff", b"MM\0*\0\0\0\x08\xff\xff"])
def test_damaged_exif_does_not_hide_the_picture(kind, damage):
    pillow_heif.register_heif_opener()
    exif = Image.Exif()
    exif[0x010F] = "A maker of cameras"
    data = encoded(QUARTERS, kind, exif=exif.tobytes())
    start = b"MM\0*\0\0\0\x08\0\x01"
    assert data.count(start) == 1
    assert_quarters(read(data.replace(start, damage + start[len(damage) :])))


@pytest.mark.parametrize(
    "extra",
    [
        chunk(b"eXIf", b"garbage-not-tiff"),
        chunk(b"tEXt", b"Raw profile type exif\0\nexif\n4\nnot hex"),
        chunk(b"tEXt", b"Comment\0edited")[:-4] + bytes(4),
        chunk(b"zTXt", b"Comment\0\0" + zlib.compress(bytes(2_000_000))),
        chunk(b"pHYs", b"\0"),
        chunk(b"iCCP", b"name\0\7what"),
    ],
    ids=["exif", "exif as text", "checksum", "long comment", "short field", "profile"],
)
def test_damaged_png_metadata_does_not_hide_the_picture(extra):
    assert_quarters(read(with_chunk(encoded(QUARTERS), extra)))


@pytest.mark.parametrize("writer", sorted(set(WRITERS) - {"netpbm as text"}))
def test_a_deep_file_that_is_cut_short_is_refused(writer):
    data = WRITERS[writer](noise(4095, 3))
    with pytest.raises(PlaygroundError, match="damaged"):
        read(data[: len(data) // 2])
