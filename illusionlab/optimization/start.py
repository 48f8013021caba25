"""Finds the distilled observer that a search starts from."""

from pathlib import Path

from illusionlab.errors import IllusionError
from illusionlab.observers.distilled import INSTANT, Distilled
from illusionlab.observers.protocol import differences
from illusionlab.stimuli.plate import Plate


def find_distilled(
    start: str, plate: Plate, identity: dict[str, object] | None
) -> Distilled | None:
    """`start` is `none`, `auto` or a file. Only a file that was asked for must fit."""
    if start == "none":
        return None
    distilled = Distilled.load(INSTANT if start == "auto" else Path(start))
    difference = differences(distilled.about["identity"], identity) if identity else ""
    if not distilled.fits(plate):
        difference = f"the geometry of {distilled.about['plate']}, not for this one"
    if difference and start != "auto":
        raise IllusionError(f"{start} was made for {difference}")
    return None if difference else distilled
