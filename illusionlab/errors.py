"""The one exception for mistakes that a user can mend."""

import difflib
from collections.abc import Iterable


class IllusionError(ValueError):
    """A mistake in the input or the setup. The command line prints it and exits 2."""


class ObserverFailure(IllusionError):
    """An exception inside an observer. In a search it fails only that trial."""


def check_range(name: str, value: float | None, least: float, most: float) -> None:
    """Raises IllusionError unless the value is None, or from `least` to `most`."""
    if value is not None and not least <= value <= most:
        raise IllusionError(f"{name} must be from {least:,.10g} to {most:,.10g}, not {value:.10g}")


def unknown(kind: str, name: str, known: Iterable[str]) -> IllusionError:
    """The error for a name that is not known, with the nearest one that is."""
    names = {known_name.lower(): known_name for known_name in sorted(known)}
    if nearest := difflib.get_close_matches(name.lower(), names, n=1):
        return IllusionError(f"unknown {kind} {name!r}; did you mean {names[nearest[0]]!r}?")
    return IllusionError(
        f"unknown {kind} {name!r}; choose from: {', '.join([*names.values()][:30]) or '(none)'}"
    )
