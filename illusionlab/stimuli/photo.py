"""A photograph as a shape's paint."""

import io
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from illusionlab.color import Bools, Bytes, Floats, from_linear, linear_light, to_bytes, to_hex
from illusionlab.errors import IllusionError

MAX_SIDE = 1536
"""In pixels. A plate keeps its photographs, so readers reduce larger ones to this."""
_INKS, _SAMPLE = 128, 12_000
"""Observers take a photo as this many colors, chosen from about this many of its pixels."""
_LARGEST_KEPT = 500_000
"""Pixels. Small copies are asked for again with each palette, and cost nearly as much as large."""


def mean_color(colors: Bytes) -> str:
    """The mean of their light, as `#rrggbb`."""
    return to_hex(to_bytes(from_linear(linear_light(colors, np.float64).mean(axis=0))))


@dataclass(frozen=True, eq=False)
class Photo:
    """8-bit sRGB pixels (height, width, 3), or grays (height, width), to stretch over a figure.

    >>> from illusionlab import kit
    >>> photo = kit.Photo(np.full((2, 3, 3), 255, dtype=np.uint8))
    >>> kit.Shape(kit.Rect(0, 0, 3, 2), photo.mean, photo=photo).color
    '#ffffff'
    """

    pixels: Bytes = field(repr=False)

    def __post_init__(self) -> None:
        pixels = self.pixels
        if (
            pixels.dtype != np.uint8
            or pixels.ndim < 2
            or pixels.shape[2:] not in ((), (3,))
            or not pixels.size
        ):
            raise IllusionError(
                "a photo's pixels are uint8, and (height, width, 3) or (height, width)"
            )
        if max(pixels.shape) > MAX_SIDE:
            raise IllusionError(f"a photo is past the limit of {MAX_SIDE} pixels on a side")

    @cached_property
    def mean(self) -> str:
        """As `#rrggbb`."""
        return mean_color(np.asarray(_image(self).convert("RGB"))[::4, ::4].reshape(-1, 3))

    @cached_property
    def png(self) -> bytes:
        buffer = io.BytesIO()
        _image(self).save(buffer, "PNG", compress_level=3)
        return buffer.getvalue()

    @classmethod
    def from_png(cls, data: bytes) -> Self:
        try:
            with Image.open(io.BytesIO(data), formats=["PNG"]) as image:
                if max(image.size) > MAX_SIDE:
                    raise ValueError("a photo is too large")
                photo = cls(np.asarray(image))
        except (OSError, SyntaxError, Image.DecompressionBombError) as error:
            raise ValueError(f"a photo is damaged: {error}") from None
        vars(photo)["png"] = data
        return photo

    def resized(self, width: int, height: int, part: Floats) -> Bytes:
        """`part` is its left, top, right and bottom, as shares."""
        left, top, right, bottom = (part.clip(0, 1) * np.tile(_image(self).size, 2)).tolist()
        resize = _resized_and_kept if width * height <= _LARGEST_KEPT else _resized
        return resize(self, (width, height), (left, top, right, bottom))


@lru_cache(3)
def _image(photo: Photo) -> Image.Image:
    """A copy of its pixels, so only the latest are kept."""
    return Image.fromarray(photo.pixels)


def _resized(photo: Photo, size: tuple[int, int], box: tuple[float, float, float, float]) -> Bytes:
    return np.asarray(_image(photo).resize(size, Image.Resampling.BICUBIC, box).convert("RGB"))


_resized_and_kept = lru_cache(16)(_resized)


@dataclass(frozen=True, eq=False)
class Pasted:
    """The pixels that photos show on, and a row of `colors` for each."""

    where: Bools
    colors: Bytes

    def packed(self) -> NDArray[np.int32]:
        """Each pixel as 0xrrggbb, or -1 where no photo shows."""
        packed = np.full(self.where.shape, -1, dtype=np.int32)
        packed[self.where] = self.colors @ np.array([1 << 16, 1 << 8, 1])
        return packed

    def reduced(self) -> tuple[Bytes, Bytes]:
        """A few colors, and which of them stands for each row."""
        sample = Image.fromarray(self.colors[None, :: max(1, len(self.colors) // _SAMPLE)])
        palette = sample.quantize(_INKS, Image.Quantize.MEDIANCUT)
        image = Image.fromarray(self.colors[None]).quantize(
            palette=palette, dither=Image.Dither.NONE
        )
        return np.array(image.getpalette(), dtype=np.uint8).reshape(-1, 3), np.asarray(image)[0]
