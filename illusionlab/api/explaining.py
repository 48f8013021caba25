"""`explain`: how drift depends on one ground."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from illusionlab.api.defaults import CHROMA
from illusionlab.api.keywords import Options, Papers, ScoringKeywords, command
from illusionlab.api.plates import PlateLike, load_plate
from illusionlab.api.request import Request
from illusionlab.api.scoring import evaluator_of, succeeded
from illusionlab.color import fit_chroma, from_lab, from_lch, to_bytes, to_hex, to_lab
from illusionlab.errors import IllusionError
from illusionlab.exports import plots, words
from illusionlab.exports.batches import Scores
from illusionlab.files import PathLike
from illusionlab.observers.calibrated import Progress
from illusionlab.observers.provenance import Provenance
from illusionlab.scoring.scores import Score
from illusionlab.stimuli.goal import Goal
from illusionlab.stimuli.palettes import Palette
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Choice, Fixed

_LIGHTNESSES, _HUES = (25, 40, 55, 70, 85), tuple(range(0, 360, 30))


@dataclass(frozen=True)
class DriftMap:
    """How drift depends on one ground. Rows are lightnesses, and columns hues.

    A ground from a list has neither, and one row with the most drift first.
    """

    slot: str
    lightnesses: tuple[int, ...]
    hues: tuple[int, ...]
    scores: tuple[tuple[Score, ...], ...] = field(repr=False)
    sentences: tuple[str, ...]
    png: bytes = field(repr=False)

    def _repr_png_(self) -> bytes:
        return self.png


@command
def explain(
    plate: PlateLike,
    colors: Palette,
    out: PathLike | None = None,
    *,
    slot: str | None = None,
    chroma: float = CHROMA,
    papers: Papers | None = None,
    plate_options: Options | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[ScoringKeywords],
) -> DriftMap:
    """Map drift over one ground's hue and lightness. Other colors left out are a matching gray.

    Args:
        plate: As `search` takes it.
        colors: The patch's color, and any others to hold.
        out: A .png, .svg or .pdf to draw the map in.
        slot: The ground to vary. By default the first that is left open.
        chroma: Of that ground, in CIELAB, as far as sRGB allows.
        papers: A swatch file or a list to keep to, as a slot with a list of its own does.
        plate_options, force, progress, settings: As for `score`.

    >>> found = explain("simultaneous-contrast", {"patch": "tan"}, observer="surround")
    >>> found.slot, len(found.scores), len(found.scores[0])
    ('left', 5, 12)
    """
    if out:
        plots.check_name(Path(out), force)
    if not 0 < chroma < 200:
        raise IllusionError(f"chroma must be between 0 and 200, not {chroma:g}")
    loaded = load_plate(plate, plate_options=plate_options, papers=papers, fix=colors)
    request = Request.of(settings, ScoringKeywords.__annotations__)
    request.objective(loaded)  # Refuses a plate with no goal, before its slots are looked at.
    given = {name for name, kind in loaded.slots.items() if isinstance(kind, Fixed)}
    open_slots = [name for name in loaded.settable if name not in given]
    grounds = [loaded.inducers[target] for target in loaded.judged]
    slot = slot or next((name for name in (*grounds, *open_slots) if name in open_slots), None)
    if not slot:
        raise IllusionError("every slot has a color; leave one open, for the map to vary")
    if not given and len(open_slots) > 1:
        held = next(name for name in open_slots if name != slot)
        raise IllusionError(f"give a color to hold, as in {held}=tan, and leave {slot} open")
    loaded.check_settable(slot)
    lightness = to_lab(loaded.shown(loaded.palette(dict.fromkeys(open_slots, "808080"))) / 255)[
        0, 0, 0
    ]
    gray = to_hex(to_bytes(from_lab(np.array([lightness, 0, 0]))))
    grid = np.array([(level, chroma, hue) for level in _LIGHTNESSES for hue in _HUES], dtype=float)
    lists = {name: each for name, each in loaded.slots.items() if isinstance(each, Choice)}
    grays = {name: lists[name].nearest(gray) if name in lists else gray for name in open_slots}
    swept = [*map(to_hex, to_bytes(from_lab(from_lch(fit_chroma(grid)))))]
    if slot in lists:
        # On a ground of its own paper, the patch would not be there.
        patch = loaded.palette(grays | {slot: gray})
        own = to_hex(loaded.shown(patch)[0, loaded.targets.index(loaded.judged[0])])
        swept = [color for color in lists[slot].colors if color != own] or [own]
    palettes = loaded.palettes([{**grays, slot: color} for color in swept])
    target, goal = _moved_by(slot, loaded)
    evaluator = evaluator_of(replace(loaded, goal=goal, more_goals=()), request)
    provenance = Provenance.of(
        evaluator.observer, request.settings.viewing.degrees or loaded.width_in_degrees
    )
    scores = [
        replace(succeeded(outcome), provenance=provenance)
        for outcome in evaluator.score_all(palettes, progress)
    ]
    sentences = tuple(
        f"{label} drift, {found.drift:.1f}{words.between(found)}, "
        f"with {slot}={found.colors[slot]}. For {target}: {words.explain(found)[target]}"
        for label, pick in (("Most", max), ("Least", min))
        for found in [pick(scores, key=lambda score: score.drift)]
    )
    if slot in lists:
        axes: tuple[tuple[int, ...], tuple[int, ...]] = (), ()
        rows: tuple[tuple[Score, ...], ...] = (tuple(sorted(scores, key=lambda s: -s.drift)),)
        figure = plots.drift_bars(rows[0], slot, target)
    else:
        axes = _LIGHTNESSES, _HUES
        rows = tuple(tuple(scores[i : i + len(_HUES)]) for i in range(0, len(scores), len(_HUES)))
        figure = plots.drift_map(rows, *axes, slot, target)
    plots.sign(figure, Scores(scores, (), 1).credit())
    if out:
        plots.save(figure, Path(out), force)
    return DriftMap(slot, *axes, rows, sentences, plots.encode(figure))


def _moved_by(slot: str, plate: Plate) -> tuple[str, Goal]:
    """The target that this slot colors or surrounds, and the part of a goal that measures it."""
    paints = plate.target_paints
    moved = [name for name in plate.judged if slot in (plate.inducers[name], paints[name])]
    target = (moved or plate.judged)[0]
    goal = next(each for each in plate.goals if target in each.targets)
    still = [name for name in goal.targets if name not in moved]
    if moved and still:
        # Two targets that stay on like grounds would be the nearest pair, whatever this slot is.
        goal = replace(goal, targets=tuple(n for n in goal.targets if n in (target, still[0])))
    return target, goal
