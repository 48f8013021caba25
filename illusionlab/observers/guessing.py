"""A quick guess at a plate's raw readings in any palette, from a few that were really read.

An optimizer weighs thousands of palettes for each that it proposes, which even a small network
would take seconds over. This is kernel ridge regression, one for each panel.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from illusionlab.color import Bytes, Floats
from illusionlab.observers.panel_networks import features
from illusionlab.observers.protocol import Reading
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate

_WIDTHS, _RIDGES = (0.7, 1.4, 2.8), (1e-4, 1e-3, 1e-2)
"""Of the kernel, in median distances, and its noise. Leaving one out picks among them."""


def _distances(first: Floats, second: Floats) -> Floats:
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


def _kernel(distances: Floats, width: float) -> Floats:
    """Matern's of order 3/2."""
    scaled = distances / width
    return np.asarray((1 + scaled) * np.exp(-scaled))


@dataclass(frozen=True, eq=False)
class _Regression:
    known: Floats
    width: float
    weights: Floats

    @classmethod
    def fit(cls, colors: Bytes, shifts: Floats) -> Self:
        known = features(colors)
        distances, fits = _distances(known, known), []
        usual = float(np.median(distances)) or 1.0
        for width in _WIDTHS:
            values, vectors = np.linalg.eigh(_kernel(distances, width * usual))
            for ridge in _RIDGES:
                inverse = (vectors / (values + ridge)) @ vectors.T
                weights = inverse @ shifts
                left_out = ((weights / inverse.diagonal()[:, None]) ** 2).mean()
                fits.append((left_out, cls(known, width * usual, weights)))
        return min(fits, key=lambda fit: fit[0])[1]

    def __call__(self, colors: Bytes) -> Floats:
        return _kernel(_distances(features(colors), self.known), self.width) @ self.weights


class Guess:
    """Called with palettes, it gives raw readings (palettes, targets, 3)."""

    def __init__(self, plate: Plate, palettes: Palettes, readings: Sequence[Reading]) -> None:
        """`readings` are those of `plate.stimuli(palettes)`."""
        self._plate, panels = plate, plate.painted(palettes)
        self._regressions = []
        for number, panel in enumerate(panels):
            raw = np.array([reading.rgb for reading in readings[number :: len(panels)]])
            shifts = raw - panel.geometry.raster.shown(panel.colors) / 255
            self._regressions.append(_Regression.fit(panel.colors, shifts.reshape(len(raw), -1)))

    def __call__(self, palettes: Palettes) -> Floats:
        panels = zip(self._regressions, self._plate.painted(palettes), strict=True)
        shifts = np.concatenate([regression(panel.colors) for regression, panel in panels], axis=1)
        return np.asarray(self._plate.shown(palettes) / 255 + shifts.reshape(palettes.count, -1, 3))
