"""What an observer is shown: one panel in one set of colors."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from illusionlab.color import Bools, Bytes, Floats, from_linear, linear_light, to_bytes, to_lab
from illusionlab.stimuli.angles import DEGREES
from illusionlab.stimuli.raster import Raster, rasterize
from illusionlab.stimuli.shapes import Panel, Rect, Shape

BASE_RESOLUTION = 32
"""Scoring sizes are given for a model of this many pixels, and scale with other models."""
_DETAIL = 384
"""The fewest pixels on a detailed drawing's shorter side."""
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Geometry:
    """A panel without its colors, at its scoring size for a model of 32 pixels."""

    raster: Raster
    panel: Panel | None = None
    """What to draw afresh at other scales. Without it, pixels are repeated."""
    rigid: bool = False
    """Whether it keeps its pixels whatever the model's resolution."""
    original_labels: NDArray[np.integer] | None = None
    """A picture's targets at its own size, where `raster` is a small copy."""
    _remembered: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)
    _scaled: dict[float, Raster] = field(default_factory=dict, init=False, repr=False)

    @property
    def fingerprint(self) -> str:
        return self.raster.fingerprint

    @cached_property
    def target_count(self) -> int:
        return int(self.raster.labels.max())

    @cached_property
    def detailed(self) -> Raster:
        """Drawn finely enough for an observer that goes by visual angle."""
        short_side = min(self.raster.base.shape)
        return self.at(math.ceil(_DETAIL / short_side)) if self.panel else self.raster

    @property
    def detailed_labels(self) -> NDArray[np.integer]:
        return self.detailed.labels if self.original_labels is None else self.original_labels

    def remembered(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Keeps what an observer has worked out from this geometry, for as long as it lives."""
        if key not in self._remembered:
            self._remembered[key] = make()
        return cast(Value, self._remembered[key])

    def for_model(self, resolution: int) -> Raster:
        """As a model that knows pictures of `resolution` pixels should be shown it."""
        return self.at(resolution / BASE_RESOLUTION)

    def at(self, scale: float) -> Raster:
        if scale == 1 or self.rigid:
            return self.raster
        if scale not in self._scaled:
            height, width = self.raster.base.shape
            wide, high = max(1, round(width * scale)), max(1, round(height * scale))
            if self.panel:
                self._scaled[scale] = rasterize(self.panel, wide, high)
            else:
                nearest = np.ix_(np.arange(high) * height // high, np.arange(wide) * width // wide)
                self._scaled[scale] = Raster(self.raster.base[nearest], self.raster.labels[nearest])
        return self._scaled[scale]

    @cached_property
    def plain(self) -> "Geometry":
        """The same targets on one even ground. Its paints are the ground and the targets' color."""
        labels = self.raster.labels
        return Geometry(Raster((labels > 0).astype(np.int32), labels), rigid=self.rigid)

    @cached_property
    def surrounds(self) -> Floats:
        """For each target, weights over the other pixels that fade with distance and sum to 1."""
        from scipy.ndimage import distance_transform_edt

        labels = self.raster.labels
        reach = min(labels.shape) / 16
        distances = [distance_transform_edt(labels != k) for k in range(1, self.target_count + 1)]
        weights = np.exp(-np.array(distances) / reach) * (
            (labels == 0) if not labels.all() else np.array(distances) > 0
        )
        return np.asarray(weights / weights.sum(axis=(1, 2), keepdims=True))


@cache
def square_panel() -> Geometry:
    """A ground and a centered patch a quarter as wide: the panel that calibrations are made on."""
    shapes = Shape(Rect(0, 0, 8, 8), "ground"), Shape(Rect(3, 3, 2, 2), "patch", target="patch")
    panel = Panel(8, 8, shapes)
    return Geometry(rasterize(panel, BASE_RESOLUTION, BASE_RESOLUTION), panel)


@dataclass(frozen=True, eq=False)
class Stimulus:
    """One panel in one set of colors, or a picture. `draw` gives its pixels."""

    geometry: Geometry
    colors: Bytes
    """One row of 8-bit sRGB per paint."""
    degrees: float = DEGREES / 2
    """Its width in visual angle. By default, that of one of a plate's two panels."""
    original: Bytes | None = None
    """A picture's pixels at its own size, for an observer whose profile is `detailed`."""

    @classmethod
    def from_image(
        cls,
        pixels: Bytes,
        labels: NDArray[np.integer],
        rigid: bool = False,
        degrees: float = DEGREES,
    ) -> "Stimulus":
        """Any picture (height, width, 3), with its targets labeled 1, 2, ... and the rest 0."""
        packed, base = np.unique(pixels @ np.array([1 << 16, 1 << 8, 1]), return_inverse=True)
        colors = (packed[:, None] >> np.array([16, 8, 0])).astype(np.uint8)
        raster = Raster(base.reshape(labels.shape).astype(np.int32), labels.astype(np.int32))
        return cls(Geometry(raster, rigid=rigid), colors, degrees)

    def draw(self, scale: float = 1) -> tuple[Bytes, Bools]:
        """The pixels (height, width, 3) and one mask per target (targets, height, width)."""
        raster = self.geometry.at(scale)
        labels = np.arange(1, self.geometry.target_count + 1)
        return raster.draw(self.colors), raster.labels == labels[:, None, None]

    def in_detail(self) -> Bytes:
        """The pixels that go with `geometry.detailed_labels`."""
        return self.geometry.detailed.draw(self.colors) if self.original is None else self.original

    def shown(self) -> Bytes:
        """Each target's color as drawn. In a picture, that is the mean of its light."""
        if self.geometry.panel:
            return self.geometry.raster.shown(self.colors)
        labels = self.geometry.detailed_labels
        inside = labels > 0
        which, light = labels[inside], linear_light(self.in_detail()[inside])
        sums = np.stack([np.bincount(which, channel) for channel in light.T], axis=-1)
        return to_bytes(from_linear(sums[1:] / np.bincount(which)[1:, None]))

    def measure(self) -> tuple[Floats, Floats]:
        """Each target's mean color, and that of its surround, in Lab."""
        pixels, masks = self.draw()
        shown = np.array([pixels[mask].mean(axis=0) for mask in masks]) / 255
        return to_lab(shown), np.einsum(
            "thw,hwc->tc", self.geometry.surrounds, to_lab(pixels / 255)
        )
