"""Bayesian optimization of a composite function (Astudillo and Frazier, 2019).

The value is g(h(palette)), where h, the targets' shifts, is smooth but costs a trial, and g, the
objective, is known. So `shift_model` learns h, draws from it pass through g to give a forecast, and
`evolution` searches the forecasts for the palettes to try next.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from illusionlab.color import Floats, from_hex
from illusionlab.kit import WIDE_BATCH, IllusionError, Optimizer, Palettes, Problem, Trial

from .evolution import Evolution
from .shift_model import ShiftModel

MAX_TARGETS = 32
"""That a goal may name. Every pair is judged, so a proposal's time grows with their square."""
_AT_ONCE = 2**16
"""The most palettes times targets squared in one forecast, which bounds its memory."""
_OPENING = 16
"""This many first proposals explore, and may be read in few steps."""
_EXPLORE_EVERY = 3
"""Later ones mostly play safe, so that they fall on the right side of a limit."""
_DRAWS, _HOPEFUL_DRAWS = 8, 3
"""Promise is the mean over draws from the model: all to play safe, or the best few to explore."""
_MAX_ROWS, _MIN_REMEMBERED = 200, 8
"""The model has a row per trial and target. It forgets trials, to bound each proposal's cost."""
_LEAST_PATIENCE = 8
_SPACING = 0.08
"""Proposals of one batch differ by more than this in some coordinate."""
_HOPELESS = -1e9
"""Stands for a value that is not a number."""


class Composite(Optimizer):
    """A Gaussian process over each target's shift, from which it works out the objective."""

    def __init__(self, problem: Problem, initial: int = 6, niches: int = 5) -> None:
        whole = problem.space.plate
        if len(whole.judged) > MAX_TARGETS:
            raise IllusionError(
                f"the goal names {len(whole.judged)} targets, past composite's limit of "
                f"{MAX_TARGETS}; name fewer, or use another optimizer, such as cma-es"
            )
        self._problem, self._plate = problem, problem.space.focus
        self._judge = problem.focus_judge
        self._initial = 0 if problem.prior else max(initial, 1)
        self._others = max(niches - 1, 0)
        self.batch = min(problem.capacity, WIDE_BATCH)
        # Long enough for every niche to have had its turn.
        self.patience = max(2 * self._others, _LEAST_PATIENCE)
        self.rough = 0 if problem.prior else _OPENING
        self._random = np.random.default_rng(problem.seed)
        self._model = ShiftModel(self._plate)
        self._evolution = Evolution(problem, self._random)
        self._remembered: list[Trial] = []
        self._tried: set[bytes] = set()
        self._asked = 0

    def ask(self, count: int) -> Floats:
        first, self._asked = self._asked, self._asked + count
        # Random points stand wherever nothing better is found.
        points = self._random.random((count, self._problem.dimensions))
        if first < self._initial or not (self._remembered or self._problem.prior):
            return points
        if self._remembered:
            self._fit()
        explore = first < _OPENING or first % _EXPLORE_EVERY == 0
        forecast = partial(self._forecast, seed=int(self._random.integers(2**32)), explore=explore)
        known = np.array([trial.point for trial in self._remembered]).reshape(-1, points.shape[1])
        turns = [self._turn(index) for index in range(first, self._asked)]
        population, niches = self._evolution.search(forecast, known, turns)
        colors = np.concatenate(list(population.palettes.values()), axis=1)
        free = np.array([palette.tobytes() not in self._tried for palette in colors])
        for index, turn in enumerate(turns):
            choices = free & niches[turn] if (free & niches[turn]).any() else free
            if choices.any():
                points[index] = population.points[choices.argmax()]
                free &= np.abs(population.points - points[index]).max(axis=1) > _SPACING
        return points

    def tell(self, trials: Sequence[Trial]) -> None:
        full = (trial for trial in trials if trial.steps == self._problem.steps)
        self._tried |= {b"".join(from_hex(c).tobytes() for c in t.colors.values()) for t in full}
        self._remembered += [trial for trial in trials if trial.score]
        room = max(_MAX_ROWS // len(self._plate.targets), _MIN_REMEMBERED)
        if len(self._remembered) > room:
            self._remembered = _worth_remembering(self._remembered, room)

    def _turn(self, index: int) -> int:
        """Whose proposal it is: the leading palette's, 0, or each other niche's in turn.

        Those take every second until each has had two, and then every fourth.
        """
        every = 2 if index < 4 * self._others else 4
        return 1 + index // every % self._others if self._others and index % every == 1 else 0

    def _fit(self) -> None:
        scores = [trial.score for trial in self._remembered if trial.score]
        palettes = Palettes.of([score.colors for score in scores])
        latent = self._judge.metric == "latent-l2"
        targets = [[score.targets[name] for name in self._plate.targets] for score in scores]
        outputs = np.array(
            [
                [t.raw_rgb + (t.latent if latent and t.latent else ()) for t in row]
                for row in targets
            ]
        )
        outputs[..., :3] -= self._problem.first_guess(palettes)
        rough = np.array([trial.steps != self._problem.steps for trial in self._remembered])
        self._model.fit(palettes, outputs, rough)

    def _forecast(self, palettes: Palettes, seed: int, explore: bool) -> tuple[Floats, Floats]:
        count, size = palettes.count, _AT_ONCE // len(self._plate.targets) ** 2
        parts = (palettes.take(slice(start, start + size)) for start in range(0, count, size))
        values = np.concatenate([self._draw_values(part, seed) for part in parts], axis=1)
        values = np.sort(np.nan_to_num(values, nan=_HOPELESS), axis=0)
        hoped = values[-_HOPEFUL_DRAWS:] if explore else values
        return values.mean(axis=0), hoped.mean(axis=0)

    def _draw_values(self, palettes: Palettes, seed: int) -> Floats:
        """g(mean + deviation * z) for several standard normal z: (draws, palettes)."""
        guess = self._problem.first_guess(palettes)
        if not self._remembered:
            # The prior has no latents, so its colors stand in for them.
            return self._judge.values(palettes, guess, guess)[None]
        mean, deviation = self._model.predict(palettes)
        # The same z for every candidate keeps the surface smooth, and -z keeps the draws centered.
        half = np.random.default_rng(seed).standard_normal((_DRAWS // 2, 1, *mean.shape[1:]))
        draws = mean + deviation * np.concatenate([half, -half])
        draws[..., :3] += guess
        latent = draws[..., 3:] if draws.shape[-1] > 3 else None
        return self._judge.values(palettes, draws[..., :3], latent)


def _worth_remembering(trials: Sequence[Trial], room: int) -> list[Trial]:
    """A quarter for the best, a quarter for the first, which are spread widest, then the newest."""
    best = sorted(trials, key=lambda t: -t.score.value if t.score else 0)
    stay = {trial.index for trial in (*best[: room // 4], *trials[: room // 4])}
    ranked = sorted(trials, key=lambda t: (t.index in stay, t.index))
    return sorted(ranked[-room:], key=lambda trial: trial.index)
