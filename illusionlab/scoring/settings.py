"""What readings are judged by. The command line reads its defaults here, so it imports little."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Metric: TypeAlias = Literal["din99", "ciede2000", "latent-l2"]


@dataclass(frozen=True, kw_only=True)
class Criteria:
    metric: Metric = "din99"
    objective: str | None = None
    """By default, the one that the plate's goal calls for."""
    objective_options: Mapping[str, Any] = field(default_factory=dict)
    either_way: bool = False
    """Count drift against the direction that people see, too."""
    recipe: str | None = None
    """The name of a set of settings that stood in for the defaults."""
