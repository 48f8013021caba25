"""The rules that a palette must keep to be tried."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from illusionlab.color import Bools, Bytes, contrast_ratio, delta_e, to_lab
from illusionlab.optimization.space.decoding import Decoder
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Choice, Derived, Free

VISIBLE = 1.0
"""The gap left between colors that the user fixed or listed: only that they can be told apart."""


class Constraints:
    """Each slot's bounds, a gap between each target and its inducer, and the plate's `apart`."""

    def __init__(self, plate: Plate, decoders: Mapping[str, Decoder], gap: float) -> None:
        self._plate, self._decoders, self._full_gap = plate, decoders, gap
        self._steered = _steered(plate)
        self._listed = {name for name, slot in plate.slots.items() if isinstance(slot, Choice)}
        self._paints = plate.target_paints

    def kept(self, palettes: Palettes) -> Bools:
        """Which palettes keep every rule."""
        return np.asarray(np.logical_and.reduce([kept for _, kept in self._rules(palettes)]))

    def hardest(self, palettes: Palettes) -> str:
        """In words, the rule that the fewest of these palettes keep."""
        return min(self._rules(palettes), key=lambda rule: int(rule[1].sum()))[0]

    def _rules(self, palettes: Palettes) -> Iterator[tuple[str, Bools]]:
        """Each rule in words, and which palettes keep it."""
        for name, decoder in self._decoders.items():
            yield f"{name} within its bounds", decoder.allows(palettes[name])
        shown, inducing = self._plate.shown(palettes), self._plate.inducing(palettes)
        checked = set()
        for index, target in enumerate(self._plate.targets):
            inducer = self._plate.inducers[target]
            gap = self.gap_between(self._paints[target], inducer)
            # Many targets are mostly copies of a few, which need checking only once.
            case = gap, shown[:, index].tobytes(), inducing[:, index].tobytes()
            if case not in checked:
                checked.add(case)
                rule = f"target {target} at least {gap:g} CIEDE2000 from {inducer}"
                yield rule, _apart(shown[:, index], inducing[:, index], gap)
        for pair in self._plate.apart:
            first, second = palettes[pair.first], palettes[pair.second]
            if pair.contrast:
                rule = f"a contrast of {pair.contrast:g} between {pair.first} and {pair.second}"
                yield rule, contrast_ratio(first / 255, second / 255) >= pair.contrast
            else:
                gap = self.gap_between(pair.first, pair.second)
                rule = f"{pair.first} at least {gap:g} CIEDE2000 from {pair.second}"
                yield rule, _apart(first, second, gap)
        yield from self._unlike_to_match(shown)

    def _unlike_to_match(self, shown: Bytes) -> Iterator[tuple[str, Bools]]:
        """One paper for both targets looks alike with no illusion, and would beat a near miss."""
        for goal in (goal for goal in self._plate.goals if goal.aim == "match"):
            gap = max(goal.tolerance, VISIBLE)
            for pair in combinations(goal.targets, 2):
                paints = {self._paints[target] for target in pair}
                if len(paints) > 1 and paints & self._listed:
                    first, second = (shown[:, self._plate.targets.index(name)] for name in pair)
                    rule = f"target {pair[0]} at least {gap:g} CIEDE2000 from target {pair[1]}"
                    yield rule, _apart(first, second, gap)

    def gap_between(self, first: str, second: str) -> float:
        return self._full_gap if self._steered & {first, second} else min(self._full_gap, VISIBLE)


def _apart(first: Bytes, second: Bytes, gap: float) -> Bools:
    return delta_e(to_lab(first / 255), to_lab(second / 255)) >= gap


def _steered(plate: Plate) -> set[str]:
    """The free slots, and those derived from them."""
    slots = plate.slots
    steered = {name for name, slot in slots.items() if isinstance(slot, Free)}
    for _ in slots:
        steered |= {
            n for n, s in slots.items() if isinstance(s, Derived) and steered & {*s.sources}
        }
    return steered
