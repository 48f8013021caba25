"""`validate` and `calibrate`. The answers made here come from a formula, not from people."""

import csv
import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import illusionlab
from illusionlab import IllusionError
from illusionlab.color import from_lab, from_lch, to_bytes, to_hex, to_lab
from illusionlab.experiments.people import predict
from illusionlab.experiments.people.datasets import Display
from illusionlab.experiments.people.forms import read_all
from illusionlab.observers.eye import Eye
from illusionlab.observers.protocol import Observer, Profile, Reading
from illusionlab.stimuli import snapshot

PLATE = "simultaneous-contrast"
GRAY = np.array([60.0, 0, 0])


def hexed(lab):
    return to_hex(to_bytes(from_lab(lab)))


@pytest.fixture
def matches(write):
    """By an observer that subtracts a third of the surround: `surround` at a gain of 2."""
    tests, surrounds = to_lab(np.random.default_rng(0).uniform(0.35, 0.65, (2, 24, 3)))
    rows = [[t, s, GRAY, t - (s - GRAY) / 3] for t, s in zip(tests, surrounds, strict=True)]
    return write(
        "matches.csv",
        "test,surround,grey,match\n" + "".join(",".join(map(hexed, r)) + "\n" for r in rows),
    )


@pytest.fixture
def hues(write):
    """By one that subtracts a fifth, as `surround` does."""
    lines = ["test_hue_deg,shift_deg,test,surround,gray"]
    for hue in range(0, 360, 30):
        for ground in 0, 120, 240:
            test, surround = from_lch(np.array([[60.0, 25, hue], [60, 25, ground]]))
            _, a, b = test - 0.2 * surround
            shift = (np.degrees(np.arctan2(b, a)) - hue + 180) % 360 - 180
            lines.append(f"{hue},{shift:.2f},{hexed(test)},{hexed(surround)},{hexed(GRAY)}")
    return write("hues.csv", "\n".join(lines))


class EyeAlone(Observer):
    """Goes by visual angle, with no model."""

    def __init__(self, **numbers):
        self.profile = Profile(Eye(**numbers), detailed=True)

    def observe(self, stimuli, steps):
        return [Reading(stimulus.shown() / 255) for stimulus in stimuli]


def save_pair(name, left, right, target=(128, 128, 128)):
    """Two patches on two grounds, 102 pixels wide, and the mask."""
    pixels, mask = np.empty((40, 102, 3), np.uint8), np.zeros((40, 102), np.uint8)
    pixels[:, :51], pixels[:, 51:] = left, right
    mask[16:24, 22:30], mask[16:24, 72:80] = 60, 120
    pixels[mask > 0] = target
    Image.fromarray(pixels).save(f"{name}.png")
    Image.fromarray(mask).save(f"{name}_mask.png")


def widths(path, **display):
    return [stimulus.degrees for stimulus in read_all(path, Display(**display))[0][0].stimuli]


@pytest.fixture
def ratings(write):
    for name, grounds in {"a": (0, 255), "b": (200, 60), "c": (100, 150), "d": (90, 170)}.items():
        save_pair(name, *grounds)
    return write(
        "any name.csv",
        """
        image,mask,degrees,rating,clear,strength,flodog
        a.png,a_mask.png,10,-2,TRUE,9,0.001
        b.png,b_mask.png,20,1,true,5,0.004
        c.png,c_mask.png,,-0.1,false,,0.003
        d.png,d_mask.png,12,-0.5,yes,2,0.002
        """,
    )


def rows_of(report):
    return {row.observer: row for row in report.rows}


def test_hue_matches_are_predicted_with_intervals_beside_the_simple_observers(hues, cli):
    rows = rows_of(illusionlab.validate(hues, observer="surround", plot="plot.png"))
    assert list(rows) == ["surround", "surround, each surround left out", "center-surround", "none"]
    ours, none = rows["surround"], rows["none"]
    assert ours.correlation.low < ours.correlation.value < ours.correlation.high
    assert ours.correlation.value > 0.99 and ours.rms.value < 0.6
    assert (none.correlation.value, none.right) == (None, 0)
    assert none.rms.value == pytest.approx(np.sqrt(np.mean(np.square(none.measured))), abs=0.05)
    assert Image.open("plot.png").width > 900
    printed = json.loads(cli("validate", hues, "--observer", "surround", "--json").stdout)
    assert printed["results"][0]["rms"]["value"] == ours.rms.value


def test_semicolons_and_decimal_commas(hues):
    expected = illusionlab.validate(hues, observer="surround").rows
    hues.write_text(hues.read_text().replace(",", ";").replace(".", ","))
    assert illusionlab.validate(hues, observer="surround").rows == expected


def test_calibrate_recovers_a_gain_that_every_command_then_takes(matches, cli):
    rows = rows_of(illusionlab.calibrate(matches, "c.json", observer="surround"))
    assert json.loads(Path("c.json").read_text())["calibration"]["gain"] == pytest.approx(
        2, abs=0.05
    )
    assert (
        rows["surround, each surround left out"].rms.value
        < 0.6
        < rows["surround, before"].rms.value
    )
    shared = {"observer": "surround", "calibration": "c.json"}
    assert illusionlab.validate(matches, **shared).rows[0].rms == rows["surround, fitted"].rms
    colors = {"patch": "gray", "left": "black", "right": "white"}
    assert (
        illusionlab.score(PLATE, colors, **shared).drift
        > 1.9 * illusionlab.score(PLATE, colors, observer="surround").drift
    )
    assert illusionlab.search(PLATE, budget=2, **shared).settings["calibrated"]["gain"] > 1.9
    message = cli("search", PLATE, "--observer", "none", "--calibration", "c.json", code=2).stderr
    assert "fitted for observer 'surround', not 'none'" in message
    assert "exists" in cli("calibrate", matches, "--out", "c.json", code=2).stderr


def test_choices_on_images(write):
    for name, grounds in (
        ("a", ("black", "white")),
        ("b", ("white", "black")),
        ("c", ("silver", "#555555")),
    ):
        colors = dict(zip(("patch", "left", "right"), ("gray", *grounds), strict=True))
        illusionlab.render(PLATE, colors, f"{name}.png", height=32, masks=True)
    table = write(
        "choices.csv",
        "image,mask,proportion\na.png,a-mask.png,5%\nb.png,b-mask.png,0.9\nc.png,c-mask.png,0.3\n",
    )
    ours = illusionlab.validate(table, observer="surround").rows[0]
    assert (ours.right, ours.directed, ours.measured) == (2, 3, [0.05, 0.9, 0.3])
    with pytest.raises(IllusionError, match="only choices"):
        illusionlab.calibrate(table, "c.json", observer="surround")


def test_ratings_are_ranked_beside_their_peers(ratings):
    report = illusionlab.validate(ratings, observer=EyeAlone(), plot="plot.png")
    rows = {(row.unit, row.observer): row for row in report.rows}
    ours, peer = rows["rating", "EyeAlone"], rows["rating", "flodog"]
    assert (ours.right, ours.directed, ours.correlation.value) == (3, 3, pytest.approx(1))
    assert (peer.right, peer.correlation.value) == (1, pytest.approx(1))
    strengths = rows["strength", "EyeAlone"]
    assert strengths.measured == [9, 5, 2] and min(strengths.predicted) > 0
    assert "taken to be 16 degrees" in report.notes[0]


def test_a_rows_degrees_come_before_the_option(ratings):
    assert widths(ratings, degrees=5) == [10, 20, 5, 12]


def test_hues_are_on_the_experiments_field_only_for_an_observer_that_goes_by_angle(hues):
    sizes = widths(hues), widths(hues, detailed=False), widths(hues, degrees=3)
    assert [set(each) for each in sizes] == [{11}, {8}, {3}]


def test_each_hue_is_matched_at_its_own_size(hues):
    def predicted(*sizes):
        header, *lines = original
        rows = [f"{line},{size}" for size in sizes for line in lines]
        hues.write_text("\n".join([f"{header},degrees", *rows]))
        return illusionlab.validate(hues, observer=EyeAlone()).rows[0].predicted

    original = hues.read_text().splitlines()
    small, large = predicted(1), predicted(30)
    assert small != pytest.approx(large, abs=0.1)
    assert predicted(1, 30) == pytest.approx(small + large)


def test_grids_have_one_row_by_angle_and_one_for_each_cell_by_pixels(write):
    figure = {
        "luminance": [[9, 4, 9, 1, 4, 1]],
        "targets": [[0, 1, 0, 0, 2, 0]],
        "expected_lighter_target": 2,
        "proportion_expected": 0.9,
    }
    path = write("grids.json", json.dumps([figure]))
    assert widths(path) == [3]
    displays = Display(), Display(detailed=False), Display(cells=[2, 5])
    assert [len(read_all(path, display)[0]) for display in displays] == [1, 3, 2]
    assert illusionlab.validate(path, observer=EyeAlone()).rows[0].directions == "1/1"


def test_bars_are_found_beside_their_table_and_judged_where_people_saw_an_effect(write):
    save_pair("width0.5", 255, 0), save_pair("width1", 0, 255)
    header = "bar_width_deg;black_minus_white_mean;black_minus_white_sem"
    path = write("b.csv", f"{header}\n0,5;-0,05;0,01\n1,0;0,01;0,01")
    assert widths(path) == [2, 2]
    row = illusionlab.validate(path, observer="surround").rows[0]
    assert (row.right, row.directed) == (1, 1)
    assert row.measured == pytest.approx([-5.1, 1.0], abs=0.1)
    assert row.predicted[0] < 0 < row.predicted[1]


def test_a_shrinking_ring_takes_on_its_neighbors_color(write):
    save_pair("set1", (150, 130, 40), 128), save_pair("set2", (90, 120, 220), 128)
    rows = "1,mobile,9\n1,cinema,1\n2,cinema,0\n2,mobile,-5"
    path = write("r.csv", f"color_set,size,b_mean\n{rows}")
    assert widths(path) == [2, 1, 2, 1]
    row = illusionlab.validate(path, observer=EyeAlone()).rows[0]
    assert (row.measured, row.right) == ([8, -5], 2)


def test_calibrate_recovers_an_eyes_gain_and_knee(matches):
    data = read_all(matches, Display())[0][0]
    person = predict.ColorMatcher(data, lambda stimuli: EyeAlone().observe(stimuli, 1))
    answers = to_lab(data.test / 255) + person.predict(Eye(gain=0.6, knee=7), np.arange(24))
    header, *lines = matches.read_text().splitlines()
    rows = [line[:-7] + hexed(answer) for line, answer in zip(lines, answers, strict=True)]
    matches.write_text("\n".join([header, *rows]))
    fitted = illusionlab.calibrate(matches, "c.json", observer=EyeAlone()).settings["calibrated"]
    assert (fitted["gain"], fitted["knee"]) == pytest.approx((0.6, 7), rel=0.1)
    named = illusionlab.calibrate(matches, "d.json", observer=EyeAlone(), fit=["sideways", "fade"])
    assert named.settings["calibrated"]["gain"] == 1 and named.settings["calibrated"]["fade"] != 20


def test_a_match_near_its_gray_settles(write):
    path = write("m.csv", "test,surround,gray,match\n#777777,#7c7575,#777777,#777777")
    data, eye = read_all(path, Display())[0][0], Eye(gain=1.5)

    def read(stimuli):
        return EyeAlone().observe(stimuli, 1)

    setting = to_lab(data.test / 255) + predict.ColorMatcher(data, read).predict(eye, np.arange(1))
    settled = predict.ColorMatcher(replace(data, measured=from_lab(setting)), read)
    assert np.abs(settled.errors(eye, np.arange(1))).max() < 1.5


@pytest.mark.parametrize("people", ["aaaa", "aabb"])
def test_two_variants_of_a_plate_under_one_name_are_each_judged_on_their_own(people):
    plate = illusionlab.load_plate(PLATE)
    rows = [
        {"person": "", "plate": PLATE, "target": "left", "test": "tan", "surround": "navy"}
        | {"gray": "gray", "match": "wheat", "palette": "tan navy gold", "plate_data": packed}
        for degrees in (2, 40)
        for packed in (snapshot.pack(plate.at(degrees)), "")
    ]
    rows = [row | {"person": person} for row, person in zip(rows, people, strict=True)]
    # A table of several people may be sorted in any way.
    order = [0, 1, 2, 3] if people == "aaaa" else [3, 1, 0, 2]
    with Path("both.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader(), writer.writerows(rows[n] for n in order)
    assert widths(Path("both.csv")) == [[1, 1, 20, 20][n] for n in order]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "x,y\n1,2\n", "needs the columns"),
        ("a.csv", "test,surround,gray\nred,red,red\n", r"a.csv:2: there is no match"),
        ("a.csv", "test_r,test_g,test_b\n255,0,0\n", r"a.csv:2: .* from 0 to 1"),
        (
            "a.csv",
            "test,surround,gray,test_hue_deg,shift_deg\nred,red,red,0,x\n",
            r"a.csv:2: shift_deg must be a number",
        ),
        (
            "a.json",
            '[{"luminance": [[1]], "proportion_expected": 1}]',
            "figure 1: 'targets' is missing",
        ),
        ("a.csv", "image,mask,rating,clear\na,b,1,maybe\n", "a.csv:2: clear must be true or false"),
        ("a.csv", "color_set,size,b_mean\n1,tablet,3\n", "a.csv:2: give degrees"),
        ("a.csv", "test,surround,gray,match,degrees\nred,red,red,red,0\n", "a.csv:2: degrees must"),
        ("a.json", "{", "not valid JSON"),
    ],
)
def test_bad_data_is_refused_before_a_model_loads(write, name, content, message):
    with pytest.raises(IllusionError, match=message):
        illusionlab.validate(write(name, content), device="absent")


def test_the_published_sets_give_their_peers_figures(shared):
    report = illusionlab.validate(shared / "human", observer="none")
    rows = {(row.unit, row.observer): row for row in report.rows}
    assert rows["degrees", "none"].rms.value == pytest.approx(8.11, abs=0.01)
    assert rows["rating", "flodog"].right == 26
    assert rows["rating", "flodog"].correlation.value == pytest.approx(0.81, abs=0.005)
    assert rows["strength", "lodog"].correlation.value == pytest.approx(0.70, abs=0.005)
    assert rows["b*", "none"].measured == pytest.approx([8.7, -16, -25.6, -8.9], abs=0.05)
    assert len(report.notes) == 4


def test_the_default_calibration_agrees_with_peoples_hue_matches(shared):
    rows = rows_of(illusionlab.validate(shared / "human/klauke_wachtler2015", observer="instant"))
    held_out = rows["instant, each surround left out"]
    assert held_out.correlation.value > 0.90 > rows["surround"].correlation.value
    assert held_out.rms.value < 3.5


@pytest.mark.model
def test_the_model_sees_the_rated_figures_as_people_do(shared):
    report = illusionlab.validate(shared / "human/lightness_figures")
    ranks, strengths = (row for row in report.rows if row.observer == "diffusion")
    assert ranks.right >= 28 and ranks.correlation.value >= 0.82
    assert strengths.correlation.value >= 0.55


def test_a_fit_does_not_stop_in_the_nearest_dip():
    def errors(eye, _):
        return np.array([min(1 + np.log(eye.knee / 2) ** 2, np.log(eye.knee / 100) ** 2)])

    lesson = SimpleNamespace(errors=errors, measured=np.ones(1)), np.arange(1)
    assert predict.fit([lesson], Eye(), ["knee"]).knee == pytest.approx(100, rel=0.05)


def test_a_fit_that_could_only_silence_the_observer_is_refused(write):
    # A small shift its way, and a large one against it.
    rows = "#808080,black,gray,#838383\n#808080,white,gray,#a0a0a0"
    table = write("m.csv", f"test,surround,gray,match\n{rows}")
    with pytest.raises(IllusionError, match="too many directions"):
        illusionlab.calibrate(table, "c.json", observer="surround")
    assert not Path("c.json").exists()


def test_a_calibration_records_each_size_that_it_was_fitted_at(write):
    rows = "#808080,black,gray,#909090,4\n#808080,white,gray,#707070,8"
    table = write("m.csv", f"test,surround,gray,match,degrees\n{rows}")
    illusionlab.calibrate(table, "c.json", observer="surround")
    assert json.loads(Path("c.json").read_text())["provenance"]["degrees_by_data"] == {
        "m.csv": [4, 8]
    }


def test_with_two_sets_the_left_out_rows_test_the_one_fit(write):
    def saved(name, tests, share):
        rows = [
            ",".join(
                hexed(np.array([lightness, 0, 0]))
                for lightness in (test, ground, 50, test - share * (ground - 50))
            )
            for test in tests
            for ground in (20, 35, 65, 80)
        ]
        return write(name, "\n".join(["test,surround,gray,match", *rows]))

    sets = saved("weak.csv", (45, 55), 0.1), saved("strong.csv", (46, 56), 0.5)
    report = illusionlab.calibrate(sets, "c.json", observer="surround")
    errors = {(row.data, row.observer.partition(", ")[2]): row.rms.value for row in report.rows}
    for data in {data for data, _ in errors}:
        assert errors[data, "each surround left out"] == pytest.approx(errors[data, "fitted"], 0.3)
    assert "larger error on strong.csv" in " ".join(report.notes)
