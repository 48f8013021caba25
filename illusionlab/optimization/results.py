"""Scores, trials and results, and the JSON that they are saved as."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from illusionlab.color import Bytes, Floats, to_hex
from illusionlab.stimuli.goal import Aim
from illusionlab.stimuli.pictured import Pictured
from illusionlab.stimuli.plate import Plate

FORMAT = 1
NOTICEABLE = 1.0
"""About the smallest difference that people notice, in DIN99 or CIEDE2000."""


@dataclass(frozen=True)
class TargetScore:
    shown: str
    inducing: str
    raw_rgb: tuple[float, ...]
    seen_lab: tuple[float, ...]
    latent: tuple[float, ...] | None = None

    @classmethod
    def of(
        cls,
        at: int | tuple[int, int],
        shown: Bytes,
        inducing: Bytes,
        raw: Floats,
        seen: Floats,
        latent: Floats | None,
    ) -> Self:
        """From one place in each array."""
        return cls(
            to_hex(shown[at]),
            to_hex(inducing[at]),
            tuple(raw[at].tolist()),
            tuple(seen[at].tolist()),
            None if latent is None else tuple(latent[at].tolist()),
        )


@dataclass(frozen=True)
class Score:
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

    @property
    def warning(self) -> str | None:
        against = self.agreement is not None and self.agreement < 0
        return "This drift runs against the direction that people see." if against else None

    def to_json(self) -> dict[str, Any]:
        targets = {name: dict(vars(target)) for name, target in self.targets.items()}
        return vars(self) | {"colors": dict(self.colors), "targets": targets, "pair": [*self.pair]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        targets = {
            name: TargetScore(**_known(TargetScore, t)) for name, t in data["targets"].items()
        }
        return cls(**_known(cls, data, targets=targets))


@dataclass(frozen=True)
class Failure:
    """A palette that the observer gave no number for."""

    colors: Mapping[str, str]
    error: str

    def to_json(self) -> dict[str, Any]:
        return {"colors": dict(self.colors), "drift": None, "error": self.error}


@dataclass(frozen=True)
class Trial:
    """One step of a search. A failed one has an error and no score."""

    index: int
    generation: int
    steps: int
    point: tuple[float, ...]
    colors: Mapping[str, str]
    score: Score | None
    error: str | None = None
    model_seconds: float = field(default=0.0, compare=False)
    optimizer_seconds: float = field(default=0.0, compare=False)

    def to_json(self, timed: bool = False) -> dict[str, Any]:
        """Times are left out unless asked for, so that equal runs give equal files."""
        names = ["index", "generation", "steps", "point", "colors", "error"]
        names += ["model_seconds", "optimizer_seconds"] if timed else []
        data = {"format": FORMAT, "status": "ok" if self.score else "failed"}
        data |= {name: getattr(self, name) for name in names}
        return data | (self.score.to_json() if self.score else {})

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        score = Score.from_json(data) if data["status"] == "ok" else None
        return cls(**_known(cls, data, score=score))


@dataclass(frozen=True)
class Result(Pictured):
    """What a search found."""

    plate: Plate = field(repr=False, compare=False)
    aim: Aim
    settings: Mapping[str, Any] = field(repr=False)
    palettes: tuple[Score, ...]
    """Visibly different palettes, best first."""
    found: bool
    """False if even the best palette is no illusion. The notes then say why."""
    notes: tuple[str, ...] = ()
    interrupted: bool = False
    trials: tuple[Trial, ...] = field(default=(), repr=False)

    @property
    def best(self) -> Score:
        return self.palettes[0]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "settings": dict(self.settings),
            "aim": self.aim,
            "found": self.found,
            "notes": list(self.notes),
            "interrupted": self.interrupted,
            "palettes": [palette.to_json() for palette in self.palettes],
        }


def _known(kind: Any, data: Mapping[str, Any], **given: Any) -> dict[str, Any]:
    """The keys that are fields of a dataclass, with JSON's lists as tuples again."""
    values = {field.name: data[field.name] for field in fields(kind) if field.name in data}
    return {k: tuple(v) if isinstance(v, list) else v for k, v in values.items()} | given
