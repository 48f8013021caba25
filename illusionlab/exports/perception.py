"""A whole picture as seen, and the pictures that show how it differs from the one drawn."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from illusionlab.color import (
    Bytes,
    Floats,
    compress,
    from_lab,
    lab_of_roots,
    linear_light,
    to_bytes,
    to_xyz,
)
from illusionlab.observers.provenance import Provenance

Line: TypeAlias = tuple[int, int, int, int]
"""From x and y to x and y, in pixels from the top left."""
_BAND = 32
_GRAY = np.array([60, 0, 0])
_PLAIN = 30
"""A shift in Lab that nobody can miss."""
_CHARTED = 900
"""About the most pixels along a side of a picture in a chart."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Perception:
    """Every array is (height, width, 3)."""

    shown: Bytes = field(repr=False)
    """The picture, in 8-bit sRGB."""
    seen_lab: Floats = field(repr=False)
    """The CIELAB color that a person is predicted to see at each pixel. It may lie outside sRGB."""
    degrees: float
    line: Line
    """Where the profile runs."""
    estimate: bool
    settings: Mapping[str, Any] = field(repr=False)

    @property
    def provenance(self) -> Provenance:
        return Provenance.in_settings(self.settings)

    @cached_property
    def shift(self) -> Floats:
        """Seen less drawn, in CIELAB."""
        return np.concatenate(
            [self.seen_lab[rows] - _lab(self.shown[rows]) for rows in self._bands()]
        )

    @cached_property
    def seen(self) -> Bytes:
        """`seen_lab` in 8-bit sRGB, as nearly as a screen can show it."""
        return np.concatenate([to_bytes(from_lab(self.seen_lab[rows])) for rows in self._bands()])

    def profile(self) -> tuple[Floats, Floats, Floats]:
        """Along the line: the degrees from its start, and the Lab colors as drawn and as seen."""
        x0, y0, x1, y1 = self.line
        count = max(abs(x1 - x0), abs(y1 - y0)) + 1
        ys, xs = np.rint(np.linspace((y0, x0), (y1, x1), count)).astype(int).T
        length = np.hypot(x1 - x0, y1 - y0) * self.degrees / self.shown.shape[1]
        return np.linspace(0, length, count), _lab(self.shown[ys, xs]), self.seen_lab[ys, xs]

    def chart(self) -> bytes:
        """A PNG of both pictures, the map of the shift, and the profile."""
        from matplotlib.figure import Figure

        from illusionlab.exports import plots

        height, width, _ = self.shown.shape
        step = -(-max(height, width) // _CHARTED)
        shown, seen = self.shown[::step, ::step], self.seen_lab[::step, ::step]
        shift, tall = seen - _lab(shown), 5 * min(max(height / width, 0.2), 1.2)
        figure = Figure((11, 2 * tall + 3.6))
        rows = figure.add_gridspec(
            3,
            6,
            height_ratios=(tall, tall, 2.2),
            left=0.05,
            right=0.98,
            bottom=0.6 / (2 * tall + 3.6),
            top=1 - 0.4 / (2 * tall + 3.6),
            wspace=0.45,
            hspace=0.5 / tall + 0.08,
        )
        # Each shift as what it would make of middle gray, enlarged until the largest are plain.
        largest = float(np.percentile(np.linalg.norm(shift, axis=-1), 99.5))
        times = max(1, min(round(_PLAIN / max(largest, 1)), 10))
        light, color = shift * [times, 0, 0] + _GRAY, shift * [0, times, times] + _GRAY
        pictures = {
            f"As drawn, {self.degrees:g}\N{DEGREE SIGN} wide": shown,
            "As seen" + " (estimate)" * self.estimate: to_bytes(from_lab(seen)),
            f"Shift in lightness, on gray, times {times}": to_bytes(from_lab(light)),
            f"Shift in color, on gray, times {times}": to_bytes(from_lab(color)),
        }
        for place, (title, picture) in enumerate(pictures.items()):
            axes = figure.add_subplot(rows[place // 2, 3 * (place % 2) : 3 * (place % 2) + 3])
            axes.imshow(
                picture, extent=(-0.5, width - 0.5, height - 0.5, -0.5), interpolation="nearest"
            )
            axes.set_title(title, fontsize=10)
            axes.set_axis_off()
            if place == 2:
                axes.plot(
                    self.line[::2], self.line[1::2], "k:", linewidth=1, scalex=False, scaley=False
                )
        along, drawn, looks = self.profile()
        for channel, name in enumerate(("L*", "a*", "b*")):
            axes = figure.add_subplot(rows[2, 2 * channel : 2 * channel + 2])
            axes.plot(along, drawn[:, channel], color="0.6", label="drawn")
            axes.plot(along, looks[:, channel], color="black", linewidth=1, label="seen")
            axes.set_title(f"{name} along the dotted line", fontsize=10)
            axes.set_xlabel("degrees", fontsize=9)
            # Never so close that rounding looks like an effect.
            axes.update_datalim([(0, drawn[:, channel].mean() + side) for side in (-2, 2)])
        axes.legend(frameon=False, fontsize=9)
        return plots.encode(figure)

    def _repr_png_(self) -> bytes:
        return self.chart()

    def _bands(self) -> Iterator[slice]:
        return (slice(top, top + _BAND) for top in range(0, len(self.shown), _BAND))


def _lab(pixels: Bytes) -> Floats:
    return lab_of_roots(compress(to_xyz(linear_light(pixels))))
