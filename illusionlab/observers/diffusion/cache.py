"""Remembers what is slow to measure, in the user's cache folder."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from illusionlab.errors import IllusionError
from illusionlab.files import cache_folder, read_record, write_record


def recall(topic: str, subject: object) -> dict[str, Any] | None:
    try:
        outcome = read_record(_path(topic, subject)).get("outcome")
    except IllusionError:
        return None
    return outcome if isinstance(outcome, dict) else None


def remember(topic: str, subject: object, outcome: dict[str, Any]) -> None:
    with suppress(IllusionError):  # Without a cache it is only measured again.
        write_record(_path(topic, subject), {"for": subject, "outcome": outcome})


def _path(topic: str, subject: object) -> Path:
    folder = cache_folder()
    key = hashlib.sha256(json.dumps(subject, sort_keys=True).encode())
    return folder / topic / f"{key.hexdigest()[:24]}.json"
