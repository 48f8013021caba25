"""Connects to Dask, which is an optional extra."""

import logging
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from illusionlab.errors import IllusionError
from illusionlab.observers.settings import GPU_VARIABLE

MAX_WORKERS = 256
PATIENCE = {
    # Or a worker that takes over 15 seconds to restart, as on a busy machine, is closed for good.
    "distributed.deploy.lost-worker-timeout": "1000 weeks",
    # Or, if none can restart, the tasks wait forever.
    "distributed.scheduler.no-workers-timeout": "10 minutes",
}
"""Dask's settings for local workers."""
_Result = TypeVar("_Result")


class KilledError(IllusionError):
    """One task ended every worker that tried it."""


@contextmanager
def connect(workers: int | None, scheduler: str | None) -> Iterator[Any]:
    """A Dask client for new local workers or for a running scheduler. With neither, None."""
    if workers is None and scheduler is None:
        yield None
        return
    if workers is not None and scheduler is not None:
        raise IllusionError("give workers or a scheduler, not both")
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise IllusionError(f"workers must be from 1 to {MAX_WORKERS}, not {workers}")
    try:
        import dask.config
        from distributed import Client, LocalCluster
    except ImportError:
        raise IllusionError("workers need Dask: pip install 'dask[distributed]'") from None
    with ExitStack() as stack:
        address: Any = scheduler
        if workers:
            stack.enter_context(dask.config.set(PATIENCE))
            restore = _environment_restorer()
            # Again at the end, since a worker that is restarted sets the variables once more.
            stack.callback(restore)
            # On loopback alone, since whoever reaches a scheduler can run code through it.
            address = stack.enter_context(
                LocalCluster(
                    n_workers=workers,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
                    memory_limit=None,
                    silence_logs=logging.CRITICAL,
                )
            )
            restore()
        try:
            client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise IllusionError(f"cannot reach the scheduler at {scheduler}: {error}") from None
        stack.enter_context(client)
        if workers:
            client.register_worker_callbacks(_prepare)
        yield client


def _prepare(dask_worker: Any) -> None:
    """Local workers are named 0, 1, 2 and so on. This runs again in one that is restarted."""
    os.environ[GPU_VARIABLE] = str(dask_worker.name)
    # Ctrl-C reaches the workers too. They would print tracebacks, and are closed from here anyway.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _environment_restorer() -> Callable[[], None]:
    """Dask hands its workers OMP_NUM_THREADS=1 and more by setting them in this process."""
    import dask.config

    configured = dask.config.get("distributed.nanny.pre-spawn-environ")
    names = {*configured, "PYTHONHASHSEED", "DASK_PARENT", "__DASK_PARENT_PID"}
    saved = {name: os.environ[name] for name in names if name in os.environ}

    def restore() -> None:
        for name in names - saved.keys():
            os.environ.pop(name, None)
        os.environ.update(saved)

    return restore


def result_of(future: Any) -> Any:
    from distributed import KilledWorker
    from distributed.scheduler import NoWorkerError

    try:
        return future.result()
    except KilledWorker:
        raise KilledError(
            "a task killed every worker that ran it; are they out of memory?"
        ) from None
    except NoWorkerError:
        raise IllusionError("no worker is left, and none has started again") from None


def on_each(client: Any, function: Callable[..., _Result], *lists: Iterable[Any]) -> list[_Result]:
    """As `map`, but on the client's workers if there is a client."""
    if not client:
        return [*map(function, *lists)]
    futures = [client.submit(function, *row, pure=False) for row in zip(*lists, strict=True)]
    return [*map(result_of, futures)]
