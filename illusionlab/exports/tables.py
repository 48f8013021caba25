"""Tables for spreadsheets."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

_FORMULA = re.compile(r"(?![+-]?[\d.,]*([eE][+-]?\d+)?%?\Z)[=+\-@\t\r]")


def csv_text(rows: Sequence[Mapping[str, object]]) -> str:
    """With a column for every key. Text that a spreadsheet would run gets an apostrophe first."""
    columns = [*dict.fromkeys(name for row in rows for name in row)]
    lines: list[Sequence[object]] = [columns, *([*map(row.get, columns)] for row in rows)]
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells]
        for cells in lines
    )
    # Without the mark, Excel misreads every letter that is not ASCII.
    return text if (text := buffer.getvalue()).isascii() else f"\ufeff{text}"
