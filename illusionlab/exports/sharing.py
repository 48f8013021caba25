"""The part of a run's settings that may leave the machine, and the command that repeats the run.

Pages and records are built from these alone. A value that may be a path keeps only its last name.
"""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from illusionlab.color import parse_color
from illusionlab.files import file_name, is_absolute
from illusionlab.observers.settings import DEPTH, STEPS
from illusionlab.optimization.records import PlateChanges, SearchRecord
from illusionlab.optimization.settings import Settings

_TEXT = "text"
_WORDS = {"prompt", "fix", "colors", _TEXT}
"""Settings that are never paths, although they may hold a slash."""
_COMPONENTS = {"observer", "objective", "optimizer"}
_PRIVATE = {"automatic", "objects"}
_ASSIGNED = {
    "plate_options": "--with",
    "fix": "--fix",
    "choose": "--from",
    "bound": "--bound",
    "objective_options": "--objective-option",
    "optimizer_options": "--optimizer-option",
    "observer_options": "--observer-option",
}


def shareable(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _value(name, v) for name, v in settings.items() if name not in _PRIVATE}


def of_record(record: SearchRecord) -> dict[str, Any]:
    """Without a diffusion model's settings, if they stand at their defaults for want of one."""
    unused = {} if record.setup.model else {"depth": DEPTH, "steps": STEPS}
    return shareable({n: v for n, v in record.to_json().items() if v != unused.get(n, ...)})


def _value(name: str, value: Any) -> Any:
    if name in _WORDS:
        return value
    if isinstance(value, Mapping):
        options = name.endswith("options") or name == "choose"
        return {
            key: _value("" if options and key != _TEXT else key, item)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_value(name, item) for item in value]
    if not isinstance(value, str | PurePath):
        return value
    if name == "model" and not is_absolute(str(value)):
        return value  # A hub id. A folder is recorded by its whole path.
    if name in _COMPONENTS and ":" in str(value):
        component, _, variant = str(value).partition(":")
        return f"{component}:{file_name(variant)}"
    return file_name(value) if {"/", "\\"} & {*str(value)} else str(value)


def command(record: SearchRecord) -> str:
    """Empty if no command can repeat the run."""
    if record.origin.objects:
        return ""
    shared, options = of_record(record), vars(PlateChanges()) | Settings().keywords()
    automatic = record.origin.automatic
    chosen = {
        name: shared[name]
        for name, default in options.items()
        if name not in automatic and shared.get(name) not in (None, default, {})
    }
    made_by = record.origin.made_by or "search"
    return shlex.join(["illusionlab", made_by, shared["plate"], *option_words(chosen)])


def option_words(chosen: Mapping[str, Any]) -> Iterator[str]:
    """Keywords as the command line takes them."""
    for name, value in chosen.items():
        if name in _ASSIGNED:
            for key, item in value.items():
                yield from (_ASSIGNED[name], f"{key}={_typed(item, name == 'choose')}")
        else:
            yield f"--{name.replace('_', '-')}"
            if value is not True:
                yield _typed(value, name == "papers")


def _typed(value: Any, colors: bool = False) -> str:
    if colors and isinstance(value, list):
        return "".join(f"{parse_color(color)}," for color in value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple) and len(value) == 2:
        return ":".join(map(_typed, value))
    if isinstance(value, list | tuple):
        return f"rgb({', '.join(map(str, value))})"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def in_words(value: Any) -> str:
    """A setting as a page shows it."""
    if isinstance(value, Mapping):
        return "; ".join(f"{k} {in_words(v)}" for k, v in value.items() if v not in (None, "", {}))
    if isinstance(value, list | tuple):
        return ", ".join(map(in_words, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)
