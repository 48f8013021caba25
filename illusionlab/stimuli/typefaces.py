"""Which of the installed fonts can draw some characters."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.font_manager import FontEntry

BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf")
"""The fonts that come with matplotlib, and so are the same on every machine."""


def inked(letter: str) -> bool:
    """Joiners, direction marks and variation selectors only steer their neighbors."""
    selector = unicodedata.name(letter, "").startswith("VARIATION SELECTOR")
    return not (selector or letter == "\n" or unicodedata.category(letter) == "Cf")


def numeric_weight(weight: str | int) -> int:
    return font_manager.weight_dict[weight] if isinstance(weight, str) else weight


def cover(letters: set[str], weight: int) -> tuple[list[tuple[FontEntry, set[str]]], set[str]]:
    """A few fonts, each with the letters that it is there for, and the letters that none has."""
    plainest_first = sorted(
        installed(),
        key=lambda font: (
            font.style != "normal",
            font.stretch != "normal",
            "Sans" not in font.name,
            abs(numeric_weight(font.weight) - weight),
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
def installed() -> list[FontEntry]:
    """Asked of the system, since matplotlib's own list misses fonts installed after it was made."""
    bundled = BUNDLED.glob("DejaVuSans*.ttf")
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
