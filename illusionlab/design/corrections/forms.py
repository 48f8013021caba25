"""The shape that a color will have, as a plate of that shape on the old ground and on the new."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from illusionlab.color import Bools
from illusionlab.errors import IllusionError, check_range
from illusionlab.stimuli.angles import DEGREES, DISTANCE, MAX_DEGREES, degrees_of
from illusionlab.stimuli.goal import Goal
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.shapes import Bitmap, Panel, Rect, Shape
from illusionlab.stimuli.slots import Fixed, Free
from illusionlab.stimuli.stimulus import BASE_RESOLUTION

PIXEL = degrees_of(2.54 / 96, DISTANCE)
"""The visual angle of a CSS pixel, on a screen at a desk."""
MIN_SIZE, MAX_SIZE = 4, 2000
TEXT_SIZE = 16
LEADING = 1.5
OLD, NEW = "old", "new"
_PATCH_SHARE, _LOGO_SHARE = 0.25, 0.5
_LEAST_SHARE, _MOST_SHARE, _MOST_TEXT_SHARE = 0.01, 0.9, 0.2
"""Of the ground's side."""
_FINEST = 320
"""Cells across a ground: about one for each CSS pixel, at the usual size."""
_PATCH_CELLS = 8
_SAMPLE = "The quick brown fox jumps over the lazy dog, and then runs back home again."
_LINES, _MEASURE, _LETTER = 3, 0.7, 0.5
"""The sample's most lines, their share of the ground, and a letter's width in font sizes."""
_SHARPER = 4
_WHOLE = Rect(0, 0, 1, 1)


@dataclass(frozen=True, eq=False)
class Form:
    """A figure of one or more inks, in the middle of a square ground."""

    kind: Literal["patch", "text", "logo"]
    share: float
    """Of the ground's side: a patch's side, the font's size, or a logo's longer side."""
    degrees: float
    """Of the two grounds, side by side."""
    masks: Sequence[Bools] = ()
    """A logo's inks."""

    @classmethod
    def patch(cls, size: float | None, degrees: float | None) -> Self:
        return cls("patch", *_fitted(size, degrees, _PATCH_SHARE, _MOST_SHARE))

    @classmethod
    def text(cls, size: float | None, degrees: float | None) -> Self:
        size = TEXT_SIZE if size is None else size
        return cls("text", *_fitted(size, degrees, _MOST_TEXT_SHARE, _MOST_TEXT_SHARE))

    @classmethod
    def logo(cls, masks: Sequence[Bools], size: float | None, degrees: float | None) -> Self:
        """The margins of the logo's file do not count toward its size."""
        inked = np.any(masks, axis=0)
        rows, columns = np.flatnonzero(inked.any(axis=1)), np.flatnonzero(inked.any(axis=0))
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        fitted = _fitted(size, degrees, _LOGO_SHARE, _MOST_SHARE)
        return cls("logo", *fitted, [mask[box] for mask in masks])

    @property
    def size(self) -> float:
        """In CSS pixels."""
        return self.share * self.degrees / 2 / PIXEL

    @property
    def lines(self) -> list[str]:
        """Of the text that stands in for the user's."""
        return textwrap.wrap(_SAMPLE, int(_MEASURE / (_LETTER * self.share)))[:_LINES]

    def plate(self, old_ground: str, new_ground: str) -> Plate:
        """Its slots and its targets are `inks(OLD)` and `inks(NEW)`."""
        figures, cells = self._figures()

        def panel(side: str) -> Panel:
            inks = (Shape(f, n, target=n) for f, n in zip(figures, self.inks(side), strict=True))
            return Panel(1, 1, (Shape(_WHOLE, side), *inks))

        inducers = {ink: side for side in (OLD, NEW) for ink in self.inks(side)}
        return Plate(
            name=self.kind,
            slots={OLD: Fixed(old_ground), NEW: Fixed(new_ground)} | {n: Free() for n in inducers},
            panels=(panel(OLD), panel(NEW)),
            inducers=inducers,
            goal=Goal("match", (self.inks(OLD)[0], self.inks(NEW)[0])),
            degrees=self.degrees,
            scoring_size=cells,
        )

    def inks(self, side: str) -> list[str]:
        return [f"{side}{number}" for number in range(len(self.masks) or 1)]

    def _figures(self) -> tuple[list[Rect | Bitmap], int]:
        """With the cells to score them on. Masks are drawn on those very cells, to lose nothing."""
        if self.kind == "patch":
            corner = (1 - self.share) / 2
            blocks = math.ceil(_PATCH_CELLS / (self.share * BASE_RESOLUTION))
            cells = min(blocks * BASE_RESOLUTION, _FINEST)
            return [Rect(corner, corner, self.share, self.share)], cells
        masks = [self._lettered()] if self.kind == "text" else [*map(self._centered, self.masks)]
        if not all(mask.any() for mask in masks):
            raise IllusionError(
                f"at {self.size:.0f} px, one of the logo's colors is too fine to show; "
                "give a larger --size"
            )
        return [Bitmap(_WHOLE, mask) for mask in masks], _FINEST

    def _lettered(self) -> Bools:
        side, lines = _FINEST * _SHARPER, self.lines
        image, font = Image.new("1", (side, side)), ImageFont.load_default(self.share * side)
        for number, line in enumerate(lines):
            middle = 0.5 + (number - (len(lines) - 1) / 2) * LEADING * self.share
            ImageDraw.Draw(image).text((side / 2, middle * side), line, 1, font, anchor="mm")
        # Samples keep the strokes' mean weight, which a threshold on their coverage would not.
        return np.asarray(image)[_SHARPER // 2 :: _SHARPER, _SHARPER // 2 :: _SHARPER]

    def _centered(self, mask: Bools) -> Bools:
        height, width = np.array(mask.shape) * self.share / max(mask.shape)
        centers = (np.arange(_FINEST) + 0.5) / _FINEST
        frame = Rect((1 - width) / 2, (1 - height) / 2, width, height)
        return Bitmap(frame, mask).covers(centers, centers[:, None])


def _fitted(
    size: float | None, degrees: float | None, usual: float, most: float
) -> tuple[float, float]:
    """The figure's share of a ground, and both grounds' degrees. Left open, they grow to fit."""
    if size is None:
        return usual, degrees or DEGREES
    check_range("size", size, MIN_SIZE, MAX_SIZE)
    roomy = math.ceil(2 * size * PIXEL / min(2 * usual, most))
    degrees = degrees or min(max(DEGREES, roomy), MAX_DEGREES)
    ground = degrees / 2 / PIXEL
    if not _LEAST_SHARE <= round(size / ground, 9) <= most:
        raise IllusionError(
            f"on grounds that are {degrees:g} degrees wide together, size must be from "
            f"{math.ceil(_LEAST_SHARE * ground)} to {math.floor(most * ground)}, not {size:g}"
        )
    return size / ground, degrees
