"""A plate and its distilled observer as plain data, for playground.js to draw and score."""

import base64
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from illusionlab.distilled import PAIRED
from illusionlab.drawing import snapshot
from illusionlab.drawing.raster import rasterize
from illusionlab.drawing.slots import Derived

if TYPE_CHECKING:
    from illusionlab.exports.pages import Exhibit

_DETAIL = 384


def _pack(array: NDArray[Any]) -> str:
    return base64.b64encode(zlib.compress(array.astype("<f4").tobytes())).decode()


def networks(exhibits: Sequence["Exhibit"]) -> dict[str, list[str]]:
    return {
        name: [_pack(layer) for layer in network.layers]
        for exhibit in exhibits
        if exhibit.distilled
        for name, network in exhibit.distilled.networks.items()
    }


def describe(exhibit: "Exhibit") -> dict[str, Any] | None:
    if not (distilled := exhibit.distilled):
        return None
    card = exhibit.cards[0]
    plate, panels = card.plate, []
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
                "network": geometry.fingerprint,
                "targets": [
                    {
                        "name": name,
                        "inducer": plate.inducers[name],
                        "veils": plate.veils[name],
                        "base": base,
                        "washes": washes,
                    }
                    for name, (base, washes) in zip(
                        panel.targets, geometry.raster.stacks, strict=True
                    )
                ],
            }
        )
    return {
        "colors": [[name, color] for name, color in card.colors.items()],
        "derived": [
            [name, snapshot.to_json(slot)]
            for name, slot in plate.slots.items()
            if isinstance(slot, Derived)
        ],
        "goal": vars(plate.goal),
        "calibration": card.provenance.get("calibrated") or distilled.about["calibration"],
        "paired": PAIRED,
        "height": _DETAIL,
        "panels": panels,
    }
