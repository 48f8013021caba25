"""A plate's options, described so that a page can offer a control for each."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args, get_origin

from illusionlab.api.plates import option_defaults
from illusionlab.extensions.entry import Entry
from illusionlab.extensions.options import is_a, parts_of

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
    defaults, files = entry.all_options(), entry.file_options()
    return tuple(
        Option(name, "file", "") if name in files else _option(name, hint, defaults.get(name))
        for name, hint in entry.option_types().items()
    )


def of_file(path: Path) -> tuple[Option, ...]:
    return tuple(_option(n, type(default), default) for n, default in option_defaults(path).items())


def _option(name: str, hint: Any, default: Any) -> Option:
    choices = [*get_args(hint)] if get_origin(hint) is Literal else []
    choices += [*hint] if is_a(hint, Enum) else [True, False] if hint is bool else []
    if choices:
        return Option(name, "choice", _typed(default), tuple(map(_typed, choices)))
    kinds = set(parts_of(hint)) - {type(None)}
    kind: Kind = "integer" if kinds == {int} else "number" if kinds <= {int, float} else "text"
    return Option(name, kind, _typed(default))


def _typed(value: Any) -> str:
    if isinstance(value, Enum):
        return str(value.value)
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)
