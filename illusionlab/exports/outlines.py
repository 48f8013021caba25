"""Figures as closed polygons, which is all that a vector format needs to know of them."""

import numpy as np

from illusionlab.color import Floats
from illusionlab.stimuli.shapes import Bitmap, Ellipse, Figure, Polygon

_ROUND = np.linspace(0, 2 * np.pi, 180, endpoint=False)


def outlines(figure: Figure) -> list[Floats]:
    """Each (corners, 2). A ring's hole runs the other way round."""
    if isinstance(figure, Polygon):
        return [np.array(figure.points)]
    if isinstance(figure, Ellipse):
        rim = np.stack([figure.rx * np.cos(_ROUND), figure.ry * np.sin(_ROUND)], axis=1)
        rims = [rim, rim[::-1] * figure.hole] if figure.hole else [rim]
        return [points + np.array([figure.x, figure.y]) for points in rims]
    if isinstance(figure, Bitmap):
        frame, (height, width) = figure.frame, figure.mask.shape
        # Each run of equal rows is cut into runs of true cells.
        changed = (figure.mask[1:] != figure.mask[:-1]).any(axis=1)
        bands = np.array([0, *np.flatnonzero(changed) + 1, height])
        rows, columns = np.nonzero(np.diff(np.pad(figure.mask[bands[:-1]], ((0, 0), (1, 1)))))
        xs, ys = frame.x + columns * frame.width / width, frame.y + bands * frame.height / height
        runs = zip(xs[::2], ys[rows[::2]], xs[1::2], ys[rows[::2] + 1], strict=True)
        return [_corners(*run) for run in runs]
    return [_corners(*figure.box)]


def _corners(left: float, top: float, right: float, bottom: float) -> Floats:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
