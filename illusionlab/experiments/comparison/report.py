"""A comparison's outcome, and the files that show it."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from illusionlab.experiments.comparison import statistics
from illusionlab.experiments.comparison.chart import curves
from illusionlab.experiments.comparison.statistics import Seeds, Standing, Test
from illusionlab.exports import plots
from illusionlab.exports.card import Card
from illusionlab.exports.pages import page
from illusionlab.exports.seals import renew_exports
from illusionlab.files import FORMAT


@dataclass(frozen=True)
class Comparison:
    standings: tuple[Standing, ...]
    tests: tuple[Test, ...]
    notes: tuple[str, ...]
    runs: Mapping[str, Mapping[str, Seeds]] = field(repr=False)
    """The trials, by plate, optimizer and seed."""

    @classmethod
    def of(cls, runs: Mapping[str, Mapping[str, Seeds]], estimate: bool = False) -> "Comparison":
        ranked = [statistics.rank(plate, by_optimizer) for plate, by_optimizer in runs.items()]
        notes = [*_on_seeds(next(iter(runs.values())), [tests for _, tests in ranked])]
        notes += _on_failures(runs)
        if estimate:
            notes.append("These figures are estimates from a distilled observer.")
        standings = tuple(standing for standings, _ in ranked for standing in standings)
        return cls(standings, tuple(t for _, tests in ranked for t in tests), tuple(notes), runs)

    @property
    def has_intervals(self) -> bool:
        return any(standing.low is not None for standing in self.standings)

    def _repr_png_(self) -> bytes:
        return plots.encode(curves(self.runs))


def _on_seeds(optimizers: Mapping[str, Seeds], by_plate: Sequence[Sequence[Test]]) -> Iterator[str]:
    """What this many seeds could not show."""
    count, seeds = len(optimizers), len(next(iter(optimizers.values())))
    if count > 1 and seeds < (needed := statistics.seeds_needed(count)):
        yield (
            f"Too few seeds to tell: with {seeds}, no difference among {count} optimizers "
            f"can be significant. Use {needed} or more."
        )
    elif count > 1:
        for leaders, *_ in by_plate:
            where, names = f"On {leaders.plate}", (leaders.first, leaders.second)
            if leaders.first_wins == 0.5:
                yield f"{where}, neither {' nor '.join(names)} is ahead."
            elif leaders.p_holm >= statistics.ALPHA:
                yield (
                    f"{where}, {seeds} seeds are too few to tell {' from '.join(names)} "
                    f"(corrected p = {leaders.p_holm:.2f})."
                )
    if seeds < statistics.SEEDS_FOR_INTERVAL:
        yield f"The medians have no intervals: those need {statistics.SEEDS_FOR_INTERVAL} seeds."


def _on_failures(runs: Mapping[str, Mapping[str, Seeds]]) -> Iterator[str]:
    for plate, optimizers in runs.items():
        for name, seeds in optimizers.items():
            if failed := [trials for trials in seeds if not any(t.score for t in trials)]:
                yield (
                    f"On {plate}, every trial failed in {len(failed)} of {name}'s {len(seeds)} "
                    "runs; trials.csv has the errors."
                )


def write(
    comparison: Comparison,
    cards: Mapping[tuple[str, str], Card],
    settings: Mapping[str, Any],
    out: Path,
) -> None:
    summary = [
        vars(standing)
        | {
            "beats": " ".join(standing.beats),
            "best": _words(standing.best.colors if standing.best else {}),
        }
        for standing in comparison.standings
    ]
    trials = (
        {
            "plate": plate,
            "optimizer": optimizer,
            "seed": seed,
            "index": trial.index,
            "value": trial.score and trial.score.value,
            "drift": trial.score and trial.score.drift,
            "model_seconds": trial.model_seconds,
            "optimizer_seconds": trial.optimizer_seconds,
            "colors": _words(trial.colors),
            "error": trial.error,
        }
        for plate, optimizers in comparison.runs.items()
        for optimizer, seeds in optimizers.items()
        for seed, run in enumerate(seeds)
        for trial in run
    )
    picture = comparison._repr_png_()
    values = {"comparison": comparison, "picture": picture, "cards": cards, "settings": settings}
    renew_exports(
        {
            out / "summary.csv": _csv(summary),
            out / "tests.csv": _csv(map(vars, comparison.tests), [f.name for f in fields(Test)]),
            out / "trials.csv": _csv(trials),
            out / "curves.png": picture,
            out / "index.html": page("comparison.html", title="Optimizers compared", **values),
        }
    )


def _words(colors: Mapping[str, str]) -> str:
    return " ".join(f"{name}={color}" for name, color in colors.items())


def _csv(rows: Iterable[Mapping[str, Any]], header_if_empty: Sequence[str] = ()) -> str:
    buffer, table = io.StringIO(), list(rows)
    writer = csv.writer(buffer)
    writer.writerow([*(table[0] if table else header_if_empty), "format"])
    writer.writerows([*map(_inert, row.values()), FORMAT] for row in table)
    return buffer.getvalue()


def _inert(cell: object) -> object:
    """Keeps a spreadsheet from running a user's text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
