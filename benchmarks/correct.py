"""Measures `correct`: its time, its readings, and how near it comes to a slow search.

python benchmarks/correct.py time
python benchmarks/correct.py quality [--observer NAME] [--colors N] [--shape text]
"""

import argparse
import logging
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
from timing import run

import illusionlab
from illusionlab.api.request import Request
from illusionlab.color import from_hex, to_hex
from illusionlab.design.corrections.legibility import Legibility
from illusionlab.design.corrections.views import View

GROUNDS = [
    ("#ffffff", "#121212"),
    ("#121212", "#ffffff"),
    ("#f4ecd8", "#14213d"),
    ("#808080", "#e63946"),
]
MOVES = np.array(list(product((0, -1, 1), repeat=3)))


def token_file(folder: str, count: int) -> Path:
    """A third of the colors lie on the gamut's surface."""
    random = np.random.default_rng(0)
    colors = random.integers(0, 256, (count, 3))
    vivid = np.arange(0, count, 3)
    colors[vivid, random.integers(0, 3, len(vivid))] = random.choice([0, 255], len(vivid))
    path = Path(folder, f"{count}.css")
    path.write_text("".join(f"--c{n}: {to_hex(color)};\n" for n, color in enumerate(colors)))
    return path


def times(folder: str) -> None:
    many, few = token_file(folder, 300), token_file(folder, 20)
    cases = [
        ("#c8553d", "instant"),
        (many, "instant"),
        ("#c8553d", "diffusion"),
        (few, "diffusion"),
    ]
    for subject, observer in cases:
        words = ["correct", subject, "--on", "#121212", "--as-on", "white", "--observer", observer]
        print(f"{Path(subject).name:10} {observer:10} {run(*words).seconds:5.1f} s")


def slow_search(view: View, legibility: Legibility, original: str, start: str) -> float:
    """Goes on from an answer by reading all of its neighbors, at strides of 8 down to 1."""
    best, stride = from_hex(start), 8
    originals = np.tile(from_hex(original), (len(MOVES), 1, 1))
    while stride:
        near = np.clip(best + stride * MOVES, 0, 255).astype(np.uint8)
        drifts = view.drift(*view.read(originals, near[:, None]))[:, 0]
        drifts[~legibility.allows(near)] = np.inf
        best, stride = near[drifts.argmin()], stride if drifts.argmin() else stride // 2
    return float(drifts.min())


def quality(folder: str, asked: argparse.Namespace) -> None:
    path = token_file(folder, asked.colors)
    for old, new in GROUNDS:
        start = time.process_time()
        found = illusionlab.correct(
            path,
            on=new,
            as_on=old,
            observer=asked.observer,
            shape=asked.shape,
            min_contrast=asked.min_contrast,
        )
        seconds = time.process_time() - start
        free = [each.drift for each in found.colors if not each.limit]
        before = np.median([each.drift_before for each in found.colors])
        middle, most = np.percentile(free or [np.nan], [50, 100])
        line = (
            f"{old} to {new}: before {before:.1f}; {len(free)} of {len(found.colors)} with no "
            f"limit, median {middle:.2f}, most {most:.2f}; {seconds:.1f} CPU s"
        )
        if asked.checked:
            observer = Request.of({"observer": asked.observer}, ["observer"]).observer()()
            view = View(found.form.plate(old, new), observer, "din99")
            legibility = Legibility(new, asked.min_contrast or 1)
            worst = sorted(found.colors, key=lambda each: -each.drift)[: asked.checked]
            gaps = [c.drift - slow_search(view, legibility, c.original, c.color) for c in worst]
            line += f"; a slow search gains {np.median(gaps):.2f}, at most {max(gaps):.2f}"
        print(line, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["time", "quality"])
    parser.add_argument("--observer", default="instant")
    parser.add_argument("--colors", type=int, default=300)
    parser.add_argument("--shape")
    parser.add_argument("--min-contrast", type=float)
    parser.add_argument("--checked", type=int, default=10, help="of the worst, by a slow search")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        times(scratch) if arguments.what == "time" else quality(scratch, arguments)
