"""Lists of colors: GIMP palettes, Adobe Swatch Exchange files, and CSS colors as text."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from illusionlab.color import from_lab, is_color, parse_color, to_bytes, to_hex
from illusionlab.errors import IllusionError
from illusionlab.files import MEGABYTE, read_bytes, read_text

MAX_BYTES = 4 * MEGABYTE
MAX_COLORS = 20_000
_ASE_COLOR = 1
_WRITTEN_OUT = re.compile(
    r"#[0-9a-f]{3,8}\b|\b(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color)\([^()]*\)", re.I
)


def read_swatches(path: Path) -> tuple[str, ...]:
    if (data := read_bytes(path, MAX_BYTES)).startswith(b"ASEF"):
        colors = _ase(data, path)
    else:
        colors = _text(read_text(path, MAX_BYTES), path)
    found: dict[str, None] = {}
    for color in colors:
        found[color] = None
        if len(found) > MAX_COLORS:
            raise IllusionError(f"{path} is past the limit of {MAX_COLORS:,} colors")
    if not found:
        raise IllusionError(f"{path} holds no colors")
    return tuple(found)


def _text(text: str, path: Path) -> Iterator[str]:
    gimp = text.lstrip().lower().startswith("gimp palette")
    if not gimp:
        text = re.sub(r"/\*.*?(\*/|\Z)", lambda m: "\n" * m[0].count("\n"), text, flags=re.S)
    started = False
    for number, line in enumerate(text.splitlines(), start=1):
        try:
            colors = _gimp_line(line.strip()) if gimp else _css_line(line.strip(), started)
        except IllusionError as error:
            raise IllusionError(f"{path}:{number}: {error}") from None
        started = started or bool(colors)
        yield from colors


def _gimp_line(line: str) -> list[str]:
    if not line or re.match(r"#|gimp palette|[a-z]+\s*:", line, re.I):
        return []
    if not (channels := re.match(r"(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})(\s|$)", line)):
        raise IllusionError(f"expected red, green and blue from 0 to 255, not {line[:40]!r}")
    return [parse_color([int(channel) for channel in channels.groups()[:3]])]


def _css_line(line: str, started: bool) -> list[str]:
    """A line with a color written out may also hold its name, as in `tan #d2b48c`."""
    if re.match(r"#(\s|$)|//|;", line):
        return []
    if written := _WRITTEN_OUT.findall(line):
        return [parse_color(color) for color in written]
    cells = [cell.strip(" '\"") for cell in re.split(r"[,;\t]", line.rpartition(": ")[2])]
    cells = [cell for cell in cells if cell and not re.search("[{}]", cell)]
    if bare := [cell for cell in cells if re.fullmatch("[0-9a-fA-F]{6}", cell)]:
        return [parse_color(cell) for cell in bare]
    # Lines of other words before the first color are a title or a header. Later they are slips.
    if not started and not any(is_color(cell) or cell.isdecimal() for cell in cells):
        return []
    return [parse_color(cell) for cell in cells]


def _ase(data: bytes, path: Path) -> Iterator[str]:
    try:
        offset = 12
        for _ in range(struct.unpack_from(">I", data, 8)[0]):
            kind, length = struct.unpack_from(">HI", data, offset)
            block, offset = data[offset + 6 : offset + 6 + length], offset + 6 + length
            if kind == _ASE_COLOR:
                end = 2 + 2 * struct.unpack_from(">H", block)[0]
                name = block[2:end].decode("utf-16-be", "replace").rstrip("\0")
                yield _ase_color(block[end : end + 4].strip().upper(), block[end + 4 :], name)
    except struct.error:
        raise IllusionError(f"{path} is cut short or damaged") from None
    except IllusionError as error:
        raise IllusionError(f"{path}: {error}") from None


def _ase_color(model: bytes, values: bytes, name: str) -> str:
    if model == b"RGB":
        rgb = np.array(struct.unpack_from(">3f", values))
    elif model == b"GRAY":
        rgb = np.array(struct.unpack_from(">f", values) * 3)
    elif model == b"LAB":
        from coloraide import Color

        # Adobe's Lab is under D50, with lightness from 0 to 1.
        lightness, a, b = struct.unpack_from(">3f", values)
        rgb = from_lab(np.array(Color("lab", [lightness * 100, a, b]).convert("lab-d65").coords()))
    else:
        raise IllusionError(
            f"swatch {name!r} is {model.decode('ascii', 'replace')}, which has no screen color; "
            "convert the swatches to RGB and save them again"
        )
    if not np.isfinite(rgb).all():
        raise struct.error
    return to_hex(to_bytes(rgb))
