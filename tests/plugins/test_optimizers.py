import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from illusionlab.plugins.composite import MAX_TARGETS
from illusionlab.plugins.shift_model import ShiftModel
from nevergrad.optimization import optimizerlib

import illusionlab
from illusionlab import IllusionError
from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space import Space

PLATE = "simultaneous-contrast"


def tried(plate=PLATE, observer="surround", **settings):
    return illusionlab.search(plate, observer=observer, **settings).trials


@pytest.mark.parametrize("name", ["NGOpt", "NGOptRW", "ParaPortfolio", "ScrHammersleySearch"])
@pytest.mark.parametrize("batch", [2, 5])
def test_nevergrad_fills_batches(name, batch):
    trials = tried(optimizer=f"nevergrad:{name}", batch=batch, budget=13)
    assert [trial.generation for trial in trials] == [index // batch for index in range(13)]


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", ["Cobyla", "ChainCMAPowell", "RescaledCobyla", "OnlyCobyla"])
def test_a_sequential_method_refuses_a_batch_however_it_is_wrapped(name, monkeypatch):
    def only_cobyla(cube, budget, num_workers):
        # Hides the batch from its part, as some of Nevergrad's own wrappers do.
        return optimizerlib.ConfPortfolio(optimizers=["Cobyla"])(cube, budget, num_workers=1)

    rescaled = optimizerlib.Rescaled(base_optimizer=optimizerlib.Cobyla)
    monkeypatch.setitem(optimizerlib.registry.data, "RescaledCobyla", rescaled)
    monkeypatch.setitem(optimizerlib.registry.data, "OnlyCobyla", only_cobyla)
    with pytest.raises(IllusionError, match="needs a batch of 1"):
        tried(optimizer=f"nevergrad:{name}", batch=2, budget=8)


def test_a_wide_observer_does_not_change_what_nevergrad_picks(watched):
    narrow = tried(observer="watched", optimizer="nevergrad:NGOpt", budget=12)
    watched.Watched.profile = replace(watched.Watched.profile, batch=16)
    wide = tried(observer="watched", optimizer="nevergrad:NGOpt", budget=12)
    assert [trial.point for trial in wide] == [trial.point for trial in narrow]


def test_python_exits_while_a_sequential_method_still_waits():
    script = f"""
import illusionlab
def fail(trials, planned):
    if trials:
        raise SystemExit(7)
try:
    illusionlab.search({PLATE!r}, observer="none", optimizer="nevergrad:Powell", progress=fail)
except SystemExit as stop:
    kept = stop  # Its traceback keeps the optimizer alive, as a notebook's does.
raise SystemExit(kept.code)
"""
    # In the folder that holds the package under test. The timeout only ends a hang.
    folder = illusionlab.__path__[0] + "/.."
    assert subprocess.run([sys.executable, "-c", script], cwd=folder, timeout=300).returncode == 7


@pytest.fixture
def grid(write):
    """A plate of cells, each with a ground of its own, of which the first `marked` are targets."""

    def make(marked, named, cells=100):
        shapes = []
        for cell in range(cells):
            x, y = cell % 10 * 4, cell // 10 * 4
            ground = ("left", "right")[cell] if cell < 2 else f"'#8080{cell:02x}'"
            target = f", target: t{cell}" if cell in marked else ""
            shapes.append(f"- {{rect: [{x}, {y}, 4, 4], color: {ground}}}")
            shapes.append(f"- {{rect: [{x + 1}, {y + 1}, 2, 2], color: patch{target}}}")
        head = "size: [40, 40]\nscoring_size: 40\ncolors: {patch: free, left: free, right: free}"
        goal = f"goal: {{differ: [{', '.join(f't{cell}' for cell in named)}]}}"
        return write("grid.yaml", "\n".join([head, "shapes:", *shapes, goal]))

    return make


def peak_megabytes(plate, **settings):
    tracemalloc.start()
    try:
        tried(plate, **settings)
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def test_targets_outside_the_goal_do_not_change_the_search(grid):
    def points(marked):
        # With no gap they add no rules, and this observer sees the same whatever is marked.
        trials = tried(grid(marked, [7, 1]), "center-surround", budget=9, gap=0)
        return [trial.point for trial in trials]

    assert points([1, 7]) == points(range(100))


def test_targets_outside_the_goal_take_little_memory(grid):
    tried(budget=1)  # So that imports are not counted.
    assert peak_megabytes(grid(range(100), [0, 1]), budget=7) < 30


def test_targets_outside_the_goal_still_keep_their_gap(grid):
    space = Space(illusionlab.load_plate(grid(range(100), [0, 1])), Bounds())
    loose = Space(space.focus, Bounds())
    points = np.random.default_rng(0).random((500, space.dimensions))
    kept, kept_loosely = space.attempt(points)[1], loose.attempt(points)[1]
    assert space.focus.targets == ("t0", "t1")
    assert (kept <= kept_loosely).all()
    assert kept.sum() < kept_loosely.sum()


def test_the_largest_goal_takes_bounded_memory(grid):
    tried(budget=1)
    plate = grid(range(MAX_TARGETS), range(MAX_TARGETS))
    assert peak_megabytes(plate, budget=2, optimizer_options={"initial": 1}) < 150


def test_a_larger_goal_is_refused_before_any_trial(grid, watched):
    plate = grid(range(33), range(33))
    with pytest.raises(IllusionError, match="names 33 targets, past composite's limit of 32"):
        illusionlab.search(plate, observer="watched")
    assert not watched.LOG
    assert len(tried(plate, optimizer="cma-es", budget=2)) == 2


def test_the_shift_model_learns_a_shift_and_knows_where_it_is_unsure():
    plate = illusionlab.load_plate(PLATE)
    space, random = Space(plate, Bounds()), np.random.default_rng(0)
    known, new = (space.decode(random.random((40, space.dimensions))) for _ in range(2))

    def shifts(palettes):
        return 0.1 * np.tanh(plate.shown(palettes) / 255 - plate.inducing(palettes) / 255)

    model = ShiftModel(plate)
    model.fit(known, shifts(known), np.zeros(40, dtype=bool))
    mean, deviation = model.predict(new)
    assert np.abs(mean - shifts(new)).mean() < 0.05 * np.abs(shifts(new)).mean()
    assert model.predict(known)[1].max() < deviation.min()
