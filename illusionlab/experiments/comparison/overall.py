"""All plates in one curve, as COCO draws it: the share of target values reached, by evaluations.

COCO is Hansen and others (2021). Its targets close in on a known optimum by equal factors. No
plate's optimum is known, so the best value that any run found stands in for it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from illusionlab.color import Floats
from illusionlab.experiments.comparison.statistics import Runs, Seeds, best_by_count
from illusionlab.extensions.defaults import DEFAULTS

TARGETS, CLOSEST = 21, 0.01
"""The highest target falls short of the best by this share of the way from a typical palette."""
_FLAT = 1e-6
"""Values no further apart differ only by rounding."""


@dataclass(frozen=True)
class Reach:
    """How one optimizer did over all the plates."""

    rank: int
    optimizer: str
    shares: tuple[float, ...] = field(repr=False)
    """Of all its runs' targets, the share reached after 1, 2, 3 and more palettes."""
    final: float
    mean: float
    """Of `shares`. It is high for an optimizer that gets there early."""


@dataclass(frozen=True)
class Overall:
    standings: tuple[Reach, ...]
    targets: Mapping[str, tuple[float, ...]] = field(repr=False)
    """By plate. One on which no palette was better than a typical one has none, and is left out."""

    @classmethod
    def of(cls, runs: Runs) -> Self:
        targets = {plate: found for plate in runs if len(found := _targets(runs[plate]))}
        seeds = [each for plate in targets for each in runs[plate].values()]
        counts = np.arange(max((len(trials) for each in seeds for trials in each), default=0)) + 1
        shares = {}
        for name in next(iter(runs.values())) if targets else ():
            reached = [
                np.searchsorted(targets[plate], best_by_count(trials, counts), side="right")
                for plate in targets
                for trials in runs[plate][name]
            ]
            shares[name] = np.mean(reached, axis=0) / TARGETS
        merits = {name: (float(curve[-1]), float(curve.mean())) for name, curve in shares.items()}
        standings = (
            Reach(1 + sum(m > merit for m in merits.values()), n, (*shares[n].tolist(),), *merit)
            for n, merit in merits.items()
        )
        return cls(
            tuple(sorted(standings, key=lambda reach: reach.rank)),
            {plate: tuple(values.tolist()) for plate, values in targets.items()},
        )


def _targets(runs: Mapping[str, Seeds]) -> Floats:
    """Rising from the value of a typical palette, which is the median of the baseline's."""
    values = {
        name: [trial.score.value for trials in seeds for trial in trials if trial.score]
        for name, seeds in runs.items()
    }
    if not (every := [value for own in values.values() for value in own]):
        return np.empty(0)
    typical = np.median(values.get(DEFAULTS.baseline) or every)
    if (way := max(every) - typical) < _FLAT:
        return np.empty(0)
    return np.asarray(typical + way * (1 - np.geomspace(1, CLOSEST, TARGETS)))
