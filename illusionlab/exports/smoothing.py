"""Smooth slanted and curved edges, with upright ones left on whole pixels.

Each pixel on such an edge is sampled at several points, so abutting shapes leave no seam. A sample
takes the color of a neighboring pixel that shows the same paint under the same veils.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from illusionlab.color import Bools, Bytes, Floats, from_linear, linear_light, to_bytes
from illusionlab.stimuli.raster import centers
from illusionlab.stimuli.shapes import Figure, Panel, Polygon, Rect, Shape

_OFFSETS = np.array([-3, -1, 1, 3]) / 8
"""Of the samples from a pixel's center, on each axis."""
_NEIGHBORS = np.array(sorted(product((-1, 0, 1), repeat=2), key=np.linalg.norm))
_BAND = 1 << 21
"""Pixels sampled at a time."""
_SAME_EDGE = 1 / 2000
"""Of a panel's height. Thirds typed as decimals miss each other by less."""
Kinds = NDArray[np.uint32]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class _Layer:
    """A shape without its color, so that a plate's edges are found once for all palettes."""

    figure: Figure
    paint: int
    flat: bool

    def lay(self, kinds: Kinds, inside: Bools) -> None:
        """A kind is a hash of a paint and the veils over it."""
        under = 0 if self.flat else kinds[inside] * np.uint32(65_599)
        kinds[inside] = under + np.uint32(self.paint)


def is_upright(figure: Figure) -> bool:
    """Whether all of its sides are level or plumb."""
    if isinstance(figure, Polygon):
        return all(x0 == x1 or y0 == y1 for (x0, y0), (x1, y1) in _sides(figure))
    return isinstance(figure, Rect)


def aligned(panel: Panel) -> Panel:
    """With rectangles' edges that nearly meet made one, so that they land on the same pixel."""
    boxes = np.array([s.figure.box for s in panel.shapes if isinstance(s.figure, Rect)])
    moved, reach = boxes.copy(), _SAME_EDGE * panel.height
    for axis in (0, 1) if len(boxes) else ():
        edges, which = np.unique(boxes[:, axis::2], return_inverse=True)
        starts = np.diff(edges, prepend=-np.inf) > reach
        firsts = edges[starts][np.cumsum(starts) - 1]
        moved[:, axis::2] = np.where(edges - firsts <= reach, firsts, edges)[which].reshape(-1, 2)
    if np.allclose(moved, boxes, rtol=0, atol=1e-9 * reach):
        return panel
    rects = (Rect(x, y, right - x, bottom - y) for x, y, right, bottom in moved.tolist())
    shapes = (
        replace(s, figure=next(rects)) if isinstance(s.figure, Rect) else s for s in panel.shapes
    )
    return replace(panel, shapes=tuple(shapes))


def smoothed(panel: Panel, pixels: Bytes) -> tuple[tuple[Indices, Indices], Bytes]:
    """Which of the panel's pixels change, and their new colors."""
    paints = {paint: number for number, paint in enumerate(panel.paints, start=1)}
    layers = tuple(_Layer(_extent(s), paints[s.color], s.flat) for s in panel.shapes)
    rows, columns, shares = _edges(layers, (panel.width, panel.height), pixels.shape[:2])
    around = linear_light(pixels[_around(rows, columns, pixels.shape[:2])], np.float64)
    colors = to_bytes(from_linear(np.einsum("pn,pnc->pc", shares, around)))
    changed = (colors != pixels[rows, columns]).any(axis=1)
    return (rows[changed], columns[changed]), colors[changed]


def _extent(shape: Shape) -> Figure:
    """A soft shape has no edge to smooth, but it tells what lies under it from what lies over."""
    if not (soft := shape.soft):
        return shape.figure
    left, top, right, bottom = shape.figure.box
    return Rect(left - soft, top - soft, right - left + 2 * soft, bottom - top + 2 * soft)


@lru_cache(8)
def _edges(
    layers: tuple[_Layer, ...], size: tuple[float, float], grid: tuple[int, ...]
) -> tuple[Indices, Indices, Floats]:
    """The rows and columns of the pixels to mix, and each of their neighbors' share."""
    if all(is_upright(layer.figure) for layer in layers):
        return np.empty(0, np.intp), np.empty(0, np.intp), np.empty((0, len(_NEIGHBORS)))
    xs, ys = centers(grid[1], size[0]), centers(grid[0], size[1])
    kinds, curved = np.zeros(grid, np.uint32), np.zeros(grid, np.bool_)
    windows = [_window(layer.figure, xs, ys) for layer in layers]
    for layer, window in zip(layers, windows, strict=True):
        inside = layer.figure.covers(xs[window[1]], ys[window[0], None])
        layer.lay(kinds[window], inside)
        if not is_upright(layer.figure):
            curved[window] |= _rim(inside)
    rows, columns = np.nonzero(curved & _rim(kinds))
    plumb, level = _upright_edges([layer.figure for layer in layers])
    across, down = _samples(xs, size[0], plumb), _samples(ys, size[1], level)
    samples = np.zeros((len(rows), len(_OFFSETS), len(_OFFSETS)), np.uint32)
    for layer, (high, wide) in zip(layers, windows, strict=True):
        for top in range(high.start, high.stop, band := max(_BAND // len(xs), 1)):
            first, last = rows.searchsorted([top, min(top + band, high.stop)])
            here = columns[first:last]
            if len(at := first + np.flatnonzero((wide.start <= here) & (here < wide.stop))):
                under = samples[at]
                layer.lay(under, _covered(layer.figure, across, down, rows[at], columns[at]))
                samples[at] = under
    return rows, columns, _shares(samples, kinds[_around(rows, columns, grid)])


def _sides(polygon: Polygon) -> Iterator[tuple[tuple[float, float], tuple[float, float]]]:
    return zip(polygon.points, (*polygon.points[1:], polygon.points[0]), strict=True)


def _upright_edges(figures: list[Figure]) -> tuple[list[float], list[float]]:
    """The x of each plumb side, and the y of each level one."""
    boxes = [figure.box for figure in figures if isinstance(figure, Rect)]
    sides = [side for f in figures if isinstance(f, Polygon) for side in _sides(f)]
    plumb, level = (
        [edge for box in boxes for edge in box[axis::2]]
        + [start[axis] for start, end in sides if start != end and start[axis] == end[axis]]
        for axis in (0, 1)
    )
    return plumb, level


def _samples(middles: Floats, length: float, edges: list[float]) -> Floats:
    """(pixels, samples) on one axis. Where an upright edge passes, all lie at the center."""
    pixel = length / len(middles)
    places = np.array(edges) / pixel
    crossed = np.floor(places[np.abs(places % 1 - 0.5) < _OFFSETS[-1] + 1e-6])
    spread = ~np.isin(np.arange(len(middles)), crossed)
    return np.asarray(middles[:, None] + spread[:, None] * _OFFSETS * pixel)


def _window(figure: Figure, xs: Floats, ys: Floats) -> tuple[slice, slice]:
    """The figure's pixels, and one more all round."""
    left, top, right, bottom = figure.box
    (y0, y1), (x0, x1) = ys.searchsorted([top, bottom]), xs.searchsorted([left, right])
    return np.s_[max(y0 - 1, 0) : y1 + 1, max(x0 - 1, 0) : x1 + 1]


def _rim(values: Kinds | Bools) -> Bools:
    """The pixels that differ from one beside, above or below them."""
    rim = np.zeros(values.shape, np.bool_)
    for found, part in (rim, values), (rim.T, values.T):
        steps = part[1:] != part[:-1]
        found[1:] |= steps
        found[:-1] |= steps
    return rim


def _covered(
    figure: Figure, across: Floats, down: Floats, rows: Indices, columns: Indices
) -> Bools:
    """(pixels, samples down, samples across)."""
    if not isinstance(figure, Polygon):
        return figure.covers(across[columns, None, :], down[rows, :, None])
    # A polygon fills whole rows at a time.
    (ys, row), (xs, column) = (np.unique(part, return_inverse=True) for part in (rows, columns))
    grid = figure.covers(across[xs].ravel(), down[ys].reshape(-1, 1))
    return grid.reshape(len(ys), len(_OFFSETS), len(xs), -1)[row, :, column]


def _around(rows: Indices, columns: Indices, grid: tuple[int, ...]) -> tuple[Indices, Indices]:
    """(pixels, neighbors) of each."""
    down, across = _NEIGHBORS.T
    return (rows[:, None] + down).clip(0, grid[0] - 1), (columns[:, None] + across).clip(
        0, grid[1] - 1
    )


def _shares(samples: Kinds, neighbors: Kinds) -> Floats:
    """Each sample counts for the nearest neighbor of its kind, if there is one."""
    counts, waiting = np.zeros(neighbors.shape), np.ones(samples.shape, np.bool_)
    for count, kind in zip(counts.T, neighbors.T, strict=True):
        matched = waiting & (samples == kind[:, None, None])
        waiting ^= matched
        count += matched.sum(axis=(1, 2))
    counts[:, 0] += ~counts.any(axis=1)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
