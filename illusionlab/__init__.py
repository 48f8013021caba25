"""Find color illusions with diffusion models. Plugins import `illusionlab.kit`."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from illusionlab.stimuli.pictured import Pictured

# Not lazily, so that the name is the function's even once its package has been imported.
from illusionlab.studio import studio

if TYPE_CHECKING:
    from illusionlab.api.auditing import audit
    from illusionlab.api.comparing import compare
    from illusionlab.api.correcting import correct
    from illusionlab.api.distilling import distill
    from illusionlab.api.explaining import explain
    from illusionlab.api.galleries import gallery
    from illusionlab.api.mapping import atlas
    from illusionlab.api.people import calibrate, validate
    from illusionlab.api.perceiving import perceive
    from illusionlab.api.plates import list_all as list
    from illusionlab.api.plates import load_plate, new, schema
    from illusionlab.api.rendering import render
    from illusionlab.api.scoring import score
    from illusionlab.api.searching import Interrupted, load, search
    from illusionlab.api.studying import convert, study
    from illusionlab.errors import IllusionError
    from illusionlab.optimization.results import Result
    from illusionlab.scoring.scores import Score

# Python started in a checkout imports this folder, whose plugins/ and plates/ lie beside it.
if not Path(__path__[0], "plugins").is_dir():
    __path__.append(str(Path(__path__[0]).parent))


def _draw(value: Any) -> bytes:
    from illusionlab.api.exhibits import picture

    return picture(value)


Pictured._draw = _draw

# `list` is left out, so that a star import does not hide the built-in.
__all__ = [
    "IllusionError",
    "Interrupted",
    "Result",
    "Score",
    "atlas",
    "audit",
    "calibrate",
    "compare",
    "convert",
    "correct",
    "distill",
    "explain",
    "gallery",
    "load",
    "load_plate",
    "new",
    "perceive",
    "render",
    "schema",
    "score",
    "search",
    "studio",
    "study",
    "validate",
]

_HOMES = {
    "api.auditing": ["audit"],
    "api.comparing": ["compare"],
    "api.correcting": ["correct"],
    "api.distilling": ["distill"],
    "api.mapping": ["atlas"],
    "api.people": ["calibrate", "validate"],
    "api.studying": ["convert", "study"],
    "api.perceiving": ["perceive"],
    "api.plates": ["list", "load_plate", "new", "schema"],
    "api.galleries": ["gallery"],
    "api.rendering": ["render"],
    "api.explaining": ["explain"],
    "api.scoring": ["score"],
    "api.searching": ["Interrupted", "load", "search"],
    "errors": ["IllusionError"],
    "optimization.results": ["Result"],
    "scoring.scores": ["Score"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Each command's libraries load only when it is used."""
        for home, names in _HOMES.items():
            if name in names:
                module = import_module(f"illusionlab.{home}")
                return getattr(module, "list_all" if name == "list" else name)
        raise AttributeError(f"module 'illusionlab' has no attribute {name!r}")

    def __dir__() -> "list[str]":
        return [*__all__, "list"]
