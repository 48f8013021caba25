import csv
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

import illusionlab
from illusionlab import IllusionError
from illusionlab.cluster import connect
from illusionlab.comparison import statistics

PLATE = "simultaneous-contrast"
QUICK = {"observer": "surround", "seeds": 2, "budget": 10}


def table(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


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


def test_it_says_when_the_seeds_are_too_few():
    assert "Use 5 or more" in illusionlab.compare(PLATE, "cma-es,composite", **QUICK).notes[0]


def test_holm():
    assert statistics.holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_the_order_of_the_optimizers_does_not_matter():
    first, second = (
        illusionlab.compare(PLATE, names, **QUICK)
        for names in ("cma-es,composite", "composite,cma-es")
    )
    assert (first.runs, first.tests) == (second.runs, second.tests)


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
    with pytest.raises(IllusionError, match="seeds was 2, now 3"):
        illusionlab.compare(resume="out", seeds=3)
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
