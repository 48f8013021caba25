"""`validate`, `calibrate` and `study`: observers measured against people."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from illusionlab.errors import IllusionError, unknown
from illusionlab.experiments.people import predict, report
from illusionlab.experiments.people.datasets import Choices, Dataset, Matches, read_all
from illusionlab.experiments.people.report import Agreement, Report
from illusionlab.experiments.people.study import study_page
from illusionlab.exports import plots
from illusionlab.exports.seals import write_exports
from illusionlab.files import PathLike, check_new, explaining_os_errors
from illusionlab.observers.calibrated import CalibratedObserver, Progress
from illusionlab.observers.calibration import Calibration
from illusionlab.observers.protocol import Viewing
from illusionlab.optimization.folder import read_result
from illusionlab.optimization.settings import build

_log = logging.getLogger(__name__)
BASELINES = "center-surround", "surround", "none"
_HELD_OUT = "each surround left out"


def _open(
    data: PathLike, cells: Sequence[int], settings: dict[str, Any]
) -> tuple[CalibratedObserver, list[Dataset], list[str]]:
    if not all(1 <= cell <= 16 for cell in cells):
        raise IllusionError("a cell must be from 1 to 16 pixels")
    viewing = build(Viewing, settings)
    # Read before the model loads, so that a mistake in the data shows at once.
    datasets, notes = read_all(Path(data), cells, 32)
    viewer = CalibratedObserver.open(viewing)
    if viewer.profile.resolution != 32:
        datasets, notes = read_all(Path(data), cells, viewer.profile.resolution)
    return viewer, datasets, notes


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


def _baselines(viewer: CalibratedObserver, data: Dataset) -> list[Agreement]:
    rules = {
        n: CalibratedObserver.open(Viewing(observer=n))
        for n in BASELINES
        if n != viewer.viewing.observer
    }
    return [_agreement(data, name, rule.read, rule.calibration) for name, rule in rules.items()]


@explaining_os_errors()
def validate(
    data: PathLike,
    *,
    plot: PathLike | None = None,
    cells: Sequence[int] = (),
    force: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> Report:
    """Score an observer, beside the simple ones, against the people in a file or a folder."""
    if plot:
        plots.check_name(Path(plot), force)
    viewer, datasets, notes = _open(data, cells or (2, 3, 4), settings)
    name, read, calibration = (
        viewer.viewing.observer,
        partial(viewer.read, progress=progress),
        viewer.calibration,
    )
    rows = []
    for dataset in datasets:
        try:
            rows.append(_agreement(dataset, name, read, calibration))
        except IllusionError as error:
            # A distilled observer knows one geometry, and may still do the other sets.
            if len(datasets) == 1 or not viewer.profile.estimate:
                raise
            notes.append(f"Passed over {dataset.name}: {error}")
            continue
        # The calibration may have been fitted to these very matches, which would flatter it.
        if isinstance(dataset, Matches) and dataset.hues is not None and name != "none":
            rows += _held_out(dataset, name, read, calibration, predict.free_numbers(calibration))
        rows += _baselines(viewer, dataset)
    if not rows:
        raise IllusionError(notes[-1])
    outcome = Report(tuple(rows), viewer.record, tuple(notes))
    if plot:
        plots.save(outcome.figure(), Path(plot), force)
    return outcome


@explaining_os_errors()
def calibrate(
    data: PathLike,
    out: PathLike,
    *,
    fit: Sequence[str] = (),
    force: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> Report:
    """Fit the calibration to people's matches, and save it for `calibration=`."""
    check_new(Path(out), force)
    for name in fit:
        if name not in predict.RANGES:
            raise unknown("number", name, predict.RANGES)
    viewer, datasets, notes = _open(data, (2,), settings)
    if not (matches := [dataset for dataset in datasets if isinstance(dataset, Matches)]):
        raise IllusionError(
            f"{data} has only choices, which do not say how large a shift is; give matches"
        )
    name, read, start = (
        viewer.viewing.observer,
        partial(viewer.read, progress=progress),
        viewer.calibration,
    )
    names = tuple(dict.fromkeys(fit)) or predict.free_numbers(start)
    matchers = [predict.matcher(dataset, read) for dataset in matches]
    fitted = predict.fit([(m, predict.everything(m)) for m in matchers], start, names)
    rows = []
    for dataset in matches:
        rows.append(_agreement(dataset, f"{name}, before", read, start))
        rows.append(_agreement(dataset, f"{name}, fitted", read, fitted))
        rows += _held_out(dataset, name, read, start, names) + _baselines(viewer, dataset)
    if any(2 * row.right < row.directed for row in rows if row.observer == f"{name}, fitted"):
        raise IllusionError(
            f"{name} gets most directions in {data} wrong, which no calibration mends"
        )
    viewer.save_calibration(
        Path(out), fitted, {"data": [m.name for m in matches], "numbers": names}
    )
    numbers = ", ".join(f"{name} {getattr(fitted, name):g}" for name in names)
    notes.append(f"Wrote {out}, with {numbers}. Use it with --calibration.")
    return Report(tuple(rows), viewer.record | {"calibrated": asdict(fitted)}, tuple(notes))


@explaining_os_errors()
def study(run: PathLike, out: PathLike | None = None, *, force: bool = False) -> Path:
    """Write a page that takes a person's matches for a run's palettes, and saves them as CSV."""
    path = Path(out or Path(run) / "study.html")
    if path.suffix.lower() not in (".html", ".htm"):
        raise IllusionError(f"end the name {path} in .html")
    if not (result := read_result(Path(run))).found:
        _log.warning("The study shows only the closest try. %s", result.notes[0])
    write_exports({path: study_page(result)}, force)
    return path
