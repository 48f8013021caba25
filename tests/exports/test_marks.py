"""The letters on targets, and which picture shows them."""

import json
import weakref
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import illusionlab
from illusionlab import IllusionError
from illusionlab.exports.marks import labels_of
from illusionlab.exports.png import draw
from illusionlab.kit import Bitmap, Panel, Photo, Polygon, Rect, Shape
from illusionlab.stimuli import snapshot

COLORS = {"patch": "#806040", "left": "navy", "right": "gold"}


@pytest.fixture
def marked(write):
    def plate(marks, size=0.25):
        text = f"generator: simultaneous-contrast\nwith: {{patch_size: {size}}}\nmarks: {marks}"
        return write("marked.yaml", text)

    return plate


def pixels(path):
    return np.asarray(Image.open(path))


def test_letters_lie_on_targets_that_have_room_and_follow_the_order_given(marked):
    card = illusionlab.render(marked("[right, left]"), COLORS)
    assert card.plate.letters == {"right": "A", "left": "B"}
    plain, mask = draw(card.artwork(), targets=card.plate.targets)
    changed = (draw(card.artwork(marked=True))[0] != plain).any(axis=-1)
    assert set(mask[changed]) == {127, 255}


@pytest.mark.parametrize(("marks", "size"), [("[left]", 0.0625), ("{left: [0.1, 0.9]}", 0.25)])
def test_a_line_leads_from_a_letter_beside_its_target(marked, marks, size):
    first, second = illusionlab.render(marked(marks, size), COLORS).artwork(marked=True).panels
    left, top, right, bottom = first.shapes[1].figure.box
    line = next(shape.figure for shape in first.shapes if isinstance(shape.figure, Polygon))
    ends = np.mean([line.points[:2], line.points[:1:-1]], axis=0)
    assert [left < x < right and top < y < bottom for x, y in ends] == [False, True]
    assert isinstance(first.shapes[-1].figure, Bitmap)
    assert len(second.shapes) == 2


def test_marks_are_never_scored_and_are_saved_with_a_run(marked):
    plates = [illusionlab.load_plate(p) for p in (marked("[left]"), "simultaneous-contrast")]
    first, second = (illusionlab.score(plate, COLORS, observer="surround") for plate in plates)
    assert first.drift == second.drift
    assert snapshot.alike(*plates)
    assert snapshot.unpack(snapshot.pack(plates[0])).marks == plates[0].marks


def test_a_stimulus_and_a_study_have_no_marks(marked, cli):
    path = marked("[left, right]")
    cli("search", path, "--observer", "surround", "--budget", 9, "--out", "run")
    for name, *options in ("shown",), ("bare", "--no-marks"), ("stimulus", "--masks"):
        cli("render", "run", "--out", f"{name}.png", *options)
    assert (pixels("bare.png") == pixels("stimulus.png")).all()
    assert (pixels("bare.png") != pixels("shown.png")).any()
    page = Path("run/index.html").read_text()
    assert "<b>A</b> is left" in page
    assert "geometricPrecision" in page
    assert "geometricPrecision" not in illusionlab.study("run").read_text()


def test_a_scene_is_the_default_picture_but_not_the_default_stimulus():
    illusionlab.render("checker-shadow", out="a.png", height=60)
    illusionlab.render("checker-shadow", out="b.png", height=60, masks=True)
    views = [json.loads(Image.open(f"{name}.png").text["illusionlab"])["view"] for name in "ab"]
    assert views == ["scene", "plate"]


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ("[lefty]", "did you mean 'left'"),
        ("[left, left]", "each target once"),
        ("{left: [3, 0]}", "outside its panel"),
        ("left", "is written like"),
    ],
)
def test_bad_marks(marked, marks, message):
    with pytest.raises(IllusionError, match=f"marked.yaml:3: .*{message}"):
        illusionlab.load_plate(marked(marks))


def test_placing_letters_keeps_no_photograph_alive():
    photo = Photo(np.zeros((8, 8, 3), np.uint8))
    shapes = Shape(Rect(0, 0, 1, 1), "#000000", photo=photo), Shape(Rect(0, 0, 0.5, 1), "a", "one")
    assert labels_of(Panel(1, 1, shapes), 32).mean() == 0.5
    kept = weakref.ref(photo)
    del photo, shapes
    assert kept() is None
