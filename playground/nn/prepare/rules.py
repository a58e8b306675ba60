"""The printed lines on a page. Unlike a pen stroke, a rule runs right across the paper."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from playground.nn.arrays import Array
from playground.nn.prepare.neighbours import largest_near, smallest_near

_SLOPES = np.linspace(-0.45, 0.45, 91)
_NUDGES = np.array(list(product((0, -1, 1), repeat=3)))


def rules_across(marks: Array, paper: Array, faintest: float) -> Array:
    """How dark the rules that run from left to right are at each cell. Transpose for the upright ones."""
    rows, columns = marks.shape
    # Points along the crests of thin, level marks show the course of the rules: their tilt, fan and bend.
    middle = marks[8:-8]
    beside = np.minimum(np.maximum(marks[5:-11], marks[11:-5]), np.maximum(marks[:-16], marks[16:]))
    crest = (middle > beside + faintest) & (middle >= marks[7:-9]) & (middle > marks[9:-7])
    down, across = np.divmod(np.flatnonzero(crest), columns)
    if len(down) < columns / 4:
        return np.zeros_like(marks)
    sample = np.random.default_rng(0).integers(len(down), size=1500)
    x, y = np.linspace(-1, 1, columns, dtype=np.float32), np.arange(rows, dtype=np.float32) - rows // 2
    tilt, fan, bend = _course(x[across[sample]], y[down[sample] + 8], rows, columns).tolist()

    # Each cell lies on one line of that course. Read the marks along every line, to see which are rules.
    lines = np.rint((y[:, None] - tilt * x - bend * x**2) / (1 + fan * x / rows)).astype(np.intp)
    heights, x = np.arange(lines.min(), lines.max() + 1)[:, None], x[::4]
    where = np.rint(heights * (1 + fan * x / rows) + tilt * x + bend * x**2).astype(np.intp) + rows // 2
    cells = where.clip(0, rows - 1), np.arange(0, columns, 4)
    along, light = largest_near(marks[cells], 1, 0), paper[cells] * (where == cells[0])
    on_page = light >= 0.75 * light.max(axis=1, keepdims=True)  # and not on a darker desk
    darkness = _darkness_of_rules(along * on_page, on_page.sum(axis=1), faintest)
    return np.asarray(darkness[lines - heights[0]], np.float32)


def _darkness_of_rules(along: Array, length: NDArray[np.intp], faintest: float) -> Array:
    """For each line, from the marks along it and its length on the page. 0 if it is no rule."""
    ranked = -np.sort(-along)

    def darkness_over(part: float) -> Array:
        """How dark each line is for at least this part of its length."""
        return np.asarray(ranked[np.arange(len(ranked)), (part * length).astype(np.intp)])

    marked_part = (along > faintest).sum(axis=1) / length
    # No digit has five long strokes side by side, so these are rules even if they stop short of the edge.
    long = darkness_over(0.4) > 1.5 * faintest
    starts = np.flatnonzero(np.diff(long, prepend=False) & long)
    enough = 0.85 * float(np.median(np.maximum.reduceat(marked_part, starts))) if len(starts) >= 5 else 0.96
    full, too_thick = (marked_part >= enough)[:, None], 3 + along.shape[1] // 18
    thin = full & ~largest_near(smallest_near(full, too_thick, 0), too_thick, 0)
    # What holds for most of its length is the rule's own darkness, even if a stroke lies on part of it.
    return np.asarray(darkness_over(0.75 * enough).clip(0) * largest_near(thin, 2, 0)[:, 0])


def _course(x: Array, y: Array, rows: int, columns: int) -> NDArray[np.float64]:
    """The tilt, fan and bend that put the points on the fewest lines.

    The line of height h is y = h × (1 + fan × x ÷ rows) + tilt × x + bend × x², with x from −1 to 1.
    Perspective makes rules fan out, and a curled page bends them.
    """

    def votes(courses: NDArray[np.float64], width: float) -> NDArray[np.intp]:
        """(courses, heights): how many points each line has."""
        tilt, fan, bend = courses.astype(np.float32).T[..., None]
        heights = (y - tilt * x - bend * x**2) / (1 + fan * x / rows)
        count = int(4 * rows / width)
        bins = (heights / width + count // 2).astype(np.intp).clip(0, count - 1)
        bins += count * np.arange(len(courses))[:, None]
        return np.bincount(bins.ravel(), minlength=count * len(courses)).reshape(-1, count)

    # First the Hough transform: straight lines of every slope, the best of which must fit one fan.
    tilts = _SLOPES * columns / 2
    straight = votes(tilts[:, None] * [1, 0, 0], 2)
    best = np.argsort(straight.max(axis=0))[-40:]
    fans = np.linspace(-0.3, 0.3, 41) * rows
    turns = np.rint(fans[:, None] * (2 * best / rows - 2) / (tilts[1] - tilts[0])).astype(np.intp)
    met = straight[(np.arange(len(tilts))[:, None, None] + turns).clip(0, len(tilts) - 1), best]
    agreement = (met**3).sum(axis=2) * (1 - np.abs(fans) / rows / 3)  # (tilts, fans); less fan is likelier
    tilt, fan = np.unravel_index(agreement.argmax(), agreement.shape)
    # Then nudge all three, by ever smaller steps.
    course = np.array([tilts[tilt], fans[fan], 0])
    for step in (4, 4, 2, 2, 1, 1, 0.5):
        tries = course + _NUDGES * [step, 2 * step, step]
        count = votes(tries, max(step / 2, 0.7))
        course = tries[((count[:, 1:] + count[:, :-1]) ** 2).sum(axis=1).argmax()]
    return course
