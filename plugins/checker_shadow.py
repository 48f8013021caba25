"""The checker shadow: scored from above, and drawn for show in perspective."""

import math
from collections.abc import Callable, Iterable
from typing import Literal

from illusionlab.kit import (
    DEGREES,
    Blend,
    Free,
    Goal,
    Panel,
    Plate,
    Polygon,
    Rect,
    Shape,
    check_range,
)

Point = tuple[float, float]
_SCENE = 12.0, 9.0
_BEHIND = 3
"""Rows that the scene adds for the object to stand on."""
_RADIUS, _TALL, _SLAB, _SLANT = 1.15, 2.5, 0.4, 0.16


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
    row, column = rows // 2, 4
    targets = {(1, row): "lit", (column, row): "shadowed"}

    def checks(first_row: int) -> list[tuple[Rect, str, str | None]]:
        return [
            (Rect(x, y, 1, 1), "light" if (x + y - row) % 2 == 0 else "dark", targets.get((x, y)))
            for y in range(first_row, rows)
            for x in range(columns)
        ]

    # The shadow runs slantwise, so that its edge cannot be taken for the side of a check.
    def shadow(far: float, near: float) -> list[Point]:
        edges = ((-1.4, far), (1.4, far), (1.4, near), (-1.4, near))
        return [(column + 0.4 + side - _SLANT * (y - row - 0.5), y) for side, y in edges]

    cast = Shape(
        Polygon(tuple(shadow(-2, rows + 2))), "shadow", multiply=True, soft=softness, lifts=True
    )
    return Plate(
        name="checker-shadow",
        description="A light check in shadow has exactly the color of a dark check outside it.",
        origin="Adelson (1995)",
        slots={
            # A shadow much fainter, darker or more colorful than this no longer reads as one.
            "light": Free(lightness=(85, 100), chroma=(0, 30)),
            "shadow": Free(lightness=(52, 62), chroma=(0, 20)),
            "dark": Blend("light", "shadow", multiply=True),
            "dark_in_shadow": Blend("dark", "shadow", multiply=True),
        },
        panels=(Panel(columns, rows, (*(Shape(*check) for check in checks(0)), cast)),),
        inducers={"lit": "light", "shadowed": "dark_in_shadow"},
        goal=Goal("differ", ("lit", "shadowed")),
        degrees=DEGREES,
        scoring_size=check_size * min(columns, rows),
        reveal="lift",
        scene=_scene(checks(-_BEHIND), shadow(-1.4, rows + 0.15), columns, rows, softness, shape),
    )


def _camera(columns: int, rows: int) -> Callable[[float, float, float], Point]:
    """From a place on the board, and a height above it, to the scene's picture."""
    turn, tilt = math.radians(28), math.radians(41)
    distance = 2.3 * math.hypot(columns, rows + _BEHIND)

    def view(x: float, y: float, z: float) -> Point:
        x, y = x - columns / 2, y - (rows - _BEHIND) / 2
        x, y = x * math.cos(turn) - y * math.sin(turn), x * math.sin(turn) + y * math.cos(turn)
        depth = distance - y * math.cos(tilt) - z * math.sin(tilt)
        return x / depth, (y * math.sin(tilt) - z * math.cos(tilt)) / depth

    corners = [view(x, y, -_SLAB) for x in (0, columns) for y in (-_BEHIND, rows)]
    xs, ys = zip(*corners, view(4, -_BEHIND, _TALL), strict=True)
    zoom = 0.92 * min(_SCENE[0] / (max(xs) - min(xs)), _SCENE[1] / (max(ys) - min(ys)))
    left, top = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2

    def project(x: float, y: float, z: float) -> Point:
        across, down = view(x, y, z)
        return _SCENE[0] / 2 + (across - left) * zoom, _SCENE[1] / 2 + (down - top) * zoom

    return project


def _circle(x: float, y: float, radius: float, sides: int) -> list[Point]:
    angles = (math.tau * (side + 0.5) / sides for side in range(sides))
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]


def _scene(
    checks: list[tuple[Rect, str, str | None]],
    shadow: list[Point],
    columns: int,
    rows: int,
    softness: float,
    caster: str,
) -> Panel:
    project = _camera(columns, rows)

    def flat(points: Iterable[Point], z: float = 0) -> Polygon:
        return Polygon(tuple(project(x, y, z) for x, y in points))

    def wall(start: Point, end: Point, low: float, high: float) -> Polygon:
        return Polygon(flat([start, end], low).points + flat([end, start], high).points)

    shapes = [Shape(Rect(0, 0, *_SCENE), "#ececec")]
    for check, color, target in checks:
        left, top, right, bottom = check.box
        corners = (left, top), (right, top), (right, bottom), (left, bottom)
        shapes.append(Shape(flat(corners), color, target))
    (far_left, y), (far_right, _), *near = shadow
    x = min((far_left + far_right) / 2, columns - _RADIUS - 0.05)
    outline = flat([(x - _RADIUS, y), (x + _RADIUS, y), *near])
    blur = softness * 0.55 * math.dist(project(4, 0, 0), project(5, 0, 0))
    shapes.append(Shape(outline, "shadow", multiply=True, soft=blur, lifts=True))
    # Drawn after the shadow, the board's sides cover where it spills over the edge.
    for start in (0, rows), (columns, -_BEHIND):
        shapes.append(Shape(wall(start, (columns, rows), -_SLAB, 0), "dark_in_shadow"))
    # Among so many checks, the two to compare need a mark.
    for check in (check for check, _, target in checks if target):
        shapes.append(Shape(flat(_circle(check.x + 0.5, check.y + 0.5, 0.08, 24)), "#ffffff"))

    sides, reach = (96, _RADIUS) if caster == "cylinder" else (4, _RADIUS * math.sqrt(2))
    rim = _circle(x, y, reach, sides)
    for side in sorted(
        range(sides), key=lambda n: sum(y for _, y in flat([rim[n - 1], rim[n]]).points)
    ):
        # The light comes from behind, so the side toward the shadow is darkest.
        lit = 0.4 + 0.5 * ((1 - math.sin(math.tau * side / sides - _SLANT)) / 2) ** 0.8
        shapes.append(Shape(wall(rim[side - 1], rim[side], 0, _TALL), _green(lit), lifts=True))
    shapes.append(Shape(flat(rim, _TALL), _green(0.9), lifts=True))
    return Panel(*_SCENE, tuple(shapes))


def _green(light: float) -> str:
    return "#" + "".join(f"{round(channel * light):02x}" for channel in (150, 205, 165))
