"""Observers that a plugin can build on. Each loads its libraries only when it is called."""

from pathlib import Path

from illusionlab.observers.protocol import Observer
from illusionlab.observers.settings import Inversion, Viewing


def diffusion_observer(
    viewing: Viewing, inversion: Inversion, overview: bool | None = None, accelerate: bool = False
) -> Observer:
    """DDIM inversion with a pretrained diffusion model.

    `overview` is for the reading by panels, which also reads a large panel at the model's own size
    unless this is false. `accelerate` uses CUDA graphs, compilation and larger batches.
    """
    from illusionlab.observers.diffusion.observer import open_observer

    return open_observer(viewing, inversion, overview, accelerate)


def distilled_observer(viewing: Viewing, inversion: Inversion, *files: Path) -> Observer:
    """The imitation in a file that `distill` wrote. It needs no torch.

    Of two `files`, one for glances and one for panels, the settings pick one.
    """
    from illusionlab.observers.imitation import Imitation

    return Imitation(viewing, inversion, files)
