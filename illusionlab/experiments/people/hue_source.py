"""Klauke and Wachtler's (2015) hue shifts, from the pickle in which they were published.

Loading a pickle runs whatever code it names. This only lists its words and numbers.
"""

import pickletools
import struct
from collections.abc import Iterator

import numpy as np

from illusionlab.color import Floats, from_linear, to_xyz

_SURROUNDS, _TESTS = 8, 16
_WORDS = "angshi", "se"
_TEST_CONTRAST, _SURROUND_CONTRAST, _S_SCALE = 0.20, 0.16, 2.6
_CONES = np.array([[0.15514, 0.54312, -0.03286], [-0.15514, 0.45684, 0.03286], [0, 0, 0.01608]])
"""Smith and Pokorny's, from CIE XYZ."""
_WHITE = np.array([0.9505, 1, 1.089])


def hue_shifts(data: bytes) -> list[dict[str, object]]:
    """For each surround it holds the hue, and under each word 16 pairs of a difference in hue
    and a value: first the shifts, and then their standard errors."""
    tokens = np.array([*_tokens(data)], dtype=object)
    if len(tokens) != _SURROUNDS * (1 + len(_WORDS) * (1 + 2 * _TESTS)):
        raise ValueError(f"it does not hold {_TESTS} shifts for each of {_SURROUNDS} surrounds")
    rows = []
    for surround, *rest in tokens.reshape(_SURROUNDS, -1):
        parts = {
            word: np.reshape(pairs, (-1, 2))
            for word, *pairs in np.split(np.array(rest, dtype=object), 2)
        }
        for (difference, shift), (_, error) in zip(*(parts[w] for w in _WORDS), strict=True):
            test = (surround + difference) % 360
            row: dict[str, object] = {
                "surround_hue_deg": surround,
                "test_hue_deg": test,
                "shift_deg": round(shift, 3),
                "shift_se_deg": round(error, 3),
            }
            for name, color in {
                "test": _srgb(test, _TEST_CONTRAST),
                "surround": _srgb(surround, _SURROUND_CONTRAST),
                "gray": _srgb(0, 0),
            }.items():
                row |= {f"{name}_{c}": round(v, 4) for c, v in zip("rgb", color, strict=True)}
            rows.append(row)
    return rows


def _tokens(data: bytes) -> Iterator[str | float]:
    remembered: dict[object, object] = {}
    last: object = None
    for opcode, value, _ in pickletools.genops(data):
        # A word is spelled once, and then called up by a number.
        if opcode.name.endswith(("PUT", "MEMOIZE")):
            remembered[len(remembered) if value is None else value] = last
            continue
        last = remembered[value] if opcode.name.endswith("GET") else value
        if isinstance(last, float) or (isinstance(last, str) and last in _WORDS):
            yield last
        elif isinstance(last, bytes) and len(last) == 8:
            yield struct.unpack("<d", last)[0]  # One of NumPy's numbers.


def _srgb(hue: float, contrast: float) -> Floats:
    """From the cone-opponent plane, around a gray of half of white's luminance."""
    to_cones = _CONES @ (_WHITE * to_xyz(np.eye(3))).T
    long, middle, short = to_cones @ np.full(3, 0.5)
    across = contrast * np.cos(np.radians(hue)) * long * middle / (long + middle)
    up = 1 + _S_SCALE * contrast * np.sin(np.radians(hue))
    return from_linear(np.linalg.solve(to_cones, [long + across, middle - across, short * up]))
