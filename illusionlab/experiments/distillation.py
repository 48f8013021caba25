"""Samples an observer, here or on Dask, and fits the networks that imitate it."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from illusionlab.color import Bytes, Floats
from illusionlab.errors import IllusionError
from illusionlab.experiments import lessons
from illusionlab.experiments.cluster import result_of
from illusionlab.observers.calibrated import CalibratedObserver, Progress
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.eye import Eye
from illusionlab.observers.identity import Identity
from illusionlab.observers.seeing import AnyCalibration
from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space import Space
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.stimulus import Stimulus

MIN_SAMPLES, MAX_SAMPLES = 20, 1_000_000
_TASKS = 50
Opener: TypeAlias = Callable[[], CalibratedObserver]


@dataclass(frozen=True)
class Teacher:
    """The observer to imitate. With a Dask client, only the workers open it."""

    opener: Opener
    client: Any
    identity: Identity
    calibration: AnyCalibration
    reads_glances: bool

    @classmethod
    def open(cls, opener: Opener, client: Any) -> "Teacher":
        about = result_of(client.submit(_about, opener)) if client else _about(opener)
        return cls(opener, client, *about)

    def shifts(self, glances: Bytes) -> Floats:
        if not self.client:
            return _shifts(self.opener, glances)
        parts = np.array_split(glances, min(len(self.client.nthreads()) or 1, len(glances)))
        futures = [self.client.submit(_shifts, self.opener, part, pure=False) for part in parts]
        return np.concatenate([result_of(future) for future in futures])

    def readings(self, like: Stimulus, colors: Bytes, progress: Progress) -> Floats:
        """Of one panel, in each of these sets of paints."""
        if not self.client:
            return _read(self.opener, like, colors, progress)
        parts = np.array_split(colors, min(_TASKS, len(colors)))
        futures = [self.client.submit(_read, self.opener, like, part, pure=False) for part in parts]
        readings: list[Floats] = []
        for future in futures:
            readings.extend(result_of(future))
            progress(len(readings), len(colors))
        return np.array(readings)


def _about(opener: Opener) -> tuple[Identity, AnyCalibration, bool]:
    observer = opener()
    return observer.identity, observer.calibration, observer.reads_glances


def _shifts(opener: Opener, glances: Bytes) -> Floats:
    return opener().shifts(glances)


def _read(
    opener: Opener, like: Stimulus, colors: Bytes, progress: Progress | None = None
) -> Floats:
    stimuli = [Stimulus(like.geometry, paints, like.degrees) for paints in colors]
    return np.array([reading.rgb for reading in opener().read(stimuli, progress=progress)])


def of_glances(
    teacher: Teacher, count: int, seed: int, work: Path, progress: Progress
) -> Distilled:
    """The lessons and the training's state stay in `work`, so that the same call resumes."""
    from illusionlab.observers.diffusion.glance_training import train

    identity = json.dumps(teacher.identity.to_json(), sort_keys=True)
    glances, shifts = lessons.label(
        teacher.shifts, work, count, progress, identity=identity, seed=seed
    )
    network, error = train(glances, shifts, seed, progress, work)
    return Distilled(
        identity=teacher.identity, calibration=teacher.calibration, error=error, glances=network
    )


def clear(work: Path) -> None:
    """Removes the lessons, and their folder unless it holds something else."""
    for path in work.glob("lessons-*.npz"):
        path.unlink()
    with suppress(OSError):
        work.rmdir()


def of_panels(
    teacher: Teacher, plate: Plate, count: int, seed: int, progress: Progress
) -> Distilled:
    from illusionlab.observers.diffusion import training

    if isinstance(teacher.calibration, Eye):
        raise IllusionError("this observer is an imitation already; distill the model itself")
    panels, networks, errors = _panels(plate, count, np.random.default_rng(seed)), {}, []
    for panel in panels:
        geometry, colors = panel.geometry, panel.colors
        raw = teacher.readings(panel, colors, progress)
        if (finite := np.isfinite(raw).all(axis=(1, 2))).sum() < MIN_SAMPLES:
            raise IllusionError("too few of the observer's readings are numbers")
        width = training.width_for(len(panels), colors.shape[1], geometry.target_count)
        network, missed = training.fit(geometry, colors[finite], raw[finite], seed, width)
        networks[geometry.fingerprint] = network
        errors.append(missed)
    return Distilled(
        identity=teacher.identity,
        calibration=teacher.calibration,
        error=training.summarize(np.concatenate(errors), count),
        networks=networks,
        plate=plate.name,
    )


def _panels(plate: Plate, count: int, random: np.random.Generator) -> list[Stimulus]:
    """Each geometry in `count` sets of paints: half as a search would try them, half at random."""
    searched = plate.palette({}) if not plate.searched else None
    if searched is None:
        space = Space(plate, Bounds())
        palettes, feasible = space.attempt(random.random((count, space.dimensions)))
        searched = palettes.take(np.flatnonzero(feasible).tolist())
    alike: dict[str, list[Stimulus]] = {}
    for panel in plate.painted(searched):
        alike.setdefault(panel.geometry.fingerprint, []).append(panel)
    panels = []
    for group in alike.values():
        paints = np.unique(np.concatenate([panel.colors for panel in group]), axis=0)
        likely = random.permutation(paints)[: count // 2]
        wild = random.integers(256, size=(count - len(likely), *likely.shape[1:]), dtype=np.uint8)
        panels.append(replace(group[0], colors=random.permutation(np.concatenate([likely, wild]))))
    return panels
