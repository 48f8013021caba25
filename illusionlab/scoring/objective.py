"""The objective extension point, and the measures that objectives and results share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from illusionlab.color import Floats, delta_e
from illusionlab.errors import IllusionError
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli.goal import Aim, Direction, Goal
from illusionlab.stimuli.plate import Plate


@dataclass(frozen=True)
class Brief:
    """What an objective is asked to judge."""

    goal: Goal
    metric: str = Criteria.metric
    direction: Direction | None = "contrast"
    """The way people see the plate's targets shift. None counts a drift either way."""


@dataclass(frozen=True, eq=False)
class Percepts:
    """Lab colors (palettes, targets, 3) for the goal's targets, in the goal's order."""

    shown: Floats
    inducing: Floats
    seen: Floats
    latent: Floats | None = None

    def drift(self, metric: str) -> Floats:
        """The seen distance within each pair of targets: (palettes, pairs)."""
        if metric == "latent-l2":
            if self.latent is None:
                raise IllusionError(
                    "latent-l2 needs the latents of two targets; choose another metric"
                )
            return np.asarray(np.linalg.norm(np.subtract(*pairs(self.latent)), axis=-1))
        return delta_e(*pairs(self.seen), metric)

    def physical(self, metric: str) -> Floats:
        """The distance as drawn within each pair. Latents have none, so DIN99 stands in."""
        return delta_e(*pairs(self.shown), "din99" if metric == "latent-l2" else metric)

    def agreement(self, direction: Direction) -> Floats:
        """For each pair, the cosine between how its shifts differ and how people's would."""
        shift = np.subtract(*pairs(self.seen - self.shown))
        away = np.subtract(*pairs(self.shown - self.inducing))
        lengths = np.linalg.norm(shift, axis=-1) * np.linalg.norm(away, axis=-1)
        cosine = (shift * away).sum(axis=-1) / np.maximum(lengths, 1e-9)
        return np.asarray(cosine if direction == "contrast" else -cosine)

    def take(self, targets: Sequence[int]) -> "Percepts":
        """Only these targets, in this order."""
        latent = None if self.latent is None else self.latent[:, targets]
        return Percepts(
            self.shown[:, targets], self.inducing[:, targets], self.seen[:, targets], latent
        )


def pairs(values: Floats) -> tuple[Floats, Floats]:
    """The first and the second member of every pair of targets, from (palettes, targets, ...).

    >>> pairs(np.array([[1, 2, 3]]))
    (array([[1, 1, 2]]), array([[2, 3, 3]]))
    """
    first, second = np.triu_indices(values.shape[1], k=1)
    return values[:, first], values[:, second]


@runtime_checkable
class Objective(Protocol):
    """Made by `factory(brief, **options)`. Subclass it to inherit the default aim.

    If its values are on the scale of drift, give it `in_drift_units = True`: the verdict on a
    search then goes by them.

    >>> from illusionlab import kit, search
    >>> class Lighter(kit.Objective):
    ...     def __call__(self, percepts):
    ...         return percepts.seen[:, 0, 0] - percepts.seen[:, 1, 0]
    >>> best = search("simultaneous-contrast", observer="surround", objective=Lighter()).best
    >>> best.targets["left"].seen_lab[0] > best.targets["right"].seen_lab[0] + 10
    True
    """

    aim: Aim = "differ"
    """Decides which pair's drift is reported, and how results are worded."""

    def __call__(self, percepts: Percepts) -> Floats:
        """One number per palette. Higher is better."""


class Together(Objective):
    """The mean of one objective for each of a plate's goals. Percepts are of `plate.judged`."""

    def __init__(self, plate: Plate, objectives: Sequence[Objective]) -> None:
        self.parts, self.aim = tuple(objectives), objectives[0].aim
        self._targets = [[*map(plate.judged.index, goal.targets)] for goal in plate.goals]

    def __call__(self, percepts: Percepts) -> Floats:
        parts = zip(self.parts, self._targets, strict=True)
        return np.asarray(np.mean([part(percepts.take(own)) for part, own in parts], axis=0))


def parts_of(objective: Objective) -> tuple[Objective, ...]:
    """One for each goal."""
    return objective.parts if isinstance(objective, Together) else (objective,)
