"""Repaints the regions that mislead, each by no more than it takes to halve the worst drift."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from illusionlab.color import (
    Bytes,
    Floats,
    fit_chroma,
    from_lab,
    from_lch,
    to_bytes,
    to_lab,
    to_lch,
)
from illusionlab.design.audits.inspection import Inspection, Inspector, Screening
from illusionlab.design.audits.pairs import MERGE, SPLIT, Looks, apart
from illusionlab.design.audits.regions import Indices, Regions, levels_apart
from illusionlab.observers.calibrated import CalibratedObserver

GOAL = 0.5
"""The share of the worst drift that may be left."""
_ENOUGH = 0.47
"""For an estimate, which leaves room for its error."""
_SCREENED_AIMS, _CONFIRMED_AIMS = (0.42, 0.39, 0.3), (0.33,)
"""Of each round. They lie past the goal, since repainting one region changes the next's ground."""
_RESPONSE = 1.2
"""About how much more a color moves as seen than as drawn, on a ground that stays."""
_SLIGHT = 0.5
"""In Lab. A smaller change is not made."""
_RIM = 2
"""Pixels around a region that may hold some of its color."""


@dataclass(frozen=True, eq=False)
class Attempt:
    colors: Bytes
    """For each region."""
    screening: Screening
    inspection: Inspection

    @property
    def drift(self) -> float:
        return self.inspection.pairs[0].drift


def mend(
    inspector: Inspector, original: Attempt, observer: CalibratedObserver, least: float
) -> Attempt:
    """The first attempt to reach the goal or else the best, which may be `original` itself."""
    goal, enough = GOAL * original.drift, _ENOUGH * original.drift

    def inspected(colors: Bytes, by: CalibratedObserver, screening: Screening | None) -> Attempt:
        painted = to_lab(colors / 255)
        screening = screening or inspector.screen(
            repaint(original.screening.pixels, inspector.regions, colors), painted
        )
        inspection = inspector.confirm(
            screening, painted, by, min(least, enough), original.inspection.pairs
        )
        return Attempt(colors, screening, inspection)

    def improved(
        attempt: Attempt, by: CalibratedObserver, aims: tuple[float, ...], stop: float
    ) -> Attempt:
        attempts = [attempt]
        for aim in aims:
            if attempts[-1].drift > stop:
                attempts.append(inspected(_nudged(attempts[-1], aim * original.drift), by, None))
        return min(attempts, key=lambda tried: tried.drift)

    best = improved(original, inspector.screener, _SCREENED_AIMS, enough)
    if observer is not inspector.screener:
        checked = inspected(best.colors, observer, best.screening)
        best = improved(checked, observer, _CONFIRMED_AIMS, goal)
    return min(original, best, key=lambda tried: tried.drift)


def _nudged(attempt: Attempt, aim: float) -> Bytes:
    looks = attempt.inspection.looks
    inks, seen = looks.regions.inks, looks.seen.copy()
    pairs = [*attempt.inspection.pairs, *looks.pairs(aim)]
    splitting = {inks[pair.members[0]] for pair in pairs if pair.kind == SPLIT and pair.drift > aim}
    for members in looks.by_color:
        if inks[members[0]] in splitting:
            seen[members] = _gathered(looks, members, aim)
    for pair in pairs:
        if pair.kind == MERGE:
            _part(looks, seen, np.array(pair.members), aim)
    moves = (seen - looks.seen) / _RESPONSE
    moves[looks.roles.legend] = 0
    moved, colors = np.linalg.norm(moves, axis=1) >= _SLIGHT, attempt.colors.copy()
    wanted = to_lab(colors[moved] / 255) + moves[moved]
    wanted[:, 0] = wanted[:, 0].clip(0, 100)
    colors[moved] = to_bytes(from_lab(from_lch(fit_chroma(to_lch(wanted)))))
    return colors


def _gathered(looks: Looks, members: Indices, aim: float) -> Floats:
    """One color's looks, with those that stray drawn in until none are more than `aim` apart."""
    seen = looks.seen[members]
    center = np.median(seen, axis=0)
    # A legend is what the rest is read against, so the circle is moved to take it in as it is.
    for step in seen[looks.roles.legend[members]]:
        center = _within(center, step, aim / 2)
    return _within(seen, center, aim / 2)


def _within(labs: Floats, center: Floats, radius: float) -> Floats:
    share = radius / np.maximum(apart(labs, center), radius)
    return np.asarray(center + (labs - center) * np.asarray(share)[..., None])


def _part(looks: Looks, seen: Floats, members: Indices, aim: float) -> None:
    """Moves two looks toward the difference that they were drawn with. A legend's step stays."""
    drawn = looks.regions.labs[members]
    lost = float(apart(drawn[0], drawn[1]) - apart(*seen[members]))
    if lost > aim:
        missing = (drawn[0] - drawn[1]) - (seen[members[0]] - seen[members[1]])
        shares = [1, 0] if looks.roles.legend[members[1]] else [0.5, -0.5]
        seen[members] += np.outer(shares, missing * (1 - aim / lost))


def repaint(pixels: Bytes, regions: Regions, colors: Bytes, factor: int = 1) -> Bytes:
    """With new colors for the regions, which were found in a copy `factor` times smaller.

    Labels on a region stay, and its antialiased edges get their share of the change.
    """
    result = pixels.copy()
    for index in np.flatnonzero((colors != regions.colors).any(axis=1)):
        (top, left), (bottom, right) = np.maximum(regions.corners[index] + [[-_RIM], [_RIM]], 0)
        labels = regions.labels[top:bottom, left:right]
        own = labels == index + 1
        reach = ndimage.binary_fill_holes(ndimage.maximum_filter(own, 2 * _RIM + 1))
        reach &= own | (labels == 0)
        window = np.s_[top * factor : bottom * factor, left * factor : right * factor]
        off = levels_apart(pixels[window], regions.colors[index])
        reach = reach.repeat(factor, 0).repeat(factor, 1)[: len(off), : off.shape[1]]
        # A mixed pixel lies between the region's color and the farthest one beside it.
        share = 1 - off / np.maximum(ndimage.maximum_filter(off, 3), 1).astype(np.float32)
        share[off <= 2 * regions.grain.fringe] = 1
        change = (share * reach)[..., None] * (colors[index] - regions.colors[index].astype("f4"))
        result[window] = np.rint(result[window] + change).clip(0, 255)
    return result
