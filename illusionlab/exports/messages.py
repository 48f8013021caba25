"""Errors as they may stand in a page or a table that leaves the machine."""

import re
from pathlib import Path

from illusionlab.files import legible

_FOLDERS = re.compile(
    r"""(?: file:/+ | (?<![\w.)\]/:]) (?: ~ | \.\.? | [A-Za-z]: )? [\\/]+ )  # Where a path starts.
        (?: (?!\s) [^\\/:"\n]+ (?<!\s) [\\/]+ (?!__init__\.py) )+           # A package stays.
    """,
    re.VERBOSE,
)
_RELATIVE_FOLDERS = re.compile(r"(?<![\w.-])(?:[\w.-]+[\\/]+)+(?!__init__)(?=[\w-]+\.[A-Za-z])")
_SOURCE = " " * 4
"""What a traceback's lines of code begin with. In them a slash is a division."""


def without_folders(text: str) -> str:
    """Each path keeps only its last name, unless that is the home or the working folder's."""
    for folder, short in (Path.cwd(), "."), (Path.home(), "~"):
        if folder.name:
            text = re.sub(rf"(?<![\w.]){re.escape(str(folder))}(?![\w.-])", short, text)
    return "\n".join(
        line if line.startswith(_SOURCE) else _RELATIVE_FOLDERS.sub("", line)
        for line in _FOLDERS.sub("", legible(text)).split("\n")
    )
