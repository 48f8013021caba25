"""A program's own plates, objectives, optimizers and observers, with no packaging."""

import inspect
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from illusionlab.plugins.contrast import simultaneous_contrast
from illusionlab.plugins.objectives import MinimizeDrift
from illusionlab.plugins.observers import Surround
from illusionlab.plugins.optimizers import Random

import illusionlab
from illusionlab import IllusionError, kit
from illusionlab.api.keywords import SearchKeywords
from illusionlab.optimization.records import PlateChanges
from illusionlab.optimization.settings import Settings

PLATE = "simultaneous-contrast"
COLORS = {"patch": "gray", "left": "navy", "right": "gold"}
NAMED = {"observer": "surround", "optimizer": "random", "objective": "minimize-drift"}


def test_factories_take_options_and_give_what_their_names_give():
    options = {"observer_options": {"share": "0.3"}, "plate_options": {"grounds": 3}, "budget": 6}
    made = {"observer": Surround, "optimizer": Random, "objective": MinimizeDrift}
    ours = illusionlab.search(simultaneous_contrast, out="run", **made, **options)
    assert ours.trials == illusionlab.search(PLATE, **NAMED, **options).trials
    assert ours.settings["optimizer"] == "Random"
    assert "<pre>" not in Path("run/index.html").read_text()
    with pytest.raises(IllusionError, match="was a Python object; give it again"):
        illusionlab.search(resume="run", budget=8)
    assert illusionlab.search(resume="run", budget=8, **made).trials[:6] == ours.trials


def test_finished_objects_serve_in_every_command(write):
    observer = Surround(kit.Viewing(), share=0.3)
    named = {"observer": "surround", "observer_options": {"share": 0.3}}
    assert illusionlab.score(PLATE, COLORS, observer=observer) == illusionlab.score(
        PLATE, COLORS, **named
    )
    assert illusionlab.explain(PLATE, {"patch": "tan"}, observer=observer).slot == "left"
    matches = write("m.csv", "test,surround,gray,match\ngray,black,gray,#999")
    assert illusionlab.validate(matches, observer=observer).rows[0].observer.startswith("Surround")
    assert illusionlab.render(simultaneous_contrast, COLORS).shown["left"] == "#808080"


def test_a_comparison_takes_classes_also_on_workers():
    class Center(kit.Optimizer):
        def __init__(self, problem, at: float = 0.5):
            self.point = np.full(problem.dimensions, at)

        def ask(self, count):
            return np.tile(self.point, (count, 1))

        def tell(self, trials):
            pass

    options = {"optimizer_options": {"Center": {"at": 0.25}}, "seeds": 1, "budget": 2}
    outcome = illusionlab.compare(
        PLATE, [Center, "cma-es"], observer=Surround, workers=1, **options
    )
    assert [*outcome.runs[PLATE]] == ["Center", "cma-es", "random"]
    assert outcome.runs[PLATE]["Center"][0][0].point == (0.25,) * 9
    with pytest.raises(IllusionError, match="give its class"):
        illusionlab.compare(PLATE, [Center(type("Problem", (), {"dimensions": 9}))])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"observer": 3}, "observer must be a name"),
        ({"observer": lambda viewing: 3}, "made a int"),
        ({"observer": "none", "objective": lambda percepts: percepts.seen}, "objective 'lambda'"),
    ],
)
def test_a_wrong_object_is_named(settings, message):
    with pytest.raises(IllusionError, match=message):
        illusionlab.search(PLATE, **settings)


def test_signatures_show_every_setting_and_its_default():
    parameters = inspect.signature(illusionlab.search).parameters
    assert {*SearchKeywords.__annotations__} == {
        "width_cm",
        "distance_cm",
        *Settings().keywords(),
        *vars(PlateChanges()),
    }
    assert SearchKeywords.__annotations__.keys() <= parameters.keys()
    assert (parameters["finalists"].default, parameters["observer"].default) == (5, "diffusion")
    assert "budget" not in inspect.signature(illusionlab.score).parameters


@pytest.mark.parametrize(
    "command",
    [
        f"search {PLATE} --observer surround --model sd15",
        f"search {PLATE} --observer none --rough 4",
        f"search {PLATE} --observer center-surround --steps 5",
        f"search {PLATE} --observer instant --precision bf16",
        f"search {PLATE} --observer surround --tolerance 3",
        f"compare {PLATE} --observer surround --depth 100",
        f"compare {PLATE} --observer surround --tolerance 3",
        f"explain {PLATE} patch=tan --observer surround --prompt sunset",
        f"distill {PLATE} --observer surround --readout x0",
    ],
)
def test_an_option_that_would_be_ignored_is_refused(cli, command):
    words = command.split()
    assert words[-2].strip("-") in cli(*words, code=2).stderr
    assert not list(Path().iterdir())


def test_a_picture_refuses_the_options_of_plates(cli):
    cli("render", PLATE, "--masks", "--out", "a.png")
    for option in ["--objective", "match"], ["--either-way"], ["--with", "grounds=3"]:
        refusal = cli("score", "a.png", "--mask", "a-mask.png", *option, code=2)
        assert "does nothing to a picture" in refusal.stderr


def test_a_calibration_is_tied_to_the_observers_name_and_options_whatever_it_records(write):
    class Versioned(Surround):
        profile = replace(Surround.profile, record={"revision": "1", "device": 3})

    class Other(Versioned):
        pass

    matches = write("m.csv", "test,surround,gray,match\ngray,black,gray,#999")
    illusionlab.calibrate(matches, "c.json", observer=Versioned, observer_options={"share": "0.3"})

    def search(observer, share):
        settings = {"observer_options": {"share": share}, "calibration": "c.json", "budget": 1}
        return illusionlab.search(PLATE, observer=observer, **settings)

    assert search(Versioned, 0.3).settings["device"] == 3
    for observer, share, message in (
        (Other, 0.3, "not 'Other'"),
        (Versioned, 0.1, "observer_options"),
    ):
        with pytest.raises(IllusionError, match=message):
            search(observer, share)


@pytest.mark.parametrize(
    "observer",
    [
        lambda share: partial(Surround, share=share),
        lambda share: Surround(kit.Viewing(), share),
        lambda share: lambda viewing: Surround(viewing, share),
    ],
)
def test_a_resume_notices_an_object_with_other_settings(observer):
    illusionlab.search(PLATE, observer=observer(0.1), budget=1, out="run")
    with pytest.raises(IllusionError, match="changed settings: observer was"):
        illusionlab.search(resume="run", observer=observer(0.6), budget=2)
    assert len(illusionlab.search(resume="run", observer=observer(0.1), budget=2).trials) == 2


def test_a_result_or_a_plate_serves_where_its_name_or_folder_does():
    result = illusionlab.search(PLATE, observer="surround", budget=2)
    for source in result, result.plate:
        assert "simultaneous-contrast" in illusionlab.gallery(source).read_text()
    assert illusionlab.study(result).name == "study.html"
