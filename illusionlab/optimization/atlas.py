"""The best palette for each hue and lightness of a plate's first target.

As in MAP-Elites (Mouret and Clune, 2015), all cells are searched at once: whatever is bred for one
cell may win another. The search runs on guesses, and each round's winners are tried.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import scipy

from illusionlab.color import Floats, fit_chroma, from_lch, hue_turn, to_lab, to_lch
from illusionlab.errors import IllusionError
from illusionlab.observers.guessing import Guess
from illusionlab.observers.protocol import Reading
from illusionlab.optimization.protocol import Optimizer, Problem
from illusionlab.optimization.space import Space
from illusionlab.optimization.trials import Trial
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate

HUES = tuple(range(0, 360, 30))
ROWS = "dark", "middle", "light", "vivid"
ROUNDS, OPENING_ROUNDS = 2, 2
"""Of one trial for each cell. Without a start, random rounds come first, to guess from."""
_LEVELS = {"dark": 0.2, "middle": 0.5, "light": 0.75}
"""Of the muted rows, as shares of the range of lightness that the target can have."""
_MUTED, _LEAST_VIVID = 22, 38
_NEAR, _FAR = 4, 8
"""In CIELAB from a cell's color. A target is kept near; past far it is not of that cell."""
_PULL = 4
"""What each unit past near costs, which is more than any objective gains by it."""
_SAMPLES, _NEWCOMERS, _OVERSHOOT = 20_000, 2000, 0.1
_PARENTS, _CHILDREN = 4, 24
_STEP_SIZES = np.geomspace(0.3, 0.015, 24)
_FEW = 0.05
"""A target is cut from papers if no more than this share of random palettes give it a new color."""
_PAPER_ROWS = np.array([(30, 30), (55, _MUTED), (80, 30), (60, 70)])
"""The lightness and chroma of a typical paper in each row."""
Place: TypeAlias = tuple[str, int]
"""A cell's row and hue."""


def _target_lab(plate: Plate, palettes: Palettes) -> Floats:
    return to_lab(plate.shown(palettes)[:, plate.targets.index(plate.judged[0])] / 255)


def _muted(lightness: Floats) -> dict[Place, Floats]:
    """In CIELCh."""
    low, high = np.percentile(lightness, [0.1, 99.9])
    # Within a narrow range of lightness, there is room for fewer rows.
    levels = _LEVELS if high - low >= 2 * _FAR else {"middle": _LEVELS["middle"]}
    return {
        (row, hue): fit_chroma(np.array([low + level * (high - low), _MUTED, hue]))
        for row, level in levels.items()
        for hue in HUES
    }


def _of_range(reached: Floats) -> dict[Place, Floats]:
    lightness, chroma, hues = to_lch(reached).T
    wanted = _muted(lightness)
    for hue in HUES:
        near = abs(hue_turn(hue, hues)) < 6
        best = np.where(near, chroma - np.abs(lightness - 60) / 5, -np.inf).argmax()
        if near[best] and chroma[best] >= _LEAST_VIVID:
            wanted["vivid", hue] = np.array([lightness[best], chroma[best], hue])
    colors: dict[Place, Floats] = {}
    for place, lch in wanted.items():
        lab = from_lch(lch)
        crowded = any(np.linalg.norm(lab - other) < _FAR for other in colors.values())
        if not crowded and np.linalg.norm(reached - lab, axis=1).min() < _FAR:
            colors[place] = lab
    return colors


def _of_papers(papers: Floats) -> dict[Place, Floats]:
    """Few lie near a cell's own color, so each that has a hue takes the row that suits it best."""
    lch, colors = to_lch(papers), {}
    for hue in HUES:
        own = np.flatnonzero((abs(hue_turn(hue, lch[:, 2])) < 15) & (lch[:, 1] >= _FAR))
        misfits = np.linalg.norm(_PAPER_ROWS[:, None] - lch[own, :2], axis=-1)
        for row, paper in zip(*scipy.optimize.linear_sum_assignment(misfits), strict=True):
            colors[ROWS[row], hue] = papers[own[paper]]
    return {(row, hue): colors[row, hue] for row in ROWS for hue in HUES if (row, hue) in colors}


@dataclass(frozen=True, eq=False)
class Cells:
    """Those that the target can reach within its bounds."""

    plate: Plate
    places: tuple[Place, ...]
    lab: Floats

    @classmethod
    def of(cls, space: Space) -> Self:
        points = space.draw(np.random.default_rng(0), _SAMPLES, _OVERSHOOT)
        palettes, kept = space.attempt(points)
        palettes = Palettes.join(
            [palettes.take(np.flatnonzero(kept).tolist()), space.decode(points[:1])]
        )
        reached = _target_lab(space.plate, palettes)
        papers = np.unique(reached, axis=0)
        colors = _of_papers(papers) if len(papers) <= _FEW * len(reached) else _of_range(reached)
        if len({angle for _, angle in colors}) < 2:
            paint = space.plate.target_paints[space.plate.judged[0]]
            raise IllusionError(
                f"an atlas varies the hue of {paint}, which cannot vary here; "
                "free it by the plate's options or bounds, or use search"
            )
        return cls(space.plate, tuple(colors), np.array(list(colors.values())))

    def distances(self, palettes: Palettes) -> Floats:
        """From each cell's color to each palette's target: (cells, palettes)."""
        offsets = self.lab[:, None] - _target_lab(self.plate, palettes)
        return np.asarray(np.linalg.norm(offsets, axis=-1))

    def candidates(self, trials: Sequence[Trial]) -> list[list[Trial]]:
        """For each cell the scored trials that belong to it, best first."""
        scored = sorted(
            (t for t in trials if t.score), key=lambda t: -t.score.value if t.score else 0
        )
        if not scored:
            raise IllusionError(f"every trial failed: {trials[0].error}")
        distances = self.distances(Palettes.of([trial.colors for trial in scored]))
        owner = np.where(distances.min(axis=0) < _FAR, distances.argmin(axis=0), -1)
        return [[scored[n] for n in np.flatnonzero(owner == cell)] for cell in range(len(self.lab))]


class Mapper(Optimizer):
    """Each batch holds one proposal for each cell."""

    def __init__(self, cells: Cells, problem: Problem) -> None:
        self._cells, self._problem, self._plate = cells, problem, problem.space.focus
        self._random = np.random.default_rng(problem.seed)
        self._opening = 0 if problem.prior else OPENING_ROUNDS
        self._trials: list[Trial] = []
        self.batch = len(cells.places)

    def ask(self, count: int) -> Floats:
        self._opening -= 1
        space = self._problem.space
        if self._opening >= 0 or not (self._trials or self._problem.prior):
            return space.draw(self._random, count, _OVERSHOOT)
        departure = self._departure()
        tried = np.reshape([trial.point for trial in self._trials], (-1, space.dimensions))
        points = np.concatenate([tried, space.draw(self._random, _NEWCOMERS, _OVERSHOOT)])
        fitness = self._fitness(points, departure)
        for step_size in _STEP_SIZES:
            best = np.argsort(-fitness, axis=1, kind="stable")[:, :_PARENTS]
            children, survivors = self._breed(points[best], step_size), np.unique(best)
            points = np.concatenate([points[survivors], children])
            fitness = np.hstack([fitness[:, survivors], self._fitness(children, departure)])
        return np.asarray(points[fitness.argmax(axis=1)])

    def tell(self, trials: Sequence[Trial]) -> None:
        self._trials += [trial for trial in trials if trial.score]

    def _departure(self) -> Guess | None:
        """Of the trials from the first guess, as readings of the drawn colors plus that."""
        if not (scores := [trial.score for trial in self._trials if trial.score]):
            return None
        plate, palettes = self._plate, Palettes.of([score.colors for score in scores])
        raw = np.array([[s.targets[name].raw_rgb for name in plate.targets] for s in scores])
        raw += plate.shown(palettes) / 255 - self._problem.first_guess(palettes)
        ends = np.cumsum([len(panel.targets) for panel, _ in plate.scored])[:-1]
        return Guess(
            plate, palettes, [Reading(part) for row in raw for part in np.split(row, ends)]
        )

    def _fitness(self, points: Floats, departure: Guess | None) -> Floats:
        palettes, kept = self._problem.space.attempt(points)
        raw = self._problem.first_guess(palettes)
        if departure:
            raw = raw + departure(palettes) - self._plate.shown(palettes) / 255
        # A guess has no latents, so its colors stand in for them.
        values = self._problem.focus_judge.values(palettes, raw, raw)
        values = np.where(kept & np.isfinite(values), values, -np.inf)
        return np.asarray(values - _PULL * (self._cells.distances(palettes) - _NEAR).clip(0))

    def _breed(self, parents: Floats, step_size: float) -> Floats:
        """Some slots are mutated, and some taken from another cell's leader."""
        random, (cells, _, dimensions) = self._random, parents.shape
        children = parents[:, random.integers(_PARENTS, size=_CHILDREN)].reshape(-1, dimensions)
        donors = parents[random.integers(cells, size=len(children)), 0]
        for columns in self._problem.space.columns.values():
            chance, own = random.random((len(children), 1)), children[:, columns]
            mutated = own + random.normal(0, step_size, own.shape) * (chance < 0.6)
            children[:, columns] = np.where(chance > 0.85, donors[:, columns], mutated)
        return self._problem.space.fold(children)
