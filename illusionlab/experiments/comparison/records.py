"""Which searches a comparison is made of, as its folder keeps that."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Self

from illusionlab.errors import IllusionError, check_range, unknown
from illusionlab.files import typed
from illusionlab.observers.provenance import Provenance
from illusionlab.optimization.records import Origin, PlateChanges, Setup, as_json
from illusionlab.optimization.settings import Bounds
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate

MAX_SEEDS = 1000
PER_RUN = {"optimizer", "optimizer_options", "seed", "finalists", "rough_steps"}
"""The settings that a comparison's runs do not share, or do not use."""
_NAME_LENGTH = 60


@dataclass(frozen=True, kw_only=True)
class Lineup:
    """Each optimizer runs on each plate at each seed."""

    plates: tuple[str, ...]
    optimizers: tuple[str, ...]
    """Their labels. One that was given none goes by its name."""
    seeds: int
    first_budget: int
    optimizer_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    """The name behind each label that is not one."""
    python_optimizers: tuple[str, ...] = ()
    """The labels of those that were given as Python objects."""

    def __post_init__(self) -> None:
        check_range("seeds", self.seeds, 1, MAX_SEEDS)
        for name in self.optimizer_options.keys() - set(self.optimizers):
            raise unknown("optimizer", name, self.optimizers)

    def name_of(self, label: str) -> str:
        return self.labels.get(label, label)


@dataclass(frozen=True, kw_only=True)
class ComparisonRecord:
    lineup: Lineup
    changes: PlateChanges
    origin: Origin
    shared: Setup
    plates: tuple[Plate, ...] = ()
    bounds: Mapping[str, Bounds] = field(default_factory=dict)
    """By plate, where its fixed colors widened the shared ones."""
    passed_over: Mapping[str, str] = field(default_factory=dict)
    """Why each plate is missing from a comparison that was to have them all."""
    earlier: tuple[tuple[str, str], ...] = ()
    """The pairings that its folder already has."""

    def __post_init__(self) -> None:
        if len({plate.name for plate in self.plates}) != len(self.lineup.plates):
            raise IllusionError("two of the plates have the same name")

    @property
    def pairings(self) -> tuple[tuple[str, str], ...]:
        """Each plate with each label, oldest first, so that an addition renames no journal."""
        every = product((plate.name for plate in self.plates), self.lineup.optimizers)
        return tuple(dict.fromkeys([*self.earlier, *every]))

    def journal_names(self, plate: str, label: str) -> list[str]:
        """One for each seed."""
        words = str(self.pairings.index((plate, label))), plate[:_NAME_LENGTH], label[:_NAME_LENGTH]
        stem = re.sub(r"[^\w-]+", "-", "-".join(words))
        return [f"runs/{stem}-{seed}.jsonl" for seed in range(self.lineup.seeds)]

    def provenance(self, *plates: Plate) -> Provenance:
        """Of figures from these plates, with the version that began the comparison."""
        sizes = {
            plate.at(self.shared.settings.viewing.degrees).width_in_degrees for plate in plates
        }
        return replace(
            self.shared.provenance,
            degrees=sizes.pop() if len(sizes) == 1 else None,
            version=self.origin.versions.get("illusionlab", ""),
        )

    @classmethod
    def from_json(cls, run: Mapping[str, Any]) -> Self:
        record = cls(
            lineup=typed(Lineup, run["settings"]),
            changes=typed(PlateChanges, run["settings"]),
            origin=typed(Origin, run["settings"]),
            plates=tuple(map(snapshot.restore, run["plates"])),
            shared=Setup.from_json(run["shared"]),
            bounds=typed(dict[str, Bounds], run.get("bounds", {})),
            passed_over=typed(dict[str, str], run.get("passed_over", {})),
            earlier=typed(tuple[tuple[str, str], ...], run.get("pairings", ())),
        )
        if not record.pairings:
            raise ValueError("it has no plate, or no optimizer")
        return replace(record, earlier=record.pairings)

    def to_json(self) -> dict[str, Any]:
        return {
            "command": "compare",
            "provenance": self.provenance(*self.plates).to_json(),
            "settings": as_json(vars(self.lineup) | self.changes.keywords())
            | self.origin.to_json(),
            "plates": [snapshot.to_json(plate) for plate in self.plates],
            "shared": {n: value for n, value in self.shared.to_json().items() if n not in PER_RUN},
            "bounds": {plate: vars(bounds) for plate, bounds in self.bounds.items()},
            "passed_over": dict(self.passed_over),
            "pairings": self.pairings,
        }
