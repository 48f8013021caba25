"""Searches each built-in plate, and ships palettes that it finds in plates/found/.

    python benchmarks/find_palettes.py [--runs DIR] [--best] [PLATE[:RANK,RANK,...] ...]

Each search is kept under DIR, and is not repeated while it is there. Look at its page, and run this
again with the ranks to ship, in their order. A plate's own examples rank after its finalists.
It prints the table of docs/plates.md. `--best` ships no palettes, and only raises each plate's best
known value, as is due after a change to the optimizer.
"""

import argparse
from pathlib import Path

import illusionlab
from illusionlab.exports.sharing import command
from illusionlab.files import read_record, write_record

FOUND = Path(__file__).parents[1] / "plates" / "found"
BUDGET, FINALISTS, SHIPPED, RANDOM = 72, 7, 5, 32


def is_narrow(plate):
    """One closely bounded slot has few palettes, and no weak one."""
    return len(plate.searched) == 1 and plate.goal.aim == "differ"


def searched(plate, folder):
    if folder.exists():
        return illusionlab.load(folder)
    if is_narrow(plate):
        return illusionlab.search(plate.name, budget=8, out=folder)
    many = {"finalists": FINALISTS, "optimizer_options": {"niches": FINALISTS}}
    return illusionlab.search(plate.name, budget=BUDGET, out=folder, **many)


def at_random(name, budget, **more):
    """A search with a head start tries no weak palette."""
    result = illusionlab.search(name, optimizer="random", observer="instant", budget=budget, **more)
    return [trial.score for trial in result.trials]


def weak(result, lead, sample):
    plate = result.plate
    if result.aim == "match":  # The same two patches, on each other's grounds.
        left, right = (plate.inducers[target] for target in plate.goal.targets)
        return {**lead.colors, left: lead.colors[right], right: lead.colors[left]}
    if is_narrow(plate):
        wide = {f"{s}.{m}": (0, 100) for s in plate.searched for m in ("lightness", "chroma")}
        sample = at_random(plate.name, 4 * RANDOM, bound=wide)
        return min(sample, key=lambda s: s.value + s.drift).colors
    return min(sample, key=lambda s: s.drift if result.aim == "differ" else s.value).colors


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("plates", nargs="*")
parser.add_argument("--runs", type=Path, default="runs/found")
parser.add_argument("--best", action="store_true")
arguments = parser.parse_args()
built_in = [e["name"] for e in illusionlab.list()["plates"] if e["package"] == "illusionlab"]
print("| Plate | People see | Degrees | Lean that way | Drifts of the shipped palettes | Control |")
print("| --- | --- | --- | --- | --- | --- |")
for name, _, ranks in (word.partition(":") for word in arguments.plates or built_in):
    if not (plate := illusionlab.load_plate(name)).goals:
        continue
    result, path = searched(plate, arguments.runs / name), FOUND / f"{name}.json"
    if arguments.best:
        record = read_record(path)
        write_record(path, record | {"best_known": max(record["best_known"], result.best.value)})
        continue
    sample = at_random(name, RANDOM)
    # A narrow plate's first example is what its search finds.
    examples = plate.examples[1:] if is_narrow(plate) else plate.examples
    found = [*result.palettes, *(illusionlab.score(name, colors) for colors in examples)]
    kept = [found[int(rank) - 1] for rank in ranks.split(",")] if ranks else found[:SHIPPED]
    record = {
        "command": command(result.record),
        "settings": result.settings,
        "found": result.found,
        "notes": result.notes,
        "best_known": result.best.value,
        "palettes": [score.to_json() for score in kept],
        "weak": illusionlab.score(name, weak(result, kept[0], sample)).to_json(),
    }
    write_record(path, record)
    leaning = f"{sum(score.agreement > 0 for score in sample)} of {len(sample)}"
    drifts = ", ".join(f"{score.drift:.1f}" for score in kept)
    cells = name, plate.direction, f"{plate.width_in_degrees:g}", leaning, drifts
    print("|", " | ".join([*cells, f"{max(s.control for s in kept):.1f}"]), "|", flush=True)
