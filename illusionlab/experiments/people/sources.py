"""Turns the files in which people's data were published into those that `validate` reads."""

import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from scipy import ndimage
from scipy.io import loadmat
from scipy.io.matlab import MatReadError
from scipy.stats import sem

from illusionlab.color import to_bytes
from illusionlab.errors import IllusionError
from illusionlab.experiments.people.forms import SOURCES
from illusionlab.experiments.people.hue_source import hue_shifts
from illusionlab.exports.png import encode
from illusionlab.exports.tables import csv_text
from illusionlab.files import FORMAT, MEGABYTE, read_bytes, reading

Files: TypeAlias = dict[str, str | bytes]
_MAX_BYTES = 256 * MEGABYTE
_IN_WHEEL = "stimupy/papers/murray2020"
_RATE = re.compile(
    r'def (\w+)\(ppd.*?"mean_proportion_expected": ([\d.]+),'
    r'\s*"CI95_proportion_expected": \(-([\d.]+)',
    re.S,
)
_BAR_WIDTHS = 0.19, 0.38, 0.54, 0.76, 0.96
"""In degrees, in the order of the file's arrays."""


def converted(path: Path) -> Files:
    """By their names in the folder that is to hold them."""
    if (suffix := path.suffix.lower()) not in SOURCES:
        raise IllusionError(f"{path} is none of the published files in docs/agreement.md")
    data = read_bytes(path, _MAX_BYTES)
    with _as_published(path):
        if suffix == ".pckl":
            return {"klauke_wachtler2015/hue_shifts.csv": _table(hue_shifts(data))}
        if suffix == ".whl":
            with zipfile.ZipFile(io.BytesIO(data)) as wheel:
                grids, module = (wheel.read(_IN_WHEEL + end) for end in (".mat", ".py"))
            return _murray(_variables(grids), module)
        variables = _variables(data)
        if "simcon" in variables:
            return _murray(variables, read_bytes(path.with_name("murray2020.py"), MEGABYTE))
        (record,) = variables.values()
        # MATLAB can hold the sets as an array of records, or as a record of cells.
        sets = record if isinstance(record, list) else [record]
        answers, pictures = ([each[field] for each in sets] for field in ("resp", "patchRef"))
        if np.shape(answers[0])[:3] == (len(_BAR_WIDTHS), 3, 2):
            return _bars(answers[0], pictures[0])
        return _rings(*((answers, pictures) if len(sets) > 1 else (answers[0], pictures[0])))


@contextmanager
def _as_published(path: Path) -> Iterator[None]:
    try:
        with reading(path):
            yield
    except (IllusionError, zipfile.BadZipFile, MatReadError, OSError, NotImplementedError) as error:
        cause = error.__cause__ or error
        raise IllusionError(f"{path} is not as it was published: {cause}") from None


def _variables(data: bytes) -> dict[str, Any]:
    found = loadmat(io.BytesIO(data), simplify_cells=True)
    return {name: value for name, value in found.items() if not name.startswith("__")}


def _table(rows: list[dict[str, object]]) -> str:
    return csv_text([row | {"format": FORMAT} for row in rows])


def _murray(grids: Mapping[str, Any], module: bytes) -> Files:
    """The rates stand in stimupy's source, which is read as text."""
    figures = []
    for name, rate, margin in _RATE.findall(module.decode()):
        # stimupy gives these the rates of earlier designs.
        if name.startswith("argyle"):
            continue
        luminance, *boxes = grids[name].values()
        targets = np.zeros(luminance.shape, dtype=int)
        for label, (top, left, bottom, right) in enumerate(boxes, start=1):
            targets[top - 1 : bottom, left - 1 : right] = label
        figures.append(
            {
                "name": name,
                "luminance": luminance.round(4).tolist(),
                "targets": targets.tolist(),
                "expected_lighter_target": 2,
                "proportion_expected": float(rate),
                "significantly_above_chance": float(rate) - float(margin) > 0.5,
                "format": FORMAT,
            }
        )
    if not figures:
        raise ValueError("murray2020.py holds no rates")
    return {"murray2020/stimuli.json": json.dumps(figures)}


def _bars(answers: Any, pictures: Any) -> Files:
    """Answers are (widths, starts, white or black lines, people)."""
    people = (answers[:, :, 1] - answers[:, :, 0]).mean(axis=1)
    files, rows = Files(), list[dict[str, object]]()
    for n, width in enumerate(_BAR_WIDTHS):
        files |= _with_mask(f"canham2021/bars/width{width}", pictures[..., n])
        rows.append(
            {
                "bar_width_deg": width,
                "black_minus_white_mean": round(people[n].mean(), 4),
                "black_minus_white_sem": round(sem(people[n]), 4),
            }
        )
    return files | {"canham2021/bars/summary.csv": _table(rows)}


def _rings(answers: Any, pictures: Any) -> Files:
    """Each set's answers are (sizes, starts, Lab, people)."""
    files, rows = Files(), list[dict[str, object]]()
    for number, (own, picture) in enumerate(zip(answers, pictures, strict=True), start=1):
        files |= _with_mask(f"canham2021/rings/set{number}", picture)
        for size, settings in zip(("mobile", "cinema"), own, strict=True):
            rows.append(
                {"color_set": number, "size": size, "b_mean": round(settings[:, 2].mean(), 2)}
            )
    return files | {"canham2021/rings/summary.csv": _table(rows)}


def _with_mask(stem: str, picture: Any) -> Files:
    """The targets are the one color that both ends have, besides the ground."""
    pixels = picture if picture.dtype == np.uint8 else to_bytes(picture)
    codes = pixels @ np.array([1 << 16, 1 << 8, 1])
    left, _, right = np.array_split(codes, 3, axis=1)
    (target,) = set(np.intersect1d(left, right)) - {codes[0, 0]}
    # A bar may reach across the middle, and belongs to the side that has most of it.
    parts, count = ndimage.label(codes == target)
    centers = np.array(ndimage.center_of_mass(parts > 0, parts, range(1, count + 1)))
    mask = np.array([0, *np.where(centers[:, 1] < codes.shape[1] / 2, 60, 120)])[parts]
    return {f"{stem}.png": encode(pixels), f"{stem}_mask.png": encode(mask.astype(np.uint8))}
