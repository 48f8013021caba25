"""A study's result: whether people see the found palettes more strongly than their controls.

It rests on people's matches alone. docs/studies.md gives the reasons for each step.
"""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

import numpy as np
from scipy.stats import ttest_1samp, ttest_ind

from illusionlab.color import Floats
from illusionlab.experiments.people.controls import METRIC, apart
from illusionlab.experiments.people.datasets import Answer, Study
from illusionlab.observers.provenance import Provenance

_CONTROLS = "control", "equal-surround"
_FINDS = "found", "closest-try"


@dataclass(frozen=True)
class Estimate:
    """With a 95% interval. None where it is undefined."""

    value: float | None
    low: float | None
    high: float | None

    def __format__(self, spec: str) -> str:
        if self.value is None:
            return "-"
        ends = spec or ".2g"
        return f"{self.value:{spec or '.3g'}}" + (
            f" [{self.low:{ends}}, {self.high:{ends}}]" if self.low is not None else ""
        )

    def __str__(self) -> str:
        return format(self)


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """Seen differences between targets, less any difference as drawn."""

    who: str
    count: int
    """Of a person's found palettes, or of the people who are pooled."""
    found: Estimate
    control: Estimate
    difference: Estimate
    p: float | None
    """Of a two-sided t-test that the difference is 0."""
    degrees: tuple[float, float] | None
    """The least and the greatest width at which the plate was seen."""


@dataclass(frozen=True, kw_only=True)
class Effect:
    """Of one goal in one study."""

    name: str
    aim: str
    kind: str
    """`found` or, from a search that found nothing, `closest-try`."""
    drawn: float
    """How far apart the found palettes' targets are as drawn."""
    people: tuple[Contrast, ...]
    pooled: Contrast
    noisy: tuple[str, ...]
    without_noisy: Contrast | None
    predicted: tuple[float, float] | None
    """By the run's observer, for the found palettes and for the controls."""
    provenance: Provenance | None
    """Of that run."""

    @property
    def rows(self) -> list[Contrast]:
        return [*self.people, self.pooled, *filter(None, [self.without_noisy])]

    @property
    def answer(self) -> str:
        pooled, gap = self.pooled, self.pooled.difference
        if gap.low is None or gap.high is None:
            return "One person cannot speak for people: the test needs two or more."
        test = "" if pooled.p is None else f", p = {pooled.p:.2g}"
        figures = f"they differ from the controls by {gap:z.1f}, with {pooled.count} people{test}"
        if self.drawn:
            seen = self.drawn + (pooled.found.value or 0)
            figures += f". They are drawn {self.drawn:.1f} apart, and look {seen:z.1f} apart"
        elif self.aim == "steady":
            most = max(gap.high, 0)
            return f"The color changes by at most {most:.1f} more than on one ground: {figures}."
        palettes = "the found palettes" if self.kind == "found" else "the closest try"
        alike = self.aim in ("match", "steady")
        wanted = "more alike" if alike else "more unlike"
        if gap.low <= 0 <= gap.high:
            return f"It is not shown that targets look {wanted} in {palettes}: {figures}."
        if (gap.high < 0) == alike:
            return f"Yes, targets look {wanted} in {palettes}: {figures}."
        return f"No, targets look {wanted} in the controls than in {palettes}: {figures}."

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"metric": METRIC, "answer": self.answer}


def effects(study: Study, notes: list[str]) -> Iterator[Effect]:
    """One for each goal that somebody answered in full. What is left out gets a note."""
    goals = sorted({goal for answer in study.answers for goal in answer.goals})
    if others := sorted({answer.kind for answer in study.answers} - {*_FINDS, *_CONTROLS}):
        notes.append(f"Found against control on {study.name} leaves out the kind {others[0]!r}.")
    for goal in goals:
        name = study.name + f", {goal}" * (len(goals) > 1)
        answers = [answer for answer in study.answers if goal in answer.goals]
        contrasts = {
            person: _of_person(person, [a for a in answers if a.person == person])
            for person in sorted({answer.person for answer in answers})
        }
        if left_out := [person for person, contrast in contrasts.items() if not contrast]:
            notes.append(
                f"Found against control on {name} leaves out {', '.join(left_out)}: it needs "
                "matches of two targets of one found palette, and of its control."
            )
        if not (people := tuple(filter(None, contrasts.values()))):
            continue
        steady = [person for person in people if person.who not in study.noisy]
        yield Effect(
            name=name,
            aim=goal.partition("-")[0],
            kind=next(answer.kind for answer in answers if answer.kind in _FINDS),
            drawn=_drawn(answers),
            people=people,
            pooled=_pooled("pooled", people),
            noisy=tuple(study.noisy),
            without_noisy=_pooled("without noisy", steady)
            if 0 < len(steady) < len(people)
            else None,
            predicted=_predicted([answer for answer in answers if answer.goals[0] == goal]),
            provenance=study.provenance,
        )


_Matched = dict[str, list[Answer]]
"""A person's answers to one picture, by target."""


def _of_person(person: str, answers: Sequence[Answer]) -> Contrast | None:
    pictures: dict[tuple[str, float | str], _Matched] = defaultdict(lambda: defaultdict(list))
    for answer in answers:
        pictures[answer.kind, answer.pair or answer.palette][answer.target].append(answer)
    finds = {place: each for (kind, place), each in pictures.items() if kind in _FINDS}
    controls = [(place, each) for (kind, place), each in pictures.items() if kind in _CONTROLS]
    if paired := all(answer.pair for answer in answers):
        pairs = [(finds[place], control) for place, control in controls if place in finds]
        shared = [(pair, both) for pair in pairs if len(both := pair[0].keys() & pair[1]) > 1]
        found, control = ([_seen(pair[side], both) for pair, both in shared] for side in (0, 1))
    else:
        found = [_seen(each, each) for each in finds.values() if _is_one_picture(each)]
        control = [_seen(each, each) for _, each in controls if _is_one_picture(each)]
    if not (found and control):
        return None
    return _contrast(person, found, control, paired, [answer.degrees for answer in answers])


def _is_one_picture(matched: _Matched) -> bool:
    """0.1.0's square panels are told only by their test, which several palettes may share."""
    return len(matched) > 1 and all(len({a.item for a in own}) == 1 for own in matched.values())


def _seen(matched: _Matched, targets: Iterable[str]) -> float:
    """A target's matches are averaged first, so that left and right cancel, and some noise."""
    answers = [matched[target] for target in sorted(targets)]
    means = np.array([np.mean([answer.match for answer in own], axis=0) for own in answers])
    return apart(means) - apart(np.array([own[0].test for own in answers]))


def _pooled(who: str, people: Sequence[Contrast]) -> Contrast:
    """Each person counts once, however many matches they made."""
    found = [person.found.value or 0 for person in people]
    control = [person.control.value or 0 for person in people]
    return _contrast(who, found, control, True, [d for each in people for d in each.degrees or ()])


def _contrast(
    who: str,
    found: Sequence[float],
    control: Sequence[float],
    paired: bool,
    widths: Sequence[float | None],
) -> Contrast:
    # SciPy warns of one value, and of equal ones, and gives NaN for what is then undefined.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        test = (
            ttest_1samp(np.subtract(found, control), 0)
            if paired
            else ttest_ind(found, control, equal_var=False)
        )
        several, known = min(len(found), len(control)) > 1, [*filter(None, widths)]
        return Contrast(
            who=who,
            count=len(found),
            found=_estimate(fmean(found), ttest_1samp(found, 0), len(found) > 1),
            control=_estimate(fmean(control), ttest_1samp(control, 0), len(control) > 1),
            difference=_estimate(fmean(found) - fmean(control), test, several),
            p=float(test.pvalue) if several and np.isfinite(test.pvalue) else None,
            degrees=(min(known), max(known)) if known else None,
        )


def _estimate(value: float, test: Any, several: bool) -> Estimate:
    if not several:
        return Estimate(value, None, None)
    low, high = np.nan_to_num(test.confidence_interval(), nan=value).tolist()
    return Estimate(value, low, high)


def _drawn(answers: Sequence[Answer]) -> float:
    finds: dict[float | str, dict[str, Floats]] = defaultdict(dict)
    for answer in answers:
        if answer.kind in _FINDS:
            finds[answer.pair or answer.palette][answer.target] = answer.test
    return fmean(apart(np.array([*own.values()])) for own in finds.values() if len(own) > 1)


def _predicted(answers: Sequence[Answer]) -> tuple[float, float] | None:
    found, control = (
        {a.pair: a.predicted for a in answers if a.kind in kinds and a.predicted is not None}
        for kinds in (_FINDS, _CONTROLS)
    )
    return (fmean(found.values()), fmean(control.values())) if found and control else None
