"""A page that shows a run's palettes and their controls to a person, and takes color matches."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.ndimage import distance_transform_edt

from illusionlab.experiments.people.controls import Shown
from illusionlab.exports.card import Card
from illusionlab.exports.pages import page
from illusionlab.exports.png import draw, encode, mask_levels
from illusionlab.exports.svg import data_uri, svg
from illusionlab.files import FORMAT
from illusionlab.optimization.results import Result
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Choice
from illusionlab.stimuli.thumbnails import with_thumbnails

GRAY = "#777777"
"""Halfway up in lightness."""
_MAX_CELL = 8000
"""Characters. Every row holds its plate, so a larger one stays in the page."""
_KEY_HEIGHT, _RING = 192, 14
"""In pixels."""


def _digest(letter: str, text: str) -> str:
    """The letter keeps a spreadsheet from taking it for a number."""
    return letter + hashlib.sha256(text.encode()).hexdigest()[:12]


def _packed(plate: Plate) -> str:
    slots = {n: Choice(s.colors) if isinstance(s, Choice) else s for n, s in plate.slots.items()}
    return snapshot.pack(with_thumbnails(replace(plate, scene=None, slots=slots)))


def _keys(card: Card) -> Iterator[str]:
    """For each judged target, the picture in dark grays with that target in white."""
    targets = card.plate.judged
    pixels, mask = draw(card.artwork(), height=_KEY_HEIGHT, targets=targets)
    dimmed = 30 + pixels.mean(axis=2) / 3
    for level in mask_levels(targets).values():
        own = mask == level
        # A small target would be lost in a small key, so it gets a ring.
        if 0 < own.sum() < _RING**2:
            distance = distance_transform_edt(~own)
            own |= (distance > _RING) & (distance < 1.35 * _RING)
        yield data_uri(encode(np.where(own, 255, dimmed).astype(np.uint8)))


def _goals(result: Result) -> dict[str, tuple[str, ...]]:
    """Each goal's targets, by its aim and, of several, its number."""
    if not result.plate.more_goals:
        return {result.aim: result.plate.judged}
    return {f"{goal.aim}-{n}": goal.targets for n, goal in enumerate(result.plate.goals, start=1)}


def study_page(result: Result, controls: Sequence[Shown]) -> str:
    """With a control for each of the result's palettes."""
    plate, goals = result.plate, _goals(result)
    finds = [Shown(plate, score) for score in result.palettes]
    packed = [_packed(plate), _packed(controls[0].plate)]
    ids = [_digest("p", text) for text in packed]
    kinds = "found" if result.found else "closest-try", "control"
    cards, items = list[Card](), list[dict[str, Any]]()
    for pair, both in enumerate(zip(finds, controls, strict=True), start=1):
        for kind, plate_id, shown in zip(kinds, ids, both, strict=True):
            for key, target in enumerate(plate.judged):
                own = [name for name, targets in goals.items() if target in targets]
                row = {
                    "pair": pair,
                    "kind": kind,
                    "goal": " ".join(own),
                    "target": target,
                    "predicted": round(shown.predicted(goals[own[0]]), 2) + 0,
                    "test": shown.score.targets[target].shown,
                    "surround": shown.score.targets[target].inducing,
                    "gray": GRAY,
                    "palette": " ".join(shown.score.colors[n] for n in shown.plate.settable),
                    "plate_id": plate_id,
                }
                items.append({"picture": len(cards), "key": key, "row": row})
            cards.append(Card(shown.plate, shown.score.colors))
    study = {
        "format": FORMAT,
        "id": _digest("s", json.dumps(items)),
        "plate": plate.name,
        "provenance": result.record.provenance(result.plate).to_json(),
        "degrees": plate.width_in_degrees,
        "aspect": cards[0].artwork().aspect,
        "rows": plate.geometries[0].raster.base.shape[0],
        "plates": dict(zip(ids, packed, strict=True)),
        "maxCell": _MAX_CELL,
        "items": items,
        "pictures": [svg(card.artwork(), "A plate", detail=864) for card in cards],
        "keys": [[*_keys(card)] for card in cards[:2]],
    }
    return page("study.html", title="Match the color", study=study, gray=GRAY)
