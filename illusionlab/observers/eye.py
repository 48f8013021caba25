"""From the model's shift and the eye's pools to the color that a person would see.

docs/method.md gives each part's reason, and benchmarks/fit_eye.py fits the numbers.
"""

import math
from dataclasses import dataclass

import numpy as np

from illusionlab.color import Floats, compress, lab_of_roots, to_lab, to_xyz
from illusionlab.errors import IllusionError

_LUMA = np.array([29.9, 58.7, 11.4], dtype=np.float32)
"""Percent. Most of the model's read-outs leave the sRGB cube, where L* would misread them."""
_OPPONENT = ((to_lab(0.5 + 1e-6 * np.eye(3)) - to_lab(np.full(3, 0.5)))[:, 1:] / 1e-6).astype(
    np.float32
)
"""From a small shift in sRGB to one in a*b*, at middle gray."""
_MIDDLE_GRAY = 50
_TINY = 1e-9


@dataclass(frozen=True, kw_only=True)
class Eye:
    """The calibration of an observer that reads by glances."""

    gain: float = 1.0
    """Scales the whole seen shift."""
    scale: float = 1.0
    """Brings another model's shifts to the size of the default's."""
    lightness: float = 0.335
    """L* for each 1% of luma in the model's shift."""
    surround: float = 4.5
    """L* for each factor of e between a color's luminance and its surround's."""
    sharp: float = 2.81
    """A blur that moves a color by much less than this, in Lab, is discounted."""
    knee: float = 3.84
    """Where the model's color shift saturates, and the surround's, in a*b*."""
    adaptation: float = 0.1
    """The share of its a*b* contrast with the surround that a color always gains."""
    fade: float = 20.0
    """The lightness contrast past which a color shift fades (Kirschmann's third law)."""
    flare: float = 0.03
    """Stray light as a share of white, which keeps ratios to black finite."""
    sideways: float = 0.0
    """The share kept of the model's color shift across the line from the surround to the color."""

    def __post_init__(self) -> None:
        finite = all(0 <= number < math.inf for number in vars(self).values())
        if not (finite and min(self.gain, self.knee, self.fade, self.flare) > 0):
            raise IllusionError(
                f"{self} needs numbers of 0 or more; gain, knee, fade and flare above 0"
            )

    def see(self, shift: Floats, pools: Floats) -> Floats:
        """Seen Lab (..., 3), from the model's sRGB shift (..., 3) and the pools (..., 5, 3)."""
        shift, xyz = shift * self.scale, to_xyz(pools)
        labs, luminances = lab_of_roots(compress(xyz)), xyz[..., 1]
        own, wide = labs[..., 0, :], labs[..., -1, :]
        seen = own + self._assimilation(labs, luminances)
        seen[..., 0] += self._lightness_contrast(shift, luminances, own[..., 0])
        seen[..., 1:] += self._color_contrast(shift, (seen - wide)[..., 1:], (own - wide)[..., :1])
        return np.asarray(own + self.gain * (seen - own))

    def _assimilation(self, labs: Floats, luminances: Floats) -> Floats:
        """L*, a* and b*, each from its own blur. A slight one is discounted."""
        blur = np.diagonal(labs[..., 1:-1, :], axis1=-2, axis2=-1) - labs[..., 0, :]
        # So that a little bright light cannot flood a patch that is darker than its surround.
        blur *= np.minimum((luminances[..., 1:2] + _TINY) / (luminances[..., -1:] + _TINY), 1)
        return np.asarray(blur * np.abs(blur) / np.sqrt(blur**2 + self.sharp**2 + _TINY))

    def _lightness_contrast(self, shift: Floats, luminances: Floats, own: Floats) -> Floats:
        """The model's shift, and the ratio to the surround."""
        ratio = (luminances[..., 0] + self.flare) / (luminances[..., -1] + self.flare)
        luma = np.einsum("...j,j->...", shift, _LUMA)
        # Below middle gray they act as a gain on the light, so that black stays nearly black.
        dimming = np.minimum((own + 16) / (_MIDDLE_GRAY + 16), 1)
        return np.asarray((self.lightness * luma + self.surround * np.log(ratio)) * dimming)

    def _color_contrast(self, shift: Floats, contrast: Floats, step: Floats) -> Floats:
        """Along the line from the surround. It stays below the contrast, so gray stays gray."""
        size = np.sqrt(np.einsum("...j,...j->...", contrast, contrast))[..., None]
        away, moved = contrast / (size + _TINY), np.einsum("...j,jk->...k", shift, _OPPONENT)
        along = np.einsum("...j,...j->...", moved, away)[..., None]
        push = away * (_soften(_soften(along, size), self.knee) + _soften(size, self.knee))
        if self.sideways:
            push += self.sideways * _soften(_soften(moved - along * away, size), self.knee)
        return np.asarray(push / np.sqrt(1 + (step / self.fade) ** 2) + self.adaptation * contrast)


def _soften(value: Floats, limit: Floats | float) -> Floats:
    """About `value` while that is small, and never past `limit`."""
    return np.asarray(value * limit / np.sqrt(limit**2 + value**2 + _TINY))
