"""Tables of colors, whose header names the columns. Other rows are read as a list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from illusionlab.color import Reading
from illusionlab.errors import IllusionError
from illusionlab.inputs.swatches.cells import (
    BARE_HEX,
    NUMBER,
    WRITTEN,
    Row,
    is_number,
    is_word,
    is_written,
    read_cell,
    read_channels,
    read_embedded,
    split_rows,
)
from illusionlab.inputs.swatches.channels import Entry, add_all
from illusionlab.inputs.swatches.found import Found, Remark
from illusionlab.inputs.swatches.lists import read_free
from illusionlab.inputs.swatches.repeats import Repeat, with_repeats
from illusionlab.inputs.tables import TITLE_ROWS, column_key, to_number

_SUMMARY = re.compile(r"((grand |sub)?total|sum|average|mean):?", re.I)
_RGB = ("r", "g", "b"), ("red", "green", "blue")
_HEX_KEY = re.compile(r"(?<![a-z])(hex|html)")
_COLOR_KEY = re.compile(r"(css|color|value|code|rgb|swatch)s?(_(code|value))?")
_NOTATION_KEY = re.compile(r"(?<![a-z])(rgb|hsl|hs[vb]|hwb|(ok)?l(ab|ch)|cmyk|pantone|pms)")


def read(text: str, found: Found) -> None:
    rows = []
    for row in split_rows(text, found):
        if _SUMMARY.fullmatch(row.filled[0]) and all(map(is_number, row.filled[1:])):
            found.add(row.filled[0], Remark.BLANK, row.line)
        else:
            rows.append(row)
    for index, header in enumerate(rows[:TITLE_ROWS]):
        body = [row for row in rows[index + 1 :] if row.cells != header.cells]
        if table := _Table.under(header, body):
            titles = [row for row in rows[:index] if not any(map(is_written, row.cells))]
            above = [row for row in rows[:index] if row not in titles]
            entries = read_free(above, found)
            for row in body:
                with found.at(row.line):
                    entries += table.read(row)
            return add_all(entries, found)
    return add_all(read_free(rows, found), found)


@dataclass(frozen=True)
class _Table:
    header: Row
    colors: list[int]
    """Columns that each hold a whole color."""
    rgb: list[int]
    name: list[int]
    alpha: list[int]
    repeats: list[int]
    """Columns that give the same color in another notation."""

    @classmethod
    def under(cls, header: Row, body: Sequence[Row]) -> "_Table | None":
        """The table that this row heads, if it names a column of colors."""
        if any(is_written(c) or BARE_HEX.fullmatch(c) for c in header.cells):
            return None
        first = body[0] if body else header
        keys = [column_key(re.sub(r"\(.*|[#:]", "", cell)) for cell in header.cells]

        def mostly(column: int, pattern: re.Pattern[str]) -> bool:
            cells = [cell for row in body[:50] if (cell := row.cell(column))]
            return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) > len(cells)

        rgb = next(([keys.index(k) for k in names] for names in _RGB if {*names} <= {*keys}), [])
        # Above anything but numbers, `red,green,blue` is three colors.
        if rgb and not any(is_number(row.cell(rgb[0])) for row in body):
            rgb = []
        # A title such as `Hex codes` has fewer cells than the rows below it.
        if len(header.filled) < min(2, len(first.filled)):
            return None
        hexes = [i for i, key in enumerate(keys) if _HEX_KEY.search(key)]
        named = [i for i, key in enumerate(keys) if _COLOR_KEY.fullmatch(key)]
        if not (rgb or hexes or named or "name" in keys):
            return None
        written = [i for i, key in enumerate(keys) if key and mostly(i, WRITTEN)]
        if hexes or rgb:
            # Other notations repeat the same colors, less exactly.
            written = [i for i in written if not _NOTATION_KEY.search(keys[i])]
        colors = sorted({*hexes, *written})
        if not colors and not rgb:
            bare = [i for i in named if mostly(i, BARE_HEX) or keys[i] == "rgb"]
            words = [i for i in named if is_word(first.cell(i))]
            if words and "name" in keys:
                # The words are not the names, so plain digits are a product's number.
                bare = [i for i in bare if not all(row.cell(i).isdigit() for row in body)]
            colors = bare[:1] or words[-1:] or named[-1:]
        if not colors and not rgb:
            return None
        alpha = [
            i
            for i, key in enumerate(keys)
            if key in ("alpha", "opacity") or (key == "a" and rgb and "l" not in keys)
        ]
        others = [i for i, key in enumerate(keys) if key and i not in colors + rgb + alpha]
        name = [i for i in others if "name" in keys[i]] or [
            i for i in others if not mostly(i, NUMBER)
        ]
        repeats = [i for i in others if _NOTATION_KEY.search(keys[i])]
        return cls(header, colors, rgb, name[:1], alpha[:1], repeats)

    def read(self, row: Row) -> Iterator[Entry]:
        if any(row.cells[len(self.header.cells) :]):
            raise IllusionError("more values than columns; quote any that holds the separator")
        name = "".join(map(row.cell, self.name))
        alpha = [row.cell(column) for column in self.alpha if row.cell(column)]
        if not any(map(row.cell, self.colors)):
            rgb = [row.cell(column) for column in self.rgb]
            yield name, read_channels(rgb + alpha) if any(rgb) else Remark.BLANK, row.line
        for column in self.colors:
            if not (cell := row.cell(column)):
                continue
            label = f"{name}.{self.header.cells[column]}" if len(self.colors) > 1 else name
            if len(self.header.cells) == 1 and WRITTEN.search(cell):
                yield from ((*named, row.line) for named in read_embedded(cell, WRITTEN))
                continue
            numbers = cell.matches(NUMBER)
            if len(numbers) == 3 and not re.search("[a-zA-Z#]", cell):
                yield label, read_channels(numbers + alpha), row.line
                continue
            reading = read_cell(cell)
            if alpha and to_number(alpha[0], "alpha") not in (1, 100, 255):
                reading = replace(reading, opaque=False)
            yield label.removeprefix("."), self._with_repeats(reading, row), row.line

    def _with_repeats(self, reading: Reading, row: Row) -> Reading:
        if len(self.colors) > 1:
            return reading
        repeats = [Repeat(self.header.cells[i], [row.cell(i)]) for i in self.repeats]
        repeats.append(Repeat("rgb", [row.cell(column) for column in self.rgb]))
        return with_repeats(reading, repeats)
