"""Remembers what is slow to measure, in the user's cache folder."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from illusionlab.errors import IllusionError
from illusionlab.files import cache_folder, read_record, typed, write_record

Outcome = TypeVar("Outcome")


def recall(topic: str, subject: object, kind: type[Outcome]) -> Outcome | None:
    try:
        return typed(kind, read_record(_path(topic, subject)).get("outcome"))
    except (IllusionError, ValueError):
        return None


def remember(topic: str, subject: object, outcome: Any) -> None:
    """`outcome` is a dataclass."""
    with suppress(IllusionError):  # Without a cache it is only measured again.
        write_record(_path(topic, subject), {"for": subject, "outcome": asdict(outcome)})


def _path(topic: str, subject: object) -> Path:
    folder = cache_folder()
    key = hashlib.sha256(json.dumps(subject, sort_keys=True).encode())
    return folder / topic / f"{key.hexdigest()[:24]}.json"
