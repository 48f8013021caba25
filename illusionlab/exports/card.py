"""A plate in one palette, and the ways to show it. Every export draws from these views."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np

from illusionlab.color import Floats, from_hex, to_hex
from illusionlab.errors import IllusionError
from illusionlab.exports.artwork import Artwork
from illusionlab.exports.marks import labels_of, lettering, line
from illusionlab.exports.png import png
from illusionlab.scoring.scores import Score
from illusionlab.stimuli.palettes import Palette
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.shapes import Panel, Polygon, Rect, Shape

_BLOCKS = 0.625
"""The share of a plate's width that the proof of a match takes."""
View: TypeAlias = Literal["plate", "scene", "revealed", "scene-revealed"]


@dataclass(frozen=True)
class Card:
    plate: Plate = field(repr=False)
    colors: Mapping[str, str]
    """Every slot, as #rrggbb."""
    score: Score | None = field(default=None, repr=False)
    caption: str = ""
    provenance: Mapping[str, object] = field(default_factory=dict, repr=False)
    """How the palette was found, if it was."""
    best: bool = False
    """Whether it leads a search that met its goal."""
    objection: str | None = None
    """Why it is no find, if it is a failed search's closest try."""

    @classmethod
    def of(cls, plate: Plate, palette: Palette) -> "Card":
        return cls(plate, plate.palette(palette).hexes())

    @cached_property
    def shown(self) -> dict[str, str]:
        """Each target's color as drawn."""
        colors = self.plate.shown(self.plate.palette(self.colors))[0]
        return dict(zip(self.plate.targets, map(to_hex, colors), strict=True))

    @property
    def same(self) -> bool:
        return all(len({self.shown[t] for t in goal.targets}) == 1 for goal in self.plate.goals)

    @property
    def showy_view(self) -> View:
        return "scene" if self.plate.scene else "plate"

    def artwork(self, view: View = "plate", marked: bool = False) -> Artwork:
        """Marks are for show. A stimulus has none."""
        panels = self.plate.panels
        if view.startswith("scene"):
            if not self.plate.scene:
                raise IllusionError(f"{self.plate.name} has no scene")
            panels = (self.plate.scene,)
        painted = [
            [replace(shape, color=self.colors.get(shape.color, shape.color)) for shape in p.shapes]
            for p in panels
        ]
        if view.endswith("revealed") and self.plate.goals:
            if self._is_match and view == "revealed":
                panels = (self._side_by_side(),)
                painted = [[*panels[0].shapes]]
            elif self.plate.reveal == "bridge":
                for goal in self.plate.goals:
                    bars = self._bridge(panels, goal.targets)
                    painted = [a + b for a, b in zip(painted, bars, strict=True)]
            else:
                painted = [self._bare(*pair) for pair in zip(panels, painted, strict=True)]
        for panel, shapes in zip(panels, painted, strict=True) if marked else ():
            shapes += lettering(self.plate, panel, self.shown)
        return Artwork(
            tuple(replace(p, shapes=tuple(s)) for p, s in zip(panels, painted, strict=True))
        )

    def showpiece(self, marked: bool = True) -> tuple[Artwork, Artwork]:
        """The plate at its most striking, and its proof."""
        proof: View = "scene-revealed" if self.plate.scene else "revealed"
        return self.artwork(self.showy_view, marked), self.artwork(proof, marked)

    def _repr_png_(self) -> bytes:
        return png(self.showpiece()[0], height=256)

    @property
    def _is_match(self) -> bool:
        """A bridge between two near colors would read as one bar."""
        return self.plate.reveal == "bridge" and not self.same and len(self.plate.targets) == 2

    def _side_by_side(self) -> Panel:
        """The targets' colors as large touching blocks, on one even ground."""
        names, aspect = self.plate.targets, Artwork(self.plate.panels).aspect
        width = _BLOCKS * aspect / len(names)
        left = (1 - _BLOCKS) * aspect / 2
        blocks = [
            Shape(Rect(left + n * width, 0.25, width, 0.5), self.shown[name], name)
            for n, name in enumerate(names)
        ]
        return Panel(aspect, 1, (Shape(Rect(0, 0, aspect, 1), self._backdrop), *blocks))

    def _bare(self, panel: Panel, shapes: list[Shape]) -> list[Shape]:
        """With shapes lifted or faded. A target keeps its color, even if a shadow gave it that."""
        fade = self.plate.reveal == "fade"
        unveil = fade or any(shape.lifts and not shape.flat for shape in shapes)
        kept = [Shape(Rect(0, 0, panel.width, panel.height), self._backdrop)]
        for shape in shapes:
            # What is painted through a stencil is a shape's own shading, and no veil.
            if (shape.lifts and not fade) or (unveil and not (shape.flat or shape.stencil)):
                continue
            if shape.target and unveil:
                shape = replace(shape, color=self.shown[shape.target])
            kept.append(
                replace(shape, color=self._backdrop, photo=None)
                if fade and not shape.target
                else shape
            )
        return kept

    @cached_property
    def _backdrop(self) -> str:
        """A gray that the targets stand out from."""
        level = np.mean([from_hex(color) for color in self.shown.values()])
        return "#3c3c3c" if level > 150 else "#ececec"

    def _bridge(self, panels: tuple[Panel, ...], targets: Collection[str]) -> list[list[Shape]]:
        """A bar from each target to the next, each half in its own end's color."""
        edges, piers = Artwork(panels).edges, []
        for panel, edge in zip(panels, edges, strict=False):
            labels = labels_of(panel, self.plate.scoring_size)
            for label, target in enumerate(panel.targets, start=1):
                if target in targets:
                    # The target's own pixel nearest its middle, which in a ring is not the middle.
                    pixels = np.argwhere(labels == label)[:, ::-1] + 0.5
                    middle = pixels.mean(axis=0)
                    nearest = pixels[np.linalg.norm(pixels - middle, axis=1).argmin()]
                    place = middle if np.abs(nearest - middle).max() <= 0.5 else nearest
                    piers.append(
                        (
                            place / len(labels) + [edge, 0],
                            np.sqrt(len(pixels)) / len(labels),
                            target,
                        )
                    )
        piers.sort(key=lambda pier: tuple(pier[0]))
        half_width = min(min(size for _, size, _ in piers) / 4, 0.08)
        # The first half runs on under the second, but not to its end, where it would show.
        halves = [
            (start + begin * (end - start), start + stop * (end - start), self.shown[target])
            for (start, _, first), (end, _, second) in pairwise(piers)
            for begin, stop, target in ((0, 0.75, first), (0.5, 1, second))
        ]
        bridges = []
        for panel, edge in zip(panels, edges, strict=False):
            origin, scale = np.array([edge, 0]), panel.height
            bars = [
                (
                    _bar(
                        (begin - origin) * scale,
                        (end - origin) * scale,
                        half_width * scale,
                        panel.width,
                    ),
                    color,
                )
                for begin, end, color in halves
            ]
            bridges.append([Shape(bar, color) for bar, color in bars if bar])
        return bridges


def _bar(start: Floats, end: Floats, half_width: float, panel_width: float) -> Polygon | None:
    """The part of a bar, drawn from left to right, that lies in one panel."""
    (x0, y0), (x1, y1) = start.tolist(), end.tolist()
    left, right = max(x0, 0), min(x1, panel_width)
    if left > right:
        return None
    if x1 - x0 <= abs(y1 - y0) and (left, right) == (x0, x1):
        return line(start, end, half_width)
    top, bottom = np.interp([left, right], [x0, x1], [y0, y1]).tolist()
    return Polygon(
        (
            (left, top - half_width),
            (right, bottom - half_width),
            (right, bottom + half_width),
            (left, top + half_width),
        )
    )
