"""`score`: what an observer makes of given palettes, or of a picture."""

import logging
from collections.abc import Mapping, Sequence
from os import PathLike as OsPathLike
from pathlib import Path
from typing import Unpack, overload

from illusionlab.api.keywords import Options, Papers, ScoringKeywords, command
from illusionlab.api.plates import PlateLike, load_plate
from illusionlab.api.request import Request
from illusionlab.errors import IllusionError
from illusionlab.files import PathLike
from illusionlab.inputs.images import PICTURE_SUFFIXES, declared_degrees
from illusionlab.inputs.masks import read_marked
from illusionlab.inputs.tables import read_palettes
from illusionlab.observers.calibrated import CalibratedObserver, Progress
from illusionlab.optimization.space import Space
from illusionlab.optimization.standing import Ranked, standing
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.scores import Failure, Score
from illusionlab.stimuli.angles import DEGREES
from illusionlab.stimuli.palettes import Palette, Palettes
from illusionlab.stimuli.picture import Picture
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.reduction import image_stimulus
from illusionlab.stimuli.slots import Choice

_log = logging.getLogger(__name__)
_FOR_PLATES = "objective", "objective_options", "either_way", "plate_options", "papers"


@overload
def score(
    plate: PlateLike,
    colors: Palette | None = None,
    *,
    palettes: None = None,
    papers: Papers | None = None,
    plate_options: Options | None = None,
    mask: PathLike | None = None,
    size: int | None = None,
    plot: PathLike | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[ScoringKeywords],
) -> Score: ...
@overload
def score(
    plate: PlateLike,
    *,
    palettes: PathLike | Sequence[Palette],
    plate_options: Options | None = None,
    progress: Progress | None = None,
    **settings: Unpack[ScoringKeywords],
) -> list[Score | Failure]: ...
@command
def score(
    plate: PlateLike,
    colors: Palette | None = None,
    *,
    palettes: PathLike | Sequence[Palette] | None = None,
    papers: Papers | None = None,
    plate_options: Options | None = None,
    mask: PathLike | None = None,
    size: int | None = None,
    plot: PathLike | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[ScoringKeywords],
) -> Score | list[Score | Failure]:
    """Measure how far targets drift, in one palette, in many, or in a picture.

    Args:
        plate: As `search` takes it, or the path of a picture.
        colors: A CSS color for each slot.
        palettes: In place of `colors`: many palettes, as a list or a CSV file.
        papers: A swatch file or a list that `colors` were cut from. The score then has a
            `standing` among all that they allow.
        plate_options: The options of the plate's generator.
        mask: For a picture, a second one that marks its targets.
        size: For a picture, the pixels on its shorter side to reduce it to first.
        plot: A chart to write, of each target's raw shift against the timestep.
        force: Let the chart replace a file that is not an unedited export of ours.
        progress: Called with the palettes done and their number.
        settings: Who looks and what counts, as for `search`.

    Returns:
        A Score, whose drift is in DIN99 by default. For `palettes`, a Score or a Failure for each.

    >>> colors = {"patch": "gray", "left": "black", "right": "white"}
    >>> round(score("simultaneous-contrast", colors, observer="surround").drift)
    22
    """
    request = Request.of(settings, ScoringKeywords.__annotations__)
    if palettes is not None and (colors or plot or papers):
        raise IllusionError("a table of palettes goes with no single colors, papers or plot")
    if plot:
        from illusionlab.exports import plots

        plots.check_name(Path(plot), force)
    is_path = isinstance(plate, str | OsPathLike)
    if mask or (is_path and Path(str(plate)).suffix.lower() in PICTURE_SUFFIXES):
        if not (is_path and mask) or colors or palettes is not None:
            raise IllusionError("an image is scored with a --mask of its targets, and no colors")
        for name in _FOR_PLATES:
            if {**request.given, "plate_options": plate_options, "papers": papers}.get(name):
                raise IllusionError(f"{name} is for plates, and does nothing to a picture")
        batch, evaluator = Palettes({}), _of_picture(Path(str(plate)), Path(mask), size, request)
    else:
        if size:
            raise IllusionError("size is for images; a generator takes it as an option")
        loaded = load_plate(plate, plate_options=plate_options, papers=papers)
        batch = _read(loaded, [colors or {}] if palettes is None else palettes)
        if papers is not None:
            _check_cut(loaded, batch.hexes())
        evaluator = evaluator_of(loaded, request)
    outcomes = evaluator.score_all(batch, progress)
    if palettes is not None:
        return outcomes
    scored = evaluator.with_control(succeeded(outcomes[0]))
    if plot:
        traces = evaluator.observer.trace(evaluator.subject.stimuli(batch))
        plots.save(plots.trace(list(scored.targets), traces), Path(plot), force)
    if papers is None:
        return scored
    space = Space(loaded, request.settings.bounds)
    return Ranked(**vars(scored), standing=standing(scored, space, evaluator, progress))


def _check_cut(plate: Plate, colors: Mapping[str, str]) -> None:
    for name, slot in plate.searched.items():
        if isinstance(slot, Choice) and colors[name] not in slot.colors:
            raise IllusionError(
                f"{name}={colors[name]} is not one of the papers; "
                f"the nearest is {slot.nearest(colors[name])}"
            )


def evaluator_of(plate: Plate, request: Request) -> Evaluator:
    plate = plate.at(request.settings.viewing.degrees)
    # The objective first, since its mistakes need not wait for a model to load.
    objective = request.objective(plate)()
    return Evaluator(plate, request.observer()(), objective, request.settings.criteria.metric)


def _of_picture(image: Path, mask: Path, size: int | None, request: Request) -> Evaluator:
    pixels, labels = read_marked(image, mask)
    observer = request.observer()()
    degrees, profile = degrees_of_picture(image, request, observer), observer.profile
    picture = Picture(
        image_stimulus(pixels, labels, degrees, profile.resolution, profile.detailed, size)
    )
    return Evaluator(picture, observer, None, request.settings.criteria.metric)


def degrees_of_picture(path: Path | None, request: Request, observer: CalibratedObserver) -> float:
    """As the user gave them, or else as `render` noted them in the file."""
    degrees = request.settings.viewing.degrees or (declared_degrees(path) if path else None)
    if not degrees and observer.profile.detailed:
        _log.warning(
            "The picture is taken to be %g degrees wide; --degrees says otherwise.", DEGREES
        )
    return degrees or DEGREES


def _read(plate: Plate, palettes: PathLike | Sequence[Palette]) -> Palettes:
    if isinstance(palettes, str | OsPathLike):
        return read_palettes(Path(palettes), plate)
    if not palettes:
        raise IllusionError("there are no palettes to score")
    return plate.palettes(palettes)


def succeeded(outcome: Score | Failure) -> Score:
    if isinstance(outcome, Failure):
        subject = " ".join(outcome.colors.values()) or "the picture"
        raise IllusionError(f"{subject} has no score: {outcome.error}")
    return outcome
