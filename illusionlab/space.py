"""The unit cube that optimizers see, and its mapping to palettes within a plate's bounds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from illusionlab.color import (
    Bools,
    Bytes,
    Floats,
    contrast_ratio,
    delta_e,
    fit_chroma,
    from_hex,
    from_lab,
    from_lch,
    to_bytes,
    to_lab,
    to_lch,
)
from illusionlab.drawing.plate import Plate
from illusionlab.drawing.slots import Choice, Derived, Free, Palettes, Range
from illusionlab.errors import IllusionError

MAX_LISTED = 200_000
VISIBLE = 1.0
"""The gap left between colors that the user fixed or listed: only that they can be told apart."""
_TAPER = 25
_ROUNDING = 0.6
"""About the most that rounding to 8 bits moves a color in Lab."""


@dataclass(frozen=True)
class Bounds:
    """What steers free colors, where a slot does not say otherwise."""

    min_lightness: float = 20.0
    max_chroma: float = 60.0
    gap: float = 12.0
    """The least CIEDE2000 between a target and its inducing color."""


@dataclass(frozen=True)
class _Listed:
    colors: Bytes
    dimensions = 1

    def decode(self, unit: Floats) -> Bytes:
        count = len(self.colors)
        return np.asarray(self.colors[np.minimum((unit[:, 0] * count).astype(int), count - 1)])

    def allows(self, colors: Bytes) -> Bools:
        return np.ones(len(colors), dtype=np.bool_)


@dataclass(frozen=True)
class _Bounded:
    lightness: Range
    chroma: Range
    hue: float
    arc: float
    muted: bool
    """Whether chroma falls off toward white, which keeps a search away from neon."""

    @property
    def dimensions(self) -> int:
        return 3 if self.chroma[1] else 1

    def decode(self, unit: Floats) -> Bytes:
        whole = self.lightness == (0, 100) and self.chroma == (0, 134) and self.arc == 360
        if whole:
            return to_bytes(unit)
        lch = np.zeros((len(unit), 3))
        lch[:, 0] = np.interp(unit[:, 0], (0, 1), _inset(self.lightness, 100))
        if self.dimensions == 3:
            least, lch[:, 1] = _inset(self.chroma, 134)
            if self.muted:
                lch[:, 1] *= np.clip((100 - lch[:, 0]) / _TAPER, 0, 1)
            lch[:, 2] = self.hue + unit[:, 2] * self.arc
            lch[:, 1] = least + unit[:, 1] * (fit_chroma(lch)[:, 1] - least)
        return to_bytes(from_lab(from_lch(lch)))

    def allows(self, colors: Bytes) -> Bools:
        lightness, chroma, hue = to_lch(to_lab(colors / 255)).T
        off_center = np.abs((hue - self.hue - self.arc / 2 + 180) % 360 - 180)
        return np.asarray(
            _within(lightness, self.lightness)
            & _within(chroma, self.chroma)
            & (off_center <= max(self.arc / 2, 1))
        )


def _inset(bounds: Range, most: float) -> Range:
    low, high = bounds
    margin = min(_ROUNDING, (high - low) / 2)
    return low + margin * (low > 0), high - margin * (high < most)


def _within(values: Floats, bounds: Range) -> Bools:
    # No 8-bit color has an exact lightness, so a very narrow range is widened to hold some.
    reach = max((bounds[1] - bounds[0]) / 2, _ROUNDING / 2) + 1e-9
    return np.asarray(np.abs(values - (bounds[0] + bounds[1]) / 2) <= reach)


def _look(colors: Bytes) -> Floats:
    """Mostly hue, since a palette that is only lighter or duller than another is little change."""
    lab = to_lab(colors / 255)
    chroma = np.hypot(lab[..., 1:2], lab[..., 2:])
    return np.concatenate([lab[..., :1] / 5, lab[..., 1:] * 30 / np.maximum(chroma, 20)], axis=-1)


def _axis(slot: Free | Choice, bounds: Bounds) -> _Listed | _Bounded:
    if isinstance(slot, Choice):
        # In order of hue, so that a small step in the cube tends to reach a similar color.
        colors = np.array([from_hex(color) for color in slot.colors])
        return _Listed(colors[np.argsort(to_lch(to_lab(colors / 255))[:, 2], kind="stable")])
    lightness = slot.lightness or (bounds.min_lightness, 100)
    chroma = slot.chroma or (0, bounds.max_chroma)
    start, end = slot.hue or (0, 360)
    return _Bounded(
        (max(lightness[0], 0), min(lightness[1], 100)),
        (max(chroma[0], 0), min(chroma[1], 134)),
        start,
        360 if end - start >= 360 else (end - start) % 360,
        muted=slot == Free() and bounds.max_chroma <= Bounds.max_chroma,
    )


class Space:
    """Maps points to palettes. Raises IllusionError if no palette fits the bounds."""

    def __init__(self, plate: Plate, bounds: Bounds) -> None:
        self.plate, self.bounds = plate, bounds
        self._axes = {name: _axis(slot, bounds) for name, slot in plate.searched.items()}
        if not self._axes:
            raise IllusionError("every color is fixed, so there is nothing to search; use score")
        used = {paint for panel in plate.panels for paint in panel.paints}
        used |= {name for pair in plate.apart for name in (pair.first, pair.second)}
        used |= {name for s in plate.slots.values() if isinstance(s, Derived) for name in s.sources}
        for name in self._axes.keys() - used:
            raise IllusionError(f"no shape uses the slot {name!r}, so it cannot be searched")
        self.columns: dict[str, slice] = {}
        """Where each searched slot lies in a point."""
        self.dimensions = 0
        for name, axis in self._axes.items():
            self.columns[name] = slice(self.dimensions, self.dimensions + axis.dimensions)
            self.dimensions += axis.dimensions
        self._anchors = self._find_anchors()

    def attempt(self, points: Floats) -> tuple[Palettes, Bools]:
        """The palettes at exactly these points, and which of them keep every rule."""
        palettes = self._palettes(points)
        return palettes, np.logical_and.reduce([kept for _, kept in self._rules(palettes)])

    def decode(self, points: Floats) -> Palettes:
        """Palettes that keep every rule: a point that breaks one moves toward one that does not."""
        points = np.array(points, dtype=np.float64)
        shares = np.linspace(0, 1, 33)[1:, None]
        for row in np.flatnonzero(~self.attempt(points)[1]):
            anchor = self._anchors[np.linalg.norm(self._anchors - points[row], axis=1).argmin()]
            path = points[row] * (1 - shares) + anchor * shares
            points[row] = path[self.attempt(path)[1].argmax()]
        return self._palettes(points)

    @cached_property
    def listed(self) -> Floats | None:
        """One point per allowed palette, if all searched slots are lists and these are few."""
        sizes = [len(a.colors) for a in self._axes.values() if isinstance(a, _Listed)]
        if len(sizes) < len(self._axes) or math.prod(sizes) > MAX_LISTED:
            return None
        points = (np.indices(sizes).reshape(len(sizes), -1).T + 0.5) / sizes
        return points[self.attempt(points)[1]]

    @property
    def targets_can_differ(self) -> bool:
        shown = self.plate.shown(self._palettes(self._anchors[:256]))
        return bool(np.ptp(shown, axis=1).any())

    def unlike(self, palettes: Palettes, other: Palettes, margin: float = 1.0) -> Bools:
        """Which palettes look plainly different from the one in `other`, and from its mirror."""
        return self._distance(palettes, other) >= self._plainly * margin

    @cached_property
    def _plainly(self) -> float:
        """Relative to how much palettes can differ here, so that it suits narrow bounds too."""
        sample = self._anchors[:: max(1, len(self._anchors) // 200)]
        usual = np.median(self._distance(self._palettes(sample), self._palettes(sample[::-1])))
        return max(0.62 * float(usual), 2.0)

    def _distance(self, first: Palettes, second: Palettes) -> Floats:
        between = sum(
            np.linalg.norm(
                _look(colors(first))[:, :, None] - _look(colors(second))[:, None], axis=-1
            )
            for colors in (self.plate.shown, self.plate.inducing)
        )
        # Each target counts against its nearest counterpart, wherever that stands.
        one_way, other_way = (np.min(between, axis=axis).mean(axis=1) for axis in (1, 2))
        return np.asarray(np.maximum(one_way, other_way) / 2)

    def _palettes(self, points: Floats) -> Palettes:
        searched = {n: axis.decode(points[:, self.columns[n]]) for n, axis in self._axes.items()}
        return self.plate.complete(searched, len(points))

    def _rules(self, palettes: Palettes) -> Iterator[tuple[str, Bools]]:
        """Each rule in words, and which palettes keep it."""
        for name, axis in self._axes.items():
            yield f"{name} within its bounds", axis.allows(palettes[name])
        shown, inducing = self.plate.shown(palettes), self.plate.inducing(palettes)
        for index, target in enumerate(self.plate.targets):
            inducer = self.plate.inducers[target]
            gap = self._gap(self._target_paints[target], inducer)
            yield (
                f"target {target} at least {gap:g} CIEDE2000 from {inducer}",
                delta_e(to_lab(shown[:, index] / 255), to_lab(inducing[:, index] / 255)) >= gap,
            )
        for pair in self.plate.apart:
            first, second = palettes[pair.first] / 255, palettes[pair.second] / 255
            if pair.contrast:
                rule = f"a contrast of {pair.contrast:g} between {pair.first} and {pair.second}"
                yield rule, contrast_ratio(first, second) >= pair.contrast
            else:
                gap = self._gap(pair.first, pair.second)
                rule = f"{pair.first} at least {gap:g} CIEDE2000 from {pair.second}"
                yield rule, delta_e(to_lab(first), to_lab(second)) >= gap

    @cached_property
    def _target_paints(self) -> dict[str, str]:
        return {s.target: s.color for panel in self.plate.panels for s in panel.shapes if s.target}

    def _gap(self, first: str, second: str) -> float:
        steered = self._steered & {first, second}
        return self.bounds.gap if steered else min(self.bounds.gap, VISIBLE)

    @cached_property
    def _steered(self) -> set[str]:
        """The free slots, and those derived from them."""
        slots = self.plate.slots
        steered = {name for name, slot in slots.items() if isinstance(slot, Free)}
        for _ in slots:
            steered |= {
                n for n, s in slots.items() if isinstance(s, Derived) and steered & {*s.sources}
            }
        return steered

    def _find_anchors(self) -> Floats:
        if self.listed is not None and len(self.listed):
            return self.listed
        random = np.random.default_rng(0)
        for count in 1024, 65536:
            # Tight rules, such as a high contrast, are kept only on the cube's faces.
            points = np.clip(random.uniform(-0.05, 1.05, (count, self.dimensions)), 0, 1)
            if (kept := self.attempt(points)[1]).sum() >= 32:
                break
        if kept.any():
            return points[kept]
        rule, _ = min(self._rules(self._palettes(points)), key=lambda rule: int(rule[1].sum()))
        raise IllusionError(f"the bounds are impossible: no palette has {rule} and keeps the rest")
