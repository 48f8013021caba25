"""Tables of colors, and lists as people type them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from illusionlab.color import Reading, read_color
from illusionlab.errors import IllusionError
from illusionlab.inputs.swatches.channels import Channels, Entry, add_all
from illusionlab.inputs.swatches.found import Found, Remark, is_near_a_color_name, reading_or_remark
from illusionlab.inputs.tables import TITLE_ROWS, column_key, to_number

_FUNCTION = r"\b(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color)\([^()\n]*\)"
_WRITTEN = re.compile(rf"#\w+|{_FUNCTION}|\b0x[0-9a-f]{{6}}\b", re.I)
_BARE_HEX = re.compile(r"(?<!\d[.,])\b[0-9a-f]{6}\b", re.I)
_NUMBER = re.compile(r"(?<![\w.#-])-?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]\d+)?%?(?![\w.])")
# What a mistyped color looks like, and a title does not.
_BOTCHED = re.compile(r"#\s?\w|\w\(|\b(?=\w{0,7}\d)\w{5,8}\b|\de\+\d|^\W*\d+\W*$", re.I)
_COMMENT = re.compile(
    r"/\*(?s:.*?)(?:\*/|\Z)|(?<![^\s])//.*|^ *(?:#+(?: (?![0-9a-f]{6}\b).*)?|; .*|sep=.)$",
    re.I | re.M,
)
_SUMMARY = re.compile(r"((grand |sub)?total|sum|average|mean):?", re.I)
_RGB = ("r", "g", "b"), ("red", "green", "blue")
_HEX_KEY = re.compile(r"(?<![a-z])(hex|html)")
_COLOR_KEY = re.compile(r"(css|color|value|code|rgb|swatch)s?(_(code|value))?")
_NOTATION_KEY = re.compile(r"(?<![a-z])(rgb|hsl|hs[vb]|hwb|(ok)?l(ab|ch)|cmyk|pantone|pms)")
_ASK_FOR_HEADER = "add a header such as name,hex or name,r,g,b"


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read(text: str, found: Found) -> None:
    rows = []
    for row in _rows(text, found):
        if _SUMMARY.fullmatch(row.filled[0]) and all(map(_is_number, row.filled[1:])):
            found.add(row.filled[0], Remark.BLANK, row.line)
        else:
            rows.append(row)
    for index, header in enumerate(rows[:TITLE_ROWS]):
        body = [row for row in rows[index + 1 :] if row.cells != header.cells]
        if table := _Table.under(header, body):
            titles = [row for row in rows[:index] if not any(map(_is_written, row.cells))]
            above = [row for row in rows[:index] if row not in titles]
            entries = _free(above, found)
            for row in body:
                with found.at(row.line):
                    entries += table.read(row)
            return add_all(entries, found)
    return add_all(_free(rows, found), found)


def _rows(text: str, found: Found) -> list[_Row]:
    text = _COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text)
    # The commas of `rgb(1, 2, 3)` part no cells, even without quotes. No text holds a NUL.
    text = re.sub(_FUNCTION, lambda match: match[0].replace(",", "\0"), text, flags=re.I)
    text = re.sub(r"^[|: -]+$", "", text, flags=re.M)
    lines = re.sub(r'"[^"]*"', "", text).split("\n")
    # The comma is last, and so loses a tie: beside another mark it may be a decimal one.
    delimiter = max("\t;|,", key=lambda mark: sum(mark in line.strip(" ") for line in lines))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if any("\n" in cell and _WRITTEN.search(cell.partition("\n")[2]) for cell in cells):
                raise found.error_at(line, "a quote opens here and takes in the colors below it")
            cleaned = [re.sub('^="', "", c).replace("\0", ",").strip().strip("'\"`") for c in cells]
            if any(cleaned):
                rows.append(_Row(line, cleaned))
            line = reader.line_num + 1
    except csv.Error as error:
        raise found.error_at(line, f"not a valid table: {error}") from None
    return rows


def _is_written(cell: str) -> bool:
    """Unlike a word or bare digits, this can only be meant as a color."""
    return bool(_WRITTEN.fullmatch(cell))


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.replace(",", ".").replace(" %", "%")))


def _is_word(cell: str) -> bool:
    """One of CSS's color names, perhaps with spaces."""
    word = "".join(cell.split())
    hexadecimal = re.fullmatch("[a-f]+", word, re.I)
    return word.isalpha() and not hexadecimal and isinstance(reading_or_remark(word), Reading)


def _read(cell: str) -> Reading:
    if re.fullmatch(r"[\d.,]+e\+\d+", cell, re.I):
        raise IllusionError(
            f"{cell!r} is not a color; a spreadsheet took a hex code for a number, so type it "
            "again with its #"
        )
    text = "".join(cell.split()) if _is_word(cell) else re.sub("^0[xX]", "#", cell)
    # The first is cached, and the second says what is wrong.
    return reading if isinstance(reading := reading_or_remark(text), Reading) else read_color(text)


def _channels(cells: Sequence[str]) -> Channels:
    rgb = [to_number(cell, "a channel") * (255 if "%" in cell else 1) for cell in cells[:3]]
    return Channels(tuple(rgb), *(to_number(cell, "alpha") for cell in cells[3:] if cell))


@dataclass(frozen=True)
class _Table:
    header: _Row
    colors: list[int]
    """Columns that each hold a whole color."""
    rgb: list[int]
    name: list[int]
    alpha: list[int]

    @classmethod
    def under(cls, header: _Row, body: Sequence[_Row]) -> "_Table | None":
        """The table that this row heads, if it names a column of colors."""
        if any(_is_written(c) or _BARE_HEX.fullmatch(c) for c in header.cells):
            return None
        first = body[0] if body else header
        keys = [column_key(re.sub(r"\(.*|[#:]", "", cell)) for cell in header.cells]

        def mostly(column: int, pattern: re.Pattern[str]) -> bool:
            cells = [cell for row in body[:50] if (cell := row.cell(column))]
            return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) > len(cells)

        rgb = next(([keys.index(k) for k in names] for names in _RGB if {*names} <= {*keys}), [])
        # Above anything but numbers, `red,green,blue` is three colors.
        if rgb and not any(_is_number(row.cell(rgb[0])) for row in body):
            rgb = []
        # A title such as `Hex codes` has fewer cells than the rows below it.
        if len(header.filled) < min(2, len(first.filled)):
            return None
        hexes = [i for i, key in enumerate(keys) if _HEX_KEY.search(key)]
        named = [i for i, key in enumerate(keys) if _COLOR_KEY.fullmatch(key)]
        if not (rgb or hexes or named or "name" in keys):
            return None
        written = [i for i, key in enumerate(keys) if key and mostly(i, _WRITTEN)]
        if hexes or rgb:
            # Other notations repeat the same colors, less exactly.
            written = [i for i in written if not _NOTATION_KEY.search(keys[i])]
        colors = sorted({*hexes, *written})
        if not colors and not rgb:
            bare = [i for i in named if mostly(i, _BARE_HEX) or keys[i] == "rgb"]
            words = [i for i in named if _is_word(first.cell(i))]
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
            i for i in others if not mostly(i, _NUMBER)
        ]
        return cls(header, colors, rgb, name[:1], alpha[:1])

    def read(self, row: _Row) -> Iterator[Entry]:
        if any(row.cells[len(self.header.cells) :]):
            raise IllusionError("more values than columns; quote any that holds the separator")
        name = "".join(map(row.cell, self.name))
        alpha = [row.cell(column) for column in self.alpha if row.cell(column)]
        if not any(map(row.cell, self.colors)):
            rgb = [row.cell(column) for column in self.rgb]
            yield name, _channels(rgb + alpha) if any(rgb) else Remark.BLANK, row.line
        for column in self.colors:
            if not (cell := row.cell(column)):
                continue
            label = f"{name}.{self.header.cells[column]}" if len(self.colors) > 1 else name
            if len(self.header.cells) == 1 and _WRITTEN.search(cell):
                yield from ((*named, row.line) for named in _embedded(cell, _WRITTEN))
                continue
            numbers = _NUMBER.findall(cell)
            if len(numbers) == 3 and not re.search("[a-zA-Z#]", cell):
                yield label, _channels(numbers + alpha), row.line
                continue
            reading = _read(cell)
            if alpha and to_number(alpha[0], "alpha") not in (1, 100, 255):
                reading = replace(reading, opaque=False)
            yield label.removeprefix("."), reading, row.line


def _free(rows: Sequence[_Row], found: Found) -> list[Entry]:
    """Rows with no header, each of colors or of one color and its name."""
    layouts = [tuple(map(_is_written, row.filled)) for row in rows]
    if len(rows) == 2 and layouts[0] == (False,) * len(layouts[1]):
        names, codes = rows[0].filled, rows[1].filled
        if len(codes) > 1 and all(layouts[1]) and not any(map(_BOTCHED.search, names)):
            with found.at(rows[1].line):
                return [(n, _read(c), rows[1].line) for n, c in zip(names, codes, strict=True)]
    # Where rows are laid out alike, the words beside their codes are names.
    coded = [layout for layout in layouts if any(layout)]
    tabular = len(rows) > 1 and len(set(coded)) == 1 and not all(coded[0])
    entries: list[Entry] = []
    titles: list[_Row] = []
    for index, row in enumerate(rows):
        with found.at(row.line):
            if index == len(titles) < min(TITLE_ROWS, len(rows) - 1) and _is_title(row, rows[-1]):
                titles.append(row)
                entries.append((" ".join(row.filled), Remark.TITLE, row.line))
                continue
            colors = list(_colors(row.filled, tabular and len(row.filled) == len(coded[0])))
            if titles and isinstance(colors[0][1], Channels) and _names_another_space(titles[-1]):
                raise IllusionError(
                    f"only red, green and blue are read as numbers, and line {titles[-1].line} "
                    "names others; write each color like lab(50 20 -30) or hsl(210 30% 50%)"
                )
        if len(rows) == 1 and _is_word(colors[0][0]):
            entries.append((colors[0][0], Remark.NAME, row.line))
        entries += [(name, color, row.line) for name, color in colors]
    return entries


def _names_another_space(title: _Row) -> bool:
    words = re.findall(r"[a-z]+", " ".join(title.cells).lower())
    return not re.search("rgb", "".join(words)) and (
        len(title.filled) > 2
        or bool(re.search(r"hs[lvb]|lab\b|lch|cmy|xyz", " ".join([*words, "".join(words)])))
    )


def _is_title(row: _Row, last: _Row) -> bool:
    text = " ".join(row.filled)
    if any(map(_BOTCHED.search, row.filled)) or _BARE_HEX.search(text):
        return False
    if len(_NUMBER.findall(text)) > 1:
        return False
    if any(map(_is_word, re.split("[:=,]", ",".join(row.filled)))):
        return False
    if is_near_a_color_name(row.filled[-1]):
        return False
    if re.fullmatch("[0-9a-f]{3,8}", text, re.I):
        return False
    # Above a list of color names, one unknown word is more likely a slip.
    return not text.isalpha() or not all(map(_is_word, last.filled))


def _colors(cells: list[str], tabular: bool) -> Iterator[tuple[str, Reading | Channels]]:
    text = ", ".join(cells)
    whole = [cell for cell in cells if _is_written(cell)]
    rest = [cell for cell in cells if not _is_written(cell)]
    pair = len(whole) == len(rest) == 1
    if not tabular and not pair and all(map(_is_word, rest)):
        yield from (("", _read(cell)) for cell in cells)
    elif tabular and not whole and len(cells) == 2 and _is_word(cells[1]):
        yield cells[0], _read(cells[1])
    elif whole:
        yield from (("".join(rest[:1]), _read(cell)) for cell in whole)
    elif pattern := next((p for p in (_WRITTEN, _BARE_HEX) if p.search(text)), None):
        yield from _embedded(text, pattern)
    elif len(_NUMBER.findall(text)) > 1:
        yield _numbered(cells)
    elif (named := re.fullmatch(r"([^:=]+)[:=](.+)", text)) and _is_word(named[2]):
        yield named[1].strip(), _read(named[2])
    elif any(map(_is_word, cells)):
        unknown = next(cell for cell in cells if not _is_word(cell))
        raise IllusionError(f"{unknown[:60]!r} is not a color; if it is a name, {_ASK_FOR_HEADER}")
    elif re.fullmatch("[a-f]{3}", text, re.I) and len(set(text)) > 1:
        raise IllusionError(f"{text!r} is not a color; if it is a hex code, write #{text}")
    elif all(len(cell) == 3 for cell in cells):
        yield from (("", _read(cell)) for cell in cells)
    else:
        yield "".join(cells[:-1][:1]), _read(cells[-1])


def _embedded(text: str, pattern: re.Pattern[str]) -> Iterator[tuple[str, Reading]]:
    """As in `blue sand: #d2b48c`, or in a line of codes with only spaces between."""
    codes = pattern.findall(text)
    name = pattern.sub("", text).strip(" \t,;:=-()[]'\"`*")
    # `Facade` is a word and `Sand #2` a name, where something else is the color.
    likely = [code for code in codes if not re.fullmatch(r"[A-F][a-f]+|#\d\d?", code)]
    if len(codes) > 1 and (re.search(r"\w", name) or likely != codes):
        codes = likely
        if len(codes) != 1:
            raise IllusionError(f"cannot tell which of these is the color; {_ASK_FOR_HEADER}")
        name = text.replace(codes[0], "").strip(" \t,;:=-")
    yield from (
        (name.partition(", ")[0] if re.search(r"\w", name) else "", _read(c)) for c in codes
    )


def _numbered(cells: list[str]) -> tuple[str, Channels]:
    numbers = [cell for cell in cells if _is_number(cell)]
    name = next((cell for cell in cells if cell not in numbers), "")
    if len(numbers) < 3:
        text = " ".join(cells)
        numbers, name = _NUMBER.findall(text), _NUMBER.sub("", text).strip(" \t,;:=()[]")
    percentages = {number.endswith("%") for number in numbers}
    if (
        len(numbers) != 3
        or len(percentages) > 1
        or re.search(r"\b(hs[lvb]|lab|cmyk?)$", name, re.I)
    ):
        raise IllusionError(
            f"cannot tell red, green and blue in these numbers; {_ASK_FOR_HEADER}, "
            "or write each color like hsl(210 30% 50%)"
        )
    return name, _channels(numbers)
