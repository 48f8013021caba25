"""A diffusion model as an observer."""

from collections.abc import Sequence
from dataclasses import replace

from illusionlab.errors import IllusionError
from illusionlab.observers.calibration import Calibration
from illusionlab.observers.diffusion import hub, models
from illusionlab.observers.diffusion.devices import DTYPES, choose_device, default_precision
from illusionlab.observers.diffusion.inversion import timesteps
from illusionlab.observers.diffusion.inverter import Inverter
from illusionlab.observers.diffusion.probe import READOUTS, probe
from illusionlab.observers.protocol import Observer, Profile, Reading, Readings, Viewing
from illusionlab.stimuli.stimulus import Stimulus

CALIBRATION = Calibration(knee=6.2, sideways=0.11, fade=20.0, capped=True)
"""Fitted to people's hue matches; see docs/agreement.md."""


class DiffusionObserver(Observer):
    def __init__(self, viewing: Viewing, overview: bool, accelerate: bool) -> None:
        device = choose_device(viewing.device, viewing.precision)
        precision = viewing.precision or default_precision(device)
        source = hub.locate(viewing.model, half=precision == "fp16")
        model = models.load(source, viewing.prompt, device, DTYPES[precision])
        if viewing.depth >= len(model.alphas):
            raise IllusionError(f"depth must be below {len(model.alphas)}, not {viewing.depth}")
        self._inverter, self._depth = Inverter(model, overview, accelerate), viewing.depth
        self._times = timesteps(viewing.depth, viewing.steps)
        self._readout: str = viewing.readout or "latent"
        record = source.record(viewing.prompt) | {"precision": precision}
        if model.vae:
            record["tiled"] = self._inverter.tiles(model.resolution**2)
        calibration = CALIBRATION
        if viewing.gain is None and source.revision != hub.DEFAULT_REVISION:
            outcome = probe(self._inverter, self._times, record, viewing.readout)
            self._readout, record["probe"] = outcome["readout"], outcome
            calibration = replace(calibration, gain=outcome["scale"])
        record |= {"device": str(device), "readout": self._readout, "overview": overview}
        self.profile = Profile(
            calibration, self._inverter.batch, model.resolution, stepped=True, record=record
        )

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> list[Reading]:
        found = self._inverter.read(stimuli, timesteps(self._depth, steps), [self._readout])
        return [readings[self._readout, self._depth] for readings in found]

    def trace(self, stimuli: Sequence[Stimulus]) -> list[Readings]:
        return self._inverter.read(stimuli, self._times, READOUTS, every_step=True)
