"""Muon (Jordan et al., 2024), which suits short training. torch has its own only from 2.9."""

from collections.abc import Collection, Mapping

import torch
from torch import Tensor

_RATE, _DECAY = 0.02, 0.05
_PLAIN_RATE = 0.003
_MOMENTUM, _SQUARE_MOMENTUM = 0.9, 0.99
_QUINTIC, _ITERATIONS = (3.4445, -4.775, 2.0315), 5
"""Jordan's coefficients, which bring every singular value near 1 in so many iterations."""


class Muon:
    """Kernels move along their orthogonalized momentum. Vectors and `plain` ones, by Adam."""

    def __init__(self, weights: Mapping[str, Tensor], dtype: torch.dtype, plain: Collection[str]):
        self._weights, self._dtype = weights, dtype
        self._means = {name: torch.zeros_like(weight) for name, weight in weights.items()}
        self._squares = {
            name: torch.zeros_like(weight)
            for name, weight in weights.items()
            if weight.ndim == 1 or name in plain
        }

    def state(self) -> list[Tensor]:
        """All that a step changes, to be saved or written over."""
        groups = self._weights, self._means, self._squares
        return [tensor.detach() for group in groups for tensor in group.values()]

    def step(self, number: int, pace: float) -> None:
        """Uses up the gradients. Steps count from 1, and `pace` scales the rates of learning."""
        for name, weight in self._weights.items():
            gradient, weight.grad = weight.grad, None
            assert gradient is not None
            mean, values = self._means[name].lerp_(gradient, 1 - _MOMENTUM), weight.detach()
            if name in self._squares:
                square = self._squares[name].lerp_(gradient.square(), 1 - _SQUARE_MOMENTUM)
                size = (square / (1 - _SQUARE_MOMENTUM**number)).sqrt() + 1e-8
                values.addcdiv_(mean, size, value=-_PLAIN_RATE * pace / (1 - _MOMENTUM**number))
            else:
                ahead = gradient.lerp(mean, _MOMENTUM).flatten(1).to(self._dtype)
                values.mul_(1 - _RATE * _DECAY * pace)
                values.sub_(_orthogonalize(ahead).reshape(values.shape), alpha=_RATE * pace)


def _orthogonalize(matrix: Tensor) -> Tensor:
    first, third, fifth = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=third, alpha=fifth), matrix, beta=first)
    return matrix
