import json
import shutil
from functools import partial
from pathlib import Path

import diffusers
import huggingface_hub
import numpy as np
import pytest
import tiny_models
import torch

import illusionlab
from illusionlab import IllusionError
from illusionlab.kit import Inversion, Viewing
from illusionlab.observers.diffusion import batches, devices, hub, models, probe
from illusionlab.observers.diffusion.inverter import Course, Inverter
from illusionlab.observers.diffusion.observer import open_observer
from illusionlab.observers.diffusion.panels import read_panels
from illusionlab.observers.diffusion.tf32 import no_tf32
from illusionlab.stimuli.stimulus import Stimulus, square_panel

PLATE = "simultaneous-contrast"
COLORS = {"patch": "#c08050", "left": "#2040c0", "right": "#e0d040"}
FORCED = "force_zeros_for_empty_prompt"
QUICK = {"steps": 3, "gain": 1, "device": "cpu", "precision": "fp32"}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return partial(tiny_models.saved, tmp_path_factory.getbasetemp() / "models")


@torch.no_grad()
def plain_loop(pipeline, prompt, readout):
    """The left panel's raw read-out, by diffusers' own scheduler and nothing of illusionlab's."""
    vae, extra = getattr(pipeline, "vae", None), {}
    size = pipeline.unet.config.sample_size * (4 if vae else 1)
    image = (torch.tensor([0x20, 0x40, 0xC0]) / 255)[None, :, None, None].repeat(1, 1, size, size)
    patch, low, high = torch.tensor([0xC0, 0x80, 0x50]) / 255, size * 3 // 8, size * 5 // 8
    image[0, :, low:high, low:high] = patch[:, None, None]
    start, shift = image * 2 - 1, vae and (vae.config.shift_factor or 0)
    if vae:
        embedded = pipeline.encode_prompt(
            prompt, device="cpu", num_images_per_prompt=1, do_classifier_free_guidance=True
        )
        # Without a prompt, what the pipeline itself takes for its unconditional half.
        embedded = embedded[0 if prompt else 1 :: 2]
        extra = {"encoder_hidden_states": embedded[0]}
        if len(embedded) == 2:
            sizes = torch.tensor([[size, size, 0, 0, size, size]]).float()
            extra["added_cond_kwargs"] = {"text_embeds": embedded[1], "time_ids": sizes}
        start = (vae.encode(start).latent_dist.mode() - shift) * vae.config.scaling_factor
        low, high = low + 2, high - 2
    config = {**pipeline.scheduler.config, "timestep_spacing": "leading"}
    scheduler = diffusers.DDIMInverseScheduler.from_config(config, clip_sample=False)
    scheduler.set_timesteps(10)
    state = start
    for time in 0, 100, 200, 300:
        step = scheduler.step(
            pipeline.unet(state, time, **extra).sample[:, : state.shape[1]], time + 100, state
        )
        ends = {
            "latent": state / scheduler.alphas_cumprod[time].sqrt(),
            "x0": step.pred_original_sample,
        }
        state = step.prev_sample

    def mean(latents):
        picture = vae.decode(latents / vae.config.scaling_factor + shift).sample if vae else latents
        return picture[0, :, low:high, low:high].mean(dim=(1, 2)) / 2

    return (patch + mean(ends[readout]) - mean(start)).tolist()


@pytest.mark.parametrize("readout", ["latent", "x0"])
@pytest.mark.parametrize("kind", tiny_models.KINDS)
def test_each_kind_agrees_with_a_plain_diffusers_loop(saved, kind, readout):
    prompt = "a b" if kind == "sd1" else ""
    score = illusionlab.score(
        PLATE, COLORS, model=saved(kind), prompt=prompt, readout=readout, **QUICK
    )
    expected = plain_loop(tiny_models.build(kind), prompt, readout)
    assert score.targets["left"].raw_rgb == pytest.approx(expected, abs=2e-4, rel=1e-4)


def test_a_prompt_matters_where_there_can_be_one(saved):
    plain, prompted = (
        illusionlab.score(PLATE, COLORS, model=saved("sdxl"), prompt=p, **QUICK) for p in ("", "a")
    )
    assert plain.targets != prompted.targets
    with pytest.raises(IllusionError, match="takes no prompt"):
        illusionlab.score(PLATE, COLORS, model=saved("ddpm"), prompt="a", **QUICK)


def test_sdxl_takes_zeros_for_no_prompt_only_where_it_was_trained_so(saved):
    index = shutil.copytree(saved("sdxl"), Path("unforced")) / "model_index.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {FORCED: False}))
    pipeline = tiny_models.build("sdxl")
    pipeline.register_to_config(**{FORCED: False})
    score = illusionlab.score(PLATE, COLORS, model="unforced", **QUICK)
    assert score.targets["left"].raw_rgb == pytest.approx(
        plain_loop(pipeline, "", "latent"), abs=2e-4
    )
    assert score.targets != illusionlab.score(PLATE, COLORS, model=saved("sdxl"), **QUICK).targets


def test_a_run_from_before_sdxl_took_zeros_is_not_resumed(saved, monkeypatch):
    settings = {"model": saved("sdxl"), "budget": 1, "finalists": 1, **QUICK}
    illusionlab.search(PLATE, out="new", **settings)
    with monkeypatch.context() as earlier:
        earlier.setattr(hub.Source, "takes_zeros", lambda self, prompt: False)
        illusionlab.search(PLATE, out="old", **settings)
    assert len(illusionlab.search(resume="new", budget=2).trials) == 2
    with pytest.raises(IllusionError, match=r"revision was '\w+', now '\w+\+zeros'"):
        illusionlab.search(resume="old", budget=2)


def test_a_latent_model_searches_an_odd_size_by_latent_distance_and_resumes(saved):
    settings = {
        "model": saved("sd2-v"),
        "metric": "latent-l2",
        "either_way": True,
        "finalists": 1,
        **QUICK,
    }
    result = illusionlab.search(
        "one-looks-like-two", plate_options={"band_width": 0.15}, budget=7, out="run", **settings
    )
    latents = [target.latent for target in result.best.targets.values()]
    assert result.best.drift == pytest.approx(np.linalg.norm(np.subtract(*latents)), abs=1e-5)
    assert result.best.control > 0
    assert result.settings["prediction_type"] == "v_prediction"
    assert illusionlab.search(resume="run", budget=8).trials[:7] == result.trials


@pytest.mark.parametrize("precision", ["fp16", "bf16"])
def test_half_precision_keeps_the_state_in_fp32(saved, precision):
    full, half = (
        illusionlab.score(PLATE, COLORS, model=saved("sd1"), **QUICK | {"precision": p})
        for p in ("fp32", precision)
    )
    assert half.targets != full.targets
    assert half.targets["left"].raw_rgb == pytest.approx(full.targets["left"].raw_rgb, abs=0.01)


def test_weights_may_be_sharded_or_in_fp16_but_not_pickled():
    pipeline = tiny_models.build("ddpm")
    pipeline.save_pretrained("whole")
    pipeline.save_pretrained("sharded", max_shard_size="20KB")
    pipeline.save_pretrained("half", variant="fp16")
    pipeline.save_pretrained("pickled", safe_serialization=False)
    whole, *others = (
        illusionlab.score(PLATE, COLORS, model=m, **QUICK) for m in ("whole", "sharded", "half")
    )
    assert [other.drift for other in others] == pytest.approx([whole.drift] * 2, abs=1e-3)
    with pytest.raises(IllusionError, match="lacks safetensors"):
        hub.locate("pickled")


def test_a_folder_may_mix_variants(saved):
    shutil.copytree(saved("sd1"), "mixed")
    weights = Path("mixed/unet/diffusion_pytorch_model.safetensors")
    weights.rename(weights.with_suffix(".fp16.safetensors"))
    mixed, plain = (
        illusionlab.score(PLATE, COLORS, model=m, **QUICK) for m in ("mixed", saved("sd1"))
    )
    assert mixed.drift == pytest.approx(plain.drift, abs=1e-3)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("model_index.json", {"_class_name": "FluxPipeline"}, "is a FluxPipeline"),
        ("scheduler/scheduler_config.json", {"use_flow_sigmas": True}, "flow-matching"),
        (
            "scheduler/scheduler_config.json",
            {"prediction_type": "flow_prediction"},
            "type flow_prediction",
        ),
        ("unet/config.json", {"in_channels": 9}, "9 input channels"),
        ("unet/config.json", {"time_cond_proj_dim": 256}, "extra conditioning"),
    ],
)
def test_other_kinds_are_refused_by_name_before_their_weights_are_fetched(
    saved, monkeypatch, file, change, message
):
    folder, asked = shutil.copytree(saved("sd1"), "remote"), []
    config = Path(folder, file)
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    monkeypatch.setattr(
        huggingface_hub,
        "snapshot_download",
        lambda *_, allow_patterns, **__: asked.extend(allow_patterns) or folder,
    )
    with pytest.raises(IllusionError, match=message):
        hub.locate("someone/something")
    assert asked
    assert not any("safetensors" in pattern for pattern in asked)


def test_sd15_is_short_for_its_hub_id_and_an_unreachable_hub_is_reworded(monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(IllusionError, match=r"v1-5/stable-diffusion-v1-5: it is not in the cache"):
        hub.locate("sd15")


def reader_of(folder):
    return Inverter(models.load(hub.locate(str(folder)), "", torch.device("cpu"), torch.float32))


STIMULI = [
    Stimulus(square_panel(), c)
    for c in np.random.default_rng(0).integers(256, size=(11, 2, 3), dtype="u1")
]


def read(inverter, stimuli):
    found = read_panels(inverter, stimuli, Course((0, 100), ("latent",)))
    return np.array([readings["latent", 100].rgb for readings in found])


def as_on_a_gpu(inverter, monkeypatch, fixed=True, most=1024):
    """Returns the sizes of the network's batches. Past `most` it runs out of memory."""
    sizes, network = [], inverter.model.network

    def watched(state, time):
        sizes.append(len(state))
        if len(state) > most:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return network(state, time)

    inverter._network, inverter.batches = watched, batches.Batches(inverter.model, fixed)
    inverter.batches._on_cpu = False
    monkeypatch.setattr(batches, "images_that_fit", lambda device, bytes_each: 128)
    return sizes


@pytest.mark.parametrize(("kind", "size"), [("ddpm", 64), ("sd1", 8)])
def test_on_a_gpu_batches_are_padded_to_one_size(saved, monkeypatch, kind, size):
    inverter = reader_of(saved(kind))
    expected, sizes = read(inverter, STIMULI), as_on_a_gpu(inverter, monkeypatch)
    together = read(inverter, STIMULI)
    assert together == pytest.approx(expected, abs=1e-4)
    assert (together[0] == read_one(inverter)).all()
    assert set(sizes) == {size}


@pytest.mark.parametrize(
    ("fixed", "tried"), [(True, [64, 32, 16, 8, 4, 4, 4]), (False, [11, 5, 2, 2, 2, 2, 2, 1])]
)
def test_the_batch_halves_when_memory_runs_out_and_nothing_is_lost(
    saved, monkeypatch, fixed, tried
):
    inverter = reader_of(saved("ddpm"))
    expected, sizes = read(inverter, STIMULI), as_on_a_gpu(inverter, monkeypatch, fixed, most=4)
    assert read(inverter, STIMULI) == pytest.approx(expected, abs=1e-5)
    assert sizes == tried


@pytest.mark.parametrize(("memory", "parts"), [(1 << 30, [8, 3]), (12 << 20, [4, 4, 3])])
def test_the_vae_takes_as_many_images_as_fit(saved, monkeypatch, memory, parts):
    inverter, sizes = reader_of(saved("sd1")), []
    as_on_a_gpu(inverter, monkeypatch, fixed=False)
    monkeypatch.setattr(batches, "total_memory", lambda device: memory)
    with inverter.model.vae.decoder.register_forward_pre_hook(lambda _, x: sizes.append(len(x[0]))):
        read(inverter, STIMULI)
    assert sizes == parts * 2


def read_one(inverter):
    return read(inverter, STIMULI[:1])[0]


def watch_vae(inverter, monkeypatch, most=64):
    """Returns the widths that the VAE's encoder gets. Past `most` it runs out of memory."""
    widths, forward = [], inverter.model.vae.encoder.forward

    def encode(images):
        widths.append(images.shape[-1])
        if widths[-1] > most:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(images)

    monkeypatch.setattr(inverter.model.vae.encoder, "forward", encode)
    return widths


def test_the_vae_is_tiled_only_where_memory_is_short(saved, monkeypatch, caplog):
    inverter = reader_of(saved("sd1"))
    widths = watch_vae(inverter, monkeypatch)
    whole = read_one(inverter)
    assert (widths, caplog.text) == ([64], "")
    monkeypatch.setattr(batches, "total_memory", lambda device: 500_000)
    assert read_one(inverter) == pytest.approx(whole, abs=0.1)
    assert max(widths[1:]) == 32
    assert "works in tiles" in caplog.text
    run = illusionlab.search(PLATE, model=saved("sd1"), budget=1, finalists=1, **QUICK)
    assert run.settings["tiled"]


def test_the_vae_is_tiled_when_one_image_does_not_fit_and_then_it_is_an_error(saved, monkeypatch):
    inverter = reader_of(saved("sd1"))
    widths = watch_vae(inverter, monkeypatch, most=32)
    assert np.isfinite(read_one(inverter)).all()
    assert widths[:2] == [64, 32]
    watch_vae(inverter, monkeypatch, most=8)
    with pytest.raises(IllusionError, match="one image of 64 x 64 does not fit"):
        read_one(inverter)


def test_the_network_runs_within_the_models_precision_setting(saved, monkeypatch):
    inverter, allowed = reader_of(saved("sd1")), []
    monkeypatch.setattr(inverter.model, "exact", no_tf32)
    inverter._network = lambda state, time: allowed.append(torch.backends.cudnn.allow_tf32) or state
    read_one(inverter)
    assert allowed == [False]


def test_the_batch_follows_free_memory(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (4 << 30, 8 << 30))
    assert devices.images_that_fit(torch.device("cuda"), 100 << 20) == 16


def leaning(monkeypatch, noise):
    """Replaces the network with a rule, and returns the list of its calls."""
    calls = []
    monkeypatch.setattr(
        models.Model, "network", lambda self, state, time: calls.append(1) or noise(state, time)
    )
    return calls


@pytest.mark.parametrize(("sign", "readout"), [(1, "latent"), (-1, "x0")])
@pytest.mark.parametrize(
    ("reading", "factor", "yardstick"),
    [("panels", "gain", probe.ON_PANELS), ("glances", "scale", probe.ON_GLANCES)],
)
def test_a_new_model_is_probed_once_for_its_read_out_and_scale(
    saved, monkeypatch, sign, readout, reading, factor, yardstick
):
    def noise(state, time):
        # The last call, which only x0 makes, outweighs the steps before it.
        return sign * (0.6 if time == 300 else 0.2) * (state - state.mean(dim=(2, 3), keepdim=True))

    calls = leaning(monkeypatch, noise)
    settings = {
        "model": saved("ddpm"),
        "budget": 1,
        "steps": 3,
        "device": "cpu",
        "reading": reading,
    }
    recorded, first = illusionlab.search(PLATE, **settings).settings, len(calls)
    assert recorded["readout"] == readout
    assert recorded["probe"][readout]["away"] == 1
    assert recorded["calibrated"][factor] * recorded["probe"][readout]["shift"] == pytest.approx(
        yardstick.shift
    )
    assert illusionlab.search(PLATE, **settings).settings == recorded
    assert len(calls) - first == first - len(probe.PANELS) * 4


def contrast(state, time):
    return 0.2 * (state - state.mean(dim=(2, 3), keepdim=True))


@pytest.mark.parametrize(
    ("settings", "reading", "steps", "notices"),
    [
        ({}, "glances", 2, 0),
        ({"gain": 1}, "panels", 15, 0),
        ({"reading": "panels", "observer_options": {"overview": False}}, "panels", 15, 0),
        ({"observer_options": {"overview": True}}, "panels", 15, 1),
    ],
)
def test_the_reading_follows_the_settings(
    saved, monkeypatch, caplog, settings, reading, steps, notices
):
    leaning(monkeypatch, contrast)
    run = illusionlab.search(PLATE, model=saved("ddpm"), budget=1, out="run", **settings)
    assert (run.settings["reading"], run.settings["steps"]) == (reading, steps)
    assert illusionlab.search(resume="run", budget=2).settings["reading"] == reading
    assert caplog.text.count("reading by panels") == notices


def test_a_calibration_that_names_no_reading_is_for_panels(saved, monkeypatch, caplog):
    leaning(monkeypatch, contrast)
    model = str(saved("ddpm"))
    fitted = open_observer(Viewing(), Inversion(model=model, reading="panels")).profile.model
    identity = {name: value for name, value in vars(fitted).items() if name != "reading"}
    file = {"format": 1, "calibration": {"gain": 0.5}, "for": identity}
    Path("old.json").write_text(json.dumps(file))
    old = illusionlab.score(PLATE, COLORS, model=model, calibration="old.json")
    assert old.targets == illusionlab.score(PLATE, COLORS, model=model, gain=0.5).targets
    assert "the calibration was fitted for them" in caplog.text
    with pytest.raises(IllusionError, match="reading 'panels', not 'glances'"):
        illusionlab.score(PLATE, COLORS, model=model, calibration="old.json", reading="glances")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"reading": "glances", "gain": 1}, "--gain goes with --reading panels"),
        ({"reading": "glances", "observer_options": {"overview": True}}, "overview goes with"),
        ({"gain": 1, "degrees": 5}, "no use for --degrees"),
        ({"depth": 5, "steps": 5}, "from 1 to 4 at this depth"),
        ({"depth": 1}, "2 or more for glances"),
    ],
)
def test_settings_that_do_not_suit_the_reading_are_refused(saved, settings, message):
    with pytest.raises(IllusionError, match=message):
        illusionlab.score(PLATE, COLORS, model=saved("ddpm"), **settings)


GLANCES = np.random.default_rng(0).integers(256, size=(3, 32, 32, 3), dtype="u1")


def test_a_glance_stands_as_the_state_at_the_first_timestep(saved, monkeypatch):
    leaning(monkeypatch, contrast)
    observer, seen = open_observer(Viewing(), Inversion(model=str(saved("ddpm")))), []
    alphas = np.array(tiny_models.build("ddpm").scheduler.alphas_cumprod.tolist())
    monkeypatch.setattr(
        observer._inverter, "_network", lambda x, time: seen.append(int(time)) or torch.ones_like(x)
    )
    (found,) = observer.shifts(GLANCES[:1])
    # With a constant noise, each step adds its own rise in the ratio of noise to signal.
    rise = np.diff(np.sqrt(1 / alphas[[100, 300]] - 1)).item()
    assert seen == [100, 200]
    assert found[..., :3] == pytest.approx(rise / 2, abs=1e-5)
    assert found[..., 3:] == pytest.approx(GLANCES[0] / 127.5 - 1 + rise, abs=1e-5)


@pytest.mark.parametrize(("kind", "side", "channels"), [("ddpm-variance", 64, 3), ("sd1", 16, 4)])
def test_a_larger_model_is_shown_a_glance_at_its_own_size(saved, monkeypatch, kind, side, channels):
    shapes = set()
    leaning(monkeypatch, lambda state, time: shapes.add(state.shape[2:]) or contrast(state, time))
    observer = open_observer(Viewing(), Inversion(model=str(saved(kind)), readout="latent"))
    assert observer.shifts(GLANCES).shape == (3, 32, 32, 3 + channels)
    assert shapes == {(side, side)}


def test_probing_shows_progress_the_first_time_only(saved, monkeypatch, cli):
    leaning(monkeypatch, contrast)
    words = "score", PLATE, *map("=".join, COLORS.items()), "--model", saved("ddpm"), "--steps", 3
    first, second = (cli(*words).stderr for _ in range(2))
    assert "Note: probing" in first
    assert "0/8" in first
    assert "robing" not in second


@pytest.mark.parametrize(
    ("settings", "advice"),
    [({}, "weights may be damaged"), ({"gain": 1, "precision": "bf16"}, "try --precision fp32")],
)
def test_a_model_that_gives_nan_is_reported_as_that(saved, monkeypatch, settings, advice):
    leaning(monkeypatch, lambda state, time: state * torch.nan)
    with pytest.raises(IllusionError, match=f"the model gives NaN .*{advice}"):
        illusionlab.search(PLATE, model=saved("ddpm"), steps=3, **settings)


def test_nan_for_some_colors_fails_those_palettes_but_stops_a_probe(saved, monkeypatch, caplog):
    leaning(monkeypatch, lambda state, time: state * (torch.nan if state[0, 0].min() < -0.5 else 0))
    trials = illusionlab.search(PLATE, model=saved("ddpm"), budget=8, **QUICK).trials
    assert {bool(trial.score) for trial in trials} == {True, False}
    assert "NaN for some palettes" in caplog.text
    with pytest.raises(IllusionError, match="the model gives NaN"):
        illusionlab.search(PLATE, model=saved("ddpm"), steps=3)


def test_a_model_that_sees_no_illusion_stops_the_search(saved, monkeypatch):
    leaning(monkeypatch, lambda state, time: torch.ones_like(state))
    with pytest.raises(IllusionError, match=r"neither read-out .* moves patches away"):
        illusionlab.search(PLATE, model=saved("ddpm"), steps=3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize("accelerate", [False, True])
@pytest.mark.parametrize("kind", ["ddpm", "sd2-v", "sdxl"])
def test_cuda_agrees_with_the_cpu(saved, kind, accelerate):
    on_gpu = QUICK | {
        "device": "cuda",
        "precision": "fp16",
        "observer_options": {"accelerate": accelerate},
    }
    cpu, gpu = (
        illusionlab.score(PLATE, COLORS, model=saved(kind), **settings)
        for settings in (QUICK, on_gpu)
    )
    assert gpu.targets["left"].raw_rgb == pytest.approx(cpu.targets["left"].raw_rgb, abs=0.005)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize("kind", ["ddpm", "sd1"])
def test_on_cuda_a_glance_reads_the_same_in_any_batch(saved, kind):
    inversion = Inversion(model=str(saved(kind)), device="cuda", readout="latent")
    observer = open_observer(Viewing(), inversion)
    assert (observer.shifts(GLANCES)[-1] == observer.shifts(GLANCES[-1:])[0]).all()
