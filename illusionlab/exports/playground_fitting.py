"""A playground's map: the one that ships with a built-in plate, or one fitted on the spot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from illusionlab.color import Bytes, Floats, linear_light
from illusionlab.exports.playground_map import ColorMap, TargetMap, colors_at, features, mixed
from illusionlab.exports.playground_training import train
from illusionlab.exports.playground_twin import Twin
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Fixed

MAPS = Path(str(files("illusionlab.plates"))) / "maps"
_MOST_TARGETS, _MOST_SLOTS, _MOST_PAINTS, _MOST_ASPECT = 6, 12, 32, 12
_MOST_INKS, _MOST_GLANCES = 500, 32
"""Past any of these, a fit would take long or be poor."""
_USUAL_GLANCES = 8
_COMPARED = 5
"""Of the plain colors at a target, this many are set against it."""
_AT_ONCE = 2000


@dataclass(frozen=True)
class Effort:
    readings: int
    """Palettes that are really read, and fewer where each takes many glances."""
    guesses: int
    """Palettes whose readings are guessed from those."""
    steps: int
    """Of training, for all targets together."""
    checks: int


QUICK = Effort(readings=64, guesses=5000, steps=900, checks=24)


def map_for(twin: Twin, own: Sequence[Mapping[str, str]]) -> ColorMap | None:
    """None for a plate that is too large. `own` are the page's palettes."""
    plate = twin.plate
    if (
        len(plate.goal.targets) > _MOST_TARGETS
        or len(plate.searched) > _MOST_SLOTS
        or any(len(panel.paints) > _MOST_PAINTS for panel, _ in plate.scored)
        or sum(max(p.width / p.height, p.height / p.width) for p, _ in plate.scored) > _MOST_ASPECT
    ):
        return None
    if found := shipped_map(twin):
        return found
    if sum(len(geometry.detailed.inks.bases) for _, geometry in plate.scored) > _MOST_INKS:
        return None
    if (glances := twin.glances_per_palette(Palettes.of(own))) > _MOST_GLANCES:
        return None
    readings = QUICK.readings * _USUAL_GLANCES // max(glances, 4)
    return fit(twin, own, replace(QUICK, readings=max(readings, 32)))


def shipped_map(twin: Twin) -> ColorMap | None:
    path = next((path for path in MAPS.glob("*.npz") if path.stem == twin.plate.name), None)
    found = ColorMap.load(path) if path else None
    return found if found and found.key == twin.key else None


def sample(plate: Plate, own: Sequence[Mapping[str, str]], count: int, seed: int) -> Palettes:
    """Palettes that a reader may try: vivid, dull, with colors alike, and near the page's own."""
    random, names = np.random.default_rng(seed), plate.settable
    shape, rows = (count, len(names), 3), np.arange(count)

    def share(part: float, slots: int = 1) -> Floats:
        return np.asarray(random.random((count, slots, 1)) < part, dtype=float)

    def jitter(least: float, most: float) -> Floats:
        return random.normal(size=shape) * least * (most / least) ** random.random((count, 1, 1))

    # Past the cube's faces, since the strongest palettes lie on them.
    colors = random.uniform(-20, 275, shape).clip(0, 255)
    gray = random.uniform(0, 255, (count, len(names), 1))
    colors += share(0.35) * (gray - colors) * random.uniform(0.3, 1.2, (count, 1, 1)).clip(0, 1)
    near = Palettes.of(own).gather(names)[rows % len(own)]
    colors += share(0.4) * share(0.8, len(names)) * (near + jitter(3, 50) - colors)
    copied, source = random.integers(len(names), size=(2, count))
    alike = (colors + share(0.7) * jitter(2, 25))[rows, source]
    colors[rows, copied] += share(0.3)[:, 0] * (alike - colors[rows, copied])
    fixed = np.array([isinstance(plate.slots[name], Fixed) for name in names])[:, None]
    drawn = np.where(fixed, near, np.rint(colors.clip(0, 255))).astype(np.uint8)
    return plate.complete(dict(zip(names, drawn.swapaxes(0, 1), strict=True)), count)


def fit(twin: Twin, own: Sequence[Mapping[str, str]], effort: Effort) -> ColorMap:
    # One BLAS thread gives the same digits on any number of cores.
    with threadpool_limits(limits=1, user_api="blas"):
        return _fit(twin, own, effort)


def _fit(twin: Twin, own: Sequence[Mapping[str, str]], effort: Effort) -> ColorMap:
    plate = twin.plate
    guess = twin.guess(Palettes.join([Palettes.of(own), sample(plate, own, effort.readings, 0)]))
    palettes = sample(plate, own, effort.guesses, 1)
    batches = (palettes.take(np.s_[n : n + _AT_ONCE]) for n in range(0, palettes.count, _AT_ONCE))
    seen, pools = map(np.concatenate, zip(*(twin.see(b, guess) for b in batches), strict=True))
    colors, kinds = colors_at(plate, palettes), _kinds(plate)
    parts = []
    for kind in range(count := max(kinds) + 1):
        alike = [n for n, its in enumerate(kinds) if its == kind]
        given = np.concatenate([colors[n] for n in alike])
        mixes = _mixes(given, np.concatenate([pools[:, n] for n in alike]))
        labs = mixed(mixes, given)
        shifts = np.concatenate([seen[:, n] for n in alike]) - labs[:, 0]
        parts.append(TargetMap(mixes, train(features(labs), shifts, effort.steps // count)))
    checks = sample(plate, own, effort.checks, 2)
    answers = twin.see(checks)[0].astype(np.float32)
    return ColorMap(twin.key, parts, kinds, checks.gather(plate.settable), answers)


def _kinds(plate: Plate) -> list[int]:
    """Targets that lie alike in their panels are of one kind, so equal grounds give no drift."""
    places = {
        name: (geometry.detailed.fingerprint, label)
        for panel, geometry in plate.scored
        for label, name in enumerate(panel.targets)
    }
    judged = [places[name] for name in plate.goal.targets]
    return [[*dict.fromkeys(judged)].index(place) for place in judged]


def _mixes(colors: Bytes, pools: Floats) -> Floats:
    """The target, the plain colors that weigh most around it, and its near and wide surround."""
    light = linear_light(colors, np.float64).swapaxes(1, 2).reshape(-1, colors.shape[1])
    distinct = [
        n for n, column in enumerate(light.T) if not (light.T[:n] == column).all(axis=1).any()
    ]
    surrounds = np.zeros((2, colors.shape[1]))
    wanted = pools[:, [2, -1]].swapaxes(1, 2).reshape(-1, 2)
    surrounds[:, distinct] = np.linalg.lstsq(light[:, distinct], wanted, rcond=1e-6)[0].T
    weightiest = sorted(distinct[1:], key=lambda n: -np.abs(surrounds[:, n]).sum())[:_COMPARED]
    return np.vstack([np.eye(colors.shape[1])[[0, *weightiest]], surrounds]).astype(np.float32)
