"""How one palette ranks among all that a set of papers allows, and which one swap helps it most."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from illusionlab.color import Floats
from illusionlab.observers.calibrated import Progress
from illusionlab.observers.guessing import Guess
from illusionlab.optimization.space import Space
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.scores import Score
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Choice

_MOST_PALETTES, _MOST_PANELS = 5000, 600
"""That are all read. Past the first a sample is ranked, and past the second it is guessed at."""
_KNOWN = 128
"""Palettes that a guess is fitted to."""
_TIE = 1e-4


@dataclass(frozen=True, kw_only=True)
class Standing:
    rank: int
    """From 1. Equally good palettes, such as mirror images, share one."""
    of: int
    exact: bool
    """Whether every palette was read."""
    swap: str | None
    """The slot whose paper is best changed, if any change helps."""
    swapped: Score | None
    broken: str | None
    """A rule of the plate that it does not keep, which puts it last."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"swapped": self.swapped and self.swapped.to_json()}


@dataclass(frozen=True, kw_only=True)
class Ranked(Score):
    standing: Standing

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"standing": self.standing.to_json()}


def standing(own: Score, space: Space, evaluator: Evaluator, progress: Progress | None) -> Standing:
    plate = space.plate
    papers = {n: slot.colors for n, slot in plate.searched.items() if isinstance(slot, Choice)}
    points, random = space.listed, np.random.default_rng(0)
    if points is None:
        points = random.random((_MOST_PALETTES, space.dimensions))
        kept = space.attempt(points)[1]
        points, count = points[kept], round(kept.mean() * math.prod(map(len, papers.values())))
    else:
        points, count = random.permutation(points)[:_MOST_PALETTES], len(points)
    values, read = _values(plate, space.attempt(points)[0], evaluator, progress)

    colors = {slot: own.colors[slot] for slot in papers}
    broken = space.broken_by(plate.palette(colors))
    to_beat = -np.inf if broken else own.value + _TIE

    swaps = [
        (slot, color) for slot in papers for color in papers[slot] if color != own.colors[slot]
    ]
    tries = plate.palettes([{**colors, slot: color} for slot, color in swaps] or [colors])
    rows = np.flatnonzero(space.allows(tries)).tolist()
    outcomes = evaluator.score_all(tries.take(rows), None)
    better = [
        (swaps[row][0], score)
        for row, score in zip(rows, outcomes, strict=True)
        if isinstance(score, Score) and score.value > to_beat
    ]
    swap, swapped = max(better, key=lambda pair: pair[1].value, default=(None, None))
    ahead = round(np.mean(values > to_beat) * count)
    return Standing(
        rank=min(1 + max(ahead, len(better)), count),
        of=count,
        exact=read and len(points) == count,
        swap=swap,
        swapped=swapped,
        broken=broken,
    )


def _values(
    plate: Plate, palettes: Palettes, evaluator: Evaluator, progress: Progress | None
) -> tuple[Floats, bool]:
    """And whether they were read. Panels are read apart, so many palettes share few readings."""
    observer = evaluator.observer
    panels = sum(len(np.unique(panel.colors, axis=0)) for panel in plate.painted(palettes))
    if panels <= _MOST_PANELS or not (observer.profile.detailed or observer.profile.stepped):
        outcomes = evaluator.score_all(palettes, progress)
        return np.array([o.value if isinstance(o, Score) else -np.inf for o in outcomes]), True
    known = palettes.take(slice(_KNOWN))
    evaluator.score_all(known, progress)  # For its progress. The readings are kept.
    raw = Guess(plate, known, observer.read(plate.stimuli(known)))(palettes)
    return evaluator.judge.values(palettes, raw, raw), False
