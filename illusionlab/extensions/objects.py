"""Lets a program use its own objects and factories as plugins, with no packaging."""

import hashlib
import inspect
from functools import partial
from pathlib import PurePath
from typing import Any

from illusionlab.errors import IllusionError
from illusionlab.extensions.entry import KINDS, Entry, Kind
from illusionlab.extensions.registry import Registry

_PACKAGE = "your program"


def is_finished(kind: Kind, value: object) -> bool:
    """Whether it is the thing itself, and not a class or function that makes one."""
    return not inspect.isclass(value) and isinstance(value, KINDS[kind])


def entry_for(kind: Kind, value: Any, registry: Registry) -> Entry:
    """It is named as its class or function is, with a mark of any settings that it carries."""
    if not (is_finished(kind, value) or callable(value)):
        raise IllusionError(
            f"{kind} must be a name, an illusionlab.kit.{KINDS[kind].__name__}, "
            f"or a factory of one, not a {type(value).__name__}"
        )
    named = value.func if isinstance(value, partial) else value
    name = getattr(named, "__name__", type(named).__name__).strip("<>")
    if state := _state(value):
        name += f"#{hashlib.sha256(repr(state).encode()).hexdigest()[:6]}"
    name += " (yours)" * (name in registry.entries[kind])
    if is_finished(kind, value):
        return Entry(kind, name, _PACKAGE, partial(_itself, value))
    return Entry(kind, name, _PACKAGE, value)


def _state(value: object) -> list[object]:
    """The plain values bound into it, so that a resume or a calibration notices another's.

    An object's whole numbers are left out, since those are mostly counts of its own work.
    """
    plain = str, float, bool, int, PurePath
    bound: list[tuple[Any, Any]]
    if isinstance(value, partial):
        bound = [*enumerate(value.args), *sorted(value.keywords.items())]
    elif inspect.isfunction(value):
        bound = sorted(inspect.getclosurevars(value).nonlocals.items())
    elif inspect.isclass(value):
        return []
    else:
        bound = [
            (n, v) for n, v in sorted(getattr(value, "__dict__", {}).items()) if type(v) is not int
        ]
    return [(name, each) for name, each in bound if isinstance(each, plain)]


def _itself(value: object, _given: object, /) -> object:
    return value
