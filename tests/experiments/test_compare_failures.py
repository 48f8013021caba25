"""One run's exception costs a comparison that run, and no more."""

import asyncio
import csv
import os
from dataclasses import replace
from pathlib import Path

import dask
import distributed  # noqa: F401 (it sets the defaults that a test overrides)
import pytest
from illusionlab.plugins.optimizers import Random

import illusionlab
from illusionlab import IllusionError
from illusionlab.experiments.comparison.failures import FailedRun
from illusionlab.experiments.comparison.outcome import Comparison
from illusionlab.exports.messages import without_folders

PLATE = "simultaneous-contrast"
QUICK = {"observer": "surround", "seeds": 3, "budget": 5}


def failing(seed, after, fault):
    """Random search, but for one seed, which fails once it has had this many trials."""
    case = [seed, after, fault]

    class Flaky(Random):
        def __init__(self, problem):
            super().__init__(problem)
            self.left = case[1] if problem.seed == case[0] else 99
            self.count()

        def count(self):
            if not self.left:
                case[2]()
            self.left -= 1

        def tell(self, trials):
            self.count()

    return Flaky


def test_the_rest_is_reported_without_a_machine_path(cli, install, tmp_path):
    install(
        "flaky-plugin",
        f"""
        from illusionlab.plugins.optimizers import Random

        class Flaky(Random):
            def __init__(self, problem):
                super().__init__(problem)
                self.seed = problem.seed

            def tell(self, trials):
                if self.seed == 1 and trials[0].index == 2:
                    raise RuntimeError(r"<b>no</b> {tmp_path}/client files/w.bin")

        @hookimpl
        def register_optimizers(): return {{"flaky": Flaky}}
        """,
    )
    options = "--optimizers flaky --seeds 3 --budget 5 --observer surround --out out"
    assert "1 of flaky's 3 runs failed (seed 1)" in cli("compare", PLATE, *options.split()).stderr
    with Path("out/failures.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["optimizer"], row["seed"], row["trials"]) == ("flaky", "1", "3")
    assert 'File "flaky_plugin.py"' in row["traceback"]
    page = Path("out/index.html").read_text()
    assert "flaky failed at seed 1" in page
    assert "<b>no" not in page
    for text in page, *(path.read_text() for path in Path("out").glob("*.csv")):
        assert not [w for w in (tmp_path.name, "client", "site-packages") if w in text]


@pytest.mark.parametrize(
    ("seed", "after", "fault"), [(0, 0, lambda: 1 / 0), (2, 3, lambda: 1 / 0), (0, 0, exit)]
)
def test_a_resume_tries_it_again_and_repeats_nothing(watched, seed, after, fault):
    settings, mended = QUICK | {"observer": "watched"}, failing(None, 0, None)
    whole = illusionlab.compare(PLATE, [mended], **settings)
    work = len(watched.LOG)
    first = illusionlab.compare(PLATE, [failing(seed, after, fault)], out="out", **settings)
    assert [(run.seed, run.trials) for run in first.failures] == [(seed, after)]
    with pytest.raises(IllusionError, match="give it again"):
        illusionlab.compare(resume="out")
    again = illusionlab.compare(optimizers=[mended], resume="out")
    assert (again.runs, again.failures, again.notes) == (whole.runs, (), whole.notes)
    assert len(watched.LOG) == 2 * work
    assert len(Path("out/failures.csv").read_text().splitlines()) == 1


def test_a_run_that_its_observer_ended_is_taken_up_before_the_failed_trials(watched):
    settings = {"observer": "watched", "seeds": 2, "budget": 24}
    whole = illusionlab.compare(PLATE, "random", **settings)
    start = len(watched.LOG) + 5
    watched.FAULTS.update(dict.fromkeys(range(start, start + 20), lambda: 1 / 0))
    (run,) = illusionlab.compare(PLATE, "random", out="out", **settings).failures
    assert "20 trials failed in a row" in run.error
    assert illusionlab.compare(resume="out").runs == whole.runs
    assert illusionlab.compare(resume="out").runs == whole.runs


def test_on_workers_too_even_if_it_kills_them():
    rivals = {"raises": failing(1, 2, lambda: 1 / 0), "dies": failing(1, 2, lambda: os._exit(1))}
    # No worker restarts in 0 seconds, as on a busy machine none may in Dask's usual 15.
    hasty = {"scheduler.allowed-failures": 0, "deploy.lost-worker-timeout": 0}
    with dask.config.set({f"distributed.{name}": value for name, value in hasty.items()}):
        outcome = illusionlab.compare(PLATE, rivals, workers=1, **QUICK | {"seeds": 2})
    dies, raises = outcome.failures
    assert [(run.seed, run.trials) for run in outcome.failures] == [(1, 2)] * 2
    assert "killed every worker" in dies.error
    assert "ZeroDivisionError" in raises.traceback
    assert {len(seeds[0]) for seeds in outcome.runs[PLATE].values()} == {5}


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
def test_an_optimizer_that_never_starts_comes_last():
    outcome = illusionlab.compare(
        [PLATE, "snake"], {"broken": lambda problem: 1 / 0}, out="out", **QUICK
    )
    last = outcome.standings[1]
    assert (last.optimizer, last.failed, last.median, last.model_seconds) == (
        "broken",
        3,
        None,
        None,
    )
    assert outcome.overall.standings[1].final == 0


def test_a_good_start_does_not_make_up_for_a_failure():
    runs = illusionlab.compare([PLATE, "snake"], "random", **QUICK).runs
    twins = {plate: own | {"flaky": own["random"]} for plate, own in runs.items()}
    slow = [replace(trial, model_seconds=10) for trial in twins[PLATE]["flaky"][2]]
    twins[PLATE]["flaky"] = [*twins[PLATE]["flaky"][:2], slow]
    run = FailedRun(plate=PLATE, optimizer="flaky", seed=0, trials=5, error="", traceback="")
    outcome = Comparison.of(twins, [run, replace(run, seed=1)])
    random, flaky = outcome.standings[:2]
    assert (flaky.optimizer, flaky.median, flaky.failed) == ("flaky", None, 2)
    assert flaky.model_seconds == 50
    assert outcome.tests[0].first == random.optimizer == "random"
    assert outcome.overall.standings[1].final < outcome.overall.standings[0].final


def test_if_nothing_runs_that_is_an_error_and_the_folder_stays_free(watched):
    watched.FAULTS.update(dict.fromkeys(range(99), lambda: "no reading"))
    with pytest.raises(IllusionError, match=r"every run failed: .*not a Reading"):
        illusionlab.compare(PLATE, "random", out="out", **QUICK | {"observer": "watched"})
    assert illusionlab.compare(PLATE, "random", out="out", **QUICK).standings


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ('  File "/home/jo/a client\'s job/mine.py", line 3', '  File "mine.py", line 3'),
        ('  File "/opt/env/mine/__init__.py"', '  File "mine/__init__.py"'),
        (r"OSError('C:\\Program Files (x86)\\Jo\\w.bin')", "OSError('w.bin')"),
        (r"no \\server\share\w.bin or file:///srv/jo/x", "no w.bin or x"),
        ("copy /a/b to /c/d: ~/e/f: ../g/h: job/work/w.bin", "copy b to d: f: h: w.bin"),
        ("1/2 of light/dark is a / b\n    x = y/np.sum(z)",) * 2,
    ],
)
def test_paths_keep_only_their_last_name(text, shared):
    assert without_folders(text) == shared


def test_the_home_folder_does_not_name_its_user():
    assert without_folders(f"cannot write to {Path.home()}") == "cannot write to ~"


@pytest.mark.parametrize("error", [asyncio.CancelledError(), IllusionError("no caf\udce9.bin")])
def test_whatever_is_raised_the_page_is_written(error):
    def fault():
        raise error

    outcome = illusionlab.compare(PLATE, {"odd": failing(1, 2, fault)}, out="out", **QUICK)
    assert [run.seed for run in outcome.failures] == [1]
    assert "odd failed at seed 1" in Path("out/index.html").read_text()
