"""Finds the object of a photograph by its tint, and parts its color from its shading.

A tint is a pixel less its gray: a point in a plane, here a complex number whose angle is the hue.
A veil moves every tint alike, so it can bring only one of them to gray.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

from illusionlab.color import Bools, Bytes, Floats, to_bytes
from illusionlab.kit import Ellipse, IllusionError, Photo

Tints: TypeAlias = NDArray[np.complexfloating[Any, Any]]
_PALEST, _STRONGEST = 20, 240
"""In 8-bit levels. A weaker tint is hardly a color, and a JPEG's noise comes near it."""
_PALER, _TURNED = 0.42, 0.26
"""How much paler an object's pixel may be than its tint, and how far off its hue, as shares."""
_VIVID = 0.9
"""The quantile of an object's tints that counts as its own."""
_CELLS = 192
"""Along the longer side of the grid on which regions are told apart."""
_LARGEST = 0.13
"""The share of a picture past which an object's tint is matched more strictly. Wide fields of gray
look gray, so its paler parts are better left to the veil."""
_FADE = 0.5
"""Over this distance beyond an object's tints, the photograph's own come back."""
_NEARLY = 0.65
"""A pixel that is eased this far toward the object's color joins the object."""
_RELIEF = 1.25
"""Deepens the shading, which has lost the changes of tint that went with it."""
_SPOT = 0.008, 0.016
"""The least and the most radius of the spot, as shares of the picture's longer side."""


@dataclass(frozen=True, eq=False)
class Subject:
    """An object as one color, with its lights and shades apart."""

    color: Bytes
    mask: Bools
    spot: Ellipse
    """Where it is neither lighter nor darker than the color."""
    lights: Photo
    shades: Photo
    scene: Photo
    """The photograph, eased toward the color around the mask so that no seam shows."""


def subject_of(
    photo: Photo, at: tuple[float, float] | None, mask: Bools | None, vivid: float
) -> Subject:
    """Its color has the tint of its most vivid pixels, times `vivid`."""
    pixels = photo.pixels.astype(np.float32)
    red, green, blue = np.moveaxis(pixels, -1, 0)
    tints = red - (green + blue) / 2 + (green - blue) * np.complex64(0.866j)
    step = max(1, max(tints.shape) // _CELLS)
    marked = mask is not None
    mask, akin = _region(tints, at, step) if mask is None else (mask, np.zeros_like(red))
    tint = _checked(tints[mask].mean(dtype=complex), "the object")
    lumas, relative = (3 * red + 6 * green + blue) / 10, tints / tint
    usual = float(np.median(lumas[mask]))
    color = _color(pixels[mask], relative.real[mask], vivid, usual)
    near = (scipy.ndimage.uniform_filter(mask.astype(np.float32), 8 * step + 1) * 3).clip(0, 1)
    # In step with how much of the object's tint a pixel has, as on a shaded or glossy surface.
    share = ((relative.real - abs(relative.imag) / 4 - 0.3) / 0.6).clip(0, 1)
    pull = np.maximum(near * share, akin)
    if not marked:
        mask = mask | ((pull > _NEARLY) & (near > 0.3))
    spot = _spot(np.where(mask, np.abs(lumas - usual), 255), mask, step)
    rows, columns = (np.arange(side, dtype=np.float32) + 0.5 for side in mask.shape)
    away = np.hypot(columns - spot.x, rows[:, None] - spot.y) / spot.rx
    mask, steps = mask | (away < 1), (lumas - usual) * (2 * away - 2).clip(0, 1)
    pixels += pull[..., None] * (color + steps[..., None] - pixels)
    relief = _RELIEF * steps * (near > 0.01)
    lights, shades, scene = (
        Photo(np.rint(part).clip(0, 255).astype(np.uint8)) for part in (relief, -relief, pixels)
    )
    return Subject(color, mask, spot, lights, shades, scene)


def _spot(gaps: Floats, mask: Bools, step: int) -> Ellipse:
    """As large as fits in the mask, where the shading is nearest its middle and so least missed."""
    depth = scipy.ndimage.distance_transform_edt(np.pad(mask[::step, ::step], 1)).max() * step
    radius = float(np.clip(depth / 2, *np.multiply(_SPOT, max(mask.shape))))
    side = 2 * round(1.3 * radius) + 1
    costs = scipy.ndimage.uniform_filter(gaps, side, mode="constant", cval=255)
    y, x = divmod(int(costs.argmin()), mask.shape[1])
    return Ellipse(x + 0.5, y + 0.5, radius, radius)


def _color(pixels: Floats, strengths: Floats, vivid: float, luma: float) -> Bytes:
    """The mean's hue, as strong as the most vivid pixels, and as near this luma as sRGB allows."""
    offsets = pixels.mean(axis=0, dtype=np.float64)
    offsets -= offsets @ (3, 6, 1) / 10
    offsets *= min(vivid * np.quantile(strengths, _VIVID), _STRONGEST / np.ptp(offsets))
    return to_bytes((offsets + np.clip(luma, -offsets.min(), 255 - offsets.max())) / 255)


def _checked(tint: complex, what: str) -> complex:
    if not abs(tint) >= _PALEST:
        raise IllusionError(
            f"{what} has next to no color, so there is none to take away; "
            "choose a colorful object, in a color photograph"
        )
    return complex(tint)


def _distance(tints: Tints, tint: complex) -> Floats:
    """Up to 1 for the object's pixels, of which none is too vivid."""
    relative = tints / tint
    paler = np.maximum(1 - relative.real, 0) / _PALER
    turned = relative.imag / np.maximum(relative.real, 1) / _TURNED
    return np.asarray(np.sqrt(paler**2 + turned**2))


def _region(tints: Tints, at: tuple[float, float] | None, step: int) -> tuple[Bools, Floats]:
    """The pixels of about one tint: all but stray ones, or those that hang together at a point.

    Also how nearly each pixel has that tint, from 0 to 1.
    """
    coarse = scipy.ndimage.uniform_filter(tints, step)[::step, ::step]
    if at:
        cell = tuple(
            min(int(share * side), side - 1)
            for share, side in zip(at[::-1], coarse.shape, strict=True)
        )
        around = coarse[tuple(slice(max(n - 2, 0), n + 3) for n in cell)].ravel()
        tint = _checked(
            around[np.argsort(abs(around))[len(around) * 3 // 4]],
            f"the picture at {at[0]:g},{at[1]:g}",
        )
    else:
        tint = _checked(_most_striking(coarse), "the picture")
    distances = _distance(coarse, tint)
    reach = float(np.quantile(distances, _LARGEST).clip(0.2, 1))
    like = distances <= reach
    parts, _ = scipy.ndimage.label(scipy.ndimage.maximum_filter(like, 5))
    areas = np.bincount(parts[like])
    kept = parts == parts[cell] if at else (areas >= areas.max() / 20)[parts]
    kept = kept.repeat(step, axis=0).repeat(step, axis=1)[: len(tints), : tints.shape[1]]
    # A little blur, so that noise does not fray the outline.
    distances = _distance(scipy.ndimage.uniform_filter(tints, step // 3 * 2 + 1), tint)
    mask: Bools = kept & (distances <= reach)
    if mask.mean() < 0.001:
        raise IllusionError("the object is too small; name a larger one, or crop the picture")
    return mask, (1 - (distances - reach) / _FADE).clip(0, 1)


def _most_striking(tints: Tints) -> complex:
    """The tint of what is vivid, large and near the center."""
    down, across = (1 - np.linspace(-0.9, 0.9, side) ** 2 for side in tints.shape)
    weights = abs(tints) ** 4 * np.outer(down, across) ** 2 + 1e-9
    hues = ((np.angle(tints, deg=True) + 0.123) // 5 % 72).astype(int)
    votes = scipy.ndimage.uniform_filter1d(
        np.bincount(hues.ravel(), weights.ravel(), 72), 3, mode="wrap"
    )
    chosen = (hues - votes.argmax() + 1) % 72 <= 2
    return complex(np.average(tints[chosen], weights=weights[chosen]))
