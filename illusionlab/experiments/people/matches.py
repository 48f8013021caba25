"""Reads tables of color matches and hue matches."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse

import numpy as np

from illusionlab.color import Bytes, Floats, from_hex, parse_color, to_bytes
from illusionlab.errors import IllusionError
from illusionlab.experiments.people.answers import plate_of, text
from illusionlab.experiments.people.datasets import Display, Matches
from illusionlab.inputs.tables import Row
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


def without_totals(rows: Sequence[Row], notes: list[str]) -> list[Row]:
    """A row of sums, means or remarks names no color that was shown. It gets a note."""
    shown = [name for name in COLUMNS if not name.startswith("match")]
    kept, others = _parted(rows, lambda row: any(map(row.cells.get, shown)))
    if not kept:  # Then the columns are at fault, as reading them will say.
        return others
    if others:
        more = f" and {len(others) - 1} more" * (len(others) > 1)
        notes.append(f"Passed over {others[0].path}:{others[0].line}{more}, with no colors.")
    return kept


def _parted(rows: Sequence[Row], is_kept: Callable[[Row], object]) -> tuple[list[Row], list[Row]]:
    return [*filter(is_kept, rows)], [*filterfalse(is_kept, rows)]


def with_known_plates(rows: Sequence[Row], notes: list[str]) -> list[Row]:
    """The rows that an observer can be shown. Any others get a note."""
    known, lost = _parted(rows, lambda r: r.cells.get("plate_data") or not r.cells.get("palette"))
    if lost:
        remedy = (
            "give the study's page along with the answers"
            if lost[0].cells.get("plate_id")
            else "keep the row that has the sitting's plate_data, above the others"
        )
        notes.append(
            f"No observer is asked about {len(lost)} rows, from {lost[0].path}:{lost[0].line}, "
            f"whose plate is not known; {remedy}."
        )
    return known


def read_matches(rows: Sequence[Row], display: Display) -> Matches:
    path, by_hue = rows[0].path, any("shift_deg" in row.cells for row in rows)
    stimuli, targets, comparisons, widths, colors, measured, hues = [], [], [], [], [], [], []
    for row in rows:
        with row.located():
            test, surround, gray = (to_bytes(color_in(row, name)) for name in _COLORS[:3])
            colors.append((test, surround, gray))
            measured.append(row.number("shift_deg") if by_hue else color_in(row, "match"))
            hues.append(row.number("test_hue_deg") % 360 if by_hue else 0)
            width = display.width(row)
            if row.cells.get("palette") and (plate := plate_of(row)):
                stimulus, target, comparison = _as_studied(row, plate, width)
                widths.append(width or plate.width_in_degrees)
            else:
                stimulus = _patch(np.stack([surround, test]), width, by_hue and display.detailed)
                target, comparison = 0, stimulus
                widths.append(stimulus.degrees)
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
        widths=widths,
        test=test,
        surround=surround,
        gray=gray,
        measured=np.array(measured),
        hues=np.array(hues) if by_hue else None,
    )


def color_in(row: Row, name: str) -> Floats:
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


def _as_studied(row: Row, plate: Plate, width: float | None) -> tuple[Stimulus, int, Stimulus]:
    """The panel that the person looked at, its target, and the equally high square beside it."""
    colors, target = row.cells["palette"].split(), text(row, "target")
    if len(colors) != len(plate.settable) or target not in plate.targets:
        raise IllusionError(f"its palette or its target does not fit {plate.name}")
    stimuli = plate.stimuli(plate.palette(dict(zip(plate.settable, colors, strict=True))))
    panel, stimulus = next(
        (panel, stimulus)
        for (panel, _), stimulus in zip(plate.scored, stimuli, strict=True)
        if target in panel.targets
    )
    if width:
        stimulus = replace(stimulus, degrees=stimulus.degrees * width / plate.width_in_degrees)
    height = stimulus.degrees * panel.height / panel.width
    return stimulus, panel.targets.index(target), _patch(stimulus.colors[:2], height, False)
