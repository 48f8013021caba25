"""Veils, shadows and gradients on a pixel grid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from illusionlab.color import Floats

_MOST_JOINED = 16
"""A joined wash takes the memory of a whole panel, so only this many are made."""


@dataclass(frozen=True, eq=False)
class Wash:
    """A translucent shape: its strength at each pixel of a window."""

    paint: int
    multiply: bool
    top: int
    left: int
    alpha: Floats

    @property
    def window(self) -> tuple[slice, slice]:
        height, width = self.alpha.shape
        return np.s_[self.top : self.top + height, self.left : self.left + width]


def joined(washes: Sequence[Wash], shape: tuple[int, ...]) -> Iterator[Wash]:
    """The same picture from fewer: those of one paint are one wash, where they do not overlap."""
    layers: list[list[Wash]] = []
    latest: dict[tuple[int, bool], int] = {}
    topmost = np.full(shape, -1)
    for wash in washes:
        kind, covered, under = (wash.paint, wash.multiply), wash.alpha > 0, topmost[wash.window]
        if latest.get(kind, -1) <= under[covered].max(initial=-1):
            latest[kind] = len(layers)
            layers.append([])
        layers[latest[kind]].append(wash)
        under[covered] = latest[kind]
    for number, layer in enumerate(layers):
        if len(layer) == 1 or number >= _MOST_JOINED:
            yield from layer
            continue
        alpha = np.zeros(shape)
        for wash in layer:
            alpha[wash.window] += wash.alpha
        yield replace(layer[0], top=0, left=0, alpha=alpha)
