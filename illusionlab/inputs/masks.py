"""Masks, which mark a picture's targets, and stencils, which give a plate a figure."""

import logging
from pathlib import Path

import numpy as np
import scipy

from illusionlab.color import Bools, Bytes
from illusionlab.errors import IllusionError
from illusionlab.inputs.bitmaps import Decoded
from illusionlab.inputs.images import load, opaque, pixels_of
from illusionlab.inputs.paints import SPECK, TOUCHING, Indexed, Labels, flatten
from illusionlab.inputs.svg import USUAL_SIDE, Drawing

_log = logging.getLogger(__name__)
MAX_TARGETS = 1000
_LUMA = np.array([0.21, 0.72, 0.07, 0])
_ALL_AROUND = 0.9
"""The share of an outline that a color must hold to be its ground."""
_STRAY = 0.05
"""With a smaller share of clear pixels than this, transparency is not taken for the background."""


def read_marked(image: Path, mask: Path, grouped: bool = False) -> tuple[Bytes, Labels]:
    """A picture and its targets. An SVG is drawn at the size of the other.

    With `grouped`, a target of many regions is expected, and needs no warning.
    """
    picture, marks = load(image), load(mask)
    shapes = [each.rgba.shape[:2] for each in (picture, marks) if isinstance(each, Decoded)]
    shapes += [each.shape(USUAL_SIDE) for each in (picture, marks) if isinstance(each, Drawing)]
    return (
        opaque(pixels_of(picture, shapes[0]), image),
        _labels(pixels_of(marks, shapes[0]), mask, grouped),
    )


def read_labels(path: Path, shape: tuple[int, ...] | None = None) -> Labels:
    """Each color of a mask but its background is a target, numbered from the darkest."""
    return _labels(pixels_of(load(path), shape), path)


def numbered(mask: np.ndarray) -> tuple[Labels, tuple[str, ...]]:
    """An array's targets, and the numbers that it has for them. With only one, each region."""
    if mask.ndim != 2 or not (np.isfinite(mask) & (mask >= 0) & (mask == np.round(mask))).all():
        raise IllusionError(
            "a mask is (height, width), with 0 for the ground and a whole number for each target"
        )
    if not len(values := np.unique(mask[mask > 0])):
        raise IllusionError("the mask marks no target")
    several = len(values) > 1
    labels = np.searchsorted(values, mask, "right").astype(np.int32) if several else _regions(mask)
    _check_count(labels, "the mask")
    return labels, tuple(str(int(value)) for value in values if several)


def _regions(marked: np.ndarray) -> Labels:
    regions, _ = scipy.ndimage.label(marked.T, TOUCHING)  # Transposed, to go left to right.
    return np.ascontiguousarray(regions.T)


def _check_count(labels: Labels, name: object) -> None:
    if (count := labels.max()) > MAX_TARGETS:
        raise IllusionError(
            f"{name} marks {count:,} targets, past the limit of {MAX_TARGETS:,}; to make one "
            "target of many regions, paint each target in a flat color of its own"
        )


def _labels(picture: Decoded, path: Path, grouped: bool = False) -> Labels:
    mask = Indexed.of(picture)
    if _is_ours(picture, mask):
        return mask.index + np.int32(mask.colors[0, 0] > 0)
    mask = flatten(mask, picture.lossy, path)
    targets = np.flatnonzero(~_background(mask, path))
    if not len(targets):
        raise IllusionError(f"{path} marks no target")
    colors = mask.colors[targets]
    numbers = np.zeros(len(mask.colors), dtype=np.int32)
    numbers[targets[np.lexsort((*colors.T[::-1], colors @ _LUMA))]] = np.arange(len(targets)) + 1
    labels = _without_specks(numbers[mask.index], path)
    if one_color := labels.max() == 1:
        labels = _without_specks(_regions(labels), path)
    _check_count(labels, path)
    if not (one_color or grouped) and _scattered(labels):
        _log.warning(
            "%s has several colors, so regions of the same color count as one target; to score "
            "each region, paint them all in one color",
            path,
        )
    return labels


def _without_specks(labels: Labels, path: Path) -> Labels:
    areas = np.bincount(labels.ravel())[1:]
    kept = (areas > SPECK) | (100 * areas > areas.max())
    if kept.all():
        return labels
    _log.warning("%s has stray marks of up to %d pixels, which are ignored", path, SPECK)
    return np.concatenate([[0], np.cumsum(kept) * kept]).astype(np.int32)[labels]


def _is_ours(picture: Decoded, mask: Indexed) -> bool:
    """`render --masks` signs its masks, whose even grays are exact however thin or scattered."""
    if not str(picture.info.get("Software")).startswith("illusionlab"):
        return False
    grays = [[gray] * 3 + [255] for gray in mask.colors[:, 0].tolist() if gray]
    steps = [255 * number // len(grays) for number in range(1, len(grays) + 1)]
    return bool(grays) and mask.colors[-len(grays) :].tolist() == [[s] * 3 + [255] for s in steps]


def _scattered(labels: Labels) -> bool:
    boxes = enumerate(scipy.ndimage.find_objects(labels), start=1)
    return any(scipy.ndimage.label(labels[box] == number, TOUCHING)[1] > 1 for number, box in boxes)


def _background(mask: Indexed, path: Path) -> Bools:
    """Which colors are no target: the transparent, and that of the sheet if there is one."""
    colors, counts = mask.colors, mask.counts()
    clear, solid = colors[:, 3] == 0, colors[:, 3] >= 250
    if np.count_nonzero(~clear) < 2:
        return np.asarray(clear if clear.any() else ~clear)
    sheet = ~clear[mask.index]
    rim = mask.counts(_rim(sheet))
    rim = rim / rim.sum()
    brightest, palest = colors[:, :3].max(axis=1), colors[:, :3].min(axis=1)
    # JPEG shifts a flat area by a few levels, but labels such as 1 and 2 are not black.
    slack = 3 if np.sort(brightest[~clear])[1] > 32 else 0
    black, white = solid & (brightest <= slack), solid & (palest >= 240) & (rim > 0.5)
    if clear.any():
        matte = _is_rectangle(sheet) and rim[black | white].sum() > _ALL_AROUND
        if not (matte or sheet.mean() > 1 - _STRAY):
            return np.asarray(clear)
    if not black.any():
        usual = rim.argmax() if rim.max() > _ALL_AROUND else counts.argmax()
        return np.asarray(clear | (white if clear.any() else np.arange(len(colors)) == usual))
    if white.any():
        marks, papers = (scipy.ndimage.label(c[mask.index], TOUCHING)[1] for c in (black, white))
        if marks > papers or (not rim[black].any() and counts[white].sum() > counts[black].sum()):
            _log.warning("%s is read as marks on white, so black is a target", path)
            return np.asarray(clear | white)
    return np.asarray(clear | black)


def _rim(area: Bools) -> Bools:
    return np.asarray(area & ~scipy.ndimage.minimum_filter(area, 3, mode="constant"))


def _is_rectangle(area: Bools) -> bool:
    return bool(area.sum() >= (1 - _STRAY) * area.any(axis=0).sum() * area.any(axis=1).sum())


def read_stencil(path: Path) -> Bools:
    """A logo or lettering: its opaque part or, if it lies on a ground of its own, its dark part."""
    source = load(path)
    picture = pixels_of(source, source.shape(USUAL_SIDE) if isinstance(source, Drawing) else None)
    rgb, alpha = picture.rgba[..., :3], picture.rgba[..., 3]
    sheet = alpha > alpha.max() // 2
    if not sheet.any():
        raise _blank(path)
    palest = np.minimum(np.minimum(rgb[..., 0], rgb[..., 1]), rgb[..., 2])
    white_rim = np.mean(palest[_rim(sheet)] > 0.9 * picture.full)
    # On white, yellow is ink too, though it is not dark.
    tone = palest if white_rim > 0.5 else rgb.mean(axis=-1, dtype=np.float32)
    darkest, lightest = float(tone[sheet].min()), float(tone[sheet].max())
    dark: Bools = sheet & (tone < (darkest + lightest) / 2)
    if sheet.all():
        if not dark.any():
            raise _blank(path)
        return dark
    matte = white_rim > _ALL_AROUND
    if lightest - darkest > picture.full / 4 and (matte or sheet.mean() > 1 - _STRAY):
        _log.warning(
            "%s has a ground as well as clear pixels, so its dark part is the figure", path
        )
        return dark
    return np.asarray(sheet)


def _blank(path: Path) -> IllusionError:
    return IllusionError(f"{path} is blank; draw the figure dark on light, or on transparency")
