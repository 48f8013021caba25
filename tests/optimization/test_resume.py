import errno
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from illusionlab.plugins.optimizers import Random

import illusionlab
from illusionlab import IllusionError
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.observers.distilled import Distilled

PLATE = "simultaneous-contrast"


def files(folder):
    return [Path(folder, name).read_bytes() for name in ("trials.jsonl", "best.png")]


def stop_after(count):
    def progress(trials, planned):
        if len(trials) == count:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize("optimizer", ["composite", "gp", "cma-es", "random"])
def test_ctrl_c_keeps_the_best_and_a_resume_ends_as_an_unbroken_run(watched, optimizer):
    settings = {"observer": "watched", "optimizer": optimizer, "budget": 13, "rough": 4}
    whole = illusionlab.search(PLATE, out="whole", **settings)
    watched.LOG.clear()
    with pytest.raises(illusionlab.Interrupted) as stop:
        illusionlab.search(PLATE, out="broken", progress=stop_after(11), **settings)
    assert illusionlab.load("broken") == stop.value.result
    assert stop.value.result.trials == whole.trials[:11]
    assert illusionlab.search(resume="broken") == whole
    assert files("broken") == files("whole")
    assert len(watched.LOG) == len(set(watched.LOG))


@pytest.mark.parametrize("optimizer", ["composite", "cma-es"])
def test_a_raised_budget_ends_as_a_run_that_had_it_from_the_start(cli, optimizer):
    options = PLATE, "--observer", "surround", "--optimizer", optimizer, "--fix", "patch=tan"
    cli("search", *options, "--budget", 21, "--out", "whole")
    cli("search", *options, "--budget", 10, "--out", "raised")
    cli("search", *options, "--budget", 21, "--resume", "raised")
    assert files("raised") == files("whole")


def test_a_full_disk_loses_nothing(monkeypatch):
    whole, syncs = illusionlab.search(PLATE, observer="surround", budget=9), iter(range(5))

    def fill_up(descriptor):
        if next(syncs, None) is None:
            os.ftruncate(descriptor, os.fstat(descriptor).st_size - 40)
            raise OSError(errno.ENOSPC, "No space left on device")

    with (
        monkeypatch.context() as patch,
        pytest.raises(IllusionError, match=r"No space left.*--resume"),
    ):
        patch.setattr(os, "fsync", fill_up)
        illusionlab.search(PLATE, observer="surround", budget=9, out="run")
    assert illusionlab.search(resume="run") == illusionlab.load("run") == whole


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_process_holds_its_folder_until_it_is_killed(cli, sent, code):
    options = [
        "search",
        PLATE,
        "--observer",
        "surround",
        "--optimizer",
        "random",
        "--budget",
        "1500",
    ]
    process = subprocess.Popen(
        [sys.executable, "-m", "illusionlab", *options, "--out", "run"],
        stderr=subprocess.DEVNULL,
        # A shell's background jobs inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while (
            not Path("run/trials.jsonl").exists() or Path("run/trials.jsonl").stat().st_size < 9000
        ):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(signal.SIGSTOP)
        assert "another process is writing" in cli("search", "--resume", "run", code=2).stderr
        process.send_signal(sent)
        process.send_signal(signal.SIGCONT)
        assert process.wait(60) == code
    finally:
        process.kill()
    assert Path("run/result.json").exists() == (sent == signal.SIGINT)
    cli("search", "--resume", "run")
    cli(*options, "--out", "whole")
    assert files("run") == files("whole")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["--seed", 1], "seed was 0, now 1"),
        (["--gain", 0.5], "gain was None, now 0.5"),
        (["--fix", "left=red"], "fix was None"),
        (["--budget", 2], "lower budget"),
        (["checker-shadow"], "plate checker-shadow is not the run's"),
        (["--out", "other"], "its own folder"),
    ],
)
def test_changed_settings_are_refused_by_name(cli, change, message):
    cli("search", PLATE, "--observer", "surround", "--budget", 4, "--out", "run")
    assert message in cli("search", "--resume", "run", *change, code=2).stderr


def test_a_run_outlives_its_plate_file_but_notices_an_edit(cli):
    path = illusionlab.new("mine")
    cli("search", path, "--observer", "surround", "--budget", 4, "--out", "run")
    path.write_text(path.read_text().replace("[48, 16, 5]", "[48, 16, 7]"))
    assert "mine.yaml is not the run's" in cli("search", "--resume", "run", code=2).stderr
    path.unlink()
    assert len(illusionlab.search(resume="run", budget=6).trials) == 6


def test_an_earlier_run_is_never_overwritten(cli):
    cli("search", PLATE, "--observer", "surround", "--budget", 4, "--out", "run")
    before = files("run")
    assert "not an empty folder" in cli("search", PLATE, "--out", "run", code=2).stderr
    assert files("run") == before
    for _ in range(2):
        cli("search", PLATE, "--observer", "surround", "--budget", 1)
    assert len(list(Path("runs").iterdir())) == 2


def test_damage_before_the_last_line_is_refused(cli):
    cli("search", PLATE, "--observer", "surround", "--budget", 4, "--out", "run")
    Path("run/trials.jsonl").write_text("x" + Path("run/trials.jsonl").read_text())
    assert "trials.jsonl:1: this line is damaged" in cli("search", "--resume", "run", code=2).stderr


def test_a_budget_that_the_optimizer_cannot_meet_can_be_taken_back(cli):
    options = "--observer", "surround", "--optimizer", "nevergrad:ScrHammersleySearch"
    cli("search", PLATE, *options, "--budget", 4, "--out", "run")
    assert "Over the budget" in cli("search", "--resume", "run", "--budget", 9, code=2).stderr
    assert len(illusionlab.search(resume="run", budget=4).trials) == 4


def test_a_resume_says_if_its_optimizer_has_changed(monkeypatch):
    illusionlab.search(PLATE, observer="surround", optimizer="random", budget=2, out="run")
    monkeypatch.setattr(Random, "ask", lambda self, count: np.full((count, 9), 0.5))
    assert "optimizer has changed" in illusionlab.search(resume="run", budget=3).notes[-1]


def test_a_distilled_file_brings_its_settings_and_is_found_from_another_folder(
    monkeypatch, tmp_path
):
    shipped = Distilled.load(DEFAULTS.stand_ins[-1])
    identity = replace(shipped.identity, model=replace(shipped.identity.model, steps=50))
    replace(shipped, identity=identity).save(Path("fine.npz"))
    with pytest.raises(IllusionError, match="steps 50, not 15"):
        illusionlab.search(PLATE, observer="fine.npz", steps=15)
    illusionlab.search(PLATE, observer="fine.npz", budget=2, out="run")
    assert str(tmp_path) not in Path("run/index.html").read_text()
    monkeypatch.chdir("run")
    assert [trial.steps for trial in illusionlab.search(resume=".", budget=3).trials] == [50] * 3


def test_an_edit_is_noticed_from_any_folder(cli, write, monkeypatch):
    path = illusionlab.new("work/mine")
    write("work/papers.txt", "navy\nteal")
    cli(
        "search",
        path,
        "--from",
        "left=work/papers.txt",
        "--observer",
        "none",
        "--budget",
        1,
        "--out",
        "work/run",
    )
    monkeypatch.chdir("work")
    cli("search", "--resume", "run", "--budget", 2)
    Path("mine.yaml").write_text(Path("mine.yaml").read_text().replace("48, 16, 5", "48, 16, 7"))
    assert "is not the run's" in cli("search", "--resume", "run", code=2).stderr
