"""Pictures in plate files."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import illusionlab
from illusionlab import IllusionError, kit, testing
from illusionlab.exports.png import draw
from illusionlab.stimuli import snapshot

PLATE = """
size: [64, 32]
colors: {dot: free, veil: free}
reveal: fade
shapes:
  - {rect: [0, 0, 64, 32], color: black}
  - {picture: %s}
  - {rect: [10, 12, 8, 8], color: dot, target: left}
  - {rect: [46, 12, 8, 8], color: dot, target: right}
  - {rect: [0, 0, 64, 32], color: veil, opacity: 0.25}
goal: {differ: [left, right]}
"""
COLORS = {"dot": "gray", "veil": "white"}


@pytest.fixture
def pixels():
    noise = np.random.default_rng(0).integers(60, size=(32, 64, 3), dtype=np.uint8)
    noise[:, :32, 0] += 190
    noise[:, 32:, 2] += 190
    Path("own").mkdir()
    Image.fromarray(noise).save("own/halves.png")
    Path("own/plate.yaml").write_text(PLATE % "halves.png")
    return noise


def drawn(plate, view="plate"):
    return draw(illusionlab.render(plate, COLORS).artwork(view), height=32)[0]


def test_a_picture_is_drawn_under_its_veil_and_left_out_of_the_proof(pixels):
    testing.check_plate("own/plate.yaml")
    assert np.abs(drawn("own/plate.yaml") - (0.75 * pixels + 63.75))[:12].max() <= 0.5
    assert len(np.unique(drawn("own/plate.yaml", "revealed")[:12])) == 1


@pytest.mark.parametrize("observer", ["instant", "surround", "center-surround"])
def test_observers_see_the_picture_and_not_its_mean(pixels, observer):
    left, right = illusionlab.score("own/plate.yaml", COLORS, observer=observer).targets.values()
    assert right.seen_lab[2] > left.seen_lab[2] + 3


def test_clear_parts_show_what_is_under_them_and_grays_are_read(pixels):
    alpha = np.zeros((32, 64), dtype=np.uint8)
    alpha[:, 32:] = 255
    Image.fromarray(np.dstack([pixels[..., 2], alpha])).save("own/halves.png")
    top = drawn("own/plate.yaml")[:12]
    assert (top[:, :32] == 64).all() and top[:, 32:].min() > 200


def test_a_picture_that_overhangs_the_panel_is_cropped(pixels):
    Path("own/plate.yaml").write_text(PLATE % "halves.png, at: [-16, -4, 64, 32]")
    top = drawn("own/plate.yaml")[:12, :48]
    assert np.abs(top - (0.75 * pixels[4:16, 16:] + 63.75)).max() <= 0.5


@pytest.mark.parametrize(
    "text",
    [PLATE % "../outside.png", "generator: photograph\nwith: {picture: ../outside.png}"],
)
def test_a_picture_must_lie_in_the_plates_folder(pixels, text):
    Image.fromarray(pixels).save("outside.png")
    Path("own/plate.yaml").write_text(text)
    with pytest.raises(IllusionError, match="outside the plate's folder"):
        illusionlab.load_plate("own/plate.yaml")


def test_a_picture_is_no_target(pixels):
    Path("own/plate.yaml").write_text(PLATE % "halves.png, target: left")
    with pytest.raises(IllusionError, match=r"yaml:7: target does not go with picture"):
        illusionlab.load_plate("own/plate.yaml")
    with pytest.raises(IllusionError, match="no target"):
        kit.Shape(kit.Rect(0, 0, 1, 1), "#000000", "a", photo=kit.Photo(pixels))


def test_a_resume_notices_another_picture_and_outlives_a_lost_one(pixels, caplog):
    illusionlab.search("own/plate.yaml", observer="surround", budget=2, out="run")
    before = drawn("run")
    Image.fromarray(pixels[:, ::-1]).save("own/halves.png")
    with pytest.raises(IllusionError, match="is not the run's"):
        illusionlab.search(resume="run", budget=3)
    Path("own/halves.png").unlink()
    assert len(illusionlab.search(resume="run", budget=3).trials) == 3
    assert "its own copy" in caplog.text
    assert (drawn("run") == before).all()


def test_a_damaged_picture_in_a_saved_plate_is_named(pixels):
    plate = illusionlab.load_plate("own/plate.yaml")
    photo = kit.Photo(pixels)
    vars(photo)["png"] = photo.png[:200]
    object.__setattr__(plate.panels[0].shapes[1], "photo", photo)
    with pytest.raises(IllusionError, match="damaged"):
        snapshot.unpack(snapshot.pack(plate))


def test_a_thick_veil_between_a_picture_and_a_target_is_its_inducer(pixels):
    under = "  - {rect: [0, 0, 32, 32], color: veil, opacity: %s}\n  - {rect: [10"

    def inducer(opacity):
        text = (PLATE % "halves.png").replace("  - {rect: [10", under % opacity)
        Path("own/plate.yaml").write_text(text)
        return illusionlab.load_plate("own/plate.yaml").inducers["left"]

    assert inducer(0.8) == "veil" and inducer(0.2).startswith("#")
