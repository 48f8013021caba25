"""`validate` and `calibrate`: observers measured against people."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, Unpack

from illusionlab.api.keywords import ViewingKeywords, command
from illusionlab.api.request import Request
from illusionlab.errors import IllusionError, check_range, unknown
from illusionlab.experiments.people import predict, report
from illusionlab.experiments.people.datasets import Dataset, Display, Matches, Pairs, Study
from illusionlab.experiments.people.effects import effects
from illusionlab.experiments.people.forms import read_all
from illusionlab.experiments.people.report import Agreement, Report
from illusionlab.exports import plots
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.files import PathLike, check_new
from illusionlab.observers.calibrated import CalibratedObserver, Progress
from illusionlab.observers.provenance import Provenance
from illusionlab.observers.seeing import AnyCalibration
from illusionlab.optimization.records import Setup
from illusionlab.stimuli.angles import DEGREES

Data: TypeAlias = PathLike | Sequence[PathLike]
_WORSE = 1.1
_HELD_OUT = "each surround left out"
_BLIND = "none"


def paths_in(data: Data) -> list[Path]:
    if not (paths := [data] if isinstance(data, str | os.PathLike) else [*data]):
        raise IllusionError("give a file or a folder of people's judgments")
    return [Path(path) for path in paths]


def _open(
    paths: Sequence[Path], cells: Sequence[int], settings: Mapping[str, Any]
) -> tuple[CalibratedObserver, Setup, list[Dataset], list[str]]:
    for cell in cells:
        check_range("a cell's pixels", cell, 1, 16)
    request = Request.of(settings, ViewingKeywords.__annotations__)
    # Read before the model loads, so that a mistake in the data shows at once.
    usual = Display(degrees=request.settings.viewing.degrees, cells=cells)
    datasets, notes = read_all(paths, usual)
    observer = request.observer()()
    profile = observer.profile
    display = replace(usual, resolution=profile.resolution, detailed=profile.detailed)
    if display != usual:
        datasets, notes = read_all(paths, display)
    return observer, Setup.of(request.settings, observer), datasets, notes


def _seen_by(
    setup: Setup, datasets: Sequence[Dataset]
) -> tuple[Provenance, dict[str, tuple[float, float]]]:
    """And at what widths."""
    sets = {d.name: (min(d.widths), max(d.widths)) for d in datasets if not isinstance(d, Study)}
    widths = {width for ends in sets.values() for width in ends}
    return replace(setup.provenance, degrees=widths.pop() if len(widths) == 1 else None), sets


def _matched(matcher: predict.Matcher, name: str, calibration: AnyCalibration) -> Agreement:
    predicted = matcher.predict(calibration, predict.everything(matcher))
    return report.of_shifts(matcher.data.name, name, predicted, matcher.measured)


def _held_out(
    matcher: predict.Matcher,
    name: str,
    start: AnyCalibration,
    fit: Sequence[str],
    beside: Sequence[predict.Matcher] = (),
) -> list[Agreement]:
    if (predicted := predict.held_out(matcher, start, fit, beside)) is None:
        return []
    name = f"{name}, {_HELD_OUT}"
    return [report.of_shifts(matcher.data.name, name, predicted, matcher.measured)]


def _agreements(
    data: Matches | Pairs,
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


def _baselines(rules: Sequence[CalibratedObserver], data: Matches | Pairs) -> list[Agreement]:
    """To see no shift is a baseline only where there is an error to measure."""
    rows = [row for rule in rules for row in _agreements(data, rule)]
    return [row for row in rows if row.observer != _BLIND or row.rms.value is not None]


@command
def validate(
    data: Data,
    *,
    plot: PathLike | None = None,
    cells: Sequence[int] = (),
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[ViewingKeywords],
) -> Report:
    """Score an observer, beside the simple ones, against people's judgments.

    For a study's answers, the report's `studies` also say whether people see the found palettes
    more strongly than their controls.

    Args:
        data: A file or a folder, or a list of them, in the forms of docs/agreement.md.
        plot: A chart to write, of found against control and of predicted against measured.
        cells: The pixels a cell at which figures that come as grids are drawn.
        force: Let the chart replace a file that is not an unedited export of ours.
        progress: Called with the stimuli read and their number.
        settings: Who looks, as for `search`. `degrees` is the width of each picture, panel
            or plate whose file gives none.

    >>> _ = Path("matches.csv").write_text("test,surround,gray,match\\n#808080,black,gray,#909090")
    >>> validate("matches.csv", observer="surround").rows[0].directions
    '1/1'
    """
    if plot:
        plots.check_name(Path(plot), force)
    observer, setup, datasets, notes = _open(paths_in(data), cells, settings)
    studies = [effect for d in datasets if isinstance(d, Study) for effect in effects(d, notes)]
    rows, rules = [], _simple_observers(observer)
    for dataset in (dataset for dataset in datasets if not isinstance(dataset, Study)):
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
    if not (rows or studies):
        raise IllusionError(notes[-1])
    outcome = Report(
        tuple(rows), setup.of_viewing(), *_seen_by(setup, datasets), tuple(notes), tuple(studies)
    )
    if plot:
        plots.save(outcome.figure(), Path(plot), force)
    return outcome


@command
def calibrate(
    data: Data,
    out: PathLike,
    *,
    fit: Sequence[str] = (),
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[ViewingKeywords],
) -> Report:
    """Fit the calibration to people's matches, and save it for `calibration=`.

    Args:
        data: As for `validate`. It must hold matches. Those of noisy people are left out.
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
    observer, setup, datasets, notes = _open(paths := paths_in(data), (), settings)
    where = ", ".join(map(str, paths))
    if not (everyone := [dataset for dataset in datasets if isinstance(dataset, Matches)]):
        if any(isinstance(dataset, Study) for dataset in datasets):
            raise IllusionError(" ".join(notes))
        raise IllusionError(
            f"{where} has only choices or ratings, which give no shift's size; give matches"
        )
    matches = [kept for dataset in everyone if (kept := dataset.without_noisy()).stimuli]
    if dropped := sum(len(m.stimuli) for m in everyone) - sum(len(m.stimuli) for m in matches):
        notes.append(f"The fit leaves out the {dropped} matches of those who are noisy.")
    name, start, rules = observer.name, observer.calibration, _simple_observers(observer)
    names = tuple(dict.fromkeys(fit)) or predict.free_numbers(start)
    read = partial(observer.read, progress=progress)
    matchers = [predict.matcher(dataset, read) for dataset in matches]
    fitted = predict.fit([(m, predict.everything(m)) for m in matchers], start, names)
    rows = []
    for matcher in matchers:
        others = [other for other in matchers if other is not matcher]
        old = _matched(matcher, f"{name}, before", start)
        new = _matched(matcher, f"{name}, fitted", fitted)
        rows += [old, new, *_held_out(matcher, name, start, names, others)]
        rows += _baselines(rules, matcher.data)
        was, now = (row.rms and row.rms.value for row in (old, new))
        if others and was and now and now > _WORSE * was:
            notes.append(f"The one fit to all sets has a larger error on {new.data} than before.")
    after = [row for row in rows if row.observer == f"{name}, fitted"]
    # The best that can be done with shifts that run the wrong way is to have none.
    silenced = "gain" in names and fitted.gain <= predict.RANGES["gain"][0]
    if silenced or 2 * sum(row.right for row in after) < sum(row.directed for row in after):
        raise IllusionError(
            f"{name} gets too many directions in {where} wrong, which no calibration mends"
        )
    notes += [
        f"Most directions in {row.data} go against the fit; it may be better left out."
        for row in after
        if 2 * row.right < row.directed
    ]
    provenance, degrees = _seen_by(setup, matches)
    seen_by = provenance.to_json() | {"degrees_by_data": degrees}
    observer.save_calibration(Path(out), fitted, [*degrees], names, seen_by)
    numbers = ", ".join(f"{name} {getattr(fitted, name):g}" for name in names)
    notes.append(f"Wrote {out}, with {numbers}. Use it with --calibration.")
    recorded = setup.of_viewing() | {"calibrated": asdict(fitted)}
    return Report(tuple(rows), recorded, provenance, degrees, tuple(notes))
