"""The rows that a study's page saved, after people have joined, sorted and pruned their files."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from illusionlab.files import MEGABYTE, as_typed, check_format, composed, read_bytes
from illusionlab.inputs.tables import Row
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate

COLUMNS = "person", "kind", "palette"
"""A table of matches with any of these is pooled with others."""
_PLATE_IN_PAGE = re.compile(rb'"(p[0-9a-f]{12})": "([A-Za-z0-9+/=]+)"')
_SAME_ANSWER = "person plate plate_data kind target mirrored test surround match palette"


def text(row: Row, column: str) -> str:
    return as_typed(row.cells.get(column, ""))


def plate_of(row: Row) -> Plate | None:
    return _unpacked(packed) if (packed := row.cells.get("plate_data")) else None


_unpacked = lru_cache(maxsize=64)(snapshot.unpack)


def without_gaps(row: Row) -> Row:
    """R writes NA in each empty cell."""
    gaps = (name for name, cell in row.cells.items() if cell == "NA" and name != "person")
    return _with(row, **dict.fromkeys(gaps, ""))


def with_plates(rows: Sequence[Row], pages: Iterable[Path]) -> list[Row]:
    """Each row with its own `plate_data`, which stays empty if there is no telling."""

    @cache
    def in_pages() -> dict[bytes, bytes]:
        found = (_PLATE_IN_PAGE.findall(read_bytes(page, 1024 * MEGABYTE)) for page in pages)
        return dict(pair for pairs in found for pair in pairs)

    holders = defaultdict(list)
    for row in rows:
        if row.cells.get("plate_data"):
            holders[row.cells.get("plate_id") or text(row, "plate")].append(row)

    def packed(row: Row) -> str:
        if not (name := row.cells.get("plate_id")):
            return _from_first_row(row, holders[text(row, "plate")])
        if holders[name]:
            return str(holders[name][0].cells["plate_data"])
        return in_pages().get(name.encode(), b"").decode()

    return [
        _with(row, plate_data=packed(row))
        if row.cells.get("palette") and not row.cells.get("plate_data")
        else row
        for row in rows
    ]


def _with(row: Row, **cells: str) -> Row:
    return replace(row, cells=row.cells | cells)


def _from_first_row(row: Row, named: Sequence[Row]) -> str:
    """0.1.0 saved a plate only in a sitting's first row, and variants share a name."""
    own = [r for r in named if r.cells.get("person") == row.cells.get("person")]
    here = [r for r in own if r.path == row.path]
    if len(variants := {r.cells["plate_data"] for r in here or own or named}) == 1:
        return variants.pop()
    return next((r.cells["plate_data"] for r in reversed(here) if r.line < row.line), "")


def counted_once(rows: Sequence[Row]) -> list[Row]:
    """Of a sitting's saves only the last, since an undo may have changed an earlier answer."""
    saves, last, kept = [], dict[str | None, float](), dict[Hashable, Row]()
    for row in rows:
        with row.located():
            if row.cells.get("format"):
                check_format({"format": int(row.number("format"))}, "this row")
            saves.append(row.number("save") if row.cells.get("sitting") else 0)
        last[row.cells.get("sitting")] = max(saves[-1], last.get(row.cells.get("sitting"), 0))
    # Where no person is named the file stands in, so an answer must be kept in its longest one.
    lengths = Counter(row.path for row in rows)
    for row, save in sorted(zip(rows, saves, strict=True), key=lambda pair: -lengths[pair[0].path]):
        if save == last[row.cells.get("sitting")]:
            with row.located():
                kept.setdefault(_identity(row), row)
    return _with_people([*kept.values()])


def short_names(paths: Collection[Path]) -> dict[Path, str]:
    """Each file's name, after as many of its folders as tell it from the others."""
    parts, names = {path: path.resolve().parts for path in paths}, dict[Path, str]()
    for depth in range(max(map(len, parts.values()), default=0), 0, -1):
        ends = Counter(own[-depth:] for own in parts.values())
        names |= {p: "/".join(own[-depth:]) for p, own in parts.items() if ends[own[-depth:]] == 1}
    return names


def _with_people(rows: Sequence[Row]) -> list[Row]:
    """A code is the same in capitals. Without one, a person is known by their file."""
    names = short_names({row.path for row in rows})
    people = [composed(text(row, "person") or names[row.path]) for row in rows]
    spellings = {person.casefold(): person for person in people}
    return [_with(r, person=spellings[p.casefold()]) for r, p in zip(rows, people, strict=True)]


def _identity(row: Row) -> Hashable:
    if row.cells.get("sitting"):
        return row.cells["sitting"], row.number("trial")
    if row.cells.get("seconds") and row.cells.get("kind"):
        return row.number("seconds"), *(text(row, name).lower() for name in _SAME_ANSWER.split())
    # In a table made by hand, equal rows are repeats.
    return row.path, row.line


def grouped(rows: Iterable[Row], key: Callable[[Row], Hashable]) -> list[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return [*groups.values()]


def study_of(row: Row) -> Hashable:
    """0.1.0 gave a study no name, so there its plate must do."""
    if not (row.cells.get("kind") and row.cells.get("target")):
        return None
    return row.cells.get("study") or (text(row, "plate"), row.cells.get("plate_data", ""))
