"""Swatch files: palettes, stylesheets, design tokens, tables and lists of colors."""

import logging
from pathlib import Path

from illusionlab.files import read_bytes
from illusionlab.inputs.swatches.formats import MAX_BYTES, read_into
from illusionlab.inputs.swatches.found import Found, Swatch
from illusionlab.inputs.swatches.rewriting import SwatchFile
from illusionlab.stimuli.slots import Choice

__all__ = ["Swatch", "SwatchFile", "read_named_swatches", "read_swatch_file", "read_swatches"]

_log = logging.getLogger(__name__)


def read_named_swatches(path: Path) -> tuple[Swatch, ...]:
    """Each opaque color under each of its names, in the file's order."""
    return _read(read_bytes(path, MAX_BYTES), Found(path)).swatches


def read_swatch_file(path: Path) -> SwatchFile:
    """Each opaque color with its place in the file, so that others can be put there."""
    data = read_bytes(path, MAX_BYTES)
    return SwatchFile(path, data, _read(data, Found(path, rewriting=True)).literals)


def _read(data: bytes, found: Found) -> Found:
    read_into(data, found)
    remarks = found.remarks()
    if not found.swatches:
        raise found.error("; ".join(["holds no colors that can be used", *remarks]))
    if remarks:
        _log.warning("%s: %s", found.path, "; ".join(remarks))
    return found


def read_swatches(path: Path) -> tuple[str, ...]:
    """The distinct colors, as `#rrggbb`."""
    return tuple(dict.fromkeys(swatch.color for swatch in read_named_swatches(path)))


def read_choice(path: Path) -> Choice:
    """As a slot. Of several names for one color, it keeps the first."""
    swatches = read_named_swatches(path)
    names = {swatch.color: swatch.name for swatch in reversed(swatches) if swatch.name}
    return Choice(tuple(swatch.color for swatch in swatches), names or None)
