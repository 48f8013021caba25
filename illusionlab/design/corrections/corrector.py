"""From colors to their corrections, a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from illusionlab.color import Bytes, from_hex, to_hex
from illusionlab.design.corrections.legibility import Legibility
from illusionlab.design.corrections.results import Corrected, Limit
from illusionlab.design.corrections.solving import solve
from illusionlab.design.corrections.views import View
from illusionlab.observers.calibrated import Progress
from illusionlab.scoring.scores import NOTICEABLE

MATCH = NOTICEABLE / 2
"""A drift that is left below this is the rounding to 8 bits, and has no limit to blame."""
_SLOW_AT_ONCE, _CHEAP_AT_ONCE = 8, 128
"""Figures between reports of progress."""
_EDGE = 2
"""Levels from 0 or 255 that count as the gamut's edge."""


@dataclass(frozen=True)
class Corrector:
    view: View
    guide: View | None
    legibility: Legibility

    def __call__(
        self, figures: Sequence[Sequence[str]], progress: Progress | None = None
    ) -> list[Corrected]:
        """Each figure is its inks' `#rrggbb`. The result has an entry for each ink of each."""
        originals = np.array([[from_hex(ink) for ink in figure] for figure in figures])
        size = _SLOW_AT_ONCE if self.view.observer.profile.stepped else _CHEAP_AT_ONCE
        corrected: list[Corrected] = []
        for start in range(0, len(figures), size):
            corrected += self._batch(originals[start : start + size])
            if progress:
                progress(min(start + size, len(figures)), len(figures))
        return corrected

    def _batch(self, originals: Bytes) -> Iterator[Corrected]:
        found = solve(originals, self.view, self.guide, self.legibility)
        forced = [not allowed.all() for allowed in self.legibility.allows(originals)]
        for at in np.ndindex(originals.shape[:2]):
            before, drift = float(found.drift_before[at]), float(found.drift[at])
            yield Corrected(
                color=to_hex(found.colors[at]),
                drift_before=before,
                drift=drift,
                original=to_hex(originals[at]),
                contrast_before=round(float(self.legibility.ratio(originals[at])), 6),
                contrast=round(float(self.legibility.ratio(found.colors[at])), 6),
                limit=self._limit(found.colors[at], drift, forced[at[0]] and drift > before),
            )

    def _limit(self, color: Bytes, drift: float, made_worse: bool) -> Limit | None:
        if made_worse or (self.legibility.binds(color) and drift > MATCH):
            return "contrast"
        at_edge = color.min() <= _EDGE or color.max() >= 255 - _EDGE
        return "gamut" if at_edge and drift > MATCH else None
