"""Adobe's binary palettes: Swatch Exchange (.ase) and Photoshop's swatches (.aco)."""

import colorsys
import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from illusionlab.color import Reading, read_color
from illusionlab.errors import IllusionError
from illusionlab.inputs.swatches.found import Found, Remark

_ASE_COLOR = 1
_ACO_RGB, _ACO_HSB, _ACO_LAB = 0, 1, 7


def read_ase(data: bytes, found: Found) -> None:
    file = io.BytesIO(data)
    with _whole(found):
        (count,) = _take(file, ">8xI")
    for number in range(1, count + 1):
        with _whole(found):
            kind, length = _take(file, ">HI")
            block = io.BytesIO(*_take(file, f"{length}s"))
            if kind != _ASE_COLOR:
                continue
            name, entry = _name(block, ">H"), _ase_color(block)
        found.add(name or f"swatch {number}", entry)


def _ase_color(block: io.BytesIO) -> Reading | Remark:
    match block.read(4).strip().upper():
        case b"RGB":
            return _rgb(*_take(block, ">3f"))
        case b"GRAY":
            return _rgb(*_take(block, ">f") * 3)
        case b"LAB":
            lightness, a, b = _take(block, ">3f")
            return _lab(lightness * 100, a, b)
    return Remark.INK


def read_aco(data: bytes, found: Found) -> None:
    file = io.BytesIO(data)
    entries: list[tuple[str, Reading | Remark]] = []
    with _whole(found):
        # Version 2 may follow version 1, and repeats its colors with their names.
        for _ in range(2):
            version, count = _take(file, ">HH")
            entries = []
            for number in range(1, count + 1):
                entry = _aco_color(file)
                name = _name(file, ">I") if version == 2 else ""
                entries.append((name or f"swatch {number}", entry))
            if version == 2 or file.tell() == len(data):
                break
    for name, entry in entries:
        found.add(name, entry)


def _aco_color(file: io.BytesIO) -> Reading | Remark:
    space, values = _take(file, ">H6s2x")
    if space == _ACO_LAB:
        return _lab(*(value / 100 for value in struct.unpack(">3h", values)))
    shares = [value / 65535 for value in struct.unpack(">3H", values)]
    if space == _ACO_HSB:
        return _rgb(*colorsys.hsv_to_rgb(*shares))
    return _rgb(*shares) if space == _ACO_RGB else Remark.INK


def _rgb(*shares: float) -> Reading:
    # Single precision holds 0.7 as 0.69999999, which would round the other way.
    return read_color("rgb({:.4%} {:.4%} {:.4%})".format(*shares))


def _lab(*lab: float) -> Reading:
    """Adobe's Lab is under D50, as CSS's is."""
    return read_color("lab({:f} {:f} {:f})".format(*lab))


def _name(file: io.BytesIO, length_layout: str) -> str:
    (length,) = _take(file, length_layout)
    name: bytes = _take(file, f"{2 * length}s")[0]
    return name.decode("utf-16-be", "replace").rstrip("\0")


def _take(file: io.BytesIO, layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


@contextmanager
def _whole(found: Found) -> Iterator[None]:
    try:
        yield
    except (struct.error, IllusionError):
        raise found.error("is an Adobe palette that is cut short or damaged") from None
