"""A run that an exception ended, in words that may leave the machine."""

import re
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from illusionlab.errors import IllusionError

_FOLDERS = re.compile(
    r"""(?: file:/+ | (?<![\w.)\]/:]) (?: ~ | \.\.? | [A-Za-z]: )? [\\/]+ )  # Where a path starts.
        (?: (?!\s) [^\\/:"\n]+ (?<!\s) [\\/]+ (?!__init__\.py) )+           # A package stays.
    """,
    re.VERBOSE,
)
_RELATIVE_FOLDERS = re.compile(r"(?<![\w.-])(?:[\w.-]+[\\/]+)+(?!__init__)(?=[\w-]+\.[A-Za-z])")
_SOURCE = " " * 4
"""What a traceback's lines of code begin with. In them a slash is a division."""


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


def without_folders(text: str) -> str:
    """Each path keeps only its last name, unless that is the home or the working folder's."""
    for folder, short in (Path.cwd(), "."), (Path.home(), "~"):
        if folder.name:
            text = re.sub(rf"(?<![\w.]){re.escape(str(folder))}(?![\w.-])", short, text)
    return "\n".join(
        line if line.startswith(_SOURCE) else _RELATIVE_FOLDERS.sub("", line)
        for line in _FOLDERS.sub("", text).split("\n")
    )
