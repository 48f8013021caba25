"""What an observer would answer in people's place, and the calibration that brings it closest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from scipy.optimize import least_squares

from illusionlab.color import Bytes, Floats, from_lab, to_bytes, to_lab
from illusionlab.errors import IllusionError
from illusionlab.experiments.people.datasets import Choices, Matches
from illusionlab.observers.calibration import Calibration
from illusionlab.observers.protocol import Reading
from illusionlab.stimuli.stimulus import Stimulus, square_panel

Read = Callable[[Sequence[Stimulus]], Sequence[Reading]]
Rows = NDArray[np.intp]
MAX_FOLDS = 8
RANGES = {"gain": (0.01, 100), "knee": (0.5, 500), "sideways": (0, 1), "fade": (1, 1000)}
_GRID = np.arange(0, 360, 0.5)
_ROUNDS, _DAMPING = 6, 0.6


@dataclass(frozen=True, eq=False)
class _Raw:
    """Lab colors, ready for any calibration."""

    shown: Floats
    inducing: Floats
    raw: Floats

    def seen(self, calibration: Calibration) -> Floats:
        return calibration.see(self.shown, self.inducing, self.raw)


def _raw(
    read: Read, stimuli: Sequence[Stimulus], targets: Sequence[int], shown: Bytes, grounds: Bytes
) -> _Raw:
    rgb = np.array([reading.rgb[t] for reading, t in zip(read(stimuli), targets, strict=True)])
    if not np.isfinite(rgb).all():
        raise IllusionError("some of the observer's readings are not numbers")
    return _Raw(to_lab(shown / 255), to_lab(grounds / 255), to_lab(rgb))


def _squares(read: Read, patches: Bytes, grounds: Bytes) -> _Raw:
    stimuli = [Stimulus(square_panel(), pair) for pair in np.stack([grounds, patches], axis=1)]
    return _raw(read, stimuli, [0] * len(stimuli), patches, grounds)


class HueMatcher:
    """Turns a patch on gray along the experiment's hue circle, to the hue that is seen nearest."""

    def __init__(self, data: Matches, read: Read) -> None:
        assert data.hues is not None
        self.data, self._hues, self.measured = data, data.hues, data.measured
        self._tests = _raw(read, data.stimuli, data.target, data.test, data.surround)
        angles, first, inverse = np.unique(data.hues, return_index=True, return_inverse=True)
        if (np.abs(data.test[first][inverse].astype(int) - data.test) > 2).any() or np.ptp(
            data.gray, axis=0
        ).any():
            raise IllusionError(
                f"{data.name}: hue matches need one gray, and one test color for each hue; "
                "put each hue circle in its own file"
            )
        self._circle = _squares(read, data.test[first], data.gray[first])
        knots = np.eye(len(angles))[[*range(len(angles)), 0]]
        self._spline = CubicSpline([*angles, angles[0] + 360], knots, bc_type="periodic")(_GRID)

    def predict(self, calibration: Calibration, rows: Rows) -> Floats:
        """Shifts in degrees."""
        circle = self._spline @ self._circle.seen(calibration)
        distances = (circle**2).sum(axis=1) - 2 * self._tests.seen(calibration)[rows] @ circle.T
        nearest = distances.argmin(axis=1)
        before, at, after = (
            distances[np.arange(len(rows)), (nearest + n) % len(_GRID)] for n in (-1, 0, 1)
        )
        # A parabola through the three nearest keeps the answer smooth, which fitting needs.
        hues = _GRID[nearest] + 0.25 * (before - after) / np.maximum(before - 2 * at + after, 1e-12)
        return np.asarray((hues - self._hues[rows] + 180) % 360 - 180)

    def errors(self, calibration: Calibration, rows: Rows) -> Floats:
        return self.predict(calibration, rows) - self.measured[rows]


class ColorMatcher:
    """Adjusts a patch on gray until it is seen as the test is, blind to the person's answer."""

    def __init__(self, data: Matches, read: Read) -> None:
        self.data, self._read = data, read
        self._tests = _raw(read, data.stimuli, data.target, data.test, data.surround)
        self.measured = to_lab(data.measured) - self._tests.shown
        self._answers: _Raw | None = None

    def predict(self, calibration: Calibration, rows: Rows) -> Floats:
        """Shifts in Lab."""
        wanted, start = self._tests.seen(calibration)[rows], self._tests.shown[rows]
        setting = start
        for _ in range(_ROUNDS):
            tried = _squares(self._read, to_bytes(from_lab(setting)), self.data.gray[rows])
            setting = tried.shown + _DAMPING * (wanted - tried.seen(calibration))
        return np.asarray(setting - start)

    def errors(self, calibration: Calibration, rows: Rows) -> Floats:
        """How unlike the observer finds what the person found alike, which needs no new reading."""
        self._answers = self._answers or _squares(
            self._read, to_bytes(self.data.measured), self.data.gray
        )
        return np.asarray(
            (self._tests.seen(calibration) - self._answers.seen(calibration))[rows].ravel()
        )


Matcher = HueMatcher | ColorMatcher


def matcher(data: Matches, read: Read) -> Matcher:
    return ColorMatcher(data, read) if data.hues is None else HueMatcher(data, read)


def everything(matcher: Matcher) -> Rows:
    return np.arange(len(matcher.measured))


def free_numbers(calibration: Calibration) -> tuple[str, ...]:
    """With a knee the gain hardly matters, and matches at one lightness say nothing of the fade."""
    return ("knee", "sideways") if calibration.knee else ("gain",)


def fit(
    lessons: Sequence[tuple[Matcher, Rows]], start: Calibration, names: Sequence[str]
) -> Calibration:
    def trial(values: Floats) -> Calibration:
        return replace(start, **dict(zip(names, values.tolist(), strict=True)))

    def errors(values: Floats) -> Floats:
        # Each set counts against the size of its own effects, since degrees and Lab do not mix.
        return np.concatenate(
            [
                m.errors(trial(values), rows) / (np.sqrt((m.measured**2).mean()) + 1e-9)
                for m, rows in lessons
            ]
        )

    low, high = np.array([RANGES[name] for name in names], dtype=float).T
    first = [20.0 if getattr(start, name) is None else getattr(start, name) for name in names]
    found = least_squares(
        errors, np.clip(first, low + 1e-3, high - 1e-3), bounds=(low, high), diff_step=1e-3
    )
    return trial(found.x.round(4))


def held_out(matcher: Matcher, start: Calibration, names: Sequence[str]) -> Floats | None:
    """Each surround's rows, predicted by a fit to the others. None if there is only one."""
    folds = np.unique(matcher.data.surround, axis=0, return_inverse=True)[1].ravel() % MAX_FOLDS
    if not folds.any():
        return None
    predicted = np.zeros_like(matcher.measured)
    for fold in np.unique(folds):
        fitted = fit([(matcher, np.flatnonzero(folds != fold))], start, names)
        predicted[folds == fold] = matcher.predict(fitted, np.flatnonzero(folds == fold))
    return predicted


def lightness_differences(data: Choices, read: Read, calibration: Calibration) -> Floats:
    """By how much the second target is seen lighter than the first, in L*."""
    seen = [
        calibration.see(*stimulus.measure(), to_lab(reading.rgb))
        for stimulus, reading in zip(data.stimuli, read(data.stimuli), strict=True)
    ]
    if not np.isfinite(seen).all():
        raise IllusionError("some of the observer's readings are not numbers")
    return np.array([lab[1, 0] - lab[0, 0] for lab in seen])
