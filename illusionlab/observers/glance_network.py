"""A small U-Net that imitates a diffusion model's shift image of a glance, in numpy alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from illusionlab.color import Bytes, Floats
from illusionlab.observers.glances import CELLS

Maps = TypeVar("Maps")
"""Feature maps (n, height, width, channels), in numpy or in torch."""

MIDDLE = np.s_[:, 4:-4, 4:-4]
"""The cells that the observer reads, and the only ones that are predicted."""
OPPONENT = np.array([[0.299, 0.587, 0.114], [0.5, -0.5, 0], [0.25, 0.25, -0.5]], np.float32).T
"""From sRGB to luma, red-green and yellow-blue, in which the network works."""
GROUPS, EPSILON = 8, 1e-5
"""Of group normalization."""
_FEATURES = 9
_FINE, _MEDIUM, _COARSE = 48, 64, 96
"""Channels at 16, 8 and 4 cells a side."""
_BLOCKS = {
    "fine1": _FINE,
    "medium1": _MEDIUM,
    "coarse1": _COARSE,
    "coarse2": _COARSE,
    "medium2": _MEDIUM,
    "fine2": _FINE,
    "fine3": _FINE,
}
_FAINT, _EDGE = 0.03, 0.1
"""Contrasts, of 2 from black to white, past which a glance and an edge count as no stronger."""
_BATCH = 4
"""More glances at once would spill out of the processor's cache."""


def shapes() -> dict[str, tuple[int, ...]]:
    """Of every array. A kernel is (outputs, height, width, inputs)."""
    layers: dict[str, tuple[int, ...]] = {
        "stem": (_FINE, 4, 4, _FEATURES),
        "down1": (_MEDIUM, 2, 2, _FINE),
        "down2": (_COARSE, 2, 2, _MEDIUM),
        "up2": (_MEDIUM, 1, 1, _COARSE),
        "up1": (_FINE, 1, 1, _MEDIUM),
        "head": (2 * 2 * 3, 3, 3, _FINE),
    }
    for name, width in _BLOCKS.items():
        layers[f"{name}.norm"] = (width,)
        layers[f"{name}.near"] = width, 3, 3, width
        layers[f"{name}.gate"] = layers[f"{name}.out"] = width, 1, 1, width
    biases = {f"{name}.bias": shape[:1] for name, shape in layers.items()}
    return {**layers, **biases, "scale": ()}


def features(glances: Bytes) -> Floats:
    """Each cell's color, its contrast with the whole glance, and that with its neighbors."""
    color = (glances.reshape(-1, CELLS**2, 3) / np.float32(127.5) - 1) @ OPPONENT
    color = np.ascontiguousarray(color.swapaxes(1, 2)).reshape(-1, 3, CELLS, CELLS)
    contrast = color - color.mean(axis=(2, 3), keepdims=True)
    contrast /= np.sqrt(np.square(contrast).mean(axis=(1, 2, 3), keepdims=True) + _FAINT**2)
    edge = np.zeros_like(color)
    for values, sums in (color, edge), (color.swapaxes(2, 3), edge.swapaxes(2, 3)):
        step = (values[..., 1:] - values[..., :-1]) / 4
        sums[..., 1:] += step
        sums[..., :-1] -= step
    edge /= np.sqrt(edge**2 + _EDGE**2)
    return np.moveaxis(np.concatenate([2 * color, contrast, 2 * edge], axis=1), 1, -1)


class Layers(Protocol[Maps]):
    """What `forward` needs of an array library, so that training runs the very same wiring."""

    def convolve(self, name: str, maps: Maps, stride: int = 1, pad: int = 0) -> Maps: ...

    def normalize(self, name: str, maps: Maps) -> Maps: ...

    def silu(self, maps: Maps) -> Maps: ...

    def enlarge(self, maps: Maps) -> Maps: ...


def forward(layers: Layers[Any], inputs: Any) -> Any:
    """From features to the middle cells' shifts (n, 24, 24, 3), opponent and unscaled."""

    def blocks(maps: Any, *names: str) -> Any:
        for name in names:
            even = layers.normalize(f"{name}.norm", maps)
            near = layers.silu(layers.convolve(f"{name}.near", even, pad=1))
            gated = near * layers.convolve(f"{name}.gate", even)
            maps = maps + layers.convolve(f"{name}.out", gated)
        return maps

    fine = blocks(layers.convolve("stem", inputs, stride=2, pad=1), "fine1")
    medium = blocks(layers.convolve("down1", fine, stride=2), "medium1")
    coarse = blocks(layers.convolve("down2", medium, stride=2), "coarse1", "coarse2")
    medium = blocks(medium + layers.enlarge(layers.convolve("up2", coarse)), "medium2")
    fine = fine + layers.enlarge(layers.convolve("up1", medium))
    quads = layers.convolve("head", blocks(fine[:, 1:-1, 1:-1], "fine2", "fine3"))
    count, side = quads.shape[:2]
    return quads.reshape(count, side, side, 2, 6).swapaxes(2, 3).reshape(count, 2 * side, -1, 3)


@dataclass(frozen=True, eq=False)
class GlanceNetwork:
    """From glances (n, 32, 32, 3) to shift images, which are zero outside the middle 24 cells."""

    weights: Mapping[str, Floats]
    """In float32, with each kernel's outputs moved last."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """Raises ValueError unless these are the network's arrays, and finite in float16."""
        wanted, weights = shapes(), {}
        if odd := set(wanted) ^ set(arrays):
            raise ValueError(f"array {min(odd)!r} is missing, or is no part of the network")
        for name, shape in wanted.items():
            array = np.asarray(arrays[name])
            if array.shape != shape or array.dtype.kind != "f":
                raise ValueError(f"array {name!r} must hold floats of shape {shape}")
            if not (np.abs(array) <= np.finfo(np.float16).max).all():
                raise ValueError(f"array {name!r} is not finite")
            array = np.moveaxis(array, 0, -1) if array.ndim else array
            weights[name] = array.astype(np.float16).astype(np.float32, order="C")
        return cls(weights)

    def arrays(self) -> dict[str, NDArray[np.float16]]:
        return {
            name: (np.moveaxis(array, -1, 0) if array.ndim else array).astype(np.float16, order="C")
            for name, array in self.weights.items()
        }

    def __call__(self, glances: Bytes) -> Floats:
        layers, shifts = _Numpy(self.weights), np.zeros(glances.shape, np.float32)
        to_rgb = np.linalg.inv(OPPONENT) * self.weights["scale"]
        for start in range(0, len(glances), _BATCH):
            batch = np.s_[start : start + _BATCH]
            shifts[batch][MIDDLE] = forward(layers, features(glances[batch])) @ to_rgb
        return shifts


@dataclass(frozen=True)
class _Numpy:
    """Each glance has matrix products of its own, so that its batch cannot change one bit."""

    weights: Mapping[str, Floats]

    def convolve(self, name: str, maps: Floats, stride: int = 1, pad: int = 0) -> Floats:
        size, _, inputs, outputs = self.weights[name].shape
        count, side = maps.shape[:2]
        if pad:
            padded = np.zeros((count, side + 2 * pad, side + 2 * pad, inputs), np.float32)
            padded[:, pad:-pad, pad:-pad] = maps
            maps = padded
        side = (side + 2 * pad - size) // stride + 1
        if size > 1:
            each, down, across, channel = maps.strides
            steps = each, stride * down, stride * across, down, across, channel
            maps = as_strided(maps, (count, side, side, size, size, inputs), steps)
        result = maps.reshape(count, side * side, -1) @ self.weights[name].reshape(-1, outputs)
        result += self.weights[f"{name}.bias"]
        return result.reshape(count, side, side, outputs)

    def normalize(self, name: str, maps: Floats) -> Floats:
        count, side, _, channels = maps.shape
        flat, size = maps.reshape(count, side * side, channels), channels // GROUPS
        share = np.full(side * side, 1 / (side * side * size), np.float32)
        mean, square = (
            (share @ values).reshape(count, 1, GROUPS, size).sum(axis=3).repeat(size, axis=2)
            for values in (flat, flat * flat)
        )
        gain = self.weights[name] / np.sqrt(np.maximum(square - mean**2, 0) + EPSILON)
        result = flat * gain
        result += self.weights[f"{name}.bias"] - mean * gain
        return np.asarray(result.reshape(maps.shape))

    def silu(self, maps: Floats) -> Floats:
        """By way of tanh, which cannot overflow."""
        half = maps * 0.5
        result: Floats = np.tanh(half)
        result += 1
        result *= half
        return result

    def enlarge(self, maps: Floats) -> Floats:
        return maps.repeat(2, axis=2).repeat(2, axis=1)
