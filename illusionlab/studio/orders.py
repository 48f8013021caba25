"""The forms of the page, each checked field by field and turned into a job."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal

from illusionlab.api.defaults import PAPER
from illusionlab.api.rendering import SUFFIXES
from illusionlab.api.request import Request
from illusionlab.api.searching import load
from illusionlab.color import parse_color
from illusionlab.design.corrections.legibility import Legibility
from illusionlab.errors import IllusionError, unknown
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.inputs.collection import Pick, encode_collection
from illusionlab.inputs.images import PICTURE_SUFFIXES
from illusionlab.stimuli.slots import Fixed
from illusionlab.studio import catalog, sources
from illusionlab.studio.bench import Bench, changed
from illusionlab.studio.calls import Call
from illusionlab.studio.collection import Collection
from illusionlab.studio.jobs import Job, Jobs
from illusionlab.studio.messages import FieldError, at
from illusionlab.studio.workspace import RESULTS, Workspace, plain_name


@dataclass(frozen=True)
class Search:
    bench: Bench
    observer: str = DEFAULTS.live_observer
    budget: str = ""
    seed: str = ""

    def job(self, workspace: Workspace, jobs: Jobs) -> Job:
        budget, seed = _number("budget", self.budget, int), _number("seed", self.seed, int)
        settings = _settings(workspace, self.observer, budget=budget, seed=seed)
        bench, loaded = self.bench.settled(workspace)
        source, slots = bench.source, loaded.plate.slots
        fix = {
            name: color
            for name, color in changed(loaded.plate, bench.colors).items()
            if name in bench.locked or isinstance(slots[name], Fixed)
        }
        keywords = {"plate_options": source.options, "papers": source.papers, "fix": fix}
        return Job(source.title, Call("search", source.plate, keywords | settings), bench)


@dataclass(frozen=True)
class Export:
    bench: Bench
    format: str
    view: str = ""
    width: str = ""
    masks: bool = False
    paper: str = PAPER

    def job(self, workspace: Workspace, jobs: Jobs) -> Job:
        if self.format not in SUFFIXES:
            raise unknown("format", self.format, SUFFIXES)
        bench = self.bench.settled(workspace)[0]
        pick, rank = _pick(workspace, jobs, bench)
        keywords = {
            "plate_options": pick.plate_options,
            "papers": pick.papers,
            "rank": rank,
            "view": self.view or None,
            "width": _number("width", self.width, int),
            "masks": self.masks,
            "paper": self.paper != PAPER and self.paper,
        }
        out = {"out": plain_name(bench.source.title + self.format).name}
        call = Call("render", pick.plate, keywords, {} if rank else pick.colors, out)
        return Job(bench.source.title, call)


@dataclass(frozen=True)
class Worksheet:
    format: Literal[".pdf", ".html"] = ".pdf"
    paper: str = PAPER
    different: bool = True

    def job(self, workspace: Workspace, jobs: Jobs) -> Job:
        if not (entries := Collection(workspace).entries()):
            raise IllusionError("collect a palette first")
        picks = [_pick(workspace, jobs, entry.bench)[0] for entry in entries]
        listed = workspace.store("worksheet.json", encode_collection(picks).encode())
        keywords = {
            "paper": self.paper != PAPER and self.paper,
            "different": None if self.different else 0,
        }
        out = {"out": f"worksheet{self.format}"}
        return Job("worksheet", Call("gallery", listed, keywords, {}, out))


@dataclass(frozen=True)
class Audit:
    file: str = ""
    observer: str = DEFAULTS.live_observer
    degrees: str = ""

    def job(self, workspace: Workspace, jobs: Jobs) -> Job:
        with at("file"):
            name = workspace.file(self.file).name
        degrees = _number("degrees", self.degrees, float)
        settings = _settings(workspace, self.observer, degrees=degrees)
        return Job(name, Call("audit", self.file, settings))


@dataclass(frozen=True)
class Correct:
    on: str
    as_on: str
    file: str = ""
    shape: Literal["patch", "text"] = "patch"
    min_contrast: str = ""
    observer: str = DEFAULTS.live_observer

    def job(self, workspace: Workspace, jobs: Jobs) -> Job:
        with at("as_on"):
            old = parse_color(self.as_on)
        with at("on"):
            new = parse_color(self.on)
        with at("min_contrast"):
            least = _number("min_contrast", self.min_contrast, float)
            Legibility(new, 1 if least is None else least)
        with at("file"):
            path = PurePath(workspace.file(self.file).name)
        outputs = {"page": "index.html"}
        if path.suffix.lower() not in PICTURE_SUFFIXES:
            outputs["out"] = f"{path.stem}-corrected{path.suffix}"
        shape = self.shape != "patch" and self.shape
        keywords = {"on": new, "as_on": old, "shape": shape, "min_contrast": least}
        call = Call(
            "correct", self.file, keywords | _settings(workspace, self.observer), {}, outputs
        )
        return Job(path.name, call)


ORDERS: dict[str, type[Search | Export | Worksheet | Audit | Correct]] = {
    "search": Search,
    "render": Export,
    "gallery": Worksheet,
    "audit": Audit,
    "correct": Correct,
}


def _settings(workspace: Workspace, observer: str, **numbers: float | None) -> dict[str, Any]:
    """Only a listed observer is taken, since another name could be any file's."""
    with at("observer"):
        if observer not in (known := catalog.observers(workspace)):
            raise unknown("observer", observer, known)
    for name, value in numbers.items():
        with at(name):
            Request.of({name: value}, [name])
    return numbers | {"observer": observer}


def _number(name: str, text: str, kind: type[int | float]) -> float | None:
    """In the command line's words, if it is none."""
    try:
        return kind(text) if text.strip() else None
    except ValueError:
        flag, noun = name.replace("_", "-"), "integer" if kind is int else "float"
        message = f"Invalid value for '--{flag}': {text!r} is not a valid {noun}."
        raise FieldError(message, name) from None


def _pick(workspace: Workspace, jobs: Jobs, bench: Bench) -> tuple[Pick, int | None]:
    """From its run, with its rank, if it is a palette that the run found: that keeps its score."""
    run = f"{RESULTS}/{bench.run}"
    with suppress(IllusionError):  # The run is under way, or was deleted.
        status = jobs.status(bench.run or "")
        same = status.job.bench and status.job.bench.source == bench.source
        if same and status.state == "done":  # A cancelled run's ranks change if it is continued.
            for rank, score in enumerate(load(workspace.root / run).palettes, start=1):
                if bench.colors.items() <= score.colors.items():
                    return Pick(run, bench.colors), rank
    loaded = sources.load(workspace, bench.source)
    colors = changed(loaded.plate, bench.colors) or bench.colors
    return Pick(bench.source.plate, colors, loaded.options, loaded.freeing), None
