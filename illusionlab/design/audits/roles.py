"""What each region is to a reader: a color that is read, a legend's step, a ground or a letter."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from illusionlab.color import Bools, Bytes, Floats, to_lab
from illusionlab.design.audits.regions import Indices, Regions, levels_apart, means

_REACHES = 0.1, 0.25, 0.5, 1.0
"""Degrees from a region's outline at which its ground is sampled."""
_LINES = 0.15
"""What lines, labels and textures count for in a ground, beside other regions."""
_LINE = 5
"""Pixels that reach across a grid line."""
_PAPER, _GROUND = 0.25, 0.1
"""Shares of the picture: a ground whatever its shape, and one if it wraps others or bleeds off."""
_COMPACT = 0.72
"""The share of its box that a disc fills, less a little."""
_WHITE, _BLACK = 252, 8
"""Levels past which a color is named white or black on any ground."""
_STROKE = 0.35
"""Degrees across the boldest stroke of what is still text, and not a shape."""
_LETTER = 16
"""A letter is no more strokes high or wide than this."""
_HOLE, _ENCLOSED = 50, 0.6
"""A speck is a piece of its ground, as inside an O, if this many times as much of its color lies
along this share of its outline."""
_PROBES = 12
_ALIGNED = 2.5
"""Pixels."""
_FILL = 25
"""Weighs the share of its box that a region fills against its sides in pixels."""
_STEPS = 3, 24
"""The fewest and the most in a legend."""


@dataclass(frozen=True, eq=False)
class Roles:
    """A row for each region."""

    grounds: Floats
    """The mean of the other colors close around it, in Lab."""
    judged: Bools
    """Whether a reader takes its color for a meaning."""
    legend: Bools

    @classmethod
    def of(cls, regions: Regions, pixels: Bytes, degrees: float) -> Self:
        if not len(regions):
            return cls(np.zeros((0, 3)), np.zeros(0, dtype=bool), np.zeros(0, dtype=bool))
        per_degree = pixels.shape[1] / degrees
        reaches = [max(round(reach * per_degree), 2) for reach in _REACHES]
        lightest, darkest = _WHITE - regions.grain.same, _BLACK + regions.grain.same
        extreme = (regions.colors >= lightest).all(axis=1) | (regions.colors <= darkest).all(axis=1)
        sheets = _sheets(regions)
        marks = ~(extreme | _holes(regions, sheets, reaches[-1]) | _letters(regions, per_degree))
        legend = _legend(regions, marks)
        # A color that a legend explains is read, however much of a map it covers.
        explained = np.isin(regions.inks, regions.inks[legend])
        judged = marks & (explained | ~_backdrops(regions, sheets))
        return cls(_grounds(regions, pixels, reaches), judged, legend)


def _grounds(regions: Regions, pixels: Bytes, reaches: list[int]) -> Floats:
    rays = regions.rays
    which = np.tile(rays.region, len(reaches))
    places = tuple(np.hstack([rays.at(reach, pixels.shape) for reach in reaches]))
    met, labels = pixels[places], regions.labels[places]
    other = np.where(
        labels > 0,
        regions.inks[labels - 1] != regions.inks[which],
        _LINES * (levels_apart(met, regions.colors[which]) > 2 * regions.grain.fringe),
    )
    return means(which, to_lab(met / np.float32(255)), len(regions), other)


def _kin(regions: Regions, distance: int) -> Indices:
    """For each ray, the region of its own color that it meets at this distance, or else its own."""
    own = regions.rays.region
    met = regions.labels[regions.rays.at(distance, regions.labels.shape)] - 1
    return np.where((met >= 0) & (regions.inks[met] == regions.inks[own]), met, own)


def _connected(count: int, first: Indices, second: Indices) -> Indices:
    links = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def _sheets(regions: Regions) -> Indices:
    """One number for the regions of one color that only lines divide."""
    across = _kin(regions, _LINE + 2 * regions.grain.blur)
    return _connected(len(regions), regions.rays.region, across)


def _backdrops(regions: Regions, sheets: Indices) -> Bools:
    shape, count = regions.labels.shape, sheets.max() + 1
    first, last = np.full((count, 2), max(shape)), np.zeros((count, 2), dtype=int)
    np.minimum.at(first, sheets, regions.corners[:, 0])
    np.maximum.at(last, sheets, regions.corners[:, 1])
    area = np.bincount(sheets, regions.areas)
    share = area / regions.labels.size
    bleeds = ((first == 0) | (last == shape)).any(axis=1)
    wraps = area < _COMPACT * (last - first).prod(axis=1)
    backdrop = ((share >= _PAPER) | (share >= _GROUND) & (bleeds | wraps))[sheets]
    # What shows of the paper between a chart's marks is paper too.
    paper = np.bincount(regions.inks, regions.areas * backdrop) >= _PAPER * regions.labels.size
    return np.asarray(backdrop | paper[regions.inks])


def _holes(regions: Regions, sheets: Indices, reach: int) -> Bools:
    area = np.bincount(sheets, regions.areas)[sheets]
    distances = np.linspace(0, reach, _PROBES).astype(int)
    largest = np.max([area[_kin(regions, distance)] for distance in distances], axis=0)
    return regions.rays.share(largest > _HOLE * area[regions.rays.region], len(regions)) > _ENCLOSED


def _letters(regions: Regions, per_degree: float) -> Bools:
    """Bent strokes, and beside those the straight ones and dots of the same color."""
    sizes, thickness = regions.sizes, regions.thickness
    thin = (thickness < _STROKE * per_degree) & (sizes.max(axis=1) <= _LETTER * thickness)
    bent = thin & (regions.areas < _COMPACT * sizes.prod(axis=1))
    bent &= regions.areas > 3.5 * thickness**2
    if not bent.any():
        return np.asarray(bent)
    # Each color lies in a plane of its own, far from the others.
    places = np.column_stack([regions.corners.mean(axis=1), regions.inks * regions.labels.size])
    distance, nearest = KDTree(places[bent]).query(places)
    height = sizes[bent][nearest, 0]
    return np.asarray(bent | thin & (distance < 2 * height) & (sizes[:, 0] < 2 * height))


def _legend(regions: Regions, marks: Bools) -> Bools:
    """A row or column of swatches in different colors that recur, in a size of their own."""
    legend, members = np.zeros(len(regions), dtype=bool), np.flatnonzero(marks)
    if not len(members):
        return legend
    slack = _ALIGNED + regions.grain.blur
    fill = np.rint(_FILL * regions.areas / regions.sizes.prod(axis=1))
    forms = np.column_stack([regions.sizes, fill])
    shapes, inverse, counts = np.unique(
        forms[members], axis=0, return_inverse=True, return_counts=True
    )
    alike = [
        counts[near].sum() for near in KDTree(shapes).query_ball_point(shapes, slack, p=np.inf)
    ]
    members = members[np.array(alike)[inverse.ravel()] <= _STEPS[1]]
    recurs = np.bincount(regions.inks[marks], minlength=len(regions)) > 1
    for axis in range(2 if len(members) else 0):
        places = np.column_stack([regions.corners[members, 0, axis], forms[members]])
        pairs = KDTree(places).query_pairs(slack, p=np.inf, output_type="ndarray")
        lines = _connected(len(members), *pairs.T)
        for line in np.flatnonzero(np.bincount(lines) >= _STEPS[0]):
            steps = members[lines == line]
            inks = regions.inks[steps]
            if len({*inks}) == len(inks) > legend.sum() and 2 * recurs[inks].sum() > len(inks):
                legend = np.isin(np.arange(len(regions)), steps)
    return legend
