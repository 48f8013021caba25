"""One step of a search, and the JSON that it is saved as."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from illusionlab.files import FORMAT, typed
from illusionlab.scoring.scores import Score


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One step of a search. A failed one has an error and no score."""

    index: int
    generation: int
    steps: int
    point: tuple[float, ...]
    """What the optimizer proposed, in the unit cube."""
    colors: Mapping[str, str]
    score: Score | None
    error: str | None = None
    model_seconds: float = field(default=0.0, compare=False)
    optimizer_seconds: float = field(default=0.0, compare=False)

    def to_json(self, timed: bool = False) -> dict[str, Any]:
        """Times are left out unless asked for, so that equal runs give equal files."""
        names = ["index", "generation", "steps", "point", "colors", "error"]
        names += ["model_seconds", "optimizer_seconds"] if timed else []
        data = {"format": FORMAT, "status": "ok" if self.score else "failed"}
        data |= {name: getattr(self, name) for name in names}
        return data | (self.score.to_json() if self.score else {})

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return typed(cls, {**data, "score": data if data["status"] == "ok" else None})
