"""Faster calls to a network on CUDA: graphs for small batches, and compilation for long runs."""

import time
from collections.abc import Callable
from typing import TypeAlias

import torch
from torch import Tensor

Network: TypeAlias = Callable[[Tensor, Tensor], Tensor]
SMALL_BATCH = 8
COMPILE_AFTER = 90.0
"""Seconds. Compiling costs about this much, so waiting as long at most doubles the cost."""


class Accelerated:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._graphs: dict[torch.Size, Network] = {}
        self._compiled: Network | None = None
        self._first_large: float | None = None

    def __call__(self, state: Tensor, timestep: Tensor) -> Tensor:
        if state.is_cuda and len(state) <= SMALL_BATCH:
            if state.shape not in self._graphs:
                self._graphs[state.shape] = _capture(self._network, state, timestep)
            return self._graphs[state.shape](state, timestep)
        self._first_large = self._first_large or time.monotonic()
        if not self._compiled and time.monotonic() - self._first_large >= COMPILE_AFTER:
            self._compiled = torch.compile(self._network)
        return (self._compiled or self._network)(state, timestep)


def _capture(network: Network, state: Tensor, timestep: Tensor) -> Network:
    """Record the kernels once, since launching them is most of a small batch's time."""
    inputs = state.clone(), timestep.clone()
    with torch.cuda.device(state.device):
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(2):
                network(*inputs)
        torch.cuda.current_stream().wait_stream(stream)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            output = network(*inputs)

    def replay(state: Tensor, timestep: Tensor) -> Tensor:
        inputs[0].copy_(state)
        inputs[1].copy_(timestep)
        graph.replay()
        return output.clone()

    return replay
