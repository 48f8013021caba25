"""Moving about the cube, and finding the hills of a first guess."""

import numpy as np
import pytest

import illusionlab
from illusionlab import kit
from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space import Space
from illusionlab.optimization.space.climbing import climb

PLATE = "simultaneous-contrast"


def space_of(*bounds):
    return Space(illusionlab.load_plate(PLATE), Bounds(*bounds))


def test_only_a_whole_circle_of_hues_goes_around():
    past = np.tile([1.25, -0.25, 1.25], (1, 3))
    assert space_of().fold(past).tolist() == [[1, 0, 0.25] * 3]
    assert space_of(0, 134).fold(past).tolist() == [[1, 0, 1] * 3]
    steps = space_of().between(np.full(9, 0.9), np.full(9, 0.1))
    assert steps == pytest.approx([-0.8, -0.8, 0.2] * 3)


def test_draws_lie_on_the_bounds_but_favor_no_hue():
    points = space_of().draw(np.random.default_rng(0), 4000, 0.25)
    assert (points[:, 0] == 0).mean() == pytest.approx(1 / 6, abs=0.02)
    assert np.histogram(points[:, 2], 4, (0, 1))[0] == pytest.approx([1000] * 4, rel=0.1)


def test_climbers_cross_red_to_a_top_beyond_it():
    space, top = space_of(), np.tile([0.3, 0.7, 0.05], 3)
    starts = np.tile([0.5, 0.5, 0.9], (16, 3))

    def value(points):
        return -np.linalg.norm(space.between(points, top), axis=1)

    ends = climb(space, value, starts, 80, np.random.default_rng(0))
    assert ends[0] == pytest.approx(top, abs=0.02)
    assert (np.diff(value(ends)) <= 0).all()


@pytest.mark.parametrize("plate", [PLATE, "one-looks-like-two"])
def test_the_first_peak_is_nearly_the_best_palette(plate):
    class Peaks(kit.Optimizer):
        def __init__(self, problem):
            self.points = problem.peaks

        def ask(self, count):
            return self.points[:count]

        def tell(self, trials):
            pass

    first = illusionlab.search(plate, observer="instant", optimizer=Peaks, budget=1)
    blind = illusionlab.search(plate, observer="instant", optimizer="random", budget=100)
    assert first.best.value > 1.05 * blind.best.value
    assert first.best.value > 0.85 * illusionlab.search(plate, observer="instant").best.value
