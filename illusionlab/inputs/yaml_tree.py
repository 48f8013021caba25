"""YAML as plain text, lists and maps that remember their lines.

Scalars stay as typed, because YAML's own types would turn the color 001100 into 576 and a slot
named `on` into true. Nothing is constructed, so a file can run no code.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from illusionlab.errors import IllusionError
from illusionlab.files import MEGABYTE, read_text

MAX_BYTES = MEGABYTE
MAX_DEPTH = 32
MAX_VALUES = 200_000
"""Counted with every alias expanded."""
_TOO_DEEP = f"nesting is past the limit of {MAX_DEPTH} levels"
_QUOTE_IT = '# starts a comment, so quote the color, as in "#ff8800"'


class LineError(IllusionError):
    def __init__(self, message: object, line: int | None) -> None:
        super().__init__(str(message))
        self.line = line


class Text(str):
    line: int


class Items(list[Any]):
    line: int


class Map(dict[Text, Any]):
    line: int


def read(path: Path) -> Text | Items | Map:
    source = read_text(path, MAX_BYTES)
    lines = source.splitlines()
    try:
        events = yaml.parse(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        documents = _Builder(events, lines).documents()
    except yaml.MarkedYAMLError as error:
        raise _explain(error, lines) from None
    except yaml.YAMLError as error:
        raise LineError(str(error).partition("\n")[0], None) from None
    if not documents:
        raise LineError("the file is empty", None)
    if len(documents) > 1:
        raise LineError("a second document starts here; a file holds one plate", documents[1].line)
    return documents[0]


def _explain(error: yaml.MarkedYAMLError, lines: list[str]) -> LineError:
    last = error.problem_mark.line if error.problem_mark else 0
    first = error.context_mark.line if error.context_mark else last
    if "nesting" in str(error.problem):
        return LineError(_TOO_DEEP, last + 1)
    # A comment within brackets is noticed only on the line after.
    for index in range(max(first - 1, 0), min(last + 1, len(lines))):
        if re.match(r" *\t", lines[index]):
            return LineError("this line is indented with a tab; indent with spaces", index + 1)
        if "\xa0" in lines[index]:
            return LineError("this line has a non-breaking space; type a plain one", index + 1)
        if re.search(r"[:,\[]\s*#[0-9a-fA-F]{3,6}\b", lines[index]):
            return LineError(_QUOTE_IT, index + 1)
    return LineError(f"not valid YAML: {error.problem}", min(last + 1, len(lines)))


class _Builder:
    def __init__(self, events: Iterator[Any], lines: list[str]) -> None:
        self._events, self._lines = events, lines
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = self._deepest = 0

    def documents(self) -> list[Text | Items | Map]:
        starts = (e for e in self._events if isinstance(e, yaml.DocumentStartEvent))
        documents = [self._value(next(self._events), 0) for _ in starts]
        return [document for document in documents if document != ""]

    def _value(self, event: Any, depth: int) -> Any:
        line, values, deepest = event.start_mark.line + 1, self._values, self._deepest
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise LineError(f"*{event.anchor} refers to nothing before it", line)
            value, size, height = self._anchors[event.anchor]
            self._count(size, depth + height, line)
            return value
        self._deepest = depth
        self._count(1, depth, line)
        if event.tag:
            raise LineError(f"tags such as {event.tag} are not allowed", line)
        if isinstance(event, yaml.ScalarEvent):
            value = Text(event.value.strip())
            if re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", value):
                raise LineError("this value holds a control character", line)
            if not event.style and re.fullmatch(r"(rgb|hsl|hwb|l..|okl..)a?\([^)]*", value, re.I):
                raise LineError(f"commas split {value}...) here; quote the color", line)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = Items(self._entry(child, depth, "an item") for child in self._children())
        else:
            value = self._map(depth)
        value.line = line
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - values, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return value

    def _map(self, depth: int) -> Map:
        own: dict[Text, Any] = {}
        merged: dict[Text, Any] = {}
        for event in self._children():
            key = self._value(event, depth + 1)
            if not isinstance(key, Text):
                raise LineError("a key must be a name, not a list or a map", key.line)
            if key in own:
                raise LineError(f"{key!r} is given twice", key.line)
            value = self._entry(next(self._events), depth, repr(key))
            if key == "<<" and isinstance(value, Map):
                merged = value | merged
            else:
                own[key] = value
        return Map(merged | own)

    def _entry(self, event: Any, depth: int, name: str) -> Any:
        line = min(event.start_mark.line + 1, len(self._lines))
        if isinstance(event, yaml.ScalarEvent) and not event.value and not event.style:
            hint = f"; {_QUOTE_IT}" if "#" in self._lines[line - 1] else ""
            raise LineError(f"{name} has no value{hint}", line)
        return self._value(event, depth + 1)

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _count(self, values: int, depth: int, line: int) -> None:
        self._values, self._deepest = self._values + values, max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise LineError(_TOO_DEEP, line)
        if self._values > MAX_VALUES:
            raise LineError(
                f"with its aliases, it is past the limit of {MAX_VALUES:,} values", line
            )
