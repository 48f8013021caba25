import math

import pytest
import torch
from diffusers import DDIMInverseScheduler, DDIMScheduler

from illusionlab.observers.diffusion import accelerate
from illusionlab.observers.diffusion.inversion import invert, timesteps

ALPHAS = DDIMScheduler().alphas_cumprod.double().tolist()
IMAGE = torch.linspace(-1.5, 1.5, 12, dtype=torch.float64).reshape(1, 3, 2, 2)


def gaussian_denoiser(state, time, mean=0.2, spread=0.5):
    """The exact noise prediction for data drawn from one Gaussian."""
    alpha = ALPHAS[time]
    return (
        math.sqrt(1 - alpha) * (state - math.sqrt(alpha) * mean) / (alpha * spread**2 + 1 - alpha)
    )


def test_inversion_converges_on_the_analytic_solution():
    def deviation(time):
        return math.sqrt(ALPHAS[time] * 0.25 + 1 - ALPHAS[time])

    # The flow keeps each value's distance from the mean, in standard deviations.
    exact = math.sqrt(ALPHAS[300]) * 0.2 + (IMAGE - math.sqrt(ALPHAS[0]) * 0.2) * deviation(
        300
    ) / deviation(0)
    coarse, fine = (
        (invert(gaussian_denoiser, IMAGE, timesteps(300, n), ALPHAS) - exact).abs().max()
        for n in (15, 300)
    )
    assert fine < 0.01
    assert coarse / fine == pytest.approx(20, rel=0.15)


def test_inversion_agrees_with_diffusers_given_the_source_timestep():
    scheduler = DDIMInverseScheduler(clip_sample=False, set_alpha_to_one=False)
    scheduler.set_timesteps(50)
    state = IMAGE
    for destination in range(20, 301, 20):
        state = scheduler.step(
            gaussian_denoiser(state, destination - 20), destination, state
        ).prev_sample
    ours = invert(gaussian_denoiser, IMAGE, timesteps(300, 15), ALPHAS)
    assert torch.allclose(ours, state, atol=1e-5)
    assert ours.abs().max() > 1.5


def test_steps_are_not_depth():
    assert timesteps(300, 3) == (0, 100, 200, 300)


def test_compiling_waits_until_a_run_is_long(monkeypatch):
    monkeypatch.setattr(torch, "compile", lambda network: lambda state, time: "compiled")
    network = accelerate.Accelerated(lambda state, time: "eager")
    assert network(IMAGE, None) == "eager"
    monkeypatch.setattr(accelerate, "COMPILE_AFTER", 0)
    assert network(IMAGE, None) == "compiled"
