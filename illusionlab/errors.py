"""The one exception for mistakes that a user can mend."""

import difflib
from collections.abc import Iterable


class IllusionError(ValueError):
    """A mistake in the input or the setup. The command line prints it and exits 2."""


def unknown(kind: str, name: str, known: Iterable[str]) -> IllusionError:
    """The error for a name that is not known, with the nearest one that is."""
    names = {known_name.lower(): known_name for known_name in sorted(known)}
    if nearest := difflib.get_close_matches(name.lower(), names, n=1):
        return IllusionError(f"unknown {kind} {name!r}; did you mean {names[nearest[0]]!r}?")
    return IllusionError(
        f"unknown {kind} {name!r}; choose from: {', '.join([*names.values()][:30]) or '(none)'}"
    )
