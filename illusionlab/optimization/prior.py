"""What an optimizer can know of a plate before its first trial, from a distilled observer."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from illusionlab.color import Floats
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.guessing import Guess
from illusionlab.optimization.space import Space
from illusionlab.scoring.judge import Judge
from illusionlab.stimuli.palettes import Palettes

_SAMPLES, _FEW_SAMPLES = 256, 64
"""Palettes that the glance network reads: few, if a trial costs no more than one of these."""
_OVERSHOOT = 0.15
"""The best palettes lie on the bounds, so a share of the samples is pushed onto those."""
_ROUNDS = 2
"""Half of the samples are random. The rest go, in rounds, to where the guess so far is high."""
_STEP_SIZES, _CHILDREN = (0.4, 0.25, 0.15, 0.1, 0.06), 8


class Prior:
    """Called with palettes, it gives raw readings (palettes, targets, 3).

    With a judge it is most accurate among the best palettes, and without one alike everywhere.
    """

    def __init__(self, distilled: Distilled, space: Space, judge: Judge | None, few: bool) -> None:
        self._samples = _FEW_SAMPLES if few else _SAMPLES
        self._distilled, self._space = distilled, space
        self._judge = judge and replace(judge, subject=space.focus)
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
        space, plate, random = self._space, self._space.focus, np.random.default_rng(0)
        palettes = space.decode(space.draw(random, self._samples // 2, _OVERSHOOT))
        readings = list(self._distilled.read(plate.stimuli(palettes)))
        for _ in range(_ROUNDS):
            points = space.draw(random, self._samples // 2 // _ROUNDS, _OVERSHOOT)
            if self._judge:
                points = self._climb(points, Guess(plate, palettes, readings), self._judge, random)
            more = space.decode(points)
            palettes = Palettes.join([palettes, more])
            readings += self._distilled.read(plate.stimuli(more))
        return Guess(plate, palettes, readings)

    def _climb(
        self, points: Floats, guess: Guess, judge: Judge, random: np.random.Generator
    ) -> Floats:
        """Each by itself, so that they end on different hills."""
        count, dimensions = points.shape
        for step_size in _STEP_SIZES:
            steps = random.normal(0, step_size, (_CHILDREN, count, dimensions))
            steps *= random.random(steps.shape) < 0.5
            steps[0] = 0
            children = (points + steps).clip(0, 1)
            palettes, kept = self._space.attempt(children.reshape(-1, dimensions))
            raw = guess(palettes)
            # A guess has no latents, so its colors stand in for them.
            values = np.where(kept, np.nan_to_num(judge.values(palettes, raw, raw)), -np.inf)
            points = children[values.reshape(_CHILDREN, count).argmax(axis=0), np.arange(count)]
        return points
