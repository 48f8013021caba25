"""An exhibit as plain data, for the playground's scripts to draw and judge.

A page is passed around, so only named numbers and words are taken from a run's settings.
"""

import base64
import math
import zlib
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

from numpy.typing import NDArray

from illusionlab.exports.card import Card
from illusionlab.exports.exhibit import Exhibit
from illusionlab.exports.playground_rules import rules
from illusionlab.observers.calibration import Calibration
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.panel_networks import PAIRED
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
    if not (exhibit.distilled and (goal := _goal(exhibit))):
        return None
    plate, settings, card = exhibit.plate, exhibit.settings, exhibit.cards[0]
    bounds = {f.name: float(settings[f.name]) for f in fields(Bounds) if f.name in settings}
    return {
        "name": plate.name,
        "goal": goal,
        "judges": card.objection is None,
        "contest": card.best,
        "slots": [_slot(card, name) for name in plate.settable],
        "rules": [asdict(rule) for rule in rules(plate, Bounds(**bounds))],
        "plate": _drawing(plate),
        "observer": _observer(exhibit, exhibit.distilled),
    }


def networks(exhibits: Sequence[Exhibit]) -> dict[str, list[str]]:
    """Once for the page, since plates share them."""
    return {
        name: [_pack(layer) for layer in network.layers]
        for exhibit in exhibits
        if exhibit.distilled and _goal(exhibit)
        for name, network in exhibit.distilled.networks.items()
    }


def _goal(exhibit: Exhibit) -> dict[str, Any] | None:
    plate, settings = exhibit.plate, exhibit.settings
    metric = settings.get("metric", Criteria.metric)
    if exhibit.objective_options is None or metric not in _METRICS or not plate.searched:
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


def _observer(exhibit: Exhibit, distilled: Distilled) -> dict[str, Any]:
    calibration = exhibit.settings.get("calibrated") or asdict(distilled.calibration)
    return {
        "networks": [geometry.fingerprint for _, geometry in exhibit.plate.scored],
        "paired": PAIRED,
        "calibration": asdict(Calibration(**calibration)),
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
