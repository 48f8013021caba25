"""How long a user waits for a search or for `perceive`, beside an earlier release.

    python benchmarks/waiting.py [--baseline COMMIT] [--seeds N] [PLATE ...]

Each time is a whole process's. The best known value is the one in plates/found/, or
a better one from here, where seeds begin at 401.
"""

import argparse
import json
import os
import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from PIL import Image
from sklearn.datasets import load_sample_image
from timing import run

import illusionlab
from illusionlab.api.exhibits import FOUND

FIRST = "simultaneous-contrast"


def searches(plate, seeds, *options, **where):
    """Each seed's seconds, megabytes and best value."""
    for seed in range(401, 401 + seeds):
        with TemporaryDirectory() as out:
            words = "search", plate, "--seed", str(seed), "--out", out, *options
            seconds, megabytes, _ = run(*words, **where)
            result = json.loads(Path(out, "result.json").read_text())
            yield seconds, megabytes, result["palettes"][0]["value"]


def checkout(commit, folder):
    """How to run that commit's code in place of the installed one."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=Path(__file__).parents[1])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    for name in "plugins", "plates":  # Where an install puts them.
        Path(folder, name).rename(Path(folder, "illusionlab", name))
    return {"cwd": folder, "env": os.environ | {"PYTHONPATH": folder}}


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("plates", nargs="*")
parser.add_argument("--baseline", default="e6a413e", help="by default 0.1.0")
parser.add_argument("--seeds", type=int, default=1)
arguments = parser.parse_args()
built_in = [e["name"] for e in illusionlab.list()["plates"] if e["package"] == "illusionlab"]

print("| Plate | Default search, s | MB | Short of the best known | With `instant`, s |")
print("| --- | --- | --- | --- | --- |")
for plate in arguments.plates or [n for n in built_in if illusionlab.load_plate(n).goals]:
    seconds, megabytes, values = zip(*searches(plate, arguments.seeds), strict=True)
    quick = median(s for s, _, _ in searches(plate, arguments.seeds, "--observer", "instant"))
    best = max(json.loads((FOUND / f"{plate}.json").read_text())["best_known"], *values)
    # A steady plate's best is near 0, so there it is a share of one noticeable step.
    short = ", ".join(f"{(best - v) / max(abs(best), 1):.1%}" for v in sorted(values, reverse=True))
    cells = f"{median(seconds):.1f}", f"{max(megabytes):.0f}", short, f"{quick:.1f}"
    print("|", " | ".join([plate, *cells]), "|", flush=True)

with TemporaryDirectory() as folder:
    earlier = checkout(arguments.baseline, folder)
    ((seconds, megabytes, _),) = searches(FIRST, 1, **earlier)
    ((quick, _, _),) = searches(FIRST, 1, "--observer", "instant", **earlier)
    print(f"| {FIRST} at {arguments.baseline} | {seconds:.1f} | {megabytes:.0f} | | {quick:.1f} |")
    Image.fromarray(load_sample_image("china.jpg")).resize((1920, 1080)).save(f"{folder}/a.png")
    words = "perceive", f"{folder}/a.png", "--observer", "instant", "--out", f"{folder}/b.png"
    print("\nperceive, 1920 x 1080, with instant: {:.1f} s, {:.0f} MB".format(*run(*words)))
