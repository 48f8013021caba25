import io
import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import illusionlab
from illusionlab.color import to_hex

pytestmark = pytest.mark.browser
PLATE = "simultaneous-contrast"
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages") / "run"
    illusionlab.search(PLATE, observer="instant", budget=16, out=folder)
    return folder


def across(page):
    """The colors along the line from one patch to the other, as the screen shows them."""
    box = page.locator(".proof").first.bounding_box()
    pixels = np.asarray(Image.open(io.BytesIO(page.screenshot(clip=box))).convert("RGB"))
    height, width, _ = pixels.shape
    return {to_hex(color) for color in pixels[height // 2, width // 4 : 3 * width // 4]}


@pytest.mark.parametrize("way", ["hover", "tap", "enter", "r"])
def test_the_proof_is_revealed_by_pointer_touch_or_key(run, visit, way):
    page = visit(run / "index.html", reduced_motion="reduce", **(PHONE if way == "tap" else {}))
    colors, proof = illusionlab.load(run).best.colors, page.locator(".proof").first
    assert across(page) == set(colors.values())
    expect(page.locator(".answer").first).to_be_hidden()
    if way == "enter":
        page.keyboard.press("Tab")
    {"hover": proof.hover, "tap": proof.tap}.get(way, lambda: page.keyboard.press(way.title()))()
    assert across(page) == {colors["patch"]}
    expect(page.locator(".answer").first).to_be_visible()
    {"hover": lambda: page.mouse.move(0, 0), "tap": proof.tap}.get(
        way, lambda: page.keyboard.press("Escape")
    )()
    assert across(page) == set(colors.values())


def test_the_proof_of_a_match_shows_that_the_patches_differ(visit):
    card = illusionlab.render("two-look-like-one", out="a.html")
    page = visit("a.html", reduced_motion="reduce")
    page.keyboard.press("r")
    assert across(page) == {card.colors["left_patch"], card.colors["right_patch"]}
    assert page.inner_text(".answer").startswith("They differ")


def test_motion_is_reduced_on_request(run, visit):
    script = "getComputedStyle(document.querySelector('.after')).transitionDuration"
    durations = [
        visit(run / "index.html", reduced_motion=m).evaluate(script)
        for m in ("no-preference", "reduce")
    ]
    assert durations == ["0.5s", "0s"]


def test_the_checker_shadow_page_has_the_scene_and_the_board(visit):
    illusionlab.render("checker-shadow", out="a.html")
    assert visit("a.html").locator(".card .proof").count() == 2


def test_the_gallery_has_every_plate_and_fits_a_phone(visit, install):
    install(
        "more-plates",
        """
        from dataclasses import replace
        from illusionlab.plugins.contrast import simultaneous_contrast

        @hookimpl
        def register_plates():
            extra = replace(simultaneous_contrast(3), name="extra")
            return {"extra": lambda: extra, "bad": lambda: 1 / 0}
        """,
    )
    page = visit(illusionlab.gallery(), **PHONE)
    names = [plate["name"] for plate in illusionlab.list()["plates"]]
    assert page.locator("h2").all_inner_texts() == [name for name in names if name != "bad"]
    built_in = [illusionlab.load_plate(name) for name in names if name not in ("bad", "extra")]
    assert "bad is left out" in page.locator(".note").first.inner_text()
    assert page.locator("h3:text-is('Weak')").count() == len(
        [plate for plate in built_in if plate.goals and plate.goal.aim != "steady"]
    )
    playable = 1 + sum(bool(plate.goals) for plate in built_in)
    expect(page.locator(".playground:visible")).to_have_count(playable)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert (
        len(
            set(
                json.loads(
                    f"[{page.evaluate('getComputedStyle(document.body).backgroundColor')[4:-1]}]"
                )
            )
        )
        == 1
    )


@pytest.mark.parametrize(
    ("degrees", "centimeters", "advice"), [(16, 16.9, "60 cm"), (4, 10, "1.4 m")]
)
def test_a_plate_is_shown_at_the_size_that_it_was_scored_for(visit, degrees, centimeters, advice):
    illusionlab.search(PLATE, observer="instant", degrees=degrees, budget=2, out="run")
    desk = {"viewport": {"width": 1440, "height": 900}}
    page = visit("run/index.html", **desk)
    assert advice in page.inner_text(".size")
    width = page.locator(".proof").first.bounding_box()["width"]
    assert width * 2.54 / 96 == pytest.approx(centimeters, rel=0.03)
