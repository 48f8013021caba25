"""Searches each built-in plate, and ships the palettes that it finds in plates/found/.

    python benchmarks/find_palettes.py [PLATE ...]

It prints the table of docs/plates.md: whether the model shifts each plate the way people do.
"""

import shlex
import sys
from dataclasses import replace
from pathlib import Path
from statistics import median

import illusionlab
from illusionlab.files import write_record
from illusionlab.optimization.verdict import OPENING

FOUND = Path(__file__).parents[1] / "plates" / "found"
# For plates that the model does not see as people do.
RULE = {"observer": "surround", "observer_options": {"share": -0.25}}
BOUNDS = {"min_lightness": 45}
RULE_WORDS = ["--observer", "surround", "--observer-option", "share=-0.25", "--min-lightness", "45"]
RULE_NOTE = (
    "The default model does not shift this plate's targets the way people see them, "
    "so these palettes were found with a simple rule of assimilation."
)

print("| Plate | People see | Agreement | Best drift | Control | Found by the model |")
print("| --- | --- | --- | --- | --- | --- |")
built_in = [e["name"] for e in illusionlab.list()["plates"] if e["package"] == "illusionlab"]
for name in sys.argv[1:] or built_in:
    result, settings, words, notes = illusionlab.search(name), {}, [], []
    plate, best = result.plate, result.best
    agreement = median(trial.score.agreement for trial in result.trials[:OPENING])
    cells = name, plate.direction, f"{agreement:+.2f}", f"{best.drift:.1f}", f"{best.control:.1f}"
    print("|", " | ".join([*cells, "yes" if result.found else "no"]), "|", flush=True)
    if not result.found:
        settings, words, notes = RULE, RULE_WORDS, [RULE_NOTE]
        result = illusionlab.search(name, **settings, **BOUNDS)
        assert result.found, result.notes
    trials = result.trials
    if result.settings["started"]:  # With a head start it tried no weak palette.
        trials = illusionlab.search(name, optimizer="random", observer="instant").trials
    scores = [trial.score for trial in trials]
    weakest = min(scores, key=lambda s: s.drift if result.aim == "differ" else s.value)
    if result.aim == "match":  # The same two patches, on each other's grounds.
        left, right = (plate.inducers[target] for target in plate.goal.targets)
        weakest = replace(
            best, colors={**best.colors, left: best.colors[right], right: best.colors[left]}
        )
    found = {
        "command": shlex.join(["illusionlab", "search", name, *words]),
        "settings": result.settings,
        "geometry": [geometry.fingerprint for geometry in plate.geometries],
        "notes": notes,
        "strong": result.best.to_json(),
        "weak": illusionlab.score(name, weakest.colors, **settings).to_json(),
    }
    write_record(FOUND / f"{name}.json", found)
