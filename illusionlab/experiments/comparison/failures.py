"""A run that an exception ended, in words that may leave the machine."""

import traceback
from dataclasses import dataclass
from typing import Self

from illusionlab.errors import IllusionError
from illusionlab.exports.messages import without_folders


@dataclass(frozen=True, kw_only=True)
class FailedRun:
    plate: str
    optimizer: str
    seed: int
    trials: int
    """How many it had finished."""
    error: str
    traceback: str


@dataclass(frozen=True)
class Crash:
    """An exception as text, since a plugin's own may not survive the way back from a worker."""

    error: str
    traceback: str

    @classmethod
    def of(cls, error: BaseException) -> Self:
        words = str(error) if isinstance(error, IllusionError) else repr(error)
        return cls(
            without_folders(words), without_folders("".join(traceback.format_exception(error)))
        )
