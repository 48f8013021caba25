import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from illusionlab import IllusionError, color

channels = st.tuples(*[st.integers(0, 255)] * 3)


@pytest.mark.parametrize(
    "typed", ["#FF8800", "ff8800", " #f80 ", "rgb(255, 136, 0)", "hsl(32 100% 50%)", (255, 136, 0)]
)
def test_ways_to_write_a_color(typed):
    assert color.parse_color(typed) == "#ff8800"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("blurple", "is not a color"),
        ("#12345", "is not a color"),
        ("#ff880080", "translucent"),
        ("lab(50 1e200 0)", "is not a color"),
        ("hsl(1e999 50% 50%)", "is not a color"),
        ("1100", "write #001100"),
        ("123", "write #000123"),
        ((0.5, 0.5, 0.5), "whole numbers"),
    ],
)
def test_bad_colors(typed, message):
    with pytest.raises(IllusionError, match=message):
        color.parse_color(typed)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("hsl(0 0% 30%)", "#4d4d4d"),
        ("hsl(0 0% 70%)", "#b3b3b3"),
        ("rgb(0.5 2.5 126.5)", "#01037f"),
        ("rgb(300,0,0)", "#ff0000"),
        ("rgba(-20, 128, 999, 7)", "#0080ff"),
        ("hsl(0 150% 25%)", "#800000"),
        ("hsl(0 -10% 50%)", "#808080"),
        ("hwb(0 -10% 0%)", "#ff0000"),
        ("lab(120 0 0)", "#ffffff"),
        ("oklch(0.5 -0.1 20)", "#636363"),
        ("rgb(none 0 255)", "#0000ff"),
    ],
)
def test_rounding_and_clamping_are_those_of_css(typed, expected, caplog):
    assert color.parse_color(typed) == expected
    assert not caplog.messages


def test_a_color_outside_srgb_is_mapped_with_a_notice(caplog):
    assert color.is_color("color(display-p3 1 0 0)")
    assert not caplog.messages
    # Clipping would give #ff0000.
    assert color.parse_color("color(display-p3 1 0 0)") == "#ff0b0c"
    assert caplog.messages == ["color(display-p3 1 0 0) is outside sRGB, and was mapped to #ff0b0c"]


@given(channels)
def test_lab_round_trip(rgb):
    assert tuple(color.to_bytes(color.from_lab(color.to_lab(np.array(rgb) / 255)))) == rgb


def test_lab_agrees_with_colour_science_outside_the_cube_too():
    import colour

    rgb = np.random.default_rng(0).uniform(-0.3, 1.3, (500, 3))
    assert color.to_lab(rgb) == pytest.approx(colour.XYZ_to_Lab(colour.sRGB_to_XYZ(rgb)), abs=0.05)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    # From Sharma, Wu and Dalal (2005), table 1.
    [((50, 2.6772, -79.7751), (50, 0, -82.7485), 2.0425), ((50, 2.5, 0), (73, 25, -18), 27.1492)],
)
def test_ciede2000_of_published_pairs(first, second, expected):
    assert color.delta_e(np.array(first), np.array(second)) == pytest.approx(expected, abs=1e-4)


def test_ciede2000_of_all_published_pairs(shared):
    with (shared / "human/sharma2005/ciede2000_pairs.csv").open() as file:
        table = np.array([[float(cell) for cell in row] for row in list(csv.reader(file))[1:]])
    assert color.delta_e(table[:, 1:4], table[:, 4:7]) == pytest.approx(table[:, 7], abs=1e-4)


@pytest.mark.parametrize(("metric", "method"), [("din99", "DIN99"), ("ciede2000", "CIE 2000")])
def test_differences_agree_with_colour_science(metric, method):
    import colour

    labs = np.random.default_rng(0).uniform((-20, -130, -130), (120, 130, 130), (200, 3))
    labs[:10, 1:] = 0
    first, second = np.broadcast_arrays(labs[:, None], labs)
    expected = colour.delta_E(first, second, method=method)
    assert np.abs(color.delta_e(labs[:, None], labs, metric) - expected).max() < 1e-9


def test_din99_agrees_with_its_formula_on_grays():
    lightness = 105.509 * np.log(1 + 0.0158 * np.array([30, 70]))
    measured = color.delta_e(np.array([30.0, 0, 0]), np.array([70.0, 0, 0]), "din99")
    assert measured == pytest.approx(lightness[1] - lightness[0])


def test_din99_is_continuous_where_ciede2000_jumps():
    start, ends = np.array([34, 49.9, -39.4]), np.array([[80.8, -60.3, 47.5], [80.8, -60.3, 47.7]])
    assert np.ptp(color.delta_e(start, ends)) > 20
    assert np.ptp(color.delta_e(start, ends, "din99")) < 0.1


def test_differences_ignore_the_global_scale_of_colour_science():
    import colour

    pair = np.array([50.0, 10, 0]), np.array([60.0, 0, 5])
    expected = color.delta_e(*pair)
    with colour.domain_range_scale("1"):
        assert color.delta_e(*pair) == expected


def test_wcag_contrast():
    grays = np.array([[0, 0, 0], [0x76] * 3]) / 255
    assert color.contrast_ratio(grays, np.ones(3)) == pytest.approx([21, 4.54], abs=0.01)


def test_a_shadow_multiplies_in_linear_light():
    half = color.from_hex("#bcbcbc")
    assert color.to_hex(color.blend(half, half, 1.0, multiply=True)) == "#8a8a8a"
