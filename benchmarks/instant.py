"""How well the glance network agrees with the default model, and how long it takes.

python benchmarks/instant.py plugins/instant.npz DATA

The pools are the same for both, and alone give some agreement. So each row also has that of no
network at all, and that of the part of each difference that is due to the model.
"""

import csv
import sys
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from illusionlab.api.plates import list_all, load_plate
from illusionlab.color import to_lab
from illusionlab.experiments import lessons
from illusionlab.inputs.masks import read_marked
from illusionlab.observers.diffusion.observer import open_observer
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.eye import Eye
from illusionlab.observers.glances import CELLS
from illusionlab.observers.glancing import read_glancing
from illusionlab.observers.pools import pools_of
from illusionlab.observers.settings import Inversion, Viewing
from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space.cube import Space
from illusionlab.stimuli.reduction import image_stimulus

PALETTES, SEED = 16, 1


def differences(models, panels):
    """(models, targets - 1, 3): each target's seen Lab less the first's, beyond what is drawn."""
    shown = np.concatenate([panel.shown() for panel in panels]) / 255
    pools, found = np.concatenate([pools_of(panel) for panel in panels]), []
    for model in models:
        raw = np.concatenate([reading.rgb for reading in read_glancing(model, panels)])
        moved = Eye().see(raw - shown, pools) - to_lab(shown)
        found.append(moved[1:] - moved[0])
    return np.array(found)


def plates(models):
    for entry in list_all()["plates"]:
        plate = load_plate(entry["name"])
        if len(plate.targets) < 2:
            continue
        space = Space(plate, Bounds())
        palettes = space.decode(np.random.default_rng(SEED).random((PALETTES, space.dimensions)))
        found = [differences(models, plate.stimuli(palettes.take([n]))) for n in range(PALETTES)]
        yield entry["name"], np.concatenate(found, axis=1)


def figures(models, folder):
    """In L* alone, since they are gray."""
    found = []
    for row in csv.DictReader((folder / "figures.csv").read_text().splitlines()):
        pixels, labels = read_marked(folder / row["image"], folder / row["mask"])
        picture = image_stimulus(pixels, labels, float(row["degrees"]), CELLS, detailed=True)
        found.append(differences(models, [picture])[..., :1])
    return np.concatenate(found, axis=1)


def report(name, found):
    model, network, nothing = found.reshape(3, -1)
    pairs = (model, network), (model, nothing), (model - nothing, network - nothing)
    cells = [f"{np.corrcoef(pair)[0, 1]:.3f}" for pair in pairs]
    cells += [f"{np.sqrt(np.mean(values**2)):.2f}" for values in (network - model, model)]
    print(f"| {name} | {found.shape[1]} |", " | ".join(cells), "|", flush=True)


def milliseconds(network, glances, batch):
    """For each glance, on one core."""
    with threadpool_limits(1):
        started = time.process_time()
        for start in range(0, len(glances), batch):
            network(glances[start : start + batch])
        return 1000 * (time.process_time() - started) / len(glances)


def main(model, weights, human):
    network = Distilled.load(Path(weights)).glances
    models = model, network, lambda glances: np.zeros(glances.shape)
    print("| Stimuli | Differences | r | r, no network | r, model's part | RMS error | RMS size |")
    print("|" + " --- |" * 7)
    found = dict(plates(models))
    for name, some in found.items():
        report(name, some)
    report("All plates", np.concatenate([*found.values()], axis=1))
    report("Lightness figures", figures(models, Path(human, "lightness_figures")))
    glances = lessons.glances(SEED, 0, 512)
    for batch in 1, 2, 8, 512:
        print(f"Batches of {batch}: {milliseconds(network, glances, batch):.2f} ms a glance")


if __name__ == "__main__":
    main(open_observer(Viewing(), Inversion()).shifts, *sys.argv[1:])
