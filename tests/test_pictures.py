"""Pictures, masks and stencils, as paint and drawing programs save them."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import illusionlab
from illusionlab.color import from_hex


@pytest.fixture
def exported():
    colors = {"patch": "gray", "left": "navy", "right": "gold"}
    illusionlab.render("simultaneous-contrast", colors, "image.png", masks=True)
    return np.asarray(Image.open("image-mask.png"))


@pytest.mark.parametrize(
    "recode",
    [
        lambda m: m,
        lambda m: (m // 127).astype(np.uint16),
        lambda m: np.dstack([m == 127, m == 255, m < 0]).astype(np.uint8) * 128,
        lambda m: m > 0,
        lambda m: m == 0,
        lambda m: np.dstack([m * 0, m * 0, m * 0, np.where(m, 255, 0).astype(np.uint8)]),
    ],
    ids=["grays", "labels", "colors", "white on black", "black on white", "alpha"],
)
def test_an_image_is_scored_through_any_kind_of_mask(exported, recode):
    Image.fromarray(recode(exported)).save("mask.png")
    score = illusionlab.score("image.png", mask="mask.png", observer="surround")
    assert [t.shown for t in score.targets.values()] == ["#808080"] * 2
    grounds = [from_hex(t.inducing).tolist() for t in score.targets.values()]
    assert grounds == [pytest.approx(rgb, abs=3) for rgb in ([0, 0, 128], [255, 215, 0])]
    assert score.targets["1"].seen_lab[0] > score.targets["2"].seen_lab[0] + 10


def test_bad_images(exported, cli):
    Image.fromarray(exported[:50]).save("blank.png")
    Image.fromarray(exported[:400]).save("short.png")
    Image.fromarray(np.roll(exported, 3, (0, 1))).save("lossy.jpg", quality=30)
    Image.fromarray(exported.astype(np.float32) / 255).save("float.tif")
    Path("text.png").write_text("not a picture")
    for mask, message in [
        ("blank.png", "marks no target"),
        ("short.png", "the mask is 1152 x 400"),
        ("lossy.jpg", "one flat color for each"),
        ("float.tif", "8- or 16-bit"),
        ("text.png", "not a readable"),
        ("absent.png", "cannot read absent.png"),
    ]:
        assert (
            message
            in cli("score", "image.png", "--mask", mask, "--observer", "none", code=2).stderr
        )
    assert "--mask" in cli("score", "image.png", code=2).stderr
