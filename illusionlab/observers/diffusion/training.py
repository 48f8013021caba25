"""Fits a distilled observer's network to sampled readings."""

import math
from itertools import pairwise

import numpy as np
import torch
from torch.nn.functional import silu, smooth_l1_loss

from illusionlab.color import Bytes, Floats, delta_e, to_lab
from illusionlab.observers.diffusion.devices import one_thread
from illusionlab.observers.panel_networks import Accuracy, Network, features
from illusionlab.stimuli.stimulus import Geometry

_BATCH, _EPOCHS, _MAX_UPDATES = 256, 300, 24_000


def width_for(networks: int, paints: int, targets: int) -> int:
    """The widest hidden layers, up to 128, with which all networks fit in 1 MB as float16."""
    ends = features(np.zeros((paints, 3), dtype=np.uint8)).size + 3 * targets + 3
    weights = 450_000 / networks
    return min(128, int((math.sqrt(ends**2 + 8 * weights) - ends) / 4))


@one_thread()
def fit(
    geometry: Geometry, colors: Bytes, raw: Floats, seed: int, width: int = 128
) -> tuple[Network, Floats]:
    """The network, and its raw CIEDE2000 errors on the last tenth, which it does not learn from."""
    held = max(len(colors) // 10, 1)
    shifts = (raw - geometry.raster.shown(colors) / 255).reshape(len(colors), -1)
    inputs, outputs = (
        torch.tensor(a[:-held], dtype=torch.float32) for a in (features(colors), shifts)
    )
    random = torch.Generator().manual_seed(seed)
    sizes = inputs.shape[1], width, width, width, outputs.shape[1]
    layers = [
        (torch.randn(before + 1, after, generator=random) / math.sqrt(before)).requires_grad_()
        for before, after in pairwise(sizes)
    ]
    updates = min(_MAX_UPDATES, _EPOCHS * math.ceil(len(inputs) / _BATCH) + 500)
    optimizer = torch.optim.AdamW(layers, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=updates)
    for _ in range(updates):
        rows = torch.randint(len(inputs), (_BATCH,), generator=random)
        values = inputs[rows]
        for layer in layers[:-1]:
            values = silu(torch.addmm(layer[-1], values, layer[:-1]))
        values = torch.addmm(layers[-1][-1], values, layers[-1][:-1])
        optimizer.zero_grad()
        smooth_l1_loss(values, outputs[rows], beta=0.02).backward()
        optimizer.step()
        schedule.step()
    # Rounded as the file rounds them, so that the error is the file's.
    network = Network(tuple(layer.detach().half().double().numpy() for layer in layers))
    guessed = network.read(geometry, colors[-held:])
    return network, delta_e(to_lab(guessed), to_lab(raw[-held:])).ravel()


def summarize(errors: Floats, samples: int) -> Accuracy:
    median, worst = np.percentile(errors, [50, 95]).round(3).tolist()
    return Accuracy(samples, median, worst)
