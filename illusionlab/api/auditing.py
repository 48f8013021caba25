"""`audit`: where a design's colors will look wrong."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Unpack

from illusionlab.api.defaults import MIN_DRIFT
from illusionlab.api.keywords import ViewingKeywords, command
from illusionlab.api.request import Request, shipped_imitation
from illusionlab.design.audits import page
from illusionlab.design.audits.auditor import Auditor
from illusionlab.design.audits.report import Audit, Audits
from illusionlab.errors import IllusionError, check_range
from illusionlab.files import PathLike
from illusionlab.inputs.designs import Design, DesignLike, designs_in, read_design
from illusionlab.observers.calibrated import Progress
from illusionlab.optimization.records import Setup
from illusionlab.scoring.scores import NOTICEABLE
from illusionlab.stimuli.angles import DISTANCE, width_at

_MAX_DRIFT = 100
_log = logging.getLogger(__name__)


@command
def audit(
    picture: DesignLike,
    out: PathLike | None = None,
    *,
    min_drift: float = MIN_DRIFT,
    mend: bool = True,
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[ViewingKeywords],
) -> Audit | Audits:
    """Find where one color of a design looks like two, and where two look like one.

    Args:
        picture: A file, a folder of them, a matplotlib figure, or an array of sRGB: bytes, or
            numbers from 0 to 1. What is transparent is taken on white.
        out: A folder for the page, the JSON, and any mended picture or shift map.
        min_drift: The least drift that is a finding, in DIN99.
        mend: Also repaint the picture so as to halve its worst drift, and audit that.
        force: Replace files that are not unedited exports of ours.
        progress: For a folder, called with the pictures done and their number.
        settings: Who confirms the findings, as for `search`. `degrees` is the picture's width,
            which is by default that of its pixels on a screen at a desk.

    Returns:
        An Audit, whose `findings` come worst first. For a folder, Audits: its `audits`, and the
        `failures` of the pictures that could not be read.

    >>> import numpy as np
    >>> design = np.full((200, 400, 3), 240, dtype=np.uint8)
    >>> design[:, 200:] = 30
    >>> design[80:120, 80:120] = design[80:120, 280:320] = 200, 90, 60
    >>> (finding,) = audit(design, observer="instant").findings
    >>> finding.kind, finding.regions[0].shown
    ('one-looks-like-two', '#c85a3c')
    """
    request = Request.of(settings, ViewingKeywords.__annotations__)
    check_range("min_drift", min_drift, NOTICEABLE, _MAX_DRIFT)
    folder = Path(out) if out else None
    path = Path(picture) if isinstance(picture, str | os.PathLike) else None
    # Opened late, since a mistake in a name need not wait for a model to load.
    auditor = cache(partial(_auditor, request, min_drift, mend))
    if path and path.is_dir():
        return _audit_all(designs_in(path), folder, request, auditor, force, progress)
    if folder:
        page.check_folder(folder, force)
        if path and path.resolve() in {(folder / name).resolve() for name in page.FILES}:
            raise IllusionError(f"the audit would replace {path} itself; choose another --out")
    found = _audit(read_design(picture), request, auditor())
    if folder:
        page.write_audit(found, folder, force)
    return found


def _auditor(request: Request, min_drift: float, mend: bool) -> Auditor:
    observer = screener = request.observer()()
    # Only an imitation of glances is quick enough to read a whole picture.
    if not (observer.estimate and observer.profile.detailed):
        screener = shipped_imitation()
    return Auditor(screener, observer, min_drift, mend)


def _audit(design: Design, request: Request, auditor: Auditor) -> Audit:
    if degrees := request.settings.viewing.degrees:
        design = replace(design, degrees=degrees)
    elif auditor.observer.profile.detailed:
        _log.warning(
            "%s is taken to be %g degrees wide, or %.0f cm at a desk; --degrees says otherwise.",
            *(design.name, design.degrees, width_at(design.degrees, DISTANCE)),
        )
    setup = Setup.of(request.settings, auditor.observer, degrees=design.degrees)
    return auditor.audit(design, setup.of_viewing())


def _audit_all(
    paths: Sequence[Path],
    folder: Path | None,
    request: Request,
    auditor: Callable[[], Auditor],
    force: bool,
    progress: Progress | None,
) -> Audits:
    if folder:
        for name in "", *(page.subfolder(path.name) for path in paths):
            page.check_folder(folder / name, force)
    opened, audits, failures = auditor(), [], {}
    for done, path in enumerate(paths, 1):
        try:
            audits.append(_audit(read_design(path), request, opened))
        except IllusionError as error:
            failures[path.name] = str(error).replace(str(path), path.name)
            _log.warning("%s was not audited: %s", path.name, failures[path.name])
        else:
            if folder:
                page.write_audit(audits[-1], folder / page.subfolder(path.name), force)
        if progress:
            progress(done, len(paths))
    found = Audits(tuple(sorted(audits, key=lambda one: -one.drift)), failures)
    if folder:
        page.write_index(found, folder, force)
    return found
