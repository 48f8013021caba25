"""Finds the people whose matches are far less orderly than the others'. It asks no observer."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from statistics import median

import numpy as np

from illusionlab.color import Floats, delta_e
from illusionlab.experiments.people.controls import METRIC
from illusionlab.experiments.people.datasets import Answer

_TIMES = 2.5
"""How much worse than the others is noisy."""
_LEAST_SCATTER, _LEAST_DEPARTURE = 5.0, 10.0
"""Anything less is ordinary, however exact the others are. People do differ in what they see."""
_ILLUSIONS = 1.5
"""Nor is a departure within this many times the usual shift. To see no illusion is an answer."""


def noisy_people(answers: Sequence[Answer]) -> dict[str, str]:
    """Each with the reason."""
    items: dict[Hashable, dict[str, list[Floats]]] = defaultdict(lambda: defaultdict(list))
    for answer in answers:
        items[answer.item][answer.person].append(answer.match)
    tests = {answer.item: answer.test for answer in answers}
    scatters, departures, shifts = defaultdict(list), defaultdict(list), []
    for item, people in items.items():
        means = {person: np.mean(matches, axis=0) for person, matches in people.items()}
        usual = np.median([*means.values()], axis=0)
        shifts.append((usual, tests[item]))
        for person, matches in people.items():
            if len(matches) > 1:
                scatters[person].append(matches[:2])
            # Of two people, each is as far from the other.
            if len(people) > 2:
                departures[person].append([means[person], usual])
    least = max(_LEAST_DEPARTURE, _ILLUSIONS * _typical(shifts)) if shifts else 0
    return dict(
        [
            *_outliers(departures, least, "matches lie {} from the usual one"),
            *_outliers(scatters, _LEAST_SCATTER, "two matches of one color differ by {}"),
        ]
    )


def _typical(pairs: Sequence[Sequence[Floats]]) -> float:
    """The median distance within a pair."""
    labs = np.array(pairs)
    return float(np.median(delta_e(labs[:, 0], labs[:, 1], METRIC)))


def _outliers(
    pairs: Mapping[str, Sequence[Sequence[Floats]]], least: float, words: str
) -> Iterator[tuple[str, str]]:
    typical = {person: _typical(own) for person, own in pairs.items()}
    for person, own in typical.items():
        others = [value for other, value in typical.items() if other != person]
        if others and own > max(least, _TIMES * (usual := median(others))):
            yield person, f"their {words.format(f'{own:.1f}')}, against {usual:.1f} for the others"
