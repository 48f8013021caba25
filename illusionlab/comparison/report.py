"""A comparison's outcome, and the files that show it."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from illusionlab.comparison import statistics
from illusionlab.comparison.statistics import Seeds, Standing, Test
from illusionlab.drawing.plate import Plate
from illusionlab.exports import plots
from illusionlab.exports.card import Card
from illusionlab.exports.pages import page
from illusionlab.exports.seals import renew_exports
from illusionlab.results import FORMAT

_POINTS = 200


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
        first = next(iter(runs.values()))
        seeds, notes = len(next(iter(first.values()))), []
        if len(first) > 1 and seeds < (needed := statistics.seeds_needed(len(first))):
            notes.append(
                f"Too few seeds to tell: with {seeds}, no difference among {len(first)} optimizers "
                f"can be significant. Use {needed} or more."
            )
        else:
            notes += [
                f"On {tests[0].plate}, {seeds} seeds are too few to tell {tests[0].first} from "
                f"{tests[0].second} (corrected p = {tests[0].p_holm:.2f})."
                for _, tests in ranked
                if tests and tests[0].p_holm >= statistics.ALPHA
            ]
        if estimate:
            notes.append("These figures are estimates from a distilled observer.")
        standings = tuple(standing for standings, _ in ranked for standing in standings)
        return cls(standings, tuple(t for _, tests in ranked for t in tests), tuple(notes), runs)

    def _repr_png_(self) -> bytes:
        return plots.encode(curves(self.runs))


def curves(runs: Mapping[str, Mapping[str, Seeds]]) -> Figure:
    figure = Figure((10, 0.4 + 3.6 * len(runs)), layout="constrained")
    grid = figure.subplots(len(runs), 2, sharey="row", squeeze=False)
    for (by_count, by_time), (plate, optimizers) in zip(grid, runs.items(), strict=True):
        for name, seeds in optimizers.items():
            length = min(map(len, seeds))
            counts = np.unique(np.linspace(1, length, _POINTS).round().astype(int))
            ends = [statistics.elapsed(trials)[[0, -1]] for trials in seeds]
            first, last = np.maximum(np.median(ends, axis=0), 1e-6)
            times = np.geomspace(first, last, _POINTS)
            for axes, xs, values in (
                (
                    by_count,
                    counts,
                    [statistics.best_so_far(trials)[counts - 1] for trials in seeds],
                ),
                (by_time, times, [statistics.best_by_time(trials, times) for trials in seeds]),
            ):
                median, low, high = np.ma.masked_invalid(statistics.band(np.array(values)))
                (line,) = axes.plot(xs, median, label=plots.plain(name))
                axes.fill_between(xs, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
        by_count.set(xlabel="palettes evaluated", ylabel="best value so far")
        by_count.set_title(plots.plain(plate), loc="left")
        by_time.set(xlabel="seconds", xscale="log")
        by_time.set_title(f"median of {len(seeds)} seeds, 95% band", loc="right", fontsize=9)
    figure.legend(
        *grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False
    )
    return figure


def write(
    comparison: Comparison, plates: Mapping[str, Plate], settings: Mapping[str, Any], out: Path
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
    cards = {
        (s.plate, s.optimizer): Card(plates[s.plate], s.best.colors, s.best, s.optimizer, settings)
        for s in comparison.standings
        if s.best
    }
    values = {"comparison": comparison, "picture": picture, "cards": cards, "settings": settings}
    renew_exports(
        {
            out / "summary.csv": _csv(summary),
            out / "tests.csv": _csv(map(vars, comparison.tests)),
            out / "trials.csv": _csv(trials),
            out / "curves.png": picture,
            out / "index.html": page("comparison.html", title="Optimizers compared", **values),
        }
    )


def _words(colors: Mapping[str, str]) -> str:
    return " ".join(f"{name}={color}" for name, color in colors.items())


def _csv(rows: Iterable[Mapping[str, Any]]) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for number, row in enumerate(rows):
        if not number:
            writer.writerow([*row, "format"])
        writer.writerow([*map(_inert, row.values()), FORMAT])
    return buffer.getvalue()


def _inert(cell: object) -> object:
    """Keeps a spreadsheet from running a user's text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
