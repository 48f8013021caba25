"""From palettes and raw readings to seen colors, objective values and scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

import numpy as np

from illusionlab.color import Bytes, Floats, to_hex
from illusionlab.observers.seeing import AnyCalibration, Surroundings
from illusionlab.scoring.objective import Objective, Percepts, parts_of
from illusionlab.scoring.scores import Figures, Score, TargetScore
from illusionlab.stimuli.goal import Aim
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.picture import Picture
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.stimulus import Stimulus

_EQUAL = 0.5
"""A picture's targets this close as drawn have one color, which allows for a JPEG's noise."""


@dataclass(frozen=True, eq=False)
class _Headline:
    """For each palette, one goal's figures at the pair of targets that is farthest from its aim."""

    pairs: list[tuple[str, ...]]
    numbers: Floats
    """Drift, CIEDE2000, the distance as drawn, and the value."""
    agreement: Floats | None

    def figures(self, row: int) -> Figures:
        drift, ciede2000, physical, value = self.numbers[row].tolist()
        return Figures(
            drift=drift,
            ciede2000=ciede2000,
            physical=physical,
            agreement=None if self.agreement is None else float(self.agreement[row]),
            value=value,
            pair=self.pairs[row],
        )


@dataclass(frozen=True)
class Judge:
    """Runs no model. Readings are (palettes, targets, channels), in the subject's order."""

    subject: Plate | Picture
    calibration: AnyCalibration
    objective: Objective | None
    """None for a picture, which has no goal."""
    metric: str
    estimate: bool = False

    def values(
        self, palettes: Mapping[str, Bytes], raw: Floats, latent: Floats | None = None
    ) -> Floats:
        """The objective's value for each palette, had the observer read these sRGB colors.

        Readings of (draws, palettes, targets, channels) give values of (draws, palettes).
        """
        assert self.objective and isinstance(self.subject, Plate)
        percepts = self._percepts(Palettes(palettes), raw, latent).take(
            self._places(self.subject.judged)
        )
        return self.objective(percepts).reshape(raw.shape[:-2])

    def scores(self, palettes: Palettes, raw: Floats, latent: Floats | None) -> list[Score | None]:
        """None where a reading or the objective is not a number."""
        everything = self._percepts(palettes, raw, latent)
        with np.errstate(invalid="ignore"):
            headlines = [self._headline(everything, *goal) for goal in self._goals]
        numbers = np.concatenate([headline.numbers for headline in headlines], axis=1)
        finite = np.asarray(np.isfinite(numbers).all(axis=1) & np.isfinite(raw).all(axis=(1, 2)))
        if latent is not None:
            finite &= np.isfinite(latent).all(axis=(1, 2))
        drawn, grounds = self.subject.shown(palettes), self.subject.inducing(palettes)

        def target(at: tuple[int, int]) -> TargetScore:
            return TargetScore(
                shown=to_hex(drawn[at]),
                inducing=to_hex(grounds[at]),
                raw_rgb=tuple(raw[at].tolist()),
                seen_lab=tuple(everything.seen[at].tolist()),
                latent=None if latent is None else tuple(latent[at].tolist()),
            )

        def score(row: int) -> Score:
            goals = [headline.figures(row) for headline in headlines]
            # Values of different aims cannot be set against each other.
            alike = [g for g, aim in zip(goals, self._aims, strict=True) if aim == self._aims[0]]
            worst, mean = min(alike, key=lambda g: g.value), fmean(g.value for g in goals)
            return Score(
                colors=palettes.hexes(row),
                **vars(replace(worst, value=round(mean, 6))),
                targets={name: target((row, n)) for n, name in enumerate(self.subject.targets)},
                estimate=self.estimate,
                goals=tuple(goals) if len(goals) > 1 else (),
            )

        return [score(row) if finite[row] else None for row in range(len(raw))]

    def control(
        self,
        panels: Sequence[Stimulus],
        names: Sequence[str],
        ground: Bytes,
        raw: Floats,
        latent: Floats | None,
    ) -> float:
        """The largest drift between the named targets of panels that have one even ground."""
        drawn = np.concatenate([panel.geometry.raster.shown(panel.colors) for panel in panels])
        around = Surroundings.of(drawn, np.broadcast_to(ground, drawn.shape), panels)
        # A veil that could not be taken away leaves the targets unequal, so only shifts count.
        shown, inducing = (lab[None] for lab in around.labs)
        seen = around.seen(self.calibration, raw) + (shown[:, :1] - shown)
        drifts = (
            Percepts(shown, inducing, seen, latent).take(self._places(names)).drift(self.metric)
        )
        return float(drifts.max().round(6))

    def _percepts(self, palettes: Palettes, raw: Floats, latent: Floats | None) -> Percepts:
        subject = self.subject
        around = Surroundings.of(
            subject.shown(palettes), subject.inducing(palettes), subject.painted(palettes)
        )
        shown, inducing = (
            np.broadcast_to(lab, raw.shape).reshape(-1, *lab.shape[1:]) for lab in around.labs
        )
        seen = around.seen(self.calibration, raw).reshape(shown.shape)
        return Percepts(
            shown, inducing, seen, None if latent is None else latent.reshape(*shown.shape[:2], -1)
        )

    @cached_property
    def _goals(self) -> list[tuple[Sequence[str], Objective | None]]:
        """Each one's targets and objective. A picture has one, of all its targets."""
        if not (isinstance(self.subject, Plate) and self.objective):
            return [(self.subject.targets, None)]
        parts = zip(self.subject.goals, parts_of(self.objective), strict=True)
        return [(goal.targets, objective) for goal, objective in parts]

    @cached_property
    def _aims(self) -> list[Aim]:
        return [objective.aim if objective else "differ" for _, objective in self._goals]

    def _places(self, names: Iterable[str]) -> list[int]:
        places = {name: index for index, name in enumerate(self.subject.targets)}
        return [places[name] for name in names]

    def _headline(
        self, everything: Percepts, names: Sequence[str], objective: Objective | None
    ) -> _Headline:
        percepts, agreement = everything.take(self._places(names)), None
        if isinstance(self.subject, Plate):
            agreement = percepts.agreement(self.subject.direction).min(axis=1).round(6)
        if len(names) == 1:
            # A lone target is set against its own color as drawn.
            shown, seen = percepts.shown, percepts.seen
            percepts = Percepts(*(np.concatenate([a, shown], axis=1) for a in (shown, shown, seen)))
        physical = percepts.physical(self.metric)
        drifts = np.stack([percepts.drift(self.metric), percepts.drift("ciede2000")], axis=-1)
        should_differ = objective is None or objective.aim == "differ"
        # What matters in a picture is where one color looks most like two.
        if objective is None and (physical < _EQUAL).any():
            should_differ, drifts = False, np.where(physical[..., None] < _EQUAL, drifts, -1)
        worst = drifts.argmin(axis=1) if should_differ else drifts.argmax(axis=1)
        figures = np.take_along_axis(drifts, worst[:, None], axis=1)[:, 0]
        members = np.transpose(np.triu_indices(percepts.seen.shape[1], k=1))[worst[:, 0]]
        values = objective(percepts) if objective else figures[:, 0]
        return _Headline(
            [(names[a], names[b]) if len(names) > 1 else () for a, b in members],
            # Rounded, since the last digits depend on how many palettes are judged at once.
            np.column_stack([figures, physical.min(axis=1), values]).round(6),
            agreement,
        )
