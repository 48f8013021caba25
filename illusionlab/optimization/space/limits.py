"""Fits the default bounds to the colors that a user fixed, and tells when one is in the way."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import reduce

import numpy as np

from illusionlab.color import Floats, delta_e, fit_chroma, from_hex, to_lab, to_lch
from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space.decoding import MOST_CHROMA, taper
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Fixed, Free

_ROOM = 10
"""How far the bounds reach past a fixed color, in Lab, so that a search can go around it."""
_NEAR = 1.5
"""A color this close to a bound, in Lab, has run into it."""


def _lch(color: str) -> Floats:
    return to_lch(to_lab(from_hex(color) / 255))


def default_bounds(plates: Iterable[Plate]) -> Bounds:
    """The usual bounds, widened to take in the plates' fixed colors."""
    return reduce(_widened, plates, Bounds())


def _widened(bounds: Bounds, plate: Plate) -> Bounds:
    targets = {shape.color for panel in plate.panels for shape in panel.shapes if shape.target}
    free_grounds = any(isinstance(s, Free) and n not in targets for n, s in plate.slots.items())
    for name, slot in plate.slots.items():
        if not isinstance(slot, Fixed):
            continue
        lightness, chroma, _ = _lch(slot.color).tolist()
        if chroma + _ROOM > Bounds.max_chroma or chroma > Bounds.max_chroma * taper(lightness) + 1:
            # Any bound above the usual one also ends the taper toward white.
            wanted = min(math.ceil(max(chroma + _ROOM, Bounds.max_chroma + 1)), MOST_CHROMA)
            bounds = replace(bounds, max_chroma=max(bounds.max_chroma, float(wanted)))
        # A dark page under a free logo is no reason to let the logo go near black.
        if name in targets or free_grounds:
            wanted = max(math.floor(lightness - _ROOM), 0)
            bounds = replace(bounds, min_lightness=min(bounds.min_lightness, float(wanted)))
    return bounds


def pressed(plate: Plate, bounds: Bounds, colors: Mapping[str, str]) -> dict[str, list[str]]:
    """For each of the bounds, the free slots of this palette that lie against it."""
    found: dict[str, list[str]] = {"min_lightness": [], "max_chroma": [], "gap": []}
    free = {name: slot for name, slot in plate.slots.items() if isinstance(slot, Free)}
    for name, slot in free.items():
        lightness, chroma, hue = _lch(colors[name]).tolist()
        if not slot.lightness and bounds.min_lightness and lightness < bounds.min_lightness + _NEAR:
            found["min_lightness"].append(name)
        muted = slot == Free() and bounds.max_chroma <= Bounds.max_chroma
        most = bounds.max_chroma * (taper(lightness) if muted else 1)
        possible = fit_chroma(np.array([lightness, MOST_CHROMA, hue]))[1]
        if not slot.chroma and chroma > most - _NEAR and possible > most + _NEAR:
            found["max_chroma"].append(name)
    palette = plate.palette(colors)
    gaps = delta_e(to_lab(plate.shown(palette) / 255), to_lab(plate.inducing(palette) / 255))[0]
    paints = plate.target_paints
    for target, gap in zip(plate.targets, gaps.tolist(), strict=True):
        slots = [name for name in (paints[target], plate.inducers[target]) if name in free]
        if bounds.gap and gap < bounds.gap + _NEAR and slots and slots[0] not in found["gap"]:
            found["gap"].append(slots[0])
    return found
