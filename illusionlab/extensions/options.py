"""A factory's keyword parameters are its options. Text becomes the type that each declares."""

import inspect
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from types import GenericAlias, SimpleNamespace
from typing import Any

from illusionlab.errors import IllusionError, unknown


def convert(
    factory: Callable[..., Any], declared: Mapping[str, inspect.Parameter], given: Mapping[str, Any]
) -> dict[str, Any]:
    if not given:
        return {}
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    open_ended = any(parameter.kind is parameter.VAR_KEYWORD for parameter in declared.values())
    config, converted = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True), {}
    for typed, value in given.items():
        name = typed.replace("-", "_")
        if name not in declared and not open_ended:
            raise unknown("option", typed, declared)
        # In a tuple, since pydantic takes no config for a bare dataclass or model.
        hint: Any = GenericAlias(
            tuple, type_of(declared[name], factory) if name in declared else Any
        )
        try:
            (converted[name],) = TypeAdapter(hint, config=config).validate_python((value,))
        except ValidationError as error:
            raise IllusionError(f"{typed}={value}: {error.errors()[0]['msg']}") from None
    return converted


def type_of(parameter: inspect.Parameter, factory: Callable[..., Any]) -> Any:
    """One annotation at a time, since another may name what only a type checker imports."""
    if parameter.annotation is not parameter.empty:
        function = factory.func if isinstance(factory, partial) else factory
        function = inspect.unwrap(function.__init__ if inspect.isclass(function) else function)
        holder = SimpleNamespace(__annotations__={"option": parameter.annotation})
        with suppress(NameError):
            names = vars(typing) | {"Path": Path} | getattr(function, "__globals__", {})
            return typing.get_type_hints(holder, names)["option"]
    return type(parameter.default) if isinstance(parameter.default, int | float) else Any


def parts_of(hint: Any) -> list[Any]:
    """The types that a union or a container is made of."""
    if is_a(origin := typing.get_origin(hint), PathLike):
        return [origin]
    return [part for inner in typing.get_args(hint) for part in parts_of(inner)] or [hint]


def is_a(hint: Any, kind: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, kind)


def takes_path(hint: Any) -> bool:
    return any(is_a(part, PathLike) for part in parts_of(hint))
