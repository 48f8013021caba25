"""Lists of colors as people type them, with no header."""

import re
from collections.abc import Iterator, Sequence

from illusionlab.color import Reading
from illusionlab.errors import IllusionError
from illusionlab.inputs.swatches.cells import (
    ASK_FOR_HEADER,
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
)
from illusionlab.inputs.swatches.channels import Channels, Entry
from illusionlab.inputs.swatches.excerpts import Excerpt, join
from illusionlab.inputs.swatches.found import Found, Remark, is_near_a_color_name
from illusionlab.inputs.tables import TITLE_ROWS

# What a mistyped color looks like, and a title does not.
_BOTCHED = re.compile(r"#\s?\w|\w\(|\b(?=\w{0,7}\d)\w{5,8}\b|\de\+\d|^\W*\d+\W*$", re.I)


def read_free(rows: Sequence[Row], found: Found) -> list[Entry]:
    """Rows with no header, each of colors or of one color and its name."""
    layouts = [tuple(map(is_written, row.filled)) for row in rows]
    if len(rows) == 2 and layouts[0] == (False,) * len(layouts[1]):
        names, codes = rows[0].filled, rows[1].filled
        if len(codes) > 1 and all(layouts[1]) and not any(map(_BOTCHED.search, names)):
            with found.at(rows[1].line):
                return [(n, read_cell(c), rows[1].line) for n, c in zip(names, codes, strict=True)]
    # Where rows are laid out alike, the words beside their codes are names.
    coded = [layout for layout in layouts if any(layout)]
    tabular = len(rows) > 1 and len(set(coded)) == 1 and not all(coded[0])
    entries: list[Entry] = []
    titles: list[Row] = []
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
        if len(rows) == 1 and is_word(colors[0][0]):
            entries.append((colors[0][0], Remark.NAME, row.line))
        entries += [(name, color, row.line) for name, color in colors]
    return entries


def _names_another_space(title: Row) -> bool:
    words = re.findall(r"[a-z]+", " ".join(title.cells).lower())
    return not re.search("rgb", "".join(words)) and (
        len(title.filled) > 2
        or bool(re.search(r"hs[lvb]|lab\b|lch|cmy|xyz", " ".join([*words, "".join(words)])))
    )


def _is_title(row: Row, last: Row) -> bool:
    text = " ".join(row.filled)
    if any(map(_BOTCHED.search, row.filled)) or BARE_HEX.search(text):
        return False
    if len(NUMBER.findall(text)) > 1:
        return False
    if any(map(is_word, re.split("[:=,]", ",".join(row.filled)))):
        return False
    if is_near_a_color_name(row.filled[-1]):
        return False
    if re.fullmatch("[0-9a-f]{3,8}", text, re.I):
        return False
    # Above a list of color names, one unknown word is more likely a slip.
    return not text.isalpha() or not all(map(is_word, last.filled))


def _colors(cells: list[Excerpt], tabular: bool) -> Iterator[tuple[str, Reading | Channels]]:
    text = join(cells, ", ")
    whole = [cell for cell in cells if is_written(cell)]
    rest = [cell for cell in cells if not is_written(cell)]
    pair = len(whole) == len(rest) == 1
    if not tabular and not pair and all(map(is_word, rest)):
        yield from (("", read_cell(cell)) for cell in cells)
    elif tabular and not whole and len(cells) == 2 and is_word(cells[1]):
        yield cells[0], read_cell(cells[1])
    elif whole:
        yield from (("".join(rest[:1]), read_cell(cell)) for cell in whole)
    elif pattern := next((p for p in (WRITTEN, BARE_HEX) if p.search(text)), None):
        yield from read_embedded(text, pattern)
    elif len(NUMBER.findall(text)) > 1:
        yield _numbered(cells)
    elif (named := re.fullmatch(r"([^:=]+)[:=](.+)", text)) and is_word(named[2]):
        yield named[1].strip(), read_cell(text.cut(*named.span(2)).trimmed())
    elif any(map(is_word, cells)):
        unknown = next(cell for cell in cells if not is_word(cell))
        raise IllusionError(f"{unknown[:60]!r} is not a color; if it is a name, {ASK_FOR_HEADER}")
    elif re.fullmatch("[a-f]{3}", text, re.I) and len(set(text)) > 1:
        raise IllusionError(f"{text!r} is not a color; if it is a hex code, write #{text}")
    elif all(len(cell) == 3 for cell in cells):
        yield from (("", read_cell(cell)) for cell in cells)
    else:
        yield "".join(cells[:-1][:1]), read_cell(cells[-1])


def _numbered(cells: list[Excerpt]) -> tuple[str, Channels]:
    numbers = [cell for cell in cells if is_number(cell)]
    name: str = next((cell for cell in cells if cell not in numbers), "")
    if len(numbers) < 3:
        text = join(cells, " ")
        numbers, name = text.matches(NUMBER), NUMBER.sub("", text).strip(" \t,;:=()[]")
    percentages = {number.endswith("%") for number in numbers}
    if (
        len(numbers) != 3
        or len(percentages) > 1
        or re.search(r"\b(hs[lvb]|lab|cmyk?)$", name, re.I)
    ):
        raise IllusionError(
            f"cannot tell red, green and blue in these numbers; {ASK_FOR_HEADER}, "
            "or write each color like hsl(210 30% 50%)"
        )
    return name, read_channels(numbers)
