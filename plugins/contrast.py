"""Plates of simultaneous contrast, after Albers' Interaction of Color."""

from typing import Literal

from illusionlab.kit import (
    DEGREES,
    Apart,
    Ellipse,
    Free,
    Goal,
    Panel,
    Plate,
    Polygon,
    Rect,
    Shape,
    check_range,
)

Outline = Literal["square", "circle", "diamond"]
ALBERS = "Albers (1963), Interaction of Color"


def _patch(shape: Outline, x: float, y: float, size: float) -> Rect | Ellipse | Polygon:
    half = size / 2
    if shape == "circle":
        return Ellipse(x, y, half, half)
    if shape == "diamond":
        return Polygon(((x, y - half), (x + half, y), (x, y + half), (x - half, y)))
    return Rect(x - half, y - half, size, size)


def _panel(ground: str, patch: str, patch_size: float, shape: Outline) -> Panel:
    check_range("patch_size", patch_size, 0.01, 0.9)
    figure = _patch(shape, 0.5, 0.5, patch_size)
    return Panel(1, 1, (Shape(Rect(0, 0, 1, 1), ground), Shape(figure, patch, target=ground)))


def simultaneous_contrast(
    grounds: int = 2, patch_size: float = 0.25, shape: Outline = "square", size: int = 32
) -> Plate:
    """One patch color on two or more grounds."""
    check_range("grounds", grounds, 2, 12)
    middle = ["middle"] if grounds == 3 else [f"middle{n}" for n in range(1, grounds - 1)]
    names = ("left", *middle, "right")
    return Plate(
        name="simultaneous-contrast",
        description="One patch color on two or more grounds.",
        origin=f"Chevreul (1839); {ALBERS}",
        slots={name: Free() for name in ("patch", *names)},
        panels=tuple(_panel(name, "patch", patch_size, shape) for name in names),
        inducers={name: name for name in names},
        goal=Goal("differ", names),
        degrees=min(DEGREES / 2 * grounds, 2 * DEGREES),
        scoring_size=size,
    )


def two_look_like_one(
    tolerance: float = 2.0, patch_size: float = 0.25, shape: Outline = "square", size: int = 32
) -> Plate:
    """Two patch colors, each on a ground that makes it look like the other."""
    names = ("left", "right")
    return Plate(
        name="two-look-like-one",
        description="Two patch colors, each on a ground that makes it look like the other.",
        origin=ALBERS,
        slots={name: Free() for name in ("left_patch", "right_patch", *names)},
        panels=tuple(_panel(name, f"{name}_patch", patch_size, shape) for name in names),
        inducers={name: name for name in names},
        goal=Goal("match", names, tolerance=tolerance),
        degrees=DEGREES,
        scoring_size=size,
    )


def one_looks_like_two(
    strip_width: float = 0.25,
    end_length: float = 0.25,
    band_width: float = 0.1875,
    shape: Literal["square", "round"] = "square",
    size: int = 32,
) -> Plate:
    """One strip runs under two bands, and each of its ends lies on its own ground."""
    check_range("strip_width", strip_width, 0.01, 0.9)
    check_range("end_length", end_length, strip_width / 2 if shape == "round" else 0.01, 1)
    check_range("band_width", band_width, 0.01, 1)
    middle = band_width + end_length + 0.3125
    top, radius = (1 - strip_width) / 2, strip_width / 2
    length = band_width + end_length - (radius if shape == "round" else 0)
    shapes = [Shape(Rect(0, 0, middle, 1), "left"), Shape(Rect(middle, 0, middle, 1), "right")]
    for side, start, tip in ("left", middle - length, -length), ("right", middle, length):
        shapes.append(Shape(Rect(start, top, length, strip_width), "strip", target=side))
        if shape == "round":
            shapes.append(Shape(Ellipse(middle + tip, 0.5, radius, radius), "strip", target=side))
    shapes += [
        Shape(Rect(middle - band_width, 0, band_width, 1), "left_band", lifts=True),
        Shape(Rect(middle, 0, band_width, 1), "right_band", lifts=True),
    ]
    return Plate(
        name="one-looks-like-two",
        description="One strip runs under two bands, and each of its ends lies on its own ground.",
        origin=ALBERS,
        slots={name: Free() for name in ("strip", "left", "right")}
        # The bands do little to the strip, so a search would leave them murky.
        | {
            "left_band": Free(lightness=(72, 92), chroma=(35, 70)),
            "right_band": Free(lightness=(28, 48), chroma=(30, 60)),
        },
        panels=(Panel(2 * middle, 1, tuple(shapes)),),
        inducers={"left": "left", "right": "right"},
        goal=Goal("differ", ("left", "right")),
        degrees=DEGREES,
        scoring_size=size,
        apart=(
            Apart("strip", "left_band"),
            Apart("strip", "right_band"),
            Apart("left_band", "right_band"),
        ),
        reveal="lift",
    )
