"""An exhibit as plain data, for the playground's scripts to draw and judge.

A page is passed around, so only named numbers and words are taken from a run's settings.
"""

import base64
import math
import zlib
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from illusionlab.color import linear_light, to_hex
from illusionlab.exports.card import Card
from illusionlab.exports.exhibit import Exhibit
from illusionlab.exports.playground_fitting import map_for
from illusionlab.exports.playground_map import SOFTNESS, SPAN, ColorMap
from illusionlab.exports.playground_rules import rules
from illusionlab.exports.playground_twin import Twin
from illusionlab.exports.smoothing import aligned, smoothed
from illusionlab.observers.seeing import calibration_from_json
from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space.limits import default_bounds
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.raster import rasterize
from illusionlab.stimuli.shapes import Panel
from illusionlab.stimuli.slots import Choice, Derived, Fixed
from illusionlab.stimuli.washes import Wash

_DETAIL = 384
_METRICS = "din99", "ciede2000"


def describe(exhibit: Exhibit) -> dict[str, Any] | None:
    """None if there is nothing to change, or the browser cannot judge as the run did."""
    if not ((goal := _goal(exhibit)) and (fitted := color_map(exhibit))):
        return None
    plate, settings, cards = (
        exhibit.plate,
        exhibit.settings,
        [*exhibit.cards, *exhibit.others.values()],
    )
    card = next((card for card in cards if card.best), cards[0])
    bounds = {f.name: float(settings[f.name]) for f in fields(Bounds) if f.name in settings}
    return {
        "name": plate.name,
        "goal": goal,
        "judges": card.objection is None,
        "contest": card.best,
        "slots": [_slot(card, name) for name in plate.settable],
        "rules": [
            asdict(rule) for rule in rules(plate, replace(default_bounds([plate]), **bounds))
        ],
        "plate": _drawing(plate),
        "map": _map(fitted),
    }


def color_map(exhibit: Exhibit) -> ColorMap | None:
    if not (distilled := exhibit.stand_in()):
        return None
    saved = exhibit.settings.get("calibrated")
    calibration = calibration_from_json(saved) if saved else None
    twin = Twin.of(exhibit.plate, distilled, calibration)
    return map_for(twin, [card.colors for card in exhibit.cards])


def _goal(exhibit: Exhibit) -> dict[str, Any] | None:
    plate, settings = exhibit.plate, exhibit.settings
    metric = settings.get("metric", Criteria.metric)
    if exhibit.objective_options is None or metric not in _METRICS or not plate.searched:
        return None
    if plate.more_goals:  # The browser judges one goal.
        return None
    numbers = dict(exhibit.objective_options)
    numbers["tolerance"] = plate.goal.tolerance
    if not all(map(math.isfinite, numbers.values())):  # JSON has no way to say these.
        return None
    return {
        "aim": exhibit.aim,
        "targets": plate.goal.targets,
        "wish": plate.goal.wish,
        "metric": metric,
        "direction": None if settings.get("either_way") else plate.direction,
        **numbers,
    }


def _slot(card: Card, name: str) -> dict[str, Any]:
    """A user's own colors may depart from the plate's, and the card's must stay within reach."""
    slot, color = card.plate.slots[name], card.colors[name]
    described: dict[str, Any] = {"name": name, "color": color}
    if isinstance(slot, Fixed):
        described["choices"] = [color]
    elif isinstance(slot, Choice):
        described["choices"] = [*dict.fromkeys([*slot.colors, color])]
    return described


def _map(fitted: ColorMap) -> dict[str, Any]:
    checks = zip(fitted.checks, fitted.answers.astype(float).round(2).tolist(), strict=True)
    return {
        "parts": [
            {"mixes": part.mixes.tolist(), "layers": [_pack(layer) for layer in part.layers]}
            for part in fitted.parts
        ],
        "kinds": fitted.kinds,
        "span": SPAN,
        "softness": SOFTNESS,
        "checks": [([to_hex(color) for color in colors], seen) for colors, seen in checks],
    }


def _drawing(plate: Plate) -> dict[str, Any]:
    # A multiple of the scoring grid's, so that stripes come out even.
    rows = len(plate.geometries[0].raster.base)
    panels, height = [], rows * math.ceil(_DETAIL / rows) if rows < _DETAIL else _DETAIL
    for panel, geometry in zip(map(aligned, plate.panels), plate.geometries, strict=True):
        width = round(height * panel.width / panel.height)
        raster = rasterize(panel, width, height)
        panels.append(
            {
                "width": width,
                "paints": panel.paints,
                "base": _pack(raster.base),
                "photo": raster.pasted and _pack(raster.pasted.packed()),
                "washes": [_wash(wash) for wash in raster.washes],
                "edges": _edges(panel, width, height),
                "targets": [
                    {
                        "name": name,
                        "base": panel.paints[base],
                        "washes": [(panel.paints[paint], *how) for paint, *how in washes],
                        "inducer": plate.inducers[name],
                        "veils": plate.veils[name],
                    }
                    for name, (base, washes) in zip(
                        panel.targets, geometry.raster.stacks, strict=True
                    )
                ],
            }
        )
    derived = [(n, snapshot.to_json(s)) for n, s in plate.slots.items() if isinstance(s, Derived)]
    return {"height": height, "panels": panels, "derived": derived}


def _wash(wash: Wash) -> dict[str, Any]:
    """In 256 strengths, which pack small. Its full one, under which a target may lie, is exact."""
    full = wash.alpha.max() or 1
    alpha = np.rint(wash.alpha / full * 255) / 255 * full
    return vars(wash) | {"alpha": _pack(alpha), "width": alpha.shape[1]}


def _edges(panel: Panel, width: int, height: int) -> dict[str, str]:
    """The pixels to smooth, each as a step from the last, and their nine neighbors' shares.

    A neighbor's number is its place in a tile of 3 x 3. With a channel for each number, smoothing
    gives the shares.
    """
    numbers = np.arange(height)[:, None] % 3 * 3 + np.arange(width) % 3
    (rows, columns), mixed = smoothed(panel, 255 * np.eye(9, dtype=np.uint8)[numbers])
    steps = np.diff(rows * width + columns, prepend=0)
    return {"steps": _pack(steps), "shares": _pack(linear_light(mixed))}


def _pack(array: NDArray[Any]) -> str:
    return base64.b64encode(zlib.compress(array.astype("<f4").tobytes())).decode()
