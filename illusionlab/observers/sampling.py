"""A picture at the few coarser grids that the eye needs, so that its pixel count hardly matters.

Pixels are squares, not points. Each step is a matrix along one axis, applied down and then across.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

from illusionlab.color import Floats

Matrix: TypeAlias = Any
"""Sparse or dense."""
Window: TypeAlias = tuple[slice, slice]
_FEWEST_CELLS = 64
"""Along a grid's longer side, so that a picture that is small to the eye keeps its layout."""


def separably(down: Matrix, image: Floats, across: Matrix) -> Floats:
    """`down @ image @ across.T`, for each channel if the image has any."""
    height, width, *channels = image.shape
    rows = (down @ image.reshape(height, -1)).reshape(-1, width, *channels).swapaxes(0, 1)
    both = across @ rows.reshape(width, -1)
    return np.asarray(both.reshape(len(both), -1, *channels).swapaxes(0, 1))


@lru_cache(maxsize=32)
def averaging(cells: int, pixels: int) -> Matrix:
    """(cells, pixels): each cell is the mean over exactly the area that it covers."""
    # In units of 1 / (cells * pixels) every edge is a whole number.
    edges = np.union1d(np.arange(cells + 1) * pixels, np.arange(pixels + 1) * cells)
    places = edges[:-1] // pixels, edges[:-1] // cells
    return scipy.sparse.csc_array((np.diff(edges) / pixels, places), shape=(cells, pixels))


@lru_cache(maxsize=2)
def _averaging_both(cells: tuple[int, ...], pixels: tuple[int, ...]) -> Matrix:
    """Down and across at once, for a picture that is laid out in one row."""
    return scipy.sparse.kron(*map(averaging, cells, pixels), format="csr")


def interpolating(pixels: int, cells: int) -> Matrix:
    """(pixels, cells): back to the pixels, in straight lines between the cells' centers."""
    at = np.clip((np.arange(pixels) + 0.5) * cells / pixels - 0.5, 0, cells - 1)
    before, share = np.divmod(at, 1)
    columns = np.minimum(np.r_[before, before + 1], cells - 1).astype(int)
    places = np.tile(np.arange(pixels), 2), columns
    return scipy.sparse.csr_array((np.r_[1 - share, share], places), shape=(pixels, cells))


def reached(matrix: Matrix) -> tuple[slice, Matrix]:
    """The rows of a sparse matrix that are not all zero, and it cut down to them."""
    used = matrix.tocsc().indices
    rows = slice(int(used.min()), int(used.max()) + 1)
    return rows, matrix.tocsr()[rows]


@dataclass(frozen=True, eq=False)
class Patch:
    """Weights on a window of a grid. Outside it they are 0."""

    window: Window
    weights: Floats

    def through(self, down: Matrix, across: Matrix) -> "Patch":
        """After two sparse matrices, at a cost that follows the weights and not the grid."""
        # A target in several parts leaves most lines of its window empty.
        ys, xs = (np.flatnonzero(self.weights.any(axis=axis)) for axis in (1, 0))
        rows, down = reached(down[:, self.window[0].start + ys])
        columns, across = reached(across[:, self.window[1].start + xs])
        # Across first, which leaves the result in the order of a picture's pixels.
        return Patch((rows, columns), separably(across, self.weights[ys][:, xs].T, down).T)


@dataclass(frozen=True, eq=False)
class Layout:
    """Where a picture's targets lie, and how large it is to the eye."""

    labels: NDArray[np.integer]
    """0 outside the targets, 1 on the first, and so on."""
    degrees: float
    """Its width."""

    @cached_property
    def windows(self) -> list[Window]:
        """Around each target."""
        return list(scipy.ndimage.find_objects(self.labels))

    def target(self, index: int) -> Patch:
        """Even weights on its pixels, which sum to 1."""
        inside = self.labels[self.windows[index]] == index + 1
        return Patch(self.windows[index], inside / np.count_nonzero(inside))

    def grid(self, per_degree: float) -> "Grid":
        """With this many cells to a degree, or the pixels themselves if those are fewer."""
        height, width = self.labels.shape
        scale = max(per_degree * self.degrees / width, _FEWEST_CELLS / max(height, width))
        cells = (min(side, math.ceil(side * scale)) for side in (height, width))
        return Grid(self, next(cells), next(cells))


@dataclass(frozen=True, eq=False)
class Grid:
    layout: Layout
    height: int
    width: int

    @property
    def per_degree(self) -> tuple[float, float]:
        """Cells to a degree, down and across. Rounding can make the two differ a little."""
        rows, columns = self.layout.labels.shape
        scale = columns / self.layout.degrees
        return scale * self.height / rows, scale * self.width / columns

    def reduce(self, picture: Floats) -> Floats:
        if self._is_whole:
            return picture
        down, across = (matrix.astype(picture.dtype) for matrix in self._averaging)
        return separably(down, picture, across)

    def mixing(self, inks: NDArray[np.intp]) -> Matrix:
        """(cells, inks): each ink's share in each cell, given which lies at each pixel."""
        pixels = scipy.sparse.csr_array(
            (np.ones(inks.size), inks.ravel(), np.arange(inks.size + 1))
        )
        return _averaging_both((self.height, self.width), inks.shape) @ pixels

    def target(self, index: int) -> Patch:
        """The share of the target that lies in each cell."""
        patch = self.layout.target(index)
        if self._is_whole:
            return patch
        patch = patch.through(*self._averaging)
        return Patch(patch.window, patch.weights / patch.weights.sum())

    def on_pixels(self, patch: Patch) -> Patch:
        """Weights that give on the picture what these give on its grid."""
        return patch if self._is_whole else patch.through(*(m.T for m in self._averaging))

    def enlarge(self, image: Floats, rows: slice) -> Floats:
        """These rows of pixels, from an image on the grid."""
        if self._is_whole:
            return image[rows]
        down, across = self._interpolating
        return separably(down[rows], image, across)

    @property
    def _is_whole(self) -> bool:
        return (self.height, self.width) == self.layout.labels.shape

    @cached_property
    def _averaging(self) -> tuple[Matrix, Matrix]:
        rows, columns = self.layout.labels.shape
        return averaging(self.height, rows), averaging(self.width, columns)

    @cached_property
    def _interpolating(self) -> list[Matrix]:
        pairs = zip(self.layout.labels.shape, (self.height, self.width), strict=True)
        return [interpolating(*pair).astype(np.float32) for pair in pairs]
