"""An append-only file of JSON lines that survives a crash or a full disk."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic

from illusionlab.errors import IllusionError
from illusionlab.files import FORMAT, Value, check_format, reading


class Journal(Generic[Value]):
    """A last line without its newline was cut short: it is not read, and is written over.

    `parse` turns a line's JSON into a value. With no path, nothing is kept.
    """

    def __init__(self, path: Path | None, parse: Callable[[Mapping[str, Any]], Value]) -> None:
        self.path = path
        self.entries: list[Value] = []
        """What the file held when it was opened."""
        data = path.read_bytes() if path and path.exists() else b""
        self._size = data.rfind(b"\n") + 1
        for number, line in enumerate(data[: self._size].splitlines(), start=1):
            with reading(f"{path}:{number}: this line"):
                entry = json.loads(line)
            check_format(entry, path)
            with reading(f"{path}:{number}: this line"):
                self.entries.append(parse(entry))

    def append(self, entry: Mapping[str, Any]) -> None:
        if not self.path:
            return
        line = json.dumps({"format": FORMAT, **entry}).encode() + b"\n"
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.truncate(self._size)
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise IllusionError(
                f"cannot write {self.path}: {error.strerror}; "
                "the finished trials are kept, and --resume continues from them"
            ) from None
        self._size += len(line)
