"""A run whose files were damaged or edited opens as it is, or gets a clear error."""

import json
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import illusionlab
from illusionlab import IllusionError

WRONG = [None, "x", -1, [], {}, [["x"]], 1e400]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def damage(path, luck):
    lines = path.read_text().splitlines() if path.suffix == ".jsonl" else [path.read_text()]
    data = json.loads(lines[0])
    holder, key = luck.choice([*places(data)])
    if luck.random() < 0.3:
        del holder[key]
    else:
        holder[key] = luck.choice(WRONG)
    path.write_text("\n".join([json.dumps(data), *lines[1:], ""]))


def refusals(name, uses, tries):
    luck, refused = random.Random(0), 0
    for _ in range(tries):
        shutil.rmtree("run", ignore_errors=True)
        damage(shutil.copytree("whole", Path("run")) / name, luck)
        for use in uses:
            with suppress(IllusionError):
                refused += 1
                use()
                refused -= 1
    return refused


@pytest.mark.parametrize("name", ["run.json", "result.json", "trials.jsonl", "finalists.jsonl"])
def test_a_search(name):
    settings = {"observer": "instant", "optimizer": "random", "budget": 2, "finalists": 1}
    illusionlab.search("simultaneous-contrast", fix={"left": "tan"}, out="whole", **settings)
    uses = [
        lambda: illusionlab.render("run", out="a.html", force=True),
        lambda: illusionlab.search(resume="run", budget=3),
    ]
    assert refusals(name, uses, 30) > 15


def test_a_comparison():
    illusionlab.compare("snake", "random", observer="none", seeds=1, budget=1, out="whole")
    assert refusals("run.json", [lambda: illusionlab.compare(resume="run")], 30) > 15


def test_a_saved_shape_of_infinite_size_is_damage():
    illusionlab.search("simultaneous-contrast", observer="none", budget=1, out="run")
    run = json.loads((path := Path("run/run.json")).read_text())
    run["plate"]["panels"][0]["shapes"][0]["figure"]["width"] = 1e400
    path.write_text(json.dumps(run))
    with pytest.raises(IllusionError, match=r"run\.json"):
        illusionlab.load("run")
