"""From a call's keywords to checked settings, and from names to the objects that they mean."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any, Self

from illusionlab.errors import IllusionError, check_range, unknown
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.extensions.entry import Entry, Kind
from illusionlab.extensions.objects import entry_for
from illusionlab.extensions.registry import Registry
from illusionlab.observers.calibrated import CalibratedObserver
from illusionlab.observers.settings import DEPTH, STEPS
from illusionlab.optimization.plan import SearchPlan
from illusionlab.optimization.records import Origin, PlateChanges, Setup, refuse_changes
from illusionlab.optimization.settings import Settings
from illusionlab.optimization.space.limits import default_bounds
from illusionlab.scoring.objective import Brief, Objective, Together, parts_of
from illusionlab.stimuli.angles import DISTANCE, degrees_of
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Free

_COMPONENTS: tuple[Kind, ...] = ("observer", "objective", "optimizer")
_ALWAYS_SO: Mapping[str, Collection[object]] = {
    "depth": [DEPTH],
    "steps": [STEPS],
    "device": ["cpu", "auto"],
    "rough": [0],
}
"""Values that ask nothing of an observer that has no use for the setting."""


@dataclass(frozen=True)
class Request:
    settings: Settings
    given: Mapping[str, Any]
    """What the user asked for, with objects by their names."""
    objects: Mapping[str, Entry]
    """The observer, objective or optimizer, where it was not given by name."""
    registry: Registry = field(default_factory=Registry)
    resumed: bool = False

    @classmethod
    def of(cls, keywords: Mapping[str, Any], known: Collection[str]) -> Self:
        """None means the default, or the recipe's value."""
        for name in keywords.keys() - set(known):
            raise unknown("setting", name, known)
        registry = Registry()
        given = {n: str(v) if isinstance(v, PurePath) else v for n, v in keywords.items()}
        given = {name: value for name, value in given.items() if value not in (None, {})}
        given = with_degrees(given)
        objects: dict[str, Entry] = {
            kind: entry_for(kind, given[kind], registry)
            for kind in _COMPONENTS
            if not isinstance(given.get(kind, ""), str)
        }
        given = _with_whole_paths(given | {kind: entry.name for kind, entry in objects.items()})
        recipe = {n: v for n, v in recipe_of(given.get("recipe")).items() if n in known}
        if "calibration" in given:
            recipe.pop("gain", None)
        names = {"observer": DEFAULTS.observer, "optimizer": DEFAULTS.optimizer}
        return cls(Settings().but(**names | recipe | given), given, objects, registry)

    @property
    def automatic(self) -> list[str]:
        recipe = recipe_of(self.settings.criteria.recipe)
        return sorted(self.settings.keywords().keys() - self.given.keys() - recipe.keys())

    def around(self, plates: Collection[Plate]) -> Self:
        """With the bounds that were left open widened to take in these plates' fixed colors."""
        bounds = asdict(default_bounds(plates))
        left_open = {name: bounds[name] for name in bounds.keys() & set(self.automatic)}
        return replace(self, settings=self.settings.but(**left_open))

    def refuse_unused(self, plates: Collection[Plate], changes: PlateChanges) -> None:
        """Settings that none of these plates has a use for."""
        aims = {part.aim for plate in plates for part in parts_of(self.objective(plate)())}
        free = any(isinstance(slot, Free) for plate in plates for slot in plate.slots.values())
        for name in (
            self.given.keys() & {"min_lightness", "max_chroma"} if plates and not free else ()
        ):
            raise IllusionError(f"{name} bounds free colors, and there are none; leave it out")
        if changes.tolerance is not None and aims == {"differ"}:
            raise IllusionError("tolerance is for a match or a steady color; leave it out")
        if self.given.get("either_way") and aims == {"steady"}:
            raise IllusionError("either_way does nothing for a steady color; leave it out")

    def resuming(self, saved: Setup, origin: Origin) -> Self:
        """A saved run's settings. The user may repeat them, or change the budget, and no more."""
        for kind in set(origin.objects) & set(_COMPONENTS) - self.objects.keys():
            raise IllusionError(f"this run's {kind} was a Python object; give it again to resume")
        asked = {name: self.settings.keywords()[name] for name in self.given}
        # The model goes by many names, and is compared once it is found.
        changed = {name: asked.pop(name) for name in asked.keys() & {"budget", "model"}}
        refuse_changes(saved.to_json(), asked)
        model = saved.settings.inversion.model
        if saved.model and model and not Path(model).is_absolute():
            changed.setdefault("model", f"{model}@{saved.model.revision}")
        if saved.model:
            changed["reading"] = saved.model.reading
        given = {name: self.given[name] for name in self.given.keys() & {"model"}}
        return replace(self, settings=saved.settings.but(**changed), given=given, resumed=True)

    def entry(self, kind: Kind, name: str, options: Mapping[str, Any]) -> Entry:
        return (self.objects.get(kind) or self.registry.find(kind, name)).with_options(options)

    def observer(self) -> Callable[[], CalibratedObserver]:
        """A way to open it, which can be sent to a worker."""
        viewing = self.settings.viewing
        entry = self.entry("observer", viewing.observer, viewing.observer_options)
        return partial(_open, entry, self.settings, self.demands, self.resumed)

    @property
    def demands(self) -> set[str]:
        """The settings that an observer must follow, or else refuse."""
        defaults = Settings().keywords()
        return {
            name
            for name, value in self.given.items()
            if value not in (defaults[name], *_ALWAYS_SO.get(name, ()))
        }

    def objective_name(self, plate: Plate) -> str | None:
        """None if the plate's goals call for different ones."""
        names = {DEFAULTS.objectives[goal.aim] for goal in plate.goals}
        return self.settings.criteria.objective or (names.pop() if len(names) == 1 else None)

    def objective(self, plate: Plate) -> Callable[[], Objective]:
        if not plate.goals:
            problem = f"{plate.name} has no goal, so it can only be drawn; use render."
            raise IllusionError(f"{problem} {plate.caveat}".strip())
        criteria, makers = self.settings.criteria, []
        names = [criteria.objective or DEFAULTS.objectives[goal.aim] for goal in plate.goals]
        entries, options = (
            [self.entry("objective", name, {}) for name in names],
            criteria.objective_options,
        )
        known = [entry.all_options().keys() if len(set(names)) > 1 else set() for entry in entries]
        for goal, entry, own in zip(plate.goals, entries, known, strict=True):
            brief = Brief(goal, criteria.metric, None if criteria.either_way else plate.direction)
            # Of several objectives, each is spared the options that are another's.
            others = set().union(*known) - own
            chosen = {name: value for name, value in options.items() if name not in others}
            makers.append(partial(entry.with_options(chosen).objective, brief))
        return partial(_together, plate, makers) if plate.more_goals else makers[0]

    def plan(self, plate: Plate) -> SearchPlan:
        strategy, plate = self.settings.strategy, plate.at(self.settings.viewing.degrees)
        chosen = {"objective": self.objective_name(plate), "degrees": plate.width_in_degrees}
        return SearchPlan(
            plate=plate,
            settings=self.settings.but(**chosen),
            observer=self.observer(),
            objective=self.objective(plate),
            optimizer=self.entry(
                "optimizer", strategy.optimizer, strategy.optimizer_options
            ).optimizer,
            stand_ins=DEFAULTS.stand_ins,
        )


def shipped_imitation() -> CalibratedObserver:
    """The distilled observer of glances that comes with illusionlab."""
    return Request.of({"observer": DEFAULTS.stand_ins[0]}, ["observer"]).observer()()


def recipe_of(name: str | None) -> Mapping[str, Any]:
    if name and name not in DEFAULTS.recipes:
        raise unknown("recipe", str(name), DEFAULTS.recipes)
    return DEFAULTS.recipes[name] if name else {}


def with_degrees(given: dict[str, Any]) -> dict[str, Any]:
    """In place of a width and a distance."""
    width, distance = given.pop("width_cm", None), given.pop("distance_cm", None)
    if width is None and distance is None:
        return given
    if width is None or "degrees" in given:
        raise IllusionError("give either degrees, or width_cm with its distance_cm")
    for name, length in ("width_cm", width), ("distance_cm", distance):
        check_range(name, length, 0.01, 1e6)
    return given | {"degrees": round(degrees_of(width, distance or DISTANCE), 3)}


def _with_whole_paths(given: dict[str, Any]) -> dict[str, Any]:
    """So that they hold in any folder."""
    for name in "calibration", "start":
        if isinstance(given.get(name), str) and given[name] not in ("auto", "none"):
            given[name] = str(Path(given[name]).absolute())
    if (observer := given.get("observer", "")).lower().endswith(".npz"):
        path = Path(observer.removeprefix(f"{DEFAULTS.distilled}:")).absolute()
        given["observer"] = f"{DEFAULTS.distilled}:{path}"
    return given


def _together(plate: Plate, makers: Sequence[Callable[[], Objective]]) -> Objective:
    return Together(plate, [make() for make in makers])


def no_use(observer: str, settings: Sequence[str]) -> str:
    flags = ", ".join(f"--{name.replace('_', '-')}" for name in settings)
    return f"observer {observer!r} has no use for {flags}"


def _open(
    entry: Entry, settings: Settings, demands: Collection[str], resumed: bool
) -> CalibratedObserver:
    observer = entry.observer(settings.viewing, settings.inversion)
    if ignored := sorted(observer.profile.ignores & set(demands)):
        raise IllusionError(f"{no_use(entry.name, ignored)}; leave that out")
    # A recipe's steps are dropped where they do nothing, but a run's trials already bear theirs.
    stepless = "steps" in observer.profile.ignores and not resumed
    return CalibratedObserver(
        observer, (settings.but(steps=None) if stepless else settings).viewing
    )
