"""The inversion core beside a plain diffusers loop in fp32, on whatever device is present.

    python benchmarks/inversion.py default
    python benchmarks/inversion.py default sd15 --random

The contenders take turns, so that a busy machine slows them alike. SD 1.5 has its full architecture
and random weights, and --random gives those to the default model too, so that nothing is
downloaded. On the CPU, though, only its real weights run as they do in use.
"""

import argparse
import copy
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

import diffusers
import numpy as np
import torch

from illusionlab.observers.diffusion import accelerate, devices, hub, models
from illusionlab.observers.diffusion.inversion import timesteps
from illusionlab.observers.diffusion.inverter import Course, Inverter
from illusionlab.observers.diffusion.panels import read_panels
from illusionlab.observers.diffusion.tf32 import no_tf32
from illusionlab.stimuli.stimulus import Stimulus, square_panel

DEPTH = 300
COLORS = np.random.default_rng(7).integers(256, size=(512, 2, 3), dtype=np.uint8)
STIMULI = [Stimulus(square_panel(), pair) for pair in COLORS]
SD_SCHEDULE = {"beta_schedule": "scaled_linear", "beta_start": 0.00085, "beta_end": 0.012}


@dataclass(frozen=True)
class Networks:
    """As diffusers has them, in fp32."""

    unet: torch.nn.Module
    schedule: dict = field(default_factory=dict)
    vae: torch.nn.Module | None = None
    text: torch.Tensor | None = None


@dataclass(frozen=True)
class Contender:
    label: str
    batch: int
    read: Callable
    """From stimuli and a number of steps to each patch's raw reading."""
    images: int
    """How many it is timed on."""


def networks(name, random, device):
    if name == "sd15":
        vae = diffusers.AutoencoderKL(
            block_out_channels=(128, 256, 512, 512),
            down_block_types=("DownEncoderBlock2D",) * 4,
            up_block_types=("UpDecoderBlock2D",) * 4,
            layers_per_block=2,
        )
        unet = diffusers.UNet2DConditionModel(sample_size=64, cross_attention_dim=768)
        text = torch.randn(1, 77, 768, device=device)
        return Networks(unet.eval().to(device), SD_SCHEDULE, vae.eval().to(device), text)
    if not random:
        return Networks(diffusers.UNet2DModel.from_pretrained(hub.locate(None).folder).to(device))
    unet = diffusers.UNet2DModel(
        sample_size=32,
        block_out_channels=(128, 256, 256, 256),
        down_block_types=("DownBlock2D", "AttnDownBlock2D", "DownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "UpBlock2D", "AttnUpBlock2D", "UpBlock2D"),
        attention_head_dim=None,
    )
    return Networks(unet.eval().to(device))


@torch.no_grad()
@no_tf32()
def plain_loop(parts, scale, stimuli, steps):
    """One image at a time, as diffusers' documentation would have it."""
    scheduler = diffusers.DDIMInverseScheduler(**parts.schedule, clip_sample=False)
    scheduler.set_timesteps(round(1000 * steps / DEPTH))
    vae, times, found = parts.vae, scheduler.timesteps[: steps + 1].tolist(), []
    extra = [parts.text] if vae else []
    for stimulus in stimuli:
        pixels, _ = stimulus.draw(scale)
        image = torch.tensor(pixels, device=parts.unet.device).permute(2, 0, 1)[None].contiguous()
        start = image / 127.5 - 1
        state = start = vae.encode(start).latent_dist.mode() * 0.18215 if vae else start
        for now, then in pairwise(times):
            state = scheduler.step(parts.unet(state, now, *extra).sample, then, state).prev_sample
        ends = torch.cat([start, state / scheduler.alphas_cumprod[times[-1]].sqrt().item()])
        before, after = vae.decode(ends / 0.18215).sample if vae else ends
        rim = image.shape[-1] // start.shape[-1] // 2
        inside = slice(12 * scale + rim, 20 * scale - rim)
        read = image[0] / 255 + (after - before) / 2
        found.append(read[:, inside, inside].mean(dim=(1, 2)).tolist())
    return np.array(found)


def core(inverter, stimuli, steps):
    found = read_panels(inverter, stimuli, Course(timesteps(DEPTH, steps), ("latent",)))
    return np.array([readings["latent", DEPTH].rgb[0] for readings in found])


def core_model(parts, device, precision, random):
    dtype = devices.DTYPES[precision]
    if not (random or parts.vae):
        return models.load(hub.locate(None), "", device, dtype)
    unet = torch.nn.Module.to(copy.deepcopy(parts.unet), dtype)
    return models.Model(unet, parts.schedule, parts.vae, parts.vae and (parts.text, None))


def contenders(parts, device, random):
    precision = devices.default_precision(device)
    model = core_model(parts, device, precision, random)
    few, usual = 1 if parts.vae else 4, Inverter(model)
    yield Contender("plain loop, fp32", 1, partial(plain_loop, parts, model.resolution // 32), few)
    if device.type == "cpu":
        images = few if parts.vae else max(few, 2 * usual.batches.size)
        if precision != "fp32":
            exact = Inverter(core_model(parts, device, "fp32", random))
            yield Contender("core, fp32", 1, partial(core, exact), images)
        yield Contender(f"core, {precision}", 1, partial(core, usual), images)
        return
    size = usual.batches.size
    yield Contender(f"core, {precision}", size, partial(core, usual), size)
    if device.type == "cuda":
        fast = Inverter(model, accelerate=True)
        large = min(fast.batches.size, 32 if parts.vae else len(STIMULI))
        yield Contender("accelerated, graph", 2, partial(core, fast), 2)
        yield Contender("accelerated, compiled", large, partial(core, fast), large)


def step_milliseconds(contender, steps, has_vae):
    """For one image. Each read ends with a copy to the host, so a GPU has finished."""

    def seconds(steps):
        began = time.perf_counter()
        contender.read(STIMULI[: contender.images], steps)
        return time.perf_counter() - began

    # With twice the steps, the difference is the steps' own cost, without the VAE's.
    taken = seconds(2 * steps) - seconds(steps) if has_vae else seconds(steps)
    return 1000 * taken / steps / contender.images


def measure(name, parts, device, options):
    rivals = list(contenders(parts, device, options.random))
    # This also warms them up.
    readings = [each.read(STIMULI[: each.images], options.steps) for each in rivals]
    rounds = [
        [step_milliseconds(each, options.steps, bool(parts.vae)) for each in rivals]
        for _ in range(options.rounds)
    ]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for contender, read, median in zip(rivals, readings, medians, strict=True):
        shared = min(len(read), len(readings[0]))
        error = np.abs(read[:shared] - readings[0][:shared]).max()
        cells = name, contender.label, str(contender.batch), f"{median:.3g}"
        print(f"| {' | '.join(cells)} | {medians[0] / median:.1f} | {error:.4f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", choices=["default", "sd15"])
    parser.add_argument("--device")
    parser.add_argument("--steps", type=int, choices=[3, 15], default=15)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--random", action="store_true")
    options = parser.parse_args()
    device = devices.choose_device(options.device)
    on_cuda = device.type == "cuda"
    where = torch.cuda.get_device_name(device) if on_cuda else device
    print(f"{where}, {torch.get_num_threads()} threads, torch {torch.__version__}\n")
    print("| Model | | Batch | ms per image and step | Times the loop | Largest raw error |")
    print("| --- " * 6 + "|")
    accelerate.COMPILE_AFTER = 0
    torch.manual_seed(0)
    for name in options.models:
        measure(name, networks(name, options.random, device), device, options)
    if on_cuda:
        print(f"\nPeak memory: {torch.cuda.max_memory_reserved(device) / 2**30:.1f} GB")


if __name__ == "__main__":
    main()
