"""SVG, for files and for pages."""

import base64
from collections import Counter
from collections.abc import Iterator
from html import escape

import numpy as np

from illusionlab.exports.artwork import Artwork
from illusionlab.exports.defaults import DEFAULT_HEIGHT
from illusionlab.exports.outlines import outlines
from illusionlab.exports.png import encode, split
from illusionlab.exports.smoothing import is_upright
from illusionlab.stimuli.shapes import Bitmap, Ellipse, Figure, Panel, Rect

_HEIGHT = DEFAULT_HEIGHT


def data_uri(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def svg(artwork: Artwork, title: str, detail: int = 1152, paper: bool = True) -> str:
    """`detail` is the height in pixels of any gradients, veils and shadows.

    Without `paper`, it is clear where no shape lies.
    """
    width = artwork.aspect * _HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:g}" height="{_HEIGHT}" '
        f'viewBox="0 0 {width:g} {_HEIGHT}" shape-rendering="crispEdges">'
        f"<!-- illusionlab --><title>{escape(title)}</title>"
    ]
    for panel, edge in zip(artwork.panels, artwork.edges, strict=False):
        # Browsers antialias a clip, which leaves a seam between panels, so clip only if needed.
        boxes = np.array([shape.figure.box for shape in panel.shapes]).reshape(-1, 4)
        spills = (boxes < -1e-9).any() or (
            boxes > np.array([panel.width, panel.height] * 2) + 1e-9
        ).any()
        parts.append(
            f'<svg x="{edge * _HEIGHT:g}" width="{panel.width / panel.height * _HEIGHT:g}" '
            f'height="{_HEIGHT}" viewBox="0 0 {panel.width:g} {panel.height:g}" '
            f'overflow="{"hidden" if spills else "visible"}">'
        )
        parts += [*_elements(panel, detail, paper), "</svg>"]
    return "".join(parts) + "</svg>\n"


def _elements(panel: Panel, detail: int, paper: bool) -> Iterator[str]:
    pixels, rest = split(panel, detail)
    size = f'width="{panel.width:g}" height="{panel.height:g}"'
    if pixels is not None:
        yield f'<image {size} preserveAspectRatio="none" href="{data_uri(encode(pixels))}"/>'
    elif paper and rest.shapes[0].figure != Rect(0, 0, panel.width, panel.height):
        yield f'<rect {size} fill="#ffffff"/>'
    # The colors of one logo abut along every cell, where smoothing would leave seams.
    frames = Counter(s.figure.frame for s in rest.shapes if isinstance(s.figure, Bitmap))
    for shape in rest.shapes:
        figure = shape.figure
        sharp = frames[figure.frame] > 1 if isinstance(figure, Bitmap) else is_upright(figure)
        named = f' data-target="{escape(shape.target)}"' if shape.target else ""
        named += "" if sharp else ' shape-rendering="geometricPrecision"'
        yield f'<path d="{_path(figure)}" fill="{shape.color}" fill-rule="evenodd"{named}/>'


def _path(figure: Figure) -> str:
    if not isinstance(figure, Ellipse):
        return "".join(
            "M" + " ".join(f"{x:g},{y:g}" for x, y in points.tolist()) + "z"
            for points in outlines(figure)
        )
    radii = [(figure.rx * share, figure.ry * share) for share in (1, figure.hole) if share]
    return "".join(
        f"M{figure.x - rx:g},{figure.y:g}a{rx:g},{ry:g} 0 1 0 {2 * rx:g},0"
        f"a{rx:g},{ry:g} 0 1 0 {-2 * rx:g},0z"
        for rx, ry in radii
    )
