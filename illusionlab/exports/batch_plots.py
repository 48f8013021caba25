"""Charts of many scores: drift against what was swept, or else a bar for each."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from illusionlab.errors import IllusionError
from illusionlab.exports.plots import plain, sign
from illusionlab.scoring.scores import Score

# Okabe and Ito's colors, which people with a color deficiency can tell apart, but for the yellow.
_COLORS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#777777"
_DASHES = "-", "--", ":"
_MOST_ROWS, _MOST_BARS, _MOST_TICKS, _LONGEST = 4, 120, 12, 48
_AXES = {
    "degrees": "Width in degrees of visual angle",
    "width_cm": "Width in cm",
    "distance_cm": "Distance in cm",
}
_NAMING = "picture", "image", "plate", "run", "rank"
_AGAINST = "Against the direction\nthat people see"
_BESIDE: dict[str, Any] = {
    "loc": "upper left",
    "bbox_to_anchor": (1, 1),
    "frameon": False,
    "fontsize": 9,
}


@dataclass(frozen=True, eq=False)
class _Point:
    score: Score
    what: Mapping[str, Any]
    """The columns that name it, and those that were varied."""
    observer: str


def chart(scored: Sequence[Score], varied: Sequence[str], credit: str) -> Figure:
    if not scored:
        raise IllusionError("nothing has a score, so there is nothing to plot")
    points = [_point(each, varied) for each in scored]
    along = [n for n in varied if len({str(p.what[n]) for p in points} - {"None"}) > 1]
    pictures = Counter(
        p.what.get("image") or p.what.get("picture") for p in _by(points[0].observer, points)
    )
    # A table's pictures, each at a size of its own, are no sweep.
    if max(pictures.values()) == 1 and None not in pictures:
        along = []
    figure = _lines(points, along[:_MOST_ROWS]) if along else _bars(points)
    shared = [_words(n, v) for n, v in points[0].what.items() if _is_shared(points, n)]
    if all(each.colors == scored[0].colors for each in scored):
        shared += [f"{name}={color}" for name, color in scored[0].colors.items()]
    figure.suptitle(plain(", ".join(shared)), fontsize=10, wrap=True)
    sign(figure, credit)
    return figure


def _point(score: Score, varied: Sequence[str]) -> _Point:
    assert score.provenance
    what = {name: score.columns[name] for name in _NAMING if name in score.columns}
    what |= {name: score.columns.get(name) for name in varied}
    if "degrees" in varied:
        what["degrees"] = score.provenance.degrees
    return _Point(score, what, score.provenance.observer + " (estimate)" * score.estimate)


def _is_shared(points: Sequence[_Point], name: str) -> bool:
    return all(point.what.get(name) == points[0].what.get(name) for point in points)


def _words(name: str, value: object) -> str:
    if name in _NAMING:
        return f"{name} {value}" if isinstance(value, int) else str(value)
    return f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}"


def _series(points: Sequence[_Point], along: str | None) -> list[tuple[str, list[_Point]]]:
    """The points that differ only `along` one name and in who saw them, each set with a label."""
    # An option may add slots, and a swept color changes those that are derived from it.
    slots = [n for n in points[0].score.colors if all(n in p.score.colors for p in points)]
    by_colors = along is not None and along not in slots
    groups: dict[str, list[_Point]] = defaultdict(list)
    repeats: Counter[str] = Counter()
    for point in points:
        repeats[place := repr((point.what, point.observer))] += 1
        others = {name: value for name, value in point.what.items() if name != along}
        palette = [point.score.colors[name] for name in slots] if by_colors else repeats[place]
        groups[repr((others, palette))].append(point)
    return [*zip(_labels([*groups.values()], along), groups.values(), strict=True)]


def _labels(groups: Sequence[Sequence[_Point]], along: str | None) -> list[str]:
    """What tells them apart: their names and settings, or a table's own column, or colors."""
    firsts = [group[0] for group in groups]
    labels = [
        [_words(n, v) for n, v in first.what.items() if n != along and not _is_shared(firsts, n)]
        for first in firsts
    ]
    own = [
        [[f"{name} {first.score.columns.get(name)}"] for first in firsts]
        for name in firsts[0].score.columns
        if name not in firsts[0].what
        and all(len({str(p.score.columns.get(name)) for p in group}) == 1 for group in groups)
    ]
    colors = [[" ".join(first.score.colors.values())] for first in firsts]
    nothing: list[list[str]] = [[]] * len(groups)
    for more in [nothing, *own, colors]:
        said = [", ".join(label + extra) for label, extra in zip(labels, more, strict=True)]
        if len({*said}) == len(said):
            break
    return [text if len(text) <= _LONGEST else f"\u2026{text[1 - _LONGEST :]}" for text in said]


def _lines(points: Sequence[_Point], names: Sequence[str]) -> Figure:
    """A row of panels for each name. Observers have a line each, or else a panel each."""
    observers = [*dict.fromkeys(point.observer for point in points)]
    rows = [_series([p for p in points if p.what[name] is not None], name) for name in names]
    apart = any(len(series) > 1 for series in rows)
    columns = len(observers) if apart else 1
    figure = Figure((5 + 3 * columns, 1 + 3.4 * len(rows)), layout="constrained")
    grid = figure.subplots(
        len(rows), columns, squeeze=False, sharey=True, gridspec_kw={"hspace": 0.08}
    )
    for row, name, series in zip(grid, names, rows, strict=True):
        panels = [[(label, _by(o, line)) for label, line in series] for o in observers]
        if not apart:
            panels = [[(observer, _by(observer, series[0][1])) for observer in observers]]
        for axes, lines, observer in zip(row, panels, observers, strict=False):
            keys = _panel(axes, name, lines, [p for _, line in series for p in line])
            axes.set_title(plain(observer) if apart else "", fontsize=10)
        row[0].set_ylabel("Drift")
        if keys := keys + _mark_keys(points):
            row[-1].legend(handles=keys, **_BESIDE, ncols=1 + len(keys) // 16)
    grid[0, 0].set_ylim(bottom=0, top=1.08 * max(point.score.drift for point in points) or 1)
    return figure


def _by(observer: str, points: Sequence[_Point]) -> list[_Point]:
    return [point for point in points if point.observer == observer]


def _panel(
    axes: Axes, name: str, lines: Sequence[tuple[str, Sequence[_Point]]], every: Sequence[_Point]
) -> list[Line2D]:
    """Draws the lines, and returns their keys if they are few enough to be told apart."""
    places, keys = _axis(axes, name, [point.what[name] for point in every]), []
    named = len(lines) <= len(_COLORS) * len(_DASHES)
    styles = cycle(product(_DASHES, _COLORS) if named else [("-", f"{_COLORS[0]}66")])
    for (label, line), (dash, color) in zip(lines, styles, strict=False):
        ordered = sorted(line, key=lambda point: places[str(point.what[name])])
        xs, ys = [places[str(p.what[name])] for p in ordered], [p.score.drift for p in ordered]
        keys += axes.plot(xs, ys, dash, color=color, label=plain(label))
        marks = [(_marker(point.score), bool(point.score.rounded)) for point in ordered]
        for marker, rounded in set(marks):
            chosen = [mark == (marker, rounded) for mark in marks]
            face = "white" if rounded else color
            at = np.compress(chosen, [xs, ys], axis=1)
            axes.plot(*at, marker, color=color, mfc=face, ms=5, clip_on=False, zorder=3)
    axes.spines[["top", "right"]].set_visible(False)
    return [key for key in keys if named and str(key.get_label())[:1] != "_"]


def _marker(score: Score) -> str:
    return "v" if score.warning else "o"


def _mark_keys(points: Sequence[_Point]) -> list[Line2D]:
    kinds = (
        (_AGAINST, "v", "0.4", any(point.score.warning for point in points)),
        ("A size was rounded", "o", "white", any(point.score.rounded for point in points)),
    )
    return [
        Line2D([], [], ls="", marker=marker, color="0.4", mfc=face, label=label)
        for label, marker, face, used in kinds
        if used
    ]


def _axis(axes: Axes, name: str, values: Sequence[Any]) -> dict[str, float]:
    """Labels it, and returns each value's place by its text. Words are evenly spaced."""
    axes.set_xlabel(_AXES.get(name, plain(name)))
    try:
        places = {str(value): float(value) for value in values}
    except (ValueError, TypeError):
        places = {word: n for n, word in enumerate(dict.fromkeys(map(str, values)))}
        turn: Any = {"rotation": 40, "ha": "right"} if sum(map(len, places)) > 36 else {}
        axes.set_xticks([*places.values()], map(plain, places), **turn)
        return places
    ticks = np.unique([*places.values()])
    # Values that were chosen by doubling, or nearly so, are shown evenly.
    if ticks[-1] >= 8 * ticks[0] > 0 and _unevenness(np.log(ticks)) < _unevenness(ticks):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    if len(ticks) <= _MOST_TICKS:
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.minorticks_off()
    return places


def _unevenness(ticks: np.ndarray) -> float:
    return float(np.diff(ticks).std() / np.diff(ticks).mean())


def _bars(points: Sequence[_Point]) -> Figure:
    observers = [*dict.fromkeys(point.observer for point in points)]
    series = _series(points, None)
    shown = series[: max(1, _MOST_BARS // len(observers))]
    figure = Figure((9, 1.8 + (0.08 + 0.17 * len(observers)) * len(shown)), layout="constrained")
    axes, thickness, keys = figure.subplots(), 0.8 / len(observers), []
    for index, (observer, color) in enumerate(zip(observers, cycle(_COLORS))):
        keys.append(Patch(color=color, label=plain(observer)))
        for row, (_, members) in enumerate(shown):
            for score in (point.score for point in _by(observer, members)):
                y, hatch = row - 0.4 + (index + 0.5) * thickness, "///" * bool(score.warning)
                axes.barh(y, score.drift, thickness, color=color, ec="white", hatch=hatch)
                axes.text(score.drift, y, f" {score.drift:.1f}", va="center", fontsize=8)
    if any(point.score.warning for point in points):
        keys.append(Patch(fc="0.4", ec="white", hatch="///", label=_AGAINST))
    axes.set_yticks(range(len(shown)), [plain(label) for label, _ in shown], fontsize=9)
    cut = f", of the first {len(shown)} of {len(series):,}" * (len(shown) < len(series))
    axes.set(xlabel=f"Drift{cut}", ylim=(len(shown) - 0.5, -0.5), xmargin=0.08)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(handles=keys, **_BESIDE)
    return figure
