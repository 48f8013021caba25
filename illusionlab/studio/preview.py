"""What follows every change: the plate, its proof and the predicted drift."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, Self, get_args

from illusionlab.api.scoring import succeeded
from illusionlab.errors import IllusionError
from illusionlab.exports import words
from illusionlab.exports.card import Card, View
from illusionlab.exports.size import Size
from illusionlab.exports.svg import svg
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.scoring.scores import Score
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Choice, Fixed, Free
from illusionlab.studio import sources
from illusionlab.studio.bench import Bench, changed, settable
from illusionlab.studio.calls import Call
from illusionlab.studio.messages import noting
from illusionlab.studio.options import Option
from illusionlab.studio.sources import Loaded, Source
from illusionlab.studio.workspace import Workspace

_ROUGH, _SHARPEST = 320, 1600
"""Rows of pixels in gradients and photographs: while colors move, and the most once they rest."""
_NARROWEST, _WIDEST = 50, 10_000
_CM_PER_PIXEL = 2.54 / 96


@dataclass(frozen=True)
class Room:
    """That the page has for the plate, in CSS pixels."""

    width: float = 800
    height: float = 500
    density: float = 1
    """The screen's pixels to one of those."""
    desk: bool | None = None
    """Whether to keep to the size that the plate is meant to have at a desk."""

    def at_desk(self, plate: Plate) -> bool:
        """Unless the user says otherwise, only for assimilation, which fades in a larger plate."""
        return plate.direction == "assimilation" if self.desk is None else self.desk

    def width_of(self, plate: Plate, aspect: float) -> int:
        meant = Size.on_screen(plate).width / _CM_PER_PIXEL
        wanted = meant if self.at_desk(plate) else self.height * aspect
        return int(max(_NARROWEST, min(_WIDEST, self.width, wanted)))


@dataclass(frozen=True)
class Look:
    bench: Bench
    room: Room = Room()
    sharp: bool = False


@dataclass(frozen=True)
class Reading:
    drift: str
    detail: str
    sentences: tuple[str, ...]
    warning: str | None

    @classmethod
    def of(cls, score: Score) -> Self:
        drawn = f", {score.physical:.1f} apart as drawn" if score.physical else ""
        sentences = [f"{name}: {said}" for name, said in words.explain(score).items()]
        return cls(
            f"{score.drift:.1f}",
            f"{words.between(score)}{' (estimate)' * score.estimate}{drawn}",
            tuple(sentences),
            score.warning,
        )


@dataclass(frozen=True)
class Slot:
    name: str
    kind: Literal["open", "fixed", "derived"]
    color: str
    papers: Mapping[str, str]
    """The colors that it is chosen from, each with its label."""


@dataclass(frozen=True)
class Preview:
    description: str
    options: tuple[Option, ...]
    slots: tuple[Slot, ...]
    views: tuple[str, ...]
    width: int
    desk: bool
    picture: str
    proof: str | None
    rough: bool
    """Whether a sharper picture can be had."""
    answer: str
    reading: Reading | None
    notes: tuple[str, ...]
    command: str | None
    """None while a draft is not saved."""


def preview(workspace: Workspace, look: Look) -> Preview:
    loaded = sources.load(workspace, look.bench.source)
    plate = loaded.plate
    with noting() as notes:
        card = look.bench.card(loaded)
    # Both spend most of their time in numpy, and so can share two cores.
    with ThreadPoolExecutor(1) as pool:
        predicted = pool.submit(_predict, loaded, card)
        before, after = card.showpiece()
        width = look.room.width_of(plate, before.aspect)
        sharp = int(max(_ROUGH, min(_SHARPEST, look.room.density * width / before.aspect)))
        picture = svg(before, plate.description, sharp if look.sharp else _ROUGH)
        # A bridge lies on the scene's own pixels, so at their size those are drawn only once.
        rough = _ROUGH if plate.scene and plate.reveal == "bridge" else _ROUGH // 2
        proof = svg(after, "The proof", sharp if look.sharp else rough)
    reading, remark = predicted.result()
    size = Size(plate.width_in_degrees, width * _CM_PER_PIXEL)
    views = [view for view in get_args(View) if plate.scene or not view.startswith("scene")]
    return Preview(
        description=plate.description,
        options=loaded.offered,
        slots=tuple(_slot(card, name) for name in plate.slots),
        views=tuple(views),
        width=width,
        desk=look.room.at_desk(plate),
        picture=picture,
        proof=proof if plate.goals else None,
        rough=not look.sharp and "<image" in picture,
        answer=words.proof(card),
        reading=reading,
        notes=tuple(filter(None, [*loaded.notes, plate.caveat, *notes, remark, size.advice()])),
        command=_command(workspace, look.bench.source, loaded, card),
    )


def _predict(loaded: Loaded, card: Card) -> tuple[Reading | None, str]:
    """With what the figure means, or why there is none: the picture is of use without it."""
    if not card.plate.goals:
        return None, ""
    try:
        outcome = loaded.evaluator.score(card.plate.palette(card.colors))[0]
        return Reading.of(succeeded(outcome)), words.drift(Criteria.metric)
    except IllusionError as error:
        return None, str(error)


def _slot(card: Card, name: str) -> Slot:
    slot, color = card.plate.slots[name], card.colors[name]
    if isinstance(slot, Choice):
        return Slot(name, "open", color, {c: (slot.names or {}).get(c, c) for c in slot.colors})
    if isinstance(slot, Free):
        return Slot(name, "open", color, {})
    return Slot(name, "fixed" if isinstance(slot, Fixed) else "derived", color, {})


def _command(workspace: Workspace, source: Source, loaded: Loaded, card: Card) -> str | None:
    if not (name := sources.found(workspace, source)):
        return None
    plate, keywords = card.plate, {"plate_options": loaded.options, "papers": loaded.freeing}
    colors = changed(plate, settable(card))
    # With papers, `score` takes no other colors.
    lists = {n: slot.colors for n, slot in plate.searched.items() if isinstance(slot, Choice)}
    stray = loaded.freeing and any(colors[slot] not in listed for slot, listed in lists.items())
    if plate.goals and not stray:
        call = Call("score", name, keywords | {"observer": DEFAULTS.live_observer}, colors)
    else:
        call = Call("render", name, keywords, colors, {"out": "plate.png"})
    return call.command(workspace.root)
