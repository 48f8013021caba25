"""Reads tables of color matches and hue matches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from illusionlab.color import Bytes, Floats, from_hex, parse_color, to_bytes
from illusionlab.errors import IllusionError
from illusionlab.experiments.people.datasets import Display, Matches
from illusionlab.inputs.tables import Row
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.raster import rasterize
from illusionlab.stimuli.shapes import Panel, Rect, Shape
from illusionlab.stimuli.stimulus import Geometry, Stimulus, square_panel

MIN_HUES = 8
_COLORS = "test", "surround", "gray", "match"
COLUMNS = [*_COLORS, *(f"{name}_{channel}" for name in _COLORS for channel in "rgb")]
_FIELD = Rect(0, 0, 11, 17)
"""In degrees, as Klauke and Wachtler (2015) showed it."""


@cache
def _hue_field() -> Geometry:
    shapes = Shape(_FIELD, "ground"), Shape(Rect(4.5, 7.5, 2, 2), "patch", target="patch")
    panel = Panel(_FIELD.width, _FIELD.height, shapes)
    return Geometry(rasterize(panel, *panel.pixel_size(44)), panel)


def read_matches(rows: Sequence[Row], display: Display) -> Matches:
    path, by_hue = rows[0].path, any("shift_deg" in row.cells for row in rows)
    plates = _Plates(rows)
    stimuli, targets, comparisons, colors, measured, hues = [], [], [], [], [], []
    for row in rows:
        with row.located():
            test, surround, gray = (to_bytes(_color(row, name)) for name in _COLORS[:3])
            colors.append((test, surround, gray))
            measured.append(row.number("shift_deg") if by_hue else _color(row, "match"))
            hues.append(row.number("test_hue_deg") % 360 if by_hue else 0)
            width = display.width(row)
            if row.cells.get("palette"):
                stimulus, target, comparison = _as_studied(row, plates.of(row), width)
            else:
                stimulus = _patch(np.stack([surround, test]), width, by_hue and display.detailed)
                target, comparison = 0, stimulus
            stimuli.append(stimulus)
            targets.append(target)
            comparisons.append(comparison)
    if by_hue and len(set(hues)) < MIN_HUES:
        raise IllusionError(
            f"{path}: hue matches need {MIN_HUES} or more test hues around the circle"
        )
    test, surround, gray = np.array(colors).transpose(1, 0, 2)
    return Matches(
        name=path.name,
        stimuli=stimuli,
        target=targets,
        comparisons=comparisons,
        test=test,
        surround=surround,
        gray=gray,
        measured=np.array(measured),
        hues=np.array(hues) if by_hue else None,
    )


def _color(row: Row, name: str) -> Floats:
    if name in row.cells:
        return from_hex(parse_color(row.cells[name])) / 255
    if f"{name}_r" not in row.cells:
        raise IllusionError(f"there is no {name}, nor {name}_r, {name}_g and {name}_b")
    rgb = np.array([row.number(f"{name}_{channel}") for channel in "rgb"])
    if not ((rgb >= 0) & (rgb <= 1)).all():
        raise IllusionError(f"{name}_r, {name}_g and {name}_b must be from 0 to 1")
    return rgb


def _patch(colors: Bytes, width: float | None, on_field: bool) -> Stimulus:
    if on_field:
        return Stimulus(_hue_field(), colors, width or _FIELD.width)
    return Stimulus(square_panel(), colors, width or Stimulus.degrees)


class _Plates:
    """The plates in a study's table. Only the first row of each sitting holds its plate."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._holders: dict[str | None, list[Row]] = defaultdict(list)
        self._unpacked: dict[str, Plate] = {}
        for row in rows:
            if packed := row.cells.get("plate_data"):
                self._holders[row.cells.get("plate")].append(row)
                with row.located():
                    self._unpacked[packed] = self._unpacked.get(packed) or snapshot.unpack(packed)

    def of(self, row: Row) -> Plate:
        """Variants may share a name. Then it is the person's own, or else the last one above."""
        if not (named := self._holders.get(row.cells.get("plate"))):
            raise IllusionError("no row has the plate_data of this row's plate")
        holders = [r for r in named if r.cells.get("person") == row.cells.get("person")] or named
        if len({holder.cells["plate_data"] for holder in holders}) > 1:
            holders = [holder for holder in holders if holder.line <= row.line]
        if not holders:
            raise IllusionError(
                "several plates have this name, and no row above says which this is; "
                "keep the rows in the order in which they were saved"
            )
        return self._unpacked[holders[-1].cells["plate_data"]]


def _as_studied(row: Row, plate: Plate, width: float | None) -> tuple[Stimulus, int, Stimulus]:
    """The panel that the person looked at, its target, and the equally high square beside it."""
    colors, target = row.cells["palette"].split(), row.cells.get("target", "")
    if len(colors) != len(plate.settable) or target not in plate.targets:
        raise IllusionError(f"its palette or its target does not fit {plate.name}")
    stimuli = plate.stimuli(plate.palette(dict(zip(plate.settable, colors, strict=True))))
    panel, stimulus = next(
        (panel, stimulus)
        for (panel, _), stimulus in zip(plate.scored, stimuli, strict=True)
        if target in panel.targets
    )
    stimulus = replace(stimulus, degrees=width or stimulus.degrees)
    height = stimulus.degrees * panel.height / panel.width
    return stimulus, panel.targets.index(target), _patch(stimulus.colors[:2], height, False)
