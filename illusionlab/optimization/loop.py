"""The one search loop: budget, step count, replay and failures."""

import itertools
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from illusionlab.color import Floats
from illusionlab.errors import IllusionError
from illusionlab.optimization.plan import SearchPlan
from illusionlab.optimization.prior import Prior
from illusionlab.optimization.protocol import Problem
from illusionlab.optimization.records import Opening, Setup
from illusionlab.optimization.settings import BUDGET, CONVERGING_BUDGET, GENERATIONS, WIDE_BATCH
from illusionlab.optimization.space import Space
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.scores import Failure

_log = logging.getLogger(__name__)
_WORTHWHILE, _LEAST_GAIN = 0.01, 0.05
"""A gain is worth more trials if it is this share of the value, and this much."""
MAX_FAILURES = 20
"""Failed trials in a row, after which something is plainly broken."""


class Search:
    """A plan with its parts made, ready to give trials."""

    def __init__(self, plan: SearchPlan) -> None:
        plate, settings, strategy = plan.plate, plan.settings, plan.settings.strategy
        self.space = Space(plate, settings.bounds)
        # The objective first, since its mistakes need not wait for a model to load.
        self.objective = plan.objective()
        if self.objective.aim == "match" and not self.space.targets_can_differ:
            raise IllusionError(f"match needs targets of two colors, and {plate.name} has one")
        observer = plan.observer()
        self.evaluator = Evaluator(plate, observer, self.objective, settings.criteria.metric)
        distilled = plan.start(observer.identity)
        capacity = plan.capacity or strategy.batch or self.evaluator.capacity
        self.budget = strategy.budget or max(BUDGET, GENERATIONS * min(capacity, WIDE_BATCH))
        self.opening = Opening(
            started=bool(distilled),
            first_budget=plan.first_budget or self.budget,
            capacity=capacity,
        )
        judge = self.evaluator.judge
        guide, few = (None, False) if plan.everywhere else (judge, observer.estimate)
        prior = Prior(distilled, self.space, guide, few, strategy.seed) if distilled else None
        problem = Problem(
            self.space,
            judge,
            seed=strategy.seed,
            budget=self.opening.first_budget,
            steps=observer.steps,
            capacity=capacity,
            prior=prior,
            batch=strategy.batch,
            find_peaks=prior.peaks if prior else None,
        )
        self._named_prior = None if strategy.start == "auto" else prior
        self._optimizer = plan.optimizer(problem)
        self._batch = strategy.batch or self._optimizer.batch
        self._rough = self._optimizer.rough if strategy.rough is None else strategy.rough
        self._rough_steps, self.steps = strategy.rough_steps, observer.steps
        listed = self.space.listed
        # A list's panels recur, so reading each once, in full, costs less than reading it twice.
        if listed is not None or not (observer.profile.stepped and self._rough_steps < self.steps):
            self._rough = 0
        # Only an optimizer that begins near the best can be trusted to be there when it stalls.
        patience = getattr(self._optimizer, "patience", None)
        self._patience = patience if plan.until_converged and distilled and listed is None else None
        if self._patience and not observer.estimate:
            # The start is only a guess at this observer, and correcting it takes trials.
            self._patience = 2 * max(self._patience, self.space.dimensions)
            self.budget = strategy.budget or max(self.budget, CONVERGING_BUDGET)
        chosen = {"budget": self.budget, "batch": self._batch, "rough": self._rough}
        self.setup = Setup.of(settings, observer, **chosen)
        self.length = self.budget if listed is None else min(self.budget, len(listed))
        """How many trials there will be."""
        self.converged = False
        """Whether it has stopped short of that."""
        self.strayed = False
        """Whether a replay has proposed other points than the run did."""

    def trials(self, done: Sequence[Trial] = ()) -> Iterator[Trial]:
        """Each new trial as it finishes, once the optimizer has been through `done` again."""
        for trial in done:
            if trial.score:
                self.evaluator.remember(trial.score, trial.steps)
        if len(done) >= self.length:
            return
        untried, failures = self.space.listed, 0
        finished: list[Trial] = []
        values: list[float] = []
        # Whole generations are asked for even at the end, so that a raised budget changes nothing.
        for generation, start in enumerate(range(0, self.length, self._batch)):
            if self._patience and _has_stalled(values, self._patience):
                self.converged = True
                return
            began = time.perf_counter()
            if finished:
                self._optimizer.tell(finished)
            points = self._optimizer.ask(self._batch)[: self.length - start]
            if untried is not None:
                points, untried = _nearest_untried(points, untried)
            thought = (time.perf_counter() - began) / len(points)
            finished = list(done[start : start + len(points)])
            self.strayed |= any(t.point != tuple(p) for t, p in zip(finished, points, strict=False))
            for trial in self._evaluate(points[len(finished) :], start + len(finished), generation):
                finished.append(replace(trial, optimizer_seconds=thought))
                yield finished[-1]
                failures = 0 if trial.score else failures + 1
                if failures == MAX_FAILURES:
                    raise IllusionError(f"{failures} trials failed in a row: {trial.error}")
            values += [trial.score.value if trial.score else -np.inf for trial in finished]
        self._check_start_is_used()

    def _check_start_is_used(self) -> None:
        if self._named_prior and not self._named_prior.was_used:
            _log.warning("The optimizer made no use of --start.")

    def _evaluate(self, points: Floats, first: int, generation: int) -> Iterator[Trial]:
        if not len(points):
            return
        palettes, capacity = self.space.decode(points), self.evaluator.capacity
        for start in range(0, len(points), capacity):
            rows = range(start, min(start + capacity, len(points)))
            for steps, group in itertools.groupby(rows, lambda row: self._steps(first + row)):
                chunk, began = list(group), time.perf_counter()
                outcomes = self.evaluator.score(palettes.take(chunk), steps)
                seconds = (time.perf_counter() - began) / len(chunk)
                for row, outcome in zip(chunk, outcomes, strict=True):
                    yield Trial(
                        index=first + row,
                        generation=generation,
                        steps=steps,
                        point=tuple(points[row].tolist()),
                        colors=outcome.colors,
                        score=None if isinstance(outcome, Failure) else outcome,
                        error=outcome.error if isinstance(outcome, Failure) else None,
                        model_seconds=seconds,
                    )

    def _steps(self, index: int) -> int:
        return self._rough_steps if index < self._rough else self.steps


def _has_stalled(values: Sequence[float], patience: int) -> bool:
    """Whether the last trials have gained next to nothing on all before them."""
    if len(values) <= patience:
        return False
    before, best = max(values[:-patience]), max(values)
    return best - before < max(_WORTHWHILE * abs(best), _LEAST_GAIN)


def _nearest_untried(points: Floats, untried: Floats) -> tuple[Floats, Floats]:
    chosen = []
    for point in points:
        nearest = np.abs(untried - point).sum(axis=1).argmin()
        chosen.append(untried[nearest])
        untried = np.delete(untried, nearest, axis=0)
    return np.array(chosen), untried
