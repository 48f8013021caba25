"""`validate`, `calibrate` and `study`: observers measured against people."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from illusionlab.api.defaults import CELLS
from illusionlab.api.keywords import ViewingKeywords, command
from illusionlab.api.request import Request
from illusionlab.errors import IllusionError, check_range, unknown
from illusionlab.experiments.people import predict, report
from illusionlab.experiments.people.datasets import Choices, Dataset, Matches, read_all
from illusionlab.experiments.people.report import Agreement, Report
from illusionlab.experiments.people.study import study_page
from illusionlab.exports import plots
from illusionlab.exports.seals import write_exports
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.files import PathLike, check_new
from illusionlab.observers.calibrated import CalibratedObserver, Progress
from illusionlab.observers.calibration import Calibration
from illusionlab.optimization.folder import RunFolder
from illusionlab.optimization.records import Setup
from illusionlab.optimization.settings import Bounds, Strategy, names_in
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli.stimulus import BASE_RESOLUTION

_log = logging.getLogger(__name__)
_HELD_OUT = "each surround left out"


def _open(
    data: PathLike, cells: Sequence[int], settings: Mapping[str, Any]
) -> tuple[CalibratedObserver, Setup, list[Dataset], list[str]]:
    for cell in cells:
        check_range("a cell's pixels", cell, 1, 16)
    request = Request.of(settings, ViewingKeywords.__annotations__)
    # Read before the model loads, so that a mistake in the data shows at once.
    datasets, notes = read_all(Path(data), cells, BASE_RESOLUTION)
    observer = request.observer()()
    if observer.profile.resolution != BASE_RESOLUTION:
        datasets, notes = read_all(Path(data), cells, observer.profile.resolution)
    return observer, Setup.of(request.settings, observer), datasets, notes


def _recorded(setup: Setup) -> dict[str, Any]:
    unused = names_in(Criteria, Bounds, Strategy)
    return {name: value for name, value in setup.to_json().items() if name not in unused}


def _agreement(data: Dataset, name: str, read: predict.Read, calibration: Calibration) -> Agreement:
    if isinstance(data, Choices):
        differences = predict.lightness_differences(data, read, calibration)
        return report.of_choices(data.name, name, differences, data.second, data.clear)
    matcher = predict.matcher(data, read)
    predicted = matcher.predict(calibration, predict.everything(matcher))
    return report.of_shifts(data.name, name, predicted, matcher.measured)


def _held_out(
    data: Matches, name: str, read: predict.Read, start: Calibration, fit: Sequence[str]
) -> list[Agreement]:
    matcher = predict.matcher(data, read)
    predicted = predict.held_out(matcher, start, fit)
    if predicted is None:
        return []
    return [report.of_shifts(data.name, f"{name}, {_HELD_OUT}", predicted, matcher.measured)]


def _baselines(observer: CalibratedObserver, data: Dataset) -> list[Agreement]:
    names = [name for name in DEFAULTS.simple_observers if name != observer.name]
    rules = {name: Request.of({"observer": name}, ["observer"]).observer()() for name in names}
    return [_agreement(data, name, rule.read, rule.calibration) for name, rule in rules.items()]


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
        data: Matches or choices, in a form that docs/agreement.md describes.
        plot: A chart to write, of predicted against measured.
        cells: The pixels a cell at which figures that come as grids are drawn.
        force: Let the chart replace a file that is not an unedited export of ours.
        progress: Called with the stimuli read and their number.
        settings: Who looks, as for `search`.

    >>> _ = Path("matches.csv").write_text("test,surround,gray,match\\n#808080,black,gray,#909090")
    >>> validate("matches.csv", observer="surround").rows[0].directions
    '1/1'
    """
    if plot:
        plots.check_name(Path(plot), force)
    observer, setup, datasets, notes = _open(data, cells or CELLS, settings)
    name, read, calibration = (
        observer.name,
        partial(observer.read, progress=progress),
        observer.calibration,
    )
    rows = []
    for dataset in datasets:
        try:
            rows.append(_agreement(dataset, name, read, calibration))
        except IllusionError as error:
            # A distilled observer knows one geometry, and may still do the other sets.
            if len(datasets) == 1 or not observer.estimate:
                raise
            notes.append(f"Passed over {dataset.name}: {error}")
            continue
        # The calibration may have been fitted to these very matches, which would flatter it.
        if isinstance(dataset, Matches) and dataset.hues is not None and name != "none":
            rows += _held_out(dataset, name, read, calibration, predict.free_numbers(calibration))
        rows += _baselines(observer, dataset)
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
    observer, setup, datasets, notes = _open(data, CELLS[:1], settings)
    if not (matches := [dataset for dataset in datasets if isinstance(dataset, Matches)]):
        raise IllusionError(
            f"{data} has only choices, which do not say how large a shift is; give matches"
        )
    name, read, start = (
        observer.name,
        partial(observer.read, progress=progress),
        observer.calibration,
    )
    names = tuple(dict.fromkeys(fit)) or predict.free_numbers(start)
    matchers = [predict.matcher(dataset, read) for dataset in matches]
    fitted = predict.fit([(m, predict.everything(m)) for m in matchers], start, names)
    rows = []
    for dataset in matches:
        rows.append(_agreement(dataset, f"{name}, before", read, start))
        rows.append(_agreement(dataset, f"{name}, fitted", read, fitted))
        rows += _held_out(dataset, name, read, start, names) + _baselines(observer, dataset)
    if any(2 * row.right < row.directed for row in rows if row.observer == f"{name}, fitted"):
        raise IllusionError(
            f"{name} gets most directions in {data} wrong, which no calibration mends"
        )
    observer.save_calibration(Path(out), fitted, [m.name for m in matches], names)
    numbers = ", ".join(f"{name} {getattr(fitted, name):g}" for name in names)
    notes.append(f"Wrote {out}, with {numbers}. Use it with --calibration.")
    return Report(tuple(rows), _recorded(setup) | {"calibrated": asdict(fitted)}, tuple(notes))


@command
def study(run: PathLike, out: PathLike | None = None, *, force: bool = False) -> Path:
    """Write a page that takes a person's matches for a run's palettes, and saves them as CSV.

    Args:
        run: A search's folder.
        out: The page to write. By default study.html in that folder.
        force: Replace a file that is not an unedited export of ours.

    >>> from illusionlab import search
    >>> _ = search("snake", observer="surround", budget=3, out="run")
    >>> study("run").name
    'study.html'
    """
    path = Path(out or Path(run) / "study.html")
    if path.suffix.lower() not in (".html", ".htm"):
        raise IllusionError(f"end the name {path} in .html")
    if not (result := RunFolder(Path(run)).read_result()).found:
        _log.warning("The study shows only the closest try. %s", result.notes[0])
    write_exports({path: study_page(result)}, force)
    return path
