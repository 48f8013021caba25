"""A design to audit, from a file, an array or a figure, with the size that it is likely seen at."""

import io
import logging
from dataclasses import dataclass
from os import PathLike as OsPathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from illusionlab.color import Bytes
from illusionlab.errors import IllusionError
from illusionlab.files import PathLike
from illusionlab.inputs.bitmaps import Decoded, decode
from illusionlab.inputs.images import (
    PICTURE_SUFFIXES,
    declared_degrees,
    from_array,
    load,
    pixels_of,
)
from illusionlab.inputs.profiles import to_srgb
from illusionlab.inputs.svg import Drawing
from illusionlab.stimuli.angles import DISTANCE, MIN_DEGREES, degrees_of

_PER_INCH = 96
"""CSS pixels."""
_PER_CM = _PER_INCH / 2.54
_SCREEN = 1920
"""CSS pixels across a desktop screen. A wider picture is shrunk to fit."""
_COLUMN = 640
"""Of a column of text. An SVG or a dense file that states less is most likely shown that wide."""
_log = logging.getLogger(__name__)


@runtime_checkable
class Figure(Protocol):
    """One of matplotlib's, known without importing it."""

    dpi: float

    def savefig(self, fname: Any, **options: Any) -> None: ...


DesignLike: TypeAlias = PathLike | ArrayLike | Figure


@dataclass(frozen=True, eq=False)
class Design:
    name: str
    """Without any folder."""
    pixels: Bytes
    degrees: float
    """Its width, as noted in it or else on a screen at a desk."""
    lossy: bool = False


def read_design(source: DesignLike) -> Design:
    if isinstance(source, str | OsPathLike):
        path = Path(source)
        return _design(path.name, load(path), declared_degrees(path))
    if isinstance(source, Figure):
        buffer = io.BytesIO()
        source.savefig(buffer, format="png", dpi=source.dpi)
        return _design("figure", decode(buffer.getvalue(), "the figure"))
    pixels = _on_white(_rgba(source), "array")
    return Design("array", pixels, _on_screen(pixels.shape[1]))


def designs_in(folder: Path) -> list[Path]:
    """Its own pictures by name, without hidden ones or those of the folders in it."""
    paths = sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in PICTURE_SUFFIXES and path.name[0] != "." and not path.is_dir()
    )
    if not paths:
        raise IllusionError(f"{folder} holds no pictures ({', '.join(PICTURE_SUFFIXES)})")
    return paths


def _design(name: str, source: Decoded | Drawing, degrees: float | None = None) -> Design:
    decoded = pixels_of(source)
    pixels = _on_white(to_srgb(decoded, name), name)
    width: float = pixels.shape[1]
    if isinstance(source, Drawing):
        width = max(source.width, _COLUMN)
    elif (density := float(decoded.info.get("dpi", [0])[0])) > _PER_INCH:
        width = max(width * _PER_INCH / density, min(width, _COLUMN))
    return Design(name, pixels, degrees or _on_screen(width), decoded.lossy)


def _on_screen(width: float) -> float:
    return max(round(degrees_of(min(width, _SCREEN) / _PER_CM, DISTANCE), 1), MIN_DEGREES)


def _rgba(source: ArrayLike) -> Bytes:
    if isinstance(source, Image.Image):
        source = source.convert("RGBA")
    try:
        array = np.asarray(source)
    except ValueError:
        raise IllusionError("a picture's rows must be of one length") from None
    if array.dtype.kind == "O":
        raise IllusionError(
            f"cannot audit a {type(source).__name__}; give a file, a folder, an array or a Figure"
        )
    if array.shape[2:] == (4,):
        return np.dstack([from_array(array[..., :3]), from_array(array[..., 3])[..., 0]])
    return np.pad(from_array(array), [(0, 0), (0, 0), (0, 1)], constant_values=255)


def _on_white(rgba: Bytes, name: str) -> Bytes:
    if rgba[..., 3].min() == 255:
        return np.ascontiguousarray(rgba[..., :3])
    _log.warning("%s has transparent pixels, and is taken on white.", name)
    picture = Image.fromarray(rgba)
    sheet = Image.new("RGB", picture.size, "white")
    sheet.paste(picture, mask=picture)
    return np.asarray(sheet)
