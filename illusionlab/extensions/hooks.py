"""The hooks that a plugin implements. Each returns a map from names to factories.

A factory is called only when its name is used, so it should import heavy libraries itself. The
first line of its docstring describes it, and its keyword parameters are its options.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

import pluggy

from illusionlab.observers.protocol import Observer
from illusionlab.optimization.protocol import Optimizer
from illusionlab.scoring.objective import Objective
from illusionlab.stimuli.plate import Plate

hookspec = pluggy.HookspecMarker("illusionlab")
hookimpl = pluggy.HookimplMarker("illusionlab")


@hookspec
def register_plates() -> Mapping[str, Callable[..., Plate] | Path]:
    """`factory(**options)`, or the path of a plate file."""
    raise NotImplementedError


@hookspec
def register_objectives() -> Mapping[str, Callable[..., Objective]]:
    """`factory(brief, **options)`."""
    raise NotImplementedError


@hookspec
def register_optimizers() -> Mapping[str, Callable[..., Optimizer]]:
    """`factory(problem, **options)`."""
    raise NotImplementedError


@hookspec
def register_observers() -> Mapping[str, Callable[..., Observer]]:
    """`factory(viewing, **options)`."""
    raise NotImplementedError
