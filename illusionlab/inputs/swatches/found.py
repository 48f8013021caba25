"""What every reader reports to: the colors, what was passed over, and the limits."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from pathlib import Path

from PIL import ImageColor

from illusionlab.color import Reading, read_color
from illusionlab.errors import IllusionError
from illusionlab.inputs.swatches.excerpts import Excerpt
from illusionlab.inputs.swatches.places import Placed, Written, placed

MAX_COLORS = 20_000
MAX_DEPTH = 64
MAX_NAME = 200
"""Characters kept of each part of a name, since every color below it repeats them."""
_EXAMPLES = 3
_KEYWORDS = "block", "bold", "line", "light", "dark", "medium"


@dataclass(frozen=True)
class Swatch:
    name: str
    """As the file spells it, such as `--sea`, `$blues.dark` or `color.sea`. It may be empty."""
    color: str
    """`#rrggbb`"""


@dataclass(frozen=True)
class Literal:
    """A color where the file spells it out."""

    names: tuple[str, ...]
    """Its own, and those of its aliases."""
    entry: Placed


class Remark(Enum):
    """What the user must be told of an entry: what was done, and to what."""

    TRANSLUCENT = "passed over {n} translucent color{s}"
    COMPUTED = "passed over {n} computed color{s}, to be written out or compiled to plain CSS"
    ELSEWHERE = "passed over {n} reference{s} to what this file does not hold"
    UNREADABLE = "passed over {n} value{s} not written as one CSS color"
    NUMBERS = "passed over {n} value{s} of bare numbers, to be written like rgb(9 80 0) or #095000"
    INK = "passed over {n} color{s} in CMYK or another ink, to be converted to RGB"
    EXTENSION = "passed over the colors in the $extensions of {n} token{s}"
    REPLACED = "passed over {n} key{s} replaced by a later one of the same name"
    BLANK = "passed over {n} row{s} with no color"
    TITLE = "took {n} line{s} as a heading"
    NAME = "took {n} word{s} as a name and not as a color"
    HSL = "took {n} value{s} of bare numbers as HSL"
    UNIT = "took the channels of {n} color{s} as running from 0 to 1"
    MAPPED = "mapped {n} color{s} into sRGB"
    STALE = "cannot update the other notations, such as CMYK, that stand beside {n} color{s}"


@lru_cache(maxsize=4096)
def reading_or_remark(text: str) -> Reading | Remark:
    """For stylesheets and JSON, where one odd value must not refuse the rest."""
    try:
        return read_color(text)
    except IllusionError:
        return Remark.UNREADABLE


def read_in_place(text: Excerpt) -> Reading | Remark:
    reading = reading_or_remark(str(text))
    return placed(reading, Written(text.trimmed())) if isinstance(reading, Reading) else reading


@lru_cache(maxsize=4096)
def is_near_a_color_name(text: str) -> bool:
    """As `nevy` is, which should not vanish as if it were some other word."""
    word = "".join(text.lower().split())
    return word not in _KEYWORDS and bool(
        difflib.get_close_matches(word, ImageColor.colormap, cutoff=0.75)
    )


class Found:
    def __init__(self, path: Path, rewriting: bool = False) -> None:
        """With `rewriting`, it also remarks on what cannot be written back."""
        self.path, self._rewriting = path, rewriting
        self._literals: dict[int, tuple[Placed, dict[str, None]]] = {}
        self._swatches: dict[Swatch, None] = {}
        self._colors: set[str] = set()
        self._remarks: dict[Remark, dict[str, None]] = {}

    @property
    def swatches(self) -> tuple[Swatch, ...]:
        return tuple(self._swatches)

    @property
    def literals(self) -> tuple[Literal, ...]:
        return tuple(Literal(tuple(names), entry) for entry, names in self._literals.values())

    def add(self, name: str, entry: Reading | Remark, line: int | None = None) -> None:
        label = " ".join(name.split())[:60] or (f"line {line}" if line else "unnamed")
        if isinstance(entry, Remark) or not entry.opaque:
            remark = entry if isinstance(entry, Remark) else Remark.TRANSLUCENT
            self._remark(remark, f"{label} on line {line}" if name and line else label)
            return
        if entry.mapped:
            self._remark(Remark.MAPPED, f"{label} to {entry.color}")
        if isinstance(entry, Placed):
            self._literals.setdefault(entry.places[0].start, (entry, {}))[1][str(name)] = None
        if self._rewriting and (not isinstance(entry, Placed) or entry.stale):
            self._remark(Remark.STALE if isinstance(entry, Placed) else Remark.COMPUTED, label)
        self._swatches[Swatch(str(name), entry.color)] = None
        self._colors.add(entry.color)
        if len(self._colors) > MAX_COLORS:
            raise self.error(f"is past the limit of {MAX_COLORS:,} colors")

    def _remark(self, remark: Remark, label: str) -> None:
        self._remarks.setdefault(remark, {})["".join(filter(str.isprintable, label))] = None

    def remarks(self) -> list[str]:
        said = []
        for remark in Remark:
            if labels := list(self._remarks.get(remark, ())):
                examples = labels[:_EXAMPLES] + ["..."] * (len(labels) > _EXAMPLES)
                done = remark.value.format(n=f"{len(labels):,}", s="s" * (len(labels) > 1))
                said.append(f"{done} ({', '.join(examples)})")
        return said

    def error(self, predicate: str) -> IllusionError:
        return IllusionError(f"{self.path} {predicate}")

    def error_at(self, line: int, message: str) -> IllusionError:
        return IllusionError(f"{self.path}:{line}: {message}")

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        try:
            yield
        except IllusionError as error:
            raise self.error_at(line, str(error)) from None

    def too_deep(self) -> IllusionError:
        return self.error(f"is past the limit of {MAX_DEPTH} levels of nesting or aliases")

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self.too_deep()
