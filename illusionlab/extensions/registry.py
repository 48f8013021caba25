"""Finds plugins, and makes what they register."""

import inspect
import logging
import os
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import GenericAlias, SimpleNamespace
from typing import Any, Literal, TypeAlias

import pluggy

from illusionlab.errors import IllusionError, unknown
from illusionlab.extensions import hooks
from illusionlab.extensions.contracts import (
    CheckedObjective,
    CheckedObserver,
    CheckedOptimizer,
    blaming,
)
from illusionlab.files import within
from illusionlab.observers.protocol import Observer, Viewing
from illusionlab.optimization.protocol import Optimizer, Problem
from illusionlab.scoring.objective import Brief, Objective
from illusionlab.stimuli.plate import Plate

Kind: TypeAlias = Literal["plate", "objective", "optimizer", "observer"]
KINDS: Mapping[Kind, type] = {
    "plate": Plate,
    "objective": Objective,
    "optimizer": Optimizer,
    "observer": Observer,
}
NO_PLUGINS = "ILLUSIONLAB_NO_PLUGINS"
_log = logging.getLogger(__name__)
_BUILT_IN = ("illusionlab.plugins", "illusionlab.plates")


@dataclass(frozen=True)
class Entry:
    kind: Kind
    name: str
    package: str
    factory: Callable[..., Any] | Path

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r} (from {self.package})"

    def make(self, *arguments: Any, options: Mapping[str, Any], folder: Path | None = None) -> Any:
        """Call the factory. Options given as text become the types that it declares.

        `folder` confines options that are paths, where they come from a plate file.
        """
        assert callable(self.factory)
        converted = {
            name: within(folder, value) if folder and isinstance(value, Path) else value
            for name, value in self._convert(self.factory, len(arguments), options).items()
        }
        with blaming(str(self)):
            made = self.factory(*arguments, **converted)
        if not isinstance(made, expected := KINDS[self.kind]):
            raise IllusionError(
                f"{self} made a {type(made).__name__}, not an illusionlab.kit.{expected.__name__}"
            )
        return made

    def _convert(
        self, factory: Callable[..., Any], skip: int, options: Mapping[str, Any]
    ) -> dict[str, Any]:
        if not options:
            return {}
        from pydantic import ConfigDict, TypeAdapter, ValidationError

        with blaming(str(self)):
            declared = list(inspect.signature(factory).parameters.values())[skip:]
        open_ended = any(parameter.kind is parameter.VAR_KEYWORD for parameter in declared)
        parameters = {parameter.name: parameter for parameter in declared}
        config, converted = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True), {}
        for given, value in options.items():
            name = given.replace("-", "_")
            if name not in parameters and not open_ended:
                raise IllusionError(f"{self}: {unknown('option', given, parameters)}")
            hint = _type_of(parameters[name], factory) if name in parameters else Any
            try:
                # In a tuple, since pydantic takes no config for a bare dataclass or model.
                adapter = TypeAdapter(GenericAlias(tuple, hint), config=config)
                (converted[name],) = adapter.validate_python((value,))
            except ValidationError as error:
                raise IllusionError(
                    f"{self}: {given}={value}: {error.errors()[0]['msg']}"
                ) from None
        return converted


def _type_of(parameter: inspect.Parameter, factory: Callable[..., Any]) -> Any:
    """One annotation at a time, since another may name what only a type checker imports."""
    if parameter.annotation is not parameter.empty:
        function = factory.func if isinstance(factory, partial) else factory
        function = inspect.unwrap(function.__init__ if inspect.isclass(function) else function)
        holder = SimpleNamespace(__annotations__={"option": parameter.annotation})
        with suppress(NameError):
            names = vars(typing) | {"Path": Path} | getattr(function, "__globals__", {})
            return typing.get_type_hints(holder, names)["option"]
    return type(parameter.default) if isinstance(parameter.default, int | float) else Any


class Registry:
    """Every registered name. A broken plugin is noted in `problems`, and the rest still work."""

    def __init__(self) -> None:
        self.entries: dict[Kind, dict[str, Entry]] = {kind: {} for kind in KINDS}
        self.problems: list[str] = []
        self._contested: dict[tuple[Kind, str], str] = {}
        for module in _BUILT_IN:
            self.add(EntryPoint(module, module, "illusionlab").load(), "illusionlab")
        if os.environ.get(NO_PLUGINS, "") in ("", "0"):
            for point in sorted(entry_points(group="illusionlab"), key=lambda point: point.value):
                package = point.dist.name if point.dist else point.name
                try:
                    self.add(point.load(), package)
                except (Exception, SystemExit) as error:
                    _log.debug("Plugin %s failed to load.", package, exc_info=True)
                    self.problems.append(f"plugin {package} failed to load: {error!r}")

    def add(self, plugin: object, package: str) -> None:
        """Take in what a module or object with hooks registers: all of it, or nothing."""
        manager = pluggy.PluginManager("illusionlab")
        manager.add_hookspecs(hooks)
        manager.register(plugin, package)
        manager.check_pending()
        entries = [
            Entry(kind, name, package, factory)
            for kind in KINDS
            for factories in getattr(manager.hook, f"register_{kind}s")()
            for name, factory in factories.items()
        ]
        if not entries:
            raise IllusionError("it registers nothing; mark its hooks with @hookimpl")
        for entry in entries:
            is_file = entry.kind == "plate" and isinstance(entry.factory, Path)
            if not (callable(entry.factory) or is_file):
                raise IllusionError(f"{entry} is a {type(entry.factory).__name__}, not a factory")
        for entry in entries:
            first = self.entries[entry.kind].setdefault(entry.name, entry)
            if first is not entry:
                problem = f"{first} is also registered by {package}"
                self.problems.append(problem)
                # A built-in name keeps its meaning. Of two others, neither has a better claim.
                if first.package != "illusionlab":
                    self._contested[entry.kind, entry.name] = problem

    def find(self, kind: Kind, name: str) -> Entry:
        if problem := self._contested.get((kind, name)):
            raise IllusionError(f"{problem}; uninstall one of them")
        if name not in self.entries[kind]:
            message = str(unknown(kind, name, self.entries[kind]))
            raise IllusionError("\n".join([message, *self.problems]))
        return self.entries[kind][name]

    def objective(self, name: str, brief: Brief, options: Mapping[str, Any]) -> Objective:
        return CheckedObjective(*self._make("objective", name, brief, options))

    def observer(self, viewing: Viewing) -> CheckedObserver:
        return CheckedObserver(
            *self._make("observer", viewing.observer, viewing, viewing.observer_options)
        )

    def optimizer(self, name: str, problem: Problem, options: Mapping[str, Any]) -> Optimizer:
        made, label = self._make("optimizer", name, problem, options)
        return CheckedOptimizer(made, label, problem.dimensions)

    def _make(
        self, kind: Kind, name: str, argument: object, options: Mapping[str, Any]
    ) -> tuple[Any, str]:
        # NAME:VARIANT is short for NAME with the option `variant`.
        name, _, variant = name.partition(":")
        entry = self.find(kind, name)
        options = {**options, "variant": variant} if variant else options
        return entry.make(argument, options=options), str(entry)
