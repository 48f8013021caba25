"""Which searches a comparison is made of."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from illusionlab.errors import IllusionError, unknown
from illusionlab.experiments.comparison.jobs import Job, Run
from illusionlab.optimization.settings import Settings

MAX_SEEDS = 1000


@dataclass(frozen=True)
class Plan:
    first_budget: int
    optimizers: Sequence[str] = ("cma-es", "composite", "gp", "random")
    seeds: int = 10
    optimizer_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 1 <= self.seeds <= MAX_SEEDS:
            raise IllusionError(f"seeds must be from 1 to {MAX_SEEDS}, not {self.seeds}")
        for name in self.optimizer_options.keys() - set(self.optimizers):
            raise unknown("optimizer", name, self.optimizers)

    def runs(
        self, plates: Sequence[Mapping[str, Any]], base: Settings, folder: Path | None
    ) -> dict[tuple[str, str], list[Run]]:
        """By plate and optimizer, a run for each seed, with any trials that `folder` holds."""
        if len({plate["name"] for plate in plates}) < len(plates):
            raise IllusionError("two of the plates have the same name")
        runs: dict[tuple[str, str], list[Run]] = {}
        for plate in plates:
            for name in self.optimizers:
                stem = re.sub(r"[^\w-]+", "-", f"{len(runs)}-{plate['name'][:60]}-{name[:60]}")
                own = replace(
                    base, optimizer=name, optimizer_options=self.optimizer_options.get(name, {})
                )
                runs[plate["name"], name] = [
                    Run.open(
                        Job(plate, replace(own, seed=seed), self.first_budget),
                        folder and folder / "runs" / f"{stem}-{seed}.jsonl",
                    )
                    for seed in range(self.seeds)
                ]
        return runs


def with_random(optimizers: str | Sequence[str]) -> list[str]:
    """Sorted, so that the order in which they were given cannot matter."""
    names = optimizers.split(",") if isinstance(optimizers, str) else optimizers
    return sorted({name.strip() for name in names if name.strip()} | {"random"})
