"""The inversion core beside a plain diffusers loop, on whatever device is present.

    python benchmarks/inversion.py default [--accelerate]
    python benchmarks/inversion.py sd15 [--accelerate] [--steps 2]

SD 1.5 has its full architecture and random weights, so nothing is downloaded. Where the default
model cannot be had, --random gives it random weights too.
"""

import argparse
import time

import diffusers
import numpy as np
import torch

from illusionlab.observers.diffusion import accelerate, devices, hub, models
from illusionlab.observers.diffusion.inversion import timesteps
from illusionlab.observers.diffusion.inverter import Course, Inverter
from illusionlab.observers.diffusion.panels import read_panels
from illusionlab.stimuli.stimulus import Stimulus, square_panel

SD_SCHEDULE = {"beta_schedule": "scaled_linear", "beta_start": 0.00085, "beta_end": 0.012}


def networks(name, random):
    if name == "sd15":
        vae = diffusers.AutoencoderKL(
            block_out_channels=(128, 256, 512, 512),
            down_block_types=("DownEncoderBlock2D",) * 4,
            up_block_types=("UpDecoderBlock2D",) * 4,
            layers_per_block=2,
        )
        unet = diffusers.UNet2DConditionModel(sample_size=64, cross_attention_dim=768)
        return unet, SD_SCHEDULE, vae.eval(), torch.randn(1, 77, 768)
    if random:
        unet = diffusers.UNet2DModel(
            sample_size=32,
            block_out_channels=(128, 256, 256, 256),
            down_block_types=("DownBlock2D", "AttnDownBlock2D", "DownBlock2D", "DownBlock2D"),
            up_block_types=("UpBlock2D", "UpBlock2D", "AttnUpBlock2D", "UpBlock2D"),
            attention_head_dim=None,
        )
    else:
        unet = diffusers.UNet2DModel.from_pretrained(hub.locate(None).folder)
    return unet, {}, None, None


@torch.no_grad()
def plain_loop(unet, schedule, vae, text, stimuli, steps):
    """One image at a time, as diffusers' documentation would have it."""
    scheduler = diffusers.DDIMInverseScheduler(**schedule, clip_sample=False)
    scheduler.set_timesteps(round(1000 * steps / 300))
    extra = [text.to(unet.device, unet.dtype)] if vae else []
    for stimulus in stimuli:
        pixels, masks = stimulus.draw(16 if vae else 1)
        state = (
            torch.tensor(pixels, device=unet.device).permute(2, 0, 1)[None].contiguous() / 127.5 - 1
        )
        state = (vae.encode(state).latent_dist.mode() * 0.18215 if vae else state).to(unet.dtype)
        for step in scheduler.timesteps[1 : steps + 1]:
            state = scheduler.step(unet(state, step, *extra).sample, step, state).prev_sample
        picture = vae.decode(state.float() / 0.18215).sample if vae else state
        picture[0].float().cpu().numpy()[:, masks[0]].mean(axis=1)


def seconds(work, repeats):
    """The best of a few runs, after one to warm up. Each run ends by copying to the host."""
    times = []
    for _ in range(repeats + 1):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times[1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["default", "sd15"])
    parser.add_argument("--steps", type=int, default=15)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--accelerate", action="store_true")
    parser.add_argument("--random", action="store_true")
    options = parser.parse_args()
    device = devices.choose_device(None)
    on_gpu, precision = device.type == "cuda", devices.default_precision(device)
    print(
        torch.cuda.get_device_name() if on_gpu else f"{device}, {torch.get_num_threads()} threads",
        precision,
    )
    unet, schedule, vae, text = networks(options.model, options.random)
    unet, vae = unet.eval().to(device, devices.DTYPES[precision]), vae and vae.to(device)
    colors = np.random.default_rng(0).integers(256, size=(512, 2, 3), dtype=np.uint8)
    stimuli = [Stimulus(square_panel(), pair) for pair in colors]

    def report(label, count, work):
        # With twice the steps, the difference is the steps' own cost, without the VAE's.
        once, twice = (
            seconds(lambda n=n: work(count, n), options.repeats)
            for n in (options.steps, 2 * options.steps)
        )
        each = 1000 * (twice - once) / options.steps / count
        print(
            f"{label:12} batch {count:3}: {each:9.3f} ms per image and step, "
            f"{count / 2 / once:8.3f} palettes/s",
            flush=True,
        )

    report(
        "plain loop", 2, lambda n, steps: plain_loop(unet, schedule, vae, text, stimuli[:n], steps)
    )
    accelerate.COMPILE_AFTER = 0
    inverter = Inverter(
        models.Model(unet, schedule, vae, vae and (text, None)), accelerate=options.accelerate
    )
    for count in ((2, 32) if vae else (2, 512)) if on_gpu else (2,) if vae else (2, 8):
        report(
            "illusionlab",
            count,
            lambda n, steps: read_panels(
                inverter, stimuli[:n], Course(timesteps(300, steps), ("latent",))
            ),
        )
        if on_gpu:
            print(f"peak memory so far {torch.cuda.max_memory_reserved() / 2**30:.1f} GB")


if __name__ == "__main__":
    main()
