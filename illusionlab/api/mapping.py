"""`atlas`: a palette for each hue and lightness of the target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Unpack

from illusionlab.api import exhibits
from illusionlab.api.keywords import AtlasKeywords, command
from illusionlab.api.plates import PlateLike, load_plate, take_changes
from illusionlab.api.request import Request
from illusionlab.api.searching import record_of
from illusionlab.exports.atlas import atlas_page
from illusionlab.exports.seals import renew_exports
from illusionlab.files import PathLike
from illusionlab.observers.calibrated import Progress
from illusionlab.optimization.atlas import OPENING_ROUNDS, ROUNDS, Cells, Mapper
from illusionlab.optimization.folder import RESULT, RunFolder
from illusionlab.optimization.loop import Search
from illusionlab.optimization.records import SearchRecord
from illusionlab.optimization.results import Result
from illusionlab.optimization.space import Space
from illusionlab.optimization.trials import Trial
from illusionlab.optimization.verdict import Standard
from illusionlab.stimuli.plate import Plate


@dataclass(frozen=True, kw_only=True)
class Atlas(Result):
    """A result with one palette for each cell in which the goal was met."""

    ranks: Mapping[tuple[str, int], int] = field(default_factory=dict, repr=False)
    """By row and CIELCh hue, a cell's place in `palettes`, from 1."""

    def to_json(self) -> dict[str, Any]:
        cells = [{"row": row, "hue": hue, "rank": rank} for (row, hue), rank in self.ranks.items()]
        return super().to_json() | {"cells": cells}


@command
def atlas(
    plate: PlateLike,
    *,
    out: PathLike | None = None,
    progress: Progress | None = None,
    **settings: Unpack[AtlasKeywords],
) -> Atlas:
    """Find the best palette for each hue and lightness of the goal's first target.

    Args:
        plate: As `search` takes it.
        out: A new or empty folder for the page and the palettes. Without one, nothing is written.
        progress: Called with the number of palettes read, and the number planned.
        settings: As for `search`.

    Returns:
        A result, which `render`, `gallery` and `study` take like a search's.

    >>> found = atlas("simultaneous-contrast", observer="surround")
    >>> found.palettes[found.ranks["vivid", 30] - 1].drift > 1
    True
    """
    keywords: dict[str, Any] = dict(settings)
    changes = take_changes(keywords)
    request = Request.of(keywords, AtlasKeywords.__annotations__)
    folder = RunFolder.choose(out, None)
    loaded = load_plate(plate, **changes.keywords())
    request.refuse_unused([loaded], changes)
    opened, cells = _open(loaded, request)
    record = record_of(plate, changes, request, opened)
    record = replace(record, origin=replace(record.origin, made_by="atlas"))
    report, trials = progress or (lambda done, planned: None), []
    for trial in opened.trials():
        trials.append(trial)
        report(len(trials), opened.length + len(cells.places))
    result = _conclude(opened, record, cells, trials, report)
    if folder.path:
        page = atlas_page(exhibits.of_result(result), result.ranks, folder.path.resolve().name)
        with folder.claimed():
            folder.write_search(result.plate, record)
            folder.write(RESULT, result.to_json())
            renew_exports({folder.path / "index.html": page})
    return result


def _open(plate: Plate, request: Request) -> tuple[Search, Cells]:
    plan = request.around([plate]).plan(plate)
    cells = Cells.of(Space(plan.plate, plan.settings.bounds))
    observer = plan.observer()
    rounds = ROUNDS + (0 if plan.start(observer.identity) else OPENING_ROUNDS)
    settings = plan.settings.but(optimizer="atlas", budget=rounds * len(cells.places))
    mapper = partial(Mapper, cells)
    return Search(
        replace(
            plan, settings=settings, observer=lambda: observer, optimizer=mapper, everywhere=True
        )
    ), cells


def _conclude(
    opened: Search, record: SearchRecord, cells: Cells, trials: Sequence[Trial], report: Progress
) -> Atlas:
    plate, criteria = opened.space.plate, record.setup.settings.criteria
    standard, finds = Standard.of(plate, opened.objective, criteria, trials), {}
    for number, (place, own) in enumerate(zip(cells.places, cells.candidates(trials), strict=True)):
        hopeful = (t.score for t in own if t.score and not standard.doubt(t.score))
        controlled = map(opened.evaluator.with_control, hopeful)
        if find := next((score for score in controlled if not standard.objection(score)), None):
            finds[place] = find
        report(len(trials) + number + 1, len(trials) + len(cells.places))
    order = sorted(finds, key=lambda place: -finds[place].value)
    palettes, notes = [finds[place] for place in order], []
    if not finds:
        scores = (trial.score for trial in trials if trial.score)
        palettes = [opened.evaluator.with_control(max(scores, key=lambda score: score.value))]
        notes = [standard.objection(palettes[0]) or "No cell's color met the goal."]
    elif missed := len(cells.places) - len(finds):
        notes = [
            f"For {missed} of {len(cells.places)} colors, no palette was found that meets the goal."
        ]
    return Atlas(
        plate=plate,
        aim=opened.objective.aim,
        record=record,
        palettes=tuple(palettes),
        found=bool(finds),
        notes=tuple(notes),
        ranks={place: order.index(place) + 1 for place in finds},
    )
