"""An exhibit as plain data, for the playground's scripts to draw and judge.

A page is passed around, so only named numbers and words are taken from a run's settings.
"""

import base64
import math
import zlib
from dataclasses import asdict, fields
from typing import Any

from numpy.typing import NDArray

from illusionlab.color import to_hex
from illusionlab.exports.card import Card
from illusionlab.exports.exhibit import Exhibit
from illusionlab.exports.playground_fitting import map_for
from illusionlab.exports.playground_map import SOFTNESS, SPAN, ColorMap
from illusionlab.exports.playground_rules import rules
from illusionlab.exports.playground_twin import Twin
from illusionlab.observers.seeing import calibration_from_json
from illusionlab.optimization.settings import Bounds
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.raster import rasterize
from illusionlab.stimuli.slots import Choice, Derived, Fixed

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
        "rules": [asdict(rule) for rule in rules(plate, Bounds(**bounds))],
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
    panels = []
    for panel, geometry in zip(plate.panels, plate.geometries, strict=True):
        width = round(_DETAIL * panel.width / panel.height)
        raster = rasterize(panel, width, _DETAIL)
        panels.append(
            {
                "width": width,
                "paints": panel.paints,
                "base": _pack(raster.base),
                "photo": raster.pasted and _pack(raster.pasted.packed()),
                "washes": [
                    vars(wash) | {"alpha": _pack(wash.alpha), "width": wash.alpha.shape[1]}
                    for wash in raster.washes
                ],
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
    return {"height": _DETAIL, "panels": panels, "derived": derived}


def _pack(array: NDArray[Any]) -> str:
    return base64.b64encode(zlib.compress(array.astype("<f4").tobytes())).decode()
