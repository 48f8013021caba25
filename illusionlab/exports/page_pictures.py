"""A card's pictures inside a page, which holds many and must stay light enough for a phone."""

import base64
import io
from collections.abc import Collection
from dataclasses import replace

import numpy as np
from markupsafe import Markup
from PIL import Image

from illusionlab.color import from_hex
from illusionlab.exports.artwork import Artwork
from illusionlab.exports.card import Card, View
from illusionlab.exports.png import draw, encode
from illusionlab.exports.size import Size
from illusionlab.exports.svg import data_uri, svg

_PIXELS_PER_CM = 100
_MOST_ROWS, _LEAN_ROWS, _SMALL_ROWS = 864, 576, 288
_MOST_SHAPES = 50
"""Of a thumbnail. Any more weigh more than its pixels do."""
_QUALITY = 88


def picture(card: Card, view: View, title: str, lean: bool = False) -> Markup:
    """With no more pixels than a dense screen has for it, or fewer if it is `lean` or a photo."""
    artwork = card.artwork(view, marked=True)
    rows = round(Size.on_screen(card.plate).width / artwork.aspect * _PIXELS_PER_CM)
    shapes = [shape for panel in artwork.panels for shape in panel.shapes]
    if any(shape.photo or shape.stencil or (lean and not shape.flat) for shape in shapes):
        return _pixels(artwork, title, min(rows, _LEAN_ROWS), card.shown.values())
    return Markup(svg(artwork, title, detail=min(rows, _MOST_ROWS)))


def proof_over(card: Card, view: View, proof: View, lean: bool = False) -> Markup:
    """To lay over the picture of `view`. Of a bridge, which only adds to that, just what is new."""
    added = []
    for under, over in zip(
        card.artwork(view).panels, card.artwork(proof, True).panels, strict=False
    ):
        if over.shapes[: len(under.shapes)] != under.shapes:
            return picture(card, proof, "The proof", lean)
        added.append(replace(over, shapes=over.shapes[len(under.shapes) :]))
    return Markup(svg(Artwork(tuple(added)), "The proof", paper=False))


def thumbnail(card: Card, title: str) -> Markup:
    artwork = card.artwork(card.showy_view)
    shapes = [shape for panel in artwork.panels for shape in panel.shapes]
    if len(shapes) > _MOST_SHAPES or any(shape.photo or not shape.flat for shape in shapes):
        return _pixels(artwork, title, _SMALL_ROWS)
    return Markup(svg(artwork, title))


def _pixels(artwork: Artwork, title: str, rows: int, exact: Collection[str] = ()) -> Markup:
    """As a JPEG, if that is smaller. Over that lie the pixels of `exact` colors, and the grays."""
    pixels, buffer = draw(artwork, height=round(rows / max(1, artwork.aspect / 3)))[0], io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=_QUALITY, subsampling=0, optimize=True)
    layers = ["data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()]
    if exact:
        # That a veiled photograph's pixels are gray is all of its point.
        kept = (pixels[..., 0] == pixels[..., 1]) & (pixels[..., 0] == pixels[..., 2])
        for color in {*exact}:
            kept |= (pixels == from_hex(color)).all(axis=-1)
        over = np.dstack([pixels, np.full(kept.shape, 255, np.uint8)]) * kept[..., None]
        layers.append(data_uri(encode(over)))
    if len(whole := data_uri(encode(pixels))) < sum(map(len, layers)):
        layers = [whole]
    height, width, _ = pixels.shape
    image = Markup('<image width="{}" height="{}" href="{}"/>')
    return Markup('<svg role="img" viewBox="0 0 {} {}"><title>{}</title>{}</svg>').format(
        width, height, title, Markup().join(image.format(width, height, uri) for uri in layers)
    )
