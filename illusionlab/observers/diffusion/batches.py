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


class Batches:
    """On the CPU each image is inverted alone, which makes its reading independent of its batch.

    A small model takes a thread per image, and so is independent of the core count too.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._limits: dict[int, int] = {}
        self._tiled: set[int] = set()
        self._on_cpu = model.device.type == "cpu"
        self._threaded = self._on_cpu and model.resolution <= _SMALL_MODEL and not model.vae
        self.size = torch.get_num_threads() if self._threaded else self._limit(model.resolution**2)
        """How many images of the model's own size keep the device busy."""

    def map(
        self,
        work: Callable[[Sequence[Item]], Sequence[Result]],
        items: Sequence[Item],
        height: int,
        width: int,
    ) -> list[Result]:
        """A result for each item. `work` makes an image of this size from each of its items."""
        if self._threaded:
            return _thread_each(work, items)
        results: list[Result] = []
        pixels, vae = height * width, self._model.vae
        while batch := items[len(results) : len(results) + self._limit(pixels)]:
            if vae:
                vae.use_tiling = self.tiles(pixels)
            try:
                with self._model.exact():
                    results.extend(work(batch))
            except RuntimeError as error:
                if not out_of_memory(error):
                    raise
                if len(batch) > 1:
                    self._limits[pixels] = len(batch) // 2
                elif vae and not vae.use_tiling:
                    self._tile(pixels)
                else:
                    raise IllusionError(
                        f"one image of {width} x {height} does not fit in {self._model.device}"
                    ) from None
        return results

    def tiles(self, pixels: int) -> bool:
        """By total memory, not free memory, so that one machine reads alike from run to run."""
        model = self._model
        if model.vae and model.bytes_untiled(pixels) > _USABLE * total_memory(model.device):
            self._tile(pixels)
        return pixels in self._tiled

    def _tile(self, pixels: int) -> None:
        if pixels not in self._tiled:
            self._tiled.add(pixels)
            logging.getLogger(__name__).warning(
                "memory is short on %s, so the VAE works in tiles, which changes its readings",
                self._model.device,
            )

    def _limit(self, pixels: int) -> int:
        if pixels not in self._limits:
            device, needed = self._model.device, self._model.bytes_per_image(pixels)
            self._limits[pixels] = 1 if self._on_cpu else images_that_fit(device, needed)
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
