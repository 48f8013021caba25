"""One adapter over the supported kinds of model: images to states, noise, and states to images."""

import logging
import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from illusionlab.errors import IllusionError
from illusionlab.observers.diffusion.direct import DirectUNet
from illusionlab.observers.diffusion.hub import DEFAULT_REVISION, Source
from illusionlab.observers.diffusion.layout import prediction_type, weight_files
from illusionlab.observers.diffusion.tf32 import no_tf32

_SCHEDULE = {
    "num_train_timesteps",
    "beta_start",
    "beta_end",
    "beta_schedule",
    "trained_betas",
    "rescale_betas_zero_snr",
}
_DDPM_SCHEDULE = {
    "num_train_timesteps": 1000,
    "beta_start": 0.0001,
    "beta_end": 0.02,
    "beta_schedule": "linear",
    "trained_betas": None,
}
_ACTIVATIONS = 40
"""About how many first-level feature maps a U-Net holds at its peak. Too few only costs a retry."""
_VAE_ACTIVATIONS = 8
"""The same for a VAE: Stable Diffusion's takes 1.0 GB to decode 512 pixels on the CPU."""


def out_of_memory(error: Exception) -> bool:
    """Only CUDA has an exception class for this."""
    signs = "out of memory", "can't allocate memory", "not enough memory", "Invalid buffer size"
    return any(sign in str(error) for sign in signs)


def _alphas(schedule: dict[str, Any]) -> list[float]:
    """The share of the image's variance that is left at each timestep."""
    if schedule == _DDPM_SCHEDULE:  # The default model's, which must not wait for diffusers.
        ends = (schedule[name] for name in ("beta_start", "beta_end", "num_train_timesteps"))
        return (1 - torch.linspace(*ends)).cumprod(dim=0).tolist()
    import diffusers

    return list(diffusers.DDIMScheduler.from_config(schedule).alphas_cumprod.tolist())


class Model:
    """States are fp32 whatever the network's precision. `text` is (tokens, pooled or None)."""

    def __init__(
        self,
        unet: Any,
        scheduler: dict[str, Any],
        vae: Any = None,
        text: tuple[Tensor, Tensor | None] | None = None,
    ) -> None:
        self.unet = unet.eval().requires_grad_(False).to(memory_format=torch.channels_last)
        self.device: torch.device = unet.device
        self.vae, self._dtype = vae, unet.dtype
        self._prediction = prediction_type(scheduler)
        self.alphas = _alphas({name: scheduler[name] for name in _SCHEDULE & {*scheduler}})
        # On the device from the start, so that no step waits for a copy.
        self._times = torch.arange(len(self.alphas), device=self.device)
        self._text = [t.to(self.device, self._dtype) for t in text or () if t is not None]
        self._sizes: dict[tuple[int, ...], Tensor] = {}
        self.shrink: int = 2 ** (len(vae.config.block_out_channels) - 1) if vae else 1
        """Pixels to one cell of the state."""
        self.multiple: int = self.shrink * 2 ** (len(unet.config.block_out_channels) - 1)
        """What an image's sides must be divisible by."""
        size = unet.config.sample_size or 32
        self.resolution: int = self.shrink * (size if isinstance(size, int) else min(size))
        self.vae_batch = 1
        """How many images the VAE takes at once. Each needs far more memory than in the U-Net."""
        if vae:
            vae.eval().requires_grad_(False)
            # diffusers' own tile is as large as the model's image, which would save nothing.
            vae.tile_latent_min_size = max(self.resolution // self.shrink // 8, 1) * 4
            vae.tile_sample_min_size = vae.tile_latent_min_size * self.shrink

    def exact(self) -> AbstractContextManager[None]:
        """Within this, fp32 means fp32."""
        on_cuda = self.device.type == "cuda"
        return no_tf32() if on_cuda and self._dtype == torch.float32 else nullcontext()

    def not_a_number(self) -> IllusionError:
        advice = "its weights may be damaged"
        if self._dtype != torch.float32:
            advice = f"try --precision fp32, or else {advice}"
        dtype = str(self._dtype).removeprefix("torch.")
        return IllusionError(f"the model gives NaN in {dtype} on {self.device}; {advice}")

    def whole_images(self, pixels: int, memory: float) -> int:
        """How many the VAE can work on in this many bytes, beside the weights."""
        weights = sum(p.nbytes for network in (self.unet, self.vae) for p in network.parameters())
        each = _VAE_ACTIVATIONS * pixels * self.vae.config.block_out_channels[0] * 4
        return int((memory - weights) // each)

    def bytes_per_image(self, pixels: int) -> int:
        cells = pixels // self.shrink**2
        channels: int = self.unet.config.block_out_channels[0]
        return int(_ACTIVATIONS * cells * channels * self._dtype.itemsize)

    def network(self, state: Tensor, time: Tensor) -> Tensor:
        """The U-Net's own output, without any variance that it also predicts."""
        count, channels, height, width = state.shape
        extra: dict[str, Any] = {}
        if self._text:
            extra["encoder_hidden_states"] = self._text[0].expand(count, -1, -1)
        if len(self._text) == 2:
            size = height * self.shrink, width * self.shrink
            if size not in self._sizes:
                self._sizes[size] = self._text[1].new_tensor([*size, 0, 0, *size])
            extra["added_cond_kwargs"] = {
                "text_embeds": self._text[1].expand(count, -1),
                "time_ids": self._sizes[size].expand(count, -1),
            }
        dtype = state.dtype if isinstance(self.unet, DirectUNet) else self._dtype
        state = state.to(dtype, memory_format=torch.channels_last)
        output: Tensor = self.unet(state, time, **extra, return_dict=False)[0]
        return output[:, :channels].float()

    def noise(
        self, state: Tensor, time: int, network: Callable[[Tensor, Tensor], Tensor] | None = None
    ) -> Tensor:
        output = (network or self.network)(state, self._times[time : time + 1])
        signal, spread = math.sqrt(self.alphas[time]), math.sqrt(1 - self.alphas[time])
        if self._prediction == "v_prediction":
            return signal * output + spread * state
        if self._prediction == "sample":
            return (state - signal * output) / spread
        return output

    def encode(self, images: Tensor) -> Tensor:
        """From sRGB on a scale of 0 to 1."""
        images = images * 2 - 1
        if not self.vae:
            return images
        config = self.vae.config
        # Contiguous, since channels-last group norm loses digits on flat images.
        parts = images.contiguous().split(self.vae_batch)
        latents = torch.cat([self.vae.encode(part).latent_dist.mode() for part in parts])
        return (latents - float(config.shift_factor or 0)) * float(config.scaling_factor)

    def decode(self, states: Tensor) -> Tensor:
        if self.vae:
            config = self.vae.config
            latents = states / config.scaling_factor + (config.shift_factor or 0)
            parts = latents.contiguous().split(self.vae_batch)
            states = torch.cat([self.vae.decode(part)[0] for part in parts])
        return (states + 1) / 2


@lru_cache(maxsize=1)
def load(source: Source, prompt: str, device: torch.device, dtype: torch.dtype) -> Model:
    """Kept, so that the many runs of a comparison load it once."""
    if prompt and source.kind == "pixel":
        raise IllusionError(f"{source.name} takes no prompt")
    options = {"use_safetensors": True, "variant": source.variant, "local_files_only": True}
    logger = logging.getLogger("diffusers")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        if source.revision == DEFAULT_REVISION and device.type == "cpu":
            (file,) = weight_files(source.folder, source.kind, source.variant)
            return Model(DirectUNet(load_file(file), dtype), source.scheduler())
        if source.kind == "pixel":
            import diffusers

            folder = source.part("unet")
            unet = diffusers.UNet2DModel.from_pretrained(folder, dtype=dtype, **options)
            return Model(unet.to(device), source.scheduler())
        return _load_latent(source, prompt, device, dtype, options)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        if out_of_memory(error):
            raise IllusionError(f"{source.name} does not fit in the memory of {device}") from None
        raise IllusionError(f"cannot load model {source.name}: {error}") from error
    finally:
        logger.setLevel(level)


def _load_latent(
    source: Source, prompt: str, device: torch.device, dtype: torch.dtype, options: dict[str, Any]
) -> Model:
    import diffusers

    # The VAE stays in fp32, since SDXL's overflows in fp16. A safety checker would blank images.
    options = options | {
        "dtype": {"unet": dtype, "default": torch.float32},
        "feature_extractor": None,
        "image_encoder": None,
    }
    if source.kind == "sd":
        pipeline = diffusers.StableDiffusionPipeline.from_pretrained(
            source.folder, safety_checker=None, requires_safety_checker=False, **options
        )
    else:
        pipeline = diffusers.StableDiffusionXLPipeline.from_pretrained(
            source.folder, add_watermarker=False, **options
        )
    # The text encoders run once, on the CPU, and are then dropped.
    with torch.no_grad():
        embedded = pipeline.encode_prompt(
            prompt, device="cpu", num_images_per_prompt=1, do_classifier_free_guidance=False
        )
    if source.takes_zeros(prompt):
        embedded = [None if each is None else torch.zeros_like(each) for each in embedded]
    text = embedded[0], embedded[2] if source.kind == "sdxl" else None
    return Model(pipeline.unet.to(device), source.scheduler(), pipeline.vae.to(device), text)
