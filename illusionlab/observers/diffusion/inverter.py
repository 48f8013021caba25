"""Inverts stimuli in batches, and reads their targets."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, max_pool2d, pad

from illusionlab.errors import IllusionError
from illusionlab.observers.diffusion.accelerate import Accelerated
from illusionlab.observers.diffusion.devices import images_that_fit, total_memory
from illusionlab.observers.diffusion.inversion import clean_image, invert
from illusionlab.observers.diffusion.models import Model, out_of_memory
from illusionlab.observers.protocol import Reading, Readings
from illusionlab.stimuli.stimulus import BASE_RESOLUTION, Stimulus, square_panel

_SMALL_MODEL = 64
_USABLE = 0.8
"""The share of a device's memory that is not taken by the driver, the desktop and the allocator."""
_GRAYS = np.array([[0x60] * 3, [0x80] * 3], dtype=np.uint8)


class Inverter:
    def __init__(self, model: Model, overview: bool = True, accelerate: bool = False) -> None:
        self.model, self._overview = model, overview
        self._network = Accelerated(model.network) if accelerate else model.network
        self._limits: dict[int, int] = {}
        self._tiled: set[int] = set()
        # On the CPU each image is inverted alone, which makes its reading independent of its batch.
        # A small model takes a thread per image, and so is independent of the core count too.
        self._on_cpu = model.device.type == "cpu"
        small = model.resolution <= _SMALL_MODEL and not model.vae
        self._threaded = self._on_cpu and small and not accelerate
        self.batch = torch.get_num_threads() if self._threaded else self._limit(model.resolution**2)

    def read(
        self,
        stimuli: Sequence[Stimulus],
        times: Sequence[int],
        readouts: Sequence[str],
        every_step: bool = False,
    ) -> list[Readings]:
        """Each stimulus's read-outs at the last of `times`, or at all of them."""
        found = self._read(stimuli, times, readouts, every_step)
        if not all(map(all_finite, found)):
            # One palette may overflow and fail alone. If plain grays do too, the model is at fault.
            if not all_finite(self._read([Stimulus(square_panel(), _GRAYS)], times, readouts)[0]):
                raise self.model.not_a_number()
            logging.getLogger(__name__).warning("the model gives NaN for some palettes")
        return found

    def tiles(self, pixels: int) -> bool:
        """By total memory, not free memory, so that one machine reads alike from run to run."""
        model = self.model
        if model.vae and model.bytes_untiled(pixels) > _USABLE * total_memory(model.device):
            self._tile(pixels)
        return pixels in self._tiled

    def _tile(self, pixels: int) -> None:
        if pixels not in self._tiled:
            self._tiled.add(pixels)
            logging.getLogger(__name__).warning(
                "memory is short on %s, so the VAE works in tiles, which changes its readings",
                self.model.device,
            )

    def _read(
        self,
        stimuli: Sequence[Stimulus],
        times: Sequence[int],
        readouts: Sequence[str],
        every_step: bool = False,
    ) -> list[Readings]:
        run = partial(self._invert, times=times, readouts=readouts, every_step=every_step)
        if self._threaded:
            return _thread_each(run, stimuli)
        groups = defaultdict(list)
        for index, stimulus in enumerate(stimuli):
            shape = stimulus.geometry.for_model(self.model.resolution).base.shape
            groups[(*shape, stimulus.geometry.target_count)].append(index)
        results: dict[int, Readings] = {}
        for (height, width, _), waiting in groups.items():
            pixels = height * width
            while waiting:
                chunk = waiting[: self._limit(pixels)]
                if vae := self.model.vae:
                    vae.use_tiling = self.tiles(pixels)
                try:
                    with self.model.exact():
                        found = run([stimuli[index] for index in chunk])
                    results |= zip(chunk, found, strict=True)
                    waiting = waiting[len(chunk) :]
                except RuntimeError as error:
                    if not out_of_memory(error):
                        raise
                    if len(chunk) > 1:
                        self._limits[pixels] = len(chunk) // 2
                    elif vae and not vae.use_tiling:
                        self._tile(pixels)
                    else:
                        raise IllusionError(
                            f"one image of {width} x {height} does not fit in {self.model.device}"
                        ) from None
        return [results[index] for index in range(len(stimuli))]

    def _limit(self, pixels: int) -> int:
        if pixels not in self._limits:
            needed = self.model.bytes_per_image(pixels)
            self._limits[pixels] = 1 if self._on_cpu else images_that_fit(self.model.device, needed)
        return self._limits[pixels]

    @torch.inference_mode()
    def _invert(
        self,
        stimuli: Sequence[Stimulus],
        times: Sequence[int],
        readouts: Sequence[str],
        every_step: bool,
    ) -> list[Readings]:
        model = self.model
        drawn = [stimulus.draw(model.resolution / BASE_RESOLUTION) for stimulus in stimuli]
        pixels, labels = (np.stack(arrays) for arrays in zip(*drawn, strict=True))
        if not labels.any(axis=(2, 3)).all():
            raise IllusionError(f"a target vanishes at this model's {model.resolution} pixels")
        images = torch.from_numpy(pixels).to(model.device).permute(0, 3, 1, 2) / 255
        masks = torch.from_numpy(labels).to(model.device).float()
        views = [(images, masks)]
        # A model knows whole scenes at one size only, so a larger image is seen at that size too.
        if self._overview and (ratio := model.resolution / min(images.shape[2:])) < 1:
            size = [round(side * ratio) for side in images.shape[2:]]
            views.append((_resample(images, size), _resample(masks, size)))
        found = [self._shifts(*view, times, readouts, every_step) for view in views]
        shown = _means(images, masks)
        results: list[Readings] = [{} for _ in stimuli]
        for key in found[0]:
            rgb = shown + torch.stack([view[key][0] for view in found]).mean(dim=0)
            arrays = (tensor.cpu().double().numpy() for tensor in (rgb, found[0][key][1]))
            for result, *reading in zip(results, *arrays, strict=True):
                result[key] = Reading(*reading)
        return results

    def _shifts(
        self,
        images: Tensor,
        masks: Tensor,
        times: Sequence[int],
        readouts: Sequence[str],
        every_step: bool,
    ) -> dict[tuple[str, int], tuple[Tensor, Tensor]]:
        """Each target's shift in sRGB, and its mean latent."""
        model, predict = self.model, partial(self.model.noise, network=self._network)
        down, across = (-side % model.multiple for side in images.shape[2:])
        margins = across // 2, across - across // 2, down // 2, down - down // 2
        images, masks = pad(images, margins, mode="replicate"), pad(masks, margins)
        if reach := model.shrink // 2:
            # A VAE rings at edges, so read only the inside of a target that has one.
            inside = 1 - max_pool2d(1 - masks, 2 * reach + 1, stride=1, padding=reach)
            masks = torch.where(inside.sum(dim=(2, 3), keepdim=True) > 0, inside, masks)
        cells = avg_pool2d(masks, model.shrink)
        start = model.encode(images)
        # Shifts count from the round trip, since what a VAE alone does to a color is no illusion.
        before = _means(model.decode(start), masks)
        found = {}

        def read_out(time: int, state: Tensor, clean: Tensor | None) -> None:
            pictures = {"latent": state / math.sqrt(model.alphas[time]), "x0": clean}
            for readout in readouts:
                if (picture := pictures[readout]) is None:
                    picture = clean_image(state, predict(state, time), model.alphas[time])
                latent = _means(state, cells) / math.sqrt(model.alphas[time])
                found[readout, time] = _means(model.decode(picture), masks) - before, latent

        end = invert(predict, start, times, model.alphas, read_out if every_step else None)
        read_out(times[-1], end, None)
        return found


def all_finite(readings: Readings) -> bool:
    return all(np.isfinite(reading.rgb).all() for reading in readings.values())


def _resample(pictures: Tensor, size: Sequence[int]) -> Tensor:
    """Each new pixel is the mean over exactly the area that it covers."""
    weights = []
    for old, new in zip(pictures.shape[2:], size, strict=True):
        covered = np.clip(np.linspace(0, old, new + 1)[:, None] - np.arange(old), 0, 1)
        weights.append(pictures.new_tensor(np.diff(covered, axis=0) * new / old))
    return weights[0] @ pictures @ weights[1].T


def _means(pictures: Tensor, masks: Tensor) -> Tensor:
    """(images, targets, channels)."""
    return torch.einsum("nchw,nthw->ntc", pictures, masks) / masks.sum(dim=(2, 3))[..., None]


def _thread_each(
    run: Callable[[list[Stimulus]], list[Readings]], stimuli: Sequence[Stimulus]
) -> list[Readings]:
    threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        return [readings for (readings,) in pool.map(run, ([stimulus] for stimulus in stimuli))]
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
