"""Scores a user's own image, whose targets come from a mask."""

from pathlib import Path

import numpy as np

from illusionlab.color import from_lab, to_bytes, to_lab
from illusionlab.errors import IllusionError
from illusionlab.extensions.registry import Registry
from illusionlab.inputs.images import image_stimulus
from illusionlab.inputs.masks import read_marked
from illusionlab.observers.calibrated import CalibratedObserver
from illusionlab.observers.protocol import Viewing
from illusionlab.optimization.results import Score, TargetScore
from illusionlab.scoring.objective import Percepts, worst_pairs
from illusionlab.stimuli.goal import Aim

_EQUAL = 0.5
"""Targets this close as drawn have one color, which allows for a JPEG's noise."""


class Picture:
    def __init__(
        self, image: Path, mask: Path, size: int | None, viewing: Viewing, registry: Registry
    ) -> None:
        pixels, labels = read_marked(image, mask)
        self.viewer = CalibratedObserver.open(viewing, registry)
        self.stimulus = image_stimulus(pixels, labels, size, self.viewer.profile.resolution)

    def score(self) -> Score:
        """Targets are named 1, 2, ... With only one, the drift is its own shift."""
        (reading,), metric = self.viewer.read([self.stimulus]), self.viewer.viewing.metric
        if not np.isfinite(reading.rgb).all():
            raise IllusionError("the observer's reading is not a number")
        shown, inducing = self.stimulus.measure()
        seen = self.viewer.calibration.see(shown, inducing, to_lab(reading.rgb))
        drawn, grounds = to_bytes(from_lab(shown)), to_bytes(from_lab(inducing))
        targets = {
            str(index + 1): TargetScore.of(index, drawn, grounds, reading.rgb, seen, reading.latent)
            for index in range(len(shown))
        }
        latent = None if reading.latent is None else reading.latent[None]
        pair: tuple[str, ...] = ()
        if len(shown) == 1:
            shown, inducing, seen = (np.concatenate([a, shown]) for a in (shown, inducing, seen))
            percepts = Percepts(shown[None], inducing[None], seen[None])
        else:
            every = Percepts(shown[None], inducing[None], seen[None], latent)
            drifts, equal = every.drift(metric), every.physical(metric) < _EQUAL
            aim: Aim = "steady" if equal.any() else "differ"
            (pair,) = worst_pairs(np.where(equal | ~equal.any(), drifts, -1), aim, [*targets])
            rows = [int(name) - 1 for name in pair]
            latent = None if latent is None else latent[:, rows]
            percepts = Percepts(shown[None, rows], inducing[None, rows], seen[None, rows], latent)
        drift, ciede2000, physical, _ = (
            percepts.figures(metric, "differ", "contrast")[0].round(6).tolist()
        )
        estimate = self.viewer.profile.estimate
        return Score({}, drift, ciede2000, physical, None, drift, targets, None, estimate, pair)
