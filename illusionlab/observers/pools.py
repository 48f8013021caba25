"""The light that the eye pools at a target: its own, under three blurs, and its wide surround.

Each pool is a weighted mean in linear light, and its weights depend on the geometry alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
import scipy

from illusionlab.color import Floats, linear_light
from illusionlab.observers.sampling import Grid, Layout, Matrix, Patch, separably
from illusionlab.stimuli.stimulus import Stimulus

BLURS = 0.02, 0.03, 0.06
"""Gaussian sigmas in degrees, of L*, a* and b*. Color is resolved worse, and blue-yellow worst."""
SURROUND = 4.0
"""The sigma of the surround that the eye adapts to."""
_FINE, _COARSE = 100, 4
"""Cells to a degree for the blurs, and for the surround."""
_REACH = 5
"""Sigmas."""
_RIM = 1 / 8
"""Past an edge a pool sees the mean of a rim as wide as its sigma, or this share of the picture."""


@lru_cache(maxsize=32)
def _blurring(cells: int, sigma: float) -> Matrix:
    """(cells, cells): the mean over each square cell of a Gaussian blur of all of them."""
    reach = min(int(_REACH * sigma) + 1, cells - 1)
    z = np.arange(-reach - 1, reach + 2) / sigma
    # The Gaussian integrated twice, whose second difference is its blur of one square on another.
    taps = sigma * np.diff(z * scipy.special.ndtr(z) + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi), 2)
    band = scipy.sparse.diags_array([*taps], offsets=range(-reach, reach + 1), shape=(cells, cells))
    past, rim = np.zeros(cells), min(sigma, cells * _RIM)
    past[: reach + 1] = (1 - taps.sum()) / 2 + (np.cumsum(taps) - taps)[reach::-1]
    edge = np.clip(rim - np.arange(cells), 0, 1) / rim
    ends = scipy.sparse.csr_array(np.c_[past, past[::-1]]) @ scipy.sparse.csr_array(
        np.array([edge, edge[::-1]])
    )
    whole = band + ends
    # Rows that sum to exactly 1 leave an even field exactly as it is.
    blur = scipy.sparse.csr_array(scipy.sparse.diags_array(1 / whole.sum(axis=1)) @ whole)
    # Or a later use would sort it in place, and last digits would depend on what came before.
    return blur.sorted_indices()


@dataclass(frozen=True, eq=False)
class _Pool:
    grid: Grid
    sigma: float

    @cached_property
    def matrices(self) -> list[Matrix]:
        sides = zip((self.grid.height, self.grid.width), self.grid.per_degree, strict=True)
        return [_blurring(cells, self.sigma * scale) for cells, scale in sides]

    def weights(self, target: int) -> Patch:
        return self.grid.target(target).through(*(matrix.T for matrix in self.matrices))


class Pools:
    """Of one layout. Results are (..., 5, 3): the own color, the three blurs, and the surround."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._grids = layout, (layout.grid(_FINE), layout.grid(_COARSE))
        fine, coarse = self._grids
        self._pools = [*(_Pool(fine, sigma) for sigma in BLURS), _Pool(coarse, SURROUND)]

    def of_picture(self, picture: Floats) -> Floats:
        """For each target, from a picture in linear light."""
        reduced = {grid: grid.reduce(picture) for grid in self._grids}

        def mean(image: Floats, patch: Patch) -> Floats:
            return np.asarray(np.tensordot(patch.weights, image[patch.window]))

        return np.array(
            [
                [mean(picture, self._layout.target(target))]
                + [mean(reduced[pool.grid], pool.weights(target)) for pool in self._pools]
                for target in range(len(self._layout.windows))
            ]
        )

    def by_ink(self, inks: np.ndarray, target: int) -> Floats:
        """(5, inks): each ink's weight in each pool, given which of them lies at each pixel."""
        patches = [self._layout.target(target)]
        patches += [pool.grid.on_pixels(pool.weights(target)) for pool in self._pools]
        count = inks.max() + 1
        return np.array(
            [np.bincount(inks[p.window].ravel(), p.weights.ravel(), count) for p in patches]
        )

    def everywhere(self, picture: Floats, bands: list[slice]) -> Iterator[Floats]:
        """For each pixel, a band of rows at a time."""
        reduced = {grid: grid.reduce(picture) for grid in self._grids}
        blurred = []
        for pool in self._pools:
            down, across = (matrix.astype(picture.dtype) for matrix in pool.matrices)
            blurred.append(np.ascontiguousarray(separably(down, reduced[pool.grid], across)))
        for rows in bands:
            parts = (
                p.grid.enlarge(image, rows) for p, image in zip(self._pools, blurred, strict=True)
            )
            yield np.stack([picture[rows], *parts], axis=-2)


def layout_of(stimulus: Stimulus) -> Layout:
    return Layout(stimulus.geometry.detailed_labels, stimulus.degrees)


def pools_of(stimulus: Stimulus) -> Floats:
    """(..., targets, 5, 3). The stimulus's colors may be a whole batch of palettes."""
    geometry = stimulus.geometry
    if stimulus.original is not None:
        return Pools(layout_of(stimulus)).of_picture(linear_light(stimulus.original))
    weights = geometry.remembered(("pools", stimulus.degrees), partial(_ink_weights, stimulus))
    inks = linear_light(geometry.detailed.inks.colors(stimulus.colors), np.float64)
    # Not a matrix product, whose last digit depends on how many palettes come at once.
    return np.asarray(
        np.einsum("tpk,...ck->...tpc", weights, np.ascontiguousarray(inks.swapaxes(-1, -2)))
    )


def _ink_weights(stimulus: Stimulus) -> Floats:
    pools, inks = Pools(layout_of(stimulus)), stimulus.geometry.detailed.inks.index
    return np.array([pools.by_ink(inks, n) for n in range(stimulus.geometry.target_count)])
