"""Scenes of the kind that people bring. Each paints a canvas, and says where to look."""

import math
import string
from functools import cache
from importlib.metadata import distribution

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from illusionlab.color import to_linear
from illusionlab.experiments.lessons.canvas import PAINTS, Canvas, Point, pick

_PHOTOGRAPHS = (
    ("scikit-learn", "sklearn/datasets/images/china.jpg"),
    ("scikit-learn", "sklearn/datasets/images/flower.jpg"),
    ("matplotlib", "matplotlib/mpl-data/sample_data/grace_hopper.jpg"),
)


def chart(canvas: Canvas) -> Point:
    """Stacked bars, areas, lines or a pie, mostly on white."""
    if canvas.chance(0.6):
        canvas.picture[:] = 1
    kind = pick(canvas.random, ["bars", "bars", "areas", "lines", "pie"])
    places = (canvas.x + 2) / canvas.size(0.05, 0.25)
    inside = (abs(canvas.y) < 0.45) & (abs(canvas.x) < canvas.x.max() - 0.05)
    thickness, angles = canvas.size(0.005, 0.03), np.arctan2(canvas.y, canvas.x)
    for layer in range(canvas.random.integers(1, 6), 0, -1):
        heights = 0.45 - 0.17 * layer * canvas.random.uniform(0.5, 1.1, int(places.max()) + 2)
        line = np.interp(places, np.arange(len(heights)), heights)
        if kind == "bars":
            where = (canvas.y > heights[places.astype(int)]) & (places % 1 < 0.75)
        elif kind == "pie":
            where = (np.hypot(canvas.y, canvas.x) < 0.42) & (angles < math.pi - 6 * heights[0])
        else:
            where = canvas.y > line if kind == "areas" else abs(canvas.y - line) < thickness
        canvas.fill(where & inside, canvas.paints[layer + 1])
    return canvas.point()


def regions(canvas: Canvas) -> Point:
    """A map: of countries, with or without borders, or of heights."""
    if canvas.chance(0.4):
        heights = canvas.hills(canvas.size(0.5, 4)) * canvas.size(0.3, 2)
        canvas.fill_by_number(heights, canvas.paints[: canvas.random.integers(2, PAINTS)])
        return canvas.point()
    y, x = (axis + 0.02 * canvas.hills(4) for axis in (canvas.y, canvas.x))
    towns = [canvas.point(0.6) for _ in range(round(canvas.size(4, 30)))]
    nearest = np.argmin([(y - down) ** 2 + (x - across) ** 2 for down, across in towns], axis=0)
    canvas.fill_by_number(nearest, canvas.paints)
    if canvas.chance(0.5):
        canvas.fill(np.hypot(*np.gradient(nearest)) > 0, canvas.any_paint())
    return towns[0]


def text(canvas: Canvas) -> Point:
    """From a page of small print to a few large letters."""
    height, width = canvas.y.shape
    size = round(height * canvas.size(0.07, 0.7))
    lines = canvas.random.integers(1, height // size + 1)
    letters = canvas.random.choice(
        [*string.ascii_letters, *string.digits, *" " * 9], (lines, int(1.5 * width / size) + 1)
    )
    page = Image.new("L", (width, height))
    ImageDraw.Draw(page).multiline_text(
        (width / 2, height / 2),
        "\n".join("".join(line) for line in letters),
        fill=255,
        font=ImageFont.load_default(size),
        anchor="mm",
        stroke_width=size // 20 * canvas.chance(0.5),
    )
    if canvas.chance(0.4):
        canvas.fill(canvas.shape((0, 0), canvas.size(0.2, 0.5)), canvas.paints[2])
    canvas.blend(np.asarray(page) / 255, canvas.paints[0])
    return canvas.point(0.2)


@cache
def _open(package: str, name: str) -> Image.Image:
    with Image.open(str(distribution(package).locate_file(name))) as image:
        return image.convert("RGB")


def photograph(canvas: Canvas) -> Point:
    """A crop, often in other colors since there are only three photographs."""
    image, (height, width) = _open(*pick(canvas.random, _PHOTOGRAPHS)), canvas.y.shape
    scale = min(image.width / width, image.height / height) * canvas.size(0.15, 0.99)
    extent = scale * np.array([width, height])
    left, top = canvas.random.random(2) * (image.size - extent)
    box = left, top, left + extent[0], top + extent[1]
    crop = np.asarray(image.resize((width, height), Image.Resampling.BILINEAR, box))
    channels = pick(canvas.random, [[0, 1, 2], canvas.random.integers(3, size=3).tolist()])
    canvas.picture = to_linear(np.arange(256) / 255)[crop[..., channels]]
    center = canvas.point()
    if canvas.chance(0.3):
        canvas.fill(canvas.shape(center, canvas.size(0.03, 0.2)), canvas.paints[0])
    return center
