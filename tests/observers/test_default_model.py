"""A few short runs of the real model, which is downloaded on first use."""

import json
import subprocess
import sys
from pathlib import Path

import diffusers
import numpy as np
import pytest
import torch

import illusionlab
from illusionlab.kit import Inversion, Viewing
from illusionlab.observers.diffusion import hub, models, probe
from illusionlab.observers.diffusion.direct import DirectUNet
from illusionlab.observers.diffusion.inversion import timesteps
from illusionlab.observers.diffusion.observer import open_observer
from illusionlab.observers.eye import Eye

pytestmark = pytest.mark.model
PLATE = "simultaneous-contrast"
# Measured with an independent implementation, at a plain gain of 0.25.
REFERENCE = [
    ("#808080", "#333333", "#cccccc", (0.580, 0.551, 0.591), (0.379, 0.488, 0.440), 4.54, 6.68),
    ("#808080", "#2040c0", "#e0d040", (0.662, 0.572, 0.420), (0.373, 0.404, 0.657), 10.12, 13.95),
    ("#c08050", "#e8902c", "#70b0e0", (0.614, 0.388, 0.523), (0.797, 0.464, 0.201), 5.52, 7.85),
    ("#808080", "#4080a0", "#4080a0", (0.708, 0.472, 0.421), (0.708, 0.472, 0.421), 0, 0),
]
PALETTES = [dict(zip(("patch", "left", "right"), row, strict=False)) for row in REFERENCE]


def test_reference_values(cli, write):
    table = write(
        "p.csv", "patch,left,right\n" + "".join(",".join(row[:3]) + "\n" for row in REFERENCE)
    )
    scores = json.loads(cli("score", PLATE, "--palettes", table, "--gain", 0.25, "--json").stdout)
    for score, (*_, left, right, din99, ciede2000) in zip(scores, REFERENCE, strict=True):
        assert score["targets"]["left"]["raw_rgb"] == pytest.approx(left, abs=0.005)
        assert score["targets"]["right"]["raw_rgb"] == pytest.approx(right, abs=0.005)
        assert (score["drift"], score["ciede2000"]) == pytest.approx((din99, ciede2000), rel=0.02)


def test_a_gray_plate_stays_gray_and_its_trace_is_plotted():
    score = illusionlab.score(PLATE, PALETTES[0], plot="trace.svg")
    lightness, *color = np.subtract(score.targets["left"].seen_lab, score.targets["right"].seen_lab)
    assert lightness > 6
    assert np.hypot(*color) < 0.1
    assert all(
        f"{name}, x0 read-out" in Path("trace.svg").read_text() for name in ("L*", "a*", "b*")
    )


@pytest.mark.parametrize(
    ("yardstick", "times"),
    [(probe.ON_PANELS, timesteps(300, 15)), (probe.ON_GLANCES, (100, 200, 300))],
)
def test_the_probes_yardstick_is_this_models_shift(yardstick, times):
    leans = probe.measure(open_observer(Viewing(), Inversion())._inverter, times, yardstick)
    assert (leans.latent.away, leans.x0.away) == (1, 0)
    assert leans.latent.shift == pytest.approx(yardstick.shift, rel=0.02)


def test_only_glances_at_other_settings_are_scaled():
    usual, shallow = (open_observer(Viewing(), Inversion(depth=d)).profile for d in (300, 150))
    assert (usual.calibration, "probe" in usual.record) == (Eye(), False)
    assert shallow.calibration.scale > 1.1


@torch.inference_mode()
def test_the_direct_network_computes_what_diffusers_does():
    source = hub.locate(None)
    ours = models.load(source, "", torch.device("cpu"), torch.float32)
    state = torch.randn(1, 3, 32, 48, generator=torch.Generator().manual_seed(0))
    expected = diffusers.UNet2DModel.from_pretrained(source.folder)(state, 123).sample
    assert isinstance(ours.unet, DirectUNet)
    assert torch.allclose(ours.noise(state, 123), expected, atol=1e-4)
    assert ours.alphas == diffusers.DDIMScheduler().alphas_cumprod.tolist()


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_glance_reads_the_same_in_any_batch_and_on_any_number_of_cores(precision):
    glances = np.random.default_rng(0).integers(256, size=(3, 32, 32, 3), dtype="u1")
    threads, found = torch.get_num_threads(), []
    try:
        for cores, batch in (3, glances), (1, glances[-1:]):
            torch.set_num_threads(cores)
            models.load.cache_clear()
            observer = open_observer(Viewing(), Inversion(device="cpu", precision=precision))
            found.append(observer.shifts(batch)[-1])
    finally:
        torch.set_num_threads(threads)
    assert (found[0] == found[1]).all()


def test_bf16_reads_glances_as_fp32_does():
    full, half = (illusionlab.score(PLATE, PALETTES[1], precision=p) for p in ("fp32", "bf16"))
    assert full.targets != half.targets
    for name, target in full.targets.items():
        assert half.targets[name].raw_rgb == pytest.approx(target.raw_rgb, abs=0.005)


def test_on_the_cpu_it_does_not_wait_for_diffusers(root):
    code = (
        f"import sys, illusionlab; illusionlab.score({PLATE!r}, {PALETTES[0]}, device='cpu');"
        "assert 'diffusers' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=root, check=True)


def test_instant_imitates_the_default_and_starts_its_search():
    result = illusionlab.search(PLATE, budget=2)
    assert result.settings["started"]
    assert result.settings["revision"].startswith("267b167")
    assert not result.best.estimate
    assert result.best.drift > 14
    estimate = illusionlab.score(PLATE, result.best.colors, observer="instant")
    assert estimate.drift == pytest.approx(result.best.drift, abs=1.5)


@pytest.mark.parametrize(
    ("plate", "optimizer"),
    [
        (PLATE, "gp"),
        ("one-looks-like-two", "cma-es"),
        ("two-look-like-one", "random"),
        ("checker-shadow", "composite"),
    ],
)
def test_the_same_seed_gives_the_same_trials(plate, optimizer):
    settings = {"optimizer": optimizer, "budget": 2, "steps": 2, "finalists": 1, "device": "cpu"}
    first, second = (illusionlab.search(plate, **settings) for _ in range(2))
    assert first == second
    assert all(trial.score for trial in first.trials)


def test_the_original_recipe_drifts_against_people_and_says_so():
    result = illusionlab.search(PLATE, recipe="original", budget=2, steps=5)
    assert result.best.agreement < 0
    assert "against the direction that people see" in result.notes[-1]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize("accelerate", [False, True])
def test_the_fast_path_agrees_with_fp32(accelerate):
    fast = illusionlab.score(PLATE, palettes=PALETTES, observer_options={"accelerate": accelerate})
    exact = illusionlab.score(PLATE, palettes=PALETTES, device="cpu")
    assert [score.drift for score in fast] == pytest.approx(
        [score.drift for score in exact], abs=0.1
    )
