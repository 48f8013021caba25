"""Figures, and the shapes and panels made of them. Lengths are in a panel's own unit, y down."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np

from illusionlab.color import Bools, Floats
from illusionlab.errors import IllusionError
from illusionlab.stimuli.photo import Photo

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right, bottom."""
_MOST_CROSSINGS = 1 << 20
"""Of a polygon's edges and the rows of pixels, at a time."""


@dataclass(frozen=True)
class Rect:
    """From its top left corner, in the panel's unit."""

    x: float
    y: float
    width: float
    height: float

    @property
    def box(self) -> Box:
        return self.x, self.y, self.x + self.width, self.y + self.height

    def covers(self, x: Floats, y: Floats) -> Bools:
        left, top, right, bottom = self.box
        return ((left <= x) & (x < right)) & ((top <= y) & (y < bottom))


@dataclass(frozen=True)
class Ellipse:
    """An ellipse around (x, y). `hole` is the share of its radii left open, which makes a ring."""

    x: float
    y: float
    rx: float
    ry: float
    hole: float = 0.0

    @property
    def box(self) -> Box:
        return self.x - self.rx, self.y - self.ry, self.x + self.rx, self.y + self.ry

    def covers(self, x: Floats, y: Floats) -> Bools:
        reach = ((x - self.x) / self.rx) ** 2 + ((y - self.y) / self.ry) ** 2
        return np.asarray((self.hole**2 <= reach) & (reach < 1))


@dataclass(frozen=True)
class Polygon:
    """Filled by the even-odd rule."""

    points: tuple[tuple[float, float], ...]

    @property
    def box(self) -> Box:
        xs, ys = zip(*self.points, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def covers(self, x: Floats, y: Floats) -> Bools:
        if len(y) > 1 and len(y) * len(self.points) > _MOST_CROSSINGS:
            return np.concatenate([self.covers(x, half) for half in np.array_split(y, 2)])
        first, last = y[:, 0].searchsorted(self._edges[1::2])
        counts = last - first
        rows = np.arange(counts.sum()) + (last - counts.cumsum()).repeat(counts)
        x0, y0, x1, y1 = self._edges.repeat(counts, axis=1)
        columns = x.searchsorted(x0 + (y[rows, 0] - y0) * (x1 - x0) / (y1 - y0))
        # In reading order, each crossing of an edge and a row ends a run of equal pixels.
        ends = np.sort(np.concatenate([[0, len(y) * len(x)], rows * len(x) + columns]))
        inside: Bools = np.arange(len(ends) - 1) % 2 == 1
        return inside.repeat(ends[1:] - ends[:-1]).reshape(len(y), len(x))

    @cached_property
    def _edges(self) -> Floats:
        """(4, edges): the x and y of each one's top, and those of its bottom."""
        pairs = zip(self.points, (*self.points[1:], self.points[0]), strict=True)
        return np.array([(*a, *b) if a[1] < b[1] else (*b, *a) for a, b in pairs], np.float64).T


@dataclass(frozen=True, eq=False)
class Bitmap:
    """The true cells of a mask that is stretched over `frame`."""

    frame: Rect
    mask: Bools = field(repr=False)

    @property
    def box(self) -> Box:
        return self.frame.box

    def covers(self, x: Floats, y: Floats) -> Bools:
        height, width = self.mask.shape
        rows = np.clip((y - self.frame.y) / self.frame.height * height, 0, height - 1)
        columns = np.clip((x - self.frame.x) / self.frame.width * width, 0, width - 1)
        cells: Bools = self.mask.take(rows.astype(int) * width + columns.astype(int))
        return self.frame.covers(x, y) & cells


Figure: TypeAlias = Rect | Ellipse | Polygon | Bitmap
"""`covers` takes a rising row of x and a rising column of y, and returns their grid."""


@dataclass(frozen=True)
class Shape:
    """A figure painted with a slot's color, or with a constant `#rrggbb`."""

    figure: Figure
    color: str
    target: str | None = None
    opacity: float = 1.0
    multiply: bool = False
    """Cast as a shadow, in linear light."""
    soft: float = 0.0
    """The width over which the edge fades."""
    ramp: tuple[float, float, float, float] | None = None
    """Clear at (x0, y0) and full at (x1, y1). Over a flat shape, this makes a gradient."""
    lifts: bool = False
    """Taken away when the plate is revealed."""
    radial: tuple[float, float, float, float] | None = None
    """Around (x, y): clear at the first radius, then ever faster to full at the second."""
    photo: Photo | None = None
    """Shown in place of the color, which then only stands for it, as its mean does."""
    stencil: Photo | None = None
    """A picture that it is painted through: fully where that is white, and not where black."""

    def __post_init__(self) -> None:
        if self.photo and (self.target or not self.flat):
            raise IllusionError("a photo is opaque, and no target; lay those over it instead")

    @property
    def flat(self) -> bool:
        """Whether it hides all that lies under it."""
        fades = self.soft or self.ramp or self.radial or self.stencil
        return self.opacity == 1 and not (self.multiply or fades)


@dataclass(frozen=True)
class Panel:
    """Shapes painted in order on white paper."""

    width: float
    height: float
    shapes: tuple[Shape, ...]

    @property
    def paints(self) -> tuple[str, ...]:
        """The slots and constants in use, in order of first use."""
        return tuple(dict.fromkeys(shape.color for shape in self.shapes))

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(shape.target for shape in self.shapes if shape.target))

    def pixel_size(self, short_side: float) -> tuple[int, int]:
        """Width and height in pixels, given those of the shorter side."""
        scale = short_side / min(self.width, self.height)
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))
