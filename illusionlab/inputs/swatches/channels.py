"""Red, green and blue as bare numbers, whose scale only the whole file can tell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from illusionlab.color import Reading, read_color
from illusionlab.errors import IllusionError
from illusionlab.inputs.swatches.excerpts import Excerpt
from illusionlab.inputs.swatches.found import Found, Remark
from illusionlab.inputs.swatches.places import Numbers, placed


@dataclass(frozen=True)
class Channels:
    rgb: tuple[float, ...]
    written: Sequence[Excerpt]
    alpha: float | None = None


Entry = tuple[str, Channels | Reading | Remark, int | None]
"""A name, what it stands for, and its line."""


def add_all(entries: Sequence[Entry], found: Found) -> None:
    numbers = [entry for _, entry, _ in entries if isinstance(entry, Channels)]
    values = [value for entry in numbers for value in entry.rgb]
    full = 1 if max(values, default=0) <= 1 else 255
    most = max((entry.alpha or 0 for entry in numbers), default=0)
    solid = 1 if most <= 1 else 100 if most == 100 else 255
    # Nothing but 0 and 1 could also be bytes, though all would be black.
    doubtful = set(values) in ({0, 1}, {1})
    for name, entry, line in entries:
        if isinstance(entry, Channels):
            if doubtful:
                found.add(name, Remark.UNIT, line)
            try:
                entry = _scaled(entry, full, solid)
            except IllusionError as error:
                place = found.error_at(line, str(error)) if line else None
                raise place or found.error(f"at {name}: {error}") from None
        found.add(name, entry, line)


def _scaled(channels: Channels, full: int, solid: int) -> Reading:
    rgb = channels.rgb
    mixed = full > 1 and max(rgb) <= 1 and any(value % 1 for value in rgb)
    if mixed or not all(0 <= value <= full for value in rgb):
        raise IllusionError(
            "red, green and blue must run from 0 to 255, or from 0 to 1 in the whole file, "
            f"not {', '.join(f'{value:g}' for value in rgb)}"
        )
    reading = read_color("rgb({:f} {:f} {:f})".format(*(value * 255 / full for value in rgb)))
    place = Numbers("rgb" if full > 1 else "srgb", channels.written)
    return placed(replace(reading, opaque=channels.alpha in (None, solid)), place)
