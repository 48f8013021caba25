"""The default model's U-Net (Ho, Jain and Abbeel 2020), run on the CPU straight from its weights.

It computes what diffusers' does. But diffusers takes seconds to import, and lays out the weights
for the CPU's kernels again at every call, which only a large batch makes up for.
"""

import math
from collections.abc import Mapping
from functools import cache
from types import SimpleNamespace

import torch
from torch import Tensor
from torch.nn import functional

_WIDTHS = 128, 256, 256, 256
_GROUPS, _EPSILON, _LAYERS = 32, 1e-6, 2


class DirectUNet(torch.nn.Module):
    """Stands in for a `UNet2DModel`, but takes its state in fp32 whatever its precision."""

    config = SimpleNamespace(block_out_channels=_WIDTHS, sample_size=32)
    device = torch.device("cpu")

    def __init__(self, weights: Mapping[str, Tensor], dtype: torch.dtype) -> None:
        super().__init__()
        self._weights, self.dtype = weights, dtype
        self._kernels: dict[str, Tensor] = {}
        self._packs = can_pack(dtype)
        self._weight, self._biases = cache(self._convert), cache(self._biases_at)

    def forward(self, state: Tensor, time: Tensor, return_dict: bool = False) -> tuple[Tensor]:
        biases, last = self._biases(int(time)), len(_WIDTHS) - 1
        # In fp32, since the network would take the rounding of its input for noise.
        x = functional.conv2d(
            state, self._weights["conv_in.weight"], self._weights["conv_in.bias"], padding=1
        )
        skips = [x := x.to(self.dtype)]
        for level in range(last + 1):
            block = f"down_blocks.{level}"
            for layer in range(_LAYERS):
                skips.append(x := self._layer(block, layer, x, biases))
            if level < last:
                x = functional.pad(x, (0, 1, 0, 1))
                skips.append(x := self._convolve(f"{block}.downsamplers.0.conv", x, stride=2))
        for layer in range(_LAYERS):
            x = self._layer("mid_block", layer, x, biases)
        for level in range(last + 1):
            block = f"up_blocks.{level}"
            for layer in range(_LAYERS + 1):
                x = self._layer(block, layer, torch.cat([x, skips.pop()], dim=1), biases)
            if level < last:
                x = functional.interpolate(x, scale_factor=2)
                x = self._convolve(f"{block}.upsamplers.0.conv", x)
        return (self._convolve("conv_out", self._activate("conv_norm_out", x)),)

    def _layer(self, block: str, layer: int, x: Tensor, biases: Mapping[str, Tensor]) -> Tensor:
        """A residual block, and the attention that follows it, if any."""
        name = f"{block}.resnets.{layer}"
        inner = self._convolve(f"{name}.conv1", self._activate(f"{name}.norm1", x), biases[name])
        inner = self._convolve(f"{name}.conv2", self._activate(f"{name}.norm2", inner))
        if f"{name}.conv_shortcut.weight" in self._weights:
            x = self._convolve(f"{name}.conv_shortcut", x)
        x = inner.add_(x)
        name = f"{block}.attentions.{layer}"
        if f"{name}.query.weight" not in self._weights:
            return x
        normal = self._normalize(f"{name}.group_norm", x).to(self.dtype)
        query, key, value = (
            self._convolve(f"{name}.{part}", normal).flatten(2).mT
            for part in ("query", "key", "value")
        )
        mixed = ((query @ key.mT / math.sqrt(x.shape[1])).softmax(dim=-1) @ value).mT
        return self._convolve(f"{name}.proj_attn", mixed.unflatten(2, x.shape[2:])).add_(x)

    def _activate(self, name: str, x: Tensor) -> Tensor:
        return functional.silu(self._normalize(name, x), inplace=True).to(self.dtype)

    def _normalize(self, name: str, x: Tensor) -> Tensor:
        scale, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        # In fp32, since the kernel for bf16 is six times slower at some widths.
        return torch.group_norm(x.float(), _GROUPS, scale, bias, _EPSILON)

    def _convolve(
        self, name: str, x: Tensor, bias: Tensor | None = None, stride: int = 1
    ) -> Tensor:
        size = self._weights[f"{name}.weight"].shape[2:] or (1, 1)
        strides, padding = [stride] * 2, [size[0] // 2 if stride == 1 else 0] * 2
        bias = self._weight(f"{name}.bias") if bias is None else bias
        if (kernel := self._kernels.get(name)) is None:
            kernel = self._weights[f"{name}.weight"].view(-1, x.shape[1], *size)
            kernel = kernel.to(self.dtype, memory_format=torch.channels_last)
            if self._packs:
                kernel = torch.ops.mkldnn._reorder_convolution_weight(
                    kernel, padding, strides, [1, 1], 1, x.shape
                )
            self._kernels[name] = kernel
        if not self._packs:
            return functional.conv2d(x, kernel, bias, strides, padding)
        output: Tensor = torch.ops.mkldnn._convolution_pointwise(
            x, kernel, bias, padding, strides, [1, 1], 1, "none", [], None
        )
        return output

    def _convert(self, name: str) -> Tensor:
        return self._weights[name].to(self.dtype)

    def _biases_at(self, time: int) -> dict[str, Tensor]:
        """The timestep enters only here: in the bias of each residual block's first convolution."""
        weights, half = self._weights, _WIDTHS[0] // 2

        def linear(name: str, x: Tensor) -> Tensor:
            return functional.linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])

        angles = time * torch.exp(-math.log(10_000) * torch.arange(half) / (half - 1))
        x = torch.cat([angles.sin(), angles.cos()])
        for layer in "linear_1", "linear_2":
            x = functional.silu(linear(f"time_embedding.{layer}", x))
        blocks = [name.removesuffix(".conv1.bias") for name in weights if ".conv1.bias" in name]
        return {
            name: (linear(f"{name}.time_emb_proj", x) + weights[f"{name}.conv1.bias"]).to(
                self.dtype
            )
            for name in blocks
        }


def can_pack(dtype: torch.dtype) -> bool:
    """Whether oneDNN can keep weights in its own layout, as it does for `torch.compile`."""
    on_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if not (on_x86 and torch.backends.mkldnn.is_available()):
        return False
    in_bf16 = dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return bool(dtype == torch.float32 or in_bf16)
