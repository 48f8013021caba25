"""Plates whose targets really differ, so that a worksheet's answer cannot be guessed."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from illusionlab.color import delta_e, from_hex, from_lab, to_bytes, to_hex, to_lab
from illusionlab.exports.card import Card
from illusionlab.exports.words import really
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.shapes import Panel

_log = logging.getLogger(__name__)
_UNDONE = 0.5
"""The share of the illusion that is painted out. The rest keeps the plate from being easy."""
_LEAST_MOVE, _PLAIN = 10, 4
"""In CIELAB, and in CIEDE2000: enough to survive a printer."""


@dataclass(frozen=True, kw_only=True)
class Decoy(Card):
    trick: str
    """What was done to it, for the answer key."""


def with_decoys(cards: Sequence[Card], share: float) -> list[Card]:
    """With one target repainted in some, until this share of the questions have two colors."""
    questions = [index for index, card in enumerate(cards) if card.plate.goals]
    wanted = int(share * len(questions) + 1e-9) - sum(not cards[n].same for n in questions)
    # No pattern to learn, and yet the same sheet each time.
    random.Random(repr([dict(card.colors) for card in cards])).shuffle(questions)
    mixed = list(cards)
    for index in questions:
        if wanted > 0 and (card := decoy(cards[index])):
            mixed[index], wanted = card, wanted - 1
    if wanted > 0:
        _log.warning(
            "The answer is Different for only %d of the %d plates: the rest cannot be repainted.",
            sum(not mixed[index].same for index in questions),
            len(questions),
        )
    return mixed


def decoy(card: Card) -> Decoy | None:
    """With a target moved toward the look of the other, if that leaves no other trace."""
    plate, score = card.plate, card.score
    if not score or card.objection or not card.same or plate.goal.aim != "differ":
        return None
    if len(plate.judged) != 2:
        return None
    for target, other in plate.judged[::-1], plate.judged:
        paint = _own_paint(plate, target)
        if not paint or card.colors.get(paint, paint) != card.shown[target]:
            continue
        illusion = np.subtract(score.targets[other].seen_lab, score.targets[target].seen_lab)
        move = illusion * max(_UNDONE, _LEAST_MOVE / (np.linalg.norm(illusion) + 1e-9))
        shown = to_lab(from_hex(card.shown[target]) / 255)
        color = to_bytes(from_lab(shown + move))
        if delta_e(shown, to_lab(color / 255)) >= _PLAIN:
            repainted = replace(card, plate=_repainted(plate, target, to_hex(color)))
            trick = (
                f"One color was changed for this sheet: {really(repainted, target, other)}. "
                "The surroundings push the other way."
            )
            return Decoy(repainted.plate, card.colors, trick=trick)
    return None


def _own_paint(plate: Plate, target: str) -> str | None:
    """Unless shapes beside the targets have it too, against which a change would show."""
    shapes = [s for panel in (*plate.panels, plate.scene) if panel for s in panel.shapes]
    paint = next(shape.color for shape in shapes if shape.target == target)
    return paint if all(s.target in plate.judged for s in shapes if s.color == paint) else None


def _repainted(plate: Plate, target: str, color: str) -> Plate:
    def repaint(panel: Panel) -> Panel:
        shapes = (replace(s, color=color) if s.target == target else s for s in panel.shapes)
        return replace(panel, shapes=tuple(shapes))

    scene = plate.scene and repaint(plate.scene)
    return replace(plate, panels=tuple(map(repaint, plate.panels)), scene=scene)
