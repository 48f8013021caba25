"""Observers that a plugin can build on. Each loads its libraries only when it is called."""

from pathlib import Path

from illusionlab.observers.protocol import Observer
from illusionlab.observers.settings import Inversion, Viewing


def diffusion_observer(
    viewing: Viewing, inversion: Inversion, overview: bool = True, accelerate: bool = False
) -> Observer:
    """DDIM inversion with a pretrained diffusion model.

    `overview` also reads a large panel at the model's own size. `accelerate` uses CUDA graphs and
    compilation.
    """
    from illusionlab.observers.diffusion.observer import DiffusionObserver

    return DiffusionObserver(viewing, inversion, overview, accelerate)


def distilled_observer(viewing: Viewing, inversion: Inversion, file: Path) -> Observer:
    """The imitation in a `file` that `distill` wrote. It needs no torch."""
    from illusionlab.observers.imitation import Imitation

    return Imitation(viewing, inversion, file)
