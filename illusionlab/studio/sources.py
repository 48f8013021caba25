"""From what a page names to a plate, kept loaded so that a new color costs little."""

import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path, PurePath

from illusionlab.api import exhibits
from illusionlab.api.estimates import estimator
from illusionlab.api.plates import load_plate
from illusionlab.errors import IllusionError
from illusionlab.exports.card import Card
from illusionlab.extensions.registry import Registry
from illusionlab.files import check_limit, file_name, read_text, write_whole
from illusionlab.inputs import yaml_tree
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.stimuli.plate import Plate
from illusionlab.studio.messages import FieldError, at, noting
from illusionlab.studio.options import Option, of_entry, of_file
from illusionlab.studio.workspace import FILES, Workspace, plain_name

PLATE_SUFFIXES = ".yaml", ".yml"
_KEPT = 6
"""Plates. One of a photograph takes 40 MB, and each click on it makes another."""


@dataclass(frozen=True)
class Source:
    """All that decides a plate's drawing and slots."""

    plate: str
    """A registered name, or a stored file. For a draft, the name to save it under."""
    text: str | None = None
    """A draft's YAML."""
    options: Mapping[str, str] = field(default_factory=dict, hash=False)
    papers: str | None = None

    @property
    def is_file(self) -> bool:
        return self.text is None and self.plate.startswith(f"{FILES}/")

    @property
    def title(self) -> str:
        return PurePath(self.plate).stem if self.is_file else self.plate

    @property
    def file_name(self) -> str:
        """Of a draft."""
        return re.sub(r"(?i)(\.ya?ml)?$", ".yaml", plain_name(self.plate).name, count=1)


@dataclass(frozen=True, eq=False)
class Loaded:
    plate: Plate
    uncut: Plate
    """Without the papers."""
    offered: tuple[Option, ...]
    options: Mapping[str, str]
    """Those that were changed, as a command gives them."""
    freeing: str | None
    """The papers, if they free a derived color, so that a command needs them to set it."""
    notes: tuple[str, ...]

    @cached_property
    def usual_colors(self) -> Mapping[str, str]:
        if self.uncut.examples:
            return Card.of(self.uncut, self.uncut.examples[0]).colors
        return (exhibits.shipped(self.uncut) or exhibits.unsearched(self.uncut)).cards[0].colors

    @cached_property
    def evaluator(self) -> Evaluator:
        return estimator(self.plate)


def load(workspace: Workspace, source: Source) -> Loaded:
    with at("plate"):
        # The user may edit a stored plate in another program.
        edited = workspace.file(source.plate).stat().st_mtime_ns if source.is_file else 0
    return _load(workspace, source, edited)


def offered(workspace: Workspace, source: Source) -> tuple[Option, ...]:
    """Also for a plate that does not load, since an option may be what it lacks."""
    with _opened(workspace, source) as (_, options):
        return options


def saved(workspace: Workspace, source: Source) -> Source:
    """With a draft stored, so that a command can name it."""
    if source.text is None:
        return source
    name = found(workspace, source) or workspace.store(source.file_name, source.text.encode())
    return replace(source, plate=name, text=None)


def found(workspace: Workspace, source: Source) -> str | None:
    """What a command calls it. A draft has a name once a file of its own holds its text."""
    if source.text is None:
        return source.plate
    # The file that it was opened from may have another encoding, and other line ends.
    own = PurePath(source.file_name)
    for name in workspace.names_in(FILES):
        if PurePath(name).stem == own.stem and name.lower().endswith(PLATE_SUFFIXES):
            with suppress(IllusionError):
                text = read_text(workspace.file(name), yaml_tree.MAX_BYTES)
                if text.splitlines() == source.text.splitlines():
                    return name
    return workspace.find(own.name, source.text.encode())


@lru_cache(_KEPT)
def _load(workspace: Workspace, source: Source, edited: int) -> Loaded:
    with noting() as notes, _opened(workspace, source) as (plate, options):
        given = {
            option.name: text
            for option in options
            if (text := source.options.get(option.name, "").strip()) not in ("", option.default)
        }
        values: dict[str, str | Path] = dict(given)
        for name in given.keys() & {option.name for option in options if option.kind == "file"}:
            with at(f"options.{name}"):
                values[name] = workspace.file(given[name])
        try:
            uncut = load_plate(plate, plate_options=values)
        except IllusionError as error:
            raise _placed(str(error), source, plate, given) from None
        with at("papers"):
            cut = source.papers and load_plate(uncut, papers=workspace.file(source.papers))
    freeing = source.papers if cut and cut.settable != uncut.settable else None
    return Loaded(
        cut or uncut, uncut, options, given, freeing, tuple(map(workspace.relative, notes))
    )


@contextmanager
def _opened(workspace: Workspace, source: Source) -> Iterator[tuple[str, tuple[Option, ...]]]:
    """What `load_plate` is to be given. A draft lies among the stored files, which it may name."""
    if source.text is not None:
        draft = workspace.root / FILES / f".{uuid.uuid4().hex}.yaml"
        with at("text"):
            check_limit(source.file_name, len(source.text.encode()), yaml_tree.MAX_BYTES)
            write_whole(draft, source.text)
        try:
            yield str(draft), of_file(draft)
        except FieldError as error:
            name = PurePath(source.file_name)
            message = str(error).replace(str(draft), name.name).replace(draft.stem, name.stem)
            raise FieldError(message, error.field, error.line) from None
        finally:
            draft.unlink()
    else:
        with at("plate"):
            if source.is_file:
                yield str(path := workspace.file(source.plate)), of_file(path)
            else:
                yield source.plate, of_entry(Registry().find("plate", source.plate))


def _placed(message: str, source: Source, plate: str, given: Mapping[str, str]) -> FieldError:
    """On the draft's line, or at the option that the message names."""
    if source.text is not None and (line := re.match(rf"{re.escape(plate)}:(\d+): ", message)):
        return FieldError(message, "text", int(line[1]))
    stored = {name: value for name, value in given.items() if value.startswith(f"{FILES}/")}
    files = [name for name, value in stored.items() if file_name(value) in message]
    words = [word for word in re.findall(r"\w+", message) if word in given]
    if blamed := files or words or ([*given] if len(given) == 1 else []):
        return FieldError(message, f"options.{blamed[0]}")
    return FieldError(message, "options" if given else "plate" if source.text is None else "text")
