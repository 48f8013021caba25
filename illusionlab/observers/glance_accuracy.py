"""How well one set of shift images agrees with another."""

from dataclasses import dataclass

import numpy as np

from illusionlab.color import Bytes, Floats
from illusionlab.observers.glance_network import MIDDLE, OPPONENT
from illusionlab.observers.glances import CELLS

_REACH, _ALIKE = 4, 15
"""A lesson's target is the cells within about so many cells, and 8-bit levels, of its center."""


@dataclass(frozen=True)
class GlanceAccuracy:
    """Correlations with the model, on lessons that the network did not learn from."""

    held_out: int
    cells: float
    """Of every cell that is read."""
    luma: float
    """Of the mean shift of each lesson's target."""
    color: float
    """The same in red-green and yellow-blue."""

    def __str__(self) -> str:
        return (
            f"correlation with the model on {self.held_out} held-out glances: "
            f"{self.luma:.3f} in lightness, {self.color:.3f} in color"
        )


def nearness() -> Floats:
    """Over the middle cells: about 1 at the center, where targets are, and 0 at the rim."""
    y, x = np.indices((1, CELLS, CELLS))[1:] - (CELLS - 1) / 2
    return np.asarray(np.exp(-(y**2 + x**2) / (2 * _REACH**2))[MIDDLE][0])


def measure_accuracy(glances: Bytes, found: Floats, wanted: Floats) -> GlanceAccuracy:
    center = glances[:, CELLS // 2, CELLS // 2, None, None].astype(float)
    target = nearness() * np.exp(-np.square(glances[MIDDLE] - center).sum(axis=3) / (2 * _ALIKE**2))
    target /= target.sum(axis=(1, 2), keepdims=True)
    cells = np.array([found[MIDDLE], wanted[MIDDLE]], float)
    means = np.einsum("snyxc,nyx->snc", cells, target) @ OPPONENT
    return GlanceAccuracy(len(glances), *map(_correlation, (cells, means[..., 0], means[..., 1:])))


def _correlation(pair: Floats) -> float:
    """0 if either is constant."""
    first, second = (values.ravel() - values.mean() for values in pair)
    size = np.linalg.norm(first) * np.linalg.norm(second)
    return round(float(first @ second / size), 4) if size else 0.0
