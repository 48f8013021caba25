"""What an observer would answer in people's place, and the calibration that brings it closest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from scipy.optimize import least_squares

from illusionlab.color import Bytes, Floats, from_lab, hue_turn, to_bytes, to_lab
from illusionlab.errors import IllusionError
from illusionlab.experiments.people.datasets import Matches
from illusionlab.observers.eye import Eye
from illusionlab.observers.pools import pools_of
from illusionlab.observers.protocol import Reading
from illusionlab.observers.seeing import AnyCalibration, Surroundings
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.picture import Picture
from illusionlab.stimuli.stimulus import Stimulus

Read = Callable[[Sequence[Stimulus]], Sequence[Reading]]
Rows = NDArray[np.intp]
MAX_FOLDS = 8
RANGES = {"gain": (0.01, 100), "knee": (0.5, 500), "sideways": (0, 1), "fade": (1, 1000)}
_GRID = np.arange(0, 360, 0.5)
_STARTS, _CLEARLY = 49, 0.99
_ROUNDS, _FIRST_STEP, _STEPS = 6, 0.6, (0.2, 1)


@dataclass(frozen=True, eq=False)
class Targets:
    """Read once, and ready for any calibration."""

    around: Surroundings
    raw: Floats

    def __post_init__(self) -> None:
        if not np.isfinite(self.raw).all():
            raise IllusionError("some of the observer's readings are not numbers")

    def seen(self, calibration: AnyCalibration) -> Floats:
        return self.around.seen(calibration, self.raw)


def in_pictures(read: Read, stimuli: Sequence[Stimulus]) -> Targets:
    """(pictures, targets, 3), as `score` would see them."""
    pictures, none = [Picture(stimulus) for stimulus in stimuli], Palettes({})
    around = Surroundings(
        np.concatenate([picture.shown(none) for picture in pictures]),
        np.concatenate([picture.inducing(none) for picture in pictures]),
        lambda: np.array([pools_of(stimulus) for stimulus in stimuli]),
    )
    return Targets(around, np.array([reading.rgb for reading in read(stimuli)]))


def _one_of_each(
    read: Read, stimuli: Sequence[Stimulus], targets: Sequence[int], shown: Bytes, grounds: Bytes
) -> Targets:
    def find_pools() -> Floats:
        return np.array([pools_of(s)[t] for s, t in zip(stimuli, targets, strict=True)])

    raw = np.array([reading.rgb[t] for reading, t in zip(read(stimuli), targets, strict=True)])
    return Targets(Surroundings(shown, grounds, find_pools), raw)


def patches_on(read: Read, panels: Sequence[Stimulus], patches: Bytes, grounds: Bytes) -> Targets:
    """(panels, 3), with each panel's ground and patch painted anew."""
    pairs = np.stack([grounds, patches], axis=1)
    stimuli = [replace(panel, colors=pair) for panel, pair in zip(panels, pairs, strict=True)]
    return _one_of_each(read, stimuli, [0] * len(stimuli), patches, grounds)


class HueMatcher:
    """Turns a patch on gray along the experiment's hue circle, to the hue that is seen nearest."""

    def __init__(self, data: Matches, read: Read) -> None:
        assert data.hues is not None
        self.data, self._hues, self.measured = data, data.hues, data.measured
        angles, first, inverse = np.unique(data.hues, return_index=True, return_inverse=True)
        tests, grays = data.test[first], data.gray[first]
        if (np.abs(tests[inverse].astype(int) - data.test) > 2).any() or np.ptp(data.gray, 0).any():
            raise IllusionError(
                f"{data.name}: hue matches need one gray, and one test color for each hue; "
                "put each hue circle in its own file"
            )
        self._tests = _one_of_each(read, data.stimuli, data.target, data.test, data.surround)
        widths = [panel.degrees for panel in data.comparisons]
        _, examples, self._sizes = np.unique(widths, return_index=True, return_inverse=True)
        self._circles = [
            patches_on(read, [data.comparisons[row]] * len(first), tests, grays) for row in examples
        ]
        knots = np.eye(len(angles))[[*range(len(angles)), 0]]
        self._spline = CubicSpline([*angles, angles[0] + 360], knots, bc_type="periodic")(_GRID)

    def predict(self, calibration: AnyCalibration, rows: Rows) -> Floats:
        """Shifts in degrees."""
        tests, distances = self._tests.seen(calibration)[rows], np.empty((len(rows), len(_GRID)))
        for size, targets in enumerate(self._circles):
            circle, these = self._spline @ targets.seen(calibration), self._sizes[rows] == size
            distances[these] = (circle**2).sum(axis=1) - 2 * tests[these] @ circle.T
        nearest = distances.argmin(axis=1)
        before, at, after = (
            distances[np.arange(len(rows)), (nearest + n) % len(_GRID)] for n in (-1, 0, 1)
        )
        # A parabola through the three nearest keeps the answer smooth, which fitting needs.
        hues = _GRID[nearest] + 0.25 * (before - after) / np.maximum(before - 2 * at + after, 1e-12)
        return hue_turn(self._hues[rows], hues)

    def errors(self, calibration: AnyCalibration, rows: Rows) -> Floats:
        return self.predict(calibration, rows) - self.measured[rows]


class ColorMatcher:
    """Adjusts a patch on gray until it is seen as the test is, blind to the person's answer."""

    def __init__(self, data: Matches, read: Read) -> None:
        self.data, self._read = data, read
        self._tests = _one_of_each(read, data.stimuli, data.target, data.test, data.surround)
        self._drawn = to_lab(data.test / 255)
        self.measured = to_lab(data.measured) - self._drawn

    def _on_gray(self, patches: Bytes, rows: Rows) -> Targets:
        panels = [self.data.comparisons[row] for row in rows]
        return patches_on(self._read, panels, patches, self.data.gray[rows])

    def predict(self, calibration: AnyCalibration, rows: Rows) -> Floats:
        """Shifts in Lab."""
        wanted, setting = self._tests.seen(calibration)[rows], self._drawn[rows]
        step, last = np.full(setting.shape, _FIRST_STEP), None
        for _ in range(_ROUNDS):
            patches = to_bytes(from_lab(setting))
            tried, seen = to_lab(patches / 255), self._on_gray(patches, rows).seen(calibration)
            if last:
                step = _secant(tried - last[0], seen - last[1], step)
            setting, last = tried + step * (wanted - seen), (tried, seen)
        # A person could set only what a screen can show.
        return np.asarray(to_lab(from_lab(setting).clip(0, 1)) - self._drawn[rows])

    @cached_property
    def _answers(self) -> Targets:
        return self._on_gray(to_bytes(self.data.measured), everything(self))

    def errors(self, calibration: AnyCalibration, rows: Rows) -> Floats:
        """How unlike the observer finds what the person found alike, which needs no new reading."""
        unlike = self._tests.seen(calibration) - self._answers.seen(calibration)
        return np.asarray(unlike[rows].ravel())


def _secant(moved: Floats, changed: Floats, step: Floats) -> Floats:
    """The next steps in L* and in a*b*. Near its gray a patch is seen to change several times as
    fast as it does, and a fixed step would swing around the answer."""
    together = np.array([[1, 0, 0], [0, 1, 1], [0, 1, 1]])
    length, effect = moved**2 @ together, (moved * changed) @ together
    return np.where(effect > 0, np.clip(length / np.maximum(effect, 1e-12), *_STEPS), step)


Matcher = HueMatcher | ColorMatcher


def matcher(data: Matches, read: Read) -> Matcher:
    return ColorMatcher(data, read) if data.hues is None else HueMatcher(data, read)


def everything(matcher: Matcher) -> Rows:
    return np.arange(len(matcher.measured))


def free_numbers(calibration: AnyCalibration) -> tuple[str, ...]:
    if isinstance(calibration, Eye):
        return "gain", "knee"
    # With a knee this gain hardly matters, and matches at one lightness say nothing of the fade.
    return ("knee", "sideways") if calibration.knee else ("gain",)


def fit(
    lessons: Sequence[tuple[Matcher, Rows]], start: AnyCalibration, names: Sequence[str]
) -> AnyCalibration:
    def trial(values: Floats) -> AnyCalibration:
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
    # The errors may have several dips, so the best of a coarse grid is a second place to start.
    steps = round(_STARTS ** (1 / max(len(names), 2)))
    grid = np.array([*product(*np.geomspace(np.maximum(low, 0.1), high, steps).T)])
    starts = first, min(grid, key=lambda values: (errors(values) ** 2).sum())
    near, far = (
        least_squares(errors, own, bounds=(low, high), diff_step=1e-3)
        for own in np.clip(np.array(starts), low + 1e-3, high - 1e-3)
    )
    return trial((far if far.cost < _CLEARLY * near.cost else near).x.round(4))


def held_out(
    matcher: Matcher, start: AnyCalibration, names: Sequence[str], beside: Sequence[Matcher] = ()
) -> Floats | None:
    """Each surround's rows, predicted by a fit to the others. None if there is only one.

    The sets `beside` it join each fit, without the same surrounds.
    """
    folds = np.unique(matcher.data.surround, axis=0, return_inverse=True)[1].ravel() % MAX_FOLDS
    if not folds.any():
        return None
    predicted = np.zeros_like(matcher.measured)
    for fold in np.unique(folds):
        left_out = np.unique(matcher.data.surround[folds == fold], axis=0)
        lessons = [(each, _without(each, left_out)) for each in (matcher, *beside)]
        fitted = fit([lesson for lesson in lessons if len(lesson[1])], start, names)
        predicted[folds == fold] = matcher.predict(fitted, np.flatnonzero(folds == fold))
    return predicted


def _without(matcher: Matcher, surrounds: Bytes) -> Rows:
    return np.flatnonzero(~(matcher.data.surround[:, None] == surrounds).all(axis=2).any(axis=1))
