"""Visual angles, and the widths and distances that give them."""

import math

DEGREES = 16.0
"""The width of a plate or a picture that declares none: 17 cm, at the usual distance."""
DISTANCE = 60.0
"""Centimeters from the eye to a screen on a desk."""
MIN_DEGREES, MAX_DEGREES = 0.25, 120.0


def degrees_of(width: float, distance: float) -> float:
    """Both in one unit."""
    return math.degrees(2 * math.atan2(width / 2, distance))


def width_at(degrees: float, distance: float) -> float:
    return 2 * distance * math.tan(math.radians(degrees) / 2)


def distance_for(degrees: float, width: float) -> float:
    return width / width_at(degrees, 1)
