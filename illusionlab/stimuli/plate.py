"""A plate: color slots, panels, targets and a goal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Literal

import numpy as np

from illusionlab.color import Bytes, blend, from_hex, parse_color, to_hex
from illusionlab.errors import IllusionError, check_range, unknown
from illusionlab.stimuli.angles import DEGREES, MAX_DEGREES, MIN_DEGREES
from illusionlab.stimuli.detail import lost_shape
from illusionlab.stimuli.goal import SHOW, Direction, Goal
from illusionlab.stimuli.marks import LETTERS, Mark
from illusionlab.stimuli.palettes import Palette, Palettes
from illusionlab.stimuli.pictured import Pictured
from illusionlab.stimuli.raster import rasterize
from illusionlab.stimuli.shapes import Panel
from illusionlab.stimuli.slots import Choice, Derived, Fixed, Free, Slot
from illusionlab.stimuli.stimulus import BASE_RESOLUTION, Geometry, Stimulus

MIN_SCORING_SIZE = 8
MAX_SCORING_PIXELS = 512 * 512


@dataclass(frozen=True)
class Part:
    """Names the goal, the marks, a slot by its name, a palette by its index, or a shape."""

    kind: Literal["goal", "marks", "slot", "palette", "shape"]
    name: str = ""
    index: int = 0
    panel: int = 0


class PartError(IllusionError):
    """A mistake in one part of a plate, which a file's reader can trace to a line."""

    def __init__(self, message: str, part: Part) -> None:
        super().__init__(message)
        self.part = part


@dataclass(frozen=True)
class Apart:
    """Two slots that a search keeps apart: by this WCAG contrast, or else by its usual gap."""

    first: str
    second: str
    contrast: float | None = None


@dataclass(frozen=True, eq=False)
class Plate(Pictured):
    """A drawing with named color slots, targets to measure, and a goal.

    >>> from illusionlab import kit
    >>> def panel(ground):
    ...     disc = kit.Shape(kit.Ellipse(4, 4, 1, 1), "disc", target=ground)
    ...     return kit.Panel(8, 8, (kit.Shape(kit.Rect(0, 0, 8, 8), ground), disc))
    >>> plate = kit.Plate(
    ...     name="discs",
    ...     slots={"disc": kit.Free(), "day": kit.Fixed("gold"), "night": kit.Free((20, 40))},
    ...     panels=(panel("day"), panel("night")),
    ...     inducers={"day": "day", "night": "night"},
    ...     goal=kit.Goal("differ", ("day", "night")),
    ... )
    >>> plate.palette({"disc": "tan", "night": "navy"}).hexes()
    {'disc': '#d2b48c', 'day': '#ffd700', 'night': '#000080'}
    """

    name: str
    slots: Mapping[str, Slot]
    panels: tuple[Panel, ...]
    inducers: Mapping[str, str]
    """For each target, the slot or `#rrggbb` that induces its shift."""
    goal: Goal = SHOW
    description: str = ""
    origin: str = ""
    direction: Direction = "contrast"
    """Whether people see a target move away from its inducer, or toward it."""
    scoring_size: int = BASE_RESOLUTION
    """Pixels along a panel's shorter side, for a model of 32 pixels."""
    apart: tuple[Apart, ...] = ()
    reveal: Literal["bridge", "lift", "fade"] = "bridge"
    """The proof: join the targets, take away the shapes that lift, or fade all but the targets."""
    scene: Panel | None = None
    """The same targets drawn for show. It is never scored."""
    degrees: float | None = None
    """The width of all panels together that it is meant to be seen at, in visual angle."""
    more_goals: tuple[Goal, ...] = ()
    """To be met along with `goal`."""
    caveat: str = ""
    """What an observer cannot predict of it."""
    examples: tuple[Mapping[str, str], ...] = ()
    """Palettes that its author chose, each with a `#rrggbb` for every slot that has none."""
    marks: tuple[Mark, ...] = ()
    """The targets to letter in pictures for show, from A."""
    intricate: bool = False
    """Whether it may have detail finer than its scoring size, as letters and photographs do."""

    def __post_init__(self) -> None:
        self._check_names()
        self._check_marks()
        check_range("degrees", self.degrees, MIN_DEGREES, MAX_DEGREES)
        for number, (panel, geometry) in enumerate(zip(self.panels, self.geometries, strict=True)):
            if not self.intricate and (lost := lost_shape(panel, self.scoring_size)) is not None:
                raise PartError(
                    f"a shape in {panel.shapes[lost].color} has detail finer than the "
                    f"{self.scoring_size} pixels that it is scored at; thicken it, or declare a "
                    "larger scoring size",
                    Part("shape", index=lost, panel=number),
                )
            marks = [shape.target for shape in panel.shapes]
            for label, target in enumerate(panel.targets, start=1):
                shape = Part("shape", index=marks.index(target), panel=number)
                if not (geometry.raster.labels == label).any():
                    raise PartError(f"target {target!r} has no visible pixels", shape)
                if not geometry.raster.is_even(label):
                    raise PartError(
                        f"target {target!r} is not one even color; paint it with one slot, "
                        "clear of gradients and of the edges of shadows and veils",
                        shape,
                    )

    @cached_property
    def targets(self) -> tuple[str, ...]:
        """Panel by panel, which is the order of every array of targets."""
        return tuple(target for panel in self.panels for target in panel.targets)

    @cached_property
    def target_paints(self) -> dict[str, str]:
        """The slot or color that each target is painted with."""
        return {s.target: s.color for panel in self.panels for s in panel.shapes if s.target}

    @property
    def letters(self) -> dict[str, str]:
        """Of each target that has a mark."""
        return {mark.target: letter for mark, letter in zip(self.marks, LETTERS, strict=False)}

    @property
    def goals(self) -> tuple[Goal, ...]:
        return () if self.goal == SHOW else (self.goal, *self.more_goals)

    @cached_property
    def judged(self) -> tuple[str, ...]:
        """The targets that a goal names, in the order that they are first named."""
        return tuple(dict.fromkeys(name for goal in self.goals for name in goal.targets))

    @cached_property
    def geometries(self) -> tuple[Geometry, ...]:
        return scoring_geometries(self.panels, self.scoring_size)

    @cached_property
    def scored(self) -> list[tuple[Panel, Geometry]]:
        """The panels that have targets, and so are shown to an observer."""
        return [pair for pair in zip(self.panels, self.geometries, strict=True) if pair[0].targets]

    @cached_property
    def settable(self) -> list[str]:
        return [name for name, slot in self.slots.items() if not isinstance(slot, Derived)]

    @cached_property
    def searched(self) -> dict[str, Free | Choice]:
        return {name: slot for name, slot in self.slots.items() if isinstance(slot, Free | Choice)}

    def check_settable(self, name: str) -> None:
        if name not in self.slots:
            raise unknown("slot", name, self.slots)
        if name not in self.settable:
            raise IllusionError(f"{name!r} is derived from other slots and cannot be set")

    def complete(self, given: Mapping[str, Bytes], count: int) -> Palettes:
        """`count` palettes with the fixed and derived slots filled in."""
        palettes = dict(given)
        for name in self._derivation_order:
            slot = self.slots[name]
            if isinstance(slot, Derived):
                palettes[name] = slot.derive(palettes)
            elif isinstance(slot, Fixed) and name not in given:
                palettes[name] = np.tile(from_hex(slot.color), (count, 1))
        return Palettes({name: palettes[name] for name in self.slots})

    def palette(self, palette: Palette) -> Palettes:
        """One palette as a user gives it, checked and completed."""
        return self.palettes([palette])

    def palettes(self, given: Sequence[Palette]) -> Palettes:
        """Raises PartError, whose part is the palette at fault."""
        rows = []
        for index, palette in enumerate(given):
            try:
                rows.append(self._parse(palette))
            except IllusionError as error:
                raise PartError(str(error), Part("palette", index=index)) from None
        settable = [{name: row[name] for name in self.settable} for row in rows]
        palettes = self.complete(Palettes.of(settable), len(rows))
        for index, row in enumerate(rows):
            for name in row.keys() - settable[index].keys():
                if row[name] != (derived := to_hex(palettes[name][index])):
                    message = f"{name!r} is derived from other slots, which make it {derived}"
                    raise PartError(f"{message}; leave it out", Part("palette", index=index))
        return palettes

    def _parse(self, palette: Palette) -> dict[str, str]:
        colors = {name: slot.color for name, slot in self.slots.items() if isinstance(slot, Fixed)}
        for name, color in palette.items():
            if name not in self.slots:
                raise unknown("slot", name, self.slots)
            try:
                colors[name] = parse_color(color)
            except IllusionError as error:
                raise IllusionError(f"{name}: {error}") from None
        if missing := [name for name in self.settable if name not in colors]:
            raise IllusionError(
                f"{self.name} needs a color for {', '.join(missing)}, as in {missing[0]}=gray"
            )
        return colors

    @property
    def width_in_degrees(self) -> float:
        return self.degrees or DEGREES

    def at(self, degrees: float | None) -> "Plate":
        """As seen at this width, if one is given."""
        return self if degrees in (None, self.degrees) else replace(self, degrees=degrees)

    def painted(self, palettes: Palettes) -> list[Stimulus]:
        """Each panel that has a target, with the colors of the whole batch at once."""
        unit = self.width_in_degrees / sum(panel.width / panel.height for panel in self.panels)
        return [
            Stimulus(geometry, palettes.gather(panel.paints), unit * panel.width / panel.height)
            for panel, geometry in self.scored
        ]

    def stimuli(self, palettes: Palettes) -> list[Stimulus]:
        """Palette by palette, each panel that has a target."""
        painted = self.painted(palettes)
        return [
            Stimulus(batch.geometry, batch.colors[row], batch.degrees)
            for row in range(palettes.count)
            for batch in painted
        ]

    def shown(self, palettes: Palettes) -> Bytes:
        """The targets' colors as drawn: (palettes, targets, 3)."""
        if not self.scored:
            return np.empty((palettes.count, 0, 3), dtype=np.uint8)
        return np.concatenate(
            [
                geometry.raster.shown(palettes.gather(panel.paints))
                for panel, geometry in self.scored
            ],
            axis=1,
        )

    def inducing(self, palettes: Palettes) -> Bytes:
        """The inducers' colors as drawn beside their targets."""
        colors = palettes.gather([self.inducers[target] for target in self.targets])
        for index, veils in enumerate(self.veils.values()):
            for paint, alpha, multiply in veils:
                over = palettes.gather([paint])[:, 0]
                colors[:, index] = blend(colors[:, index], over, alpha, multiply)
        return colors

    @cached_property
    def veils(self) -> dict[str, list[tuple[str, float, bool]]]:
        """For each target, the veils and shadows over both it and its inducer.

        An inducer that the panel does not paint was derived to stand for the outcome, and has none.
        """
        return {
            target: [
                (panel.paints[paint], alpha, multiply)
                for paint, alpha, multiply in geometry.raster.shared_washes(label)
                if self.inducers[target] in panel.paints
                or (geometry.raster.pasted and self.inducers[target] not in self.slots)
            ]
            for panel, geometry in self.scored
            for label, target in enumerate(panel.targets, start=1)
        }

    @cached_property
    def _derivation_order(self) -> tuple[str, ...]:
        needs = {n: s.sources if isinstance(s, Derived) else () for n, s in self.slots.items()}
        try:
            return tuple(TopologicalSorter(needs).static_order())
        except CycleError as error:
            circle = " -> ".join(error.args[1])
            first = Part("slot", error.args[1][0])
            raise PartError(f"slots are derived in a circle: {circle}", first) from None

    def _check_names(self) -> None:
        if not self.slots:
            raise IllusionError("a plate needs at least one slot under colors")
        drawn = (*self.panels, *([self.scene] if self.scene else []))
        paints = [*(paint for panel in drawn for paint in panel.paints), *self.inducers.values()]
        for name in (
            *(paint for paint in paints if not paint.startswith("#")),
            *(name for pair in self.apart for name in (pair.first, pair.second)),
            *self._derivation_order,
        ):
            if name not in self.slots:
                raise unknown("slot", name, self.slots)
        if self.reveal == "lift" and not any(s.lifts for panel in drawn for s in panel.shapes):
            raise IllusionError("the reveal is lift, but no shape has lifts: true")
        if missing := [name for name in self.judged if name not in self.targets]:
            names = ", ".join(missing)
            raise PartError(f"the goal names targets that no shape has: {names}", Part("goal"))
        for target in self.targets:
            if self.targets.count(target) > 1:
                raise IllusionError(f"target {target!r} is in two panels; give each its own name")
            if target not in self.inducers:
                raise IllusionError(f"target {target!r} needs an inducing slot")

    def _check_marks(self) -> None:
        if len(self.letters) < len(self.marks):
            raise PartError(f"mark each target once, and {len(LETTERS)} at most", Part("marks"))
        for mark in self.marks:
            panel = next((p for p in self.panels if mark.target in p.targets), None)
            if panel is None:
                raise PartError(str(unknown("target", mark.target, self.targets)), Part("marks"))
            if mark.at and not (0 <= mark.at[0] <= panel.width and 0 <= mark.at[1] <= panel.height):
                raise PartError(f"the mark of {mark.target!r} is outside its panel", Part("marks"))


def scoring_geometries(panels: Sequence[Panel], short_side: int) -> tuple[Geometry, ...]:
    if short_side < MIN_SCORING_SIZE:
        raise IllusionError(f"the scoring size must be {MIN_SCORING_SIZE} or more")
    sizes = [panel.pixel_size(short_side) for panel in panels]
    if sum(width * height for width, height in sizes) > MAX_SCORING_PIXELS:
        raise IllusionError(f"the panels are past the limit of {MAX_SCORING_PIXELS:,} pixels")
    return tuple(
        Geometry(rasterize(panel, *size), panel) for panel, size in zip(panels, sizes, strict=True)
    )
