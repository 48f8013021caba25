"""Pools people's tables of color matches, and parts them again by the study that they answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from illusionlab.color import to_lab
from illusionlab.errors import unknown
from illusionlab.experiments.people.answers import counted_once, grouped, plate_of, study_of, text
from illusionlab.experiments.people.datasets import Answer, Dataset, Display, Study
from illusionlab.experiments.people.matches import color_in, read_matches, with_known_plates
from illusionlab.experiments.people.noise import noisy_people
from illusionlab.inputs.tables import Row
from illusionlab.observers.provenance import Provenance
from illusionlab.stimuli.goal import Aim

_OFF_SIZE = 0.15
"""A plate seen this much larger or smaller than it was meant to be is worth a note."""


def read_studies(rows: Sequence[Row], display: Display) -> tuple[list[Dataset], list[str]]:
    """The sets, and what a reader of the results should know."""
    kept, notes = counted_once(rows), []
    if dropped := len(rows) - len(kept):
        notes.append(f"{dropped} rows are from an earlier save or a copy, and are not counted.")
    groups, datasets = grouped(kept, study_of), list[Dataset]()
    for name, group in zip(_names(groups), groups, strict=True):
        answers = [_answer(row) for row in group]
        noisy = noisy_people(answers)
        said = [f"{person} is noisy: {why}." for person, why in noisy.items()]
        if known := with_known_plates(group, said):
            marks = np.array([row.cells["person"] in noisy for row in known])
            datasets.append(replace(read_matches(known, display), name=name, noisy=marks))
        if study_of(group[0]):
            datasets.append(Study(name, answers, [*noisy], _provenance(group[0])))
            said += _on_sittings(group)
        notes += [f"{name}: " * (len(groups) > 1) + note for note in said]
    return datasets, notes


def _names(groups: Sequence[Sequence[Row]]) -> Iterator[str]:
    """A study goes by its plate, with its own name or a number where that is not enough."""
    names = []
    for group in groups:
        files = [*dict.fromkeys(row.path.name for row in group)]
        in_files = files[0] + f" and {len(files) - 1} more" * (len(files) > 1)
        names.append((study_of(group[0]) and text(group[0], "plate")) or in_files)
    for number, (name, group) in enumerate(zip(map(str, names), groups, strict=True), start=1):
        yield name + f" ({group[0].cells.get('study') or number})" * (names.count(name) > 1)


def _answer(row: Row) -> Answer:
    def optional(column: str) -> float | None:
        return row.number(column) if row.cells.get(column) else None

    with row.located():
        test, surround, gray, match = (
            to_lab(color_in(row, name)) for name in ("test", "surround", "gray", "match")
        )
        if not (goals := text(row, "goal").lower().split()):
            goals = [plate.goal.aim if (plate := plate_of(row)) else "differ"]
        for aim in {goal.partition("-")[0] for goal in goals} - {*get_args(Aim)}:
            if study_of(row):
                raise unknown("goal", aim, get_args(Aim))
        return Answer(
            person=row.cells["person"],
            kind=text(row, "kind").lower(),
            pair=optional("pair"),
            # 0.1.0 saved no palette for square panels, whose targets are of one color.
            palette=row.cells.get("palette") or str(test),
            goals=goals,
            target=text(row, "target"),
            test=test,
            grounds=np.array([surround, gray]),
            match=match,
            predicted=optional("predicted"),
            degrees=optional("degrees"),
        )


def _provenance(row: Row) -> Provenance | None:
    """Of the run that the study was made from."""
    if not row.cells.get("meant_degrees"):
        return None
    with row.located():
        found = Provenance.recorded(text(row, "observer"), row.cells, row.number("meant_degrees"))
    return replace(found, version=text(row, "version"))


def _on_sittings(rows: Sequence[Row]) -> Iterator[str]:
    if not rows[0].cells.get("pair"):
        yield (
            "These answers do not say at what size they were seen. Their controls are the run's "
            "weakest trials and its equal surrounds, which may drift nearly as much as the finds."
        )
        return
    again, unmeasured, off_size = [], [], []
    for own in grouped(rows, lambda row: row.cells["person"]):
        person = own[0].cells["person"]
        if len({row.cells.get("sitting") for row in own}) > 1:
            again.append(person)
        if any(row.cells.get("measured", "").lower() == "no" for row in own):
            unmeasured.append(person)
        if own[0].cells.get("degrees") and (meant := _provenance(own[0])) and meant.degrees:
            seen = own[0].number("degrees")
            if abs(seen / meant.degrees - 1) > _OFF_SIZE:
                off_size.append(f"{person} ({seen:.3g} degrees for {meant.degrees:g})")
    remarks = {
        "Several sittings count as one person for": again,
        "The screen was not measured with a card by": unmeasured,
        "The plate was not seen at the size that it was found for by": off_size,
    }
    yield from (f"{words} {', '.join(people)}." for words, people in remarks.items() if people)
