"""The one verdict on what a search may claim. Every output only presents it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import numpy as np

from illusionlab.color import delta_e, from_hex, to_lab
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.objective import Objective, pairs, parts_of
from illusionlab.scoring.scores import NOTICEABLE, Score
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli.goal import Aim, Direction, Goal
from illusionlab.stimuli.plate import Plate

OPENING = 8
"""The first trials are close to a random sample, so they show which way the observer leans."""
_NEARLY = 0.8
"""Grounds count as different at this share of the widest gap between any that were tried."""
_NOTHING = {"differ": "No illusion", "match": "No match", "steady": "No steady palette"}


@dataclass(frozen=True)
class Standard:
    """What a palette of one search must do to be called a find: meet each of the plate's goals."""

    bars: Sequence["_Bar"]

    @classmethod
    def of(
        cls, plate: Plate, objective: Objective, criteria: Criteria, trials: Sequence[Trial]
    ) -> "Standard":
        scores = [trial.score for trial in trials if trial.score]
        return cls(
            [
                _Bar(
                    goal,
                    plate.direction,
                    part.aim,
                    criteria.metric,
                    criteria.either_way,
                    getattr(part, "in_drift_units", False),
                    [score.for_goal(index) for score in scores],
                )
                for index, (goal, part) in enumerate(
                    zip(plate.goals, parts_of(objective), strict=True)
                )
            ]
        )

    def objection(self, score: Score) -> str | None:
        """Why a palette whose control has been tried is no find, if it is not."""
        return self._first(score, _Bar.unmet)

    def doubt(self, score: Score) -> str | None:
        """Why a palette is no find, whatever a control that is still to be read may say."""
        return self._first(score, _Bar.shortfall)

    @property
    def leans_against(self) -> bool:
        return any(bar.leans_against for bar in self.bars)

    def _first(self, score: Score, check: Callable[["_Bar", Score], str | None]) -> str | None:
        for index, bar in enumerate(self.bars):
            if reason := check(bar, score.for_goal(index)):
                which = f" for {' and '.join(bar.goal.targets)}" * (len(self.bars) > 1)
                return f"{_NOTHING[bar.aim]} was found{which}: {reason}."
        return None


@dataclass(frozen=True)
class _Bar:
    """What one goal asks."""

    goal: Goal
    direction: Direction
    aim: Aim
    metric: str
    either_way: bool
    in_drift_units: bool
    """Whether the objective's value is on the scale of drift. A third party's may not be."""
    scores: Sequence[Score]
    """Of the search's trials, for this goal."""

    def unmet(self, score: Score) -> str | None:
        if (reason := self.shortfall(score)) or self.aim == "steady" or score.control is not None:
            return reason
        return "the observer could not read the control, so position alone may be the cause"

    @cached_property
    def leans_against(self) -> bool:
        """Whether the observer mostly shifts this plate's targets the way that people do not."""
        opening = [score.agreement or 0 for score in self.scores[:OPENING]]
        directed = self.aim != "steady" and not self.either_way
        return directed and len(opening) == OPENING and median(opening) < 0

    def shortfall(self, score: Score) -> str | None:
        if self.aim == "steady":
            return self._unsteady(score)
        backward = self.aim == "differ" and not self.either_way and (score.agreement or 0) <= 0
        if self.leans_against or backward:
            return (
                f"people see {self.direction} in this plate, "
                "and this observer does not shift its targets that way"
            )
        return self._unmatched(score) if self.aim == "match" else self._too_alike(score)

    def _too_alike(self, score: Score) -> str | None:
        goal, control = self.goal, score.control or 0
        latent = self.metric == "latent-l2"
        gained = score.value if self.in_drift_units else score.drift - score.physical * (not latent)
        if control and gained <= control:
            return (
                f"the best drift that counts, {gained:.2f}, is no larger than "
                f"the {control:.2f} that equal surrounds give"
            )
        # Nobody knows what distance between latents can be noticed.
        visible = gained - control
        if latent and not goal.wish and gained > 0:
            visible = score.ciede2000 - score.physical
        if visible >= NOTICEABLE:
            return None
        if goal.wish:
            return f"no palette made {goal.targets[0]} noticeably {goal.wish}"
        return (
            f"the best drift that counts is {max(visible, 0):.2f}, "
            f"and it takes about {NOTICEABLE:g} to be noticed"
        )

    def _unmatched(self, score: Score) -> str | None:
        tolerance, control = self.goal.tolerance, score.control or 0
        figures = (
            f"the best pair is {score.physical:.2f} apart as drawn and {score.drift:.2f} as seen"
        )
        if not score.drift <= tolerance < score.physical:
            return f"{figures}, and a match must bring more than {tolerance:g} down to that or less"
        if score.physical - score.drift - control < NOTICEABLE:
            return f"{figures}, and the grounds do too little of that to be noticed"
        return None

    def _unsteady(self, score: Score) -> str | None:
        tolerance = self.goal.tolerance
        drift = score.ciede2000 if self.metric == "latent-l2" else score.drift
        if drift > tolerance:
            return f"the closest try drifts {drift:.1f}, past the tolerance of {tolerance:g}"
        # On like grounds any color holds steady, which is no news.
        apart = self._grounds_apart(score)
        as_asked = self.in_drift_units and -score.value <= tolerance
        if apart < NOTICEABLE or not (as_asked or apart >= _NEARLY * self._widest_grounds):
            return f"the color holds only on grounds that are alike, {apart:.1f} apart"
        return None

    def _grounds_apart(self, score: Score) -> float:
        colors = [from_hex(score.targets[name].inducing) for name in self.goal.targets]
        return float(delta_e(*pairs(to_lab(np.array([colors]) / 255)), "din99").min())

    @cached_property
    def _widest_grounds(self) -> float:
        return max(map(self._grounds_apart, self.scores), default=0)
