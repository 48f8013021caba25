"""A Gaussian process over how far a target shifts, shared by all of a plate's targets.

Equations are numbered as in Rasmussen and Williams, Gaussian Processes for Machine Learning (2006).
K is the covariance of the known rows, noise included, and L its Cholesky factor. To whiten is to
multiply by the inverse of L, so that a' inv(K) b is the dot product of a and b, both whitened.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from illusionlab.color import Bools, Floats
from illusionlab.kit import Palettes, Plate

_COLOR_WEIGHT, _DIFFERENCE_WEIGHT, _DIRECTION_WEIGHT = 0.9, 1.0, 0.55
"""Inverse length scales of a target's color, its difference from its inducer, and its direction."""
_OTHERS_WEIGHT = 0.5
"""What a squared distance in the rest of the panel's colors counts for."""
_SOFTENING = 0.0025
"""Added to a difference's squared length, so that its direction fades out near zero."""
_NOISE, _ROUGH_NOISE = 1e-4, 0.02
"""Variances, relative to the signal's. Rough readings get the larger beside full ones."""
_LEAST_VARIANCE = 1e-12
"""Keeps the logarithm finite for an observer that shifts nothing."""

# Each fit tries every combination of these, and keeps the likeliest.
_SCALES = 0.6, 1.0, 1.6
_OWN_SHARES = 0.05, 0.3, 1.5
_ROUGH_GAINS = 1.0, 1.2, 1.45
"""Few steps give too small a shift, by about one of these factors."""


@dataclass(frozen=True, eq=False)
class _Rows:
    """The model's inputs: one row per palette and target."""

    main: Floats
    """The target's color, and how it differs from its inducer."""
    others: Floats
    """The rest of the panel's colors."""
    place: NDArray[np.int_]
    """Equal for targets that lie alike in panels of one geometry."""


@dataclass(frozen=True)
class _Kernel:
    """What all targets have in common, linear plus Matérn, and what is particular to one place."""

    scale: float
    """The inverse of the length scale."""
    own_share: float
    """The variance of what is particular to one place."""

    def __call__(self, first: _Rows, second: _Rows) -> Floats:
        linear, squared = _products_and_squared_distances(first.main, second.main)
        covariance = _matern(squared * self.scale**2) + linear
        if self.own_share:
            _, others = _products_and_squared_distances(first.others, second.others)
            squared += _OTHERS_WEIGHT * others
            same_place = first.place[:, None] == second.place
            covariance += self.own_share * same_place * _matern(squared * self.scale**2)
        return np.asarray(covariance)

    def diagonal(self, rows: _Rows) -> Floats:
        return np.asarray(1 + self.own_share + (rows.main**2).sum(axis=1))


@dataclass(frozen=True, eq=False)
class _Fit:
    kernel: _Kernel
    whiten: Floats
    """The inverse of L."""
    whitened_shifts: Floats
    amplitude: Floats
    """The signal's standard deviation, for each output."""
    log_likelihood: float


class ShiftModel:
    def __init__(self, plate: Plate) -> None:
        self._plate = plate
        places, self._other_slots = [], []
        for panel, geometry in plate.scored:
            for label, target in enumerate(panel.targets):
                own = {shape.color for shape in panel.shapes if shape.target == target}
                own.add(plate.inducers[target])
                places.append(f"{geometry.fingerprint}{label}")
                others = [p for p in panel.paints if p in plate.slots and p not in own]
                self._other_slots.append(others)
        self._places = np.unique(places, return_inverse=True)[1]
        own_shares = _OWN_SHARES if self._places.any() or any(self._other_slots) else (0.0,)
        self._kernels = [_Kernel(*settings) for settings in product(_SCALES, own_shares)]

    def fit(self, palettes: Palettes, shifts: Floats, rough: Bools) -> None:
        """`shifts` is (palettes, targets, outputs). `rough` marks those read in few steps."""
        self._known = self._describe(palettes)
        rough = np.repeat(rough, shifts.shape[1])
        fits = self._fits(shifts.reshape(len(rough), -1), rough)
        self._fit = max(fits, key=lambda fit: fit.log_likelihood)

    def predict(self, palettes: Palettes) -> tuple[Floats, Floats]:
        """The mean (eq. 2.25) and standard deviation (eq. 2.26) of each shift at full steps."""
        fit, rows = self._fit, self._describe(palettes)
        whitened = fit.kernel(rows, self._known) @ fit.whiten.T
        mean = whitened @ fit.whitened_shifts
        variance = np.maximum(fit.kernel.diagonal(rows) - (whitened**2).sum(axis=1), 0)
        deviation = np.sqrt(variance)[:, None] * fit.amplitude
        shape = -1, len(self._places), len(fit.amplitude)
        return mean.reshape(shape), deviation.reshape(shape)

    def _fits(self, shifts: Floats, rough: Bools) -> Iterator[_Fit]:
        mixed = rough.any() and not rough.all()
        noise = np.diag(np.where(rough & mixed, _ROUGH_NOISE, _NOISE))
        for kernel in self._kernels:
            whiten = np.linalg.inv(np.linalg.cholesky(kernel(self._known, self._known) + noise))
            for gain in _ROUGH_GAINS if mixed else (1.0,):
                whitened = whiten @ (shifts * np.where(rough, gain, 1)[:, None])
                variance = (whitened**2).mean(axis=0) + _LEAST_VARIANCE
                # Eq. 2.30 per output, at the likeliest variance and without its constants. The
                # gain's term is the Jacobian of scaling the rough shifts.
                likelihood = np.log(whiten.diagonal()).sum() + rough.sum() * np.log(gain)
                likelihood -= len(rough) / 2 * np.log(variance).mean()
                yield _Fit(kernel, whiten, whitened, np.sqrt(variance), likelihood)

    def _describe(self, palettes: Palettes) -> _Rows:
        shown = self._plate.shown(palettes) / 255
        difference = shown - self._plate.inducing(palettes) / 255
        direction = difference / np.sqrt((difference**2).sum(axis=-1, keepdims=True) + _SOFTENING)
        parts = (
            _COLOR_WEIGHT * (shown - 0.5),
            _DIFFERENCE_WEIGHT * difference,
            _DIRECTION_WEIGHT * direction,
        )
        others = np.zeros((*shown.shape[:2], max(map(len, self._other_slots)), 3))
        for index, names in enumerate(self._other_slots):
            if names:
                others[:, index, : len(names)] = palettes.gather(names) / 255 - shown[:, [index]]
        count = shown.shape[0] * shown.shape[1]
        return _Rows(
            main=np.concatenate(parts, axis=-1).reshape(count, -1),
            others=others.reshape(count, others[0, 0].size),
            place=np.tile(self._places, len(shown)),
        )


def _products_and_squared_distances(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Between each row of `first` and each of `second`."""
    products = first @ second.T
    squared = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * products
    return products, np.maximum(squared, 0)


def _matern(squared_distances: Floats) -> Floats:
    """The Matérn covariance of smoothness 5/2 (eq. 4.17)."""
    distance = np.sqrt(5 * squared_distances)
    return np.asarray((1 + distance + distance**2 / 3) * np.exp(-distance))
