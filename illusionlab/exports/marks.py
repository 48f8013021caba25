"""Draws the letters that show a reader where the targets are."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import scipy
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from illusionlab.color import Bools, Floats, from_hex, to_lab
from illusionlab.exports.artwork import Artwork
from illusionlab.stimuli.marks import Mark
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.raster import rasterize
from illusionlab.stimuli.shapes import Bitmap, Ellipse, Panel, Polygon, Rect, Shape

_RADIUS = 0.04
"""Of the disc that holds a letter, as a share of the picture's height."""
_CAPITAL, _LINE = 1.1, 0.09
"""The height of a letter and half the width of a line, in such radii."""
_INK, _PAPER = "#1c1c1c", "#ffffff"
_FINE = 192
"""The fewest pixels along a panel's shorter side, when looking for its targets."""


@dataclass(frozen=True, eq=False)
class _Place:
    at: Floats
    leads_to: Floats | None
    """On the target, unless the letter itself is."""


def _bare(panel: Panel) -> Panel:
    """Only what decides where its targets lie, so that the caches here keep no photograph alive."""
    shapes = (Shape(shape.figure, _INK, shape.target) for shape in panel.shapes if shape.flat)
    return replace(panel, shapes=tuple(shapes))


def labels_of(panel: Panel, scoring_size: int) -> NDArray[np.int32]:
    """Where its targets are, numbered from 1."""
    return _labels(_bare(panel), scoring_size)


@lru_cache(16)
def _labels(panel: Panel, scoring_size: int) -> NDArray[np.int32]:
    return rasterize(panel, *panel.pixel_size(max(_FINE, scoring_size))).labels


def side_of(plate: Plate, target: str) -> str | None:
    """Left or right, if the goal has two targets and a plumb line parts them."""
    if len(plate.judged) != 2 or plate.scene:
        return None
    spans = {}
    for number, panel in enumerate(plate.panels):
        for name in {*panel.targets} & {*plate.judged}:
            own = labels_of(panel, plate.scoring_size) == panel.targets.index(name) + 1
            columns = np.flatnonzero(own.any(axis=0))
            spans[name] = (number, columns[0]), (number, columns[-1])
    left, right = sorted(spans, key=spans.__getitem__)
    return {left: "left", right: "right"}.get(target) if spans[left][1] < spans[right][0] else None


def lettering(plate: Plate, panel: Panel, shown: Mapping[str, str] | None) -> Iterator[Shape]:
    """The marks of the targets in this panel: one of the plate's own, its scene, or a proof.

    Where the targets' colors are not known, every letter gets a disc to stand on.
    """
    own, radius = panel in plate.panels, _RADIUS * panel.height
    for mark in plate.marks:
        if mark.target not in panel.targets:
            continue
        place = _place(_bare(panel), mark if own else Mark(mark.target), plate.scoring_size)
        (x, y), ink = place.at.tolist(), _INK
        if place.leads_to is not None or shown is None:
            for color, extra in (_INK, _LINE * radius), (_PAPER, 0):
                if place.leads_to is not None:
                    yield Shape(
                        line(place.at, place.leads_to, 0.7 * (_LINE * radius + extra)), color
                    )
                yield Shape(Ellipse(x, y, radius + extra, radius + extra), color)
        elif to_lab(from_hex(shown[mark.target]) / 255)[0] < 58:
            ink = _PAPER
        yield Shape(_letter(plate.letters[mark.target], x, y, _CAPITAL * radius), ink)


def overlay(plate: Plate) -> Artwork:
    """The marks alone, to lay over the plate in any colors."""
    return Artwork(tuple(replace(p, shapes=(*lettering(plate, p, None),)) for p in plate.panels))


@lru_cache(64)
def _place(panel: Panel, mark: Mark, scoring_size: int) -> _Place:
    labels = _labels(panel, scoring_size)
    own, scale = labels == panel.targets.index(mark.target) + 1, len(labels) / panel.height
    depth, radius = _depth(own), _RADIUS * len(labels)
    roomy = depth >= 0.85 * depth.max()
    if mark.at:
        at = np.floor(np.array(mark.at) * scale) + 0.5
        on_it = np.linalg.norm(_nearest(depth > radius * 0.7, at) - at) < 1
        inner = depth >= min(0.85 * depth.max(), radius / 2)
        return _Place(at / scale, None if on_it else _nearest(inner, at) / scale)
    heart = _nearest(depth >= 0.97 * depth.max(), _points(own).mean(axis=0))
    fits = (_depth(np.ones_like(own)) > 1.5 * radius) & (_from(heart, own) > 2.5 * radius)
    if depth.max() > radius or not fits.any():
        return _Place(heart / scale, None)
    # Beside it, and off every target if there is room.
    clear = fits & (_depth(labels == 0) > 1.5 * radius)
    at = _nearest(clear if clear.any() else fits, heart)
    return _Place(at / scale, _nearest(roomy & (_from(at, own) > 2 * radius), at) / scale)


def _from(point: Floats, grid: Bools) -> Floats:
    """How far each pixel lies from it."""
    rows, columns = np.indices(grid.shape) + 0.5
    return np.asarray(np.hypot(columns - point[0], rows - point[1]))


def _depth(inside: Bools) -> Floats:
    """How far each pixel lies within it, and within the panel."""
    return np.asarray(scipy.ndimage.distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1])


def _points(where: Bools) -> Floats:
    return np.argwhere(where)[:, ::-1] + 0.5


def _nearest(where: Bools, point: Floats) -> Floats:
    """Of these pixels' centers. With none, a point that is far from all."""
    points = np.concatenate([_points(where), [[1e6, 1e6]]])
    return np.asarray(points[np.linalg.norm(points - point, axis=1).argmin()])


def line(start: Floats, end: Floats, half_width: float) -> Polygon:
    side = (end - start)[::-1] * (1, -1)
    side *= half_width / (np.linalg.norm(side) or 1)
    corners = np.array([start + side, end + side, end - side, start - side])
    return Polygon(tuple(map(tuple, corners.tolist())))


@lru_cache(64)
def _letter(letter: str, x: float, y: float, height: float) -> Bitmap:
    picture, font = Image.new("L", (200, 200)), ImageFont.load_default(140)
    ImageDraw.Draw(picture).text((100, 100), letter, 255, font, "mm", stroke_width=2)
    glyph = np.asarray(picture.crop(picture.getbbox())) > 127
    width = height * glyph.shape[1] / glyph.shape[0]
    return Bitmap(Rect(x - width / 2, y - height / 2, width, height), glyph)
