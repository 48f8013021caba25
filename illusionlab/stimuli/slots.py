"""The kinds of color slot: searched, fixed, or derived from other slots."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from illusionlab.color import (
    Bytes,
    blend,
    delta_e,
    fit_chroma,
    from_hex,
    from_lab,
    from_lch,
    parse_color,
    to_bytes,
    to_lab,
    to_lch,
)
from illusionlab.errors import IllusionError

Range: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class Free:
    """Any color within CIELCh bounds. One left out takes the search's default.

    A hue range runs upward and may pass 360, as (330, 30) does. A chroma of (0, 0) is gray only.
    """

    lightness: Range | None = None
    chroma: Range | None = None
    hue: Range | None = None

    def __post_init__(self) -> None:
        for name, bounds, most in ("lightness", self.lightness, 100), ("chroma", self.chroma, 134):
            if bounds and not max(bounds[0], 0) <= min(bounds[1], most):
                raise IllusionError(f"no color has {name} from {bounds[0]:g} to {bounds[1]:g}")


@dataclass(frozen=True)
class Fixed:
    """One CSS color, which is never searched."""

    color: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "color", parse_color(self.color))


@dataclass(frozen=True)
class Choice:
    """One color from a list."""

    colors: tuple[str, ...]
    names: Mapping[str, str] | None = field(default=None, compare=False, repr=False)
    """What the user's swatch file calls each `#rrggbb`."""

    def __post_init__(self) -> None:
        if not self.colors:
            raise IllusionError("the list of colors is empty")
        object.__setattr__(self, "colors", tuple(dict.fromkeys(map(parse_color, self.colors))))

    def nearest(self, color: str) -> str:
        own, *listed = to_lab(np.array([*map(from_hex, (color, *self.colors))]) / 255)
        return self.colors[int(delta_e(np.array(listed), own).argmin())]


@dataclass(frozen=True)
class Blend:
    """The color of slot `under` with slot `over` laid on it, as a veil or as a shadow.

    Either may be a constant `#rrggbb`. An amount above 1 goes on past `over`, as far as sRGB does.
    """

    under: str
    over: str
    amount: float = 1.0
    multiply: bool = False

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(name for name in (self.under, self.over) if not name.startswith("#"))

    def derive(self, palettes: Mapping[str, Bytes]) -> Bytes:
        under, over = (
            palettes[name] if name in self.sources else from_hex(name)
            for name in (self.under, self.over)
        )
        return blend(under, over, self.amount, self.multiply)


@dataclass(frozen=True)
class Adjust:
    """Another slot's color, with lightness and hue added and chroma scaled, kept within sRGB."""

    source: str
    lightness: float = 0.0
    chroma: float = 1.0
    hue: float = 0.0

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.source,)

    def derive(self, palettes: Mapping[str, Bytes]) -> Bytes:
        lch = to_lch(to_lab(palettes[self.source] / 255))
        lch = lch * [1, self.chroma, 1] + [self.lightness, 0, self.hue]
        lch[..., 0] = np.clip(lch[..., 0], 0, 100)
        return to_bytes(from_lab(from_lch(fit_chroma(lch))))


Derived: TypeAlias = Blend | Adjust
Slot: TypeAlias = Free | Fixed | Choice | Derived
