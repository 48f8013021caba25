"""Which palettes would add most to those already chosen, so that a search ends with several ideas.

The limits here are matters of taste, not measured thresholds.
"""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from illusionlab.color import Bools, Floats, to_lab
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate

_PLAIN_SHARE = 0.62
"""Palettes differ plainly at this share of the usual distance between two allowed ones."""
_LEAST_PLAIN = 2.0
"""However narrow the bounds, palettes closer than this look alike."""
_LIGHTNESS_DISCOUNT = 5
"""This many units of lightness count as one."""
_COLORFUL, _HUE_RADIUS = 20, 30
"""From a chroma of `_COLORFUL` up, only hue counts, as a place on a circle of `_HUE_RADIUS`."""
_OTHER_FAMILY, _OTHER_GROUNDS = 26, 18
"""On that circle: about 50 degrees between targets, and 35 on average between inducers."""
_CLEAR_TARGETS, _CLEAR_GROUNDS = 52, 48
"""The mean lightness below which they look murky."""


@dataclass(frozen=True, eq=False)
class Field:
    """Palettes to choose from, and how each stands to those chosen so far."""

    looks: Floats
    """Of the targets and of their inducers: (2, palettes, targets, 3)."""
    colorful: Bools
    plainly: float
    margin: float
    unlike: Bools
    """Which look plainly different from every chosen one, and from its mirror image."""
    merits: Bools
    """(3, palettes): a colorful target of a new hue; grounds of new hues; not being murky."""

    def without(self, chosen: int) -> "Field":
        """Once that palette is chosen."""
        looks, theirs = self.looks, self.looks[:, [chosen]]
        targets, grounds = (
            _distance(looks[[part], ..., 1:], theirs[[part], ..., 1:]) / self.margin
            for part in (0, 1)
        )
        # A gray belongs to no family.
        other_family = (targets >= _OTHER_FAMILY) | ~self.colorful[chosen]
        fresh = other_family, grounds >= _OTHER_GROUNDS, self.merits[2]
        unlike = _distance(looks, theirs) / 2 >= self.plainly * self.margin
        return replace(self, unlike=self.unlike & unlike, merits=self.merits & fresh)

    def freshest(self, among: Bools | bool = True) -> Bools:
        """Of the unlike ones, those with most merits. Bounds and lists may rule some merits out."""
        counts = np.where(self.unlike & among, 1 + self.merits.sum(axis=0), 0)
        return np.asarray(counts >= counts.max(initial=1))


class Diversity:
    """Judges by how far `some` usually lie from `others`, so that it suits narrow bounds too."""

    def __init__(self, plate: Plate, some: Palettes, others: Palettes) -> None:
        self._plate = plate
        usual = float(np.median(_distance(_look(self._lab(some)), _look(self._lab(others))))) / 2
        self._plainly = max(_PLAIN_SHARE * usual, _LEAST_PLAIN)

    def field(self, palettes: Palettes, margin: float) -> Field:
        targets, grounds = lab = self._lab(palettes)
        colorful = np.hypot(targets[..., 1], targets[..., 2]).mean(axis=1) >= _COLORFUL
        clear = (targets[..., 0].mean(axis=1) >= _CLEAR_TARGETS) & (
            grounds[..., 0].mean(axis=1) >= _CLEAR_GROUNDS
        )
        every = np.ones_like(clear)
        merits = np.stack([colorful, every, clear])
        return Field(_look(lab), colorful, self._plainly, margin, every, merits)

    def _lab(self, palettes: Palettes) -> Floats:
        return to_lab(np.stack([self._plate.shown(palettes), self._plate.inducing(palettes)]) / 255)


def _distance(ours: Floats, theirs: Floats) -> Floats:
    return np.asarray(np.maximum(_to_nearest(ours, theirs), _to_nearest(theirs, ours)))


def _to_nearest(ours: Floats, theirs: Floats) -> Floats:
    """The mean distance from a target to its nearest counterpart, wherever that stands."""
    # One counterpart at a time, since all pairs at once would outgrow memory.
    distances = (
        np.linalg.norm(ours - theirs[:, :, [index]], axis=-1).sum(axis=0)
        for index in range(theirs.shape[2])
    )
    return np.asarray(reduce(np.minimum, distances).mean(axis=1))


def _look(lab: Floats) -> Floats:
    """Mostly hue, since a palette that is only lighter or duller than another is little change."""
    chroma = np.hypot(lab[..., 1:2], lab[..., 2:])
    hue = lab[..., 1:] * _HUE_RADIUS / np.maximum(chroma, _COLORFUL)
    return np.concatenate([lab[..., :1] / _LIGHTNESS_DISCOUNT, hue], axis=-1)
