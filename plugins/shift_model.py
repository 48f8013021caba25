"""A Gaussian process over how far a target shifts, shared by all of a plate's targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from illusionlab.color import Bools, Floats
from illusionlab.kit import Palettes, Plate, gather

# Inverse length scales of a target's color, its difference from its inducer, and that direction.
_WEIGHTS = 0.9, 1.0, 0.55
_SCALES = 0.6, 1.0, 1.6
_OWN_SHARES = 0.05, 0.3, 1.5
_ROUGH_GAINS = 1.0, 1.2, 1.45
_NOISE, _ROUGH_NOISE = 1e-4, 0.02


@dataclass(frozen=True, eq=False)
class _Rows:
    """One per palette and target."""

    main: Floats
    others: Floats
    """The rest of the panel's colors."""
    place: NDArray[np.int_]
    """Equal for targets that lie alike in panels of one geometry."""


class ShiftModel:
    def __init__(self, plate: Plate) -> None:
        self._plate = plate
        places, self._others = [], []
        for panel, geometry in plate.scored:
            for label, target in enumerate(panel.targets):
                own = {shape.color for shape in panel.shapes if shape.target == target}
                own.add(plate.inducers[target])
                places.append(f"{geometry.fingerprint}{label}")
                self._others.append([p for p in panel.paints if p in plate.slots and p not in own])
        self._places = np.unique(places, return_inverse=True)[1]
        self._varied = bool(self._places.any() or any(self._others))

    def fit(self, palettes: Palettes, shifts: Floats, rough: Bools) -> None:
        """`shifts` is (palettes, targets, outputs). `rough` marks those read in few steps."""
        self._rows = self._describe(palettes)
        rough = np.repeat(rough, shifts.shape[1])
        outputs = shifts.reshape(len(rough), -1)
        gains = _ROUGH_GAINS if rough.any() and not rough.all() else (1.0,)
        best = -np.inf
        for settings in product(_SCALES, _OWN_SHARES if self._varied else (0.0,)):
            covariance = self._kernel(self._rows, self._rows, *settings)
            covariance += np.diag(np.where(rough & (len(gains) > 1), _ROUGH_NOISE, _NOISE))
            whiten = np.linalg.inv(np.linalg.cholesky(covariance))
            # Few steps give too small a shift, by a factor that is learned with the rest.
            for gain in gains:
                white = whiten @ (outputs * np.where(rough, gain, 1)[:, None])
                variance = (white**2).mean(axis=0) + 1e-12
                evidence = np.log(whiten.diagonal()).sum() + rough.sum() * np.log(gain)
                evidence -= len(rough) / 2 * np.log(variance).mean()
                if evidence > best:
                    best, self._settings, self._whiten = evidence, settings, whiten
                    self._white, self._spread = white, np.sqrt(variance)

    def predict(self, palettes: Palettes) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of each shift at full steps."""
        rows = self._describe(palettes)
        white = self._kernel(rows, self._rows, *self._settings) @ self._whiten.T
        prior = 1 + self._settings[1] + (rows.main**2).sum(axis=1)
        deviation = np.sqrt(np.maximum(prior - (white**2).sum(axis=1), 0))[:, None] * self._spread
        shape = -1, len(self._places), len(self._spread)
        return (white @ self._white).reshape(shape), deviation.reshape(shape)

    def _describe(self, palettes: Palettes) -> _Rows:
        shown = self._plate.shown(palettes) / 255
        difference = shown - self._plate.inducing(palettes) / 255
        direction = difference / np.sqrt((difference**2).sum(axis=-1, keepdims=True) + 0.0025)
        parts = shown - 0.5, difference, direction
        main = np.concatenate([w * part for w, part in zip(_WEIGHTS, parts, strict=True)], axis=-1)
        others = np.zeros((*shown.shape[:2], max(map(len, self._others)), 3))
        for index, names in enumerate(self._others):
            if names:
                others[:, index, : len(names)] = gather(palettes, names) / 255 - shown[:, [index]]
        count = shown.shape[0] * shown.shape[1]
        place = np.tile(self._places, len(shown))
        return _Rows(main.reshape(count, -1), others.reshape(count, others[0, 0].size), place)

    def _kernel(self, first: _Rows, second: _Rows, scale: float, own_share: float) -> Floats:
        """What all targets have in common, plus what is particular to one place."""
        products = first.main @ second.main.T
        squares = _squares([first.main, second.main], products)
        covariance = _matern(squares * scale**2) + products
        if own_share:
            squares += 0.5 * _squares([first.others, second.others], first.others @ second.others.T)
            same = first.place[:, None] == second.place
            covariance += own_share * same * _matern(squares * scale**2)
        return np.asarray(covariance)


def _squares(pair: Sequence[Floats], products: Floats) -> Floats:
    first, second = ((points**2).sum(axis=1) for points in pair)
    return np.asarray(np.maximum(first[:, None] + second - 2 * products, 0))


def _matern(squares: Floats) -> Floats:
    distance = np.sqrt(5 * squares)
    return np.asarray((1 + distance + distance**2 / 3) * np.exp(-distance))
