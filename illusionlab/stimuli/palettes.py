"""Colors for a plate's slots: one palette as a user gives it, or many as arrays."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self, TypeAlias

import numpy as np

from illusionlab.color import Bytes, from_hex, to_hex

Palette: TypeAlias = Mapping[str, str | Sequence[int]]
"""One color per slot, in any form that `parse_color` takes."""


class Palettes(Mapping[str, Bytes]):
    """A batch of palettes. Each slot's name gives its colors, as 8-bit sRGB (count, 3).

    >>> pair = Palettes.of([{"patch": "#808080"}, {"patch": "#ff8800"}])
    >>> pair.count, pair.take([1]).hexes()
    (2, {'patch': '#ff8800'})
    """

    def __init__(self, columns: Mapping[str, Bytes]) -> None:
        self._columns = dict(columns)
        self.count = len(next(iter(columns.values()))) if columns else 1
        """How many palettes there are. What has no slots, as a picture, has one."""

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, str]]) -> Self:
        """From whole palettes of `#rrggbb`, such as scores hold."""
        digits = {name: "".join(row[name][1:] for row in rows) for name in rows[0]}
        return cls({name: from_hex(f"#{text}").reshape(-1, 3) for name, text in digits.items()})

    @classmethod
    def join(cls, batches: Sequence["Palettes"]) -> Self:
        """The batches one after another."""
        return cls({n: np.concatenate([batch[n] for batch in batches]) for n in batches[0]})

    def take(self, rows: slice | Sequence[int]) -> "Palettes":
        """Only these palettes."""
        index = rows if isinstance(rows, slice) else list(rows)
        return Palettes({name: colors[index] for name, colors in self._columns.items()})

    def gather(self, paints: Sequence[str]) -> Bytes:
        """The named slots and `#rrggbb` constants as one array: (count, paints, 3)."""
        columns, shape = self._columns, (self.count, 3)
        return np.stack(
            [columns[p] if p in columns else np.broadcast_to(from_hex(p), shape) for p in paints],
            axis=-2,
        )

    def hexes(self, row: int = 0) -> dict[str, str]:
        """One palette, as `#rrggbb` by slot."""
        return {name: to_hex(colors[row]) for name, colors in self._columns.items()}

    def __getitem__(self, slot: str) -> Bytes:
        return self._columns[slot]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)
