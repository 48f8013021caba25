"""One search before it is opened. `search` runs one plan, and `compare` many, here or elsewhere."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from illusionlab.errors import IllusionError
from illusionlab.observers.calibrated import CalibratedObserver
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.identity import Identity
from illusionlab.optimization.protocol import Optimizer, Problem
from illusionlab.optimization.settings import Settings
from illusionlab.scoring.objective import Objective
from illusionlab.stimuli.plate import Plate


@dataclass(frozen=True, kw_only=True)
class SearchPlan:
    """It holds ways to make its parts, so that each run gets fresh ones, wherever it runs."""

    plate: Plate
    settings: Settings
    observer: Callable[[], CalibratedObserver]
    objective: Callable[[], Objective]
    optimizer: Callable[[Problem], Optimizer]
    stand_ins: Sequence[Path]
    """The distilled observers that the start `auto` chooses from."""
    until_converged: bool = False
    """Whether it may stop short of its budget."""
    everywhere: bool = False
    """Whether it needs good guesses of all palettes, and not most of all of the best."""
    first_budget: int | None = None
    capacity: int | None = None
    """Both override what the optimizer is told, so that a run repeats."""

    def start(self, identity: Identity) -> Distilled | None:
        """The distilled observer to start from. Only a file that was asked for must fit."""
        if (start := self.settings.strategy.start) == "none":
            return None
        if start == "auto":
            stand_ins = (
                each for each in map(Distilled.load, self.stand_ins) if each.fits(self.plate)
            )
            return next((each for each in stand_ins if not each.identity.against(identity)), None)
        distilled = Distilled.load(Path(start))
        if not distilled.fits(self.plate):
            raise IllusionError(
                f"{start} was made for the geometry of {distilled.plate}, not this one"
            )
        if difference := distilled.identity.against(identity):
            raise IllusionError(f"{start} was made for {difference}")
        return distilled
