"""`search`: run or resume one search, and keep it in a folder."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from illusionlab.api import exhibits
from illusionlab.api.plates import PlateLike, PlateSource
from illusionlab.errors import IllusionError
from illusionlab.exports.pages import exhibition
from illusionlab.exports.png import png
from illusionlab.exports.seals import renew_exports
from illusionlab.extensions.registry import Registry
from illusionlab.files import PathLike, explaining_os_errors, write_record
from illusionlab.optimization import folder, notes
from illusionlab.optimization.finalists import finalists
from illusionlab.optimization.journal import Journal
from illusionlab.optimization.loop import Search
from illusionlab.optimization.results import NOTICEABLE, Result, Trial
from illusionlab.optimization.settings import (
    RECIPES,
    Settings,
    build,
    refuse_changes,
    refuse_lower,
    resumed,
)
from illusionlab.optimization.space.limits import default_bounds
from illusionlab.optimization.verdict import Standard
from illusionlab.scoring.evaluator import versions
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate

_log = logging.getLogger(__name__)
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
    built = build(Settings, settings)
    given = {name for name, value in settings.items() if value is not None}
    given |= RECIPES.get(built.recipe or "", {}).keys()
    bounds = {name: v for name, v in asdict(default_bounds(loaded)).items() if name not in given}
    engine = Search(loaded, replace(built, **bounds), Registry())
    record = {
        "plate": source.name(plate),
        **source.changes,
        **engine.record,
        "automatic": sorted(asdict(built).keys() - given),
        **({"objects": ["plate"]} if isinstance(plate, Plate) else {}),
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
        # A later release may record more than the one that began the run.
        refuse_changes(record, {n: v for n, v in engine.record.items() if n in record})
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
    plate, objective, settings = (
        engine.evaluator.plate,
        engine.evaluator.judge.objective,
        engine.settings,
    )
    units = getattr(objective, "in_drift_units", False)
    standard = Standard(plate, objective.aim, settings.metric, settings.either_way, units, trials)
    best = finalists(
        engine, standard, Journal(path / folder.FINALISTS) if path else None, interrupted
    )
    if errors := [trial.error for trial in trials if trial.error]:
        _log.warning("The first trial to fail: %s", errors[0])
    if not best:
        raise IllusionError(f"every trial failed: {errors[0] if errors else 'at full steps'}")
    objection = standard.objection(best[0])
    said = [objection] if objection else []
    drifting = objective.aim == "steady" and best[0].drift >= NOTICEABLE
    if (objection or drifting) and not standard.leans_against:
        said += notes.on_bounds(engine, best[0], record.get("automatic", ()))
    said += notes.on_method(engine, best[0], not objection)
    said += notes.on_course(engine, trials, interrupted)
    result = Result(
        plate,
        objective.aim,
        record,
        tuple(best),
        not objection,
        tuple(said),
        interrupted,
        tuple(trials),
    )
    if path:
        exhibit = exhibits.of_result(result)
        write_record(path / folder.RESULT, result.to_json())
        picture, page = png(exhibit.cards[0].showpiece()[0]), exhibition(plate.name, [exhibit])
        renew_exports({path / "best.png": picture, path / "index.html": page})
    return result


@explaining_os_errors()
def load(run: PathLike) -> Result:
    """A finished or interrupted search, from its folder."""
    return folder.read_result(Path(run))
