"""Runs a comparison's searches, here or on Dask, and journals each trial as it finishes."""

import re
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from illusionlab.experiments.cluster import result_of
from illusionlab.observers.calibrated import Progress
from illusionlab.optimization.folder import RunFolder
from illusionlab.optimization.journal import Journal
from illusionlab.optimization.loop import Search
from illusionlab.optimization.plan import SearchPlan
from illusionlab.optimization.records import Setup
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.scores import Score

_POLL_SECONDS = 0.05
_NAME_LENGTH = 60


@dataclass
class Run:
    """One search of a comparison, and its trials so far."""

    plan: SearchPlan
    length: int
    """How many trials it is to have."""
    journal: Journal[Trial]
    trials: list[Trial]


@dataclass(frozen=True)
class Pairing:
    """One optimizer on one plate, set up once so that a mistake shows before any work is done."""

    plan: SearchPlan
    setup: Setup
    length: int
    estimate: bool

    @classmethod
    def prepare(cls, plan: SearchPlan, client: Any) -> Self:
        """Where its runs will be, since only a worker may have the model."""
        if client:
            return cls(plan, *result_of(client.submit(_try_out, plan, pure=False)))
        return cls(plan, *_try_out(plan))

    def with_control(self, score: Score, client: Any) -> Score:
        if client:
            checked: Score = result_of(client.submit(_with_control, self.plan, score, pure=False))
            return checked
        return _with_control(self.plan, score)

    def runs(self, number: int, seeds: int, folder: RunFolder) -> list[Run]:
        """With any trials that the folder holds. `number` is its place among the pairings."""
        plate, settings, runs = self.plan.plate, self.plan.settings, []
        names = (name[:_NAME_LENGTH] for name in (plate.name, settings.strategy.optimizer))
        stem = re.sub(r"[^\w-]+", "-", "-".join([str(number), *names]))
        for seed in range(seeds):
            journal = folder.trials(plate, f"runs/{stem}-{seed}.jsonl")
            plan = replace(self.plan, settings=settings.but(seed=seed))
            runs.append(Run(plan, self.length, journal, [*journal.entries]))
        return runs


def _with_control(plan: SearchPlan, score: Score) -> Score:
    evaluator = Evaluator(
        plan.plate, plan.observer(), plan.objective(), plan.settings.criteria.metric
    )
    evaluator.remember(score, evaluator.observer.steps)
    return evaluator.with_control(score)


def _try_out(plan: SearchPlan) -> tuple[Setup, int, bool]:
    search = Search(plan)
    return search.setup, search.length, search.evaluator.observer.estimate


def finish(runs: Sequence[Run], client: Any, progress: Progress | None) -> None:
    """Gives every run its remaining trials, each of which is on disk before it is reported."""
    total, done = sum(run.length for run in runs), sum(len(run.trials) for run in runs)
    # Seed by seed, so that a busy spell on the machine slows all optimizers alike.
    runs = sorted(
        (run for run in runs if len(run.trials) < run.length),
        key=lambda run: run.plan.settings.strategy.seed,
    )
    for index, trial in _on_cluster(runs, client) if client else _here(runs):
        run = runs[index]
        # Dask starts a lost worker's job again, which sends some trials twice.
        if trial.index == len(run.trials):
            run.journal.append(trial.to_json(timed=True))
            run.trials.append(trial)
            if progress:
                progress(done := done + 1, total)


def _here(runs: Sequence[Run]) -> Iterator[tuple[int, Trial]]:
    for index, run in enumerate(runs):
        for trial in Search(run.plan).trials(tuple(run.trials)):
            yield index, trial


def _on_cluster(runs: Sequence[Run], client: Any) -> Iterator[tuple[int, Trial]]:
    from distributed import Queue

    queue = Queue(f"illusionlab-{uuid.uuid4()}", client=client)
    futures = [
        client.submit(
            _work, run.plan, [t.to_json() for t in run.trials], index, queue.name, pure=False
        )
        for index, run in enumerate(runs)
    ]
    try:
        waiting = set(futures)
        while waiting:
            # Noted before the queue is read, so that none of their trials can come after.
            ended = {future for future in waiting if future.done()}
            for index, trial in queue.get(batch=True):
                yield index, Trial.from_json(trial)
            for future in ended:
                result_of(future)
            waiting -= ended
            time.sleep(_POLL_SECONDS)
    finally:
        client.cancel(futures)
        queue.close()


def _work(plan: SearchPlan, done: Sequence[Mapping[str, Any]], index: int, queue_name: str) -> None:
    from distributed import Queue, get_client

    queue = Queue(queue_name, client=get_client())
    for trial in Search(plan).trials([Trial.from_json(trial) for trial in done]):
        queue.put((index, trial.to_json(timed=True)))
