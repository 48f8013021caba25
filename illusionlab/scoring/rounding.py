"""Tells where a size that was asked for falls between the pixels that an observer is shown."""

from collections.abc import Collection, Hashable

import numpy as np

from illusionlab.observers.calibrated import CalibratedObserver
from illusionlab.stimuli.plate import Plate

_SLIGHT = 0.005
"""The share of a size that is not worth a word."""


def outlines(plate: Plate) -> set[Hashable]:
    """Equal for the shapes that two variants of a plate draw on the same pixels."""
    return {
        (shape.figure.box, panel.width, panel.height, plate.scoring_size)
        for panel, _ in plate.scored
        for shape in panel.shapes
    }


def rounding(plate: Plate, observer: CalibratedObserver, fixed: Collection[Hashable]) -> str | None:
    """In words, the shape that was rounded most, of those whose `outlines` are not `fixed`."""
    worst, said = _SLIGHT, None
    for panel, geometry in plate.scored:
        frame = panel.width, panel.height, plate.scoring_size
        shapes = [s for s in panel.shapes if s.flat and (s.figure.box, *frame) not in fixed]
        if not shapes:
            continue
        height, width = observer.raster_of(geometry).base.shape
        corners = np.array([shape.figure.box for shape in shapes]).reshape(-1, 2, 2)
        edges = np.clip(corners / (panel.width, panel.height), 0, 1) * (width, height)
        # A pixel belongs to a shape if its center does.
        asked, drawn = (np.diff(e, axis=1)[:, 0] for e in (edges, np.ceil(edges - 0.5 - 1e-7)))
        # What is under a pixel is only the cut end of a pattern.
        shares = np.abs(drawn - asked) / np.where(asked < 0.95, np.inf, asked)
        at = np.unravel_index(shares.argmax(), shares.shape)
        if shares[at] > worst:
            worst = shares[at]
            said = (
                f"a shape in {shapes[at[0]].color} that is {asked[at]:.4g} pixels "
                f"{('wide', 'high')[at[1]]} was rounded to {drawn[at]:g}, on a grid of "
                f"{width} x {height}"
            )
    return said
