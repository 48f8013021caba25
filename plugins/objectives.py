"""The objectives: make one color look like two, hold it steady, or make two look like one."""

import numpy as np

from illusionlab.color import Floats, delta_e
from illusionlab.kit import Brief, IllusionError, Objective, Percepts, pairs

# Warm is the orange at a hue of 55 degrees.
_AXES = {
    "lighter": (1, 0, 0),
    "redder": (0, 1, 0),
    "yellower": (0, 0, 1),
    "warmer": (0, 0.574, 0.819),
}
_OPPOSITES = {"darker": "lighter", "greener": "redder", "bluer": "yellower", "cooler": "warmer"}
_SLACK = 1.0
"""A shift this small cannot be noticed, whichever way it goes."""


def _credit(percepts: Percepts, brief: Brief) -> Floats | float:
    """1 within 60 degrees of the way people see a pair shift, falling to -1 against it."""
    if brief.direction is None:
        return 1.0
    return np.clip(2 * percepts.agreement(brief.direction), -1, 1)


def _backslide(percepts: Percepts, brief: Brief) -> Floats | float:
    """For each pair, how far its two targets move the wrong way, in Lab."""
    if brief.direction is None or brief.metric == "latent-l2":
        return 0.0
    shift, away = percepts.seen - percepts.shown, percepts.shown - percepts.inducing
    if brief.direction == "contrast":
        return np.asarray(np.add(*pairs(_against(shift, away))))
    # Both targets may contrast with the whole pattern, so only their difference need assimilate.
    return _against(np.subtract(*pairs(shift)), -np.subtract(*pairs(away)))


def _against(shift: Floats, wanted: Floats) -> Floats:
    """Lightness and color apart, so that one cannot cover for the other."""
    wrong = sum(
        np.maximum(
            (-shift * wanted)[..., part].sum(-1)
            / (np.linalg.norm(wanted[..., part], axis=-1) + 1e-9)
            - _SLACK,
            0,
        )
        for part in (slice(0, 1), slice(1, 3))
    )
    return np.asarray(wrong)


def _counted(gained: Floats, percepts: Percepts, brief: Brief) -> Floats:
    """Of what each pair gained, the part that people would see too, for the weakest pair."""
    counted = np.minimum(gained, np.abs(gained) * _credit(percepts, brief))
    return np.asarray((counted - _backslide(percepts, brief)).min(axis=1))


class MaximizeDrift(Objective):
    """Make targets look as different as they can, in the direction that people see."""

    in_drift_units = True

    def __init__(self, brief: Brief) -> None:
        self._brief = brief

    def __call__(self, percepts: Percepts) -> Floats:
        metric, wish = self._brief.metric, self._brief.goal.wish
        if wish:
            axis = np.array(_AXES[_OPPOSITES.get(wish, wish)]) * (-1 if wish in _OPPOSITES else 1)
            gained = np.subtract(*pairs(percepts.seen - percepts.shown)) @ axis
        else:
            # Whatever difference the targets have as drawn is no illusion.
            drawn = 0 if metric == "latent-l2" else percepts.physical(metric)
            gained = percepts.drift(metric) - drawn
        return _counted(gained, percepts, self._brief)


class MinimizeDrift(Objective):
    """Hold a color steady across grounds that differ."""

    aim = "steady"
    in_drift_units = True

    def __init__(self, brief: Brief, apart: float = 30.0) -> None:
        self._metric, self._apart = brief.metric, apart

    def __call__(self, percepts: Percepts) -> Floats:
        # Equal grounds would win trivially, so each DIN99 unit short of `apart` costs one of drift.
        grounds = delta_e(*pairs(percepts.inducing), "din99").min(axis=1)
        drift = percepts.drift(self._metric).max(axis=1)
        return np.asarray(-drift - np.maximum(self._apart - grounds, 0))


class Match(Objective):
    """Make colors that differ as much as they can look the same."""

    aim = "match"

    def __init__(self, brief: Brief, penalty: float = 4.0) -> None:
        if brief.metric == "latent-l2":
            raise IllusionError("match needs a color difference; use din99 or ciede2000")
        self._brief, self._penalty = brief, penalty

    def __call__(self, percepts: Percepts) -> Floats:
        metric = self._brief.metric
        physical = _counted(percepts.physical(metric), percepts, self._brief)
        excess = percepts.drift(metric).max(axis=1) - self._brief.goal.tolerance
        return np.asarray(physical - self._penalty * np.maximum(excess, 0))
