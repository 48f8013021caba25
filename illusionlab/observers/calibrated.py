"""An observer with its calibration and a cache, so that no stimulus is read twice."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from illusionlab.errors import IllusionError
from illusionlab.extensions.contracts import CheckedObserver
from illusionlab.extensions.registry import Registry
from illusionlab.files import read_record, write_record
from illusionlab.observers.calibration import Calibration
from illusionlab.observers.protocol import Reading, Viewing, differences, identity_of
from illusionlab.stimuli.stimulus import Stimulus

Progress = Callable[[int, int], None]
"""Called with how many are done, and how many there are."""


class CalibratedObserver:
    def __init__(self, observer: CheckedObserver, viewing: Viewing) -> None:
        self.observer, self.viewing, self.profile = observer, viewing, observer.profile
        self.record: dict[str, Any] = asdict(viewing) | dict(self.profile.record)
        """The settings, with what the observer chose filled in."""
        self.identity = identity_of(self.record)
        self.calibration = self.profile.calibration
        if viewing.gain is not None:
            self.calibration = Calibration(viewing.gain)
        elif viewing.calibration:
            self.calibration = self._load_calibration(Path(viewing.calibration))
        self.record["calibrated"] = asdict(self.calibration)
        self._cache: dict[tuple[str, bytes, int], Reading] = {}

    @classmethod
    def open(cls, viewing: Viewing, registry: Registry | None = None) -> "CalibratedObserver":
        return cls((registry or Registry()).observer(viewing), viewing)

    def read(
        self,
        stimuli: Sequence[Stimulus],
        steps: int | None = None,
        progress: Progress | None = None,
    ) -> list[Reading]:
        steps = steps or self.viewing.steps
        keys = [self._key(stimulus, steps) for stimulus in stimuli]
        new = [*{k: s for k, s in zip(keys, stimuli, strict=True) if k not in self._cache}.items()]
        for start in range(0, len(new), self.profile.batch):
            batch = dict(new[start : start + self.profile.batch])
            self._cache |= zip(batch, self.observer.observe([*batch.values()], steps), strict=True)
            if progress:
                progress(start + len(batch), len(new))
        return [self._cache[key] for key in keys]

    def remember(self, stimulus: Stimulus, steps: int, reading: Reading) -> None:
        self._cache[self._key(stimulus, steps)] = reading

    def _key(self, stimulus: Stimulus, steps: int) -> tuple[str, bytes, int]:
        # At the observer's own size, since panels that are equal at 32 pixels may differ at 512.
        raster = stimulus.geometry.at(self.profile.resolution / 32)
        return raster.fingerprint, stimulus.colors.tobytes(), steps

    def save_calibration(self, path: Path, calibration: Calibration, fit: dict[str, Any]) -> None:
        write_record(path, {"calibration": asdict(calibration), "for": self.identity, "fit": fit})

    def _load_calibration(self, path: Path) -> Calibration:
        saved = read_record(path)
        try:
            calibration, identity = Calibration(**saved["calibration"]), dict(saved["for"])
        except (KeyError, TypeError, ValueError):
            raise IllusionError(f"{path} is not a calibration file") from None
        if difference := differences(identity, self.identity):
            raise IllusionError(f"{path} was fitted for {difference}")
        return calibration
