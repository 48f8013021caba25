"""The one search loop: budget, step count, replay and failures."""

import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from illusionlab.color import Floats
from illusionlab.errors import IllusionError
from illusionlab.extensions.registry import Registry
from illusionlab.optimization.protocol import WIDE_BATCH, Problem
from illusionlab.optimization.results import Failure, Trial
from illusionlab.optimization.settings import BUDGET, Settings
from illusionlab.optimization.space import Space
from illusionlab.optimization.start import find_distilled
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.stimuli.plate import Plate

_GENERATIONS = 8
MAX_FAILURES = 20
"""Failed trials in a row, after which something is plainly broken."""


class Search:
    """`first_budget` and `capacity` override what the optimizer is told, so that a run repeats."""

    def __init__(
        self,
        plate: Plate,
        settings: Settings,
        registry: Registry,
        first_budget: int | None = None,
        capacity: int | None = None,
    ) -> None:
        self.space = Space(plate, settings.bounds)
        registry.find("optimizer", settings.optimizer.partition(":")[0])
        self.evaluator = evaluator = Evaluator(plate, settings, registry)
        if evaluator.judge.objective.aim == "match" and not self.space.targets_can_differ:
            raise IllusionError(f"match needs targets of two colors, and {plate.name} has one")
        distilled = find_distilled(settings.start, plate, evaluator.viewer.identity)
        prior = partial(distilled.read, plate) if distilled else None
        capacity = capacity or settings.batch or evaluator.capacity
        # An optimizer needs several generations, and a wide device fills each at no extra cost.
        budget = settings.budget or max(BUDGET, _GENERATIONS * min(capacity, WIDE_BATCH))
        first_budget = first_budget or budget
        problem = Problem(
            self.space,
            evaluator.judge,
            settings.seed,
            first_budget,
            settings.steps,
            capacity,
            prior,
            settings.batch,
        )
        self._optimizer = registry.optimizer(
            settings.optimizer, problem, settings.optimizer_options
        )
        self._batch = settings.batch or self._optimizer.batch
        self._rough = self._optimizer.rough if settings.rough is None else settings.rough
        # A list's panels recur, so reading each once, in full, costs less than reading it twice.
        cheaper = evaluator.viewer.profile.stepped and settings.rough_steps < settings.steps
        if not cheaper or self.space.listed is not None:
            self._rough = 0
        self.settings, self.budget = settings, budget
        self.strayed = False
        """Whether a replay has proposed other points than the run did."""
        self.record = evaluator.record | {
            "budget": budget,
            "batch": self._batch,
            "rough": self._rough,
            "started": prior is not None,
            "first_budget": first_budget,
            "capacity": capacity,
        }
        listed = self.space.listed
        self.length = budget if listed is None else min(budget, len(listed))
        """How many trials there will be."""

    def trials(self, done: Sequence[Trial] = ()) -> Iterator[Trial]:
        """Each new trial as it finishes, once the optimizer has been through `done` again."""
        for trial in done:
            if trial.score:
                self.evaluator.remember(trial.score, trial.steps)
        if len(done) >= self.length:
            return
        untried, failures = self.space.listed, 0
        finished: list[Trial] = []
        # Whole generations are asked for even at the end, so that a raised budget changes nothing.
        for generation, start in enumerate(range(0, self.length, self._batch)):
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
                    score, error = (
                        (None, outcome.error) if isinstance(outcome, Failure) else (outcome, None)
                    )
                    point = tuple(points[row].tolist())
                    yield Trial(
                        first + row, generation, steps, point, outcome.colors, score, error, seconds
                    )

    def _steps(self, index: int) -> int:
        return self.settings.rough_steps if index < self._rough else self.settings.steps


def _nearest_untried(points: Floats, untried: Floats) -> tuple[Floats, Floats]:
    chosen = []
    for point in points:
        nearest = np.abs(untried - point).sum(axis=1).argmin()
        chosen.append(untried[nearest])
        untried = np.delete(untried, nearest, axis=0)
    return np.array(chosen), untried
