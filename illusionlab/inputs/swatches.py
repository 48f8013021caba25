"""Lists of colors: GIMP palettes, Adobe Swatch Exchange files, and CSS colors as text."""

import re
import struct
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from illusionlab.color import from_lab, is_color, parse_color, to_bytes, to_hex
from illusionlab.errors import IllusionError
from illusionlab.files import MEGABYTE, read_bytes, read_text
from illusionlab.inputs.tables import column_key

MAX_BYTES = 4 * MEGABYTE
MAX_COLORS = 20_000
_ASE_COLOR = 1
_WRITTEN_OUT = re.compile(r"#\w+|\b[a-z]+\([^()]*\)|\b[0-9a-f]{6}\b", re.I)
_DECLARATION = re.compile(r"[\w$@-]+\s*:\s*([^;{}]+?)\s*(?:!important\s*)?(?=[;}]|$)")
_COLUMNS = ["hex"], ["hex_code"], ["color"], ["r", "g", "b"], ["red", "green", "blue"]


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
    read: Callable[[str], list[str]] = _gimp_line
    if not text.lstrip().lower().startswith("gimp palette"):
        text = re.sub(
            r"/\*.*?(\*/|\Z)|//[^\n]*", lambda m: "\n" * m[0].count("\n"), text, flags=re.S
        )
        read = _css_line if re.search(r"[{}]|^\s*(--|[$@])[\w-]+\s*:", text, re.M) else _List().read
    for number, line in enumerate(text.splitlines(), start=1):
        try:
            yield from read(line.strip())
        except IllusionError as error:
            raise IllusionError(f"{path}:{number}: {error}") from None


def _gimp_line(line: str) -> list[str]:
    if not line or re.match(r"#|gimp palette|[a-z]+\s*:", line, re.I):
        return []
    return [_triple(line.split()[:3])]


def _triple(channels: Sequence[str]) -> str:
    if len(channels) != 3 or not all(re.fullmatch("[0-9]{1,9}", c) for c in channels):
        raise IllusionError(
            f"expected red, green and blue, 0 to 255, not {' '.join(channels)[:40]!r}"
        )
    return parse_color([int(channel) for channel in channels])


def _css_line(line: str) -> list[str]:
    """A stylesheet holds other values too, so only what is meant as a color must be one."""
    values = [value for value in _DECLARATION.findall(line) if not value.isdecimal()]
    meant = r"#\w+|(rgb|hsl|hwb|(ok)?l(ab|ch))a?\([^()]*\)"
    return [parse_color(v) for v in values if re.fullmatch(meant, v, re.I) or is_color(v)]


class _List:
    """Lines of colors, of named colors, or of a table whose header names their column."""

    def __init__(self) -> None:
        self._columns: list[int] = []
        self._started = False

    def read(self, line: str) -> list[str]:
        cells = [
            cell.strip(" '\"")
            for cell in re.findall(r'(?:^|[,;\t])((?:"[^"]*"|\([^()]*\)|[^,;\t])*)', line)
        ]
        if not any(cells) or re.match(r"#(\s(?![0-9a-fA-F]{6}\b)|$)|;\s", line):
            return []
        first, self._started = not self._started, True
        keys = [column_key(cell) for cell in cells]
        # A line of nothing but colors, such as `red, green, blue`, is no header.
        if not self._columns and not all(map(is_color, cells)):
            for names in _COLUMNS:
                if set(names) <= set(keys):
                    self._columns = [keys.index(name) for name in names]
                    return []
        if self._columns:
            chosen = [cells[column] if column < len(cells) else "" for column in self._columns]
            return [_triple(chosen) if len(chosen) == 3 else parse_color(chosen[0])]
        return self._free(line, [cell for cell in cells if cell], first)

    def _free(self, line: str, cells: list[str], first: bool) -> list[str]:
        written = _WRITTEN_OUT.findall(line)
        # In `navy, #14213d` the word is the swatch's name, and not a second color.
        named = len(cells) == 2 and len(written) == 1 and cells[1] == written[0]
        words = [cell if _WRITTEN_OUT.search(cell) else cell.replace(" ", "") for cell in cells]
        if not named and all(map(is_color, words)):
            return [parse_color(word) for word in words]
        rest = _WRITTEN_OUT.sub("", line)
        if len(written) == 1 or (written and not re.search(r"\w", rest)):
            return [parse_color(color) for color in written]
        if written:
            raise IllusionError(
                "cannot tell which of these is the color; add a header such as name,hex"
            )
        if first and not any(is_color(word) or word.isdecimal() for word in words):
            return []  # A title.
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
