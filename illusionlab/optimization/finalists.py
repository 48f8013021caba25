"""Picks a search's best, visibly different palettes, and makes sure of them at full steps."""

from collections.abc import Iterable, Sequence

import numpy as np

from illusionlab.optimization.journal import Journal
from illusionlab.optimization.loop import Search
from illusionlab.optimization.space import Space
from illusionlab.optimization.trials import Trial
from illusionlab.optimization.verdict import Standard
from illusionlab.scoring.scores import Failure, Score
from illusionlab.stimuli.palettes import Palettes

_Key = tuple[str, ...]


_GOOD = 0.55
"""The share of the best value that a palette must keep, to be preferred for its colors."""
_ROUNDS = 3
"""Of reading controls. Each may strike out finalists, whose places others then take."""


def pick(scores: Iterable[Score], space: Space, standard: Standard, count: int) -> list[Score]:
    """The best, and the best of those that add most to it. If none meets the goal, the closest."""
    ranked = sorted(scores, key=lambda score: score.value, reverse=True)
    ranked = [score for score in ranked if not standard.doubt(score)] or ranked[:1]
    if not ranked:
        return []
    values = np.array([score.value for score in ranked])
    # Below zero a value is a miss, and every one that meets the goal is good.
    good = (values >= _GOOD * values[0]) | (values[0] <= 0)
    chosen, field = [0], space.field(Palettes.of([score.colors for score in ranked]))
    while len(chosen) < count and (field := field.without(chosen[-1])).unlike.any():
        freshest = field.freshest(good)
        chosen.append(int((freshest if freshest.any() else field.unlike).argmax()))
    return [ranked[index] for index in sorted(chosen)]


def finalists(
    search: Search,
    trials: Sequence[Trial],
    standard: Standard,
    journal: Journal[Score],
    hurry: bool = False,
) -> list[Score]:
    """The palettes that meet the standard or else the closest, at full steps and with controls.

    The journal keeps what is worked out here, so that a resume does not repeat it.
    """
    evaluator, steps, count = (
        search.evaluator,
        search.steps,
        search.setup.settings.strategy.finalists,
    )
    saved = {_key(s): s for s in journal.entries}
    full = {_key(t.score): t.score for t in trials if t.score and t.steps == steps}
    rough = {_key(t.score): t.score for t in trials if t.score and t.steps != steps}
    rough = {key: score for key, score in rough.items() if key not in full}
    confirmed: dict[_Key, Score] = {}

    def confirm(score: Score) -> None:
        key = _key(score)
        if key not in saved or saved[key].control is None:
            outcome = full.get(key) or evaluator.score(Palettes.of([score.colors]))[0]
            if isinstance(outcome, Failure):
                return
            saved[key] = evaluator.with_control(outcome)
            journal.append(saved[key].to_json())
        full[key] = confirmed[key] = saved[key]

    # A rough score only nominates, and what it nominates may change who else is picked.
    for _ in range(1 if hurry else count):
        picked = pick([*full.values(), *rough.values()], search.space, standard, count)
        if not (nominee := next((score for score in picked if _key(score) in rough), None)):
            break
        confirm(rough.pop(_key(nominee)))
    for _ in range(_ROUNDS):
        for score in pick(full.values(), search.space, standard, count):
            if _key(score) not in confirmed:
                confirm(score)
    finds = [score for score in confirmed.values() if not standard.objection(score)]
    return pick(finds or confirmed.values(), search.space, standard, count if finds else 1)


def _key(score: Score) -> _Key:
    return tuple(score.colors.values())
