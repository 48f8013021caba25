"""`compare`: several optimizers on the same plates, seeds, scoring and budget."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, fields
from os import PathLike as OsPathLike
from pathlib import Path
from typing import Any

from illusionlab.api.plates import PlateLike, PlateSource
from illusionlab.errors import IllusionError
from illusionlab.experiments.cluster import connect
from illusionlab.experiments.comparison import report
from illusionlab.experiments.comparison.jobs import Run, prepare, run_all
from illusionlab.experiments.comparison.plan import Plan, with_random
from illusionlab.experiments.comparison.report import Comparison
from illusionlab.exports.sharing import shareable
from illusionlab.files import PathLike, explaining_os_errors, write_record
from illusionlab.observers.calibrated import Progress
from illusionlab.optimization import folder
from illusionlab.optimization.settings import (
    BUDGET,
    Settings,
    build,
    refuse_changes,
    refuse_lower,
    resumed,
)
from illusionlab.scoring.evaluator import versions
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate

_FAIR = {"start": "none", "rough": 0}
"""No optimizer gets a head start or cheaper trials, so equal budgets are equal model work."""
_PER_RUN = {"optimizer", "optimizer_options", "seed", "finalists", "rough_steps", "capacity"}


@explaining_os_errors()
def compare(
    plates: PlateLike | Sequence[PlateLike] = (),
    optimizers: str | Sequence[str] | None = None,
    *,
    seeds: int | None = None,
    out: PathLike | None = None,
    resume: PathLike | None = None,
    optimizer_options: Mapping[str, Mapping[str, Any]] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Comparison:
    """Compare optimizers, with `random` among them. `settings` are those of `search`."""
    named = [plates] if isinstance(plates, str | OsPathLike | Plate) else list(plates)
    source, path = PlateSource.take_from(settings), folder.choose(out, resume)
    for name in settings.keys() & {*_FAIR, *_PER_RUN}:
        raise IllusionError(f"{name} is not a setting of compare, which runs all on equal terms")
    given = {"seeds": seeds, "optimizer_options": optimizer_options or None}
    asked: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    asked |= {} if optimizers is None else {"optimizers": with_random(optimizers)}
    with ExitStack() as stack:
        if resume is None:
            run, base = _begin(named, source, asked, settings)
        else:
            run = folder.read_run(Path(resume), "compare")
            stack.enter_context(folder.claimed(Path(resume), fresh=False))
            base = _take_up(run, named, asked | source.changes, settings)
        saved = run["settings"]
        plan = Plan(**{field.name: saved[field.name] for field in fields(Plan)})
        runs = plan.runs(run["plates"], base, path)
        client = stack.enter_context(connect(workers, scheduler))
        # Every pairing is set up once first, so that a mistake shows before any work is done.
        prepared = {key: prepare(by_seed[0].job, client) for key, by_seed in runs.items()}
        record = next(iter(prepared.values()))[0]
        shared = {name: value for name, value in record.items() if name not in _PER_RUN}
        shared |= {"objective": base.objective, "batch": base.batch}
        if resume is not None:
            refuse_lower(base, max(len(each.trials) for group in runs.values() for each in group))
            refuse_changes(shared | run["shared"] | {"budget": base.budget}, shared)
        elif path:
            stack.enter_context(folder.claimed(path, fresh=True))
        if path:
            write_record(path / folder.RUN, run | {"shared": shared})
        _finish([(each, prepared[key][1]) for key in runs for each in runs[key]], client, progress)
        trials: dict[str, dict[str, Any]] = {}
        for (plate, optimizer), by_seed in runs.items():
            trials.setdefault(plate, {})[optimizer] = [each.trials for each in by_seed]
        comparison = Comparison.of(trials, estimate="error" in shared)
        if path:
            loaded = {plate["name"]: snapshot.from_json(plate) for plate in run["plates"]}
            report.write(comparison, loaded, shareable(shared | saved), path)
        return comparison


def _begin(
    plates: Sequence[PlateLike],
    source: PlateSource,
    asked: Mapping[str, Any],
    given: Mapping[str, Any],
) -> tuple[dict[str, Any], Settings]:
    if not plates:
        raise IllusionError("name a plate, or a comparison to resume")
    base = build(Settings, {**given, **_FAIR})
    saved = {"plates": [source.name(plate) for plate in plates], **source.changes}
    saved |= asdict(Plan(base.budget or BUDGET, **asked)) | {"versions": versions()}
    copies = [snapshot.to_json(source.load(plate)) for plate in plates]
    return {"command": "compare", "settings": saved, "plates": copies}, base


def _take_up(
    run: Mapping[str, Any],
    plates: Sequence[PlateLike],
    asked: Mapping[str, Any],
    given: Mapping[str, Any],
) -> Settings:
    saved = run["settings"]
    refuse_changes(saved, asked)
    if plates and len(plates) != len(saved["plates"]):
        raise IllusionError(f"cannot resume with changed settings: plates were {saved['plates']}")
    source = PlateSource.take_from(dict(saved))
    for index, (name, copy) in enumerate(zip(saved["plates"], run["plates"], strict=True)):
        source.check(plates[index] if plates else None, name, copy)
    return resumed(run["shared"], given)


def _finish(runs: Sequence[tuple[Run, int]], client: Any, progress: Progress | None) -> None:
    """Each run comes with how many trials it is to have."""
    total, done = sum(length for _, length in runs), sum(len(run.trials) for run, _ in runs)
    unfinished = [run for run, length in runs if len(run.trials) < length]
    # Seed by seed, so that a busy spell on the machine slows all optimizers alike.
    for _ in run_all(sorted(unfinished, key=lambda run: run.job.settings.seed), client):
        if progress:
            progress(done := done + 1, total)
