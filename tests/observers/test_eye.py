"""What must hold for whatever an observer sees by glances. `instant` stands in for the model."""

from dataclasses import replace

import numpy as np
import pytest

import illusionlab
from illusionlab.api.request import Request
from illusionlab.color import to_lab
from illusionlab.experiments.people.predict import in_pictures, patches_on
from illusionlab.observers.eye import Eye
from illusionlab.stimuli.reduction import image_stimulus
from illusionlab.stimuli.stimulus import Stimulus, square_panel

TAN, NAVY, GOLD = (210, 180, 140), (30, 40, 128), (230, 200, 40)


@pytest.fixture(scope="module")
def observer():
    return Request.of({"observer": "instant"}, ["observer"]).observer()()


@pytest.fixture
def see(observer):
    def seen(pixels, labels, degrees=12.0):
        stimulus = image_stimulus(pixels, labels, degrees, detailed=True)
        return in_pictures(observer.read, [stimulus]).seen(observer.calibration)[0]

    return seen


def patches(target, left, right, half=8):
    pixels, labels = np.empty((64, 128, 3), np.uint8), np.zeros((64, 128), np.int32)
    pixels[:, :64], pixels[:, 64:] = left, right
    for label, x in (1, 32), (2, 96):
        labels[32 - half : 32 + half, x - half : x + half] = label
    pixels[labels > 0] = target
    return pixels, labels


def cluttered():
    """With no symmetry, and a large enough shift to compare."""
    pixels, labels = patches(TAN, NAVY, GOLD)
    pixels[3:20, 10:70], pixels[45:50, 80:] = (200, 30, 30), 0
    return pixels, labels


def test_gray_stays_gray(see):
    seen = see(*patches(128, 30, 220))
    assert np.abs(seen[:, 1:]).max() < 1e-3 and seen[0, 0] - seen[1, 0] > 5


def test_a_smaller_patch_shifts_more(see):
    drifts = [-np.diff(see(*patches(128, 51, 204, half), 16)[:, 0])[0] for half in (4, 8, 16, 24)]
    assert drifts == sorted(drifts, reverse=True) and drifts[0] > 1.3 * drifts[-1] > 0


def test_equal_surrounds_give_no_drift(see):
    left, right = see(*patches(TAN, NAVY, NAVY))
    assert left == pytest.approx(right, abs=0.01)
    assert np.linalg.norm(left - to_lab(np.divide(TAN, 255))) > 3


def test_an_even_field_is_seen_as_it_is(see):
    assert see(*patches(TAN, TAN, TAN))[0] == pytest.approx(to_lab(np.divide(TAN, 255)), abs=1e-3)


@pytest.mark.parametrize("flip", [np.fliplr, np.flipud])
def test_a_mirrored_picture_gives_the_mirrored_result(see, flip):
    assert see(*map(flip, cluttered())) == pytest.approx(see(*cluttered()), abs=0.01)


@pytest.mark.parametrize("times", [2, 11])
def test_resolution_does_not_matter(see, times):
    enlarged = (grid.repeat(times, axis=0).repeat(times, axis=1) for grid in cluttered())
    assert see(*enlarged) == pytest.approx(see(*cluttered()), abs=0.2)


def test_fine_stripes_assimilate_and_coarse_ones_contrast(see):
    pixels, labels = patches(128, 128, 128, half=24)
    stripes = np.arange(64) % 4 < 2
    pixels[stripes, :64], pixels[stripes, 64:], labels[stripes] = NAVY, GOLD, 0
    small, large = (np.diff(see(pixels, labels, degrees)[:, 2])[0] for degrees in (3, 100))
    assert small > 5 and large < -1


def test_what_a_plate_declares_changes_no_prediction():
    plate = illusionlab.load_plate("simultaneous-contrast")
    swapped = dict(zip(plate.inducers, reversed([*plate.inducers.values()]), strict=True))
    colors = {"patch": "tan", "left": "navy", "right": "gold"}
    usual, other = (
        illusionlab.score(each, colors, observer="instant").targets["left"]
        for each in (plate, replace(plate, direction="assimilation", inducers=swapped))
    )
    assert usual.inducing != other.inducing and usual.seen_lab == other.seen_lab


def test_colors_are_darker_on_white_than_on_gray_than_on_black(observer):
    colors = np.random.default_rng(1).integers(0, 256, (40, 3), np.uint8)
    panels = [Stimulus(square_panel(), colors[:2])] * len(colors)
    lightness = [
        patches_on(observer.read, panels, colors, np.full_like(colors, level)).seen(Eye())[:, 0]
        for level in (255, 128, 0)
    ]
    assert (np.diff(lightness, axis=0) > 0).all()


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_the_eye_keeps_its_precision_and_does_not_depend_on_the_batch(kind):
    random, eye = np.random.default_rng(0), Eye(sideways=0.3)
    shifts, pools = random.normal(0, 0.1, (37, 3)).astype(kind), random.random((37, 5, 3), kind)
    together = eye.see(shifts, pools)
    assert together.dtype == kind
    assert np.array_equal(together, [eye.see(*one) for one in zip(shifts, pools, strict=True)])
