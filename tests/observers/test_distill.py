import json
from pathlib import Path

import numpy as np
import pytest
import tiny_models

import illusionlab
from illusionlab import IllusionError
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.kit import Eye
from illusionlab.observers.diffusion.training import width_for
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.panel_networks import features

PLATE = "simultaneous-contrast"
COLORS = {"patch": "gray", "left": "navy", "right": "gold"}


@pytest.fixture(scope="module")
def shadow(tmp_path_factory):
    path = tmp_path_factory.mktemp("distilled") / "shadow.npz"
    illusionlab.distill("checker-shadow", path, observer="surround", samples=600)
    return path


def test_a_distilled_file_is_small_plain_and_close_to_its_source(shadow):
    with np.load(shadow, allow_pickle=False) as file:
        header = json.loads(file["header"].item())
    assert header["format"] == 1
    assert 0 < header["error"]["median_ciede2000"] < 2
    assert shadow.stat().st_size < 1_000_000
    colors = {"light": "#e0d8c0", "shadow": "#8090b0"}
    real, estimate = (
        illusionlab.score("checker-shadow", colors, observer=o) for o in ("surround", shadow)
    )
    assert (real.estimate, estimate.estimate) == (False, True)
    assert estimate.drift == pytest.approx(real.drift, abs=1.5)


def test_it_starts_a_search_of_what_it_imitates_and_of_nothing_else(shadow):
    cold, warm = (
        illusionlab.search("checker-shadow", observer="surround", budget=2, start=s)
        for s in ("none", shadow)
    )
    best = illusionlab.search("checker-shadow", observer="surround", budget=16).best.drift
    assert best - warm.best.drift < (best - cold.best.drift) / 3
    assert not warm.best.estimate
    with pytest.raises(IllusionError, match="made for observer 'surround', not 'none'"):
        illusionlab.search("checker-shadow", observer="none", start=shadow)
    with pytest.raises(IllusionError, match="made for the geometry of checker-shadow"):
        illusionlab.search(PLATE, observer="surround", start=shadow)


def test_workers_give_the_same_network():
    here, there = (
        illusionlab.distill(
            PLATE, f"{workers}.npz", observer="surround", samples=30, workers=workers
        )
        for workers in (None, 1)
    )
    (first,), (second,) = here.networks.values(), there.networks.values()
    assert len(first.layers) == 4
    assert all(map(np.array_equal, first.layers, second.layers))


@pytest.mark.parametrize(("networks", "paints"), [(1, 2), (12, 6), (64, 256)])
def test_even_a_large_plates_networks_fit_in_a_megabyte(networks, paints):
    width, inputs = width_for(networks, paints, 2), features(np.zeros((paints, 3), "u1")).size
    assert 2 * networks * ((inputs + 1) * width + (width + 1) * (2 * width + 6)) < 950_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--with", "patch_size=0.5", "--gain", 0.25], "made for the geometry"),
        (["--depth", 200], "depth 300, not 200"),
        (["--steps", 5], "steps 2, not 5"),
        (["--readout", "x0"], "readout 'latent', not 'x0'"),
        (["--model", "sd15"], "model 'google/ddpm-cifar10-32', not"),
        (["--metric", "latent-l2"], "needs the latents"),
        (["--reading", "panels", "--degrees", 5], "no use for --degrees"),
    ],
)
def test_instant_is_refused_for_what_it_was_not_made_for(cli, options, message):
    assert (
        message
        in cli("search", PLATE, "--observer", "instant", "--out", "run", *options, code=2).stderr
    )
    cli("search", PLATE, "--observer", "instant", "--budget", 1, "--out", "run")


def test_instant_results_are_marked_as_estimates(cli):
    printed = cli(
        "search", "two-look-like-one", "--observer", "instant", "--budget", 8, "--out", "run"
    )
    assert "(estimate)" in printed.stdout
    assert "estimates from a distilled observer" in Path("run/index.html").read_text()


@pytest.mark.parametrize(
    "content",
    [b"", b"text", DEFAULTS.stand_ins[-1].read_bytes()[:999]],
    ids=["empty", "text", "cut"],
)
def test_a_damaged_file(content):
    Path("bad.npz").write_bytes(content)
    with pytest.raises(IllusionError, match=r"bad\.npz is not a distilled observer"):
        illusionlab.score(PLATE, COLORS, observer="bad.npz")


def test_a_hidden_paint_makes_another_geometry(write):
    panels = "".join(
        f"- shapes: [{{rect: [0, 0, 8, 8], color: {name}}}, {{rect: [3, 3, 2, 2], color: p, "
        f"target: {name}}}, {{rect: [99, 0, 8, 8], color: red}}]\n"
        for name in "ab"
    )
    head = "size: [8, 8]\ncolors: {p: free, a: free, b: free}\ngoal: {differ: [a, b]}\npanels:\n"
    with pytest.raises(IllusionError, match="made for the geometry"):
        illusionlab.search(write("plate.yaml", head + panels), observer="instant", gain=1)


def test_any_damaged_byte_is_refused_or_harmless(shadow):
    data, colors = shadow.read_bytes(), {"light": "#e0d8c0", "shadow": "#8090b0"}
    whole, refused = illusionlab.score("checker-shadow", colors, observer=shadow), 0
    for at in [*range(0, 120, 7), *range(len(data) - 300, len(data), 11), len(data) // 2]:
        Path("bad.npz").write_bytes(data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :])
        try:
            assert illusionlab.score("checker-shadow", colors, observer="bad.npz") == whole
        except IllusionError:
            refused += 1
    assert refused > 15


def test_instant_is_small_and_has_the_defaults_calibration():
    shipped = Distilled.load(DEFAULTS.stand_ins[0])
    assert DEFAULTS.stand_ins[0].stat().st_size < 2_000_000
    assert shipped.calibration == Eye()
    assert shipped.error.luma > 0.95


def test_a_models_imitation_reads_any_plate_and_its_making_resumes():
    tiny_models.build("ddpm").save_pretrained("tiny")
    who, calls = {"model": "tiny", "readout": "latent", "samples": 24}, []

    def stop(done, total):
        calls.append(total)
        if total != 24:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        illusionlab.distill(out="own.npz", progress=stop, **who)
    (lessons,) = Path("own.lessons").glob("lessons-*")
    written = lessons.stat().st_mtime_ns
    made = illusionlab.distill(
        out="own.npz", progress=lambda *_: calls.append(lessons.stat().st_mtime_ns), **who
    )
    assert calls[-1] == written
    assert not Path("own.lessons").exists()
    assert made.identity.model.model == "tiny"
    assert illusionlab.search("snake", observer="own.npz", budget=1).best.estimate
    started = illusionlab.search(
        "bezold", model="tiny", readout="latent", start="own.npz", budget=1
    )
    assert started.settings["started"]
