"""Fits the playground's map for each built-in plate, and ships it in plates/maps/.

    python benchmarks/fit_maps.py [--spot] [PLATE ...]

Run it after a change to a plate, its palettes, `instant` or the eye. It prints the table of
docs/playground.md: the error of each map's drift against `instant`'s, on fresh palettes.
With --spot it writes nothing, and measures the quick fit that a user's own plate gets.
"""

import sys
from dataclasses import replace
from time import process_time

import numpy as np

import illusionlab
from illusionlab.api import exhibits
from illusionlab.color import delta_e
from illusionlab.exports.playground_fitting import MAPS, Effort, fit, map_for
from illusionlab.exports.playground_twin import Twin
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.observers.distilled import Distilled
from illusionlab.stimuli.slots import Free

THOROUGH = Effort(readings=400, guesses=24_000, steps=5000, checks=80)
FRESH = 80


def fresh(plate, own):
    """Palettes from the whole sRGB cube, and ones within about 20 levels of the page's first."""
    random, names = np.random.default_rng(99), plate.settable
    near = plate.palettes(own[:1]).gather(names) + random.normal(0, 20, (FRESH, len(names), 3))
    for colors in random.integers(256, size=near.shape), near.clip(0, 255):
        columns = colors.astype(np.uint8).swapaxes(0, 1)
        yield plate.complete(dict(zip(names, columns, strict=True)), FRESH)


def errors(twin, fitted, palettes):
    both = fitted.seen(twin.plate, palettes), twin.see(palettes)[0]
    mapped, real = (delta_e(seen[:, 0], seen[:, 1], "din99") for seen in both)
    return "{:.2f} / {:.2f}".format(*np.percentile(np.abs(mapped - real), [50, 95]))


spot, named = "--spot" in sys.argv, [word for word in sys.argv[1:] if word != "--spot"]
built_in = [e["name"] for e in illusionlab.list()["plates"] if e["package"] == "illusionlab"]
instant = Distilled.load(DEFAULTS.stand_ins[0])
print("| Plate | Any colors | Near its palette | Seconds to fit |\n| --- | --- | --- | --- |")
for name in named or built_in:
    if not (plate := illusionlab.load_plate(name)).goals:
        continue
    exhibit = exhibits.shipped(plate) or exhibits.unsearched(plate)
    # The best is the one to beat, so it counts most.
    best = next((card for card in exhibit.cards if card.best), exhibit.cards[0])
    cards = best, best, *exhibit.cards, exhibit.foil
    own = [card.colors for card in cards if card]
    # With no slot fixed, the map also serves a run that fixes other colors.
    plate = replace(plate, slots={**plate.slots, **dict.fromkeys(plate.settable, Free())})
    twin, start = Twin.of(plate, instant, None), process_time()
    if spot:
        fitted = map_for(replace(twin, plate=replace(twin.plate, name="own")), own[:1])
    else:
        fitted = fit(twin, own, THOROUGH)
        fitted.save(MAPS / f"{name}.npz")
    seconds = f"{process_time() - start:.1f}"
    cells = name, *(errors(twin, fitted, palettes) for palettes in fresh(plate, own)), seconds
    print("|", " | ".join(cells), "|", flush=True)
