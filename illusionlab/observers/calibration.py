"""From an observer's raw reading to the color that a person would see."""

import math
from dataclasses import dataclass

import numpy as np

from illusionlab.color import Floats
from illusionlab.errors import IllusionError

_TINY = 1e-9


@dataclass(frozen=True)
class Calibration:
    """With only a `gain`, the seen shift is the raw one times that. See docs/method.md.

    The shift's sign always comes from the observer, and no raw shift means no seen shift.
    """

    gain: float = 1.0
    knee: float | None = None
    """The size past which a shift grows only as its cube root."""
    sideways: float = 1.0
    """The share kept of a color shift across the line from the inducing color to the target."""
    fade: float | None = None
    """The lightness contrast past which a color shift fades (Kirschmann's third law)."""
    capped: bool = False
    """Whether a shift stays below the contrast that causes it."""

    def __post_init__(self) -> None:
        sizes = [size for size in (self.gain, self.knee, self.fade) if size is not None]
        if not (all(0 < size < math.inf for size in sizes) and 0 <= self.sideways <= 1):
            raise IllusionError(f"{self} needs numbers above 0, and sideways from 0 to 1")

    def see(self, shown: Floats, inducing: Floats, raw: Floats) -> Floats:
        """All in Lab."""
        shift, contrast = self.gain * (raw - shown), shown - inducing
        light: Floats = shift[..., :1]
        color: Floats = shift[..., 1:]
        step, axis = contrast[..., :1], contrast[..., 1:]
        along = axis * (color * axis).sum(axis=-1, keepdims=True) / (_square(axis) + _TINY)
        color = color + (1 - self.sideways) * (along - color)
        if self.knee:
            squeeze = np.cbrt(1 + (light**2 + _square(color)) / self.knee**2)
            light, color = light / squeeze, color / squeeze
        if self.fade:
            color = color / np.sqrt(1 + (step / self.fade) ** 2)
        if self.capped:
            # The 1 lets a pattern shift a target even where its mean lightness is the target's.
            light, color = _cap(light, step**2 + 1), _cap(color, _square(axis))
        return np.asarray(shown + np.concatenate([light, color], axis=-1))


def _square(vector: Floats) -> Floats:
    return np.asarray((vector**2).sum(axis=-1, keepdims=True))


def _cap(vector: Floats, limit_squared: Floats) -> Floats:
    return np.asarray(vector * np.sqrt(limit_squared / (limit_squared + _square(vector) + _TINY)))
