"""Corrected colors, and what may be said of them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

from illusionlab.design.corrections.forms import Form
from illusionlab.observers.provenance import Provenance

Limit: TypeAlias = Literal["gamut", "contrast"]
Subject: TypeAlias = Literal["color", "tokens", "logo"]


@dataclass(frozen=True, kw_only=True)
class Corrected:
    """One color. Both drifts are from the original on the old ground."""

    color: str
    drift_before: float
    """Of the original on the new ground."""
    drift: float
    """Of `color` on the new ground."""
    original: str
    contrast_before: float
    contrast: float
    """The WCAG ratio of `color` to the new ground."""
    limit: Limit | None
    """What stands in the way of a match, if anything does."""
    names: tuple[str, ...] = ()
    """In a token file, with those of its aliases."""

    @property
    def is_worse(self) -> bool:
        return self.drift > self.drift_before


@dataclass(frozen=True)
class Kept:
    """A token that was left as it is."""

    names: tuple[str, ...]
    color: str
    is_ground: bool
    """Otherwise the user asked for that."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Correction:
    """One color, a logo's, or a token file's. Of several, the drifts are the largest."""

    subject: Subject
    name: str
    """The color, or the file's name without its folder."""
    colors: tuple[Corrected, ...]
    kept: tuple[Kept, ...] = ()
    on: str
    as_on: str
    form: Form
    min_contrast: float | None
    estimate: bool
    settings: Mapping[str, Any]

    @property
    def color(self) -> str:
        """Of several, the first."""
        return self.colors[0].color

    @property
    def drift_before(self) -> float:
        return max(each.drift_before for each in self.colors)

    @property
    def drift(self) -> float:
        return max(each.drift for each in self.colors)

    def to_json(self) -> dict[str, Any]:
        if self.subject == "color":
            (own,) = map(asdict, self.colors)
            del own["names"]
        else:
            own = {
                "drift_before": self.drift_before,
                "drift": self.drift,
                "colors": [asdict(each) | {"names": [*each.names]} for each in self.colors],
                "kept": [asdict(each) | {"names": [*each.names]} for each in self.kept],
            }
        return own | {
            "estimate": self.estimate,
            "provenance": Provenance.in_settings(self.settings).to_json(),
        }
