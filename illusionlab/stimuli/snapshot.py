"""A plate as JSON, so that a run holds its own copy and a worker needs no files."""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from illusionlab.errors import IllusionError
from illusionlab.stimuli.goal import Goal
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
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {"type": "map", "items": {key: to_json(item) for key, item in value.items()}}
    if isinstance(value, tuple | list):
        return [to_json(item) for item in value]
    if type(value) in _TYPES.values():
        parts = ((field, to_json(getattr(value, field.name))) for field in fields(value))
        return {"type": type(value).__name__} | {
            field.name: part for field, part in parts if part != to_json(field.default)
        }
    return value


def from_json(data: Any) -> Any:
    if isinstance(data, list):
        return tuple(from_json(item) for item in data)
    if not isinstance(data, dict):
        return data
    if data["type"] == "map":
        return {key: from_json(item) for key, item in data["items"].items()}
    if data["type"] == "mask":
        packed = np.frombuffer(_inflate(data["bits"]), dtype=np.uint8)
        bits = np.unpackbits(packed)[: int(np.prod(data["shape"]))]
        return bits.reshape(data["shape"]).astype(np.bool_)
    return _TYPES[data["type"]](**{k: from_json(v) for k, v in data.items() if k != "type"})


def pack(plate: Plate) -> str:
    """As one word, for a cell of a table."""
    return base64.b64encode(zlib.compress(json.dumps(to_json(plate)).encode())).decode()


def unpack(text: str) -> Plate:
    try:
        plate = from_json(json.loads(_inflate(text)))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, zlib.error):
        plate = None
    if not isinstance(plate, Plate):
        raise IllusionError("the saved plate is damaged")
    return plate


def _inflate(text: str) -> bytes:
    return zlib.decompressobj().decompress(base64.b64decode(text), _MAX_UNPACKED)


def alike(plate: Plate, saved: Mapping[str, Any]) -> bool:
    """Whether a search could tell the two apart. Words and the reveal do not count."""
    current = to_json(plate)
    ignored = {"name", "description", "origin", "reveal", "scene"}
    return list(current["slots"]["items"]) == list(saved["slots"]["items"]) and all(
        current.get(key) == saved.get(key) for key in {*current, *saved} - ignored
    )
