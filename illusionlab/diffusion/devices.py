"""Where a model runs, in what precision, and how many images fit there."""

import torch

from illusionlab.errors import IllusionError

DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
MAX_BATCH = 1024
_MPS_MEMORY = 2 << 30


def choose_device(name: str | None) -> torch.device:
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
    return "fp16" if device.type == "cuda" else "fp32"


def images_that_fit(device: torch.device, bytes_each: int) -> int:
    """Half of the free memory, which leaves room for the VAE and for other programs."""
    free = torch.cuda.mem_get_info(device)[0] // 2 if device.type == "cuda" else _MPS_MEMORY
    return max(1, min(MAX_BATCH, free // bytes_each))
