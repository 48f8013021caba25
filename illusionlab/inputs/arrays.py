"""Pictures and masks as numpy holds them, and stimuli as stimupy gives them."""

import io
import json
import logging
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from illusionlab.color import Bytes, from_linear
from illusionlab.errors import IllusionError, check_range
from illusionlab.files import MEGABYTE, check_limit, read_bytes, read_text
from illusionlab.inputs.images import MAX_BYTES, from_array
from illusionlab.stimuli.angles import MAX_DEGREES, MIN_DEGREES

ARRAY_SUFFIXES = ".npy", ".npz", ".json"
IMAGE, MASK = "img", "target_mask"
_KEYS = IMAGE, MASK, "visual_size", "ppd"
_MOST_UNPACKED = 1024 * MEGABYTE
_SLACK = 1e-6
"""What arithmetic may leave outside 0 to 1."""
_DAMAGE = (
    *(ValueError, TypeError, EOFError, OSError, RuntimeError, MemoryError, OverflowError),
    *(TokenError, zipfile.BadZipFile, zlib.error),
)
_log = logging.getLogger(__name__)


def read_arrays(path: Path) -> np.ndarray | Mapping[str, Any]:
    """One array, or a stimulus's parts by name. A pickle could run any code, and is refused."""
    try:
        if path.suffix.lower() == ".json":
            found = json.loads(read_text(path, MAX_BYTES))
            return found if isinstance(found, dict) else np.array(found)
        found = np.load(io.BytesIO(read_bytes(path, MAX_BYTES)), allow_pickle=False)
        if isinstance(found, np.ndarray):
            return found
        check_limit(path, sum(member.file_size for member in found.zip.infolist()), _MOST_UNPACKED)
        if len(found.files) == 1 and IMAGE not in found.files:
            return np.asarray(found[found.files[0]])
        return {key: found[key] for key in _KEYS if key in found.files}
    except IllusionError:
        raise
    except _DAMAGE as error:
        if "pickle" in str(error):
            raise pickled(path) from None
        raise IllusionError(f"{path} holds no array, or is damaged") from error


def pickled(path: Path) -> IllusionError:
    return IllusionError(
        f"{path} is no plain array, and a pickle is never loaded; "
        "save a stimulus with numpy.savez(FILE, **stimulus)"
    )


def numbers(given: object, what: str) -> np.ndarray:
    try:
        array = np.asarray(given)
    except ValueError:
        raise IllusionError(f"the rows of {what} must be of one length") from None
    if array.dtype.kind not in "biuf":
        raise IllusionError(f"{what} must be an array of numbers")
    return array


def pixels_in(given: np.ndarray | Mapping[str, Any], linear: bool | None) -> Bytes:
    """Gray fractions are luminance, as in vision science, and all else is sRGB, unless told."""
    whole = isinstance(given, Mapping)
    if whole and IMAGE not in given:
        raise IllusionError(f"a stimulus needs its picture under {IMAGE!r}")
    array = numbers(given[IMAGE] if whole else given, "a picture")
    array = array[..., 0] if array.shape[2:] == (1,) else array
    # A stimulus of intensities 0 and 1 may come as whole numbers.
    if array.dtype.kind == "b" or (whole and array.max(initial=0) <= 1):
        array = array.astype(float)
    fractions = array.dtype.kind == "f"
    if fractions and np.isnan(array).any():
        raise IllusionError("the picture holds NaN; give those pixels a value")
    if fractions and not (np.abs(array - 0.5) <= 0.5 + _SLACK).all():
        raise IllusionError(
            f"a picture's values must be from 0.0 to 1.0, not from {array.min():g} to "
            f"{array.max():g}; divide them by that of white"
        )
    if array.shape[2:] == (4,):
        if (array[..., 3] < (1 if fractions else 255)).any():
            raise IllusionError("the picture has transparent pixels; flatten it first")
        array = array[..., :3]
    if linear is None and (linear := fractions and array.ndim == 2) and not whole:
        _log.warning(
            "A gray array is taken as linear luminance, as stimupy's is; --no-linear reads sRGB."
        )
    if not fractions:
        pixels = from_array(array)
        return from_array(from_linear(pixels / 255)) if linear else pixels
    return from_array(np.clip(from_linear(array) if linear else array, 0, 1))


def degrees_in(stimulus: Mapping[str, Any], width: int) -> float | None:
    """Its width, from a size or a density. Each is one number, or a height's and then a width's."""
    for key in "visual_size", "ppd":
        if stimulus.get(key) is None:
            continue
        sides = numbers(stimulus[key], key).ravel()
        if len(sides) not in (1, 2) or not sides[-1] > 0:
            raise IllusionError(f"{key} must be one or two numbers above 0")
        degrees = float(width / sides[-1] if key == "ppd" else sides[-1])
        check_range(f"the width in degrees that {key} gives", degrees, MIN_DEGREES, MAX_DEGREES)
        return degrees
    return None
