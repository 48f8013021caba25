"""What a palette does, in plain words."""

import numpy as np

from illusionlab.color import Floats, from_hex, to_lab, to_lch
from illusionlab.exports.card import Card
from illusionlab.results import Score, TargetScore

_NOTICEABLE = 1.0
_GRAYISH = 8.0
_HUES = {"redder": 20, "yellower": 90, "greener": 160, "bluer": 265, "more purple": 320}
_NAMES = {
    "pinkish red": 5,
    "red": 35,
    "orange": 62,
    "yellow": 95,
    "green": 145,
    "blue-green": 200,
    "blue": 290,
    "purple": 325,
}


def _lab(color: str) -> Floats:
    return to_lab(from_hex(color) / 255)


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _turn(first: float, second: float) -> float:
    return abs((first - second + 180) % 360 - 180)


def shift_words(target: TargetScore) -> str:
    shown, seen = _lab(target.shown), np.array(target.seen_lab)
    lighter, moved, toward = to_lch(seen - shown)
    (_, chroma, hue), (_, seen_chroma, _) = to_lch(shown), to_lch(seen)
    words = []
    if abs(lighter) >= _NOTICEABLE:
        words.append("lighter" if lighter > 0 else "darker")
    # A move straight toward gray is only duller, and not a change of hue.
    if moved >= _NOTICEABLE and not (chroma > moved and _turn(toward, hue) > 150):
        words.append(min(_HUES, key=lambda name: _turn(_HUES[name], toward)))
    if chroma >= _GRAYISH and abs(seen_chroma - chroma) >= max(_NOTICEABLE, moved / 2):
        words.append("more vivid" if seen_chroma > chroma else "duller")
    return _listed(words) if words else "unchanged"


def hue_relation(patch: str, ground: str) -> str:
    (_, chroma, hue), (_, ground_chroma, ground_hue) = to_lch(_lab(patch)), to_lch(_lab(ground))
    if ground_chroma < _GRAYISH:
        return "nearly gray"
    if chroma < _GRAYISH:
        return min(_NAMES, key=lambda name: _turn(_NAMES[name], ground_hue))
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
    return _listed([*words, hue_relation(target.shown, target.inducing)])


def explain(score: Score) -> dict[str, str]:
    """A sentence or two for each target."""
    return {
        name: f"Looks {shift_words(target)}. Its ground is {ground_words(target)}."
        for name, target in score.targets.items()
    }


def proof(card: Card) -> str:
    colors = [card.shown[target] for target in card.plate.goal.targets]
    if card.same:
        return f"{'Both' if len(colors) == 2 else 'All'} are the same color, {colors[0]}."
    return f"They differ: {_listed(colors)}."
