"""Slow work, each piece in a process of its own and on disk, so that it outlives the page."""

import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePath
from typing import Any, Literal, TypeAlias

from illusionlab.errors import IllusionError
from illusionlab.files import Value, read_record, reading, typed, write_record
from illusionlab.studio.bench import Bench
from illusionlab.studio.calls import Call
from illusionlab.studio.preview import Reading
from illusionlab.studio.workspace import JOBS, RESULTS, Workspace, numbered

JOB, REPORT, STOP, LOG = "job.json", "report.json", "stop", "log.txt"
MAX_RUNNING = 6
State: TypeAlias = Literal["running", "done", "cancelled", "failed"]


@dataclass(frozen=True)
class Job:
    title: str
    call: Call
    bench: Bench | None = None
    """What a search began from."""
    begun: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Found:
    colors: Mapping[str, str]
    reading: Reading


@dataclass(frozen=True)
class Report:
    """What a job's process has to say so far."""

    state: State = "running"
    done: int = 0
    planned: int = 0
    palettes: tuple[Found, ...] = ()
    found: bool = False
    notes: tuple[str, ...] = ()
    error: str | None = None


@dataclass(frozen=True)
class Status:
    id: str
    job: Job
    state: State
    report: Report
    command: str
    files: list[str]


def read(kind: type[Value], path: Path) -> Value:
    record = read_record(path)
    with reading(path):
        return typed(kind, record)


def write(path: Path, value: Any) -> None:
    write_record(path, asdict(value))


class Jobs:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._home = workspace, workspace.root / JOBS
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()

    def start(self, job: Job) -> Status:
        stem = re.sub(r"[^\w-]+", "-", f"{job.call.function}-{job.title}")[:60]
        with self._lock:
            self._check_room()
            for folder in numbered(self._home, PurePath(stem)):
                # A result may outlive its job's record, and another studio may share the folder.
                if not (self._workspace.root / RESULTS / folder.name).exists():
                    with suppress(FileExistsError):
                        folder.mkdir(parents=True)
                        break
            write(folder / JOB, job)
            self._launch(folder, Report())
        return self.status(folder.name)

    def resume(self, id: str) -> Status:
        with self._lock:
            if (status := self.status(id)).state != "running":
                self._check_room()
                last = status.report
                self._launch(
                    self._folder(id), Report("running", last.done, last.planned, last.palettes)
                )
        return self.status(id)

    def cancel(self, id: str) -> Status:
        (self._folder(id) / STOP).touch()
        return self.status(id)

    def cancel_all(self) -> None:
        running = [id for id in self._processes if self._is_running(id)]
        for id in running:
            with suppress(IllusionError):  # Its folder was deleted.
                self.cancel(id)
        for id in running:
            self._processes[id].wait()

    def status(self, id: str) -> Status:
        # Asked before the report is read, since a process writes its last one and then ends.
        folder, running = self._folder(id), self._is_running(id)
        job, report = read(Job, folder / JOB), read(Report, folder / REPORT)
        state: State = "running" if running else report.state
        if state == "running" and not running:
            crashed = id in self._processes and not (folder / STOP).exists()
            state = "failed" if crashed else "cancelled"
            error = f"its process ended early; {JOBS}/{id}/{LOG} may say why" if crashed else None
            report = Report(state, report.done, report.planned, report.palettes, error=error)
        files = [] if running else self._workspace.names_in(f"{RESULTS}/{id}")
        return Status(id, job, state, report, job.call.command(self._workspace.root), files)

    def all(self, function: str) -> list[Status]:
        """Newest first. One that is damaged must not hide the others."""
        found = []
        for folder in self._home.glob("*"):
            if folder.name.startswith(f"{function}-"):
                with suppress(IllusionError):
                    found.append(self.status(folder.name))
        return sorted(found, key=lambda status: -status.job.begun)

    def _folder(self, id: str) -> Path:
        if not (re.fullmatch(r"[\w-]{1,80}", id) and (self._home / id / JOB).is_file()):
            raise IllusionError(f"the studio has no job {id!r}")
        return self._home / id

    def _is_running(self, id: str) -> bool:
        return id in self._processes and self._processes[id].poll() is None

    def _check_room(self) -> None:
        if sum(map(self._is_running, self._processes)) >= MAX_RUNNING:
            raise IllusionError(f"{MAX_RUNNING} jobs are under way; wait for one, or cancel it")

    def _launch(self, folder: Path, report: Report) -> None:
        (folder / STOP).unlink(missing_ok=True)
        write(folder / REPORT, report)
        # It finds the plugins that this process does, and imports nothing from its own folder.
        paths = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        worker = "-P", "-m", "illusionlab.studio.worker", folder.name, str(os.getpid())
        with (folder / LOG).open("ab") as log:
            self._processes[folder.name] = subprocess.Popen(
                [sys.executable, *worker],
                cwd=self._workspace.root,
                env=os.environ | {"PYTHONPATH": paths},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
