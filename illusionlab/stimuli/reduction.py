"""From a picture of any size to a stimulus, with a small copy for observers that go by pixels."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from illusionlab.color import Bytes
from illusionlab.errors import IllusionError
from illusionlab.stimuli.plate import MAX_SCORING_PIXELS, MIN_SCORING_SIZE
from illusionlab.stimuli.stimulus import BASE_RESOLUTION, Geometry, Stimulus


def image_stimulus(
    pixels: Bytes,
    labels: NDArray[np.integer],
    degrees: float,
    resolution: int = BASE_RESOLUTION,
    detailed: bool = False,
    size: int | None = None,
) -> Stimulus:
    """The copy has `size` pixels on its shorter side; by default, 1 to 2 times `resolution`.

    If `detailed`, the picture itself comes along, unless a size was asked for.
    """
    height, width = labels.shape
    if pixels.shape[:2] != labels.shape:
        raise IllusionError(
            f"the mask is {width} x {height}, but its image {pixels.shape[1]} x {pixels.shape[0]}"
        )
    most = MAX_SCORING_PIXELS * resolution / BASE_RESOLUTION
    scale = (size or min(max(min(height, width), resolution), 2 * resolution)) / min(height, width)
    if size is None:
        scale = min(scale, math.sqrt(most / labels.size))
    elif size < MIN_SCORING_SIZE or labels.size * scale**2 > most:
        raise IllusionError(f"a size of {size} pixels is too small or too large to score")
    sides = max(1, round(width * scale)), max(1, round(height * scale))
    small = Stimulus.from_image(*_reduced(pixels, labels, sides), rigid=True, degrees=degrees)
    if size or not detailed:
        return small
    geometry = Geometry(small.geometry.raster, rigid=True, original_labels=labels)
    return replace(small, geometry=geometry, original=pixels)


def _reduced(
    pixels: Bytes, labels: NDArray[np.integer], sides: tuple[int, int]
) -> tuple[Bytes, NDArray[np.int32]]:
    """A target's pixels are sampled, never mixed with its ground, and each keeps at least one."""
    nearest, image = Image.Resampling.NEAREST, Image.fromarray(pixels)
    marks = np.array(Image.fromarray(labels).resize(sides, nearest))
    sampled, averaged = (
        np.asarray(image.resize(sides, how)) for how in (nearest, Image.Resampling.BOX)
    )
    colors = np.where(marks[..., None] > 0, sampled, averaged)
    if lost := np.setdiff1d(np.arange(1, int(labels.max()) + 1), marks).tolist():
        from scipy.ndimage import find_objects

        windows, cells = find_objects(labels), np.indices(marks.shape).T.swapaxes(0, 1) + 0.5
        for label in lost:
            inside = np.argwhere(labels[windows[label - 1]] == label)
            at = inside[len(inside) // 2] + [part.start for part in windows[label - 1]]
            distances = np.linalg.norm(cells - (at + 0.5) * marks.shape / labels.shape, axis=-1)
            spare = (marks == 0) | (np.bincount(marks.ravel())[marks] > 1)
            if not spare.any():
                raise IllusionError(f"{sides[0]} x {sides[1]} pixels cannot hold so many targets")
            cell = np.unravel_index(np.where(spare, distances, np.inf).argmin(), marks.shape)
            marks[cell], colors[cell] = label, pixels[tuple(at)]
    return colors, marks
