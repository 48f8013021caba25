"""Perspective, for the scenes of plates that are scored from above."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from illusionlab.kit import Polygon, Rect

Point = tuple[float, float]
Place = tuple[float, float, float]
"""On the floor, and a height above it."""


@dataclass(frozen=True)
class Camera:
    """Looks down at a place. The floor's x runs to the lower right, and its y to the lower left."""

    aim: Place
    distance: float
    turn: float
    """In degrees, as is `tilt`."""
    tilt: float
    zoom: float = 1.0
    shift: Point = 0.0, 0.0

    def project(self, x: float, y: float, z: float = 0) -> Point:
        turn, tilt = math.radians(self.turn), math.radians(self.tilt)
        x, y, z = x - self.aim[0], y - self.aim[1], z - self.aim[2]
        x, y = x * math.cos(turn) - y * math.sin(turn), x * math.sin(turn) + y * math.cos(turn)
        scale = self.zoom / (self.distance - y * math.cos(tilt) - z * math.sin(tilt))
        down = y * math.sin(tilt) - z * math.cos(tilt)
        return self.shift[0] + x * scale, self.shift[1] + down * scale

    def framing(self, places: Iterable[Place], frame: Rect) -> "Camera":
        """With these places as large as the frame allows, in its middle."""
        xs, ys = zip(*(self.project(*place) for place in places), strict=True)
        zoom = min(frame.width / (max(xs) - min(xs)), frame.height / (max(ys) - min(ys)))
        across = frame.x + (frame.width - zoom * (min(xs) + max(xs))) / 2
        down = frame.y + (frame.height - zoom * (min(ys) + max(ys))) / 2
        return replace(self, zoom=zoom, shift=(across, down))

    def face(self, places: Iterable[Place]) -> Polygon:
        return Polygon(tuple(self.project(*place) for place in places))

    def level(self, points: Iterable[Point], z: float = 0) -> Polygon:
        return self.face((x, y, z) for x, y in points)

    def wall(self, foot: Sequence[Point], low: float, high: float) -> Polygon:
        return Polygon(self.level(foot, low).points + self.level(foot[::-1], high).points)


def corners(rect: Rect) -> list[Point]:
    left, top, right, bottom = rect.box
    return [(left, top), (right, top), (right, bottom), (left, bottom)]
