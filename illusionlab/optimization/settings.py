"""Everything that decides how a search goes."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path, PurePath
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from illusionlab.errors import IllusionError, unknown
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.protocol import Viewing
from illusionlab.optimization.space import Bounds

BUDGET = 32
MAX_BUDGET = 1_000_000
MAX_BATCH = 4096

RECIPES: Mapping[str, Mapping[str, Any]] = {
    # "The relativity of color", andrewzl.github.io/blog/color.html, which gives no depth.
    "original": {
        "readout": "x0",
        "gain": 1.0,
        "metric": "ciede2000",
        "steps": 50,
        "optimizer": "gp",
        "min_lightness": 0.0,
        "max_chroma": 134.0,
        "gap": 0.0,
        "either_way": True,
    }
}


@dataclass(frozen=True, kw_only=True)
class Scoring(Viewing):
    """A viewing, and what its readings are judged by."""

    objective: str | None = None
    """By default, the one that the plate's goal calls for."""
    objective_options: Mapping[str, Any] = field(default_factory=dict)
    either_way: bool = False
    """Count drift against the direction that people see, too."""
    recipe: Literal["original"] | None = None


@dataclass(frozen=True, kw_only=True)
class Settings(Scoring):
    optimizer: str = "composite"
    optimizer_options: Mapping[str, Any] = field(default_factory=dict)
    budget: int | None = None
    """How many palettes to try. By default BUDGET, or more where they are read many at a time."""
    seed: int = 0
    min_lightness: float = Bounds.min_lightness
    max_chroma: float = Bounds.max_chroma
    gap: float = Bounds.gap
    batch: int | None = None
    """How many palettes to ask for at once. By default the optimizer decides."""
    rough: int | None = None
    """How many of the first palettes get only `rough_steps`. By default the optimizer decides."""
    rough_steps: int = 5
    finalists: int = 5
    start: str = "auto"
    """A distilled observer to start from: its file, `none`, or `auto` for the shipped one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, least, most in (
            ("budget", 1, MAX_BUDGET),
            ("seed", 0, 2**32 - 1),
            ("min_lightness", 0, 100),
            ("max_chroma", 0, 1000),
            ("gap", 0, 1000),
            ("batch", 1, MAX_BATCH),
            ("rough", 0, MAX_BUDGET),
            ("rough_steps", 1, 1000),
            ("finalists", 1, 100),
        ):
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise IllusionError(f"{name} must be from {least} to {most:,}, not {value}")

    @property
    def bounds(self) -> Bounds:
        return Bounds(self.min_lightness, self.max_chroma, self.gap)


AnyViewing = TypeVar("AnyViewing", bound=Viewing)


def build(kind: type[AnyViewing], given: Mapping[str, Any]) -> AnyViewing:
    """Checked settings from keywords. None means the default, or the recipe's value."""
    known = {field.name for field in fields(kind)}
    for name in given:
        if name not in known:
            raise unknown("setting", name, known)
    recipe = RECIPES.get(given.get("recipe") or "", {})
    values = {name: value for name, value in recipe.items() if name in known}
    if given.get("calibration"):
        values.pop("gain", None)
    values |= {
        name: str(value) if isinstance(value, PurePath) else value
        for name, value in given.items()
        if value is not None
    }
    values = _with_files(values)
    try:
        built: AnyViewing = TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), IllusionError):
            raise cause from None
        raise IllusionError(f"{first['loc'][0]}={first['input']!r}: {first['msg']}") from None
    return built


def _with_files(values: dict[str, Any]) -> dict[str, Any]:
    """Paths that hold in any folder, and a distilled file's own settings where none are given."""
    for name in "calibration", "start":
        if values.get(name, "none") not in ("auto", "none"):
            values[name] = str(Path(values[name]).absolute())
    observer = str(values.get("observer", ""))
    if not observer.lower().endswith(".npz"):
        return values
    path = Path(observer.removeprefix("distilled:")).absolute()
    identity = Distilled.load(path).about["identity"]
    own = {name: identity[name] for name in ("prompt", "depth", "steps") if name in identity}
    return own | values | {"observer": f"distilled:{path}"}


def resumed(saved: Mapping[str, Any], given: Mapping[str, Any]) -> Settings:
    """A saved run's settings. `given` may repeat them, or change the budget, and nothing else."""
    given = {name: value for name, value in given.items() if value is not None}
    old = {field.name: saved.get(field.name) for field in fields(Settings)}
    new = asdict(build(Settings, old | given))
    # The model goes by many names, and is compared once it is found.
    refuse_changes(saved, {name: new[name] for name in given.keys() - {"budget", "model"}})
    pinned = f"{saved['model']}@{saved['revision']}" if saved.get("revision") else saved["model"]
    model = given.get("model") or (
        saved["model"] if Path(saved["model"] or "").is_absolute() else pinned
    )
    return build(Settings, old | {"budget": new["budget"], "model": model})


def refuse_lower(settings: Settings, finished: int) -> None:
    if (settings.budget or BUDGET) < finished:
        raise IllusionError(f"cannot resume with a lower budget than the {finished} trials done")


def refuse_changes(saved: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    changes = [
        f"{name} was {saved.get(name)!r}, now {value!r}"
        for name, value in given.items()
        if json.loads(json.dumps(value, default=str)) != saved.get(name)
    ]
    if changes:
        raise IllusionError(f"cannot resume with changed settings: {'; '.join(changes)}")
