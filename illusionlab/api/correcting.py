"""`correct`: the color that looks, on a new ground, as the original does on its old one."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike as OsPathLike
from pathlib import Path
from typing import Unpack

import numpy as np

from illusionlab.api.keywords import ViewingKeywords, command
from illusionlab.api.request import Request, shipped_imitation
from illusionlab.color import is_color, parse_color
from illusionlab.design.corrections.corrector import Corrector
from illusionlab.design.corrections.forms import Form
from illusionlab.design.corrections.legibility import Legibility
from illusionlab.design.corrections.page import correction_page
from illusionlab.design.corrections.results import Correction
from illusionlab.design.corrections.tokens import Tokens
from illusionlab.design.corrections.views import View
from illusionlab.errors import IllusionError
from illusionlab.exports.seals import check_destination, write_exports
from illusionlab.exports.size import Size
from illusionlab.files import PathLike
from illusionlab.inputs.images import PICTURE_SUFFIXES
from illusionlab.inputs.logos import read_logo
from illusionlab.inputs.swatches import read_swatch_file
from illusionlab.observers.calibrated import Progress
from illusionlab.optimization.records import Setup
from illusionlab.scoring.settings import Metric
from illusionlab.stimuli.plate import Plate

_log = logging.getLogger(__name__)
_FORMS = {"patch": Form.patch, "text": Form.text}
_PAGES = ".html", ".htm"
_FILE_NAME = re.compile(r"\.[a-z]\w*$|^[^(]*[/\\]", re.I)


@command
def correct(
    color: PathLike | Sequence[int],
    *,
    on: str | Sequence[int],
    as_on: str | Sequence[int],
    out: PathLike | None = None,
    page: PathLike | None = None,
    shape: PathLike | None = None,
    size: float | None = None,
    min_contrast: float | None = None,
    keep: Sequence[str] = (),
    metric: Metric | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[ViewingKeywords],
) -> Correction:
    """Find the color that looks, on a new ground, as the original does on its old one.

    Args:
        color: A CSS color, a token file in any swatch format, or a logo as PNG or SVG.
        on: The new ground.
        as_on: The old ground.
        out: For a token file, where to write it again with the corrected colors.
        page: An HTML page to write, with before and after on both grounds.
        shape: What the color will fill: "patch" (the default), "text", or a logo's file.
        size: In CSS pixels: a patch's side, the font's size, or a logo's longer side.
        min_contrast: The least WCAG contrast ratio to the new ground, such as 4.5.
        keep: Tokens to leave as they are, by their names or by patterns such as "surface-*".
        metric: "din99" (the default) or "ciede2000".
        force: Replace files that are not unedited exports of ours, but never the input.
        progress: Called with the colors done and their number.
        settings: Who looks, as for `search`. `degrees` is the width of both grounds together.

    Returns:
        A Correction, with `color`, `drift_before` and `drift`, and each color's own in `colors`.

    >>> found = correct("#c8553d", on="#121212", as_on="white", observer="instant")
    >>> found.drift_before > 5, found.drift < 1
    (True, True)
    """
    request = Request.of(
        {**settings, "metric": metric}, [*ViewingKeywords.__annotations__, "metric"]
    )
    if request.settings.criteria.metric == "latent-l2":
        raise IllusionError("a correction is measured in din99 or ciede2000, not latent-l2")
    old, new, degrees = parse_color(as_on), parse_color(on), request.settings.viewing.degrees
    legibility = Legibility(new, 1 if min_contrast is None else min_contrast)
    given = _color_or_file(color)
    file, tokens = given if isinstance(given, Path) else None, None
    if isinstance(given, str):
        form, inks = _form(shape, size, degrees), [given]
    elif given.suffix.lower() not in PICTURE_SUFFIXES:
        form, inks = _form(shape, size, degrees), []
        patterns = [keep] if isinstance(keep, str) else keep
        tokens = Tokens(read_swatch_file(given), (old, new), patterns)
    elif shape:
        raise IllusionError("a logo is its own shape; leave --shape out")
    else:
        logo = read_logo(given)
        form, inks = Form.logo([ink.mask for ink in logo], size, degrees), [i.color for i in logo]
    if (out or keep) and not tokens:
        raise IllusionError("--out and --keep are for a token file; --page writes a page")
    _check_destinations(out, page, [file, Path(shape) if shape and form.masks else None], force)

    plate = form.plate(old, new)
    corrector = _corrector(plate, request, legibility)
    colors = tokens.corrected(corrector, progress) if tokens else corrector([inks], progress)
    observer = corrector.view.observer
    used = Setup.of(request.settings, observer, degrees=form.degrees).of_viewing()
    correction = Correction(
        subject="tokens" if tokens else "logo" if file else "color",
        name=file.name if file else inks[0],
        colors=tuple(colors),
        kept=tokens.kept if tokens else (),
        on=new,
        as_on=old,
        form=form,
        min_contrast=min_contrast,
        estimate=observer.estimate,
        settings={"metric": corrector.view.metric, **used},
    )
    if out and tokens:
        if Path(out).suffix.lower() != tokens.file.path.suffix.lower():
            _log.warning("%s is in the format of %s, whatever it is called.", out, tokens.file.path)
        write_exports({Path(out): tokens.rewritten(colors)}, force, sealed=False)
    if page:
        write_exports({Path(page): correction_page(correction, Size.on_screen(plate))}, force)
    return correction


def _color_or_file(given: PathLike | Sequence[int]) -> str | Path:
    """Text that is a color means that color, even if a file has that name."""
    if isinstance(given, OsPathLike):
        return Path(given)
    is_other = isinstance(given, str) and not is_color(given)
    if is_other and (_FILE_NAME.search(str(given)) or Path(str(given)).is_file()):
        return Path(str(given))
    return parse_color(given)


def _form(shape: PathLike | None, size: float | None, degrees: float | None) -> Form:
    if make := _FORMS.get(str(shape or "patch").lower()):
        return make(size, degrees)
    if not shape or Path(shape).suffix.lower() not in PICTURE_SUFFIXES:
        raise IllusionError(f"a shape is patch, text, or a logo's PNG or SVG file, not {shape}")
    silhouette = np.any([ink.mask for ink in read_logo(Path(shape))], axis=0)
    return Form.logo([silhouette], size, degrees)


def _check_destinations(
    out: PathLike | None, page: PathLike | None, inputs: Sequence[Path | None], force: bool
) -> None:
    if page and Path(page).suffix.lower() not in _PAGES:
        raise IllusionError(f"cannot write a page to {page}; end it in .html")
    if out and Path(out).suffix.lower() in _PAGES:
        raise IllusionError("--out is the token file in its own format; --page writes a page")
    for path in map(Path, filter(None, [out, page])):
        check_destination(path, force, inputs)


def _corrector(plate: Plate, request: Request, legibility: Legibility) -> Corrector:
    view, guide = View(plate, request.observer()(), request.settings.criteria.metric), None
    if view.observer.reads_glances:
        imitation = shipped_imitation()
        guide = replace(view, observer=imitation)
    return Corrector(view, guide, legibility)
