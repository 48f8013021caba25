"""A collection: palettes of several plates, kept in one JSON file for a worksheet."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from illusionlab.errors import IllusionError
from illusionlab.files import encode_record, read_record, reading, typed

SUFFIX = ".json"
MAX_PICKS = 200


@dataclass(frozen=True)
class Pick:
    """The arguments of one `render`. Paths start from the folder that the command is run in."""

    plate: str
    """A registered name, a plate file or a run's folder."""
    colors: Mapping[str, str] = field(default_factory=dict)
    plate_options: Mapping[str, str] = field(default_factory=dict)
    papers: str | None = None


def read_collection(path: Path) -> tuple[Pick, ...]:
    record = read_record(path)
    if "picks" not in record:
        raise IllusionError(f"{path} is not a collection of palettes")
    with reading(path):
        picks = typed(tuple[Pick, ...], record["picks"])
    if not 0 < len(picks) <= MAX_PICKS:
        raise IllusionError(f"{path} must hold from 1 to {MAX_PICKS} palettes, not {len(picks)}")
    return picks


def encode_collection(picks: Sequence[Pick]) -> str:
    return encode_record({"picks": [asdict(pick) for pick in picks]})
