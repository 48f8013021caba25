"""Panels in constant colors, which is all that a picture format is given."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from illusionlab.color import Bytes, from_hex
from illusionlab.stimuli.shapes import Panel

NEUTRAL = "#d4d4d4"


@dataclass(frozen=True)
class Artwork:
    """Panels side by side at one height, in constant colors."""

    panels: tuple[Panel, ...]

    @cached_property
    def edges(self) -> list[float]:
        """Where each panel begins, and the last ends, with the height as the unit."""
        return [0.0, *accumulate(panel.width / panel.height for panel in self.panels)]

    @property
    def aspect(self) -> float:
        return self.edges[-1]


def colors_of(panel: Panel) -> Bytes:
    """Of a panel in constant colors, as its raster takes them."""
    return np.array([from_hex(paint) for paint in panel.paints])
