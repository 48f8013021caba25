"""One palette or picture as an observer saw it, and the JSON that this is saved as."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from illusionlab.observers.provenance import Provenance
from illusionlab.stimuli.plate import Plate

_HEX = re.compile("#[0-9a-f]{6}")
NOTICEABLE = 1.0
"""About the smallest difference that people notice, in DIN99 or CIEDE2000."""


@dataclass(frozen=True, kw_only=True)
class TargetScore:
    """One target: its color and its inducer's as drawn, as `#rrggbb`, and what became of it."""

    shown: str
    inducing: str
    raw_rgb: tuple[float, float, float]
    """The observer's reading, in sRGB on a scale of 0 to 1, not clamped."""
    seen_lab: tuple[float, float, float]
    """The color that a person is predicted to see, in CIELAB."""
    latent: tuple[float, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class Figures:
    """A score's figures for one of several goals."""

    drift: float
    ciede2000: float
    physical: float
    agreement: float | None
    value: float
    pair: tuple[str, ...]
    control: float | None = None


@dataclass(frozen=True, kw_only=True)
class Labeled:
    """What `score` adds to each result. A run's scores have none of it, since the run says it."""

    provenance: Provenance | None = field(default=None, compare=False, repr=False)
    columns: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """What tells it from the others: its picture or rank, a table's columns, and swept values."""
    rounded: str | None = field(default=None, compare=False, repr=False)
    """In words, how a size was rounded to pixels, if one was."""

    def to_json(self) -> dict[str, Any]:
        data = {name: v for name, v in vars(self).items() if name not in Labeled.__annotations__}
        if not self.provenance:
            return data
        added = {"columns": dict(self.columns), "rounded": self.rounded}
        return data | added | {"provenance": self.provenance.to_json()}


@dataclass(frozen=True, kw_only=True)
class Score(Labeled):
    """One palette as an observer saw it."""

    colors: Mapping[str, str]
    drift: float
    """The seen distance between the targets, in the chosen metric."""
    ciede2000: float
    physical: float
    """The distance between the targets as drawn."""
    agreement: float | None
    """From 1, the direction that people see, to -1, the opposite one. A picture has none."""
    value: float
    """The objective. Higher is better."""
    targets: Mapping[str, TargetScore]
    control: float | None = None
    """The drift that is left with equal surrounds, from position alone."""
    estimate: bool = False
    pair: tuple[str, ...] = ()
    """The two targets that `drift` lies between."""
    goals: tuple[Figures, ...] = ()
    """For each of several goals. `value` is then their mean, and `drift` is the least met one's."""

    def for_goal(self, index: int) -> "Score":
        return replace(self, **vars(self.goals[index]), goals=()) if self.goals else self

    @property
    def warning(self) -> str | None:
        against = self.agreement is not None and self.agreement < 0
        return "This drift runs against the direction that people see." if against else None

    def to_json(self) -> dict[str, Any]:
        targets = {name: dict(vars(target)) for name, target in self.targets.items()}
        data = super().to_json()
        data |= {"colors": dict(self.colors), "targets": targets, "pair": [*self.pair]}
        goals = [vars(figures) | {"pair": [*figures.pair]} for figures in self.goals]
        del data["goals"]
        return data | ({"goals": goals} if goals else {})

    def check_fits(self, plate: Plate) -> None:
        """Of a saved score, since pages put its colors into their markup."""
        drawn = [color for t in self.targets.values() for color in (t.shown, t.inducing)]
        named = [*self.colors] == [*plate.slots] and {*self.targets} == {*plate.targets}
        named &= len(self.goals) == len(plate.goals) * bool(plate.more_goals)
        if not (named and all(map(_HEX.fullmatch, (*self.colors.values(), *drawn)))):
            raise ValueError("it is not a score of this plate")


@dataclass(frozen=True)
class Failure(Labeled):
    """A palette or a picture that has no score, and why."""

    colors: Mapping[str, str]
    error: str

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"colors": dict(self.colors), "drift": None}
