"""Offline HTML pages. Jinja escapes everything that is not marked safe here."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from illusionlab.color import from_lab, to_bytes, to_hex
from illusionlab.exports import playground, sharing, words
from illusionlab.exports.exhibit import Exhibit
from illusionlab.exports.marks import overlay
from illusionlab.exports.page_pictures import picture, proof_over, thumbnail
from illusionlab.exports.size import Size
from illusionlab.exports.svg import data_uri, svg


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
        "picture": picture,
        "proof_over": proof_over,
        "thumbnail": thumbnail,
        "marks": lambda plate: Markup(svg(overlay(plate), "Marks", paper=False)),
        "data_uri": data_uri,
        "lab_hex": lambda lab: to_hex(to_bytes(from_lab(np.array(lab)))),
        "in_words": sharing.in_words,
        "between": words.between,
        "explain": words.explain,
        "proof": words.proof,
    }
    environment.globals["drift_in_words"] = words.drift
    environment.globals["size_of"] = Size.on_screen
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
        gallery=gallery,
        problems=problems,
    )
