"""The objective extension point, and the measures that objectives and results share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from illusionlab.color import Floats, delta_e
from illusionlab.errors import IllusionError
from illusionlab.stimuli.goal import Aim, Direction, Goal


@dataclass(frozen=True)
class Brief:
    """What an objective is asked to judge."""

    goal: Goal
    metric: str = "din99"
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

    def figures(self, metric: str, aim: Aim, direction: Direction) -> Floats:
        """Each palette's drift, CIEDE2000, physical distance and agreement, at its worst pair."""
        worst = np.min if aim == "differ" else np.max
        columns = [worst(self.drift(name), axis=1) for name in (metric, "ciede2000")]
        columns += [self.physical(metric).min(axis=1), self.agreement(direction).min(axis=1)]
        return np.stack(columns, axis=1)


def worst_pairs(drifts: Floats, aim: Aim, names: Sequence[str]) -> list[tuple[str, str]]:
    """For each row of `drifts` (palettes, pairs), the pair that is farthest from the aim."""
    first, second = np.triu_indices(len(names), k=1)
    worst = drifts.argmin(axis=1) if aim == "differ" else drifts.argmax(axis=1)
    return [(names[first[index]], names[second[index]]) for index in worst]


def pairs(values: Floats) -> tuple[Floats, Floats]:
    """The first and the second member of every pair of targets."""
    first, second = np.triu_indices(values.shape[1], k=1)
    return values[:, first], values[:, second]


@runtime_checkable
class Objective(Protocol):
    """Made by `factory(brief, **options)`. Subclass it to inherit the default aim."""

    aim: Aim = "differ"
    """Decides which pair's drift is reported, and how results are worded."""

    def __call__(self, percepts: Percepts) -> Floats:
        """One number per palette. Higher is better."""
