import os
import signal

import pytest

from illusionlab import IllusionError
from illusionlab.experiments.cluster import PATIENCE, connect, on_each
from illusionlab.observers.settings import GPU_VARIABLE


def test_workers_leave_the_callers_environment_as_it_was(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    before = dict(os.environ)
    with connect(1, None) as client:
        assert dict(os.environ) == before
        client.restart()
        assert client.submit(os.getenv, "OMP_NUM_THREADS").result() == "1"
    assert dict(os.environ) == before


def test_each_local_worker_is_given_its_own_gpu_even_after_a_restart():
    with connect(2, None) as client:
        client.restart()
        assert sorted(client.run(os.getenv, GPU_VARIABLE).values()) == ["0", "1"]


def test_with_no_worker_left_the_wait_ends(monkeypatch):
    monkeypatch.setitem(PATIENCE, "distributed.scheduler.no-workers-timeout", "1ms")
    with connect(1, None) as client:
        client.cluster.scale(0)
        client.cluster.sync(client.cluster._correct_state)
        with pytest.raises(IllusionError, match="no worker is left"):
            on_each(client, abs, [-1])


def test_ctrl_c_is_left_to_the_caller():
    with connect(1, None) as client:
        (worker,) = on_each(client, lambda _: os.getpid(), [0])
        os.kill(worker, signal.SIGINT)
        assert on_each(client, lambda _: os.getpid(), [0]) == [worker]
