import json
import subprocess
import sys
from pathlib import Path

import pytest

import illusionlab
from illusionlab.cli import main
from illusionlab.optimization.settings import Settings

PLATE = "simultaneous-contrast"
COLORS = "patch=gray left=navy right=gold"


@pytest.mark.parametrize(
    ("command", "absent"),
    [
        ("--help", {"torch", "numpy"}),
        ("list", {"torch", "colour", "matplotlib"}),
        (f"render {PLATE} {COLORS} --out a.png", {"torch", "colour", "matplotlib"}),
        ("render snake --out a.pdf", {"torch", "colour"}),
        ("gallery", {"torch", "colour"}),
        (
            f"search {PLATE} --observer instant --budget 2",
            {"torch", "diffusers", "huggingface_hub"},
        ),
    ],
)
def test_light_commands_do_not_import_heavy_libraries(command, absent):
    arguments = [sys.executable, "-X", "importtime", "-m", "illusionlab", *command.split()]
    log = subprocess.run(arguments, check=True, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & absent


def test_importing_colour_leaves_numpys_printing_alone():
    script = (
        "import numpy as np; from illusionlab.color import delta_e; before = np.get_printoptions();"
        "delta_e(np.ones(3), np.ones(3)); print(np.get_printoptions() == before)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("search simultanous-contrast", "did you mean 'simultaneous-contrast'"),
        ("search", "name a plate"),
        ("search absent.yaml", "cannot read absent.yaml"),
        ("search --resume absent", "holds no run"),
        (f"search {PLATE} --optimizer cmaes", "did you mean 'cma-es'"),
        (f"search {PLATE} --objective steady", "unknown objective 'steady'"),
        (f"search {PLATE} --observer eye", "unknown observer 'eye'"),
        (f"search {PLATE} --objective match --observer none", "match needs targets of two colors"),
        ("search two-look-like-one --metric latent-l2", "match needs a color difference"),
        (f"search {PLATE} --budget 0", "budget must be from 1"),
        (f"search {PLATE} --seed -1", "seed must be from 0"),
        (f"search {PLATE} --steps 400", "steps must be from 1 to 299"),
        (f"search {PLATE} --gain nan", "gain must be above 0"),
        (f"search {PLATE} --fix patch", "expected SLOT=COLOR"),
        (f"search {PLATE} --fix pach=red", "did you mean 'patch'"),
        (f"search {PLATE} --fix patch=red --fix left=red", "the bounds are impossible"),
        (f"search {PLATE} --fix patch=red --fix left=tan --fix right=blue", "every color is fixed"),
        ("search checker-shadow --fix dark=red", "derived from other slots"),
        (f"search {PLATE} --device cuda:99", "device 'cuda:99' is not available"),
        (f"search {PLATE} --model ./absent", "neither a folder nor a hub id"),
        (f"search {PLATE} --observer surround --observer-option shar=1", "did you mean 'share'"),
        (f"score {PLATE} patch=gray left=navy", "needs a color for right"),
        (f"score {PLATE} {COLORS} left=red", "'left' is given twice"),
        (f"score {PLATE} patch=grya left=navy right=red", "patch: 'grya' is not a color"),
        (f"score {PLATE} {COLORS} --observer none --plot a.png", "has no timesteps"),
        ("score checker-shadow light=white shadow=gray dark=red", "which make it #808080"),
        (f"render {PLATE} {COLORS} --out a.jpg", "cannot tell the format"),
        (f"render {PLATE} {COLORS} --out a.png --width 99999", "past the limit"),
        (f"render {PLATE} {COLORS} --out a.png --view scene", "has no scene"),
        (f"render {PLATE} {COLORS} --out /dev/null/a.png", "cannot write"),
        ("explain lit-cubes", "=tan, and leave"),
        (f"explain {PLATE} {COLORS}", "every slot has a color"),
        ("search photos/cat.JPG", "is a picture, not a plate"),
        ("gallery snake --different 1", "is for a worksheet"),
        (f"compare {PLATE} --workers 2 --scheduler x", "not both"),
    ],
)
def test_a_mistake_exits_2_with_its_cause_and_leaves_nothing_behind(cli, command, message):
    result = cli(*command.split(), code=2)
    assert message in result.stderr
    assert (result.stdout, list(Path().iterdir())) == ("", [])


def test_score_prints_the_documented_object(cli):
    score = json.loads(
        cli("score", PLATE, *COLORS.split(), "--observer", "surround", "--json").stdout
    )
    assert score["colors"] == {"patch": "#808080", "left": "#000080", "right": "#ffd700"}
    assert score["drift"] > 0 < score["ciede2000"]
    assert {"shown", "raw_rgb", "seen_lab"} <= score["targets"]["left"].keys()


def test_every_command_has_a_python_twin():
    assert all(callable(getattr(illusionlab, name)) for name in main.commands)


def test_search_has_an_option_for_every_setting_and_states_its_default():
    options = {option.name: option for option in main.commands["search"].params}
    for name, default in Settings().keywords().items():
        assert name in options
        if isinstance(default, str | int | float) and default:
            assert f"[{str(default).removesuffix('.0')}]" in options[name].help
