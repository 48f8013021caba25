"""The checker shadow: one board, scored from above and drawn for show in perspective."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from illusionlab.kit import (
    DEGREES,
    Blend,
    Free,
    Goal,
    Mark,
    Panel,
    Plate,
    Polygon,
    Rect,
    Shape,
    check_range,
)

from .solids import Camera, Point, corners

_SCENE = 12.0, 8.0
_RADIUS, _TALL, _SLAB = 1.2, 2.1, 0.28
_AWAY = math.radians(122)
"""Where the shadow falls. It crosses the checks slantwise, so its edge is none of theirs."""
_BEHIND, _BEYOND = 2.2, 1.15
"""From the shadowed check's middle: back to the object's axis, and on to that of its shadow."""
_INSET = 0.14
"""Of the scored part of a check, which keeps it clear of the shadow's soft edge."""


@dataclass(frozen=True)
class _Board:
    columns: int
    shadowed: tuple[int, int]

    def checks(self, rows: range) -> list[tuple[Rect, str, str | None]]:
        column, row = self.shadowed
        targets = {(column - 2, row - 1): "lit", self.shadowed: "shadowed"}
        return [
            (
                Rect(x, y, 1, 1),
                "dark" if (x + y - column - row) % 2 else "light",
                targets.get((x, y)),
            )
            for y in rows
            for x in range(self.columns)
        ]

    def along(self, distance: float) -> Point:
        """On the shadow's axis, from the middle of the shadowed check."""
        x, y = self.shadowed
        return x + 0.5 + distance * math.cos(_AWAY), y + 0.5 + distance * math.sin(_AWAY)

    def shadow(self, shape: str) -> list[Point]:
        """From the object's foot to the shadow of its top."""
        top = _rim(self.along(_BEYOND), _RADIUS, shape, 48)
        foot = _rim(self.along(-_BEHIND), 0.88 * _RADIUS, shape, 48)
        return top[: len(top) // 2] + foot[len(foot) // 2 :]


def checker_shadow(
    columns: int = 6,
    rows: int = 5,
    softness: float = 0.7,
    shape: Literal["cylinder", "block"] = "cylinder",
    check_size: int = 8,
) -> Plate:
    """A light check in shadow has exactly the color of a dark check outside it."""
    check_range("columns", columns, 6, 12)
    check_range("rows", rows, 3, 12)
    check_range("softness", softness, 0, 0.8)
    # Smaller checks blur together in the model.
    check_range("check_size", check_size, 4, 32)
    board = _Board(columns, (columns // 2, rows // 2))
    checks = board.checks(range(rows))
    side = 1 - 2 * _INSET
    lit, shadowed = (
        Shape(Rect(check.x + _INSET, check.y + _INSET, side, side), color, target)
        for check, color, target in checks
        if target
    )
    cast = Shape(Polygon(tuple(board.shadow(shape))), "shadow", multiply=True, soft=softness)
    # The lit check comes again, since the faint end of the softest shadow may reach its corner.
    shapes = *(Shape(check, color) for check, color, _ in checks), lit, shadowed, cast, lit
    return Plate(
        name="checker-shadow",
        description="A light check in shadow has exactly the color of a dark check outside it.",
        origin="Adelson (1995)",
        slots={
            # A shadow much fainter, darker or more colorful than this reads as a stain.
            "light": Free(lightness=(82, 95), chroma=(0, 26)),
            "shadow": Free(lightness=(58, 66), chroma=(0, 5)),
            "dark": Blend("light", "shadow", multiply=True),
            "dark_in_shadow": Blend("dark", "shadow", multiply=True),
        },
        panels=(Panel(columns, rows, shapes),),
        inducers={"lit": "light", "shadowed": "dark_in_shadow"},
        goal=Goal("differ", ("lit", "shadowed")),
        degrees=DEGREES,
        scoring_size=check_size * min(columns, rows),
        scene=_scene(board, rows, softness, shape),
        marks=(Mark("lit"), Mark("shadowed")),
    )


def _rim(center: Point, radius: float, shape: str, round_sides: int) -> list[Point]:
    """Its first half faces the shadow."""
    sides, reach = (round_sides, radius) if shape == "cylinder" else (4, radius * math.sqrt(2))
    angles = (_AWAY + math.tau * ((side + 0.5) / sides - 0.25) for side in range(sides))
    return [(center[0] + reach * math.cos(a), center[1] + reach * math.sin(a)) for a in angles]


def _scene(board: _Board, rows: int, softness: float, caster: str) -> Panel:
    # The board gains rows if the object or its shadow needs them.
    far, near = min(0, board.shadowed[1] - 3), max(rows, board.shadowed[1] + 3)
    slab = corners(Rect(0, far, board.columns, near - far))
    rim = _rim(board.along(-_BEHIND), _RADIUS * (0.8 if caster == "block" else 1), caster, 96)
    camera = Camera((board.columns / 2, (far + near) / 2, 0), 3.2 * math.dist(*slab[::2]), 38, 38)
    camera = camera.framing(
        [*((x, y, z) for x, y in slab for z in (0, -_SLAB)), *((x, y, _TALL) for x, y in rim)],
        Rect(0.3, 0.3, _SCENE[0] - 0.6, _SCENE[1] - 0.75),
    )
    unit = math.dist(*camera.level([board.along(0), board.along(1)]).points)
    _, right, front, left = slab
    under = camera.level([(x - 0.06, y + 0.14) for x, y in slab], -_SLAB)
    shapes = [
        Shape(Rect(0, 0, *_SCENE), "#f4f4f4"),
        Shape(under, "#000000", opacity=0.4, soft=0.3 * unit),
    ]
    checks = [
        Shape(camera.level(corners(check)), color, target)
        for check, color, target in board.checks(range(far, near))
    ]
    shadow = camera.level(board.shadow(caster))
    shapes += [
        *checks,
        Shape(shadow, "shadow", multiply=True, soft=0.7 * softness * unit),
        # Whole checks, whatever faint edge of the shadow reaches their corners.
        *(replace(check, color="dark") for check in checks if check.target),
        Shape(camera.wall([left, front], -_SLAB, 0), "dark_in_shadow"),
        Shape(camera.wall([front, right], -_SLAB, 0), "dark_in_shadow"),
        Shape(camera.wall([front, right], -_SLAB, 0), "light", opacity=0.2),
        Shape(camera.level(rim), "#000000", opacity=0.55, soft=0.2 * unit),
    ]
    shapes += [Shape(camera.level(rim, _TALL), _green(0.92)), *_walls(camera, rim, caster)]
    return Panel(*_SCENE, tuple(shapes))


def _walls(camera: Camera, rim: list[Point], caster: str) -> Iterator[Shape]:
    """The side toward the shadow, on the left, gets only the light of the room."""
    xs = [x for x, _ in camera.level(rim).points]
    right, left = xs.index(max(xs)), xs.index(min(xs))
    foot = [rim[(right + step) % len(rim)] for step in range((left - right) % len(rim) + 1)]
    if caster == "block":
        for side, light in zip(pairwise(foot), (0.72, 0.44), strict=True):
            yield Shape(camera.wall(side, 0, _TALL), _green(light))
        return
    wall = camera.wall(foot, 0, _TALL)
    (x1, y1), (x0, y0) = camera.level([foot[0], foot[-1]], _TALL / 2).points
    yield Shape(wall, _green(0.42))
    yield Shape(wall, _green(0.82), ramp=(x0, y0, x1, y1))
    yield Shape(wall, _green(1.08), opacity=0.8, ramp=((x0 + x1) / 2, (y0 + y1) / 2, x1, y1))


def _green(light: float) -> str:
    return "#" + "".join(f"{round(channel * light):02x}" for channel in (128, 204, 140))
