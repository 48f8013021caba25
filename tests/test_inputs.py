"""Palette tables and images."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import illusionlab
from illusionlab import IllusionError
from illusionlab.color import from_hex

TABLE = "patch,left,right\n#808080,#001100,gold\ntan,navy,ffffff\n"


def saved(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def scored(content):
    scores = illusionlab.score(
        "simultaneous-contrast", palettes=saved("p.csv", content), observer="none"
    )
    return [list(score.colors.values()) for score in scores]


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        "sep=;\n" + TABLE.replace(",", ";"),
        TABLE.replace(",", "\t").encode("utf-16"),
        "My palettes,,\n\n" + TABLE.replace("patch,left", " Patch , LEFT ") + ",,\n",
        'note,right,left,patch\né,gold,"rgb(0, 17, 0)",gray\n,white,navy,tan\n'.encode("cp1252"),
    ],
)
def test_tables_as_spreadsheets_save_them(content):
    assert scored(content) == [["#808080", "#001100", "#ffd700"], ["#d2b48c", "#000080", "#ffffff"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE.replace("#001100", "1100"), r"p.csv:2: left: .*write #001100"),
        (TABLE.replace("navy", ""), r"p.csv:3: .*needs a color for left"),
        (TABLE.replace("navy", "rgb(0,0,9)"), r"p.csv:3: more values than columns"),
        (TABLE.replace("right", "rihgt"), "did you mean 'right'"),
        (TABLE.replace("right", "left"), "'left' is given twice"),
        ("red,green,blue\n", "needs a header"),
        ("patch,left,right\n", "no rows"),
    ],
)
def test_bad_tables(content, message):
    with pytest.raises(IllusionError, match=message):
        scored(content)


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
