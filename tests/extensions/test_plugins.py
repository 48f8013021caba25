import json
import shutil
import site
import subprocess
import venv
from pathlib import Path

import numpy as np
import pytest

import illusionlab
from illusionlab import IllusionError, kit, testing

PLATE = "simultaneous-contrast"
OPTIMIZER = """
    class Mine(Optimizer):
        '''Always the same point.'''
        def __init__(self, problem, value: float = 0.3):
            self.size, self.value = problem.dimensions, value
        def ask(self, count): return {}
        def tell(self, trials): pass

    @hookimpl
    def {}(): return {{"{}": Mine}}
"""


def optimizer(
    points="np.full((count, self.size), self.value)", hook="register_optimizers", name="mine"
):
    return OPTIMIZER.format(points, hook, name)


def test_a_plugin_is_listed_with_its_package_and_takes_options(install, cli):
    install("my-plugin", optimizer())
    entry = {"name": "mine", "package": "my-plugin", "description": "Always the same point."}
    assert entry in json.loads(cli("list", "--json").stdout)["optimizers"]
    options = "--observer", "none", "--optimizer", "mine", "--optimizer-option", "value=0.75"
    cli("search", PLATE, *options, "--budget", 1, "--out", "run")
    assert illusionlab.load("run").trials[0].point == (0.75,) * 9


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import absent_library", "absent_library"),
        ("raise SystemExit(3)", "SystemExit"),
        (optimizer(hook="register_optimisers"), "unknown hook 'register_optimisers'"),
        (optimizer().replace("@hookimpl", ""), "registers nothing"),
        (optimizer().replace(": Mine}", ": 3}"), "not a factory"),
    ],
)
def test_a_broken_plugin_is_named_and_the_rest_works(install, cli, source, message):
    install("broken-plugin", source)
    install("good-plugin", optimizer(name="good"))
    listed = cli("list")
    assert "broken-plugin" in listed.stderr
    assert message in listed.stderr
    cli("search", PLATE, "--observer", "none", "--optimizer", "good", "--budget", 1)
    assert "broken-plugin" in cli("search", PLATE, "--optimizer", "mine", code=2).stderr


def test_a_name_registered_twice(install, cli):
    install("first", optimizer())
    install("second", optimizer())
    install("third", optimizer(name="random"))
    message = cli("search", PLATE, "--optimizer", "mine", code=2).stderr
    assert "(from first) is also registered by second" in message
    assert "(from illusionlab) is also registered by third" in cli("list").stderr
    trial = illusionlab.search(PLATE, observer="none", optimizer="random", budget=1).trials[0]
    assert len(set(trial.point)) == 9


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ("np.full((count, self.size), 1.5)", "gave a point out of range: 1.5"),
        ("np.full((count, self.size), np.nan)", "gave a point out of range: nan"),
        ("np.zeros(self.size)", r"gave points of shape \(9,\), not \(1, 9\)"),
        ("1 / 0", "failed: ZeroDivisionError"),
    ],
)
def test_a_broken_contract_names_the_plugin(install, points, message):
    install("my-plugin", optimizer(points))
    with pytest.raises(IllusionError, match=rf"optimizer 'mine' \(from my-plugin\) {message}"):
        illusionlab.search(PLATE, observer="none", optimizer="mine")


def test_a_reading_of_the_wrong_shape_names_the_plugin(watched):
    watched.FAULTS[1] = lambda: kit.Reading(np.zeros(3))
    with pytest.raises(IllusionError, match=r"\(from watched-observer\) gave a reading of shape"):
        illusionlab.search(PLATE, observer="watched")


def test_third_party_plugins_can_be_turned_off(install, monkeypatch):
    install("my-plugin", optimizer())
    monkeypatch.setenv("ILLUSIONLAB_NO_PLUGINS", "1")
    assert {entry["package"] for entry in illusionlab.list()["optimizers"]} == {"illusionlab"}


class Unseeded(kit.Optimizer):
    def __init__(self, problem):
        self.size = problem.dimensions

    def ask(self, count):
        return np.random.default_rng().random((count, self.size))

    def tell(self, trials):
        pass


class Relative(kit.Objective):
    def __init__(self, brief):
        pass

    def __call__(self, percepts):
        return percepts.seen[:, 0, 0] - percepts.seen[:, 0, 0].mean()


class InBytes(kit.Observer):
    def __init__(self, viewing):
        pass

    def observe(self, stimuli, steps):
        return [kit.Reading(stimulus.colors[1:]) for stimulus in stimuli]


@pytest.mark.parametrize(
    ("check", "subject", "message"),
    [
        (testing.check_optimizer, Unseeded, "same seed"),
        (testing.check_objective, Relative, "depends on the others"),
        (testing.check_observer, InBytes, "scale of 0 to 1"),
    ],
)
def test_contract_checks_catch_mistakes(check, subject, message):
    with pytest.raises(AssertionError, match=message):
        check(subject)


def test_the_example_installs_in_a_fresh_environment_and_searches(root):
    venv.create("env", with_pip=False)
    # It borrows this environment's libraries, but only it has the example.
    borrowed = f"import site; site.addsitedir({site.getsitepackages()[0]!r})"
    next(Path("env/lib").glob("*/site-packages")).joinpath("borrowed.pth").write_text(borrowed)
    shutil.copytree(root / "examples/illusionlab-example", "example")

    def python(*arguments):
        return subprocess.run(
            ["env/bin/python", *arguments], check=True, capture_output=True, text=True
        ).stdout

    python("-m", "pip", "install", "--no-deps", "./example")
    options = (
        "--optimizer optuna --objective lightness-only --observer gray-world --budget 14 --json"
    )
    result = json.loads(python("-m", "illusionlab", "search", "gray-bullseyes", *options.split()))
    assert result["found"]
    assert len(set(bytes.fromhex(result["palettes"][0]["colors"]["center"][1:]))) == 1
    python(
        "-c",
        "import illusionlab; from illusionlab.testing import *;"
        "check_plate('bullseyes'); check_plate('gray-bullseyes');"
        "check_objective('lightness-only'); check_optimizer('optuna');"
        "check_observer('gray-world');"
        "r = illusionlab.search('bullseyes', objective='lightness-only', observer='gray-world');"
        "assert r.best.value > 4",
    )
    assert "optuna" not in {entry["name"] for entry in illusionlab.list()["optimizers"]}


def test_annotations_that_only_a_type_checker_can_resolve(install, cli):
    source = optimizer().replace("problem, value: float", "problem: 'Absent', value: 'float'")
    install("my-plugin", source.replace("= 0.3", "= 0.3, other: 'Absent' = 1"))
    options = "--optimizer-option", "value=0.75", "--optimizer-option", "other=2"
    cli("search", PLATE, "--observer", "none", "--optimizer", "mine", *options, "--out", "run")
    assert illusionlab.load("run").trials[0].point == (0.75,) * 9


@pytest.mark.parametrize(
    ("source", "command", "code"),
    [
        (optimizer("1 / 0"), f"search {PLATE} --observer none --optimizer mine", 2),
        ("1 / 0", "list", 0),
        ("@hookimpl\ndef register_plates(): return {'bad': lambda: 1 / 0}", "gallery", 0),
        (
            """
            class Bad(Observer):
                def __init__(self, viewing): pass
                def observe(self, stimuli, steps): 1 / 0

            @hookimpl
            def register_observers(): return {"bad": Bad}
            """,
            f"search {PLATE} --observer bad",
            2,
        ),
    ],
)
def test_debug_shows_where_a_plugin_failed(install, cli, source, command, code):
    install("my-plugin", source)
    for words in ["--debug", *command.split()], [*command.split(), "--debug"]:
        assert 'my_plugin.py", line' in cli(*words, code=code).stderr
    assert "Traceback" not in cli(*command.split(), code=code).stderr
