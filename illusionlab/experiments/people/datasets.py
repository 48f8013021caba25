"""The kinds of judgment that people gave. docs/agreement.md describes their files."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from illusionlab.color import Bools, Bytes, Floats
from illusionlab.errors import check_range
from illusionlab.inputs.tables import Row
from illusionlab.observers.provenance import Provenance
from illusionlab.stimuli.angles import MAX_DEGREES, MIN_DEGREES
from illusionlab.stimuli.stimulus import BASE_RESOLUTION, Stimulus


@dataclass(frozen=True)
class Display:
    """How the stimuli are to be drawn for one observer."""

    resolution: int = BASE_RESOLUTION
    detailed: bool = True
    """Whether the observer goes by visual angle, and takes pictures at their own size."""
    degrees: float | None = None
    """The width of each picture, panel or plate whose file gives none."""
    cells: Sequence[int] = ()
    """The pixels a cell at which grids are drawn, if the user chose them."""

    def width(self, row: Row) -> float | None:
        degrees = row.number("degrees") if row.cells.get("degrees") else self.degrees
        check_range("degrees", degrees, MIN_DEGREES, MAX_DEGREES)
        return degrees


@dataclass(frozen=True, eq=False, kw_only=True)
class Matches:
    """A person saw `test` on `surround`, and set a patch on `gray` to look the same."""

    name: str
    stimuli: Sequence[Stimulus]
    target: Sequence[int]
    """Which of each stimulus's targets was matched."""
    comparisons: Sequence[Stimulus]
    """The panels on which the patch was set. Their paints are the ground and the patch."""
    widths: Sequence[float]
    """In degrees: of a study's whole plate, and otherwise of the panel."""
    test: Bytes
    surround: Bytes
    gray: Bytes
    measured: Floats
    """The match in sRGB from 0 to 1 or, with `hues`, the shift in degrees."""
    hues: Floats | None = None
    """Each test's angle on the hue circle along which it was matched."""
    noisy: Bools | None = None
    """Which color matches are a noisy person's."""

    def without_noisy(self) -> "Matches":
        if self.noisy is None:
            return self
        rows = np.flatnonzero(~self.noisy).tolist()
        return replace(
            self,
            stimuli=[self.stimuli[row] for row in rows],
            target=[self.target[row] for row in rows],
            comparisons=[self.comparisons[row] for row in rows],
            widths=[self.widths[row] for row in rows],
            test=self.test[rows],
            surround=self.surround[rows],
            gray=self.gray[rows],
            measured=self.measured[rows],
            noisy=None,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Answer:
    """One color match, with its place in a study. Colors are in Lab."""

    person: str
    kind: str
    pair: float | None
    """The number that a found palette shares with its control. 0.1.0 had none."""
    palette: str
    goals: Sequence[str]
    target: str
    test: Floats
    grounds: Floats
    """Of the test, and of the match."""
    match: Floats
    predicted: float | None
    degrees: float | None

    @property
    def item(self) -> Hashable:
        """The same for all matches of one thing."""
        return self.palette, self.target, self.test.tobytes(), self.grounds.tobytes()


@dataclass(frozen=True, eq=False)
class Study:
    """All people's answers to one study's page."""

    name: str
    answers: Sequence[Answer]
    noisy: Sequence[str]
    provenance: Provenance | None
    """Of the run that it was made from."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Pairs:
    """People compared two targets in each picture."""

    name: str
    stimuli: Sequence[Stimulus]
    measured: Floats
    clear: Bools
    """Which of those have a direction to get right."""
    figures: Sequence[str]
    """A name for each."""
    peers: Mapping[str, Floats] = field(default_factory=dict)
    """Other models' answers, on scales of their own. NaN where the file has none."""
    unsized: bool = False
    """Whether the pictures' visual angle had to be assumed."""

    @property
    def widths(self) -> Sequence[float]:
        return [stimulus.degrees for stimulus in self.stimuli]

    def answers(self, seen: Floats) -> Floats:
        """From seen Lab (stimuli, 2, 3): by how much the second target is the lighter."""
        return np.asarray(seen[:, 1, 0] - seen[:, 0, 0])


class Choices(Pairs):
    """`measured` is the share who chose the second target as the lighter."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Ratings(Pairs):
    """`measured` is how sure people were that the second target is the lighter, about 0."""

    strengths: Floats
    """The size of the effect in the rating's direction, or NaN."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Bars(Pairs):
    """`measured` is the L* by which bars between white lines look lighter than between black."""

    errors: Floats
    """Standard errors, or 0 where the file gives none."""

    def answers(self, seen: Floats) -> Floats:
        return -super().answers(seen)


class Rings(Pairs):
    """`measured` is how a ring's match moves in b* as its picture shrinks.

    The stimuli are each picture large and then small. The second target is where it was matched.
    """

    def answers(self, seen: Floats) -> Floats:
        apart = seen[:, 0, 2] - seen[:, 1, 2]
        return np.asarray(apart[1::2] - apart[::2])


Dataset: TypeAlias = Matches | Pairs | Study
