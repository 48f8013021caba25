"""`render` and `gallery`: plates as files, without a model."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

from illusionlab.api import exhibits
from illusionlab.api.defaults import GALLERY, PAPER, RANK, VIEW
from illusionlab.api.keywords import command
from illusionlab.api.plates import PlateLike, load_plate
from illusionlab.color import Bytes
from illusionlab.errors import IllusionError, unknown
from illusionlab.exports import png, swatches
from illusionlab.exports.card import Card, View
from illusionlab.exports.exhibit import Exhibit
from illusionlab.exports.pages import exhibition
from illusionlab.exports.seals import check_destination, write_exports
from illusionlab.exports.sharing import shareable
from illusionlab.exports.svg import svg
from illusionlab.extensions.registry import Registry
from illusionlab.files import FORMAT, PathLike, encode_record
from illusionlab.optimization.folder import RUN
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


def _as_result(source: PlateLike | Result) -> Result | None:
    is_run = isinstance(source, str | Path) and (Path(source) / RUN).is_file()
    return exhibits.presentable(source) if is_run or isinstance(source, Result) else None


@command
def render(
    plate: PlateLike | Result,
    colors: Palette | None = None,
    out: PathLike | None = None,
    *,
    plate_options: Mapping[str, Any] | None = None,
    rank: int = RANK,
    view: View = VIEW,
    width: int | None = None,
    height: int | None = None,
    masks: bool = False,
    paper: str = PAPER,
    force: bool = False,
) -> Card:
    """Draw a plate in these colors, or in a found palette: a run's, or one that ships with it.

    Args:
        plate: As `search` takes it, or a run: its folder or its Result.
        colors: A CSS color for each slot. With a run, only for those to change.
        out: The file to write, whose suffix picks the format. Without one, nothing is written.
        plate_options: The options of the plate's generator.
        rank: Which of the found palettes, from 1.
        view: For a PNG or SVG: plate, revealed, scene or scene-revealed.
        width, height: In pixels, for a PNG or GIF.
        masks: With a PNG, also write its target mask and a record.
        paper: For a PDF: a4 or letter.
        force: Replace a file that is not an unedited export of ours.

    Returns:
        The plate in its colors, which shows itself in a notebook.

    >>> colors = {"patch": "gray", "left": "navy", "right": "gold"}
    >>> render("simultaneous-contrast", colors, "plate.svg").shown
    {'left': '#808080', 'right': '#808080'}
    """
    exhibit = _exhibit(plate, colors or {}, plate_options)
    if not 1 <= rank <= len(exhibit.cards):
        raise IllusionError(
            f"rank must be from 1 to {len(exhibit.cards)}, the number of palettes, not {rank}"
        )
    if view not in get_args(View):
        raise unknown("view", view, get_args(View))
    card = exhibit.cards[rank - 1]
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
        "view": view != VIEW,
        "paper": paper.lower() != PAPER,
    }
    for name, suffixes in _USED_BY.items():
        if asked[name] and path.suffix.lower() not in suffixes:
            _log.warning("--%s changes only %s files.", name, " and ".join(suffixes))
    check_destination(path, force)
    files: dict[Path, str | bytes] = {}
    match path.suffix.lower():
        case ".png":
            files = _png_files(path, card, view, width, height, masks, plate_options)
        case ".svg":
            files[path] = svg(card.artwork(view), card.plate.description or card.plate.name)
        case ".gif":
            files[path] = png.gif(*card.showpiece(), width, height)
        case ".pdf":
            files[path] = _worksheet([card], paper)
        case ".html":
            files[path] = exhibition(card.plate.name, [replace(exhibit, cards=[card])])
        case ".css" | ".gpl" | ".ase" as suffix:
            files[path] = getattr(swatches, suffix[1:])(card)
        case _:
            raise IllusionError(f"cannot tell the format of {path}; end it in {' '.join(SUFFIXES)}")
    write_exports(files, force)
    return card


def _exhibit(
    source: PlateLike | Result, colors: Palette, options: Mapping[str, Any] | None
) -> Exhibit:
    if result := _as_result(source):
        if options:
            raise IllusionError("a run's plate takes no options")
        if not colors:
            return exhibits.of_result(result)
        colors = {n: c for n, c in result.best.colors.items() if n in result.plate.settable} | {
            **colors
        }
        plate = result.plate
    else:
        assert not isinstance(source, Result)
        plate = load_plate(source, plate_options=options)
    if not colors and (found := exhibits.shipped(plate)):
        return found
    if not colors and plate.examples:
        return exhibits.unsearched(plate)
    return exhibits.exhibit_of(plate, [Card.of(plate, colors)])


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
    pixels, mask = png.draw(card.artwork(view), width, height, targets)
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
        files[path.with_name(f"{path.stem}-record.json")] = encode_record(record)
    return files


def _degrees_of(pixels: Bytes, card: Card, view: View) -> float:
    """Of the whole picture, which may have a margin beside the plate."""
    height, width, _ = pixels.shape
    margin = max(1, width / (height * card.artwork(view).aspect + 1))
    return round(card.plate.width_in_degrees * margin, 3)


def _worksheet(cards: Sequence[Card], paper: str) -> bytes:
    from illusionlab.exports.worksheet import worksheet

    return worksheet(cards, paper)


@command
def gallery(
    plates: PlateLike | Result | Sequence[PlateLike | Result] = (),
    out: PathLike = GALLERY,
    *,
    paper: str = PAPER,
    force: bool = False,
) -> Path:
    """One page (.html) or a worksheet (.pdf) of these plates and runs, or of every plate.

    Args:
        plates: Each as `render` takes it.
        out: The file to write.
        paper: For a PDF: a4 or letter.
        force: Replace a file that is not an unedited export of ours.

    >>> gallery(["snake", "bezold"], "two.html").name
    'two.html'
    """
    path = Path(out)
    if path.suffix.lower() not in (".html", ".pdf"):
        raise IllusionError(f"cannot tell the format of {path}; end it in .html or .pdf")
    check_destination(path, force)
    named = plates if isinstance(plates, Sequence) and not isinstance(plates, str) else [plates]
    shown, problems = [_in_gallery(source) for source in named], []
    for name in () if named else Registry().entries["plate"]:
        try:
            shown.append(_in_gallery(load_plate(name)))  # Never a run's folder of that name.
        except IllusionError as error:  # One plugin's broken plate must not cost the others.
            _log.warning("%s is left out: %s", name, error)
            _log.debug("This is where.", exc_info=True)
            # The error may name folders, which the page must not.
            problems.append(f"{name} is left out, since it could not be loaded.")
    if path.suffix.lower() == ".pdf":
        write_exports({path: _worksheet([exhibit.cards[0] for exhibit in shown], paper)}, force)
    else:
        page = exhibition("A gallery of color illusions", shown, True, problems)
        write_exports({path: page}, force)
    return path


def _in_gallery(source: PlateLike | Result) -> Exhibit:
    if result := _as_result(source):
        exhibit = exhibits.of_result(result)
        if objection := exhibit.cards[0].objection:
            _log.warning("%s has only its closest try. %s", result.plate.name, objection)
        return replace(exhibit, cards=exhibit.cards[:2])
    assert not isinstance(source, Result)
    plate = load_plate(source)
    exhibit = exhibits.shipped(plate) or exhibits.unsearched(plate)
    return replace(exhibit, cards=exhibit.cards[:1])
