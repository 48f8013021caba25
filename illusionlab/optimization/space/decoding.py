"""From one slot's coordinates in the unit cube to its color."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from illusionlab.color import (
    Bools,
    Bytes,
    Floats,
    fit_chroma,
    from_hex,
    from_lab,
    from_lch,
    hue_turn,
    to_bytes,
    to_lab,
    to_lch,
)
from illusionlab.optimization.settings import Bounds
from illusionlab.stimuli.slots import Choice, Free, Range

_WHITE = 100
"""The lightness of white."""
MOST_CHROMA = 134
"""That of sRGB's blue, its most vivid color."""
_TAPER = 25
"""Over this much lightness below white, a muted slot's chroma falls to nothing."""
_ROUNDING = 0.6
"""About the most that rounding to 8 bits moves a color in Lab."""
_HUE_SLACK = 1
"""Degrees to either side of a single hue, which hardly any 8-bit color has exactly."""


@dataclass(frozen=True)
class Listed:
    """One coordinate picks a color from a list."""

    colors: Bytes
    dimensions = 1
    circular = (False,)

    def decode(self, unit: Floats) -> Bytes:
        count = len(self.colors)
        return np.asarray(self.colors[np.minimum((unit[:, 0] * count).astype(int), count - 1)])

    def allows(self, colors: Bytes) -> Bools:
        return np.ones(len(colors), dtype=np.bool_)


@dataclass(frozen=True)
class Bounded:
    """The coordinates are lightness, chroma and hue, each within its range. A gray has one."""

    lightness: Range
    chroma: Range
    hue: float
    arc: float
    """The hues run from `hue` through this many degrees."""
    muted: bool
    """Whether chroma falls off toward white, which keeps a search away from neon."""

    @property
    def dimensions(self) -> int:
        return 3 if self.chroma[1] else 1

    @property
    def circular(self) -> tuple[bool, ...]:
        """Which coordinates end where they begin."""
        return (False, False, self.arc == 360 and not self._unbounded)[: self.dimensions]

    @property
    def _unbounded(self) -> bool:
        """Then the cube is sRGB itself."""
        return (self.lightness, self.chroma, self.arc) == ((0, _WHITE), (0, MOST_CHROMA), 360)

    def decode(self, unit: Floats) -> Bytes:
        if self._unbounded:
            return to_bytes(unit)
        lch = np.zeros((len(unit), 3))
        lch[:, 0] = np.interp(unit[:, 0], (0, 1), _inset(self.lightness, _WHITE))
        if self.dimensions == 3:
            least, lch[:, 1] = _inset(self.chroma, MOST_CHROMA)
            if self.muted:
                lch[:, 1] *= taper(lch[:, 0])
            lch[:, 2] = self.hue + unit[:, 2] * self.arc
            lch[:, 1] = least + unit[:, 1] * (fit_chroma(lch)[:, 1] - least)
        return to_bytes(from_lab(from_lch(lch)))

    def allows(self, colors: Bytes) -> Bools:
        lightness, chroma, hue = to_lch(to_lab(colors / 255)).T
        off_center = abs(hue_turn(self.hue + self.arc / 2, hue))
        return np.asarray(
            _within(lightness, self.lightness)
            & _within(chroma, self.chroma)
            & (off_center <= max(self.arc / 2, _HUE_SLACK))
        )


Decoder: TypeAlias = Listed | Bounded


def decoder_for(slot: Free | Choice, bounds: Bounds) -> Decoder:
    if isinstance(slot, Choice):
        # In order of hue, so that a small step in the cube tends to reach a similar color.
        colors = np.array([from_hex(color) for color in slot.colors])
        return Listed(colors[np.argsort(to_lch(to_lab(colors / 255))[:, 2], kind="stable")])
    lightness = slot.lightness or (bounds.min_lightness, _WHITE)
    chroma = slot.chroma or (0, bounds.max_chroma)
    start, end = slot.hue or (0, 360)
    return Bounded(
        (max(lightness[0], 0), min(lightness[1], _WHITE)),
        (max(chroma[0], 0), min(chroma[1], MOST_CHROMA)),
        start,
        360 if end - start >= 360 else (end - start) % 360,
        muted=slot == Free() and bounds.max_chroma <= Bounds.max_chroma,
    )


def taper(lightness: Floats | float) -> Floats:
    """The share of its chroma bound that a muted slot keeps at this lightness."""
    return np.asarray(np.clip((_WHITE - lightness) / _TAPER, 0, 1))


def _inset(bounds: Range, most: float) -> Range:
    """Narrowed, so that a color is still within `bounds` once it is rounded."""
    low, high = bounds
    margin = min(_ROUNDING, (high - low) / 2)
    return low + margin * (low > 0), high - margin * (high < most)


def _within(values: Floats, bounds: Range) -> Bools:
    # No 8-bit color has an exact lightness, so a very narrow range is widened to hold some.
    reach = max((bounds[1] - bounds[0]) / 2, _ROUNDING / 2) + 1e-9
    return np.asarray(np.abs(values - (bounds[0] + bounds[1]) / 2) <= reach)
