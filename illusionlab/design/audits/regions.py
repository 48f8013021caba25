"""Finds a picture's regions of even color: flat inside, thicker than a line, and with an edge."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy import ndimage
from scipy.spatial import KDTree

from illusionlab.color import Bools, Bytes, Floats, to_lab

Indices: TypeAlias = NDArray[np.integer]
_THICK = 7
"""Pixels across the thinnest region."""
_STRIPE, _STRIPE_AREA = 5, 150
"""A long one may be thinner."""
_RAYS = 96
"""About the most that leave one region."""
_LEAKY = 0.65
"""Past this share of the spread that is allowed, an area may be two that ran together."""
_CRISP = 0.6
"""The share of its outline that must be an edge, and not a ramp or a texture."""
_AMONG, _PLAIN = 0.4, 0.9
"""Shares of a noisy region's outline: that borders other regions, or else that is an edge."""
_THINNINGS = 3
_DRAWN = 0.1
"""A noisy picture with a smaller share in regions is a photograph."""
_SPECKLED = 0.25
"""Runs of small steps, for each edge, in a picture that has been compressed."""
_SPECKLE, _EDGE = 8, 24
"""Steps between pixels, in 8-bit levels, that are surely noise, and surely not."""


@dataclass(frozen=True)
class Grain:
    """How far a picture's flat areas may be from flat, in 8-bit levels."""

    blur: int
    """Pixels, of the smoothing that comes first."""
    ripples: tuple[int, ...]
    """Among neighboring pixels. Each later one is tried where two colors ran together."""
    spread: float
    """The standard deviation over a region."""
    same: int
    """Between regions of one color."""
    rim: int
    """Pixels between a region's even core and its outline."""
    fringe: int
    """Between a region and the pixels at its rim."""
    step: int
    """The least that is an edge."""
    reach: int
    """Pixels from a region's rim to the far side of its edge."""


CLEAN = Grain(blur=0, ripples=(0,), spread=0.5, same=0, rim=1, fringe=0, step=4, reach=2)
NOISY = Grain(blur=1, ripples=(7, 4), spread=6, same=5, rim=8, fringe=12, step=16, reach=4)


@dataclass(frozen=True, eq=False)
class Rays:
    """Points on the regions' outlines, each with its way out."""

    region: Indices
    start: Indices
    way: Indices

    def at(self, distance: int, shape: tuple[int, ...]) -> tuple[Indices, Indices]:
        """The rows and columns that they reach, as far as the picture goes."""
        rows, columns = np.clip(self.start + distance * self.way, 0, np.array(shape[:2]) - 1).T
        return rows, columns

    def share(self, which: Bools | Floats, count: int) -> Floats:
        """Of each region's rays."""
        return means(self.region, which[:, None] * 1.0, count)[:, 0]


@dataclass(frozen=True, eq=False)
class Regions:
    """Each array but `labels` has a row for each region. Places are row, then column."""

    labels: Indices
    """0 outside the regions, 1 on the first, and so on."""
    colors: Bytes
    """Regions that differ only by noise have the same."""
    points: Indices
    """Deep inside."""
    thickness: Indices
    """The side of the largest square that fits."""
    grain: Grain

    def __len__(self) -> int:
        return len(self.colors)

    @cached_property
    def inks(self) -> Indices:
        """A number for each color."""
        return np.unique(self.colors, axis=0, return_inverse=True)[1].ravel()

    @cached_property
    def labs(self) -> Floats:
        return to_lab(self.colors / 255)

    @cached_property
    def areas(self) -> Indices:
        return np.bincount(self.labels.ravel(), minlength=len(self) + 1)[1:]

    @cached_property
    def windows(self) -> list[tuple[slice, slice]]:
        return list(ndimage.find_objects(self.labels))

    @cached_property
    def corners(self) -> Indices:
        """(regions, 2, 2): the first pixel of each one's box, and the one past its last."""
        ends = [[(y.start, x.start), (y.stop, x.stop)] for y, x in self.windows]
        return np.array(ends, dtype=int).reshape(-1, 2, 2)

    @cached_property
    def sizes(self) -> Indices:
        return self.corners[:, 1] - self.corners[:, 0]

    @cached_property
    def rays(self) -> Rays:
        return _rays(self.labels)

    def only(self, kept: Bools) -> "Regions":
        labels = _renumbering(kept)[self.labels]
        return Regions(
            labels, self.colors[kept], self.points[kept], self.thickness[kept], self.grain
        )

    def mask(self, index: int) -> Bools:
        """Within its window."""
        return np.asarray(self.labels[self.windows[index]] == index + 1)


def find_regions(pixels: Bytes, lossy: bool = False) -> Regions:
    grain = NOISY if lossy or _is_speckled(pixels) else CLEAN
    if grain.blur:
        pixels = np.asarray(Image.fromarray(pixels).filter(ImageFilter.BoxBlur(grain.blur)))
    found = _cores(pixels, grain)
    _grow(found, pixels)
    if grain.blur:
        found = _without_slivers(found)
    found = found.only(_has_edge(found, pixels))
    return replace(found, colors=_merged(found.colors, found.areas, grain.same))


def levels_apart(first: Bytes, second: Bytes) -> Bytes:
    """In the channel that differs most."""
    return _largest_channel(np.maximum(first, second) - np.minimum(first, second))


def means(groups: Indices, values: Floats, count: int, weights: Floats | None = None) -> Floats:
    """The mean row of `values` in each group, and 0 for an empty one."""
    total = np.maximum(np.bincount(groups, weights, count), 1e-9)
    columns = (column if weights is None else column * weights for column in values.T)
    return np.stack([np.bincount(groups, column, count) / total for column in columns], axis=-1)


def _largest_channel(colors: Bytes) -> Bytes:
    # Many times as fast as a maximum along so short an axis.
    return np.asarray(np.maximum(np.maximum(colors[..., 0], colors[..., 1]), colors[..., 2]))


def _is_speckled(pixels: Bytes) -> bool:
    """Whether small steps in a row are common beside edges, as in a PNG that was once a JPEG."""
    steps = levels_apart(pixels[:, 1:], pixels[:, :-1])
    small = (steps > 0) & (steps <= _SPECKLE)
    runs = np.count_nonzero(small[:, 2:] & small[:, 1:-1] & small[:, :-2])
    return bool(runs > _SPECKLED * np.count_nonzero(steps > _EDGE))


def _around(image: np.ndarray, pick: np.ufunc) -> np.ndarray:
    """The least or the greatest of each pixel and its eight neighbors."""
    image = np.pad(image, [(1, 1), (1, 1), (0, 0)][: image.ndim], mode="edge")
    image = pick(pick(image[:-2], image[1:-1]), image[2:])
    return np.asarray(pick(pick(image[:, :-2], image[:, 1:-1]), image[:, 2:]))


def _renumbering(kept: Bools) -> Indices:
    return np.asarray(np.r_[0, np.cumsum(kept) * kept], dtype=np.int32)


def _colors_and_spreads(
    which: Indices, inside: Bytes, count: int, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    values = inside.astype(np.float32)
    colors = means(which, values, count, weights)
    variances = means(which, values**2, count, weights) - colors**2
    return colors, np.sqrt(variances.max(axis=1).clip(0))


def _even(pixels: Bytes, grain: Grain) -> Bools:
    ripple = _largest_channel(_around(pixels, np.maximum) - _around(pixels, np.minimum))
    even = ripple <= grain.ripples[0]
    for tighter in grain.ripples[1:]:
        labels, count = ndimage.label(even)
        spreads = _colors_and_spreads(labels[even], pixels[even], count + 1)[1]
        even &= (spreads <= _LEAKY * grain.spread)[labels] | (ripple <= tighter)
    return even


def _cores(pixels: Bytes, grain: Grain) -> Regions:
    """The regions without their rims."""
    even = _even(pixels, grain)
    labels, count = ndimage.label(even)
    depths = ndimage.distance_transform_cdt(np.pad(even, 1))[1:-1, 1:-1][even]
    which, deepest = labels[even] - 1, np.zeros(count, dtype=depths.dtype)
    np.maximum.at(deepest, which, depths)
    thickness = 2 * (deepest + grain.blur) + 1

    # Compression tints a region's rim with its neighbor's color, so the middle counts for more.
    weights = np.minimum(depths, _THICK).astype(np.float32) ** 2
    colors, spreads = _colors_and_spreads(which, pixels[even], count, weights)
    long = (deepest > 1) & (np.bincount(which, minlength=count) >= _STRIPE_AREA)
    kept = (thickness >= np.where(long, _STRIPE, _THICK)) & (spreads <= grain.spread)

    # Of a region's deepest pixels, the middle one in reading order.
    deep = depths == deepest[which]
    places, counts = np.flatnonzero(even)[deep], np.bincount(which[deep], minlength=count)
    middle = places[np.argsort(which[deep], kind="stable")][np.cumsum(counts) - counts // 2 - 1]
    points = np.column_stack(np.unravel_index(middle[kept], even.shape))
    shown = np.rint(colors[kept]).astype(np.uint8)
    return Regions(_renumbering(kept)[labels], shown, points, thickness[kept], grain)


def _grow(cores: Regions, pixels: Bytes) -> None:
    """Gives each core the pixels of its color at its rim."""
    for _ in range(cores.grain.rim):
        nearby = _around(cores.labels, np.maximum)
        rim = np.nonzero((cores.labels == 0) & (nearby > 0))
        fits = levels_apart(pixels[rim], cores.colors[nearby[rim] - 1]) <= cores.grain.fringe
        cores.labels[rim] = nearby[rim] * fits


def _without_slivers(regions: Regions) -> Regions:
    """Ringing cuts slivers off a region's sides. Each goes back to the region that it touches."""
    own, owners = regions.rays.region, np.arange(len(regions))
    met = regions.labels[regions.rays.at(1, regions.labels.shape)] - 1
    alike = levels_apart(regions.colors[own], regions.colors[met]) <= regions.grain.same
    sliver = (met >= 0) & alike & (2 * regions.thickness[own] <= regions.thickness[met])
    owners[own[sliver]] = met[sliver]
    labels = np.r_[0, owners + 1].astype(np.int32)[regions.labels]
    return replace(regions, labels=labels).only(owners == np.arange(len(regions)))


def _outlines(labels: Indices) -> Iterator[tuple[Indices, Indices]]:
    for way in np.eye(2, dtype=int):
        before = np.argwhere(np.diff(labels, axis=int(way[1])) != 0)
        yield before, np.broadcast_to(way, before.shape)
        yield before + way, np.broadcast_to(-way, before.shape)


def _rays(labels: Indices) -> Rays:
    start, way = (np.concatenate(parts) for parts in zip(*_outlines(labels), strict=True))
    label = labels[tuple(start.T)]
    # Evenly along each outline, and alike for regions of one shape.
    order = np.argsort(label, kind="stable")
    counts = np.bincount(label, minlength=1)
    rank = np.arange(len(label)) - np.repeat(np.cumsum(counts) - counts, counts)
    stride = np.repeat(counts // _RAYS + 1, counts)
    kept = order[(rank % stride == 0) & (label[order] > 0)]
    return Rays(label[kept] - 1, start[kept], way[kept])


def _has_edge(regions: Regions, pixels: Bytes) -> Bools:
    """A band of a gradient, or a calm spot in a photograph, has none."""
    rays, reach = regions.rays, regions.grain.reach
    # A ray that comes straight back left by a speck of noise or a label, and not by the outline.
    outward = regions.labels[rays.at(reach, pixels.shape)] != rays.region + 1
    rays = Rays(rays.region[outward], rays.start[outward], rays.way[outward])

    def change(distance: int) -> Floats:
        reached = pixels[rays.at(distance, pixels.shape)]
        return levels_apart(reached, regions.colors[rays.region]).astype(float)

    near = np.max([change(distance + 1) for distance in range(reach)], axis=0)
    middle, far = change(2 * reach), change(4 * reach)
    ramp = (middle > 1.25 * near) & (far > 1.25 * middle)
    soft = (near < regions.grain.step) | ramp
    edged = rays.share(soft, len(regions)) <= 1 - _CRISP
    if not regions.grain.blur:
        return edged
    # Noise hides a photograph's shading, so a region must lie among others, or be plain to see.
    met = np.array([regions.labels[rays.at(n * reach, pixels.shape)] for n in (1, 2, 4)])
    plain = (rays.share(soft, len(regions)) <= 1 - _PLAIN) & (regions.thickness >= 3 * _THICK)
    # Specks that only lie among each other go one after another.
    for _ in range(_THINNINGS):
        solid = np.r_[False, edged][met] & (met != rays.region + 1)
        among = rays.share(solid.mean(axis=0), len(regions)) >= _AMONG
        edged &= plain | among & (regions.areas[edged].sum() >= _DRAWN * regions.labels.size)
    return edged


def _merged(colors: Bytes, areas: Indices, tolerance: int) -> Bytes:
    """Each color becomes that of the largest region that is near enough to it."""
    if not (tolerance and len(colors)):
        return colors
    tree, leaders = KDTree(colors), np.full(len(colors), -1)
    for index in np.argsort(-areas):
        if leaders[index] < 0:
            near = np.array(tree.query_ball_point(colors[index], tolerance, p=np.inf))
            leaders[near[leaders[near] < 0]] = index
    return np.asarray(colors[leaders])
