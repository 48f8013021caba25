"""Reads lightness choices whose figures are grids of luminance, in the form of Murray (2020)."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from illusionlab.color import Bytes, from_linear, to_bytes
from illusionlab.errors import IllusionError, check_range
from illusionlab.experiments.people.datasets import Choices, Display
from illusionlab.files import MEGABYTE, read_text
from illusionlab.inputs.tables import HeaderError
from illusionlab.stimuli.angles import MAX_DEGREES, MIN_DEGREES
from illusionlab.stimuli.stimulus import Stimulus

CELLS = 2, 3, 4
"""Pixels a cell, for an observer that goes by pixels."""
_CELL_DEGREES = 0.5


def read_grids(path: Path, display: Display) -> list[Choices]:
    """A set for each size of cell."""
    try:
        figures = json.loads(read_text(path, 32 * MEGABYTE))
    except (json.JSONDecodeError, RecursionError) as error:
        raise IllusionError(f"{path} is not valid JSON: {error}") from None
    if not (isinstance(figures, list) and figures and "luminance" in str(figures[0])):
        raise HeaderError(f"{path} must hold a list of figures, each with a luminance grid")
    grids, shares, clear, names = [], [], [], []
    for number, figure in enumerate(figures, start=1):
        try:
            if (share := figure["proportion_expected"]) is None:
                continue
            grids.append(_grid(figure, display))
            check_range("proportion_expected", share, 0, 1)
            shares.append(share if figure["expected_lighter_target"] == 2 else 1 - share)
            clear.append(bool(figure.get("significantly_above_chance", share != 0.5)))
            names.append(str(figure.get("name", number)))
        except (KeyError, TypeError, ValueError) as error:
            problem = f"{error} is missing" if isinstance(error, KeyError) else error
            raise IllusionError(f"{path}: figure {number}: {problem}") from None
    if not grids:
        raise IllusionError(f"{path}: no figure has a proportion_expected")
    # An observer that goes by angle sees the same at any number of pixels.
    cells = {f"{path.name}, {cell} px a cell": cell for cell in display.cells or CELLS}
    if display.detailed and not display.cells:
        cells = {path.name: CELLS[0]}
    return [
        Choices(
            name=name,
            stimuli=[_drawn(*grid, cell) for grid in grids],
            measured=np.array(shares),
            clear=np.array(clear),
            figures=names,
        )
        for name, cell in cells.items()
    ]


def _grid(figure: Any, display: Display) -> tuple[Bytes, Any, float]:
    """Its grays, its targets and its width in degrees."""
    luminance, labels = np.array(figure["luminance"], float), np.array(figure["targets"], int)
    if luminance.ndim != 2 or luminance.shape != labels.shape or not luminance.min() >= 0:
        raise ValueError("luminance and targets must be grids of one size, from 0 up")
    if set(labels.flat) != {0, 1, 2} or not luminance.max():
        raise ValueError("targets must hold 0, 1 and 2, and luminance some light")
    check_range("degrees", figure.get("degrees"), MIN_DEGREES, MAX_DEGREES)
    degrees = figure.get("degrees") or display.degrees or _CELL_DEGREES * labels.shape[1]
    return to_bytes(from_linear(luminance / luminance.max())), labels, degrees


def _drawn(gray: Bytes, labels: Any, degrees: float, cell: int) -> Stimulus:
    gray, labels = (grid.repeat(cell, axis=0).repeat(cell, axis=1) for grid in (gray, labels))
    return Stimulus.from_image(np.stack([gray] * 3, axis=-1), labels, degrees=degrees)
