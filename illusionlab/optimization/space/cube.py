"""The unit cube that optimizers see, whose points are palettes within a plate's bounds."""

import math
from functools import cached_property

import numpy as np

from illusionlab.color import Bools, Floats
from illusionlab.errors import IllusionError
from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space.constraints import Constraints
from illusionlab.optimization.space.decoding import Listed, decoder_for
from illusionlab.optimization.space.diversity import Diversity, Field
from illusionlab.optimization.space.focus import focused
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Derived

MAX_LISTED = 200_000
"""The most combinations of listed colors that are checked one by one."""
_ANCHOR_TRIES, _ENOUGH_ANCHORS = (1024, 65536), 32
"""An anchor is a point known to keep every rule. The larger draw is made if the first has few."""
_OVERSHOOT = 0.05
"""Tight rules, such as a high contrast, are kept only on the cube's faces, so draws go past."""
_REPAIR_STEPS = 32
"""How many places are tried on the way from a point that breaks a rule to its anchor."""
_SAMPLE = 256
"""Enough anchors to show whether the targets ever differ."""
_PAIRS = 200
"""About how many pairs of anchors show how far apart palettes usually lie."""


class Space:
    """Maps points to palettes. Raises IllusionError if no palette fits the bounds."""

    def __init__(self, plate: Plate, bounds: Bounds) -> None:
        _check_searchable(plate)
        self.plate, self.bounds = plate, bounds
        self._decoders = {name: decoder_for(slot, bounds) for name, slot in plate.searched.items()}
        self._constraints = Constraints(plate, self._decoders, bounds.gap)
        self.columns: dict[str, slice] = {}
        """Where each searched slot lies in a point."""
        self.dimensions = 0
        for name, decoder in self._decoders.items():
            self.columns[name] = slice(self.dimensions, self.dimensions + decoder.dimensions)
            self.dimensions += decoder.dimensions
        self._circular = np.concatenate([d.circular for d in self._decoders.values()])
        self._anchors = self._find_anchors()

    def draw(self, random: np.random.Generator, count: int, overshoot: float) -> Floats:
        """Random points, drawn this far past the cube and clipped, so that some lie on bounds."""
        past = np.where(self._circular, 0, overshoot)
        return self.fold(random.uniform(-past, 1 + past, (count, self.dimensions)))

    def fold(self, points: Floats) -> Floats:
        """Into the cube. A hue goes on around its circle, or red would be a wall."""
        return np.where(self._circular, points % 1, points.clip(0, 1))

    def between(self, first: Floats, second: Floats) -> Floats:
        """The step from `first` to `second`, the short way around."""
        step = second - first
        return np.where(self._circular, (step + 0.5) % 1 - 0.5, step)

    def attempt(self, points: Floats) -> tuple[Palettes, Bools]:
        """The palettes at exactly these points, and which of them keep every rule."""
        palettes = self._palettes(points)
        return palettes, self.allows(palettes)

    def allows(self, palettes: Palettes) -> Bools:
        """Which of them keep every rule."""
        return self._constraints.kept(palettes)

    def broken_by(self, palette: Palettes) -> str | None:
        """In words, a rule that this one palette does not keep."""
        return None if self.allows(palette).all() else self._constraints.hardest(palette)

    def decode(self, points: Floats) -> Palettes:
        """Palettes that keep every rule: a point that breaks one moves toward one that does not."""
        points = np.array(points, dtype=np.float64)
        shares = np.linspace(0, 1, _REPAIR_STEPS + 1)[1:, None]
        for row in np.flatnonzero(~self.attempt(points)[1]):
            anchor = self._anchors[np.linalg.norm(self._anchors - points[row], axis=1).argmin()]
            path = points[row] * (1 - shares) + anchor * shares
            points[row] = path[self.attempt(path)[1].argmax()]
        return self._palettes(points)

    @cached_property
    def listed(self) -> Floats | None:
        """One point per allowed palette, if all searched slots are lists and these are few."""
        sizes = [len(d.colors) for d in self._decoders.values() if isinstance(d, Listed)]
        if len(sizes) < len(self._decoders) or math.prod(sizes) > MAX_LISTED:
            return None
        points = (np.indices(sizes).reshape(len(sizes), -1).T + 0.5) / sizes
        return points[self.attempt(points)[1]]

    @cached_property
    def focus(self) -> Plate:
        """The plate with only the goal's targets, for work that should not grow with the rest."""
        return focused(self.plate)

    @property
    def targets_can_differ(self) -> bool:
        shown = self.plate.shown(self._palettes(self._anchors[:_SAMPLE]))
        return bool(np.ptp(shown, axis=1).any())

    def field(self, palettes: Palettes, margin: float = 1.0) -> Field:
        """To choose varied ones from. A margin above 1 asks for more difference."""
        return self._diversity.field(palettes, margin)

    @cached_property
    def _diversity(self) -> Diversity:
        sample = self._anchors[:: max(1, len(self._anchors) // _PAIRS)]
        return Diversity(self.focus, self._palettes(sample), self._palettes(sample[::-1]))

    def _palettes(self, points: Floats) -> Palettes:
        searched = {n: d.decode(points[:, self.columns[n]]) for n, d in self._decoders.items()}
        return self.plate.complete(searched, len(points))

    def _find_anchors(self) -> Floats:
        if self.listed is not None and len(self.listed):
            return self.listed
        random = np.random.default_rng(0)
        for count in _ANCHOR_TRIES:
            points = self.draw(random, count, _OVERSHOOT)
            palettes, kept = self.attempt(points)
            if kept.sum() >= _ENOUGH_ANCHORS:
                break
        if kept.any():
            return points[kept]
        rule = self._constraints.hardest(palettes)
        raise IllusionError(f"the bounds are impossible: no palette has {rule} and keeps the rest")


def _check_searchable(plate: Plate) -> None:
    if not plate.searched:
        raise IllusionError("every color is fixed, so there is nothing to search; use score")
    used = {paint for panel in plate.panels for paint in panel.paints}
    used |= {name for pair in plate.apart for name in (pair.first, pair.second)}
    used |= {name for s in plate.slots.values() if isinstance(s, Derived) for name in s.sources}
    for name in plate.searched.keys() - used:
        raise IllusionError(f"no shape uses the slot {name!r}, so it cannot be searched")
