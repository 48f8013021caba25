"""An observer with its calibration and a cache, so that no stimulus is read twice."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from illusionlab.calibration import Calibration
from illusionlab.drawing.stimulus import Stimulus
from illusionlab.errors import IllusionError
from illusionlab.files import read_record, write_record
from illusionlab.guards import GuardedObserver
from illusionlab.observer import Reading, Viewing, differences, identity_of
from illusionlab.registry import Registry


class Viewer:
    def __init__(self, observer: GuardedObserver, viewing: Viewing) -> None:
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
    def open(cls, viewing: Viewing, registry: Registry | None = None) -> "Viewer":
        return cls((registry or Registry()).observer(viewing), viewing)

    def read(self, stimuli: Sequence[Stimulus], steps: int | None = None) -> list[Reading]:
        steps = steps or self.viewing.steps
        new = [*{s.key: s for s in stimuli if (*s.key, steps) not in self._cache}.values()]
        for start in range(0, len(new), self.profile.batch):
            batch = new[start : start + self.profile.batch]
            for stimulus, reading in zip(batch, self.observer.observe(batch, steps), strict=True):
                self.remember(stimulus, steps, reading)
        return [self._cache[(*stimulus.key, steps)] for stimulus in stimuli]

    def remember(self, stimulus: Stimulus, steps: int, reading: Reading) -> None:
        self._cache[(*stimulus.key, steps)] = reading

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
