"""`compare`: several optimizers on the same plates, seeds, scoring and budget."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from illusionlab.api.defaults import SEEDS
from illusionlab.api.keywords import OptimizerLike, Options, RunKeywords, SearchKeywords, command
from illusionlab.api.plates import PlateLike, check_unedited, load_plate, name_of, take_changes
from illusionlab.api.request import Request
from illusionlab.errors import IllusionError
from illusionlab.experiments.cluster import connect
from illusionlab.experiments.comparison import report
from illusionlab.experiments.comparison.jobs import Pairing, finish
from illusionlab.experiments.comparison.records import ComparisonRecord, Lineup
from illusionlab.experiments.comparison.report import Comparison
from illusionlab.exports.card import Card
from illusionlab.exports.sharing import shareable
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.extensions.entry import Entry
from illusionlab.extensions.objects import entry_for, is_finished
from illusionlab.extensions.registry import Registry
from illusionlab.files import PathLike
from illusionlab.observers.calibrated import Progress
from illusionlab.optimization.folder import RunFolder
from illusionlab.optimization.plan import SearchPlan
from illusionlab.optimization.records import Origin, PlateChanges, Setup, as_json, refuse_changes
from illusionlab.optimization.settings import BUDGET
from illusionlab.optimization.verdict import Standard
from illusionlab.stimuli.plate import Plate

_FAIR = {"start": "none", "rough": 0}
"""No optimizer gets a head start or cheaper trials, so equal budgets are equal model work."""


@command
def compare(
    plates: PlateLike | Sequence[PlateLike] = (),
    optimizers: OptimizerLike | Sequence[OptimizerLike] | None = None,
    *,
    seeds: int | None = None,
    out: PathLike | None = None,
    resume: PathLike | None = None,
    optimizer_options: Mapping[str, Options] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **settings: Unpack[RunKeywords],
) -> Comparison:
    """Rank optimizers on equal terms, with the random baseline among them.

    Args:
        plates: One or more, each as `search` takes it.
        optimizers: Names, in a list or between commas, or factories such as your own classes.
        seeds: How many runs each optimizer gets on each plate.
        out: A new or empty folder for the page and the tables. Without one, nothing is written.
        resume: A comparison's folder, to continue it.
        optimizer_options: The options of each optimizer, under its name.
        workers: How many local Dask workers to start.
        scheduler: The address of a running Dask scheduler, in place of `workers`.
        progress: Called with the trials done and the trials planned.
        settings: As for `search`.

    >>> ranking = compare("snake", ["cma-es"], observer="surround", seeds=2, budget=8)
    >>> sorted(standing.optimizer for standing in ranking.standings)
    ['cma-es', 'random']
    """
    keywords: dict[str, Any] = dict(settings)
    for name in (
        keywords.keys() & SearchKeywords.__annotations__ - RunKeywords.__annotations__.keys()
    ):
        raise IllusionError(f"{name} is not a setting of compare, which runs all on equal terms")
    changes = take_changes(keywords)
    request = Request.of(keywords, RunKeywords.__annotations__)
    named = [*plates] if isinstance(plates, Sequence) and not isinstance(plates, str) else [plates]
    rivals = _rivals(optimizers, request.registry)
    asked = {"optimizers": tuple(rivals), "seeds": seeds, "optimizer_options": optimizer_options}
    asked = {name: value for name, value in asked.items() if value not in (None, (), {})}
    folder = RunFolder.choose(out, resume)
    with ExitStack() as stack:
        if folder.resumed:
            with folder.reading_run("compare") as run:
                record = ComparisonRecord.from_json(run)
            stack.enter_context(folder.claimed())
            request = _resume(record, named, asked, changes, request, folder.begun_in())
        else:
            record, request = _begin(named, asked, changes, request)
        lineup, client = record.lineup, stack.enter_context(connect(workers, scheduler))
        pairings = {
            (plate.name, name): Pairing.prepare(_plan(request, plate, name, lineup, rivals), client)
            for plate in record.plates
            for name in lineup.optimizers
        }
        runs = {
            key: pairing.runs(number, lineup.seeds, folder)
            for number, (key, pairing) in enumerate(pairings.items())
        }
        first, every = (
            next(iter(pairings.values())),
            [r for seeded in runs.values() for r in seeded],
        )
        shared = _shared(first.setup, request, lineup)
        if folder.resumed:
            shared = record.shared.resumed_as(shared, max(len(run.trials) for run in every))
        else:
            stack.enter_context(folder.claimed())
        saved = replace(record, shared=shared).to_json()
        folder.write_run(saved)
        finish(every, client, progress)
        trials: dict[str, dict[str, Any]] = {}
        for (plate, optimizer), seeded in runs.items():
            trials.setdefault(plate, {})[optimizer] = [run.trials for run in seeded]
        comparison = Comparison.of(trials, first.estimate)
        if folder.path:
            public = shareable(saved["shared"] | saved["settings"])
            report.write(
                comparison, _cards(comparison, pairings, public, client), public, folder.path
            )
        return comparison


def _rivals(given: Any, registry: Registry) -> dict[str, Entry | None]:
    """Sorted by name, so that their order cannot matter. Only a user's factory has an entry."""
    if given is None:
        return {}
    listed = given.split(",") if isinstance(given, str) else given
    rivals: dict[str, Entry | None] = {DEFAULTS.baseline: None}
    for rival in listed if isinstance(listed, Collection) else [listed]:
        if isinstance(rival, str):
            rivals |= {rival.strip(): None} if rival.strip() else {}
            continue
        if is_finished("optimizer", rival):
            raise IllusionError("every run needs a new optimizer; give its class, not an object")
        if (entry := entry_for("optimizer", rival, registry)).name in rivals:
            raise IllusionError(f"two of the optimizers are named {entry.name}")
        rivals[entry.name] = entry
    return dict(sorted(rivals.items()))


def _begin(
    named: Sequence[PlateLike], asked: Mapping[str, Any], changes: PlateChanges, request: Request
) -> tuple[ComparisonRecord, Request]:
    plates = tuple(load_plate(plate, **changes.keywords()) for plate in named)
    usual = {"optimizers": tuple(sorted({*DEFAULTS.compared, DEFAULTS.baseline})), "seeds": SEEDS}
    lineup = Lineup(
        plates=tuple(map(name_of, named, plates)),
        first_budget=request.settings.strategy.budget or BUDGET,
        **{**usual, **asked},
    )
    request.refuse_unused(plates, changes)
    request = request.around(plates)
    record = ComparisonRecord(
        lineup=lineup,
        changes=changes,
        origin=Origin(objects=tuple(request.objects)),
        plates=plates,
        shared=Setup(request.settings, {}),
    )
    return record, request


def _resume(
    record: ComparisonRecord,
    named: Sequence[PlateLike],
    asked: Mapping[str, Any],
    changes: PlateChanges,
    request: Request,
    base: Path,
) -> Request:
    names = record.lineup.plates
    refuse_changes(
        as_json(vars(record.lineup) | record.changes.keywords()), {**asked, **changes.keywords()}
    )
    if named and len(named) != len(names):
        raise IllusionError(f"cannot resume with changed settings: plates were {', '.join(names)}")
    for index, (name, plate) in enumerate(zip(names, record.plates, strict=True)):
        check_unedited(named[index] if named else None, name, record.changes, plate, base)
    return request.resuming(record.shared, record.origin)


def _plan(
    request: Request, plate: Plate, name: str, lineup: Lineup, rivals: Mapping[str, Entry | None]
) -> SearchPlan:
    options = lineup.optimizer_options.get(name, {})
    settings = request.settings.but(optimizer=name, optimizer_options=options, **_FAIR)
    own = {"optimizer": entry} if (entry := rivals.get(name)) else {}
    plan = replace(request, settings=settings, objects={**request.objects, **own}).plan(plate)
    # A fixed capacity, or the batch would follow the core count of each run's worker.
    return replace(plan, first_budget=lineup.first_budget, capacity=settings.strategy.batch or 1)


def _shared(first: Setup, request: Request, lineup: Lineup) -> Setup:
    """The first run's setup, without what it chose for its own plate and optimizer."""
    asked = request.settings
    settings = first.settings.but(
        objective=asked.criteria.objective,
        degrees=asked.viewing.degrees,
        batch=asked.strategy.batch,
        optimizer="",
        optimizer_options={},
    )
    return Setup(
        settings, {**first.observed, "started": False, "first_budget": lineup.first_budget}
    )


def _cards(
    comparison: Comparison,
    pairings: Mapping[tuple[str, str], Pairing],
    settings: Options,
    client: Any,
) -> dict[tuple[str, str], Card]:
    """Each optimizer's best palette, held to the standard of a search's."""
    cards = {}
    for standing in comparison.standings:
        if standing.best:
            pairing = pairings[standing.plate, standing.optimizer]
            plan, best = pairing.plan, pairing.with_control(standing.best, client)
            trials = comparison.runs[standing.plate][DEFAULTS.baseline][0]
            standard = Standard.of(plan.plate, plan.objective(), plan.settings.criteria, trials)
            cards[standing.plate, standing.optimizer] = Card(
                plan.plate,
                best.colors,
                best,
                standing.optimizer,
                settings,
                objection=standard.objection(best),
            )
    return cards
