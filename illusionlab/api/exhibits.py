"""Palettes to show without a model: those that ship with the built-in plates, and a run's."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from illusionlab.api.keywords import Papers
from illusionlab.api.plates import PlateLike, load_plate
from illusionlab.api.request import Request
from illusionlab.errors import IllusionError
from illusionlab.exports import sharing, words
from illusionlab.exports.card import Card
from illusionlab.exports.exhibit import Exhibit
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.extensions.registry import Registry
from illusionlab.files import read_record, typed
from illusionlab.observers.distilled import Distilled
from illusionlab.optimization.folder import RUN, RunFolder
from illusionlab.optimization.records import SearchRecord
from illusionlab.optimization.results import Result
from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space import Space
from illusionlab.optimization.verdict import Standard
from illusionlab.scoring.scores import Score
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.goal import Aim
from illusionlab.stimuli.palettes import Palette
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Choice, Free

FOUND = Path(str(files("illusionlab.plates"))) / "found"


@dataclass(frozen=True)
class _Shipped:
    """A file in plates/found, beside its `settings`."""

    command: str
    notes: tuple[str, ...]
    found: bool
    palettes: tuple[Score, ...]
    weak: Score


def as_result(source: PlateLike | Result) -> Result | None:
    is_run = isinstance(source, str | Path) and (Path(source) / RUN).is_file()
    return presentable(source) if is_run or isinstance(source, Result) else None


def of_source(
    source: PlateLike | Result,
    colors: Palette,
    options: Mapping[str, Any] | None = None,
    papers: Papers | None = None,
    rank: int = 1,
) -> Exhibit:
    """A plate or a run in these colors or, given none, in those that were found for it.

    With a run, the colors are changes to its palette of this rank.
    """
    if result := as_result(source):
        if options or papers:
            raise IllusionError("a run's plate takes no options and no papers")
        if not colors:
            return of_result(result)
        plate, found_colors = result.plate, of_result(result).card(rank).colors
        colors = {name: found_colors[name] for name in plate.settable} | {**colors}
    else:
        assert not isinstance(source, Result)
        plate = load_plate(source, plate_options=options, papers=papers)
        if colors and rank != 1:
            raise IllusionError("rank picks a found palette; give either a rank or colors")
    if not colors and (found := shipped(plate)):
        return found
    if not (colors or papers) and plate.examples:
        return unsearched(plate)
    return exhibit_of(plate, [Card.of(plate, colors)])


def exhibit_of(
    plate: Plate,
    cards: Sequence[Card],
    record: SearchRecord | None = None,
    aim: Aim | None = None,
    **more: Any,
) -> Exhibit:
    """With a playground, if the cards' observer has a distilled twin that fits the plate."""
    aim, settings = aim or plate.goal.aim, sharing.of_record(record) if record else {}
    if not plate.goals:
        return Exhibit(plate, cards, aim, **more)
    return Exhibit(
        plate,
        [replace(card, provenance=settings) for card in cards],
        aim,
        settings=settings,
        stand_in=partial(_stand_in, plate, record),
        objective_options=usual_objective(
            aim, record.setup.settings.criteria if record else Criteria()
        ),
        **more,
    )


def _stand_in(plate: Plate, record: SearchRecord | None) -> Distilled | None:
    named: list[str] = []
    if record:
        settings = record.setup.settings
        named = [settings.viewing.observer.partition(":")[2], settings.strategy.start]
    own = [Path(name) for name in named if name.lower().endswith(".npz")]
    with suppress(IllusionError):  # A run outlives the file that it started from.
        for distilled in map(Distilled.load, own[:1]) if own else _shipped_stand_ins():
            same = not record or record.setup.model == distilled.identity.model
            if same and distilled.fits(plate):
                return distilled
    return None


@cache
def _shipped_stand_ins() -> list[Distilled]:
    return [Distilled.load(path) for path in DEFAULTS.stand_ins]


def usual_objective(aim: Aim, criteria: Criteria) -> dict[str, float] | None:
    """All of its options, if the objective is the one that this aim calls for."""
    if criteria.objective not in (None, usual := DEFAULTS.objectives[aim]):
        return None
    try:
        entry = Registry().find("objective", usual)
        return entry.with_options(criteria.objective_options).all_options()
    except IllusionError:  # Options that this release's objective does not have.
        return None


def presentable(run: Any) -> Result:
    """A run's result. One saved by 0.1.0, whose verdict asked for less, is judged again."""
    result = run if isinstance(run, Result) else RunFolder(Path(run)).read_result()
    criteria = result.record.setup.settings.criteria
    if result.record.origin.automatic or criteria.objective not in DEFAULTS.objectives.values():
        return result
    objective = Request(result.record.setup.settings, {}, {}).objective(result.plate)()
    standard = Standard.of(result.plate, objective, criteria, result.trials)
    if kept := tuple(score for score in result.palettes if not standard.doubt(score)):
        return replace(result, palettes=kept)
    notes = (str(standard.doubt(result.best)), *result.notes) if result.found else result.notes
    return replace(result, palettes=result.palettes[:1], found=False, notes=notes)


def of_result(result: Result) -> Exhibit:
    plate, record = result.plate, result.record
    cards = [
        Card(
            plate,
            score.colors,
            score,
            f"Palette {rank}" if result.found else "The closest try",
            best=result.found and rank == 1,
            objection=None if result.found else result.notes[0],
        )
        for rank, score in enumerate(result.palettes, start=1)
    ]
    objective = record.setup.settings.criteria.objective
    goal = words.goal(
        plate,
        result.aim if objective else None,
        None if objective in DEFAULTS.objectives.values() else objective,
    )
    asked = f"{goal} {words.givens(plate)}".strip()
    command = sharing.command(record)
    return exhibit_of(
        plate, cards, record, result.aim, notes=result.notes, asked=asked, command=command
    )


def _found_file(name: str) -> Path | None:
    return next((path for path in FOUND.glob("*.json") if path.stem == name), None)


_built_in = cache(load_plate)


def registered(name: str) -> Plate:
    """Never a run's folder of that name. One that ships with palettes is loaded only once."""
    return _built_in(name) if _found_file(name) else load_plate(name)


def shipped(plate: Plate) -> Exhibit | None:
    """The palettes that were found for a built-in plate. They keep their scores on it alone."""
    if not (path := _found_file(plate.name)):
        return None
    data = read_record(path)
    found, record = typed(_Shipped, data), SearchRecord.from_json(data["settings"])
    own = _built_in(plate.name)
    if plate is not own and not (
        snapshot.alike(plate, own) and plate.width_in_degrees == own.width_in_degrees
    ):
        return None if plate.examples else _borrowed(plate, found.palettes)
    good, poor = ("Steadiest", "Less steady") if plate.goal.aim == "steady" else ("Strong", "Weak")
    objection = None if found.found else found.notes[0]
    cards = [
        Card(
            plate,
            score.colors,
            score,
            f"Palette {rank}" if rank > 1 else good if found.found else "The closest try",
            best=found.found and score.value == max(s.value for s in found.palettes),
            objection=objection,
        )
        for rank, score in enumerate(found.palettes, start=1)
    ]
    foil = Card(plate, found.weak.colors, found.weak, poor, data["settings"], objection=objection)
    return exhibit_of(plate, cards, record, foil=foil, notes=found.notes, command=found.command)


def _borrowed(plate: Plate, palettes: Sequence[Score]) -> Exhibit | None:
    """The built-in plate's palettes on a variant of it, if they fill its slots."""
    free = [name for name, slot in plate.slots.items() if isinstance(slot, Free)]
    try:
        cards = [Card.of(plate, {n: s.colors[n] for n in free if n in s.colors}) for s in palettes]
    except IllusionError:
        return None
    cards = [replace(card, caption="The built-in plate's colors") for card in cards]
    return exhibit_of(plate, cards, notes=["They were not searched for this plate."])


def unsearched(plate: Plate) -> Exhibit:
    if plate.examples:
        cards = [
            replace(Card.of(plate, colors), caption=f"Example {number}")
            for number, colors in enumerate(plate.examples, start=1)
        ]
        return exhibit_of(plate, cards)
    if plate.searched and not plate.goals:
        middling = {
            n: s.colors[0] if isinstance(s, Choice) else "gray" for n, s in plate.searched.items()
        }
        return exhibit_of(plate, [replace(Card.of(plate, middling), caption="Arbitrary colors")])
    if plate.searched:
        space = Space(plate, Bounds())
        colors = space.decode(np.random.default_rng(1).random((1, space.dimensions))).hexes()
        return exhibit_of(plate, [Card(plate, colors, caption="Arbitrary colors, not searched")])
    return exhibit_of(plate, [replace(Card.of(plate, {}), caption="As written")])


def picture(value: Plate | Result) -> bytes:
    """What a notebook shows for it."""
    if isinstance(value, Result):
        return Card(value.plate, value.best.colors)._repr_png_()
    return (shipped(value) or unsearched(value)).cards[0]._repr_png_()
