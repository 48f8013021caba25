"""A panel's geometry on a pixel grid, worked out once and then drawn in any colors.

A pixel belongs to a figure if its center does. Nothing is antialiased, so a target is one color.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from illusionlab.color import Bools, Bytes, Floats, blend
from illusionlab.errors import IllusionError
from illusionlab.stimuli.photo import Pasted, Photo
from illusionlab.stimuli.shapes import Panel, Rect, Shape
from illusionlab.stimuli.washes import Wash, joined

MAX_PIXELS = 64_000_000
MAX_LAYERS = 64
"""How many times over a panel's translucent shapes may cover it."""
PAPER = -1
_BAND = 32
_SHADES = 48
"""Of a wash that fades, this many strengths are told apart as inks."""


@dataclass(frozen=True, eq=False)
class Inks:
    """A raster's pixels, grouped by what is painted and washed on them."""

    index: NDArray[np.intp]
    """Which ink lies at each pixel."""
    bases: NDArray[np.int32]
    washes: Sequence[tuple[Wash, NDArray[np.intp], Floats]]
    """Each with the inks that it covers, and its strength on them."""
    constants: Bytes
    """The colors of photos, which `bases` counts after the paints."""

    def colors(self, paints: Bytes) -> Bytes:
        """(..., inks, 3) from (..., paints, 3)."""
        constants = np.broadcast_to(self.constants, (*paints.shape[:-2], *self.constants.shape))
        inks = _with_paper(np.concatenate([paints, constants], axis=-2))[..., self.bases, :]
        for wash, covered, alpha in self.washes:
            over = paints[..., [wash.paint], :]
            inks[..., covered, :] = blend(
                inks[..., covered, :], over, alpha[:, None], wash.multiply
            )
        return inks


@dataclass(frozen=True, eq=False)
class Raster:
    base: NDArray[np.int32]
    """Which paint lies flat at each pixel, or PAPER."""
    labels: NDArray[np.int32]
    """0 outside the targets, 1 on the first, and so on."""
    washes: tuple[Wash, ...] = ()
    paints: int = 0
    """How many there are, if some may be hidden."""
    pasted: Pasted | None = None

    def draw(self, colors: Bytes) -> Bytes:
        """The pixels, given one row of `colors` per paint."""
        pixels = _with_paper(colors).take(self.base, axis=0)
        if self.pasted:
            pixels[self.pasted.where] = self.pasted.colors
        for wash in self.washes:
            under, alpha = pixels[wash.window], wash.alpha[..., None]
            # In bands, so that a large picture needs no large float copies.
            for top in range(0, len(under), _BAND):
                band = slice(top, top + _BAND)
                under[band] = blend(under[band], colors[wash.paint], alpha[band], wash.multiply)
        return pixels

    def shown(self, colors: Bytes) -> Bytes:
        """Each target's color (..., targets, 3) from the paints (..., paints, 3)."""
        shown = []
        for base, washes in self.stacks:
            color = colors[..., base, :]
            for paint, alpha, multiply in washes:
                color = blend(color, colors[..., paint, :], alpha, multiply)
            shown.append(color)
        return np.stack(shown, axis=-2)

    def border(self, label: int) -> Bools:
        """The pixels that touch a target."""
        mask = self.labels == label
        wide = np.pad(mask, 1)
        return np.asarray(
            (wide[:-2, 1:-1] | wide[2:, 1:-1] | wide[1:-1, :-2] | wide[1:-1, 2:]) & ~mask
        )

    def shared_washes(self, label: int) -> list[tuple[int, float, bool]]:
        """Those of a target's stack that lie over most of its border too."""
        mask, border = self.labels == label, self.border(label)
        return [
            (wash.paint, alpha, wash.multiply)
            for wash in self.washes
            if (alpha := float(wash.alpha[mask[wash.window]].max(initial=0)))
            and wash.alpha[border[wash.window]].sum() > alpha * border.sum() / 2
        ]

    def is_even(self, label: int) -> bool:
        """Whether a target is one color in every palette."""
        mask = self.labels == label
        if np.ptp(self.base[mask]):
            return False
        for wash in self.washes:
            alpha = wash.alpha[mask[wash.window]]
            if alpha.any() and (np.ptp(alpha) or alpha.size < mask.sum()):
                return False
        return True

    @cached_property
    def fingerprint(self) -> str:
        """Names the geometry. Saved files hold it, so the recipe must never change."""
        digest = hashlib.sha256(repr(self.base.shape).encode())
        digest.update(self.base.astype("<i4").tobytes() + self.labels.astype("<i4").tobytes())
        for wash in self.washes:
            place = (wash.paint, wash.multiply, wash.top, wash.left, wash.alpha.shape)
            digest.update(repr(place).encode() + np.rint(wash.alpha * 4096).astype("<i4").tobytes())
        if self.paints > 1 + max([int(self.base.max()), *(wash.paint for wash in self.washes)]):
            digest.update(repr(self.paints).encode())
        if self.pasted:
            digest.update(self.pasted.where.tobytes() + self.pasted.colors.tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def inks(self) -> Inks:
        base, constants = self.base.copy(), np.empty((0, 3), dtype=np.uint8)
        if self.pasted:
            constants, nearest = self.pasted.reduced()
            base[self.pasted.where] = nearest + np.int32(self.paints)
        kinds, count = (base - PAPER).astype(np.intp), max(self.paints, base.max() + 1) + 1
        layers = [*joined(self.washes, base.shape)]
        for wash in layers:
            # Only none at all counts as none, so that a target keeps its exact color.
            shades = np.ceil(wash.alpha * _SHADES).astype(np.intp)
            under = kinds[wash.window]
            found, which = np.unique(
                (under * (_SHADES + 1) + shades)[shades > 0], return_inverse=True
            )
            under[shades > 0], count = count + which, count + len(found)
        kinds += (count * self.labels).astype(np.intp)
        # Numbers of 16 bits or fewer are sorted several times faster.
        narrow = kinds.astype(np.min_scalar_type(kinds.max()))
        _, first, index, areas = np.unique(narrow, True, True, True)
        index = index.reshape(kinds.shape)
        rows, columns = np.divmod(first, kinds.shape[1])
        washes = []
        for wash in layers:
            y, x, (high, wide) = rows - wash.top, columns - wash.left, wash.alpha.shape
            within = np.flatnonzero((y >= 0) & (y < high) & (x >= 0) & (x < wide))
            alpha, here = np.zeros(len(first)), index[wash.window].ravel()
            alpha[within] = wash.alpha[y[within], x[within]]
            # The mean, by way of the first pixel's, so that an even wash stays exactly as it is.
            alpha += np.bincount(here, wash.alpha.ravel() - alpha[here], len(first)) / areas
            washes.append((wash, np.flatnonzero(alpha), alpha[alpha != 0]))
        return Inks(index, base[rows, columns], washes, constants)

    @cached_property
    def stacks(self) -> list[tuple[int, list[tuple[int, float, bool]]]]:
        """For each target its paint, and the paint, alpha and mode of each wash over it."""
        labels, first = np.unique(self.labels, return_index=True)
        stacks = []
        for row, column in (divmod(int(i), self.labels.shape[1]) for i in first[labels > 0]):
            washes = []
            for wash in self.washes:
                y, x = row - wash.top, column - wash.left
                if (
                    0 <= y < wash.alpha.shape[0]
                    and 0 <= x < wash.alpha.shape[1]
                    and wash.alpha[y, x]
                ):
                    washes.append((wash.paint, float(wash.alpha[y, x]), wash.multiply))
            stacks.append((int(self.base[row, column]), washes))
        return stacks


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise IllusionError(f"{width} x {height} is past the limit of {MAX_PIXELS:,} pixels")


def rasterize(panel: Panel, width: int, height: int) -> Raster:
    owner = owners(panel, width, height)
    paints = {name: index for index, name in enumerate(panel.paints)}
    labels = {name: index + 1 for index, name in enumerate(panel.targets)}
    washes, washed = [], 0
    for order, shape in enumerate(panel.shapes):
        if not shape.flat and (wash := _wash(shape, paints[shape.color], panel, width, height)):
            wash.alpha[owner[wash.window] > order] = 0
            washes.append(wash)
            if (washed := washed + wash.alpha.size) > MAX_LAYERS * width * height:
                raise IllusionError(f"veils and shadows are past the limit of {MAX_LAYERS} layers")
    # The extra last entries serve PAPER.
    base = np.array([*(paints[shape.color] for shape in panel.shapes), PAPER], dtype=np.int32)
    label = np.array([*(labels.get(s.target or "", 0) for s in panel.shapes), 0], dtype=np.int32)
    return Raster(base[owner], label[owner], tuple(washes), len(paints), _pasted(panel, owner))


def _pasted(panel: Panel, owner: NDArray[np.int32]) -> Pasted | None:
    if not (photos := {n: shape.photo for n, shape in enumerate(panel.shapes) if shape.photo}):
        return None
    (height, width), pixels = owner.shape, np.zeros((*owner.shape, 3), dtype=np.uint8)
    xs, ys = centers(width, panel.width), centers(height, panel.height)
    for order, photo in photos.items():
        window = _window(shape := panel.shapes[order], xs, ys)
        if (shown := owner[window] == order).any():
            stretched = _stretched(photo, shape, window, xs, ys)
            np.copyto(pixels[window], stretched, where=shown[..., None])
    where = np.isin(owner, [*photos])
    return Pasted(where, pixels[where]) if where.any() else None


def _stretched(
    photo: Photo, shape: Shape, window: tuple[slice, slice], xs: Floats, ys: Floats
) -> Bytes:
    """The window's pixels, with the photo laid over the shape's box."""
    (rows, columns), box = window, np.reshape(shape.figure.box, (2, 2))
    pixel = 2 * xs[0], 2 * ys[0]
    corners = np.array([[columns.start, rows.start], [columns.stop, rows.stop]]) * pixel
    part = ((corners - box[0]) / (box[1] - box[0])).ravel().round(5)
    return photo.resized(columns.stop - columns.start, rows.stop - rows.start, part)


def owners(panel: Panel, width: int, height: int) -> NDArray[np.int32]:
    """The index of the topmost flat shape at each pixel, or PAPER."""
    check_size(width, height)
    xs, ys = centers(width, panel.width), centers(height, panel.height)
    owner = np.full((height, width), PAPER, dtype=np.int32)
    for order, shape in enumerate(panel.shapes):
        if shape.flat:
            rows, columns = _window(shape, xs, ys)
            if isinstance(shape.figure, Rect):  # It fills its window, and patterns have hundreds.
                owner[rows, columns] = order
            else:
                owner[rows, columns][shape.figure.covers(xs[columns], ys[rows, None])] = order
    return owner


def _with_paper(colors: Bytes) -> Bytes:
    return np.concatenate(
        [colors, np.full((*colors.shape[:-2], 1, 3), 255, dtype=np.uint8)], axis=-2
    )


def centers(count: int, length: float, margin: int = 0) -> Floats:
    # The nudge keeps rounding error from deciding a center that lies exactly on an edge.
    return (np.arange(-margin, count + margin) + 0.5 + 1e-7) * (length / count)


def _window(shape: Shape, xs: Floats, ys: Floats) -> tuple[slice, slice]:
    left, top, right, bottom = shape.figure.box
    rows = ys.searchsorted([top - shape.soft, bottom + shape.soft]).tolist()
    columns = xs.searchsorted([left - shape.soft, right + shape.soft]).tolist()
    return slice(*rows), slice(*columns)


def _wash(shape: Shape, paint: int, panel: Panel, width: int, height: int) -> Wash | None:
    xs, ys = centers(width, panel.width), centers(height, panel.height)
    rows, columns = _window(shape, xs, ys)
    if rows.start == rows.stop or columns.start == columns.stop:
        return None
    # Two box filters fade an edge smoothly, and leave the inside at exactly 1.
    soft = min(shape.soft * width / panel.width, min(width, height))
    radius = round(soft / 4)
    margin = 2 * radius
    wide_xs = centers(width, panel.width, margin)[columns.start : columns.stop + 2 * margin]
    wide_ys = centers(height, panel.height, margin)[rows.start : rows.stop + 2 * margin]
    alpha = shape.figure.covers(wide_xs, wide_ys[:, None]).astype(np.float64)
    if radius:
        span = 2 * radius + 1
        for _ in range(4):
            sums = np.cumsum(np.pad(alpha, ((1, 0), (0, 0))), axis=0)
            alpha = (sums[span:] - sums[:-span]).T
        alpha = alpha / span**4
    if shape.ramp:
        x0, y0, x1, y1 = shape.ramp
        along = (xs[columns] - x0) * (x1 - x0) + (ys[rows, None] - y0) * (y1 - y0)
        alpha = alpha * np.clip(along / ((x1 - x0) ** 2 + (y1 - y0) ** 2), 0, 1)
    if shape.radial:
        x, y, clear, full = shape.radial
        along = np.hypot(xs[columns] - x, ys[rows, None] - y) - clear
        alpha = alpha * np.clip(along / (full - clear), 0, 1) ** 2
    if shape.stencil:
        alpha = alpha * _stretched(shape.stencil, shape, (rows, columns), xs, ys)[..., 1] / 255
    return Wash(paint, shape.multiply, rows.start, columns.start, alpha * shape.opacity)
