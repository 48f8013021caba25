"""Finds the colors that are seen on the new ground as the originals are on the old.

A seen color has a part that is exact and nearly free (the color itself, and the eye's pools) and a
part that takes a reading. The second is modeled as linear in Lab around the last reading, with a
slope that is learned from the readings so far, as in Broyden's method. Each round solves that model
and reads its answer. Only colors that were read are ever given back.
"""

from dataclasses import dataclass

import numpy as np

from illusionlab.color import Bytes, Floats, to_lab
from illusionlab.design.corrections.lattice import Rows, descend
from illusionlab.design.corrections.legibility import Legibility
from illusionlab.design.corrections.views import View

CLOSE = 0.25
"""A drift that is worth no further reading. One 8-bit level moves a color about as far."""
_ROUNDS, _ROUNDS_AFTER_PROBES, _ROUNDS_AFTER_GUIDE = 6, 4, 4
_FIRST_STRIDE, _LATER_STRIDE, _PROBE = 32, 4, 8
"""In 8-bit levels."""
_SHORT_STEP = 0.5
"""In Lab. A step shorter than this tells more of an observer's noise than of its slope."""
_GAIN = 0.02
"""The least fall in drift that the model must promise, for its answer to be read."""
_TRADE = 0.5
"""How much drift one of a logo's inks may gain for the others' sake, which nobody would notice."""
_PENALTY = 30.0
"""On drift past half of that, so that the model's answers mostly keep within it when read."""
_WORTH_A_CHANGE, _WORTHY_SHARE = 0.1, 0.05
"""An original stays as it is, unless its drift falls by this much, and by this share."""


@dataclass(frozen=True, eq=False)
class Solution:
    """Colors are (figures, inks, 3), and drifts (figures, inks)."""

    colors: Bytes
    drift_before: Floats
    drift: Floats


def solve(originals: Bytes, view: View, guide: View | None, legibility: Legibility) -> Solution:
    """`guide` imitates the observer of `view`, which then only has to correct its answers."""
    solver = _Solver(originals, view, legibility)
    if guide:
        ahead = _Solver(originals, guide, legibility)
        ahead.run()
        solver.follow(ahead)
    else:
        solver.run()
    before = np.linalg.norm(solver.before, axis=1)
    gain = before - np.linalg.norm(solver.drift, axis=1)
    stays = (gain < np.maximum(_WORTH_A_CHANGE, _WORTHY_SHARE * before)) & legibility.allows(
        originals
    ).all(axis=1)
    solver.best[stays], solver.drift[stays] = originals[stays], solver.before[stays]
    return Solution(solver.best, solver.before.round(6), solver.drift.round(6))


class _Solver:
    def __init__(self, originals: Bytes, view: View, legibility: Legibility) -> None:
        self._originals, self._view, self._legibility = originals, view, legibility
        self._all = np.arange(len(originals))
        self._wanted, seen = view.read(originals, originals)
        self._first_shift = seen - view.unread(originals)
        self.before = view.drift(self._wanted, seen)
        # An original that breaks the ratio is no answer, however close it looks.
        allowed = legibility.allows(originals).all(axis=1, keepdims=True)
        self.best, self.drift = originals.copy(), np.where(allowed, self.before, np.inf)
        self._ceiling = self.drift + _TRADE
        self._best_shift = self._first_shift.copy()
        # The linear model: where it is anchored, the read part there, and that part's slope.
        self._anchor, self._shift = originals.copy(), self._first_shift.copy()
        self._slope = np.zeros((len(originals), originals[0].size, originals[0].size))

    def run(self) -> None:
        self._refine(_ROUNDS, _FIRST_STRIDE)
        # Where no match is in reach, the nearest color depends on the slope in every direction.
        if len(rows := self._open(self._all)):
            self._probe(rows)
            self._refine(_ROUNDS_AFTER_PROBES, _LATER_STRIDE)

    def follow(self, guide: "_Solver") -> None:
        """Starts from the guide's model, moved by the guide's error at the originals."""
        self._anchor, self._slope = guide.best.copy(), guide._slope.copy()
        self._shift = guide._best_shift + self._first_shift - guide._first_shift
        if len(rows := self._open(self._all)):
            self._move(rows, self._propose(rows, _LATER_STRIDE), learn=False)
        self._refine(_ROUNDS_AFTER_GUIDE, _LATER_STRIDE)

    def _open(self, rows: Rows) -> Rows:
        return np.asarray(rows[self.drift[rows].max(axis=1) > CLOSE])

    def _refine(self, rounds: int, stride: int) -> None:
        rows = self._all
        for _ in range(rounds):
            if not len(rows := self._open(rows)):
                return
            colors, stride = self._propose(rows, stride), _LATER_STRIDE
            promised = np.sqrt(self._cost(rows, colors[:, None])[:, 0])
            worthy = promised < np.linalg.norm(self.drift[rows], axis=1) - _GAIN
            if len(rows := rows[worthy]):
                self._move(rows, colors[worthy], learn=True)

    def _propose(self, rows: Rows, stride: int) -> Bytes:
        return descend(self._cost, rows, self._anchor[rows], stride, self._legibility.ways())

    def _cost(self, rows: Rows, candidates: Bytes) -> Floats:
        """The sum of the inks' squared drifts, by the linear model."""
        change = np.einsum("nij,ncj->nci", self._slope[rows], self._steps(rows, candidates))
        shift = self._shift[rows, None] + change.reshape(candidates.shape)
        drift = self._view.drift(self._wanted[rows, None], self._view.unread(candidates) + shift)
        excess = np.maximum(drift - self._ceiling[rows, None] + _TRADE / 2, 0)
        return np.asarray((drift**2 + (_PENALTY * excess) ** 2).sum(axis=-1))

    def _steps(self, rows: Rows, candidates: Bytes) -> Floats:
        steps = to_lab(candidates / 255) - to_lab(self._anchor[rows, None] / 255)
        return steps.reshape(*candidates.shape[:2], -1)

    def _move(self, rows: Rows, colors: Bytes, learn: bool) -> None:
        shift = self._read(rows, colors)
        if learn:
            self._learn(rows, colors[:, None], shift[:, None])
        self._anchor[rows], self._shift[rows] = colors, shift

    def _probe(self, rows: Rows) -> None:
        """Reads a step along each channel, from the best colors toward the middle of the cube."""
        self._anchor[rows], self._shift[rows] = self.best[rows], self._best_shift[rows]
        start = self.best[rows, None]
        axes = np.eye(start[0].size, dtype=int).reshape(-1, *start.shape[2:])
        probes = (start + axes * np.where(start < 128, _PROBE, -_PROBE)).astype(np.uint8)
        shifts = [self._read(rows, probes[:, axis]) for axis in range(len(axes))]
        self._learn(rows, probes, np.stack(shifts, axis=1))

    def _learn(self, rows: Rows, colors: Bytes, shifts: Floats) -> None:
        """The least change to the slope that fits these readings (figures, readings, inks, 3)."""
        steps = self._steps(rows, colors)
        changes = (shifts - self._shift[rows, None]).reshape(steps.shape)
        misses = changes - steps @ self._slope[rows].mT
        overlaps = steps @ steps.mT + _SHORT_STEP**2 * np.eye(steps.shape[1])
        self._slope[rows] += misses.mT @ np.linalg.solve(overlaps, steps)

    def _read(self, rows: Rows, colors: Bytes) -> Floats:
        """Keeps the colors that beat the best so far, and gives the read part of each."""
        _, seen = self._view.read(self._originals[rows], colors)
        drift = self._view.drift(self._wanted[rows], seen)
        shift = seen - self._view.unread(colors)
        better = np.linalg.norm(drift, axis=1) < np.linalg.norm(self.drift[rows], axis=1)
        better &= (self._legibility.allows(colors) & (drift <= self._ceiling[rows])).all(axis=1)
        kept = rows[better]
        self.best[kept], self.drift[kept] = colors[better], drift[better]
        self._best_shift[kept] = shift[better]
        return np.asarray(shift)
