"""Small pictures, as PNG. A user's file is never sent as it came, since it may hold a script."""

import numpy as np

from illusionlab.exports.png import encode, png
from illusionlab.inputs.photos import read_photo
from illusionlab.studio import sources
from illusionlab.studio.bench import Bench
from illusionlab.studio.workspace import Workspace

_SIDE = 400


def _sides(aspect: float) -> tuple[int, int]:
    return round(_SIDE * min(1, aspect)) or 1, round(_SIDE / max(1, aspect)) or 1


def of_bench(workspace: Workspace, bench: Bench) -> bytes:
    artwork = bench.card(sources.load(workspace, bench.source)).showpiece()[0]
    return png(artwork, width=_sides(artwork.aspect)[0])


def of_photo(workspace: Workspace, name: str) -> bytes:
    photo = read_photo(workspace.file(name))
    height, width, _ = photo.pixels.shape
    return encode(photo.resized(*_sides(width / height), np.array([0.0, 0, 1, 1])))
