"""Photographs for a plate's picture layer, and the masks that name an object in them."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from illusionlab.color import Bools
from illusionlab.errors import IllusionError
from illusionlab.files import PathLike
from illusionlab.stimuli.photo import MAX_SIDE, Photo


class Cutout(NamedTuple):
    photo: Photo
    """On white, where it is not opaque."""
    solid: Bools
    """Where it is at least half opaque."""


def read_photo(file: PathLike) -> Photo:
    """A picture file, upright, in sRGB and on white, reduced to 1,536 pixels on its longer side."""
    return read_cutout(Path(file)).photo


def read_cutout(path: Path) -> Cutout:
    return _cutout(path, _version(path))


def _version(path: Path) -> tuple[int, ...]:
    """A file is kept until it changes, since a plate is often loaded again with other options."""
    try:
        status = path.stat()
    except OSError as error:
        raise IllusionError(f"cannot read {path}: {error.strerror}") from error
    return status.st_dev, status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size


@lru_cache(4)
def _cutout(path: Path, version: tuple[int, ...]) -> Cutout:
    from illusionlab.inputs.images import read_rgba

    image = Image.fromarray(read_rgba(path))
    if image.getchannel("A").getextrema() == (255, 255):
        image = image.convert("RGB")  # Which is reduced several times faster.
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    image = image.convert("RGBA")
    flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return Cutout(Photo(np.asarray(flat.convert("RGB"))), np.asarray(image)[..., 3] > 127)


def read_mask(file: PathLike, photo: Photo) -> Bools:
    """What a mask file marks, at the size of the photo, whose proportions it must have."""
    return _mask(Path(file), _version(Path(file)), *photo.pixels.shape[:2])


@lru_cache(2)
def _mask(file: Path, version: tuple[int, ...], height: int, width: int) -> Bools:
    from illusionlab.inputs.masks import read_labels

    marked = read_labels(file) > 0
    high, wide = marked.shape
    if abs(wide * height / (high * width) - 1) > 0.02:
        raise IllusionError(
            f"{file} is {wide} x {high}, which is not the shape of its picture; "
            "paint the mask over the upright picture"
        )
    return np.asarray(Image.fromarray(marked).resize((width, height), Image.Resampling.NEAREST))
