"""What the page offers: plates, observers and formats, and plates as text to begin editing from."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from illusionlab.api.plates import list_all
from illusionlab.api.rendering import SUFFIXES
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.extensions.registry import Registry
from illusionlab.files import composed, file_name, read_text
from illusionlab.inputs import yaml_tree
from illusionlab.studio import sources
from illusionlab.studio.sources import PLATE_SUFFIXES, Source
from illusionlab.studio.workspace import FILES, Workspace


@dataclass(frozen=True)
class Catalog:
    folder: str
    plates: list[Mapping[str, str]]
    """Each with its name, package and description."""
    problems: list[str]
    observers: list[str]
    formats: tuple[str, ...]
    first_plates: Mapping[str, str]
    """By the screen that opens with it."""
    starter: str


def observers(workspace: Workspace) -> list[str]:
    """Those that need nothing but a name, with the live one first, and the distilled files."""
    names = [name for name in Registry().entries["observer"] if name != DEFAULTS.distilled]
    names += [name for name in workspace.names_in(FILES) if name.lower().endswith(".npz")]
    return sorted(names, key=lambda name: name != DEFAULTS.live_observer)


def catalog(workspace: Workspace) -> Catalog:
    listing = list_all()
    return Catalog(
        folder=str(workspace.root),
        plates=listing["plates"],
        problems=listing["problems"],
        observers=observers(workspace),
        formats=SUFFIXES,
        first_plates={
            "plates": DEFAULTS.plain_plate,
            "words": DEFAULTS.words_plate,
            "photograph": DEFAULTS.photograph_plate,
        },
        starter=(files("illusionlab.inputs") / "starter.yaml").read_text(encoding="utf-8"),
    )


def own_plates(workspace: Workspace) -> list[str]:
    return [name for name in workspace.names_in(FILES) if name.lower().endswith(PLATE_SUFFIXES)]


@dataclass(frozen=True)
class Renaming:
    """A file may be stored under another name than its own, and always lies beside the plate."""

    text: str
    names: Mapping[str, str]
    """By the name that the plate may have for each."""

    def done(self) -> str:
        names = {composed(old): new for old, new in self.names.items()}
        text = self.text
        tokens: list[Any] = []
        with suppress(yaml.YAMLError):  # A draft may be half typed.
            tokens.extend(yaml.scan(text))
        # Each value on its own, so that keys, comments and the layout stay as they were typed.
        for before, token in reversed([*pairwise(tokens)]):
            if token.id == "<scalar>" and before.id != "?" and token.style not in ("|", ">"):
                new = names.get(composed(file_name(token.value)), token.value)
                if new != token.value:
                    start, end = token.start_mark.index, token.end_mark.index
                    text = text[:start] + _scalar(new) + text[end:]
        return text


def as_draft(workspace: Workspace, source: Source) -> Source:
    """The same plate as text. Files that it names are copied to where a draft finds them."""
    options, name = dict(source.options), source.title
    if source.is_file:
        text = read_text(workspace.file(source.plate), yaml_tree.MAX_BYTES)
    elif isinstance(path := Registry().find("plate", source.plate).factory, Path):
        text, name = read_text(path, yaml_tree.MAX_BYTES), f"my-{name}"
        stored = {
            beside.name: file_name(workspace.store(beside.name, beside.read_bytes()))
            for beside in path.parent.iterdir()
            if beside.name in text and beside.is_file() and beside != path
        }
        text = Renaming(text, stored).done()
    else:
        text, name, options = _around_generator(workspace, source), f"my-{name}", {}
    return Source(name, text, options, source.papers)


def _around_generator(workspace: Workspace, source: Source) -> str:
    loaded = sources.load(workspace, source)
    lines = []
    for option in loaded.offered:
        if value := loaded.options.get(option.name, option.default):
            value = file_name(value) if option.kind == "file" else value
            lines.append(f"  {option.name}: {_scalar(value)}\n")
    return f"generator: {_scalar(source.plate)}\n" + "with:\n" * bool(lines) + "".join(lines)


def _scalar(text: str) -> str:
    return text if re.fullmatch(r"\w[\w.-]*", text) else json.dumps(text, ensure_ascii=False)
