"""An observer with its calibration and a cache, so that no stimulus is read twice."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeAlias

from illusionlab.color import Bytes, Floats
from illusionlab.errors import IllusionError
from illusionlab.files import file_name, read_record, reading, write_record
from illusionlab.observers.calibration import Calibration
from illusionlab.observers.identity import Identity
from illusionlab.observers.protocol import (
    Glancing,
    Observer,
    Perceiving,
    Reading,
    Readings,
    Tracing,
)
from illusionlab.observers.seeing import AnyCalibration, calibration_from_json
from illusionlab.observers.settings import Viewing
from illusionlab.stimuli.raster import Raster
from illusionlab.stimuli.stimulus import Geometry, Stimulus

Progress: TypeAlias = Callable[[int, int], None]
"""Called with how many are done, and how many there are."""


class ForAnother(IllusionError):
    """A calibration that was fitted for another observer."""


class CalibratedObserver:
    def __init__(self, observer: Observer, viewing: Viewing) -> None:
        self._observer, self.name = observer, viewing.observer
        self.profile = profile = observer.profile
        self.steps = viewing.steps or profile.steps
        options = viewing.observer_options
        self.identity = profile.imitates or Identity(
            observer=viewing.observer,
            observer_options={n: options[n] for n in options.keys() - profile.neutral_options},
            revision=str(profile.record.get("revision") or "") or None,
            model=profile.model,
        )
        self.calibration: AnyCalibration = profile.calibration
        if viewing.gain is not None:
            self.calibration = Calibration(viewing.gain)
        elif viewing.calibration:
            self.calibration = self._load_calibration(Path(viewing.calibration))
        self._cache: dict[Hashable, Reading] = {}

    @property
    def estimate(self) -> bool:
        return self.profile.imitates is not None

    @property
    def choices(self) -> dict[str, Any]:
        """What the observer chose or found for itself, as JSON for a record of the settings."""
        return {"steps": self.steps, **self.profile.record, "calibrated": asdict(self.calibration)}

    def read(
        self,
        stimuli: Sequence[Stimulus],
        steps: int | None = None,
        progress: Progress | None = None,
    ) -> list[Reading]:
        steps = steps or self.steps
        keys = [self._key(stimulus, steps) for stimulus in stimuli]
        new = [*{k: s for k, s in zip(keys, stimuli, strict=True) if k not in self._cache}.items()]
        for start in range(0, len(new), self.profile.batch):
            batch = dict(new[start : start + self.profile.batch])
            self._cache |= zip(batch, self._observer.observe([*batch.values()], steps), strict=True)
            if progress:
                progress(start + len(batch), len(new))
        return [self._cache[key] for key in keys]

    def trace(self, stimuli: Sequence[Stimulus]) -> Sequence[Readings]:
        if not isinstance(self._observer, Tracing):
            raise IllusionError(f"{self.name} has no timesteps to plot")
        return self._observer.trace(stimuli)

    def perceive(self, stimulus: Stimulus) -> Floats:
        """The whole picture as seen, in Lab."""
        from illusionlab.observers.perceiving import seen_everywhere

        if not isinstance(self._observer, Perceiving):
            raise IllusionError(f"{self.name} reads targets, and not a whole picture")
        return seen_everywhere(self.calibration, stimulus, self._observer.perceive(stimulus))

    @property
    def reads_glances(self) -> bool:
        return self.profile.model is not None and self.profile.model.reading == "glances"

    def shifts(self, glances: Bytes) -> Floats:
        assert isinstance(self._observer, Glancing)
        return self._observer.shifts(glances)[..., :3]

    def remember(self, stimulus: Stimulus, steps: int, reading: Reading) -> None:
        self._cache[self._key(stimulus, steps)] = reading

    def forget(self) -> None:
        """Empty the cache, whose keys keep pictures in memory."""
        self._cache.clear()

    def raster_of(self, geometry: Geometry) -> Raster:
        """On the pixels that this observer is shown."""
        profile = self.profile
        return geometry.detailed if profile.detailed else geometry.for_model(profile.resolution)

    def _key(self, stimulus: Stimulus, steps: int) -> Hashable:
        # At the observer's own size, since panels that are equal at 32 pixels may differ at 512.
        raster = self.raster_of(geometry := stimulus.geometry)
        # A picture's small copy does not tell it from another, so it is known by its geometry.
        layout = raster.fingerprint if stimulus.original is None else geometry
        return layout, stimulus.colors.tobytes(), stimulus.degrees, steps

    def save_calibration(
        self,
        path: Path,
        calibration: AnyCalibration,
        data: Sequence[str],
        numbers: Sequence[str],
        provenance: dict[str, Any],
    ) -> None:
        """`data` names the sets that it was fitted to, and `numbers` what was fitted."""
        saved = {"calibration": asdict(calibration), "for": self.identity.to_json()}
        write_record(
            path, saved | {"fit": {"data": data, "numbers": numbers}, "provenance": provenance}
        )

    def _load_calibration(self, path: Path) -> AnyCalibration:
        saved = read_record(path)
        if not {"calibration", "for"} <= saved.keys():
            raise IllusionError(f"{path} is not a calibration file")
        with reading(path):
            calibration = calibration_from_json(saved["calibration"])
            identity = Identity.from_json(saved["for"])
        if difference := identity.against(self.identity):
            imitated = f" (which {file_name(self.name)} imitates)" * self.estimate
            raise ForAnother(f"{path} was fitted for {difference}{imitated}")
        return calibration
