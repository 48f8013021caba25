"""Files that an earlier release wrote. Never renew them: add a folder for a new format."""

import json
import shutil
from pathlib import Path

import pytest

import illusionlab
from illusionlab import IllusionError


@pytest.fixture(autouse=True)
def _format_1(root):
    shutil.copytree(root / "tests/data/format-1", ".", dirs_exist_ok=True)


def test_a_run_opens_and_resumes():
    saved, result = json.loads(Path("run/result.json").read_text()), illusionlab.load("run")
    assert [dict(score.colors) for score in result.palettes] == [
        p["colors"] for p in saved["palettes"]
    ]
    again = illusionlab.score(result.plate, result.best.colors, observer="surround")
    assert again.drift == pytest.approx(saved["palettes"][0]["drift"])
    assert illusionlab.search(resume="run", budget=3).trials[:2] == result.trials


def test_a_plate_file_a_distilled_observer_and_a_calibration_give_the_same_figure():
    colors = illusionlab.load("run").best.colors
    score = illusionlab.score(
        "plate.yaml", colors, observer="observer.npz", calibration="calibration.json"
    )
    assert score.drift == pytest.approx(8.443129, abs=1e-4)


def test_a_newer_format_is_refused():
    path = Path("run/run.json")
    path.write_text(path.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(IllusionError, match="has format 2; upgrade illusionlab"):
        illusionlab.load("run")
