"""From palettes and raw readings to seen colors, objective values and scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from illusionlab.color import Floats, to_lab
from illusionlab.observers.calibration import Calibration
from illusionlab.optimization.results import Score, TargetScore
from illusionlab.scoring.objective import Objective, Percepts, worst_pairs
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate


@dataclass(frozen=True)
class Judge:
    """Runs no model. Readings are (palettes, targets, channels), in the plate's order."""

    plate: Plate
    calibration: Calibration
    objective: Objective
    metric: str
    estimate: bool = False

    def values(self, palettes: Palettes, raw: Floats, latent: Floats | None = None) -> Floats:
        """The objective's value for each palette, had the observer read these sRGB colors."""
        return self.objective(self._percepts(*self._labs(palettes, raw), latent))

    def scores(self, palettes: Palettes, raw: Floats, latent: Floats | None) -> list[Score | None]:
        """None where a reading or the objective is not a number."""
        shown, inducing, seen = self._labs(palettes, raw)
        percepts = self._percepts(shown, inducing, seen, latent)
        with np.errstate(invalid="ignore"):
            measured = percepts.figures(self.metric, self.objective.aim, self.plate.direction)
            figures = np.column_stack([measured, self.objective(percepts)])
            named = worst_pairs(
                percepts.drift(self.metric), self.objective.aim, self.plate.goal.targets
            )
        finite = np.isfinite(figures).all(axis=1) & np.isfinite(raw).all(axis=(1, 2))
        if latent is not None:
            finite &= np.isfinite(latent).all(axis=(1, 2))
        drawn, grounds = self.plate.shown(palettes), self.plate.inducing(palettes)

        def score(row: int) -> Score:
            targets = {
                name: TargetScore.of((row, index), drawn, grounds, raw, seen, latent)
                for index, name in enumerate(self.plate.targets)
            }
            # Rounded, since the last digits depend on how many palettes are judged at once.
            drift, ciede2000, physical, agreement, value = figures[row].round(6).tolist()
            colors = palettes.hexes(row)
            return Score(
                colors,
                drift,
                ciede2000,
                physical,
                agreement,
                value,
                targets,
                None,
                self.estimate,
                named[row],
            )

        return [score(row) if finite[row] else None for row in range(len(raw))]

    def controls(
        self, shown: Floats, inducing: Floats, raw: Floats, latent: Floats | None
    ) -> Floats:
        """The largest drift between targets that share one sRGB color and one ground."""
        shown, inducing = (np.broadcast_to(to_lab(c), raw.shape) for c in (shown, inducing))
        seen = self.calibration.see(shown, inducing, to_lab(raw))
        drifts = self._percepts(shown, inducing, seen, latent).drift(self.metric)
        return np.asarray(drifts.max(axis=1).round(6))

    def _labs(self, palettes: Palettes, raw: Floats) -> tuple[Floats, Floats, Floats]:
        shown = to_lab(self.plate.shown(palettes) / 255)
        inducing = to_lab(self.plate.inducing(palettes) / 255)
        return shown, inducing, self.calibration.see(shown, inducing, to_lab(raw))

    def _percepts(
        self, shown: Floats, inducing: Floats, seen: Floats, latent: Floats | None
    ) -> Percepts:
        goal = self._goal_targets
        latent = None if latent is None else latent[:, goal]
        return Percepts(shown[:, goal], inducing[:, goal], seen[:, goal], latent)

    @cached_property
    def _goal_targets(self) -> list[int]:
        return [self.plate.targets.index(name) for name in self.plate.goal.targets]
