"""The syntax that CSS, Sass and Less share: declarations, in nested blocks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import tinycss2  # type: ignore[import-untyped, unused-ignore]

from illusionlab.inputs.swatches.excerpts import Excerpt, blanked, lines_of
from illusionlab.inputs.swatches.found import MAX_NAME, Found

Token: TypeAlias = Any
"""One of tinycss2's nodes, which carry no types."""

# A string or a URL may hold `//`, so they are matched too, and kept.
_COMMENT = re.compile(
    r"""("(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|url\((?!\s*["'])[^)\n]*|://)"""
    r"|/\*.*?(?:\*/|\Z)|//[^\n]*",
    re.S | re.I,
)
_TAKES_ARGUMENTS = re.compile(r"@(mixin|include|function|each)\b|\.[\w-]+ ?\(")
_LITERAL = re.compile(
    r"[+-]?[\d.]+(?:[eE][+-]?\d+)?(?:%|[a-zA-Z]*)|#?(?:[\w-]|\\[0-9a-fA-F]{1,6}\s?|\\.)*(?:\([^)]*\))?"
)
_VARIABLE_LINE = re.compile(r"\n(?=[ \t]*(?:--|[$@])[\w-]+[ \t]*:)")


@dataclass(eq=False)
class Block:
    selector: str
    parent: "Block | None"
    variables: dict[str, list["Declaration"]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Declaration:
    name: str
    """Empty for any other statement, such as an import or the call of a mixin."""
    value: Sequence[Token]
    block: Block
    line: int
    order: int
    default: bool
    """Sass's `!default`."""

    @property
    def is_variable(self) -> bool:
        return self.name.startswith(("--", "$", "@"))


class Source:
    """A stylesheet's text without its comments, where each token can be found again."""

    def __init__(self, text: str, found: Found) -> None:
        # To tinycss2 a form feed begins a line.
        self.text = _strip_comments(text, found).replace("\f", " ")
        self._starts = [line.start for line in lines_of(self.text)]

    def of(self, token: Token) -> Excerpt:
        """A word, a number, a hex code with or without quotes, or a function with none inside."""
        start = self._starts[token.source_line - 1] + token.source_column - 1
        match = _LITERAL.match(self.text, start + (token.type == "string"))
        assert match
        return Excerpt(match[0], match.start())


def _strip_comments(text: str, found: Found) -> str:
    def blank(match: re.Match[str]) -> str:
        if match[0].startswith("/*") and not match[0].endswith("*/"):
            raise found.error_at(text.count("\n", 0, match.start()) + 1, "a comment is not closed")
        return match[1] or blanked(match[0])

    return _COMMENT.sub(blank, text)


def inside(token: Token) -> list[Token]:
    """The tokens between its brackets, if it has any."""
    return list(getattr(token, "arguments", None) or getattr(token, "content", None) or ())


def significant(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.type != "whitespace"]


def spell(tokens: Sequence[Token]) -> str:
    """The text of a name or selector, without its escapes."""
    parts = (t.value if t.type in ("ident", "string") else t.serialize() for t in tokens)
    return " ".join("".join(parts).split())[:MAX_NAME]


def parse(source: Source, found: Found) -> list[Declaration]:
    text = source.text
    # Indented Sass ends a statement with its line. Elsewhere, a semicolon may be forgotten.
    indented = found.path.suffix.lower() == ".sass"
    text = text.replace("\n", ";\n") if indented else _VARIABLE_LINE.sub(";\n", text)
    tokens = tinycss2.parse_component_value_list(text + "\n;")
    _check_depth(tokens, found)
    # CSS closes a forgotten bracket at the end, which would hide every color after it.
    last = tokens[-1]
    while last.type == "{} block":
        last = last.content[-1]
    if last != ";":
        raise found.error_at(last.source_line, "a bracket is not closed")
    return [
        _declaration(statement, block, order)
        for order, (statement, block) in enumerate(_statements(tokens, Block("", None)))
    ]


def _check_depth(tokens: Sequence[Token], found: Found, depth: int = 0) -> None:
    found.check_depth(depth)
    for token in tokens:
        if inner := inside(token):
            _check_depth(inner, found, depth + 1)


def _statements(tokens: Sequence[Token], block: Block) -> Iterator[tuple[list[Token], Block]]:
    statement: list[Token] = []
    for token in tokens:
        interpolated = bool(statement) and statement[-1] in ("#", "@")
        if token.type == "{} block" and not interpolated:
            selector = spell(statement)
            if _TAKES_ARGUMENTS.match(selector):
                yield statement, block
            yield from _statements(token.content, Block(selector, block))
            statement = []
        elif token == ";":
            if statement:
                yield statement, block
            statement = []
        elif statement or token.type != "whitespace":
            statement.append(token)
    if statement:
        yield statement, block


def _declaration(statement: list[Token], block: Block, order: int) -> Declaration:
    name, value, flags = "", statement, ""
    if ":" in statement:
        colon = statement.index(":")
        name, value = spell(statement[:colon]), statement[colon + 1 :]
    if "!" in value:
        bang = value.index("!")
        value, flags = value[:bang], spell(value[bang:])
    return Declaration(name, value, block, statement[0].source_line, order, "default" in flags)
