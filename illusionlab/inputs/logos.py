"""A logo of a few flat colors, as one figure for each."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from illusionlab.color import Bools
from illusionlab.errors import IllusionError
from illusionlab.inputs.images import load, pixels_of
from illusionlab.inputs.paints import Indexed, flatten
from illusionlab.inputs.profiles import to_srgb
from illusionlab.inputs.svg import USUAL_SIDE, Drawing

MAX_COLORS = 16
_SLIGHT = 0.002
"""A color with less than this share of the logo is a blend that was left at an edge."""


class LogoColor(NamedTuple):
    name: str
    """Its number, from 1."""
    color: str
    mask: Bools


def read_logo(path: Path) -> tuple[LogoColor, ...]:
    """The color that covers most comes first. The ground is left out: what is transparent or, if
    nothing is, the commonest color along the edge."""
    source = load(path)
    picture = pixels_of(source, source.shape(USUAL_SIDE) if isinstance(source, Drawing) else None)
    try:
        flat = flatten(Indexed.of(picture), picture.lossy, path)
    except IllusionError as error:
        raise IllusionError(f"{path} is no logo of flat colors; take out its gradients") from error
    ground = flat.colors[:, 3] < 128
    if not ground.any():
        edges = np.concatenate([flat.index[[0, -1]].ravel(), flat.index[:, [0, -1]].ravel()])
        ground[np.bincount(edges).argmax()] = True
    areas = flat.counts() * ~ground
    kept = [
        paint for paint in np.argsort(-areas, kind="stable") if areas[paint] > _SLIGHT * areas.sum()
    ]
    if not kept:
        raise IllusionError(f"{path} is blank; draw the logo on transparency, or on an even ground")
    if len(kept) > MAX_COLORS:
        raise IllusionError(f"{path} has {len(kept)} colors, past a logo's limit of {MAX_COLORS}")
    rgb, masks = to_srgb(picture, path)[..., :3], [flat.index == paint for paint in kept]
    return tuple(
        LogoColor(str(number), _commonest(rgb[mask]), mask)
        for number, mask in enumerate(masks, start=1)
    )


def _commonest(pixels: np.ndarray) -> str:
    packed, counts = np.unique(pixels @ np.array([1 << 16, 1 << 8, 1]), return_counts=True)
    return f"#{packed[counts.argmax()]:06x}"
