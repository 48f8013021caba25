"""`compare`: several optimizers on the same plates, seeds, scoring and budget."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from illusionlab.api.plates import PlateLike, PlateSource
from illusionlab.cluster import connect
from illusionlab.comparison import report
from illusionlab.comparison.jobs import Job, Run, prepare, run_all
from illusionlab.comparison.report import Comparison
from illusionlab.drawing import snapshot
from illusionlab.drawing.plate import Plate
from illusionlab.engine import folder
from illusionlab.engine.scorer import versions
from illusionlab.engine.settings import Settings, build, refuse_changes, resumed
from illusionlab.errors import IllusionError, unknown
from illusionlab.files import PathLike, write_record

MAX_SEEDS = 1000
_FAIR = {"start": "none", "rough": 0}
"""No optimizer gets a head start or cheaper trials, so equal budgets are equal model work."""
_PER_RUN = {"optimizer", "optimizer_options", "seed", "objective", "batch", "capacity", "finalists"}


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
    progress: Callable[[int, int], None] | None = None,
    **settings: Any,
) -> Comparison:
    """Compare optimizers, with `random` among them. `settings` are those of `search`."""
    named = [plates] if isinstance(plates, str | Path | Plate) else list(plates)  # type: ignore[arg-type]
    source = PlateSource.take_from(settings)
    for name in settings.keys() & {*_FAIR, "optimizer", "seed", "finalists", "rough_steps"}:
        raise IllusionError(f"{name} is not a setting of compare, which runs all on equal terms")
    asked = {
        "optimizers": _names(optimizers),
        "seeds": seeds,
        "optimizer_options": optimizer_options,
    }
    asked = {
        name: value for name, value in asked.items() if value not in (None, {})
    } | source.changes
    path = folder.choose(out, resume)
    with ExitStack() as stack:
        if resume is not None:
            run = folder.read_run(Path(resume), "compare")
            stack.enter_context(folder.claimed(Path(resume), fresh=False))
            plan, base = run["settings"], resumed(run["settings"]["shared"], settings)
            refuse_changes(plan, asked)
            if named and len(named) != len(plan["plates"]):
                raise IllusionError(
                    f"cannot resume with changed settings: plates were {plan['plates']}"
                )
            for index, (name, saved) in enumerate(zip(plan["plates"], run["plates"], strict=True)):
                PlateSource.take_from(dict(plan)).check(
                    named[index] if named else None, name, saved
                )
        else:
            if not named:
                raise IllusionError("name a plate, or a comparison to resume")
            base = build(Settings, settings | _FAIR)
            plan = {
                "optimizers": _names("composite,gp,cma-es"),
                "seeds": 10,
                "optimizer_options": {},
            } | asked
            plan |= {"plates": [source.name(plate) for plate in named], "first_budget": base.budget}
            run = {
                "command": "compare",
                "plates": [snapshot.to_json(source.load(p)) for p in named],
            }
        jobs = _jobs(run["plates"], plan, base)
        client = stack.enter_context(connect(workers, scheduler))
        # Every pairing is set up once first, so that a mistake shows before any work is done.
        prepared = {key: prepare(by_seed[0], client) for key, by_seed in jobs.items()}
        record = next(iter(prepared.values()))[0]
        shared = {name: value for name, value in record.items() if name not in _PER_RUN}
        shared |= {"objective": base.objective, "batch": base.batch}
        if resume is not None:
            refuse_changes(plan["shared"] | {"budget": base.budget}, shared)
        elif path:
            stack.enter_context(folder.claimed(path, fresh=True))
        plan = {"versions": versions(), **plan, "shared": shared}
        if path:
            write_record(path / folder.RUN, run | {"settings": plan})
        runs = _run(
            jobs, {key: length for key, (_, length) in prepared.items()}, path, client, progress
        )
        by_plate: dict[str, dict[str, Any]] = {}
        for (plate, optimizer), by_seed in runs.items():
            by_plate.setdefault(plate, {})[optimizer] = [each.trials for each in by_seed]
        comparison = Comparison.of(by_plate, estimate="error" in shared)
        if path:
            loaded = {plate["name"]: snapshot.from_json(plate) for plate in run["plates"]}
            report.write(
                comparison, loaded, shared | {k: v for k, v in plan.items() if k != "shared"}, path
            )
        return comparison


def _names(optimizers: str | Sequence[str] | None) -> list[str] | None:
    """Sorted, so that the order in which they were given cannot matter."""
    if optimizers is None:
        return None
    names = optimizers.split(",") if isinstance(optimizers, str) else optimizers
    return sorted({name.strip() for name in names if name.strip()} | {"random"})


def _jobs(
    plates: Sequence[Mapping[str, Any]], plan: Mapping[str, Any], base: Settings
) -> dict[tuple[str, str], list[Job]]:
    if not 1 <= plan["seeds"] <= MAX_SEEDS:
        raise IllusionError(f"seeds must be from 1 to {MAX_SEEDS}, not {plan['seeds']}")
    if len({plate["name"] for plate in plates}) < len(plates):
        raise IllusionError("two of the plates have the same name")
    options = plan["optimizer_options"]
    for name in options.keys() - set(plan["optimizers"]):
        raise unknown("optimizer", name, plan["optimizers"])
    return {
        (plate["name"], name): [
            Job(
                plate,
                replace(base, optimizer=name, optimizer_options=options.get(name, {}), seed=seed),
                plan["first_budget"],
            )
            for seed in range(plan["seeds"])
        ]
        for plate in plates
        for name in plan["optimizers"]
    }


def _run(
    jobs: Mapping[tuple[str, str], Sequence[Job]],
    lengths: Mapping[tuple[str, str], int],
    path: Path | None,
    client: Any,
    progress: Callable[[int, int], None] | None,
) -> dict[tuple[str, str], list[Run]]:
    runs = {}
    for number, (key, by_seed) in enumerate(jobs.items()):
        stem = re.sub(r"[^\w-]+", "-", f"{number}-{key[0][:60]}-{key[1][:60]}")
        runs[key] = [
            Run.open(job, path and path / "runs" / f"{stem}-{job.settings.seed}.jsonl")
            for job in by_seed
        ]
    total = sum(lengths[key] * len(by_seed) for key, by_seed in runs.items())
    done = sum(len(run.trials) for by_seed in runs.values() for run in by_seed)

    def count() -> None:
        nonlocal done
        done = min(done + 1, total)
        if progress:
            progress(done, total)

    unfinished = [run for key in runs for run in runs[key] if len(run.trials) < lengths[key]]
    # Seed by seed, so that a busy spell on the machine slows all optimizers alike.
    run_all(sorted(unfinished, key=lambda run: run.job.settings.seed), client, count)
    return runs
