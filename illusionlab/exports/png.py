"""Raster exports: PNG, target masks, and the reveal as an animated GIF."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
from PIL import Image, PngImagePlugin

from illusionlab.color import Bytes, from_hex, from_linear, linear_light, to_bytes
from illusionlab.errors import IllusionError
from illusionlab.exports.artwork import NEUTRAL, Artwork, colors_of
from illusionlab.exports.defaults import DEFAULT_HEIGHT
from illusionlab.exports.seams import sealed
from illusionlab.exports.smoothing import Indices, aligned, smoothed
from illusionlab.stimuli.raster import check_size, rasterize
from illusionlab.stimuli.shapes import Panel, Rect

MAX_GIF_PIXELS = 4096 * 2304
_MOST_EDGE = 1 / 3
"""A stimulus is left sharp if smoothing would take more than this share of a target's mask."""
_THIN, _PATTERN = 16, 8
"""Bars of fewer pixels than the first make a fine pattern, if there are as many as the second."""
_COMMONEST = 64
_WIPE_FRAMES, _HOLD_MS, _WIPE_MS = 16, 2500, 50


def draw(
    artwork: Artwork,
    width: int | None = None,
    height: int | None = None,
    targets: Sequence[str] = (),
) -> tuple[Bytes, Bytes]:
    """The pixels, and a mask of `targets` in rising grays. Given both sides, it is centered.

    The mask leaves out the pixels of a smoothed edge, so a target is one color under it.
    """
    if any(side is not None and side < 1 for side in (width, height)):
        raise IllusionError("width and height must be 1 or more")
    width = width or max(1, round((height or DEFAULT_HEIGHT) * artwork.aspect))
    height = height or max(1, round(width / artwork.aspect))
    check_size(width, height)
    wide = min(width, max(1, round(height * artwork.aspect)))
    wide = width if width - wide <= artwork.aspect else wide
    high = min(height, max(1, round(wide / artwork.aspect)))
    pixels = np.empty((height, width, 3), dtype=np.uint8)
    pixels[:] = np.tile(from_hex(NEUTRAL), (width, 1))
    mask = np.zeros((height, width), dtype=np.uint8)
    grays = mask_levels(targets)
    top = (height - high) // 2
    edges = [(width - wide) // 2 + round(edge / artwork.aspect * wide) for edge in artwork.edges]
    for panel, (left, right) in zip(artwork.panels, pairwise(edges), strict=True):
        if right > left:
            window = np.s_[top : top + high, left:right]
            _paint(aligned(panel), pixels[window], mask[window], grays)
    return pixels, mask


def _paint(panel: Panel, pixels: Bytes, mask: Bytes, grays: Mapping[str, int]) -> None:
    raster = rasterize(panel, mask.shape[1], mask.shape[0])
    pixels[:] = raster.draw(colors_of(panel))
    if grays:
        levels = np.array([0, *(grays.get(name, 0) for name in panel.targets)], dtype=np.uint8)
        mask[:] = levels[raster.labels]
    spare = _MOST_EDGE * np.bincount(mask[mask > 0], minlength=256)[1:]
    for soften in smoothed, partial(_evened, axis=0), partial(_evened, axis=1):
        edge, colors = soften(panel, pixels)
        lost = np.bincount(mask[edge], minlength=256)[1:]
        if (lost <= spare).all():
            pixels[edge], mask[edge], spare = colors, 0, spare - lost


def _evened(panel: Panel, pixels: Bytes, axis: int) -> tuple[tuple[Indices, Indices], Bytes]:
    """Like `smoothed`, for a pattern of thin bars. On whole pixels they would differ in width."""
    boxes = np.reshape([s.figure.box for s in panel.shapes if isinstance(s.figure, Rect)], (-1, 4))
    boxes = boxes * np.tile(np.divide(pixels.shape[1::-1], (panel.width, panel.height)), 2)
    sides, spans = boxes[:, 1 - axis :: 2], np.rint(boxes[:, axis::2]).clip(0).astype(int)
    thin = (np.ptp(sides, axis=1) >= 1) & (np.ptp(sides, axis=1) < _THIN)
    if len(np.unique(sides[thin, 0].round())) < _PATTERN:
        return (np.empty(0, np.intp), np.empty(0, np.intp)), pixels[0, :0]
    lines = pixels.swapaxes(0, axis)
    # Of the line after each pixel or, if negative, of the line before it.
    shares = np.zeros(lines.shape[:2], np.float32)
    for edges, (start, end) in zip(sides[thin], spans[thin], strict=True):
        for edge in edges[(edges > 0.5) & (edges < len(lines) - 0.5)]:
            # An edge on a pixel's center lies before it.
            shares[int(edge), start:end] = np.ceil(edge - 0.5 - 1e-7) - edge
    line, along = np.nonzero(np.abs(shares) > 0.01)
    share = shares[line, along, None]
    own, other = lines[line, along], lines[line + np.sign(share[:, 0]).astype(int), along]
    light = linear_light(own) + np.abs(share) * (linear_light(other) - linear_light(own))
    changed = (own != other).any(axis=1)
    line, along = line[changed], along[changed]
    return (along, line) if axis else (line, along), to_bytes(from_linear(light[changed]))


def mask_levels(targets: Sequence[str]) -> dict[str, int]:
    return {name: 255 * (index + 1) // len(targets) for index, name in enumerate(targets)}


def encode(pixels: Bytes, record: Mapping[str, object] | None = None) -> bytes:
    info = PngImagePlugin.PngInfo()
    info.add_text("Software", "illusionlab")
    if pixels.ndim == 3:
        info.add(b"sRGB", b"\x01")
    if record:
        info.add_itxt("illusionlab", json.dumps(record))
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG", pnginfo=info)
    return buffer.getvalue()


def png(artwork: Artwork, width: int | None = None, height: int | None = None) -> bytes:
    return encode(draw(artwork, width, height)[0])


def split(panel: Panel, height: int, whole: bool = False) -> tuple[Bytes | None, Panel]:
    """For vector formats, which cannot multiply in linear light or promise a blend's rounding.

    All up to the last translucent shape or photo becomes pixels, and the rest stays shapes.
    With `whole`, all does.
    """
    count = max((n + 1 for n, s in enumerate(panel.shapes) if s.photo or not s.flat), default=0)
    if whole:
        count = len(panel.shapes)
    if not count:
        return None, sealed(panel)
    under, rest = (replace(panel, shapes=s) for s in (panel.shapes[:count], panel.shapes[count:]))
    return _pixels_of(Artwork((under,)), height), sealed(rest)


@lru_cache(1)
def _pixels_of(artwork: Artwork, height: int) -> Bytes:
    """A picture and its bridged proof lie on the same ones."""
    return draw(artwork, height=round(height / max(1, artwork.aspect / 3)))[0]


def _indexed(pixels: Bytes, kept: Bytes, photo: bool) -> tuple[list[int], Bytes]:
    """A GIF's palette, and each pixel's entry. The `kept` colors and the commonest stay exact."""
    places = np.array([1 << 16, 1 << 8, 1], dtype=np.int32)
    packed = pixels @ places
    colors, counts = np.unique(packed, return_counts=True)
    exact = np.union1d(kept @ places, colors[np.argsort(-counts)[:_COMMONEST]])
    # A gray stays gray, which is all the point of a veiled photograph, so each has one near it.
    gray = packed == pixels[..., 0] * places.sum()
    exact = np.union1d(exact, (np.unique(pixels[gray, 0]) // 8 * 8 + 4) * places.sum())
    room = 256 - len(exact)
    # A photograph needs its colors where most pixels are, and a drawing for its small details too.
    method = Image.Quantize.MEDIANCUT if photo else Image.Quantize.MAXCOVERAGE
    reduced = Image.fromarray(pixels).quantize(room, method)
    own = exact.searchsorted(packed).clip(max=len(exact) - 1)
    indices = np.where(exact[own] == packed, own, np.asarray(reduced) + len(exact))
    palette = (exact[:, None] // places % 256).ravel().tolist()
    palette += (reduced.getpalette() or [])[: 3 * room]
    entries = np.reshape(palette, (-1, 3))
    if len(grays := np.flatnonzero(np.ptp(entries, axis=1) == 0)):
        nearest = grays[np.abs(np.arange(256)[:, None] - entries[grays, 0]).argmin(axis=1)]
        indices[gray] = nearest[pixels[gray, 0]]
    return palette, indices.astype(np.uint8)


def gif(before: Artwork, after: Artwork, width: int | None, height: int | None) -> bytes:
    """The proof wipes across and back. A wipe adds no colors, so the targets' stay exact."""
    targets = [target for panel in before.panels for target in panel.targets]
    first, mask = draw(before, width, height, targets)
    if mask.size > MAX_GIF_PIXELS:
        raise IllusionError(f"a GIF is limited to {MAX_GIF_PIXELS:,} pixels")
    both = np.concatenate([first, draw(after, width, height)[0]])
    photo = any(shape.photo for panel in before.panels for shape in panel.shapes)
    palette, indices = _indexed(both, first[mask > 0], photo)
    plain, revealed = np.split(indices, 2)
    frames = []
    for step in *range(_WIPE_FRAMES + 1), *range(_WIPE_FRAMES - 1, 0, -1):
        cut = plain.shape[1] * step // _WIPE_FRAMES
        frames.append(Image.fromarray(np.concatenate([revealed[:, :cut], plain[:, cut:]], axis=1)))
        frames[-1].putpalette(palette)
    durations = [_WIPE_MS if n % _WIPE_FRAMES else _HOLD_MS for n in range(len(frames))]
    buffer = io.BytesIO()
    frames[0].save(
        buffer,
        "GIF",
        save_all=True,
        append_images=frames[1:],
        duration=durations,
        loop=0,
        comment="illusionlab",
        optimize=False,
    )
    return buffer.getvalue()
