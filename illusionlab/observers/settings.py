"""Who looks, and how. The command line reads its defaults here, so this imports nothing heavy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from illusionlab.errors import IllusionError, check_range
from illusionlab.stimuli.angles import MAX_DEGREES, MIN_DEGREES

Precision: TypeAlias = Literal["fp32", "fp16", "bf16"]
Readout: TypeAlias = Literal["latent", "x0"]
Way: TypeAlias = Literal["glances", "panels"]
GLANCE_STEPS = 2
DEPTH, STEPS = 300, 15
READOUT: Readout = "latent"
MAX_STEPS = 1000
GPU_VARIABLE = "ILLUSIONLAB_GPU"
"""In the environment: which card `cuda` means. Past the last, the count starts again."""


@dataclass(frozen=True, kw_only=True)
class Viewing:
    """What every observer's factory is given first."""

    observer: str = ""
    """Its registered name."""
    observer_options: Mapping[str, Any] = field(default_factory=dict)
    steps: int | None = None
    """Of a full reading. None leaves that to the observer."""
    degrees: float | None = None
    """The width of the plate or picture in visual angle. Each stimulus has its own share of it."""
    gain: float | None = None
    """Scale the raw shift by this alone, in place of the observer's calibration."""
    calibration: str | None = None
    """A file that `calibrate` wrote."""

    def __post_init__(self) -> None:
        check_range("degrees", self.degrees, MIN_DEGREES, MAX_DEGREES)
        check_range("steps", self.steps, 1, MAX_STEPS)
        if self.gain is not None and not (math.isfinite(self.gain) and self.gain > 0):
            raise IllusionError(f"gain must be above 0, not {self.gain:g}")
        if self.gain is not None and self.calibration:
            raise IllusionError("give a gain or a calibration, not both")


@dataclass(frozen=True, kw_only=True)
class Inversion:
    """Which diffusion model inverts, and how. None leaves the choice to the observer.

    Only a factory with a parameter named `inversion` is given this. For any other observer,
    these settings are refused.
    """

    model: str | None = None
    """A hub id, or a diffusers folder."""
    prompt: str = ""
    device: str | None = None
    precision: Precision | None = None
    readout: Readout | None = None
    reading: Way | None = None
    """By glances of a fixed visual angle, or each panel whole, whatever its size."""
    depth: int | None = None
    """The timestep to invert to."""

    def __post_init__(self) -> None:
        if self.depth is not None and self.depth < 1:
            raise IllusionError(f"depth must be 1 or more, not {self.depth}")
