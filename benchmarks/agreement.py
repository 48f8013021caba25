"""The table of docs/agreement.md, and its plot.

python benchmarks/agreement.py ../shared/human
"""

import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import illusionlab
from illusionlab.files import write_record
from illusionlab.observers.diffusion.observer import CALIBRATION

GRAY_PLATE = {"patch": "#808080", "left": "#333333", "right": "#cccccc"}
PLOT = Path(__file__).parents[1] / "docs" / "images" / "agreement.png"

with TemporaryDirectory() as folder:
    # The control: the default calibration on a rule whose raw shift is the contrast itself.
    control = Path(folder, "control.json")
    write_record(control, {"calibration": asdict(CALIBRATION), "for": {}})
    observers = {
        "default": {},
        "gain 0.25, one view": {"gain": 0.25, "observer_options": {"overview": False}},
        "calibration without the model": {
            "observer": "surround",
            "observer_options": {"share": 0.5},
            "calibration": control,
        },
        "center-surround": {"observer": "center-surround"},
        "surround": {"observer": "surround"},
    }
    print(
        "| Observer | Hue r | Hue RMS | Hue directions | Lightness figures | Gray a*b* | Gray L* |"
    )
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for label, settings in observers.items():
        report = illusionlab.validate(sys.argv[1], plot=None if settings else PLOT, **settings)
        name = report.settings["observer"]
        hue = next(row for row in report.rows if row.observer == f"{name}, each surround left out")
        figures = [str(r.right) for r in report.rows if r.unit == "share" and r.observer == name]
        targets = illusionlab.score("simultaneous-contrast", GRAY_PLATE, **settings).targets
        lightness, *color = np.subtract(*(target.seen_lab for target in targets.values()))
        cells = label, hue.correlation, hue.rms, hue.directions, ", ".join(figures)
        gray = f"{np.hypot(*color):.1f}", f"{lightness:.1f}"
        print("|", " | ".join(map(str, (*cells, *gray))), "|", flush=True)
