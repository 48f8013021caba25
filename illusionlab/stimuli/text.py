"""Words as polygons: bold, wrapped and centered. The unit is the height of a capital."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, groupby, product
from typing import Any

import numpy as np

from illusionlab.color import Floats
from illusionlab.errors import IllusionError
from illusionlab.stimuli.shapes import Box, Polygon, Rect

MAX_LENGTH = 60
_LONGEST_WORD = 24
"""A longer line would make a plate too wide to score."""
_EM, _CAPITAL = 2048, 1493
"""In the units of DejaVu Sans Bold. Drawn at this size, its points are whole numbers."""
_SPACE, _NARROW_SPACE, _LEADING = 0.55, 0.25, 0.4
_PIECES = 8
"""Of a curve, which keeps it within a thousandth of a capital."""


@dataclass(frozen=True)
class Word:
    """The polygons of its letters."""

    figures: tuple[Polygon, ...]

    @property
    def box(self) -> Box:
        lefts, tops, rights, bottoms = zip(*(figure.box for figure in self.figures), strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)

    def placed(self, x: float, y: float, scale: float = 1) -> "Word":
        """Scaled, and then moved."""
        points = ((np.array(f.points) * scale + (x, y)).round(6).tolist() for f in self.figures)
        return Word(tuple(Polygon(tuple(map(tuple, each))) for each in points))


@dataclass(frozen=True)
class Lettering:
    """Words in the order that they are read, which just fill this width and height."""

    width: float
    height: float
    words: tuple[Word, ...]

    def fitted(self, box: Rect) -> tuple[Word, ...]:
        """As large as the box allows, in its middle."""
        scale = min(box.width / self.width, box.height / self.height)
        x = box.x + (box.width - self.width * scale) / 2
        y = box.y + (box.height - self.height * scale) / 2
        return tuple(word.placed(x, y, scale) for word in self.words)


@dataclass(frozen=True)
class _Piece:
    """What a line is made of. It starts at x = 0, and stands on y = 0."""

    text: str
    word: Word
    box: Box
    paragraph: int
    space: float
    """After it, which is narrow within a word as typed."""


def typeset(text: str, aspect: float = 2.0, at_least: int = 1) -> Lettering:
    """The text in bold, wrapped to suit a box of this width over height, with capitals 1 high.

    A text of fewer words than `at_least` is repeated. Each East Asian character counts as a word.

    >>> len(typeset("Hello", at_least=2).words)
    2
    """
    text = unicodedata.normalize("NFC", text).strip()
    if len(text) > MAX_LENGTH:
        raise IllusionError(f"the text has {len(text)} characters, past the limit of {MAX_LENGTH}")
    if not (pieces := [*_pieces(text)]):
        raise IllusionError("the text is empty; give a word or a letter")
    pieces *= -(-at_least // len(pieces))
    top, bottom = min(p.box[1] for p in pieces), max(p.box[3] for p in pieces)
    pitch = bottom - top + _LEADING

    def size(lines: list[list[_Piece]]) -> tuple[float, float]:
        return max(map(_width, lines)), len(lines) * pitch - _LEADING

    widths = {_width(pieces[a:b]) for a, b in combinations(range(len(pieces) + 1), 2)}
    ways = (_wrapped(pieces, width) for width in sorted(widths))
    lines = min(ways, key=lambda way: (max(np.divide(size(way), (aspect, 1))), len(way)))
    width, height = size(lines)
    backward, words = _runs_backward(text, False), []
    for number, line in enumerate(lines):
        order = _left_to_right(line, backward)
        steps = (line[n].box[2] + line[n].space for n in order)
        xs = dict(zip(order, accumulate(steps, initial=0.0), strict=False))
        start = (width - xs[order[-1]] - line[order[-1]].box[2]) / 2
        words += [p.word.placed(start + xs[n], number * pitch - top) for n, p in enumerate(line)]
    return Lettering(width, height, tuple(words))


def _width(line: Sequence[_Piece]) -> float:
    return sum(p.box[2] + p.space for p in line) - line[-1].space


def _wrapped(pieces: Sequence[_Piece], width: float) -> list[list[_Piece]]:
    lines = [[pieces[0]]]
    for piece in pieces[1:]:
        if piece.paragraph == lines[-1][0].paragraph and _width([*lines[-1], piece]) <= width:
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return lines


def _runs_backward(text: str, otherwise: bool) -> bool:
    """From right to left, by its first letter."""
    kinds = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return next((kind != "L" for kind in kinds), otherwise)


def _left_to_right(line: Sequence[_Piece], backward: bool) -> list[int]:
    runs = [
        [*run][:: -1 if reverse else 1]
        for reverse, run in groupby(
            range(len(line)), lambda n: _runs_backward(line[n].text, backward)
        )
    ]
    return [n for run in runs[:: -1 if backward else 1] for n in run]


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in "WF" and letter.isalpha()


def _words(line: str) -> list[str]:
    """Punctuation that is set apart by a space, as in French, stays with its word."""
    words: list[str] = []
    opened = False
    for word in line.split():
        kinds = {*map(unicodedata.category, word)}
        bare = all(kind.startswith("P") for kind in kinds)
        opens = bare and (not words or kinds <= {"Ps", "Pi"} or word in "\u00a1\u00bf")
        if opened or (bare and not opens):
            words[-1] += f" {word}"
        else:
            words.append(word)
        opened = opens or (opened and bare)
    return words


def _broken(word: str) -> list[str]:
    """Scripts that have no spaces must wrap too. A mark stays with its letter."""
    count = sum(map(str.isalnum, word)) or 1
    parts, longest = [word[0]], count / math.ceil(count / _LONGEST_WORD)
    for letter in word[1:]:
        if _is_wide(letter) or (sum(map(str.isalnum, parts[-1])) >= longest and letter.isalnum()):
            # Only scripts that have capitals are hyphenated.
            parts[-1] += "-" * all(c.lower() != c.upper() for c in (parts[-1][-1], letter))
            parts.append("")
        parts[-1] += letter
    return parts


def _pieces(text: str) -> Iterator[_Piece]:
    fonts = _fonts_for(text)
    for paragraph, line in enumerate(text.splitlines()):
        for parts in map(_broken, _words(line)):
            spaces = [_NARROW_SPACE] * (len(parts) - 1) + [_SPACE]
            for typed, space in zip(parts, spaces, strict=True):
                if figures := tuple(f for glyph in _glyphs(typed, fonts) for f in _filled(glyph)):
                    word = Word(figures).placed(-Word(figures).box[0], 0)
                    yield _Piece(typed, word, word.box, paragraph, space)


def _fonts_for(text: str) -> list[str]:
    from matplotlib.font_manager import get_font

    from illusionlab.stimuli.typefaces import BUNDLED, cover, inked

    own = str(BUNDLED / "DejaVuSans-Bold.ttf")
    needed = {letter for letter in text if inked(letter) and not letter.isspace()}
    lacking = {letter for letter in needed if not get_font(own).get_char_index(ord(letter))}
    others, left = cover(lacking, weight=700) if lacking else ([], lacking)
    if left:
        first = min(left, key=text.index)
        raise IllusionError(
            f"no installed font can draw {first!r} (U+{ord(first):04X}); leave it out, or install "
            "a font that has its outline, such as Noto Sans for that script, or Symbola for emoji"
        )
    return [own, *(font.fname for font, _ in others)]


def _glyphs(word: str, fonts: list[str]) -> Iterator[list[Floats]]:
    """The contours of each, as the word's script joins and orders them."""
    from matplotlib.font_manager import get_font
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path

    font = get_font(fonts)
    font.set_size(_EM, 72)
    places, paths, _ = text_to_path.get_glyphs_with_font(font, word)
    along = np.linspace(0, 1, _PIECES + 1)[1:]
    for name, x, y, _ in places:
        points, codes = paths[name]
        contours: list[list[Floats]] = []
        curves: Any = Path(points.round(), codes).iter_bezier() if len(points) else ()
        for curve, code in curves:
            if code == Path.MOVETO:
                contours.append([])
            contours[-1].append(curve(along) if curve.degree > 1 else curve.control_points[-1:])
        offset = round(x), round(y)
        yield [(np.concatenate(parts) + offset) * (1, -1) / _CAPITAL for parts in contours]


def _filled(contours: list[Floats]) -> Iterator[Polygon]:
    """Each outer contour with its holes. One polygon of them all would be open where they cross."""
    from matplotlib.path import Path

    areas = [float(c[:-1, 0] @ c[1:, 1] - c[1:, 0] @ c[:-1, 1]) for c in contours]
    outward = np.sign(max(areas, key=abs, default=0))
    ranked = [(areas[n] * outward, contours[n]) for n in np.argsort(np.abs(areas), kind="stable")]
    outers = [contour for area, contour in ranked if area > 0]
    holes = [contour for area, contour in ranked if area < 0]
    parts, placed = [[outer] for outer in outers], set()
    for (number, hole), part in product(enumerate(holes), parts):
        if number not in placed and Path(part[0]).contains_points(hole).mean() > 0.9:
            # There and back along one line, which encloses nothing.
            part += [hole, part[0][:1]]
            placed.add(number)
    for part in parts:
        yield Polygon(tuple(map(tuple, np.concatenate(part).tolist())))
