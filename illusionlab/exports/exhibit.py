"""One plate's part of a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from illusionlab.exports.card import Card
from illusionlab.observers.distilled import Distilled
from illusionlab.stimuli.goal import Aim
from illusionlab.stimuli.plate import Plate


@dataclass(frozen=True)
class Exhibit:
    plate: Plate
    cards: Sequence[Card]
    aim: Aim
    foil: Card | None = None
    """A palette that was measured to do badly, to show how much the colors matter."""
    asked: str = ""
    notes: Sequence[str] = ()
    command: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Only what may be shared."""
    distilled: Distilled | None = None
    """With one, the reader can try colors of their own."""
    objective_options: Mapping[str, float] | None = None
    """Of the aim's usual objective, which the playground can follow. None for any other."""
