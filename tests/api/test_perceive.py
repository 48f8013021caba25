"""Whole pictures as seen, and pictures of any size at their visual angle."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import illusionlab
from illusionlab import IllusionError, kit

PLATE = "simultaneous-contrast"
COLORS = {"patch": "tan", "left": "navy", "right": "gold"}
INSTANT = {"observer": "instant"}


def seen(score):
    return np.array([target.seen_lab for target in score.targets.values()])


def means_and_score(cli, *plate):
    cli("render", *plate, "--masks", "--out", "a.png")
    cli("perceive", "a.png", "--observer", "instant", "--out", "seen.npy", "--force")
    lab, mask = np.load("seen.npy"), np.asarray(Image.open("a-mask.png"))
    means = np.array([lab[mask == level].mean(axis=0) for level in np.unique(mask)[1:]])
    return means, illusionlab.score("a.png", mask="a-mask.png", **INSTANT)


@pytest.mark.parametrize(
    "plate",
    [(PLATE, "patch=#b0adab", "left=#00d39c", "right=#ff6fa3"), ("munker-white",), ("gradation",)],
)
def test_its_mean_over_a_target_agrees_with_score(cli, plate):
    means, score = means_and_score(cli, *plate)
    assert score.drift > 5
    assert np.linalg.norm(np.diff(means - seen(score), axis=0)) < 0.15 * np.linalg.norm(
        np.diff(means, axis=0)
    )
    assert np.linalg.norm(means - seen(score), axis=1).max() < 2.5


def test_it_agrees_in_every_hue_as_closely_as_the_manual_says(cli):
    pairs = (means_and_score(cli, PLATE, "--rank", rank) for rank in range(1, 6))
    gaps = [np.linalg.norm(means - seen(score), axis=1) for means, score in pairs]
    assert np.median(gaps) < 1
    assert np.max(gaps) < 3.5


def test_it_writes_the_picture_as_seen_and_a_chart_and_keeps_a_users_files(cli, write):
    illusionlab.render(PLATE, COLORS, "a.png", height=64)
    cli("perceive", "a.png", "--observer", "instant", "--line", 0, 32, 127, 32)
    picture = np.asarray(Image.open("a-seen.png")).astype(int)
    assert picture.shape == (64, 128, 3)
    assert picture[32, 32].sum() > picture[32, 96].sum() + 30
    assert Image.open("a-seen-shift.png").width > 1000
    write("b-shift.png", "mine")
    cli("perceive", "a.png", "--observer", "instant", "--out", "b.png", code=2)
    assert not Path("b.png").exists()


def test_an_even_picture_is_seen_as_it_is_and_the_profile_follows_its_line():
    even = illusionlab.perceive(np.full((3, 50, 3), (200, 40, 90)), degrees=10, **INSTANT)
    assert np.abs(even.shift).max() < 0.01
    assert (even.seen == even.shown).all()
    ramp = illusionlab.perceive(
        np.tile(np.linspace(0, 1, 40), (30, 1)), line=(39, 0, 0, 0), degrees=8, **INSTANT
    )
    along, drawn, _ = ramp.profile()
    assert (along[-1], drawn[0, 0], drawn[-1, 0]) == pytest.approx((7.8, 100, 0), abs=0.01)


def test_a_plugin_may_read_whole_pictures():
    class Dim(kit.Observer):
        def observe(self, stimuli, steps):
            return [kit.Reading(stimulus.shown() / 510) for stimulus in stimuli]

        def perceive(self, stimulus):
            return stimulus.in_detail() / 510

    assert (illusionlab.perceive(np.full((4, 4), 200), observer=Dim()).seen == 100).all()


@pytest.mark.parametrize(
    ("picture", "settings", "message"),
    [
        (np.zeros((4, 4)), {"observer": "surround"}, "not a whole picture"),
        (np.zeros((4, 4)), {"observer": "instant", "gain": 0.25}, "not a whole picture"),
        (np.full((4, 4), 2.0), INSTANT, "from 0.0 to 1.0"),
        (np.zeros((4, 4, 2)), INSTANT, "height, width, 3"),
        (np.zeros((4, 4)), {"line": (0, 0, 4, 0)}, "within the picture"),
        (np.zeros((4, 4)), {"degrees": 0}, "degrees must be from"),
        (np.zeros((4, 4)), {"degrees": 5, "width_cm": 10}, "either degrees"),
        (np.zeros((4, 4)), {"distance_cm": 10}, "either degrees"),
    ],
)
def test_mistakes(picture, settings, message):
    with pytest.raises(IllusionError, match=message):
        illusionlab.perceive(picture, **settings)


def test_a_plate_and_its_own_picture_score_alike_at_any_resolution():
    card = illusionlab.render("munker-white")
    plate = illusionlab.score("munker-white", card.colors, **INSTANT)
    for height in 96, 1920:
        illusionlab.render("munker-white", out="a.png", height=height, masks=True)
        picture = illusionlab.score("a.png", mask="a-mask.png", **INSTANT)
        assert seen(picture) == pytest.approx(seen(plate), abs=0.6)


@pytest.mark.parametrize("observer", ["instant", "surround"])
@pytest.mark.parametrize("shape", [(1500, 2000), (12, 4000)])
def test_no_target_is_too_small(observer, shape):
    pixels, mask = np.full((*shape, 3), 255, np.uint8), np.zeros(shape, np.uint8)
    pixels[:, : shape[1] // 2] = 0
    for x in 301, 304, shape[1] - 300:
        pixels[5:7, x : x + 2], mask[5:7, x : x + 2] = 128, 255
    Image.fromarray(pixels).save("a.png")
    Image.fromarray(mask).save("mask.png")
    score = illusionlab.score("a.png", mask="mask.png", observer=observer)
    assert [target.shown for target in score.targets.values()] == ["#808080"] * 3
    assert "3" in score.pair


def test_a_width_and_a_distance_stand_for_degrees_and_change_the_drift():
    colors = illusionlab.render("munker-white").colors
    far, near, measured = (
        illusionlab.score("munker-white", colors, **INSTANT, **size).drift
        for size in ({}, {"degrees": 28.072}, {"width_cm": 20, "distance_cm": 40})
    )
    assert far > 2 * near
    assert near == measured


def test_a_run_keeps_its_size_and_notices_an_edit_to_it(cli):
    path = illusionlab.new("mine")
    cli("search", path, "--observer", "instant", "--budget", 1, "--out", "own")
    cli("search", path, "--observer", "instant", "--budget", 1, "--degrees", 5, "--out", "given")
    assert [illusionlab.load(run).settings["degrees"] for run in ("own", "given")] == [16, 5]
    assert "degrees was 5" in cli("search", "--resume", "given", "--degrees", 6, code=2).stderr
    path.write_text(path.read_text().replace("degrees: 16", "degrees: 10"))
    assert "is not the run's" in cli("search", "--resume", "own", code=2).stderr
    assert illusionlab.search(resume="given", budget=2).plate.degrees == 5
