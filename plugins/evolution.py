"""An evolutionary search for promising palettes, on forecasts that cost no trial.

It keeps several unlike groups of candidates alive, called niches, much as in clearing (Pétrowski,
1996): a niche's leader shuts those that look like it out of all later niches.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from illusionlab.color import Bools, Floats
from illusionlab.kit import Palettes, Problem

Forecast: TypeAlias = Callable[[Palettes], tuple[Floats, Floats]]
"""For each palette, the value that is expected, and its promise: the value that is hoped for."""

_STEP_SIZES = 0.25, 0.15, 0.1, 0.1, 0.06, 0.06, 0.03, 0.03, 0.015, 0.015
"""For each generation, the standard deviation of a mutation, in sides of the cube."""
_CHILDREN, _SURVIVORS = 96, 64
"""Per niche and generation."""
_PARENTS, _DONORS = 12, 32
"""How many of a niche's best may be a parent, and how many may lend a difference."""
_DIFFERENCE_WEIGHTS = 0.2, 1.0
"""The range of differential evolution's F."""
_NEWCOMERS, _NEWCOMERS_PER_TURN = 384, 4
"""Random points in the first generation."""
_OVERSHOOT = 0.1
"""Newcomers are drawn this far past the cube and clipped, since good palettes lie on bounds."""
_ELITE = 4
"""How many of each niche's best go on to the next search."""
_NICHE_MARGIN = 1.15
"""Niches lie further apart than finalists must, since their leaders still move."""


@dataclass(frozen=True, eq=False)
class Population:
    """Candidates that keep every rule, with their forecasts."""

    points: Floats
    palettes: Palettes
    expected: Floats
    promise: Floats

    def take(self, rows: Sequence[int]) -> "Population":
        return Population(
            self.points[rows], self.palettes.take(rows), self.expected[rows], self.promise[rows]
        )

    def join(self, other: "Population") -> "Population":
        return Population(
            np.concatenate([self.points, other.points]),
            Palettes.join([self.palettes, other.palettes]),
            np.concatenate([self.expected, other.expected]),
            np.concatenate([self.promise, other.promise]),
        )

    def ranked(self) -> "Population":
        """The most promising first. Each promise once, or a parent's copies would crowd it."""
        return self.take(np.unique(-self.promise, return_index=True)[1].tolist())


class Evolution:
    def __init__(self, problem: Problem, random: np.random.Generator) -> None:
        self._problem, self._space, self._random = problem, problem.space, random
        self._elite: Floats = np.empty((0, problem.dimensions))

    def search(
        self, forecast: Forecast, known: Floats, turns: Sequence[int]
    ) -> tuple[Population, list[Bools]]:
        """The last generation, ranked, and which of it lie in each niche.

        `known` are points to start from. `turns` has the niche of each proposal that is wanted.
        """
        population = self._first_generation(forecast, known, len(turns))
        for step_size in _STEP_SIZES:
            population = self._next_generation(forecast, population, turns, step_size)
        niches, rivals = self._niches(population, max(turns))
        elite = [population.points[niche][:_ELITE] for niche in (*niches, rivals)]
        self._elite = np.concatenate([*elite, self._elite])[:_SURVIVORS]
        return population, niches

    def _first_generation(self, forecast: Forecast, known: Floats, wanted: int) -> Population:
        count = _NEWCOMERS + _NEWCOMERS_PER_TURN * wanted
        newcomers = self._space.draw(self._random, count, _OVERSHOOT)
        points = np.concatenate([self._elite, known, self._problem.peaks, newcomers]).clip(0, 1)
        if population := self._allowed(forecast, points):
            return population.ranked()
        # The rules are so tight that all broke one, so some are mended.
        palettes = self._space.decode(points[:_SURVIVORS])
        return Population(points[:_SURVIVORS], palettes, *forecast(palettes)).ranked()

    def _next_generation(
        self, forecast: Forecast, population: Population, turns: Sequence[int], step_size: float
    ) -> Population:
        """The best of every niche survive, and those of niches that have a turn also breed."""
        survivors, broods = set[int](), []
        niches, rivals = self._niches(population, max(turns))
        # The leader's rivals breed along with it, since one on another hill may overtake it.
        for number, niche in [*enumerate(niches), (0, rivals)]:
            best = np.flatnonzero(niche)[: _SURVIVORS + len(turns)]
            survivors.update(best.tolist())
            if number in turns and len(best):
                broods.append(self._breed(population.points[best], step_size))
        if not broods:
            return population
        population = population.take(sorted(survivors))
        children = self._allowed(forecast, self._space.fold(np.concatenate(broods)))
        return population.join(children).ranked() if children else population

    def _breed(self, ranked: Floats, step_size: float) -> Floats:
        """Half by Gaussian mutation, and half by differential evolution's.

        The latter is v = x1 + F (x2 - x3), from Storn and Price (1997).
        """
        parents, first, second = (
            self._random.choice(ranked[:best], _CHILDREN) for best in (_PARENTS, _DONORS, _DONORS)
        )
        # Changing only some coordinates keeps what already lies on a bound.
        changed = self._random.random(parents.shape) < self._random.random((_CHILDREN, 1))
        gaussian = self._random.normal(0, step_size, parents.shape) * changed
        # The difference between two good candidates runs along a ridge, such as a match's.
        weights = self._random.uniform(*_DIFFERENCE_WEIGHTS, (_CHILDREN, 1))
        odd = np.arange(_CHILDREN)[:, None] % 2
        differential = self._space.between(second, first) * weights
        return np.asarray(parents + np.where(odd, gaussian, differential))

    def _niches(self, population: Population, last: int) -> tuple[list[Bools], Bools]:
        """All candidates, then those that add most to the best one, then to the best two, ...

        Also the rivals: all that are unlike the best one.
        """
        fields = [self._space.field(population.palettes, _NICHE_MARGIN)]
        niches = [fields[0].unlike]
        for _ in range(max(last, 1)):
            best = int(np.where(niches[-1], population.expected, -np.inf).argmax())
            fields.append(fields[-1].without(best))
            niches.append(fields[-1].freshest())
        return niches[: last + 1], fields[1].unlike

    def _allowed(self, forecast: Forecast, points: Floats) -> Population | None:
        """Those of the points that keep every rule, if any do."""
        palettes, kept = self._space.attempt(points)
        if not kept.any():
            return None
        palettes = palettes.take(np.flatnonzero(kept).tolist())
        return Population(points[kept], palettes, *forecast(palettes))
