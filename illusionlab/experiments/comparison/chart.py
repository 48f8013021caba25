"""A comparison's chart: the best value so far, against palettes and against seconds."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from illusionlab.color import Floats
from illusionlab.experiments.comparison import statistics
from illusionlab.experiments.comparison.statistics import Seeds
from illusionlab.exports import plots

_POINTS = 200
_SHORTEST = 1e-6
"""Seconds. A logarithmic axis has no zero."""
_TIME_MARGIN = 1.3
"""The factor by which the time axis goes past the curves at either end."""


def curves(runs: Mapping[str, Mapping[str, Seeds]]) -> Figure:
    figure = Figure((10, 0.4 + 3.6 * len(runs)), layout="constrained")
    grid = figure.subplots(len(runs), 2, sharey="row", squeeze=False)
    for (by_count, by_time), (plate, optimizers) in zip(grid, runs.items(), strict=True):
        times = {name: _times(seeds) for name, seeds in optimizers.items()}
        every = np.concatenate(list(times.values()))
        # Limits are given, since a logarithmic axis cannot find them where nothing is drawn.
        by_time.set(xlim=(every.min() / _TIME_MARGIN, every.max() * _TIME_MARGIN), xscale="log")
        for name, seeds in optimizers.items():
            length = min(map(len, seeds))
            counts = np.unique(np.linspace(1, length, _POINTS).round().astype(int))
            _draw(by_count, name, counts, [statistics.best_so_far(t)[counts - 1] for t in seeds])
            xs = times[name]
            _draw(by_time, name, xs, [statistics.best_by_time(trials, xs) for trials in seeds])
        by_count.set(xlabel="palettes evaluated", ylabel="best value so far", xlim=(0, length + 1))
        by_count.xaxis.set_major_locator(MaxNLocator(integer=True))
        by_count.set_title(plots.plain(plate), loc="left")
        by_time.set_xlabel("seconds")
        title = f"median of {len(seeds)} seeds" if len(seeds) > 1 else "one seed"
        if by_count.collections:
            title += ", with a 95% interval at each point"
        by_time.set_title(title, loc="right", fontsize=9)
    figure.legend(
        *grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False
    )
    return figure


def _times(seeds: Seeds) -> Floats:
    """From the earliest first trial to the end of the slowest run, so that all values count."""
    ends = np.maximum([statistics.elapsed(trials)[[0, -1]] for trials in seeds], _SHORTEST)
    return np.geomspace(ends.min(), ends.max(), _POINTS)


def _draw(axes: Axes, name: str, xs: Floats, by_seed: Sequence[Floats]) -> None:
    values = np.array(by_seed)
    median = np.ma.masked_invalid(np.median(values, axis=0))
    # The dot at the end is all that shows of a curve of one point.
    (line,) = axes.plot(xs, median, label=plots.plain(name), marker=".", markevery=[-1])
    low, high = statistics.interval(values)
    if np.isfinite(low).any():
        axes.fill_between(xs, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
