"""The limits that a search puts on free colors."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bounds:
    """What steers free colors, where a slot does not say otherwise."""

    min_lightness: float = 20.0
    max_chroma: float = 60.0
    gap: float = 12.0
    """The least CIEDE2000 between a target and its inducing color."""
