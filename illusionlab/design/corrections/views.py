"""What one observer sees of a form on the two grounds, for many sets of its colors."""

from dataclasses import dataclass

import numpy as np

from illusionlab.color import Bytes, Floats, delta_e
from illusionlab.design.corrections.forms import NEW
from illusionlab.errors import IllusionError
from illusionlab.observers.calibrated import CalibratedObserver
from illusionlab.observers.seeing import Surroundings
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.scores import Failure
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate


@dataclass(frozen=True, eq=False)
class View:
    """Colors are (figures, inks, 3), in 8-bit sRGB as drawn and in Lab as seen."""

    plate: Plate
    observer: CalibratedObserver
    metric: str

    def read(self, originals: Bytes, colors: Bytes) -> tuple[Floats, Floats]:
        """The originals as seen on the old ground, and the colors on the new."""
        evaluator = Evaluator(self.plate, self.observer, None, self.metric)
        seen = []
        for score in evaluator.score(self._palettes(originals, colors)):
            if isinstance(score, Failure):
                raise IllusionError(
                    f"{' '.join(score.colors.values())} has no score: {score.error}"
                )
            seen.append([target.seen_lab for target in score.targets.values()])
        old, new = np.split(np.array(seen), 2, axis=1)
        return old, new

    def unread(self, colors: Bytes) -> Floats:
        """As seen on the new ground, had the observer read no shift. That takes no reading."""
        figures = colors.reshape(-1, *colors.shape[-2:])
        palettes = self._palettes(figures, figures)
        ground = np.broadcast_to(palettes[NEW][:1], (1, *figures.shape[1:]))
        around = Surroundings.of(figures, ground, self.plate.painted(palettes)[1:])
        return around.seen(self.observer.calibration, figures / 255).reshape(colors.shape)

    def drift(self, first: Floats, second: Floats) -> Floats:
        return delta_e(first, second, self.metric)

    def _palettes(self, originals: Bytes, colors: Bytes) -> Palettes:
        inks = np.concatenate([originals, colors], axis=1).swapaxes(0, 1)
        return self.plate.complete(dict(zip(self.plate.targets, inks, strict=True)), len(colors))
