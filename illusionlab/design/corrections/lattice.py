"""Pattern search over 8-bit sRGB, for many figures at once. It cannot leave the gamut."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from illusionlab.color import Bytes, Floats

Rows: TypeAlias = NDArray[np.intp]
Cost: TypeAlias = Callable[[Rows, Bytes], Floats]
"""From the figures' numbers and candidates (figures, candidates, inks, 3) to each one's cost."""
Way: TypeAlias = Callable[[Bytes], Bytes]
"""Brings colors within a constraint."""

_MOVES = np.array(list(product((0, -1, 1), repeat=3)))
"""Staying comes first, and so wins a tie."""
_MOST_MOVES = 200


def descend(cost: Cost, rows: Rows, start: Bytes, stride: int, ways: Sequence[Way]) -> Bytes:
    """The least costly colors (figures, inks, 3) near `start`, each ink by its best of `ways`."""
    colors = np.array(ways[0](start))
    for ink in range(start.shape[1]):
        found = []
        for way in ways:
            colors[:, ink] = way(start[:, ink])
            found.append(_of_ink(cost, rows, colors, ink, stride, way))
        tried = np.stack(found, axis=1)
        colors = tried[np.arange(len(rows)), cost(rows, tried).argmin(axis=1)]
    return colors


def _of_ink(cost: Cost, rows: Rows, start: Bytes, ink: int, stride: int, way: Way) -> Bytes:
    colors, strides = start.copy(), np.full(len(rows), stride)
    for _ in range(_MOST_MOVES):
        if not len(moving := np.flatnonzero(strides)):
            break
        candidates = np.repeat(colors[moving, None], len(_MOVES), axis=1)
        moved = candidates[:, :, ink] + strides[moving, None, None] * _MOVES
        candidates[:, :, ink] = way(np.clip(moved, 0, 255).astype(np.uint8))
        best = cost(rows[moving], candidates).argmin(axis=1)
        colors[moving] = candidates[np.arange(len(moving)), best]
        strides[moving[best == 0]] //= 2
    return colors
