"""Tries a GPU against the CPU, since one that torch reports may still fail or compute wrongly."""

import platform
from dataclasses import dataclass

import torch
from torch import Tensor

from illusionlab.observers.diffusion import cache
from illusionlab.observers.diffusion.models import Model, out_of_memory

_TOLERANCE = {torch.float32: 1e-3, torch.float16: 0.02, torch.bfloat16: 0.15}
"""Relative error. Those for half precision are over ten times what its rounding gives on a CPU."""
# A build without CUDA asserts, and MPS raises TypeError for a precision that it lacks.
_FAILURES = RuntimeError, AssertionError, TypeError, torch.cuda.DeferredCudaCallError


@dataclass(frozen=True)
class _Outcome:
    fault: str | None


def fault(device: torch.device, dtype: torch.dtype, retry: bool) -> str | None:
    """What is wrong with the device, if anything. `retry` sets a remembered fault aside."""
    try:
        subject = _describe(device), str(dtype), torch.__version__, platform.platform()
    except _FAILURES as error:
        return _failed(error)
    known = cache.recall("devices", subject, _Outcome)
    if known and not (retry and known.fault):
        return known.fault
    expected = _step(torch.device("cpu"), torch.float32)
    try:
        found = _disagreement(_step(device, dtype), expected, _TOLERANCE[dtype])
    except _FAILURES as error:
        found = _failed(error)
        if out_of_memory(error) or "busy" in found:
            return found  # Another program's doing, which passes.
    cache.remember("devices", subject, _Outcome(found))
    return found


def _describe(device: torch.device) -> str:
    card = torch.cuda.get_device_name(device) if device.type == "cuda" else ""
    return f"{device} {card}"


def _failed(error: Exception) -> str:
    return f"failed a test step ({type(error).__name__}: {error}".partition("\n")[0] + ")"


def _disagreement(got: Tensor, expected: Tensor, tolerance: float) -> str | None:
    if not got.isfinite().all():
        return "gave NaN in a test step"
    error = float((got - expected).norm() / expected.norm())
    return f"differed from the CPU by {error:.1%} in a test step" if error > tolerance else None


def _step(device: torch.device, dtype: torch.dtype) -> Tensor:
    """A small random U-Net, with the layers and memory layout that real ones run in."""
    import diffusers

    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        unet = diffusers.UNet2DModel(
            block_out_channels=(32, 64),
            layers_per_block=1,
            norm_num_groups=8,
            down_block_types=("DownBlock2D", "AttnDownBlock2D"),
            up_block_types=("AttnUpBlock2D", "UpBlock2D"),
        )
        state = torch.randn(2, 3, 32, 32)
    # Not diffusers' own `to`, which prints a warning about any change of precision.
    model = Model(torch.nn.Module.to(unet, device, dtype), {})
    with torch.inference_mode(), model.exact():
        return model.noise(state.to(device), 100).cpu()
