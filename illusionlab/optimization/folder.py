"""The folder that a search or a comparison is kept in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from illusionlab.errors import IllusionError
from illusionlab.files import PathLike, check_writable, read_record
from illusionlab.optimization.journal import Journal
from illusionlab.optimization.results import Result, Score, Trial
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate

RUN, RESULT, TRIALS, FINALISTS = "run.json", "result.json", "trials.jsonl", "finalists.jsonl"
_LOCK = ".lock"


def choose(out: PathLike | None, resume: PathLike | None) -> Path | None:
    """The folder to work in. A used one is refused here, before any model has loaded."""
    if resume is not None:
        if out is not None and Path(out).resolve() != Path(resume).resolve():
            raise IllusionError("a resumed run stays in its own folder; leave out --out")
        return Path(resume)
    if out is not None:
        _refuse_used(Path(out))
        check_writable(Path(out, RUN))
    return None if out is None else Path(out)


def _contents(folder: Path) -> set[str]:
    """Without the lock, or a write that a kill cut short."""
    return {path.name for path in folder.glob("*") if not path.match(".*.partial")} - {_LOCK}


def _refuse_used(folder: Path) -> None:
    if folder.is_file() or _contents(folder):
        raise IllusionError(
            f"{folder} is not an empty folder; choose another, or continue a run with --resume"
        )


@contextmanager
def claimed(folder: Path, fresh: bool) -> Iterator[None]:
    """Hold the folder against other processes. The system frees the lock if this one dies."""
    lock = FileLock(folder / _LOCK, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise IllusionError(f"another process is writing to {folder}") from None
    except OSError as error:
        raise IllusionError(f"cannot write to {folder}: {error.strerror}") from None
    try:
        if fresh:
            _refuse_used(folder)
        try:
            yield
        except IllusionError:
            # A run that failed before its first trial must not block the corrected command.
            if fresh and _contents(folder) <= {RUN}:
                (folder / RUN).unlink(missing_ok=True)
            raise
    finally:
        lock.release()


def read_run(folder: Path, command: str) -> dict[str, Any]:
    if not (folder / RUN).is_file():
        raise IllusionError(f"{folder} holds no run: it has no {RUN}")
    run = read_record(folder / RUN)
    if run.get("command") != command:
        raise IllusionError(f"{folder} was made by {run.get('command')}, not by {command}")
    return run


def read_trials(journal: Journal) -> list[Trial]:
    trials = [Trial.from_json(entry) for entry in journal.entries]
    for index, trial in enumerate(trials):
        if trial.index != index:
            raise IllusionError(f"{journal.path}:{index + 1}: trial {index} is missing")
    return trials


def read_result(folder: Path) -> Result:
    plate: Plate = snapshot.from_json(read_run(folder, "search")["plate"])
    if not (folder / RESULT).is_file():
        raise IllusionError(f"{folder} has no result yet; finish it with search --resume")
    saved = read_record(folder / RESULT)
    return Result(
        plate,
        saved["aim"],
        saved["settings"],
        tuple(map(Score.from_json, saved["palettes"])),
        saved["found"],
        tuple(saved["notes"]),
        saved["interrupted"],
        tuple(read_trials(Journal(folder / TRIALS))),
    )
