"""Munker's illusion in the user's own words."""

import math

from illusionlab.kit import (
    DEGREES,
    MAX_SCORING_PIXELS,
    Apart,
    Free,
    Goal,
    IllusionError,
    Panel,
    Plate,
    Rect,
    Shape,
    check_range,
    typeset,
)

_ASPECT, _MARGIN = 2.0, 0.4
"""The margin is in capitals."""
_ROWS, _CAPITALS = 96, 6
"""So many stripes to a height of up to so many capitals, which is three lines."""
_DEGREES = 0.06
"""Of a usual stripe, which is then fine enough to lend its color."""
_LEGIBLE = 1.8
"""The least contrast of the letters with either stripe."""


def lettering(text: str = "SAME COLOR", stripe: float = 1) -> Plate:
    """Words of one color lean toward the stripes that cross them."""
    check_range("stripe", stripe, 0.5, 4)
    set_ = typeset(text, _ASPECT, at_least=2)
    wide, high = set_.width + 2 * _MARGIN, set_.height + 2 * _MARGIN
    usual = _ROWS * math.ceil(high / _CAPITALS)
    # The panel's unit is one stripe, so that none is lost on any grid.
    height = round(usual / stripe)
    width, margin = round(height * wide / high), _MARGIN * height / high
    if not (finest := math.isqrt(MAX_SCORING_PIXELS // (width * height))):
        raise IllusionError(f"this text is too long for a stripe of {stripe:g}; widen the stripes")
    words = set_.fitted(Rect(margin, margin, width - 2 * margin, height - 2 * margin))

    def stripes(color: str, parity: int, left: float, right: float, rows: range) -> list[Shape]:
        bars = (Rect(left, row, right - left, 1) for row in rows if row % 2 == parity)
        return [Shape(bar, color, lifts=True) for bar in bars]

    shapes = [Shape(Rect(0, 0, width, height), "second_stripes", lifts=True)]
    shapes += [Shape(f, "letters", "first") for word in words[::2] for f in word.figures]
    shapes += stripes("first_stripes", 0, 0, width, range(height))
    for word in words[1::2]:
        left, top, right, bottom = word.box
        shapes += [Shape(figure, "letters", "second") for figure in word.figures]
        rows, clear = range(math.floor(top), math.ceil(bottom)), margin / 4
        shapes += stripes("second_stripes", 1, left - clear, right + clear, rows)
    inducers = {"first": "first_stripes", "second": "second_stripes"}
    return Plate(
        name="lettering",
        description="Words of one color lean toward the stripes that cross them.",
        origin="Munker (1970)",
        slots={
            # Light letters on stripes of middling lightness are easiest to read.
            "letters": Free(lightness=(70, 92)),
            **dict.fromkeys(inducers.values(), Free(lightness=(35, 68), chroma=(20, 100))),
        },
        panels=(Panel(width, height, tuple(shapes)),),
        inducers=inducers,
        goal=Goal("differ", ("first", "second")),
        direction="assimilation",
        degrees=min(math.ceil(usual * _DEGREES * wide / high), DEGREES),
        scoring_size=min(width, height) * min(math.ceil(stripe), finest),
        apart=tuple(Apart("letters", name, _LEGIBLE) for name in inducers.values()),
        reveal="lift",
        intricate=True,
    )
