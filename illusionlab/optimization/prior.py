"""What an optimizer can know of a plate before its first trial, from a distilled observer."""

from functools import cached_property

import numpy as np

from illusionlab.color import Floats
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.guessing import Guess
from illusionlab.optimization.space import Space
from illusionlab.stimuli.palettes import Palettes

_SAMPLES, _FEW_SAMPLES = 256, 64
"""Palettes that the glance network reads: few, if a trial costs no more than one of these."""
_OVERSHOOT = 0.15
"""The best palettes lie on the bounds, so a share of the samples is pushed onto those."""


class Prior:
    """Called with palettes, it gives raw readings (palettes, targets, 3)."""

    def __init__(self, distilled: Distilled, space: Space, cheap_trials: bool) -> None:
        self._samples = _FEW_SAMPLES if cheap_trials else _SAMPLES
        self._distilled, self._space = distilled, space
        self.was_used = False

    def __call__(self, palettes: Palettes) -> Floats:
        plate, self.was_used = self._space.plate, True
        if not self._distilled.glances:
            return self._distilled.read_panels(plate, palettes)
        if (focus := self._space.focus) is plate:
            return self._guess(palettes)
        # Targets outside the goal change no value, so they are taken as drawn.
        raw = plate.shown(palettes) / 255
        raw[:, [plate.targets.index(name) for name in focus.targets]] = self._guess(palettes)
        return raw

    @cached_property
    def _guess(self) -> Guess:
        space = self._space
        palettes = space.decode(space.draw(np.random.default_rng(0), self._samples, _OVERSHOOT))
        return Guess(space.focus, palettes, self._distilled.read(space.focus.stimuli(palettes)))
