"""Best-so-far curves, their medians and bands, and a ranking with its tests."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

import numpy as np

from illusionlab.color import Floats
from illusionlab.results import Score, Trial

ALPHA = 0.05
Seeds: TypeAlias = Sequence[Sequence[Trial]]
"""One optimizer's runs on one plate."""


@dataclass(frozen=True)
class Standing:
    plate: str
    rank: int
    optimizer: str
    median: float
    """Of the seeds' best values. `low` and `high` bound it, at 95%."""
    low: float
    high: float
    model_seconds: float
    optimizer_seconds: float
    """Medians per run."""
    beats: tuple[str, ...]
    """The optimizers that it is significantly ahead of."""
    best: Score | None


@dataclass(frozen=True)
class Test:
    plate: str
    first: str
    second: str
    p: float
    """Mann-Whitney, two-sided."""
    p_holm: float


def best_so_far(trials: Sequence[Trial]) -> Floats:
    """Minus infinity until a trial has succeeded at full steps."""
    steps = max(trial.steps for trial in trials)
    values = [t.score.value if t.score and t.steps == steps else -np.inf for t in trials]
    return np.maximum.accumulate(np.array(values))


def elapsed(trials: Sequence[Trial]) -> Floats:
    return np.cumsum([trial.model_seconds + trial.optimizer_seconds for trial in trials])


def best_by_time(trials: Sequence[Trial], times: Floats) -> Floats:
    curve = np.concatenate([[-np.inf], best_so_far(trials)])
    return curve[np.searchsorted(elapsed(trials), times, side="right")]


def band(curves: Floats) -> Floats:
    """From (seeds, points): the median, and its 95% bootstrap interval, as three rows."""
    picks = np.random.default_rng(0).integers(len(curves), size=(500, len(curves)))
    medians = np.array([np.median(curves[rows], axis=0) for rows in picks])
    low, high = np.percentile(medians, [2.5, 97.5], axis=0, method="nearest")
    return np.stack([np.median(curves, axis=0), low, high])


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(
        np.array(p_values)[order] * np.arange(len(order), 0, -1)
    )
    return [float(min(p, 1)) for p in adjusted]


def seeds_needed(optimizers: int) -> int:
    """The fewest with which even the clearest difference can pass the corrected test."""
    tests = math.comb(optimizers, 2)
    return next(n for n in range(2, 99) if 2 / math.comb(2 * n, n) * tests < ALPHA)


def rank(plate: str, runs: Mapping[str, Seeds]) -> tuple[list[Standing], list[Test]]:
    from scipy.stats import mannwhitneyu

    finals = {name: np.array([best_so_far(t)[-1] for t in seeds]) for name, seeds in runs.items()}
    medians = {name: float(np.median(values)) for name, values in finals.items()}
    order = sorted(runs, key=lambda name: (-medians[name], name))
    duels = list(combinations(order, 2))
    # With ties the default turns to an approximation, which overstates what a few seeds can show.
    method = "exact" if len(finals[order[0]]) <= 20 else "asymptotic"
    outcomes = [
        mannwhitneyu(finals[first], finals[second], method=method) for first, second in duels
    ]
    p_values = [float(np.nan_to_num(outcome.pvalue, nan=1)) for outcome in outcomes]
    tests = [
        Test(plate, *duel, *p) for duel, *p in zip(duels, p_values, holm(p_values), strict=True)
    ]
    standings = []
    for name in order:
        median, low, high = band(finals[name][:, None])[:, 0].tolist()
        scores = [trial.score for trials in runs[name] for trial in trials if trial.score]
        standings.append(
            Standing(
                plate,
                1 + sum(other > median for other in medians.values()),
                name,
                median,
                low,
                high,
                float(np.median([sum(t.model_seconds for t in trials) for trials in runs[name]])),
                float(
                    np.median([sum(t.optimizer_seconds for t in trials) for trials in runs[name]])
                ),
                tuple(test.second for test in tests if test.first == name and test.p_holm < ALPHA),
                max(scores, key=lambda score: score.value, default=None),
            )
        )
    return standings, tests
