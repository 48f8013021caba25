"""A plate's options, described so that a page can offer a control for each."""

import os
from dataclasses import dataclass
from enum import Enum
from pathlib import Path, PurePath
from typing import Any, Literal, TypeAlias, get_args, get_origin

from illusionlab.api.plates import option_defaults
from illusionlab.extensions.entry import Entry

Kind: TypeAlias = Literal["text", "integer", "number", "choice", "file"]


@dataclass(frozen=True)
class Option:
    name: str
    kind: Kind
    default: str
    """As it would be typed. Empty if there is none."""
    choices: tuple[str, ...] = ()


def of_entry(entry: Entry) -> tuple[Option, ...]:
    if isinstance(entry.factory, Path):
        return of_file(entry.factory)
    defaults = entry.all_options()
    return tuple(_option(n, hint, defaults.get(n)) for n, hint in entry.option_types().items())


def of_file(path: Path) -> tuple[Option, ...]:
    defaults = option_defaults(path)
    return tuple(Option(name, _kind_of_text(text), text) for name, text in defaults.items())


def _kind_of_text(text: str) -> Kind:
    try:
        return "integer" if float(text).is_integer() else "number"
    except ValueError:
        return "text"


def _option(name: str, hint: Any, default: Any) -> Option:
    parts = _parts(hint)
    if isinstance(default, PurePath) or any(_is_a(part, os.PathLike) for part in parts):
        return Option(name, "file", "")
    choices = [*get_args(hint)] if get_origin(hint) is Literal else []
    choices += [*hint] if _is_a(hint, Enum) else [True, False] if hint is bool else []
    if choices:
        return Option(name, "choice", _typed(default), tuple(map(_typed, choices)))
    kinds = set(parts) - {type(None)}
    kind: Kind = "integer" if kinds == {int} else "number" if kinds <= {int, float} else "text"
    return Option(name, kind, _typed(default))


def _parts(hint: Any) -> list[Any]:
    """The types that a union or a container is made of."""
    if _is_a(origin := get_origin(hint), os.PathLike):
        return [origin]
    return [part for inner in get_args(hint) for part in _parts(inner)] or [hint]


def _is_a(hint: Any, kind: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, kind)


def _typed(value: Any) -> str:
    if isinstance(value, Enum):
        return str(value.value)
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)
