"""`search`: run or resume one search, and keep it in a folder."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike as OsPathLike
from pathlib import Path
from typing import Any, TypeAlias, Unpack

from illusionlab.api import exhibits
from illusionlab.api.keywords import SearchKeywords, command
from illusionlab.api.plates import PlateLike, check_unedited, load_plate, name_of, take_changes
from illusionlab.api.request import Request, recipe_of
from illusionlab.errors import IllusionError
from illusionlab.exports.pages import exhibition
from illusionlab.exports.png import png
from illusionlab.exports.seals import renew_exports
from illusionlab.files import PathLike
from illusionlab.optimization.conclusion import conclude
from illusionlab.optimization.folder import RunFolder
from illusionlab.optimization.loop import Search
from illusionlab.optimization.records import (
    Origin,
    PlateChanges,
    SearchRecord,
    as_json,
    refuse_changes,
)
from illusionlab.optimization.results import Result
from illusionlab.optimization.trials import Trial

SearchProgress: TypeAlias = Callable[[Sequence[Trial], int], None]
"""Called with the trials so far and the number planned, before the first and after each."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C in a search. Its `result` is the best that had been found."""

    def __init__(self, result: Result) -> None:
        self.result = result


@command
def search(
    plate: PlateLike | None = None,
    *,
    out: PathLike | None = None,
    resume: PathLike | None = None,
    progress: SearchProgress | None = None,
    **settings: Unpack[SearchKeywords],
) -> Result:
    """Search for the palettes that meet a plate's goal best.

    Args:
        plate: A registered name, a plate file, a Plate, or a function that makes one.
        out: A new or empty folder to keep the run in. Without one, nothing is written.
        resume: A run's folder, to continue it. Only `budget` may differ from its settings.
        progress: Called with the trials so far and the number planned.
        settings: The command's options; see docs/commands.md. `budget` counts palettes,
            `min_lightness` and `max_chroma` are in CIELAB, and `gap` in CIEDE2000. `observer`,
            `objective` and `optimizer` each take a name, an object or a factory.

    Returns:
        The palettes, best first, with whether they meet the goal.

    >>> result = search("simultaneous-contrast", observer="surround", fix={"patch": "tan"})
    >>> result.found, result.best.colors["patch"]
    (True, '#d2b48c')
    """
    keywords: dict[str, Any] = dict(settings)
    changes = take_changes(keywords)
    request = Request.of(keywords, SearchKeywords.__annotations__)
    folder = RunFolder.choose(out, resume)
    if folder.resumed:
        folder.read_search()  # Before the lock, which would make a folder that is not there.
        with folder.claimed():
            return _run(*_resume(folder, plate, changes, request), folder, progress)
    if plate is None:
        raise IllusionError("name a plate, or a run to resume")
    begun = _begin(plate, changes, request)
    with folder.claimed():
        return _run(*begun, folder, progress)


def _begin(
    plate: PlateLike, changes: PlateChanges, request: Request
) -> tuple[Search, SearchRecord]:
    loaded = load_plate(plate, **changes.keywords())
    request.refuse_unused([loaded], changes)
    opened = Search(
        replace(
            request.around([loaded]).plan(loaded), until_converged="budget" not in request.given
        )
    )
    return opened, record_of(plate, changes, request, opened)


def record_of(
    plate: PlateLike, changes: PlateChanges, request: Request, opened: Search
) -> SearchRecord:
    objects = [*request.objects, *([] if isinstance(plate, str | OsPathLike) else ["plate"])]
    return SearchRecord(
        plate=name_of(plate, opened.space.plate),
        changes=PlateChanges(**as_json(changes.keywords())),
        setup=opened.setup,
        opening=opened.opening,
        origin=Origin(automatic=tuple(request.automatic), objects=tuple(objects)),
    )


def _resume(
    folder: RunFolder, given: PlateLike | None, changes: PlateChanges, request: Request
) -> tuple[Search, SearchRecord]:
    plate, saved = folder.read_search()
    if saved.origin.made_by:
        raise IllusionError(f"{folder.path} was made by {saved.origin.made_by}, not by search")
    refuse_changes(saved.changes.keywords(), changes.keywords())
    # Once a budget has been given, the run no longer stops by itself.
    automatic = tuple(
        n for n in saved.origin.automatic if n not in request.given.keys() & {"budget"}
    )
    request = request.resuming(saved.setup, saved.origin)
    check_unedited(
        given,
        saved.plate,
        saved.changes,
        plate,
        folder.begun_in(),
        "degrees" in saved.origin.automatic,
    )
    told = saved.opening
    opened = Search(
        replace(
            request.plan(plate),
            first_budget=told.first_budget,
            capacity=told.capacity,
            until_converged="budget" in automatic,
        )
    )
    setup = saved.setup.resumed_as(opened.setup, len(folder.trials(plate).entries))
    refuse_changes(vars(told), vars(opened.opening))
    return opened, replace(
        saved, setup=setup, origin=replace(saved.origin.resumed(), automatic=automatic)
    )


def _run(
    opened: Search, record: SearchRecord, folder: RunFolder, progress: SearchProgress | None
) -> Result:
    plate = opened.space.plate
    folder.write_search(plate, record)
    journal = folder.trials(plate)
    trials, report = [*journal.entries], progress or (lambda trials, planned: None)

    def finish(interrupted: bool) -> Result:
        recipe = recipe_of(record.setup.settings.criteria.recipe)
        result = conclude(opened, record, trials, folder, recipe, interrupted)
        if folder.path:
            _write_pages(result, folder.path)
        return result

    try:
        report(trials, opened.length)
        for trial in opened.trials(journal.entries):
            journal.append(trial.to_json())
            trials.append(trial)
            report(trials, opened.length)
        return finish(interrupted=False)
    except KeyboardInterrupt:
        if not any(trial.score for trial in trials):
            raise
        raise Interrupted(finish(interrupted=True)) from None


def _write_pages(result: Result, folder: Path) -> None:
    exhibit = exhibits.of_result(result)
    picture, page = png(exhibit.cards[0].showpiece()[0]), exhibition(result.plate.name, [exhibit])
    renew_exports({folder / "best.png": picture, folder / "index.html": page})


@command
def load(run: PathLike) -> Result:
    """A finished or interrupted search, from its folder `run`.

    >>> result = search("snake", observer="surround", budget=3, out="run")
    >>> load("run") == result
    True
    """
    return RunFolder(Path(run)).read_result()
