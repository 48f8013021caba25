"""Screens all of a picture's regions at once, and has an observer confirm the few that matter."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from illusionlab.color import Bytes, Floats, from_hex, to_lab
from illusionlab.design.audits.pairs import Looks, Pair
from illusionlab.design.audits.regions import Indices, Regions, means
from illusionlab.design.audits.roles import Roles
from illusionlab.errors import IllusionError
from illusionlab.exports.perception import Perception
from illusionlab.observers.calibrated import CalibratedObserver
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.scores import Failure
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.picture import Picture
from illusionlab.stimuli.reduction import image_stimulus

MOST_FINDINGS = 10
_SCREENED = 400_000
"""The most pixels. The screen only ranks regions, which needs no fine detail."""
_SLACK = 1.4
"""The screen may be off by this factor, so pairs that fall short by less are confirmed too."""


def reduced(pixels: Bytes, most: int) -> tuple[Bytes, int]:
    """Shrunk by a whole factor, which leaves flat colors exact, and that factor."""
    factor = math.ceil(math.sqrt(pixels.shape[0] * pixels.shape[1] / most))
    return np.asarray(Image.fromarray(pixels).reduce(factor)), factor


@dataclass(frozen=True, eq=False)
class Screening:
    pixels: Bytes
    perception: Perception
    """Of a smaller copy."""
    looks: Looks


@dataclass(frozen=True, eq=False)
class Inspection:
    looks: Looks
    """As confirmed where they were, and elsewhere as screened."""
    pairs: list[Pair]
    """Confirmed, and worst first."""
    unconfirmed: int
    """Milder causes that the screen found, past the most that are confirmed."""


@dataclass(frozen=True, eq=False)
class Inspector:
    """Of one design, as it was drawn or as it has been mended.

    A region keeps the color that it was meant to have, so a mended one is held to that.
    """

    regions: Regions
    roles: Roles
    degrees: float
    screener: CalibratedObserver

    def screen(self, pixels: Bytes, painted: Floats) -> Screening:
        """`painted` is each region's Lab color in `pixels`."""
        small, factor = reduced(pixels, _SCREENED)
        unmarked = np.zeros(small.shape[:2], dtype=np.uint8)
        perception = Perception(
            shown=small,
            seen_lab=self.screener.perceive(
                image_stimulus(small, unmarked, self.degrees, detailed=True)
            ),
            degrees=self.degrees,
            line=(0, len(small) // 2, small.shape[1] - 1, len(small) // 2),
            estimate=self.screener.estimate,
            settings={},
        )
        labels = self.regions.labels[::factor, ::factor].ravel()
        shifts = means(labels, perception.shift.reshape(-1, 3), len(self.regions) + 1)[1:]
        looks = Looks(self.regions, self.roles, painted + shifts, self.roles.judged)
        return Screening(pixels, perception, looks)

    def confirm(
        self,
        screening: Screening,
        painted: Floats,
        observer: CalibratedObserver,
        least: float,
        again: Sequence[Pair] = (),
    ) -> Inspection:
        """Pairs that drift by `least` or more. Those given `again` are kept whatever they do."""
        screened = screening.looks
        causes = screened.grouped(replace(screened, slack=_SLACK).pairs(least), least)
        shortlist = _shortlist(causes)
        members = np.unique([pair.members for pair in (*shortlist, *again)]).astype(int)
        if not len(members):
            return Inspection(screened, [], 0)
        seen = screened.seen.copy()
        seen[members] = painted[members] + self._shifts(screening.pixels, members, observer)
        looks = replace(screened, seen=seen)
        confirmed = replace(looks, known=np.isin(np.arange(len(seen)), members))
        found = _shortlist(looks.grouped(confirmed.pairs(least), least))
        pairs = [_with_repeats(pair, causes) for pair in found]
        for pair in again:
            drift, inks = float(looks.drift(*pair.members)), self._inks(pair)
            if all(self._inks(new) != inks or new.drift < drift for new in pairs):
                pairs = [new for new in pairs if self._inks(new) != inks]
                pairs.append(replace(pair, drift=drift))
        unconfirmed = sum(pair.drift >= least for pair in causes if pair not in shortlist)
        return Inspection(looks, sorted(pairs, key=lambda pair: -pair.drift), unconfirmed)

    def _inks(self, pair: Pair) -> set[int]:
        return {*self.regions.inks[[*pair.members]].tolist()}

    def _shifts(self, pixels: Bytes, members: Indices, observer: CalibratedObserver) -> Floats:
        """Seen less shown, as `score` gives them for this picture with a mask of these regions."""
        numbers = np.zeros(len(self.regions) + 1, dtype=np.uint8)
        numbers[members + 1] = np.arange(len(members)) + 1
        profile, labels = observer.profile, numbers[self.regions.labels]
        stimulus = image_stimulus(
            pixels, labels, self.degrees, profile.resolution, profile.detailed
        )
        (score,) = Evaluator(Picture(stimulus), observer, None, Criteria.metric).score(Palettes({}))
        if isinstance(score, Failure):
            raise IllusionError(f"the picture has no score: {score.error}")
        return np.array(
            [t.seen_lab - to_lab(from_hex(t.shown) / 255) for t in score.targets.values()]
        )


def _shortlist(pairs: list[Pair]) -> list[Pair]:
    """The worst few, among which is the worst of each kind."""
    firsts = {pair.kind: pair for pair in reversed(pairs)}.values()
    chosen = sorted(pairs, key=lambda pair: pair not in firsts)[:MOST_FINDINGS]
    return sorted(chosen, key=lambda pair: -pair.drift)


def _with_repeats(pair: Pair, causes: Sequence[Pair]) -> Pair:
    """Only the screen has seen those in neighboring colors."""
    known = (cause.repeats for cause in causes if cause.members == pair.members)
    return replace(pair, repeats=pair.repeats.union(*known))
