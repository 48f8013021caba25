"""The other notations that a row or a record gives its color in, which must change with it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from illusionlab.color import Reading, from_hex
from illusionlab.inputs.swatches.excerpts import Excerpt
from illusionlab.inputs.swatches.found import reading_or_remark
from illusionlab.inputs.swatches.places import Numbers, Place, Written, placed

_ROUNDING = 5
"""Levels that a color may be off by, when it is given in whole degrees and percent."""
_SPACE = re.compile(r"rgb|hsl|hwb|(?:ok)?l(?:ab|ch)")
_NUMBER = re.compile(r"-?\d*\.?\d+%?")


@dataclass(frozen=True)
class Repeat:
    key: str
    """Its column's heading, or its key."""
    texts: Sequence[Excerpt]


def with_repeats(reading: Reading, repeats: Iterable[Repeat]) -> Reading:
    """A repeat counts only if it reads as the same color."""
    places = [
        next((place for place, text in _ways(repeat) if _is_about(text, reading)), None)
        for repeat in repeats
        if any(repeat.texts)
    ]
    return placed(reading, *filter(None, places), stale=None in places)


def _ways(repeat: Repeat) -> Iterator[tuple[Place, str]]:
    """Each way that it may be meant, with that in CSS."""
    if "(" in (first := repeat.texts[0]):
        yield Written(first), str(first)
    numbers = [number for text in repeat.texts for number in text.matches(_NUMBER)][:3]
    if (named := _SPACE.search(repeat.key.lower())) and len(numbers) == 3:
        yield Numbers(named[0], numbers), f"{named[0]}({' '.join(numbers)})"
        if named[0] == "rgb":
            yield Numbers("srgb", numbers), f"color(srgb {' '.join(numbers)})"


def _is_about(text: str, reading: Reading) -> bool:
    other = reading_or_remark(text)
    if not isinstance(other, Reading):
        return False
    return bool(abs(from_hex(other.color).astype(int) - from_hex(reading.color)).max() <= _ROUNDING)
