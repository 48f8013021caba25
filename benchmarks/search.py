"""The search figures of docs/performance.md. Needs examples/illusionlab-example, for Optuna.

    python benchmarks/search.py stand-in | model | time | plates   [--precision bf16]

Runs are kept under runs/benchmark, and an interrupted part picks up where it stopped.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import illusionlab
from illusionlab.api.keywords import SearchKeywords
from illusionlab.api.request import Request
from illusionlab.experiments.comparison.statistics import best_by_time, best_so_far, elapsed
from illusionlab.optimization.folder import RunFolder
from illusionlab.optimization.loop import Search

RUNS = Path("runs/benchmark")
PLATE = "simultaneous-contrast"
OPTIMIZERS = "composite,gp,cma-es,optuna:TPE,optuna:GP"
OTHER_PLATES = (
    "one-looks-like-two",
    "two-look-like-one",
    "checker-shadow",
    "koffka-ring",
    "gradation",
)
SEEDS = 3


def compared(name, **settings):
    place = "resume" if (RUNS / name).exists() else "out"
    comparison = illusionlab.compare(
        PLATE, OPTIMIZERS, budget=60, **{place: RUNS / name}, **settings
    )
    print(f"{name}: median best after 10, 20, 30 and 60 palettes; optimizer seconds")
    for standing in comparison.standings:
        curves = [best_so_far(trials) for trials in comparison.runs[PLATE][standing.optimizer]]
        medians = np.median(curves, axis=0)[[9, 19, 29, 59]].round(1)
        print(f"  {standing.optimizer:11} {medians} {standing.optimizer_seconds:.1f}", flush=True)


def trials_of(label, plate, seed, seconds=np.inf, **settings):
    """One of compare's runs, but on terms of its own."""
    request = Request.of({"seed": seed, **settings}, SearchKeywords.__annotations__)
    plan = replace(request.plan(illusionlab.load_plate(plate)), capacity=1)
    journal = RunFolder(RUNS).trials(plan.plate, f"{label}-{plate}-{seed}.jsonl")
    trials = [*journal.entries]
    if not trials or elapsed(trials)[-1] < seconds:
        for trial in Search(plan).trials(journal.entries):
            journal.append(trial.to_json(timed=True))
            trials.append(trial)
            if elapsed(trials)[-1] >= seconds:
                break
    return trials


def stand_in(precision):
    compared("stand-in", observer="instant", seeds=10, workers=2)


def model(precision):
    compared("model", seeds=SEEDS, precision=precision)


def wall_time(precision):
    for seed in range(SEEDS):
        post = trials_of("post", PLATE, seed, optimizer="gp", budget=60, precision=precision)
        goal = best_so_far(post)[-1]
        print(f"  gp, the post's optimizer: {goal:.1f} in {elapsed(post)[-1]:.0f} s")
        for start in "auto", "none":
            ours = trials_of(f"start-{start}", PLATE, seed, start=start, precision=precision)
            reached = elapsed(ours)[best_so_far(ours) >= goal]
            share = sum(t.optimizer_seconds for t in ours) / elapsed(ours)[-1]
            when = f"{reached[0]:.1f} s" if len(reached) else "never"
            print(
                f"    start {start}: reached after {when}; optimizer's share {share:.0%}",
                flush=True,
            )


def plates(precision):
    print("median best value in the time of a composite search with no distilled start")
    for plate in OTHER_PLATES:
        values = []
        for seed in range(SEEDS):
            ours = trials_of("composite", plate, seed, start="none", precision=precision)
            spent = elapsed(ours)[-1:]
            values.append([spent[0], best_so_far(ours)[-1]])
            for rival in "gp", "cma-es":
                theirs = trials_of(
                    rival, plate, seed, spent[0], optimizer=rival, budget=999, precision=precision
                )
                values[-1].append(best_by_time(theirs, spent)[0])
        seconds, *medians = np.median(values, axis=0).round(1).tolist()
        print(f"  {plate:20} {seconds} s: composite, gp, cma-es {medians}", flush=True)


if __name__ == "__main__":
    parts = {"stand-in": stand_in, "model": model, "time": wall_time, "plates": plates}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--precision", choices=["fp32", "fp16", "bf16"])
    arguments = parser.parse_args()
    parts[arguments.part](arguments.precision)
