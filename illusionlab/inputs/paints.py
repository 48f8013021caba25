"""Which flat color each pixel of a mask was painted in, before its edges were softened.

Antialiasing, resizing and JPEG all leave flat areas with blends between them. So the flat areas
name the paints, each other pixel joins one of the two paints nearby that it is a blend of, and a
mark that is no such blend is a stroke too thin to have a flat area.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

from illusionlab.color import Bools, Floats
from illusionlab.errors import IllusionError
from illusionlab.inputs.bitmaps import Decoded

Labels: TypeAlias = NDArray[np.int32]
TOUCHING = np.ones((3, 3), dtype=bool)
SPECK = 4
"""Up to this many pixels on their own are taken for an accident."""
_RINGING = 0.15
"""How far from its paint a flat area may be left, as a share of the mask's contrast."""
_NOISE = 0.3
"""How far from a true blend one pixel may be left, as a share of the contrast nearby."""
_DRIFT = 5
"""By how many levels lossy compression may shift even a wide flat area."""
_FAINTEST = 0.06
"""The faintest stroke, as a share of the mask's contrast."""
_MAX_REACH, _MAX_FLATS, _MAX_MARKS = 64, 5000, 20_000
_DIRECTIONS = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]


@dataclass(frozen=True, eq=False)
class Indexed:
    index: Labels
    colors: Floats
    """RGBA from 0 to 255, multiplied by alpha so that an edge is a blend like any other."""

    @classmethod
    def of(cls, picture: Decoded) -> "Indexed":
        rgba = np.ascontiguousarray(picture.rgba)
        packed = rgba.view(f"u{4 * rgba.itemsize}").ravel()
        packed = np.where(rgba[..., 3].ravel(), packed, 0)
        # Sorting runs is much quicker than sorting pixels.
        starts = np.flatnonzero(np.concatenate([[True], packed[1:] != packed[:-1]]))
        values, runs = np.unique(packed[starts], return_inverse=True)
        index = np.repeat(runs.astype(np.int32), np.diff(starts, append=packed.size))
        colors = values.view(rgba.dtype).reshape(-1, 4) / np.float32(picture.full / 255)
        colors[:, :3] *= colors[:, 3:] / 255
        return cls(index.reshape(rgba.shape[:2]), colors)

    def counts(self, where: Bools | None = None) -> NDArray[np.intp]:
        chosen = self.index.ravel() if where is None else self.index[where]
        return np.bincount(chosen, minlength=len(self.colors))


class _NotFlat(Exception):
    """A photograph or a gradient."""


def flatten(mask: Indexed, lossy: bool, name: object) -> Indexed:
    """The same mask with only the colors that it was painted in."""
    if not _softened(mask):
        return mask
    try:
        index = _sharpen(mask, lossy)
    except _NotFlat:
        raise IllusionError(
            f"{name} has too few flat areas to be a mask; paint one flat color for each target"
        ) from None
    used = Indexed(index, mask.colors).counts() > 0
    return Indexed((np.cumsum(used, dtype=np.int32) - 1)[index], mask.colors[used])


def _sharpen(mask: Indexed, lossy: bool) -> Labels:
    core = _flat(mask.index, 3)
    areas = mask.counts(core)
    if core.mean() < 0.02 or np.count_nonzero(areas) > _MAX_FLATS:
        raise _NotFlat
    contrast = float(np.ptp(mask.colors, axis=0).max())
    band = _band(mask, core, contrast)
    paints = _paints(mask, areas, band, contrast, lossy)
    solid = core & np.isin(np.arange(len(mask.colors)), paints)[mask.index]
    index = np.where(solid, mask.index, -1)
    ground = max(paints, key=lambda paint: areas[paint])
    strength = _distance(mask.colors, mask.colors[ground])[mask.index]
    reach = min(2 * band + 2, _MAX_REACH)
    nearby = scipy.ndimage.maximum_filter(strength, 2 * reach + 1)
    _join(mask, index, ground, reach, np.maximum(_NOISE * nearby, _FAINTEST * contrast))
    _drop_slivers(index, ground, solid)
    _strokes(mask, index, ground, paints, strength)
    _despeckle(index, ground)
    changes = _distance(mask.colors[index[::4, ::4]], mask.colors[mask.index[::4, ::4]])
    if np.mean(changes > _FAINTEST * contrast / 2) > 0.4:
        raise _NotFlat
    return index


def _distance(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.abs(first - second).max(axis=-1))


def _flat(index: Labels, side: int) -> Bools:
    """The pixels at the center of a square of one color."""
    across, down = np.ones((2, *index.shape), dtype=bool)
    across[:, 1:], down[1:] = index[:, 1:] == index[:, :-1], index[1:] == index[:-1]
    # Each flag compares a pixel with the one before, so a square holds one fewer of them.
    return np.asarray(
        scipy.ndimage.minimum_filter(across, (side, side - 1), origin=(0, -1), mode="nearest")
        & scipy.ndimage.minimum_filter(down, (side - 1, side), origin=(-1, 0), mode="nearest")
    )


def _softened(mask: Indexed) -> bool:
    """Whether some color, or many an edge, is a step on the way from one neighbor to the other."""
    if len(mask.colors) > _MAX_FLATS:
        return True
    steps = np.zeros(mask.index.shape, dtype=bool)
    for index, found in (mask.index, steps), (mask.index.T, steps.T):
        y, x = np.nonzero((index[:, 1:-1] != index[:, :-2]) & (index[:, 1:-1] != index[:, 2:]))
        before, here, after = (mask.colors[index[y, x + offset]] for offset in range(3))
        share, error = _blend(here, before, after)
        between = (share > 0) & (share < 1) & (error < _NOISE * _distance(before, after))
        found[y[between], x[between] + 1] = True
    # The edge of a gray of 2 is all 1, which may well be another target's gray.
    edges = np.count_nonzero(np.diff(mask.index, axis=0)) + np.count_nonzero(np.diff(mask.index))
    return bool((2 * mask.counts(steps) > mask.counts()).any() or steps.sum() > edges / 50)


def _blend(color: Floats, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """How far `color` is along the way from `start` to `end`, and how far off it."""
    span, offset = end - start, color - start
    along = np.einsum("...c,...c", offset, span) / np.maximum(
        np.einsum("...c,...c", span, span), 1e-9
    )
    share = np.clip(along, 0, 1)
    return share, _distance(offset, share[..., None] * span)


def _band(mask: Indexed, core: Bools, contrast: float) -> int:
    """About how many pixels wide the soft edges are, as their area over their length."""
    length = 0.0
    for index in mask.index, mask.index.T:
        changes = index[:, 1:] != index[:, :-1]
        length += _distance(
            mask.colors[index[:, 1:][changes]], mask.colors[index[:, :-1][changes]]
        ).sum()
    soft = np.count_nonzero(~core)
    rim = np.count_nonzero(core[1:] != core[:-1]) + np.count_nonzero(core[:, 1:] != core[:, :-1])
    # Faint targets make the first too wide, and flat areas within ringing the second too narrow.
    by_contrast, by_rim = soft * contrast / length, 2 * soft / max(int(rim), 1)
    return int(np.clip(round(min(by_contrast, 4 * by_rim)), 3, _MAX_REACH))


def _paints(
    mask: Indexed, areas: NDArray[np.intp], band: int, contrast: float, lossy: bool
) -> list[int]:
    """The flat colors, but for those that are near another and no wider than a soft edge."""
    wide = mask.counts(_flat(mask.index, band | 1)) > 0
    paints: list[int] = []
    for color in np.lexsort((-areas, ~wide))[: np.count_nonzero(areas)].tolist():
        apart = _DRIFT * lossy if wide[color] else _RINGING * contrast
        if (_distance(mask.colors[paints], mask.colors[color]) > apart).all():
            paints.append(color)
    return paints


def _join(mask: Indexed, index: Labels, ground: int, reach: int, tolerance: Floats) -> None:
    """Give each loose pixel the likelier of two paints nearby, if it is a blend of them."""
    y, x = np.nonzero(index < 0)
    color, tolerance = mask.colors[mask.index[y, x]], tolerance[y, x]
    padded = np.pad(index, reach, constant_values=-1)
    width, flat = padded.shape[1], padded.ravel()
    # The first three paints met on the way out from each pixel.
    met, count = np.full((len(y), 3), ground), np.zeros(len(y), dtype=int)
    origins = (y + reach) * width + x + reach
    looking = [np.arange(len(y)) for _ in _DIRECTIONS]
    for step in range(1, reach + 1):
        for number, (down, across) in enumerate(_DIRECTIONS):
            rays = looking[number]
            hits = flat[origins[rays] + step * (down * width + across)]
            looking[number], rays, hits = rays[hits < 0], rays[hits >= 0], hits[hits >= 0]
            seen = (met[rays] == hits[:, None]) & (np.arange(3) < count[rays, None])
            new = ~seen.any(axis=1) & (count[rays] < 3)
            met[rays[new], count[rays[new]]] = hits[new]
            count[rays[new]] += 1
    chosen, best = np.full(len(y), -1), tolerance
    for first, second in (0, 1), (0, 2), (1, 2):
        start, end = mask.colors[met[:, first]], mask.colors[met[:, second]]
        share, error = _blend(color, start, end)
        # Half covered counts as inside, whichever side is met first.
        half = np.where(met[:, first] == ground, 0.495, 0.505)
        better = error <= best
        chosen[better] = np.where(share > half, met[:, second], met[:, first])[better]
        # Paints met later must fit far better, since in grays any pair around a pixel fits.
        best = np.where(better, error - tolerance / 2, best)
    index[y, x] = chosen


def _drop_slivers(index: Labels, ground: int, solid: Bools) -> None:
    """Where two grays meet the ground, bits of one's edge look like the other's."""
    for paint, tight in enumerate(scipy.ndimage.find_objects(index + 1)):
        if tight is None or paint == ground:
            continue
        box = _with_margin(tight)
        near, own = index[box], index[box] == paint
        others = ~own & (near != ground) & (near >= 0)
        if others.any():
            parts, count = scipy.ndimage.label(own, TOUCHING)
            sliver = np.zeros(count + 1, dtype=bool)
            sliver[parts[scipy.ndimage.maximum_filter(others, 3)]] = True
            sliver[parts[solid[box]]] = False
            near[own & sliver[parts]] = ground


def _with_margin(box: tuple[slice, ...]) -> tuple[slice, ...]:
    return tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in box)


def _strokes(
    mask: Indexed, index: Labels, ground: int, paints: list[int], strength: Floats
) -> None:
    """Give the marks that are still loose a paint: a known one, or else their strongest color."""
    marks, count = scipy.ndimage.label(index < 0, TOUCHING)
    if count > _MAX_MARKS:
        raise _NotFlat
    found = []
    for number, tight in enumerate(scipy.ndimage.find_objects(marks), start=1):
        box = _with_margin(tight)
        inside = marks[box] == number
        found.append((box, inside, *_color_of(mask.index[box], strength[box], inside)))
    colors, paints = mask.colors - mask.colors[ground], list(paints)
    for box, inside, peak, doubt in sorted(found, key=lambda mark: -np.abs(colors[mark[2]]).max()):
        height = np.abs(colors[peak]).max()
        around = np.unique(index[box][scipy.ndimage.binary_dilation(inside, TOUCHING)])
        touched = around[(around >= 0) & (around != ground)]
        # A thin part falls short of its paint, or rings past it.
        errors = _blend(colors[peak], colors[ground], (1 + _NOISE) * colors[touched])[1]
        gaps = _distance(colors[paints], colors[peak])
        if len(touched) and errors.min() < _RINGING * height:
            paint = int(touched[errors.argmin()])
        elif len(touched) and _is_mixture(colors[peak], colors[touched]):
            # Where three paints meet, or JPEG has smeared one's hue.
            near = np.append(touched, ground)
            gaps = _distance(colors[mask.index[box][inside], None], colors[near])
            index[box][inside] = near[gaps.argmin(axis=1)]
            continue
        elif gaps.min() < doubt * height or inside.sum() <= SPECK:
            paint = paints[gaps.argmin()]
        else:
            paints.append(paint := peak)
        index[box][inside] = np.where(strength[box][inside] >= 0.45 * height, paint, ground)


def _color_of(index: Labels, strength: Floats, inside: Bools) -> tuple[int, float]:
    """A mark's color, and by what share it may be off: a thin one never quite shows its paint."""
    body = scipy.ndimage.binary_erosion(inside, TOUCHING, iterations=3)
    where, rank, doubt = (body, 0.5, _FAINTEST) if body.sum() > SPECK else (inside, 0.9, _NOISE)
    ranked = index[where][np.argsort(strength[where])]
    return int(ranked[int(rank * len(ranked))]), doubt


def _is_mixture(color: Floats, paints: Floats) -> bool:
    """Roughly, of the paints and the ground, which all are measured from."""
    shares, _ = scipy.optimize.nnls(paints.T, color)
    mixed = shares / max(1, shares.sum()) @ paints
    return bool(_distance(mixed, color) < 0.45 * np.abs(paints).max())


def _despeckle(index: Labels, ground: int) -> None:
    """A sharp tip or a ripple can leave a few pixels apart, which would pass for a target."""
    regions, _ = scipy.ndimage.label(index != ground, TOUCHING)
    specks = np.bincount(regions.ravel()) <= SPECK
    index[specks[regions]] = ground
