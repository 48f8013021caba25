"""Fits plugins/instant-panels.npz, which `instant` reads by panels with, to a table of read-outs.

    python benchmarks/fit_instant_panels.py ../shared/panels/cifar10-square.npz

Without the table, `illusionlab distill simultaneous-contrast --reading panels --samples 20000`
makes the like.
"""

import sys

import numpy as np

from illusionlab.api.request import Request
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.observers.diffusion.training import fit, summarize
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.settings import DEPTH
from illusionlab.stimuli.stimulus import square_panel

observer = Request.of(
    {"reading": "panels", "precision": "fp32"}, ["reading", "precision"]
).observer()()
table = np.load(sys.argv[1])
colors = np.stack([table["ground"], table["patch"]], axis=1)
raw = table["latent"][list(table["depths"]).index(DEPTH)].astype(float)[:, None]
network, errors = fit(square_panel(), colors, raw, seed=0)
networks, accuracy = {square_panel().fingerprint: network}, summarize(errors, len(colors))
Distilled(
    identity=observer.identity,
    calibration=observer.calibration,
    error=accuracy,
    networks=networks,
    plate="simultaneous-contrast",
).save(DEFAULTS.stand_ins[-1])
print(accuracy)
