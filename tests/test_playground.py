from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import illusionlab
from illusionlab.color import to_hex

pytestmark = pytest.mark.browser
PLATE = "simultaneous-contrast"


@pytest.mark.parametrize("plate", [PLATE, "two-look-like-one", "transparency", "checker-shadow"])
def test_the_playgrounds_numbers_and_pixels_match_pythons(visit, plate):
    observer = "instant"
    if plate in ("transparency", "checker-shadow"):
        illusionlab.distill(plate, observer := "own.npz", observer="surround", samples=40)
    result = illusionlab.search(plate, observer=observer, budget=2, out="run")
    page, random = visit("run/index.html"), np.random.default_rng(0)
    for _ in range(5):
        colors = {name: to_hex(random.integers(256, size=3)) for name in result.plate.settable}
        for name, color in colors.items():
            page.get_by_label(f"{name} as hex", exact=True).fill(color)
        score = illusionlab.score(plate, colors, observer=observer)
        assert float(page.get_attribute("output", "data-drift")) == pytest.approx(
            score.drift, abs=1e-4
        )
        assert page.inner_text("output b") == f"{score.drift:.1f}"
    address = page.evaluate("document.querySelector('canvas').toDataURL()")
    illusionlab.render(plate, colors, "a.png", height=384)
    drawn = np.asarray(Image.open(urlopen(address)).convert("RGB")).astype(int)
    assert np.abs(drawn - np.asarray(Image.open("a.png"))).max() <= 1


def test_the_reader_can_beat_the_best_palette(visit):
    illusionlab.search(PLATE, observer="instant", optimizer="random", budget=1, out="run")
    page = visit("run/index.html")
    for name, color in illusionlab.render(PLATE).colors.items():
        page.get_by_label(f"{name} as hex").fill(color)
    expect(page.locator("output")).to_contain_text("You have beaten it")
    page.click("text=The best palette >> nth=-1")
    expect(page.locator("output")).not_to_contain_text("beaten")
