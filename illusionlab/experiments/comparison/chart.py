"""A comparison's charts. Each is drawn once, at a size that a phone can show, and then tiled."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, PercentFormatter
from PIL import Image

from illusionlab.color import Floats
from illusionlab.experiments.comparison import statistics
from illusionlab.experiments.comparison.overall import Overall
from illusionlab.experiments.comparison.statistics import Seeds
from illusionlab.exports import plots
from illusionlab.exports.fonts import add_fallbacks

_POINTS = 200
_SHORTEST = 1e-6
"""Seconds. A logarithmic axis has no zero."""
_TIME_MARGIN = 1.3
"""The factor by which the time axis goes past the curves at either end."""
_WIDTH, _DPI = 3.8, 220
"""Inches. At the width of a small phone, 10-point text is then 12 pixels high."""
_LEFT, _RIGHT, _TOP, _PLOT, _AXIS, _LEGEND_ROW = 0.82, 0.16, 0.34, 2.2, 0.54, 0.21
"""Inches. Set margins save a layout engine's second drawing of each chart."""
_LETTERS = 34
"""About how many fit across."""
_DASHES = "-", "--", "-.", ":"


def curves(plate: str, optimizers: Mapping[str, Seeds]) -> tuple[Figure, Figure]:
    """The best value so far, against palettes and against seconds."""
    names = [*optimizers]
    by_count, by_time = _axes(plate, names), _axes(plate, names)
    length = max(1, *(len(trials) for seeds in optimizers.values() for trials in seeds))
    counts = np.unique(np.linspace(1, length, _POINTS).round().astype(int))
    times = {name: _times(seeds) for name, seeds in optimizers.items()}
    every = np.concatenate([*times.values()])
    ends = (every.min(), every.max()) if len(every) else (1, 1)
    _logarithmic(by_time, ends[0] / _TIME_MARGIN, ends[1] * _TIME_MARGIN)
    for name, seeds in optimizers.items():
        style, xs = _style(name, names), times[name]
        _draw(by_count, counts, [statistics.best_by_count(t, counts) for t in seeds], style)
        _draw(by_time, xs, [statistics.best_by_time(trials, xs) for trials in seeds], style)
    by_count.set(xlabel="palettes evaluated", xlim=(0, length + 1))
    by_count.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    by_time.set_xlabel("seconds")
    lows, highs = zip(by_count.get_ylim(), by_time.get_ylim(), strict=True)
    for axes in by_count, by_time:
        axes.set(ylabel="best value so far, median", ylim=(min(lows), max(highs)))
    return _finished(by_count), _finished(by_time)


def shares(overall: Overall) -> Figure:
    names, plates = sorted(reach.optimizer for reach in overall.standings), len(overall.targets)
    axes = _axes(f"Over {plates} plate{'s' * (plates > 1)}", names)
    counts = np.arange(len(overall.standings[0].shares)) + 1
    _logarithmic(axes, 1, counts[-1] * 1.08)
    for reach in overall.standings:
        axes.step(counts, reach.shares, where="post", **_style(reach.optimizer, names))
    axes.set(xlabel="palettes evaluated", ylabel="target values reached", ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _finished(axes)


def picture(figure: Figure) -> Image.Image:
    add_fallbacks(figure)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    return Image.frombytes("RGBA", size, pixels).convert("RGB")


def tiled(rows: Sequence[Sequence[Image.Image]]) -> Image.Image:
    return Image.fromarray(np.vstack([np.hstack([*map(np.asarray, row)]) for row in rows]))


def encode(image: Image.Image) -> bytes:
    image.save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()


def _short(text: str) -> str:
    """Both ends of a long name are kept, since labels often differ only at the end."""
    half = _LETTERS // 2 - 1
    return plots.plain(text if len(text) <= _LETTERS else f"{text[:half]}…{text[-half:]}")


def _columns(names: Sequence[str]) -> int:
    return 2 if max(map(len, names)) <= _LETTERS // 2 - 3 else 1


def _axes(title: str, names: Sequence[str]) -> Axes:
    below = _AXIS + _LEGEND_ROW * math.ceil(len(names) / _columns(names)) + 0.1
    height = _TOP + _PLOT + below
    box = _LEFT / _WIDTH, below / height, 1 - (_LEFT + _RIGHT) / _WIDTH, _PLOT / height
    axes = Figure((_WIDTH, height), dpi=_DPI).add_axes(box)
    axes.figure.suptitle(_short(title), fontsize=11, y=1 - 0.1 / height)
    axes.spines[["top", "right"]].set_visible(False)
    axes.yaxis.set_major_locator(MaxNLocator(5))
    axes.yaxis.set_major_formatter("{x:.4g}")
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    return axes


def _logarithmic(axes: Axes, low: float, high: float) -> None:
    # Limits are given, since a logarithmic axis cannot find them where nothing is drawn.
    axes.set(xlim=(low, high), xscale="log")
    subs = (1, 2, 5) if high / low < 50 else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=subs, numticks=5))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter("{x:g}")


def _finished(axes: Axes) -> Figure:
    figure, names = axes.figure, [str(line.get_label()) for line in axes.lines]
    assert isinstance(figure, Figure)
    figure.legend(loc="lower center", ncols=_columns(names), frameon=False, borderaxespad=0.2)
    return figure


def _style(name: str, names: Sequence[str]) -> dict[str, Any]:
    """The same in every chart. The dot at the end is all that shows of a curve of one point."""
    place = sorted(names).index(name)
    look = {"color": f"C{place}", "linestyle": _DASHES[place % len(_DASHES)]}
    return look | {"label": _short(name), "marker": ".", "markevery": [-1]}


def _times(seeds: Seeds) -> Floats:
    """From the earliest first trial to the end of the slowest run, so that all values count."""
    ends = np.maximum([statistics.elapsed(t)[[0, -1]] for t in seeds if t], _SHORTEST)
    return np.geomspace(ends.min(), ends.max(), _POINTS) if len(ends) else ends


def _draw(axes: Axes, xs: Floats, by_seed: Sequence[Floats], style: Mapping[str, Any]) -> None:
    values = np.array(by_seed)
    if not len(xs):
        axes.plot([], [], **style)[0].set_markevery(None)
        return
    axes.plot(xs, np.ma.masked_invalid(np.median(values, axis=0)), **style)
    low, high = statistics.interval(values)
    if np.isfinite(low).any():
        axes.fill_between(xs, low, high, color=style["color"], alpha=0.15, linewidth=0)
