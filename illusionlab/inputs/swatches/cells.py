"""Text cut into rows and cells, and the colors that one cell can hold."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from illusionlab.color import Reading, read_color
from illusionlab.errors import IllusionError
from illusionlab.inputs.swatches.channels import Channels
from illusionlab.inputs.swatches.excerpts import Excerpt, blanked, find, lines_of
from illusionlab.inputs.swatches.found import Found, reading_or_remark
from illusionlab.inputs.swatches.places import Written, placed
from illusionlab.inputs.tables import to_number

_FUNCTION = r"\b(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color)\([^()\n]*\)"
WRITTEN = re.compile(rf"#\w+|{_FUNCTION}|\b0x[0-9a-f]{{6}}\b", re.I)
BARE_HEX = re.compile(r"(?<!\d[.,])\b[0-9a-f]{6}\b", re.I)
NUMBER = re.compile(r"(?<![\w.#-])-?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]\d+)?%?(?![\w.])")
_COMMENT = re.compile(
    r"/\*(?s:.*?)(?:\*/|\Z)|(?<![^\s])//.*|^ *(?:#+(?: (?![0-9a-f]{6}\b).*)?|; .*|sep=.)$",
    re.I | re.M,
)
ASK_FOR_HEADER = "add a header such as name,hex or name,r,g,b"


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[Excerpt]

    @property
    def filled(self) -> list[Excerpt]:
        return [cell for cell in self.cells if cell]

    def cell(self, column: int) -> Excerpt:
        return self.cells[column] if column < len(self.cells) else Excerpt("")


def split_rows(text: str, found: Found) -> list[Row]:
    text = source = _COMMENT.sub(lambda match: blanked(match[0]), text)
    starts = [line.start for line in lines_of(source)]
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
            if any("\n" in cell and WRITTEN.search(cell.partition("\n")[2]) for cell in cells):
                raise found.error_at(line, "a quote opens here and takes in the colors below it")
            cleaned = [re.sub('^="', "", c).replace("\0", ",").strip().strip("'\"`") for c in cells]
            if any(cleaned):
                rows.append(Row(line, list(_located(cleaned, source, starts[line - 1]))))
            line = reader.line_num + 1
    except csv.Error as error:
        raise found.error_at(line, f"not a valid table: {error}") from None
    return rows


def _located(cells: Sequence[str], source: str, start: int) -> Iterator[Excerpt]:
    for cell in cells:
        yield (excerpt := find(source, cell, start))
        start = excerpt.end


def is_written(cell: str) -> bool:
    """Unlike a word or bare digits, this can only be meant as a color."""
    return bool(WRITTEN.fullmatch(cell))


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell.replace(",", ".").replace(" %", "%")))


def is_word(cell: str) -> bool:
    """One of CSS's color names, perhaps with spaces."""
    word = "".join(cell.split())
    hexadecimal = re.fullmatch("[a-f]+", word, re.I)
    return word.isalpha() and not hexadecimal and isinstance(reading_or_remark(word), Reading)


def read_cell(cell: Excerpt) -> Reading:
    if re.fullmatch(r"[\d.,]+e\+\d+", cell, re.I):
        raise IllusionError(
            f"{cell!r} is not a color; a spreadsheet took a hex code for a number, so type it "
            "again with its #"
        )
    text = "".join(cell.split()) if is_word(cell) else re.sub("^0[xX]", "#", cell)
    # The first is cached, and the second says what is wrong.
    reading = reading_or_remark(text)
    return placed(reading if isinstance(reading, Reading) else read_color(text), Written(cell))


def read_channels(cells: Sequence[Excerpt]) -> Channels:
    rgb = [to_number(cell, "a channel") * (255 if "%" in cell else 1) for cell in cells[:3]]
    alpha = (to_number(cell, "alpha") for cell in cells[3:] if cell)
    return Channels(tuple(rgb), cells[:3], *alpha)


def read_embedded(text: Excerpt, pattern: re.Pattern[str]) -> Iterator[tuple[str, Reading]]:
    """As in `blue sand: #d2b48c`, or in a line of codes with only spaces between."""
    codes = text.matches(pattern)
    name = pattern.sub("", text).strip(" \t,;:=-()[]'\"`*")
    # `Facade` is a word and `Sand #2` a name, where something else is the color.
    likely = [code for code in codes if not re.fullmatch(r"[A-F][a-f]+|#\d\d?", code)]
    if len(codes) > 1 and (re.search(r"\w", name) or likely != codes):
        codes = likely
        if len(codes) != 1:
            raise IllusionError(f"cannot tell which of these is the color; {ASK_FOR_HEADER}")
        name = text.replace(codes[0], "").strip(" \t,;:=-")
    yield from (
        (name.partition(", ")[0] if re.search(r"\w", name) else "", read_cell(c)) for c in codes
    )
