"""Keeps fp32 from running as TF32, with its 10-bit mantissa, on Ampere and newer cards."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch


@contextmanager
def no_tf32() -> Iterator[None]:
    """The switches are global, so the caller's are put back."""
    with ExitStack() as stack:
        for backend in torch.backends.cudnn, torch.backends.cuda.matmul:
            owner, name, off = _switch(backend)
            if (old := getattr(owner, name)) != off:
                stack.callback(setattr, owner, name, old)
                setattr(owner, name, off)
        yield


def _switch(backend: Any) -> tuple[Any, str, object]:
    try:
        _ = backend.allow_tf32
    except RuntimeError:  # The caller has used torch's newer switches, and the two do not mix.
        return getattr(backend, "conv", backend), "fp32_precision", "ieee"
    return backend, "allow_tf32", False
