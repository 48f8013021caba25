"""Climbs many hills of a cheap function at once."""

from collections.abc import Callable

import numpy as np

from illusionlab.color import Floats
from illusionlab.optimization.space.cube import Space

_FIRST_STEP, _LAST_STEP = 0.25, 0.02
"""The usual size of a random step, in sides of the cube."""
_CHILDREN = 4
"""For each point and generation. As climbers are left behind, the rest take over their share."""
_LAST_SHARE = 0.1
"""Of the points, that climb to the end."""
_MEMORY = 0.75
"""How much of a climber's path is kept from one generation to the next."""


def climb(
    space: Space,
    value: Callable[[Floats], Floats],
    points: Floats,
    generations: int,
    random: np.random.Generator,
) -> Floats:
    """Where the points end, the highest first. Each goes by itself, so they reach different hills.

    The lowest are left behind one by one, as in successive halving (Jamieson and Talwalkar, 2016).
    """
    points, values, paths = points.copy(), value(points), np.zeros_like(points)
    sizes = np.geomspace(_FIRST_STEP, _LAST_STEP, generations)
    for size, share in zip(sizes, np.geomspace(1, _LAST_SHARE, generations), strict=True):
        rows = np.argsort(-values, kind="stable")[: int(np.ceil(share * len(points)))]
        each = _CHILDREN * len(points) // len(rows), len(rows), 1
        steps = random.normal(0, size, (*each[:2], space.dimensions))
        steps *= random.lognormal(0, 0.7, each) * (random.random(steps.shape) < random.random(each))
        # Half go on the way that they came, which follows a narrow ridge, such as a match's.
        steps += paths[rows] * random.uniform(-1, 1, each).clip(0)
        children = space.fold(points[rows] + steps)
        found = value(children.reshape(-1, space.dimensions)).reshape(each[:2])
        best = children[found.argmax(axis=0), np.arange(len(rows))]
        best = np.where((found.max(axis=0) > values[rows])[:, None], best, points[rows])
        paths[rows] = _MEMORY * paths[rows] + space.between(points[rows], best)
        points[rows], values[rows] = best, np.maximum(values[rows], found.max(axis=0))
    return points[np.argsort(-values, kind="stable")]
