"""Scores palettes of one plate with one observer."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from platform import python_version
from typing import Any

import numpy as np

from illusionlab.color import Bytes, Floats, from_hex
from illusionlab.errors import IllusionError
from illusionlab.extensions.registry import Registry
from illusionlab.observers.calibrated import CalibratedObserver
from illusionlab.observers.protocol import Reading
from illusionlab.optimization.results import Failure, Score
from illusionlab.optimization.settings import Scoring
from illusionlab.scoring.judge import Judge
from illusionlab.scoring.objective import Brief
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.shapes import Panel
from illusionlab.stimuli.stimulus import Stimulus

_log = logging.getLogger(__name__)
OBJECTIVES = {"differ": "maximize-drift", "steady": "minimize-drift", "match": "match"}
_LIBRARIES = "illusionlab", "numpy", "torch", "diffusers", "nevergrad", "scikit-optimize"


class Evaluator:
    def __init__(self, plate: Plate, scoring: Scoring, registry: Registry) -> None:
        name = scoring.objective or OBJECTIVES[plate.goal.aim]
        brief = Brief(plate.goal, scoring.metric, None if scoring.either_way else plate.direction)
        # The objective first, since its mistakes need not wait for a model to load.
        objective = registry.objective(name, brief, scoring.objective_options)
        self.plate, self.viewer = plate, CalibratedObserver.open(scoring, registry)
        profile = self.viewer.profile
        self.judge = Judge(
            plate, self.viewer.calibration, objective, brief.metric, profile.estimate
        )
        self.record: dict[str, Any] = self.viewer.record | {"objective": name}
        self.capacity = max(1, profile.batch // len(self.plate.scored))
        """How many palettes make one of the observer's batches."""

    def score(self, palettes: Palettes, steps: int | None = None) -> list[Score | Failure]:
        """For each palette its score, or why it has none."""
        count = palettes.count
        try:
            readings = self.viewer.read(self.stimuli(palettes), steps)
        except IllusionError:
            raise
        except Exception as error:
            _log.debug("The observer failed.", exc_info=True)
            if count == 1:
                return [Failure(palettes.hexes(), f"the observer failed: {error!r}")]
            # One at a time, so that one palette's failure does not take its neighbors along.
            return [self.score(palettes.take([row]), steps)[0] for row in range(count)]
        scores = self.judge.scores(palettes, *_stack(readings, count))
        return [
            score or Failure(palettes.hexes(row), "the reading or its value is not a number")
            for row, score in enumerate(scores)
        ]

    def with_control(self, score: Score) -> Score:
        """Adds the drift on one even ground, between targets of one color, if it can be read."""
        first = score.targets[self.plate.goal.targets[0]]
        ground, color = from_hex(first.inducing), from_hex(first.shown)
        redrawn = [Stimulus(g.plain, np.stack([ground, color])) for _, g in self.plate.scored]
        # For an observer that knows only the plate's own geometry, as a distilled one may.
        repainted = [Stimulus(g, _evenly(p, ground, color)) for p, g in self.plate.scored]
        for stimuli in redrawn, repainted:
            try:
                raw, latent = _stack(self.viewer.read(stimuli), 1)
            except Exception:
                _log.debug("The observer could not read the control.", exc_info=True)
                continue
            drawn = np.concatenate([s.geometry.raster.shown(s.colors) for s in stimuli])
            raw = raw + (color / 255 - drawn / 255)
            if np.isfinite(raw).all() and np.isfinite(
                control := self.judge.controls(color / 255, ground / 255, raw, latent)[0]
            ):
                return replace(score, control=float(control))
        return score

    def remember(self, score: Score, steps: int) -> None:
        """Put a saved score's readings back in the cache."""
        stimuli = self.stimuli(self.plate.palette(score.colors))
        for (panel, _), stimulus in zip(self.plate.scored, stimuli, strict=True):
            targets = [score.targets[name] for name in panel.targets]
            latent = np.array([t.latent for t in targets]) if targets[0].latent else None
            reading = Reading(np.array([t.raw_rgb for t in targets]), latent)
            self.viewer.remember(stimulus, steps, reading)

    def stimuli(self, palettes: Palettes) -> list[Stimulus]:
        """Palette by palette, each panel that has a target."""
        painted = [
            (geometry, palettes.gather(panel.paints)) for panel, geometry in self.plate.scored
        ]
        return [
            Stimulus(geometry, colors[row])
            for row in range(palettes.count)
            for geometry, colors in painted
        ]


def _evenly(panel: Panel, ground: Bytes, color: Bytes) -> Bytes:
    """Paints that leave the targets in one color on one ground. A white shadow is none."""
    paints = {shape.color: from_hex("#ffffff") for shape in panel.shapes if shape.multiply}
    paints |= {shape.color: ground for shape in panel.shapes if not shape.multiply}
    paints |= {shape.color: color for shape in panel.shapes if shape.target}
    return np.array([paints[name] for name in panel.paints])


def versions() -> dict[str, str]:
    return {"python": python_version()} | {name: version(name) for name in _LIBRARIES}


def _stack(readings: Sequence[Reading], count: int) -> tuple[Floats, Floats | None]:
    raw = np.concatenate([reading.rgb for reading in readings]).reshape(count, -1, 3)
    latents = [reading.latent for reading in readings if reading.latent is not None]
    if len(latents) < len(readings):
        return raw, None
    return raw, np.concatenate(latents).reshape(*raw.shape[:2], -1)
