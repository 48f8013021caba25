"""The process that does one job. It is run in the studio's folder, as the job's command is."""

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

import illusionlab
from illusionlab.api.searching import Interrupted, search
from illusionlab.errors import IllusionError
from illusionlab.optimization.folder import RUN
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.scores import Score
from illusionlab.studio.calls import Call
from illusionlab.studio.jobs import JOB, REPORT, STOP, Found, Job, Report, read, write
from illusionlab.studio.messages import noting
from illusionlab.studio.preview import Reading
from illusionlab.studio.workspace import JOBS, RESULTS

_PACE, _GRACE = 0.1, 8.0
"""Seconds between reports, and that a cancelled job gets to put its result in order."""
_LEADERS = 5
_BEHIND = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5)
"""A priority below that of the live picture."""


class _Work:
    def __init__(self, id: str) -> None:
        self._folder, self._out = Path(JOBS, id), Path(RESULTS, id)
        self._report, self._told, self._seen = read(Report, self._folder / REPORT), 0.0, 0
        self._leaders: list[Score] = []

    def do(self) -> None:
        call = read(Job, self._folder / JOB).call
        with noting() as notes:
            try:
                report = self._search(call) if call.function == "search" else self._other(call)
            except KeyboardInterrupt:
                report = replace(self._report, state="cancelled")
            except IllusionError as error:
                report = replace(self._report, state="failed", error=str(error))
        write(self._folder / REPORT, replace(report, notes=(*report.notes, *notes)))

    def _other(self, call: Call) -> Report:
        progress = {"progress": self._tell} if call.function == "correct" else {}
        getattr(illusionlab, call.function)(call.subject, **call.arguments(self._out), **progress)
        return Report("done")

    def _search(self, call: Call) -> Report:
        try:
            if (self._out / RUN).is_file():
                result = search(resume=self._out, progress=self._follow)
            else:
                result = search(call.subject, progress=self._follow, **call.arguments(self._out))
        except Interrupted as stop:
            result = stop.result
        return replace(
            self._report,
            state="cancelled" if result.interrupted else "done",
            palettes=_found(result.palettes),
            found=result.found,
            notes=result.notes,
        )

    def _follow(self, trials: Sequence[Trial], planned: int) -> None:
        new = [trial.score for trial in trials[self._seen :] if trial.score]
        self._seen = len(trials)
        distinct = {tuple(score.colors.values()): score for score in (*self._leaders, *new)}
        leaders = sorted(distinct.values(), key=lambda score: -score.value)[:_LEADERS]
        if leaders != self._leaders:
            self._leaders, self._report = leaders, replace(self._report, palettes=_found(leaders))
            self._told = 0
        self._tell(len(trials), planned)

    def _tell(self, done: int, planned: int) -> None:
        self._report = replace(self._report, done=done, planned=planned)
        if time.monotonic() - self._told > _PACE:
            self._told = time.monotonic()
            with suppress(IllusionError):  # Windows cannot replace a file that is being read.
                write(self._folder / REPORT, self._report)


def _found(scores: Sequence[Score]) -> tuple[Found, ...]:
    return tuple(Found(score.colors, Reading.of(score)) for score in scores)


def _watch(stop: Path, studio: int) -> None:
    """A cancel is a Ctrl-C, and so is the end of the studio."""
    while psutil.pid_exists(studio) and not stop.exists():
        time.sleep(_PACE)
    _thread.interrupt_main()
    time.sleep(_GRACE)
    os._exit(1)


def main(id: str, studio: str) -> None:
    with suppress(psutil.AccessDenied):  # It is lower already.
        psutil.Process().nice(_BEHIND)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_watch, args=(Path(JOBS, id, STOP), int(studio)), daemon=True).start()
    _Work(id).do()


if __name__ == "__main__":
    main(*sys.argv[1:])
