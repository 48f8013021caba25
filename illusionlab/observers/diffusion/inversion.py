"""DDIM inversion: Song, Meng and Ermon (2021), equation 12, run from the image toward noise."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeAlias

from torch import Tensor

Predictor: TypeAlias = Callable[[Tensor, int], Tensor]
"""The noise that a model sees in a state, at a timestep."""


def timesteps(depth: int, steps: int) -> tuple[int, ...]:
    return tuple(round(depth * step / steps) for step in range(steps + 1))


def clean_image(state: Tensor, noise: Tensor, alpha: float) -> Tensor:
    return (state - math.sqrt(1 - alpha) * noise) / math.sqrt(alpha)


def invert(
    predict: Predictor,
    state: Tensor,
    times: Sequence[int],
    alphas: Sequence[float],
    on_step: Callable[[int, Tensor, Tensor], None] | None = None,
) -> Tensor:
    """The state at the last of `times`. `on_step` gets each earlier time, its state and its x0.

    The network is evaluated at each step's source timestep, and nothing is clipped.
    """
    for now, then in pairwise(times):
        noise = predict(state, now)
        clean = clean_image(state, noise, alphas[now])
        if on_step:
            on_step(now, state, clean)
        state = math.sqrt(alphas[then]) * clean + math.sqrt(1 - alphas[then]) * noise
    return state
