"""Which of the marks on a page make up the drawing, and which are specks, holes or the desk."""

import numpy as np

from playground.nn.arrays import Array
from playground.nn.prepare.neighbours import largest_near, middle_of, pieces


def main_drawing(ink: Array, sure_ink: Array, paper: Array, grain: float) -> tuple[Array, bool]:
    """The drawing from 0 to 1, and whether other marks were left out.

    `sure_ink` is the part of `ink` that no rule or shadow could explain. `paper` is the page's brightness.
    """
    drawing, frame = np.zeros_like(ink), np.array(ink.shape)
    marked = ink > np.maximum(max(0.035, 3.5 * grain), 0.35 * largest_near(ink, 4, 4))
    if not marked.any():
        return drawing, False

    # From here on, each array has one entry for each connected piece. `first` and `last` are its corners.
    piece, cells = pieces(marked), np.divmod(np.flatnonzero(marked), ink.shape[1])
    area = np.bincount(piece)
    first, last = np.full((len(area), 2), frame.max()), np.zeros((len(area), 2), np.intp)
    for axis in (0, 1):
        np.minimum.at(first[:, axis], piece, cells[axis])
        np.maximum.at(last[:, axis], piece, cells[axis])
    size = (last - first + 1).max(axis=1)
    sure = sure_ink[cells].clip(1e-3)
    strength = np.bincount(piece, sure**2) / np.bincount(piece, sure)  # a mean that overlooks the gaps
    light = np.bincount(piece, paper[cells]) / area / (np.median(middle_of(paper)) + 0.01)

    at_edge = ((first < 2) | (last >= frame - 2)).any(axis=1)
    is_outer = ((last < 0.25 * frame) | (first > 0.75 * frame)).any(axis=1)
    is_spot = (area > 0.55 * size**2) & (size < 0.2 * frame.min())
    is_desk = is_outer & (at_edge | (light < 0.8) & (strength < 0.2))
    is_shadow_rim = np.bincount(piece, sure) < 0.15 * np.bincount(piece, ink[cells])
    is_stray = is_spot | is_desk | is_shadow_rim
    is_clear = (size > 0.03 * frame.min()) & (strength > max(0.055, 4 * grain)) & ~is_stray
    if not is_clear.any():
        return drawing, True

    # The drawing starts from a long, strong piece near the middle, and takes in the strokes close to it.
    off_centre = (((first + last) / frame - 1) ** 2).sum(axis=1)
    score = np.sqrt(area * size) * strength * light * np.exp(-1.5 * off_centre) * np.where(at_edge, 0.2, 1)
    main = (score * is_clear).argmax()
    kept = np.arange(len(area)) == main
    alike = (strength > 0.35 * strength[main]) & (at_edge <= at_edge[main]) & ~is_stray
    for _ in range(4):
        low, high = first[kept].min(axis=0), last[kept].max(axis=0)
        gap, span = np.maximum(first - high, low - last).max(axis=1), (high - low).max()
        kept |= alike & (gap < np.minimum(0.3 * span, size)) & (size > 0.1 * span)

    strokes = cells[0][kept[piece]], cells[1][kept[piece]]
    drawing[strokes] = (1.6 * ink[strokes] / np.quantile(ink[strokes], 0.7) - 0.4).clip(0, 1)
    return drawing, not kept.all()
