"""Feeds a model its work in batches that fit, on the CPU's cores or on a GPU."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

from illusionlab.errors import IllusionError
from illusionlab.observers.diffusion.devices import images_that_fit, total_memory
from illusionlab.observers.diffusion.models import Model, out_of_memory

Item = TypeVar("Item")
Result = TypeVar("Result")
_SMALL_MODEL = 64
_USABLE = 0.8
"""The share of a device's memory that is not taken by the driver, the desktop and the allocator."""
_FIXED, _FIXED_SMALL = 8, 64
"""Batches on a GPU: about one palette's glances, or more where launching kernels is the cost."""
_VAE_BATCH = 8


class Batches:
    """Kernels round differently for each shape, so an image is always in a batch of one size.

    On the CPU that size is 1, and a small model takes one thread per image, whatever the core
    count. On a GPU a short batch is padded, unless `fixed` is off: then it is as large as fits.
    """

    def __init__(self, model: Model, fixed: bool = True) -> None:
        self._model, self._fixed = model, fixed
        self._limits: dict[int, int] = {}
        self._tiled: set[int] = set()
        self._on_cpu = model.device.type == "cpu"
        self._small = model.resolution <= _SMALL_MODEL and not model.vae

    @property
    def size(self) -> int:
        """How many images of the model's own size keep the device busy."""
        if self._on_cpu and self._small:
            return torch.get_num_threads()
        return self._limit(self._model.resolution**2)

    def map(
        self,
        work: Callable[[Sequence[Item]], Sequence[Result]],
        items: Sequence[Item],
        height: int,
        width: int,
    ) -> list[Result]:
        """A result for each item. `work` makes an image of this size from each of its items."""
        if self._on_cpu and self._small:
            return _thread_each(work, items)
        results: list[Result] = []
        pixels, model = height * width, self._model
        while wanted := items[len(results) : len(results) + self._limit(pixels)]:
            padding = self._limit(pixels) - len(wanted) if self._fixed else 0
            batch = [*wanted, *[wanted[0]] * padding]
            if model.vae:
                model.vae.use_tiling = self.tiles(pixels)
                # Half of what fits, since the U-Net's batch is there too.
                model.vae_batch = max(1, min(_VAE_BATCH, self._whole_images(pixels) // 2))
            try:
                with model.exact():
                    results.extend(work(batch)[: len(wanted)])
            except RuntimeError as error:
                if not out_of_memory(error):
                    raise
                if len(batch) > 1:
                    self._limits[pixels] = len(batch) // 2
                elif model.vae and not model.vae.use_tiling:
                    self._tile(pixels)
                else:
                    raise IllusionError(
                        f"one image of {width} x {height} does not fit in {model.device}"
                    ) from None
        return results

    def tiles(self, pixels: int) -> bool:
        if self._model.vae and self._whole_images(pixels) < 1:
            self._tile(pixels)
        return pixels in self._tiled

    def _whole_images(self, pixels: int) -> int:
        """By total memory, not free memory, so that one machine reads alike from run to run."""
        return self._model.whole_images(pixels, _USABLE * total_memory(self._model.device))

    def _tile(self, pixels: int) -> None:
        if pixels not in self._tiled:
            self._tiled.add(pixels)
            logging.getLogger(__name__).warning(
                "memory is short on %s, so the VAE works in tiles, which changes its readings",
                self._model.device,
            )

    def _limit(self, pixels: int) -> int:
        if self._on_cpu:
            return 1
        if pixels not in self._limits:
            model = self._model
            limit = images_that_fit(model.device, model.bytes_per_image(pixels))
            if self._fixed:
                usual = _FIXED_SMALL if self._small and model.device.type != "mps" else _FIXED
                limit = min(limit, max(1, usual * model.resolution**2 // pixels))
            self._limits[pixels] = limit
        return self._limits[pixels]


def _thread_each(
    work: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item]
) -> list[Result]:
    threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        return [result for (result,) in pool.map(work, ([item] for item in items))]
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
