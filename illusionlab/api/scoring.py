"""`score`: what observers make of palettes, pictures and runs, one by one or in sweeps."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack, overload

from illusionlab.api.batches.jury import Jury
from illusionlab.api.batches.sources import PictureLike, Source, read_sources
from illusionlab.api.batches.subjects import Order, Tally
from illusionlab.api.keywords import JuryKeywords, ObserverLike, Options, Papers, command
from illusionlab.api.plates import PlateLike
from illusionlab.api.request import Request
from illusionlab.errors import IllusionError
from illusionlab.exports.batches import TABLE_SUFFIXES, Scores
from illusionlab.exports.messages import without_folders
from illusionlab.exports.seals import check_destination, write_exports
from illusionlab.files import PathLike
from illusionlab.inputs.conditions import Sweep, Table
from illusionlab.inputs.tables import column_key
from illusionlab.observers.calibrated import Progress
from illusionlab.optimization.space import Space
from illusionlab.optimization.standing import Ranked, standing
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.scores import Failure, Score
from illusionlab.stimuli.palettes import Palette, Palettes
from illusionlab.stimuli.plate import Plate

_log = logging.getLogger(__name__)
_MOST_NOTICES = 3


@overload
def score(  # type: ignore[overload-overlap]
    plate: PlateLike | PictureLike,
    colors: Palette | None = None,
    *,
    observer: ObserverLike | None = None,
    papers: Papers | None = None,
    plate_options: Options | None = None,
    mask: PictureLike | None = None,
    size: int | None = None,
    linear: bool | None = None,
    out: PathLike | None = None,
    plot: PathLike | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[JuryKeywords],
) -> Score: ...
@overload
def score(
    plate: Source | Sequence[Source], colors: Palette | None = None, **keywords: Any
) -> Scores: ...
@command  # type: ignore[misc]
def score(
    plate: Source | Sequence[Source],
    colors: Palette | None = None,
    *,
    palettes: Table | None = None,
    sweep: Sweep | None = None,
    observer: ObserverLike | Sequence[ObserverLike] | None = None,
    papers: Papers | None = None,
    plate_options: Options | None = None,
    mask: PictureLike | Sequence[PictureLike] | None = None,
    size: int | None = None,
    linear: bool | None = None,
    out: PathLike | None = None,
    plot: PathLike | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[JuryKeywords],
) -> Score | Scores:
    """Measure how far targets drift: in palettes, pictures or runs, one or many.

    Args:
        plate: A plate as `search` takes it; a run; a picture, as a file, an array or a stimulus
            of stimupy's; a folder or a table of pictures; or a list of any of these.
        colors: A CSS color for each slot.
        palettes: Many palettes, as a CSV file or a list of dictionaries. A column may also hold an
            option, a viewing size, or something of your own.
        sweep: The values to try of each option, slot or viewing size, such as {"degrees": [2, 8]}.
        observer: Who looks, as for `search`, or a list of several.
        papers: A swatch file or a list that `colors` were cut from. The score then has a
            `standing` among all that they allow.
        plate_options: The options of the plate's generator.
        mask: Marks a picture's targets. For many: one for all, a folder, or a list. By default a
            stimulus's own, or the one beside the picture that is named for it.
        size: For a picture, the pixels on its shorter side to reduce it to first.
        linear: Whether an array holds linear light, or else sRGB. By default gray fractions do.
        out: A .csv or .json file to write the scores to.
        plot: A chart to write. Of one score: each target's raw shift against the timestep. Of
            many: drift against what was varied.
        force: Replace files that are not unedited exports of ours.
        progress: Called with the scores done and their number.
        settings: How they look and what counts, as for `search`.

    Returns:
        A Score, whose drift is in DIN99 by default. For a list, a folder, a run, a table or a
        sweep, a list with a Score or a Failure for each, which also has `rows` and `chart`.

    >>> colors = {"patch": "gray", "left": "black", "right": "white"}
    >>> round(score("simultaneous-contrast", colors, observer="surround").drift)
    22
    >>> swept = score("simultaneous-contrast", colors, sweep={"size": [16, 32]}, observer="none")
    >>> [(row["size"], row["drift"]) for row in swept.rows()]
    [(16, 0.0), (32, 0.0)]
    """
    given = plate if isinstance(plate, list | tuple) else [plate]
    _check_destinations(out, plot, force, [*given, mask, *(plate_options or {}).values()])
    order = Order(
        jury=Jury.of({**settings, "observer": observer}, [*map(column_key, sweep or {})]),
        colors=colors or {},
        palettes=palettes,
        sweep=sweep or {},
        plate_options=plate_options or {},
        papers=papers,
        size=size,
        linear=linear,
        many=palettes is not None or bool(sweep) or isinstance(observer, list | tuple),
    )
    sources = read_sources(plate, mask, order)
    if sources.many and papers is not None:
        raise IllusionError("papers rank one palette, for one observer")
    tally = Tally(sum(subject.count for subject in sources.subjects), progress)
    scorer = tally if sources.many else partial(_in_full, order, plot, force, progress)
    scores = Scores(
        _shareable([each for subject in sources.subjects for each in subject.score(scorer)]),
        [name for subject in sources.subjects for name in subject.varied],
        len(order.jury.requests),
    )
    _report(scores, palettes is None)
    if out:
        write_exports({Path(out): scores.encode(Path(out).suffix.lower())}, force)
    if not sources.many:
        return succeeded(scores[0])
    if plot:
        from illusionlab.exports import plots

        plots.save(scores.chart(), Path(plot), force)
    return scores


def _check_destinations(
    out: PathLike | None, plot: PathLike | None, force: bool, inputs: Sequence[object]
) -> None:
    if out:
        if Path(out).suffix.lower() not in TABLE_SUFFIXES:
            raise IllusionError(f"cannot tell the format of {out}; end it in .csv or .json")
        check_destination(Path(out), force)
    if plot:
        from illusionlab.exports import plots

        plots.check_name(Path(plot), force, inputs)


def _in_full(
    order: Order,
    plot: PathLike | None,
    force: bool,
    progress: Progress | None,
    evaluator: Evaluator,
    palette: Palettes,
) -> list[Score | Failure]:
    """One score, with what would cost too much for many: its control, trace and standing."""
    scored = evaluator.with_control(succeeded(evaluator.score_all(palette, progress)[0]))
    if plot:
        from illusionlab.exports import plots

        traces = evaluator.observer.trace(evaluator.subject.stimuli(palette))
        plots.save(plots.trace(list(scored.targets), traces), Path(plot), force)
    if order.papers is None or not isinstance(evaluator.subject, Plate):
        return [scored]
    space = Space(evaluator.subject, order.jury.requests[0].settings.bounds)
    return [Ranked(**vars(scored), standing=standing(scored, space, evaluator, progress))]


def _shareable(outcomes: Sequence[Score | Failure]) -> Iterator[Score | Failure]:
    """An error names no folder. What no observer saw still says which model was asked."""
    asked = {
        s.provenance.observer: s.provenance
        for s in outcomes
        if isinstance(s, Score) and s.provenance
    }
    for each in outcomes:
        if isinstance(each, Failure) and (own := each.provenance):
            known = replace(asked.get(own.observer, own), degrees=own.degrees)
            each = replace(each, error=without_folders(each.error), provenance=known)
        yield each


def _report(scores: Scores, needs_one: bool) -> None:
    """Says what failed, and what was rounded."""
    errors = [each.error for each in scores if isinstance(each, Failure)]
    if needs_one and len(errors) == len(scores):
        raise IllusionError(errors[0])
    if errors:
        _log.warning("%d of %d have no score. The first: %s", len(errors), len(scores), errors[0])
    rounded = [*dict.fromkeys(each.rounded for each in scores if each.rounded)]
    for sentence in rounded[:_MOST_NOTICES]:
        _log.warning("%s", sentence)
    if more := len(rounded[_MOST_NOTICES:]):
        _log.warning("%d more sizes were rounded to pixels; see each result's `rounded`.", more)


def evaluator_of(plate: Plate, request: Request) -> Evaluator:
    plate = plate.at(request.settings.viewing.degrees)
    # The objective first, since its mistakes need not wait for a model to load.
    objective = request.objective(plate)()
    return Evaluator(plate, request.observer()(), objective, request.settings.criteria.metric)


def succeeded(outcome: Score | Failure) -> Score:
    if isinstance(outcome, Failure):
        subject = " ".join(outcome.colors.values()) or "the picture"
        raise IllusionError(f"{subject} has no score: {outcome.error}")
    return outcome
