"""The default model with its readings kept under runs/, so that a second run needs no inversion."""

import hashlib
from pathlib import Path

import numpy as np

from illusionlab.observers.diffusion.observer import open_observer
from illusionlab.observers.glancing import read_glancing
from illusionlab.observers.protocol import Observer, Reading
from illusionlab.observers.settings import Inversion, Viewing

FOLDER = Path(__file__).parents[1] / "runs" / "agreement"
AT_ONCE = 16


class Kept(Observer):
    """Glances are kept by their pixels, so a change to the eye never meets a stale reading."""

    def __init__(self, reading="glances", precision=None):
        self._model = open_observer(Viewing(), Inversion(reading=reading, precision=precision))
        self.profile = self._model.profile
        settings = repr((self.profile.model, self.profile.record["precision"]))
        self._folder = FOLDER / _digest(settings.encode())
        self._folder.mkdir(parents=True, exist_ok=True)

    def observe(self, stimuli, steps):
        if self.profile.detailed:
            return read_glancing(self._shifts, stimuli)
        keys = [b"".join(map(np.ndarray.tobytes, stimulus.draw())) for stimulus in stimuli]
        found = self._kept(keys, stimuli, lambda s: [r.rgb for r in self._model.observe(s, steps)])
        return [Reading(rgb) for rgb in found]

    def read(self, stimuli):
        return self.observe(stimuli, self.profile.steps)

    def _shifts(self, glances):
        keys = [glance.tobytes() for glance in glances]
        return np.array(self._kept(keys, glances, lambda some: self._model.shifts(np.array(some))))

    def _kept(self, keys, inputs, compute):
        paths = [self._folder / f"{_digest(key)}.npy" for key in keys]
        new = [
            *{path: x for path, x in zip(paths, inputs, strict=True) if not path.exists()}.items()
        ]
        for start in range(0, len(new), AT_ONCE):
            batch = dict(new[start : start + AT_ONCE])
            for path, found in zip(batch, compute([*batch.values()]), strict=True):
                np.save(path, found)
        return [np.load(path) for path in paths]


def _digest(data):
    return hashlib.sha256(data).hexdigest()[:24]
