"""A correction's offline page: before and after, on both grounds."""

import io
from collections.abc import Sequence

from PIL import Image

from illusionlab.color import Bools
from illusionlab.design.corrections import telling
from illusionlab.design.corrections.forms import LEADING
from illusionlab.design.corrections.results import Corrected, Correction
from illusionlab.exports import pages
from illusionlab.exports.sharing import shareable
from illusionlab.exports.size import Size
from illusionlab.exports.svg import data_uri

_FEATURED = 3
"""Of a token file's colors, so many are shown at their true size."""
_MASK_SIDE = 800


def correction_page(correction: Correction, size: Size) -> str:
    return pages.page(
        "correction.html",
        title=f"{correction.name} on {correction.on}",
        correction=correction,
        figures=_featured(correction),
        masks=[*map(_mask, correction.form.masks)],
        size=size,
        leading=LEADING,
        telling=telling,
        settings=shareable(correction.settings),
    )


def _featured(correction: Correction) -> list[Sequence[Corrected]]:
    if correction.subject != "tokens":
        return [correction.colors]
    distinct = {each.original: each for each in reversed(correction.colors)}
    helped = sorted(distinct.values(), key=lambda each: each.drift - each.drift_before)
    return [[each] for each in helped[:_FEATURED]]


def _mask(mask: Bools) -> str:
    """As an alpha channel, which CSS fills with any color."""
    alpha = Image.fromarray(mask).convert("L")
    alpha.thumbnail((_MASK_SIDE, _MASK_SIDE), Image.Resampling.BOX)
    buffer = io.BytesIO()
    Image.merge("LA", [Image.new("L", alpha.size), alpha]).save(buffer, "PNG")
    return data_uri(buffer.getvalue())
