"""A dish of strawberries, drawn in code: the photograph plate's own picture."""

import math
from functools import cache

import numpy as np
import scipy

from illusionlab.color import Floats, to_bytes
from illusionlab.kit import Photo

_WIDTH, _HEIGHT = 1024, 768
_LIGHT = np.array([-0.42, -0.52, 0.74])
_HALFWAY = (_LIGHT + np.array([0, 0, 1])) / np.linalg.norm(_LIGHT + np.array([0, 0, 1]))
_RINGS = (278, 19, 0.1), (188, 13, 0.5), (96, 6, 0.2), (0, 1, 0)
"""Of strawberries: each one's radius, their number, and the angle of the first."""


class _Canvas:
    """Shapes are given as depth: above 0 inside, in about pixels from the edge."""

    def __init__(self) -> None:
        self.pixels = np.zeros((_HEIGHT, _WIDTH, 3))
        self.window = np.s_[:, :]

    def around(self, x: int, y: int, reach: int, degrees: float = 0) -> tuple[Floats, Floats]:
        """Moves the window there. Gives its pixels' places, across and along a turned axis."""
        rows = np.arange(max(y - reach, 0), min(y + reach, _HEIGHT))
        columns = np.arange(max(x - reach, 0), min(x + reach, _WIDTH))
        self.window = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        across, down = columns - x, rows[:, None] - y
        return across * cos + down * sin, down * cos - across * sin

    def paint(self, depth: Floats, color: Floats, lift: int = 0) -> None:
        """With `lift`, it casts a shadow that many pixels long."""
        cover, under = np.clip(depth + 0.5, 0, 1), self.pixels[self.window]
        if lift:
            shadow = scipy.ndimage.shift(cover, (lift, lift * 3 // 4), order=0)
            for _ in range(2):
                shadow = scipy.ndimage.uniform_filter(shadow, 2 * lift + 1)
            under *= 1 - 0.8 * shadow[..., None]
        under += cover[..., None] * (color - under)


def _lit(height: Floats, color: Floats | tuple[float, ...], gloss: float, fill: float) -> Floats:
    """A surface under a light at the top left. `fill` is the share that reaches its far side."""
    down, across = np.gradient(height)
    length = np.sqrt(across**2 + down**2 + 1)
    diffuse, mirrored = (
        np.maximum(z - x * across - y * down, 0) / length for x, y, z in (_LIGHT, _HALFWAY)
    )
    body = (fill + (1 - fill) * diffuse)[..., None] * color
    return np.asarray(body + (gloss * mirrored**60)[..., None] * (1 - body))


def _table(canvas: _Canvas) -> None:
    """A checked cloth and a slate dish, from which the eye takes the color of the light."""
    x, y = canvas.around(_WIDTH // 2, _HEIGHT // 2, _WIDTH, 14)
    bands = sum(np.clip(np.sin(side / 19) * 9 + 0.5, 0, 1) for side in (x, y)) / 2
    canvas.pixels[:] = (0.8, 0.8, 0.78) - np.multiply.outer(bands, (0.5, 0.48, 0.3))
    x, y = canvas.around(_WIDTH // 2 - 8, _HEIGHT // 2, _WIDTH)
    radius = np.hypot(x / 1.17, y)
    height = 30 / (1 + np.exp((305 - radius) / 12)) - np.maximum(radius - 355, 0) ** 2 / 22
    canvas.paint(372 - radius, _lit(height, (0.55, 0.55, 0.57), 0.7, 0.3), 12)
    canvas.paint(3 - np.abs(radius - 345), np.full(3, 0.9))


def _strawberry(canvas: _Canvas, x: int, y: int, radius: int, degrees: float) -> None:
    across, along = (side / radius for side in canvas.around(x, y, radius * 8 // 5, degrees))
    girth = 0.93 - 0.27 * np.tanh(1.1 * along)
    inside = 1 - (across / girth) ** 2 - (np.abs(along) / 1.13) ** 2.3
    dome = np.sqrt(np.maximum(inside, 0))
    # Seeds lie in staggered rows, which crowd toward the rim as the surface turns away.
    rows = np.arctan2(along + 0.2 * dome, dome + 0.9) * 5.6
    columns = np.arctan2(across / girth, dome + 0.5) * 2.7 + np.floor(rows) / 2
    pit = np.hypot((columns % 1 - 0.5) * 1.25, (rows % 1 - 0.5) * 0.8)
    height = radius * (0.75 * dome - 0.04 * np.exp(-((pit / 0.26) ** 2)))
    skin = _lit(height, (1.0, 0.2, 0.2), 0.9, 0.42)
    canvas.paint(inside * radius / 2, skin, 7)
    canvas.paint(
        np.minimum((0.12 - pit) * 22, inside * 20 - 2),
        (0.55 + 0.4 * dome)[..., None] * (0.95, 0.8, 0.35),
    )
    crown = np.full(across.shape, -1.0)
    for turn in -1.75, 1.7, -1.05, 1.1, -0.35, 0.4, 3.0:
        length, width = (0.45, 0.05) if turn > 2 else (0.6, 0.13)
        out = (across * math.sin(turn) + (along + 0.95) * math.cos(turn)) / length
        side = across * math.cos(turn) - (along + 0.95) * math.sin(turn) + 0.08 * turn * out**2
        crown = np.maximum(crown, (3.3 * width * (out + 0.1) * (1 - out) - np.abs(side)) * radius)
    canvas.paint(crown, _lit(0.6 * crown, (0.3, 0.58, 0.16), 0.1, 0.2), 2)


@cache
def strawberries() -> Photo:
    canvas = _Canvas()
    _table(canvas)
    for radius, count, first in _RINGS:
        for n in range(count):
            angle = first + math.tau * n / count
            x, y = (
                round(504 + 1.2 * radius * math.cos(angle)),
                round(384 + radius * math.sin(angle)),
            )
            # Sizes and turns that look haphazard.
            _strawberry(canvas, x, y, 46 - n * 5 % 7, (n * 137 + radius) % 230 - 115)
    return Photo(to_bytes(canvas.pixels))
