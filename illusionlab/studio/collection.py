"""The palettes that have been collected for a worksheet. All tabs add to one list, on disk."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass

from filelock import FileLock

from illusionlab.errors import IllusionError
from illusionlab.inputs.collection import MAX_PICKS
from illusionlab.studio.bench import Bench
from illusionlab.studio.jobs import read, write
from illusionlab.studio.workspace import Workspace


@dataclass(frozen=True)
class Entry:
    id: str
    title: str
    bench: Bench


@dataclass(frozen=True)
class _Saved:
    entries: list[Entry]


class Collection:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._path = workspace, workspace.root / "collected.json"

    def entries(self) -> list[Entry]:
        return read(_Saved, self._path).entries if self._path.exists() else []

    def add(self, bench: Bench) -> list[Entry]:
        bench = bench.settled(self._workspace)[0]

        def added(entries: list[Entry]) -> list[Entry]:
            if any(
                (e.bench.source, e.bench.colors) == (bench.source, bench.colors) for e in entries
            ):
                return entries
            if len(entries) >= MAX_PICKS:
                raise IllusionError(f"a worksheet is limited to {MAX_PICKS} palettes")
            return [*entries, Entry(uuid.uuid4().hex, bench.source.title, bench)]

        return self._change(added)

    def remove(self, id: str) -> list[Entry]:
        return self._change(lambda entries: [entry for entry in entries if entry.id != id])

    def advance(self, id: str) -> list[Entry]:
        """Put it before its neighbor."""

        def advanced(entries: list[Entry]) -> list[Entry]:
            return sorted(entries, key=lambda entry: entries.index(entry) - 1.5 * (entry.id == id))

        return self._change(advanced)

    def _change(self, change: Callable[[list[Entry]], list[Entry]]) -> list[Entry]:
        with FileLock(self._workspace.root / ".lock"):
            write(self._path, _Saved(entries := change(self.entries())))
        return entries
