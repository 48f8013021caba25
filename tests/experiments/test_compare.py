import csv
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

import illusionlab
from illusionlab import IllusionError
from illusionlab.experiments.cluster import connect
from illusionlab.experiments.comparison import statistics
from illusionlab.experiments.comparison.chart import curves
from illusionlab.experiments.comparison.outcome import Comparison

PLATE = "simultaneous-contrast"
QUICK = {"observer": "surround", "seeds": 2, "budget": 10}


def table(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def charts_of(folder):
    runs = illusionlab.compare(resume=folder).counted[PLATE]
    return [figure.axes[0] for figure in curves(PLATE, runs)]


def test_a_comparison_ranks_tests_and_writes_its_files(cli):
    options = "--optimizers cma-es,composite --seeds 6 --budget 10 --observer surround --out out"
    printed = cli("compare", PLATE, "koffka-ring", *options.split())
    summary = [row for row in table("out/summary.csv") if row["plate"] == PLATE]
    assert (summary[0]["optimizer"], summary[0]["rank"]) == ("composite", "1")
    assert set(summary[0]["beats"].split()) == {"cma-es", "random"}
    trials = table("out/trials.csv")
    assert len(trials) == 2 * 3 * 6 * 10
    ours = [t for t in trials if (t["plate"], t["optimizer"]) == (PLATE, "composite")]
    bests = np.array([float(t["value"]) for t in ours]).reshape(6, 10).max(axis=1)
    assert float(summary[0]["median"]) == pytest.approx(np.median(bests))
    assert all(float(row["p_holm"]) >= float(row["p"]) for row in table("out/tests.csv"))
    assert Path("out/curves.png").stat().st_size > 10_000
    assert Path("out/index.html").read_text().count('class="card"') == 6
    assert "random" in printed.stdout
    shares = {row["optimizer"]: float(row["share"]) for row in table("out/overall.csv")}
    assert max(shares, key=shares.get) == "composite"
    assert "targets reached" in printed.stdout


def test_it_says_when_the_seeds_are_too_few():
    assert "Use 5 or more" in illusionlab.compare(PLATE, "cma-es,composite", **QUICK).notes[0]


@pytest.fixture(scope="module")
def ending_at():
    """Makes a comparison whose runs end at the given values, by optimizer. None is a failure."""
    real = illusionlab.compare(PLATE, "random", observer="surround", seeds=1, budget=1)
    ((trial,),) = real.runs[PLATE]["random"]

    def run(value):
        if value is None:
            return [replace(trial, score=None, error="it broke")]
        return [replace(trial, score=replace(trial.score, value=value))]

    return lambda **ends: Comparison.of({PLATE: {n: [*map(run, v)] for n, v in ends.items()}})


def places(comparison):
    return [(s.rank, s.optimizer, s.beats) for s in comparison.standings]


@pytest.mark.parametrize(("winner", "loser"), ["az", "za"])
def test_with_tied_medians_the_test_decides_who_is_ahead(ending_at, winner, loser):
    comparison = ending_at(**{loser: [1] * 7 + [5] * 8, winner: [5] * 8 + [9] * 7})
    assert [s.median for s in comparison.standings] == [5, 5]
    assert places(comparison) == [(1, winner, (loser,)), (2, loser, ())]
    (test,) = comparison.tests
    assert (test.first, test.first_wins) == (winner, pytest.approx(1 - 32 / 225))
    assert comparison.notes == ()


def test_a_higher_median_does_not_outrank_one_that_beats_it(ending_at):
    comparison = ending_at(a=[0] * 20 + [6] * 21, z=[5] * 21 + [9] * 20)
    assert [s.median for s in comparison.standings] == [5, 6]
    assert places(comparison) == [(1, "z", ("a",)), (2, "a", ())]


def test_equals_share_a_rank_and_a_slight_lead_is_not_called_significant(ending_at):
    equal = ending_at(a=[3] * 6, b=[1] * 6, z=[3] * 6)
    assert places(equal) == [(1, "a", ("b",)), (1, "z", ("b",)), (3, "b", ())]
    assert equal.notes == (f"On {PLATE}, neither a nor z is ahead.",)
    slight = ending_at(a=[1, 3, 3, 3, 3, 3], z=[3] * 6)
    assert places(slight) == [(1, "z", ()), (2, "a", ())]
    assert "too few to tell z from a" in slight.notes[0]


@pytest.mark.parametrize("seeds", [6, 7, 8, 10, 13, 20, 50])
@pytest.mark.parametrize(
    ("kind", "median"), [("normal", 0), ("uniform", 0.5), ("exponential", np.log(2))]
)
def test_intervals_cover_the_true_median_95_times_in_100(seeds, kind, median):
    values = getattr(np.random.default_rng(0), kind)(size=(seeds, 20_000))
    low, high = statistics.interval(values)
    assert ((low <= median) & (median <= high)).mean() == pytest.approx(0.95, abs=0.01)


@pytest.mark.parametrize(("seeds", "given"), [(1, False), (2, False), (5, False), (6, True)])
def test_intervals_are_given_only_where_the_seeds_allow(cli, seeds, given):
    options = f"--optimizers random --seeds {seeds} --budget 3 --observer surround --out out"
    printed = cli("compare", PLATE, *options.split())
    (row,) = table("out/summary.csv")
    by_count, by_time = charts_of("out")
    shown = {
        "table": "95%" in printed.stdout,
        "page": "95% interval" in Path("out/index.html").read_text(),
        "file": bool(row["low"] or row["high"]),
        "band": bool(by_count.collections or by_time.collections),
        "no note": "need 6 seeds" not in printed.stderr,
    }
    assert shown == dict.fromkeys(shown, given)


def test_failed_runs_count_as_the_worst_and_bound_nothing(ending_at):
    comparison = ending_at(a=[None] * 6, z=[None, 2, 3, 4, 5, 6])
    assert [(s.optimizer, s.median, s.low, s.high) for s in comparison.standings] == [
        ("z", 3.5, None, None),
        ("a", None, None, None),
    ]
    assert (
        f"On {PLATE}, every trial failed in 1 of z's 6 runs; trials.csv has the errors."
        in comparison.notes
    )


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize("seeds", [1, 2, 6])
@pytest.mark.parametrize(
    ("options", "trials"),
    [
        ("--budget 1", 1),
        ("--budget 9 --fix patch=gray --fix left=navy --from right=one.txt", 1),
        ("--budget 9 --fix patch=gray --fix left=navy --from right=two.txt", 2),
    ],
)
def test_the_shortest_runs_are_charted(cli, write, seeds, options, trials):
    write("one.txt", "#ffcc00\n")
    write("two.txt", "#ffcc00\n#00cc88\n")
    shared = f"--optimizers random --seeds {seeds} --observer surround --out out"
    cli("compare", PLATE, *shared.split(), *options.split())
    assert len(table("out/trials.csv")) == seeds * trials
    assert Path("out/tests.csv").read_text().startswith("plate,first,second,p,p_holm,")
    median = float(table("out/summary.csv")[0]["median"])
    for axes in charts_of("out"):
        assert axes.lines[0].get_ydata()[-1] == median


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize("seeds", [1, 6])
def test_a_comparison_in_which_every_trial_failed_says_so(cli, watched, seeds):
    watched.FAULTS.update(dict.fromkeys(range(1000), lambda: 1 / 0))
    options = f"--optimizers composite --seeds {seeds} --budget 2 --observer watched --out out"
    printed = cli("compare", PLATE, *options.split())
    assert f"every trial failed in {seeds} of random's {seeds} runs" in printed.stderr
    assert not {"-inf", "nan", "95%"} & set(printed.stdout.split())
    summary = table("out/summary.csv")
    assert [(row["median"], row["low"], row["beats"]) for row in summary] == [("", "", "")] * 2


def test_cma_es_can_search_one_dimension():
    one = {"fix": {"patch": "gray", "left": "navy"}, "choose": {"right": ["gold", "teal"]}}
    assert illusionlab.compare(PLATE, "cma-es", **one, **QUICK).failures == ()


def test_holm():
    assert statistics.holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_the_order_of_the_optimizers_does_not_matter():
    first, second = (
        illusionlab.compare(PLATE, names, **QUICK)
        for names in ("cma-es,composite", "composite,cma-es")
    )
    assert (first.runs, first.tests) == (second.runs, second.tests)


def test_the_baselines_batch_changes_none_of_its_trials():
    whole, single = (
        illusionlab.compare(PLATE, "random", batch=batch, **QUICK).runs[PLATE]["random"][1]
        for batch in (None, 1)
    )
    assert {trial.generation for trial in whole} == {0}
    assert [trial.colors for trial in whole] == [trial.colors for trial in single]


@pytest.mark.parametrize("batch", [None, 8])
def test_the_default_budget_is_the_same_for_all(batch):
    runs = illusionlab.compare(PLATE, "cma-es", observer="surround", seeds=1, batch=batch).runs
    assert len(runs[PLATE]["random"][0]) == len(runs[PLATE]["cma-es"][0])


def test_all_get_equal_model_work(watched):
    illusionlab.compare(PLATE, "composite,cma-es", observer="watched", seeds=1, budget=10)
    assert [steps for _, steps in watched.LOG] == [15] * 60


def test_a_comparison_resumes_without_repeats_and_can_raise_its_budget(watched):
    settings = {
        "observer": "watched",
        "seeds": 2,
        "optimizer_options": {"cma-es": {"population": 4}},
    }

    def stop(done, total):
        if done == 15:
            raise KeyboardInterrupt

    whole = illusionlab.compare(PLATE, "cma-es,composite", budget=12, **settings)
    work = len(watched.LOG)
    with pytest.raises(KeyboardInterrupt):
        illusionlab.compare(
            PLATE, "cma-es,composite", budget=9, out="out", progress=stop, **settings
        )
    with pytest.raises(IllusionError, match="fewer seeds than the 2"):
        illusionlab.compare(resume="out", seeds=1)
    assert illusionlab.compare(resume="out", budget=12).runs == whole.runs
    assert len(watched.LOG) == 2 * work


def test_a_mistake_shows_before_any_work(cli):
    options = "--optimizers", "cma-es,nevergrad:TwoPointDE", "--observer", "none", "--out", "out"
    assert "did you mean 'TwoPointsDE'" in cli("compare", PLATE, *options, code=2).stderr
    assert not Path("out").exists()


def test_local_workers_listen_on_loopback_only():
    with connect(1, None):
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        hosts = {c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN"}
    assert hosts == {"127.0.0.1"}


def test_results_on_local_workers_equal_a_serial_run():
    settings = QUICK | {"budget": 12}
    on_workers = illusionlab.compare(PLATE, "gp,composite", workers=2, **settings)
    assert on_workers.runs == illusionlab.compare(PLATE, "gp,composite", **settings).runs


def test_a_worker_killed_midway_changes_nothing():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, settings = f"tcp://127.0.0.1:{port}", QUICK | {"seeds": 4, "budget": 16}
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    commands = [["scheduler", "--port", str(port)]] + [
        ["worker", address, "--no-nanny", "--nthreads", "1"]
    ] * 2
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *command, *local], stderr=subprocess.DEVNULL
        )
        for command in commands
    ]
    try:
        from distributed import Client

        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        outcome = illusionlab.compare(
            PLATE,
            "cma-es,composite",
            scheduler=address,
            out="out",
            progress=lambda done, total: done == 40 and processes[1].kill(),
            **settings,
        )
        assert processes[1].wait(5) == -9
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert outcome.runs == illusionlab.compare(PLATE, "cma-es,composite", **settings).runs
    assert len(table("out/trials.csv")) == 3 * 4 * 16


def test_a_match_is_found_although_the_highest_value_is_past_the_tolerance():
    loose = {"tolerance": 15, "objective_options": {"penalty": 0}, "seeds": 1, "budget": 200}
    comparison = illusionlab.compare("two-look-like-one", "random", out="out", **QUICK | loose)
    assert comparison.standings[0].best.drift > 15
    assert not comparison.not_found
    (row,) = csv.DictReader(Path("out/summary.csv").read_text().splitlines())
    colors = dict(pair.split("=") for pair in row["best"].split())
    assert illusionlab.score("two-look-like-one", colors, observer=QUICK["observer"]).drift <= 15
