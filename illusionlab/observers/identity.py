"""What an observer's raw readings depend on. Calibrations and distilled files are tied to it."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from illusionlab.files import file_name, is_absolute, typed
from illusionlab.observers.settings import Way

_UNNAMED = "diffusion"
"""Files of format 1 may name a model and no observer. Only this one wrote such files."""


@dataclass(frozen=True, kw_only=True)
class ModelIdentity:
    """A diffusion model, and how it is read."""

    model: str | None
    revision: str
    prompt: str
    readout: str | None
    depth: int
    steps: int
    overview: bool | None
    reading: Way = "panels"
    """Files that do not say are older than glances."""

    def __post_init__(self) -> None:
        # A folder's revision is the digest of its files, so where it lies says nothing more.
        if self.model and is_absolute(self.model):
            object.__setattr__(self, "model", file_name(self.model))


@dataclass(frozen=True, kw_only=True)
class Identity:
    observer: str
    observer_options: Mapping[str, Any] = field(default_factory=dict)
    revision: str | None = None
    """What the observer's own record gives as such."""
    model: ModelIdentity | None = None

    def __post_init__(self) -> None:
        name, _, variant = self.observer.partition(":")
        options = {**self.observer_options, **({"variant": variant} if variant else {})}
        options = {key.replace("-", "_"): _plain(value) for key, value in options.items()}
        object.__setattr__(self, "observer", name)
        object.__setattr__(self, "observer_options", options)

    def to_json(self) -> dict[str, Any]:
        named = {"observer": self.observer, "observer_options": dict(self.observer_options)}
        revision = {"revision": self.revision} if self.revision else {}
        return named | revision | (asdict(self.model) if self.model else {})

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """From `to_json`'s keys, which lie side by side."""
        model = typed(ModelIdentity, data) if "overview" in data else None
        named = {"observer": _UNNAMED} if model else {}
        return replace(typed(cls, {**named, **data, "model": None}), model=model)

    def against(self, other: "Identity") -> str:
        """In words, how this one differs from the other. Empty if it does not."""
        ours, theirs = self.to_json(), other.to_json()
        names = ["observer"] if self.observer != other.observer else [*(ours | theirs)]
        return "; ".join(
            f"{name} {ours.get(name)!r}, not {theirs.get(name)!r}"
            for name in names
            if ours.get(name) != theirs.get(name)
        )


def _plain(value: object) -> object:
    """The same whether it was typed or given in Python, and with no folder in it."""
    text = str(value)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    with suppress(ValueError):
        return float(text)
    if name := file_name(text):
        return text if name == text else f"{name} #{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return hashlib.sha256(text.encode()).hexdigest()[:8] if text else text
