"""One plate's part of a page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from illusionlab.errors import IllusionError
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
    stand_in: Callable[[], Distilled | None] = lambda: None
    """With one, the reader can try colors of their own. Only pages load it."""
    objective_options: Mapping[str, float] | None = None
    """Of the aim's usual objective, which the playground can follow. None for any other."""
    others: Mapping[int, Card] = field(default_factory=dict)
    """The palettes that are shown only small, by their ranks."""

    def card(self, rank: int) -> Card:
        if rank not in range(1, len(self.cards) + 1):
            raise IllusionError(
                f"rank must be from 1 to {len(self.cards)}, the number of palettes of "
                f"{self.plate.name}, not {rank!r}"
            )
        return self.cards[rank - 1]

    def showing(self, rank: int | None) -> "Exhibit":
        """With that palette large and the others small or, given None, all large."""
        if rank is None:
            return self
        others = {n: card for n, card in enumerate(self.cards, start=1) if n != rank}
        return replace(self, cards=[self.card(rank)], others=others)
