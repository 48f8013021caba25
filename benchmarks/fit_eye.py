"""The fit that gives the default Eye its four fitted numbers.

python benchmarks/fit_eye.py ../shared/human
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from kept import Kept
from scipy.optimize import least_squares

from illusionlab.experiments.people import predict
from illusionlab.experiments.people.datasets import Bars, Choices, Display, Matches, Ratings, Rings
from illusionlab.experiments.people.forms import read_all
from illusionlab.observers.eye import Eye
from illusionlab.stimuli.stimulus import Stimulus, square_panel

FAMILIES = {
    "White": ("white", "WE_thi", "anderson", "howe", "zigzag"),
    "radial White": ("radial",),
    "rings": ("circular", "bullseye"),
    "checks": ("check",),
    "plain contrast": ("simcon", "sbc"),
    "Benary": ("benary",),
    "Todorovic": ("todorovic",),
    "Koffka": ("koffka",),
    "snake and argyle": ("snake", "argyle"),
}
"""A figure is in the first family that has a part of its name. The bars are one more."""
PLAIN = 17.0
"""The L* between middle grays on black and on white. It sets the scale, which ratings cannot."""
WIDE, MARGIN = 0.54, 0.1
"""Bars of this many degrees or more must show at least this much L* of contrast."""
START = {"lightness": 0.3, "surround": 5.0, "sharp": 3.0}
LIGHT = Ratings, Choices, Bars


def families(data):
    if isinstance(data, Bars):
        return np.full(len(data.figures), "bars")
    return np.array(
        [next(f for f in FAMILIES if any(p in name for p in FAMILIES[f])) for name in data.figures]
    )


def on_grounds(read, colors, levels, degrees=8.0):
    """Each color on each level of gray, in the square panel."""
    patches = np.repeat(np.asarray(colors, np.uint8), len(levels), axis=0)
    grounds = np.tile(np.uint8(levels)[:, None], (len(colors), 3))
    panel = Stimulus(square_panel(), grounds[:2], degrees)
    return predict.patches_on(read, [panel] * len(patches), patches, grounds)


class Measured:
    """The published sets as one observer read them, ready for any calibration."""

    def __init__(self, folder, observer):
        datasets, _ = read_all(Path(folder), Display(detailed=observer.profile.detailed))
        self.sets = {type(data): data for data in reversed(datasets)}
        self.hues = predict.HueMatcher(self.sets[Matches], observer.read)
        self._targets = {
            kind: predict.in_pictures(observer.read, self.sets[kind].stimuli)
            for kind in (*LIGHT, Rings)
        }
        self._plain = on_grounds(observer.read, [[128] * 3], (0, 255))

    def answers(self, eye, kinds=(*LIGHT, Rings)):
        return {kind: self.sets[kind].answers(self._targets[kind].seen(eye)) for kind in kinds}

    def plain_contrast(self, eye):
        return -np.diff(self._plain.seen(eye)[:, 0])[0]


def fit_lightness(measured, start, without=None):
    """Each error is in units of its data's noise, or of its spread where that is unknown.

    `sure` and `unit` turn L* into confidence and into strengths, and are thrown away.
    """
    rated, grids, bars = (measured.sets[kind] for kind in LIGHT)
    used = {kind: families(measured.sets[kind]) != without for kind in LIGHT}
    wide = np.array(bars.figures, float) >= WIDE

    def trial(values):
        return replace(start, **dict(zip(START, values.tolist(), strict=False)))

    def errors(values):
        eye, (sure, unit) = trial(values), values[len(START) :]
        ratings, choices, nulled = measured.answers(eye, LIGHT).values()
        sure_of = 2 * np.tanh(ratings / sure) - rated.measured
        chosen = 2 * (np.tanh(choices / sure) - (2 * grids.measured - 1))
        sizes = unit * ratings * np.sign(rated.measured) - rated.strengths
        return np.r_[
            sure_of[used[Ratings]] / rated.measured.std(),
            chosen[used[Choices] & grids.clear] / rated.measured.std(),
            sizes[used[Ratings] & np.isfinite(sizes)] / np.nanstd(rated.strengths),
            ((nulled - bars.measured) / bars.errors)[used[Bars]],
            30 * np.maximum(nulled + MARGIN, 0)[used[Bars] & wide],
            measured.plain_contrast(eye) - PLAIN,
        ]

    bounds = [0, 0, 0, 0.1, 0], [5, 50, 50, 100, 100]
    return trial(least_squares(errors, [*START.values(), 5, 1], bounds=bounds, diff_step=1e-4).x)


def fit(measured, model=True):
    eye = fit_lightness(measured, Eye(scale=float(model), knee=5.0))
    return predict.fit([(measured.hues, predict.everything(measured.hues))], eye, ["knee"])


def left_out(measured, eye):
    """Each family's lightness answers, from a fit to all the others."""
    answers = measured.answers(eye, LIGHT)
    for family in *FAMILIES, "bars":
        refitted = measured.answers(fit_lightness(measured, eye, family), LIGHT)
        for kind in LIGHT:
            out = families(measured.sets[kind]) == family
            answers[kind][out] = refitted[kind][out]
    return answers


if __name__ == "__main__":
    fitted = fit(Measured(sys.argv[1], Kept(precision=(*sys.argv[2:], None)[0])))
    for number in *START, "knee":
        print(f"{number}: fitted {getattr(fitted, number):.4g}, in use {getattr(Eye(), number):g}")
