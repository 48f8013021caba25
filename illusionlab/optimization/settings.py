"""Everything that decides how a search goes. The command line reads its defaults here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from illusionlab.errors import IllusionError, check_range, unknown
from illusionlab.files import typed
from illusionlab.observers.settings import MAX_STEPS, Inversion, Viewing
from illusionlab.scoring.settings import Criteria

BUDGET = 32
CONVERGING_BUDGET = 56
"""Of a search that stops once it gains nothing more, as most do well before this."""
WIDE_BATCH = 16
"""The most palettes that a learning optimizer should propose at once, unless told to."""
GENERATIONS = 8
"""An optimizer needs about this many, so a device that reads many at once gets a larger budget."""
MAX_BUDGET, MAX_BATCH, MAX_SEED = 1_000_000, 4096, 2**32 - 1


@dataclass(frozen=True)
class Bounds:
    """What steers free colors, where a slot does not say otherwise."""

    min_lightness: float = 20.0
    max_chroma: float = 60.0
    gap: float = 12.0
    """The least CIEDE2000 between a target and its inducing color."""

    def __post_init__(self) -> None:
        check_range("min_lightness", self.min_lightness, 0, 100)
        check_range("max_chroma", self.max_chroma, 0, 1000)
        check_range("gap", self.gap, 0, 1000)


@dataclass(frozen=True, kw_only=True)
class Strategy:
    """How palettes are proposed, and how many."""

    optimizer: str = ""
    optimizer_options: Mapping[str, Any] = field(default_factory=dict)
    budget: int | None = None
    """How many palettes to try. By default BUDGET, or more where they are read many at a time."""
    seed: int = 0
    batch: int | None = None
    """How many palettes to ask for at once. By default the optimizer decides."""
    rough: int | None = None
    """How many of the first palettes get only `rough_steps`. By default the optimizer decides."""
    rough_steps: int = 5
    finalists: int = 5
    start: str = "auto"
    """A distilled observer to start from: its file, `none`, or `auto` for the shipped one."""

    def __post_init__(self) -> None:
        check_range("budget", self.budget, 1, MAX_BUDGET)
        check_range("seed", self.seed, 0, MAX_SEED)
        check_range("batch", self.batch, 1, MAX_BATCH)
        check_range("rough", self.rough, 0, MAX_BUDGET)
        check_range("rough_steps", self.rough_steps, 1, MAX_STEPS)
        check_range("finalists", self.finalists, 1, 100)


@dataclass(frozen=True)
class Settings:
    """Users and files name the fields of all five parts side by side, as keywords."""

    viewing: Viewing = field(default_factory=Viewing)
    inversion: Inversion = field(default_factory=Inversion)
    criteria: Criteria = field(default_factory=Criteria)
    bounds: Bounds = field(default_factory=Bounds)
    strategy: Strategy = field(default_factory=Strategy)

    def keywords(self) -> dict[str, Any]:
        return {name: value for part in vars(self).values() for name, value in vars(part).items()}

    def but(self, **keywords: Any) -> Self:
        """With these keywords changed, each checked against its field's type and range."""
        from pydantic import ValidationError

        for name in keywords.keys() - self.keywords().keys():
            raise unknown("setting", name, self.keywords())
        try:
            parts = {
                name: typed(type(part), vars(part) | keywords)
                for name, part in vars(self).items()
                if vars(part).keys() & keywords.keys()
            }
        except ValidationError as error:
            first = error.errors()[0]
            if isinstance(cause := first.get("ctx", {}).get("error"), IllusionError):
                raise cause from None
            raise IllusionError(f"{first['loc'][0]}={first['input']!r}: {first['msg']}") from None
        return replace(self, **parts)


def names_in(*parts: type) -> set[str]:
    """The keywords of these parts of the settings."""
    return {field.name for part in parts for field in fields(part)}
