"""Tells apart all that `score` may be given: plates, runs, pictures, folders and tables."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike as OsPathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from illusionlab.api.batches.names import from_common_folder, told_apart
from illusionlab.api.batches.pictures import PictureSubject
from illusionlab.api.batches.plates import PlateSubject, Start
from illusionlab.api.batches.subjects import Order, Subject, Unscored, read_conditions
from illusionlab.api.batches.variants import Variants
from illusionlab.api.plates import PlateLike
from illusionlab.errors import IllusionError
from illusionlab.extensions.registry import Registry
from illusionlab.files import PathLike, file_name, is_absolute, is_same_file, legible, named_in
from illusionlab.inputs.arrays import ARRAY_SUFFIXES, IMAGE
from illusionlab.inputs.conditions import SIZES, Conditions
from illusionlab.inputs.marked import REFUSED_SUFFIXES, Given, as_given
from illusionlab.inputs.pairing import SUFFIXES, Masks, pictures_in
from illusionlab.inputs.tables import HeaderError
from illusionlab.optimization.folder import RUN, RunFolder
from illusionlab.optimization.results import Result
from illusionlab.stimuli.palettes import Palette
from illusionlab.stimuli.plate import Plate

PictureLike: TypeAlias = PathLike | np.ndarray | Mapping[str, Any]
Source: TypeAlias = PlateLike | Result | PictureLike
_PICTURES = *SUFFIXES, *ARRAY_SUFFIXES, *REFUSED_SUFFIXES
_TABLES = ".csv", ".tsv"
_FOR_PLATES = "objective", "objective_options", "either_way"
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sources:
    subjects: Sequence[Subject]
    many: bool
    """Whether they call for a list of scores, however few it holds."""


def read_sources(given: Any, mask: Any, order: Order) -> Sources:
    listed = _is_list(given)
    named = (
        isinstance(given, Mapping) and IMAGE not in given and all(map(_is_whole, given.values()))
    )
    sources = [*given.values()] if named else [*given] if listed else [given]
    if not sources:
        raise IllusionError("there is nothing to score")
    if _is_list(mask) and len(mask) != len(sources):
        raise IllusionError(f"there are {len(sources)} pictures, and {len(mask)} masks")
    masks = [*map(_mask, mask)] if _is_list(mask) else [_mask(mask)] * len(sources)
    many = listed or named
    subjects: list[Subject] = []
    kinds = [_kind(source, mask is not None) for source in sources]
    names = [*map(str, given)] if named else _names(sources, kinds)
    _refuse_unused({kind in ("plate", "run") for kind in kinds}, mask, order)
    for source, kind, its_mask, name in zip(sources, kinds, masks, names, strict=True):
        try:
            subjects += _subjects(source, kind, its_mask, name, order, many)
        except IllusionError as error:
            if not many:
                raise
            is_path = isinstance(source, str | OsPathLike)
            label = {
                kind: legible(file_name(str(source))) if is_path and isinstance(name, int) else name
            }
            subjects.append(Unscored(order.jury, str(error), label))
    if all(isinstance(subject, Unscored) for subject in subjects):
        errors = (subject.error for subject in subjects if isinstance(subject, Unscored))
        raise IllusionError(next(errors, "these are all masks, and none is a picture"))
    if len(metrics := sorted({each.jury.metric for each in subjects if each.count})) > 1:
        raise IllusionError(
            f"these would be scored by {' and '.join(metrics)}, since a run keeps its own metric; "
            "choose one with --metric"
        )
    return Sources(
        _with_file_names(subjects), many or order.many or kinds[0] not in ("plate", "picture")
    )


def _names(sources: Sequence[object], kinds: Sequence[str]) -> Sequence[str | int]:
    """A number stands for one that has no name yet."""
    numbers, known = range(1, len(sources) + 1), dict[int, str]()
    for kind in "plate", "run":
        known |= told_apart({n: sources[n - 1] for n in numbers if kinds[n - 1] == kind})
    return [known.get(n, n) for n in numbers]


def _is_whole(given: object) -> bool:
    """One thing, and not a row of an array's numbers."""
    return (
        np.ndim(given) > 1
        if isinstance(given, np.ndarray)
        else not isinstance(given, list | tuple | int | float)
    )


def _is_list(given: object) -> bool:
    return isinstance(given, list | tuple) and all(map(_is_whole, given))


def _kind(source: object, has_mask: bool) -> str:
    if isinstance(source, Result):
        return "run"
    if not isinstance(source, str | OsPathLike):
        return "plate" if isinstance(source, Plate) or callable(source) else "picture"
    path = Path(source)
    if path.is_dir():
        # A folder that happens to have a plate's name does not hide it.
        if isinstance(source, str) and source in Registry().entries["plate"]:
            return "plate"
        return "run" if (path / RUN).is_file() else "folder"
    if path.suffix.lower() in _TABLES:
        return "table"
    has_mask &= path.is_file() and path.suffix.lower() not in (".yaml", ".yml")
    return "picture" if has_mask or path.suffix.lower() in _PICTURES else "plate"


def _refuse_unused(are_plates: set[bool], mask: object, order: Order) -> None:
    if all(are_plates):
        if order.size:
            raise IllusionError("size is for images; a generator takes it as an option")
        if mask is not None or order.linear is not None:
            raise IllusionError(
                f"{'linear' if mask is None else 'a mask'} is for images, not plates"
            )
    elif not any(are_plates):
        if order.colors or order.palettes is not None:
            raise IllusionError("an image is scored with a --mask of its targets, and no colors")
        given = order.jury.requests[0].given
        for name in *_FOR_PLATES, "plate_options", "papers":
            if given.get(name) or vars(order).get(name):
                raise IllusionError(f"{name} is for plates, and does nothing to a picture")


def _mask(given: Any) -> Given | Masks:
    if given is None:
        return Masks()
    mask = as_given(given, "a mask")
    return Masks(mask) if isinstance(mask, Path) and mask.is_dir() else mask


def _subjects(
    source: Any, kind: str, mask: Given | Masks, name: str | int, order: Order, many: bool
) -> Sequence[Subject]:
    if kind == "plate":
        return [_plate(source, name, order)]
    if kind == "run":
        return [_run(source, name, order)]
    if kind == "table":
        return [*_pictures_of_table(Path(source), mask, order)]
    conditions = Conditions().crossed(order.sweep)
    conditions.check_names(SIZES, order.jury.sizes)
    pictures = pictures_in(Path(source)) if kind == "folder" else [as_given(source, "a picture")]
    if many or kind == "folder":
        # A pattern such as *.png names the masks too.
        masks = mask if isinstance(mask, Masks) else Masks()
        pictures = [
            p
            for p in pictures
            if not (isinstance(p, Path) and (masks.is_mask(p) or is_same_file(p, mask)))
        ]
    if kind == "folder" and not pictures:
        raise IllusionError(f"{source} holds no run, and no pictures ({', '.join(SUFFIXES)})")
    alone = not many and kind == "picture"
    return [PictureSubject(order, p, mask, {"picture": name}, conditions, alone) for p in pictures]


def _with_file_names(subjects: list[Subject]) -> list[Subject]:
    """Files go by their paths from the folder that holds them all, which tells nothing private."""
    files = {
        index: (subject, subject.picture)
        for index, subject in enumerate(subjects)
        if isinstance(subject, PictureSubject)
        and isinstance(subject.picture, Path)
        and isinstance(subject.labels.get("picture"), int)
    }
    names = from_common_folder([path for _, path in files.values()])
    for (index, (subject, _)), name in zip(files.items(), names, strict=True):
        subjects[index] = replace(subject, labels={"picture": name})
    return subjects


def _pictures_of_table(path: Path, mask: Given | Masks, order: Order) -> Iterator[Subject]:
    try:
        table = read_conditions(path, ["image", "picture", "mask", *SIZES])
    except HeaderError:
        table = Conditions()
    if not (column := next((key for key in ("image", "picture") if key in table.names), None)):
        raise IllusionError(
            f"{path} has no column image; a table of palettes goes after a plate and --palettes"
        )
    given = [*order.jury.sizes, *([] if isinstance(mask, Masks) else ["mask"])]
    table.crossed(order.sweep).check_names([column, "mask", *SIZES], given)
    for row in table.rows:
        files = {key: str(row.cells[key]) for key in (column, "mask") if key in row.cells}
        shown = {key: file_name(name) for key, name in files.items() if is_absolute(name)}
        problem = row.problem or ("" if column in files else f"there is no {column}")
        rows = [replace(row, cells={**row.cells, **shown}, problem=problem)]
        picture = named_in(path.parent, files.get(column, ""))
        own = named_in(path.parent, files["mask"]) if "mask" in files else mask
        yield PictureSubject(
            order, picture, own, {}, replace(table, rows=rows).crossed(order.sweep)
        )


def _plate(plate: PlateLike, name: str | int, order: Order) -> Subject:
    variants = Variants.of(plate, order.papers)
    if isinstance(name, int):
        name = variants.get(order.plate_options).name
    remark = cache(_log.warning)  # Once for all of its variants.

    @cache
    def usual(variant: Plate) -> Palette:
        if (colors := _shipped_colors(variant)) and variant.searched:
            remark("No colors were given, so a plate has those that render draws it in.")
        return colors

    def starts(in_table: set[str]) -> list[Start]:
        colorless = not (order.colors or in_table) and order.papers is None
        return [Start(usual, {"plate": name}) if colorless else _always({}, {"plate": name})]

    return PlateSubject(order, variants, starts)


def _always(colors: Palette, labels: Mapping[str, Any]) -> Start:
    return Start(lambda _: colors, labels)


def _shipped_colors(plate: Plate) -> Palette:
    """Those that `render` would draw it in."""
    from illusionlab.api.exhibits import shipped

    exhibit = shipped(plate)
    colors = exhibit.cards[0].colors if exhibit else next(iter(plate.examples), {})
    return {name: colors[name] for name in plate.settable if name in colors}


def _run(source: Result | PathLike, name: str | int, order: Order) -> Subject:
    if isinstance(source, Result):
        run, begun_in = source, Path()
    else:
        folder = RunFolder(Path(source), resumed=True)
        run, begun_in = folder.read_result(), folder.begun_in()
    if not run.found:
        _log.warning("The run of %s found nothing, so its closest try is scored.", run.plate.name)

    def starts(in_table: set[str]) -> list[Start]:
        if in_table and in_table >= run.plate.searched.keys() - order.colors.keys():
            return [_always({}, {"run": name})]
        palettes = ({s: score.colors[s] for s in run.plate.settable} for score in run.palettes)
        return [_always(colors, {"run": name, "rank": n}) for n, colors in enumerate(palettes, 1)]

    variants = Variants.of_run(run, begun_in)
    return PlateSubject(replace(order, jury=order.jury.after(run.record)), variants, starts)
