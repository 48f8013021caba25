"""Tries a model on a few fixed panels, to learn which read-out to take and how to scale it."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from huggingface_hub.utils.tqdm import tqdm

from illusionlab.color import from_hex, to_lab
from illusionlab.errors import IllusionError
from illusionlab.observers.diffusion import cache
from illusionlab.observers.diffusion.inverter import Inverter, all_finite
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
DEFAULT_SHIFT = 33.5
"""The default model's RMS shift in Lab on these panels, at the default settings."""
MOSTLY = 0.75
READOUTS = "latent", "x0"


def measure(inverter: Inverter, times: Sequence[int]) -> dict[str, dict[str, float]]:
    """For each read-out, the share of patches that move away from their grounds, and how far."""
    colors = np.array([[from_hex(ground), from_hex(patch)] for patch, ground in PANELS])
    ground, patch = to_lab(colors / 255).transpose(1, 0, 2)
    stimuli, readings = [Stimulus(square_panel(), pair) for pair in colors], []
    with tqdm(total=len(stimuli), desc="Probing", unit="panel", leave=False) as bar:
        for start in range(0, len(stimuli), inverter.batch):
            readings += inverter.read(stimuli[start : start + inverter.batch], times, READOUTS)
            bar.update(len(readings) - start)
    if not all(map(all_finite, readings)):
        raise inverter.model.not_a_number()
    outcome = {}
    for readout in READOUTS:
        shift = to_lab(np.array([found[readout, times[-1]].rgb[0] for found in readings])) - patch
        outcome[readout] = {
            "away": float(((shift * (patch - ground)).sum(axis=1) > 0).mean()),
            # Two digits, so that machines whose last digits differ arrive at the same gain.
            "shift": float(f"{np.sqrt((shift**2).sum(axis=1).mean()):.2g}"),
        }
    return outcome


def probe(
    inverter: Inverter, times: Sequence[int], identity: Mapping[str, Any], readout: str | None
) -> dict[str, Any]:
    """The measurements, the `readout` to take unless one is given, and its `scale`."""
    subject = identity, times, PANELS
    if not (outcome := cache.recall("probes", subject)):
        logging.getLogger(__name__).warning(
            "probing %s on %d panels, once for these settings", identity["model"], len(PANELS)
        )
        outcome = measure(inverter, times)
        cache.remember("probes", subject, outcome)
    chosen = readout or max(READOUTS, key=lambda name: outcome[name]["away"])
    if not (readout or outcome[chosen]["away"] >= MOSTLY) or not outcome[chosen]["shift"] > 1e-3:
        shares = " and ".join(f"{name} {outcome[name]['away']:.0%}" for name in READOUTS)
        raise IllusionError(
            f"neither read-out of {identity['model']} moves patches away from their grounds, as "
            f"people see them ({shares} of {len(PANELS)} panels); give --gain to use it anyway"
        )
    return {**outcome, "readout": chosen, "scale": DEFAULT_SHIFT / outcome[chosen]["shift"]}
