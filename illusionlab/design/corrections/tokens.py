"""Which of a token file's colors are corrected, and the file with those in it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from illusionlab.design.corrections.corrector import Corrector
from illusionlab.design.corrections.results import Corrected, Kept
from illusionlab.errors import IllusionError, unknown
from illusionlab.inputs.swatches import SwatchFile
from illusionlab.inputs.swatches.found import Literal
from illusionlab.observers.calibrated import Progress


@dataclass(frozen=True, eq=False)
class Tokens:
    file: SwatchFile
    grounds: Collection[str]
    """A token of one of these colors is a ground, and changing it would undo every correction."""
    keep: Sequence[str]
    """Names, or patterns with `*` and `?`."""

    def __post_init__(self) -> None:
        names = [name for literal in self.file.literals for name in literal.names if name]
        for pattern in self.keep:
            if not any(_matches(name, pattern) for name in names):
                raise unknown("token to keep", pattern, names)
        if not self._open:
            raise IllusionError(
                f"every color in {self.file.path} is a ground or is kept; none is left to correct"
            )

    @property
    def kept(self) -> tuple[Kept, ...]:
        return tuple(
            Kept(_names(literal), literal.entry.color, literal.entry.color in self.grounds)
            for number, literal in enumerate(self.file.literals)
            if number not in self._open
        )

    def corrected(self, corrector: Corrector, progress: Progress | None) -> list[Corrected]:
        distinct = list(dict.fromkeys(literal.entry.color for literal in self._open.values()))
        found = dict(zip(distinct, corrector([[c] for c in distinct], progress), strict=True))
        return [
            replace(found[each.entry.color], names=_names(each)) for each in self._open.values()
        ]

    def rewritten(self, corrected: Sequence[Corrected]) -> bytes:
        colors = [literal.entry.color for literal in self.file.literals]
        for number, each in zip(self._open, corrected, strict=True):
            colors[number] = each.color
        return self.file.rewritten(colors)

    @cached_property
    def _open(self) -> dict[int, Literal]:
        return {
            number: literal
            for number, literal in enumerate(self.file.literals)
            if literal.entry.color not in self.grounds
            and not any(_matches(name, pattern) for name in literal.names for pattern in self.keep)
        }


def _matches(name: str, pattern: str) -> bool:
    """Brackets are plain, as in `$grays[2]`. A leading `--`, `$` or `@` may be left out."""
    pattern = pattern.replace("[", "[[]")
    return fnmatchcase(name, pattern) or fnmatchcase(name.lstrip("-$@"), pattern)


def _names(literal: Literal) -> tuple[str, ...]:
    return tuple(filter(None, literal.names))
