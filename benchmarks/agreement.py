"""The table of docs/agreement.md, and its picture.

python benchmarks/agreement.py ../shared/human
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import fit_eye
import numpy as np
from kept import Kept

import illusionlab
from illusionlab.experiments.people import predict, report
from illusionlab.experiments.people.datasets import Bars, Choices, Matches, Ratings, Rings
from illusionlab.exports import plots

ROOT = Path(__file__).parents[1]
DIRECTIONS = "Rated figures: directions, of 30 (plain contrast, of 3)"
RANKS = "Rank correlation with their 33 ratings"
STRENGTHS = "Correlation with their 16 strengths"
GRIDS = "Murray's nine"
HUES = "128 hue shifts: correlation, RMS degrees"
BARS = r"Bars: L\* of assimilation at 0.19, 0.38, 0.54, 0.76 and 0.96 degrees"
RINGS = r"Rings: b\* moves toward the adjacent ring, of 4"
PLATES = "Assimilation plates found by the default search"
ORDER = "Colors darker on white than on gray, and on gray than on black"
TARGETS = {
    DIRECTIONS: "28 (3)",
    RANKS: "0.82",
    STRENGTHS: "0.55",
    GRIDS: "9",
    HUES: "0.90, 3.5",
    BARS: "above 0 at 0.19, and not from 0.54",
    RINGS: "4",
    PLATES: "5 of 5",
    ORDER: "all",
}
COLORS = np.r_[
    255 * np.array([*np.ndindex(2, 2, 2)]), np.random.default_rng(0).integers(0, 256, (32, 3))
]
"""The corners of the sRGB cube, and random colors."""
PANELS = 2.0, 8.0, 24.0
"""In degrees. Their patches are a quarter as wide."""


def of_ratings(data, answers):
    ranks, strengths = report.of_answers(data, "", answers)
    plain = (answers * data.measured > 0)[fit_eye.families(data) == "plain contrast"].sum()
    return {
        DIRECTIONS: f"{ranks.right} ({plain})",
        RANKS: f"{ranks.correlation.value:.3f}",
        STRENGTHS: f"{strengths.correlation.value:.3f}",
    }


def of_hues(agreement):
    return {HUES: f"{agreement.correlation.value:.3f}, {agreement.rms.value:.2f}"}


def column(measured, answers, turns):
    cells = of_ratings(measured.sets[Ratings], answers[Ratings])
    cells |= of_hues(report.of_shifts("", "", turns, measured.hues.measured))
    cells[BARS] = " ".join(f"{shift:+.1f}" for shift in answers[Bars])
    for row, kind in (GRIDS, Choices), (RINGS, Rings):
        if kind in answers:
            cells[row] = str(report.of_answers(measured.sets[kind], "", answers[kind])[0].right)
    return cells


def fitted(measured, observer, calibration):
    turns = measured.hues.predict(calibration, predict.everything(measured.hues))
    lightness = [
        fit_eye.on_grounds(observer.read, COLORS, (0, 128, 255), degrees).seen(calibration)[:, 0]
        for degrees in PANELS
    ]
    ordered = (np.diff(np.reshape(lightness, (-1, 3))) < 0).all(axis=1)
    cells = column(measured, measured.answers(calibration), turns)
    return cells | {ORDER: f"{ordered.sum()} of {len(ordered)}"}


def left_out(measured, eye):
    turns = predict.held_out(measured.hues, eye, ["knee"])
    return column(measured, fit_eye.left_out(measured, eye), turns)


def plates_found():
    """From the searches that ship in plates/found/."""
    found = []
    for path in sorted((ROOT / "plates" / "found").glob("*.json")):
        if illusionlab.load_plate(path.stem).direction == "assimilation":
            saved = json.loads(path.read_text())
            found.append(saved["found"] and saved["settings"]["observer"] == "diffusion")
    return {PLATES: f"{sum(found)} of {len(found)}"}


def best_peers(measured, rows):
    """For each figure the best of the data's own peers, and on hue the best simple rule."""
    data, cells = measured.sets[Ratings], {}
    peers = {name.upper(): of_ratings(data, answers) for name, answers in data.peers.items()}
    for row in DIRECTIONS, RANKS, STRENGTHS:
        name, best = max(peers.items(), key=lambda peer: float(peer[1][row].split()[0]))
        cells[row] = f"{best[row]}, {name}"
    rules = [r for r in rows if r.data == measured.sets[Matches].name and "surround" in r.observer]
    rule = min((r for r in rules if "," not in r.observer), key=lambda r: r.rms.value)
    return cells | {HUES: f"{of_hues(rule)[HUES]}, `{rule.observer}`"}


def draw(rows):
    ours = [replace(row, observer="diffusion") for row in rows if row.observer == rows[0].observer]
    figure = report.Report(tuple(ours), {}).figure()
    plots.save(figure, ROOT / "docs" / "images" / "agreement.png", force=True)


def main(folder):
    glances = Kept()
    measured, eye = fit_eye.Measured(folder, glances), glances.profile.calibration
    without = fit_eye.fit(measured, model=False)
    rows = illusionlab.validate(folder, observer=glances).rows
    draw(rows)
    columns = {
        "Target": TARGETS,
        "**The default**": fitted(measured, glances, eye) | plates_found(),
        "Family left out": left_out(measured, eye),
        "Without the model": fitted(measured, glances, without),
        "Without it, family left out": left_out(measured, without),
    }
    panels = Kept("panels")
    calibration = panels.profile.calibration
    columns["By panels"] = fitted(fit_eye.Measured(folder, panels), panels, calibration)
    columns["Best peer"] = best_peers(measured, rows)
    print("| |", " | ".join(columns), "|\n|" + " --- |" * (len(columns) + 1))
    for row in TARGETS:
        print(f"| {row} |", " | ".join(cells.get(row, "") for cells in columns.values()), "|")
    print(f"\nIn {glances.profile.record['precision']}. Without the model: {without}")


if __name__ == "__main__":
    main(sys.argv[1])
