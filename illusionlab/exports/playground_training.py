"""Trains the layers of a playground's map, in numpy alone."""

import numpy as np

from illusionlab.color import Floats
from illusionlab.exports.playground_map import with_one

_WIDTHS = 28, 28
_BATCH = 192
_RATE = 0.02
_UNIT = 8.0
"""A usual shift in Lab. The layers learn in units of this, or of the shifts' spread if larger."""
_OUTLIER = 1 / 8
"""An error past this many units pulls no harder."""
_TURN_EVERY = 40


class _Soap:
    """Adam along the gradient's own axes (Vyas et al., 2024), which needs far fewer steps."""

    def __init__(self, layer: Floats) -> None:
        self._mean, self._square = np.zeros_like(layer), np.zeros_like(layer)
        self._spreads = [np.zeros((size, size), layer.dtype) for size in layer.shape]
        self._axes: list[Floats] = []

    def direction(self, gradient: Floats, step: int) -> Floats:
        for spread, side in zip(self._spreads, (gradient, gradient.T), strict=True):
            spread += 0.02 * (side @ side.T - spread)
        if step % _TURN_EVERY == 0 or step < 4:
            self._axes = [np.linalg.eigh(spread)[1] for spread in self._spreads]
        left, right = self._axes
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.05 * ((left.T @ gradient @ right) ** 2 - self._square)
        turned = left.T @ self._mean @ right / np.sqrt(self._square + 1e-8)
        return np.asarray(left @ turned @ right.T)


def train(inputs: Floats, shifts: Floats, steps: int) -> tuple[Floats, ...]:
    """Layers that take inputs (samples, features) to shifts (samples, 3), in float16's digits."""
    random = np.random.default_rng(0)
    shapes = zip((inputs.shape[1], *_WIDTHS), (*(2 * w for w in _WIDTHS), 3), strict=True)
    layers: list[Floats] = [
        random.normal(0, rows**-0.5, (rows + 1, columns)).astype(np.float32)
        for rows, columns in shapes
    ]
    optimizers = [_Soap(layer) for layer in layers]
    unit = max(_UNIT, float(shifts.std()))
    inputs, shifts = inputs.astype(np.float32), (shifts / unit).astype(np.float32)
    for step, rows in enumerate(random.integers(len(inputs), size=(steps, _BATCH))):
        gradients = _gradients(layers, inputs[rows], shifts[rows])
        rate = _RATE * min((step + 1) / 20, 1 - step / steps) * min(1000 / steps, 1) ** 0.5
        for layer, optimizer, gradient in zip(layers, optimizers, gradients, strict=True):
            layer -= rate * optimizer.direction(gradient, step)
    layers[-1] *= unit
    return tuple(layer.astype(np.float16) for layer in layers)


def _gradients(layers: list[Floats], values: Floats, shifts: Floats) -> list[Floats]:
    inputs, gates = [with_one(values)], []
    for layer in layers[:-1]:
        sums, half = inputs[-1] @ layer, layer.shape[1] // 2
        linear, gate = sums[:, :half], np.tanh(sums[:, half:])
        gates.append((linear, gate))
        inputs.append(with_one(linear * gate))
    error = np.clip(inputs[-1] @ layers[-1] - shifts, -_OUTLIER, _OUTLIER)
    gradients: list[Floats] = [inputs.pop().T @ error]
    for layer, (linear, gate) in zip(layers[:0:-1], gates[::-1], strict=True):
        back = error @ layer[:-1].T
        error = np.concatenate([back * gate, back * linear * (1 - gate**2)], axis=1)
        gradients.append(inputs.pop().T @ error)
    return gradients[::-1]
