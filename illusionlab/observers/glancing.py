"""Reads stimuli by glances, with a diffusion model or with its imitation."""

from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np

from illusionlab.color import Floats, linear_light
from illusionlab.observers import glances
from illusionlab.observers.glances import CELLS, PER_DEGREE, Fixation, GlanceModel
from illusionlab.observers.pools import layout_of
from illusionlab.observers.protocol import Reading
from illusionlab.observers.sampling import Grid, separably
from illusionlab.stimuli.stimulus import Stimulus

_AT_ONCE = 256
"""Glances, which bounds the memory that a picture of many targets takes."""


def read_glancing(model: GlanceModel, stimuli: Sequence[Stimulus]) -> list[Reading]:
    """Each target's color as drawn, plus the model's mean shift on it over all glances."""
    seen, wanted = [], []
    for number, stimulus in enumerate(stimuli):
        key = "fixations", stimulus.degrees
        grid, fixations = stimulus.geometry.remembered(key, partial(_fixations, stimulus))
        picture = _on_grid(stimulus, grid)
        seen += [glances.glance_at(grid, picture, at.y, at.x, at.side) for _, at in fixations]
        wanted += [((number, target), at.weights) for target, at in fixations]
    sums: dict[tuple[int, int], Floats] = {}
    for start in range(0, len(seen), _AT_ONCE):
        images = glances.look(model, seen[start : start + _AT_ONCE])
        for (place, weights), image in zip(wanted[start:], images, strict=False):
            sums[place] = sums.get(place, 0) + np.einsum("hw,hwc->c", weights, image)
    readings = []
    for number, stimulus in enumerate(stimuli):
        found = np.array([sums[number, n] for n in range(stimulus.geometry.target_count)])
        latent = found[:, 3:] if found.shape[1] > 3 else None
        readings.append(Reading(stimulus.shown() / 255 + found[:, :3], latent))
    return readings


def _on_grid(stimulus: Stimulus, grid: Grid) -> Floats:
    """In linear light. A panel is drawn in many palettes, so its pixels are gone through once."""
    if stimulus.original is not None:
        # Or each glance would copy and convert it.
        return np.ascontiguousarray(grid.reduce(linear_light(stimulus.original)), dtype=float)
    inks = stimulus.geometry.detailed.inks
    mixing = stimulus.geometry.remembered(
        ("mixing", stimulus.degrees), lambda: grid.mixing(inks.index)
    )
    light = mixing @ linear_light(inks.colors(stimulus.colors), np.float64)
    return np.asarray(light.reshape(grid.height, grid.width, 3))


def _fixations(stimulus: Stimulus) -> tuple[Grid, list[tuple[int, Fixation]]]:
    grid = layout_of(stimulus).grid(PER_DEGREE)
    targets = range(stimulus.geometry.target_count)
    return grid, [(target, at) for target in targets for at in glances.fixations(grid, target)]


def shift_everywhere(model: GlanceModel, stimulus: Stimulus) -> Floats:
    """The model's shift at each pixel of `stimulus.in_detail()`, from glances that tile it."""
    layout = layout_of(stimulus)
    grid, scale = layout.grid(PER_DEGREE), layout.labels.shape[1] / layout.degrees
    picture = _on_grid(stimulus, grid)
    shift = np.zeros((*layout.labels.shape, 3), dtype=np.float32)
    for side, share in glances.sides(layout).items():
        (ys, down), (xs, across) = (glances.tiling(n, scale, side) for n in layout.labels.shape)
        seen = [glances.glance_at(grid, picture, y, x, side) for y, x in product(ys, xs)]
        images = np.array(glances.look(model, seen), dtype=np.float32)[..., :3]
        sheet = images.reshape(len(ys), len(xs), CELLS, CELLS, 3).swapaxes(1, 2)
        sheet = sheet.reshape(len(ys) * CELLS, -1, 3) * np.float32(share)
        shift += separably(down.astype(np.float32), sheet, across.astype(np.float32))
    return shift
