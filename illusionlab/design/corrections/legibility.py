"""The colors that keep a least WCAG contrast ratio to a ground."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from illusionlab.color import (
    Bools,
    Bytes,
    Floats,
    contrast_ratio,
    from_hex,
    from_linear,
    linear_light,
    to_xyz,
)
from illusionlab.errors import IllusionError, check_range

_FLARE = 0.05
"""What WCAG adds to both luminances."""
_AT_THE_BOUND = 1.04
"""A color within this factor of the ratio is a level or two from breaking it."""
_TINY = 1e-12


@dataclass(frozen=True)
class Legibility:
    ground: str
    least: float = 1.0

    def __post_init__(self) -> None:
        check_range("min_contrast", self.least, 1, 21)
        if not self.ways():
            most = self.ratio(np.array([[0] * 3, [255] * 3], dtype=np.uint8)).max()
            raise IllusionError(
                f"no color has a contrast of {self.least:g} with {self.ground}; "
                f"the most is {np.floor(most * 100) / 100:g}"
            )

    def ratio(self, colors: Bytes) -> Floats:
        return contrast_ratio(colors / 255, from_hex(self.ground) / 255)

    def allows(self, colors: Bytes) -> Bools:
        return np.asarray(self.ratio(colors) >= self.least - _TINY)

    def binds(self, colors: Bytes) -> Bools:
        return np.asarray((self.ratio(colors) < self.least * _AT_THE_BOUND) & (self.least > 1))

    def ways(self) -> list[Callable[[Bytes], Bytes]]:
        """Each brings any color within the ratio: on the ground's lighter side, or its darker."""
        if self.least == 1:
            return [np.asarray]
        ends = (self._lighter, "#ffffff"), (self._darker, "#000000")
        return [way for way, end in ends if self.allows(from_hex(end))]

    def _lighter(self, colors: Bytes) -> Bytes:
        """By mixing in white, which never leaves the gamut."""
        light, luminance = _light(colors)
        bound = (_light(from_hex(self.ground))[1] + _FLARE) * self.least - _FLARE
        white = np.clip((bound - luminance) / (1 - luminance + _TINY), 0, 1)
        mixed = np.minimum(np.ceil(from_linear(light + white * (1 - light)) * 255), 255)
        return np.where(luminance < bound, mixed, colors).astype(np.uint8)

    def _darker(self, colors: Bytes) -> Bytes:
        light, luminance = _light(colors)
        bound = (_light(from_hex(self.ground))[1] + _FLARE) / self.least - _FLARE
        dimmed = np.floor(from_linear(light * np.clip(bound / (luminance + _TINY), 0, 1)) * 255)
        return np.where(luminance > bound, dimmed, colors).astype(np.uint8)


def _light(colors: Bytes) -> tuple[Floats, Floats]:
    light = linear_light(colors, np.float64)
    return light, to_xyz(light)[..., 1:2]
