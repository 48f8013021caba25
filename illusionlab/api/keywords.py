"""The keywords that several functions share, spelled out so that an editor can offer them."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeAlias, TypedDict, TypeVar, get_args

from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.files import PathLike, explaining_os_errors
from illusionlab.observers.protocol import Observer
from illusionlab.observers.settings import Precision, Readout, Way
from illusionlab.optimization.protocol import Optimizer
from illusionlab.optimization.settings import Settings
from illusionlab.scoring.objective import Objective
from illusionlab.scoring.settings import Metric
from illusionlab.stimuli.palettes import Palette

Options: TypeAlias = Mapping[str, Any]
Papers: TypeAlias = PathLike | Sequence[str]
Choices: TypeAlias = Mapping[str, Papers]
Ranges: TypeAlias = Mapping[str, str | Sequence[float]]
ObserverLike: TypeAlias = PathLike | Observer | Callable[..., Observer]
OptimizerLike: TypeAlias = str | Optimizer | Callable[..., Optimizer]
_Arguments = ParamSpec("_Arguments")
_Returned = TypeVar("_Returned")


class _HowViewed(TypedDict, total=False):
    observer_options: Options | None
    steps: int | None
    degrees: float | None
    width_cm: float | None
    distance_cm: float | None
    gain: float | None
    calibration: PathLike | None
    model: PathLike | None
    prompt: str | None
    device: str | None
    precision: Precision | None
    readout: Readout | None
    reading: Way | None
    depth: int | None


class ViewingKeywords(_HowViewed, total=False):
    observer: ObserverLike | None


class _Judging(TypedDict, total=False):
    metric: Metric | None
    objective: str | Objective | Callable[..., Objective] | None
    objective_options: Options | None
    either_way: bool | None
    recipe: str | None


class ScoringKeywords(_Judging, ViewingKeywords, total=False):
    pass


class JuryKeywords(_Judging, _HowViewed, total=False):
    """For a function that takes several observers, under a parameter of its own."""


class SpaceKeywords(ScoringKeywords, total=False):
    plate_options: Options | None
    fix: Palette | None
    choose: Choices | None
    papers: Papers | None
    bound: Ranges | None
    tolerance: float | None
    min_lightness: float | None
    max_chroma: float | None
    gap: float | None


class AtlasKeywords(SpaceKeywords, total=False):
    seed: int | None
    start: PathLike | None


class RunKeywords(SpaceKeywords, total=False):
    budget: int | None
    batch: int | None


class SearchKeywords(RunKeywords, total=False):
    optimizer: OptimizerLike | None
    optimizer_options: Options | None
    seed: int | None
    rough: int | None
    rough_steps: int | None
    finalists: int | None
    start: PathLike | None


def command(function: Callable[_Arguments, _Returned]) -> Callable[_Arguments, _Returned]:
    """For public functions: `help` lists `**settings`, and a bad path is an error of ours."""

    @wraps(function)
    def run(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Returned:
        with explaining_os_errors():
            return function(*arguments, **keywords)

    signature = inspect.signature(function)
    *own, last = signature.parameters.values()
    if last.kind is last.VAR_KEYWORD:
        defaults = Settings().keywords()
        defaults |= {"observer": DEFAULTS.observer, "optimizer": DEFAULTS.optimizer}
        shared = [
            inspect.Parameter(name, last.KEYWORD_ONLY, default=defaults.get(name), annotation=hint)
            for name, hint in get_args(last.annotation)[0].__annotations__.items()
        ]
        vars(run)["__signature__"] = signature.replace(parameters=[*own, *shared])
    return run
