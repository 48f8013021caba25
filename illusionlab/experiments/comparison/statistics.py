"""Best-so-far curves, their medians and bands, and a ranking with its tests."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from illusionlab.color import Floats
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.scores import Score

ALPHA = 0.05
SEEDS_FOR_INTERVAL = math.ceil(math.log2(2 / ALPHA))
"""With fewer, even the span from the worst seed to the best misses the median too often."""
_MOST_EXACT = 20
"""Seeds, past which the test's normal approximation is close enough."""
Seeds: TypeAlias = Sequence[Sequence[Trial]]
"""One optimizer's runs on one plate. A failed run counts as one with no trials."""
Runs: TypeAlias = Mapping[str, Mapping[str, Seeds]]
"""By plate and optimizer."""


@dataclass(frozen=True)
class Standing:
    plate: str
    rank: int
    optimizer: str
    median: float | None
    """Of the seeds' best values. None if half of the runs or more failed."""
    low: float | None
    high: float | None
    """The median's 95% interval. None where the seeds are too few, or too many runs failed."""
    model_seconds: float | None
    optimizer_seconds: float | None
    """Medians of the runs that did not fail, since a run that stops early only seems quick."""
    beats: tuple[str, ...]
    """The optimizers that it is significantly ahead of."""
    best: Score | None
    failed: int
    """How many of its runs failed, or had no successful trial."""

    @property
    def median_text(self) -> str:
        return _text(self.median)

    @property
    def seconds_texts(self) -> tuple[str, str]:
        return _text(self.model_seconds), _text(self.optimizer_seconds)

    @property
    def interval_text(self) -> str:
        """Empty where there is no interval."""
        return "" if self.low is None else f"{self.low:.2f} to {self.high:.2f}"


@dataclass(frozen=True)
class Test:
    plate: str
    first: str
    """The one that the test favors, which need not have the higher median."""
    second: str
    p: float
    """Mann-Whitney, two-sided."""
    p_holm: float
    first_wins: float
    """The share of all pairings of their runs that `first` wins. A tie counts as half."""


def best_so_far(trials: Sequence[Trial]) -> Floats:
    """Minus infinity until a trial has succeeded at full steps."""
    steps = max((trial.steps for trial in trials), default=0)
    values = [t.score.value if t.score and t.steps == steps else -np.inf for t in trials]
    return np.maximum.accumulate(np.array(values))


def best_by_count(trials: Sequence[Trial], counts: ArrayLike) -> Floats:
    """The best value after this many trials. A run that has ended keeps its last."""
    return np.concatenate([[-np.inf], best_so_far(trials)])[np.minimum(counts, len(trials))]


def elapsed(trials: Sequence[Trial]) -> Floats:
    return np.cumsum([trial.model_seconds + trial.optimizer_seconds for trial in trials])


def best_by_time(trials: Sequence[Trial], times: Floats) -> Floats:
    return best_by_count(trials, np.searchsorted(elapsed(trials), times, side="right"))


def interval(values: Floats) -> Floats:
    """From (seeds, points): the ends of each median's 95% interval, as two rows, or else NaN.

    The span from the k-th lowest to the k-th highest seed has a known, binomial coverage. This
    interpolates between the spans on either side of 95% (Hettmansperger and Sheather, 1986). A
    bootstrap of the median would cover too little with as few seeds as comparisons have.
    """
    from scipy.stats import binom

    count = len(values)
    if count < SEEDS_FOR_INTERVAL:
        return np.full((2, *values.shape[1:]), np.nan)
    misses = 2 * binom.cdf(np.arange(count), count, 0.5)
    k = int((misses <= ALPHA).sum())
    spare = (ALPHA - misses[k - 1]) / (misses[k] - misses[k - 1])
    inward = (count - k) * spare / (k + (count - 2 * k) * spare)
    ranked = np.sort(values, axis=0)
    ends = (1 - inward) * ranked[[k - 1, -k]] + inward * ranked[[k, -k - 1]]
    # A failed run at the low end leaves the median without a lower bound.
    return np.where(np.isfinite(ends).all(axis=0), ends, np.nan)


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
    """The standings, best first, and a test of each pair of them, in the same order."""
    finals = {n: np.array([best_by_count(t, len(t)) for t in seeds]) for n, seeds in runs.items()}
    tests = _tests(plate, finals)
    beats = {
        name: [test.second for test in tests if test.first == name and test.p_holm < ALPHA]
        for name in runs
    }
    ranks = _ranks(finals, beats)
    order = list(ranks)
    standings = []
    for name, place in ranks.items():
        low, high = interval(finals[name])
        scores = [trial.score for trials in runs[name] for trial in trials if trial.score]
        seconds = [
            np.sum([(t.model_seconds, t.optimizer_seconds) for t in trials], axis=0)
            for trials, final in zip(runs[name], finals[name], strict=True)
            if np.isfinite(final)
        ]
        medians = np.median(seconds, axis=0).tolist() if seconds else [None, None]
        standings.append(
            Standing(
                plate=plate,
                rank=place,
                optimizer=name,
                median=_finite(float(np.median(finals[name]))),
                low=_finite(low),
                high=_finite(high),
                model_seconds=medians[0],
                optimizer_seconds=medians[1],
                beats=tuple(sorted(beats[name], key=order.index)),
                best=max(scores, key=lambda score: score.value, default=None),
                failed=len(runs[name]) - len(seconds),
            )
        )
    return standings, sorted(tests, key=lambda t: sorted(map(order.index, (t.first, t.second))))


def _lead(first: Floats, second: Floats) -> int:
    """How many more pairings of their runs `first` wins than it loses. The test rests on this."""
    return int((first[:, None] > second).sum() - (first[:, None] < second).sum())


def _tests(plate: str, finals: Mapping[str, Floats]) -> list[Test]:
    from scipy.stats import mannwhitneyu

    duels, p_values = [], []
    for first, second in combinations(sorted(finals), 2):
        if _lead(finals[first], finals[second]) < 0:
            first, second = second, first
        # With ties the default turns to an approximation, which overstates what few seeds show.
        method = "exact" if len(finals[first]) <= _MOST_EXACT else "asymptotic"
        outcome = mannwhitneyu(finals[first], finals[second], method=method)
        duels.append((first, second, float(outcome.statistic) / len(finals[first]) ** 2))
        p_values.append(float(np.nan_to_num(outcome.pvalue, nan=1)))
    return [
        Test(plate, first, second, p=p, p_holm=p_holm, first_wins=wins)
        for (first, second, wins), p, p_holm in zip(duels, p_values, holm(p_values), strict=True)
    ]


def _ranks(finals: Mapping[str, Floats], beats: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Best first: by median, then by pairings won, but never above one that beats it."""
    merit = {
        name: (float(np.median(values)), sum(_lead(values, other) for other in finals.values()))
        for name, values in finals.items()
    }
    ranks: dict[str, int] = {}
    while left := sorted(finals.keys() - ranks.keys()):
        keys = {name: (-sum(name in beats[other] for other in left), merit[name]) for name in left}
        leaders = [name for name in left if keys[name] == max(keys.values())]
        ranks |= dict.fromkeys(leaders, len(ranks) + 1)
    return ranks


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _text(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"
