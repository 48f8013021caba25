"""From what a user names to a comparison's lineup. A new comparison is an empty one, added to."""

import logging
import os.path
import shlex
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from illusionlab.api.keywords import Options
from illusionlab.api.plates import PlateLike, check_unedited, load_plate, name_of
from illusionlab.errors import IllusionError, check_range
from illusionlab.experiments.comparison.records import MAX_SEEDS, ComparisonRecord, Lineup
from illusionlab.exports.messages import without_folders
from illusionlab.exports.sharing import option_words, shareable
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.extensions.entry import Entry
from illusionlab.extensions.objects import entry_for, is_finished
from illusionlab.extensions.registry import Registry
from illusionlab.optimization.records import PlateChanges, as_json
from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space import Space
from illusionlab.optimization.space.limits import default_bounds
from illusionlab.stimuli.plate import Plate

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rival:
    name: str
    entry: Entry | None = None
    """Only a user's factory has one."""


def rivals_of(given: Any, registry: Registry) -> dict[str, Rival]:
    """By label, from names, LABEL=NAME words, factories, or a map of labels to those."""
    if isinstance(given, Mapping):
        pairs = [*given.items()]
    else:
        listed = given.split(",") if isinstance(given, str) else given
        pairs = [*map(_labeled, listed if isinstance(listed, Collection) else [listed])]
    rivals: dict[str, Rival] = {}
    for label, optimizer in pairs:
        rival = _rival(optimizer, registry)
        if label is None and not rival.name:
            continue
        key = rival.name if label is None else str(label).strip()
        if not (key and key.isprintable() and rival.name):
            raise IllusionError(f"write LABEL=OPTIMIZER, not {f'{key}={rival.name}'!r}")
        if key == DEFAULTS.baseline != rival.name:
            raise IllusionError(f"{key} is the baseline; give {rival.name} another label")
        if key in rivals and (key, rival) != (DEFAULTS.baseline, rivals[key]):
            raise IllusionError(
                f"two of the optimizers are named {key}; "
                f"give each its own label, as in first={rival.name},second={rival.name}"
            )
        rivals[key] = rival
    return rivals


def _labeled(item: object) -> tuple[str | None, object]:
    if not isinstance(item, str):
        return None, item
    label, equals, name = item.partition("=")
    return (label, name) if equals else (None, item)


def _rival(optimizer: object, registry: Registry) -> Rival:
    if isinstance(optimizer, str):
        return Rival(optimizer.strip())
    if is_finished("optimizer", optimizer):
        raise IllusionError("every run needs a new optimizer; give its class, not an object")
    entry = entry_for("optimizer", optimizer, registry)
    return Rival(entry.name, entry)


def with_optimizers(
    lineup: Lineup, rivals: Mapping[str, Rival], options: Mapping[str, Options], seeds: int | None
) -> Lineup:
    """Those that it has may be named again, but not changed, since their runs are done."""
    check_range("seeds", seeds, 1, MAX_SEEDS)
    if lineup.optimizers and seeds and seeds < lineup.seeds:
        raise IllusionError(f"cannot resume with fewer seeds than the {lineup.seeds} that it has")
    for label in lineup.optimizers:
        was, own = lineup.name_of(label), as_json(lineup.optimizer_options.get(label, {}))
        if label in rivals and (now := rivals[label].name) not in (label, was):
            raise IllusionError(f"cannot resume with {label} as {now}: it was {was}")
        if _as_typed(options.get(label, own)) != _as_typed(own):
            raise IllusionError(
                f"cannot resume with changed settings: the options of {label} were {own}; "
                f"add the new ones under a label of their own, as in other={was}"
            )
    new = {DEFAULTS.baseline: Rival(DEFAULTS.baseline), **rivals}
    new = {label: new[label] for label in sorted(new) if label not in lineup.optimizers}
    given = {label: dict(own) for label, own in options.items() if own}
    own_classes = [label for label, rival in new.items() if rival.entry]
    return replace(
        lineup,
        # Sorted, so that neither their order nor when they were added can matter.
        optimizers=tuple(sorted([*lineup.optimizers, *new])),
        seeds=seeds or lineup.seeds,
        optimizer_options={**given, **lineup.optimizer_options},
        labels={**lineup.labels, **{label: r.name for label, r in new.items() if label != r.name}},
        python_optimizers=tuple(sorted([*lineup.python_optimizers, *own_classes])),
    )


def _as_typed(options: Options) -> dict[str, str]:
    """The same from the command line and from Python."""
    return {name.replace("-", "_"): str(value).lower() for name, value in as_json(options).items()}


def with_plates(
    record: ComparisonRecord, named: Sequence[PlateLike], base: Path
) -> ComparisonRecord:
    """Those that it has must be unedited, named again or not. Its paths start from `base`."""
    had = {p.name: (name, p) for name, p in zip(record.lineup.plates, record.plates, strict=True)}
    again: dict[str, PlateLike] = {}
    for given in named:
        try:
            plate = load_plate(given, **_from(base, record.changes).keywords())
        except IllusionError as error:
            if not (
                had and (words := shlex.join(option_words(shareable(record.changes.keywords()))))
            ):
                raise
            raise IllusionError(f"{error}. Every plate of this comparison gets {words}") from error
        if plate.name in had:
            again[plate.name] = given
        else:
            record = _with_plate(record, _recorded(name_of(given, plate), base), plate)
    for name, plate in had.values():
        check_unedited(again.get(plate.name), name, record.changes, plate, base)
    return record


def with_all_plates(record: ComparisonRecord, registry: Registry, base: Path) -> ComparisonRecord:
    """Every registered plate that can be searched as it comes. It keeps why the others cannot."""
    reasons = {}
    for name in registry.entries["plate"]:
        try:
            plate = load_plate(name, **_from(base, record.changes).keywords())
            if not plate.goals:
                raise IllusionError("there is no goal to search for")
            if plate.name not in {own.name for own in record.plates}:
                Space(plate, _bounds(record, plate))
                record = _with_plate(record, name, plate)
        except IllusionError as error:  # It needs a file, or lacks a slot that was to be fixed.
            _log.debug("This is why %s is passed over.", name, exc_info=True)
            reasons[name] = without_folders(str(error))
    for name, reason in reasons.items() if not record.plates else ():
        raise IllusionError(f"no plate can be compared so; {name}: {reason}")
    kept = {plate.name for plate in record.plates}
    return replace(record, passed_over={n: why for n, why in reasons.items() if n not in kept})


def _with_plate(record: ComparisonRecord, name: str, plate: Plate) -> ComparisonRecord:
    bounds = _bounds(record, plate)
    own = {plate.name: bounds} if bounds != record.shared.settings.bounds else {}
    return replace(
        record,
        lineup=replace(record.lineup, plates=(*record.lineup.plates, name)),
        plates=(*record.plates, plate),
        bounds={**record.bounds, **own},
        passed_over={n: why for n, why in record.passed_over.items() if n != plate.name},
    )


def _bounds(record: ComparisonRecord, plate: Plate) -> Bounds:
    """As a search of this plate alone would have, so that adding a plate changes no other."""
    widened = vars(default_bounds([plate]))
    left_open = {name: widened[name] for name in widened.keys() & set(record.origin.automatic)}
    return replace(record.shared.settings.bounds, **left_open)


def _from(base: Path, changes: PlateChanges) -> PlateChanges:
    def found(file: Any) -> Any:
        return base / file if isinstance(file, str) and (base / file).is_file() else file

    choose = {slot: found(file) for slot, file in (changes.choose or {}).items()}
    return replace(changes, choose=choose, papers=found(changes.papers))


def _recorded(name: str, base: Path) -> str:
    with suppress(ValueError):  # On Windows, another drive has no relative path.
        if base != Path.cwd() and Path(name).is_file() and not Path(name).is_absolute():
            return os.path.relpath(name, base)
    return name
