"""A plate file's own parameters, which `--with` sets and `$name` stands for."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from illusionlab.errors import unknown
from illusionlab.inputs.yaml_tree import Items, LineError, Map, Text

_USE = re.compile(r"\$([^\W\d]\w*)")
_COLOR = re.compile(r"\d{6}")
_PROSE = {"name", "description", "origin", "caveat"}
"""Keys whose dollar signs are only that."""
_LONGEST = 200
_OPERATORS: Mapping[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.USub: operator.neg,
}


def _key_in(tree: Any) -> Any:
    keys = tree if isinstance(tree, Map) else ()
    return next((key for key in keys if key.lower() == "parameters"), None)


def declared_in(tree: Any) -> dict[str, str | float]:
    """Each parameter's default: a number, unless its digits are used as words or as a color."""
    worded = {*_worded(tree)}
    return {
        name: text if name in worded or _COLOR.fullmatch(text) else _number(text)
        for name, text in _as_written(tree).items()
    }


def _worded(value: Any, key: str = "", outer: str = "") -> Iterator[str]:
    if isinstance(value, Map):
        yield from (n for k, item in value.items() for n in _worded(item, k.lower(), key))
    elif isinstance(value, Items):
        yield from (n for item in value for n in _worded(item, key, outer))
    elif key in ("text", "color", "inducer") or outer in ("colors", "examples"):
        yield from _USE.findall(value)


def _number(text: str) -> str | float:
    """The text itself, if it is none."""
    if not _is_number(text):
        return text
    return int(number) if (number := float(text)).is_integer() else number


def _as_written(tree: Any) -> dict[str, str]:
    if (key := _key_in(tree)) is None:
        return {}
    declared = tree[key]
    if not (isinstance(declared, Map) and all(isinstance(v, Text) for v in declared.values())):
        raise LineError("parameters is written like {stripe: 1, paper: white}", key.line)
    return {name.replace("-", "_"): str(value) for name, value in declared.items()}


def filled_in(tree: Any, given: Mapping[str, Any]) -> Any:
    """The tree with each parameter's value where it is used. Nothing but arithmetic is run."""
    if (key := _key_in(tree)) is None:
        if given:
            raise LineError("it declares no parameters, so it takes no options", None)
        return tree
    values, defaults = _as_written(tree), declared_in(tree)
    for typed, value in given.items():
        if (name := typed.replace("-", "_")) not in values:
            raise LineError(unknown("option", typed, values), None)
        if not (isinstance(defaults[name], str) or _is_number(str(value))):
            raise LineError(f"{typed} must be a number, not {value!r}", None)
        values[name] = str(value)
    return _like(
        tree,
        Map(
            {k: v if k is key or k.lower() in _PROSE else _fill(v, values) for k, v in tree.items()}
        ),
    )


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _like(old: Any, new: Any) -> Any:
    new.line = old.line
    return new


def _fill(value: Any, values: Mapping[str, str], key: str = "") -> Any:
    if isinstance(value, Map):
        return _like(value, Map({k: _fill(item, values, k) for k, item in value.items()}))
    if isinstance(value, Items):
        return _like(value, Items(_fill(item, values) for item in value))
    if not (names := _USE.findall(value)):
        return value
    if key.lower() == "text":  # Words are no sum, and may hold a dollar sign of their own.
        return _like(value, Text(_USE.sub(lambda use: values.get(use[1], use[0]), value)))
    for name in set(names) - values.keys():
        raise LineError(unknown("parameter", name, values), value.line)
    if _USE.fullmatch(value):
        return _like(value, Text(values[names[0]]))
    try:
        if len(value) > _LONGEST or not all(_is_number(values[name]) for name in names):
            raise ValueError(value)
        sum_ = _USE.sub(lambda use: f"({float(values[use[1]])})", value)
        return _like(value, Text(f"{_work_out(ast.parse(sum_, mode='eval').body):.12g}"))
    except (ValueError, SyntaxError, ArithmeticError):
        message = f"cannot work out {value[:40]!r}; use numbers, + - * / // and parentheses"
        raise LineError(message, value.line) from None


def _work_out(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_work_out(left), _work_out(right))
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_work_out(operand))
    raise ValueError(ast.dump(node))
