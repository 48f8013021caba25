"""A plate file's `logo` entries, which each stand for a slot, a shape and a target per color."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from illusionlab.errors import IllusionError
from illusionlab.files import within
from illusionlab.inputs.figures import fitted
from illusionlab.inputs.schema import ShapeEntry
from illusionlab.stimuli.shapes import Rect, Shape
from illusionlab.stimuli.slots import Fixed, Slot

_UNNAMED = "logo"


class Logo:
    def __init__(self, entry: ShapeEntry, folder: Path) -> None:
        from illusionlab.inputs.logos import read_logo

        entry.only({"logo", "at", "color", "target", "inducer", "lifts"}, "logo")
        self.entry, self._parts = entry, read_logo(within(folder, entry.logo or ""))
        numbers, typed = [part.name for part in self._parts], entry.color or _UNNAMED
        self.family = typed if isinstance(typed, str) else None
        """The name that its slots are numbered after, unless they are listed."""
        self.slots = [f"{typed}-{number}" for number in numbers] if self.family else [*typed]
        if len(self.slots) != len(numbers):
            colors = ", ".join(part.color for part in self._parts)
            raise IllusionError(
                f"{entry.logo} has {len(numbers)} colors ({colors}); list a slot for each"
            )
        self.targets = [entry.target and f"{entry.target}-{number}" for number in numbers]

    def new_slots(self, declared: Mapping[str, Slot]) -> dict[str, Slot]:
        """Those that the file leaves out follow their family's rule, or keep the logo's colors."""
        return {
            name: declared.get(self.family) or Fixed(part.color)
            for name, part in zip(self.slots, self._parts, strict=True)
            if self.family and name not in declared
        }

    def shapes(self, canvas: Rect) -> Iterator[Shape]:
        box = Rect(*self.entry.at) if self.entry.at else canvas
        for part, slot, target in zip(self._parts, self.slots, self.targets, strict=True):
            yield Shape(fitted(part.mask, box), slot, target, lifts=self.entry.lifts)


def by_color(names: Sequence[str], logos: Sequence[Logo]) -> list[tuple[str, ...]]:
    """A goal's targets. If it names whole logos, it is one goal for each of their colors."""
    whole = {logo.entry.target: logo.targets for logo in logos}
    if not whole.keys() & set(names):
        return [tuple(names)]
    if len({len(whole.get(name, ())) for name in names}) > 1:
        raise IllusionError(
            "a goal that names a whole logo may name only logos of as many colors; "
            f"for one color, write {next(name for name in names if name in whole)}-1"
        )
    return [tuple(map(str, group)) for group in zip(*(whole[name] for name in names), strict=True)]
