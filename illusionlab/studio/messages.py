"""The commands' errors and notices, on their way to the field that caused them."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from illusionlab.errors import IllusionError
from illusionlab.files import explaining_os_errors


class FieldError(IllusionError):
    """`field` is the name of a control on the page, and `line` a line of its text."""

    def __init__(self, message: object, field: str, line: int | None = None) -> None:
        super().__init__(str(message))
        self.field, self.line = field, line


@contextmanager
def at(field: str) -> Iterator[None]:
    try:
        with explaining_os_errors():
            yield
    except FieldError:
        raise
    except IllusionError as error:
        raise FieldError(error, field) from None


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.said: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread and record.getMessage() not in self.said:
            self.said.append(record.getMessage())


@contextmanager
def noting() -> Iterator[list[str]]:
    """Gathers this thread's notices, since another thread's are another tab's."""
    logger, notes = logging.getLogger("illusionlab"), _Notes()
    logger.addHandler(notes)
    try:
        yield notes.said
    finally:
        logger.removeHandler(notes)
