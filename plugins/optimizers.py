"""General optimizers, which see only points and values."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from illusionlab.color import Floats
from illusionlab.kit import Optimizer, Problem, Trial, unknown

from . import sequential


class Random(Optimizer):
    """Uniformly random palettes, the baseline to beat."""

    def __init__(self, problem: Problem) -> None:
        self._random, self._dimensions = np.random.default_rng(problem.seed), problem.dimensions
        self.batch = problem.capacity

    def ask(self, count: int) -> Floats:
        return self._random.random((count, self._dimensions))

    def tell(self, trials: Sequence[Trial]) -> None:
        pass


class _Losses:
    """Values as losses. A failed trial counts as the worst so far, since NaN spoils a model."""

    def __init__(self) -> None:
        self._worst: float | None = None

    def __call__(self, trials: Sequence[Trial]) -> list[float]:
        known = [-trial.score.value for trial in trials if trial.score]
        self._worst = max(known + ([] if self._worst is None else [self._worst]), default=None)
        return [-trial.score.value if trial.score else self._worst or 0.0 for trial in trials]


class GaussianProcess(Optimizer):
    """scikit-optimize's Gaussian process, as in the post."""

    def __init__(self, problem: Problem, initial: int = 10) -> None:
        import skopt
        from skopt.utils import cook_estimator

        space = [(0.0, 1.0)] * problem.dimensions
        # Its own default estimator fails on newer scikit-learn.
        estimator = cook_estimator("GP", space=space, random_state=problem.seed)
        self._inner = skopt.Optimizer(
            space, estimator, n_initial_points=initial, random_state=problem.seed
        )
        self._losses = _Losses()

    def ask(self, count: int) -> Floats:
        with warnings.catch_warnings(action="ignore"):
            return np.array(self._inner.ask(count) if count > 1 else [self._inner.ask()])

    def tell(self, trials: Sequence[Trial]) -> None:
        with warnings.catch_warnings(action="ignore"):
            self._inner.tell([list(trial.point) for trial in trials], self._losses(trials))
        # It keeps every model that it has fitted, and needs only the last.
        del self._inner.models[:-1]


class _Nevergrad(Optimizer):
    def __init__(self, problem: Problem, family: Any, batch: int, start: Floats) -> None:
        import nevergrad

        cube = nevergrad.p.Array(init=start, lower=0.0, upper=1.0)
        cube.random_state = np.random.RandomState(problem.seed)
        self._name = getattr(family, "name", None) or family.__name__
        with warnings.catch_warnings(action="ignore"), sequential.refused(self._name):
            self._inner = family(cube, budget=problem.budget, num_workers=batch)
        self.batch, self._losses = batch, _Losses()
        self._asked: list[Any] = []
        self._dimensions = problem.dimensions

    def ask(self, count: int) -> Floats:
        with warnings.catch_warnings(action="ignore"), sequential.refused(self._name):
            self._asked = sequential.ask(self._inner, count)
        return np.array([candidate.value[: self._dimensions] for candidate in self._asked])

    def tell(self, trials: Sequence[Trial]) -> None:
        with warnings.catch_warnings(action="ignore"):
            for candidate, loss in zip(self._asked, self._losses(trials), strict=True):
                self._inner.tell(candidate, loss)


def cma_es(problem: Problem, population: int = 8) -> Optimizer:
    """Nevergrad's CMA-ES."""
    from nevergrad import families

    # Its plain `CMA` is a diagonal, elitist variant whose first step is tiny on the unit cube.
    return _Nevergrad(
        problem,
        families.ParametrizedCMA(scale=5, popsize=population),
        population,
        # In one dimension it would need another package, so it gets a second, idle one.
        np.full(max(problem.dimensions, 2), 0.5),
    )


def any_nevergrad(problem: Problem, variant: str = "TwoPointsDE") -> Optimizer:
    """Any of Nevergrad's optimizers, as in nevergrad:TwoPointsDE."""
    from nevergrad.optimization.optimizerlib import registry

    if variant not in registry:
        raise unknown("Nevergrad optimizer", variant, registry)
    # Some use no randomness, and from one start would give the same run at every seed.
    start = np.random.default_rng(problem.seed).uniform(0.2, 0.8, problem.dimensions)
    # Told the batch, those that pick a method pick one that can fill it.
    batch = problem.batch or 1
    # The last batch is asked for whole, and some refuse to go past their budget.
    budget = math.ceil(problem.budget / batch) * batch
    return _Nevergrad(replace(problem, budget=budget), registry[variant], batch, start)
