"""A printable worksheet as vector PDF: pages of plates, then pages of answers."""

import io
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import matplotlib
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path

from illusionlab.errors import unknown
from illusionlab.exports.artwork import Artwork
from illusionlab.exports.card import Card
from illusionlab.exports.decoys import Decoy
from illusionlab.exports.fonts import add_fallbacks
from illusionlab.exports.outlines import outlines
from illusionlab.exports.png import split
from illusionlab.exports.size import Size
from illusionlab.exports.words import outcome, proof, question

Paper: TypeAlias = Literal["a4", "letter"]
PAPERS = {"a4": (210 / 25.4, 297 / 25.4), "letter": (8.5, 11.0)}
_INCH = 2.54
_MARGIN, _GUTTER, _HEADER, _CAPTION = 0.7, 0.4, 0.95, 1.05
_ROWS, _LEAST_DPI = 576, 250
"""Of what is printed as pixels. Built-in plates' stripes divide it evenly."""
_LETTERS = 17
"""To an inch, in the small type."""
_TASK = (
    "Each plate sets a shape in two or more surroundings. Are the shapes the same color? "
    "Look from the distance given, say how they differ, then check through holes in a gray card."
)
_CHOICE = "\N{WHITE SQUARE} Same  \N{WHITE SQUARE} Different"
_ANSWERS = "The same shapes in the same colors, joined up or with their surroundings changed."
# Users' text must not be read as mathematics, and stays text that can be searched.
_STYLE: Any = {"text.parse_math": False, "text.usetex": False, "pdf.fonttype": 42, "font.size": 9}


def worksheet(cards: Sequence[Card], paper: str) -> bytes:
    if paper.lower() not in PAPERS:
        raise unknown("paper", paper, PAPERS)
    columns, rows = (1, len(cards)) if len(cards) <= 3 else (2, min(3, (len(cards) + 1) // 2))
    buffer, numbered = io.BytesIO(), list(enumerate(cards, start=1))
    metadata = {"Title": "Color illusions", "Creator": "illusionlab", "CreationDate": None}
    with matplotlib.rc_context(_STYLE), PdfPages(buffer, metadata=metadata) as pdf:
        for answers in False, True:
            for first in range(0, len(cards), columns * rows):
                page = _Page(*PAPERS[paper.lower()], answers)
                page.fill(numbered[first : first + columns * rows], columns, rows)
                add_fallbacks(page.figure)
                pdf.savefig(page.figure)
    return buffer.getvalue()


def _wrapped(text: str, letters: int, lines: int) -> str:
    """In lines as wide as this many Latin letters. An East Asian character counts as two."""
    padded = "".join(c + "\0" * (unicodedata.east_asian_width(c) in "WF") for c in text)
    return textwrap.fill(padded, letters, max_lines=lines).replace("\0", "")


class _Page:
    """Measured in inches from the top left."""

    def __init__(self, width: float, height: float, answers: bool) -> None:
        self.figure = Figure((width, height), facecolor="white")
        self._width, self._height, self._answers = width, height, answers
        self._text(_MARGIN, _MARGIN, "Answers" if answers else "Same color, or not?", size=18)
        self._text(_MARGIN, _MARGIN + 0.38, textwrap.fill(_ANSWERS if answers else _TASK, 100))
        if not answers:
            self._text(width - 3.3, _MARGIN + 0.1, "Name")
            self._rule(width - 2.85, width - _MARGIN, _MARGIN + 0.22)

    def fill(self, cards: Sequence[tuple[int, Card]], columns: int, rows: int) -> None:
        wide = (self._width - 2 * _MARGIN - _GUTTER * (columns - 1)) / columns
        high = (self._height - 2 * _MARGIN - _HEADER + 0.2) / rows
        for place, (number, card) in enumerate(cards):
            row, column = divmod(place, columns)
            x, y = _MARGIN + column * (wide + _GUTTER), _MARGIN + _HEADER + row * high
            artwork = card.showpiece()[self._answers]
            room = min((high - _CAPTION) * artwork.aspect, wide)
            size = Size.on_paper(card.plate, room * _INCH)
            height = size.width / _INCH / artwork.aspect
            self._draw(artwork, x, y, height, card.plate.intricate)
            y += height + 0.1
            if self._answers:
                self._answer(f"{number}. {proof(card) or card.plate.name}", card, x, y, wide)
                continue
            self._question(number, card, x, y, wide)
            self._text(x + wide, y + 0.02, f"From {size.distance}", size=8, ha="right")

    def _question(self, number: int, card: Card, x: float, y: float, wide: float) -> None:
        asked = question(card.plate)
        if card.plate.goals:
            self._text(x, y, f"{number}.  {asked} {_CHOICE}", size=9)
            self._rule(x, x + wide, y + 0.45)
        else:
            self._text(x, y, f"{number}.", size=10)
            self._paragraph(asked, x, y + 0.19, wide, lines=3)
        self._rule(x, x + wide, y + 0.72)

    def _answer(self, headline: str, card: Card, x: float, y: float, wide: float) -> None:
        headline = _wrapped(headline, int(wide * _LETTERS * 0.85), lines=4)
        self._text(x, y, headline, weight="bold", size=8.5)
        plate, more = card.plate, headline.count("\n")
        # The description comes last, so that a long one cannot crowd out the answer.
        said = [plate.description]
        if card.objection:
            said = [card.objection]
        elif isinstance(card, Decoy):
            said = [card.trick]
        elif card.score:
            said.insert(0, outcome(card))
        if plate.goals:  # Otherwise its name is the headline.
            said.append(f"({plate.name})")
        self._paragraph(" ".join(filter(None, said)), x, y + 0.19 + 0.14 * more, wide, 5 - more)

    def _paragraph(self, text: str, x: float, y: float, wide: float, lines: int) -> None:
        self._text(x, y, _wrapped(text, int(wide * _LETTERS), lines), size=7.5)

    def _draw(self, artwork: Artwork, x: float, y: float, height: float, fine: bool) -> None:
        """Viewers thicken thin shapes to whole pixels, so `fine` detail goes in as a picture."""
        for panel, edge in zip(artwork.panels, artwork.edges, strict=False):
            width = height * panel.width / panel.height
            left, bottom = self._place(x + edge * height, y + height)
            axes = self.figure.add_axes((left, bottom, width / self._width, height / self._height))
            axes.set_axis_off()
            pixels, rest = split(
                panel, _ROWS if height * _LEAST_DPI <= _ROWS else 2 * _ROWS, whole=fine
            )
            if pixels is not None:
                extent = 0, panel.width, panel.height, 0
                axes.imshow(pixels, extent=extent, interpolation="none", aspect="auto")
            paths = [
                Path.make_compound_path(
                    *(Path([*points, points[0]], closed=True) for points in outlines(shape.figure))
                )
                for shape in rest.shapes
            ]
            colors = [shape.color for shape in rest.shapes]
            axes.add_collection(PathCollection(paths, facecolors=colors, linewidths=0))
            axes.set(xlim=(0, panel.width), ylim=(panel.height, 0))

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return x / self._width, 1 - y / self._height

    def _text(self, x: float, y: float, text: str, **style: Any) -> None:
        self.figure.text(*self._place(x, y), text, va="top", color="#222222", **style)

    def _rule(self, left: float, right: float, y: float) -> None:
        xs, ys = zip(self._place(left, y), self._place(right, y), strict=True)
        self.figure.add_artist(Line2D(xs, ys, color="#999999", linewidth=0.5))
