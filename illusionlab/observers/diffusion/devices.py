"""Where a model runs, in what precision, and how many images fit there."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
import torch

from illusionlab.errors import IllusionError
from illusionlab.observers.diffusion import selftest
from illusionlab.observers.diffusion.direct import can_pack
from illusionlab.observers.settings import GPU_VARIABLE

DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
MAX_BATCH = 1024
_MPS_MEMORY = 2 << 30


@contextmanager
def one_thread() -> Iterator[None]:
    """For small operations, whose threads mostly wait for each other on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def choose_device(name: str | None, precision: str | None = None) -> torch.device:
    """A GPU must first agree with the CPU. If it does not, only one that was named is an error."""
    device, named = _find(name), name not in (None, "auto")
    if device.type == "cpu":
        return device
    if device == torch.device("cuda"):
        _take_own_card()
    precision = precision or default_precision(device)
    if not (fault := selftest.fault(device, DTYPES[precision], retry=named)):
        return device
    problem = f"device {device} in {precision} {fault}"
    if named:
        other = "" if precision == "fp32" else "--precision fp32, "
        raise IllusionError(f"{problem}; try {other}another build of torch, or --device cpu")
    logging.getLogger(__name__).warning(
        "%s, so the CPU is used; --device %s tests it again", problem, device
    )
    return torch.device("cpu")


def _take_own_card() -> None:
    """As the current device, so that every worker's record says `cuda`, and may resume anywhere."""
    if not (number := os.environ.get(GPU_VARIABLE)):
        return
    if not number.isdecimal():
        raise IllusionError(f"{GPU_VARIABLE} must be a whole number, not {number!r}")
    torch.cuda.set_device(int(number) % torch.cuda.device_count())


def _find(name: str | None) -> torch.device:
    counts = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    present = [kind for kind, count in counts.items() if count]
    if name in (None, "auto"):
        return torch.device(present[0])
    kind, _, index = str(name).lower().partition(":")
    if not (index or "0").isdecimal() or int(index or 0) >= counts.get(kind, 0):
        raise IllusionError(f"device {name!r} is not available; found: {', '.join(present)}")
    return torch.device(kind, int(index)) if index and kind == "cuda" else torch.device(kind)


def default_precision(device: torch.device) -> str:
    if device.type == "cpu" and _has_bf16():
        return "bf16"
    return "fp16" if device.type == "cuda" else "fp32"


def _has_bf16() -> bool:
    """In hardware, since it is slower than fp32 where it is emulated."""
    return bool(torch.cpu._is_avx512_bf16_supported() and can_pack(torch.bfloat16))


def total_memory(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[1]
    if device.type == "mps":
        return torch.mps.recommended_max_memory()
    return int(psutil.virtual_memory().total)


def images_that_fit(device: torch.device, bytes_each: int) -> int:
    """Half of the free memory, which leaves room for the VAE and for other programs.

    A power of two, so that it seldom differs between two runs.
    """
    free = torch.cuda.mem_get_info(device)[0] // 2 if device.type == "cuda" else _MPS_MEMORY
    return 1 << (max(1, min(MAX_BATCH, free // bytes_each)).bit_length() - 1)
