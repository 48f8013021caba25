"""From images to the shifts that inverting them brings about."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate, pad

from illusionlab.color import Bytes, Floats
from illusionlab.observers.diffusion.accelerate import Accelerated
from illusionlab.observers.diffusion.batches import Batches
from illusionlab.observers.diffusion.inversion import clean_image, invert
from illusionlab.observers.diffusion.models import Model
from illusionlab.observers.settings import Readout

READOUTS: tuple[Readout, ...] = "latent", "x0"
Shifts: TypeAlias = dict[tuple[str, int], Floats]
"""By read-out and timestep."""


@dataclass(frozen=True)
class Course:
    """The clean image stands as the state at the first of `times`. The last is read out."""

    times: tuple[int, ...]
    readouts: tuple[Readout, ...]
    every_step: bool = False


class Inverter:
    def __init__(self, model: Model, accelerate: bool = False) -> None:
        accelerate = accelerate and model.device.type == "cuda"
        self.model, self.batches = model, Batches(model, fixed=not accelerate)
        self._network = Accelerated(model.network) if accelerate else model.network

    def images(self, pixels: Sequence[Bytes]) -> Tensor:
        """(images, 3, height, width) on the model's device, on a scale of 0 to 1."""
        return torch.from_numpy(np.stack(pixels)).to(self.model.device).permute(0, 3, 1, 2) / 255

    @torch.inference_mode()
    def shifts(
        self, images: Tensor, course: Course, keep: Callable[[Tensor], Tensor]
    ) -> list[Shifts]:
        """For each image of one batch, what `keep` takes of each read-out.

        `keep` gets (images, 3 + channels, height, width): the shift in sRGB, and then the latent.
        It runs on the device, so that whole images need not be held or copied.
        """
        model, predict = self.model, partial(self.model.noise, network=self._network)
        height, width = images.shape[2:]
        down, across = -height % model.multiple, -width % model.multiple
        top, left = down // 2, across // 2
        start = model.encode(pad(images, (left, across - left, top, down - top), mode="replicate"))
        # Shifts count from the round trip, since what a VAE alone does to a color is no illusion.
        before, kept = model.decode(start), {}

        def read_out(time: int, state: Tensor, clean: Tensor | None) -> None:
            latent = state / math.sqrt(model.alphas[time])
            cells = interpolate(latent, scale_factor=model.shrink)
            for readout in course.readouts:
                if (picture := latent if readout == "latent" else clean) is None:
                    picture = clean_image(state, predict(state, time), model.alphas[time])
                both = torch.cat([model.decode(picture) - before, cells], dim=1)
                kept[readout, time] = keep(both[..., top : top + height, left : left + width])

        times = course.times
        state = start * math.sqrt(model.alphas[times[0]]) if times[0] else start
        end = invert(predict, state, times, model.alphas, read_out if course.every_step else None)
        read_out(times[-1], end, None)
        arrays = {key: tensor.cpu().double().numpy() for key, tensor in kept.items()}
        return [{key: array[n] for key, array in arrays.items()} for n in range(len(images))]

    def check(self, found: Sequence[Shifts], course: Course) -> None:
        """One palette may overflow and fail alone. If gray does too, the model is at fault."""
        if all(map(finite, found)):
            return
        side = self.model.resolution
        gray = self.images([np.full((side, side, 3), 0x70, np.uint8)])
        with self.model.exact():
            if not finite(self.shifts(gray, course, lambda whole: whole.mean(dim=(2, 3)))[0]):
                raise self.model.not_a_number()
        logging.getLogger(__name__).warning("the model gives NaN for some palettes")


def finite(shifts: Shifts) -> bool:
    return all(np.isfinite(values).all() for values in shifts.values())


def resample(pictures: Tensor, size: Sequence[int]) -> Tensor:
    """Each new pixel is the mean over exactly the area that it covers."""
    if pictures.shape[2:] == tuple(size):
        return pictures
    weights = []
    for old, new in zip(pictures.shape[2:], size, strict=True):
        covered = np.clip(np.linspace(0, old, new + 1)[:, None] - np.arange(old), 0, 1)
        weights.append(pictures.new_tensor(np.diff(covered, axis=0) * new / old))
    return weights[0] @ pictures @ weights[1].T
