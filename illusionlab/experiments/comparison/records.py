"""Which searches a comparison is made of, as its folder keeps that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from illusionlab.errors import IllusionError, check_range, unknown
from illusionlab.files import typed
from illusionlab.optimization.records import Origin, PlateChanges, Setup, as_json
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate

MAX_SEEDS = 1000
PER_RUN = {"optimizer", "optimizer_options", "seed", "finalists", "rough_steps"}
"""The settings that a comparison's runs do not share, or do not use."""


@dataclass(frozen=True, kw_only=True)
class Lineup:
    """Each optimizer runs on each plate at each seed."""

    plates: tuple[str, ...]
    optimizers: tuple[str, ...]
    seeds: int
    first_budget: int
    optimizer_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_range("seeds", self.seeds, 1, MAX_SEEDS)
        if not (self.plates and self.optimizers):
            raise IllusionError("name a plate, or a comparison to resume")
        for name in self.optimizer_options.keys() - set(self.optimizers):
            raise unknown("optimizer", name, self.optimizers)


@dataclass(frozen=True, kw_only=True)
class ComparisonRecord:
    lineup: Lineup
    changes: PlateChanges
    origin: Origin
    plates: tuple[Plate, ...]
    shared: Setup

    def __post_init__(self) -> None:
        if len({plate.name for plate in self.plates}) != len(self.lineup.plates):
            raise IllusionError("two of the plates have the same name")

    @classmethod
    def from_json(cls, run: Mapping[str, Any]) -> Self:
        return cls(
            lineup=typed(Lineup, run["settings"]),
            changes=typed(PlateChanges, run["settings"]),
            origin=typed(Origin, run["settings"]),
            plates=tuple(map(snapshot.restore, run["plates"])),
            shared=Setup.from_json(run["shared"]),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "command": "compare",
            "settings": as_json(vars(self.lineup) | self.changes.keywords())
            | self.origin.to_json(),
            "plates": [snapshot.to_json(plate) for plate in self.plates],
            "shared": {n: value for n, value in self.shared.to_json().items() if n not in PER_RUN},
        }
