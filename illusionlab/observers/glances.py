"""Glances: squares of a fixed visual angle around a target, at the size that the model knows.

Beyond its edge a picture goes on as it ends.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import TypeAlias

import numpy as np
import scipy

from illusionlab.color import Bytes, Floats, from_linear, to_bytes
from illusionlab.observers.sampling import Grid, Layout, separably

GlanceModel: TypeAlias = Callable[[Bytes], Floats]
"""From glances (n, 32, 32, 3) to their shift images in sRGB, with any latent channels after."""

CELLS = 32
SIDES = 8.0, 16.0, 32.0, 64.0
"""In degrees."""
PER_DEGREE = 16
"""Of the grid that glances are taken from: four of its cells to one of the smallest glance's."""
_CENTERS = np.arange(CELLS) - (CELLS - 1) / 2
_MARGIN = 4
"""Cells at each edge of a glance, which give context and are never read."""
_SOFT = 0.5
"""The sigma of a cell, in cells. Sharper ones alias."""
_FAINT = 8
"""A glance that spans fewer 8-bit levels than this counts for less, and an even one for nothing."""
_FLIPS = [np.s_[::down, ::across] for down, across in product((1, -1), repeat=2)]
_BRIGHTNESS = np.array([3, 6, 1])


@dataclass(frozen=True, eq=False)
class Fixation:
    """One glance at a target. Its place and side are in degrees, from the top left."""

    y: float
    x: float
    side: float
    weights: Floats
    """Over its cells. Those of all of a target's glances sum to 1."""


def sides(layout: Layout) -> dict[float, float]:
    """Each glance's side and its share. None is wider than twice the picture, but the smallest."""
    widest = max(2 * layout.degrees * max(layout.labels.shape) / layout.labels.shape[1], SIDES[0])
    counts = Counter(min(side, widest) for side in SIDES)
    return {side: count / len(SIDES) for side, count in counts.items()}


def _cells(pixels: int, center: float, side: float, beyond: bool) -> Floats:
    """(32, pixels): each pixel's share in each cell. With `beyond`, the end pixels go on."""
    cell = side / CELLS
    below = scipy.special.ndtr(
        (np.arange(pixels + 1) - center - cell * _CENTERS[:, None]) / (_SOFT * cell)
    )
    if beyond:
        below[:, 0], below[:, -1] = 0, 1
    return np.asarray(np.diff(below, axis=1))


@lru_cache(maxsize=128)
def _glance_cells(pixels: int, center: float, side: float) -> Floats:
    """Kept, since a panel is glanced at in the same places in every palette."""
    return _cells(pixels, center, side, True)


def glance(picture: Floats, y: float, x: float, side: float) -> Bytes:
    """From a picture in linear light. The place and the side are in its pixels."""
    return _glance(picture, (y, x), (side, side))


def glance_at(grid: Grid, picture: Floats, y: float, x: float, side: float) -> Bytes:
    """From a picture on the grid. The place and the side are in degrees."""
    down, across = grid.per_degree
    return _glance(picture, (y * down, x * across), (side * down, side * across))


def _glance(picture: Floats, center: tuple[float, float], size: tuple[float, float]) -> Bytes:
    down, across = map(_glance_cells, picture.shape, center, size)
    return to_bytes(from_linear(separably(down, picture, across)))


def fixations(grid: Grid, target: int) -> Iterator[Fixation]:
    """One glance of each size is centered on the target.

    If that is large, more lie around it, edge to edge in the cells that are read. Each fades in as
    it comes to hold a quarter to half as much of the target as the fullest.
    """
    patch = grid.target(target)
    profiles = patch.weights.sum(axis=1), patch.weights.sum(axis=0)
    for side, share in sides(grid.layout).items():
        (ys, down), (xs, across) = (
            _along(profile, part.start, scale, side)
            for profile, part, scale in zip(profiles, patch.window, grid.per_degree, strict=True)
        )
        cover = (down @ patch.weights)[:, None] @ across.transpose(0, 2, 1)
        held = cover.sum(axis=(2, 3), keepdims=True)
        cover *= np.clip(4 * held / held.max() - 1, 0, 1)
        for row, column in np.argwhere(cover.any(axis=(2, 3))):
            yield Fixation(ys[row], xs[column], side, cover[row, column] * share / cover.sum())


def _along(profile: Floats, start: int, scale: float, side: float) -> tuple[Floats, Floats]:
    """On one axis: the glances' places in degrees, and their cells on the target's window."""
    stride = side * scale * (1 - 2 * _MARGIN / CELLS)
    center = np.average(np.arange(len(profile)) + 0.5, weights=profile)
    first, last = np.rint((np.array([0, len(profile)]) - center) / stride)
    places = center + stride * np.arange(first, last + 1)
    cells = np.array([_cells(len(profile), place, side * scale, False) for place in places])
    cells[:, :_MARGIN] = cells[:, -_MARGIN:] = 0
    return (start + places) / scale, cells


def tiling(pixels: int, scale: float, side: float) -> tuple[Floats, Floats]:
    """On one axis, glances that overlap by half: their places in degrees, and how each of
    `pixels` is made of their cells. `scale` is pixels to a degree."""
    reach = np.ceil(pixels / (side * scale) - 0.5)
    places = pixels / scale / 2 + side / 2 * np.arange(-reach, reach + 1)
    tent = np.maximum(1 - np.abs(_CENTERS) / (CELLS / 2 - _MARGIN), 0)[:, None]
    back = np.concatenate([tent * _cells(pixels, at * scale, side * scale, False) for at in places])
    return places, (back / back.sum(axis=0)).T


def _uprighting(seen: Bytes) -> list[tuple[slice, slice]]:
    """The flips that put its lighter side up and left. A symmetric glance has several."""
    light, ramp = seen @ _BRIGHTNESS, 2 * _CENTERS
    leans = ramp @ light.sum(axis=1), ramp @ light.sum(axis=0)
    flips = [f for f in _FLIPS if all(s.step * lean <= 0 for s, lean in zip(f, leans, strict=True))]
    if len(flips) == 1:
        return flips
    # Whole pixels are copied faster than their channels.
    pixels = np.ascontiguousarray(seen).view("V3")
    keys = [pixels[flip].tobytes() for flip in flips]
    return [flip for flip, key in zip(flips, keys, strict=True) if key == min(keys)]


def upright(seen: Bytes) -> Bytes:
    """The one of a glance's mirror images that a model is shown."""
    return seen[_uprighting(seen)[0]]


def look(model: GlanceModel, glances: list[Bytes]) -> list[Floats]:
    """The shift images. Mirror images are shown as one, so their results are mirror images."""
    flips = [_uprighting(seen) for seen in glances]
    shown = [np.ascontiguousarray(seen[ways[0]]) for seen, ways in zip(glances, flips, strict=True)]
    distinct = {seen.tobytes(): seen for seen in shown}
    found = dict(zip(distinct, model(np.stack([*distinct.values()])), strict=True))
    images = []
    for seen, ways in zip(shown, flips, strict=True):
        shift = found[seen.tobytes()].astype(float)
        image = np.asarray(sum(shift[flip] for flip in ways) / len(ways))
        if (span := np.ptp(seen.reshape(-1, 3).T.copy(), axis=1).max()) < _FAINT:
            image[..., :3] *= span / _FAINT
        images.append(image)
    return images
