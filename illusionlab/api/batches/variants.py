"""One plate with any of its options, whether it was named or is a run's."""

from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from illusionlab.api.keywords import Options, Papers
from illusionlab.api.plates import PlateLike, file_options, load_plate, option_defaults
from illusionlab.errors import IllusionError
from illusionlab.files import named_in
from illusionlab.optimization.results import Result
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.plate import Plate


@dataclass(frozen=True)
class Variants:
    make: Callable[[Options], Plate]
    defaults: Mapping[str, Any]
    """Of each option. None if it has none."""
    numbers: Set[str]
    """The options that are numbers."""
    files: Set[str]
    """Those that name files."""
    _made: dict[str, Plate | IllusionError] = field(default_factory=dict)

    @classmethod
    def of(cls, plate: PlateLike, papers: Papers | None) -> Self:
        def make(options: Options) -> Plate:
            return load_plate(plate, plate_options=options, papers=papers)

        return cls(
            make, defaults := option_defaults(plate), _numbers(defaults), file_options(plate)
        )

    @classmethod
    def of_run(cls, run: Result, begun_in: Path) -> Self:
        """The run's own copy serves, unless an option is changed."""
        record, usual, files = run.record, {}, set()
        saved = run.plate.at(record.setup.settings.viewing.degrees)
        source = begun_in / record.plate if (begun_in / record.plate).is_file() else record.plate
        own = {n.replace("-", "_"): v for n, v in (record.changes.plate_options or {}).items()}
        with suppress(IllusionError):
            usual, files = option_defaults(source), file_options(source)
        found = own | {n: named_in(begun_in, own[n]) for n in files if isinstance(own.get(n), str)}

        def redrawn(options: Options) -> Plate:
            tolerance = record.changes.tolerance
            plate = load_plate(source, plate_options={**found, **options}, tolerance=tolerance)
            chosen = {*(record.changes.fix or {}), *saved.searched} & plate.slots.keys()
            slots = {**plate.slots, **{name: saved.slots[name] for name in chosen}}
            return replace(plate, slots=slots, degrees=saved.degrees)

        @cache
        def is_unchanged() -> bool:
            with suppress(IllusionError):
                return snapshot.alike(redrawn({}), saved)
            return False

        def make(options: Options) -> Plate:
            if options and not is_unchanged():
                raise IllusionError(
                    f"the run's options cannot be changed: {record.plate} is gone, or is no "
                    "longer the plate that was searched"
                )
            return redrawn(options) if options else saved

        return cls(make, usual | own, _numbers(usual), files)

    def get(self, options: Options) -> Plate:
        if (key := repr(sorted(options.items()))) not in self._made:
            try:
                self._made[key] = self.make(options)
            except IllusionError as error:
                self._made[key] = error
        if isinstance(made := self._made[key], IllusionError):
            raise made.with_traceback(None)
        return made


def _numbers(defaults: Mapping[str, Any]) -> set[str]:
    return {name for name, default in defaults.items() if type(default) in (int, float)}
