"""Fits the shipped `instant` observer to a table of the default model's read-outs.

    python benchmarks/fit_instant.py ../shared/panels/cifar10-square.npz

Without the table, `illusionlab distill simultaneous-contrast --samples 20000` makes the like.
"""

import sys

import numpy as np

from illusionlab.api.request import Request
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.observers.diffusion.training import fit, summarize
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.settings import DEPTH
from illusionlab.stimuli.stimulus import square_panel

observer = Request.of({}, []).observer()()
table = np.load(sys.argv[1])
colors = np.stack([table["ground"], table["patch"]], axis=1)
raw = table["latent"][list(table["depths"]).index(DEPTH)].astype(float)[:, None]
network, errors = fit(square_panel(), colors, raw, seed=0)
networks, accuracy = {square_panel().fingerprint: network}, summarize(errors, len(colors))
about = "simultaneous-contrast", observer.identity, observer.calibration, accuracy
Distilled(networks, *about).save(DEFAULTS.stand_in)
print(accuracy)
