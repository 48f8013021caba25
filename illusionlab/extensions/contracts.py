"""Wrappers that hold plugins to their contracts, and name the plugin that breaks one."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from illusionlab.color import Bytes, Floats
from illusionlab.errors import IllusionError, ObserverFailure
from illusionlab.observers.protocol import (
    Glancing,
    Observer,
    Perceiving,
    Profile,
    Reading,
    Readings,
    Tracing,
)
from illusionlab.optimization.protocol import Optimizer
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.objective import Objective, Percepts
from illusionlab.stimuli.stimulus import Stimulus


@contextmanager
def blaming(label: str, failure: type[IllusionError] = IllusionError) -> Iterator[None]:
    """Around a plugin's own code. What it raises becomes the cause of an error that names it."""
    try:
        yield
    except IllusionError:
        raise
    except ModuleNotFoundError as error:
        raise IllusionError(f"{label} needs a package that is not installed: {error}") from error
    except Exception as error:
        raise failure(f"{label} failed: {error!r}") from error


def _shaped(values: ArrayLike, shape: tuple[int, ...], label: str, what: str) -> Floats:
    with blaming(label):
        array = np.asarray(values, dtype=np.float64)
    if array.shape != shape:
        raise IllusionError(f"{label} gave {what} of shape {array.shape}, not {shape}")
    return array


class CheckedObjective(Objective):
    def __init__(self, inner: Objective, label: str) -> None:
        self._inner, self._label, self.aim = inner, label, inner.aim
        self.in_drift_units = getattr(inner, "in_drift_units", False)

    def __call__(self, percepts: Percepts) -> Floats:
        with blaming(self._label):
            return _shaped(self._inner(percepts), (len(percepts.seen),), self._label, "values")


class CheckedOptimizer(Optimizer):
    def __init__(self, inner: Optimizer, label: str, dimensions: int) -> None:
        self._inner, self._label, self._dimensions = inner, label, dimensions
        self.batch, self.rough = inner.batch, inner.rough
        self.patience = getattr(inner, "patience", None)
        if not (isinstance(self.batch, int) and self.batch >= 1):
            raise IllusionError(f"{label} has a batch of {self.batch!r}, not 1 or more")
        self._threads = ThreadpoolController()

    def ask(self, count: int) -> Floats:
        with self._running():
            points = self._inner.ask(count)
        points = _shaped(points, (count, self._dimensions), self._label, "points")
        if len(outside := points[~((points >= 0) & (points <= 1))]):
            raise IllusionError(
                f"{self._label} gave a point out of range: {outside[0]:g}, not 0 to 1"
            )
        return points

    def tell(self, trials: Sequence[Trial]) -> None:
        with self._running():
            self._inner.tell(trials)

    @contextmanager
    def _running(self) -> Iterator[None]:
        # One BLAS thread gives the same digits on any number of cores, and leaves the rest free.
        with blaming(self._label), self._threads.limit(limits=1, user_api="blas"):
            yield


class CheckedObserver(Observer):
    """`ignores` names the settings that the plugin was never handed."""

    def __init__(self, inner: Observer, label: str, ignores: Collection[str] = ()) -> None:
        self._inner, self._label = inner, label
        if not isinstance(profile := inner.profile, Profile):
            raise IllusionError(f"{label} has a {type(profile).__name__} for its Profile")
        rough = () if profile.stepped else ("rough", "rough_steps")
        self.profile = replace(profile, ignores=profile.ignores | {*ignores, *rough})

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> list[Reading]:
        with blaming(self._label, ObserverFailure):
            readings = self._inner.observe(stimuli, steps)
        if not isinstance(readings, Sequence) or len(readings) != len(stimuli):
            raise IllusionError(f"{self._label} did not give a list of {len(stimuli)} readings")
        return [self._checked(*pair) for pair in zip(readings, stimuli, strict=True)]

    def trace(self, stimuli: Sequence[Stimulus]) -> Sequence[Readings]:
        if not isinstance(self._inner, Tracing):
            raise IllusionError(f"{self._label} has no timesteps to plot")
        with blaming(self._label):
            return self._inner.trace(stimuli)

    def perceive(self, stimulus: Stimulus) -> Floats:
        if not isinstance(self._inner, Perceiving):
            raise IllusionError(f"{self._label} reads targets, and not a whole picture")
        with blaming(self._label):
            raw = np.array(self._inner.perceive(stimulus), dtype=np.float32)
        if raw.shape != (shape := (*stimulus.geometry.detailed_labels.shape, 3)):
            raise IllusionError(f"{self._label} gave a picture of shape {raw.shape}, not {shape}")
        if not np.isfinite(raw).all():
            raise IllusionError(f"{self._label} gave a picture that is not all numbers")
        return raw

    def shifts(self, glances: Bytes) -> Floats:
        if not isinstance(self._inner, Glancing):
            raise IllusionError(f"{self._label} does not read by glances")
        with blaming(self._label):
            return self._inner.shifts(glances)

    def _checked(self, reading: object, stimulus: Stimulus) -> Reading:
        if not isinstance(reading, Reading):
            raise IllusionError(f"{self._label} gave a {type(reading).__name__}, not a Reading")
        targets = stimulus.geometry.target_count
        rgb = _shaped(reading.rgb, (targets, 3), self._label, "a reading")
        if reading.latent is None:
            return Reading(rgb)
        shape = (targets, *np.shape(reading.latent)[-1:])
        return Reading(rgb, _shaped(reading.latent, shape, self._label, "a latent"))
