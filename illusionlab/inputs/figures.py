"""From one entry of a plate file's `shapes` to the plain shapes that it stands for."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from illusionlab.color import Bools
from illusionlab.errors import IllusionError
from illusionlab.files import within
from illusionlab.inputs.photos import read_cutout
from illusionlab.inputs.schema import MAX_SHAPES, Area, ShapeEntry
from illusionlab.stimuli.shapes import Bitmap, Ellipse, Figure, Polygon, Rect, Shape
from illusionlab.stimuli.text import typeset

_FIGURE_KEYS = {
    "rect": set(),
    "circle": {"arc"},
    "ellipse": {"arc"},
    "ring": {"arc"},
    "polygon": set(),
    "stripes": {"width", "gap", "run"},
    "checkers": {"width"},
    "mask": {"at"},
    "text": {"at"},
}
_PAINT_KEYS = {"color": {"opacity", "shadow", "soft", "target", "inducer"}, "gradient": {"angle"}}
TOO_MANY = f"the plate is past the limit of {MAX_SHAPES:,} shapes"


def expand(
    entry: ShapeEntry, canvas: Rect, folder: Path, paint: Callable[[str], str]
) -> Iterator[Shape]:
    """`paint` turns a name as typed into a slot or a constant color."""
    if entry.picture:
        yield _picture(entry, canvas, folder)
        return
    kind, painted = entry.one_of(*_FIGURE_KEYS), entry.one_of(*_PAINT_KEYS)
    allowed = {kind, painted, "repeat", "lifts"} | _FIGURE_KEYS[kind] | _PAINT_KEYS[painted]
    entry.only(allowed, f"{kind} and {painted}")
    typed = entry.gradient or entry.color or ()
    colors = [paint(name) for name in ([typed] if isinstance(typed, str) else typed)]
    turns = 1 if entry.gradient else len(colors)
    if turns > 1 and kind not in ("stripes", "checkers"):
        raise IllusionError(f"a {kind} takes one color; for several, use gradient")
    if entry.target and (entry.opacity < 1 or entry.shadow or entry.soft):
        raise IllusionError("a target must be opaque; lay the veil or shadow over it instead")
    if entry.text and entry.gradient:
        raise IllusionError("a text takes one color, and no gradient")
    if entry.inducer and not entry.target:
        raise IllusionError("only a target has an inducer")
    if area := entry.stripes or entry.checkers:
        figures = _pattern(entry, area, turns)
    elif entry.text:
        box = Rect(*entry.at) if entry.at else canvas
        words = typeset(entry.text, box.width / box.height).fitted(box)
        figures = [(figure, 0) for word in words for figure in word.figures]
    else:
        figures = [(_figure(entry, canvas, folder), 0)]
    if len(figures) * math.prod(repeat.count for repeat in entry.repeat) > MAX_SHAPES:
        raise IllusionError(TOO_MANY)
    for counts in product(*(range(repeat.count) for repeat in entry.repeat)):
        steps = [np.multiply(r.step, n) for r, n in zip(entry.repeat, counts, strict=True)]
        dx, dy = sum(steps, np.zeros(2)).tolist()
        for figure, turn in figures:
            moved = _moved(figure, dx, dy)
            yield Shape(
                moved, colors[turn], entry.target, entry.opacity, entry.shadow, entry.soft,
                lifts=entry.lifts,
            )  # fmt: skip
            if entry.gradient:
                for color, ramp in zip(
                    colors[1:], _ramps(moved, entry.angle, len(colors)), strict=True
                ):
                    yield Shape(moved, color, ramp=ramp, lifts=entry.lifts)


def _picture(entry: ShapeEntry, canvas: Rect, folder: Path) -> Shape:
    entry.only({"picture", "at", "lifts"}, "picture")
    photo, solid = read_cutout(within(folder, entry.picture or ""))
    outline = fitted(solid, Rect(*entry.at) if entry.at else canvas)
    return Shape(
        outline.frame if solid.all() else outline, photo.mean, lifts=entry.lifts, photo=photo
    )


def _figure(entry: ShapeEntry, canvas: Rect, folder: Path) -> Figure:
    if entry.rect:
        return Rect(*entry.rect)
    if entry.polygon:
        return Polygon(tuple(entry.polygon))
    if entry.mask:
        from illusionlab.inputs.masks import read_stencil

        return fitted(
            read_stencil(within(folder, entry.mask)), Rect(*entry.at) if entry.at else canvas
        )
    if entry.ring:
        x, y, inner, outer = entry.ring
        if inner >= outer:
            raise IllusionError("a ring's inner radius comes first, and must be the smaller")
        ellipse = Ellipse(x, y, outer, outer, inner / outer)
    elif entry.circle:
        ellipse = Ellipse(*entry.circle, entry.circle[2])
    else:
        assert entry.ellipse
        ellipse = Ellipse(*entry.ellipse)
    return _sector(ellipse, *entry.arc) if entry.arc else ellipse


def fitted(mask: Bools, box: Rect) -> Bitmap:
    """As large as the box allows, in its middle."""
    scale = min(box.width / mask.shape[1], box.height / mask.shape[0])
    width, height = mask.shape[1] * scale, mask.shape[0] * scale
    x, y = box.x + (box.width - width) / 2, box.y + (box.height - height) / 2
    return Bitmap(Rect(x, y, width, height), mask)


def _sector(ellipse: Ellipse, start: float, end: float) -> Polygon:
    sweep = (end - start) % 360 or 360
    angles = np.radians(np.linspace(start, start + sweep, math.ceil(sweep / 2) + 1))
    rim = np.stack([ellipse.rx * np.cos(angles), ellipse.ry * np.sin(angles)], axis=1)
    points = np.concatenate([rim, rim[::-1] * ellipse.hole]) + np.array([ellipse.x, ellipse.y])
    return Polygon(tuple(map(tuple, points.round(9).tolist())))


def _pattern(entry: ShapeEntry, area: Area, turns: int) -> list[tuple[Figure, int]]:
    """Each stripe or check, and which color's turn it is."""
    if not entry.width:
        raise IllusionError("width is missing: give that of one stripe or check")
    x, y, width, height = area
    gap = 0 if entry.checkers else entry.width * (turns == 1) if entry.gap is None else entry.gap
    cut_across = entry.checkers or entry.run == "vertical"
    cut_down = entry.checkers or entry.run == "horizontal"
    columns = _cuts(x, width, entry.width, gap) if cut_across else [(x, width)]
    rows = _cuts(y, height, entry.width, gap) if cut_down else [(y, height)]
    if len(columns) * len(rows) > 2 * MAX_SHAPES:
        raise IllusionError(TOO_MANY)
    return [
        (Rect(left, top, wide, high), (row + column) % turns)
        for row, (top, high) in enumerate(rows)
        for column, (left, wide) in enumerate(columns)
        # Checks of one color leave every other one open.
        if not (entry.checkers and turns == 1 and (row + column) % 2)
    ]


def _cuts(start: float, length: float, width: float, gap: float) -> list[tuple[float, float]]:
    count = math.ceil(length / (width + gap) - 1e-3)
    if count > MAX_SHAPES:
        raise IllusionError(TOO_MANY)
    offsets = [index * (width + gap) for index in range(max(count, 1))]
    return [(start + offset, min(width, length - offset)) for offset in offsets]


def _moved(figure: Figure, dx: float, dy: float) -> Figure:
    if not (dx or dy):
        return figure
    if isinstance(figure, Polygon):
        return Polygon(tuple((x + dx, y + dy) for x, y in figure.points))
    if isinstance(figure, Bitmap):
        frame = replace(figure.frame, x=figure.frame.x + dx, y=figure.frame.y + dy)
        return Bitmap(frame, figure.mask)
    return replace(figure, x=figure.x + dx, y=figure.y + dy)


def _ramps(figure: Figure, angle: float, stops: int) -> list[tuple[float, float, float, float]]:
    left, top, right, bottom = figure.box
    dx, dy = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    half = (abs(dx) * (right - left) + abs(dy) * (bottom - top)) / 2
    points = [
        ((left + right) / 2 + dx * along, (top + bottom) / 2 + dy * along)
        for along in np.linspace(-half, half, stops).tolist()
    ]
    return [(*start, *end) for start, end in pairwise(points)]
