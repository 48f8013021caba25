"""Kitaoka's gray strawberries, in any photograph.

The search chooses the color of the object's pixels, and the veil is the one that gives it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from illusionlab.color import (
    Bytes,
    Floats,
    from_hex,
    from_lab,
    from_lch,
    hue_turn,
    parse_color,
    to_bytes,
    to_hex,
    to_lab,
    to_lch,
)
from illusionlab.kit import (
    DEGREES,
    Blend,
    Free,
    Goal,
    IllusionError,
    Mark,
    Panel,
    Photo,
    Plate,
    Rect,
    Shape,
    Wish,
    check_range,
    read_mask,
    read_photo,
)

from .strawberries import strawberries
from .subjects import Subject

_SAYS = (
    "Under a veil of colored light an object keeps its color, though its pixels are only lighter "
    "and darker shades of the chip beside it."
)
_CAVEAT = (
    "The observers predict only the contrast with the veil, a pale tint. They do not discount a "
    "light or know an object, so the veil's hue and strength follow from the object's color, and "
    "a search chooses only among such veils."
)
_TINT, _ANY_TINT = (9.0, 12.0), (8.0, 20.0)
"""The chroma of pixels that are to have one other hue, or any."""
_SLACK, _ANY_SLACK = 6, 140
"""The degrees that they may be off that hue, or off the opposite of the object's own."""
_TURNS, _TURNED_TINTS = (-105, 70, -65, 105), (10, 8, 6)
"""Examples' pixels are so many degrees off the object's hue, with the first chroma that fits."""
_LEVELS = np.arange(25.0, 80)
_ROOM = 8
"""The least range of L* that a veil must leave to search."""
_CARD, _SCORING_SIZE = 0.2, 96
"""The width of the chip's panel, as a share of the height."""


def photograph(
    picture: Path | None = None,
    at: str | tuple[float, float] | None = None,
    mask: Path | None = None,
    hue: str = "gray",
    vivid: float = 1.3,
) -> Plate:
    """An object keeps its color under a veil of light, though its pixels are gray."""
    photo = read_photo(picture) if picture else strawberries()
    if mask and at:
        raise IllusionError("name the object with at or with mask, not both")
    check_range("vivid", vivid, 0.5, 3)
    subject = _subject(photo, _point(at), read_mask(mask, photo).tobytes() if mask else None)
    color, outline = subject.color(vivid), subject.outline
    opacity, pixels, examples = _veiling(color, hue)
    own, (height, width) = to_hex(color), outline.mask.shape
    whole, card = outline.frame, max(_CARD * height, 5 * subject.spot.rx)
    scene = _scene(subject, own)
    veiled = (
        Shape(whole, scene.mean, lifts=True, photo=scene),
        Shape(whole, "veil", opacity=opacity, lifts=True),
        Shape(outline, "veiled"),
        Shape(outline, "#ffffff", stencil=subject.lights),
        Shape(outline, "#000000", stencil=subject.shades),
        Shape(subject.spot, "veiled", "object"),
    )
    chip = (
        Shape(Rect(0, 0, card, height), "#ececec", lifts=True),
        Shape(Rect(0.2 * card, height / 2 - 0.3 * card, 0.6 * card, 0.6 * card), "veiled"),
        # Measured at the spot's size, or size alone would set the two apart.
        Shape(replace(subject.spot, x=card / 2, y=height / 2), "veiled", "chip"),
    )
    return Plate(
        name="photograph",
        description=_SAYS,
        origin="Kitaoka (2017); Land (1959)",
        slots={
            "pixels": pixels,
            "veil": Blend(own, "pixels", 1 / opacity),
            "veiled": Blend(own, "veil", opacity),
        },
        panels=(Panel(width, height, veiled), Panel(card, height, chip)),
        inducers={"object": "veil", "chip": "#ececec"},
        goal=Goal("differ", ("object", "chip"), _wish(color)),
        degrees=DEGREES,
        scoring_size=_SCORING_SIZE,
        reveal="lift",
        caveat=_CAVEAT,
        examples=tuple({"pixels": color} for color in examples),
        marks=(Mark("object"), Mark("chip", (card / 2, height / 2 + 0.6 * card))),
        intricate=True,
    )


@lru_cache(2)
def _subject(photo: Photo, at: tuple[float, float] | None, mask: bytes | None) -> Subject:
    """Kept, as is its scene, since a plate is often loaded again with one option changed."""
    marked = np.frombuffer(mask, np.uint8).reshape(photo.pixels.shape[:2]) > 0 if mask else None
    return Subject(photo, at, marked)


@lru_cache(2)
def _scene(subject: Subject, color: str) -> Photo:
    return subject.scene(from_hex(color))


def _point(at: str | tuple[float, float] | None) -> tuple[float, float] | None:
    if not at:
        return None
    try:
        x, y = map(float, re.split("[,:]", at.strip("()[] ")) if isinstance(at, str) else at)
    except ValueError:
        raise IllusionError(f"at is written like 0.4,0.6, not {at}") from None
    for name, share in ("width", x), ("height", y):
        check_range(f"at, as a share of the picture's {name} from the top left,", share, 0, 1)
    return x, y


def _hue_of(color: Bytes) -> float:
    """That a gray takes on from a little of this color."""
    return float(to_lch(to_lab(0.45 + color / 2550))[2])


def _wanted(own: Bytes, hue: str) -> tuple[tuple[float, float], int, int]:
    """The range of chroma for the object's pixels, their hue, and the slack in that."""
    if hue.lower() == "any":
        return _ANY_TINT, round(_hue_of(own)) + 180, _ANY_SLACK
    if np.ptp(color := from_hex(parse_color(hue))):
        return _TINT, round(_hue_of(color)), _SLACK
    return (0.0, 0.0), 0, 0


def _veiling(own: Bytes, hue: str) -> tuple[float, Free, list[str]]:
    """The thinnest veil that will do, the colors that it can give the object, and some examples."""
    chromas, angle, slack = _wanted(own, hue)
    wanted = _colors(chromas, np.linspace(angle - slack, angle + slack, 15))
    for opacity in (percent / 100 for percent in range(25, 100)):
        if len(levels := _reached(own, opacity, wanted)) >= _ROOM:
            break
    hues = ((angle - slack) % 360, (angle + slack) % 360) if slack else None
    others = () if chromas == _TINT else _other_hues(own, opacity)  # Not if one was asked for.
    some = [(np.median(levels), np.mean(chromas), angle), *others]
    examples = [*map(to_hex, to_bytes(from_lab(from_lch(np.array(some)))))]
    return opacity, Free((levels[0], levels[-1]), chromas, hues), examples


def _colors(chromas: ArrayLike, angles: ArrayLike) -> Floats:
    """In sRGB: (levels, chromas, angles, 3)."""
    return from_lab(from_lch(np.stack(np.meshgrid(_LEVELS, chromas, angles, indexing="ij"), -1)))


def _reached(own: Bytes, opacity: float, colors: Floats) -> list[float]:
    """The levels of L* at which a veil can give the object every one of these colors."""
    veils = own + (colors * 255 - own) / opacity
    return list(_LEVELS[((veils >= 3) & (veils <= 252)).all(axis=(1, 2, 3))].tolist())


def _other_hues(own: Bytes, opacity: float) -> Iterator[tuple[float, float, float]]:
    for angle in (_hue_of(own) + turn for turn in _TURNS):
        for chroma in _TURNED_TINTS:
            if levels := _reached(own, opacity, _colors(chroma, angle)):
                yield levels[len(levels) // 2], chroma, angle
                break


def _wish(own: Bytes) -> Wish:
    hues: dict[Wish, int] = {
        "redder": 0,
        "warmer": 55,
        "yellower": 90,
        "greener": 180,
        "cooler": 235,
        "bluer": 270,
    }
    return min(hues, key=lambda wish: abs(float(hue_turn(_hue_of(own), hues[wish]))))
