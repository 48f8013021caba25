"""JSON whose strings and numbers remember where they stand in the file."""

import json
import re
from collections.abc import Callable
from typing import Any

from illusionlab.inputs.swatches.excerpts import Excerpt

_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*:)?|-?Infinity|NaN|-?\d[\d.eE+-]*')
_CHARACTER = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.", re.I)


class Number(float):
    """As floats, numbers of any length are safe to compute with."""

    written: Excerpt


def load(text: str, make_object: Callable[[list[tuple[str, Any]]], object]) -> object:
    """Values are Excerpts and Numbers, and keys are plain. Raises what `json.loads` does."""
    json.loads(text, parse_int=float)
    values: list[Excerpt | Number] = []

    def numbered(match: re.Match[str]) -> str:
        if match[1]:
            return match[0]
        values.append(_string(match) if match[0].startswith('"') else _number(match))
        return str(len(values) - 1)

    # The parser tells no places, so it is given each value's number in the value's stead.
    return json.loads(
        _SCALAR.sub(numbered, text),
        object_pairs_hook=make_object,
        parse_int=lambda number: values[int(number)],
    )


def _string(match: re.Match[str]) -> Excerpt:
    inside = match.start() + 1
    if "\\" not in match[0]:
        return Excerpt(match[0][1:-1], inside)
    characters = _CHARACTER.finditer(match.string, inside, match.end())
    return Excerpt(json.loads(match[0]), [character.start() for character in characters])


def _number(match: re.Match[str]) -> Number:
    number = Number(match[0])
    number.written = Excerpt(match[0], match.start())
    return number
