"""From what a user names to a plate, and the commands that concern plates as files."""

import logging
import math
import os.path
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from os import PathLike as OsPathLike
from pathlib import Path
from typing import Any, TypeAlias

from illusionlab.api.keywords import Choices, Papers, Ranges, command
from illusionlab.color import parse_color
from illusionlab.errors import IllusionError, unknown
from illusionlab.extensions.entry import KINDS, Entry
from illusionlab.extensions.objects import entry_for
from illusionlab.extensions.registry import Registry
from illusionlab.files import PathLike, check_new, write_whole
from illusionlab.optimization.folder import RUN
from illusionlab.optimization.records import PlateChanges
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.palettes import Palette
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Choice, Derived, Fixed, Free, Slot

_log = logging.getLogger(__name__)
PlateLike: TypeAlias = Plate | PathLike | Callable[..., Plate]
"""A plate, a function that makes one, a registered name, or the path of a plate file."""


def is_file_name(plate: PathLike) -> bool:
    path = Path(plate)
    return path.suffix.lower() in (".yaml", ".yml") or len(path.parts) > 1


@command
def load_plate(
    plate: PlateLike,
    *,
    plate_options: Mapping[str, Any] | None = None,
    fix: Palette | None = None,
    choose: Choices | None = None,
    papers: Papers | None = None,
    bound: Ranges | None = None,
    tolerance: float | None = None,
) -> Plate:
    """A plate, with slots fixed to a color or chosen from a list or a swatch file.

    Args:
        plate: A registered name, a plate file, a Plate, or a function that makes one.
        plate_options: The options of its generator.
        fix: A CSS color for each slot that is not to be searched.
        choose: For each slot to be chosen from a list, the colors or a swatch file.
        papers: The same for every slot that is left open, and for a derived color that all of
            the goal's targets have.
        bound: CIELCh ranges of searched slots, such as {"patch.hue": (20, 80)}.
        tolerance: The largest drift that is a match, or steady, in the search's metric.

    >>> plate = load_plate("simultaneous-contrast", fix={"patch": "tan"})
    >>> plate.targets, [*plate.searched]
    (('left', 'right'), ['left', 'right'])
    """
    if isinstance(plate, Plate):
        if plate_options:
            raise IllusionError("plate options need a generator's name, not a finished plate")
    elif callable(plate):
        plate = entry_for("plate", plate, Registry()).with_options(plate_options or {}).plate()
    elif not isinstance(plate, str | OsPathLike):
        raise IllusionError(f"a plate's name or file is needed, not a {type(plate).__name__}")
    else:
        plate = _make(str(plate), plate_options or {}, Registry(), (), None)
    if papers is not None:
        plate = replace(
            plate, slots={**plate.slots, **dict.fromkeys(_to_cut(plate), _choice(papers))}
        )
    slots = dict(plate.slots)
    for name, color in (fix or {}).items():
        plate.check_settable(name)
        slots[name] = Fixed(parse_color(color))
    for name, colors in (choose or {}).items():
        if name not in slots:
            raise unknown("slot", name, slots)
        if name in (fix or {}):
            raise IllusionError(f"{name!r} is both fixed and chosen from a list")
        slots[name] = _choice(colors)
    for key, ends in (bound or {}).items():
        name, _, measure = key.rpartition(".")
        slots[name] = _bounded(slots, name, measure.lower(), ends)
    goal, *more = (
        g if tolerance is None else replace(g, tolerance=tolerance)
        for g in plate.goals or [plate.goal]
    )
    return (
        plate
        if (slots, goal, *more) == (plate.slots, plate.goal, *plate.more_goals)
        else replace(plate, slots=slots, goal=goal, more_goals=tuple(more))
    )


def _choice(colors: Papers) -> Choice:
    if isinstance(colors, str) and re.fullmatch(r"(#[0-9a-fA-F]{6},)+(#[0-9a-fA-F]{6})?", colors):
        colors = colors.strip(",").split(",")
    if isinstance(colors, str | OsPathLike):
        from illusionlab.inputs.swatches import read_choice

        return read_choice(Path(colors))
    return Choice(tuple(colors))


def _to_cut(plate: Plate) -> list[str]:
    """Other derived slots stay so, since a shadow's or a veil's colors must agree."""
    shapes = [shape for panel in plate.panels for shape in panel.shapes]
    paints = {shape.color for shape in shapes if shape.target in plate.judged}
    names = [
        name
        for name, slot in plate.slots.items()
        if isinstance(slot, Free) or (isinstance(slot, Derived) and paints == {name})
    ]
    if any(shape.photo for shape in shapes):
        # What follows from a picture, as its veil does, is not cut from paper.
        painted = {shape.color for shape in shapes}
        names = [n for n in names if n in painted and isinstance(plate.slots[n], Free)]
    if not names:
        raise IllusionError(f"{plate.name} has no open slot to cut from the papers")
    return names


def _bounded(
    slots: Mapping[str, Slot], name: str, measure: str, ends: str | Sequence[float]
) -> Free:
    if not name:
        raise IllusionError(f"say what to bound, as in {measure}.hue=20:80")
    if name not in slots:
        raise unknown("slot", name, slots)
    if isinstance(slot := slots[name], Choice):
        raise IllusionError(
            f"{name!r} is chosen from papers or a list, so it cannot be bounded; "
            f"give it a shorter list, with --from {name}=FILE"
        )
    if not isinstance(slot, Free):
        raise IllusionError(f"{name!r} is not a free color, so it cannot be bounded")
    if measure not in vars(slot):
        raise unknown("measure", measure, vars(slot))
    try:
        low, high = map(float, ends.split(":") if isinstance(ends, str) else ends)
    except (ValueError, TypeError):
        low = high = math.nan
    if not math.isfinite(low + high):
        raise IllusionError(f"{name}.{measure} is written like 20:80, not {ends}")
    return replace(slot, **{measure: (low, high)})


def take_changes(keywords: dict[str, Any]) -> PlateChanges:
    """Takes the keywords of `load_plate` out of a run's."""
    return PlateChanges(**{name: keywords.pop(name, None) for name in vars(PlateChanges())})


def name_of(given: PlateLike, loaded: Plate) -> str:
    """As a run records it."""
    return str(given) if isinstance(given, str | OsPathLike) else loaded.name


def check_unedited(
    given: PlateLike | None,
    name: str,
    changes: PlateChanges,
    saved: Plate,
    base: Path,
    own_size: bool = False,
) -> None:
    """A run has its own copy of its plate, but an edit to the file must not pass unnoticed.

    Recorded paths start from `base`. `own_size` says that the run took the plate's viewing size.
    """

    def found(file: Any) -> Any:
        return base / file if isinstance(file, str) and (base / file).is_file() else file

    if plate := given or (found(name) if Path(found(name)).is_file() else None):
        choose = {slot: found(file) for slot, file in (changes.choose or {}).items()}
        try:
            loaded = load_plate(
                plate, **replace(changes, choose=choose, papers=found(changes.papers)).keywords()
            )
        except IllusionError as error:
            if str(given or name) != name or not _lacks_file(error):
                raise
            _log.warning("%s. The run goes on with its own copy of the plate.", error)
            return
        resized = own_size and saved.degrees and loaded.width_in_degrees != saved.degrees
        if resized or not snapshot.alike(loaded, saved):
            name = name_of(given, loaded) if given else name
            raise IllusionError(
                f"cannot resume with changed settings: plate {name} is not the run's"
            )


def _lacks_file(error: BaseException | None) -> bool:
    while error and not isinstance(error, FileNotFoundError):
        error = error.__context__
    return error is not None


def _make(
    name: str,
    options: Mapping[str, Any],
    registry: Registry,
    within: tuple[str, ...],
    folder: Path | None,
) -> Plate:
    """`within` holds the plate files that led here, and `folder` is that of the last."""
    if name in within:
        raise IllusionError(f"{name} is its own generator")
    # Only a user names a file. A plate file can name only what is registered.
    if isinstance(path := _find(name, registry, may_be_file=not within), Entry):
        return path.with_options(options).plate(folder)
    from illusionlab.inputs.plate_file import read_plate

    return read_plate(
        path,
        lambda inner, given: _make(inner, given, registry, (*within, name), path.parent),
        options,
    )


def _find(name: str, registry: Registry, may_be_file: bool) -> Entry | Path:
    """A generator, or a plate file."""
    if may_be_file and name not in registry.entries["plate"]:
        path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's raises on ~nobody)
        if is_file_name(name) or path.is_file() or (path / RUN).is_file():
            return _plate_file(path)
    entry = registry.find("plate", name)
    return entry.factory if isinstance(entry.factory, Path) else entry


def _plate_file(path: Path) -> Path:
    from illusionlab.inputs.images import PICTURE_SUFFIXES

    if (path / RUN).is_file():
        raise IllusionError(f"{path} is a run's folder, where a plate's name or file is needed")
    if path.suffix.lower() in PICTURE_SUFFIXES:
        raise IllusionError(
            f"{path} is a picture, not a plate; to make an illusion of it, give the plate "
            "photograph, and --with picture=FILE"
        )
    return path


def option_defaults(plate: PlateLike) -> dict[str, Any]:
    """What `plate_options` may set, each with its default or None."""
    if not (found := _maker(plate)):
        return {}
    if isinstance(found, Entry):
        return dict.fromkeys(found.option_types()) | found.all_options()
    from illusionlab.inputs import parameters, yaml_tree

    # What is wrong with a file is said where it is loaded.
    with suppress(IllusionError):
        return parameters.declared_in(yaml_tree.read(found))
    return {}


def file_options(plate: PlateLike) -> set[str]:
    """Those that name a file from the current folder. A plate file's start from its own."""
    return found.file_options() if isinstance(found := _maker(plate), Entry) else set()


def _maker(plate: PlateLike) -> Entry | Path | None:
    if isinstance(plate, Plate):
        return None
    if callable(plate):
        return entry_for("plate", plate, Registry())
    return _find(str(plate), Registry(), may_be_file=True)


@command
def new(out: PathLike, *, force: bool = False) -> Path:
    """Write a commented starter plate to `out`. Only `force` replaces a file.

    >>> new("mine").name
    'mine.yaml'
    """
    path = Path(out) if Path(out).suffix.lower() in (".yaml", ".yml") else Path(f"{out}.yaml")
    check_new(path, force)
    write_whole(path, (files("illusionlab.inputs") / "starter.yaml").read_bytes())
    return path


def schema() -> dict[str, Any]:
    """The JSON Schema of plate files.

    >>> "shapes" in schema()["properties"]
    True
    """
    from illusionlab.inputs.schema import json_schema

    return json_schema()


def list_all() -> dict[str, list[Any]]:
    """Each kind's names with their packages and descriptions, and any `problems` with plugins.

    >>> list_all()["objectives"][0]["name"]
    'maximize-drift'
    """
    registry = Registry()
    listing: dict[str, list[Any]] = {
        f"{kind}s": [
            {"name": name, "package": entry.package, "description": _describe(entry)}
            for name, entry in registry.entries[kind].items()
        ]
        for kind in KINDS
    }
    return listing | {"problems": registry.problems}


def _describe(entry: Entry) -> str:
    if not isinstance(entry.factory, Path):
        return (entry.factory.__doc__ or "").strip().partition("\n")[0]
    from illusionlab.inputs import yaml_tree

    try:
        tree = yaml_tree.read(entry.factory)
    except IllusionError as error:
        return f"(unreadable: {error})"
    pairs = tree.items() if isinstance(tree, dict) else ()
    return " ".join(next((str(v) for k, v in pairs if k.lower() == "description"), "").split())
