"""Tables as spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from illusionlab.color import is_color
from illusionlab.errors import IllusionError
from illusionlab.files import MEGABYTE, read_text

MAX_BYTES = 32 * MEGABYTE
TITLE_ROWS = 30


class HeaderError(IllusionError):
    """The file is not the kind of table that was expected."""


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str]
    """By `column_key`."""
    names: Mapping[str, str] = field(default_factory=dict)
    """The header as it was typed, by `column_key`."""
    problem: str = ""

    @contextmanager
    def located(self) -> Iterator[None]:
        try:
            yield
        except IllusionError as error:
            raise IllusionError(f"{self.path}:{self.line}: {error}") from None

    def number(self, column: str) -> float:
        return to_number(self.cells.get(column, ""), column)


def to_number(text: str, what: str) -> float:
    """A decimal comma is taken as such, since no column here holds thousands."""
    try:
        value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-").rstrip("% "))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise IllusionError(f"{what} must be a number, not {text!r}")
    return value / 100 if text.endswith("%") else value


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    key = re.sub(r"[\s_-]+", "_", name.strip().lower())
    return re.sub(r"(?<![^_])grey(?![^_])", "gray", key).replace("colour", "color")


def read_table(path: Path, expected: Collection[str]) -> list[Row]:
    """The rows under the first line that names most of the expected columns."""
    rows = read_rows(path, expected)
    for row in rows:
        if row.problem:
            raise IllusionError(f"{path}:{row.line}: {row.problem}")
    return rows


def read_rows(path: Path, expected: Collection[str]) -> list[Row]:
    """As `read_table`, but a row that cannot be read has a `problem`, and the others are kept."""
    wanted = {column_key(name) for name in expected}
    # Where files were joined, each may have left its byte order mark.
    text = re.sub(r"(?<![\r\n])\ufeff", "\n", read_text(path, MAX_BYTES)).replace("\ufeff", "")

    def named(cells: Sequence[str]) -> int:
        return len(wanted.intersection(map(column_key, cells)))

    try:
        found = [
            (named(cells), -index, delimiter)
            for delimiter in ",;\t|"
            for index, (_, cells) in zip(range(TITLE_ROWS), _rows(text, delimiter), strict=False)
        ]
        matches, place, delimiter = max(found, key=lambda f: f[:2], default=(0, 0, ""))
        # Of joined files, a later one's header may name more columns than the first's.
        whole = (f for f in found if f[2] == delimiter and f[0] >= max(2, matches / 2))
        matches, place, _ = next(whole, (matches, place, delimiter))
        if not matches:
            raise HeaderError(
                f"{path} needs a header that names its columns: {', '.join(expected)}"
            )
        lines = list(_rows(text, delimiter))[-place:]
    except csv.Error as error:
        raise IllusionError(f"{path} is not a valid table: {error}") from None
    rows, header, names = [], lines[0][1], {}
    for line, cells in lines:
        if cells == header or (named(cells) >= max(2, matches / 2) and not _are_values(cells)):
            header, names = cells, _names(cells, wanted, f"{path}:{line}")
            continue
        surplus = any(cells[len(names) :])
        problem = f"more values than columns; quote any that holds {delimiter!r}" if surplus else ""
        rows.append(Row(path, line, dict(zip(names, cells, strict=False)), names, problem))
    if not rows:
        raise IllusionError(f"{path} has a header but no rows")
    return rows


def _are_values(cells: Sequence[str]) -> bool:
    """Although some are also names of columns, as `gray` may be."""
    return any(re.match(r"#|-?[\d.,]+$", cell) for cell in cells) or all(map(is_color, cells))


def _names(header: Sequence[str], wanted: Collection[str], place: str) -> dict[str, str]:
    """Each column's name by its key. One without a name of its own is numbered."""
    names: dict[str, str] = {}
    for number, name in enumerate(header, start=1):
        if (key := column_key(name)) in names and key in wanted:
            raise IllusionError(f"{place}: column {key!r} is given twice")
        while not name or column_key(name) in names:
            name = f"{name or 'column'} {number}"
        names[column_key(name)] = name
    return names


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, Sequence[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells) and not re.match(r"#\s(?![0-9a-fA-F]{6}\b)", cells[0]):
            yield reader.line_num, cells
