"""The step from raw readings to seen colors, whichever kind of calibration an observer has."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from illusionlab.color import Bytes, Floats, to_lab
from illusionlab.files import typed
from illusionlab.observers.calibration import Calibration
from illusionlab.observers.eye import Eye
from illusionlab.stimuli.stimulus import Stimulus

AnyCalibration: TypeAlias = Calibration | Eye


def calibration_from_json(data: Mapping[str, Any]) -> AnyCalibration:
    """Each is saved as its fields, and the two kinds have different ones."""
    return (
        typed(Calibration, data) if data.keys() <= vars(Calibration()).keys() else typed(Eye, data)
    )


@dataclass(frozen=True, eq=False)
class Surroundings:
    """Targets (..., 3) as they are drawn, with all that a calibration may ask about them."""

    shown: Bytes
    inducing: Bytes
    find_pools: Callable[[], Floats]
    """Called only for an Eye, and only once."""

    @classmethod
    def of(cls, shown: Bytes, inducing: Bytes, panels: Sequence[Stimulus]) -> "Surroundings":
        """Where the targets are those of `panels`, one panel's after another's."""

        def find_pools() -> Floats:
            from illusionlab.observers.pools import pools_of

            return np.concatenate([pools_of(panel) for panel in panels], axis=-3)

        return cls(shown, inducing, find_pools)

    @cached_property
    def pools(self) -> Floats:
        return self.find_pools()

    @cached_property
    def labs(self) -> tuple[Floats, Floats]:
        """Of `shown` and `inducing`."""
        return to_lab(self.shown / 255), to_lab(self.inducing / 255)

    def seen(self, calibration: AnyCalibration, raw: Floats) -> Floats:
        """In Lab, from raw readings in sRGB. An Eye takes no notice of the declared inducers."""
        if isinstance(calibration, Eye):
            pools = np.broadcast_to(self.pools, (*raw.shape[:-1], *self.pools.shape[-2:]))
            return calibration.see(raw - self.shown / 255, pools)
        shown, inducing = (np.broadcast_to(lab, raw.shape) for lab in self.labs)
        return calibration.see(shown, inducing, to_lab(raw))
