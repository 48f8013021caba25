"""The observers that look side by side, and the size that they see things at."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from illusionlab.api.keywords import ScoringKeywords
from illusionlab.api.request import Request, no_use, with_degrees
from illusionlab.errors import IllusionError, check_range
from illusionlab.exports.sharing import shareable
from illusionlab.inputs.conditions import SIZES, Condition, number_in
from illusionlab.observers.calibrated import CalibratedObserver, ForAnother
from illusionlab.observers.provenance import Method, Provenance
from illusionlab.observers.settings import Inversion, Viewing
from illusionlab.optimization.records import SearchRecord
from illusionlab.optimization.settings import names_in
from illusionlab.stimuli.angles import MAX_DEGREES, MIN_DEGREES

_ANOTHER_METHOD = {"model", "reading", "gain", "recipe"}
"""With one of these, a run's steps, read-out and calibration no longer hold."""
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Juror:
    request: Request
    observer: CalibratedObserver
    name: str

    def provenance(self, degrees: float | None) -> Method:
        return replace(self._method, degrees=degrees)

    @cached_property
    def _method(self) -> Method:
        settings = shareable(self.request.settings.keywords())
        gain, options = settings["gain"], settings["observer_options"]
        return replace(
            Method.of(self.observer, None),
            observer=self.name,
            metric=settings["metric"],
            calibration=settings["calibration"] if gain is None else f"gain {gain:g}",
            observer_options=" ".join(f"{n}={value}" for n, value in options.items()) or None,
        )


@dataclass(frozen=True)
class Jury:
    requests: Sequence[Request]
    sizes: Mapping[str, float]
    """Those of SIZES that were given for all."""
    size_is_swept: bool

    @classmethod
    def of(cls, settings: Mapping[str, Any], swept: Sequence[str]) -> Self:
        named = settings.get("observer")
        if not (observers := named if isinstance(named, list | tuple) else [named]):
            raise IllusionError("the list of observers is empty")
        sizes = {name: settings[name] for name in SIZES if settings.get(name) is not None}
        if sizes and "degrees" in swept:
            raise IllusionError(f"{next(iter(sizes))} is given, and degrees are also swept")
        # A distance may be for widths that only a table or a sweep has.
        shared = {**settings} if "width_cm" in sizes else {**settings, "distance_cm": None}
        known = ScoringKeywords.__annotations__
        requests = [Request.of(shared | {"observer": each}, known) for each in observers]
        return cls(_with_own_options(requests), sizes, bool({*swept} & {*SIZES}))

    def after(self, run: SearchRecord) -> Self:
        """With a run's settings for those that were not given."""
        return replace(self, requests=[_after(run, request) for request in self.requests])

    @property
    def metric(self) -> str:
        return self.requests[0].settings.criteria.metric

    def degrees(self, condition: Condition) -> float | None:
        """None if neither the condition nor the settings give a size."""
        own = {n: number_in(condition.cells[n], n) for n in SIZES if n in condition.cells}
        sizes = {"degrees": own["degrees"]} if "degrees" in own else {**self.sizes, **own}
        degrees: float | None = with_degrees(sizes).get("degrees")
        check_range("degrees", degrees, MIN_DEGREES, MAX_DEGREES)
        return degrees and float(degrees)

    @cached_property
    def names(self) -> list[str]:
        """Numbered, if two would have the same."""
        given = (request.settings.viewing.observer for request in self.requests)
        names = [Provenance.recorded(name, {}, None).observer for name in given]
        return [f"{n} ({i})" if names.count(n) > 1 else n for i, n in enumerate(names, start=1)]

    @cached_property
    def jurors(self) -> list[Juror]:
        """Opened on first use. A setting is refused only if none of them has a use for it."""
        requests, observers = _opened(self.requests, self.names)
        names = self.names
        demands = self.requests[0].demands | ({"degrees"} if self.size_is_swept else set())
        ignored = [observer.profile.ignores & demands for observer in observers]
        if by_all := demands.intersection(*ignored):
            raise IllusionError(f"{no_use(names[0], sorted(by_all))}; leave that out")
        for name, settings in zip(names, ignored, strict=True):
            if settings:
                _log.warning("The %s, and does without.", no_use(name, sorted(settings)))
        return [*map(Juror, requests, observers, names)]

    def warn_of_sizes(self, table: str) -> None:
        """For a table that has several."""
        for juror in self.jurors:
            if "degrees" in juror.observer.profile.ignores and not self.size_is_swept:
                _log.warning("The observer %r has no use for the sizes in %s.", juror.name, table)


def _opened(
    requests: Sequence[Request], names: Sequence[str]
) -> tuple[list[Request], list[CalibratedObserver]]:
    """A calibration goes to those that it was fitted for."""
    kept, observers, refusals = [], [], {}
    for request, name in zip(requests, names, strict=True):
        kept.append(request)
        try:
            observers.append(replace(request, given={}).observer()())
        except ForAnother as error:
            refusals[name] = error
            if len(refusals) == len(requests):
                raise next(iter(refusals.values())) from None
            kept[-1] = replace(request, settings=request.settings.but(calibration=None))
            observers.append(replace(kept[-1], given={}).observer()())
    for name in refusals:
        _log.warning("The calibration is another observer's, so %r does without.", name)
    return kept, observers


def _with_own_options(requests: list[Request]) -> list[Request]:
    """Each observer is spared the options that are only another's."""
    options = requests[0].settings.viewing.observer_options
    if len(requests) == 1 or not options:
        return requests
    entries = (
        request.entry("observer", request.settings.viewing.observer, {}) for request in requests
    )
    known = [{*entry.option_types()} for entry in entries]
    spared = []
    for request, own in zip(requests, known, strict=True):
        others = set().union(*known) - own
        kept = {name: v for name, v in options.items() if name.replace("-", "_") not in others}
        spared.append(replace(request, settings=request.settings.but(observer_options=kept)))
    return spared


def _after(run: SearchRecord, request: Request) -> Request:
    """The run's metric and objective and, unless another one looks, its observer's settings."""
    as_run = Request(run.setup.settings, {}, {}).resuming(
        run.setup, replace(run.origin, objects=())
    )
    saved, asked = (
        as_run.settings.keywords(),
        request.settings.keywords().keys() - request.automatic,
    )
    kept = {"metric", "either_way"}
    if "objective" not in {*asked, *run.origin.objects}:
        kept |= {"objective", "objective_options"}
    if "observer" in run.origin.objects and "observer" not in asked:
        raise IllusionError("this run's observer was a Python object; give it again, or another")
    if request.given.get("observer", saved["observer"]) == saved["observer"]:
        method = set() if asked & _ANOTHER_METHOD else names_in(Viewing, Inversion)
        kept |= {"observer", "observer_options", *method} - {"degrees", "device", "precision"}
    kept -= {*asked, "gain"} if "calibration" in asked else asked
    return replace(request, settings=request.settings.but(**{name: saved[name] for name in kept}))
