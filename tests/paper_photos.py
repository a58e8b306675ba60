"""Made-up phone photos of pen strokes on paper, for tests and for benchmarks/handwriting.py."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from playground import Picture

# Every kind also varies the pen, the paper's colour, the light, the focus, the grain and the JPEG quality.
KINDS = {
    "plain": set(),
    "lined": {"lined"},
    "margin": {"lined", "margin"},
    "dark rules": {"lined", "dark"},
    "squared": {"squared"},
    "dark squares": {"squared", "dark"},
    "dotted": {"dotted"},
    "tilted": {"any rules", "tilted"},
    "curled": {"any rules", "curled"},
    "soft shadow": {"soft shadow"},
    "hard shadow": {"hard shadow"},
    "page edge": {"any rules", "edge"},
    "page on a desk": {"any rules", "desk"},
    "holes and specks": {"lined", "holes", "specks"},
    "small": {"any rules", "small"},
    "large": {"any rules", "large"},
    "along the rules": {"any rules", "along"},
    "chalk": {"chalk"},
    "all at once": {"any rules", "margin", "tilted", "hard shadow", "edge", "specks"},
}
# Colour, and width as a part of the digit's height.
PENS = [
    ((120, 120, 125), 0.025),
    ((150, 150, 150), 0.03),
    ((35, 35, 40), 0.02),
    ((35, 50, 150), 0.025),
    ((200, 45, 50), 0.025),
    ((20, 20, 25), 0.08),
]


def photo(strokes, kind, rng, sides=(400, 640, 800, 1024, 1280, 2048)):
    """`strokes` are (across, down) points whose longer side runs from 0 to 1. None gives a blank page."""
    has, long = set(KINDS[kind]), int(rng.choice(sides))
    if "any rules" in has:
        has |= {rng.choice(["lined", "squared"]), rng.choice(["dark", "pale", "pale"])}
    size = (long, int(long * rng.choice([0.75, 0.75, 0.5625, 1])))[:: rng.choice([1, -1])]
    frame = Image.new("RGB", size, tuple(rng.integers(225, 250) - np.array([0, 2, rng.integers(25)])))
    _draw_page(frame, strokes, has, rng)
    frame = frame.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 0.8 + long / 1500)))
    values = np.asarray(frame, np.float32) * _light(size, has, rng)[..., None]
    values *= np.float32([1, 1, 1] - rng.random() * np.array([0, 0.1, 0.3]))  # a warm lamp
    values += rng.standard_normal((*size[::-1], 1), np.float32) * rng.uniform(1, 6)
    file = io.BytesIO()
    Image.fromarray(values.clip(0, 255).astype(np.uint8)).save(
        file, "JPEG", quality=int(rng.integers(55, 95))
    )
    return Picture(np.asarray(Image.open(file)).transpose(2, 0, 1), 255, is_image=True)


def _draw_page(frame, strokes, has, rng):
    """The page is measured in the frame's shorter side, from its middle, and drawn enlarged to be smooth."""
    zoom = 2 if max(frame.size) < 1100 else 1
    sheet = frame.resize((frame.width * zoom, frame.height * zoom))
    pen, unit, half = ImageDraw.Draw(sheet), min(sheet.size), np.array(sheet.size) / min(sheet.size) / 2
    turn, lean = rng.normal(0, 0.02), rng.normal(0, 0.02, 2)
    if "tilted" in has:
        turn, lean = rng.uniform(-0.3, 0.3), rng.uniform(-0.2, 0.2, 2)
    curl = rng.uniform(-0.05, 0.05) if "curled" in has else rng.normal(0, 0.003)

    def seen(points):
        points = np.array(points, float)
        points[:, 1] += curl * points[:, 0] ** 2
        points = points @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
        return ((points / (1 + points @ lean)[:, None] + half) * unit).ravel().tolist()

    def line(points, colour, width):
        pen.line(seen(points), tuple(map(int, colour)), max(zoom, round(width * unit)), "curve")

    def spot(middle, colour, radius):
        pen.circle(seen([middle]), max(1, radius * unit), tuple(map(int, colour)))

    low, high = (0.07, 0.14) if "small" in has else (0.7, 0.88) if "large" in has else (0.2, 0.55)
    height = rng.uniform(low, high) * (0.6 if "desk" in has else 1)
    page = np.array([-1.5, -1.5, 1.5, 1.5])  # left, top, right, bottom
    if "desk" in has:
        page = np.concatenate([-half, half]) * rng.uniform(0.55, 0.95, 4)
    if "edge" in has:
        for side in rng.choice(4, rng.integers(1, 3), replace=False):
            page[side] = np.concatenate([-half, half])[side] * rng.uniform(0.65, 0.95)
    extent = np.concatenate(strokes).max(axis=0) * height if strokes else np.zeros(2)
    room = 0.03 if "large" in has else 0.1 if "tilted" in has else 0.06
    first, last = np.maximum(page[:2], -half) + room, np.minimum(page[2:], half) - room - extent
    corner = first + (last - first) * rng.beta(2, 2, 2)

    gap = np.clip(height / rng.uniform(0.8, 5), 0.035, 0.3)
    start = corner + extent * [0.9, 0.02] if "along" in has else rng.random(2)
    columns, rows = (at % gap + gap * np.arange(-int(1.5 / gap), 1.5 / gap) for at in start)
    colours = [(60, 60, 65), (95, 95, 100), (60, 80, 150)] if "dark" in has else [(135, 165, 215), (175,) * 3]
    colour, width = rng.choice(colours), np.clip(gap * rng.uniform(0.015, 0.04), 0.0015, 0.007)
    along = np.linspace(-1.5, 1.5, 25)
    if "chalk" in has:
        pen.rectangle((0, 0, *sheet.size), [(40, 70, 55), (45, 45, 48), (70, 95, 85)][rng.integers(3)])
    for row in rows if has & {"lined", "squared"} else []:
        line([(x, row) for x in along], colour, width)
    for column in columns if "squared" in has else []:
        line([(column, y) for y in along], colour, width)
    for middle in [(x, y) for x in columns for y in rows] if "dotted" in has else []:
        spot(middle, (120, 120, 125), width * 1.2)
    if "margin" in has:
        line([(x, y) for x in [rng.uniform(-0.9, 0) * half[0]] for y in along], (215, 85, 95), width * 1.4)
    desk = rng.choice([(130, 85, 50), (40, 40, 45), (190, 155, 110), (170, 170, 175)])
    if "holes" in has:
        x = -half[0] + 0.05 if corner[0] + extent[0] / 2 > 0 else half[0] - 0.05
        for y in rng.uniform(-0.4, 0) + np.array([0, 0.5]):
            spot((x, y), desk, rng.uniform(0.02, 0.045))
    for _ in range(12 * ("specks" in has)):
        spot(rng.uniform(-half, half), (rng.integers(30, 150),) * 3, rng.uniform(0.001, 0.005))

    ink, thick = ((225, 225, 220), 0.05) if "chalk" in has else PENS[rng.integers(len(PENS))]
    thick = max(thick * height * rng.uniform(0.7, 1.4), 0.004)
    bare = sheet.copy()
    for stroke in strokes or []:
        line(np.concatenate([stroke[:1], stroke]) * height + corner, ink, thick)
    # The pressure comes and goes, and pencil and chalk let the grain show through.
    pressure = _clouds(sheet.size, 14, rng, 0, 70)
    if ink[0] in (120, 150, 225):
        pressure = Image.blend(pressure, _clouds(sheet.size, 300, rng, 0, 200), 0.5)
    sheet.paste(bare, mask=pressure)

    if has & {"desk", "edge"}:
        left, top, right, bottom = page
        outside = Image.new("L", sheet.size, 255)
        outline = seen([(left, top), (right, top), (right, bottom), (left, bottom)])
        ImageDraw.Draw(outside).polygon(outline, 0)
        grain = Image.fromarray(rng.integers(0, 70, (150, 5), np.uint8)).resize(sheet.size, Image.BICUBIC)
        wood = Image.new("RGB", sheet.size, tuple(map(int, desk)))
        wood.paste((20, 10, 5), mask=grain)
        sheet.paste(wood, mask=outside)
    frame.paste(sheet.reduce(zoom))


def _clouds(size, count, rng, low, high):
    return Image.fromarray(rng.integers(low, high, (count, count), np.uint8)).resize(size, Image.BILINEAR)


def _light(size, has, rng):
    down, across = np.ogrid[-1 : 1 : size[1] * 1j, -1 : 1 : size[0] * 1j]
    down, across = down.astype(np.float32), across.astype(np.float32)
    slope = rng.normal(0, 0.06, 2).tolist()
    light = 1 + slope[0] * down + slope[1] * across - rng.uniform(0, 0.18) * (down**2 + across**2)
    if has & {"soft shadow", "hard shadow"}:
        # The round shadow of a hand, or the nearly straight one of the phone. Its edge may cross the digit.
        angle, radius = rng.uniform(0, 2 * np.pi), float(rng.choice([0.5, 0.9, 5]))
        y, x = ((radius + rng.uniform(-0.2, 0.6)) * np.array([np.sin(angle), np.cos(angle)])).tolist()
        blur = rng.uniform(0.003, 0.02) if "hard shadow" in has else rng.uniform(0.04, 0.3)
        inside = 0.5 + np.tanh((radius - np.hypot(down - y, across - x)) / blur) / 2
        light = light * (1 - rng.uniform(0.25, 0.65) * inside)
    return light * rng.uniform(0.65, 1.02)
