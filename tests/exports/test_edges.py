"""Smooth edges, whole pixels and seams."""

import io

import numpy as np
import pypdfium2
import pytest
from PIL import Image

import illusionlab
from illusionlab.color import linear_light, to_hex
from illusionlab.exports.artwork import Artwork
from illusionlab.exports.png import draw
from illusionlab.kit import Ellipse, Panel, Polygon, Rect, Shape

ABUTTING = """
size: [40, 30]
colors: {ground: white}
shapes:
  - {rect: [0, 0, 40, 30], color: ground}
  - {polygon: [[0, 0], [13.3, 0], [21.7, 30], [0, 30]], color: black}
  - {polygon: [[13.3, 0], [29.1, 0], [29.1, 15], [17.5, 15]], color: "#000040"}
  - {polygon: [[17.5, 15], [29.1, 15], [29.1, 30], [21.7, 30]], color: black}
  - {rect: [29.1, 0, 10.9, 30], color: "#000040"}
  - {circle: [8, 15, 6], color: white}
  - {ring: [8, 15, 3.1, 6.5], color: "#000040"}
  - {circle: [8, 15, 3.1], color: black}
"""


def drawn(*shapes, height=90):
    ground = Shape(Rect(0, 0, 10, 10), "#000000")
    return draw(Artwork((Panel(10, 10, (ground, *shapes)),)), height=height)[0]


def colors_in(pixels):
    return set(map(to_hex, np.unique(pixels.reshape(-1, 3), axis=0)))


@pytest.mark.parametrize("opacity", [1, 0.999])
@pytest.mark.parametrize(
    "figure", [Ellipse(5, 5, 4, 3, 0.5), Polygon(((1.03, 1.1), (9, 2.2), (4, 8.7)))]
)
def test_an_edge_pixel_holds_the_light_that_the_figure_covers(figure, opacity):
    fine = (np.arange(900) + 0.5) / 90
    cover = figure.covers(fine, fine[:, None]).reshape(90, 10, 90, 10).mean(axis=(1, 3))
    light = linear_light(drawn(Shape(figure, "#ffffff", opacity=opacity)))[..., 0]
    assert np.percentile(np.abs(light - cover)[(cover > 0) & (cover < 1)], 95) < 0.15


def test_upright_edges_stay_sharp_beside_a_curve():
    bend = Polygon(((1.03, 1.03), (4.07, 1.03), (4.07, 2.5), (2.5, 2.5), (2.5, 4.07), (1.03, 4.07)))
    shapes = Shape(bend, "#ff0000"), Shape(Rect(6.04, 1.06, 2.2, 2.2), "#00ff00")
    pixels = drawn(*shapes, Shape(Ellipse(5, 7.5, 2, 2), "#ffffff"))
    assert colors_in(pixels[:45]) == {"#000000", "#ff0000", "#00ff00"}
    assert len(colors_in(pixels[45:])) > 8


def test_stripes_typed_as_decimals_meet_without_a_step(write):
    path = write(
        "plate.yaml",
        """
        size: [48, 32]
        scoring_size: 48
        colors: {ink: black}
        shapes:
          - {stripes: [0, 0, 24, 32], width: &w 0.6666667, run: horizontal, color: ink,
             gap: 1.3333333}
          - {stripes: [24, 0, 24, 32], width: *w, run: horizontal, color: [ink, tan, tan]}
        """,
    )
    artwork = illusionlab.render(path).artwork()
    for height in range(100, 400, 4):
        pixels = draw(artwork, height=height)[0]
        assert (pixels[:, 0].any(axis=1) == pixels[:, -1].any(axis=1)).all()


@pytest.mark.parametrize("width", [333, 640, 801])
def test_no_ground_shows_between_shapes_in_a_png(write, width):
    illusionlab.render(write("plate.yaml", ABUTTING), out="a.png", width=width)
    assert np.asarray(Image.open("a.png"))[..., 0].max() == 0


@pytest.mark.browser
def test_no_ground_shows_between_shapes_in_a_browser(write, visit):
    illusionlab.render(write("plate.yaml", ABUTTING), out="a.svg")
    page = visit("a.svg", viewport={"width": 800, "height": 600})
    shot = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))[2:574, 2:766]
    assert shot[..., 0].max() < 16
    assert len(np.unique(shot[..., 2])) > 8


def test_no_ground_shows_between_shapes_in_a_pdf(write):
    illusionlab.render(write("plate.yaml", ABUTTING), out="a.pdf")
    page = np.asarray(pypdfium2.PdfDocument("a.pdf")[0].render(scale=2).to_pil().convert("RGB"))
    rows, columns = np.nonzero((page == (0, 0, 64)).all(axis=-1))
    plate = page[rows.min() + 3 : rows.max() - 2, columns.min() : columns.max() - 2]
    assert (plate[..., 0] > 16).sum() < 4  # Where three shapes meet.


def test_a_smoothed_stimulus_scores_as_one_color():
    card = illusionlab.render("koffka-ring", out="a.png", masks=True, width=500)
    assert len(colors_in(np.asarray(Image.open("a.png")))) > 10
    score = illusionlab.score("a.png", mask="a-mask.png", observer="surround")
    assert {target.shown for target in score.targets.values()} == set(card.shown.values())


def test_a_thin_target_keeps_its_mask():
    card = illusionlab.render("monnier-shevell", out="a.png", masks=True, height=48)
    assert colors_in(np.asarray(Image.open("a.png"))) == {*card.colors.values(), "#777777"}


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("height", [50, 100, 333])
def test_fine_stripes_hold_equal_light_at_any_size(height, turned):
    bars = [(0, n / 4, 10, 1 / 4) for n in range(0, 40, 2)]
    shapes = [
        Shape(Rect(*((y, x, h, w) if turned else (x, y, w, h))), "#ffffff") for x, y, w, h in bars
    ]
    light = linear_light(drawn(*shapes, height=height))[..., 0]
    cover = (np.arange(height * 40) // height % 2 == 0).reshape(height, 40).mean(axis=1)
    assert (light[0] if turned else light[:, 0]) == pytest.approx(cover, abs=0.015)


@pytest.mark.parametrize("name", ["munker-white", "lettering"])
def test_between_evened_stripes_a_target_is_exact_under_its_mask(name):
    card = illusionlab.render(name, out="a.png", masks=True, height=500)
    pixels, mask = (np.asarray(Image.open(file)) for file in ("a.png", "a-mask.png"))
    assert colors_in(pixels[mask > 0]) == set(card.shown.values())
    assert len(colors_in(pixels[:, :1])) > 2
