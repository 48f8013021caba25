"""What a palette does, in plain words."""

import re

import numpy as np

from illusionlab.color import Floats, from_hex, hue_turn, to_lab, to_lch
from illusionlab.exports.card import Card
from illusionlab.exports.marks import side_of
from illusionlab.scoring.scores import NOTICEABLE, Score, TargetScore
from illusionlab.stimuli.goal import Aim, Goal
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Choice, Fixed

_GRAYISH, _TURNED, _AHEAD = 8.0, 20, 10
_UNCHANGED = "unchanged"
_MOST_LISTED = 24
_ORDINALS = {"first", "second", "third"}
_HUES = {
    "redder": 25,
    "yellower": 90,
    "greener": 160,
    "bluer": 265,
    "more purple": 315,
    "pinker": 350,
}
_NAMES = {
    # CIELCh hues, each with its name when dark, middling and light.
    355: ("wine red", "magenta", "pink"),
    30: ("dark red", "red", "pink"),
    62: ("brown", "orange", "peach"),
    94: ("olive", "ochre", "yellow"),
    122: ("olive green", "green", "light green"),
    150: ("dark green", "green", "light green"),
    200: ("teal", "teal", "turquoise"),
    250: ("dark blue", "blue", "light blue"),
    295: ("dark blue", "blue", "lavender"),
    322: ("purple", "purple", "lilac"),
}
_GRAYS = "dark gray", "gray", "light gray"
_DARK, _LIGHT, _PINK = 42, 70, 64


def _lab(color: str) -> Floats:
    return to_lab(from_hex(color) / 255)


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _turn(first: float, second: float) -> float:
    return abs(float(hue_turn(first, second)))


def shift_words(target: TargetScore) -> str:
    return change(_lab(target.shown), np.array(target.seen_lab))


def change(shown: Floats, seen: Floats) -> str:
    lighter, moved, toward = to_lch(seen - shown)
    (_, chroma, hue), (_, seen_chroma, seen_hue) = to_lch(shown), to_lch(seen)
    words = []
    if abs(lighter) >= NOTICEABLE:
        words.append("lighter" if lighter > 0 else "darker")
    # A move toward gray is only duller, but for any hue that it turns to on the way.
    faded = chroma > moved and _turn(toward, hue) > 150
    turned = seen_chroma >= _GRAYISH and _turn(seen_hue, hue) >= _TURNED
    if moved >= NOTICEABLE and (turned or not faded):
        # An orange that loses yellow moves toward purple, but is only redder.
        aside = chroma > max(moved, _GRAYISH) and _turn(toward, hue) > 45
        words.append(_next_hue(hue, seen_hue) if aside or faded else _nearest_hue(toward))
    if chroma >= _GRAYISH and abs(seen_chroma - chroma) >= max(NOTICEABLE, moved / 2):
        words.append("more vivid" if seen_chroma > chroma else "duller")
    return _listed(words) if words else _UNCHANGED


def _nearest_hue(hue: float) -> str:
    return min(_HUES, key=lambda name: _turn(_HUES[name], hue))


def _next_hue(hue: float, later: float) -> str:
    """The first that lies ahead, the way that it turns."""
    way = 1 if hue_turn(hue, later) > 0 else -1
    return min(_HUES, key=lambda name: (way * (_HUES[name] - hue) - _AHEAD) % 360)


def color_name(color: str) -> str:
    """One hue has several names, by its lightness."""
    lightness, chroma, hue = to_lch(_lab(color)).tolist()
    nearest = min(_NAMES, key=lambda named: _turn(named, hue))
    names = _NAMES[nearest] if chroma >= _GRAYISH else _GRAYS
    light = _PINK if names[-1] == "pink" else _LIGHT
    return names[(lightness > _DARK) + (lightness > light)]


def hue_relation(patch: str, ground: str) -> str:
    (_, chroma, hue), (_, ground_chroma, ground_hue) = to_lch(_lab(patch)), to_lch(_lab(ground))
    if ground_chroma < _GRAYISH:
        return "nearly gray"
    if chroma < _GRAYISH:
        return color_name(ground)
    turn = _turn(hue, ground_hue)
    return (
        f"of {'a similar' if turn <= 45 else 'a complementary' if turn >= 135 else 'another'} hue"
    )


def ground_words(target: TargetScore) -> str:
    (lightness, chroma, _), (ground_lightness, ground_chroma, _) = (
        to_lch(_lab(color)) for color in (target.shown, target.inducing)
    )
    words = []
    if abs(ground_lightness - lightness) >= 5:
        words.append("lighter" if ground_lightness > lightness else "darker")
    if min(chroma, ground_chroma) >= _GRAYISH and abs(ground_chroma - chroma) >= 10:
        words.append("more vivid" if ground_chroma > chroma else "duller")
    hue = hue_relation(target.shown, target.inducing)
    # Not "darker and dark red".
    return _listed([*words, hue.removeprefix("dark ").removeprefix("light ") if words else hue])


def _leans_toward_grounds(first: TargetScore, second: TargetScore) -> bool:
    seen, grounds = (
        np.subtract(first.seen_lab, second.seen_lab),
        _lab(first.inducing) - _lab(second.inducing),
    )
    return first.shown == second.shown and bool(seen @ grounds > 0)


def called(card: Card, target: str) -> str:
    """As a reader can find it: by its mark or side, or by its ground if its name says nothing."""
    if target in card.plate.letters:
        return card.plate.letters[target]
    if side := side_of(card.plate, target):
        return f"the {side} one"
    if not (card.score and {*card.plate.judged} <= _ORDINALS):
        return target
    grounds = {name: card.score.targets[name].inducing for name in card.plate.judged}
    names = {name: color_name(color) for name, color in grounds.items()}
    alike = [*names.values()].count(names[target]) > 1
    return f"the one with {names[target]}" + f" ({grounds[target]})" * alike


def _beside(target: TargetScore, rival: TargetScore, than: str) -> str:
    words = change(np.array(rival.seen_lab), np.array(target.seen_lab))
    return f"like {than}" if words == _UNCHANGED else f"{words} than {than}"


def looks(score: Score) -> dict[str, str]:
    """How each target looks beside its color as drawn or, where two assimilate, beside the other.

    Those may both contrast with the whole pattern, which is not what a reader sees in them.
    """
    if len(score.targets) != 2 or not _leans_toward_grounds(*score.targets.values()):
        return {name: shift_words(target) for name, target in score.targets.items()}
    (one, first), (other, second) = score.targets.items()
    return {one: _beside(first, second, other), other: _beside(second, first, one)}


def really(card: Card, target: str, other: str) -> str:
    """How two targets differ as drawn."""
    words = change(_lab(card.shown[other]), _lab(card.shown[target]))
    words = "all but the same as" if words == _UNCHANGED else f"{words} than"
    return f"{called(card, target)} really is {words} {called(card, other)}"


def explain(score: Score) -> dict[str, str]:
    """A sentence or two for each target."""
    return {
        name: f"Looks {words}. Its ground is {ground_words(score.targets[name])}."
        for name, words in looks(score).items()
    }


def proof(card: Card) -> str:
    said = []
    for asked in card.plate.goals:
        colors = [card.shown[target] for target in asked.targets]
        named = _listed([called(card, target) for target in asked.targets])
        named = named if card.plate.more_goals or card.plate.letters else ""
        if len(set(colors)) == 1:
            subject = named or ("Both" if len(colors) == 2 else "All")
            said.append(f"{subject} are the same color, {colors[0]}.")
        else:
            said.append(f"{named or 'They'} differ: {_listed(colors)}.")
    return " ".join(said)


def goal(plate: Plate, aim: Aim | None, objective: str | None = None) -> str:
    """What a search was asked for: `aim`, or each goal's own. `objective` names an unusual one."""
    aims = [aim or asked.aim for asked in plate.goals]
    first, *more = map(_asked, plate.goals, aims)
    said = [f"The goal was {first}.", *(f"Another was {words}." for words in more)]
    return " ".join(
        said + [f"Palettes were ranked by the objective {objective}."] * bool(objective)
    )


def _asked(asked: Goal, aim: Aim) -> str:
    targets, within = _listed([*asked.targets]), f"a drift of {asked.tolerance:g} or less"
    if aim == "steady":
        return f"less drift: to hold {targets} steady, at {within}, on grounds that differ"
    if aim == "match":
        return (
            f"a match: to draw {targets} as far apart as can be, with {within} between them as seen"
        )
    if asked.wish:
        return f"to make {asked.targets[0]} seem {asked.wish} than {_listed([*asked.targets[1:]])}"
    return f"more drift: to make {targets} seem as different as can be"


def givens(plate: Plate) -> str:
    """Which colors a search was not free to choose."""
    fixed = [f"{name} at {s.color}" for name, s in plate.slots.items() if isinstance(s, Fixed)]
    said = [f"It kept {_listed(fixed)} fixed."] if fixed else []
    lists: dict[tuple[str, ...], list[str]] = {}
    for name, slot in plate.slots.items():
        if isinstance(slot, Choice):
            lists.setdefault(slot.colors, []).append(name)
    for colors, names in lists.items():
        among = (
            _listed([*colors]) if len(colors) <= _MOST_LISTED else f"a list of {len(colors)} colors"
        )
        said.append(f"It chose {_listed(names)} from {among}.")
    return " ".join(said)


def drift(metric: str) -> str:
    if metric == "latent-l2":
        return "Drift is the distance between the targets in the model's latent space."
    return (
        f"Drift is the predicted difference between the targets as seen, in {metric.upper()}; "
        f"about {NOTICEABLE:g} can just be noticed."
    )


def between(score: Score) -> str:
    """Where the figure lies, if there are more targets than two, and any other goal's figure."""
    if not score.pair or len(score.targets) <= 2:
        return ""
    others = [goal for goal in score.goals if goal.pair != score.pair]
    return f" between {_listed([*score.pair])}" + "".join(
        f", {goal.drift:.1f} between {_listed([*goal.pair])}" for goal in others
    )


def outcome(card: Card) -> str:
    """What an answer key says of a scored card: how its targets look beside each other."""
    said = " ".join(s for n, asked in enumerate(card.plate.goals) for s in _seen(card, asked, n))
    return re.sub(r"(^|\. )the ", r"\1The ", said)


def _seen(card: Card, asked: Goal, number: int) -> list[str]:
    assert card.score
    score, names = card.score, asked.targets
    # Among more targets that should differ, the drift is only that of the nearest two.
    close = score.for_goal(number).drift <= asked.tolerance
    if close and (asked.aim != "differ" or len(names) == 2):
        who = _listed([called(card, name) for name in names]) if score.goals else "They"
        if len({card.shown[name] for name in names}) == 1:
            return [f"{who} also look alike: this color holds steady on these grounds."]
        return [f"{who} look alike, although {really(card, *names[:2])}."]
    if len(names) > 2:
        return [f"{called(card, n)} looks {shift_words(score.targets[n])}." for n in names]
    # Of the duller one, often no more could be said than that it is duller.
    dull, vivid = sorted(names, key=lambda name: np.hypot(*score.targets[name].seen_lab[1:]))
    words = _beside(score.targets[vivid], score.targets[dull], called(card, dull))
    return [f"{called(card, vivid)} looks {words}."]


def question(plate: Plate) -> str:
    """What a worksheet asks. A plate with no goal has no answer for its description to betray."""
    if not plate.goals:
        return f"{plate.description} What do you see?".strip()
    letters = [plate.letters[name] for name in plate.judged if name in plate.letters]
    return f"{_listed(letters)}:" if letters else ""
