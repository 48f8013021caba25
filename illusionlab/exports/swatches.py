"""A palette for other programs: CSS variables, a GIMP palette, or Adobe Swatch Exchange."""

import re
import struct
from collections.abc import Iterator

from illusionlab.color import from_hex
from illusionlab.exports.card import Card
from illusionlab.stimuli.slots import Choice


def _identifier(name: str) -> str:
    return re.sub(r"[^\w-]", lambda match: f"\\{ord(match[0]):06x}", name)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _tokens(card: Card) -> Iterator[tuple[str, str]]:
    """The colors that came from a swatch file, under the names that it gave them."""
    for name, slot in card.plate.slots.items():
        color = card.colors[name]
        if isinstance(slot, Choice) and (token := (slot.names or {}).get(color)):
            # `$blues.dark` and `Deep Sea` as a stylesheet would have them.
            yield re.sub(r"[\s./]+", "-", token.removeprefix("--").lstrip("$@")), color


def css(card: Card) -> str:
    colors = {name.removeprefix("--"): color for name, color in card.colors.items()}
    colors |= {token: color for token, color in _tokens(card) if token not in colors}
    lines = [f"  --{_identifier(name)}: {color};\n" for name, color in colors.items()]
    return f"/* Written by illusionlab. */\n:root {{\n{''.join(lines)}}}\n"


def gpl(card: Card) -> str:
    rows = [
        " ".join(f"{channel:3d}" for channel in from_hex(color)) + f"\t{_one_line(name)}\n"
        for name, color in card.colors.items()
    ]
    header = f"GIMP Palette\nName: {_one_line(card.plate.name)}\nColumns: 0\n"
    return f"{header}# Written by illusionlab.\n{''.join(rows)}"


def ase(card: Card) -> bytes:
    blocks = []
    for name, color in card.colors.items():
        label = f"{name}\0".encode("utf-16-be")
        body = struct.pack(">H", len(label) // 2) + label
        body += struct.pack(">4s3fH", b"RGB ", *from_hex(color) / 255, 2)
        blocks.append(struct.pack(">HI", 1, len(body)) + body)
    return struct.pack(">4sHHI", b"ASEF", 1, 0, len(blocks)) + b"".join(blocks)
