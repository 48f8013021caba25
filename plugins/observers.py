"""The observers: a diffusion model, its distilled imitations, and simple rules to compare with."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from illusionlab.color import from_lab, to_lab
from illusionlab.kit import (
    IllusionError,
    Inversion,
    Observer,
    Profile,
    Reading,
    Stimulus,
    Viewing,
    distilled_observer,
)


def distilled(viewing: Viewing, inversion: Inversion, variant: str = "") -> Observer:
    """A file that `distill` wrote, as in distilled:FILE.npz or just FILE.npz."""
    if not variant:
        raise IllusionError("name the file, as in --observer my-plate.npz")
    return distilled_observer(viewing, inversion, Path(variant))


def instant(viewing: Viewing, inversion: Inversion) -> Observer:
    """A small network's estimate of the default model. Needs no model."""
    files = (Path(__file__).with_name(name) for name in ("instant.npz", "instant-panels.npz"))
    return distilled_observer(viewing, inversion, *files)


class _Rule(Observer):
    """Goes by pixels, and takes no steps."""

    profile = Profile(ignores=frozenset({"steps", "degrees"}))


class Veridical(_Rule):
    """Sees every target as it is drawn."""

    def __init__(self, viewing: Viewing) -> None:
        pass

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> list[Reading]:
        return [Reading(from_lab(stimulus.measure()[0])) for stimulus in stimuli]


class Surround(_Rule):
    """Subtracts a share of the surround. A negative share gives assimilation."""

    def __init__(self, viewing: Viewing, share: float = 0.2) -> None:
        if share >= 1:
            raise IllusionError(f"share must be below 1, not {share:g}")
        self._share = share

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> list[Reading]:
        # Divided so that an even field is seen as it is.
        return [
            Reading(from_lab((shown - self._share * surround) / (1 - self._share)))
            for shown, surround in (stimulus.measure() for stimulus in stimuli)
        ]


class CenterSurround(_Rule):
    """Adds differences of Gaussians at four scales, in Lab."""

    def __init__(self, viewing: Viewing, strength: float = 0.4) -> None:
        self._strength = strength

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> list[Reading]:
        return [self._read(stimulus) for stimulus in stimuli]

    def _read(self, stimulus: Stimulus) -> Reading:
        from scipy.ndimage import gaussian_filter

        pixels, masks = stimulus.draw()
        lab = to_lab(pixels / 255)
        widths = min(lab.shape[:2]) / np.array([32, 16, 8, 4])
        blurs = [gaussian_filter(lab, width, mode="nearest", axes=(0, 1)) for width in widths]
        seen = lab + self._strength * (lab - np.mean(blurs, axis=0))
        return Reading(from_lab(np.array([seen[mask].mean(axis=0) for mask in masks])))
