"""How large to show a plate, and from how far, for it to be seen as it was scored."""

from dataclasses import dataclass
from typing import Self

from illusionlab.stimuli.angles import DISTANCE, distance_for, width_at
from illusionlab.stimuli.plate import Plate

READING_DISTANCE = 40.0
"""Centimeters to a sheet in the hand."""
_SCREEN = 10.0, 26.0
"""The least and the most centimeters. Any smaller, and pixels would blur fine stripes."""
_CELL = 3 * 2.54 / 96
"""Centimeters to a pixel of the scoring grid, which is three of a page's."""
_PAPER_LEAST = 7.0


@dataclass(frozen=True)
class Size:
    degrees: float
    width: float
    """In centimeters."""

    @classmethod
    def on_screen(cls, plate: Plate) -> Self:
        least, most = _SCREEN
        degrees = plate.width_in_degrees
        cells = sum(geometry.raster.base.shape[1] for geometry in plate.geometries)
        return cls(degrees, min(max(width_at(degrees, DISTANCE), least, _CELL * cells), most))

    @classmethod
    def on_paper(cls, plate: Plate, room: float) -> Self:
        degrees = plate.width_in_degrees
        return cls(degrees, min(max(width_at(degrees, READING_DISTANCE), _PAPER_LEAST), room))

    @property
    def distance(self) -> str:
        centimeters = distance_for(self.degrees, self.width)
        return (
            f"{centimeters / 100:.1f} m"
            if centimeters > 92
            else f"{5 * round(centimeters / 5) or 5} cm"
        )

    def advice(self) -> str:
        """In widths too, which holds on a phone and on a projector."""
        widths = distance_for(self.degrees, 1)
        far = distance_for(self.degrees, self.width) > 1.2 * DISTANCE
        times = f"{widths:.1f}" if widths < 6 else f"{widths:.0f}"
        return (
            f"{'Stand back: look' if far else 'Look'} from about {times} times the plate's width, "
            f"or {self.distance} at a desk. It is then {self.degrees:g}\N{DEGREE SIGN} wide."
        )
