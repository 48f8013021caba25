"""From how regions look to the pairs that mislead, at a cost in step with the regions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from scipy.spatial import KDTree

from illusionlab.color import Bools, Floats, delta_e
from illusionlab.design.audits.regions import Indices, Regions
from illusionlab.design.audits.roles import Roles
from illusionlab.scoring.settings import Criteria

Kind: TypeAlias = Literal["one-looks-like-two", "two-look-like-one"]
SPLIT: Kind = "one-looks-like-two"
MERGE: Kind = "two-look-like-one"
_OTHER_GROUND, _CAUSE = 10.0, 2.0
"""Grounds must differ by this much, or by this many times the least drift that is asked for.
On closer ones, size or place makes the difference, and readers discount it."""
_OTHER_SIZE, _CONFUSING, _GLARING = 2, 0.4, 8.0
"""A wedge never looks quite like its swatch. So where one region is twice as thick as the other,
their drift must go this share of the way to another color of the design, or else be glaring."""
_ALIKE = 2.5
"""Colors this close as seen are taken for one, when they do not touch."""
_LEFT = 0.4
"""So are those of whose difference no more than this share is left."""
_ONE_CAUSE_COLORS, _ONE_CAUSE_GROUNDS = 7.0, 15.0
"""Pairs whose colors and grounds are this close are repeats."""
_EXTREMES = 3
"""How many of a color's regions are tried at each end of L*, a* and b*."""
_NEIGHBORS = 6 * _EXTREMES + 6


def apart(first: Floats, second: Floats) -> Floats:
    return delta_e(first, second, Criteria.metric)


@dataclass(frozen=True)
class Pair:
    kind: Kind
    members: tuple[int, int]
    drift: float
    """How far the distance as seen is from the distance as drawn."""
    repeats: frozenset[int] = frozenset()
    """Other regions that go wrong in the same way."""


@dataclass(frozen=True, eq=False)
class Looks:
    regions: Regions
    roles: Roles
    seen: Floats
    """Lab, for each region."""
    known: Bools
    """Which of them take part."""
    slack: float = 1.0
    """Loosens each test of them by this factor, for looks that are still to be confirmed."""

    @cached_property
    def by_color(self) -> list[Indices]:
        members = np.flatnonzero(self.known)
        members = members[np.argsort(self.regions.inks[members], kind="stable")]
        breaks = np.flatnonzero(np.diff(self.regions.inks[members])) + 1
        return np.split(members, breaks) if len(members) else []

    def drift(self, first: Indices | int, second: Indices | int) -> Floats:
        """Too far apart for regions of one color, and too close for those of two."""
        drawn = apart(self.regions.labs[first], self.regions.labs[second])
        seen = apart(self.seen[first], self.seen[second])
        return np.where(drawn == 0, seen, np.maximum(drawn - seen, 0))

    def pairs(self, least: float) -> list[Pair]:
        """Worst first: one for each color that splits, and for each two that merge."""
        if not self.by_color:
            return []
        extremes = [self._extremes(members) for members in self.by_color]
        found = [
            *self._worst(SPLIT, self._within(extremes), least),
            *self._worst(MERGE, np.hstack([self._alike(extremes), self._misread()]), least),
        ]
        return sorted(found, key=lambda pair: -pair.drift)

    def grouped(self, pairs: Sequence[Pair], least: float) -> list[Pair]:
        """The worst pair of each cause, with the regions that repeat it."""
        left, leaders = list(pairs), []
        while left:
            members = np.array([pair.members for pair in left])
            follows = self._one_cause(members[0], members) | self._one_cause(
                members[0], members[:, ::-1]
            )
            follows &= np.array([pair.kind == left[0].kind for pair in left])
            repeats = {*members[follows].ravel().tolist(), *self._repeats(left[0], least)}
            leaders.append(replace(left[0], repeats=frozenset(repeats - {*left[0].members})))
            left = [pair for pair, gone in zip(left, follows, strict=True) if not gone]
        return leaders

    def _extremes(self, members: Indices) -> Indices:
        order = np.argsort(self.seen[members], axis=0, kind="stable")
        ends = members[np.r_[order[:_EXTREMES], order[-_EXTREMES:]]]
        return np.union1d(ends, members[self.roles.legend[members]])

    def _within(self, extremes: list[Indices]) -> Indices:
        """(2, pairs), of one color."""
        pairs = np.hstack([ends[np.array(np.triu_indices(len(ends), 1))] for ends in extremes])
        thinner, thicker = np.sort(self.regions.thickness[pairs], axis=0)
        enough = np.minimum(_CONFUSING * self._room(pairs[0]), _GLARING)
        matters = self.slack * self.drift(*pairs) >= enough
        return np.asarray(pairs[:, matters | (thicker < _OTHER_SIZE * thinner)])

    def _room(self, members: Indices) -> Floats:
        """From each one's color to the nearest other that is read, or 0 if there is none."""
        palette = np.unique(self.regions.labs[self.roles.judged], axis=0)
        labs = self.regions.labs[members]
        nearest = KDTree(palette).query(labs, [min(2, len(palette))])[1][:, 0]
        return apart(labs, palette[nearest])

    def _alike(self, extremes: list[Indices]) -> Indices:
        """(2, pairs), of different colors that look the same."""
        ends = np.concatenate(extremes)
        ranks = list(range(1, min(_NEIGHBORS, len(ends)) + 1))
        nearest = KDTree(self.seen[ends]).query(self.seen[ends], ranks)[1]
        first, second = np.repeat(ends, len(ranks)), ends[nearest.ravel()]
        drawn = apart(self.regions.labs[first], self.regions.labs[second])
        most = self.slack * np.maximum(_ALIKE, _LEFT * drawn)
        alike = (drawn > 0) & (apart(self.seen[first], self.seen[second]) <= most)
        return np.array([first[alike], second[alike]])

    def _misread(self) -> Indices:
        """(2, pairs), of a region and the legend's step that it looks more like than its own."""
        inks, steps = self.regions.inks, np.flatnonzero(self.roles.legend & self.known)
        cells = np.flatnonzero(self.known & np.isin(inks, inks[steps]))
        if not len(cells):
            return np.zeros((2, 0), dtype=int)
        taken = steps[apart(self.seen[cells, None], self.seen[steps]).argmin(axis=1)]
        return np.array([cells, taken])[:, inks[taken] != inks[cells]]

    def _caused(self, first: Indices, second: Indices | int, least: float) -> Floats:
        """The drifts of `least` or more between regions on different grounds, and else 0."""
        drifts, grounds = self.drift(first, second), self.roles.grounds
        differ = apart(grounds[first], grounds[second]) >= min(_OTHER_GROUND, _CAUSE * least)
        return np.where(differ & (self.slack * drifts >= least), drifts, 0)

    def _worst(self, kind: Kind, pairs: Indices, least: float) -> Iterator[Pair]:
        first, second = pairs
        drifts = self._caused(first, second, least)
        # Of two colors that merge, a misread legend is what a reader suffers from.
        misread = (kind == MERGE) & self.roles.legend[pairs].any(axis=0)
        order = np.lexsort((-drifts, ~misread))
        order = order[drifts[order] > 0]
        inks = np.sort(self.regions.inks[pairs.T[order]], axis=1)
        for at in order[np.unique(inks, axis=0, return_index=True)[1]]:
            # From left to right, and a legend's step last.
            one, other = sorted(
                (int(first[at]), int(second[at])),
                key=lambda index: (self.roles.legend[index], *self.regions.points[index, ::-1]),
            )
            yield Pair(kind, (one, other), float(drifts[at]))

    def _one_cause(self, leader: Indices, others: Indices) -> Bools:
        colors = apart(self.regions.labs[leader], self.regions.labs[others])
        grounds = apart(self.roles.grounds[leader], self.roles.grounds[others])
        return np.asarray(((colors <= _ONE_CAUSE_COLORS) & (grounds <= _ONE_CAUSE_GROUNDS)).all(1))

    def _repeats(self, pair: Pair, least: float) -> Iterator[int]:
        """The regions that could take one member's place."""
        for member, other in pair.members, pair.members[::-1]:
            kin = np.flatnonzero(self.known & (self.regions.inks == self.regions.inks[member]))
            near = apart(self.seen[kin], self.seen[member]) <= _ALIKE
            wrong = self._caused(kin, other, least) > 0
            yield from kin[near & wrong & ~self.roles.legend[kin]].tolist()
