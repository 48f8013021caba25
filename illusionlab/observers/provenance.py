"""Who saw a result, and at what size. Every JSON and table of figures records this."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any, Self

from illusionlab.files import file_name, is_absolute
from illusionlab.observers.calibrated import CalibratedObserver


@cache
def own_version() -> str:
    return version("illusionlab")


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """In JSON it lies under the key `provenance`. In a table, each field is a column."""

    observer: str
    """As `--observer` takes it, with no folder in it."""
    model: str | None = None
    """The diffusion model that it ran or imitated."""
    revision: str | None = None
    degrees: float | None = None
    """The width of the plate or picture in visual angle. None where there are many."""
    version: str = field(default_factory=own_version)
    """Of illusionlab."""

    @classmethod
    def of(cls, observer: CalibratedObserver, degrees: float | None) -> Self:
        return cls.recorded(observer.name, observer.profile.record, degrees)

    @classmethod
    def in_settings(cls, settings: Mapping[str, Any]) -> Self:
        """From the `settings` of a result."""
        return cls.recorded(settings["observer"], settings, settings["degrees"])

    @classmethod
    def recorded(cls, observer: str, record: Mapping[str, Any], degrees: float | None) -> Self:
        """From an observer's name, and what its profile records or a run saved of that."""
        name, colon, variant = observer.partition(":")
        model, revision = (str(record.get(key) or "") for key in ("model", "revision"))
        return cls(
            observer=name + colon + file_name(variant),
            model=(file_name(model) if is_absolute(model) else model) or None,
            revision=revision or None,
            degrees=degrees,
        )

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True, kw_only=True)
class Method(Provenance):
    """For bare scores, which have no settings beside them to say what else set their scale."""

    metric: str | None = None
    calibration: str | None = None
    """The file's name or the gain, unless it is the observer's own."""
    observer_options: str | None = None
    """As they are typed."""
