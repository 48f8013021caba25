"""Lets a program use its own objects and factories as plugins, with no packaging."""

import inspect
from functools import partial
from typing import Any

from illusionlab.errors import IllusionError
from illusionlab.extensions.entry import KINDS, Entry, Kind
from illusionlab.extensions.registry import Registry

_PACKAGE = "your program"


def is_finished(kind: Kind, value: object) -> bool:
    """Whether it is the thing itself, and not a class or function that makes one."""
    return not inspect.isclass(value) and isinstance(value, KINDS[kind])


def entry_for(kind: Kind, value: Any, registry: Registry) -> Entry:
    """It is named as its class or function is, unless a plugin has that name."""
    if not (is_finished(kind, value) or callable(value)):
        raise IllusionError(
            f"{kind} must be a name, an illusionlab.kit.{KINDS[kind].__name__}, "
            f"or a factory of one, not a {type(value).__name__}"
        )
    named = value.func if isinstance(value, partial) else value
    name = getattr(named, "__name__", type(named).__name__).strip("<>")
    name += " (yours)" * (name in registry.entries[kind])
    if is_finished(kind, value):
        return Entry(kind, name, _PACKAGE, partial(_itself, value))
    return Entry(kind, name, _PACKAGE, value)


def _itself(value: object, _given: object, /) -> object:
    return value
