"""What a tab has before it: a plate, its colors and their locks. The server keeps none of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from illusionlab.color import is_color, parse_color
from illusionlab.errors import IllusionError
from illusionlab.exports.card import Card
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Choice, Fixed
from illusionlab.studio import sources
from illusionlab.studio.messages import FieldError
from illusionlab.studio.sources import Loaded, Source
from illusionlab.studio.workspace import Workspace


@dataclass(frozen=True)
class Bench:
    source: Source
    colors: Mapping[str, str] = field(default_factory=dict)
    """As the user typed or picked them."""
    carried: Mapping[str, str] = field(default_factory=dict)
    """From before the plate was changed. They fill only open slots, and snap to their papers."""
    locked: tuple[str, ...] = ()
    run: str | None = None
    """The search whose palettes are on show."""

    def card(self, loaded: Loaded) -> Card:
        plate, colors = loaded.plate, {}
        for name in plate.settable:
            if name in self.colors:
                colors[name] = _parsed(name, self.colors[name])
            elif not isinstance(slot := plate.slots[name], Fixed):
                carried = self.carried.get(name, "")
                color = parse_color(carried) if is_color(carried) else loaded.usual_colors[name]
                colors[name] = slot.nearest(color) if isinstance(slot, Choice) else color
        return Card.of(plate, colors)

    def settled(self, workspace: Workspace) -> tuple["Bench", Loaded]:
        """As it is stored, and as commands name it: with a draft saved, and every color given."""
        loaded = sources.load(workspace, self.source)
        colors = settable(self.card(loaded))
        source = replace(sources.saved(workspace, self.source), options=loaded.options)
        locked = tuple(name for name in self.locked if name in colors)
        return Bench(source, colors, {}, locked, self.run), loaded


def settable(card: Card) -> dict[str, str]:
    return {name: card.colors[name] for name in card.plate.settable}


def changed(plate: Plate, colors: Mapping[str, str]) -> dict[str, str]:
    """Without those that the plate fixes so itself."""
    return {name: color for name, color in colors.items() if plate.slots[name] != Fixed(color)}


def _parsed(name: str, color: str) -> str:
    try:
        return parse_color(color)
    except IllusionError as error:
        raise FieldError(f"{name}: {error}", f"colors.{name}") from None
