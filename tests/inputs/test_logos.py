"""Logos in several colors, and plates with several goals."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from illusionlab import IllusionError
from illusionlab.inputs.logos import read_logo

COLORS = ["#c8553d", "#2a9d8f", "#fca311"]
SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">
<circle cx="35" cy="40" r="25" fill="#c8553d"/><rect x="50" y="45" width="40" height="40" fill="#2a9d8f"/>
<rect x="10" y="88" width="80" height="3" fill="#fca311"/></svg>"""


def painted(ground):
    image = Image.new("RGBA", (1200, 1200), ground)
    draw = ImageDraw.Draw(image)
    draw.ellipse((120, 180, 720, 780), COLORS[0])
    draw.rectangle((600, 540, 1080, 1020), COLORS[1])
    draw.rectangle((120, 1056, 1080, 1092), COLORS[2])
    return image.resize((300, 300), Image.Resampling.LANCZOS)


@pytest.mark.parametrize("ground", [None, (0, 0, 0, 0), "white", "black"])
def test_a_logo_gives_its_colors_largest_first(write, ground):
    path = write("logo.svg", SVG) if ground is None else Path("logo.png")
    if ground:
        painted(ground).save(path)
    logo = read_logo(path)
    assert [part.color for part in logo] == COLORS
    assert [part.mask.mean() for part in logo] == pytest.approx([0.19, 0.16, 0.024], abs=0.008)


def test_a_photograph_or_a_blank_is_no_logo():
    Image.fromarray(np.random.default_rng(0).integers(256, size=(99, 99, 3), dtype="u1")).save(
        "a.png"
    )
    Image.new("RGB", (9, 9), "red").save("b.png")
    for name, message in ("a.png", "no logo of flat colors"), ("b.png", "is blank"):
        with pytest.raises(IllusionError, match=message):
            read_logo(Path(name))
