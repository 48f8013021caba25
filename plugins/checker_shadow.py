"""The checker shadow: scored from above, and drawn for show in perspective."""

import math
from collections.abc import Callable, Iterable
from typing import Literal

from illusionlab.kit import Blend, Free, Goal, Panel, Plate, Polygon, Rect, Shape

from .contrast import require

Point = tuple[float, float]
_SCENE = 12.0, 9.0


def checker_shadow(
    columns: int = 6,
    rows: int = 5,
    softness: float = 0.7,
    shape: Literal["cylinder", "block"] = "cylinder",
    check_size: int = 8,
) -> Plate:
    """A light check in shadow has exactly the color of a dark check outside it."""
    require("columns", columns, 6, 12)
    require("rows", rows, 3, 12)
    require("softness", softness, 0, 0.8)
    # Smaller checks blur together in the model.
    require("check_size", check_size, 4, 32)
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
        return [(column + 0.4 + side - 0.16 * (y - row - 0.5), y) for side, y in edges]

    cast = Shape(
        Polygon(tuple(shadow(-2, rows + 2))), "shadow", multiply=True, soft=softness, lifts=True
    )
    return Plate(
        name="checker-shadow",
        description="A light check in shadow has exactly the color of a dark check outside it.",
        origin="Adelson (1995)",
        slots={
            "light": Free(lightness=(65, 100), chroma=(0, 45)),
            "shadow": Free(lightness=(45, 80), chroma=(0, 35)),
            "dark": Blend("light", "shadow", multiply=True),
            "dark_in_shadow": Blend("dark", "shadow", multiply=True),
        },
        panels=(Panel(columns, rows, (*(Shape(*check) for check in checks(0)), cast)),),
        inducers={"lit": "light", "shadowed": "dark_in_shadow"},
        goal=Goal("differ", ("lit", "shadowed")),
        scoring_size=check_size * min(columns, rows),
        reveal="lift",
        scene=_scene(checks(-3), shadow(-1.4, rows), columns, rows, softness, shape),
    )


def _camera(columns: int, rows: int) -> Callable[[float, float, float], Point]:
    """From a place on the board, and a height above it, to the scene's picture."""
    turn, tilt = math.radians(28), math.radians(41)
    reach = math.hypot(columns, rows + 3)

    def project(x: float, y: float, z: float) -> Point:
        x, y = x - columns / 2, y - (rows - 3) / 2
        x, y = x * math.cos(turn) - y * math.sin(turn), x * math.sin(turn) + y * math.cos(turn)
        zoom = 26.5 / (2.3 * reach - y * math.cos(tilt) - z * math.sin(tilt))
        down = y * math.sin(tilt) - z * math.cos(tilt)
        return _SCENE[0] / 2 + 0.2 + x * zoom, _SCENE[1] / 2 + 0.1 + down * zoom

    return project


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
    shapes.append(Shape(wall((0, rows), (columns, rows), -0.4, 0), "dark_in_shadow"))
    shapes.append(Shape(wall((columns, -3), (columns, rows), -0.4, 0), "dark"))
    for check, color, target in checks:
        left, top, right, bottom = check.box
        corners = (left, top), (right, top), (right, bottom), (left, bottom)
        shapes.append(Shape(flat(corners), color, target))
    # Ending inside the board keeps the blur from spilling past its edge.
    (far_left, far_y), (far_right, _) = shadow[:2]
    x, y, radius = (far_left + far_right) / 2, far_y, 1.15
    x = min(x, columns - radius - 0.05)
    near = [(px, py - 0.1) for px, py in shadow[2:]]
    outline = flat([(x - radius, y), (x + radius, y), *near])
    blur = softness * 5.5 / math.hypot(columns, rows + 3)
    shapes.append(Shape(outline, "shadow", multiply=True, soft=blur, lifts=True))

    sides, reach = (96, radius) if caster == "cylinder" else (4, radius * math.sqrt(2))
    angles = [math.tau * (n + 0.5) / sides for n in range(sides)]
    rim = [(x + reach * math.cos(angle), y + reach * math.sin(angle)) for angle in angles]
    walls = [(rim[n - 1], rim[n], angles[n] - math.pi / sides) for n in range(sides)]
    for start, end, facing in sorted(
        walls, key=lambda w: project(*w[0], 0)[1] + project(*w[1], 0)[1]
    ):
        # The light comes from behind, so the side toward the shadow is darkest.
        lit = 0.3 + 0.5 * ((1 - math.sin(facing - 0.16)) / 2) ** 0.8
        shapes.append(Shape(wall(start, end, 0, 2.5), _green(lit), lifts=True))
    shapes.append(Shape(flat(rim, 2.5), _green(0.85), lifts=True))
    return Panel(*_SCENE, tuple(shapes))


def _green(light: float) -> str:
    return "#" + "".join(f"{round(channel * light):02x}" for channel in (150, 205, 165))
