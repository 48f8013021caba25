"""A diffusion model as an observer, by glances or by whole panels."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial

import numpy as np

from illusionlab.color import Bytes, Floats
from illusionlab.errors import IllusionError
from illusionlab.files import typed
from illusionlab.observers.calibration import Calibration
from illusionlab.observers.diffusion import hub, models
from illusionlab.observers.diffusion.choosing import choose_reading
from illusionlab.observers.diffusion.devices import DTYPES, choose_device, default_precision
from illusionlab.observers.diffusion.glances import glance_times, invert_glances
from illusionlab.observers.diffusion.inversion import timesteps
from illusionlab.observers.diffusion.inverter import READOUTS, Course, Inverter
from illusionlab.observers.diffusion.panels import read_panels
from illusionlab.observers.diffusion.probe import ON_GLANCES, ON_PANELS, probe
from illusionlab.observers.eye import Eye
from illusionlab.observers.glances import SIDES
from illusionlab.observers.glancing import read_glancing, shift_everywhere
from illusionlab.observers.identity import ModelIdentity
from illusionlab.observers.protocol import Observer, Profile, Reading, Readings
from illusionlab.observers.settings import (
    DEPTH,
    GLANCE_STEPS,
    READOUT,
    STEPS,
    Inversion,
    Readout,
    Viewing,
)
from illusionlab.stimuli.stimulus import Stimulus

CALIBRATION = Calibration(knee=6.2, sideways=0.11, fade=20.0, capped=True)
"""Of the reading by panels. Fitted to people's hue matches; see docs/agreement.md."""


class PanelObserver(Observer):
    def __init__(self, inverter: Inverter, depth: int, readout: Readout, profile: Profile) -> None:
        self._inverter, self._depth, self._readout = inverter, depth, readout
        self.profile, self._overview = profile, bool(profile.record["overview"])

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> list[Reading]:
        course = Course(timesteps(self._depth, steps), (self._readout,))
        found = read_panels(self._inverter, stimuli, course, self._overview)
        return [readings[self._readout, self._depth] for readings in found]

    def trace(self, stimuli: Sequence[Stimulus]) -> list[Readings]:
        course = Course(timesteps(self._depth, self.profile.steps), READOUTS, every_step=True)
        return read_panels(self._inverter, stimuli, course, self._overview)


class GlanceObserver(Observer):
    def __init__(self, inverter: Inverter, depth: int, readout: Readout, profile: Profile) -> None:
        self._inverter, self._depth, self._readout = inverter, depth, readout
        self.profile = profile

    def shifts(self, glances: Bytes, steps: int | None = None) -> Floats:
        """A `GlanceModel`. These are the model's own shifts, before `Eye.scale`."""
        course = Course(glance_times(self._depth, steps or self.profile.steps), (self._readout,))
        found = invert_glances(self._inverter, glances, course)
        return np.array([shifts[self._readout, self._depth] for shifts in found])

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> list[Reading]:
        return read_glancing(partial(self.shifts, steps=steps), stimuli)

    def perceive(self, stimulus: Stimulus) -> Floats:
        return np.asarray(stimulus.in_detail() / 255 + shift_everywhere(self.shifts, stimulus))

    def trace(self, stimuli: Sequence[Stimulus]) -> list[Readings]:
        """Of whole panels, since two steps would draw no curve."""
        course = Course(timesteps(self._depth, min(STEPS, self._depth)), READOUTS, every_step=True)
        return read_panels(self._inverter, stimuli, course)


def open_observer(
    viewing: Viewing, inversion: Inversion, overview: bool | None = None, accelerate: bool = False
) -> PanelObserver | GlanceObserver:
    reading, depth = choose_reading(viewing, inversion, overview), inversion.depth or DEPTH
    glancing = reading == "glances"
    steps = _choose_steps(viewing.steps, depth, glancing)
    device = choose_device(inversion.device, inversion.precision)
    precision = inversion.precision or default_precision(device)
    source = hub.locate(inversion.model, half=precision == "fp16")
    model = models.load(source, inversion.prompt, device, DTYPES[precision])
    if depth >= len(model.alphas):
        raise IllusionError(f"depth must be below {len(model.alphas)}, not {depth}")
    inverter = Inverter(model, accelerate)
    record = source.record(inversion.prompt) | {"precision": precision}
    if model.vae:
        record["tiled"] = inverter.batches.tiles(model.resolution**2)

    readout, scale = inversion.readout or READOUT, 1.0
    usual = not glancing or (depth, steps, readout) == (DEPTH, GLANCE_STEPS, READOUT)
    if viewing.gain is None and not (usual and source.revision == hub.DEFAULT_REVISION):
        yardstick = ON_GLANCES if glancing else ON_PANELS
        times = glance_times(depth, steps) if glancing else timesteps(depth, steps)
        outcome = probe(inverter, times, yardstick, record, inversion.readout)
        readout, scale, record["probe"] = outcome.readout, outcome.scale, asdict(outcome)

    record |= {"device": str(device), "reading": reading, "readout": readout}
    record |= {"overview": None if glancing else overview is not False}
    record |= {"depth": depth, "steps": steps}
    profile = Profile(
        Eye(scale=scale) if glancing else replace(CALIBRATION, gain=scale),
        batch=_stimuli_at_once(inverter, glancing),
        resolution=model.resolution,
        stepped=True,
        record=record,
        steps=steps,
        model=typed(ModelIdentity, record),
        detailed=glancing,
        ignores=frozenset() if glancing else frozenset({"degrees"}),
        neutral_options=frozenset({"overview", "accelerate"}),
    )
    return (GlanceObserver if glancing else PanelObserver)(inverter, depth, readout, profile)


def _stimuli_at_once(inverter: Inverter, glancing: bool) -> int:
    """The fewest that fill the device, so that a search learns from each before it asks again."""
    images = inverter.batches.size
    # On the CPU a core left idle costs time, so each is sure of a glance.
    if glancing and inverter.model.device.type != "cpu":
        return max(1, images // len(SIDES))
    return images


def _choose_steps(asked: int | None, depth: int, glancing: bool) -> int:
    # A glance reaches its first timestep without the network.
    usual, most = (GLANCE_STEPS, depth - 1) if glancing else (STEPS, depth)
    if not most:
        raise IllusionError("depth must be 2 or more for glances")
    if asked and asked > most:
        raise IllusionError(f"steps must be from 1 to {most} at this depth, not {asked}")
    return asked or min(usual, most)
