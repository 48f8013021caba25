"""Fallback fonts, so that names in any script are legible in charts and PDFs."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.patheffects import Normal
from matplotlib.text import Text

_log = logging.getLogger(__name__)
_ALIAS = "illusionlab fallback"
_BOXES = "Last Resort"
"""The family that has a box for every character."""


def add_fallbacks(figure: Figure) -> None:
    """Give a finished figure's text the installed fonts that it needs. Call it before saving."""
    for axis in figure.findobj(Axis):
        axis.get_majorticklabels()  # Ticks get their text only when asked.
    styles = defaultdict[tuple[int, str], list[tuple[Text, set[str]]]](list)
    for text in figure.findobj(Text):
        own = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
        if lacking := {c for c in text.get_text() if _inked(c) and not own.get_char_index(ord(c))}:
            styles[_weight(text.get_fontweight()), text.get_fontstyle()].append((text, lacking))
    boxed = set[str]()
    for (weight, style), texts in styles.items():
        fonts, left = _cover(set().union(*(lacking for _, lacking in texts)), weight)
        boxed |= left
        fonts += [(font, left) for font in fontManager.ttflist if font.name.startswith(_BOXES)][:1]
        for text, lacking in texts:
            needed = [font for font, letters in fonts if letters & lacking]
            aliases = [_alias(font, weight, style) for font in needed]
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *aliases])))
            if lacking & left or not all(map(_embeddable, needed)):
                text.set_path_effects([Normal()])  # Drawn as outlines.
    if boxed:
        _log.warning(
            "some characters in names are drawn as boxes in PDFs and charts, since no installed "
            "font has their outlines; install one that does, such as Noto Sans for that script, "
            "or Symbola for emoji"
        )


def _inked(letter: str) -> bool:
    """Joiners, direction marks and variation selectors only steer their neighbors."""
    selector = unicodedata.name(letter, "").startswith("VARIATION SELECTOR")
    return not (selector or letter == "\n" or unicodedata.category(letter) == "Cf")


def _weight(weight: str | int) -> int:
    return font_manager.weight_dict[weight] if isinstance(weight, str) else weight


def _cover(letters: set[str], weight: int) -> tuple[list[tuple[FontEntry, set[str]]], set[str]]:
    """A few fonts, each with the letters that it is there for, and the letters that none has."""
    plainest_first = sorted(
        _installed(),
        key=lambda font: (
            font.style != "normal",
            font.stretch != "normal",
            "Sans" not in font.name,
            abs(_weight(font.weight) - weight),
            len(font.name),
            font.fname,
        ),
    )
    offers = [(font, has) for font in plainest_first if (has := set(_drawable(font, letters)))]
    chosen = []
    while offers := [(font, has & letters) for font, has in offers if has & letters]:
        chosen.append(max(offers, key=lambda offer: len(offer[1])))
        letters = letters - chosen[-1][1]
    return chosen, letters


@cache
def _installed() -> list[FontEntry]:
    """Asked of the system, since matplotlib's own list misses fonts installed after it was made."""
    bundled = Path(matplotlib.get_data_path(), "fonts", "ttf").glob("DejaVuSans*.ttf")
    fonts = []
    for path in *font_manager.findSystemFonts(), *map(str, bundled):
        # Damaged fonts and those of bitmaps, as color emoji are, cannot be drawn.
        with suppress(OSError, RuntimeError, ValueError):
            fonts.append(font_manager.ttfFontProperty(font_manager.get_font(path)))
    return [font for font in fonts if "lastresort" not in font.name.replace(" ", "").lower()]


def _drawable(font: FontEntry, letters: set[str]) -> Iterator[str]:
    face = font_manager.get_font(font.fname)
    for letter in letters:
        if face.get_char_index(ord(letter)):
            with suppress(RuntimeError):
                face.load_char(ord(letter))
                # A color font may list a letter and leave its outline empty.
                if letter.isspace() or len(face.get_path()[0]):
                    yield letter


def _embeddable(font: FontEntry) -> bool:
    """matplotlib embeds every font as TrueType, which PDF viewers refuse if it is not."""
    # Only a font of TrueType outlines has this version of the table.
    table = font_manager.get_font(font.fname).get_sfnt_table("maxp")
    return table is not None and table["version"] == (1, 0)


def _alias(font: FontEntry, weight: int, style: str) -> str:
    """A family name that finds just this file, with no warning that it lacks the weight."""
    name = f"{_ALIAS} {Path(font.fname).stem} {weight} {style}"
    alias = replace(font, name=name, weight=weight, style=style)
    if alias not in fontManager.ttflist:
        fontManager.ttflist.append(alias)
    return name
