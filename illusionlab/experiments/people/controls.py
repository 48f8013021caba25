"""A study's controls: a palette's own targets, in their own colors, on one even ground.

Another palette would not do. Where a target is mixed from its grounds, or shares its paint with
the pattern, the only palettes without drift are those in which it cannot be seen.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, product

import numpy as np

from illusionlab.color import (
    Floats,
    delta_e,
    from_hex,
    from_lab,
    from_lch,
    to_bytes,
    to_hex,
    to_lab,
)
from illusionlab.errors import IllusionError
from illusionlab.observers.calibrated import CalibratedObserver
from illusionlab.optimization.settings import Bounds
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.objective import pairs
from illusionlab.scoring.scores import NOTICEABLE, Failure, Score
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.shapes import Panel, Rect, Shape
from illusionlab.stimuli.slots import Free

METRIC = "din99"
_GROUND = "ground"
_SPARE_GROUNDS = [
    to_hex(to_bytes(from_lab(from_lch(np.array(lch, dtype=float)))))
    for lch in (
        *((lightness, 0, 0) for lightness in range(100, -1, -20)),
        *product((70, 40), (30,), range(0, 360, 60)),
    )
]
"""Grays and then colors. Targets of two colors keep their difference only on some grounds."""


def labs(colors: Sequence[str]) -> Floats:
    return to_lab(np.array([from_hex(color) for color in colors]) / 255)


def apart(targets: Floats) -> float:
    """The mean distance over all pairs of them, from Lab (targets, 3)."""
    return float(delta_e(*pairs(targets[None]), METRIC).mean())


@dataclass(frozen=True)
class Shown:
    """One picture of a study, and what the observer makes of it."""

    plate: Plate
    score: Score

    def predicted(self, targets: Sequence[str]) -> float:
        scores = [self.score.targets[name] for name in targets]
        seen = np.array([score.seen_lab for score in scores])
        return apart(seen) - apart(labs([score.shown for score in scores]))

    @property
    def illusion(self) -> float:
        """The most that is predicted for any goal, either way."""
        return max(abs(self.predicted(goal.targets)) for goal in self.plate.goals)


def on_even_ground(plate: Plate) -> Plate:
    """Its slots are the ground, and then one for each target."""
    paints = {target: f"target-{n}" for n, target in enumerate(plate.targets, start=1)}

    def bare(panel: Panel) -> Panel:
        # What lies over a target gives it its outline, and so stays, in the ground's color.
        kept = dropwhile(lambda shape: not shape.target, (s for s in panel.shapes if s.flat))
        shapes = (Shape(s.figure, paints.get(s.target or "", _GROUND), s.target) for s in kept)
        ground = Shape(Rect(0, 0, panel.width, panel.height), _GROUND)
        return Panel(panel.width, panel.height, (ground, *shapes))

    return replace(
        plate,
        slots=dict.fromkeys((_GROUND, *paints.values()), Free()),
        panels=tuple(map(bare, plate.panels)),
        inducers=dict.fromkeys(plate.targets, _GROUND),
        apart=(),
        reveal="bridge",
        scene=None,
        examples=(),
    )


def controls_for(plate: Plate, finds: Sequence[Score], observer: CalibratedObserver) -> list[Shown]:
    """For each find, the first ground on which next to no illusion is predicted, or the best."""
    even = on_even_ground(plate)
    evaluator = Evaluator(even, observer, None, METRIC)

    def tries(find: Score, turn: int) -> Iterator[Shown]:
        drawn = [find.targets[name].shown for name in even.targets]
        for ground in _grounds(plate, find, turn):
            colors = dict(zip(even.slots, (ground, *drawn), strict=True))
            if isinstance(score := evaluator.score(even.palette(colors))[0], Failure):
                raise IllusionError(score.error)
            yield (control := Shown(even, score))
            if control.illusion < NOTICEABLE / 2:
                return

    return [min(tries(f, n), key=lambda control: control.illusion) for n, f in enumerate(finds)]


def _grounds(plate: Plate, find: Score, turn: int) -> list[str]:
    """Those that every target stands out from: the find's own, taken in turns, come first."""
    targets = [find.targets[name] for name in plate.judged]
    own = [targets[(turn + n) % len(targets)].inducing for n in range(len(targets))]
    grounds = [*dict.fromkeys(own + _SPARE_GROUNDS)]
    gaps = delta_e(labs(grounds)[:, None], labs([t.shown for t in targets])[None]).min(axis=1)
    enough = min(Bounds.gap, gaps.max())
    return [ground for ground, gap in zip(grounds, gaps, strict=True) if gap >= enough]
