"""Searches each built-in plate, and ships the palettes that it finds in plates/found/.

    python benchmarks/find_palettes.py [PLATE ...]

It prints the table of docs/plates.md.
"""

import sys
from pathlib import Path

import illusionlab
from illusionlab.exports.sharing import command
from illusionlab.files import write_record

FOUND = Path(__file__).parents[1] / "plates" / "found"
BUDGET, RANDOM = 48, 32

print(
    "| Plate | People see | Degrees | Random palettes that lean that way | Best drift | Control |"
)
print("| --- | --- | --- | --- | --- | --- |")
built_in = [e["name"] for e in illusionlab.list()["plates"] if e["package"] == "illusionlab"]
for name in sys.argv[1:] or built_in:
    if not (plate := illusionlab.load_plate(name)).goals:
        continue
    # One closely bounded slot has few palettes, and no weak one.
    narrow = len(plate.searched) == 1 and plate.goal.aim == "differ"
    result = illusionlab.search(name, budget=BUDGET // 6 if narrow else BUDGET)
    best = result.best
    # A search with a head start tries no weak palette.
    sample = illusionlab.search(name, optimizer="random", observer="instant", budget=RANDOM)
    scores = [trial.score for trial in sample.trials]
    leaning = f"{sum(score.agreement > 0 for score in scores)} of {len(scores)}"
    cells = name, plate.direction, f"{plate.width_in_degrees:g}", leaning, f"{best.drift:.1f}"
    print("|", " | ".join([*cells, f"{best.control:.1f}"]), "|", flush=True)
    weakest = min(scores, key=lambda s: s.drift if result.aim == "differ" else s.value).colors
    if narrow:
        wide = {f"{s}.{m}": (0, 100) for s in plate.searched for m in ("lightness", "chroma")}
        free = illusionlab.search(
            name, optimizer="random", observer="instant", budget=4 * RANDOM, bound=wide
        )
        weakest = min(
            (trial.score for trial in free.trials), key=lambda s: s.value + s.drift
        ).colors
    if result.aim == "match":  # The same two patches, on each other's grounds.
        left, right = (plate.inducers[target] for target in plate.goal.targets)
        weakest = {**best.colors, left: best.colors[right], right: best.colors[left]}
    # A narrow plate's other examples lie outside its bounds, and are scored as they are.
    more = [illusionlab.score(name, colors) for colors in plate.examples[1:]] if narrow else []
    found = {
        "command": command(result.record),
        "settings": result.settings,
        "found": result.found,
        "notes": result.notes,
        "palettes": [score.to_json() for score in (*result.palettes, *more)],
        "weak": illusionlab.score(name, weakest).to_json(),
    }
    write_record(FOUND / f"{name}.json", found)
