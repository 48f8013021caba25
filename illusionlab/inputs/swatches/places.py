"""Where a file spells out a color, and how another is written there in the same notation."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from illusionlab.color import Reading, read_color
from illusionlab.inputs.swatches.excerpts import Excerpt

_MOST_DECIMALS = 8
_HEX = re.compile(r"(#|0x|)([0-9a-f]{3,8})", re.I)
_OPENING = re.compile(r"color\(\s*[\w-]+|\w+\(", re.I)
_CHANNEL = re.compile(r"([+-]?(?:\d*[.,]\d+|\d+\.?)(?:e[+-]?\d+)?|none)\s*(%|[a-z]*)", re.I)
_ARGUMENT = re.compile(r"[+-]?(?:\d*\.\d+|\d+)(?:e[+-]?\d+)?(?:%|[a-z]*)|none", re.I)
_ANGLES = {"deg": 1.0, "grad": 0.9, "rad": math.degrees(1), "turn": 360.0}
# What a bare 1 stands for in each CSS function, and what 100% does, in coloraide's units.
_BARE = {"rgb": (1 / 255,) * 3, "hsl": (1, 0.01, 0.01), "hwb": (1, 0.01, 0.01)}
_FULL = {
    "lab": (100, 125, 125),
    "lch": (100, 150, 360),
    "oklab": (1, 0.4, 0.4),
    "oklch": (1, 0.4, 360),
}
_SPACES = {"rgb": "srgb", "xyz": "xyz-d65"}


@dataclass(frozen=True)
class Edit:
    """In a text file the offsets count characters, and in a binary one bytes."""

    start: int
    end: int
    new: str | bytes


class Place(Protocol):
    @property
    def start(self) -> int: ...

    def edits(self, color: str) -> Iterator[Edit]:
        """What puts `#rrggbb` here. Its letters' case serves where the old value shows none."""


@dataclass(frozen=True)
class Placed(Reading):
    places: tuple[Place, ...] = ()
    """Where it was read, and then wherever its entry repeats it in another notation."""
    stale: bool = False
    """Its entry also repeats it in a notation that cannot be written, such as CMYK."""


def placed(reading: Reading, *places: Place, stale: bool = False) -> Placed:
    """With these places, after any that it has."""
    known = reading.places if isinstance(reading, Placed) else ()
    return Placed(reading.color, reading.opaque, reading.mapped, (*known, *places), stale)


@dataclass(frozen=True)
class Written:
    """A hex code, a CSS function or a name. Few colors have names, so a name becomes a code."""

    text: Excerpt

    @property
    def start(self) -> int:
        return self.text.start

    @property
    def is_bare(self) -> bool:
        """A name or digits alone, which only their context marks as a color."""
        return self.text[0] != "#" and not _OPENING.match(self.text)

    def edits(self, color: str) -> Iterator[Edit]:
        if opening := _OPENING.match(self.text):
            arguments = self.text.cut(opening.end(), len(self.text)).matches(_ARGUMENT)
            space = re.split(r"[(\s]+", opening[0].lower().rstrip("("))[-1]
            yield from Numbers(space.removesuffix("a"), arguments[:3]).edits(color)
        else:
            code = _HEX.fullmatch(self.text)
            yield Edit(self.start, self.text.end, _like(code, color) if code else color)


def _like(old: re.Match[str], color: str) -> str:
    """With the old code's prefix, case and opaque alpha, and as short as it if that can be."""
    prefix, digits = old.groups()
    new = color[1:] + "ff" * (len(digits) in (4, 8))
    if len(digits) < 6 and prefix and new[::2] == new[1::2]:
        new = new[::2]
    upper = color.isupper() if digits.isdigit() else digits.isupper()
    return prefix + (new.upper() if upper else new.lower())


@dataclass(frozen=True)
class Numbers:
    """Three channels, each with its own unit."""

    space: str
    """A CSS function such as `rgb` or `oklch`, or a space of `color()` such as `srgb`."""
    channels: Sequence[Excerpt]
    aligned: bool = False
    """Whether each is padded on the left to its width."""

    @property
    def start(self) -> int:
        return self.channels[0].start

    def edits(self, color: str) -> Iterator[Edit]:
        found = [next(_CHANNEL.finditer(channel)) for channel in self.channels]
        numbers = self._numbers(color.lower(), found)
        for channel, old, new in zip(self.channels, found, numbers, strict=True):
            if re.match(r"-?[.,]", old[1]):
                new = re.sub(r"^(-?)0\.", r"\1.", new)
            new = new.replace(".", ",") if "," in old[1] else new
            if self.aligned:
                yield Edit(channel.start, channel.end, new.rjust(len(channel)))
            else:
                yield Edit(channel.offsets[old.start(1)], channel.offsets[old.end(1)], new)

    def _numbers(self, color: str, old: Sequence[re.Match[str]]) -> list[str]:
        """With the decimals that they had, and as many more as it takes to read as this color."""
        from coloraide import Color

        units = [match[2].lower() for match in old]
        values = Color(color).convert(_SPACES.get(self.space, self.space)).coords(nans=False)
        values = [value / self._worth(n, units[n]) for n, value in enumerate(values)]
        had = [len(re.sub(r"^[^.,]*[.,]?|[eE].*", "", match[1])) for match in old]
        function = self.space in _BARE | _FULL
        opening = f"{self.space}(" if function else f"color({self.space} "
        for more in range(_MOST_DECIMALS + 1):
            numbers = [_decimal(value, n + more, n) for value, n in zip(values, had, strict=True)]
            arguments = " ".join(map(str.__add__, numbers, units))
            if read_color(f"{opening}{arguments})") == Reading(color):
                break
        return numbers

    def _worth(self, channel: int, unit: str) -> float:
        if unit == "%":
            return _FULL.get(self.space, (1, 1, 1))[channel] / 100
        return _ANGLES.get(unit) or _BARE.get(self.space, (1, 1, 1))[channel]


def _decimal(value: float, most: int, least: int) -> str:
    whole, _, decimals = f"{value:z.{most}f}".partition(".")
    return f"{whole}.{decimals.rstrip('0').ljust(least, '0')}".rstrip(".")
