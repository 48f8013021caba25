import os

from illusionlab.experiments.cluster import connect


def test_workers_leave_the_callers_environment_as_it_was(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    before = dict(os.environ)
    with connect(1, None) as client:
        assert dict(os.environ) == before
        client.restart()
        assert client.submit(os.getenv, "OMP_NUM_THREADS").result() == "1"
    assert dict(os.environ) == before
