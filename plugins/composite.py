"""Bayesian optimization of a composite function (Astudillo and Frazier, 2019).

The objective is a known function of the targets' shifts, and a shift is a smooth function of a few
colors. So this models the shifts, and searches the objective that follows from them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from illusionlab.color import Bools, Floats, from_hex
from illusionlab.kit import WIDE_BATCH, Optimizer, Palettes, Problem, Trial, join, take

from .shift_model import ShiftModel

_MARGIN = 1.25
"""Niches lie further apart than finalists must, since their leaders still move."""
_OPENING = 16
_MAX_ROWS = 200
"""Of the Gaussian process. Past this it forgets, which keeps each proposal's cost bounded."""
_DRAWS, _HOPEFUL = 8, 3
"""A candidate's promise is the mean of the best few of several draws from the model."""
_STRIDES = 0.25, 0.15, 0.1, 0.1, 0.06, 0.06, 0.03, 0.03, 0.015, 0.015
_BROOD, _KEPT = 96, 64


@dataclass(frozen=True, eq=False)
class _Pool:
    """Feasible candidates, the most promising first."""

    points: Floats
    palettes: Palettes
    expected: Floats
    promise: Floats

    def keep(self, rows: Sequence[int]) -> "_Pool":
        return _Pool(
            self.points[rows], take(self.palettes, rows), self.expected[rows], self.promise[rows]
        )


class Composite(Optimizer):
    """A Gaussian process over each target's shift, from which it works out the objective."""

    def __init__(self, problem: Problem, initial: int = 6, niches: int = 5) -> None:
        self._problem, self._plate = problem, problem.space.plate
        self._initial = 0 if problem.prior else max(initial, 1)
        # Every other proposal goes to the leading palette, the rest to those unlike it in turn.
        self._turns = [turn for niche in range(1, niches) for turn in (0, niche)] or [0]
        self.batch = min(problem.capacity, WIDE_BATCH)
        self.rough = 0 if problem.prior else _OPENING
        self._random = np.random.default_rng(problem.seed)
        self._model = ShiftModel(self._plate)
        self._remembered: list[Trial] = []
        self._tried: set[bytes] = set()
        self._leaders: Floats = np.empty((0, problem.dimensions))
        self._asked, self._hopeful = 0, _HOPEFUL

    def ask(self, count: int) -> Floats:
        first, self._asked = self._asked, self._asked + count
        points = self._random.random((count, self._problem.dimensions))
        if first < self._initial or not (self._remembered or self._problem.prior):
            return points
        turns = [self._turns[index % len(self._turns)] for index in range(first, self._asked)]
        # Later proposals mostly play safe, so that they fall on the right side of a limit.
        self._hopeful = _HOPEFUL if first < _OPENING or first % 3 == 0 else _DRAWS
        if self._remembered:
            self._fit()
        pool, niches = self._evolve(turns)
        free = np.ones(len(pool.points), dtype=np.bool_)
        for slot, turn in enumerate(turns):
            rows = np.flatnonzero(free & niches[turn])
            if len(rows := rows if len(rows) else np.flatnonzero(free)):
                points[slot] = pool.points[rows[0]]
                free &= np.abs(pool.points - points[slot]).max(axis=1) > 0.08
        return points

    def tell(self, trials: Sequence[Trial]) -> None:
        full = (trial for trial in trials if trial.steps == self._problem.steps)
        self._tried |= {b"".join(from_hex(c).tobytes() for c in t.colors.values()) for t in full}
        self._remembered += [trial for trial in trials if trial.score]
        room = max(_MAX_ROWS // len(self._plate.targets), 8)
        if len(self._remembered) > room:
            # The best, and the first, which are spread widest, stay. Otherwise the oldest go.
            best = sorted(self._remembered, key=lambda t: -t.score.value if t.score else 0)
            stay = {trial.index for trial in (*best[: room // 4], *self._remembered[: room // 4])}
            ranked = sorted(self._remembered, key=lambda t: (t.index in stay, t.index))
            self._remembered = sorted(ranked[-room:], key=lambda trial: trial.index)

    def _fit(self) -> None:
        scores = [trial.score for trial in self._remembered if trial.score]
        palettes = {n: np.array([from_hex(s.colors[n]) for s in scores]) for n in self._plate.slots}
        latent = self._problem.judge.metric == "latent-l2"
        outputs = np.array(
            [
                [t.raw_rgb + (t.latent if latent and t.latent else ()) for t in s.targets.values()]
                for s in scores
            ]
        )
        outputs[..., :3] -= self._guess(palettes)
        rough = np.array([trial.steps != self._problem.steps for trial in self._remembered])
        self._model.fit(palettes, outputs, rough)

    def _guess(self, palettes: Palettes) -> Floats:
        prior = self._problem.prior
        return prior(palettes) if prior else self._plate.shown(palettes) / 255

    def _evolve(self, turns: Sequence[int]) -> tuple[_Pool, list[Bools]]:
        """Breed the most promising of each niche that has a turn, in shrinking strides."""
        dimensions, luck = self._problem.dimensions, int(self._random.integers(2**32))
        known = np.array([trial.point for trial in self._remembered]).reshape(-1, dimensions)
        fresh = self._random.uniform(-0.1, 1.1, (4 * _BROOD + 4 * len(turns), dimensions))
        pool = self._appraise(np.concatenate([self._leaders, known, fresh]), luck, None)
        for stride in _STRIDES:
            niches = self._niches(pool, max(turns))
            survivors, children = set(), []
            for turn, niche in enumerate(niches):
                rows = np.flatnonzero(niche)[: _KEPT + len(turns)]
                survivors |= {*rows.tolist()}
                if turn in turns and len(rows):
                    children.append(self._breed(pool.points[rows], stride))
            if children:
                pool = self._appraise(np.concatenate(children), luck, pool.keep(sorted(survivors)))
        niches = self._niches(pool, max(turns))
        leaders = np.concatenate([pool.points[niche][:4] for niche in niches])
        self._leaders = np.concatenate([leaders, self._leaders])[:_KEPT]
        colors = np.concatenate(list(pool.palettes.values()), axis=1)
        new = [row for row in range(len(colors)) if colors[row].tobytes() not in self._tried]
        return pool.keep(new), [niche[new] for niche in niches]

    def _breed(self, ranked: Floats, stride: float) -> Floats:
        parents, first, second = (self._random.choice(ranked[:n], _BROOD) for n in (12, 32, 32))
        # Changing only some coordinates keeps what already lies on a bound.
        moved = self._random.random(parents.shape) < self._random.random((_BROOD, 1))
        steps = self._random.normal(0, stride, parents.shape) * moved
        # The difference between two good candidates runs along a ridge, such as a match's.
        along = (first - second) * self._random.uniform(0.2, 1, (_BROOD, 1))
        return np.asarray(parents + np.where(np.arange(_BROOD)[:, None] % 2, steps, along))

    def _niches(self, pool: _Pool, last: int) -> list[Bools]:
        """All candidates, then those unlike the best one, then those unlike the best two, ..."""
        niches = [np.ones(len(pool.points), dtype=np.bool_)]
        for _ in range(last):
            niche = niches[-1]
            if niche.any():
                leader = take(
                    pool.palettes, [int(np.where(niche, pool.expected, -np.inf).argmax())]
                )
                niche = niche & self._problem.space.unlike(pool.palettes, leader, _MARGIN)
            niches.append(niche)
        return niches

    def _appraise(self, points: Floats, luck: int, earlier: _Pool | None) -> _Pool:
        points = np.clip(points, 0, 1)
        palettes, feasible = self._problem.space.attempt(points)
        if not feasible.any():
            if earlier:
                return earlier
            points, feasible = points[:_KEPT], np.ones(_KEPT, dtype=np.bool_)
            palettes = self._problem.space.decode(points)
        points, palettes = points[feasible], take(palettes, np.flatnonzero(feasible).tolist())
        values = np.sort(np.nan_to_num(self._draw_values(palettes, luck), nan=-1e9), axis=0)
        pool = _Pool(points, palettes, values.mean(axis=0), values[-self._hopeful :].mean(axis=0))
        if earlier:
            pool = _Pool(
                np.concatenate([earlier.points, pool.points]),
                join([earlier.palettes, pool.palettes]),
                np.concatenate([earlier.expected, pool.expected]),
                np.concatenate([earlier.promise, pool.promise]),
            )
        # Unique, so that a parent's unchanged copies do not crowd out the rest.
        return pool.keep(np.unique(-pool.promise, return_index=True)[1].tolist())

    def _draw_values(self, palettes: Palettes, luck: int) -> Floats:
        """The objective under several plausible readings: (draws, palettes)."""
        judge, guess = self._problem.judge, self._guess(palettes)
        if not self._remembered:
            # The prior has no latents, so its colors stand in for them.
            return judge.values(palettes, guess, guess)[None]
        mean, deviation = self._model.predict(palettes)
        # The same luck for every candidate keeps the surface smooth.
        half = np.random.default_rng(luck).standard_normal((_DRAWS // 2, 1, *mean.shape[1:]))
        draws = mean + deviation * np.concatenate([half, -half])
        draws[..., :3] += guess
        draws = draws.reshape(-1, *mean.shape[1:])
        repeated = join([palettes] * _DRAWS)
        latent = draws[..., 3:] if draws.shape[-1] > 3 else None
        return judge.values(repeated, draws[..., :3], latent).reshape(_DRAWS, -1)
