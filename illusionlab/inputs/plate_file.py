"""From a plate file to a plate."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from illusionlab.color import is_color, parse_color
from illusionlab.errors import IllusionError, unknown
from illusionlab.files import within
from illusionlab.inputs import yaml_tree
from illusionlab.inputs.figures import TOO_MANY, expand
from illusionlab.inputs.logo_entries import Logo, by_color
from illusionlab.inputs.parameters import filled_in
from illusionlab.inputs.schema import MAX_SHAPES, ColorRule, PlateFile, ShapeEntry, validate
from illusionlab.inputs.swatches import read_choice
from illusionlab.inputs.yaml_tree import LineError
from illusionlab.stimuli.detail import lost_shape
from illusionlab.stimuli.goal import Aim, Goal, Wish
from illusionlab.stimuli.marks import Mark
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.photo import mean_color
from illusionlab.stimuli.plate import Apart, Part, PartError, Plate, scoring_geometries
from illusionlab.stimuli.raster import Raster
from illusionlab.stimuli.shapes import Panel, Polygon, Rect, Shape
from illusionlab.stimuli.slots import Adjust, Blend, Choice, Derived, Fixed, Free, Slot

MAX_CORNERS = 100_000
_LOGO_SIZES = 32, 64, 128, 192
Generator = Callable[[str, Mapping[str, Any]], Plate]


def read_plate(path: Path, generate: Generator, options: Mapping[str, Any]) -> Plate:
    """`generate` makes the registered plate that a file may start from."""
    try:
        tree = filled_in(yaml_tree.read(path), options)
        with _at(None):
            return _PlateBuilder(path, tree, validate(tree)).plate(generate)
    except LineError as error:
        message = f"{path}{f':{error.line}' if error.line else ''}: {error}"
        # The line may be sound, and only an option's value wrong for it.
        if error.line and (given := ", ".join(f"{n}={v}" for n, v in options.items())):
            message += f" (with {given})"
        raise IllusionError(message) from None


@contextmanager
def _at(line: int | None) -> Iterator[None]:
    try:
        yield
    except LineError:
        raise
    except IllusionError as error:
        raise LineError(error, line) from None


class _PlateBuilder:
    def __init__(self, path: Path, tree: Any, file: PlateFile) -> None:
        self._path, self._file = path, file
        self._key_lines = {key.lower().replace("our", "or"): key.line for key in tree}
        colors: Any = next((tree[key] for key in tree if key.lower() in ("colors", "colours")), {})
        self._slot_lines = {str(name): name.line for name in colors}
        self._part_lines: dict[Part, int | None] = {}
        self._slots: dict[str, Slot] = {}
        self._inducers: dict[str, str] = {}
        self._logos: list[Logo] = []
        self._shapes = self._corners = 0

    def plate(self, generate: Generator) -> Plate:
        file, base = self._file, None
        if file.one_of("shapes", "panels", "generator") == "generator":
            if file.size:
                raise LineError("a generator takes its size under with", self._key_lines["size"])
            with _at(self._key_lines["generator"]):
                base = generate(file.generator or "", file.with_)
        elif file.with_:
            raise LineError("with needs a generator", self._key_lines["with"])
        self._read_slots(base)
        names = "description", "origin", "direction", "scoring_size", "reveal", "degrees", "caveat"
        parts = {name: value for name in names if (value := getattr(file, name)) is not None}
        parts |= {"name": file.name or self._path.stem, "slots": self._slots}
        parts["apart"] = (*(base.apart if base else ()), *self._apart())
        if file.marks is not None:
            places = file.marks if isinstance(file.marks, dict) else {}
            parts["marks"] = tuple(Mark(name, places.get(name)) for name in file.marks)
            self._part_lines[Part("marks")] = self._key_lines["marks"]
        entries = [*(file.shapes or ()), *(e for panel in file.panels or () for e in panel.shapes)]
        if file.goal or any(entry.target for entry in entries):
            parts["goal"], *more = self._goals()
            parts["more_goals"] = tuple(more)
        if any(entry.text or entry.picture for entry in entries):
            parts["intricate"] = True
        try:
            plate = replace(base, **parts) if base else self._drawn(parts)
        except PartError as error:
            raise LineError(error, self._part_lines.get(error.part)) from None
        if not file.examples:
            return plate
        with _at(self._key_lines["examples"]):
            palettes = plate.palettes(file.examples)
        settable = Palettes({name: palettes[name] for name in plate.settable})
        return replace(plate, examples=tuple(map(settable.hexes, range(settable.count))))

    def _drawn(self, parts: dict[str, Any]) -> Plate:
        file = self._file
        listed = [(p.shapes, p.size, p.line) for p in file.panels or ()]
        given = listed or [(file.shapes or [], None, None)]
        panels = tuple(self._panel(number, *panel) for number, panel in enumerate(given))
        if self._logos or parts.get("intricate"):
            parts.setdefault("scoring_size", _size_that_holds(panels))
        if self._logos:
            parts.setdefault("reveal", "fade")
        geometries = scoring_geometries(panels, parts.get("scoring_size", Plate.scoring_size))
        for panel, geometry in zip(panels, geometries, strict=True):
            for label, target in enumerate(panel.targets, start=1):
                if target not in self._inducers:
                    self._inducers[target] = _neighbor(panel, geometry.raster, label)
        if any(shape.lifts for panel in panels for shape in panel.shapes):
            parts.setdefault("reveal", "lift")
        plate = Plate(panels=panels, inducers=self._inducers, **parts)
        painted = {s.target: s.color for panel in panels for s in panel.shapes}
        twins = Counter(
            (number, painted[name], self._inducers[name])
            for number, goal in enumerate(plate.goals)
            for name in goal.targets
        )
        if max(twins.values(), default=0) > 1:
            raise PartError(
                "two of the goal's targets have the same color and the same inducer, so nothing "
                "would tell them apart; name the slot that shifts each with inducer",
                Part("goal"),
            )
        return plate

    def _read_slots(self, base: Plate | None) -> None:
        self._slots = dict(base.slots) if base else {}
        for name, entry in self._file.colors.items():
            with _at(self._slot_lines[name]):
                if re.search(r"^#|=", name):
                    raise IllusionError(f"a slot's name may not start with # or hold =: {name!r}")
                slot = self._slot(entry)
                if base:
                    base.check_settable(name)
            self._slots[name], self._part_lines[Part("slot", name)] = slot, self._slot_lines[name]
        self._read_logos()
        for name, slot in self._slots.items():
            with _at(self._slot_lines.get(name)):
                self._require(*slot.sources if isinstance(slot, Derived) else ())

    def _read_logos(self) -> None:
        file = self._file
        for entry in [*(file.shapes or ()), *(e for p in file.panels or () for e in p.shapes)]:
            if entry.logo:
                with _at(entry.line):
                    self._logos.append(logo := Logo(entry, self._path.parent))
                    self._slots |= logo.new_slots(self._slots)
                    self._require(*logo.slots)
        # A family's rule has gone to its members, and is no color itself.
        for logo in self._logos:
            self._slots.pop(logo.family or "", None)

    def _slot(self, entry: str | list[str] | ColorRule) -> Slot:
        if isinstance(entry, str):
            if entry in self._file.colors and not is_color(entry):
                return Blend(entry, entry)
            return Free() if entry.lower() == "free" else Fixed(entry)
        if isinstance(entry, list):
            return Choice(tuple(entry))
        if entry.from_:
            entry.only({"from_"}, "from")
            if isinstance(entry.from_, str):
                return read_choice(within(self._path.parent, entry.from_))
            return Choice(tuple(entry.from_))
        if entry.mix:
            entry.only({"mix", "amount"}, "mix")
            return Blend(*entry.mix, entry.amount)
        if entry.multiply:
            entry.only({"multiply"}, "multiply")
            return Blend(*entry.multiply, multiply=True)
        if entry.like:
            entry.only({"like", "lighten", "saturate", "turn"}, "like")
            return Adjust(entry.like, entry.lighten, entry.saturate, entry.turn)
        if entry.gray:
            entry.only({"gray", "lightness"}, "gray")
            return Free(entry.lightness, (0, 0))
        entry.only({"gray", "lightness", "chroma", "hue"}, "a searched color")
        return Free(entry.lightness, entry.chroma, entry.hue)

    def _panel(
        self,
        number: int,
        entries: list[ShapeEntry],
        size: tuple[float, float] | None,
        line: int | None,
    ) -> Panel:
        if not (size := size or self._file.size):
            raise LineError("size is missing: give it as [width, height]", line)
        shapes: list[Shape] = []
        for entry in entries:
            with _at(entry.line):
                canvas, first = Rect(0, 0, *size), len(shapes)
                logo = next((logo for logo in self._logos if logo.entry is entry), None)
                for shape in (
                    logo.shapes(canvas)
                    if logo
                    else expand(entry, canvas, self._path.parent, self._paint)
                ):
                    self._count(shape.figure)
                    self._part_lines[Part("shape", index=len(shapes), panel=number)] = entry.line
                    shapes.append(shape)
                for target in dict.fromkeys(
                    s.target for s in shapes[first:] if s.target and entry.inducer
                ):
                    inducer = self._paint(entry.inducer or "")
                    if self._inducers.setdefault(target, inducer) != inducer:
                        raise IllusionError(f"target {target!r} is given two inducers")
        return Panel(*size, tuple(shapes))

    def _count(self, figure: object) -> None:
        self._shapes += 1
        self._corners += len(figure.points) if isinstance(figure, Polygon) else 0
        if self._shapes > MAX_SHAPES:
            raise IllusionError(TOO_MANY)
        if self._corners > MAX_CORNERS:
            raise IllusionError(f"the plate is past the limit of {MAX_CORNERS:,} corners")

    def _paint(self, name: str) -> str:
        if name in self._slots:
            return name
        # `Gray` beside a slot `gray`, or `fed` for `red`, is a slip and not a constant color.
        slip = name.lower() in map(str.lower, self._slots) or re.fullmatch("[a-fA-F]{3}", name)
        if not slip and (not re.fullmatch(r"[^\W\d][\w -]*", name) or is_color(name)):
            return parse_color(name)
        raise unknown("slot", name, self._slots)

    def _require(self, *names: str) -> None:
        for name in names:
            if name not in self._slots:
                raise unknown("slot", name, self._slots)

    def _apart(self) -> Iterator[Apart]:
        for entry in self._file.contrast:
            with _at(entry.line):
                self._require(*entry.between)
            yield Apart(*entry.between, entry.at_least)
        for pair in self._file.apart:
            with _at(self._key_lines["apart"]):
                self._require(*pair)
            yield Apart(*pair)

    def _goals(self) -> Iterator[Goal]:
        if not self._file.goal:
            raise IllusionError("goal is missing: give one such as {differ: [a, b]}")
        self._part_lines[Part("goal")] = self._file.goal[0].line
        for entry in self._file.goal:
            kind = entry.kind()
            entry.only({kind, "tolerance"} if kind in ("match", "steady") else {kind}, kind)
            with _at(entry.line):
                for targets in by_color(getattr(entry, kind), self._logos):
                    if kind in ("differ", "match", "steady"):
                        yield Goal(cast(Aim, kind), targets, tolerance=entry.tolerance)
                    else:
                        yield Goal("differ", targets, cast(Wish, kind))


def _size_that_holds(panels: Sequence[Panel]) -> int:
    """The least scoring size that keeps the thin parts of a logo or of letters."""
    return next(
        (size for size in _LOGO_SIZES if not any(lost_shape(p, size) is not None for p in panels)),
        _LOGO_SIZES[-1],
    )


def _neighbor(panel: Panel, raster: Raster, label: int) -> str:
    """The paint that borders a target most, other than its own. On a picture, the color there."""
    mask, border = raster.labels == label, raster.border(label)
    shares, through = np.zeros(len(panel.paints) + 1), border.astype(float)
    for wash in reversed(raster.washes):
        # What lies over the target as well does not set it off from its ground.
        if not wash.alpha[mask[wash.window]].any():
            shares[wash.paint] += (through[wash.window] * wash.alpha).sum()
            through[wash.window] *= 1 - wash.alpha
    if (pasted := raster.pasted) and through[border & pasted.where].sum() > border.sum() / 2:
        return mean_color(pasted.colors[border[pasted.where]])
    np.add.at(shares, raster.base[border], through[border])
    shares[raster.base[mask]] = -1
    return (*panel.paints, "#ffffff")[shares.argmax()]
