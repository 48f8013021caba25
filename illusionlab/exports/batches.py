"""Many scores, as a list that is also a table and a chart."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from illusionlab.exports.tables import csv_text
from illusionlab.files import FORMAT, encode_record
from illusionlab.observers.provenance import Method, Provenance, own_version
from illusionlab.scoring.scores import Failure, Score

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLE_SUFFIXES = ".csv", ".json"
_FIGURES = "drift", "ciede2000", "physical", "agreement", "value", "estimate"
_PAIR = "target_1", "target_2"
_DELTAS = "delta_l", "delta_a", "delta_b"
RESULTS = {*_FIGURES, *_PAIR, *_DELTAS, "error", "rounded", "format"} | {
    field.name for field in fields(Method) if field.name != "degrees"
}
"""The columns that scoring adds to a table."""


class Scores(list[Score | Failure]):
    """For each picture, palette or row, at each swept value, one outcome from each observer."""

    def __init__(
        self, outcomes: Iterable[Score | Failure], varied: Sequence[str], observers: int
    ) -> None:
        super().__init__(outcomes)
        self.varied = tuple(dict.fromkeys(varied))
        """The columns that drift can be plotted against."""
        self.observers = observers

    def side_by_side(self) -> list[list[Score | Failure]]:
        """For each condition, the observers' outcomes."""
        return [self[at : at + self.observers] for at in range(0, len(self), self.observers)]

    def rows(self) -> list[dict[str, Any]]:
        """One flat dictionary for each outcome, all with the same keys, as a data frame takes."""
        given = [{**each.columns, **each.colors} for each in self]
        taken, renamed = {*RESULTS}, {}
        for name in dict.fromkeys(name for cells in given for name in cells if name != "degrees"):
            renamed[name] = name
            while renamed[name] in taken:
                renamed[name] = f"given_{renamed[name]}"
            taken.add(renamed[name])
        return [
            {new: cells.get(name) for name, new in renamed.items()} | _found(each)
            for cells, each in zip(given, self, strict=True)
        ]

    def to_json(self) -> list[dict[str, Any]]:
        return [each.to_json() for each in self]

    def encode(self, suffix: str) -> str:
        """As a .csv or a .json file."""
        if suffix == ".json":
            return encode_record({"scores": self.to_json()})
        return csv_text([row | {"format": FORMAT} for row in self.rows()])

    def credit(self) -> str:
        """Who saw them, in words."""
        scored = [each for each in self if isinstance(each, Score)]
        records = [each.provenance for each in scored or self if each.provenance]
        observers = dict.fromkeys(map(_who, records))
        sizes = sorted({record.degrees for record in records if record.degrees})
        span = " to ".join(dict.fromkeys(f"{size:g}" for size in sizes[:1] + sizes[-1:]))
        at = f" at {span} degrees" if span else ""
        return f"Seen{at} by {', '.join(observers)}, in illusionlab {own_version()}."

    def chart(self) -> "Figure":
        """Drift against each column that was varied or, if none was, a bar for each score."""
        from illusionlab.exports.batch_plots import chart

        return chart([s for s in self if isinstance(s, Score)], self.varied, self.credit())

    def _repr_png_(self) -> bytes | None:
        from illusionlab.exports.plots import encode

        return encode(self.chart()) if any(isinstance(each, Score) for each in self) else None


def _who(record: Provenance) -> str:
    said = [record.revision and f"{record.model or 'revision'}@{record.revision[:8]}"]
    if isinstance(record, Method):
        said += [record.observer_options, record.calibration]
    more = ", ".join(filter(None, said))
    return f"{record.observer} ({more})" if more else record.observer


def _found(outcome: Score | Failure) -> dict[str, Any]:
    figures: dict[str, Any] = dict.fromkeys((*_FIGURES, *_PAIR, *_DELTAS, "error"))
    if isinstance(outcome, Failure):
        figures["error"] = outcome.error
    else:
        figures |= {name: vars(outcome)[name] for name in _FIGURES}
        if outcome.pair:
            figures |= zip(_PAIR, outcome.pair, strict=True)
            seen = (outcome.targets[name].seen_lab for name in outcome.pair)
            figures |= {d: round(b - a, 6) + 0 for d, a, b in zip(_DELTAS, *seen, strict=True)}
    assert outcome.provenance
    figures |= {"rounded": outcome.rounded, **outcome.provenance.to_json()}
    return figures | {"degrees": figures["degrees"] or outcome.columns.get("degrees")}
