"""Cars, and the clutter beside a road."""

import random

from playground.datasets.drawn.road.pen import BLACK, Colour, Pen, any_colour, mix, shade

_STEEL: Colour = (135, 138, 142)


def _wheel(pen: Pen, x: float, across: float) -> None:
    pen.oval(BLACK, (x, 0.32), across, 0.32)
    pen.oval((175, 178, 182), (x, 0.32), across * 0.55, 0.18)


def car(pen: Pen, rng: random.Random, side_fits: bool) -> None:
    paint, glass = any_colour(rng), mix((35, 48, 62), (120, 145, 170), rng.random() * 0.7)
    roof, belt = rng.uniform(1.35, 1.7), rng.uniform(0.88, 1.02)
    view = rng.random()
    if view < 0.3 and side_fits:
        tail = rng.choice([-1.25, -1.85])  # a saloon or an estate
        body = (-2.1, 0.25), (2.1, 0.25), (2.1, 0.75)
        cabin = (1.15, belt), (0.45, roof), (tail + 0.35, roof), (tail - 0.2, belt)
        pen.shape(paint, *body, *cabin, (-2.1, belt))
        pen.shape(glass, (0.95, belt), (0.4, roof - 0.08), (tail + 0.42, roof - 0.08), (tail + 0.02, belt))
        pen.rod(paint, 0.09, (-0.25, belt), (-0.25, roof))
        pen.box((205, 35, 30), -2.1, 0.7, 0.14, 0.15)
        for x in (-1.3, 1.3):
            _wheel(pen, x, 0.33)
        return
    if view > 0.6:  # turned a little, so that one flank shows
        flank, pen = rng.uniform(0.35, 0.8), pen.moved(-0.25)
        far_end = (0.84 + flank, 0.3), (0.84 + flank, belt - 0.08), (0.55 + flank * 0.7, roof - 0.02)
        pen.shape(shade(paint, 0.75), (0.8, 0.24), *far_end, (0.55, roof))
        far_pillar = (0.74 + flank, belt - 0.03), (0.55 + flank * 0.68, roof - 0.1)
        pen.shape(shade(glass, 0.8), (0.86, belt), *far_pillar, (0.68, roof - 0.09))
        for along in (0.22, 0.82):
            _wheel(pen, 0.84 + flank * along, flank * 0.15)
    for way in (-1, 1):
        pen.limb(BLACK, (way * 0.7, 0.12, 0.12), (way * 0.7, 0.4, 0.12))
        pen.oval(shade(paint, 0.8), (way * 0.92, belt + 0.07), 0.09, 0.055)
    outline = (0.5, roof), (0.62, roof - 0.04), (0.8, belt), (0.87, belt - 0.14), (0.87, 0.3), (0.8, 0.23)
    pen.mirrored(paint, *outline)
    pen.mirrored(glass, (0.54, roof - 0.09), (0.7, belt + 0.03))
    pen.mirrored(shade(paint, rng.choice([0.3, 0.7])), (0.86, 0.46), (0.82, 0.24))
    from_front = rng.random() < 0.4
    lamp = (245, 240, 205) if from_front else (205, 35, 30)
    for way in (-1, 1):
        pen.limb(lamp, (way * 0.52, belt - 0.21, 0.06), (way * 0.76, belt - 0.19, 0.07))
    if from_front:
        pen.box(BLACK, -0.36, belt - 0.33, 0.72, 0.17)
    pen.box(rng.choice([(235, 235, 230), (235, 205, 60)]), -0.25, 0.33 if from_front else 0.54, 0.5, 0.11)


def tree(pen: Pen, rng: random.Random, haze: Colour, hazy: float) -> None:
    height = rng.uniform(2.2, 5)
    leaves = mix((40, 90, 35), rng.choice([(110, 140, 50), (165, 115, 40), (25, 60, 35)]), rng.random())
    pen.rod(mix((80, 60, 42), haze, hazy), rng.uniform(0.15, 0.4), (0, 0), (0, height))
    for _ in range(5):
        colour = mix(shade(leaves, rng.uniform(0.7, 1.15)), haze, hazy)
        pen.oval(colour, (rng.uniform(-1.1, 1.1), height + rng.uniform(0, 2)), rng.uniform(0.7, 1.4))


def building(pen: Pen, rng: random.Random, haze: Colour, hazy: float) -> None:
    columns, floors = rng.randint(2, 5), rng.randint(1, 5)
    wall = mix(mix(any_colour(rng), (175, 155, 135), 0.6), haze, hazy)
    pen.box(wall, -1.2 * columns, 0, 2.4 * columns, 3 * floors + 0.5)
    if floors < 3:
        pen.mirrored(shade(wall, 0.6), (0, 3 * floors + 3), (1.2 * columns + 0.4, 3 * floors + 0.5))
    window = shade(wall, rng.choice([0.45, 0.6, 1.3]))
    for column in range(columns):
        for floor in range(floors):
            pen.box(window, 2.4 * column - 1.2 * columns + 0.65, 3 * floor + 1, 1.1, 1.4)


def clutter(pen: Pen, rng: random.Random) -> None:
    """Upright things of about a person's size, which a careless detector takes for one."""
    kind = rng.choice(["pole", "sign", "sign", "bollard", "bin", "bush", "fence", "tree"])
    colour = any_colour(rng)
    if kind == "pole":
        pen.rod(shade(_STEEL, rng.uniform(0.4, 1.2)), rng.uniform(0.08, 0.2), (0, 0), (0, 5), (0.9, 5.3))
    elif kind == "sign":
        top, paint = rng.uniform(1.3, 2.4), rng.choice([(200, 35, 35), (30, 80, 180), (235, 195, 40)])
        pen.rod(_STEEL, 0.06, (0, 0), (0, top))
        sign, is_round = pen.moved(0, top), rng.random() < 0.5
        for fill, size in ((paint, 0.3), ((238, 238, 235), 0.2)):
            if is_round:
                sign.oval(fill, (0, 0), size)
            else:
                sign.mirrored(fill, (0, size * 1.2), (size * 1.1, -size * 0.7))
    elif kind == "bollard":
        pen.limb(colour, (0, 0.06, 0.07), (0, 0.95, 0.07))
        pen.box((235, 235, 230), -0.07, 0.72, 0.14, 0.12)
    elif kind == "bin":
        pen.mirrored(shade(colour, 0.7), (0.3, 1), (0.24, 0))
        pen.box(shade(colour, 0.45), -0.33, 1, 0.66, 0.09)
    elif kind == "bush":
        for _ in range(4):
            leaves = shade((55, 105, 45), rng.uniform(0.6, 1.2))
            pen.oval(leaves, (rng.uniform(-0.5, 0.5), rng.uniform(0.3, 0.8)), rng.uniform(0.3, 0.5))
    elif kind == "fence":
        for post in range(-3, 4):
            pen.rod(colour, 0.07, (post * 0.5, 0), (post * 0.5, 1))
        pen.rod(colour, 0.06, (-1.6, 0.85), (1.6, 0.85))
    else:
        tree(pen, rng, colour, 0)
