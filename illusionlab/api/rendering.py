"""`render`: a plate as a file, without a model."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

from illusionlab.api import exhibits
from illusionlab.api.defaults import PAPER, RANK
from illusionlab.api.keywords import Papers, command
from illusionlab.api.plates import PlateLike
from illusionlab.color import Bytes
from illusionlab.errors import IllusionError, unknown
from illusionlab.exports import png, swatches
from illusionlab.exports.card import Card, View
from illusionlab.exports.pages import exhibition
from illusionlab.exports.seals import check_destination, write_exports
from illusionlab.exports.sharing import shareable
from illusionlab.exports.svg import svg
from illusionlab.files import FORMAT, PathLike, encode_record
from illusionlab.optimization.records import SearchRecord
from illusionlab.optimization.results import Result
from illusionlab.stimuli.palettes import Palette

_log = logging.getLogger(__name__)
SUFFIXES = ".png", ".svg", ".pdf", ".html", ".gif", ".css", ".gpl", ".ase"
_USED_BY = {
    "width": (".png", ".gif"),
    "height": (".png", ".gif"),
    "view": (".png", ".svg"),
    "paper": (".pdf",),
}


@command
def render(
    plate: PlateLike | Result,
    colors: Palette | None = None,
    out: PathLike | None = None,
    *,
    plate_options: Mapping[str, Any] | None = None,
    papers: Papers | None = None,
    rank: int = RANK,
    view: View | None = None,
    width: int | None = None,
    height: int | None = None,
    masks: bool = False,
    marks: bool = True,
    paper: str = PAPER,
    force: bool = False,
) -> Card:
    """Draw a plate in these colors, or in a found palette: a run's, or one that ships with it.

    Args:
        plate: As `search` takes it, or a run: its folder or its Result.
        colors: A CSS color for each slot. With a run, only for those to change.
        out: The file to write, whose suffix picks the format. Without one, nothing is written.
        plate_options: The options of the plate's generator.
        papers: As for `search`. With them, a derived color that was cut from one can be given.
        rank: Which of the found palettes, from 1.
        view: For a PNG or SVG: plate, revealed, scene or scene-revealed. By default the scene,
            if there is one and `masks` is off, and otherwise the plate.
        width, height: In pixels, for a PNG or GIF.
        masks: With a PNG, also write its target mask and a record. It then has no marks.
        marks: Letter the targets, if the plate marks them.
        paper: For a PDF: a4 or letter.
        force: Replace a file that is not an unedited export of ours.

    Returns:
        The plate in its colors, which shows itself in a notebook.

    >>> colors = {"patch": "gray", "left": "navy", "right": "gold"}
    >>> render("simultaneous-contrast", colors, "plate.svg").shown
    {'left': '#808080', 'right': '#808080'}
    """
    exhibit = exhibits.of_source(plate, colors or {}, plate_options, papers, rank)
    if view is not None and view not in get_args(View):
        raise unknown("view", view, get_args(View))
    card = exhibit.card(1 if colors else rank)
    if card.plate.marks and (masks or not marks):
        card = replace(card, plate=replace(card.plate, marks=()))
    if card.objection:
        _log.warning("This is only the closest try. %s", card.objection)
    if out is None:
        return card
    path = Path(out)
    if masks and path.suffix.lower() != ".png":
        raise IllusionError("masks go with a .png")
    if masks and not card.plate.targets:
        raise IllusionError(f"{card.plate.name} has no target, and so no mask")
    asked = {
        "width": width,
        "height": height,
        "view": view,
        "paper": paper.lower() != PAPER,
    }
    for name, suffixes in _USED_BY.items():
        if asked[name] and path.suffix.lower() not in suffixes:
            _log.warning("--%s changes only %s files.", name, " and ".join(suffixes))
    check_destination(path, force, [papers, *(plate_options or {}).values()])
    # A stimulus is what was scored, which a scene never is.
    view = view or ("plate" if masks else card.showy_view)
    files: dict[Path, str | bytes] = {}
    match path.suffix.lower():
        case ".png":
            files = _png_files(path, card, view, width, height, masks, plate_options)
        case ".svg":
            title = card.plate.description or card.plate.name
            files[path] = svg(card.artwork(view, marked=True), title)
        case ".gif":
            files[path] = png.gif(*card.showpiece(), width, height)
        case ".pdf":
            from illusionlab.api.estimates import with_estimate
            from illusionlab.exports.worksheet import worksheet

            files[path] = worksheet([with_estimate(card)], paper)
        case ".html":
            files[path] = exhibition(card.plate.name, [replace(exhibit, cards=[card])])
        case ".css" | ".gpl" | ".ase" as suffix:
            files[path] = getattr(swatches, suffix[1:])(card)
        case _:
            raise IllusionError(f"cannot tell the format of {path}; end it in {' '.join(SUFFIXES)}")
    write_exports(files, force)
    return card


def _png_files(
    path: Path,
    card: Card,
    view: View,
    width: int | None,
    height: int | None,
    masks: bool,
    options: Mapping[str, Any] | None,
) -> dict[Path, str | bytes]:
    targets = card.plate.targets if masks else ()
    pixels, mask = png.draw(card.artwork(view, marked=True), width, height, targets)
    record = {
        "format": FORMAT,
        "illusionlab": version("illusionlab"),
        "plate": card.plate.name,
        "plate_options": shareable({"options": options})["options"]
        or card.provenance.get("plate_options")
        or {},
        "view": view,
        "degrees": _degrees_of(pixels, card, view),
        "colors": card.colors,
        "shown": card.shown,
    }
    files: dict[Path, str | bytes] = {path: png.encode(pixels, record)}
    if masks:
        files[path.with_name(f"{path.stem}-mask.png")] = png.encode(mask)
        record |= {"size": pixels.shape[1::-1], "mask_levels": png.mask_levels(targets)}
        record |= {"found": not card.objection, "objection": card.objection} if card.score else {}
        record |= {"score": card.score and card.score.to_json(), "settings": dict(card.provenance)}
        if card.score and card.provenance:
            made = SearchRecord.from_json(card.provenance).provenance(card.plate)
            record["provenance"] = made.to_json()
        files[path.with_name(f"{path.stem}-record.json")] = encode_record(record)
    return files


def _degrees_of(pixels: Bytes, card: Card, view: View) -> float:
    """Of the whole picture, which may have a margin beside the plate."""
    height, width, _ = pixels.shape
    margin = max(1, width / (height * card.artwork(view).aspect + 1))
    return round(card.plate.width_in_degrees * margin, 3)
