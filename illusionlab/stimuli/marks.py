"""Letters that show a reader where the targets are."""

from dataclasses import dataclass
from string import ascii_uppercase

LETTERS = ascii_uppercase


@dataclass(frozen=True)
class Mark:
    """A letter on a target, or beside a thin one. It is drawn for show, and never scored."""

    target: str
    at: tuple[float, float] | None = None
    """A place for it in the target's panel. If that is off the target, a line leads there."""
