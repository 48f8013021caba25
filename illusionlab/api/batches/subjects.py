"""What every kind of thing that is scored has in common."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from illusionlab.api.batches.jury import Jury
from illusionlab.api.keywords import Options, Papers
from illusionlab.exports.batches import RESULTS
from illusionlab.inputs.conditions import Conditions, Sweep, Table
from illusionlab.observers.calibrated import CalibratedObserver, Progress
from illusionlab.observers.provenance import Method
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.scores import Failure, Score
from illusionlab.stimuli.angles import DEGREES
from illusionlab.stimuli.palettes import Palette, Palettes

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Order:
    """The arguments of `score` that hold for all that it is given."""

    jury: Jury
    colors: Palette
    palettes: Table | None
    sweep: Sweep
    plate_options: Options
    papers: Papers | None
    size: int | None
    linear: bool | None
    many: bool
    """Whether a table, a sweep or a list of observers calls for a list of scores."""


Scorer: TypeAlias = Callable[[Evaluator, Palettes], list[Score | Failure]]


@dataclass
class Tally:
    """Scores the parts of a batch, and reports on them as on one."""

    total: int
    progress: Progress | None
    done: int = 0

    def __call__(self, evaluator: Evaluator, palettes: Palettes) -> list[Score | Failure]:
        before = self.done
        return evaluator.score_all(palettes, lambda done, _: self._report(before + done))

    def _report(self, done: int) -> None:
        self.done = done
        if self.progress:
            self.progress(done, self.total)


class Subject(Protocol):
    @property
    def jury(self) -> Jury:
        """Who looks. A run's has its settings."""

    @property
    def count(self) -> int:
        """Of the scores to be read."""

    @property
    def varied(self) -> Sequence[str]:
        """The columns that drift can be plotted against."""

    def score(self, scorer: Scorer) -> list[Score | Failure]:
        """For each condition, one outcome from each observer."""


@dataclass(frozen=True)
class Unscored:
    """Takes the place of what could not be read, so that the rest is not lost."""

    jury: Jury
    error: str
    columns: Mapping[str, Any]
    colors: Mapping[str, str] = field(default_factory=dict)
    count: int = 0
    varied: Sequence[str] = ()

    def score(self, scorer: Scorer) -> list[Score | Failure]:
        return [
            Failure(self.colors, self.error, columns=self.columns, provenance=Method(observer=name))
            for name in self.jury.names
        ]


def read_conditions(table: Table, expected: Collection[str]) -> Conditions:
    """Of a table that `score` wrote, the old results give way, but for who saw what drift."""
    conditions = Conditions.read(table, expected)
    if not RESULTS - {"format"} <= conditions.names.keys():
        return conditions
    kept = {key: f"earlier_{key}" for key in ("plate", "run", "observer", "drift")}
    moves = dict.fromkeys(RESULTS) | kept
    return conditions.renamed({key: moves[key] for key in conditions.names.keys() & moves})


def usual_degrees(observer: CalibratedObserver) -> float:
    """For a picture whose width nobody has said."""
    if observer.profile.detailed:
        _log.warning(
            "The picture is taken to be %g degrees wide; --degrees says otherwise.", DEGREES
        )
    return DEGREES
