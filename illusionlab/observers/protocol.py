"""The observer extension point: stimuli in, raw readings out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

from illusionlab.color import Floats
from illusionlab.errors import IllusionError
from illusionlab.observers.calibration import Calibration
from illusionlab.stimuli.stimulus import Stimulus

MAX_STEPS = 1000


@dataclass(frozen=True, kw_only=True)
class Viewing:
    """Who looks at a plate, and how. None leaves the choice to the observer."""

    observer: str = "diffusion"
    observer_options: Mapping[str, Any] = field(default_factory=dict)
    model: str | None = None
    prompt: str = ""
    device: str | None = None
    precision: Literal["fp32", "fp16", "bf16"] | None = None
    readout: Literal["latent", "x0"] | None = None
    depth: int = 300
    steps: int = 15
    gain: float | None = None
    """Scale the raw shift by this alone, in place of the observer's calibration."""
    calibration: str | None = None
    """A file that `calibrate` wrote."""
    metric: Literal["din99", "ciede2000", "latent-l2"] = "din99"

    def __post_init__(self) -> None:
        if self.depth < 1:
            raise IllusionError(f"depth must be 1 or more, not {self.depth}")
        if not 1 <= self.steps <= min(self.depth, MAX_STEPS):
            most = min(self.depth, MAX_STEPS)
            raise IllusionError(f"steps must be from 1 to {most} at this depth, not {self.steps}")
        if self.gain is not None and not (math.isfinite(self.gain) and self.gain > 0):
            raise IllusionError(f"gain must be above 0, not {self.gain:g}")
        if self.gain is not None and self.calibration:
            raise IllusionError("give a gain or a calibration, not both")


def identity_of(record: Mapping[str, Any]) -> dict[str, Any]:
    """The part of recorded settings that raw readings depend on, or that they imitate."""
    if "imitates" in record:
        return dict(record["imitates"])
    names = ["observer", "observer_options"]
    if "revision" in record:
        names = ["model", "revision", "prompt", "readout", "depth", "steps", "overview"]
    return {name: record.get(name) for name in names}


def differences(made_for: Mapping[str, Any], wanted: Mapping[str, Any]) -> str:
    return "; ".join(
        f"{name} {value!r}, not {wanted.get(name)!r}"
        for name, value in made_for.items()
        if value != wanted.get(name)
    )


@dataclass(frozen=True, eq=False)
class Reading:
    """What an observer read from one stimulus: a row per target."""

    rgb: Floats
    """sRGB on a scale of 0 to 1, not clamped."""
    latent: Floats | None = None


@dataclass(frozen=True)
class Profile:
    """What the rest of the program should know of an observer."""

    calibration: Calibration = field(default_factory=Calibration)
    batch: int = 8
    """How many stimuli it likes to get at once."""
    resolution: int = 32
    """The image size, in pixels, that it works best at."""
    stepped: bool = False
    """Whether fewer steps give a cheaper, rougher reading."""
    estimate: bool = False
    """Whether it only imitates another observer."""
    record: Mapping[str, Any] = field(default_factory=dict)
    """JSON values that a result needs in order to be repeated."""


@runtime_checkable
class Observer(Protocol):
    """Made by `factory(viewing, **options)`. Subclass it to inherit the default profile."""

    profile: Profile = Profile()

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> Sequence[Reading]:
        """One reading per stimulus, whatever else is in the batch."""


Readings: TypeAlias = dict[tuple[str, int], Reading]
"""By read-out and timestep."""


@runtime_checkable
class Tracing(Protocol):
    """An observer that can also report on the way."""

    def trace(self, stimuli: Sequence[Stimulus]) -> Sequence[Readings]: ...
