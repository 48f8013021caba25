"""Color values, conversions and differences, on arrays whose last axis holds the channels.

Lab and its differences are written out because every command needs them, and `colour` is slow to
import. Only `to_bytes` clamps an array: a read-out outside the sRGB cube must stay outside.
"""

import logging
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from illusionlab.errors import IllusionError

Floats: TypeAlias = NDArray[np.floating[Any]]
Bytes: TypeAlias = NDArray[np.uint8]
Bools: TypeAlias = NDArray[np.bool_]

# IEC 61966-2-1, with each row divided by D65 white so that grays are exactly neutral.
_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_XYZ /= _XYZ.sum(axis=1, keepdims=True)
_RGB = np.linalg.inv(_XYZ)
_KNEE = 6 / 29
# The channels that each CSS function clamps, from 0 to this.
_CLAMPS: dict[str, dict[str, float]] = {
    "rgb": {"red": 1, "green": 1, "blue": 1},
    "hsl": {"saturation": 1, "lightness": 1},
    "hwb": {"whiteness": 1, "blackness": 1},
    "lab": {"lightness": 100},
    "lch": {"lightness": 100, "chroma": math.inf},
    "oklab": {"lightness": 1},
    "oklch": {"lightness": 1, "chroma": math.inf},
}
# An sRGB color written to a few digits in another space lands this far outside.
_GAMUT_SLACK = 0.01

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    """A written color as `#rrggbb`, with what that leaves out."""

    color: str
    opaque: bool = True
    mapped: bool = False
    """It lay outside sRGB."""


def parse_color(color: str | Sequence[int]) -> str:
    """Any opaque CSS color, hex digits without `#`, or three bytes, as `#rrggbb`."""
    if not isinstance(color, str):
        if np.shape(color) != (3,) or not all(
            isinstance(c, int | np.integer) and 0 <= c <= 255 for c in color
        ):
            raise IllusionError(f"{color!r} is not a color; give three whole numbers, 0 to 255")
        return to_hex(color)
    reading = read_color(color)
    if not reading.opaque:
        raise IllusionError(f"{color!r} is translucent; give an opaque color")
    if reading.mapped:
        _log.warning("%s is outside sRGB, and was mapped to %s", color.strip(), reading.color)
    return reading.color


def is_color(text: str) -> bool:
    """Whether `parse_color` takes it."""
    try:
        return read_color(text).opaque
    except IllusionError:
        return False


def read_color(written: str) -> Reading:
    """Any CSS color or bare hex digits, clamped, mapped and rounded as CSS Color 4 says."""
    text = written.strip().lower()
    if re.fullmatch(r"[0-9]{1,5}", text):
        raise IllusionError(
            f"{written!r} is not a color; write red, green and blue like 'rgb(255, 136, 0)' or, "
            f"if a spreadsheet dropped its zeros, write #{text:0>6}"
        )
    if digits := re.fullmatch(r"#?([0-9a-f]{6}|[0-9a-f]{3})", text):
        return Reading("#" + "".join(digit * (6 // len(digits[1])) for digit in digits[1]))
    try:
        return _read_css(text)
    except (ValueError, OverflowError):
        raise IllusionError(
            f"{written[:60]!r} is not a color; "
            "write it like '#ff8800', 'rgb(255, 136, 0)' or 'orange'"
        ) from None


def _read_css(text: str) -> Reading:
    from coloraide import Color

    parsed = Color(text)
    function = text.partition("(")[0].removesuffix("a")
    for channel, most in _CLAMPS.get(function, {}).items():
        parsed[channel] = min(max(parsed.get(channel, nans=False), 0), most)
    if not all(abs(value) < 1e6 for value in parsed.coords(nans=False)):
        raise OverflowError(text)
    srgb = parsed.convert("srgb")
    mapped = not srgb.in_gamut(tolerance=_GAMUT_SLACK)
    # CSS rounds halves up, and the conversion may leave one a last digit short.
    rgb = np.floor(np.array(srgb.fit(method="oklch-chroma").coords(nans=False)) * 255 + 0.5 + 1e-9)
    return Reading(to_hex(rgb), parsed.alpha(nans=False) >= 1, mapped)


def from_hex(color: str) -> Bytes:
    return np.frombuffer(bytes.fromhex(color[1:]), dtype=np.uint8)


def to_hex(color: ArrayLike) -> str:
    return "#" + np.asarray(color, dtype=np.uint8).tobytes().hex()


def to_bytes(rgb: ArrayLike) -> Bytes:
    """sRGB from 0 to 1, clamped and rounded to 8 bits."""
    return np.asarray(np.rint(np.clip(np.asarray(rgb), 0, 1) * 255), dtype=np.uint8)


def to_linear(rgb: Floats) -> Floats:
    return np.where(rgb <= 0.04045, rgb / 12.92, (np.abs(rgb + 0.055) / 1.055) ** 2.4)


_LINEAR = to_linear(np.arange(256) / 255)


def from_linear(linear: Floats) -> Floats:
    return np.where(
        linear <= 0.0031308, linear * 12.92, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055
    )


def linear_light(colors: Bytes, kind: type[np.floating[Any]] = np.float32) -> Floats:
    """8-bit sRGB in linear light, by default in half the memory, for whole pictures."""
    return np.asarray(_LINEAR.astype(kind)[colors])


def to_xyz(linear: Floats) -> Floats:
    """As shares of D65 white's."""
    # Not a matrix product, whose last digit depends on how many colors come at once.
    return np.asarray(np.einsum("...j,ij->...i", linear, _XYZ.astype(linear.dtype)))


def compress(xyz: Floats) -> Floats:
    """CIELAB's cube root, with its straight start."""
    return np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29)


def lab_of_roots(roots: Floats) -> Floats:
    x, y, z = roots[..., 0], roots[..., 1], roots[..., 2]
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def to_lab(rgb: Floats) -> Floats:
    """sRGB from 0 to 1 as CIELAB under D65."""
    return lab_of_roots(compress(to_xyz(to_linear(rgb))))


def from_lab(lab: Floats) -> Floats:
    y = (lab[..., 0] + 16) / 116
    f = np.stack([y + lab[..., 1] / 500, y, y - lab[..., 2] / 200], axis=-1)
    xyz = np.where(f > _KNEE, f * f * f, 3 * _KNEE**2 * (f - 4 / 29))
    return from_linear(np.einsum("...j,ij->...i", xyz, _RGB))


def to_lch(lab: Floats) -> Floats:
    """Lab as lightness, chroma, and hue in degrees."""
    a, b = lab[..., 1], lab[..., 2]
    return np.stack([lab[..., 0], np.hypot(a, b), np.degrees(np.arctan2(b, a)) % 360], axis=-1)


def from_lch(lch: Floats) -> Floats:
    chroma, hue = lch[..., 1], np.radians(lch[..., 2])
    return np.stack([lch[..., 0], chroma * np.cos(hue), chroma * np.sin(hue)], axis=-1)


def hue_turn(start: ArrayLike, end: ArrayLike) -> Floats:
    """From one hue to another by the short way: -180 to 180 degrees."""
    return np.asarray((np.subtract(end, start) + 180) % 360 - 180)


def fit_chroma(lch: Floats) -> Floats:
    """The same lightness and hue, with the chroma lowered as far as sRGB needs."""
    lab = from_lch(lch)
    gray = lab * [1, 0, 0]
    share, step = np.zeros((*lab.shape[:-1], 1)), 1.0
    for _ in range(9):
        trial = np.minimum(share + step, 1)
        inside = np.abs(from_lab(gray + trial * (lab - gray)) - 0.5) <= 0.501
        share, step = np.where(inside.all(axis=-1, keepdims=True), trial, share), step / 2
    return np.where([False, True, False], lch * share, lch)


def delta_e(first: Floats, second: Floats, metric: str = "ciede2000") -> Floats:
    """The `din99` or `ciede2000` difference between Lab colors."""
    first, second = np.asarray(first, np.float64), np.asarray(second, np.float64)
    with np.errstate(invalid="ignore"):  # Far outside the gamut there is no difference to give.
        return np.asarray({"din99": _din99, "ciede2000": _ciede2000}[metric](first, second))


def _din99(first: Floats, second: Floats) -> Floats:
    """The distance in the space of DIN 6176, less a last turn that changes no distance."""

    def place(lab: Floats) -> tuple[Floats, Floats]:
        turned = (lab[..., 1] + 1j * lab[..., 2]) * np.exp(-1j * np.radians(16))
        turned = turned.real + 0.7j * turned.imag
        chroma = np.maximum(0.045 * abs(turned), 1e-300)
        return 105.509 * np.log1p(0.0158 * lab[..., 0]), turned * (np.log1p(chroma) / chroma)

    (lightness, tint), (other_lightness, other_tint) = place(first), place(second)
    return np.asarray(np.hypot(lightness - other_lightness, abs(tint - other_tint)))


def _ciede2000(first: Floats, second: Floats) -> Floats:
    """By the equations of Sharma, Wu and Dalal (2005)."""

    def vividness(chroma: Floats) -> Floats:
        return np.asarray(np.sqrt(chroma**7 / (chroma**7 + 25.0**7)))

    (l1, a1, b1), (l2, a2, b2) = np.moveaxis(first, -1, 0), np.moveaxis(second, -1, 0)
    stretch = 1.5 - vividness((np.hypot(a1, b1) + np.hypot(a2, b2)) / 2) / 2
    c1, c2 = np.hypot(stretch * a1, b1), np.hypot(stretch * a2, b2)
    h1, h2 = (np.degrees(np.arctan2(b, stretch * a)) % 360 for a, b in ((a1, b1), (a2, b2)))
    # Not hue_turn, since exactly opposite hues must turn the way that they are numbered.
    turn = h2 - h1 - 360 * np.sign(h2 - h1) * (abs(h2 - h1) > 180)
    off_gray, chroma, hue = ((l1 + l2) / 2 - 50) ** 2, (c1 + c2) / 2, (h1 + turn / 2) % 360
    terms = (-0.17, 1, -30), (0.24, 2, 0), (0.32, 3, 6), (-0.2, 4, -63)
    ripple = 1 + sum(size * np.cos(np.radians(n * hue + phase)) for size, n, phase in terms)
    lighter = (l2 - l1) / (1 + 0.015 * off_gray / np.sqrt(20 + off_gray))
    stronger = (c2 - c1) / (1 + 0.045 * chroma)
    turned = 2 * np.sqrt(c1 * c2) * np.sin(np.radians(turn / 2)) / (1 + 0.015 * chroma * ripple)
    blue = 2 * vividness(chroma) * np.sin(np.radians(60 * np.exp(-(((hue - 275) / 25) ** 2))))
    return np.asarray(np.sqrt(lighter**2 + stronger**2 + turned**2 - blue * stronger * turned))


def contrast_ratio(first: Floats, second: Floats) -> Floats:
    """The WCAG 2 contrast between sRGB colors, from 1 to 21."""
    a, b = (to_linear(rgb) @ _XYZ[1] + 0.05 for rgb in (first, second))
    return np.asarray(np.maximum(a, b) / np.minimum(a, b))


def blend(under: Bytes, over: Bytes, alpha: Floats | float, multiply: bool = False) -> Bytes:
    """Lay a veil (mixed in sRGB, as paint programs do) or a shadow (multiplied in linear light)."""
    if multiply:
        light = 1 - alpha + alpha * _LINEAR[over]
        return to_bytes(from_linear(_LINEAR[under] * light))
    return to_bytes((under * (1 - alpha) + over * alpha) / 255)
