"""Runs a comparison's searches, here or on Dask, and journals each trial as it finishes."""

import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from illusionlab.experiments.cluster import result_of
from illusionlab.extensions.registry import Registry
from illusionlab.optimization.folder import read_trials
from illusionlab.optimization.journal import Journal
from illusionlab.optimization.loop import Search
from illusionlab.optimization.results import Trial
from illusionlab.optimization.settings import Settings
from illusionlab.stimuli import snapshot

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Job:
    """One search, with all that a worker needs to run it."""

    plate: Mapping[str, Any]
    """As a snapshot."""
    settings: Settings
    first_budget: int | None = None

    def search(self) -> Search:
        # A fixed capacity, or the batch would follow the core count of the job's worker.
        capacity = self.settings.batch or 1
        plate = snapshot.from_json(self.plate)
        return Search(plate, self.settings, Registry(), self.first_budget, capacity)


@dataclass
class Run:
    """A job and its trials so far."""

    job: Job
    journal: Journal | None = None
    trials: list[Trial] = field(default_factory=list)

    @classmethod
    def open(cls, job: Job, path: Path | None) -> "Run":
        journal = Journal(path) if path else None
        return cls(job, journal, read_trials(journal) if journal else [])


def prepare(job: Job, client: Any) -> tuple[dict[str, Any], int]:
    """A job's recorded settings and its length, worked out where it will run."""
    if client:
        prepared: tuple[dict[str, Any], int] = result_of(
            client.submit(prepare, job, None, pure=False)
        )
        return prepared
    search = job.search()
    return search.record, search.length


def run_all(runs: Sequence[Run], client: Any = None) -> Iterator[Trial]:
    """Each new trial, once it is in its run and on disk."""
    for index, trial in _on_cluster(runs, client) if client else _here(runs):
        run = runs[index]
        # Dask starts a lost worker's job again, which sends some trials twice.
        if trial.index == len(run.trials):
            if run.journal:
                run.journal.append(trial.to_json(timed=True))
            run.trials.append(trial)
            yield trial


def _here(runs: Sequence[Run]) -> Iterator[tuple[int, Trial]]:
    for index, run in enumerate(runs):
        for trial in run.job.search().trials(tuple(run.trials)):
            yield index, trial


def _on_cluster(runs: Sequence[Run], client: Any) -> Iterator[tuple[int, Trial]]:
    from distributed import Queue

    queue = Queue(f"illusionlab-{uuid.uuid4()}", client=client)
    futures = [
        client.submit(
            _work, run.job, [t.to_json() for t in run.trials], index, queue.name, pure=False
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


def _work(job: Job, done: Sequence[Mapping[str, Any]], index: int, queue_name: str) -> None:
    from distributed import Queue, get_client

    queue = Queue(queue_name, client=get_client())
    for trial in job.search().trials([Trial.from_json(trial) for trial in done]):
        queue.put((index, trial.to_json(timed=True)))
