"""One call of the Python API, which is also the command that repeats it."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from illusionlab.exports.sharing import option_words
from illusionlab.studio.workspace import FILES, RESULTS

_STORED = re.compile(rf"(^|=)({FILES}|{RESULTS})/")


@dataclass(frozen=True)
class Call:
    """Paths start from the studio's folder."""

    function: Literal["search", "score", "render", "gallery", "audit", "correct"]
    subject: str
    keywords: Mapping[str, Any] = field(default_factory=dict)
    """Those that are None, false or empty are left to their defaults."""
    colors: Mapping[str, str] = field(default_factory=dict)
    outputs: Mapping[str, str] = field(default_factory=dict)
    """The file that each such keyword names. With none, `out` is a whole folder."""

    def arguments(self, folder: Path) -> dict[str, Any]:
        """The keywords that send its files to `folder`."""
        outputs = {keyword: folder / name for keyword, name in self.outputs.items()}
        colors = {"colors": self.colors} if self.colors else {}
        return {**self._given, **colors, **(outputs or {"out": folder})}

    def command(self, root: Path) -> str:
        """For a POSIX shell. It goes to the studio's folder first if it reads a file there."""
        subject = [self.subject, *(f"{slot}={color}" for slot, color in self.colors.items())]
        options = [*option_words({**self._given, **self.outputs})]
        dashed = any(word.startswith("-") for word in subject)
        words = [*options, "--", *subject] if dashed else [*subject, *options]
        line = shlex.join(["illusionlab", self.function, *words])
        return f"cd {shlex.quote(str(root))} && {line}" if any(map(_STORED.search, words)) else line

    @property
    def _given(self) -> dict[str, Any]:
        return {n: v for n, v in self.keywords.items() if v is not False and v not in (None, {})}
