"""A swatch file with other colors in it, and otherwise the same byte for byte."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from illusionlab.errors import IllusionError
from illusionlab.files import decode
from illusionlab.inputs.swatches.formats import read_into
from illusionlab.inputs.swatches.found import Found, Literal
from illusionlab.inputs.swatches.places import Edit, Written

_CODE = re.compile(r"#[0-9a-fA-F]{6}\b")


@dataclass(frozen=True, eq=False)
class SwatchFile:
    path: Path
    data: bytes
    literals: tuple[Literal, ...]
    """In the order that they are first used."""

    def rewritten(self, colors: Sequence[str]) -> bytes:
        """With one `#rrggbb` for each literal. It is read again, to be sure of every color."""
        # A new code can change how its bare neighbors are read: `red, #00a` is a color and a name.
        for explicit in False, True:
            data = self._spliced(sorted(self._edits(colors, explicit), key=lambda e: e.start))
            if self._colors_in(data) == list(colors):
                return data
        raise IllusionError(
            f"the new colors would be misread in the notation of {self.path}; "
            "write its colors as hex codes, such as #ff8800"
        )

    def _edits(self, colors: Sequence[str], explicit: bool) -> Iterator[Edit]:
        codes = _CODE.findall(self.data.replace(b"\0", b"").decode("latin-1"))
        upper = sum(map(str.isupper, codes)) > sum(map(str.islower, codes))
        for literal, color in zip(self.literals, colors, strict=True):
            cased = color.upper() if upper else color
            for place in literal.entry.places:
                if explicit and isinstance(place, Written) and place.is_bare:
                    yield Edit(place.start, place.text.end, cased)
                elif color != literal.entry.color:
                    yield from place.edits(cased)

    def _spliced(self, edits: Sequence[Edit]) -> bytes:
        if not edits or isinstance(edits[0].new, bytes):
            pieces, at = [], 0
            for edit in edits:
                assert isinstance(edit.new, bytes)
                pieces += [self.data[at : edit.start], edit.new]
                at = edit.end
            return b"".join([*pieces, self.data[at:]])
        text, encoding = decode(self.data, self.path)
        # Readers saw the text without its byte order mark, and with one character to a line's end.
        mark = len(text) - len(text.lstrip("\ufeff"))
        shortened = [end.start() - mark - n for n, end in enumerate(re.finditer("\r\n", text))]
        parts, at = [], 0
        for edit in edits:
            start, end = (mark + n + bisect_left(shortened, n) for n in (edit.start, edit.end))
            parts += [text[at:start], str(edit.new)]
            at = end
        return "".join([*parts, text[at:]]).encode(encoding)

    def _colors_in(self, data: bytes) -> list[str] | None:
        found = Found(self.path)
        try:
            read_into(data, found)
        except IllusionError:
            return None
        return [literal.entry.color for literal in found.literals]
