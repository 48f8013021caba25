"""Pictures and masks as paint programs save them."""

import io
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps

from illusionlab.color import Bools, Bytes
from illusionlab.drawing.plate import MAX_SCORING_PIXELS, MIN_SCORING_SIZE
from illusionlab.drawing.raster import MAX_PIXELS
from illusionlab.drawing.stimulus import Stimulus
from illusionlab.errors import IllusionError
from illusionlab.files import MEGABYTE, read_bytes

PICTURE_SUFFIXES = ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".svg"
MAX_BYTES = 128 * MEGABYTE
MAX_TARGETS = 16


def read_rgba(path: Path) -> Bytes:
    """Upright, in 8-bit sRGB."""
    data = read_bytes(path, MAX_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):
            opened = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "TIFF", "BMP", "WEBP"])
        if opened.width * opened.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        image = ImageOps.exif_transpose(opened)
        if image.mode in ("I", "F"):
            raise ValueError(image.mode)
        if image.mode.startswith("I;16"):
            levels = np.asarray(image)
            # Small whole numbers are labels, not near-black.
            image = Image.fromarray(
                np.rint(levels / (257 if levels.max() > 255 else 1)).astype("u1")
            )
        rgba = image.convert("RGBA")
        if (profile := image.info.get("icc_profile")) and image.mode in ("RGB", "RGBA", "P"):
            source, srgb = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            ImageCms.profileToProfile(rgba, source, srgb, inPlace=True)
    except Image.DecompressionBombError:
        raise IllusionError(f"{path} is past the limit of {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError, SyntaxError, ImageCms.PyCMSError):
        raise IllusionError(
            f"{path} is not a readable 8- or 16-bit PNG, JPEG, TIFF, BMP or WebP"
        ) from None
    return np.asarray(rgba)


def read_stencil(path: Path) -> Bools:
    """A logo or lettering: its opaque part or, if all is opaque, its dark part."""
    rgba = read_rgba(path)
    gray = rgba[..., :3].mean(axis=-1, dtype=np.float32)
    stencil = rgba[..., 3] >= 128
    if stencil.all():
        stencil = gray < (gray.min() + gray.max()) / 2
    if not stencil.any():
        raise IllusionError(f"{path} is blank; draw the figure dark on light, or on transparency")
    return stencil


def read_labels(path: Path) -> NDArray[np.int32]:
    """Each color of a mask but its commonest is a target, numbered from the darkest."""
    rgba = read_rgba(path)
    # Lightness in the highest digits, so that the colors sort from the darkest.
    weights = (np.array([21, 72, 7]) << 24) + np.array([1 << 16, 1 << 8, 1])
    packed = np.where(rgba[..., 3] >= 128, rgba[..., :3] @ weights, -1)
    values, index, counts = np.unique(packed, return_inverse=True, return_counts=True)
    if len(values) > MAX_TARGETS + 1:
        raise IllusionError(
            f"{path} has {len(values)} colors; a mask needs one flat color for each of at most "
            f"{MAX_TARGETS} targets, without antialiasing or JPEG compression"
        )
    # Transparent or black is the background by custom, however much the targets cover.
    background = (
        0
        if values[0] <= 0 and (values[0] < 0 or values[-1] < 255 * weights.sum())
        else counts.argmax()
    )
    index = index.reshape(packed.shape)
    labels = np.where(index == background, 0, index + (index < background)).astype(np.int32)
    if len(values) == 2:
        from scipy.ndimage import label

        # One color that marks a few separate regions marks as many targets, left to right.
        regions, count = label(labels.T, structure=np.ones((3, 3)))
        labels = regions.T.astype(np.int32) if count <= MAX_TARGETS else labels
    if not labels.any():
        raise IllusionError(f"{path} marks no target")
    return labels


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
    if short_side < MIN_SCORING_SIZE or sides[0] * sides[1] > MAX_SCORING_PIXELS * resolution / 32:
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


def read_picture(path: Path) -> Bytes:
    rgba = read_rgba(path)
    if rgba[..., 3].min() < 255:
        raise IllusionError(f"{path} has transparent pixels; flatten it onto its background")
    return rgba[..., :3]
