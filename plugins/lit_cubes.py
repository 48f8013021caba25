"""One tiled cube under two colored lights, after Lotto and Purves.

Each light has tiles of its own color. A light multiplies what it falls on, so the second color
under the first light is exactly the first color under the second.
"""

from collections.abc import Callable, Iterator

from illusionlab.kit import DEGREES, Apart, Free, Goal, Mark, Panel, Plate, Polygon, Rect, Shape

from .solids import Camera, Place, corners

_TILES = {
    "1": "left_light",
    "2": "right_light",
    "w": "#ffffff",
    "r": "#e8473f",
    "g": "#3cb45c",
}
_TOP = "w1wgw", "2wrw1", "w2w1w", "gw1w2", "wr2ww"
_LEFT = "1wg2r", "wr1ww", "2wwg1", "w1r2w", "gw2wr"
_RIGHT = "w2r1w", "g1ww2", "wwg2r", "r2w1w", "1wwrg"
_SIDE, _JOINT, _BORDER = len(_TOP), 0.04, 1.25
_FLOOR, _WALL, _BODY = "#b8b8b8", "#909090", "#646464"
_SCENE = 8.0, 8.0
"""Of each light's half."""
_LIT = {"left": ("left_light", "right_light"), "right": ("right_light", "left_light")}
"""For each target its light, and its tiles' color."""


def lit_cubes() -> Plate:
    """Tiles that look unlike under two colored lights have exactly the same color."""
    light = Free(lightness=(66, 92), chroma=(30, 58))
    return Plate(
        name="lit-cubes",
        description="Tiles that look unlike under two colored lights have exactly the same color.",
        origin="Lotto and Purves (2002), Trends in Neurosciences 25",
        slots={"left_light": light, "right_light": light},
        panels=tuple(map(_from_above, _LIT)),
        inducers={target: light for target, (light, _) in _LIT.items()},
        goal=Goal("differ", tuple(_LIT)),
        degrees=DEGREES,
        scoring_size=96,
        apart=(Apart("left_light", "right_light"),),
        reveal="fade",
        scene=Panel(
            2 * _SCENE[0], _SCENE[1], (*_in_room("left", 0), *_in_room("right", _SCENE[0]))
        ),
        marks=tuple(map(Mark, _LIT)),
        examples=({"left_light": "#f5e080", "right_light": "#9aaaff"},),
    )


def _tiles(pattern: tuple[str, ...], target: str | None) -> Iterator[tuple[Rect, str, str | None]]:
    for y, row in enumerate(pattern):
        for x, color in enumerate(map(_TILES.__getitem__, row)):
            tile = Rect(x + _JOINT, y + _JOINT, 1 - 2 * _JOINT, 1 - 2 * _JOINT)
            yield tile, color, target if target and color == _LIT[target][1] else None


def _from_above(target: str) -> Panel:
    whole = Rect(0, 0, _SIDE + 2 * _BORDER, _SIDE + 2 * _BORDER)
    tiles = [
        Shape(Rect(tile.x + _BORDER, tile.y + _BORDER, tile.width, tile.height), color, named)
        for tile, color, named in _tiles(_TOP, target)
    ]
    under = Shape(whole, _FLOOR), Shape(Rect(_BORDER, _BORDER, _SIDE, _SIDE), _BODY)
    light = Shape(whole, _LIT[target][0], multiply=True)
    return Panel(whole.width, whole.height, (*under, *tiles, light))


def _in_room(target: str, edge: float) -> Iterator[Shape]:
    room, square = Rect(edge, 0, *_SCENE), corners(Rect(0, 0, _SIDE, _SIDE))
    camera = Camera((_SIDE / 2,) * 3, 4.5 * _SIDE, 42, 50).framing(
        [(x, y, z) for x, y in square for z in (0, _SIDE)],
        Rect(edge + 0.5, 0.45, _SCENE[0] - 1, _SCENE[1] - 1),
    )
    faces: list[tuple[tuple[str, ...], Callable[[float, float], Place], float]] = [
        (_TOP, lambda x, y: (x, y, _SIDE), 0),
        (_LEFT, lambda x, y: (x, _SIDE, _SIDE - y), 0.16),
        (_RIGHT, lambda x, y: (_SIDE, x, _SIDE - y), 0.36),
    ]
    yield Shape(room, _FLOOR)
    yield Shape(Rect(edge, 0, room.width, 0.42 * room.height), _WALL)
    cast = camera.level([(0, 0), (_SIDE + 1.2, -0.6), (_SIDE + 1.2, _SIDE - 0.5), *square[2:]])
    yield Shape(cast, "#000000", opacity=0.4, soft=0.35)
    for pattern, place, shade in faces:
        face: Polygon = camera.face(place(*point) for point in square)
        yield Shape(face, _BODY)
        for tile, color, named in _tiles(pattern, None if shade else target):
            yield Shape(camera.face(place(*point) for point in corners(tile)), color, named)
        if shade:
            yield Shape(face, "#000000", opacity=shade)
    yield Shape(room, _LIT[target][0], multiply=True)
