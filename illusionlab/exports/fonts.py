"""Fallback fonts, so that names in any script are legible in charts and PDFs."""

import logging
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from matplotlib import font_manager
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.patheffects import Normal
from matplotlib.text import Text

from illusionlab.stimuli.typefaces import cover, inked, numeric_weight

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
        if lacking := {c for c in text.get_text() if inked(c) and not own.get_char_index(ord(c))}:
            styles[numeric_weight(text.get_fontweight()), text.get_fontstyle()].append(
                (text, lacking)
            )
    boxed = set[str]()
    for (weight, style), texts in styles.items():
        fonts, left = cover(set().union(*(lacking for _, lacking in texts)), weight)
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
