"""Reading and writing files, with errors that a user can act on."""

import codecs
import json
import os
import re
import tempfile
import unicodedata
import uuid
import zlib
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any, TypeAlias, TypeVar, cast

from illusionlab.errors import IllusionError

PathLike: TypeAlias = str | os.PathLike[str]
Value = TypeVar("Value")
FORMAT = 1
"""Of every file that we write. One with a higher number is refused."""
MEGABYTE = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise IllusionError(f"cannot read {path}: {error.strerror}") from None
    check_limit(path, len(data), limit)
    return data


def check_limit(name: PathLike, size: int, limit: int) -> None:
    if size > limit:
        raise IllusionError(f"{name} is past the limit of {limit / MEGABYTE:g} MB")


def file_name(path: str | PurePath) -> str:
    """Without its folders. Windows' paths are understood everywhere, since records travel."""
    return PureWindowsPath(path).name


def is_absolute(path: str) -> bool:
    """Here, or on the system that recorded it."""
    return bool(PureWindowsPath(path).anchor)


def legible(text: str) -> str:
    """A file's name may hold bytes that are no letters, and those could not be written."""
    return text.encode(errors="backslashreplace").decode()


def composed(name: str) -> str:
    """macOS may write an accent apart from its letter, where a keyboard joins them."""
    return unicodedata.normalize("NFC", name)


def on_disk(folder: Path, name: PathLike) -> Path:
    """A file that another file names, however its accents are stored."""
    for part in PurePath(name).parts:
        if not (part.isascii() or os.path.lexists(folder / part)):
            with suppress(OSError):  # Whoever opens it says what is wrong.
                names = sorted(path.name for path in folder.iterdir())
                part = next((own for own in names if composed(own) == composed(part)), part)
        folder /= part
    return folder


def named_in(folder: Path, name: PathLike) -> Path:
    """A file as a user typed it in a table or a command, perhaps on Windows."""
    return on_disk(folder, os.path.expanduser(str(name).replace("\\", "/")))  # noqa: PTH111


def is_same_file(path: Path, given: object) -> bool:
    """`given` is an argument that may be no file at all."""
    with suppress(OSError, ValueError):
        return isinstance(given, str | os.PathLike) and path.samefile(given)
    return False


def within(folder: Path, name: PathLike) -> Path:
    """A file that a plate file names. Links are followed, and must stay in the folder too."""
    path = on_disk(folder, name)
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
        raise IllusionError(
            f"{name} is outside the plate's folder; copy it into that folder, or one below"
        )
    return path


def read_text(path: Path, limit: int) -> str:
    """Text in any of the encodings that editors and spreadsheets save."""
    return decode(read_bytes(path, limit), path)[0].removeprefix("\ufeff")


def decode(data: bytes, path: Path) -> tuple[str, str]:
    """The text with any byte order mark, and the encoding that turns it back into these bytes."""
    from charset_normalizer import from_bytes

    found = from_bytes(data, threshold=1e9, cp_isolation=_ENCODINGS).best()
    if found is None:
        raise IllusionError(f"{path} is not text; save it again as UTF-8")
    encoding = found.encoding
    if encoding == "utf_16":
        encoding += "_be" if data.startswith(codecs.BOM_UTF16_BE) else "_le"
    return data.decode(encoding), encoding


def as_typed(cell: str) -> str:
    """Without the apostrophe that our tables put before what a spreadsheet would run."""
    return re.sub(r"^'(?=[=+\-@])", "", cell)


def read_record(path: Path) -> dict[str, Any]:
    """A JSON file that illusionlab wrote."""
    try:
        data = json.loads(read_bytes(path, 256 * MEGABYTE))
    except (ValueError, RecursionError) as error:
        raise IllusionError(f"{path} is not valid JSON: {error}") from None
    check_format(data, path)
    return dict(data)


def typed(kind: type[Value], data: object) -> Value:
    """JSON as the dataclass `kind`, checked field by field. Keys that are no field are left out."""
    value: Value = _adapter(cast(Hashable, kind)).validate_python(data)
    return value


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


@contextmanager
def reading(place: object) -> Iterator[None]:
    """Around turning a file's JSON into values, which fails in many ways if it is damaged."""
    try:
        yield
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
        zlib.error,
    ) as error:
        raise IllusionError(f"{place} is damaged, or was edited") from error


def check_format(data: object, path: object) -> None:
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise IllusionError(f"{path} was not written by illusionlab: it has no format number")
    if data["format"] > FORMAT:
        raise IllusionError(f"{path} has format {data['format']}; upgrade illusionlab to read it")


def encode_record(data: Mapping[str, Any]) -> str:
    return json.dumps({"format": FORMAT, **data}, indent=1, default=str) + "\n"


def write_record(path: Path, data: Mapping[str, Any]) -> None:
    write_whole(path, encode_record(data))


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("ILLUSIONLAB_CACHE") or platformdirs.user_cache_dir("illusionlab"))


@contextmanager
def explaining_os_errors() -> Iterator[None]:
    """Around each command, since any look at a path can fail: on a name too long, for one."""
    try:
        yield
    except OSError as error:
        if error.filename is None:
            raise
        raise IllusionError(f"cannot use {error.filename}: {error.strerror}") from error


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise IllusionError(f"cannot write {path}: {error.strerror}") from error


def check_writable(path: Path) -> None:
    """Rehearse a write, so that long work is not lost to a bad name. It leaves nothing behind."""
    with _writing(path):
        missing = [folder for folder in path.parents if not folder.exists()]
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                raise IllusionError(f"cannot write {path}: it is a folder")
            tempfile.TemporaryFile(dir=path.parent).close()
        finally:
            for folder in missing:
                with suppress(OSError):
                    folder.rmdir()


def check_new(path: Path, force: bool = False) -> None:
    """For a file that holds work of its own, which only `force` may replace."""
    check_writable(path)
    if path.exists() and not force:
        raise IllusionError(f"{path} exists; choose another name, or give --force to replace it")


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace the file at once, so that a crash or a full disk leaves the old one."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
