"""`validate`, `calibrate` and `study`: observers measured against people."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from illusionlab.api.exhibits import presentable
from illusionlab.api.keywords import ViewingKeywords, command
from illusionlab.api.request import Request
from illusionlab.errors import IllusionError, check_range, unknown
from illusionlab.experiments.people import predict, report
from illusionlab.experiments.people.datasets import Dataset, Display, Matches, Pairs
from illusionlab.experiments.people.forms import read_all
from illusionlab.experiments.people.report import Agreement, Report
from illusionlab.experiments.people.study import study_page
from illusionlab.exports import plots
from illusionlab.exports.seals import write_exports
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.files import PathLike, check_new
from illusionlab.observers.calibrated import CalibratedObserver, Progress
from illusionlab.observers.seeing import AnyCalibration
from illusionlab.optimization.records import Setup
from illusionlab.optimization.results import Result
from illusionlab.optimization.settings import Bounds, Strategy, names_in
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli.angles import DEGREES

_log = logging.getLogger(__name__)
_HELD_OUT = "each surround left out"
_BLIND = "none"


def _open(
    data: PathLike, cells: Sequence[int], settings: Mapping[str, Any]
) -> tuple[CalibratedObserver, Setup, list[Dataset], list[str]]:
    for cell in cells:
        check_range("a cell's pixels", cell, 1, 16)
    request = Request.of(settings, ViewingKeywords.__annotations__)
    # Read before the model loads, so that a mistake in the data shows at once.
    usual = Display(degrees=request.settings.viewing.degrees, cells=cells)
    datasets, notes = read_all(Path(data), usual)
    observer = request.observer()()
    profile = observer.profile
    display = replace(usual, resolution=profile.resolution, detailed=profile.detailed)
    if display != usual:
        datasets, notes = read_all(Path(data), display)
    return observer, Setup.of(request.settings, observer), datasets, notes


def _recorded(setup: Setup) -> dict[str, Any]:
    unused = names_in(Criteria, Bounds, Strategy)
    return {name: value for name, value in setup.to_json().items() if name not in unused}


def _matched(matcher: predict.Matcher, name: str, calibration: AnyCalibration) -> Agreement:
    predicted = matcher.predict(calibration, predict.everything(matcher))
    return report.of_shifts(matcher.data.name, name, predicted, matcher.measured)


def _held_out(
    matcher: predict.Matcher, name: str, start: AnyCalibration, fit: Sequence[str]
) -> list[Agreement]:
    if (predicted := predict.held_out(matcher, start, fit)) is None:
        return []
    name = f"{name}, {_HELD_OUT}"
    return [report.of_shifts(matcher.data.name, name, predicted, matcher.measured)]


def _agreements(
    data: Dataset,
    observer: CalibratedObserver,
    progress: Progress | None = None,
    refit: bool = False,
) -> list[Agreement]:
    name, calibration = observer.name, observer.calibration
    read = partial(observer.read, progress=progress)
    if isinstance(data, Pairs):
        seen = predict.in_pictures(read, data.stimuli).seen(calibration)
        return report.of_pairs(data, name, seen)
    matcher = predict.matcher(data, read)
    rows = [_matched(matcher, name, calibration)]
    # The calibration may have been fitted to these very matches, which would flatter it.
    if refit and data.hues is not None:
        rows += _held_out(matcher, name, calibration, predict.free_numbers(calibration))
    return rows


def _simple_observers(beside: CalibratedObserver) -> list[CalibratedObserver]:
    names = [name for name in DEFAULTS.simple_observers if name != beside.name]
    return [Request.of({"observer": name}, ["observer"]).observer()() for name in names]


def _baselines(rules: Sequence[CalibratedObserver], data: Dataset) -> list[Agreement]:
    """To see no shift is a baseline only where there is an error to measure."""
    rows = [row for rule in rules for row in _agreements(data, rule)]
    return [row for row in rows if row.observer != _BLIND or row.rms.value is not None]


@command
def validate(
    data: PathLike,
    *,
    plot: PathLike | None = None,
    cells: Sequence[int] = (),
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[ViewingKeywords],
) -> Report:
    """Score an observer, beside the simple ones, against the people in a file or a folder.

    Args:
        data: People's judgments, in a form that docs/agreement.md describes.
        plot: A chart to write, of predicted against measured.
        cells: The pixels a cell at which figures that come as grids are drawn.
        force: Let the chart replace a file that is not an unedited export of ours.
        progress: Called with the stimuli read and their number.
        settings: Who looks, as for `search`. `degrees` is the width of each picture or panel
            whose file gives none.

    >>> _ = Path("matches.csv").write_text("test,surround,gray,match\\n#808080,black,gray,#909090")
    >>> validate("matches.csv", observer="surround").rows[0].directions
    '1/1'
    """
    if plot:
        plots.check_name(Path(plot), force)
    observer, setup, datasets, notes = _open(data, cells, settings)
    rows, rules = [], _simple_observers(observer)
    for dataset in datasets:
        try:
            found = _agreements(dataset, observer, progress, refit=observer.name != _BLIND)
        except IllusionError as error:
            # A distilled observer knows one geometry, and may still do the other sets.
            if len(datasets) == 1 or not observer.estimate:
                raise
            notes.append(f"Passed over {dataset.name}: {error}")
            continue
        if isinstance(dataset, Pairs):
            found += report.of_peers(dataset)
            if dataset.unsized and observer.profile.detailed:
                notes.append(
                    f"The pictures of {dataset.name} are taken to be {DEGREES:g} degrees wide; "
                    "a column named degrees, or --degrees, says otherwise."
                )
        rows += sorted(found + _baselines(rules, dataset), key=lambda row: row.data)
    if not rows:
        raise IllusionError(notes[-1])
    outcome = Report(tuple(rows), _recorded(setup), tuple(notes))
    if plot:
        plots.save(outcome.figure(), Path(plot), force)
    return outcome


@command
def calibrate(
    data: PathLike,
    out: PathLike,
    *,
    fit: Sequence[str] = (),
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[ViewingKeywords],
) -> Report:
    """Fit the calibration to people's matches, and save it for `calibration=`.

    Args:
        data: As for `validate`. It must hold matches.
        out: The JSON file to write.
        fit: Which of the calibration's numbers to fit.
        force: Replace a file that is there.
        progress, settings: As for `validate`.

    >>> _ = Path("matches.csv").write_text("test,surround,gray,match\\n#808080,black,gray,#909090")
    >>> report = calibrate("matches.csv", "mine.json", observer="surround")
    >>> round(report.settings["calibrated"]["gain"], 1)
    0.5
    """
    check_new(Path(out), force)
    for name in fit:
        if name not in predict.RANGES:
            raise unknown("number", name, predict.RANGES)
    observer, setup, datasets, notes = _open(data, (), settings)
    if not (matches := [dataset for dataset in datasets if isinstance(dataset, Matches)]):
        raise IllusionError(
            f"{data} has only choices or ratings, which give no shift's size; give matches"
        )
    name, start, rules = observer.name, observer.calibration, _simple_observers(observer)
    names = tuple(dict.fromkeys(fit)) or predict.free_numbers(start)
    read = partial(observer.read, progress=progress)
    matchers = [predict.matcher(dataset, read) for dataset in matches]
    fitted = predict.fit([(m, predict.everything(m)) for m in matchers], start, names)
    rows = []
    for matcher in matchers:
        rows.append(_matched(matcher, f"{name}, before", start))
        rows.append(_matched(matcher, f"{name}, fitted", fitted))
        rows += _held_out(matcher, name, start, names) + _baselines(rules, matcher.data)
    if any(2 * row.right < row.directed for row in rows if row.observer == f"{name}, fitted"):
        raise IllusionError(
            f"{name} gets most directions in {data} wrong, which no calibration mends"
        )
    observer.save_calibration(Path(out), fitted, [m.name for m in matches], names)
    numbers = ", ".join(f"{name} {getattr(fitted, name):g}" for name in names)
    notes.append(f"Wrote {out}, with {numbers}. Use it with --calibration.")
    return Report(tuple(rows), _recorded(setup) | {"calibrated": asdict(fitted)}, tuple(notes))


@command
def study(run: PathLike | Result, out: PathLike | None = None, *, force: bool = False) -> Path:
    """Write a page that takes a person's matches for a run's palettes, and saves them as CSV.

    Args:
        run: A search's folder, or its Result.
        out: The page to write. By default study.html in that folder.
        force: Replace a file that is not an unedited export of ours.

    >>> from illusionlab import search
    >>> _ = search("snake", observer="surround", budget=3, out="run")
    >>> study("run").name
    'study.html'
    """
    path = Path(out or Path("" if isinstance(run, Result) else run, "study.html"))
    if path.suffix.lower() not in (".html", ".htm"):
        raise IllusionError(f"end the name {path} in .html")
    if not (result := presentable(run)).found:
        _log.warning("The study shows only the closest try. %s", result.notes[0])
    write_exports({path: study_page(result)}, force)
    return path
