"""Runs a comparison's searches, here or on Dask, and journals each trial as it finishes."""

import logging
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from illusionlab.errors import IllusionError
from illusionlab.experiments.cluster import KilledError, on_each, result_of
from illusionlab.experiments.comparison.failures import Crash, FailedRun
from illusionlab.files import write_whole
from illusionlab.observers.calibrated import Progress
from illusionlab.optimization.journal import Journal
from illusionlab.optimization.loop import MAX_FAILURES, Search
from illusionlab.optimization.plan import SearchPlan
from illusionlab.optimization.records import Setup
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.scores import Score

_POLL_SECONDS = 0.05
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Arena:
    """One plate, set up once with the baseline, so that a mistake shows before any work is done."""

    plan: SearchPlan
    setup: Setup
    length: int
    """How many trials each of its runs is to have."""
    estimate: bool

    @classmethod
    def open(cls, plans: Sequence[SearchPlan], client: Any) -> list[Self]:
        """Where the runs will be, since only a worker may have the model."""
        found = on_each(client, _look_at, plans)
        return [cls(plan, *facts) for plan, facts in zip(plans, found, strict=True)]


def _look_at(plan: SearchPlan) -> tuple[Setup, int, bool]:
    search = Search(plan)
    return search.setup, search.length, search.evaluator.observer.estimate


def with_controls(plan: SearchPlan, scores: Sequence[Score]) -> list[Score]:
    evaluator = Evaluator(
        plan.plate, plan.observer(), plan.objective(), plan.settings.criteria.metric
    )
    for score in scores:
        evaluator.remember(score, evaluator.observer.steps)
    return [evaluator.with_control(score) for score in scores]


class Run:
    """One search of a comparison, and its trials so far."""

    def __init__(self, arena: Arena, label: str, seed: int, journal: Journal[Trial]) -> None:
        self.arena, self.label, self.seed, self._journal = arena, label, seed, journal
        self.trials = [*journal.entries]
        self.failure: FailedRun | None = None
        # A spell of failed trials that ended the run, or was all of it, is tried again.
        if not any(trial.score for trial in self.trials[-MAX_FAILURES:]):
            while self.trials and not self.trials[-1].score:
                self.trials.pop()

    @property
    def left(self) -> int:
        return 0 if self.failure else self.arena.length - len(self.trials)

    def add(self, trial: Trial) -> None:
        if (path := self._journal.path) and len(self._journal.entries) > len(self.trials):
            write_whole(path, b"".join(path.read_bytes().splitlines(True)[: len(self.trials)]))
            self._journal = Journal(path, Trial.from_json)
        self._journal.append(trial.to_json(timed=True))
        self.trials.append(trial)

    def fail(self, crash: Crash) -> None:
        _log.warning("A run of %s failed, and the others go on: %s", self.label, crash.error)
        self.failure = FailedRun(
            plate=self.arena.plan.plate.name,
            optimizer=self.label,
            seed=self.seed,
            trials=len(self.trials),
            **vars(crash),
        )


def try_out(plans: Sequence[SearchPlan], client: Any) -> None:
    """Of one optimizer's runs. If neither the first nor the last can start, that is a mistake."""
    (refusal,) = on_each(client, _refusal, plans[:1])
    if refusal and all(on_each(client, _refusal, plans[-1:])):
        raise refusal


def _refusal(plan: SearchPlan) -> IllusionError | None:
    try:
        Search(plan)
    except IllusionError as error:
        # A plugin's own fault is left for its runs to record, unless an option may be the cause.
        fault = error.__cause__ and not isinstance(error.__cause__, ModuleNotFoundError)
        return None if fault and not plan.settings.strategy.optimizer_options else error
    except SystemExit:
        pass
    return None


def seeded(plan: SearchPlan, seed: int) -> SearchPlan:
    return replace(plan, settings=plan.settings.but(seed=seed))


def finish(
    runs: Sequence[Run], plans: Mapping[Run, SearchPlan], client: Any, progress: Progress | None
) -> None:
    """Gives each run that has a plan its remaining trials, each on disk before it is reported."""
    total, left = sum(run.arena.length for run in runs), sum(run.left for run in plans)
    # Seed by seed, so that a busy spell on the machine slows all optimizers alike.
    jobs = sorted(plans.items(), key=lambda job: job[0].seed)
    for run, news in _on_cluster(jobs, client) if client else _here(jobs):
        before = run.left
        if isinstance(news, Crash):
            run.fail(news)
        # Dask starts a lost worker's job again, which sends some trials twice.
        elif news.index == len(run.trials):
            run.add(news)
        else:
            continue
        left -= before - run.left
        if progress:
            progress(total - left, total)


def _attempt(plan: SearchPlan, done: Sequence[Trial]) -> Iterator[Trial | Crash]:
    try:
        yield from Search(plan).trials(done)
    except (KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # A plugin can raise anything.
        _log.debug("This is where a run failed.", exc_info=True)
        yield Crash.of(error)


def _here(jobs: Sequence[tuple[Run, SearchPlan]]) -> Iterator[tuple[Run, Trial | Crash]]:
    for run, plan in jobs:
        for news in _attempt(plan, tuple(run.trials)):
            yield run, news


def _on_cluster(
    jobs: Sequence[tuple[Run, SearchPlan]], client: Any
) -> Iterator[tuple[Run, Trial | Crash]]:
    from distributed import Queue

    queue, waiting = Queue(f"illusionlab-{uuid.uuid4()}", client=client), {}
    for index, (run, plan) in enumerate(jobs):
        done = [trial.to_json() for trial in run.trials]
        waiting[client.submit(_work, plan, done, index, queue.name, pure=False)] = index
    suspects = []
    try:
        while waiting:
            # Noted before the queue is read, so that none of their news can come after.
            ended = [future for future in waiting if future.done()]
            for index, news in queue.get(batch=True):
                yield jobs[index][0], Trial.from_json(news) if "index" in news else Crash(**news)
            for future in ended:
                index = waiting.pop(future)
                if future.status in ("error", "cancelled"):
                    try:
                        result_of(future)
                    except KilledError as error:
                        suspects.append((jobs[index], Crash.of(error)))
                # Or Dask would do the job again on losing the worker that did it.
                future.release()
            time.sleep(_POLL_SECONDS)
    finally:
        client.cancel([*waiting])
        queue.close()
    # Dask also blames the jobs that were waiting on a worker when it died, so each runs alone.
    for job, crash in suspects:
        yield from _on_cluster([job], client) if len(jobs) > 1 else [(job[0], crash)]


def _work(plan: SearchPlan, done: Sequence[Mapping[str, Any]], index: int, queue_name: str) -> None:
    from distributed import Queue, get_client

    queue = Queue(queue_name, client=get_client())
    for news in _attempt(plan, [Trial.from_json(trial) for trial in done]):
        queue.put((index, vars(news) if isinstance(news, Crash) else news.to_json(timed=True)))
