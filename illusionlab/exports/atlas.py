"""The page of an atlas: its palettes by hue and lightness, each of which opens at full size."""

import shlex
from collections.abc import Mapping
from dataclasses import replace

from illusionlab.exports.exhibit import Exhibit
from illusionlab.exports.pages import exhibition, page
from illusionlab.optimization.atlas import HUES, ROWS


def atlas_page(exhibit: Exhibit, ranks: Mapping[tuple[str, int], int], folder: str) -> str:
    title = f"An atlas of {exhibit.plate.name}"
    if not ranks:
        return exhibition(title, [exhibit])
    cards = {rank: replace(card, best=False) for rank, card in enumerate(exhibit.cards, start=1)}
    return page(
        "atlas.html",
        title=title,
        exhibit=exhibit,
        rows=[row for row in ROWS if any((row, hue) in ranks for hue in HUES)],
        hues=[hue for hue in HUES if any((row, hue) in ranks for row in ROWS)],
        ranks=ranks,
        cards=cards,
        folder=shlex.quote(folder),
    )
