"""Adobe's binary palettes: Swatch Exchange (.ase) and Photoshop's swatches (.aco)."""

import colorsys
import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from illusionlab.color import Reading, from_hex, read_color
from illusionlab.errors import IllusionError
from illusionlab.inputs.swatches.found import Found, Remark
from illusionlab.inputs.swatches.places import Edit, placed

_ASE_COLOR = 1
_ACO_RGB, _ACO_HSB, _ACO_LAB = 0, 1, 7
_ACO_FULL = 65535


@dataclass(frozen=True)
class _InAse:
    start: int
    """Of the block's length, which grows if a gray has to become RGB."""
    length: int
    model_at: int
    model: bytes

    def edits(self, color: str) -> Iterator[Edit]:
        shares = (from_hex(color) / 255).tolist()
        size = 8 if self.model == b"GRAY" else 16
        if self.model == b"LAB":
            lightness, a, b = _to_lab(color)
            new = struct.pack(">3f", lightness / 100, a, b)
        elif self.model == b"GRAY" and len(set(shares)) == 1:
            new = struct.pack(">f", shares[0])
        else:
            new = struct.pack(">3f", *shares)
        if grown := 4 + len(new) - size:
            yield Edit(self.start, self.start + 4, struct.pack(">I", self.length + grown))
            yield Edit(self.model_at, self.model_at + 4, b"RGB ")
        yield Edit(self.model_at + 4, self.model_at + size, new)


@dataclass(frozen=True)
class _InAco:
    start: int
    space: int

    def edits(self, color: str) -> Iterator[Edit]:
        shares = (from_hex(color) / 255).tolist()
        if self.space == _ACO_LAB:
            new = struct.pack(">H3h", _ACO_LAB, *(round(100 * value) for value in _to_lab(color)))
        else:
            values = colorsys.rgb_to_hsv(*shares) if self.space == _ACO_HSB else shares
            new = struct.pack(">4H", self.space, *(round(_ACO_FULL * value) for value in values))
        if _aco_color(io.BytesIO(new + bytes(2))) != Reading(color.lower()):
            # Hundredths of Lab miss some vivid colors by a level.
            new = struct.pack(">4H", _ACO_RGB, *(round(_ACO_FULL * share) for share in shares))
        yield Edit(self.start, self.start + len(new), new)


def read_ase(data: bytes, found: Found) -> None:
    file = io.BytesIO(data)
    with _whole(found):
        (count,) = _take(file, ">8xI")
    for number in range(1, count + 1):
        with _whole(found):
            kind, length = _take(file, ">HI")
            start = file.tell()
            block = io.BytesIO(*_take(file, f"{length}s"))
            if kind != _ASE_COLOR:
                continue
            name, model_at = _name(block, ">H"), start + block.tell()
            model = block.read(4).strip().upper()
            if isinstance(entry := _ase_color(model, block), Reading):
                entry = placed(entry, _InAse(start - 4, length, model_at, model))
        found.add(name or f"swatch {number}", entry)


def _ase_color(model: bytes, block: io.BytesIO) -> Reading | Remark:
    match model:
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
    places: dict[tuple[int, Reading], list[_InAco]] = {}
    with _whole(found):
        # Version 2 may follow version 1, and repeats its colors with their names.
        for _ in range(2):
            version, count = _take(file, ">HH")
            entries = []
            for number in range(1, count + 1):
                start, entry = file.tell(), _aco_color(file)
                if isinstance(entry, Reading):
                    space = int.from_bytes(data[start : start + 2])
                    places.setdefault((number, entry), []).append(_InAco(start, space))
                    entry = placed(entry, *places[number, entry])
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
    shares = [value / _ACO_FULL for value in struct.unpack(">3H", values)]
    if space == _ACO_HSB:
        return _rgb(*colorsys.hsv_to_rgb(*shares))
    return _rgb(*shares) if space == _ACO_RGB else Remark.INK


def _rgb(*shares: float) -> Reading:
    # Single precision holds 0.7 as 0.69999999, which would round the other way.
    return read_color("rgb({:.4%} {:.4%} {:.4%})".format(*shares))


def _lab(*lab: float) -> Reading:
    """Adobe's Lab is under D50, as CSS's is."""
    return read_color("lab({:f} {:f} {:f})".format(*lab))


def _to_lab(color: str) -> list[float]:
    from coloraide import Color

    return list(Color(color).convert("lab").coords(nans=False))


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
