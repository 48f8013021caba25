"""A plate as JSON, so that a run holds its own copy and a worker needs no files."""

import base64
import json
import math
import zlib
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from illusionlab.files import reading
from illusionlab.stimuli.goal import Goal
from illusionlab.stimuli.marks import Mark
from illusionlab.stimuli.photo import Photo
from illusionlab.stimuli.plate import Apart, Plate
from illusionlab.stimuli.shapes import Bitmap, Ellipse, Panel, Polygon, Rect, Shape
from illusionlab.stimuli.slots import Adjust, Blend, Choice, Fixed, Free

_MAX_UNPACKED = 16 << 20

_PARTS = (
    Adjust,
    Apart,
    Bitmap,
    Blend,
    Choice,
    Ellipse,
    Fixed,
    Free,
    Goal,
    Mark,
    Panel,
    Polygon,
    Rect,
    Shape,
)
_TYPES = {kind.__name__: kind for kind in (Plate, *_PARTS)}


def to_json(value: Any) -> Any:
    """Fields at their defaults are left out, so that a new field does not change old plates."""
    if isinstance(value, np.ndarray):
        bits = base64.b64encode(zlib.compress(np.packbits(value).tobytes())).decode()
        return {"type": "mask", "shape": list(value.shape), "bits": bits}
    if isinstance(value, Photo):
        return {"type": "photo", "png": base64.b64encode(value.png).decode()}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {"type": "map", "items": {key: to_json(item) for key, item in value.items()}}
    if isinstance(value, tuple | list):
        return [to_json(item) for item in value]
    if type(value) in _TYPES.values():
        return {"type": type(value).__name__} | {
            field.name: part
            for field in fields(value)
            if (own := getattr(value, field.name)) is not field.default
            and (part := to_json(own)) != to_json(field.default)
        }
    return value


def from_json(data: Any) -> Any:
    if isinstance(data, list):
        return tuple(from_json(item) for item in data)
    if not isinstance(data, dict):
        return data
    if data["type"] == "map":
        return {key: from_json(item) for key, item in data["items"].items()}
    if data["type"] == "photo":
        return Photo.from_png(base64.b64decode(data["png"]))
    if data["type"] == "mask":
        packed = np.frombuffer(_inflate(data["bits"]), dtype=np.uint8)
        bits = np.unpackbits(packed)[: int(np.prod(data["shape"]))]
        return bits.reshape(data["shape"]).astype(np.bool_)
    kind, parts = _TYPES[data["type"]], {k: from_json(v) for k, v in data.items() if k != "type"}
    for name, part in parts.items():
        if not _is_a(part, _hints(kind)[name]):
            raise TypeError(f"{kind.__name__}.{name} is a {type(part).__name__}")
    return kind(**parts)


def restore(data: Any) -> Plate:
    if not isinstance(plate := from_json(data), Plate):
        raise TypeError("it is no plate")
    return plate


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _is_a(value: Any, hint: Any) -> bool:
    """Saved plates come from other people too, and their parts go into pages."""
    origin, inner = get_origin(hint), get_args(hint)
    if origin is Literal:
        return value in inner
    if origin in (Union, UnionType):
        return any(_is_a(value, choice) for choice in inner)
    if origin is tuple:
        if not isinstance(value, tuple):
            return False
        inner = inner[:1] * len(value) if inner[-1] is ... else inner
        return len(value) == len(inner) and all(map(_is_a, value, inner))
    if origin is Mapping:
        return isinstance(value, Mapping) and all(_is_a(item, inner[1]) for item in value.values())
    if hint in (float, bool):
        return isinstance(value, int | float) and math.isfinite(value)
    return isinstance(value, hint if hint in (str, int, NoneType, Photo, *_PARTS) else np.ndarray)


def pack(plate: Plate) -> str:
    """As one word, for a cell of a table."""
    return base64.b64encode(zlib.compress(json.dumps(to_json(plate)).encode())).decode()


def unpack(text: str) -> Plate:
    with reading("the saved plate"):
        return restore(json.loads(_inflate(text)))


def _inflate(text: str) -> bytes:
    return zlib.decompressobj().decompress(base64.b64decode(text), _MAX_UNPACKED)


def alike(plate: Plate, other: Plate) -> bool:
    """Whether a search could tell the two apart. Words and the reveal do not count,
    nor the viewing size, which is among a search's settings."""
    ignored = {
        "name",
        "description",
        "origin",
        "reveal",
        "scene",
        "degrees",
        "slots",
        "caveat",
        "examples",
        "marks",
    }
    counted = [field.name for field in fields(Plate) if field.name not in ignored]
    counted.sort(key="panels".__eq__)  # Last, since they take nearly all the time.
    return [*plate.slots.items()] == [*other.slots.items()] and all(
        to_json(getattr(plate, name)) == to_json(getattr(other, name)) for name in counted
    )
