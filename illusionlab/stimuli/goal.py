"""What a plate asks of its targets."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from illusionlab.errors import IllusionError

Aim: TypeAlias = Literal["differ", "match", "steady", "show"]
Direction: TypeAlias = Literal["contrast", "assimilation"]
Wish: TypeAlias = Literal[
    "lighter", "darker", "warmer", "cooler", "redder", "greener", "yellower", "bluer"
]


@dataclass(frozen=True)
class Goal:
    """That the named targets `differ`, `match` or hold `steady`."""

    aim: Aim
    targets: tuple[str, ...]
    wish: Wish | None = None
    """With `differ`: how each target should look beside the next."""
    tolerance: float = 2.0
    """The largest drift that is still a match, or steady."""

    def __post_init__(self) -> None:
        too_few = len(self.targets) < 2 and self.aim != "show"
        if too_few or len(set(self.targets)) < len(self.targets):
            raise IllusionError("a goal needs two or more different targets")
        if not self.tolerance > 0:
            raise IllusionError(f"tolerance must be above 0, not {self.tolerance:g}")


SHOW = Goal("show", ())
"""Of a plate that is only drawn."""
