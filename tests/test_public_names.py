"""The names that the released manual and the example plugin show. None may move or change."""

import inspect
from functools import reduce
from importlib import import_module

import pytest

import illusionlab
from illusionlab import kit
from illusionlab.cli import main

PLATE = "simultaneous-contrast"
NAMES = {
    "illusionlab": """IllusionError Interrupted Result Score calibrate compare distill explain
        gallery list load load_plate new render schema score search study validate""",
    "illusionlab.kit": """Brief Ellipse Free Goal IllusionError Objective Observer Optimizer Panel
        Percepts Plate Problem Reading Rect Shape Stimulus Trial Viewing hookimpl pairs""",
    "illusionlab.color": "Floats",
    "illusionlab.testing": "check_objective check_observer check_optimizer check_plate",
}
VIEWING = (
    "observer observer-option model prompt device precision readout depth steps gain calibration"
)
SCORING = f"{VIEWING} metric objective objective-option either-way recipe with"
SEARCHING = f"{SCORING} out resume budget fix from tolerance min-lightness max-chroma gap batch"
OPTIONS = {
    "search": f"{SEARCHING} optimizer optimizer-option seed finalists start rough rough-steps json",
    "compare": f"{SEARCHING} optimizers optimizer-option seeds workers scheduler",
    "score": f"{SCORING} palettes mask size plot json",
    "render": "out with rank view width height masks paper",
    "gallery": "out paper",
    "explain": f"{VIEWING} metric out slot chroma with",
    "distill": f"{VIEWING} out samples seed with workers scheduler",
    "validate": f"{VIEWING} plot cell json",
    "calibrate": f"{VIEWING} out fit json",
    "study": "out",
    "list": "json",
}


@pytest.mark.parametrize("module", NAMES)
def test_names(module):
    assert [n for n in NAMES[module].split() if not hasattr(import_module(module), n)] == []


@pytest.mark.parametrize("command", OPTIONS)
def test_options(command):
    flags = {flag for option in main.commands[command].params for flag in option.opts}
    assert {f"--{name}" for name in OPTIONS[command].split()} <= flags


def test_what_a_plugin_builds():
    def fields(kind):
        return list(inspect.signature(kind).parameters)

    assert fields(kit.Shape)[:3] == ["figure", "color", "target"]
    assert fields(kit.Panel) == ["width", "height", "shapes"]
    assert fields(kit.Goal)[:2] == ["aim", "targets"]
    assert fields(kit.Reading)[0] == "rgb"
    assert {"name", "description", "slots", "panels", "inducers", "goal"} <= {*fields(kit.Plate)}


def test_what_a_plugin_is_given_and_a_search_returns(install):
    module = install(
        "nosy",
        """
        from illusionlab.plugins.optimizers import Random
        GIVEN = []

        @hookimpl
        def register_optimizers():
            return {"nosy": lambda problem: GIVEN.append(problem) or Random(problem)}
        """,
    )
    result = illusionlab.search(PLATE, observer="surround", optimizer="nosy", budget=1)
    roots = {"result": result, "trial": result.trials[0], "problem": import_module(module).GIVEN[0]}
    roots["target"] = result.best.targets["left"]
    for path in [
        "result.best.drift",
        "result.best.colors",
        "result.best.ciede2000",
        "result.best.physical",
        "result.best.agreement",
        "result.best.control",
        "result.best.estimate",
        "result.found",
        "result.notes",
        "result.palettes",
        "result.settings",
        "trial.point",
        "trial.score.value",
        "problem.seed",
        "problem.dimensions",
        "problem.space.decode",
        "problem.judge.values",
        "target.shown",
        "target.inducing",
        "target.raw_rgb",
        "target.seen_lab",
    ]:
        root, *rest = path.split(".")
        assert reduce(getattr, rest, roots[root]) is not None
