"""Shaded spheres behind stripes of three colors, after David Novick."""

from collections.abc import Iterator

from illusionlab.kit import Apart, Ellipse, Free, Goal, Panel, Plate, Rect, Shape, check_range

_STRIPES = "first", "second", "third"
_WIDTH, _HEIGHT, _RADIUS = 48.0, 32.0, 4.7
_ROWS = (5.9, 0.7), (16.0, -0.7), (26.1, 0.7)
"""Each row's height in the picture, and how far it is pushed aside."""
_COLUMNS = 7.5, 18.5, 29.5, 40.5
_IN_FRONT = "0120", "1201", "2012"


def confetti_spheres(stripes: int = 144) -> Plate:
    """Shaded spheres of one color take on the color of the stripes that cross in front of them."""
    check_range("stripes", stripes, 48, 288)
    thick = _HEIGHT / stripes

    def stripe(number: int, left: float, width: float) -> Shape:
        return Shape(Rect(left, number * thick, width, thick), _STRIPES[number % 3], lifts=True)

    shapes = [stripe(number, 0, _WIDTH) for number in range(stripes)]
    for (y, aside), fronts in zip(_ROWS, _IN_FRONT, strict=True):
        crossing = range(int((y - _RADIUS) / thick), int((y + _RADIUS) / thick) + 1)
        for x, front in zip(_COLUMNS, map(int, fronts), strict=True):
            left = x + aside - _RADIUS - 0.1
            before = [stripe(n, left, 2 * _RADIUS + 0.2) for n in crossing if n % 3 == front]
            shapes += _sphere(x + aside, y, _STRIPES[front], before)
    vivid = Free(lightness=(35, 88), chroma=(45, 110))
    return Plate(
        name="confetti-spheres",
        description=(
            "Twelve spheres of one color take on the color of the stripes that cross in front."
        ),
        origin="David Novick (2019), after Munker (1970)",
        slots={"sphere": Free(lightness=(78, 90), chroma=(0, 35))} | dict.fromkeys(_STRIPES, vivid),
        panels=(Panel(_WIDTH, _HEIGHT, tuple(shapes)),),
        inducers={name: name for name in _STRIPES},
        goal=Goal("differ", _STRIPES),
        direction="assimilation",
        degrees=8,
        scoring_size=stripes,
        apart=tuple(Apart(_STRIPES[n - 1], _STRIPES[n]) for n in range(3)),
        reveal="lift",
    )


def _sphere(x: float, y: float, target: str, stripes: list[Shape]) -> Iterator[Shape]:
    """Lit from the upper left. Its target is the even ring between the gleam and the shade."""
    ball, r = Ellipse(x, y, _RADIUS, _RADIUS), _RADIUS
    x, y = x - 0.26 * r, y - 0.3 * r
    gleam, shade = 0.3 * r, 0.46 * r
    yield Shape(ball, "sphere")
    yield Shape(Ellipse(x, y, shade, shade, gleam / shade), "sphere", target)
    yield Shape(ball, "#000000", opacity=0.66, radial=(x, y, shade, 1.42 * r))
    yield from stripes
    yield Shape(Ellipse(x, y, gleam, gleam), "#ffffff", opacity=0.9, radial=(x, y, gleam, 0.04 * r))
