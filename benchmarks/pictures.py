"""Draws the README's pictures from the palettes that ship with the plates."""

from pathlib import Path

from PIL import Image, ImageDraw

import illusionlab
from illusionlab.exports.artwork import NEUTRAL
from illusionlab.exports.png import draw

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def sheet(name, cells, columns, width, height):
    rows, gutter = -(-len(cells) // columns), 24
    picture = Image.new(
        "RGB",
        (columns * (width + gutter) + gutter, rows * (height + 2 * gutter) + gutter // 2),
        NEUTRAL,
    )
    for index, (artwork, label) in enumerate(cells):
        x, y = (
            gutter + index % columns * (width + gutter),
            gutter + index // columns * (height + 2 * gutter),
        )
        picture.paste(Image.fromarray(draw(artwork, width, height)[0]), (x, y))
        ImageDraw.Draw(picture).text(
            (x + width // 2, y + height + 8), label, "#333333", anchor="ma", font_size=15
        )
    picture.save(IMAGES / name, optimize=True)


plain, proof = illusionlab.render("confetti-spheres").showpiece()
sheet("found.png", [(plain, "Twelve spheres"), (proof, "One color")], 2, 432, 288)
names = [
    entry["name"] for entry in illusionlab.list()["plates"] if entry["package"] == "illusionlab"
]
cells = [(illusionlab.render(name).showpiece(marked=False)[0], name) for name in names]
sheet("gallery.png", cells, 4, 384, 192)
