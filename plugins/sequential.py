"""Keeps Nevergrad's sequential methods, such as Cobyla and Powell, from hanging a search.

Each runs on a thread that waits for the value of its last point. Asked for another point first, it
never answers, and left waiting, it keeps Python from exiting. Many optimizers pick or wrap one.
"""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Thread
from typing import Any

from illusionlab.kit import IllusionError

_CANNOT = "does not support parallelization"
"""Nevergrad's words, in a plain ValueError, when a sequential method is set up for a batch."""


@contextmanager
def refused(name: str) -> Iterator[None]:
    """Says what to do when the optimizer `name`, or a part of it, cannot fill a batch."""
    from nevergrad.optimization.recaster import RecastOptimizer, TooManyAskError

    # One that refuses a batch is left half made, and its finalizer would print a traceback.
    RecastOptimizer._messaging_thread = None
    try:
        yield
    except (TooManyAskError, ValueError) as error:
        if isinstance(error, ValueError) and _CANNOT not in str(error):
            raise
        raise IllusionError(
            f"Nevergrad's {name} needs a batch of 1, since it tries one palette at a time"
        ) from error


def ask(optimizer: Any, count: int) -> list[Any]:
    """`count` candidates. Raises Nevergrad's TooManyAskError where it would wait forever."""
    answer: Future[list[Any]] = Future()

    def work() -> None:
        try:
            answer.set_result([_ask_one(optimizer, count > 1) for _ in range(count)])
        except BaseException as error:  # Raised again below, on the caller's thread.
            answer.set_exception(error)

    # A thread that a daemon starts is a daemon too, and Python does not wait for those at exit.
    Thread(target=work, daemon=True).start()
    return answer.result()


def _ask_one(optimizer: Any, in_batch: bool) -> Any:
    if not in_batch:
        return optimizer.ask()
    # Looked for each time, since some optimizers make their parts as they go.
    parts = _sequential_parts(optimizer)
    for part in parts:
        part.register_callback("ask", _refuse_if_waiting)
    try:
        return optimizer.ask()
    finally:
        for part in parts:
            part.remove_all_callbacks()


def _refuse_if_waiting(part: Any) -> None:
    from nevergrad.optimization.recaster import TooManyAskError

    if part.num_ask > part.num_tell:
        raise TooManyAskError(f"{part.name} still waits for the value of its last point")


def _sequential_parts(optimizer: Any) -> list[Any]:
    """Wrappers share no way to list their parts, but all hold them as attributes or in lists."""
    from nevergrad.optimization.base import Optimizer
    from nevergrad.optimization.recaster import SequentialRecastOptimizer

    if isinstance(optimizer, SequentialRecastOptimizer):
        return [optimizer]
    held = [value if isinstance(value, list) else [value] for value in vars(optimizer).values()]
    parts = [part for items in held if items and isinstance(items[0], Optimizer) for part in items]
    return [found for part in parts for found in _sequential_parts(part)]
