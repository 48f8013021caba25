"""A diffusion model as an observer."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from illusionlab.errors import IllusionError
from illusionlab.files import typed
from illusionlab.observers.calibration import Calibration
from illusionlab.observers.diffusion import hub, models
from illusionlab.observers.diffusion.devices import DTYPES, choose_device, default_precision
from illusionlab.observers.diffusion.inversion import timesteps
from illusionlab.observers.diffusion.inverter import READOUTS, Course, Inverter
from illusionlab.observers.diffusion.panels import read_panels
from illusionlab.observers.diffusion.probe import ON_PANELS, probe
from illusionlab.observers.identity import ModelIdentity
from illusionlab.observers.protocol import Observer, Profile, Reading, Readings
from illusionlab.observers.settings import DEPTH, READOUT, STEPS, Inversion, Readout, Viewing
from illusionlab.stimuli.stimulus import Stimulus

CALIBRATION = Calibration(knee=6.2, sideways=0.11, fade=20.0, capped=True)
"""Fitted to people's hue matches; see docs/agreement.md."""


class DiffusionObserver(Observer):
    def __init__(
        self, viewing: Viewing, inversion: Inversion, overview: bool, accelerate: bool
    ) -> None:
        self._depth = depth = inversion.depth or DEPTH
        steps = viewing.steps or min(STEPS, depth)
        if steps > depth:
            raise IllusionError(f"steps must be from 1 to {depth} at this depth, not {steps}")
        device = choose_device(inversion.device, inversion.precision)
        precision = inversion.precision or default_precision(device)
        source = hub.locate(inversion.model, half=precision == "fp16")
        model = models.load(source, inversion.prompt, device, DTYPES[precision])
        if depth >= len(model.alphas):
            raise IllusionError(f"depth must be below {len(model.alphas)}, not {depth}")
        self._inverter, self._times = Inverter(model, accelerate), timesteps(depth, steps)
        self._overview = overview
        self._readout: Readout = inversion.readout or READOUT
        record = source.record(inversion.prompt) | {"precision": precision}
        if model.vae:
            record["tiled"] = self._inverter.batches.tiles(model.resolution**2)
        calibration = CALIBRATION
        if viewing.gain is None and source.revision != hub.DEFAULT_REVISION:
            outcome = probe(self._inverter, self._times, ON_PANELS, record, inversion.readout)
            self._readout, record["probe"] = outcome.readout, asdict(outcome)
            calibration = replace(calibration, gain=outcome.scale)
        record |= {"device": str(device), "readout": self._readout, "overview": overview}
        record |= {"depth": depth, "steps": steps}
        self.profile = Profile(
            calibration,
            batch=self._inverter.batches.size,
            resolution=model.resolution,
            stepped=True,
            record=record,
            steps=steps,
            model=typed(ModelIdentity, record),
            neutral_options=frozenset({"overview", "accelerate"}),
        )

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> list[Reading]:
        course = Course(timesteps(self._depth, steps), (self._readout,))
        found = read_panels(self._inverter, stimuli, course, self._overview)
        return [readings[self._readout, self._depth] for readings in found]

    def trace(self, stimuli: Sequence[Stimulus]) -> list[Readings]:
        course = Course(self._times, READOUTS, every_step=True)
        return read_panels(self._inverter, stimuli, course, self._overview)
