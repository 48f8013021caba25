"""Smooth slanted and curved edges, with upright ones left on whole pixels.

Each pixel on such an edge is sampled at several points, so abutting shapes leave no seam. A sample
takes the color of a neighboring pixel that shows the same paint under the same veils.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from illusionlab.color import Bools, Bytes, Floats, from_linear, linear_light, to_bytes
from illusionlab.stimuli.raster import centers
from illusionlab.stimuli.shapes import Figure, Panel, Polygon, Rect, Shape

_OFFSETS = np.array([-3, -1, 1, 3]) / 8
"""Of the samples from a pixel's center, on each axis."""
_NEIGHBORS = (0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)
_BAND = 1 << 21
"""Pixels sampled at a time."""
_SAME_EDGE = 1 / 2000
"""Of a panel's height. Thirds typed as decimals miss each other by less."""
Kinds = NDArray[np.uint32]
Indices = NDArray[np.intp]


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
    height, width, _ = pixels.shape
    paints = {paint: number for number, paint in enumerate(panel.paints, start=1)}
    shapes = [(shape, paints[shape.color]) for shape in panel.shapes if not shape.soft]
    if all(is_upright(shape.figure) for shape, _ in shapes):
        return (np.empty(0, np.intp), np.empty(0, np.intp)), np.empty((0, 3), np.uint8)
    xs, ys = centers(width, panel.width), centers(height, panel.height)
    kinds, curved = np.zeros((height, width), np.uint32), np.zeros((height, width), np.bool_)
    for shape, paint in shapes:
        window = _window(shape.figure, xs, ys)
        inside = shape.figure.covers(xs[window[1]], ys[window[0], None])
        _lay(kinds[window], inside, shape, paint)
        if not is_upright(shape.figure):
            curved[window] |= _rim(inside)
    rows, columns = np.nonzero(curved & _rim(kinds))
    plumb, level = _upright_edges([shape.figure for shape, _ in shapes])
    across, down = _samples(xs, panel.width, plumb), _samples(ys, panel.height, level)
    samples = np.zeros((len(rows), len(_OFFSETS), len(_OFFSETS)), np.uint32)
    for shape, paint in shapes:
        high, wide = _window(shape.figure, xs, ys)
        for top in range(high.start, high.stop, band := max(_BAND // width, 1)):
            first, last = rows.searchsorted([top, min(top + band, high.stop)])
            here = columns[first:last]
            if len(at := first + np.flatnonzero((wide.start <= here) & (here < wide.stop))):
                under = samples[at]
                _lay(
                    under, _covered(shape.figure, across, down, rows[at], columns[at]), shape, paint
                )
                samples[at] = under
    colors = _mixed(samples.reshape(-1, len(_OFFSETS) ** 2), kinds, pixels, rows, columns)
    changed = (colors != pixels[rows, columns]).any(axis=1)
    return (rows[changed], columns[changed]), colors[changed]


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


def _lay(kinds: Kinds, inside: Bools, shape: Shape, paint: int) -> None:
    """A kind is a hash of a paint and the veils over it."""
    kinds[inside] = paint if shape.flat else kinds[inside] * np.uint32(65_599) + np.uint32(paint)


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


def _mixed(samples: Kinds, kinds: Kinds, pixels: Bytes, rows: Indices, columns: Indices) -> Bytes:
    """The mean of each pixel's samples, in linear light. One with no match is left out."""
    light, count = np.zeros((len(rows), 3)), np.zeros((len(rows), 1))
    waiting = np.ones(samples.shape, np.bool_)
    for down, across in _NEIGHBORS:
        at = (rows + down).clip(0, len(kinds) - 1), (columns + across).clip(0, kinds.shape[1] - 1)
        matched = waiting & (samples == kinds[at][:, None])
        waiting ^= matched
        # The pixel's own color counts a little, in case nothing matches.
        share = matched.sum(axis=1, keepdims=True) + 1e-6 * (down == across == 0)
        light, count = light + share * linear_light(pixels[at], np.float64), count + share
    return to_bytes(from_linear(light / count))
