"""A plate with its photographs made small, for a file that many people send in."""

from dataclasses import replace

import numpy as np
from PIL import Image

from illusionlab.stimuli.photo import Photo
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.raster import centers
from illusionlab.stimuli.shapes import Bitmap, Panel, Shape

_SIDE = 64
"""Pixels, which at the usual viewing size is as fine as an observer's glances."""


def with_thumbnails(plate: Plate) -> Plate:
    return replace(plate, panels=tuple(_panel(p, plate.scoring_size) for p in plate.panels))


def _panel(panel: Panel, scoring_size: int) -> Panel:
    if not any(shape.photo for shape in panel.shapes):
        return panel
    width, height = panel.pixel_size(scoring_size)
    xs, ys = centers(width, panel.width), centers(height, panel.height)

    def small(shape: Shape) -> Shape:
        figure = shape.figure
        if isinstance(figure, Bitmap) and figure.box == (0, 0, panel.width, panel.height):
            # On the scoring grid itself, so that no target is lost.
            figure = replace(figure, mask=figure.covers(xs, ys[:, None]))
        return replace(
            shape, figure=figure, photo=_photo(shape.photo), stencil=_photo(shape.stencil)
        )

    return replace(panel, shapes=tuple(map(small, panel.shapes)))


def _photo(photo: Photo | None) -> Photo | None:
    if photo is None:
        return None
    image = Image.fromarray(photo.pixels)
    image.thumbnail((_SIDE, _SIDE))
    return Photo(np.asarray(image))
