"""The study's page, in a browser. Scripts answer here, so these are nobody's judgments."""

import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import illusionlab

pytestmark = pytest.mark.browser
PHONE = {"has_touch": True, "is_mobile": True, "device_scale_factor": 2}
SCREENS = {
    "small phone": {"viewport": {"width": 320, "height": 550}, **PHONE},
    "phone": {"viewport": {"width": 390, "height": 664}, **PHONE},
    "phone sideways": {"viewport": {"width": 640, "height": 300}, **PHONE},
    "small laptop": {"viewport": {"width": 1280, "height": 560}},
}
DESK = {"viewport": {"width": 1440, "height": 900}}
SUBTRACT = """([share, slip]) => {
    const { row } = study.items[sitting.queue[sitting.answers.length].item];
    const lab = (hex) => bytesToLab(fromHex(hex));
    const [test, ground, gray] = [row.test, row.surround, row.gray].map(lab);
    sliders.forEach((slider, i) => {
        slider.value = test[i] - share * (ground[i] - gray[i]) + slip[i];
        slider.dispatchEvent(new Event("input"));
    });
    return document.querySelector("#match").getAttribute("fill");
}"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    run = tmp_path_factory.mktemp("study") / "run"
    illusionlab.search("reversed-grounds", observer="surround", budget=16, out=run)
    return illusionlab.study(run, palettes=2)


def begin(page, code="AB", distance=60, card=None):
    page.fill("#person", code)
    if card:
        page.fill("#width", str(card))
    page.fill("#distance", str(distance))
    page.click("#begin")
    return page


def answer(page, share=0.2, slip=(0, 0, 0)):
    """As one who subtracts a share of the surround."""
    match = page.evaluate(SUBTRACT, [share, list(slip)])
    page.keyboard.press("Enter")
    return match


def save(page, folder="."):
    with page.expect_download() as download:
        page.click(".save:visible")
    download.value.save_as(path := Path(folder, download.value.suggested_filename))
    return path


def rows_in(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_three_participants_with_a_reload_and_an_undo_reach_the_result(study, visit, cli):
    random, given = np.random.default_rng(0), {}
    for code, share in ("P1", 0.18), ("P2", 0.2), ("P3", 0.22):
        page, matches = begin(visit(study, **DESK), code, card=205), []
        matches += [answer(page, share, random.normal(0, 0.5, 3)) for _ in range(5)]
        answer(page, share, (40, 0, 0))
        page.click("#pause")
        save(page, "answers/midway")
        page.click("text=Carry on")
        shown = page.inner_html(".stimulus")
        page.reload()
        expect(page.locator("#count")).to_have_text("7 of 16")
        assert page.inner_html(".stimulus") == shown
        page.click("#trial .undo")
        expect(page.locator("#count")).to_have_text("6 of 16")
        matches += [answer(page, share, random.normal(0, 0.5, 3)) for _ in range(11)]
        given[save(page, "answers")] = matches
    assert [path.name for path in given] == [f"matches-reversed-grounds-P{n}.csv" for n in "123"]
    for path, matches in given.items():
        assert [row["match"] for row in rows_in(path)] == matches
    assert len({tuple(row["palette"] for row in rows_in(path)) for path in given}) == 3

    everything = sorted(Path("answers").rglob("*.csv"))
    Path("all.csv").write_bytes(b"".join(path.read_bytes() for path in everything))
    folder, files, joined = (
        json.loads(cli("validate", *data, "--observer", "surround", "--json").stdout)
        for data in (["answers"], given, ["all.csv"])
    )
    (result,) = folder["studies"]
    assert files["studies"] == joined["studies"] == [result]
    assert folder["results"][0]["count"] == joined["results"][0]["count"] == 48
    assert [person["who"] for person in result["people"]] == ["P1", "P2", "P3"]
    pooled = result["pooled"]
    assert pooled["control"]["value"] < 1.5 and pooled["p"] < 0.05
    assert 0.7 * result["predicted"][0] < pooled["found"]["value"] < result["predicted"][0]
    assert result["answer"].startswith("Yes") and result["provenance"]["observer"] == "surround"
    printed = cli("validate", "answers", "--observer", "surround", "--plot", "a.png")
    assert result["answer"] in printed.stdout and "18 rows" in printed.stderr
    assert Image.open("a.png").height > 600


@pytest.mark.parametrize("screen", SCREENS)
def test_patches_and_controls_are_in_view_together(study, visit, screen):
    page, window = visit(study, **SCREENS[screen]), SCREENS[screen]["viewport"]
    assert page.evaluate("document.documentElement.scrollWidth") == window["width"]
    begin(page, card=280)
    parts = page.locator(".stimulus, #comparison, #key, #trial input, #trial button").all()
    boxes = [(b["x"], b["y"], b["x"] + b["width"], b["y"] + b["height"]) for b in map(box, parts)]
    assert len(boxes) == 15
    for n, (left, top, right, bottom) in enumerate(boxes):
        assert 0 <= left < right <= window["width"] and 0 <= top < bottom <= window["height"]
        assert all(
            min(right - x, x2 - left, bottom - y, y2 - top) <= 0 for x, y, x2, y2 in boxes[:n]
        )
    assert box(parts[0])["width"] > 240 and min(box(part)["height"] for part in parts[3:]) >= 44


def box(part):
    return part.bounding_box()


@pytest.mark.parametrize(("screen", "distance"), [(DESK, 50), (SCREENS["phone"], 30)])
def test_the_card_and_the_distance_set_the_size_which_is_recorded(study, visit, screen, distance):
    page = visit(study, **screen)
    page.click("#begin")
    expect(page.locator("#start")).to_be_visible()
    page.fill("#width", "300"), page.fill("#distance", str(distance))
    assert box(page.locator("#card"))["width"] == 300
    assert ("there is room for" in page.inner_text("#fit")) == (screen is not DESK)
    page.click("#begin")
    centimeters = box(page.locator(".stimulus"))["width"] / 300 * 5.398
    degrees = math.degrees(2 * math.atan(centimeters / 2 / distance))
    assert (degrees == pytest.approx(16, rel=0.01)) == (screen is DESK)
    answer(page), page.click("#pause")
    (row,) = rows_in(save(page))
    assert float(row["degrees"]) == pytest.approx(degrees, abs=0.02)
    assert (row["distance_cm"], row["measured"], row["meant_degrees"]) == (
        str(distance),
        "yes",
        "16",
    )


def test_a_fine_step_moves_the_color_by_the_least_that_the_screen_can(study, visit):
    page = begin(visit(study, **DESK))
    expect(page.locator("#next")).to_be_disabled()
    for slider, value in zip(page.locator("#dials input").all(), (50, 0, 0), strict=True):
        slider.fill(str(value))
    seen = []
    for word in "lighter", "lighter", "darker", "redder":
        page.click(f"text={word}")
        seen.append(page.get_attribute("#match", "fill"))
    assert seen[:3] == ["#787878", "#797979", "#787878"] and seen[3] == "#797878"


def test_people_who_share_a_browser_keep_their_own_answers(study, visit):
    page = begin(visit(study), "=a/b")
    first = answer(page)
    page.goto("about:blank"), page.go_back()
    expect(page.locator("#count")).to_have_text("2 of 16")
    page.click("#pause")
    begin(page, "CD")
    expect(page.locator("#count")).to_have_text("1 of 16")
    other = page.context.new_page()
    other.goto(f"{study.as_uri()}?code==A/B")
    expect(other.locator("#progress")).to_contain_text("=a/b has answered 1 of 16")
    path = save(other)
    assert path.name == "matches-reversed-grounds-_a_b.csv"
    assert [(row["person"], row["match"]) for row in rows_in(path)] == [("'=a/b", first)]


def test_a_browser_that_keeps_nothing_says_so_and_still_serves(study, visit):
    page = visit(study)
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    page.reload()
    expect(page.locator("#unkept")).to_be_visible()
    matches = [answer(begin(page)), answer(page)]
    page.click("#pause")
    assert [row["match"] for row in rows_in(save(page))] == matches
