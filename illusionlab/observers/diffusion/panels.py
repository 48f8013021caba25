"""The plain reading: a whole panel is inverted, and each target's mean is read out."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import max_pool2d

from illusionlab.errors import IllusionError
from illusionlab.observers.diffusion.inverter import Course, Inverter, Shifts, resample
from illusionlab.observers.protocol import Reading, Readings
from illusionlab.stimuli.stimulus import BASE_RESOLUTION, Stimulus


def read_panels(
    inverter: Inverter, stimuli: Sequence[Stimulus], course: Course, overview: bool = True
) -> list[Readings]:
    groups = defaultdict(list)
    for index, stimulus in enumerate(stimuli):
        shape = stimulus.geometry.for_model(inverter.model.resolution).base.shape
        groups[(*shape, stimulus.geometry.target_count)].append(index)
    read = partial(_read_batch, inverter, course, overview)
    found: dict[int, Shifts] = {}
    for (height, width, _), indices in groups.items():
        alike = [stimuli[index] for index in indices]
        found |= zip(indices, inverter.batches.map(read, alike, height, width), strict=True)
    inverter.check([*found.values()], course)
    return [
        {key: Reading(means[:, :3], means[:, 3:]) for key, means in found[index].items()}
        for index in range(len(stimuli))
    ]


def _read_batch(
    inverter: Inverter, course: Course, overview: bool, stimuli: Sequence[Stimulus]
) -> list[Shifts]:
    """A row for each target: its color as read out, and then its latent."""
    model = inverter.model
    drawn = [stimulus.draw(model.resolution / BASE_RESOLUTION) for stimulus in stimuli]
    labels = np.stack([masks for _, masks in drawn])
    if not labels.any(axis=(2, 3)).all():
        raise IllusionError(f"a target vanishes at this model's {model.resolution} pixels")
    images = inverter.images([pixels for pixels, _ in drawn])
    masks = torch.from_numpy(labels).to(model.device).float()
    views = [(images, masks)]
    # A model knows whole scenes at one size only, so a larger image is seen at that size too.
    if overview and (ratio := model.resolution / min(images.shape[2:])) < 1:
        size = [round(side * ratio) for side in images.shape[2:]]
        views.append((resample(images, size), resample(masks, size)))
    found = [
        inverter.shifts(view, course, partial(_means, _inside(cover, model.shrink // 2)))
        for view, cover in views
    ]
    for shown, *seen in zip(_means(masks, images).cpu().numpy(), *found, strict=True):
        for key, means in seen[0].items():
            means[:, :3] = shown + np.mean([view[key][:, :3] for view in seen], axis=0)
    return found[0]


def _inside(masks: Tensor, reach: int) -> Tensor:
    """A VAE rings at edges, so only the inside is read of a target that has one."""
    if not reach:
        return masks
    inside = 1 - max_pool2d(1 - masks, 2 * reach + 1, stride=1, padding=reach)
    return torch.where(inside.sum(dim=(2, 3), keepdim=True) > 0, inside, masks)


def _means(masks: Tensor, pictures: Tensor) -> Tensor:
    """(images, targets, channels)."""
    return torch.einsum("nchw,nthw->ntc", pictures, masks) / masks.sum(dim=(2, 3))[..., None]
