"""`score` and `explain`: what an observer makes of given palettes or of a picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike as OsPathLike
from pathlib import Path
from typing import Any, overload

import numpy as np

from illusionlab.api.plates import PlateLike, load_plate
from illusionlab.color import fit_chroma, from_lab, from_lch, to_bytes, to_hex, to_lab
from illusionlab.errors import IllusionError
from illusionlab.exports import words
from illusionlab.extensions.registry import Registry
from illusionlab.files import PathLike, explaining_os_errors
from illusionlab.inputs.images import PICTURE_SUFFIXES
from illusionlab.inputs.tables import read_palettes
from illusionlab.observers.calibrated import Progress
from illusionlab.optimization.results import Failure, Score
from illusionlab.optimization.settings import Scoring, build
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.picture import Picture
from illusionlab.stimuli.palettes import Palette, Palettes
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Fixed

_LIGHTNESSES, _HUES = (25, 40, 55, 70, 85), tuple(range(0, 360, 30))


@overload
def score(
    plate: PlateLike, colors: Palette | None = None, *, palettes: None = None, **options: Any
) -> Score: ...
@overload
def score(
    plate: PlateLike, *, palettes: PathLike | Sequence[Palette], **options: Any
) -> list[Score | Failure]: ...
@explaining_os_errors()
def score(
    plate: PlateLike,
    colors: Palette | None = None,
    *,
    palettes: PathLike | Sequence[Palette] | None = None,
    plate_options: Mapping[str, Any] | None = None,
    mask: PathLike | None = None,
    size: int | None = None,
    plot: PathLike | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> Score | list[Score | Failure]:
    """Score one palette, many (a list or a CSV file), or an image with its target `mask`.

    `plot` names a picture to write, of each target's drift against the timestep.
    """
    scoring, registry = build(Scoring, settings), Registry()
    if palettes is not None and (colors or plot):
        raise IllusionError("a table of palettes goes with neither single colors nor a plot")
    if plot:
        from illusionlab.exports import plots

        plots.check_name(Path(plot), force)
    if not isinstance(plate, Plate) and (mask or Path(plate).suffix.lower() in PICTURE_SUFFIXES):
        if not mask or colors or palettes is not None:
            raise IllusionError("an image is scored with a --mask of its targets, and no colors")
        for name in ("objective", "objective_options", "either_way", "plate_options"):
            if (settings | {"plate_options": plate_options}).get(name):
                raise IllusionError(f"{name} is for plates, and does nothing to a picture")
        picture = Picture(Path(plate), Path(mask), size, scoring, registry)
        scored, viewer, stimuli = picture.score(), picture.viewer, [picture.stimulus]
    else:
        if size:
            raise IllusionError("size is for images; a generator takes it as an option")
        loaded = load_plate(plate, plate_options=plate_options)
        batch = _read(loaded, [colors or {}] if palettes is None else palettes)
        evaluator = Evaluator(loaded, scoring, registry)
        outcomes = _score_all(evaluator, batch, progress)
        if palettes is not None:
            return outcomes
        scored = evaluator.with_control(_succeeded(outcomes[0]))
        viewer, stimuli = evaluator.viewer, evaluator.stimuli(batch)
    if plot:
        plots.save(
            plots.trace(list(scored.targets), viewer.observer.trace(stimuli)), Path(plot), force
        )
    return scored


def _read(plate: Plate, palettes: PathLike | Sequence[Palette]) -> Palettes:
    if isinstance(palettes, str | OsPathLike):
        return read_palettes(Path(palettes), plate)
    if not palettes:
        raise IllusionError("there are no palettes to score")
    return plate.palettes(palettes)


def _score_all(
    evaluator: Evaluator, palettes: Palettes, progress: Progress | None
) -> list[Score | Failure]:
    count, outcomes = palettes.count, list[Score | Failure]()
    chunk = evaluator.capacity if evaluator.viewer.profile.stepped else 1024
    for start in range(0, count, chunk):
        outcomes += evaluator.score(palettes.take(slice(start, start + chunk)))
        if progress:
            progress(len(outcomes), count)
    return outcomes


def _succeeded(outcome: Score | Failure) -> Score:
    if isinstance(outcome, Failure):
        raise IllusionError(f"{' '.join(outcome.colors.values())} has no score: {outcome.error}")
    return outcome


@dataclass(frozen=True)
class DriftMap:
    """How drift depends on one ground. Rows are lightnesses, and columns hues."""

    slot: str
    lightnesses: tuple[int, ...]
    hues: tuple[int, ...]
    scores: tuple[tuple[Score, ...], ...] = field(repr=False)
    sentences: tuple[str, ...]
    png: bytes = field(repr=False)

    def _repr_png_(self) -> bytes:
        return self.png


@explaining_os_errors()
def explain(
    plate: PlateLike,
    colors: Palette,
    out: PathLike | None = None,
    *,
    slot: str | None = None,
    chroma: float = 40,
    plate_options: Mapping[str, Any] | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> DriftMap:
    """Map drift over one ground's hue and lightness. Other colors left out are a matching gray."""
    from illusionlab.exports import plots

    if out:
        plots.check_name(Path(out), force)
    if not 0 < chroma < 200:
        raise IllusionError(f"chroma must be between 0 and 200, not {chroma:g}")
    loaded = load_plate(plate, plate_options=plate_options, fix=colors)
    given = {name for name, kind in loaded.slots.items() if isinstance(kind, Fixed)}
    open_slots = [name for name in loaded.settable if name not in given]
    grounds = [loaded.inducers[target] for target in loaded.goal.targets]
    slot = slot or next((name for name in (*grounds, *open_slots) if name in open_slots), None)
    if not (slot and given):
        raise IllusionError("give the patch's color, as in patch=tan, and leave a ground open")
    loaded.check_settable(slot)
    lightness = to_lab(loaded.shown(loaded.palette(dict.fromkeys(open_slots, "808080"))) / 255)[
        0, 0, 0
    ]
    gray = to_hex(to_bytes(from_lab(np.array([lightness, 0, 0]))))
    grid = np.array([(level, chroma, hue) for level in _LIGHTNESSES for hue in _HUES], dtype=float)
    swept = map(to_hex, to_bytes(from_lab(from_lch(fit_chroma(grid)))))
    palettes = loaded.palettes(
        [{**dict.fromkeys(open_slots, gray), slot: color} for color in swept]
    )
    evaluator = Evaluator(loaded, build(Scoring, settings), Registry())
    scores = [_succeeded(outcome) for outcome in _score_all(evaluator, palettes, progress)]
    target = next(
        (t for t in loaded.goal.targets if loaded.inducers[t] == slot), loaded.goal.targets[0]
    )
    sentences = tuple(
        f"{label} drift, {found.drift:.1f}, with {slot}={found.colors[slot]}. "
        f"{words.explain(found)[target]}"
        for label, pick in (("Most", max), ("Least", min))
        for found in [pick(scores, key=lambda score: score.drift)]
    )
    rows = tuple(tuple(scores[i : i + len(_HUES)]) for i in range(0, len(scores), len(_HUES)))
    figure = plots.drift_map(rows, _LIGHTNESSES, _HUES, slot, target)
    if out:
        plots.save(figure, Path(out), force)
    return DriftMap(slot, _LIGHTNESSES, _HUES, rows, sentences, plots.encode(figure))
