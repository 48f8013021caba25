"""Fits the shipped `instant` observer to a table of the default model's read-outs.

    python benchmarks/fit_instant.py ../shared/panels/cifar10-square.npz

Without the table, `illusionlab distill simultaneous-contrast --samples 20000` makes the like.
"""

import sys
from dataclasses import asdict

import numpy as np

from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.observers.calibrated import CalibratedObserver
from illusionlab.observers.diffusion.training import fit, summarize
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.settings import Viewing
from illusionlab.stimuli.stimulus import square_panel

viewing = Viewing()
viewer = CalibratedObserver.open(viewing)
table = np.load(sys.argv[1])
colors = np.stack([table["ground"], table["patch"]], axis=1)
raw = table["latent"][list(table["depths"]).index(viewing.depth)].astype(float)[:, None]
network, errors = fit(square_panel(), colors, raw, seed=0)
about = {
    "plate": "simultaneous-contrast",
    "identity": viewer.identity,
    "calibration": asdict(viewer.calibration),
    "error": summarize(errors, len(colors)),
}
Distilled({square_panel().fingerprint: network}, about).save(DEFAULTS.stand_in)
print(about)
