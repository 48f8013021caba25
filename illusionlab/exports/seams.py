"""Viewers of vector files smooth each shape by itself, so the ground shows where two abut."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

import numpy as np

from illusionlab.color import Floats
from illusionlab.exports.outlines import outlines
from illusionlab.exports.smoothing import aligned
from illusionlab.stimuli.shapes import Bitmap, Figure, Panel, Polygon, Shape

_WIDTH = 1 / 250
"""Of a strip on each side of its seam, as a share of the panel's height."""
_SAME = 1e-4
"""Sides lie on one line if their angles, and their distances in panel heights, round alike."""


def sealed(panel: Panel) -> Panel:
    """With a thin strip hidden under each seam, in the color of the first of its two shapes."""
    panel = aligned(panel)
    strips = _strips(tuple(shape.figure for shape in panel.shapes), panel.height)
    shapes = []
    for index, shape in enumerate(panel.shapes):
        shapes += [*(Shape(strip, shape.color) for strip in strips.get(index, ())), shape]
    return replace(panel, shapes=tuple(shapes))


@lru_cache(16)
def _strips(figures: tuple[Figure, ...], height: float) -> dict[int, list[Polygon]]:
    """By the index of the figure that each goes under."""
    lines: dict[tuple[int, int], tuple[list[tuple[float, ...]], list[tuple[float, ...]]]]
    lines = defaultdict(lambda: ([], []))
    for index, figure in enumerate(figures):
        for angle, offset, inward, *side in () if isinstance(figure, Bitmap) else _sides(figure):
            key = round(angle / _SAME), round(offset / height / _SAME)
            lines[key][inward > 0].append((index, angle, offset, *side))
    strips = defaultdict(list)
    for near, far in lines.values():
        others = np.array(far).reshape(-1, 6)
        for first, angle, offset, start, end, depth in near if far else ():
            starts, ends = np.maximum(others[:, 3], start), np.minimum(others[:, 4], end)
            for n in np.flatnonzero((ends - starts > _SAME * height) & (others[:, 0] != first)):
                width = min(_WIDTH * height, depth, others[n, 5])
                strip = _strip(angle, offset, starts[n], ends[n], width)
                strips[int(min(first, others[n, 0]))].append(strip)
    return strips


def _sides(figure: Figure) -> list[list[float]]:
    """Each one's line, the side of it that is filled, its two ends, and the room that it has."""
    rims = outlines(figure)
    starts, ends = np.concatenate(rims), np.concatenate([np.roll(r, -1, axis=0) for r in rims])
    runs = ends - starts
    area = (starts[:, 0] * runs[:, 1] - starts[:, 1] * runs[:, 0]).sum() / 2
    # Half a turn, which begins off the axes so that rounding cannot split a common direction.
    angles = (np.arctan2(runs[:, 1], runs[:, 0]) + 0.1) % np.pi - 0.1
    along, normal = _axes(angles)
    first, last = (starts * along).sum(axis=1), (ends * along).sum(axis=1)
    room = np.full(len(runs), abs(area) / (np.hypot(*runs.T).sum() or 1))
    ordered = np.minimum(first, last), np.maximum(first, last)
    columns = angles, (starts * normal).sum(axis=1), (last - first) * area, *ordered, room
    return list(np.stack(columns, axis=1).tolist())


def _axes(angles: Floats) -> tuple[Floats, Floats]:
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos, sin], axis=-1), np.stack([-sin, cos], axis=-1)


def _strip(angle: float, offset: float, start: float, end: float, width: float) -> Polygon:
    """Pointed, so that it stays under a sharp corner, unless it is a short piece of a curve."""
    tip = width if end - start > 8 * width else 0
    places = np.array([start, start + tip, end - tip, end, end - tip, start + tip])
    along, normal = _axes(np.array(angle))
    points = places[:, None] * along + (offset + width * np.c_[[0, 1, 1, 0, -1, -1]]) * normal
    return Polygon(tuple(map(tuple, points.round(6).tolist())))
