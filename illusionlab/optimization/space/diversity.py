"""Whether two palettes look plainly different, so that a search ends with several ideas."""

from functools import reduce

import numpy as np

from illusionlab.color import Bools, Bytes, Floats, to_lab
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate

_PLAIN_SHARE = 0.62
"""Palettes differ plainly at this share of the usual distance between two allowed ones.

It is a matter of taste, not a measured threshold: more gives fewer and more varied finalists.
"""
_LEAST_PLAIN = 2.0
"""However narrow the bounds, palettes closer than this look alike."""
_LIGHTNESS_DISCOUNT = 5
"""This many units of lightness count as one."""
_COLORFUL, _HUE_RADIUS = 20, 30
"""From a chroma of `_COLORFUL` up, only hue counts, as a place on a circle of `_HUE_RADIUS`."""


class Diversity:
    """Judges by how far `some` usually lie from `others`, so that it suits narrow bounds too."""

    def __init__(self, plate: Plate, some: Palettes, others: Palettes) -> None:
        self._plate = plate
        usual = float(np.median(self._distance(some, others)))
        self._plainly = max(_PLAIN_SHARE * usual, _LEAST_PLAIN)

    def unlike(self, palettes: Palettes, other: Palettes, margin: float) -> Bools:
        return self._distance(palettes, other) >= self._plainly * margin

    def _distance(self, first: Palettes, second: Palettes) -> Floats:
        ours, theirs = self._looks(first), self._looks(second)
        return np.asarray(np.maximum(_to_nearest(ours, theirs), _to_nearest(theirs, ours)) / 2)

    def _looks(self, palettes: Palettes) -> Floats:
        """Of the targets and of their inducers: (2, palettes, targets, 3)."""
        return _look(np.stack([self._plate.shown(palettes), self._plate.inducing(palettes)]))


def _to_nearest(ours: Floats, theirs: Floats) -> Floats:
    """The mean distance from a target to its nearest counterpart, wherever that stands."""
    # One counterpart at a time, since all pairs at once would outgrow memory.
    distances = (
        np.linalg.norm(ours - theirs[:, :, [index]], axis=-1).sum(axis=0)
        for index in range(theirs.shape[2])
    )
    return np.asarray(reduce(np.minimum, distances).mean(axis=1))


def _look(colors: Bytes) -> Floats:
    """Mostly hue, since a palette that is only lighter or duller than another is little change."""
    lab = to_lab(colors / 255)
    chroma = np.hypot(lab[..., 1:2], lab[..., 2:])
    hue = lab[..., 1:] * _HUE_RADIUS / np.maximum(chroma, _COLORFUL)
    return np.concatenate([lab[..., :1] / _LIGHTNESS_DISCOUNT, hue], axis=-1)
