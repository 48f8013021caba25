"""`compare`: several optimizers on the same plates, seeds, scoring and budget."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Unpack

from illusionlab.api import lineups
from illusionlab.api.defaults import SEEDS
from illusionlab.api.keywords import OptimizerLike, Options, RunKeywords, SearchKeywords, command
from illusionlab.api.lineups import Rival
from illusionlab.api.plates import PlateLike, take_changes
from illusionlab.api.request import Request
from illusionlab.errors import IllusionError
from illusionlab.experiments.cluster import connect, on_each
from illusionlab.experiments.comparison import jobs
from illusionlab.experiments.comparison.jobs import Arena, Run
from illusionlab.experiments.comparison.outcome import Comparison, Remark
from illusionlab.experiments.comparison.records import ComparisonRecord, Lineup
from illusionlab.exports.card import Card
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.files import PathLike
from illusionlab.observers.calibrated import Progress
from illusionlab.optimization.folder import RunFolder
from illusionlab.optimization.plan import SearchPlan
from illusionlab.optimization.records import Origin, PlateChanges, Setup, as_json, refuse_changes
from illusionlab.optimization.settings import BUDGET, WIDE_BATCH, Bounds, names_in
from illusionlab.optimization.trials import Trial
from illusionlab.optimization.verdict import Standard
from illusionlab.scoring.scores import Score
from illusionlab.stimuli.plate import Plate

_FAIR = {"start": "none", "rough": 0}
"""No optimizer gets a head start or cheaper trials, so equal budgets are equal model work."""

_CANDIDATES = 1000
"""Of an optimizer's highest palettes, this many are held to the goal."""


@command
def compare(
    plates: PlateLike | Sequence[PlateLike] = (),
    optimizers: OptimizerLike | Sequence[OptimizerLike] | Mapping[str, OptimizerLike] | None = None,
    *,
    all_plates: bool = False,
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

    A run that raises an exception is kept in the result's `failures`, and the others go on.

    Args:
        plates: One or more, each as `search` takes it.
        optimizers: Names, in a list or between commas, or factories such as your own classes.
            To label them, write `LABEL=NAME`, or give a dictionary by label.
        all_plates: Also take every registered plate that can be searched as it comes.
        seeds: How many runs each optimizer gets on each plate.
        out: A new or empty folder for the page and the tables. Without one, nothing is written.
        resume: A comparison's folder. Its unfinished and failed runs go on, and any new plates,
            optimizers and seeds are added to it.
        optimizer_options: The options of each optimizer, under its label or name.
        workers: How many local Dask workers to start.
        scheduler: The address of a running Dask scheduler, in place of `workers`.
        progress: Called with the trials done and the trials planned.
        settings: As for `search`.

    >>> rivals, options = {"few": "cma-es", "usual": "cma-es"}, {"few": {"population": 4}}
    >>> quick = {"observer": "surround", "seeds": 2, "budget": 8}
    >>> ranking = compare("snake", rivals, optimizer_options=options, **quick)
    >>> sorted(standing.optimizer for standing in ranking.standings)
    ['few', 'random', 'usual']
    """
    keywords: dict[str, Any] = dict(settings)
    for name in (
        keywords.keys() & SearchKeywords.__annotations__ - RunKeywords.__annotations__.keys()
    ):
        raise IllusionError(f"{name} is not a setting of compare, which runs all on equal terms")
    changes = take_changes(keywords)
    request = Request.of(keywords, RunKeywords.__annotations__)
    named = [*plates] if isinstance(plates, Sequence) and not isinstance(plates, str) else [plates]
    folder = RunFolder.choose(out, resume)
    usual = () if folder.resumed else DEFAULTS.compared
    rivals = lineups.rivals_of(usual if optimizers is None else optimizers, request.registry)
    with ExitStack() as stack:
        if folder.resumed:
            with folder.reading_run("compare") as run:
                record = ComparisonRecord.from_json(run)
            stack.enter_context(folder.claimed())
            refuse_changes(as_json(record.changes.keywords()), changes.keywords())
            request = request.resuming(record.shared, record.origin)
        else:
            record = _empty(request, changes)
        lineup = lineups.with_optimizers(record.lineup, rivals, optimizer_options or {}, seeds)
        record = lineups.with_plates(replace(record, lineup=lineup), named, folder.begun_in())
        if all_plates:
            record = lineups.with_all_plates(record, request.registry, folder.begun_in())
        if not record.plates:
            raise IllusionError("name a plate, give --all-plates, or name a comparison to resume")
        if not folder.resumed:
            request.refuse_unused(record.plates, changes)
        client = stack.enter_context(connect(workers, scheduler))
        baselines = [_plan(request, record, p, DEFAULTS.baseline, rivals) for p in record.plates]
        arenas = Arena.open(baselines, client)
        runs = [*_runs(arenas, record, folder)]
        record = _settled(record, arenas[0].setup, request, runs)
        plans = _plans([run for run in runs if run.left > 0], request, record, rivals, client)
        if not folder.resumed:
            stack.enter_context(folder.claimed())
        folder.write_run(record.to_json())
        jobs.finish(runs, plans, client, progress)
        comparison = _outcome(runs)
        cards = _cards(comparison, arenas, record, client)
        comparison = comparison.judged(dict(_objections(cards)))
        comparison = comparison.noting(*_remarks(record, arenas[0].estimate))
        if folder.path:
            from illusionlab.experiments.comparison import report

            report.write(comparison, cards, record, folder.path)
        return comparison


def _empty(request: Request, changes: PlateChanges) -> ComparisonRecord:
    budget = request.settings.strategy.budget or BUDGET
    left_open = tuple(name for name in request.automatic if name in names_in(Bounds))
    return ComparisonRecord(
        lineup=Lineup(plates=(), optimizers=(), seeds=SEEDS, first_budget=budget),
        changes=changes,
        origin=Origin(automatic=left_open, objects=tuple(request.objects)),
        shared=Setup(request.settings, {}),
    )


def _plan(
    request: Request,
    record: ComparisonRecord,
    plate: Plate,
    label: str,
    rivals: Mapping[str, Rival],
) -> SearchPlan:
    lineup, bounds = record.lineup, record.bounds.get(plate.name, request.settings.bounds)
    name, options = lineup.name_of(label), lineup.optimizer_options.get(label, {})
    settings = request.settings.but(
        optimizer=name, optimizer_options=options, **_FAIR, **vars(bounds)
    )
    if not (settings.strategy.budget or settings.strategy.batch):
        # Left open, it would grow with the baseline's batch.
        settings = settings.but(budget=lineup.first_budget)
    own = {"optimizer": entry} if label in rivals and (entry := rivals[label].entry) else {}
    if label in lineup.python_optimizers and not own:
        raise IllusionError(f"optimizer {label} was a Python object; give it again to resume")
    plan = replace(request, settings=settings, objects={**request.objects, **own}).plan(plate)
    # A fixed capacity, or the batch would follow the core count of each run's worker.
    # The baseline learns nothing, so a batch leaves its palettes as they are and saves time.
    capacity = settings.strategy.batch or (WIDE_BATCH if name == DEFAULTS.baseline else 1)
    return replace(plan, first_budget=lineup.first_budget, capacity=capacity)


def _runs(arenas: Sequence[Arena], record: ComparisonRecord, folder: RunFolder) -> Iterator[Run]:
    """With any trials that the folder holds."""
    for arena in arenas:
        plate = arena.plan.plate
        for label in record.lineup.optimizers:
            for seed, name in enumerate(record.journal_names(plate.name, label)):
                yield Run(arena, label, seed, folder.trials(plate, name))


def _settled(
    record: ComparisonRecord, first: Setup, request: Request, runs: Sequence[Run]
) -> ComparisonRecord:
    """With the first plate's setup, less what it chose for its own plate and optimizer."""
    asked = request.settings
    settings = first.settings.but(
        objective=asked.criteria.objective,
        degrees=asked.viewing.degrees,
        batch=asked.strategy.batch,
        optimizer="",
        optimizer_options={},
        **vars(asked.bounds),
    )
    opening = {"started": False, "first_budget": record.lineup.first_budget}
    shared = Setup(settings, {**first.observed, **opening})
    if not request.resumed:
        return replace(record, shared=shared)
    shared = record.shared.resumed_as(shared, max(len(run.trials) for run in runs))
    return replace(record, shared=shared, origin=record.origin.resumed())


def _plans(
    runs: Sequence[Run],
    request: Request,
    record: ComparisonRecord,
    rivals: Mapping[str, Rival],
    client: Any,
) -> dict[Run, SearchPlan]:
    """Only of unfinished runs, so that an optimizer whose runs are done need not be at hand."""
    plans = {
        run: jobs.seeded(_plan(request, record, run.arena.plan.plate, run.label, rivals), run.seed)
        for run in runs
    }
    known = {label for _, label in record.earlier}
    for label in record.lineup.optimizers:
        if label not in known:
            jobs.try_out([plan for run, plan in plans.items() if run.label == label], client)
    return plans


def _outcome(runs: Sequence[Run]) -> Comparison:
    failures = [run.failure for run in runs if run.failure]
    if len(failures) == len(runs) and not any(t.score for run in runs for t in run.trials):
        raise IllusionError(f"every run failed: {failures[0].error}")
    trials: dict[str, dict[str, list[Any]]] = defaultdict(dict)
    for run in runs:
        trials[run.arena.plan.plate.name].setdefault(run.label, []).append(run.trials)
    return Comparison.of(dict(trials), failures)


def _cards(
    comparison: Comparison, arenas: Sequence[Arena], record: ComparisonRecord, client: Any
) -> dict[str, dict[str, Card]]:
    """Each optimizer's best palette, best first, held to the standard of a search's."""
    plans = [arena.plan for arena in arenas]
    standards, bests = [], []
    for plan in plans:
        plate, runs = plan.plate, comparison.runs[plan.plate.name]
        sample = max(runs.get(DEFAULTS.baseline, [()]), key=len)
        standards.append(Standard.of(plate, plan.objective(), plan.settings.criteria, sample))
        labels = (s.optimizer for s in comparison.standings if s.plate == plate.name and s.best)
        bests.append({label: _best(runs[label], standards[-1]) for label in labels})
    checked = on_each(client, jobs.with_controls, plans, [[*own.values()] for own in bests])
    cards, seen_by = {}, record.provenance().to_json()
    for plan, standard, own, scores in zip(plans, standards, bests, checked, strict=True):
        plate = plan.plate
        cards[plate.name] = {
            label: Card(
                plate, best.colors, best, label, seen_by, objection=standard.objection(best)
            )
            for label, best in zip(own, scores, strict=True)
        }
    return cards


def _best(runs: Sequence[Sequence[Trial]], standard: Standard) -> Score:
    """That meets the goal, if any does. The highest value may lie just past a tolerance."""
    scores = sorted((t.score for run in runs for t in run if t.score), key=lambda s: -s.value)
    return next((s for s in scores[:_CANDIDATES] if not standard.doubt(s)), scores[0])


def _objections(cards: Mapping[str, Mapping[str, Card]]) -> Iterator[tuple[str, str]]:
    """For each plate on which no optimizer found anything, why the closest try fell short."""
    for plate, own in cards.items():
        if own and all(card.objection for card in own.values()):
            closest = max(own.values(), key=lambda card: card.score.value if card.score else 0)
            yield plate, str(closest.objection)


def _remarks(record: ComparisonRecord, estimate: bool) -> Iterator[Remark]:
    by_reason = defaultdict(list)
    for plate, reason in record.passed_over.items():
        by_reason[reason].append(plate)
    for reason, names in by_reason.items():
        end = "" if reason.endswith((".", "?")) else "."
        yield Remark(f"Passed over {', '.join(names)}: {reason}{end}")
    if estimate:
        yield Remark("These figures are estimates from a distilled observer.")
