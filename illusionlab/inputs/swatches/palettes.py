"""Paint programs' text palettes: GIMP, JASC and paint.net."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from illusionlab.color import Reading, read_color, to_hex
from illusionlab.errors import IllusionError
from illusionlab.inputs.swatches.excerpts import Excerpt, lines_of
from illusionlab.inputs.swatches.found import Found
from illusionlab.inputs.swatches.places import Edit, Numbers, placed

_ARGB = re.compile(r"([0-9a-f]{2})([0-9a-f]{6})\s*(?:;(.*))?", re.I)
_WORD = re.compile(r"\S+")
_PADDED = re.compile(r"(?:  \d| \d\d|\d{3})(?: (?:  \d| \d\d|\d{3})){2}(?!\d)")
_WIDTH = 3


def read_gimp(text: str, found: Found) -> None:
    channels, whole = 3, list(lines_of(text))
    # GIMP sets its numbers in columns, and other programs do not.
    aligned = all(_PADDED.match(line) for line in whole if line.lstrip()[:1].isdigit())
    for number, line in _lines(text, "#"):
        if re.fullmatch(r"channels\s*:\s*rgba", line, re.I):
            channels = 4
        elif not re.match(r"gimp palette|[a-z]+\s*:", line, re.I):
            words = line.split(maxsplit=channels)
            with found.at(number):
                reading = _bytes(words[:channels], channels)
            columns = [whole[number - 1].cut(at, at + _WIDTH) for at in (0, 4, 8)]
            place = Numbers("rgb", columns if aligned else line.matches(_WORD)[:3], aligned)
            found.add("".join(words[channels:]), placed(reading, place), number)


def read_jasc(text: str, found: Found) -> None:
    lines = _lines(text, "#")
    if len(lines) < 3 or not re.fullmatch("[0-9]{1,9}", lines[2][1]):
        raise found.error("is a JASC palette without its version and number of colors")
    (count_line, count), rows = lines[2], lines[3:]
    for number, line in rows:
        words = line.split()
        with found.at(number):
            reading = _bytes(words, 4 if len(words) == 4 else 3)
        found.add("", placed(reading, Numbers("rgb", line.matches(_WORD)[:3])), number)
    if len(rows) != int(count):
        raise found.error_at(count_line, f"{count} colors are promised, but {len(rows)} follow")


@dataclass(frozen=True)
class _AfterAlpha:
    code: Excerpt
    """AARRGGBB"""

    @property
    def start(self) -> int:
        return self.code.start

    def edits(self, color: str) -> Iterator[Edit]:
        digits = color[1:].upper() if self.code.isupper() else color[1:].lower()
        yield Edit(self.start + 2, self.code.end, digits)


def is_paint_net(text: str) -> bool:
    rows = _lines(text, ";")
    return 2 * sum(bool(_ARGB.fullmatch(line)) for _, line in rows) >= max(len(rows), 1)


def read_paint_net(text: str, found: Found) -> None:
    for number, line in _lines(text, ";"):
        if not (row := _ARGB.fullmatch(line)):
            raise found.error_at(
                number, f"a paint.net palette holds AARRGGBB on each line, not {line[:40]!r}"
            )
        reading = placed(read_color(f"#{row[2]}{row[1]}"), _AfterAlpha(line.cut(0, row.end(2))))
        found.add((row[3] or "").strip(), reading, number)


def _lines(text: str, comment: str) -> list[tuple[int, Excerpt]]:
    lines = enumerate(map(Excerpt.trimmed, lines_of(text)), start=1)
    return [(number, line) for number, line in lines if line and not line.startswith(comment)]


def _bytes(words: Sequence[str], channels: int) -> Reading:
    values = [int(word) for word in words if re.fullmatch("[0-9]{1,9}", word)]
    if not len(values) == len(words) == channels or max(values) > 255:
        expected = "red, green and blue" if channels == 3 else "red, green, blue and alpha"
        raise IllusionError(f"expected {expected}, 0 to 255, not {' '.join(words)[:40]!r}")
    return Reading(to_hex(values[:3]), opaque=values[3:] in ([], [255]))
