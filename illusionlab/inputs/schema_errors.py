"""Words what pydantic finds wrong in a plate file, on the line where it stands."""

from typing import Any, get_args

from pydantic import (
    ValidationError,
)

from illusionlab.inputs.yaml_tree import LineError, Text
from illusionlab.stimuli.goal import Wish

_WRONG_FORM = "missing", "tuple_type", "list_type", "dict_type", "too_long", "too_short"
_FORMS = {
    **dict.fromkeys(["rect", "stripes", "checkers", "at"], "[x, y, width, height]"),
    **dict.fromkeys(["lightness", "chroma", "hue", "arc"], "[from, to]"),
    **dict.fromkeys(["mix", "multiply", "between", "gradient"], "[first, second]"),
    **dict.fromkeys(["differ", "match", "steady", *get_args(Wish)], "[a, b], with two targets"),
    "size": "[width, height]",
    "circle": "[x, y, radius]",
    "ellipse": "[x, y, radius across, radius down]",
    "ring": "[x, y, inner radius, outer radius]",
    "polygon": "[[x, y], [x, y], [x, y]]",
    "repeat": "{count: 4, step: [8, 0]}",
    "step": "[across, down]",
    "marks": "[a, b], or {a: [x, y], b: [x, y]}",
    "apart": "[[first, second]]",
    "contrast": "{between: [first, second], at_least: 4.5}",
}


def located(error: ValidationError, data: dict[str, Any], line: int) -> LineError:
    first = error.errors()[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), LineError):
        return cause
    key, value = first["loc"][0], data
    for step in first["loc"]:
        if step in (value if isinstance(value, dict) else range(len(value))):
            value = value[step]
            line = getattr(value, "line", line)
    if key not in data:
        return LineError(f"{key} is missing", line)
    if first["type"] in _WRONG_FORM and key in _FORMS:
        return LineError(f"{key} is written like {_FORMS[key]}", line)
    typed = f" (it is {value[:40]!r})" if isinstance(value, Text) else ""
    return LineError(f"{key}: {first['msg']}{typed}", line)
