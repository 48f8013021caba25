"""Lets a value show itself in a notebook, although drawing it is the job of a higher layer."""

from collections.abc import Callable
from typing import Any, ClassVar


class Pictured:
    _draw: ClassVar[Callable[[Any], bytes]]
    """Set once, by the package itself."""

    def _repr_png_(self) -> bytes:
        return Pictured._draw(self)
