"""A study's controls, and what becomes of its files. The answers come from a formula."""

import csv
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from illusionlab.plugins.observers import Surround
from scipy import stats

import illusionlab
from illusionlab import IllusionError, kit
from illusionlab.api import exhibits
from illusionlab.api.request import Request
from illusionlab.color import delta_e, from_lab, to_bytes, to_hex
from illusionlab.experiments.people.controls import Shown, controls_for, labs
from illusionlab.experiments.people.datasets import Display, Matches
from illusionlab.experiments.people.forms import read_all
from illusionlab.exports.tables import csv_text

PLATE = "simultaneous-contrast"
RULE = {"observer": "surround"}


def design_of(page):
    return json.loads(re.search(r'id="study">(.*?)</script>', page.read_text())[1])


def design(plate=PLATE, out="study.html", **settings):
    result = illusionlab.search(plate, **RULE | {"budget": 24} | settings)
    return design_of(illusionlab.study(result, out, palettes=3))


def answers(study, person, share=0.2, noise=0.5, degrees=16):
    """The rows of one who subtracts a share of the surround, as the page saves them."""
    random, rows = np.random.default_rng(list(person.encode())), []
    for trial, item in enumerate(study["items"] * 2, start=1):
        test, ground, gray = labs([item["row"][name] for name in ("test", "surround", "gray")])
        match = to_bytes(from_lab(test - share * (ground - gray) + random.normal(0, noise, 3)))
        rows.append(
            {"person": person, "plate": study["plate"], "trial": trial, **item["row"]}
            | {"match": to_hex(match), "degrees": degrees, "meant_degrees": study["degrees"]}
            | {"study": study["id"], "sitting": person + study["id"], "save": 99, "format": 1}
            | {"plate_data": study["plates"][item["row"]["plate_id"]]}
        )
    return rows


def saved(rows, name="all.csv"):
    Path(name).write_text(csv_text(rows), newline="")
    return Path(name)


def group(study, **how):
    return [row for person in "ABC" for row in answers(study, person, **how)]


def result_of(rows):
    (result,) = illusionlab.validate(saved(rows), **RULE).studies
    return result


@pytest.mark.parametrize("name", sorted(path.stem for path in exhibits.FOUND.glob("*.json")))
def test_a_control_shows_the_finds_targets_with_next_to_no_illusion(name):
    plate = illusionlab.load_plate(name)
    find = exhibits.shipped(plate).cards[0].score
    observer = Request.of({"observer": "instant"}, ["observer"]).observer()()
    (control,) = controls_for(plate, [find], observer)
    assert control.illusion < max(1, Shown(plate, find).illusion / 5)
    for own, bare in zip(plate.geometries, control.plate.geometries, strict=True):
        assert (own.raster.labels == bare.raster.labels).all()
    drawn = [find.targets[target].shown for target in plate.judged]
    assert [control.score.targets[target].shown for target in plate.judged] == drawn
    ground = control.score.colors["ground"]
    for stimulus in control.plate.stimuli(control.plate.palette(control.score.colors)):
        pixels, masks = stimulus.draw()
        assert [*map(to_hex, np.unique(pixels[~masks.any(axis=0)], axis=0))] == [ground]
    assert delta_e(labs(drawn), labs([ground])).min() >= 12


def test_the_test_is_a_paired_one_over_people_however_much_each_answered():
    study = design()
    shares = {"A": 0.1, "B": 0.2, "C": 0.25, "D": 0.15}
    rows = [row for person, share in shares.items() for row in answers(study, person, share)]
    # A control without its find is of no use.
    rows = [row for row in rows if (row["person"], row["pair"], row["kind"]) != ("A", 1, "found")]
    result = result_of(rows)
    assert [person.count for person in result.people] == [2, 3, 3, 3]

    def seen(person, kind, pair):
        own = [r for r in rows if (r["person"], r["kind"], r["pair"]) == (person, kind, pair)]
        sides = ([r["match"] for r in own if r["target"] == side] for side in ("left", "right"))
        return delta_e(*(labs(side).mean(axis=0) for side in sides), "din99")

    found, control = (
        [np.mean([seen(p, kind, n) for n in (1, 2, 3) if (p, n) != ("A", 1)]) for p in shares]
        for kind in ("found", "control")
    )
    test, gap = stats.ttest_rel(found, control), result.pooled.difference
    assert [person.found.value for person in result.people] == pytest.approx(found)
    assert (gap.low, gap.high) == pytest.approx(tuple(test.confidence_interval()))
    assert result.pooled.p == pytest.approx(test.pvalue)
    own = result.people[1].difference
    assert own.low < own.value < own.high


def test_people_who_see_no_illusion_give_no_yes_and_one_person_gives_no_test():
    study = design()
    assert result_of(group(study, share=0, noise=2)).answer.startswith("It is not shown")
    alone = result_of(answers(study, "A"))
    assert (alone.pooled.p, alone.pooled.difference.low) == (None, None)
    assert alone.people[0].difference.low > 0 and "two or more" in alone.answer


@pytest.mark.parametrize(
    ("plate", "settings", "answer"),
    [
        ("two-look-like-one", {"budget": 100}, "Yes, targets look more alike"),
        (PLATE, {"objective": "minimize-drift"}, "The color changes by at most"),
        (PLATE, {"plate_options": {"grounds": 3}}, "Yes, targets look more unlike"),
    ],
)
def test_each_kind_of_goal_has_its_answer(plate, settings, answer):
    assert result_of(group(design(plate, **settings))).answer.startswith(answer)


def test_any_rows_may_be_deleted_or_sorted():
    rows = group(design("koffka-ring"))
    whole = result_of(rows)
    assert result_of(rows[::-1]).pooled.p == pytest.approx(whole.pooled.p)
    assert result_of(rows[3:]).people[1:] == whole.people[1:]
    report = illusionlab.validate(saved([r for r in rows if r["kind"] == "found"]), **RULE)
    assert (report.rows[0].count, report.studies) == (36, ())
    assert "leaves out A, B, C" in report.notes[-1]


def test_variants_of_a_plate_are_studies_apart_each_seen_on_its_own_geometry():
    small, large = (design(plate_options={"patch_size": size}) for size in (0.125, 0.75))
    mixed = sorted(group(small) + group(large), key=lambda row: row["trial"])
    both = illusionlab.validate(saved(mixed), observer="center-surround")
    assert [study.name for study in both.studies] == [
        f"{PLATE} ({s['id']})" for s in (small, large)
    ]
    for study, effect in zip((small, large), both.studies, strict=True):
        own = [row for row in mixed if row["study"] == study["id"]]
        alone = illusionlab.validate(saved(own), observer="center-surround")
        assert alone.studies[0].pooled == effect.pooled
        assert (
            alone.rows[0].predicted == next(r for r in both.rows if r.data == effect.name).predicted
        )


def test_two_variants_in_a_table_made_by_hand(shared):
    def predicted(name):
        path = shared / "faults/files" / name
        return illusionlab.validate(path, observer="center-surround").rows[0].predicted

    assert predicted("small.csv") != predicted("large.csv")
    assert predicted("both.csv") == predicted("small.csv") + predicted("large.csv")


def test_the_observer_is_asked_at_the_size_that_each_person_saw():
    study = design()
    path = saved(answers(study, "A", degrees=16) + answers(study, "B", degrees=6))
    assert {stimulus.degrees for stimulus in read_all(path, Display())[0][0].stimuli} == {8, 3}
    report = illusionlab.validate(path, **RULE)
    assert report.to_json()["degrees"] == {PLATE: (6, 16)}
    assert "B (6 degrees for 16)" in report.notes[-1] and "A (" not in report.notes[-1]


@pytest.mark.parametrize("others", ["A", "ABC"])
def test_a_noisy_person_is_named_and_does_not_stop_calibrate(others):
    study = design()
    files = [saved(answers(study, person, 1 / 3), f"{person}.csv") for person in others]
    clean = illusionlab.calibrate(files, "clean.json", **RULE)
    assert len(clean.notes) == 1
    files.append(saved(answers(study, "Z", -0.3, noise=15), "Z.csv"))
    report = illusionlab.calibrate(files, "c.json", **RULE)
    assert report.settings["calibrated"] == clean.settings["calibrated"]
    assert report.notes[0].startswith("Z is noisy") and "24 matches" in report.notes[1]
    provenance = json.loads(Path("c.json").read_text())["provenance"]
    assert (provenance["observer"], provenance["degrees"]) == ("surround", 16)
    (result,) = illusionlab.validate(files, plot="a.svg", **RULE).studies
    assert result.noisy == ("Z",)
    assert (result.pooled.count, result.without_noisy.count) == (len(others) + 1, len(others))


def test_one_who_is_steadily_far_from_everyone_else_is_named_too():
    study = design()
    assert result_of(group(study) + answers(study, "Z", share=-0.6)).noisy == ("Z",)
    assert result_of(group(study) + answers(study, "Z", share=0)).noisy == ()
    assert result_of(group(study, share=0.4) + answers(study, "Z", share=0)).noisy == ()


def test_a_plate_too_large_for_a_cell_is_taken_from_the_page():
    rows = [row | {"plate_data": ""} for row in group(design(out="run/study.html"))]
    without = illusionlab.validate(saved(rows), **RULE)
    assert not without.rows and "give the study's page" in without.notes[0]
    with pytest.raises(IllusionError, match="give the study's page"):
        illusionlab.calibrate("all.csv", "c.json", **RULE)
    given = illusionlab.validate(["all.csv", "run/study.html"], **RULE)
    assert given.rows[0].count == 72 and given.studies == without.studies
    shutil.copy("run/study.html", ".")
    assert illusionlab.validate("all.csv", **RULE).rows == given.rows


def test_a_run_whose_observer_is_gone_gets_estimated_controls(caplog):
    result = illusionlab.search(PLATE, observer=Surround(kit.Viewing()), budget=4)
    rows = [item["row"] for item in design_of(illusionlab.study(result))["items"]]
    assert "an estimate" in caplog.text
    assert {abs(row["predicted"]) < 1 for row in rows if row["kind"] == "control"} == {True}


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 2}, "upgrade"), ({"goal": "difer"}, "mean 'differ'")]
)
def test_a_row_that_cannot_be_understood_is_named(change, message):
    with pytest.raises(IllusionError, match=f"all.csv:2: .*{message}"):
        result_of([row | change for row in answers(design(), "A")])


@pytest.fixture
def released(root):
    """Saved by the page of 0.1.0, as a script answered it."""
    return Path(shutil.copytree(root / "tests/data/format-1/study", "old"))


def test_the_first_releases_files_read_in_a_folder_or_joined_with_new_ones(released):
    report = illusionlab.validate(released, **RULE)
    assert [row.count for row in report.rows if row.observer == "surround"] == [40, 40]
    assert [study.pooled.found.value for study in report.studies] == pytest.approx(
        [14.3, 14], abs=0.1
    )
    assert report.notes[0].startswith("5 rows") and "weakest trials" in report.notes[1]
    files = [*sorted(released.iterdir()), saved(group(design()))]
    Path("joined.csv").write_bytes(b"".join(path.read_bytes() for path in files))
    *old, new = illusionlab.validate("joined.csv", **RULE).studies
    assert [study.pooled for study in old] == [study.pooled for study in report.studies]
    assert new.pooled.count == 3


def test_the_first_releases_files_with_no_code_and_without_their_first_row(released):
    for name, place in {"a-midway": "a/early", "a": "a/matches", "b": "b/matches"}.items():
        (path := Path(f"people/{place}.csv")).parent.mkdir(parents=True, exist_ok=True)
        text = (released / f"reversed-grounds-{name}.csv").read_bytes()
        # As R saves them again.
        path.write_bytes(re.sub(rb"script-.", b"", text).replace(b',"",', b",NA,"))
    report = illusionlab.validate("people", **RULE)
    assert [person.who for person in report.studies[0].people] == ["a/matches.csv", "b/matches.csv"]
    # The two scripts gave one equal answer in equal time, which passes for a copy.
    assert report.rows[0].count == 39
    rows = list(csv.DictReader((released / "reversed-grounds-b.csv").open(encoding="utf-8-sig")))
    datasets, notes = read_all(saved(rows[1:]), Display())
    assert not any(isinstance(dataset, Matches) for dataset in datasets)
    assert "keep the row that has" in notes[0]
    assert result_of(rows[1:]).pooled.difference.value > 8


def test_a_row_of_totals_is_passed_over():
    rows = group(design())
    totals = {name: sum(row[name] for row in rows) for name in ("trial", "save", "format")}
    report = illusionlab.validate(saved([*rows, {"person": "Total", **totals}]), **RULE)
    assert report.notes == (f"Passed over all.csv:{len(rows) + 2}, with no colors.",)
    assert report.studies == (result_of(rows),)


def test_a_logo_with_a_color_for_each_theme_is_steady_if_they_look_alike():
    rows = group(design("steady-logo"), noise=0)
    finds = [row for row in rows if row["kind"] != "control"]
    for row in finds:
        row["match"] = next(first["test"] for first in finds if first["pair"] == row["pair"])
    result = result_of(rows)
    assert result.drawn > 2
    assert result.answer.startswith("Yes, targets look more alike")
    assert result.answer.endswith(f"drawn {result.drawn:.1f} apart, and look 0.0 apart.")


def test_nobody_in_a_folder_is_left_out_in_silence():
    study = design()
    Path("answers").mkdir()
    saved(answers(study, "A"), "answers/A.csv"), saved(answers(study, "B"), "answers/B.csv.txt")
    Path("answers/C.xlsx").write_bytes(b"PK\x03\x04")
    report = illusionlab.validate("answers", **RULE)
    assert [person.who for person in report.studies[0].people] == ["A", "B"]
    assert "C.xlsx, which is a workbook" in report.notes[0]
    with pytest.raises(IllusionError, match="saved as CSV"):
        illusionlab.validate("answers/C.xlsx", **RULE)
