import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path

from illusionlab import IllusionError
from illusionlab.kit import Ellipse, Panel, Polygon, Rect, Shape
from illusionlab.stimuli.raster import rasterize
from illusionlab.stimuli.stimulus import Stimulus, square_panel

# Thirds, so that no pixel center lies on an edge.
places, lengths = st.integers(-15, 75).map(lambda n: n / 3), st.integers(3, 60).map(lambda n: n / 3)
figures = st.one_of(
    st.builds(Rect, places, places, lengths, lengths),
    st.builds(Ellipse, places, places, lengths, lengths, st.sampled_from([0, 0.5])),
    st.builds(Polygon, st.lists(st.tuples(places, places), min_size=3, max_size=6).map(tuple)),
)
shapes = st.builds(
    Shape,
    figures,
    st.sampled_from("abc"),
    opacity=st.sampled_from([1, 1, 0.4]),
    multiply=st.booleans(),
    soft=st.sampled_from([0, 0, 4]),
)
COLORS = np.array([[200, 40, 90], [20, 160, 220], [240, 230, 60], [9, 9, 9]], dtype=np.uint8)


def covered(figure, size=20):
    return rasterize(Panel(20, 20, (Shape(figure, "a"),)), size, size).base == 0


@given(st.lists(st.tuples(places, places), min_size=3, max_size=3))
def test_triangles_agree_with_matplotlib(corners):
    corners = [(x + 0.0123, y + 0.0456) for x, y in corners]
    centers = np.stack(np.meshgrid(np.arange(20), np.arange(20)), axis=-1).reshape(-1, 2) + 0.5
    expected = Path(corners).contains_points(centers).reshape(20, 20)
    assert (covered(Polygon(tuple(corners))) == expected).all()


@given(st.builds(Rect, places, places, lengths, lengths))
def test_a_rectangle_and_its_polygon_cover_the_same_pixels(rect):
    left, top, right, bottom = rect.box
    polygon = Polygon(((left, top), (right, top), (right, bottom), (left, bottom)))
    assert (covered(rect) == covered(polygon)).all()


def test_a_ring_has_its_area():
    area = covered(Ellipse(10, 10, 8, 8, hole=0.5), size=400).mean() * 400
    assert area == pytest.approx(np.pi * (64 - 16), rel=0.005)


@given(st.lists(shapes, max_size=5), figures)
def test_a_flat_shape_hides_all_under_it(under, figure):
    panel = Panel(20, 20, (*under, Shape(figure, "top", target="t")))
    raster, colors = rasterize(panel, 20, 20), COLORS[: len(panel.paints)]
    assert ((raster.labels == 1) == covered(figure)).all()
    assert (raster.draw(colors)[raster.labels == 1] == colors[-1]).all()


@given(st.lists(shapes, max_size=4))
def test_an_even_targets_color_is_known_without_drawing(over):
    panel = Panel(20, 20, (Shape(Rect(8, 8, 3, 3), "under", target="t"), *over))
    raster, colors = rasterize(panel, 20, 20), COLORS[: len(panel.paints)]
    pixels = raster.draw(colors)[raster.labels == 1]
    assert not len(pixels) or not raster.is_even(1) or (pixels == raster.shown(colors)[0]).all()


def test_a_soft_edge_fades_but_its_inside_is_exact():
    shadow = Shape(Rect(20, -9, 99, 99), "b", multiply=True, soft=12)
    (wash,) = rasterize(Panel(40, 10, (Shape(Rect(0, 0, 40, 10), "a"), shadow)), 40, 10).washes
    row = wash.alpha[5]
    assert (np.diff(row) >= 0).all()
    assert ((row > 0) & (row < 1)).sum() >= 8
    assert row[-1] == 1


def test_the_square_panels_fingerprint_never_changes():
    assert square_panel().fingerprint == "7fd55bdff14ceb47"


def test_a_stimulus_scales_with_the_model():
    pixels, masks = Stimulus(square_panel(), COLORS[:2]).draw(16)
    assert pixels.shape == (512, 512, 3)
    assert masks.sum() == 128 * 128


def test_too_many_pixels_are_refused():
    with pytest.raises(IllusionError, match="past the limit"):
        rasterize(Panel(1, 1, ()), 100_000, 100_000)


@pytest.mark.parametrize("seed", range(5))
def test_inks_give_the_picture_however_its_veils_overlap(seed):
    random = np.random.default_rng(seed)
    veils = [
        Shape(Rect(x, y, 5, 5), "abc"[n % 3], opacity=0.5, multiply=n % 4 == 0)
        for n, (x, y) in enumerate(random.integers(0, 12, (14, 2)).tolist())
    ]
    raster = rasterize(Panel(16, 16, (Shape(Rect(0, 0, 16, 16), "d"), *veils)), 16, 16)
    colors = random.integers(256, size=(4, 3), dtype=np.uint8)
    assert (raster.inks.colors(colors)[raster.inks.index] == raster.draw(colors)).all()


def test_repeated_veils_share_their_inks():
    veils = [Shape(Rect(x, 0, 1, 1), "veil", opacity=0.5) for x in range(0, 16, 2)]
    raster = rasterize(Panel(16, 1, (Shape(Rect(0, 0, 16, 1), "ground"), *veils)), 16, 1)
    assert len(raster.inks.bases) == 2


def test_a_polygon_of_very_many_tall_sides_is_filled_like_any_other():
    comb = [(n / 50, 20 * ((n + turn) % 2)) for n in range(1000) for turn in (0, 1)]
    inside = covered(Polygon((*comb, (20, 0))), size=1000)
    assert (inside == (np.arange(1000) % 2 == 0)).all()
