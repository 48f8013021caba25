"""Tries a model on a few fixed panels, to learn which read-out to take and how to scale it."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from huggingface_hub.utils.tqdm import tqdm

from illusionlab.color import Floats, from_hex, to_lab
from illusionlab.errors import IllusionError
from illusionlab.observers.diffusion import cache
from illusionlab.observers.diffusion.glances import invert_glances
from illusionlab.observers.diffusion.inverter import READOUTS, Course, Inverter, Shifts, finite
from illusionlab.observers.diffusion.panels import read_panels
from illusionlab.observers.settings import Readout
from illusionlab.stimuli.stimulus import Stimulus, square_panel

PANELS = (
    ("#808080", "#333333"),
    ("#808080", "#cccccc"),
    ("#808080", "#2040c0"),
    ("#808080", "#e0d040"),
    ("#c08050", "#70b0e0"),
    ("#60a070", "#b04060"),
    ("#7070c0", "#40a040"),
    ("#b070a0", "#403020"),
)
"""Patch and ground."""
MOSTLY = 0.75


@dataclass(frozen=True)
class Yardstick:
    """How one reading is probed."""

    read: Callable[[Inverter, Sequence[Stimulus], Course], list[Shifts]]
    """Each panel's patch as it is read out, in sRGB."""
    space: Callable[[Floats], Floats]
    """From sRGB to where the reading's calibration scales a shift."""
    shift: float
    """The default model's RMS shift there, at the default settings."""


def _whole(inverter: Inverter, stimuli: Sequence[Stimulus], course: Course) -> list[Shifts]:
    found = read_panels(inverter, stimuli, course)
    return [{key: reading.rgb[0] for key, reading in each.items()} for each in found]


def _glanced(inverter: Inverter, stimuli: Sequence[Stimulus], course: Course) -> list[Shifts]:
    drawn = [stimulus.draw() for stimulus in stimuli]
    found = invert_glances(inverter, np.stack([pixels for pixels, _ in drawn]), course)
    return [
        {key: (pixels / 255 + shift[..., :3])[patch].mean(axis=0) for key, shift in each.items()}
        for (pixels, (patch,)), each in zip(drawn, found, strict=True)
    ]


ON_PANELS = Yardstick(_whole, to_lab, 33.5)
ON_GLANCES = Yardstick(_glanced, lambda rgb: 100 * rgb, 10.0)


@dataclass(frozen=True)
class Lean:
    """What one read-out does to the patches."""

    away: float
    """The share that move away from their grounds."""
    shift: float
    """How far they move, as an RMS."""


@dataclass(frozen=True)
class Leans:
    latent: Lean
    x0: Lean

    def of(self, readout: Readout) -> Lean:
        return self.latent if readout == "latent" else self.x0


@dataclass(frozen=True)
class Outcome(Leans):
    readout: Readout
    """The one to take."""
    scale: float
    """What makes its shifts as large as the default model's."""


def measure(inverter: Inverter, times: tuple[int, ...], yardstick: Yardstick) -> Leans:
    colors = np.array([[from_hex(ground), from_hex(patch)] for patch, ground in PANELS])
    ground, patch = yardstick.space(colors / 255).transpose(1, 0, 2)
    stimuli, size = [Stimulus(square_panel(), pair) for pair in colors], inverter.batches.size
    found: list[Shifts] = []
    with tqdm(total=len(stimuli), desc="Probing", unit="panel", leave=False) as bar:
        for start in range(0, len(stimuli), size):
            batch = stimuli[start : start + size]
            found += yardstick.read(inverter, batch, Course(times, READOUTS))
            bar.update(len(batch))
    if not all(map(finite, found)):
        raise inverter.model.not_a_number()

    def lean(readout: Readout) -> Lean:
        shift = yardstick.space(np.array([each[readout, times[-1]] for each in found])) - patch
        away = ((shift * (patch - ground)).sum(axis=1) > 0).mean()
        # Two digits, so that machines whose last digits differ arrive at the same gain.
        return Lean(float(away), float(f"{np.sqrt((shift**2).sum(axis=1).mean()):.2g}"))

    return Leans(lean("latent"), lean("x0"))


def probe(
    inverter: Inverter,
    times: tuple[int, ...],
    yardstick: Yardstick,
    model: Mapping[str, Any],
    readout: Readout | None,
) -> Outcome:
    """`model` is all that the measurements are cached by. A given `readout` is taken as it is."""
    subject = model, times, PANELS
    if not (leans := cache.recall("probes", subject, Leans)):
        logging.getLogger(__name__).warning(
            "probing %s on %d panels, once for these settings", model["model"], len(PANELS)
        )
        leans = measure(inverter, times, yardstick)
        cache.remember("probes", subject, leans)
    chosen = readout or max(READOUTS, key=lambda name: leans.of(name).away)
    lean = leans.of(chosen)
    if not (readout or lean.away >= MOSTLY) or not lean.shift > 1e-3:
        shares = " and ".join(f"{name} {leans.of(name).away:.0%}" for name in READOUTS)
        raise IllusionError(
            f"neither read-out of {model['model']} moves patches away from their grounds, as "
            f"people see them ({shares} of {len(PANELS)} panels); give --gain to use it anyway"
        )
    return Outcome(leans.latent, leans.x0, chosen, yardstick.shift / lean.shift)
