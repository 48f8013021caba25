"""A plate as `score` takes it: in every palette, variant and size, for every observer."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike as OsPathLike
from pathlib import Path
from typing import Any, TypeAlias

from illusionlab.api.batches.subjects import Order, Scorer, Unscored, read_conditions
from illusionlab.api.batches.variants import Variants
from illusionlab.color import is_color
from illusionlab.errors import IllusionError, unknown
from illusionlab.files import file_name, is_absolute, named_in
from illusionlab.inputs.conditions import SIZES, Condition, Conditions, number_in
from illusionlab.inputs.tables import column_key
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.rounding import outlines, rounding
from illusionlab.scoring.scores import Failure, Score
from illusionlab.stimuli.palettes import Palette, Palettes
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Choice

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Start:
    """A palette that the conditions change: a run's, the one that `render` draws, or none."""

    colors: Callable[[Plate], Palette]
    """For each variant of the plate."""
    labels: Mapping[str, Any]
    """The columns that name it."""


Starts: TypeAlias = Callable[[set[str]], Sequence[Start]]
"""Called with the slots that a table has columns for."""


@dataclass(frozen=True, eq=False)
class _Case:
    plate: Plate
    options: Mapping[str, Any]
    unsized: Plate | None
    """As drawn without those of its options that are numbers, if it has any."""
    degrees: float
    palette: Palettes
    columns: Mapping[str, Any]


class PlateSubject:
    """Making one checks all that can be checked before a model loads."""

    def __init__(self, order: Order, variants: Variants, starts: Starts) -> None:
        self._order, self._variants, self.jury = order, variants, order.jury
        self._conditions = conditions = self._read_conditions()
        self._options = self._option_columns()
        plates = self._plates()
        slots = dict.fromkeys(name for plate in plates for name in plate.slots)
        self._slots = {column_key(name): name for name in slots}
        if len(self._slots) < len(slots) and conditions.names:
            raise IllusionError("two of this plate's slots would have the same column name")
        self._slots = {k: name for k, name in self._slots.items() if k not in self._options}
        if plates:
            self._check_names(slots)
        held = {
            n for k, n in self._slots.items() if k in conditions.names.keys() - conditions.swept
        }
        self._cases = [self._case(start, row) for start in starts(held) for row in conditions.rows]
        unscored = [case for case in self._cases if isinstance(case, Unscored)]
        if len(unscored) == len(self._cases):
            raise IllusionError(unscored[0].error)
        self.count = (len(self._cases) - len(unscored)) * len(order.jury.requests)
        acting = {**self._options, **dict(zip(SIZES, SIZES, strict=True))}
        self.varied = [(self._slots | acting)[key] for key in conditions.swept]
        self.varied += [acting[key] for key in conditions.names if key in acting]

    def score(self, scorer: Scorer) -> list[Score | Failure]:
        groups: dict[tuple[Plate, float], dict[int, _Case]] = defaultdict(dict)
        outcomes: dict[int, list[Score | Failure]] = defaultdict(list)
        for index, case in enumerate(self._cases):
            if isinstance(case, Unscored):
                outcomes[index] = case.score(scorer)
            else:
                groups[case.plate, case.degrees][index] = case
        if len({degrees for _, degrees in groups}) > 1 and {*SIZES} & {*self._conditions.names}:
            self._order.jury.warn_of_sizes(self._conditions.table)
        fixed = _fixed_outlines(case for case in self._cases if isinstance(case, _Case))
        for (variant, degrees), cases in groups.items():
            # A copy, so that what observers work out of its geometry is let go with it.
            plate = replace(variant, degrees=degrees)
            palettes = Palettes.join([case.palette for case in cases.values()])
            first = next(iter(cases.values()))
            said = ", ".join(f"{name}={value}" for name, value in first.options.items())
            for juror in self._order.jury.jurors:
                request, provenance = juror.request, juror.provenance(degrees)
                objective, metric = request.objective(plate)(), request.settings.criteria.metric
                how = (
                    rounding(plate, juror.observer, fixed[first.unsized]) if first.unsized else None
                )
                rounded = how and f"With {said}, {how}."
                try:
                    scored = scorer(Evaluator(plate, juror.observer, objective, metric), palettes)
                except IllusionError as error:
                    # As when a distilled observer knows only one of the variants.
                    if len(groups) == len(self._order.jury.jurors) == 1:
                        raise
                    scored = [Failure(c.palette.hexes(), str(error)) for c in cases.values()]
                for (index, case), outcome in zip(cases.items(), scored, strict=True):
                    outcomes[index].append(
                        replace(
                            outcome, columns=case.columns, provenance=provenance, rounded=rounded
                        )
                    )
        return [outcome for index in range(len(self._cases)) for outcome in outcomes[index]]

    def _read_conditions(self) -> Conditions:
        order, defaults, slots = self._order, self._variants.defaults, []
        try:
            slots = [*self._variants.get(order.plate_options).slots]
        except IllusionError:
            # An option that has no default may be yet to come from the table or the sweep.
            if None not in defaults.values():
                raise
        if order.palettes is None:
            return Conditions().crossed(order.sweep)
        return read_conditions(order.palettes, [*slots, *defaults, *SIZES]).crossed(order.sweep)

    def _option_columns(self) -> dict[str, str]:
        """Each one's option. Colors are for the slot, where one has an option's name."""
        slots: set[str] = set()
        with suppress(IllusionError):
            slots = {*map(column_key, self._variants.get(self._order.plate_options).slots)}
        options = {column_key(name): name for name in self._variants.defaults}
        return {
            key: options[key]
            for key in self._conditions.names
            if key in options
            and key not in SIZES
            and not (key in slots and self._holds_colors(key))
        }

    def _holds_colors(self, key: str) -> bool:
        cells = [row.cells[key] for row in self._conditions.rows[:20] if key in row.cells]
        return bool(cells) and all(isinstance(c, list | tuple) or is_color(str(c)) for c in cells)

    def _options_of(self, row: Condition) -> dict[str, Any]:
        options = {n.replace("-", "_"): v for n, v in self._order.plate_options.items()}
        options |= {name: row.cells[key] for key, name in self._options.items() if key in row.cells}
        return {name: self._typed(name, value) for name, value in options.items()}

    def _located(self, row: Condition) -> dict[str, Any]:
        """Its options, with the files that a table names taken from the table's folder."""
        options, table = self._options_of(row), self._order.palettes
        if isinstance(table, str | OsPathLike):
            for key in (row.cells.keys() & self._options.keys()) - {*self._conditions.swept}:
                if (name := self._options[key]) in self._variants.files:
                    options[name] = named_in(Path(table).parent, options[name])
        return options

    def _typed(self, name: str, value: Any) -> Any:
        with suppress(IllusionError):  # The plate says best what is wrong with it.
            return number_in(value, name) if name in self._variants.numbers else value
        return value

    def _plates(self) -> list[Plate]:
        found = []
        for row in self._conditions.rows:
            with suppress(IllusionError):
                found.append(self._variants.get(self._located(row)))
        for plate in (plates := [*dict.fromkeys(found)]):
            self._order.jury.requests[0].objective(plate)()
        return plates

    def _check_names(self, slots: Collection[str]) -> None:
        order, conditions = self._order, self._conditions
        for name in order.colors:
            if name not in slots:
                raise unknown("slot", name, slots)
        known = [*slots, *self._variants.defaults, *SIZES]
        # A misspelled column of a fixed slot would otherwise go unnoticed.
        held = {*conditions.names, *map(column_key, order.colors)}
        if absent := [name for key, name in self._slots.items() if key not in held]:
            for key in conditions.names.keys() - {*map(column_key, known), *conditions.swept}:
                if self._holds_colors(key):
                    name = conditions.names[key]
                    raise IllusionError(f"{conditions.table}: {unknown('column', name, absent)}")
        colors = [name for name in order.colors if column_key(name) not in self._options]
        options = [name for name in order.plate_options if column_key(name) in self._options]
        conditions.check_names(known, [*colors, *options, *order.jury.sizes])

    def _case(self, start: Start, row: Condition) -> _Case | Unscored:
        given, options = self._options_of(row).items(), self._located(row)
        shown = {n: file_name(str(v)) if is_absolute(str(v)) else v for n, v in given}
        columns = {**start.labels}
        for key, name in self._conditions.names.items():
            if option := self._options.get(key):
                columns[option] = self._typed(option, self._variants.defaults[option])
            elif key not in self._slots or key in self._conditions.swept:
                name = f"given_{name}" if name in start.labels else name
                columns[key if key in SIZES else self._slots.get(key, name)] = row.cells.get(key)
        columns |= shown
        typed = {name: row.cells[key] for key, name in self._slots.items() if key in row.cells}
        try:
            if row.problem:
                raise IllusionError(row.problem)
            columns |= {
                name: number_in(row.cells[name], name) for name in SIZES if name in row.cells
            }
            plate = self._variants.get(options)
            colors = {**start.colors(plate), **self._order.colors, **typed}
            palette = plate.palette({n: color for n, color in colors.items() if n in plate.slots})
            if self._order.papers is not None:
                _check_cut(plate, palette.hexes())
            degrees = self._order.jury.degrees(row) or plate.width_in_degrees
        except IllusionError as error:
            colors = {name: str(color) for name, color in typed.items()}
            return Unscored(self._order.jury, row.locate(error), columns, colors)
        return _Case(plate, shown, self._unsized(options), degrees, palette, columns)

    def _unsized(self, options: Mapping[str, Any]) -> Plate | None:
        """Other words or another picture move shapes too, but ask for no size."""
        words = {n: value for n, value in options.items() if not isinstance(value, int | float)}
        if words == options:
            return None
        with suppress(IllusionError):  # A number may have no default.
            return self._variants.get(words)
        return self._variants.get(options)


def _fixed_outlines(cases: Iterable[_Case]) -> dict[Plate, set[Hashable]]:
    """By `unsized`, of the shapes that no number has moved, whose rounding is the plate's own."""
    kin = defaultdict[Plate, set[Plate]](set)
    for case in cases:
        if case.unsized:
            kin[case.unsized] |= {case.unsized, case.plate}
    return {unsized: set.intersection(*map(outlines, plates)) for unsized, plates in kin.items()}


def _check_cut(plate: Plate, colors: Mapping[str, str]) -> None:
    for name, slot in plate.searched.items():
        if isinstance(slot, Choice) and colors[name] not in slot.colors:
            raise IllusionError(
                f"{name}={colors[name]} is not one of the papers; "
                f"the nearest is {slot.nearest(colors[name])}"
            )
