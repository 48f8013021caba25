from dataclasses import astuple

import numpy as np
import pytest
import torch

from illusionlab.errors import IllusionError
from illusionlab.experiments import lessons
from illusionlab.observers.diffusion import glance_training
from illusionlab.observers.diffusion.glance_training import train
from illusionlab.observers.glance_accuracy import measure_accuracy
from illusionlab.observers.glance_network import MIDDLE

GLANCES = lessons.glances(0, 0, 40)


def contrast(glances):
    return (glances - glances.mean(axis=(1, 2), keepdims=True)) / 255


def quiet(done, total):
    pass


def interrupt(done, total):
    if done == 3:
        raise KeyboardInterrupt


@pytest.fixture
def short(tmp_path, monkeypatch):
    """Five updates, with a checkpoint after every two."""
    monkeypatch.setattr(glance_training, "_SAVE_EVERY", 2)

    def run(progress=quiet, seed=0, shifts=None):
        shifts = contrast(GLANCES) if shifts is None else shifts
        return train(GLANCES, shifts, seed, progress, tmp_path, epochs=4, device="cpu")[0].arrays()

    return run


@pytest.mark.parametrize("scale", [0.002, 20])
def test_it_learns_a_rule_at_any_scale(scale, tmp_path):
    network, accuracy = train(GLANCES, scale * contrast(GLANCES), 0, quiet, tmp_path, epochs=25)
    unseen = lessons.glances(1, 0, 20)
    found, wanted = network(unseen)[MIDDLE], scale * contrast(unseen)[MIDDLE]
    assert (found - wanted).std() < 0.6 * wanted.std()
    assert accuracy.held_out == 2
    assert accuracy.cells > 0.5


def test_the_held_out_lessons_teach_it_nothing(short):
    shifts = contrast(GLANCES)
    shifts[:2] = 9
    np.testing.assert_equal(short(shifts=shifts), short())


def test_a_resumed_run_ends_as_an_unbroken_one(short, tmp_path):
    unbroken, steps = short(), []
    with pytest.raises(KeyboardInterrupt):
        short(interrupt)
    np.testing.assert_equal(short(lambda *step: steps.append(step)), unbroken)
    assert steps == [(3, 5), (4, 5), (5, 5)]
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("change", [{"seed": 1}, {"shifts": -contrast(GLANCES)}])
def test_another_run_does_not_take_up_the_checkpoint(short, change):
    steps = []
    with pytest.raises(KeyboardInterrupt):
        short(interrupt)
    short(lambda done, total: steps.append(done), **change)
    assert steps == [1, 2, 3, 4, 5]


def test_a_damaged_checkpoint_is_named(short, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        short(interrupt)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(IllusionError, match=f"{path.name} is damaged"):
        short()


def test_one_lesson_is_too_few(tmp_path):
    with pytest.raises(IllusionError, match="two lessons"):
        train(GLANCES[:1], contrast(GLANCES[:1]), 0, quiet, tmp_path)


def test_accuracy_tells_luma_from_color():
    wanted = contrast(GLANCES)
    luma = (wanted @ [0.299, 0.587, 0.114])[..., None]
    accuracy = measure_accuracy(GLANCES, wanted - 2 * luma, wanted)
    assert (accuracy.luma, accuracy.color) == (-1, 1)
    assert astuple(measure_accuracy(GLANCES, 0 * wanted, wanted)) == (40, 0, 0, 0)


def test_it_trains_on_one_thread_and_gives_the_others_back(short):
    before, seen = torch.get_num_threads(), set()
    torch.set_num_threads(3)
    try:
        short(lambda done, total: seen.add(torch.get_num_threads()))
        assert (seen, torch.get_num_threads()) == ({1}, 3)
    finally:
        torch.set_num_threads(before)
