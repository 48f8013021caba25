"""How well predictions agree with people: the figures, their intervals, and the plot."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import expit
from scipy.stats import DegenerateDataWarning, bootstrap, rankdata

from illusionlab.color import Bools, Floats
from illusionlab.experiments.people.datasets import Bars, Choices, Pairs, Ratings
from illusionlab.experiments.people.effects import Effect, Estimate
from illusionlab.experiments.people.effects_chart import draw_effect, height_for
from illusionlab.exports import plots
from illusionlab.files import FORMAT
from illusionlab.observers.provenance import Provenance

_RESAMPLES, _RESAMPLES_AT_ONCE = 1000, 20
_FEWEST = 5
"""With fewer rows, a bootstrap interval means nothing."""
_NO_SHIFT = 0.02
"""A predicted shift this small is rounding, and has no direction."""
_AXES = {
    "share": ("share who chose target 2", "target 2 lighter by"),
    "rating": ("rating", "target 2 lighter by"),
    "strength": ("strength", "effect as rated"),
}
"""What is measured and what is predicted, where the two are not in one unit."""
_ACROSS = 3


@dataclass(frozen=True)
class Agreement:
    """Its intervals are from a bootstrap over the rows."""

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
        varies = share.low is not None and share.low != share.high
        interval = f" [{share.low:.0%}, {share.high:.0%}]" if varies else ""
        return f"{self.right}/{self.directed}{interval}"


def of_shifts(data: str, observer: str, predicted: Floats, measured: Floats) -> Agreement:
    """Hue shifts (rows,) in degrees, or color shifts (rows, 3) in Lab."""
    unit, guess = "degrees" if measured.ndim == 1 else "Lab", _without_rounding(predicted)
    right = (guess * measured).reshape(len(guess), -1).sum(axis=1) > 0
    directed = np.asarray(measured.reshape(len(guess), -1).any(axis=1))
    return _agreement(data, observer, unit, guess, measured, guess - measured, right, directed)


def of_pairs(data: Pairs, observer: str, seen: Floats) -> list[Agreement]:
    """From the targets as seen, in Lab. Ratings that come with strengths give two rows."""
    return of_answers(data, observer, _without_rounding(data.answers(seen)))


def of_peers(data: Pairs) -> list[Agreement]:
    return [row for peer, said in data.peers.items() for row in of_answers(data, peer, said)]


def _without_rounding(shifts: Floats) -> Floats:
    return np.where(np.abs(shifts) > _NO_SHIFT, shifts, 0)


def of_answers(data: Pairs, observer: str, answers: Floats) -> list[Agreement]:
    """Rows without an answer, which is then NaN, are left out."""
    known = np.isfinite(answers)
    guess, truth, clear = answers[known], data.measured[known], data.clear[known]
    if isinstance(data, Choices):
        # The RMS error is in the share of choices, through a logistic curve with a fitted slope.
        best = minimize_scalar(
            lambda log: ((expit(guess * np.exp(log)) - truth) ** 2).sum(), bounds=(-6, 3)
        )
        errors, right = expit(guess * np.exp(best.x)) - truth, guess * (truth - 0.5) > 0
        return [_agreement(data.name, observer, "share", guess, truth, errors, right, clear)]
    right = guess * truth > 0
    if not isinstance(data, Ratings):
        # The rings' settings hold a direction, and no size to trust.
        unit, misses = ("L*", guess - truth) if isinstance(data, Bars) else ("b*", None)
        return [_agreement(data.name, observer, unit, guess, truth, misses, right, clear)]
    name = f"{data.name}, ranks"
    rows = [_agreement(name, observer, "rating", guess, truth, None, right, clear)]
    if (sized := np.isfinite(data.strengths[known])).any():
        effects, sizes = (guess * np.sign(truth))[sized], data.strengths[known][sized]
        name, right, clear = f"{data.name}, strengths", right[sized], clear[sized]
        rows.append(_agreement(name, observer, "strength", effects, sizes, None, right, clear))
    return rows


def _agreement(
    data: str,
    observer: str,
    unit: str,
    guess: Floats,
    truth: Floats,
    errors: Floats | None,
    right: Bools,
    directed: Bools,
) -> Agreement:
    count = len(truth)

    def figures(rows: NDArray[np.int_]) -> tuple[float, float, float]:
        both = np.array([guess[rows].ravel(), truth[rows].ravel()])
        # Ratings measure confidence, and not size.
        both = rankdata(both, axis=1) if unit == "rating" else both
        flat = count < 3 or not np.ptp(both, axis=1).all()
        rms = np.nan if errors is None else np.sqrt((errors[rows] ** 2).sum() / count)
        share = right[rows][directed[rows]].mean() if directed[rows].any() else np.nan
        return np.nan if flat else np.corrcoef(both)[0, 1], rms, share

    correlation, rms, share = _estimates(figures, count)
    hits, cases = int((right & directed).sum()), int(directed.sum())
    said, seen = guess.tolist(), truth.tolist()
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
    provenance: Provenance = field(repr=False)
    degrees: Mapping[str, tuple[float, float]] = field(repr=False)
    """For each set, the least and the greatest width at which the observer saw it."""
    notes: tuple[str, ...] = ()
    studies: tuple[Effect, ...] = ()
    """Found against control, for each study among the data."""

    def to_json(self) -> dict[str, Any]:
        rows = [asdict(row) for row in self.rows]
        return {
            "format": FORMAT,
            "settings": dict(self.settings),
            "provenance": self.provenance.to_json(),
            "degrees": dict(self.degrees),
            "results": rows,
            "studies": [study.to_json() for study in self.studies],
            "notes": [*self.notes],
        }

    def figure(self) -> Figure:
        """A line of charts for each study, and then predicted against measured: a line for each
        set, or one observer's side by side."""
        sets = dict.fromkeys(row.data for row in self.rows)
        lines = [[row for row in self.rows if row.data == name] for name in sets]
        if len(lines) == len(self.rows):
            lines = [[*self.rows[n : n + _ACROSS]] for n in range(0, len(self.rows), _ACROSS)]
        across = max([*map(len, lines), _ACROSS * bool(self.studies)])
        heights = [*map(height_for, self.studies), *[2.6] * len(lines)]
        figure = Figure((2.7 * across, sum(heights)), layout="constrained")
        bands = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
        for band, study in zip(bands, self.studies, strict=False):
            draw_effect(band, study)
        for band, line in zip(bands[len(self.studies) :], lines, strict=True):
            for along, row in enumerate(line, start=1):
                _chart(band.add_subplot(1, across, along), row)
        return figure

    def _repr_png_(self) -> bytes:
        return plots.encode(self.figure())


def _chart(axes: Axes, row: Agreement) -> None:
    axes.scatter(row.measured, row.predicted, s=9, color="#1f4e79")
    guide: dict[str, Any] = {"color": "0.7", "linewidth": 0.8, "zorder": 0}
    if row.unit in _AXES:
        axes.axhline(0, **guide)
        axes.axvline(0.5 if row.unit == "share" else 0, **guide)
    else:
        axes.axline((0, 0), slope=1, **guide)
        # Or shifts that are far too small would fill the chart, and seem large.
        axes.update_datalim([(value, value) for value in np.ravel(row.measured)])
    measured, predicted = _AXES.get(row.unit, (row.unit, row.unit))
    title = f"{row.data}\n{row.observer}: {row.right}/{row.directed} right"
    axes.set_title(plots.plain(title), fontsize=8)
    axes.set_xlabel(f"people: {measured}", fontsize=8)
    axes.set_ylabel(f"predicted: {predicted}", fontsize=8)
    axes.tick_params(labelsize=8)
