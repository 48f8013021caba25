"""`study` and `convert`: people's data, collected anew or taken from its publishers."""

import logging
from dataclasses import replace
from pathlib import Path

from illusionlab.api.defaults import STUDIED
from illusionlab.api.exhibits import presentable
from illusionlab.api.keywords import command
from illusionlab.api.people import Data, paths_in
from illusionlab.api.request import Request
from illusionlab.errors import IllusionError, check_range
from illusionlab.experiments.people.controls import Shown, controls_for
from illusionlab.experiments.people.study import study_page
from illusionlab.exports.seals import check_destination, write_exports
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.files import PathLike
from illusionlab.optimization.results import Result
from illusionlab.scoring.scores import NOTICEABLE

_log = logging.getLogger(__name__)


@command
def study(
    run: PathLike | Result,
    out: PathLike | None = None,
    *,
    palettes: int = STUDIED,
    force: bool = False,
) -> Path:
    """Write a page that takes people's matches for a run's palettes, and for a control of each.

    Args:
        run: A search's folder, or its Result.
        out: The page to write. By default study.html in that folder.
        palettes: How many of the run's best to show.
        force: Replace a file that is not an unedited export of ours.

    >>> from illusionlab import search
    >>> _ = search("snake", observer="surround", budget=3, out="run")
    >>> study("run").name
    'study.html'
    """
    path = Path(out or Path("" if isinstance(run, Result) else run, "study.html"))
    if path.suffix.lower() not in (".html", ".htm"):
        raise IllusionError(f"end the name {path} in .html")
    check_range("palettes", palettes, 1, 100)
    if not (result := presentable(run)).found:
        _log.warning("The study shows only the closest try. %s", result.notes[0])
    check_destination(path, force)
    plate = result.plate.at(result.record.setup.provenance.degrees)
    result = replace(result, plate=plate, palettes=result.palettes[:palettes])
    controls = _controls(result)
    if (left := max(control.illusion for control in controls)) >= NOTICEABLE:
        _log.warning("Even on one ground, a control is predicted to drift by %.1f.", left)
    write_exports({path: study_page(result, controls)}, force)
    return path


def _controls(result: Result) -> list[Shown]:
    """Chosen by the run's observer or, where that cannot be had, by the shipped imitation."""
    record = result.record
    try:
        if "observer" in record.origin.objects:
            raise IllusionError("it was a Python object")
        own = Request.of({}, []).resuming(record.setup, replace(record.origin, objects=()))
        # A study is often made on another machine than its run.
        own = replace(own, settings=own.settings.but(device=None, precision=None))
        return controls_for(result.plate, result.palettes, own.observer()())
    except IllusionError as error:
        _log.warning("The controls' drift is an estimate, without the run's observer: %s", error)
    imitation = Request.of({"observer": DEFAULTS.stand_ins[0]}, ["observer"]).observer()()
    return controls_for(result.plate, result.palettes, imitation)


@command
def convert(sources: Data, out: PathLike, *, force: bool = False) -> list[Path]:
    """Turn published files of people's data into a folder that `validate` reads.

    Args:
        sources: One or more of the files that docs/agreement.md lists. No pickle is loaded.
        out: The folder to write into.
        force: Replace files that are not unedited exports of ours.

    >>> convert("notes.txt", "people")
    Traceback (most recent call last):
    illusionlab.errors.IllusionError: notes.txt is none of the published files in docs/agreement.md
    """
    from illusionlab.experiments.people.sources import converted

    files = {
        Path(out, name): content
        for source in paths_in(sources)
        for name, content in converted(source).items()
    }
    write_exports(files, force, sealed=False)
    return [*files]
