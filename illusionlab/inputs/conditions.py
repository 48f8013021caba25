"""The conditions to score something in: a table's rows, each at every value of a sweep."""

import difflib
import logging
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product
from os import PathLike as OsPathLike
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np

from illusionlab.errors import IllusionError, unknown
from illusionlab.files import PathLike, as_typed
from illusionlab.inputs.tables import column_key, read_rows, to_number

Table: TypeAlias = PathLike | Sequence[Mapping[str, Any]]
Sweep: TypeAlias = Mapping[str, str | Iterable[Any]]
SIZES = "degrees", "width_cm", "distance_cm"
MAX_VALUES, MAX_SWEPT = 1000, 200_000
_NUMBER = r"\s*([-+]?[\d.]+(?:e[-+]?\d+)?)\s*"
_RANGE = re.compile(rf"{_NUMBER}:{_NUMBER}(?::\s*(x?){_NUMBER})?")
_A_SLIP = 0.82
"""How alike two names are, by difflib, if a letter or so was mistyped."""
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Condition:
    cells: Mapping[str, Any] = field(default_factory=dict)
    """By `column_key`, without the blank ones."""
    place: str = ""
    """Its row, for messages."""
    problem: str = ""

    def locate(self, error: object) -> str:
        return f"{self.place}: {error}" if self.place else str(error)


@dataclass(frozen=True)
class Conditions:
    rows: Sequence[Condition] = (Condition(),)
    names: Mapping[str, str] = field(default_factory=dict)
    """Of the columns and of what is swept, as typed, by `column_key`."""
    swept: Sequence[str] = ()
    table: str = ""
    """Its name, for messages."""

    @classmethod
    def read(cls, table: Table, expected: Collection[str]) -> Self:
        if isinstance(table, str | OsPathLike):
            found = read_rows(Path(table), expected)
            names = {key: as_typed(name) for row in found for key, name in row.names.items()}
            rows = [
                Condition(
                    _filled({key: as_typed(cell) for key, cell in row.cells.items()}),
                    f"{row.path}:{row.line}",
                    row.problem,
                )
                for row in found
            ]
            # A spreadsheet may add columns that have neither a name nor a value.
            held = {key for row in rows for key in row.cells}
            names = {k: n for k, n in names.items() if k in held or not n.startswith("column ")}
            return cls(rows, names, table=str(table))
        return cls._listed(table)

    @classmethod
    def _listed(cls, table: Sequence[Mapping[str, Any]]) -> Self:
        if not (isinstance(table, Sequence) and all(isinstance(r, Mapping) for r in table)):
            raise IllusionError("palettes are a CSV file, or a list with a dictionary for each")
        if not table:
            raise IllusionError("there are no palettes to score")
        names = {column_key(str(name)): str(name) for row in table for name in row}
        keyed = ({column_key(str(name)): cell for name, cell in row.items()} for row in table)
        rows = [Condition(_filled(cells), f"palette {n}") for n, cells in enumerate(keyed, start=1)]
        return cls(rows, names, table="the palettes")

    def renamed(self, keys: Mapping[str, str | None]) -> Self:
        """With these columns under new names, in place of any that had them. None drops one."""

        def moved(old: Mapping[str, Any]) -> dict[str, Any]:
            kept = {key: value for key, value in old.items() if key not in keys.values()}
            return {new: value for key, value in kept.items() if (new := keys.get(key, key))}

        rows = [replace(row, cells=moved(row.cells)) for row in self.rows]
        names = {key: keys.get(key) or name for key, name in self.names.items()}
        return replace(self, rows=rows, names=moved(names))

    def crossed(self, sweep: Sweep) -> Self:
        """Each row at every mixture of the sweep's values."""
        names = {column_key(name): name for name in sweep}
        for key in names.keys() & self.names.keys():
            raise IllusionError(f"{names[key]} is both swept and a column of {self.table}")
        values = [sweep_values(name, sweep[name]) for name in names.values()]
        if sweep and (count := len(self.rows) * math.prod(map(len, values))) > MAX_SWEPT:
            raise IllusionError(f"{count:,} conditions are past the limit of {MAX_SWEPT:,}")
        mixtures = [dict(zip(names, each, strict=True)) for each in product(*values)]
        rows = [replace(r, cells={**r.cells, **mix}) for r in self.rows for mix in mixtures]
        return replace(self, rows=rows, names={**self.names, **names}, swept=[*names])

    def check_names(self, known: Collection[str], given: Collection[str]) -> None:
        """`known` are the names that have an effect, and `given` those that were set apart."""
        keys = {column_key(name): name for name in known}
        for key in set(map(column_key, given)) & self.names.keys():
            if all(key in row.cells for row in self.rows):
                where = "swept" if key in self.swept else f"a column of {self.table}"
                raise IllusionError(f"{self.names[key]} is given, and is also {where}")
        absent, own = keys.keys() - self.names.keys(), []
        for key in (key for key in self.names if key not in keys):
            if key in self.swept:
                raise unknown("thing to sweep", self.names[key], known)
            if near := difflib.get_close_matches(key, absent, 1, _A_SLIP):
                raise IllusionError(
                    f"{self.table}: {unknown('column', self.names[key], [keys[near[0]]])} "
                    "A column of your own needs a name that is less like it."
                )
            own.append(self.names[key])
        if own:
            unused = ", ".join(keys[key] for key in keys if key in absent)
            _log.warning(
                "These columns of %s come back with the results, and change no score: %s.%s",
                self.table,
                ", ".join(own),
                f" Columns that would are: {unused}." if unused else "",
            )


def number_in(cell: Any, name: str) -> float:
    number = to_number(str(cell), name)
    return int(number) if number.is_integer() else number


def sweep_values(name: str, given: str | Iterable[Any]) -> list[Any]:
    """From a list, or from text such as `1,2,5`, `1:4`, `0.1:0.5:0.1` or `2:32:x2`."""
    if isinstance(given, str):
        # A color such as rgb(1, 2, 3) has commas of its own.
        parts = filter(None, map(str.strip, re.split(r",(?![^(]*\))", given)))
        given = (value for part in parts for value in _expanded(name, part))
    elif not isinstance(given, Iterable):
        given = [given]
    values = [*map(_plain, islice(given, MAX_VALUES + 1))]
    if not 0 < len(values) <= MAX_VALUES:
        raise IllusionError(f"a sweep of {name} takes from 1 to {MAX_VALUES:,} values")
    return values


def _expanded(name: str, part: str) -> Iterator[str]:
    if not (match := _RANGE.fullmatch(part)):
        yield part
        return
    first, last, step = (to_number(text, name) for text in (match[1], match[2], match[4] or "1"))
    times = bool(match[3])
    if (
        last < first
        or step <= times
        or (times and first <= 0)
        or (first < last < first + step and not times)
    ):
        raise IllusionError(
            f"{name}={part} does not rise in steps; write FROM:TO:STEP, as in 0.1:0.5:0.1, "
            "or a factor, as in 2:32:x2"
        )
    for index in range(MAX_VALUES + 1):
        if float(value := f"{first * step**index if times else first + step * index:.10g}") > last:
            return
        yield value


def _plain(cell: Any) -> Any:
    return cell.tolist() if isinstance(cell, np.generic | np.ndarray) else cell


def _filled(cells: Mapping[str, Any]) -> dict[str, Any]:
    """A data frame has NaN for a blank."""
    plain = {key: _plain(cell) for key, cell in cells.items()}
    return {k: c for k, c in plain.items() if c not in ("", None) and c == c}
