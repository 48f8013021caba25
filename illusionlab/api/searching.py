"""`search`: run or resume one search, and keep it in a folder."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from illusionlab.api import library
from illusionlab.api.plates import PlateLike, PlateSource
from illusionlab.drawing import snapshot
from illusionlab.engine import folder, verdict
from illusionlab.engine.finalists import finalists
from illusionlab.engine.journal import Journal
from illusionlab.engine.loop import Search
from illusionlab.engine.scorer import versions
from illusionlab.engine.settings import Settings, build, refuse_changes, refuse_lower, resumed
from illusionlab.errors import IllusionError
from illusionlab.exports.pages import exhibition
from illusionlab.exports.png import png
from illusionlab.exports.seals import renew_exports
from illusionlab.files import PathLike, explaining_os_errors, write_record
from illusionlab.registry import Registry
from illusionlab.results import Result, Trial

Progress = Callable[[Sequence[Trial], int], None]
"""Called with the trials so far and the number planned, before the first and after each."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C in a search, with the best that it had found."""

    def __init__(self, result: Result) -> None:
        self.result = result


@explaining_os_errors()
def search(
    plate: PlateLike | None = None,
    *,
    out: PathLike | None = None,
    resume: PathLike | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Result:
    """Search for palettes.

    `settings` are the command's options, and the keywords of `load_plate`. See docs/commands.md.
    """
    source, path = PlateSource.take_from(settings), folder.choose(out, resume)
    if resume is not None:
        return _resume(Path(resume), plate, source, settings, progress)
    if plate is None:
        raise IllusionError("name a plate, or a run to resume")
    loaded = source.load(plate)
    engine = Search(loaded, build(Settings, settings), Registry())
    record = {
        "plate": source.name(plate),
        **source.changes,
        **engine.record,
        "versions": versions(),
    }
    if path is None:
        return _run(engine, record, None, progress)
    with folder.claimed(path, fresh=True):
        run = {"command": "search", "settings": record, "plate": snapshot.to_json(loaded)}
        write_record(path / folder.RUN, run)
        return _run(engine, record, Journal(path / folder.TRIALS), progress)


def _resume(
    path: Path,
    plate: PlateLike | None,
    source: PlateSource,
    given: Mapping[str, Any],
    progress: Progress | None,
) -> Result:
    run = folder.read_run(path, "search")
    with folder.claimed(path, fresh=False):
        saved = run["settings"]
        refuse_changes(saved, source.changes)
        settings = resumed(saved, given)
        PlateSource.take_from(dict(saved)).check(plate, saved["plate"], run["plate"])
        engine = Search(
            snapshot.from_json(run["plate"]),
            settings,
            Registry(),
            saved["first_budget"],
            saved["capacity"],
        )
        journal = Journal(path / folder.TRIALS)
        refuse_lower(settings, len(journal.entries))
        record = saved | {"budget": engine.budget}
        refuse_changes(record, engine.record)
        if versions() != saved["versions"]:
            record["resumed_with"] = versions()
        write_record(path / folder.RUN, run | {"settings": record})
        return _run(engine, record, journal, progress)


def _run(
    engine: Search, record: Mapping[str, Any], journal: Journal | None, progress: Progress | None
) -> Result:
    path = journal.path.parent if journal else None
    trials = folder.read_trials(journal) if journal else []
    report = progress or (lambda trials, planned: None)
    try:
        report(trials, engine.length)
        for trial in engine.trials(tuple(trials)):
            if journal:
                journal.append(trial.to_json())
            trials.append(trial)
            report(trials, engine.length)
        return _conclude(engine, record, trials, path, interrupted=False)
    except KeyboardInterrupt:
        if not any(trial.score for trial in trials):
            raise
        raise Interrupted(_conclude(engine, record, trials, path, interrupted=True)) from None


def _conclude(
    engine: Search,
    record: Mapping[str, Any],
    trials: Sequence[Trial],
    path: Path | None,
    interrupted: bool,
) -> Result:
    plate, aim = engine.scorer.plate, engine.scorer.judge.objective.aim
    best = finalists(
        engine, trials, Journal(path / folder.FINALISTS) if path else None, interrupted
    )
    errors = [trial.error for trial in trials if trial.error]
    if not best:
        raise IllusionError(f"every trial failed: {errors[0] if errors else 'at full steps'}")
    objection = verdict.objection(plate, aim, engine.settings, best[0], trials)
    notes = [objection] if objection else []
    notes += verdict.caveats(aim, engine.settings, best[0])
    if errors:
        notes.append(f"{len(errors)} of {len(trials)} trials failed; the first: {errors[0]}")
    if interrupted:
        notes.append(f"Stopped after {len(trials)} of {engine.length} palettes.")
    elif engine.length < engine.budget:
        notes.append(f"All {engine.length} palettes that the lists allow were tried.")
    if 2 * (distinct := len({tuple(trial.colors.values()) for trial in trials})) < len(trials):
        notes.append(f"The optimizer repeated itself: only {distinct} of its palettes differ.")
    if engine.strayed:
        notes.append(
            "The optimizer has changed since this run began, so it did not go on as an unbroken "
            "run would. Every figure is still as measured."
        )
    palettes = tuple(best[:1] if objection else best)
    result = Result(
        plate, aim, record, palettes, not objection, tuple(notes), interrupted, tuple(trials)
    )
    if path:
        exhibit = library.of_result(result)
        write_record(path / folder.RESULT, result.to_json())
        picture, page = png(exhibit.cards[0].showpiece()[0]), exhibition(plate.name, [exhibit])
        renew_exports({path / "best.png": picture, path / "index.html": page})
    return result


@explaining_os_errors()
def load(run: PathLike) -> Result:
    """A finished or interrupted search, from its folder."""
    return folder.read_result(Path(run))
