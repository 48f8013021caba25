"""The plot of found against control."""

from collections.abc import Sequence
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.ticker import MaxNLocator

from illusionlab.experiments.people.effects import Effect, Estimate
from illusionlab.exports.plots import plain

_POOLED, _PERSON, _NOISY = "#1f4e79", "#8c8c8c", "#c55a11"
_LONGEST_NAME, _LINE = 20, 110


def height_for(effect: Effect) -> float:
    """In inches."""
    return max(3.6, 1.4 + 0.18 * len(effect.rows))


def draw_effect(band: SubFigure, effect: Effect) -> None:
    band.suptitle(plain(f"{effect.name}\n{fill(effect.answer, _LINE)}"), fontsize=9)
    both, gaps = band.subplots(1, 2)
    _side_by_side(both, effect)
    _differences(gaps, effect)
    for axes in both, gaps:
        axes.tick_params(labelsize=8)
        axes.spines[["top", "right"]].set_visible(False)


def _reach(estimates: Sequence[Estimate]) -> list[list[float]]:
    """To either side, as error bars take it. The intervals are symmetric."""
    return [[abs((e.high or 0) - (e.low or 0)) / 2 for e in estimates]] * 2


def _side_by_side(axes: Axes, effect: Effect) -> None:
    axes.axhline(0, color="0.85", linewidth=0.8, zorder=0)
    for number, person in enumerate(effect.people):
        noisy = person.who in effect.noisy
        axes.plot(
            [person.control.value or 0, person.found.value or 0],
            ".--" if noisy else ".-",
            color=_NOISY if noisy else _PERSON,
            linewidth=0.8,
            label=None if number else "a person",
        )
    means = effect.pooled.control, effect.pooled.found
    axes.errorbar(
        [-0.1, 1.1],
        [mean.value or 0 for mean in means],
        _reach(means),
        fmt="o",
        color=_POOLED,
        capsize=3,
        label="pooled, 95% interval",
    )
    if effect.predicted:
        axes.plot([-0.2, 1.2], effect.predicted[::-1], "kx", label="predicted")
    axes.set_xticks([0, 1], ["control", plain(effect.kind)])
    axes.set_xlim(-0.35, 1.35)
    axes.set_ylabel("seen difference, less the drawn one (DIN99)", fontsize=8)
    axes.legend(fontsize=7, frameon=False)


def _differences(axes: Axes, effect: Effect) -> None:
    axes.axvline(0, color="0.6", linewidth=0.8, zorder=0)
    names = []
    for place, row in enumerate(effect.rows):
        pooled = place >= len(effect.people)
        noisy = not pooled and row.who in effect.noisy
        axes.errorbar(
            row.difference.value or 0,
            place,
            xerr=_reach([row.difference]),
            fmt="D" if pooled else "o",
            markersize=5 if pooled else 4,
            color=_POOLED if pooled else _NOISY if noisy else _PERSON,
        )
        names.append(plain(row.who[:_LONGEST_NAME]) + " (noisy)" * noisy)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.set_xlabel(f"{plain(effect.kind)} less control, with 95% intervals", fontsize=8)
