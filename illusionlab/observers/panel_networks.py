"""Small networks that each imitate an observer on one geometry, in any colors."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from illusionlab.color import Bytes, Floats
from illusionlab.errors import IllusionError
from illusionlab.stimuli.stimulus import Geometry

PAIRED = 6
"""Only this many paints are compared with each other, which bounds the network's size."""
_SOFTNESS = 0.01
"""Keeps the direction of a tiny difference from counting in full."""


def features(colors: Bytes) -> Floats:
    """From paints (..., paints, 3): the colors, and each pair's difference and its direction."""
    rgb = colors / 127.5 - 1
    first, second = np.triu_indices(min(rgb.shape[-2], PAIRED), k=1)
    difference = rgb[..., second, :] - rgb[..., first, :]
    direction = difference / np.sqrt((difference**2).sum(axis=-1, keepdims=True) + _SOFTNESS)
    return np.concatenate([rgb, difference, direction], axis=-2).reshape(*rgb.shape[:-2], -1)


@dataclass(frozen=True, eq=False)
class Network:
    layers: tuple[Floats, ...]
    """Each holds its weights, and its bias as a last row. SiLU comes between them."""

    def __post_init__(self) -> None:
        flat = self.layers and all(a.ndim == 2 and np.isfinite(a).all() for a in self.layers)
        if not flat or any(a.shape[1] + 1 != len(b) for a, b in pairwise(self.layers)):
            raise ValueError("the layers do not fit together")

    def read(self, geometry: Geometry, colors: Bytes) -> Floats:
        """Raw readings (stimuli, targets, 3) from paints (stimuli, paints, 3)."""
        values = features(colors)
        ends = values.shape[-1] + 1, 3 * geometry.target_count
        if (len(self.layers[0]), self.layers[-1].shape[1]) != ends:
            raise IllusionError("the distilled observer's file is damaged")
        for layer in self.layers[:-1]:
            values = values @ layer[:-1] + layer[-1]
            values = values * (1 + np.tanh(values / 2)) / 2
        shift = values @ self.layers[-1][:-1] + self.layers[-1][-1]
        return np.asarray(geometry.raster.shown(colors) / 255 + shift.reshape(len(colors), -1, 3))


@dataclass(frozen=True)
class Accuracy:
    """The raw error on the samples that were not learned from."""

    samples: int
    median_ciede2000: float
    p95_ciede2000: float

    def __str__(self) -> str:
        return (
            f"raw error on held-out panels, in CIEDE2000: median {self.median_ciede2000:.2f}, "
            f"95th percentile {self.p95_ciede2000:.2f}"
        )
