import numpy as np
import pytest

from illusionlab.errors import IllusionError
from illusionlab.experiments import lessons
from illusionlab.experiments.lessons import labeling
from illusionlab.observers.glances import upright


def test_a_lesson_depends_on_its_seed_and_number_alone():
    first = lessons.glances(3, 0, 12)
    assert (first.shape, first.dtype) == ((12, 32, 32, 3), np.uint8)
    np.testing.assert_array_equal(lessons.glances(3, 7, 5), first[7:])
    others = [*first, *lessons.glances(4, 0, 12)]
    assert len({glance.tobytes() for glance in others}) == 24


def test_lessons_are_upright_and_range_from_gray_to_vivid():
    glances = lessons.glances(0, 0, 300)
    np.testing.assert_array_equal([upright(glance) for glance in glances], glances)
    assert np.ptp(glances, axis=(1, 2)).max(axis=1).min() >= 4
    chroma = np.ptp(glances, axis=3).max(axis=(1, 2))
    shares = np.histogram(chroma, [0, 1, 100, 256])[0] / len(glances)
    assert shares.min() > 0.15


class Negative:
    """A model with a latent channel, which counts its glances and fails after `limit`."""

    def __init__(self, limit=np.inf):
        self.count, self.limit = 0, limit

    def __call__(self, glances):
        if self.count >= self.limit:
            raise KeyboardInterrupt
        self.count += len(glances)
        return glances[..., [0, 1, 2, 0]] / -256


@pytest.fixture
def label(tmp_path, monkeypatch):
    monkeypatch.setattr(labeling, "PART", 4)

    def run(model, count, progress=lambda done, total: None, identity="negative", seed=0):
        return lessons.label(model, tmp_path, count, progress, identity=identity, seed=seed)

    return run


def test_labeling_resumes_grows_and_shrinks(label):
    with pytest.raises(KeyboardInterrupt):
        label(Negative(limit=4), 10)
    for count, new in (10, 6), (13, 3), (6, 0):
        glances, shifts = label(model := Negative(), count)
        assert model.count == new
        np.testing.assert_array_equal(glances, lessons.glances(0, 0, count))
        np.testing.assert_array_equal(shifts, glances / -256)


def test_progress_counts_lessons(label):
    steps = []
    label(Negative(), 10, lambda *step: steps.append(step))
    assert steps == [(4, 10), (8, 10), (10, 10)]


@pytest.mark.parametrize("change", [{"identity": "another"}, {"seed": 1}])
@pytest.mark.parametrize("first_part_kept", [True, False])
def test_a_folder_of_other_lessons_is_refused(label, tmp_path, change, first_part_kept):
    label(Negative(), 8)
    if not first_part_kept:
        min(tmp_path.iterdir()).unlink()
    with pytest.raises(IllusionError, match="holds lessons for negative with seed 0"):
        label(Negative(limit=0), 8, **change)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 99}, "upgrade"), ({"shifts": np.zeros(3)}, "damaged"), (None, "damaged")],
)
def test_a_part_that_cannot_be_used_is_named(label, tmp_path, change, message):
    label(Negative(), 4)
    (path,) = tmp_path.iterdir()
    if change:
        with np.load(path) as part:
            arrays = dict(part)
        np.savez(path, **arrays | change)
    else:
        path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(IllusionError, match=f"{path.name}.*{message}"):
        label(Negative(), 4)


def test_shifts_that_are_not_numbers_are_not_kept(label, tmp_path):
    with pytest.raises(IllusionError, match="not numbers"):
        label(lambda glances: glances * np.nan, 4)
    assert not [*tmp_path.iterdir()]
