"""The one way from palettes to scores: draw the stimuli, have them read, and judge the readings."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from illusionlab.color import Bytes, Floats, from_hex
from illusionlab.errors import IllusionError, ObserverFailure
from illusionlab.observers.calibrated import CalibratedObserver, Progress
from illusionlab.observers.protocol import Reading
from illusionlab.scoring.judge import Judge
from illusionlab.scoring.objective import Objective
from illusionlab.scoring.scores import Failure, Score
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.picture import Picture
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.shapes import Panel
from illusionlab.stimuli.stimulus import Stimulus

_CHEAP_AT_ONCE = 1024
"""Palettes between reports of progress, for an observer that takes no steps."""
_log = logging.getLogger(__name__)


class Evaluator:
    """Scores the palettes of one plate, or one picture, with one observer."""

    def __init__(
        self,
        subject: Plate | Picture,
        observer: CalibratedObserver,
        objective: Objective | None,
        metric: str,
    ) -> None:
        self.subject, self.observer = subject, observer
        self.judge = Judge(subject, observer.calibration, objective, metric, observer.estimate)
        panels = len(subject.scored) if isinstance(subject, Plate) else 1
        self.capacity = max(1, observer.profile.batch // panels)
        """How many palettes make one of the observer's batches."""

    def score(self, palettes: Palettes, steps: int | None = None) -> list[Score | Failure]:
        """For each palette its score, or why it has none."""
        try:
            readings = self.observer.read(self.subject.stimuli(palettes), steps)
        except ObserverFailure as error:
            if palettes.count == 1:
                _log.debug("A palette could not be read.", exc_info=True)
                return [Failure(palettes.hexes(), str(error))]
            # One at a time, so that one palette's failure does not take its neighbors along.
            return [self.score(palettes.take([row]), steps)[0] for row in range(palettes.count)]
        scores = self.judge.scores(palettes, *_stack(readings, palettes.count))
        return [
            score or Failure(palettes.hexes(row), "the reading or its value is not a number")
            for row, score in enumerate(scores)
        ]

    def score_all(self, palettes: Palettes, progress: Progress | None) -> list[Score | Failure]:
        """In parts, with a report after each."""
        outcomes: list[Score | Failure] = []
        size = self.capacity if self.observer.profile.stepped else _CHEAP_AT_ONCE
        for start in range(0, palettes.count, size):
            outcomes += self.score(palettes.take(slice(start, start + size)))
            if progress:
                progress(len(outcomes), palettes.count)
        return outcomes

    def with_control(self, score: Score) -> Score:
        """Adds the drift on one even ground, between targets of one color, if it can be read."""
        if not isinstance(plate := self.subject, Plate):
            return score
        controls = [self._control(plate, goal.targets, score) for goal in plate.goals]
        goals = tuple(replace(g, control=c) for g, c in zip(score.goals, controls, strict=False))
        known = [control for control in controls if control is not None]
        return replace(score, goals=goals, control=max(known) if known == controls else None)

    def _control(self, plate: Plate, names: Sequence[str], score: Score) -> float | None:
        first = score.targets[names[0]]
        ground, color = from_hex(first.inducing), from_hex(first.shown)
        panels = plate.stimuli(Palettes.of([score.colors]))
        redrawn = [Stimulus(s.geometry.plain, np.stack([ground, color]), s.degrees) for s in panels]
        # For an observer that knows only the plate's own geometry, as a distilled one may.
        repainted = [
            replace(stimulus, colors=_evenly(panel, ground, color))
            for stimulus, (panel, _) in zip(panels, plate.scored, strict=True)
        ]
        for stimuli in redrawn, repainted:
            try:
                raw, latent = _stack(self.observer.read(stimuli), 1)
            except IllusionError:
                _log.debug("The observer could not read the control.", exc_info=True)
                continue
            with np.errstate(invalid="ignore"):
                control = self.judge.control(stimuli, names, ground, raw, latent)
            if np.isfinite(control):
                return control
        return None

    def remember(self, score: Score, steps: int) -> None:
        """Put a saved score's readings back in the cache."""
        remaining = (score.targets[name] for name in self.subject.targets)
        for stimulus in self.subject.stimuli(Palettes.of([score.colors])):
            targets = [next(remaining) for _ in range(stimulus.geometry.target_count)]
            latent = np.array([t.latent for t in targets]) if targets[0].latent else None
            reading = Reading(np.array([t.raw_rgb for t in targets]), latent)
            self.observer.remember(stimulus, steps, reading)


def _evenly(panel: Panel, ground: Bytes, color: Bytes) -> Bytes:
    """Paints that leave the targets in one color on one ground. A white shadow is none."""
    paints = {shape.color: from_hex("#ffffff") for shape in panel.shapes if shape.multiply}
    paints |= {shape.color: ground for shape in panel.shapes if not shape.multiply}
    paints |= {shape.color: color for shape in panel.shapes if shape.target}
    return np.array([paints[name] for name in panel.paints])


def _stack(readings: Sequence[Reading], count: int) -> tuple[Floats, Floats | None]:
    raw = np.concatenate([reading.rgb for reading in readings]).reshape(count, -1, 3)
    latents = [reading.latent for reading in readings if reading.latent is not None]
    if len(latents) < len(readings):
        return raw, None
    return raw, np.concatenate(latents).reshape(*raw.shape[:2], -1)
