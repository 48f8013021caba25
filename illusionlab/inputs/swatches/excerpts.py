"""Pieces of a file's text that remember where they stand in it."""

import re
from collections.abc import Iterator, Sequence
from typing import Self


class Excerpt(str):
    offsets: Sequence[int]
    """Of each character in the file's text, and then of the end."""

    def __new__(cls, text: str, offsets: Sequence[int] | int = 0) -> Self:
        """One offset is that of the first character, which the others follow."""
        made = super().__new__(cls, text)
        if isinstance(offsets, int):
            offsets = range(offsets, offsets + len(text) + 1)
        made.offsets = offsets
        return made

    @property
    def start(self) -> int:
        return self.offsets[0]

    @property
    def end(self) -> int:
        return self.offsets[-1]

    def cut(self, start: int, end: int) -> "Excerpt":
        return Excerpt(self[start:end], self.offsets[start : end + 1])

    def trimmed(self) -> "Excerpt":
        start = len(self) - len(self.lstrip())
        return self.cut(start, start + len(self.strip()))

    def matches(self, pattern: re.Pattern[str]) -> list["Excerpt"]:
        return [self.cut(*match.span()) for match in pattern.finditer(self)]


def join(pieces: Sequence[Excerpt], separator: str) -> Excerpt:
    """The separators stand where the piece before each ends."""
    offsets: list[int] = []
    for piece in pieces:
        offsets += [*piece.offsets[:-1], *[piece.end] * len(separator)]
    text = separator.join(pieces)
    return Excerpt(text, offsets[: len(text) + 1])


def lines_of(text: str) -> Iterator[Excerpt]:
    start = 0
    for line in text.split("\n"):
        yield Excerpt(line, start)
        start += len(line) + 1


def find(text: str, piece: str, start: int) -> Excerpt:
    """The next place of `piece`, from which a parser may have dropped characters such as quotes."""
    start = text.find(piece[:1], start)
    if text.startswith(piece, start):
        return Excerpt(piece, start)
    offsets = []
    for character in piece:
        offsets.append(text.find(character, start))
        start = offsets[-1] + 1
    return Excerpt(piece, [*offsets, start])


def blanked(comment: str) -> str:
    """Spaces in its place, so that all else keeps its line and its column."""
    return re.sub(r"[^\n]", " ", comment)
