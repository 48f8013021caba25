"""A search's bounds and rules as data and words, for the playground to check colors against."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space.constraints import Constraints
from illusionlab.optimization.space.decoding import Bounded, decoder_for
from illusionlab.stimuli.plate import Plate


@dataclass(frozen=True)
class Rule:
    words: str
    measure: Literal["lightness", "chroma", "hue", "gap", "contrast"]
    slots: tuple[str, ...]
    least: float
    most: float | None = None
    target: str | None = None
    """With one, the gap is between it and its inducer as they are drawn."""


def rules(plate: Plate, bounds: Bounds) -> Iterator[Rule]:
    decoders = {name: decoder_for(slot, bounds) for name, slot in plate.searched.items()}
    for name, decoder in decoders.items():
        if isinstance(decoder, Bounded):
            yield from _ranges(name, decoder)
    gap_between = Constraints(plate, decoders, bounds.gap).gap_between
    paints = plate.target_paints
    for target in plate.targets:
        inducer = plate.inducers[target]
        gap = gap_between(paints[target], inducer)
        words = f"target {target} at least {gap:g} CIEDE2000 from {inducer}"
        yield Rule(words, "gap", (), gap, target=target)
    for pair in plate.apart:
        slots = pair.first, pair.second
        if pair.contrast:
            words = f"a contrast of {pair.contrast:g} between {pair.first} and {pair.second}"
            yield Rule(words, "contrast", slots, pair.contrast)
        else:
            gap = gap_between(*slots)
            words = f"{pair.first} at least {gap:g} CIEDE2000 from {pair.second}"
            yield Rule(words, "gap", slots, gap)


def _ranges(name: str, decoder: Bounded) -> Iterator[Rule]:
    low, high = decoder.lightness
    yield Rule(f"a lightness of {low:g} to {high:g} for {name}", "lightness", (name,), low, high)
    low, high = decoder.chroma
    words = f"a chroma of {low:g} to {high:g} for {name}" if high else f"only grays for {name}"
    yield Rule(words, "chroma", (name,), low, high)
    low, high = decoder.hue, decoder.hue + decoder.arc
    words = f"a hue of {low:g} to {high % 360 or high:g} degrees for {name}"
    yield Rule(words, "hue", (name,), low, high)
