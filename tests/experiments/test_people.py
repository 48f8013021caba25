"""`validate` and `calibrate`. The answers made here come from a formula, not from people."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import illusionlab
from illusionlab import IllusionError
from illusionlab.color import from_lab, from_lch, to_bytes, to_hex, to_lab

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
        ("a.json", "{", "not valid JSON"),
    ],
)
def test_bad_data_is_refused_before_a_model_loads(write, name, content, message):
    with pytest.raises(IllusionError, match=message):
        illusionlab.validate(write(name, content), device="absent")


def test_the_published_sets(shared):
    report = illusionlab.validate(shared / "human/klauke_wachtler2015", observer="surround")
    none = [row for row in report.rows if row.observer == "none"]
    assert none[0].rms.value == pytest.approx(8.11, abs=0.01)
    assert [row.directed for row in none] == [128]


def test_the_default_calibration_agrees_with_peoples_hue_matches(shared):
    rows = rows_of(illusionlab.validate(shared / "human/klauke_wachtler2015", observer="instant"))
    held_out = rows["instant, each surround left out"]
    assert held_out.correlation.value > 0.89 > rows["surround"].correlation.value
    assert held_out.rms.value < 3.6


@pytest.mark.model
def test_the_model_sees_whites_illusion_where_the_simple_rules_do_not(shared, write):
    figures = json.loads((shared / "human/murray2020/stimuli.json").read_text())
    path = write("two.json", json.dumps([f for f in figures if f["name"] in ("white", "simcon")]))
    rows = rows_of(illusionlab.validate(path, cells=[2]))
    assert (rows["diffusion"].right, rows["center-surround"].right) == (2, 1)
