"""The folder that a search or a comparison is kept in."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from filelock import FileLock, Timeout

from illusionlab.errors import IllusionError
from illusionlab.files import PathLike, check_writable, read_record, reading, typed, write_record
from illusionlab.optimization.journal import Journal
from illusionlab.optimization.records import SearchRecord
from illusionlab.optimization.results import Result
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.scores import Score
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.goal import Aim
from illusionlab.stimuli.plate import Plate

RUN, RESULT, TRIALS, FINALISTS = "run.json", "result.json", "trials.jsonl", "finalists.jsonl"
_LOCK = ".lock"
Command: TypeAlias = Literal["search", "compare"]


@dataclass(frozen=True)
class _SavedResult:
    aim: Aim
    found: bool
    notes: tuple[str, ...]
    interrupted: bool
    palettes: tuple[Score, ...]


@dataclass(frozen=True)
class RunFolder:
    """With no path it keeps nothing, so that a run need not ask whether it has a folder."""

    path: Path | None
    resumed: bool = False

    @classmethod
    def choose(cls, out: PathLike | None, resume: PathLike | None) -> Self:
        """A folder that is in use, or cannot be written, is refused before any model loads."""
        if resume is not None:
            if out is not None and Path(out).resolve() != Path(resume).resolve():
                raise IllusionError("a resumed run stays in its own folder; leave out --out")
            return cls(Path(resume), resumed=True)
        if out is not None:
            _refuse_used(Path(out))
            check_writable(Path(out, RUN))
        return cls(None if out is None else Path(out))

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder against other processes. The system frees the lock if this one dies."""
        if not (folder := self.path):
            yield
            return
        lock = FileLock(folder / _LOCK, timeout=0)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise IllusionError(f"another process is writing to {folder}") from None
        except OSError as error:
            raise IllusionError(f"cannot write to {folder}: {error.strerror}") from None
        try:
            if not self.resumed:
                _refuse_used(folder)
            try:
                yield
            except IllusionError:
                # A run that failed before its first trial must not block the corrected command.
                if not self.resumed and _contents(folder) <= {RUN}:
                    (folder / RUN).unlink(missing_ok=True)
                raise
        finally:
            lock.release()

    def write(self, name: str, record: Mapping[str, Any]) -> None:
        if self.path:
            write_record(self.path / name, record)

    def write_run(self, run: Mapping[str, Any]) -> None:
        if self.path:
            with suppress(ValueError):  # On Windows, another drive has no relative path.
                run = {**run, "begun_in": os.path.relpath(self.begun_in(), self.path.resolve())}
            self.write(RUN, run)

    def begun_in(self) -> Path:
        """The folder that the run's relative paths start from, wherever it is resumed."""
        saved = read_record(self.path / RUN).get("begun_in") if self.path and self.resumed else None
        return self.path.resolve() / saved if self.path and isinstance(saved, str) else Path.cwd()

    @contextmanager
    def reading_run(self, command: Command) -> Iterator[Mapping[str, Any]]:
        """Yields the JSON of run.json. Whatever goes wrong in taking it apart is called damage."""
        if not (self.path and (self.path / RUN).is_file()):
            raise IllusionError(f"{self.path} holds no run: it has no {RUN}")
        run = read_record(self.path / RUN)
        if run.get("command") != command:
            raise IllusionError(f"{self.path} was made by {run.get('command')}, not by {command}")
        with reading(self.path / RUN):
            yield run

    def trials(self, plate: Plate, name: str = TRIALS) -> Journal[Trial]:
        def parse(data: Mapping[str, Any]) -> Trial:
            if (trial := Trial.from_json(data)).score:
                trial.score.check_fits(plate)
            return trial

        journal = Journal(self.path and self.path / name, parse)
        for index, trial in enumerate(journal.entries):
            if trial.index != index:
                raise IllusionError(f"{journal.path}:{index + 1}: trial {index} is missing")
        return journal

    def finalists(self, plate: Plate) -> Journal[Score]:
        def parse(data: Mapping[str, Any]) -> Score:
            (score := typed(Score, data)).check_fits(plate)
            return score

        return Journal(self.path and self.path / FINALISTS, parse)

    def write_search(self, plate: Plate, record: SearchRecord) -> None:
        copy = snapshot.to_json(plate)
        said = {"settings": record.to_json(), "provenance": record.provenance(plate).to_json()}
        self.write_run({"command": "search", **said, "plate": copy})

    def read_search(self) -> tuple[Plate, SearchRecord]:
        with self.reading_run("search") as run:
            return snapshot.restore(run["plate"]), SearchRecord.from_json(run["settings"])

    def read_notes(self) -> Sequence[str]:
        """Of the result so far. A resume needs none, so one that is damaged has none."""
        if self.path and self.resumed:
            with suppress(IllusionError), reading(self.path / RESULT):
                return typed(_SavedResult, read_record(self.path / RESULT)).notes
        return ()

    def read_result(self) -> Result:
        plate, _ = self.read_search()
        assert self.path
        if not (self.path / RESULT).is_file():
            raise IllusionError(f"{self.path} has no result yet; finish it with search --resume")
        data = read_record(self.path / RESULT)
        with reading(self.path / RESULT):
            saved, record = typed(_SavedResult, data), SearchRecord.from_json(data["settings"])
            if not (saved.palettes and (saved.found or saved.notes)):
                raise ValueError("it has no palette, or does not say why none was found")
            for score in saved.palettes:
                score.check_fits(plate)
        trials = tuple(self.trials(plate).entries)
        return Result(plate=plate, record=record, trials=trials, **vars(saved))


def _contents(folder: Path) -> set[str]:
    """Without the lock, or a write that a kill cut short."""
    return {path.name for path in folder.glob("*") if not path.match(".*.partial")} - {_LOCK}


def _refuse_used(folder: Path) -> None:
    if folder.is_file() or _contents(folder):
        raise IllusionError(
            f"{folder} is not an empty folder; choose another, or continue a run with --resume"
        )
