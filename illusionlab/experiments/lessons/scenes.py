"""Lays out one random scene for each lesson, and takes a glance at it."""

import numpy as np

from illusionlab.color import Bytes, Floats
from illusionlab.experiments.lessons import everyday, patterns
from illusionlab.experiments.lessons.canvas import Canvas, between, mix_paints, pick
from illusionlab.observers.glances import CELLS, glance, upright

_PAINTERS = (
    *[patterns.patch] * 6,
    *[patterns.stripes] * 7,
    *[patterns.checks] * 6,
    *[patterns.rings] * 4,
    *[patterns.blocks] * 3,
    *[patterns.shapes] * 3,
    *[patterns.gradient] * 3,
    *[everyday.chart, everyday.regions, everyday.text, everyday.photograph] * 2,
)
"""Each as often as it is to be chosen."""
_FAINTEST = 4
"""The fewest 8-bit levels that a lesson spans, since the observer all but ignores fainter ones."""


def glances(seed: int, start: int, count: int) -> Bytes:
    """Lessons (count, 32, 32, 3) from number `start` on. Each depends on its seed and number."""
    found = [_lesson(np.random.default_rng([seed, start + n])) for n in range(count)]
    return np.array(found, np.uint8).reshape(count, CELLS, CELLS, 3)


def _lesson(random: np.random.Generator) -> Bytes:
    while True:
        picture, y, x = _scene(random)
        height, width, _ = picture.shape
        if random.random() < 0.2:
            y, x = random.random(2) * (height, width)
        # The observer's wider glances all stop at twice the picture, so that side is common.
        spans = 2, 1, between(random, 0.2, 1), between(random, 0.4, 2), between(random, 0.5, 3.5)
        seen = glance(picture, y, x, max(height, width) * pick(random, spans))
        if np.ptp(seen, axis=(0, 1)).max() >= _FAINTEST:
            return upright(seen)


def _scene(random: np.random.Generator) -> tuple[Floats, float, float]:
    """A picture in linear light, and the row and column of its target."""
    paints, painter = mix_paints(random), pick(random, _PAINTERS)
    height = int(random.integers(112, 160))
    width = round(height * pick(random, [1, 1, between(random, 0.6, 1.8)]))
    layout = random.integers(1 << 32)

    def panel(paints: Floats) -> tuple[Floats, float, float]:
        canvas = Canvas(np.random.default_rng(layout), paints, height, width)
        y, x = painter(canvas)
        if canvas.chance(0.15):
            patterns.veil(canvas)
        return canvas.picture, height / 2 + y * height, width / 2 + x * height

    picture, y, x = panel(paints)
    ground = pick(random, [*paints[:4], np.ones(3)])
    if random.random() < 0.25:
        # Illusions are often shown as a pair, with the surrounding colors exchanged.
        twin, *_ = panel(np.concatenate([paints[[0, 2, 1]], paints[:2:-1]]))
        gap = np.tile(ground, (height, pick(random, [0, int(random.integers(width // 3))]), 1))
        picture = np.hstack([picture, gap, twin])
    if random.random() < 0.3:
        down, across = (round(height * between(random, 0.03, 0.6)) for _ in range(2))
        framed = np.tile(ground, (height + 2 * down, picture.shape[1] + 2 * across, 1))
        framed[down:-down, across:-across] = picture
        return framed, y + down, x + across
    return picture, y, x
