"""JSON: W3C design tokens, Style Dictionary's and Tokens Studio's older form, and plain data."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias
from urllib.parse import unquote

from illusionlab.color import Reading, from_hex
from illusionlab.inputs.swatches.channels import Channels, Entry, add_all
from illusionlab.inputs.swatches.excerpts import Excerpt
from illusionlab.inputs.swatches.found import (
    MAX_NAME,
    Found,
    Remark,
    is_near_a_color_name,
    read_in_place,
    reading_or_remark,
)
from illusionlab.inputs.swatches.json_text import Number, load
from illusionlab.inputs.swatches.places import Numbers, Written, placed
from illusionlab.inputs.swatches.repeats import Repeat, with_repeats
from illusionlab.inputs.tables import column_key

Place: TypeAlias = tuple[str | int, ...]
Value: TypeAlias = Channels | Reading | Remark | None

MAX_SETS = 100
_ALIAS = re.compile(r"\{([^{}]+)\}")
_FUNCTION = r"(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color)\("
_WRITTEN = re.compile(rf"#\w+$|{_FUNCTION}", re.I)
_EMBEDDED = re.compile(rf"(?<![\w/])#[0-9a-f]{{3,8}}\b|\b{_FUNCTION}|color-mix\(", re.I)
_NAMES = "name", "title", "label", "id", "slug"
# Their text describes a color, and `blue` there is only a word.
_LABELS = {*_NAMES, "type", "family", "group", "category", "hue", "tags", "key", "author"}
_NOTES = {"description", "comment", "note", "notes"}
_TOKEN_DETAILS = {"original", "attributes", "path", "key", "alpha"}
_PART = re.compile(
    r"hex\w*|(rgb|hsl|hs[vb]|hwb|(ok)?l(ab|ch)|cmyk)a?|colorSpace|components|channels|\$ref", re.I
)
_SAYS_COLOR = re.compile(r"rgb|hex|colou?r|palette|swatch", re.I)
_OTHER_SPACE = re.compile(r"hs[lvb]|hwb|l(ab|ch)$|cmyk|xyz", re.I)
_RGB_KEYS = "rgb", ("red", "green", "blue")
_FUNCTIONS = "hsl", "hwb", "lab", "lch", "oklab", "oklch"


def read(text: str, found: Found) -> None:
    def last_wins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        kept = dict(pairs)
        for key, value in pairs:
            if kept[key] is not value and kept[key] != value:
                found.add(key, Remark.REPLACED)
        return kept

    try:
        root = load(text, last_wins)
    except json.JSONDecodeError as error:
        raise found.error_at(
            error.lineno,
            f"not valid JSON ({error.msg}); if it is JSON5 or has comments, convert it to JSON",
        ) from None
    except RecursionError:
        raise found.too_deep() from None
    add_all(list(_Document(root, found).walk(root, (), None)), found)


def _name(place: Place) -> str:
    return "".join(
        f"[{p}]" if isinstance(p, int) else f".{p[:MAX_NAME]}" for p in place
    ).removeprefix(".")


def _in_list(place: Place) -> bool:
    return bool(place) and isinstance(place[-1], int)


def _value_key(node: object) -> str | None:
    """Where a token keeps its value. None for anything that is no token."""
    if not isinstance(node, dict):
        return None
    if "$value" in node:
        return "$value"
    # A group may hold a token that is called `value`.
    return "value" if "value" in node and not _is_token(node["value"]) else None


def _is_token(node: object) -> bool:
    return isinstance(node, dict) and ("$value" in node or "value" in node)


class _Document:
    def __init__(self, root: object, found: Found) -> None:
        self._root, self._found = root, found
        self._sets = root if isinstance(root, dict) else {}
        self._has_sets = "$metadata" in self._sets or "$themes" in self._sets
        # Tokens Studio leaves the name of the set out of an alias.
        self._sets_by_group: dict[str, list[object]] = {}
        for members in self._sets.values():
            for group in members if isinstance(members, dict) else ():
                self._sets_by_group.setdefault(group, []).append(members)

    def walk(self, node: object, place: Place, kind: str | None, depth: int = 0) -> Iterator[Entry]:
        """`kind` is the type that a token has or inherits."""
        self._found.check_depth(depth)
        if isinstance(node, dict):
            stated = node.get("$type", node.get("type") if _value_key(node) else None)
            kind = stated.lower() if isinstance(stated, str) else kind
        if (value := self._color(node, place, kind)) is not None:
            yield _name(place), value, None
            if isinstance(node, dict) and not _value_key(node):
                # Beside `hex` there may be further colors, such as `hover`.
                node = {key: part for key, part in node.items() if not _PART.fullmatch(key)}
            elif not isinstance(node, dict):
                return
        if isinstance(node, list):
            if _in_list(place) and len(node) == 2 and _is_name(node[0]) and _is_written(node[1]):
                yield from self.walk(node[1], (*place[:-1], node[0]), kind, depth + 1)
                return
            for index, item in enumerate(node):
                yield from self.walk(item, (*place, _label(item) or index), kind, depth + 1)
        elif isinstance(node, dict):
            yield from self._members(node, place, kind, depth + 1, value is not None)

    def _members(
        self, node: dict[str, Any], place: Place, kind: str | None, depth: int, is_color: bool
    ) -> Iterator[Entry]:
        own = _value_key(node)
        is_record = bool(own or _label(node) or _in_list(place))
        written = [key for key, member in node.items() if _is_written(member)]
        for key, member in node.items():
            if key == own:
                if not is_color and isinstance(member, dict | list):
                    yield from self.walk(member, place, None if kind == "color" else kind, depth)
            elif key == "$extensions":
                if _EMBEDDED.search(json.dumps(member)):
                    yield _name(place), Remark.EXTENSION, None
            elif key == "$extends":
                if self._follow(member, place) is Remark.ELSEWHERE:
                    yield _name(place), Remark.ELSEWHERE, None
            elif _describes(key, member, bool(own)):
                continue
            elif not (is_record and written and _is_name(member)):
                alone = is_record and not own and written == [key] and _label(node)
                named = place if alone and _SAYS_COLOR.search(key) else (*place, key)
                yield from self.walk(member, named, None if own else kind, depth)

    def _color(self, node: object, place: Place, kind: str | None) -> Value:
        value = self._follow(node, place)
        if isinstance(value, Remark):
            return value if kind in (None, "color") else None
        if isinstance(value, Excerpt):
            return _text(value.trimmed(), place, kind)
        if isinstance(value, list):
            return _numbers(value, place, kind)
        if not isinstance(value, dict):
            return Remark.UNREADABLE if kind == "color" and _value_key(node) else None
        if "colorSpace" in value:
            given = value.get("components", value.get("channels"))
            parts = self._follow(given, place)
            parts = [self._follow(part, place) for part in parts] if isinstance(parts, list) else []
            alpha = self._follow(value.get("alpha", 1.0), place)
            return _in_space(value, parts, alpha, is_own=given == parts)
        return _record(value)

    def _follow(self, node: object, place: Place) -> object:
        """What a token or an alias comes to in the end, or a remark on why that is unknown."""
        trail: list[str] = []
        while True:
            if isinstance(node, dict) and (key := _value_key(node)):
                if _child(node, ["$extensions", "studio.tokens", "modify"]):
                    return Remark.COMPUTED
                if isinstance(alpha := node.get("alpha"), float) and alpha < 1:
                    return Remark.TRANSLUCENT
                node = node[key]
                continue
            if isinstance(node, dict) and isinstance(alias := node.get("$ref"), str):
                steps = [s.replace("~1", "/").replace("~0", "~") for s in unquote(alias).split("/")]
                node = _child(self._root, steps[1:]) if steps[0] == "#" else None
            elif isinstance(node, str) and (match := _ALIAS.fullmatch(node.strip())):
                node = self._target(alias := match[1], place)
            else:
                return node
            if node is None:
                return Remark.ELSEWHERE
            if alias in trail:
                circle = " -> ".join([*trail[trail.index(alias) :], alias])
                raise self._found.error(f"has aliases that form a cycle: {circle}")
            trail.append(alias)
            self._found.check_depth(len(trail))

    def _target(self, alias: str, place: Place) -> object:
        steps = alias.split(".")
        own = self._sets.get(place[0]) if place else None
        if (target := _child(self._root, steps)) is not None:
            return target
        for tree in own, *self._sets_by_group.get(steps[0], [])[:MAX_SETS]:
            target = _child(tree, steps)
            # In a W3C file the top level holds groups, and a name inside one is another token.
            if target is not None and (self._has_sets or _value_key(target) == "value"):
                return target
        return None


def _child(node: object, steps: list[str]) -> object:
    for step in steps:
        if isinstance(node, list) and re.fullmatch("[0-9]{1,9}", step) and int(step) < len(node):
            node = node[int(step)]
        else:
            node = node.get(step) if isinstance(node, dict) else None
    return node


def _label(node: object) -> str | None:
    labels = {key.lower(): value for key, value in node.items()} if isinstance(node, dict) else {}
    return next((labels[key] for key in _NAMES if _is_name(labels.get(key))), None)


def _is_written(node: object) -> bool:
    return isinstance(node, str) and bool(_WRITTEN.match(node.strip()))


def _is_name(node: object) -> bool:
    return isinstance(node, str) and not _is_written(node) and not _ALIAS.fullmatch(node)


def _describes(key: str, member: object, in_token: bool) -> bool:
    if key.startswith("$"):
        return key in ("$type", "$description", "$deprecated", "$schema", "$themes", "$metadata")
    if in_token and key in _TOKEN_DETAILS | _NOTES and not _is_token(member):
        return True
    words = member if isinstance(member, list) else [member]
    return column_key(key) in _LABELS | _NOTES and all(map(_is_name, words))


def _text(text: Excerpt, place: Place, kind: str | None) -> Value:
    reading = read_in_place(text)
    if isinstance(reading, Remark):
        if re.search(r"[{$]|var\(|mix\(| from ", text) and (
            kind == "color" or _EMBEDDED.search(text)
        ):
            return Remark.COMPUTED
        meant = kind == "color" or _is_written(text) or _EMBEDDED.search(text)
        return reading if meant or (kind is None and is_near_a_color_name(text)) else None
    if kind == "color" or _is_written(text):
        return reading
    if kind is not None and place[-1:] != ("color",):
        return None
    if not re.fullmatch("[0-9a-fA-F]+", text):
        return None if "font" in _name(place).lower() else reading
    # Without `#`, `100200` may be a number and `bad` a word.
    if _says_color(place) or (len(text) == 6 and not (text.isdigit() or text.isalpha())):
        return reading
    return Remark.NUMBERS if len(text) == 6 else None


def _says_color(place: Place) -> bool:
    """Whether its key or its group's does. A file of nothing but lists holds colors too."""
    while _in_list(place):
        place = place[:-1]
    keys = [str(step) for step in place[-2:]]
    return not keys or (any(map(_SAYS_COLOR.search, keys)) and not _OTHER_SPACE.search(keys[-1]))


def _numbers(values: list[Any], place: Place, kind: str | None) -> Value:
    if len(values) not in (3, 4) or not all(isinstance(value, float) for value in values):
        return None
    if kind == "color" or (kind is None and place and _says_color(place)):
        return _channels(values[:3], *values[3:])
    return Remark.NUMBERS if kind is None else None


def _channels(rgb: Sequence[Number], alpha: float | None = None) -> Channels:
    return Channels(tuple(rgb), [number.written for number in rgb], alpha)


def _repeats(fields: dict[str, Any]) -> Iterator[Repeat]:
    """The other notations in a record."""
    for keys in _RGB_KEYS:
        if all(key in fields for key in keys):
            yield Repeat("rgb", _excerpts([fields[key] for key in keys]))
    for key, value in fields.items():
        if _PART.fullmatch(key) and not key.startswith("hex"):
            members = [*value.values()] if isinstance(value, dict) else value
            yield Repeat(key, _excerpts(members if isinstance(members, list) else [members]))


def _excerpts(values: Sequence[object]) -> list[Excerpt]:
    texts = (value.written if isinstance(value, Number) else value for value in values)
    return [text.trimmed() for text in texts if isinstance(text, Excerpt)]


def _record(node: dict[str, Any]) -> Value:
    """One color as `hex`, beside its other notations, or as `r`, `g` and `b`."""
    fields = {column_key(key): value for key, value in node.items()}
    alpha = next((fields[key] for key in ("a", "alpha", "opacity") if key in fields), None)
    alpha = alpha if isinstance(alpha, float) else None
    for key in "hex", "hex_code", "hexcode":
        if isinstance(fields.get(key), str):
            if isinstance(reading := read_in_place(fields[key]), Reading):
                reading = with_repeats(reading, _repeats(fields))
            return Remark.TRANSLUCENT if alpha is not None and alpha < 1 else reading
    for keys in _RGB_KEYS:
        if all(isinstance(fields.get(key), float) for key in keys):
            return _channels([fields[key] for key in keys], alpha)
    for keys in "hsl", "hsv", "hsb", "lab", "cmyk":
        if all(isinstance(fields.get(key), float) for key in keys):
            return Remark.NUMBERS
    return None


def _in_space(
    value: dict[str, Any], parts: list[object], alpha: object, is_own: bool
) -> Reading | Remark:
    """The 2025 form of a color: its space and components, and perhaps a hex code as fallback.

    Unless its components are its own, it follows other tokens, and has no place to be changed in.
    """
    space = str(value["colorSpace"])
    written = " ".join("?" if part is None else str(part) for part in parts)
    reading = reading_or_remark(
        f"{space}({written})" if space in _FUNCTIONS else f"color({space} {written})"
    )
    code = value.get("hex")
    fallback = read_in_place(code) if isinstance(code, Excerpt) else Remark.UNREADABLE
    if isinstance(reading, Reading) and is_own:
        codes = (
            [Written(code.trimmed())]
            if isinstance(code, Excerpt) and isinstance(fallback, Reading)
            else []
        )
        reading = placed(reading, Numbers(space.lower(), _excerpts(parts)), *codes)
    if isinstance(reading, Remark):
        reading = fallback
    elif isinstance(fallback, Reading) and not reading.mapped:
        # Components are often rounded from the hex code, which is then the exact one.
        gap = from_hex(reading.color).astype(int) - from_hex(fallback.color)
        reading = replace(reading, color=fallback.color) if abs(gap).max() <= 1 else reading
    if not isinstance(alpha, float):
        return Remark.UNREADABLE
    return Remark.TRANSLUCENT if alpha < 1 else reading
