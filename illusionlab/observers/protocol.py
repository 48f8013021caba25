"""The observer extension point: stimuli in, raw readings out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias, runtime_checkable

from illusionlab.color import Bytes, Floats
from illusionlab.observers.calibration import Calibration
from illusionlab.observers.identity import Identity, ModelIdentity
from illusionlab.observers.seeing import AnyCalibration
from illusionlab.observers.settings import STEPS
from illusionlab.stimuli.stimulus import BASE_RESOLUTION, Stimulus


@dataclass(frozen=True, eq=False)
class Reading:
    """What an observer read from one stimulus: a row per target."""

    rgb: Floats
    """(targets, 3) of sRGB on a scale of 0 to 1, not clamped."""
    latent: Floats | None = None
    """(targets, channels) in the model's own space, for the metric latent-l2."""


@dataclass(frozen=True)
class Profile:
    """What the rest of the program should know of an observer."""

    calibration: AnyCalibration = field(default_factory=Calibration)
    batch: int = 8
    """How many stimuli it likes to get at once."""
    resolution: int = BASE_RESOLUTION
    """The image size, in pixels, that it works best at."""
    stepped: bool = False
    """Whether fewer steps give a cheaper, rougher reading."""
    record: Mapping[str, Any] = field(default_factory=dict)
    """JSON values that a result needs in order to be repeated."""
    steps: int = STEPS
    """Of a full reading, unless the user says otherwise."""
    model: ModelIdentity | None = None
    """The diffusion model that it runs, if any."""
    imitates: Identity | None = None
    """The observer that it stands in for, if any. Its figures are then marked as estimates."""
    detailed: bool = False
    """Whether it takes a picture at its own size, from `stimulus.in_detail()`."""
    ignores: frozenset[str] = frozenset()
    """Settings that it was handed but cannot follow, and that a user is therefore refused."""
    neutral_options: frozenset[str] = frozenset()
    """Options that a calibration need not share: they change no reading, or `model` holds them."""


@runtime_checkable
class Observer(Protocol):
    """Made by `factory(viewing, **options)`. Subclass it to inherit the default profile.

    >>> from illusionlab import kit, score
    >>> class Dimmer(kit.Observer):
    ...     def observe(self, stimuli, steps):
    ...         drawn = [stimulus.draw() for stimulus in stimuli]
    ...         return [
    ...             kit.Reading([p[mask].mean(axis=0) / 255 - p.mean() / 2550 for mask in masks])
    ...             for p, masks in drawn
    ...         ]
    >>> colors = {"patch": "gray", "left": "black", "right": "white"}
    >>> round(score("simultaneous-contrast", colors, observer=Dimmer()).drift)
    9
    """

    profile: Profile = Profile()

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> Sequence[Reading]:
        """One reading per stimulus, whatever else is in the batch."""


Readings: TypeAlias = dict[tuple[str, int], Reading]
"""By read-out and timestep."""


@runtime_checkable
class Tracing(Protocol):
    """An observer that can also report on the way."""

    def trace(self, stimuli: Sequence[Stimulus]) -> Sequence[Readings]: ...


@runtime_checkable
class Perceiving(Protocol):
    """An observer that can also read a whole picture, for `perceive`."""

    def perceive(self, stimulus: Stimulus) -> Floats:
        """The raw reading at each pixel of `stimulus.in_detail()`: (height, width, 3) of sRGB."""


@runtime_checkable
class Glancing(Protocol):
    """An observer that reads by glances, and so can be distilled for any picture."""

    def shifts(self, glances: Bytes) -> Floats:
        """From glances (n, 32, 32, 3) to their shift images in sRGB."""
