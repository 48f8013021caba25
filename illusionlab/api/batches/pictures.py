"""Pictures as `score` takes them: each with its mask, at every size, for every observer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from illusionlab.api.batches.jury import Juror, Jury
from illusionlab.api.batches.subjects import Order, Scorer, Unscored, usual_degrees
from illusionlab.errors import IllusionError
from illusionlab.files import explaining_os_errors
from illusionlab.inputs.conditions import SIZES, Condition, Conditions, number_in
from illusionlab.inputs.marked import Given, Marked, read_marked_picture
from illusionlab.inputs.pairing import Masks
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.scores import Failure, Score
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.picture import Picture
from illusionlab.stimuli.reduction import image_stimulus


@dataclass(frozen=True, eq=False)
class PictureSubject:
    """It is read only when its turn comes, so that a folder need not fit in memory."""

    order: Order
    picture: Given
    mask: Given | Masks
    labels: Mapping[str, Any]
    """The columns that name it."""
    conditions: Conditions
    alone: bool = False
    """Whether its failure is that of the whole command."""

    @property
    def jury(self) -> Jury:
        return self.order.jury

    @property
    def count(self) -> int:
        return len(self.conditions.rows) * len(self.order.jury.requests)

    @property
    def varied(self) -> Sequence[str]:
        return [key for key in (*self.conditions.swept, *self.conditions.names) if key in SIZES]

    def score(self, scorer: Scorer) -> list[Score | Failure]:
        jury, outcomes = self.order.jury, []
        try:
            marked, problem = self._read(), ""
        except IllusionError as error:
            if self.alone:
                raise
            marked, problem = None, str(error)
        for row in self.conditions.rows:
            names = self.conditions.names
            columns = {**self.labels} | {
                key if key in SIZES else name: row.cells.get(key) for key, name in names.items()
            }
            try:
                columns |= {n: number_in(row.cells[n], n) for n in SIZES if n in row.cells}
                degrees = jury.degrees(row)
                if row.problem or not marked:
                    raise IllusionError(row.problem or problem)
            except IllusionError as error:
                outcomes += Unscored(jury, row.locate(error), columns).score(scorer)
                continue
            for juror in jury.jurors:
                width = degrees or marked.degrees or usual_degrees(juror.observer)
                outcome = self._scored(marked, juror, width, row, scorer)
                outcomes.append(
                    replace(outcome, columns=columns, provenance=juror.provenance(width))
                )
        return outcomes

    def _read(self) -> Marked:
        with explaining_os_errors():
            if isinstance(self.picture, Path):
                self.picture.stat()  # So that a missing picture is not blamed on its mask.
            return read_marked_picture(self.picture, self.mask, self.order.linear)

    def _scored(
        self, marked: Marked, juror: Juror, degrees: float, row: Condition, scorer: Scorer
    ) -> Score | Failure:
        profile, metric = juror.observer.profile, juror.request.settings.criteria.metric
        try:
            stimulus = image_stimulus(
                marked.pixels,
                marked.labels,
                degrees,
                profile.resolution,
                profile.detailed,
                self.order.size,
            )
            (outcome,) = scorer(
                Evaluator(Picture(stimulus), juror.observer, None, metric), Palettes({})
            )
        except IllusionError as error:
            if self.alone and self.count == 1:
                raise
            return Failure({}, row.locate(error))
        finally:
            juror.observer.forget()
        if isinstance(outcome, Failure) or not marked.names:
            return outcome
        names = dict(zip(outcome.targets, marked.names, strict=True))
        targets = {names[name]: target for name, target in outcome.targets.items()}
        return replace(outcome, targets=targets, pair=tuple(names[name] for name in outcome.pair))
