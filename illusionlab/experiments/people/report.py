"""How well predictions agree with people: the figures, their intervals, and the plot."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import expit
from scipy.stats import DegenerateDataWarning, bootstrap

from illusionlab.color import Bools, Floats
from illusionlab.exports import plots
from illusionlab.files import FORMAT

_RESAMPLES, _RESAMPLES_AT_ONCE = 1000, 20
_FEWEST = 5
"""With fewer rows, a bootstrap interval means nothing."""
_NO_SHIFT = 0.02
"""A predicted shift this small is rounding, and has no direction."""


@dataclass(frozen=True)
class Estimate:
    """With a 95% bootstrap interval over rows. None where it is undefined."""

    value: float | None
    low: float | None
    high: float | None

    def __str__(self) -> str:
        if self.value is None:
            return "-"
        return f"{self.value:.3g}" + (
            f" [{self.low:.2g}, {self.high:.2g}]" if self.low is not None else ""
        )


@dataclass(frozen=True)
class Agreement:
    data: str
    observer: str
    count: int
    unit: str
    correlation: Estimate
    rms: Estimate
    share_right: Estimate
    right: int
    directed: int
    """How many rows have a direction to get right."""
    predicted: list[Any] = field(repr=False)
    measured: list[Any] = field(repr=False)

    @property
    def directions(self) -> str:
        share = self.share_right
        interval = f" [{share.low:.0%}, {share.high:.0%}]" if share.low is not None else ""
        return f"{self.right}/{self.directed}{interval}"


def of_shifts(data: str, observer: str, predicted: Floats, measured: Floats) -> Agreement:
    """Hue shifts (rows,) in degrees, or color shifts (rows, 3) in Lab."""
    unit = "degrees" if measured.ndim == 1 else "Lab"
    guess, truth = (array.reshape(len(array), -1) for array in (predicted, measured))
    right = ((guess * truth).sum(axis=1) > 0) & (np.abs(guess).max(axis=1) > _NO_SHIFT)
    directed = np.asarray(truth.any(axis=1))
    return _agreement(data, observer, unit, guess, truth, guess - truth, right, directed)


def of_choices(
    data: str, observer: str, differences: Floats, second: Floats, clear: Bools
) -> Agreement:
    """The RMS error is in the share of choices, through a logistic curve with a fitted slope."""
    differences = np.where(np.abs(differences) > _NO_SHIFT, differences, 0)
    best = minimize_scalar(
        lambda log: ((expit(differences * np.exp(log)) - second) ** 2).sum(), bounds=(-6, 3)
    )
    errors = expit(differences * np.exp(best.x)) - second
    right = differences * (second - 0.5) > 0
    return _agreement(
        data,
        observer,
        "share",
        differences[:, None],
        second[:, None],
        errors[:, None],
        right,
        clear,
    )


def _agreement(
    data: str,
    observer: str,
    unit: str,
    guess: Floats,
    truth: Floats,
    errors: Floats,
    right: Bools,
    directed: Bools,
) -> Agreement:
    count = len(truth)

    def figures(rows: NDArray[np.int_]) -> tuple[float, float, float]:
        flat = count < 3 or np.ptp(guess[rows]) <= 2 * _NO_SHIFT or not np.ptp(truth[rows])
        correlation = (
            np.nan if flat else np.corrcoef(guess[rows].ravel(), truth[rows].ravel())[0, 1]
        )
        share = right[rows][directed[rows]].mean() if directed[rows].any() else np.nan
        return correlation, np.sqrt((errors[rows] ** 2).sum(axis=1).mean()), share

    correlation, rms, share = _estimates(figures, count)
    hits, cases = int((right & directed).sum()), int(directed.sum())
    said, seen = ((a[:, 0] if a.shape[1] == 1 else a).tolist() for a in (guess, truth))
    return Agreement(data, observer, count, unit, correlation, rms, share, hits, cases, said, seen)


def _estimates(
    figures: Callable[[NDArray[np.int_]], Sequence[float]], count: int
) -> list[Estimate]:
    """`figures` works on the rows with the given indices, and gives NaN for what is undefined."""
    rows = np.arange(count)
    values = [None if np.isnan(value) else float(value) for value in figures(rows)]
    if count < _FEWEST:
        return [Estimate(value, None, None) for value in values]
    # SciPy gives up on a figure that one resample leaves undefined, so the ends are taken here.
    with warnings.catch_warnings(action="ignore", category=DegenerateDataWarning):
        resampled = bootstrap(
            (rows,),
            figures,
            n_resamples=_RESAMPLES,
            batch=_RESAMPLES_AT_ONCE,
            vectorized=False,
            method="percentile",
            random_state=np.random.default_rng(0),
        ).bootstrap_distribution
    return [
        Estimate(None, None, None)
        if value is None
        else Estimate(value, *np.nanpercentile(draws, [2.5, 97.5]).tolist())
        for value, draws in zip(values, resampled, strict=True)
    ]


@dataclass(frozen=True)
class Report:
    rows: tuple[Agreement, ...]
    settings: Mapping[str, Any] = field(repr=False)
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        rows = [asdict(row) for row in self.rows]
        return {
            "format": FORMAT,
            "settings": dict(self.settings),
            "results": rows,
            "notes": [*self.notes],
        }

    def figure(self) -> Figure:
        """Predicted against measured: a row of charts per set, and a column per observer."""
        sets = list(dict.fromkeys(row.data for row in self.rows))
        observers = list(dict.fromkeys(row.observer for row in self.rows))
        figure = Figure((2.5 * len(observers), 2.6 * len(sets)), layout="constrained")
        grid = figure.subplots(len(sets), len(observers), sharex="row", sharey="row", squeeze=False)
        for axes in grid.flat:
            axes.set_visible(False)
        for row in self.rows:
            axes = grid[sets.index(row.data), observers.index(row.observer)]
            axes.set_visible(True)
            axes.scatter(row.measured, row.predicted, s=9, color="#1f4e79")
            choices = row.unit == "share"
            if choices:
                axes.axhline(0, color="0.7", linewidth=0.8)
                axes.axvline(0.5, color="0.7", linewidth=0.8)
            else:
                axes.axline((0, 0), slope=1, color="0.7", linewidth=0.8)
            axes.set_title(
                plots.plain(f"{row.observer}\n{row.right}/{row.directed} right"), fontsize=9
            )
            axes.set_xlabel(
                "share who chose target 2" if choices else f"measured ({row.unit})", fontsize=8
            )
            if row.observer == observers[0]:
                unit = "L*" if choices else row.unit
                axes.set_ylabel(plots.plain(f"{row.data}\npredicted ({unit})"), fontsize=8)
            axes.tick_params(labelsize=8)
        return figure

    def _repr_png_(self) -> bytes:
        return plots.encode(self.figure())
