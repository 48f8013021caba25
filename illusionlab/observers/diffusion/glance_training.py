"""Teaches the glance network to imitate a model's shift images."""

import hashlib
import io
import math
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from illusionlab.color import Bytes, Floats
from illusionlab.errors import IllusionError
from illusionlab.files import write_whole
from illusionlab.observers import glance_network
from illusionlab.observers.diffusion.devices import default_precision, one_thread
from illusionlab.observers.diffusion.muon import Muon
from illusionlab.observers.glance_accuracy import GlanceAccuracy, measure_accuracy, nearness
from illusionlab.observers.glance_network import MIDDLE, OPPONENT, GlanceNetwork

EPOCHS = 20
_BATCH = 32
_HELD_OUT, _MOST_HELD_OUT = 0.05, 1000
_WARM_UP, _COOLING = 20, 0.7
"""The rate of learning rises for this many updates, and falls through this share of them all."""
_MIRRORED = 0.75
"""The share of the updates that see lessons flipped and turned. The rest learn what the model
does not do symmetrically."""
_BLUR = 1.5
"""In cells. Errors that outlast this blur count twice, since a target is read as a mean."""
_FLOOR = 0.25
"""The weight of an error at the rim, where one at the center weighs 1 more."""
_SAVE_EVERY = 200


@one_thread()
def train(
    glances: Bytes,
    shifts: Floats,
    seed: int,
    progress: Callable[[int, int], None],
    checkpoint_folder: Path,
    epochs: int = EPOCHS,
    device: str | None = None,
) -> tuple[GlanceNetwork, GlanceAccuracy]:
    """The network, and its accuracy on the first lessons, which it does not learn from.

    `progress` is told how many updates are done, of how many. An interrupted run with the same
    lessons, seed and length goes on from its checkpoint, and on a CPU ends as an unbroken one.
    """
    if len(glances) < 2:
        raise IllusionError("training needs two lessons or more")
    held = math.ceil(min(_HELD_OUT * len(glances), _MOST_HELD_OUT))
    place = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    lessons = _Lessons(glances[held:], shifts[held:], place)
    updates = math.ceil(epochs * len(lessons.inputs) / _BATCH)
    layers = TorchLayers(_first_weights(seed, place))
    dtype = _fastest_dtype(place)
    optimizer = Muon(layers.weights, dtype, plain={"head"})
    checkpoint = checkpoint_folder / f"training-{_digest(glances, shifts, seed, updates)}.npz"

    for update in range(_restore(checkpoint, optimizer), updates):
        random = np.random.default_rng([seed, update])
        inputs, wanted = lessons.batch(random, mirrored=update < _MIRRORED * updates)
        with torch.autocast(place.type, dtype, enabled=dtype != torch.float32):
            found = glance_network.forward(layers, inputs)
        lessons.loss(found.float() - wanted).backward()
        optimizer.step(
            update + 1, min((update + 1) / _WARM_UP, (1 - update / updates) / _COOLING, 1)
        )
        if (update + 1) % _SAVE_EVERY == 0:
            _save(checkpoint, optimizer, update + 1)
        progress(update + 1, updates)

    checkpoint.unlink(missing_ok=True)
    arrays = {name: weight.numpy(force=True) for name, weight in layers.weights.items()}
    network = GlanceNetwork.from_arrays(arrays | {"scale": lessons.scale})
    return network, measure_accuracy(glances[:held], network(glances[:held]), shifts[:held])


@dataclass(frozen=True)
class TorchLayers:
    """The network's layers in torch, whose functions want channels before rows and columns."""

    weights: dict[str, Tensor]

    def convolve(self, name: str, maps: Tensor, stride: int = 1, pad: int = 0) -> Tensor:
        kernel, bias = self.weights[name].movedim(3, 1), self.weights[f"{name}.bias"]
        return functional.conv2d(maps.movedim(3, 1), kernel, bias, stride, pad).movedim(1, 3)

    def normalize(self, name: str, maps: Tensor) -> Tensor:
        gain, bias = self.weights[name], self.weights[f"{name}.bias"]
        return functional.group_norm(
            maps.movedim(3, 1), glance_network.GROUPS, gain, bias, glance_network.EPSILON
        ).movedim(1, 3)

    def silu(self, maps: Tensor) -> Tensor:
        return functional.silu(maps)

    def enlarge(self, maps: Tensor) -> Tensor:
        larger: Tensor = functional.interpolate(maps.movedim(3, 1), scale_factor=2)
        return larger.movedim(1, 3)


class _Lessons:
    """Features and shifts on the device, with the shifts brought to about unit size."""

    def __init__(self, glances: Bytes, shifts: Floats, device: torch.device) -> None:
        middle = shifts[MIDDLE].astype(np.float32)
        self.scale = max(np.float16(middle.std(dtype=float)), np.finfo(np.float16).smallest_normal)
        self.wanted = torch.from_numpy(middle @ OPPONENT / self.scale).to(device)
        parts = np.array_split(glances, math.ceil(len(glances) / _MOST_HELD_OUT))
        self.inputs = torch.cat(
            [torch.from_numpy(glance_network.features(part)).half() for part in parts]
        ).to(device)
        cells = torch.arange(middle.shape[1], device=device)
        self._blur = (-(((cells[:, None] - cells) / _BLUR) ** 2) / 2).softmax(dim=1)
        weights = torch.from_numpy(nearness() + _FLOOR).float().to(device)
        self._weights = weights / weights.mean()

    def batch(self, random: np.random.Generator, mirrored: bool) -> tuple[Tensor, Tensor]:
        rows = torch.from_numpy(random.integers(len(self.inputs), size=_BATCH))
        inputs, wanted = self.inputs[rows], self.wanted[rows]
        if mirrored:
            flips = [axis for axis in (1, 2) if random.integers(2)]
            turn = 1, int(random.integers(1, 3))
            inputs, wanted = (each.flip(flips).transpose(*turn) for each in (inputs, wanted))
        return inputs.float().contiguous(), wanted

    def loss(self, errors: Tensor) -> Tensor:
        """The root for each lesson, or a few with huge shifts would drown the rest."""
        errors = errors.movedim(3, 1)
        squares = errors.square() + (self._blur @ errors @ self._blur.T).square()
        return ((squares * self._weights).mean(dim=(1, 2, 3)) + 1e-3).sqrt().mean()


def _fastest_dtype(device: torch.device) -> torch.dtype:
    """Never fp16, in which small gradients would vanish."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.bfloat16
    return torch.bfloat16 if default_precision(device) == "bf16" else torch.float32


def _first_weights(seed: int, device: torch.device) -> dict[str, Tensor]:
    random, weights = np.random.default_rng(seed), {}
    for name, shape in glance_network.shapes().items():
        if len(shape) > 1:
            reach = (0.1 if name == "head" else 1) / math.sqrt(math.prod(shape[1:]))
            weights[name] = random.uniform(-reach, reach, shape)
        elif shape:
            weights[name] = np.full(shape, name.endswith(".norm"), float)
    return {
        name: torch.tensor(values, dtype=torch.float32, device=device, requires_grad=True)
        for name, values in weights.items()
    }


def _digest(glances: Bytes, shifts: Floats, seed: int, updates: int) -> str:
    digest = hashlib.sha256(repr((seed, updates, glance_network.shapes())).encode())
    for array in glances, shifts:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


def _save(path: Path, optimizer: Muon, done: int) -> None:
    data = io.BytesIO()
    np.savez(data, *(tensor.numpy(force=True) for tensor in optimizer.state()), done=done)
    write_whole(path, data.getvalue())


def _restore(path: Path, optimizer: Muon) -> int:
    """How many updates are done."""
    if not path.exists():
        return 0
    try:
        with path.open("rb") as file, np.load(file) as saved:
            for number, tensor in enumerate(optimizer.state()):
                tensor.copy_(torch.from_numpy(saved[f"arr_{number}"]))
            return int(saved["done"])
    except (OSError, EOFError, ValueError, KeyError, RuntimeError, zipfile.BadZipFile) as error:
        raise IllusionError(f"{path} is damaged; delete it to train from the start") from error
