"""Reads people's color matches, hue matches and lightness choices. See docs/agreement.md."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from illusionlab.color import Bools, Bytes, Floats, from_hex, from_linear, parse_color, to_bytes
from illusionlab.errors import IllusionError
from illusionlab.files import MEGABYTE, read_text
from illusionlab.inputs.masks import read_marked
from illusionlab.inputs.tables import HeaderError, Row, read_table
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.angles import DEGREES
from illusionlab.stimuli.reduction import image_stimulus
from illusionlab.stimuli.stimulus import Stimulus, square_panel

MIN_HUES = 8
_COLORS = "test", "surround", "gray", "match"
_COLUMNS = [*_COLORS, *(f"{n}_{c}" for n in _COLORS for c in "rgb"), "image", "mask", "proportion"]


@dataclass(frozen=True, eq=False)
class Matches:
    """A person saw `test` on `surround`, and set a patch on `gray` to look the same."""

    name: str
    stimuli: Sequence[Stimulus]
    target: Sequence[int]
    """Which of each stimulus's targets was matched."""
    test: Bytes
    surround: Bytes
    gray: Bytes
    measured: Floats
    """The match in sRGB from 0 to 1 or, with `hues`, the shift in degrees."""
    hues: Floats | None = None
    """Each test's angle on the hue circle along which it was matched."""


@dataclass(frozen=True, eq=False)
class Choices:
    """People said which of two targets looked lighter."""

    name: str
    stimuli: Sequence[Stimulus]
    second: Floats
    """The share who chose the second target."""
    clear: Bools
    """Whether that share differs from chance."""


Dataset: TypeAlias = Matches | Choices


def read_all(path: Path, cells: Sequence[int], resolution: int) -> tuple[list[Dataset], list[str]]:
    """The sets in a file or a folder, and a note for each file in it that holds neither form."""
    if not path.is_dir():
        return _read(path, cells, resolution), []
    datasets, notes = [], []
    for file in sorted(p for p in path.rglob("*") if p.suffix.lower() in (".csv", ".tsv", ".json")):
        try:
            datasets += _read(file, cells, resolution)
        except HeaderError:
            notes.append(f"Passed over {file}, which holds neither matches nor choices.")
    if not datasets:
        raise IllusionError(f"{path} holds no file of matches or choices")
    return datasets, notes


def _read(path: Path, cells: Sequence[int], resolution: int) -> list[Dataset]:
    if path.suffix.lower() == ".json":
        return [*_grids(path, cells)]
    try:
        rows = read_table(path, _COLUMNS)
        # One such word may be a mere value in another kind of table.
        if len(rows[0].cells.keys() & _COLUMNS) < 2:
            raise HeaderError(path)
    except HeaderError:
        raise HeaderError(
            f"{path} needs the columns test, surround, gray, match; or image, mask, proportion"
        ) from None
    return [_pictures(path, rows, resolution) if "image" in rows[0].cells else _matches(path, rows)]


def _color(row: Row, name: str) -> Floats:
    if name in row.cells:
        return from_hex(parse_color(row.cells[name])) / 255
    if f"{name}_r" not in row.cells:
        raise IllusionError(f"there is no {name}, nor {name}_r, {name}_g and {name}_b")
    rgb = np.array([row.number(f"{name}_{channel}") for channel in "rgb"])
    if not ((rgb >= 0) & (rgb <= 1)).all():
        raise IllusionError(f"{name}_r, {name}_g and {name}_b must be from 0 to 1")
    return rgb


def _matches(path: Path, rows: Sequence[Row]) -> Matches:
    by_hue = "shift_deg" in rows[0].cells
    packed = {row.cells.get("plate"): row for row in rows if row.cells.get("plate_data")}
    plates = {}
    for name, row in packed.items():
        with row.located():
            plates[name] = snapshot.unpack(row.cells["plate_data"])
    stimuli, targets, colors, measured, hues = [], [], [], [], []
    for row in rows:
        with row.located():
            test, surround, gray = (to_bytes(_color(row, name)) for name in _COLORS[:3])
            colors.append((test, surround, gray))
            measured.append(row.number("shift_deg") if by_hue else _color(row, "match"))
            hues.append(row.number("test_hue_deg") % 360 if by_hue else 0)
            if row.cells.get("palette"):
                stimulus, target = _as_shown(row, plates)
            else:
                stimulus, target = Stimulus(square_panel(), np.stack([surround, test])), 0
            stimuli.append(stimulus)
            targets.append(target)
    if by_hue and len(set(hues)) < MIN_HUES:
        raise IllusionError(
            f"{path}: hue matches need {MIN_HUES} or more test hues around the circle"
        )
    test, surround, gray = np.array(colors).transpose(1, 0, 2)
    angles = np.array(hues) if by_hue else None
    return Matches(path.name, stimuli, targets, test, surround, gray, np.array(measured), angles)


def _as_shown(row: Row, plates: dict[Any, Any]) -> tuple[Stimulus, int]:
    """The panel of a study's plate that the person looked at."""
    if not (plate := plates.get(row.cells.get("plate"))):
        raise IllusionError("no row has the plate_data of this row's plate")
    colors = row.cells["palette"].split()
    if len(colors) != len(plate.settable) or row.cells.get("target") not in plate.targets:
        raise IllusionError(f"its palette or its target does not fit {plate.name}")
    palette = plate.palette(dict(zip(plate.settable, colors, strict=True)))
    panel, geometry = next(pair for pair in plate.scored if row.cells["target"] in pair[0].targets)
    return Stimulus(geometry, palette.gather(panel.paints)[0]), panel.targets.index(
        row.cells["target"]
    )


def _pictures(path: Path, rows: Sequence[Row], resolution: int) -> Choices:
    stimuli, shares = [], []
    for row in rows:
        with row.located():
            files = (path.parent / row.cells.get(column, "") for column in ("image", "mask"))
            pixels, labels = read_marked(*files)
            if labels.max() != 2:
                raise IllusionError(f"its mask must mark two targets, not {labels.max()}")
            stimuli.append(image_stimulus(pixels, labels, DEGREES, resolution))
            shares.append(row.number("proportion"))
            if not 0 <= shares[-1] <= 1:
                raise IllusionError(f"proportion must be from 0 to 1, not {shares[-1]:g}")
    return Choices(path.name, stimuli, np.array(shares), np.array(shares) != 0.5)


def _grids(path: Path, cells: Sequence[int]) -> list[Choices]:
    try:
        figures = json.loads(read_text(path, 32 * MEGABYTE))
    except (json.JSONDecodeError, RecursionError) as error:
        raise IllusionError(f"{path} is not valid JSON: {error}") from None
    if not (isinstance(figures, list) and figures and "luminance" in str(figures[0])):
        raise HeaderError(f"{path} must hold a list of figures, each with a luminance grid")
    grids, shares, clear = [], [], []
    for number, figure in enumerate(figures, start=1):
        try:
            if (share := figure["proportion_expected"]) is None:
                continue
            luminance, labels = (
                np.array(figure["luminance"], float),
                np.array(figure["targets"], int),
            )
            if luminance.ndim != 2 or luminance.shape != labels.shape or not luminance.min() >= 0:
                raise ValueError("luminance and targets must be grids of one size, from 0 up")
            if set(labels.flat) != {0, 1, 2} or not 0 <= share <= 1 or not luminance.max():
                raise ValueError("targets must hold 0, 1 and 2, and proportion_expected 0 to 1")
            grids.append((to_bytes(from_linear(luminance / luminance.max())), labels))
            shares.append(share if figure["expected_lighter_target"] == 2 else 1 - share)
            clear.append(bool(figure.get("significantly_above_chance", share != 0.5)))
        except (KeyError, TypeError, ValueError) as error:
            problem = f"{error} is missing" if isinstance(error, KeyError) else error
            raise IllusionError(f"{path}: figure {number}: {problem}") from None
    if not grids:
        raise IllusionError(f"{path}: no figure has a proportion_expected")

    def drawn(gray: Bytes, labels: Any, cell: int) -> Stimulus:
        gray, labels = (grid.repeat(cell, axis=0).repeat(cell, axis=1) for grid in (gray, labels))
        return Stimulus.from_image(np.stack([gray] * 3, axis=-1), labels)

    return [
        Choices(
            f"{path.name}, {cell} px a cell",
            [drawn(*grid, cell) for grid in grids],
            np.array(shares),
            np.array(clear),
        )
        for cell in cells
    ]
