"""Pictures as paint and drawing programs save them."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from illusionlab.color import Bytes
from illusionlab.errors import IllusionError
from illusionlab.files import MEGABYTE, read_bytes
from illusionlab.inputs.bitmaps import Decoded, decode
from illusionlab.inputs.profiles import to_srgb
from illusionlab.inputs.svg import Drawing, is_svg
from illusionlab.stimuli.plate import MAX_SCORING_PIXELS, MIN_SCORING_SIZE
from illusionlab.stimuli.stimulus import BASE_RESOLUTION, Stimulus

PICTURE_SUFFIXES = ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".svg"
MAX_BYTES = 128 * MEGABYTE


def load(path: Path) -> Decoded | Drawing:
    data = read_bytes(path, MAX_BYTES)
    return Drawing.parse(data, path) if is_svg(data) else decode(data, path)


def pixels_of(source: Decoded | Drawing, shape: tuple[int, ...] | None = None) -> Decoded:
    """An SVG is drawn in `shape` if it has those proportions, and otherwise at its own size."""
    if isinstance(source, Decoded):
        return source
    return source.draw(shape if shape and source.fits(shape) else source.shape())


def read_rgba(path: Path) -> Bytes:
    """Upright, in 8-bit sRGB."""
    return to_srgb(pixels_of(load(path)), path)


def read_picture(path: Path) -> Bytes:
    return opaque(pixels_of(load(path)), path)


def opaque(picture: Decoded, path: Path) -> Bytes:
    """In 8-bit sRGB. What shows through a transparent picture is unknown, so it is refused."""
    rgba = to_srgb(picture, path)
    if rgba[..., 3].min() < 255:
        svg = path.suffix.lower() == ".svg"
        advice = "put a <rect> of its background first" if svg else "flatten it onto its background"
        raise IllusionError(f"{path} has transparent pixels; {advice}")
    return rgba[..., :3]


def image_stimulus(
    pixels: Bytes, labels: NDArray[np.int32], size: int | None, resolution: int
) -> Stimulus:
    """A picture with `size` pixels on its shorter side; by default, 1 to 2 times `resolution`.

    A target's pixels are sampled, never mixed with its ground.
    """
    height, width = labels.shape
    short_side = size or min(max(min(height, width), resolution), 2 * resolution)
    if pixels.shape[:2] != labels.shape:
        raise IllusionError(
            f"the mask is {width} x {height}, but its image {pixels.shape[1]} x {pixels.shape[0]}"
        )
    scale = short_side / min(height, width)
    sides = round(width * scale), round(height * scale)
    if (
        short_side < MIN_SCORING_SIZE
        or sides[0] * sides[1] > MAX_SCORING_PIXELS * resolution / BASE_RESOLUTION
    ):
        raise IllusionError(f"{sides[0]} x {sides[1]} pixels is too small or too large to score")
    nearest = Image.Resampling.NEAREST
    small = np.asarray(Image.fromarray(labels).resize(sides, nearest))
    if lost := set(range(1, labels.max() + 1)) - set(np.unique(small).tolist()):
        raise IllusionError(
            f"target {min(lost)} vanishes at {short_side} pixels; give a larger size"
        )
    image = Image.fromarray(pixels)
    sampled, averaged = (
        np.asarray(image.resize(sides, how)) for how in (nearest, Image.Resampling.BOX)
    )
    return Stimulus.from_image(np.where(small[..., None] > 0, sampled, averaged), small, rigid=True)
