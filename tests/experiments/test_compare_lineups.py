"""Labels, additions to a finished comparison, and all the plates in one."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from illusionlab.plugins.optimizers import Random

import illusionlab
from illusionlab import IllusionError
from illusionlab.experiments.comparison.overall import Overall

PLATE = "simultaneous-contrast"
QUICK = {"observer": "surround", "seeds": 2, "budget": 6}


def untimed(path):
    with Path(path).open(newline="") as file:
        return [
            {n: v for n, v in row.items() if "seconds" not in n} for row in csv.DictReader(file)
        ]


def tables(folder):
    return {path.name: untimed(path) for path in Path(folder).glob("*.csv")}


def test_one_optimizer_runs_at_two_settings_under_labels(cli):
    options = "--optimizers few=cma-es,cma-es --optimizer-option few.population=4 --out typed"
    cli("compare", PLATE, *options.split(), "--observer", "surround", "--seeds", 2, "--budget", 6)
    four = {"population": 4}
    rivals = {"cma-es": "cma-es", "few": "cma-es"}
    both = illusionlab.compare(PLATE, rivals, optimizer_options={"few": four}, out="out", **QUICK)
    alone = illusionlab.compare(PLATE, "cma-es", optimizer_options={"cma-es": four}, **QUICK)
    assert both.runs[PLATE]["few"] == alone.runs[PLATE]["cma-es"] != both.runs[PLATE]["cma-es"]
    assert tables("typed") == tables("out")
    assert "cma-es; population 4" in Path("out/index.html").read_text()
    again = illusionlab.compare(resume="typed", optimizers="few", optimizer_options={"few": four})
    assert again.runs == both.runs


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"{PLATE} --optimizers gp,gp", "give each its own label"),
        (f"{PLATE} --optimizers random=gp", "is the baseline"),
        (f"{PLATE} --optimizers =gp", "write LABEL=OPTIMIZER"),
        (f"{PLATE} --optimizers a=gp --optimizer-option gp.initial=3", "choose from: a, random"),
        (f"{PLATE} --optimizers a=gp --optimizer-option a.initail=3", "did you mean"),
        (f"{PLATE} {PLATE}", "the same name"),
        ("--all-plates --fix nothing=red", "no plate can be compared"),
        ("--resume out --optimizers a=gp", "it was random"),
        ("--resume out --optimizer-option a.size=3", "under a label of their own"),
        ("--resume out snake --optimizers b=nothing --seeds 3", "unknown optimizer"),
    ],
)
def test_a_mistake_changes_nothing(cli, words, message):
    if "--resume" in words:
        illusionlab.compare(PLATE, "a=random", out="out", **QUICK)
    before = {path: path.read_bytes() for path in Path().glob("out/*.json")}
    more = "--observer", "surround", "--out", "out"
    assert message in cli("compare", *words.split(), *more, code=2).stderr
    assert {path: path.read_bytes() for path in Path().glob("out/*.json")} == before


def test_additions_repeat_no_work_and_end_as_a_fresh_comparison(watched, write, monkeypatch):
    vivid = write("vivid.yaml", f"generator: {PLATE}\nname: vivid\ncolors: {{patch: blue}}")
    settings = QUICK | {"observer": "watched"}
    rivals = {"z": Random, "cma-es": "cma-es"}
    fresh = illusionlab.compare([PLATE, vivid], rivals, out="fresh", **settings)
    work = len(watched.LOG)
    illusionlab.compare(PLATE, {"z": Random}, out="out", **settings | {"seeds": 1})
    illusionlab.compare(resume="out", optimizers={"z": Random}, seeds=2)
    illusionlab.compare(resume="out", optimizers="cma-es")
    monkeypatch.chdir("out")
    grown = illusionlab.compare("../vivid.yaml", {"z": Random}, resume=".")
    monkeypatch.chdir("..")
    assert (grown.runs, grown.overall, grown.notes) == (fresh.runs, fresh.overall, fresh.notes)
    assert untimed("out/trials.csv") == untimed("fresh/trials.csv")
    assert len(watched.LOG) == 2 * work
    assert illusionlab.compare(resume="out").runs == fresh.runs
    assert len(watched.LOG) == 2 * work
    vivid.write_text(vivid.read_text().replace("blue", "red"))
    with pytest.raises(IllusionError, match="is not the run's"):
        illusionlab.compare(resume="out")


def test_a_comparison_of_the_first_release_can_be_added_to(root):
    shutil.copytree(root / "tests/data/format-1-model/comparison", "old")
    (journal,) = Path("old/runs").iterdir()
    before = journal.read_bytes()
    grown = illusionlab.compare("snake", "a=random", seeds=2, resume="old")
    assert {len(t) for own in grown.runs.values() for seeds in own.values() for t in seeds} == {2}
    assert journal.read_bytes() == before
    assert len([*Path("old/runs").iterdir()]) == 2 * 2 * 2
    assert illusionlab.compare(resume="old").runs == grown.runs


def test_targets_rise_from_a_typical_palette_toward_the_best():
    ((trial,),) = illusionlab.compare(PLATE, "random", observer="none", seeds=1, budget=1).runs[
        PLATE
    ]["random"]

    def run(*values):
        return [replace(trial, score=replace(trial.score, value=value)) for value in values]

    overall = Overall.of(
        {
            "wide": {"random": [run(-50, 0, 1)], "keen": [run(90.5, 3, 100)]},
            "short": {"random": [run(-3)], "keen": [run(-1)]},
            "flat": {"random": [run(0, 0, 0)], "keen": [run(0, 0, 0)]},
        }
    )
    assert [*overall.targets] == ["wide", "short"]
    assert overall.targets["wide"][::10] == pytest.approx([0, 90, 99])
    keen, random = overall.standings
    assert (keen.optimizer, keen.shares) == ("keen", pytest.approx([32 / 42, 32 / 42, 1]))
    assert (random.rank, random.shares) == (2, pytest.approx([1 / 42, 2 / 42, 2 / 42]))


def test_all_plates_passes_over_those_that_cannot_be_searched(cli, install):
    install(
        "from-file",
        """
        @hookimpl
        def register_plates(): return {"my-photo": lambda file: None}
        """,
    )
    options = "--optimizers random --seeds 1 --budget 2 --observer surround --out out"
    said = cli("compare", "--all-plates", *options.split()).stderr
    run = json.loads(Path("out/run.json").read_text())
    compared = [row["plate"] for row in untimed("out/summary.csv")]
    listed = [plate["name"] for plate in illusionlab.list()["plates"]]
    assert sorted([*compared, *run["passed_over"]]) == sorted(listed)
    assert {PLATE, "steady-logo", "two-look-like-one"} <= {*compared}
    for text in said, Path("out/index.html").read_text():
        assert "Passed over after-image" in text
        assert "Passed over my-photo" in text
    assert run["provenance"]["observer"] == "surround"


def test_every_table_says_who_saw_it_and_at_what_size():
    plates = [PLATE, "bezold"]
    illusionlab.compare(plates, "a=random", out="out", **QUICK | {"observer": "instant"})
    seen = json.loads(Path("out/run.json").read_text())["provenance"]
    assert seen["observer"] == "instant"
    assert seen["revision"]
    assert seen["version"]
    sizes = {name: str(illusionlab.load_plate(name).degrees) for name in plates}
    for name, rows in tables("out").items():
        assert rows or name == "failures.csv"
        for row in rows:
            assert {key: row[key] for key in seen} == seen | {
                "degrees": sizes.get(row.get("plate"), "")
            }


def test_it_says_what_value_is_and_where_no_illusion_was_found():
    plates = [PLATE, "steady-logo"]
    outcome = illusionlab.compare(plates, "random", out="out", **QUICK | {"observer": "none"})
    assert PLATE in outcome.not_found
    page = Path("out/index.html").read_text()
    assert f"{PLATE}: No illusion was found" in page
    assert "value is the drift" in page
    assert "value is minus the drift" in page
    assert untimed("out/summary.csv")[0]["found"] == "False"
    assert not illusionlab.compare(PLATE, "random", **QUICK).not_found


@pytest.mark.browser
def test_the_page_can_be_read_on_a_phone(visit):
    rivals = {
        "a label that goes on and on, <b>$and$</b> on": Random,
        "x" * 60: lambda problem: 1 / 0,
    }
    illusionlab.compare([PLATE, "snake"], rivals, out="out", **QUICK)
    page = visit("out/index.html", viewport={"width": 360, "height": 640})
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    boxes = [each.bounding_box() for each in page.locator("td[data-name]:visible, img").all()]
    assert all(box["x"] + box["width"] <= 360 for box in boxes)
    assert [each.bounding_box()["width"] for each in page.locator("img").all()] == [328] * 5


def test_a_spreadsheet_is_told_how_to_read_a_label_with_accents():
    illusionlab.compare("snake", "été=random", observer="none", seeds=1, budget=2, out="out")
    assert Path("out/summary.csv").read_bytes().startswith(b"\xef\xbb\xbfplate,")


def test_an_added_plate_that_lacks_an_option_is_told_where_that_came_from():
    illusionlab.compare("munker-white", "random", plate_options={"stripe": 2}, out="out", **QUICK)
    with pytest.raises(IllusionError, match=r"this comparison gets --with stripe=2$"):
        illusionlab.compare("snake", resume="out")
