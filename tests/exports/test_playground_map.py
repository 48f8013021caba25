import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import illusionlab
from illusionlab import kit
from illusionlab.api import exhibits
from illusionlab.color import delta_e
from illusionlab.exports import playground, playground_fitting
from illusionlab.exports.playground_fitting import map_for, sample, shipped_map
from illusionlab.exports.playground_twin import Twin
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.observers.distilled import Distilled

PLATE = "simultaneous-contrast"
BUILT_IN = [e["name"] for e in illusionlab.list()["plates"] if e["package"] == "illusionlab"]
SCORED = [name for name in BUILT_IN if illusionlab.load_plate(name).goals]
INSTANT = Distilled.load(DEFAULTS.stand_ins[0])
STALE = "the map is stale; run benchmarks/fit_maps.py"


def twin_of(plate, **options):
    return Twin.of(illusionlab.load_plate(plate, **options), INSTANT, None)


def own(plate):
    return [exhibits.unsearched(plate).cards[0].colors]


def drifts(seen):
    return delta_e(seen[:, 0], seen[:, 1], "din99")


def errors(twin, fitted, count):
    palettes = sample(twin.plate, own(twin.plate), count, seed=7)
    return np.abs(drifts(fitted.seen(twin.plate, palettes)) - drifts(twin.see(palettes)[0]))


def row_of(count, judged):
    """Patches on stripes that take turns in two colors."""
    shapes = [kit.Shape(kit.Rect(4 * n, 0, 4, 8), "ab"[n % 2]) for n in range(count)]
    shapes += [kit.Shape(kit.Rect(4 * n + 1, 3, 2, 2), "c", target=f"t{n}") for n in range(count)]
    return kit.Plate(
        name="row",
        slots=dict.fromkeys("abc", kit.Free()),
        panels=(kit.Panel(4 * count, 8, tuple(shapes)),),
        inducers={f"t{n}": "ab"[n % 2] for n in range(count)},
        goal=kit.Goal("differ", tuple(f"t{n}" for n in judged)),
    )


@pytest.mark.parametrize("name", SCORED)
def test_each_built_in_plate_ships_a_small_map_that_is_up_to_date(name):
    twin = twin_of(name)
    fitted = shipped_map(twin)
    assert fitted, STALE
    assert (playground_fitting.MAPS / f"{name}.npz").stat().st_size < 35_000
    # The key cannot tell that the code of the glances or of the eye has changed.
    checks = dict(zip(twin.plate.settable, fitted.checks[:4].swapaxes(0, 1), strict=True))
    seen = twin.see(twin.plate.complete(checks, 4))[0]
    assert seen == pytest.approx(fitted.answers[:4], abs=0.05), STALE
    assert np.median(errors(twin, fitted, 24)) < 0.6


def test_a_shipped_map_serves_only_what_it_was_fitted_for():
    twin = twin_of(PLATE)
    assert shipped_map(twin_of(PLATE, fix={"patch": "tan"}))
    weights = {**INSTANT.glances.weights, "scale": 2 * INSTANT.glances.weights["scale"]}
    for other in (
        twin_of(PLATE, plate_options={"patch_size": 0.5}),
        replace(twin, plate=twin.plate.at(4)),
        replace(twin, plate=replace(twin.plate, inducers={"left": "right", "right": "left"})),
        replace(twin, calibration=replace(twin.calibration, gain=2)),
        replace(twin, distilled=replace(INSTANT, glances=type(INSTANT.glances)(weights))),
    ):
        assert shipped_map(other) is None


def test_the_gallery_fits_nothing_and_loads_no_heavy_library():
    code = """if True:
        import sys, illusionlab, illusionlab.exports.playground_fitting as fitting
        fit, fitting.fit = fitting.fit, None
        illusionlab.gallery()
        fitting.fit = fit
        colors = {"patch": "gray", "left": "navy", "right": "gold"}
        plate = illusionlab.load_plate("simultaneous-contrast").at(5)
        illusionlab.render(plate, colors, "own.html")
        assert "Your turn" in open("own.html", encoding="utf-8").read()
        assert not {"torch", "colour"} & sys.modules.keys()
    """
    root = f"import sys; sys.path.insert(0, {illusionlab.__path__[0] + '/..'!r})\n"
    subprocess.run([sys.executable, "-c", root + code], check=True)


def test_a_map_fitted_on_the_spot_is_close_and_always_the_same():
    twin = twin_of(row_of(6, judged=[3, 0]))
    first, second = (map_for(twin, own(twin.plate)) for _ in range(2))
    assert np.median(errors(twin, first, 40)) < 0.6
    assert np.array_equal(first.parts[1].layers[0], second.parts[1].layers[0])


@pytest.mark.parametrize("name", [PLATE, "gradation", "koffka-ring", "munker-white"])
def test_equal_grounds_give_about_no_drift(name):
    plate = illusionlab.load_plate(name)
    patch, ground = np.random.default_rng(0).integers(256, size=(2, 100, 3), dtype=np.uint8)
    targets = {shape.color for panel in plate.panels for shape in panel.shapes if shape.target}
    palettes = plate.complete({n: patch if n in targets else ground for n in plate.settable}, 100)
    assert np.median(drifts(shipped_map(twin_of(name)).seen(plate, palettes))) < 0.4


def test_a_plate_too_large_to_fit_quickly_has_no_playground():
    assert playground.describe(exhibits.unsearched(row_of(8, judged=range(8)))) is None


def test_a_plate_with_several_goals_has_no_playground():
    plate = replace(row_of(4, judged=[0, 1]), more_goals=(kit.Goal("differ", ("t2", "t3")),))
    assert playground.describe(exhibits.unsearched(plate)) is None


def test_only_a_page_fits_a_map(monkeypatch):
    monkeypatch.setattr(playground_fitting, "fit", None)
    plate = row_of(2, judged=[0, 1])
    illusionlab.render(plate, own(plate)[0], "row.svg")
    with pytest.raises(TypeError):
        illusionlab.render(plate, own(plate)[0], "row.html")


def test_a_run_whose_observer_has_no_twin_has_no_playground():
    result = illusionlab.search(PLATE, observer="surround", optimizer="random", budget=2)
    assert playground.describe(exhibits.of_result(result)) is None
