"""`perceive`: a whole picture as it is seen."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from illusionlab.api.batches.subjects import usual_degrees
from illusionlab.api.keywords import ViewingKeywords, command
from illusionlab.api.request import Request
from illusionlab.color import Bytes
from illusionlab.errors import IllusionError
from illusionlab.exports import png
from illusionlab.exports.perception import Line, Perception
from illusionlab.exports.seals import check_destination, write_exports
from illusionlab.exports.sharing import shareable
from illusionlab.files import FORMAT, PathLike
from illusionlab.inputs.marked import as_given, read_pixels
from illusionlab.optimization.records import Setup
from illusionlab.stimuli.reduction import image_stimulus


@command
def perceive(
    picture: PathLike | ArrayLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    line: Sequence[int] | None = None,
    linear: bool | None = None,
    force: bool = False,
    **settings: Unpack[ViewingKeywords],
) -> Perception:
    """Predict the color that is seen at every pixel of a picture.

    Args:
        picture: A file, an array or a stimulus, as `score` takes one.
        out: A .png of the picture as seen, or a .npy of its CIELAB (height, width, 3). A chart of
            the shift and the profile goes beside it, ending in -shift.png.
        line: Of the profile: from x and y to x and y, in pixels. By default the middle row.
        linear: As for `score`.
        force: Replace files that are not unedited exports of ours.
        settings: Who looks, as for `search`. `degrees` is the picture's width.

    >>> ramp = np.tile(np.linspace(0, 1, 96), (32, 1))
    >>> ramp[14:18, 8:-8] = 0.5
    >>> lightness = perceive(ramp, observer="instant", degrees=16).seen_lab[..., 0]
    >>> bool(lightness[16, 12] > lightness[16, -12] + 5)
    True
    """
    request = Request.of(settings, ViewingKeywords.__annotations__)
    paths = _destinations(Path(out), force, picture) if out else None
    pixels, declared = read_pixels(as_given(picture, "a picture"), linear)
    ends = _line(line, pixels)
    observer = request.observer()()
    degrees = request.settings.viewing.degrees or declared or usual_degrees(observer)
    unmarked = np.zeros(pixels.shape[:2], dtype=np.uint8)
    stimulus = image_stimulus(pixels, unmarked, degrees, observer.profile.resolution, detailed=True)
    perception = Perception(
        shown=pixels,
        seen_lab=observer.perceive(stimulus),
        degrees=degrees,
        line=ends,
        estimate=observer.estimate,
        settings=Setup.of(request.settings, observer, degrees=degrees).of_viewing(),
    )
    if paths:
        write_exports(
            {paths[0]: _encode(perception, paths[0]), paths[1]: perception.chart()}, force
        )
    return perception


def _destinations(path: Path, force: bool, picture: object) -> tuple[Path, Path]:
    if path.suffix.lower() not in (".png", ".npy"):
        raise IllusionError(f"cannot tell the format of {path}; end it in .png or .npy")
    chart = path.with_name(f"{path.stem}-shift.png")
    for destination in path, chart:
        check_destination(destination, force, [picture])
    return path, chart


def _line(line: Sequence[int] | None, pixels: Bytes) -> Line:
    height, width, _ = pixels.shape
    if not line:
        return 0, height // 2, width - 1, height // 2
    if len(line) != 4 or not all(
        0 <= at < most for at, most in zip(line, (width, height) * 2, strict=True)
    ):
        raise IllusionError(
            f"a line is X0 Y0 X1 Y1, within the picture's {width} x {height} pixels"
        )
    return int(line[0]), int(line[1]), int(line[2]), int(line[3])


def _encode(perception: Perception, path: Path) -> bytes:
    if path.suffix.lower() == ".png":
        record = {"format": FORMAT, "settings": shareable(perception.settings)}
        return png.encode(perception.seen, record | {"provenance": perception.provenance.to_json()})
    buffer = io.BytesIO()
    np.save(buffer, perception.seen_lab)
    return buffer.getvalue()
