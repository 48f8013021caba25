"""What a search found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from illusionlab.files import FORMAT
from illusionlab.optimization.records import SearchRecord
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.scores import Score
from illusionlab.stimuli.goal import Aim
from illusionlab.stimuli.pictured import Pictured
from illusionlab.stimuli.plate import Plate


@dataclass(frozen=True, kw_only=True)
class Result(Pictured):
    """A search's palettes, with the verdict on them."""

    plate: Plate = field(repr=False, compare=False)
    aim: Aim
    record: SearchRecord = field(repr=False)
    palettes: tuple[Score, ...]
    """Visibly different palettes that meet the goal, best first. If none does, the closest try."""
    found: bool
    """Whether they meet the goal. If not, the first note says why."""
    notes: tuple[str, ...] = ()
    interrupted: bool = False
    trials: tuple[Trial, ...] = field(default=(), repr=False)

    @property
    def best(self) -> Score:
        return self.palettes[0]

    @property
    def settings(self) -> Mapping[str, Any]:
        """Every setting, by the name of its keyword, with what the observer chose filled in."""
        return self.record.to_json()

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "settings": dict(self.settings),
            "provenance": self.record.provenance(self.plate).to_json(),
            "aim": self.aim,
            "found": self.found,
            "notes": list(self.notes),
            "interrupted": self.interrupted,
            "palettes": [palette.to_json() for palette in self.palettes],
        }
