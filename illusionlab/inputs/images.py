"""Pictures as paint and drawing programs save them."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from illusionlab.color import Bytes, to_bytes
from illusionlab.errors import IllusionError
from illusionlab.files import MEGABYTE, read_bytes
from illusionlab.inputs.bitmaps import Decoded, decode
from illusionlab.inputs.profiles import to_srgb
from illusionlab.inputs.svg import Drawing, is_svg
from illusionlab.stimuli.angles import MAX_DEGREES, MIN_DEGREES
from illusionlab.stimuli.raster import check_size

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


def read_picture(path: Path, shape: tuple[int, ...] | None = None) -> Bytes:
    return opaque(pixels_of(load(path), shape), path)


def from_array(array: np.ndarray) -> Bytes:
    if not array.size or array.shape[2:] not in ((), (3,)) or array.ndim < 2:
        raise IllusionError(
            f"a picture is (height, width) or (height, width, 3), not {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    most = 255 if array.dtype.kind in "iu" else 1
    if array.dtype.kind not in "iuf" or not ((array >= 0) & (array <= most)).all():
        raise IllusionError("a picture holds whole numbers from 0 to 255, or else from 0.0 to 1.0")
    pixels = array.astype(np.uint8) if most == 255 else to_bytes(array)
    return pixels if array.ndim == 3 else np.stack([pixels] * 3, axis=-1)


def opaque(picture: Decoded, path: Path) -> Bytes:
    """In 8-bit sRGB. What shows through a transparent picture is unknown, so it is refused."""
    rgba = to_srgb(picture, path)
    if rgba[..., 3].min() < 255:
        svg = path.suffix.lower() == ".svg"
        advice = "put a <rect> of its background first" if svg else "flatten it onto its background"
        raise IllusionError(f"{path} has transparent pixels; {advice}")
    return rgba[..., :3]


def declared_degrees(path: Path) -> float | None:
    """The viewing size that `render` notes in a PNG, if this is one of those."""
    with (
        suppress(OSError, ValueError, TypeError, KeyError),
        Image.open(path, formats=["PNG"]) as image,
    ):
        degrees = float(json.loads(image.info["illusionlab"])["degrees"])
        return degrees if MIN_DEGREES <= degrees <= MAX_DEGREES else None
    return None
