import os

from illusionlab.experiments.cluster import connect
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
