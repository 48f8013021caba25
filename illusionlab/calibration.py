"""From an observer's raw reading to the color that a person would see."""

import math
from dataclasses import dataclass

import numpy as np

from illusionlab.color import Floats
from illusionlab.errors import IllusionError

_TINY = 1e-9


@dataclass(frozen=True)
class Calibration:
    """Scales a raw shift by `gain`, and with a `limit` also makes it saturate.

    The shift's sign always comes from the observer, and no raw shift means no seen shift.
    """

    gain: float = 1.0
    limit: float | None = None
    """The largest shift, in Lab. With it, no shift passes the contrast that causes it, either."""
    sideways: float = 1.0
    """The share kept of a color shift across the line from the inducing color to the target."""

    def __post_init__(self) -> None:
        limit = 1 if self.limit is None else self.limit
        if not (0 < self.gain < math.inf and 0 < limit < math.inf and 0 <= self.sideways <= 1):
            raise IllusionError(f"{self} needs a gain and a limit above 0, and sideways of 0 to 1")

    def see(self, shown: Floats, inducing: Floats, raw: Floats) -> Floats:
        """All in Lab."""
        shift, contrast = self.gain * (raw - shown), shown - inducing
        light, color, axis = shift[..., :1], shift[..., 1:], contrast[..., 1:]
        along = axis * (color * axis).sum(axis=-1, keepdims=True) / (_square(axis) + _TINY)
        color = color + (1 - self.sideways) * (along - color)
        if self.limit is None:
            return shown + np.concatenate([light, color], axis=-1)
        # The 1 lets a pattern shift a target's lightness even where its mean equals the target's.
        light = _saturate(light, _square(contrast[..., :1]) + 1)
        color = _saturate(color, _square(axis))
        return shown + _saturate(np.concatenate([light, color], axis=-1), self.limit**2)


def _square(vector: Floats) -> Floats:
    return np.asarray((vector**2).sum(axis=-1, keepdims=True))


def _saturate(vector: Floats, limit_squared: Floats | float) -> Floats:
    return vector * np.sqrt(limit_squared / (limit_squared + _square(vector) + _TINY))
