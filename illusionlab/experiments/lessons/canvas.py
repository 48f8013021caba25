"""What a lesson's scene is painted on, and with."""

import math
from collections.abc import Sequence
from typing import TypeAlias, TypeVar

import numpy as np

from illusionlab.color import Bools, Floats, to_linear

Point: TypeAlias = tuple[float, float]
"""Down and across from a canvas's center, where its height is 1."""
Choice = TypeVar("Choice")
PAINTS = 8


def pick(random: np.random.Generator, choices: Sequence[Choice]) -> Choice:
    return choices[int(random.integers(len(choices)))]


def between(random: np.random.Generator, least: float, most: float) -> float:
    """Even in the logarithm, as suits a size."""
    return math.exp(random.uniform(math.log(least), math.log(most)))


def mix_paints(random: np.random.Generator) -> Floats:
    """(PAINTS, 3) in linear light. The first is for targets, and the next two lie around them."""
    colors, grays = random.random((PAINTS, 3)), random.random((PAINTS, 1)).repeat(3, axis=1)
    stark = grays.copy()
    stark[0], stark[1], stark[2] = random.uniform(0.4, 0.8), 0, 1
    if random.random() < 0.5:
        stark[1:3] += [[random.uniform(0, 0.4)], [-random.uniform(0, 0.2)]]
    stark[1:3] = random.permutation(stark[1:3])
    muted = grays + random.uniform(0.15, 0.7) * (colors - grays)
    vivid = np.clip(2 * colors - 0.5, 0, 1)
    alike = colors[0] + between(random, 0.05, 0.6) * (colors - colors[0])
    mixed = np.where(random.random((PAINTS, 1)) < 0.4, stark, colors)
    schemes = colors, colors, colors, muted, muted, vivid, alike, mixed, grays, stark, stark, stark
    return to_linear(pick(random, schemes))


class Canvas:
    """A picture in linear light, with its paints, its coordinates and its source of chance."""

    def __init__(self, random: np.random.Generator, paints: Floats, height: int, width: int):
        self.random, self.paints = random, paints
        self.picture = np.tile(paints[1], (height, width, 1))
        self.y, self.x = (np.indices((height, width)) + 0.5) / height
        self.y -= 0.5
        self.x -= width / height / 2

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def size(self, least: float, most: float) -> float:
        return between(self.random, least, most)

    def point(self, reach: float = 0.4) -> Point:
        y, x = self.random.uniform(-reach, reach, 2)
        return y, x

    def any_paint(self) -> Floats:
        return np.asarray(self.paints[self.random.integers(PAINTS)])

    def axes(self, center: Point = (0, 0), slanted: float = 0.2) -> tuple[Floats, Floats]:
        """Coordinates around a center, turned by right angles or, this often, by any angle."""
        angle = pick(self.random, [0, math.pi / 2])
        if self.chance(slanted):
            angle += pick(self.random, [math.pi / 4, self.random.uniform(0, math.pi)])
        y, x = self.y - center[0], self.x - center[1]
        return y * math.cos(angle) + x * math.sin(angle), x * math.cos(angle) - y * math.sin(angle)

    def distance(self, u: Floats, v: Floats) -> Floats:
        """From the origin, by a measure whose circles are squares, discs, polygons or crosses."""
        if self.chance(0.3):
            u = u * self.size(0.3, 3)
        kind = pick(self.random, ["square"] * 5 + ["disc"] * 3 + ["polygon", "cross"])
        if kind == "disc":
            return np.hypot(u, v)
        if kind == "polygon":
            angles = np.linspace(0, 2 * math.pi, self.random.integers(3, 7), endpoint=False)
            return np.asarray(np.max([u * math.cos(a) + v * math.sin(a) for a in angles], axis=0))
        square = np.maximum(abs(u), abs(v))
        if kind == "cross":
            return np.maximum(square, np.minimum(abs(u), abs(v)) * self.size(2, 5))
        return square

    def shape(self, center: Point, radius: float) -> Bools:
        return self.distance(*self.axes(center)) < radius

    def hills(self, waves: float) -> Floats:
        """A smooth random field of about unit size, with about this many waves in the height."""
        down, across, phase = self.random.normal(size=(3, 8, 1)) * 4 * waves
        rows, columns = np.exp(1j * down * self.y[:, 0]), np.exp(1j * (across * self.x[0] + phase))
        return np.asarray((rows.T @ columns).real / 2)

    def fill(self, where: Bools, paint: Floats) -> None:
        self.picture[where] = paint

    def fill_by_number(self, numbers: Floats, paints: Floats) -> None:
        """Everywhere, with the paints in turn."""
        self.picture = paints[np.floor(numbers).astype(int) % len(paints)]

    def blend(self, share: Floats, paint: Floats) -> None:
        self.picture += np.clip(share, 0, 1)[..., None] * (paint - self.picture)
