import subprocess
import sys

import numpy as np
import pytest
import torch

from illusionlab.observers.diffusion.glance_training import TorchLayers
from illusionlab.observers.glance_network import (
    MIDDLE,
    OPPONENT,
    GlanceNetwork,
    features,
    forward,
    shapes,
)


@pytest.fixture
def arrays():
    random = np.random.default_rng(0)
    drawn = {
        name: random.normal(size=shape) / np.sqrt(np.prod(shape[1:]))
        for name, shape in shapes().items()
    }
    return {name: np.float16(values) for name, values in (drawn | {"scale": 0.07}).items()}


@pytest.fixture
def glances():
    """Noise from faint to stark, after an even field."""
    noise = np.random.default_rng(1).random((11, 32, 32, 3))
    return np.uint8(noise * np.linspace(0, 255, 11)[:, None, None, None])


def test_numpy_gives_what_torch_does(arrays, glances):
    layers = TorchLayers({name: torch.tensor(values).float() for name, values in arrays.items()})
    wanted = forward(layers, torch.from_numpy(features(glances))).numpy() * arrays["scale"]
    found = GlanceNetwork.from_arrays(arrays)(glances)
    assert found.shape == glances.shape
    np.testing.assert_allclose(found[MIDDLE] @ OPPONENT, wanted, atol=1e-3 * wanted.std())


def test_a_glance_does_not_depend_on_its_batch(arrays, glances):
    network = GlanceNetwork.from_arrays(arrays)
    alone = np.concatenate([network(glance[None]) for glance in glances])
    np.testing.assert_array_equal(network(glances), alone)
    np.testing.assert_array_equal(network(glances[::-1]), alone[::-1])
    assert network(glances[:0]).shape == (0, 32, 32, 3)


def test_it_survives_a_file_of_under_two_megabytes(arrays, glances, tmp_path):
    network = GlanceNetwork.from_arrays(arrays)
    assert {array.dtype for array in network.arrays().values()} == {np.dtype(np.float16)}
    np.savez_compressed(path := tmp_path / "weights.npz", **network.arrays())
    with np.load(path) as saved:
        np.testing.assert_array_equal(GlanceNetwork.from_arrays(saved)(glances), network(glances))
    assert path.stat().st_size < 2_000_000


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("stem", None, "missing"),
        ("extra", np.zeros(3), "no part"),
        ("head.bias", np.zeros(13), "shape"),
        ("head.bias", np.array(["a"] * 12), "floats"),
        ("head.bias", np.full(12, np.nan), "not finite"),
        ("scale", np.array(1e6), "not finite"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(arrays, name, values, message):
    changed = {key: array for key, array in (arrays | {name: values}).items() if array is not None}
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        GlanceNetwork.from_arrays(changed)


def test_it_needs_no_torch(root):
    code = "import sys, illusionlab.observers.glance_network; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=root)
