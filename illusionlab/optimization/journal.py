"""An append-only file of JSON lines that survives a crash or a full disk."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from illusionlab.errors import IllusionError
from illusionlab.files import check_format
from illusionlab.optimization.results import FORMAT


class Journal:
    """A last line without its newline was cut short: it is not read, and is written over."""

    def __init__(self, path: Path) -> None:
        self.path = path
        data = path.read_bytes() if path.exists() else b""
        self._size = data.rfind(b"\n") + 1
        self.entries = [
            self._parse(line, number)
            for number, line in enumerate(data[: self._size].splitlines(), start=1)
        ]
        """What the file held when it was opened."""

    def append(self, entry: Mapping[str, Any]) -> None:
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

    def _parse(self, line: bytes, number: int) -> dict[str, Any]:
        try:
            entry = json.loads(line)
        except ValueError:
            raise IllusionError(f"{self.path}:{number}: this line is damaged") from None
        check_format(entry, self.path)
        return dict(entry)
