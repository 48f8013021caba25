import json
from importlib.metadata import version
from pathlib import Path

import pytest
from PIL import Image

import illusionlab
from illusionlab.observers.provenance import Provenance


def test_each_score_of_a_drift_map_says_who_saw_it():
    found = illusionlab.explain("simultaneous-contrast", {"patch": "tan"}, observer="surround")
    assert found.scores[0][0].provenance == Provenance(observer="surround", degrees=16)


def test_no_folder_is_recorded():
    record = {"model": "/home/ada/models/cifar", "revision": "ab12"}
    record |= {"observer": "distilled:/home/ada/snake.npz", "degrees": 4.0}
    assert Provenance.in_settings(record).to_json() == {
        "observer": "distilled:snake.npz",
        "model": "cifar",
        "revision": "ab12",
        "degrees": 4.0,
        "version": version("illusionlab"),
    }


@pytest.mark.parametrize(
    ("words", "file"),
    [
        ("search snake --optimizer random --budget 4 --out run --json", None),
        ("search snake --optimizer random --budget 4 --out run", "run/run.json"),
        ("correct tan --on black --as-on white --json", None),
        ("audit set/a.png --json", None),
        ("audit set --json", None),
        ("perceive set/a.png --out seen.png", "seen.png"),
    ],
)
def test_each_command_says_who_saw_it(words, file, cli):
    Path("set").mkdir()
    Image.new("RGB", (32, 16), "tan").save("set/a.png")
    text = cli(*words.split(), "--observer", "instant", "--degrees", 5).stdout
    if file == "seen.png":
        with Image.open(file) as picture:
            text = picture.info["illusionlab"]
    elif file:
        text = Path(file).read_text()
    said = json.loads(text)["provenance"]
    assert len(said.pop("revision")) == 40
    model, own = "google/ddpm-cifar10-32", version("illusionlab")
    assert said == {"observer": "instant", "model": model, "degrees": 5, "version": own}


def test_a_search_records_its_size_even_if_its_observer_is_blind_to_that(cli):
    cli("search", "munker-white", "--observer", "surround", "--budget", 3, "--out", "run")
    cli("render", "run", "--masks", "--out", "a.png")
    for name in "run/result.json", "run/run.json", "a-record.json":
        assert json.loads(Path(name).read_text())["provenance"]["degrees"] == 6
