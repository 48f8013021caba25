"""What 0.1.0 wrote with its model and `instant`, which read whole panels. Never renew these."""

import shutil

import pytest

import illusionlab

PLATE = "simultaneous-contrast"


@pytest.fixture(autouse=True)
def _format_1(root):
    shutil.copytree(root / "tests/data/format-1-model", ".", dirs_exist_ok=True)


@pytest.mark.parametrize("run", [pytest.param("run", marks=pytest.mark.model), "instant-run"])
def test_a_resumed_run_keeps_to_its_own_scale(run):
    before, after = illusionlab.load(run), illusionlab.search(resume=run, budget=3)
    assert after.trials[:2] == before.trials
    assert after.settings["calibrated"] == before.settings["calibrated"]
    new = after.trials[2].score
    panels = illusionlab.score(PLATE, new.colors, observer="instant", reading="panels")
    assert new.drift == pytest.approx(panels.drift, abs=0.01 if run == "instant-run" else 1)
    assert illusionlab.search(resume=run, budget=3) == after


def test_a_run_that_recorded_settings_which_its_observer_ignored_still_resumes():
    assert [t.steps for t in illusionlab.search(resume="ignoring-run", budget=3).trials] == [4] * 3


def test_a_comparison_resumes():
    assert len(illusionlab.compare(resume="comparison", budget=3).runs[PLATE]["random"][0]) == 3


def test_a_calibration_gives_the_same_figure():
    colors = {"patch": "gray", "left": "navy", "right": "gold"}
    score = illusionlab.score(PLATE, colors, observer="instant", calibration="calibration.json")
    assert score.drift == pytest.approx(1.519426, abs=1e-4)
