"""A user's own picture with its targets marked, which is scored as a plate of one palette is."""

from dataclasses import dataclass, replace
from functools import cached_property

from illusionlab.color import Bytes, from_lab, to_bytes
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.stimulus import Stimulus


@dataclass(frozen=True, eq=False)
class Picture:
    stimulus: Stimulus

    @cached_property
    def targets(self) -> tuple[str, ...]:
        return tuple(str(n + 1) for n in range(self.stimulus.geometry.target_count))

    def stimuli(self, palettes: Palettes) -> list[Stimulus]:
        return [self.stimulus]

    def painted(self, palettes: Palettes) -> list[Stimulus]:
        return [replace(self.stimulus, colors=self.stimulus.colors[None])]

    def shown(self, palettes: Palettes) -> Bytes:
        """Each target's mean color."""
        return self._measured[0]

    def inducing(self, palettes: Palettes) -> Bytes:
        """The mean color close around each target."""
        return self._measured[1]

    @cached_property
    def _measured(self) -> list[Bytes]:
        shown, inducing = (to_bytes(from_lab(lab)) for lab in self.stimulus.measure())
        whole = self.stimulus.original is not None
        return [(self.stimulus.shown() if whole else shown)[None], inducing[None]]
