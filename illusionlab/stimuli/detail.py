"""Finds detail that a panel would lose on its scoring grid."""

from collections.abc import Hashable

import numpy as np

from illusionlab.stimuli.raster import owners
from illusionlab.stimuli.shapes import Ellipse, Panel, Rect

_FINER = 4
_SPECK = 3
"""Pixels. Overlapping shapes leave slivers this small by accident."""
_TOLERATED = 0.1
"""The share of a shape that may go missing, as the tip of a sharp corner does."""


def lost_shape(panel: Panel, short_side: int) -> int | None:
    """The index of a shape that shows in a finer drawing but, in part or all, not here."""
    width, height = panel.pixel_size(short_side)
    stripes: set[Hashable] = set()
    slivers = []
    for index, shape in enumerate(panel.shapes):
        left, top, right, bottom = shape.figure.box
        within = left < panel.width and top < panel.height and right > 0 and bottom > 0
        thickness = min(right - left, bottom - top)
        if isinstance(shape.figure, Ellipse) and shape.figure.hole:
            thickness *= (1 - shape.figure.hole) / 2
        spans = ("across", left, right), ("down", top, bottom)
        bands = {(shape.color, shape.target, s) for s in spans if isinstance(shape.figure, Rect)}
        if thickness * width / panel.width >= 0.95:
            stripes |= bands
        elif bands & stripes:
            # The edge of a pattern may cut its last stripe to a sliver, which is no detail.
            slivers.append(index)
        elif within:
            return index
    paints = {name: index for index, name in enumerate(panel.paints)}
    paint_of = np.array([*(paints[shape.color] for shape in panel.shapes), -1], dtype=np.int32)
    fine = owners(panel, width * _FINER, height * _FINER).reshape(height, _FINER, width, _FINER)
    coarse = np.pad(paint_of[owners(panel, width, height)], 1, mode="edge")
    wanted, kept = paint_of[fine], np.zeros(fine.shape, dtype=np.bool_)
    for down in range(3):
        for across in range(3):
            kept |= wanted == coarse[down : down + height, None, across : across + width, None]
    area, lost = (
        np.bincount(o + 1, minlength=len(paint_of))[1:] for o in (fine.ravel(), fine[~kept])
    )
    lost[slivers] = 0
    serious = np.flatnonzero(lost > np.maximum(_TOLERATED * area, _SPECK * _FINER**2))
    return int(serious[0]) if len(serious) else None
