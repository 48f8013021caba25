"""Finds the object of a photograph by its tint, and parts its color from its shading.

A tint is a pixel less its gray: a point in a plane, here a complex number whose angle is the hue.
A veil moves every tint alike, so it can bring only one of them to gray.
"""

from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

from illusionlab.color import Bools, Bytes, Floats, to_bytes
from illusionlab.kit import Bitmap, Ellipse, IllusionError, Photo, Rect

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


class _Tinted:
    """What is known of a photograph before any object is named."""

    def __init__(self, photo: Photo) -> None:
        red, green, blue = np.moveaxis(photo.pixels, -1, 0).astype(np.float32, order="C")
        self.tints: Tints = red - (green + blue) / 2 + (green - blue) * np.complex64(0.866j)
        self.lumas: Floats = (3 * red + 6 * green + blue) / 10
        self.step = max(1, max(red.shape) // _CELLS)

    @cached_property
    def coarse(self) -> Tints:
        blurred = scipy.ndimage.uniform_filter(self.tints, self.step)
        return np.array(blurred[:: self.step, :: self.step])

    @cached_property
    def smooth(self) -> Tints:
        """A little blur, so that noise does not fray the outline."""
        return np.asarray(scipy.ndimage.uniform_filter(self.tints, self.step // 3 * 2 + 1))


_tinted = lru_cache(1)(_Tinted)


class Subject:
    """An object as one color, with its lights and shades apart."""

    def __init__(self, photo: Photo, at: tuple[float, float] | None, marked: Bools | None) -> None:
        tinted = _tinted(photo)
        step, shape = tinted.step, tinted.lumas.shape
        whole, pull = (
            _region(tinted, at) if marked is None else (marked.copy(), np.zeros(shape, np.float32))
        )
        # All but the easing of like tints happens near the object, which is seldom large.
        window = _around(whole, 8 * step + round(4 * _SPOT[1] * max(shape)) + 4)
        mask, tints = whole[window], tinted.tints[window]
        relative = tints / _checked(tints[mask].mean(dtype=complex), "the object")
        self._luma = float(np.median(tinted.lumas[window][mask]))
        self._mean = photo.pixels[window][mask].mean(axis=0, dtype=np.float64)
        self._strength = np.quantile(relative.real[mask], _VIVID)
        near = (scipy.ndimage.uniform_filter(mask.astype(np.float32), 8 * step + 1) * 3).clip(0, 1)
        # In step with how much of the object's tint a pixel has, as on a shaded or glossy surface.
        share = ((relative.real - abs(relative.imag) / 4 - 0.3) / 0.6).clip(0, 1)
        pull[window] = np.maximum(near * share, pull[window])
        if marked is None:
            mask |= (pull[window] > _NEARLY) & (near > 0.3)
        steps = tinted.lumas - self._luma
        self.spot = _spot(steps, whole, window, step)
        """Where it is neither lighter nor darker than its color."""
        _flatten(self.spot, steps, whole)
        self.outline = Bitmap(Rect(0, 0, *shape[::-1]), whole)
        relief = _RELIEF * steps[window] * (near > 0.01)
        lights, shades = np.zeros((2, *shape), np.uint8)
        lights[window], shades[window] = _rounded(relief), _rounded(-relief)
        self.lights, self.shades = Photo(lights), Photo(shades)
        self._photo, self._eased = photo, np.flatnonzero(pull > 0)
        self._pull, self._steps = pull.take(self._eased), steps.take(self._eased)

    def color(self, vivid: float) -> Bytes:
        """The mean's hue, `vivid` times as strong as the most vivid pixels, near the usual luma."""
        offsets = self._mean - self._mean @ (3, 6, 1) / 10
        offsets *= min(vivid * self._strength, _STRONGEST / np.ptp(offsets))
        return to_bytes((offsets + np.clip(self._luma, -offsets.min(), 255 - offsets.max())) / 255)

    def scene(self, color: Bytes) -> Photo:
        """The photograph, eased toward the color around the outline so that no seam shows."""
        pixels = self._photo.pixels.copy()
        for channel, level in zip(pixels.reshape(-1, 3).T, color, strict=True):
            own = channel[self._eased].astype(np.float32)
            channel[self._eased] = _rounded(own + self._pull * (level + self._steps - own))
        return Photo(pixels)


def _rounded(levels: Floats) -> Bytes:
    return np.asarray(np.rint(levels).clip(0, 255), np.uint8)


def _around(mask: Bools, margin: int) -> tuple[slice, slice]:
    rows, columns = (
        slice(max(int(held[0]) - margin, 0), int(held[-1]) + 1 + margin)
        for held in (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    )
    return rows, columns


def _spot(steps: Floats, mask: Bools, window: tuple[slice, slice], step: int) -> Ellipse:
    """As large as fits in the mask, where the shading is nearest its middle and so least missed."""
    depth = scipy.ndimage.distance_transform_edt(np.pad(mask[::step, ::step], 1)).max() * step
    radius = float(np.clip(depth / 2, *np.multiply(_SPOT, max(mask.shape))))
    side, gaps = 2 * round(1.3 * radius) + 1, np.where(mask[window], np.abs(steps[window]), 255)
    costs = scipy.ndimage.uniform_filter(gaps, side, mode="constant", cval=255)
    y, x = divmod(int(costs.argmin()), costs.shape[1])
    return Ellipse(window[1].start + x + 0.5, window[0].start + y + 0.5, radius, radius)


def _flatten(spot: Ellipse, steps: Floats, mask: Bools) -> None:
    """Takes the spot into the mask, and fades the shading out around it."""
    reach = 1.5 * spot.rx + 1
    window = tuple(slice(max(int(at - reach), 0), int(at + reach) + 1) for at in (spot.y, spot.x))
    rows, columns = (
        np.arange(side, dtype=np.float32)[part] + 0.5
        for side, part in zip(mask.shape, window, strict=True)
    )
    away = np.hypot(columns - spot.x, rows[:, None] - spot.y) / spot.rx
    mask[window] |= away < 1
    steps[window] *= (2 * away - 2).clip(0, 1)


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


def _region(tinted: _Tinted, at: tuple[float, float] | None) -> tuple[Bools, Floats]:
    """The pixels of about one tint: all but stray ones, or those that hang together at a point.

    Also how nearly each pixel has that tint, from 0 to 1.
    """
    tints, coarse, step = tinted.smooth, tinted.coarse, tinted.step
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
    # In bands that fit the processor's cache.
    distances = np.concatenate([_distance(band, tint) for band in np.array_split(tints, 4 * step)])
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
