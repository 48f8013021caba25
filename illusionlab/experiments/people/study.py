"""A page that shows a run's palettes and their controls to a person, and takes color matches."""

from dataclasses import replace
from typing import Any

from illusionlab.color import to_hex
from illusionlab.errors import IllusionError
from illusionlab.exports.artwork import Artwork
from illusionlab.exports.card import Card
from illusionlab.exports.pages import page
from illusionlab.exports.size import Size
from illusionlab.exports.svg import svg
from illusionlab.files import FORMAT
from illusionlab.optimization.results import Result
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.shapes import Rect, Shape
from illusionlab.stimuli.slots import Choice
from illusionlab.stimuli.stimulus import square_panel

GRAY = "#777777"
"""Halfway up in lightness."""
_WEAK = 2
_MAX_CELL = 32_000
"""What a spreadsheet keeps of one cell."""


def palettes_of(result: Result) -> list[tuple[str, Card]]:
    """Those found, the run's worst, and the best with equal surrounds where the plate allows it."""
    plate, found = result.plate, [dict(score.colors) for score in result.palettes]
    scores = sorted((t.score for t in result.trials if t.score), key=lambda score: score.drift)
    others = [
        s.colors
        for s in (scores if result.aim == "differ" else scores[::-1])
        if s.colors not in found
    ]
    kinds = [("found" if result.found else "closest-try", colors) for colors in found] + [
        ("control", colors) for colors in others[:_WEAK]
    ]
    grounds = [plate.inducers[target] for target in plate.judged]
    if all(ground in plate.settable for ground in grounds):
        equal = {name: found[0][grounds[0] if name in grounds else name] for name in plate.settable}
        kinds.append(("equal-surround", Card.of(plate, equal).colors))
    return [(kind, Card(plate, colors)) for kind, colors in kinds]


def _key(plate: Plate, target: str) -> Artwork:
    """The plate in one dark gray, with this target in white."""
    return Artwork(
        tuple(
            replace(
                panel,
                shapes=(
                    Shape(Rect(0, 0, panel.width, panel.height), "#444444"),
                    *(
                        Shape(shape.figure, "#ffffff" if shape.target == target else "#444444")
                        for shape in panel.shapes
                        if shape.flat
                    ),
                ),
            )
            for panel in plate.panels
        )
    )


def study_page(result: Result) -> str:
    plate, palettes = result.plate, palettes_of(result)
    # A square panel is told by its two colors. Any other plate travels with the answers.
    square = all(g.fingerprint == square_panel().fingerprint for _, g in plate.scored)
    slots = {n: Choice(s.colors) if isinstance(s, Choice) else s for n, s in plate.slots.items()}
    packed = "" if square else snapshot.pack(replace(plate, scene=None, slots=slots))
    if len(packed) > _MAX_CELL:
        raise IllusionError(f"{plate.name} has too many shapes to be saved with a study's answers")
    panels = zip(plate.scored, plate.painted(plate.palette(palettes[0][1].colors)), strict=True)
    widths = {t: round(s.degrees, 3) for (panel, _), s in panels for t in panel.targets}
    items: list[dict[str, Any]] = []
    for number, (kind, card) in enumerate(palettes):
        inducing = plate.inducing(plate.palette(card.colors))[0]
        items += [
            {
                "picture": number,
                "key": plate.targets.index(target),
                "kind": kind,
                "target": target,
                "test": card.shown[target],
                "surround": to_hex(inducing[plate.targets.index(target)]),
                "degrees": widths[target],
                "palette": "" if square else " ".join(card.colors[name] for name in plate.settable),
            }
            for target in plate.judged
        ]
    study = {
        "format": FORMAT,
        "plate": plate.name,
        "packed": packed,
        "gray": GRAY,
        "items": items,
        "pictures": [svg(card.artwork(), "A plate", detail=864) for _, card in palettes],
        "keys": [svg(_key(plate, target), "The part to match") for target in plate.targets],
    }
    return page(
        "study.html",
        title="Match the color",
        study=study,
        size=Size.on_screen(plate),
        aspect=palettes[0][1].artwork().aspect,
    )
