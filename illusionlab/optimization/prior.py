"""What an optimizer can know of a plate before its first trial, from a distilled observer."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from illusionlab.color import Floats
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.guessing import Guess
from illusionlab.optimization.space import Space
from illusionlab.optimization.space.climbing import climb
from illusionlab.scoring.judge import Judge
from illusionlab.stimuli.palettes import Palettes

_SAMPLES, _FEW_SAMPLES = 256, 64
"""Palettes that the glance network reads: few, if a trial costs no more than one of these."""
_OVERSHOOT = 0.15
"""The best palettes lie on the bounds, so a share of the samples is pushed onto those."""
_ROUNDS = 2
"""Half of the samples are random. The rest go, in rounds, to where the guess so far is high."""
_CLIMB, _LAST_CLIMB = 3, 8
"""Generations for each dimension: before a round, and to find the peaks. Fewer with few samples."""
_MOST_WORK = 32
"""Dimensions times targets, past which a climb grows no longer, so that it takes seconds."""
_CARRIED = 1 / 16
"""The share of climbers that go on from the last round's best."""
_PEAKS = 16


class Prior:
    """Called with palettes, it gives raw readings (palettes, targets, 3).

    With a judge it is most accurate among the best palettes, and without one alike everywhere.
    """

    def __init__(
        self, distilled: Distilled, space: Space, judge: Judge | None, few: bool, seed: int
    ) -> None:
        self._samples = _FEW_SAMPLES if few else _SAMPLES
        # Not the optimizer's own stream, whose first points these would repeat.
        (self._random,) = np.random.default_rng(seed).spawn(1)
        self._distilled, self._space = distilled, space
        self._judge = judge and replace(judge, subject=space.focus)
        self.was_used = False

    def __call__(self, palettes: Palettes) -> Floats:
        plate, self.was_used = self._space.plate, True
        if not self._distilled.glances:
            return self._distilled.read_panels(plate, palettes)
        if (focus := self._space.focus) is plate:
            return self._learned[0](palettes)
        # Targets outside the goal change no value, so they are taken as drawn.
        raw = plate.shown(palettes) / 255
        raw[:, [plate.targets.index(name) for name in focus.targets]] = self._learned[0](palettes)
        return raw

    def peaks(self) -> Floats:
        """Points on the highest hills of the guess, the highest first."""
        self.was_used = True
        if not (self._distilled.glances and self._judge):
            return np.empty((0, self._space.dimensions))
        guess, climbed = self._learned
        return self._climb(guess, self._judge, self._draw(), climbed, _LAST_CLIMB)[:_PEAKS]

    @cached_property
    def _learned(self) -> tuple[Guess, Floats]:
        """The guess, and the points of its last round."""
        space, plate, points = self._space, self._space.focus, self._draw()
        palettes, count = space.decode(points), self._samples // 2 // _ROUNDS
        readings = list(self._distilled.read(plate.stimuli(palettes)))
        for _ in range(_ROUNDS):
            known, points = points, self._draw()
            if self._judge:
                guess = Guess(plate, palettes, readings)
                points = self._climb(guess, self._judge, points, known, _CLIMB)
            points = points[:count]
            more = space.decode(points)
            palettes = Palettes.join([palettes, more])
            readings += self._distilled.read(plate.stimuli(more))
        return Guess(plate, palettes, readings), points

    def _draw(self) -> Floats:
        return self._space.draw(self._random, self._samples // 2, _OVERSHOOT)

    def _climb(
        self, guess: Guess, judge: Judge, points: Floats, known: Floats, length: int
    ) -> Floats:
        """From these points, of which the first few give way to the first known ones."""
        space = self._space

        def value(points: Floats) -> Floats:
            palettes, kept = space.attempt(points)
            raw = guess(palettes)
            # A guess has no latents, so its colors stand in for them.
            return np.where(kept, np.nan_to_num(judge.values(palettes, raw, raw)), -np.inf)

        carried = int(_CARRIED * len(points))
        points[:carried] = known[:carried]
        effort = min(space.dimensions, _MOST_WORK / len(space.focus.targets))
        generations = math.ceil(length * effort * self._samples / _SAMPLES)
        return climb(space, value, points, generations, self._random)
