"""Calibrations, objectives and the space of palettes."""

import numpy as np
import pytest
from illusionlab.plugins.objectives import Match, MaximizeDrift, MinimizeDrift

import illusionlab
from illusionlab import IllusionError, testing
from illusionlab.color import delta_e, to_lab, to_lch
from illusionlab.kit import Brief, Calibration, Goal, Percepts
from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space import Space

FULL = Calibration(knee=6, sideways=0.1, fade=20, capped=True)
GOAL = Goal("differ", ("a", "b"))


def grays(shown, inducing, seen):
    return Percepts(
        *(np.array([[[level, 0.0, 0] for level in row]]) for row in (shown, inducing, seen))
    )


def test_a_plain_gain_scales_the_raw_shift_without_clamping():
    shown, raw = np.array([90.0, 0, 0]), np.array([150.0, -40, 8])
    assert Calibration(0.25).see(shown, shown * 0, raw) == pytest.approx([105, -10, 2])


def test_the_seen_shift_comes_from_the_observer():
    shown, inducing, shift = to_lab(np.random.default_rng(0).random((3, 200, 3)))
    assert FULL.see(shown, inducing, shown) == pytest.approx(shown)
    forward, backward = (
        FULL.see(shown, inducing, shown + sign * shift) - shown for sign in (1, -1)
    )
    assert forward == pytest.approx(-backward)
    assert ((forward * shift).sum(axis=1) > 0).all()


def test_gray_on_gray_gets_no_color_cast():
    seen = FULL.see(np.array([50.0, 0, 0]), np.array([20.0, 0, 0]), np.array([60.0, 9, -7]))
    assert seen[0] > 54
    assert seen[1:] == pytest.approx(0)


def test_a_color_shift_fades_with_lightness_contrast():
    shown, raw = np.array([50.0, 0, 0]), np.array([50.0, -30, 0])
    level, unequal = (FULL.see(shown, np.array([light, 40.0, 0]), raw)[1] for light in (50, 90))
    assert level < 2 * unequal < 0


@pytest.mark.parametrize("name", ["maximize-drift", "minimize-drift", "match"])
def test_objective_contract(name):
    testing.check_objective(name)


def test_only_drift_in_the_declared_direction_counts():
    contrast = grays((50, 50), (20, 80), (55, 45))
    drift = contrast.drift("din99")[0, 0]
    assert MaximizeDrift(Brief(GOAL))(contrast) == pytest.approx(drift)
    assert MaximizeDrift(Brief(GOAL, direction="assimilation"))(contrast) < -drift
    assert MaximizeDrift(Brief(GOAL, direction=None))(
        grays((50, 50), (20, 80), (45, 55))
    ) == pytest.approx(drift)


def test_one_target_moving_the_wrong_way_adds_nothing():
    honest, lucky = (grays((20, 20), (60, 90), (first, 12)) for first in (20, 28))
    objective = MaximizeDrift(Brief(GOAL))
    assert objective(lucky) < lucky.drift("din99")[0, 0] - 6
    assert objective(honest) == pytest.approx(honest.drift("din99")[0, 0])


def test_three_targets_are_judged_by_their_worst_pair():
    percepts, brief = (
        grays((50,) * 3, (0, 50, 100), (60, 52, 50)),
        Brief(Goal("differ", tuple("abc"))),
    )
    drifts = percepts.drift("din99")[0]
    assert MaximizeDrift(brief)(percepts) == pytest.approx(drifts.min())
    assert MinimizeDrift(brief)(percepts) == pytest.approx(-drifts.max())


def test_equal_grounds_do_not_win_at_holding_steady():
    steady = MinimizeDrift(Brief(GOAL))
    assert steady(grays((50, 50), (20, 80), (52, 48))) > steady(grays((50, 50), (20, 20), (55, 55)))


def test_a_match_is_penalized_only_past_its_tolerance():
    exact, near, off, far = (
        Match(Brief(GOAL))(grays((45, 55), (10, 90), (50 - d, 50)))[0] for d in (0, 2, 3, 4)
    )
    assert exact == near > off > far


def test_every_point_decodes_within_the_default_bounds():
    plate = illusionlab.load_plate("simultaneous-contrast")
    points = np.clip(np.random.default_rng(0).uniform(-0.2, 1.2, (1000, 9)), 0, 1)
    labs = {
        name: to_lab(colors / 255) for name, colors in Space(plate, Bounds()).decode(points).items()
    }
    lightness, chroma, _ = to_lch(np.concatenate(list(labs.values()))).T
    assert 20 <= lightness.min() < 21 and 59 < chroma.max() <= 60
    assert min(delta_e(labs["patch"], labs[ground]).min() for ground in ("left", "right")) >= 12


def test_without_bounds_a_point_is_its_rgb():
    space = Space(illusionlab.load_plate("simultaneous-contrast"), Bounds(0, 134, 0))
    assert space.decode(np.array([[0, 1, 0.2] * 3]))["left"].tolist() == [[0, 255, 51]]


def test_bounds_never_refuse_a_color_that_the_user_gave():
    result = illusionlab.search(
        "simultaneous-contrast",
        observer="surround",
        fix={"patch": "#0000ff", "left": "#0000e0"},
        choose={"right": ["black", "#1010e8"]},
    )
    assert {trial.colors["right"] for trial in result.trials} == {"#000000", "#1010e8"}


def test_impossible_bounds_name_the_rule():
    with pytest.raises(IllusionError, match="no palette has target left at least 200 CIEDE2000"):
        illusionlab.search("simultaneous-contrast", gap=200)


def test_a_mirror_image_is_not_a_different_palette():
    plate = illusionlab.load_plate("simultaneous-contrast")
    rows = [("gray", "teal", "plum"), ("gray", "plum", "teal"), ("tan", "blue", "yellow")]
    palettes = plate.palettes([dict(zip(plate.slots, row, strict=True)) for row in rows])
    assert Space(plate, Bounds()).field(palettes).without(0).unlike.tolist() == [False, False, True]
