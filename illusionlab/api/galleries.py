"""`gallery`: many plates on one page or one worksheet."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from illusionlab.api import exhibits
from illusionlab.api.defaults import DIFFERENT, GALLERY, PAPER
from illusionlab.api.keywords import command
from illusionlab.api.plates import PlateLike, load_plate
from illusionlab.errors import IllusionError, check_range
from illusionlab.exports.exhibit import Exhibit
from illusionlab.exports.pages import exhibition
from illusionlab.exports.seals import check_destination, write_exports
from illusionlab.extensions.registry import Registry
from illusionlab.files import PathLike
from illusionlab.inputs import collection
from illusionlab.optimization.results import Result

_log = logging.getLogger(__name__)
_ALL = "all"
_RANKED = re.compile(rf"(.+):(\d+|{_ALL})")
Source: TypeAlias = PlateLike | Result


@command
def gallery(
    plates: Source | Sequence[Source] = (),
    out: PathLike = GALLERY,
    *,
    rank: int | str = 1,
    different: float = DIFFERENT,
    paper: str = PAPER,
    force: bool = False,
) -> Path:
    """One page (.html) or a worksheet (.pdf) of these plates and runs, or of every plate.

    Args:
        plates: Each as `render` takes it, or with a rank of its own as in "snake:3", or a
            collection that the studio saved.
        out: The file to write.
        rank: Which of each one's palettes, from 1, or "all".
        different: For a PDF: the share of its plates whose targets really differ. Some are
            repainted for that.
        paper: For a PDF: a4 or letter.
        force: Replace a file that is not an unedited export of ours.

    >>> gallery(["snake", "bezold:2"], "two.html").name
    'two.html'
    """
    path = Path(out)
    if path.suffix.lower() not in (".html", ".pdf"):
        raise IllusionError(f"cannot tell the format of {path}; end it in .html or .pdf")
    check_range("different", different, 0, 1)
    if different not in (0, DIFFERENT) and path.suffix.lower() != ".pdf":
        raise IllusionError("different is for a worksheet; end the file's name in .pdf")
    check_destination(path, force)
    named = plates if isinstance(plates, Sequence) and not isinstance(plates, str) else [plates]
    wanted = _rank(rank)
    shown, problems = [each for source in named for each in _named(source, wanted)], []
    for name in () if named else Registry().entries["plate"]:
        try:
            exhibit = _palettes_of(exhibits.registered(name))
            shown.append(exhibit.showing(wanted and min(wanted, len(exhibit.cards))))
        except IllusionError as error:  # One plugin's broken plate must not cost the others.
            _log.warning("%s is left out: %s", name, error)
            _log.debug("This is where.", exc_info=True)
            # The error may name folders, which the page must not.
            problems.append(f"{name} is left out, since it could not be loaded.")
    if path.suffix.lower() == ".pdf":
        from illusionlab.api.estimates import with_estimate
        from illusionlab.exports.decoys import with_decoys
        from illusionlab.exports.worksheet import worksheet

        cards = [with_estimate(card) for exhibit in shown for card in exhibit.cards]
        write_exports({path: worksheet(with_decoys(cards, different), paper)}, force)
    else:
        page = exhibition("A gallery of color illusions", shown, True, problems)
        write_exports({path: page}, force)
    return path


def _rank(given: int | str) -> int | None:
    """None stands for all."""
    if str(given).lower() == _ALL:
        return None
    if not (str(given).isdecimal() and int(given)):
        raise IllusionError(f"rank must be a whole number from 1, or {_ALL}, not {given}")
    return int(given)


def _named(source: Source, rank: int | None) -> list[Exhibit]:
    if isinstance(source, str | Path) and Path(source).suffix.lower() == collection.SUFFIX:
        return [*_collected(Path(source))]
    if isinstance(source, str) and (own := _RANKED.fullmatch(source)) and not Path(source).exists():
        source, rank = own[1], _rank(own[2])
    return [_palettes_of(source).showing(rank)]


def _palettes_of(source: Source) -> Exhibit:
    if result := exhibits.as_result(source):
        exhibit = exhibits.of_result(result)
        if objection := exhibit.cards[0].objection:
            _log.warning("%s has only its closest try. %s", result.plate.name, objection)
        return exhibit
    assert not isinstance(source, Result)
    plate = load_plate(source)
    if found := exhibits.shipped(plate):
        return found
    if plate.goals and plate.searched and not plate.examples:
        _log.warning("%s has arbitrary colors. Search it, and name the run.", plate.name)
    return exhibits.unsearched(plate)


def _collected(path: Path) -> Iterator[Exhibit]:
    for number, pick in enumerate(collection.read_collection(path), start=1):
        try:
            yield _picked(pick)
        except IllusionError as error:
            raise IllusionError(f"{path}, palette {number}: {error}") from error


def _picked(pick: collection.Pick) -> Exhibit:
    """With its score, if it is a palette that was found."""
    exhibit = exhibits.of_source(pick.plate, pick.colors, pick.plate_options, pick.papers)
    card = exhibit.cards[0]
    run = exhibits.as_result(pick.plate)
    found = _palettes_of(run) if run else exhibits.shipped(card.plate) or exhibit
    if same := [each for each in found.cards if each.score and each.colors == card.colors]:
        return replace(found, cards=same[:1], foil=None)
    return replace(exhibit, cards=[card], foil=None)
