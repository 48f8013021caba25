"""`distill`: sample an observer on a plate's panels, and fit a small network to it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import numpy as np

from illusionlab.api.defaults import SAMPLES
from illusionlab.api.keywords import ViewingKeywords, command
from illusionlab.api.plates import PlateLike, load_plate
from illusionlab.api.request import Request
from illusionlab.color import Bytes, Floats
from illusionlab.errors import IllusionError
from illusionlab.experiments.cluster import connect, result_of
from illusionlab.files import PathLike, check_new
from illusionlab.observers.calibrated import CalibratedObserver, Progress
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.identity import Identity
from illusionlab.observers.seeing import AnyCalibration
from illusionlab.optimization.settings import Bounds, Strategy
from illusionlab.optimization.space import Space
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.stimulus import Geometry, Stimulus

MIN_SAMPLES, MAX_SAMPLES = 20, 1_000_000
_TASKS = 50
_Opener: TypeAlias = Callable[[], CalibratedObserver]


@command
def distill(
    plate: PlateLike,
    out: PathLike,
    *,
    samples: int = SAMPLES,
    seed: int = Strategy.seed,
    plate_options: Mapping[str, Any] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[ViewingKeywords],
) -> Distilled:
    """Write an observer that imitates this one on the plate's geometry, in any colors.

    Args:
        plate: As `search` takes it.
        out: The .npz file to write, for `observer=` or `start=`.
        samples: How many panels to read, of each geometry.
        seed: Of the samples and the training.
        plate_options: The options of the plate's generator.
        workers, scheduler: As for `compare`.
        force: Replace a file that is there.
        progress: Called with the panels read and their number.
        settings: Who looks, as for `search`.

    >>> distill("simultaneous-contrast", "rule.npz", observer="surround", samples=20).error.samples
    20
    """
    path, opener = Path(out), Request.of(settings, ViewingKeywords.__annotations__).observer()
    if path.suffix.lower() != ".npz":
        raise IllusionError(f"end the name {path} in .npz")
    check_new(path, force)
    if not MIN_SAMPLES <= samples <= MAX_SAMPLES or seed < 0:
        raise IllusionError(
            f"samples must be from {MIN_SAMPLES} to {MAX_SAMPLES:,}, and seed 0 or more"
        )
    loaded = load_plate(plate, plate_options=plate_options)
    from illusionlab.observers.diffusion import training

    lessons = _lessons(loaded, samples, np.random.default_rng(seed))
    networks, errors = {}, []
    with connect(workers, scheduler) as client:
        about = result_of(client.submit(_about, opener)) if client else _about(opener)
        identity, calibration = about
        for geometry, colors in lessons:
            raw = _sample(opener, geometry, colors, client, progress)
            if (finite := np.isfinite(raw).all(axis=(1, 2))).sum() < MIN_SAMPLES:
                raise IllusionError("too few of the observer's readings are numbers")
            width = training.width_for(len(lessons), colors.shape[1], geometry.target_count)
            network, missed = training.fit(geometry, colors[finite], raw[finite], seed, width)
            networks[geometry.fingerprint] = network
            errors.append(missed)
    error = training.summarize(np.concatenate(errors), samples)
    distilled = Distilled(networks, loaded.name, identity, calibration, error)
    distilled.save(path)
    return distilled


def _lessons(
    plate: Plate, samples: int, random: np.random.Generator
) -> list[tuple[Geometry, Bytes]]:
    """Paints for each geometry: half as a search would try them, and half wholly at random."""
    searched = None
    if plate.searched:
        space = Space(plate, Bounds())
        palettes, feasible = space.attempt(random.random((samples, space.dimensions)))
        searched = palettes.take(np.flatnonzero(feasible).tolist())
    pools: dict[str, tuple[Geometry, list[Bytes]]] = {}
    for panel, geometry in plate.scored:
        none = np.empty((0, len(panel.paints), 3), dtype=np.uint8)
        paints = searched.gather(panel.paints) if searched else none
        pools.setdefault(geometry.fingerprint, (geometry, []))[1].append(paints)
    lessons = []
    for geometry, parts in pools.values():
        likely = random.permutation(np.unique(np.concatenate(parts), axis=0))[: samples // 2]
        wild = random.integers(256, size=(samples - len(likely), *likely.shape[1:]), dtype=np.uint8)
        lessons.append((geometry, random.permutation(np.concatenate([likely, wild]))))
    return lessons


def _about(opener: _Opener) -> tuple[Identity, AnyCalibration]:
    observer = opener()
    return observer.identity, observer.calibration


def _read(
    opener: _Opener, geometry: Geometry, colors: Bytes, progress: Progress | None = None
) -> Floats:
    stimuli = [Stimulus(geometry, paints) for paints in colors]
    return np.array([r.rgb for r in opener().read(stimuli, progress=progress)])


def _sample(
    opener: _Opener, geometry: Geometry, colors: Bytes, client: Any, progress: Progress | None
) -> Floats:
    if not client:
        return _read(opener, geometry, colors, progress)
    parts = np.array_split(colors, min(_TASKS, len(colors)))
    futures = [client.submit(_read, opener, geometry, part, pure=False) for part in parts]
    readings: list[Floats] = []
    for future in futures:
        readings.extend(result_of(future))
        if progress:
            progress(len(readings), len(colors))
    return np.array(readings)
