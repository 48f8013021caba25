"""Charts, on matplotlib's object interface so that no backend or global state is touched."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from illusionlab.color import to_lab
from illusionlab.errors import IllusionError
from illusionlab.exports.fonts import add_fallbacks
from illusionlab.exports.seals import check_destination, write_exports
from illusionlab.observers.protocol import Readings
from illusionlab.scoring.scores import Score

_FORMATS = "png", "svg", "pdf"
_MOST_BARS = 48


def plain(text: str) -> str:
    """A user's text, kept from being read as mathematics or as a hidden label."""
    text = "\n".join(text.splitlines()).replace("\t", " ")  # No font has a glyph for the others.
    return "\N{ZERO WIDTH SPACE}" * text.startswith("_") + text.replace("$", r"\$")


def check_name(path: Path, force: bool, inputs: Sequence[object] = ()) -> None:
    """Before the work that a chart shows, which may take minutes."""
    if path.suffix.lower()[1:] not in _FORMATS:
        raise IllusionError(f"cannot tell the format of {path}; end it in .png, .svg or .pdf")
    check_destination(path, force, inputs)


def encode(figure: Figure, kind: str = "png") -> bytes:
    buffer = io.BytesIO()
    add_fallbacks(figure)
    figure.savefig(buffer, format=kind, dpi=110, metadata={"Creator": "illusionlab"})
    return buffer.getvalue()


def sign(figure: Figure, credit: str) -> None:
    """Says under a chart who saw what it shows."""
    figure.supxlabel(plain(credit), fontsize=7, color="0.35", wrap=True)


def save(figure: Figure, path: Path, force: bool) -> None:
    write_exports({path: encode(figure, path.suffix.lower()[1:])}, force)


def trace(targets: Sequence[str], panels: Sequence[Readings]) -> Figure:
    """Each target's raw shift in L*, a* and b* against the timestep, for both read-outs."""
    figure = Figure((10, 5.5), layout="constrained")
    grid = figure.subplots(2, 3, sharex=True, sharey="row")
    times = sorted({time for _, time in panels[0]})

    def lab(readout: str, time: int) -> np.ndarray:
        return to_lab(np.concatenate([panel[readout, time].rgb for panel in panels]))

    for row, readout in zip(grid, ("latent", "x0"), strict=True):
        shifts = np.array([lab(readout, time) for time in times]) - lab("latent", 0)
        for channel, (axes, name) in enumerate(zip(row, ("L*", "a*", "b*"), strict=True)):
            axes.axhline(0, color="0.7", linewidth=0.8)
            axes.plot(times, shifts[:, :, channel], label=[plain(target) for target in targets])
            axes.set_title(f"{name}, {readout} read-out", fontsize=10)
    grid[0, 0].legend(title="target", frameon=False)
    figure.supxlabel("timestep", fontsize=10)
    figure.supylabel("raw shift, before calibration", fontsize=10)
    return figure


def _varied(score: Score, slot: str) -> str:
    others = ", ".join(f"{name}={color}" for name, color in score.colors.items() if name != slot)
    return plain(f"Each color of {slot}, with {others}")


def drift_bars(scores: Sequence[Score], slot: str, target: str) -> Figure:
    """A bar in each ground's color, after the patch on that ground. Of many, only the first."""
    scores = scores[:_MOST_BARS]
    figure = Figure((8, 1.2 + 0.4 * len(scores)), layout="constrained")
    samples, bars = figure.subplots(1, 2, sharey=True, width_ratios=[1, 8])
    places, grounds = range(len(scores)), [score.colors[slot] for score in scores]
    samples.barh(places, 1, 0.9, color=grounds)
    samples.barh(places, 0.22, 0.36, 0.39, color=[score.targets[target].shown for score in scores])
    samples.set(xlim=(0, 1), xticks=[], ylim=(len(scores) - 0.5, -0.5))
    samples.set_yticks(places, grounds, family="monospace")
    drawn = bars.barh(places, [score.drift for score in scores], 0.5, color=grounds, ec="#888888")
    bars.bar_label(drawn, fmt="%.1f", padding=3)
    bars.set_xlabel("Drift" + " (estimate)" * scores[0].estimate)
    figure.suptitle(_varied(scores[0], slot), fontsize=10, wrap=True)
    return figure


def drift_map(
    rows: Sequence[Sequence[Score]],
    lightnesses: Sequence[int],
    hues: Sequence[int],
    slot: str,
    target: str,
) -> Figure:
    """The patch on each ground, beside the drift that each gives."""
    figure = Figure((9, 7.6), layout="constrained")
    samples, heat = figure.subplots(2, 1, sharex=True, sharey=True)
    drifts = np.array([[score.drift for score in row] for row in rows])
    heat.imshow(drifts, cmap="gray", origin="lower", aspect="auto")
    for (y, x), drift in np.ndenumerate(drifts):
        score = rows[y][x]
        samples.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=score.colors[slot]))
        patch = score.targets[target].shown
        samples.add_patch(Rectangle((x - 0.15, y - 0.15), 0.3, 0.3, facecolor=patch))
        ink = "black" if drift > drifts.min() + np.ptp(drifts) / 2 else "white"
        heat.text(x, y, f"{drift:.1f}", ha="center", va="center", color=ink, fontsize=9)
    samples.set_title(_varied(rows[0][0], slot), fontsize=10, wrap=True)
    heat.set_title("Drift" + " (estimate)" * rows[0][0].estimate, fontsize=10)
    heat.set_xticks(range(len(hues)), map(str, hues))
    heat.set_yticks(range(len(lightnesses)), map(str, lightnesses))
    heat.set_xlabel("hue (CIELCh degrees)")
    figure.supylabel("lightness (L*)", fontsize=10)
    return figure
