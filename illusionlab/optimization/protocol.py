"""The optimizer extension point: batched ask and tell on the unit cube."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, runtime_checkable

import numpy as np

from illusionlab.color import Floats
from illusionlab.observers.settings import STEPS
from illusionlab.optimization.settings import BUDGET
from illusionlab.optimization.space import Space
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.judge import Judge
from illusionlab.stimuli.palettes import Palettes


@dataclass(frozen=True)
class Problem:
    """All that an optimizer may know. A simple one needs only `dimensions` and `seed`."""

    space: Space
    judge: Judge
    seed: int = 0
    budget: int = BUDGET
    """The budget that the run began with. A resumed run may go past it."""
    steps: int = STEPS
    """The step count of a full trial."""
    capacity: int = 1
    """How many palettes the observer can take in about the time of one."""
    prior: Callable[[Palettes], Floats] | None = None
    """A cheap guess at the raw readings (palettes, targets, 3), from a distilled observer."""
    batch: int | None = None
    """How many points each `ask` is for, if that is not left to the optimizer's own `batch`."""
    find_peaks: Callable[[], Floats] | None = None

    @property
    def dimensions(self) -> int:
        return self.space.dimensions

    @cached_property
    def peaks(self) -> Floats:
        """Points (count, dimensions) on the prior's highest hills, best first, if any."""
        return self.find_peaks() if self.find_peaks else np.empty((0, self.dimensions))

    @cached_property
    def focus_judge(self) -> Judge:
        """Of `space.focus`, which has only the goal's targets."""
        return replace(self.judge, subject=self.space.focus)

    def first_guess(self, palettes: Palettes) -> Floats:
        """At the raw readings of the goal's targets: the prior's, or else the colors as drawn."""
        whole, focus = self.space.plate, self.space.focus
        if not self.prior:
            return focus.shown(palettes) / 255
        return self.prior(palettes)[:, [whole.targets.index(name) for name in focus.targets]]


@runtime_checkable
class Optimizer(Protocol):
    """Made by `factory(problem, **options)`. Subclass it to inherit the defaults.

    The same seed and the same trials must give the same points, since a resume replays them.
    One that uses `problem.prior` may set `patience`, a number of trials: a search with no budget
    given then stops once so many have gained nothing, or more on the model itself.

    >>> import numpy as np
    >>> from illusionlab import kit, search
    >>> class Darts(kit.Optimizer):
    ...     def __init__(self, problem):
    ...         self.random, self.size = np.random.default_rng(problem.seed), problem.dimensions
    ...     def ask(self, count):
    ...         return self.random.random((count, self.size))
    ...     def tell(self, trials):
    ...         pass
    >>> len(search("snake", observer="surround", optimizer=Darts, budget=5).trials)
    5
    """

    batch: int = 1
    """How many points it likes to be asked for at once."""
    rough: int = 0
    """How many of the first palettes it can learn from at few inversion steps."""

    def ask(self, count: int) -> Floats:
        """`count` points: (count, dimensions), each from 0 to 1."""

    def tell(self, trials: Sequence[Trial]) -> None:
        """The trials of the last `ask`, in order. Maximize `trial.score.value`."""
