"""A picture with its targets, from files, arrays or a stimulus, in any mixture."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from illusionlab.color import Bytes
from illusionlab.errors import IllusionError
from illusionlab.inputs import arrays
from illusionlab.inputs.images import declared_degrees, read_picture
from illusionlab.inputs.masks import numbered, read_labels, read_marked
from illusionlab.inputs.paints import Labels
from illusionlab.inputs.pairing import Masks

Given: TypeAlias = Path | np.ndarray | Mapping[str, Any]
REFUSED_SUFFIXES = ".pickle", ".pkl", ".pckl", ".mat"


@dataclass(frozen=True, eq=False)
class Marked:
    pixels: Bytes
    labels: Labels
    degrees: float | None
    """Its width, if it says."""
    names: tuple[str, ...] = ()
    """Of the targets, if the mask has numbers of its own for them."""


def read_marked_picture(picture: Given, mask: Given | Masks, linear: bool | None) -> Marked:
    """Where no mask is named, a stimulus's own comes before any that lies beside it."""
    opened = _opened(picture)
    if not isinstance(mask, Masks):
        return _marked(opened, mask, linear)
    if isinstance(opened, Mapping) and opened.get(arrays.MASK) is not None:
        return _marked(opened, opened, linear)
    return _marked(opened, mask.of(picture) if isinstance(picture, Path) else None, linear)


def _marked(picture: Given, mask: Given | None, linear: bool | None) -> Marked:
    if mask is not None and isinstance(mask := _opened(mask), Mapping):
        mask = mask.get(arrays.MASK)
    if mask is None:
        raise IllusionError(
            "an image is scored with a --mask of its targets, or one beside it such as "
            f"NAME-mask.png, or a stimulus's {arrays.MASK}"
        )
    if isinstance(picture, Path) and isinstance(mask, Path):
        _refuse_linear(picture, linear)
        return Marked(*read_marked(picture, mask), declared_degrees(picture))
    if isinstance(mask, Path):
        pixels, degrees = read_pixels(picture, linear)
        return Marked(pixels, read_labels(mask, pixels.shape[:2]), degrees)
    labels, names = numbered(arrays.numbers(mask, "a mask"))
    pixels, degrees = read_pixels(picture, linear, labels.shape)
    return Marked(pixels, labels, degrees, names)


def read_pixels(
    picture: Given, linear: bool | None, shape: tuple[int, ...] | None = None
) -> tuple[Bytes, float | None]:
    """And its width in degrees, if it says. An SVG is drawn in `shape`."""
    if isinstance(picture := _opened(picture), Path):
        _refuse_linear(picture, linear)
        return read_picture(picture, shape), declared_degrees(picture)
    pixels = arrays.pixels_in(picture, linear)
    whole = picture if isinstance(picture, Mapping) else {}
    return pixels, arrays.degrees_in(whole, pixels.shape[1])


def as_given(given: Any, what: str) -> Given:
    """From a file's name, a stimulus, or anything that numpy can make an array of."""
    if isinstance(given, str | PathLike):
        return Path(given)
    return given if isinstance(given, Mapping) else arrays.numbers(given, what)


def _opened(given: Given) -> Given:
    if isinstance(given, Path) and given.suffix.lower() in REFUSED_SUFFIXES:
        raise arrays.pickled(given)
    if isinstance(given, Path) and given.suffix.lower() in arrays.ARRAY_SUFFIXES:
        return arrays.read_arrays(given)
    return given


def _refuse_linear(path: Path, linear: bool | None) -> None:
    if linear:
        raise IllusionError(f"linear is for arrays, and {path} is read by its color profile")
