"""Palettes to show without a model: those that ship with the built-in plates, and a run's."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from illusionlab.api.plates import load_plate
from illusionlab.errors import IllusionError
from illusionlab.exports import sharing, words
from illusionlab.exports.card import Card
from illusionlab.exports.exhibit import Exhibit
from illusionlab.files import read_record
from illusionlab.observers.protocol import identity_of
from illusionlab.optimization.results import Result, Score
from illusionlab.optimization.settings import Settings
from illusionlab.optimization.space import Bounds, Space
from illusionlab.optimization.start import find_distilled
from illusionlab.scoring.evaluator import OBJECTIVES
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Free

FOUND = Path(str(files("illusionlab.plates"))) / "found"


def exhibit_of(
    plate: Plate, cards: list[Card], settings: Mapping[str, Any], **more: Any
) -> Exhibit:
    """With a playground, if the cards' observer has a distilled twin that fits the plate."""
    try:
        identity = identity_of(settings) if settings else None
        distilled = find_distilled(_distilled_file(settings), plate, identity)
    except IllusionError:  # A run outlives the file that it started from.
        distilled = None
    settings = sharing.shareable(settings)
    cards = [replace(card, provenance=settings) for card in cards]
    more.setdefault("aim", plate.goal.aim)
    return Exhibit(plate, cards, settings=settings, distilled=distilled, **more)


def _distilled_file(settings: Mapping[str, Any]) -> str:
    names = settings.get("observer", "").removeprefix("distilled:"), settings.get("start", "")
    return next((name for name in names if name.lower().endswith(".npz")), "auto")


def of_result(result: Result) -> Exhibit:
    cards = [
        Card(
            result.plate,
            score.colors,
            score,
            f"Palette {rank}" if result.found else "The closest try",
            best=result.found and rank == 1,
            objection=None if result.found else result.notes[0],
        )
        for rank, score in enumerate(result.palettes, start=1)
    ]
    objective = result.settings.get("objective")
    goal = words.goal(
        result.plate, result.aim, None if objective in OBJECTIVES.values() else objective
    )
    options = dict.fromkeys(["plate_options", "fix", "choose", "tolerance"]) | asdict(Settings())
    return exhibit_of(
        result.plate,
        cards,
        result.settings,
        notes=result.notes,
        aim=result.aim,
        asked=f"{goal} {words.givens(result.plate)}".strip(),
        command=sharing.command(result.settings, options),
    )


def shipped(plate: Plate) -> Exhibit | None:
    """The palettes that were found for a built-in plate. They keep their scores on it alone."""
    if not (path := next((p for p in FOUND.glob("*.json") if p.stem == plate.name), None)):
        return None
    found = read_record(path)
    strong, weak = Score.from_json(found["strong"]), Score.from_json(found["weak"])
    if not snapshot.alike(plate, snapshot.to_json(load_plate(plate.name))):
        free = {n: c for n, c in strong.colors.items() if isinstance(plate.slots.get(n), Free)}
        try:
            card = replace(Card.of(plate, free), caption="The built-in plate's colors")
        except IllusionError:
            return None
        return exhibit_of(plate, [card], {}, notes=["They were not searched for this plate."])
    captions = ("Steadiest", "Less steady") if plate.goal.aim == "steady" else ("Strong", "Weak")
    return exhibit_of(
        plate,
        [Card(plate, strong.colors, strong, captions[0], best=True)],
        found["settings"],
        foil=Card(plate, weak.colors, weak, captions[1], found["settings"]),
        notes=found["notes"],
        command=found["command"],
    )


def unsearched(plate: Plate) -> Exhibit:
    if plate.searched:
        space = Space(plate, Bounds())
        colors = space.decode(np.random.default_rng(1).random((1, space.dimensions))).hexes()
        return exhibit_of(
            plate, [Card(plate, colors, caption="Arbitrary colors, not searched")], {}
        )
    return exhibit_of(plate, [replace(Card.of(plate, {}), caption="As written")], {})


def picture(value: Plate | Result) -> bytes:
    """What a notebook shows for it."""
    if isinstance(value, Result):
        return Card(value.plate, value.best.colors)._repr_png_()
    return (shipped(value) or unsearched(value)).cards[0]._repr_png_()
