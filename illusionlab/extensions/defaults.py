"""The names that serve by default. The built-in plugins declare them, in their defaults.toml."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Defaults:
    observer: str
    optimizer: str
    distilled: str
    stand_ins: Sequence[Path]
    compared: Sequence[str]
    baseline: str
    simple_observers: Sequence[str]
    plain_plate: str
    quick_observer: str
    live_observer: str
    words_plate: str
    photograph_plate: str
    objectives: Mapping[str, str]
    """By a goal's aim."""
    recipes: Mapping[str, Mapping[str, Any]]
    """Each one's settings."""


def _load() -> Defaults:
    # Found without importing the plugins, which would make `--help` wait for numpy.
    spec = find_spec("illusionlab.plugins")
    assert spec and spec.origin
    path = Path(spec.origin).with_name("defaults.toml")
    declared = tomllib.loads(path.read_text(encoding="utf-8"))
    declared["stand_ins"] = [path.with_name(name) for name in declared["stand_ins"]]
    return Defaults(**declared)


DEFAULTS = _load()
