"""How a search was run: all that its resume, its pages and a repeat of it need."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from platform import python_version
from typing import Any, Self

from illusionlab.errors import IllusionError
from illusionlab.files import typed
from illusionlab.observers.calibrated import CalibratedObserver
from illusionlab.observers.identity import ModelIdentity
from illusionlab.observers.provenance import Provenance
from illusionlab.observers.seeing import calibration_from_json
from illusionlab.observers.settings import DEPTH, STEPS, Inversion
from illusionlab.optimization.settings import Bounds, Settings, Strategy, names_in
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli.plate import Plate

_LIBRARIES = "illusionlab", "numpy", "torch", "diffusers", "nevergrad", "scikit-optimize"


def versions() -> dict[str, str]:
    return {"python": python_version()} | {name: version(name) for name in _LIBRARIES}


def as_json(value: object) -> Any:
    """As it would come back from a file."""
    return json.loads(json.dumps(value, default=str))


def refuse_changes(saved: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    changes = [
        f"{name} was {saved.get(name)!r}, now {value!r}"
        for name, value in given.items()
        if as_json(value) != saved.get(name)
    ]
    if changes:
        raise IllusionError(f"cannot resume with changed settings: {'; '.join(changes)}")


@dataclass(frozen=True, kw_only=True)
class PlateChanges:
    """How a run changes the plates that it is given: the keywords of `load_plate`."""

    plate_options: Mapping[str, Any] | None = None
    fix: Mapping[str, Any] | None = None
    choose: Mapping[str, Any] | None = None
    papers: Any = None
    bound: Mapping[str, Any] | None = None
    tolerance: float | None = None

    def keywords(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value not in (None, {})}


@dataclass(frozen=True)
class Setup:
    """Settings as they were used: with all that was left open filled in."""

    settings: Settings
    observed: Mapping[str, Any]
    """The rest of what the observer recorded, such as its model's revision."""

    @classmethod
    def of(cls, settings: Settings, observer: CalibratedObserver, **chosen: Any) -> Self:
        """A setting that the observer ignores, as a recipe's may be, is not recorded as used."""
        unused = {n: v for n, v in Settings().keywords().items() if n in observer.profile.ignores}
        used = settings.keywords() | unused | observer.choices | chosen
        return cls.from_json(used | {"depth": used["depth"] or DEPTH})

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        data, known = as_json(data), Settings().keywords().keys() - names_in(Inversion)
        settings = Settings().but(**{name: data[name] for name in known & data.keys()})
        # An observer that runs no diffusion model may use these names for things of its own.
        with suppress(IllusionError):
            settings = settings.but(**{n: data[n] for n in names_in(Inversion) & data.keys()})
            known |= names_in(Inversion)
        calibration_from_json(data["calibrated"])
        return cls(settings, {name: value for name, value in data.items() if name not in known})

    def to_json(self) -> dict[str, Any]:
        return self.settings.keywords() | dict(self.observed)

    def of_viewing(self) -> dict[str, Any]:
        """As JSON, without the settings that only a plate or a search has."""
        unused = names_in(Criteria, Bounds, Strategy)
        return {name: value for name, value in self.to_json().items() if name not in unused}

    @property
    def model(self) -> ModelIdentity | None:
        """The diffusion model that the observer ran or imitated, if any."""
        with suppress(ValueError):
            return typed(
                ModelIdentity,
                {n: v for n, v in self.to_json().items() if (n, v) != ("reading", None)},
            )
        return None

    @property
    def provenance(self) -> Provenance:
        return Provenance.in_settings(self.to_json())

    def resumed_as(self, now: "Setup", finished: int) -> "Setup":
        """With the budget of `now`. Any other difference, such as another revision, is refused."""
        if (budget := now.settings.strategy.budget or 0) < finished:
            raise IllusionError(
                f"cannot resume with a lower budget than the {finished} trials done"
            )
        resumed = replace(self, settings=self.settings.but(budget=budget))
        # Left unsaid by 0.1.0, and then taken to be what it had to be.
        unsaid = {name for name in ("reading", "degrees") if self.to_json()[name] is None}
        saved = {name: value for name, value in resumed.to_json().items() if name not in unsaid}
        # A later release may record more, and 0.1.0 recorded settings that its observer ignored.
        unused = Settings().keywords() | {"depth": DEPTH, "steps": STEPS}
        used = {n: v for n, v in now.to_json().items() if n in saved and v != unused.get(n, ...)}
        refuse_changes(saved, used)
        return resumed


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where a run's settings and software came from."""

    automatic: tuple[str, ...] = ()
    """The settings that the user left to their defaults."""
    objects: tuple[str, ...] = ()
    """The settings that were given as Python objects, which no command can name."""
    made_by: str = ""
    """The command, if it was not `search`."""
    versions: Mapping[str, str] = field(default_factory=versions)
    resumed_with: Mapping[str, str] | None = None

    def resumed(self) -> Self:
        return replace(self, resumed_with=None if versions() == self.versions else versions())

    def to_json(self) -> dict[str, Any]:
        return {name: as_json(value) for name, value in vars(self).items() if value}


@dataclass(frozen=True, kw_only=True)
class Opening:
    """What the optimizer was told, which a replay must tell it again."""

    started: bool
    """Whether it had a distilled observer's guesses."""
    first_budget: int
    capacity: int


@dataclass(frozen=True, kw_only=True)
class SearchRecord:
    """Saved as one flat map, the `settings` of run.json and result.json."""

    plate: str
    changes: PlateChanges
    setup: Setup
    opening: Opening
    origin: Origin

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        changes, opening, origin = (
            typed(PlateChanges, data),
            typed(Opening, data),
            typed(Origin, data),
        )
        taken = {"plate", *vars(changes), *vars(opening), *vars(origin)}
        setup = Setup.from_json({n: value for n, value in data.items() if n not in taken})
        return cls(
            plate=typed(str, data["plate"]),
            changes=changes,
            setup=setup,
            opening=opening,
            origin=origin,
        )

    def provenance(self, plate: Plate) -> Provenance:
        """With the version that began the run, and a size even if its observer is blind to that."""
        said, version = self.setup.provenance, self.origin.versions.get("illusionlab", "")
        return replace(said, version=version, degrees=plate.at(said.degrees).width_in_degrees)

    def to_json(self) -> dict[str, Any]:
        changes = as_json(self.changes.keywords())
        rest = self.setup.to_json() | vars(self.opening) | self.origin.to_json()
        return {"plate": self.plate, **changes, **rest}
