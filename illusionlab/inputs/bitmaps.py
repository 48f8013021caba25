"""Decoding PNG, JPEG and their like, to the numbers that they store."""

import io
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps

from illusionlab.errors import IllusionError
from illusionlab.stimuli.raster import MAX_PIXELS

Samples: TypeAlias = NDArray[np.unsignedinteger[Any]]
_FORMATS = ["PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF"]
_LOW_BYTES = {"RGB;16B": "RGB;16L", "RGBA;16B": "RGBA;16L"}
_GRAY_STEPS = {"L;2": 85, "L;4": 17}


@dataclass(frozen=True, eq=False)
class Decoded:
    rgba: Samples
    """Upright, in 8 or 16 bits, with no profile or gamma applied."""
    info: Mapping[Any, Any]
    cmyk: Image.Image | None = None
    lossy: bool = False

    @property
    def full(self) -> int:
        return int(np.iinfo(self.rgba.dtype).max)


def decode(data: bytes, name: object) -> Decoded:
    try:
        # Pillow warns of large pictures and odd metadata, which are not the user's concern.
        with warnings.catch_warnings(action="ignore"):
            return _decode(data)
    except Image.DecompressionBombError:
        raise IllusionError(f"{name} is past the limit of {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError, SyntaxError):
        raise IllusionError(
            f"{name} is not a readable SVG, or 8- or 16-bit PNG, JPEG, TIFF, BMP, GIF or WebP"
        ) from None


def _decode(data: bytes) -> Decoded:
    opened = Image.open(io.BytesIO(data), formats=_FORMATS)
    if opened.width * opened.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if opened.mode in ("I", "F"):
        raise ValueError(opened.mode)
    layout = str(opened.tile[0][3]) if opened.format == "PNG" and opened.tile else ""
    image = ImageOps.exif_transpose(opened)
    key = image.info.get("transparency")
    if image.mode.startswith("I;16"):
        deep = np.asarray(image)[..., None]
    elif layout in _LOW_BYTES:
        deep = np.asarray(image).astype(np.uint16) << 8 | _low_bytes(data, _LOW_BYTES[layout])
    else:
        if isinstance(key, int) and key * (step := _GRAY_STEPS.get(layout, 1)) < 256:
            image.info["transparency"] = key * step  # Pillow scales the pixels, but not the key.
        cmyk = image if image.mode == "CMYK" else None
        lossy = opened.format in ("JPEG", "MPO", "WEBP")
        return Decoded(np.asarray(image.convert("RGBA")), image.info, cmyk, lossy)
    rgba = np.full((*deep.shape[:2], 4), 65535, dtype=np.uint16)
    rgba[..., : max(3, deep.shape[2])] = deep
    if key is not None:
        rgba[(deep == key).all(axis=-1), 3] = 0
    return Decoded(rgba, image.info)


def _low_bytes(data: bytes, layout: str) -> Samples:
    """Pillow keeps the high byte of 16-bit color. Told the other byte order, it keeps the low."""
    opened = Image.open(io.BytesIO(data), formats=["PNG"])
    opened.tile = [ImageFile._Tile(*opened.tile[0][:3], layout)]
    return np.asarray(ImageOps.exif_transpose(opened))
