"""The colors in CSS, Sass and Less. Variables are followed, but nothing is computed or imported."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from illusionlab.color import Reading
from illusionlab.inputs.swatches.declarations import (
    Block,
    Declaration,
    Source,
    Token,
    inside,
    parse,
    significant,
    spell,
)
from illusionlab.inputs.swatches.found import Found, Remark, is_near_a_color_name, reading_or_remark
from illusionlab.inputs.swatches.places import Numbers, Written, placed

MAX_EXPANSION = 500_000

Colors: TypeAlias = list[tuple[str, Reading | Remark]]
"""Each with its place in the value, such as `.dark` in a map or `[2]` in a list."""

_NOTATION = re.compile(r"rgba?|hsla?|hwb|(ok)?l(ab|ch)|color|device-cmyk")
_HOLDS_COLORS = re.compile(r".*gradient|light-dark|drop-shadow")
_MAKES_A_COLOR = re.compile(
    r".*color.*|mix|tint|shade|darken|lighten|(de)?saturate|adjust.hue|spin|fade.*|transparentize"
    r"|opacify|complement|hsva?"
)
_LOOK_UPS = "map-get", "get", "nth", "extract"
_TAKES_A_COLOR = re.compile(
    r"color|background|border|outline|fill|stroke|shadow|decoration|emphasis|rule|caret|initial"
)
_TAKES_NAMES = re.compile(r"font(?!.*colou?r)|family|animation|(?<![a-z])(name|area)s?$")
_SKIPPED_IMPORT = re.compile(r"""sass:|//fonts\.""")


def read(text: str, found: Found) -> None:
    source = Source(text, found)
    declarations = parse(source, found)
    sheet = _Sheet(source, declarations, found)
    for declaration in declarations:
        name, line = declaration.name, declaration.line
        if not name:
            sheet.read_statement(declaration)
            continue
        if not declaration.is_variable:
            name = f"{declaration.block.selector} {name}".strip()
        for place, entry in sheet.colors(declaration):
            found.add(name + place, entry, line)


def _key(name: str) -> str:
    return name.replace("_", "-") if name.startswith("$") else name


class _Sheet:
    def __init__(self, source: Source, declarations: Sequence[Declaration], found: Found) -> None:
        self._source, self._found = source, found
        self._known: dict[Declaration, Colors] = {}
        self._open: list[Declaration] = []
        self._first_block: dict[str, Block] = {}
        self._expanded = 0
        for declaration in declarations:
            if declaration.is_variable:
                key = _key(declaration.name)
                earlier = declaration.block.variables.setdefault(key, [])
                if not (declaration.default and earlier and spell(earlier[-1].value) != "null"):
                    earlier.append(declaration)
                self._first_block.setdefault(key, declaration.block)

    def read_statement(self, statement: Declaration) -> None:
        """An import, the call of a mixin, or colors with no name."""
        text, line = spell(statement.value), statement.line
        imports = re.match(r"@(import|use|forward)\b", text)
        if imports and not _SKIPPED_IMPORT.search(text):
            self._found.add(text, Remark.ELSEWHERE, line)
        for place, entry in self.colors(statement):
            if imports or all(token.type == "hash" for token in significant(statement.value)):
                self._found.add(place.removeprefix(".") if imports else "", entry, line)
            elif entry is not Remark.ELSEWHERE:
                self._found.add(text, Remark.COMPUTED, line)

    def colors(self, declaration: Declaration, depth: int = 0) -> Colors:
        if declaration in self._open:
            names = [each.name for each in self._open[self._open.index(declaration) :]]
            circle = " -> ".join([*names, declaration.name])
            raise self._found.error_at(declaration.line, f"aliases form a cycle: {circle}")
        if declaration not in self._known:
            self._open.append(declaration)
            self._known[declaration] = self._declared(declaration, depth)
            self._open.pop()
        return self._known[declaration]

    def _declared(self, declaration: Declaration, depth: int) -> Colors:
        name = declaration.name.lower()
        if spell(declaration.value[:3]).startswith("progid"):
            return []  # Internet Explorer's filters repeat a gradient, with alpha first.
        if declaration.is_variable and (bare := self._bare_channels(declaration)):
            return [("", bare)]
        colors = self._value(declaration.value, depth)
        if declaration.is_variable or name.endswith("color"):
            return colors
        # In `margin: $gap`, what is defined elsewhere is no color.
        return [color for color in colors if color[1] is not Remark.ELSEWHERE]

    def _bare_channels(self, declaration: Declaration) -> Reading | Remark | None:
        """Frameworks keep `210 30% 50%` or `13, 110, 253` in a variable, to add an alpha later."""
        parts = [token for token in significant(declaration.value) if token != ","]
        if len(parts) == 5 and parts[3] == "/":
            parts, alpha = parts[:3], f" / {parts[4].serialize()}"
        else:
            alpha = ""
        if len(parts) != 3 or not all(hasattr(part, "int_value") for part in parts):
            return None
        written = " ".join(part.serialize() for part in parts) + alpha
        name, kinds = declaration.name.lower(), [part.type for part in parts]
        if said := re.search(r"(?<![a-z])(rgb|hsl|hwb|(ok)?l(ab|ch))a?(?![a-z])", name):
            return self._channels(said[1], written, parts)
        if re.fullmatch(r"[\d.]+(deg)? [\d.]+% [\d.]+%.*", written) and not re.search(
            r"position|origin|radius|inset|margin|padding|size|flex|stops", name
        ):
            self._found.add(declaration.name, Remark.HSL, declaration.line)
            return self._channels("hsl", written, parts)
        return Remark.NUMBERS if "dimension" not in kinds and kinds[1] == "number" else None

    def _channels(self, space: str, written: str, parts: Sequence[Token]) -> Reading | Remark:
        if isinstance(reading := reading_or_remark(f"{space}({written})"), Remark):
            return reading
        return placed(reading, Numbers(space, [self._source.of(part) for part in parts]))

    def _literal(self, token: Token, text: str) -> Reading | Remark:
        if isinstance(reading := reading_or_remark(text), Remark):
            return reading
        return placed(reading, Written(self._source.of(token)))

    def _value(self, tokens: Sequence[Token], depth: int) -> Colors:
        self._found.check_depth(depth)
        parts = [token for token in significant(tokens) if token != ";"]
        if ":" in parts and self._open[-1].name[:1] in "$@":
            return [
                (f".{spell(item[:colon])}{place}" if colon > 0 else place, entry)
                for item in _items(parts)
                for colon in [item.index(":") if ":" in item else -1]
                for place, entry in self._value(item[colon + 1 :], depth + 1)
            ]
        if "," in parts:
            members = [self._value(item, depth + 1) for item in _items(parts)]
        else:
            members = [self._part(parts, i, depth) for i, part in enumerate(parts) if part != "$"]
        flat = [color for colors in members for color in colors]
        operators = ("+", "-", "*", "/") if self._open[-1].name[:1] in "$@" else ("+", "*")
        if "," not in parts and any(part in operators for part in parts):
            return _computed(flat)
        if sum(map(bool, members)) == 1:
            return flat
        return [
            (f"[{number}]{place}", entry)
            for number, colors in enumerate(members, start=1)
            for place, entry in colors
        ]

    def _part(self, parts: Sequence[Token], index: int, depth: int) -> Colors:
        token, before = parts[index], parts[max(index - 2, 0) : index]
        match token.type:
            case "hash":
                return [("", self._literal(token, f"#{token.value}"))]
            case "string" if self._open[-1].is_variable and re.fullmatch(
                r"#[0-9a-fA-F]{3,8}", token.value
            ):
                return [("", self._literal(token, token.value))]
            case "ident" if before[-1:] == ["$"]:
                in_module = before == [".", "$"]
                return self._alias("" if in_module else f"${token.value}", depth)
            case "ident":
                return self._word(token)
            case "at-keyword" if self._open[-1].name or index:
                return self._alias(f"@{token.value}", depth)
            case "function":
                return self._function(token, depth, in_module=before[-1:] == ["."])
        return self._value(inner, depth + 1) if (inner := inside(token)) else []

    def _word(self, token: Token) -> Colors:
        """`tan` is a color in a border, but a name in a font or an animation."""
        declaration, word = self._open[-1], token.value
        name = declaration.name.lower()
        takes_one = declaration.is_variable or not name or _TAKES_A_COLOR.search(name)
        if not takes_one or _TAKES_NAMES.search(name) or re.fullmatch("[0-9a-fA-F]+", word):
            return []
        reading = self._literal(token, word)
        alone = len(significant(declaration.value[:4])) == 1
        meant = isinstance(reading, Reading) or (alone and is_near_a_color_name(word))
        return [("", reading)] if meant else []

    def _function(self, token: Token, depth: int, in_module: bool) -> Colors:
        name, arguments = token.lower_name, significant(token.arguments)
        if name == "url":
            return []
        if name == "var" and arguments:
            variable = spell(arguments[:1])
            if arguments[2:] and not self._definition(variable):
                return self._value(arguments[2:], depth + 1)
            return self._alias(variable, depth)
        if _NOTATION.fullmatch(name):
            if isinstance(reading := self._literal(token, token.serialize()), Reading):
                return [("", reading)]
            literal = all(hasattr(part, "int_value") or part in (",", "/") for part in arguments)
            return [("", Remark.UNREADABLE if literal else Remark.COMPUTED)]
        if _MAKES_A_COLOR.fullmatch(name) and not (name == "saturate" and len(arguments) == 1):
            return [("", Remark.COMPUTED)]
        if name in _LOOK_UPS:
            collection, *keys = _items(arguments)
            form = ".{}" if "get" in name else "[{}]"
            wanted = "".join(form.format(spell(key)) for key in keys)
            colors = self._value(collection, depth + 1)
            return [
                (place.removeprefix(wanted), entry)
                for place, entry in colors
                if place == wanted or place.startswith((f"{wanted}.", f"{wanted}["))
            ] or _computed(colors)
        colors = self._value(arguments, depth + 1)
        if in_module and name in ("adjust", "scale", "change"):
            return [("", Remark.COMPUTED)]
        return colors if _HOLDS_COLORS.fullmatch(name) else _computed(colors)

    def _alias(self, name: str, depth: int) -> Colors:
        if not (definition := self._definition(name)):
            return [("", Remark.ELSEWHERE)]
        colors = self.colors(definition, depth + 1)
        # Names grow too, as lists of lists are copied.
        self._expanded += sum(1 + len(place) // 16 for place, _ in colors)
        if self._expanded > MAX_EXPANSION:
            raise self._found.error_at(
                self._open[-1].line, f"aliases expand past the limit of {MAX_EXPANSION:,} values"
            )
        return colors

    def _definition(self, name: str) -> Declaration | None:
        """In Sass the latest so far counts, and in CSS and Less the last of the nearest block."""
        user, key = self._open[-1], _key(name)
        block: Block | None = user.block
        while block:
            candidates = block.variables.get(key, [])
            end = len(candidates)
            if name.startswith("$"):
                end = bisect_left(candidates, user.order, key=lambda each: each.order)
            if end and candidates[end - 1] is not user:
                return candidates[end - 1]
            block = block.parent
        if name.startswith("--") and key in self._first_block:
            return self._first_block[key].variables[key][-1]
        return user if name.startswith("@") and name == user.name else None


def _items(parts: Sequence[Token]) -> Iterator[list[Token]]:
    item: list[Token] = []
    for part in parts:
        if part == ",":
            yield item
            item = []
        else:
            item.append(part)
    yield item


def _computed(ingredients: Colors) -> Colors:
    """Whatever is made from a color is taken to be one."""
    known = any(entry is not Remark.ELSEWHERE for _, entry in ingredients)
    return [("", Remark.COMPUTED)] if known else []
