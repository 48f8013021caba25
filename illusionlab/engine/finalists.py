"""Picks a search's best, visibly different palettes, and makes sure of them at full steps."""

from collections.abc import Iterable, Sequence

import numpy as np

from illusionlab.color import from_hex
from illusionlab.drawing.plate import Aim, Goal, take
from illusionlab.engine.journal import Journal
from illusionlab.engine.loop import Search
from illusionlab.results import Failure, Score, Trial
from illusionlab.space import Space

_Key = tuple[str, ...]


def is_match(score: Score, goal: Goal) -> bool:
    return score.drift <= goal.tolerance < score.physical


def pick(scores: Iterable[Score], space: Space, aim: Aim, count: int) -> list[Score]:
    """Best first, skipping any that looks like a better one. Failures never follow a success."""
    goal = space.plate.goal

    def succeeds(score: Score) -> bool:
        if aim == "match":
            return is_match(score, goal)
        return aim == "steady" or score.value > 0

    ranked = sorted(scores, key=lambda score: score.value, reverse=True)
    ranked = [score for score in ranked if succeeds(score)] or ranked
    palettes = {
        name: np.array([from_hex(score.colors[name]) for score in ranked])
        for name in space.plate.slots
    }
    chosen, remaining = list[Score](), np.ones(len(ranked), dtype=np.bool_)
    while remaining.any() and len(chosen) < count:
        best = int(remaining.argmax())
        chosen.append(ranked[best])
        remaining &= space.unlike(palettes, take(palettes, [best]))
    return chosen


def finalists(
    search: Search, trials: Sequence[Trial], journal: Journal | None, hurry: bool = False
) -> list[Score]:
    """The journal keeps what is worked out here, so that a resume does not repeat it."""
    scorer, steps = search.scorer, search.settings.steps
    aim, count = scorer.judge.objective.aim, search.settings.finalists
    saved = {_key(s): s for s in map(Score.from_json, journal.entries if journal else [])}
    full = {_key(t.score): t.score for t in trials if t.score and t.steps == steps}
    rough = {_key(t.score): t.score for t in trials if t.score and t.steps != steps}
    rough = {key: score for key, score in rough.items() if key not in full}

    def confirm(score: Score) -> Score | None:
        key = _key(score)
        if key not in saved:
            outcome = full.get(key) or scorer.score(scorer.plate.read(score.colors))[0]
            if isinstance(outcome, Failure):
                return None
            saved[key] = scorer.with_control(outcome)
            if journal:
                journal.append(saved[key].to_json())
        return saved[key]

    # A rough score only nominates, and what it nominates may change who else is picked.
    for _ in range(1 if hurry else count):
        picked = pick([*full.values(), *rough.values()], search.space, aim, count)
        if not (nominee := next((score for score in picked if _key(score) in rough), None)):
            break
        del rough[_key(nominee)]
        if confirmed := confirm(nominee):
            full[_key(nominee)] = confirmed
    return [confirm(score) or score for score in pick(full.values(), search.space, aim, count)]


def _key(score: Score) -> _Key:
    return tuple(score.colors.values())
