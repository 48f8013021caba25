"""Reads tables whose rows are pictures with two targets: choices, ratings, bars and rings."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from illusionlab.color import Bools, Floats, to_lab
from illusionlab.errors import IllusionError
from illusionlab.experiments.people.datasets import Bars, Choices, Display, Ratings, Rings
from illusionlab.files import on_disk
from illusionlab.inputs.images import declared_degrees
from illusionlab.inputs.masks import read_marked
from illusionlab.inputs.tables import Row
from illusionlab.stimuli.angles import DEGREES
from illusionlab.stimuli.reduction import image_stimulus
from illusionlab.stimuli.stimulus import Stimulus

PEERS = "odog", "lodog", "flodog"
COLUMNS = "mask", "clear", "strength", "size", "black_minus_white_sem", *PEERS
_WORDS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)
_GAPS = "", "-", "na", "n/a", "#n/a", "nan", "null"
_PIXELS_A_DEGREE = 51
"""Of the bars and rings of Canham et al. (2021)."""
_SCREENS = {"cinema": 1.0, "mobile": 0.5}
"""Their two sizes. They do not give the second, so half is assumed."""
_NULLED = 0.45
"""The sRGB gray around which their bars were set."""


def read_choices(rows: Sequence[Row], display: Display) -> Choices:
    shares = _column(rows, "proportion")
    for row, share in zip(rows, shares, strict=True):
        with row.located():
            if not 0 <= share <= 1:
                raise IllusionError(f"proportion must be from 0 to 1, not {share:g}")
    return Choices(measured=shares, clear=_clear(rows, shares != 0.5), **_figures(rows, display))


def read_ratings(rows: Sequence[Row], display: Display) -> Ratings:
    ratings = _column(rows, "rating")
    return Ratings(
        measured=ratings,
        clear=_clear(rows, ratings != 0) & (ratings != 0),
        strengths=np.abs(_column(rows, "strength", optional=True)),
        **_figures(rows, display),
    )


def read_bars(rows: Sequence[Row], display: Display) -> Bars:
    means = _column(rows, "black_minus_white_mean")
    errors = np.nan_to_num(_column(rows, "black_minus_white_sem", optional=True))
    return Bars(
        name=rows[0].path.name,
        measured=_in_lightness(means),
        errors=_in_lightness(errors),
        clear=np.abs(means) > 2 * errors,
        figures=[f"{width:g}" for width in _column(rows, "bar_width_deg")],
        stimuli=[_beside(row, "width", "bar_width_deg", display) for row in rows],
    )


def _in_lightness(differences: Floats) -> Floats:
    """In L*, from differences in sRGB between two settings of the bars."""
    above, below = (np.outer(_NULLED + half * differences, [1, 1, 1]) for half in (0.5, -0.5))
    return np.asarray(to_lab(above) - to_lab(below))[:, 0]


def read_rings(rows: Sequence[Row], display: Display) -> Rings:
    sets = defaultdict(list)
    for row, match in zip(rows, _column(rows, "b_mean"), strict=True):
        with row.located():
            size = row.cells.get("size", "").lower()
            if not (size in _SCREENS or row.cells.get("degrees")):
                raise IllusionError(f"give degrees, or a size of {' or '.join(_SCREENS)}")
        share = 1 if row.cells.get("degrees") else _SCREENS[size]
        stimulus = _beside(row, "set", "color_set", display, share)
        sets[row.cells.get("color_set", "")].append((stimulus, match))
    stimuli, moves = [], []
    for name, shown in sets.items():
        if len(shown) != 2 or shown[0][0].degrees == shown[1][0].degrees:
            raise IllusionError(f"{rows[0].path}: color_set {name} needs two rows, of two sizes")
        (small, after), (large, before) = sorted(shown, key=lambda pair: pair[0].degrees)
        stimuli += [large, small]
        moves.append(after - before)
    return Rings(
        name=rows[0].path.name,
        stimuli=stimuli,
        measured=np.array(moves),
        clear=np.array(moves) != 0,
        figures=[*sets],
    )


def _column(rows: Sequence[Row], name: str, optional: bool = False) -> Floats:
    """An optional one has NaN for its gaps."""
    numbers = []
    for row in rows:
        with row.located():
            gap = optional and row.cells.get(name, "").lower() in _GAPS
            numbers.append(np.nan if gap else row.number(name))
    return np.array(numbers)


def _clear(rows: Sequence[Row], otherwise: Bools) -> Bools:
    if not any("clear" in row.cells for row in rows):
        return otherwise
    for row in rows:
        with row.located():
            if (word := row.cells.get("clear", "")).lower() not in _WORDS:
                raise IllusionError(f"clear must be true or false, not {word!r}")
    return np.array([_WORDS[row.cells["clear"].lower()] for row in rows])


def _figures(rows: Sequence[Row], display: Display) -> dict[str, Any]:
    """What choices and ratings have in common."""
    stimuli, unsized = [], False
    for row in rows:
        with row.located():
            image, mask = _file(row, "image"), _file(row, "mask")
            degrees = display.width(row) or declared_degrees(image)
            stimuli.append(_pair(image, mask, display, degrees or DEGREES))
            unsized |= not degrees
    peers = {name: _column(rows, name, optional=True) for name in PEERS}
    return {
        "name": rows[0].path.name,
        "stimuli": stimuli,
        "figures": [_file(row, "image").stem for row in rows],
        "peers": {name: values for name, values in peers.items() if np.isfinite(values).any()},
        "unsized": unsized,
    }


def _file(row: Row, column: str) -> Path:
    if not (name := row.cells.get(column)):
        raise IllusionError(f"there is no {column}")
    return on_disk(row.path.parent, name.replace("\\", "/"))


def _beside(row: Row, prefix: str, column: str, display: Display, share: float = 1) -> Stimulus:
    """The row's image or, without that column, the one beside the table that is named for it."""
    with row.located():
        if row.cells.get("image"):
            image, mask = _file(row, "image"), _file(row, "mask")
        else:
            image = row.path.with_name(f"{prefix}{Path(row.cells.get(column, '')).name}.png")
            if not image.exists():
                image = row.path.with_name(f"{prefix}{row.number(column):g}.png")
            mask = image.with_stem(f"{image.stem}_mask")
        return _pair(image, mask, display, display.width(row), share)


def _pair(
    image: Path, mask: Path, display: Display, degrees: float | None, share: float = 1
) -> Stimulus:
    pixels, labels = read_marked(image, mask, grouped=True)
    if labels.max() != 2:
        raise IllusionError(f"its mask must mark two targets, not {labels.max()}")
    width = share * (degrees or labels.shape[1] / _PIXELS_A_DEGREE)
    return image_stimulus(pixels, labels, width, display.resolution, display.detailed)
