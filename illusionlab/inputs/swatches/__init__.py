"""Swatch files: palettes, stylesheets, design tokens, tables and lists of colors."""

import logging
from pathlib import Path

from illusionlab.inputs.swatches.formats import read_into
from illusionlab.inputs.swatches.found import Found, Swatch

__all__ = ["Swatch", "read_named_swatches", "read_swatches"]
from illusionlab.stimuli.slots import Choice

_log = logging.getLogger(__name__)


def read_named_swatches(path: Path) -> tuple[Swatch, ...]:
    """Each opaque color under each of its names, in the file's order."""
    found = Found(path)
    read_into(found)
    remarks = found.remarks()
    if not found.swatches:
        raise found.error("; ".join(["holds no colors that can be used", *remarks]))
    if remarks:
        _log.warning("%s: %s", path, "; ".join(remarks))
    return found.swatches


def read_swatches(path: Path) -> tuple[str, ...]:
    """The distinct colors, as `#rrggbb`."""
    return tuple(dict.fromkeys(swatch.color for swatch in read_named_swatches(path)))


def read_choice(path: Path) -> Choice:
    """As a slot. Of several names for one color, it keeps the first."""
    swatches = read_named_swatches(path)
    names = {swatch.color: swatch.name for swatch in reversed(swatches) if swatch.name}
    return Choice(tuple(swatch.color for swatch in swatches), names or None)
