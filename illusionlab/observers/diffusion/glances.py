"""Shows a model glances at its own resolution, and brings their shifts back to the glances'."""

from collections.abc import Sequence
from functools import partial

from torch.nn.functional import interpolate

from illusionlab.color import Bytes
from illusionlab.observers.diffusion.inversion import timesteps
from illusionlab.observers.diffusion.inverter import Course, Inverter, Shifts, resample


def glance_times(depth: int, steps: int) -> tuple[int, ...]:
    """One step more than the network takes: from timestep 0 it would see only noise of its own."""
    return timesteps(depth, steps + 1)[1:]


def invert_glances(inverter: Inverter, glances: Bytes, course: Course) -> list[Shifts]:
    """Each read-out is (cells, cells, 3 + channels): the shift in sRGB, and then the latent."""
    side = inverter.model.resolution
    found = inverter.batches.map(partial(_invert_batch, inverter, course), [*glances], side, side)
    inverter.check(found, course)
    return found


def _invert_batch(inverter: Inverter, course: Course, glances: Sequence[Bytes]) -> list[Shifts]:
    images = inverter.images(glances)
    cells, size = images.shape[2:], (inverter.model.resolution,) * 2
    if cells != size:
        # Smoothly, since a model would take blocks of repeated pixels for edges in the scene.
        images = interpolate(images, size, mode="bicubic").clamp(0, 1)
    return inverter.shifts(images, course, lambda whole: resample(whole, cells).movedim(1, -1))
