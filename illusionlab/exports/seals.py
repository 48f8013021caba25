"""Writes exports so that each can be known again, as ours and unedited, and replaced safely.

A seal is a comment that holds the checksum of the rest of the file, so any edit breaks it.
"""

import hashlib
import itertools
import logging
import struct
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from illusionlab.errors import IllusionError
from illusionlab.files import (
    MEGABYTE,
    cache_folder,
    check_writable,
    is_same_file,
    read_bytes,
    write_whole,
)

_LARGEST = 1024 * MEGABYTE
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Seal:
    comment: Callable[[bytes], bytes]
    before: bytes = b""
    """What begins the trailer that has to stay last, if the format has one."""

    def apply(self, content: bytes) -> bytes:
        at = content.rfind(self.before)
        return content[:at] + self._for(content) + content[at:]

    def is_intact(self, sealed: bytes) -> bool:
        at = sealed.rfind(self.before)
        return self.apply(sealed[: at - len(self._for(b""))] + sealed[at:]) == sealed

    def _for(self, content: bytes) -> bytes:
        return self.comment(b"illusionlab checksum " + _checksum(content).encode())


def _png_chunk(text: bytes) -> bytes:
    chunk = b"tEXtComment\0" + text
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))


_MARKUP = _Seal(lambda text: b"<!-- %s -->\n" % text)
_SEALS = {
    ".png": _Seal(_png_chunk, b"\0\0\0\0IEND"),
    ".gif": _Seal(lambda text: b"!\xfe%c%s\0" % (len(text), text), b";"),
    ".pdf": _Seal(lambda text: b"%% %s\n" % text, b"startxref"),
    ".json": _Seal(lambda text: b',\n "seal": "%s"' % text, b"\n}"),
    ".css": _Seal(lambda text: b"/* %s */\n" % text),
    ".gpl": _Seal(lambda text: b"# %s\n" % text),
    ".html": _MARKUP,
    ".htm": _MARKUP,
    ".svg": _MARKUP,
}


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _receipt(content: bytes) -> Path:
    """Stands in for the seal in formats that have no comments, such as .ase and .csv."""
    return cache_folder() / "exports" / _checksum(content)


def is_replaceable(path: Path) -> bool:
    """Whether nothing would be lost: no file, an empty one, or an export that nobody has edited."""
    if not path.exists():
        return True
    if not path.is_file() or path.stat().st_size > _LARGEST:
        return False
    old, seal = read_bytes(path, _LARGEST), _SEALS.get(path.suffix.lower())
    return not old or bool(seal and seal.is_intact(old)) or _receipt(old).exists()


def check_destination(path: Path, force: bool = False, inputs: Iterable[object] = ()) -> None:
    """`inputs` are what the command was given, of which some may be files."""
    check_writable(path)
    if any(is_same_file(path, given) for given in inputs):
        raise IllusionError(f"{path} is the input, which is never replaced; choose another name")
    if not (force or is_replaceable(path)):
        raise IllusionError(
            f"{path} exists, and illusionlab did not write it or it has been edited since; "
            "choose another name, or give --force to replace it"
        )


def write_exports(
    files: Mapping[Path, str | bytes], force: bool = False, sealed: bool = True
) -> None:
    """Write all of the files or, if one may not be replaced, none.

    Files that are not `sealed` are in the user's own format, and get a receipt whatever that is.
    """
    for path in files:
        check_destination(path, force)
    for path, content in files.items():
        data = content.encode() if isinstance(content, str) else content
        seal = _SEALS.get(path.suffix.lower()) if sealed else None
        write_whole(path, seal.apply(data) if seal else data)
        if not seal:
            with suppress(IllusionError):  # Without a receipt, replacing it only takes --force.
                write_whole(_receipt(data), b"")


def renew_exports(files: Mapping[Path, str | bytes]) -> None:
    """Write a run's own pages and pictures. One that may have been edited is first set aside."""
    for path in files:
        if not is_replaceable(path):
            names = (path.with_stem(f"{path.stem}-kept-{n}") for n in itertools.count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            _log.warning("%s may have been edited, so it is kept as %s.", path, kept.name)
    write_exports(files)
