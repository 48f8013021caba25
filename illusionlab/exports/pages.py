"""Offline HTML pages. Jinja escapes everything that is not marked safe here."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from illusionlab.color import from_lab, to_bytes, to_hex
from illusionlab.distilled import Distilled
from illusionlab.drawing.plate import Aim, Plate
from illusionlab.exports import playground, words
from illusionlab.exports.card import Card
from illusionlab.exports.svg import data_uri, svg


@dataclass(frozen=True)
class Exhibit:
    """One plate's part of a page."""

    plate: Plate
    cards: Sequence[Card]
    aim: Aim
    notes: Sequence[str] = ()
    command: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    distilled: Distilled | None = None
    """With one, the reader can try colors of their own."""


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("illusionlab.exports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"sort_keys": False}
    environment.filters |= {
        "svg": lambda artwork, title: Markup(svg(artwork, title, detail=864)),
        "data_uri": data_uri,
        "lab_hex": lambda lab: to_hex(to_bytes(from_lab(np.array(lab)))),
        # A page gets passed around, and should not tell where its maker keeps files.
        "public": lambda value: re.sub(r"(?<![\w.])(?:[A-Z]:)?[/\\][^'\"]*[/\\]", "", str(value)),
        "explain": words.explain,
        "proof": words.proof,
    }
    return environment


def page(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def exhibition(
    title: str, exhibits: Sequence[Exhibit], gallery: bool = False, problems: Sequence[str] = ()
) -> str:
    games = [playground.describe(exhibit) for exhibit in exhibits]
    return page(
        "exhibition.html",
        title=title,
        exhibits=list(zip(exhibits, games, strict=True)),
        networks=playground.networks(exhibits),
        gallery=gallery,
        problems=problems,
    )
