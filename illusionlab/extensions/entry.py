"""One named factory, and how a checked plate, objective, optimizer or observer is made with it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from os.path import expanduser
from pathlib import Path, PurePath
from typing import Any, Literal, Self, TypeAlias

from illusionlab.errors import IllusionError
from illusionlab.extensions import options
from illusionlab.extensions.contracts import (
    CheckedObjective,
    CheckedObserver,
    CheckedOptimizer,
    blaming,
)
from illusionlab.files import within
from illusionlab.observers.protocol import Observer
from illusionlab.observers.settings import Inversion, Viewing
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


@dataclass(frozen=True)
class Entry:
    kind: Kind
    name: str
    package: str
    factory: Callable[..., Any] | Path
    options: Mapping[str, Any] = field(default_factory=dict)
    """As the user gave them."""

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r} (from {self.package})"

    def with_options(self, options: Mapping[str, Any]) -> Self:
        return replace(self, options={**options, **self.options})

    def plate(self, folder: Path | None = None) -> Plate:
        """`folder` confines options that are paths, where they come from a plate file."""
        made: Plate = self._make(folder=folder)
        return made

    def objective(self, brief: Brief) -> Objective:
        return CheckedObjective(self._make(brief), str(self))

    def optimizer(self, problem: Problem) -> Optimizer:
        return CheckedOptimizer(self._make(problem), str(self), problem.dimensions)

    def observer(self, viewing: Viewing, inversion: Inversion) -> Observer:
        if "inversion" in self._parameters():
            return CheckedObserver(self._make(viewing, inversion=inversion), str(self))
        return CheckedObserver(self._make(viewing), str(self), vars(inversion))

    def all_options(self) -> dict[str, Any]:
        """Each option as the factory gets it, or else its default."""
        defaults = {n: p.default for n, p in self._declared().items() if p.default is not p.empty}
        return defaults | self._converted()

    def option_types(self) -> dict[str, Any]:
        """The type that each option is converted to."""
        assert callable(self.factory)
        named = (p for p in self._declared().values() if p.kind is not p.VAR_KEYWORD)
        return {p.name: options.type_of(p, self.factory) for p in named}

    def file_options(self) -> set[str]:
        defaults = self.all_options()
        return {
            name
            for name, hint in self.option_types().items()
            if isinstance(defaults.get(name), PurePath) or options.takes_path(hint)
        }

    def _parameters(self) -> Mapping[str, inspect.Parameter]:
        assert callable(self.factory)
        with blaming(str(self)):
            return inspect.signature(self.factory).parameters

    def _declared(self) -> dict[str, inspect.Parameter]:
        """The parameters that are options: not the first argument, which only a plate lacks."""
        parameters = [*self._parameters().values()][self.kind != "plate" :]
        return {p.name: p for p in parameters if (self.kind, p.name) != ("observer", "inversion")}

    def _converted(self) -> dict[str, Any]:
        assert callable(self.factory)
        declared = self._declared()
        try:
            return options.convert(self.factory, declared, self.options)
        except IllusionError as error:
            raise IllusionError(f"{self}: {error}") from None

    def _make(self, *arguments: Any, folder: Path | None = None, **keywords: Any) -> Any:
        assert callable(self.factory)
        for name, value in self._converted().items():
            if isinstance(value, Path):
                # pathlib's expanduser raises on ~nobody.
                value = within(folder, value) if folder else Path(expanduser(value))  # noqa: PTH111
            keywords[name] = value
        with blaming(str(self)):
            made = self.factory(*arguments, **keywords)
        if not isinstance(made, expected := KINDS[self.kind]):
            raise IllusionError(
                f"{self} made a {type(made).__name__}, not an illusionlab.kit.{expected.__name__}"
            )
        return made
