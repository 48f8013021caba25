"""The studio's folder. Every name that a page sends is looked up here, and nowhere else."""

import itertools
import os
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Self

from illusionlab.errors import IllusionError
from illusionlab.files import check_writable, file_name, write_whole

FILES, RESULTS, JOBS = "files", "results", "jobs"
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*]')
_LONGEST_STEM, _LONGEST_SUFFIX = 50, 12
_storing = threading.Lock()


def plain_name(name: str) -> PurePath:
    """One that every system takes, and that is neither hidden nor a path."""
    path = PurePath(_UNSAFE.sub("-", file_name(name)).strip(". -") or "file")
    return PurePath(path.stem[:_LONGEST_STEM] + path.suffix[:_LONGEST_SUFFIX])


def numbered(folder: Path, name: PurePath) -> Iterator[Path]:
    yield folder / name
    yield from (folder / f"{name.stem}-{n}{name.suffix}" for n in itertools.count(2))


@dataclass(frozen=True)
class Workspace:
    """A stored file is never replaced, so a command that names it goes on giving one result."""

    root: Path

    @classmethod
    def at(cls, folder: Path) -> Self:
        check_writable(folder / FILES / "any")
        return cls(folder.resolve())

    def store(self, name: str, content: bytes) -> str:
        """Its path from the root."""
        with _storing:
            if not (path := self._place_for(name, content)).exists():
                write_whole(path, content)
        return f"{FILES}/{path.name}"

    def find(self, name: str, content: bytes) -> str | None:
        """Where `store` has put it, if it has."""
        path = self._place_for(name, content)
        return f"{FILES}/{path.name}" if path.exists() else None

    def _place_for(self, name: str, content: bytes) -> Path:
        return next(
            path
            for path in numbered(self.root / FILES, plain_name(name))
            if not path.exists()
            or (path.stat().st_size == len(content) and path.read_bytes() == content)
        )

    def file(self, name: str, folder: str = FILES) -> Path:
        """A file that lies right in `folder`, by its path from the root."""
        parent, _, own = name.rpartition("/")
        if parent == folder and own and not _UNSAFE.search(own):
            path = self.root / name
            # Not by pathlib, which raises on a name too long. A link may lead outside.
            if os.path.isfile(path) and path.resolve().is_relative_to(self.root):  # noqa: PTH113
                return path
        raise IllusionError(f"{name or 'the file'} is not in the studio's folder; choose a file")

    def names_in(self, folder: str) -> list[str]:
        found = (self.root / folder).glob("[!.]*")
        return sorted(f"{folder}/{path.name}" for path in found if path.is_file())

    def relative(self, message: str) -> str:
        """As a command that is run in this folder words it."""
        return message.replace(f"{self.root}{os.sep}", "")
