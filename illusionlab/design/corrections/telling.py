"""A correction in plain words, for the terminal and for its page."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from illusionlab.color import from_hex
from illusionlab.design.corrections.legibility import Legibility
from illusionlab.design.corrections.results import Corrected, Correction, Kept
from illusionlab.scoring.scores import NOTICEABLE

_EXAMPLES = 3
_LONGEST_NAME = 60
_FAINT, _LEGIBLE = 3.0, 4.5
"""WCAG's least ratios for graphics, and for text."""


def label(entry: Corrected | Kept) -> str:
    """Its first name, with nothing that a terminal would act on, or else its color."""
    name = "".join(filter(str.isprintable, " ".join("".join(entry.names[:1]).split())))
    return name[:_LONGEST_NAME] or (entry.original if isinstance(entry, Corrected) else entry.color)


def ratio(contrast: float) -> str:
    """Rounded down, as WCAG asks."""
    return f"{math.floor(contrast * 10) / 10:.1f}"


def remark(each: Corrected) -> str:
    """A few words for a table."""
    if each.limit == "contrast":
        return "worse, to meet the ratio" if each.is_worse else "stopped by the ratio"
    if each.limit == "gamut":
        return "stopped by the gamut"
    return "no closer match found" if each.drift > NOTICEABLE else ""


def shape(correction: Correction) -> str:
    form = correction.form
    return f"{'' if form.kind == 'text' else 'a '}{form.kind} of {form.size:.0f} px"


def notes(correction: Correction) -> Iterator[str]:
    """What a user must know before taking the colors."""
    colors, least = correction.colors, correction.min_contrast

    def of(some: Sequence[Corrected]) -> str:
        return some[0].original if correction.subject == "color" else _counted(some, "color")

    if stopped := [each for each in colors if each.limit == "gamut"]:
        yield (
            f"The sRGB gamut stops {of(stopped)}: a match on {correction.on} lies beyond it, and "
            f"the nearest color, whose hue may differ, leaves a drift of {_up_to(stopped)}."
        )
    held = [each for each in colors if each.limit == "contrast"]
    if stopped := [each for each in held if not each.is_worse]:
        yield (
            f"The least contrast ratio of {least:g} stops {of(stopped)}, "
            f"at a drift of {_up_to(stopped)}."
        )
    if forced := [each for each in held if each.is_worse]:
        yield (
            f"The least contrast ratio of {least:g} forces a worse match than no change on "
            f"{of(forced)}, at a drift of {_up_to(forced)}."
        )
    if missed := [each for each in colors if not each.limit and each.drift > NOTICEABLE]:
        yield f"No closer match was found for {of(missed)}, at a drift of {_up_to(missed)}."
    bar = _LEGIBLE if correction.form.kind == "text" else _FAINT
    was = Legibility(correction.as_on).ratio(np.array([from_hex(c.original) for c in colors]))
    lost = [
        each
        for each, on_old in zip(colors, was, strict=True)
        if each.contrast < bar <= max(each.contrast_before, on_old)
    ]
    if lost and not least:
        yield (
            f"Corrected, {of(lost)} will have a contrast ratio below {bar:g} on "
            f"{correction.on}; --min-contrast {bar:g} prevents that."
        )
    if grounds := [each for each in correction.kept if each.is_ground]:
        yield (
            f"Left unchanged, for having a ground's color: {_counted(grounds, 'token')}. "
            "Any that is drawn on a ground needs correcting alone."
        )


def _counted(some: Sequence[Corrected | Kept], noun: str) -> str:
    examples = [*map(label, some[:_EXAMPLES]), *["..."] * (len(some) > _EXAMPLES)]
    return f"{len(some):,} {noun}{'s' * (len(some) > 1)} ({', '.join(examples)})"


def _up_to(some: Sequence[Corrected]) -> str:
    return f"{'up to ' * (len(some) > 1)}{max(each.drift for each in some):.1f}"
