"""Pictures, masks and stencils, as paint and drawing programs save them."""

import base64
import io
import shutil
import struct
from pathlib import Path
from urllib.parse import quote

import numpy as np
import png
import pytest
from PIL import Image, ImageCms, ImageDraw, ImageFilter, PngImagePlugin, features

import illusionlab
from illusionlab import IllusionError
from illusionlab.color import from_hex, to_hex
from illusionlab.exports.png import encode, mask_levels
from illusionlab.extensions.registry import Registry
from illusionlab.inputs import svg
from illusionlab.inputs.images import read_picture, read_rgba
from illusionlab.inputs.masks import read_labels, read_marked, read_stencil

DATA = Path(__file__).parents[1] / "data" / "pictures"
BOX, LANCZOS, NEAREST = Image.Resampling.BOX, Image.Resampling.LANCZOS, Image.Resampling.NEAREST
# From 2.20, LittleCMS finds a neutral black point in this profile. Earlier ones find a tinted one.
LITTLECMS = tuple(map(int, features.version("littlecms2").split(".")))
INK = "#459bc4" if LITTLECMS >= (2, 20) else "#2b9dc6"
TAN = {"patch": "tan", "left": "navy", "right": "gold"}


def saved(image, name="a.png", **options):
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(name, **options)
    return Path(name)


def shown(image, mask):
    score = illusionlab.score(image, mask=mask, observer="surround")
    return [target.shown for target in score.targets.values()], score.drift


@pytest.fixture
def exported():
    colors = {"patch": "gray", "left": "navy", "right": "gold"}
    illusionlab.render("simultaneous-contrast", colors, "image.png", masks=True)
    return np.asarray(Image.open("image-mask.png"))


@pytest.mark.parametrize(
    "recode",
    [
        lambda m: m,
        lambda m: (m // 127).astype(np.uint16),
        lambda m: np.dstack([m == 127, m == 255, m < 0]).astype(np.uint8) * 128,
        lambda m: m > 0,
        lambda m: m == 0,
        lambda m: np.dstack([m * 0, m * 0, m * 0, np.where(m, 255, 0).astype(np.uint8)]),
    ],
    ids=["grays", "labels", "colors", "white on black", "black on white", "alpha"],
)
def test_an_image_is_scored_through_any_kind_of_mask(exported, recode):
    Image.fromarray(recode(exported)).save("mask.png")
    score = illusionlab.score("image.png", mask="mask.png", observer="surround")
    assert [t.shown for t in score.targets.values()] == ["#808080"] * 2
    grounds = [from_hex(t.inducing).tolist() for t in score.targets.values()]
    assert grounds == [pytest.approx(rgb, abs=3) for rgb in ([0, 0, 128], [255, 215, 0])]
    assert score.targets["1"].seen_lab[0] > score.targets["2"].seen_lab[0] + 10


def test_bad_images(exported, cli):
    Image.fromarray(exported[:50]).save("blank.png")
    Image.fromarray(exported[:400]).save("short.png")
    Image.radial_gradient("L").save("photo.jpg")
    Image.fromarray(exported.astype(np.float32) / 255).save("float.tif")
    Path("text.png").write_text("not a picture")
    for mask, message in [
        ("blank.png", "marks no target"),
        ("short.png", "the mask is 1152 x 400"),
        ("photo.jpg", "one flat color for each"),
        ("float.tif", "8- or 16-bit"),
        ("text.png", "not a readable"),
        ("absent.png", "cannot read absent.png"),
    ]:
        assert (
            message
            in cli("score", "image.png", "--mask", mask, "--observer", "none", code=2).stderr
        )
    Path("image-mask.png").unlink()
    assert "--mask" in cli("score", "image.png", code=2).stderr


@pytest.mark.parametrize(
    ("image", "mask", "color"),
    [
        ("ref.png", "aarect.png", "#b05848"),
        ("ref.png", "aa4.png", "#b05848"),
        ("bigt.png", "bigw.png", "#b05848"),
        ("linear-gamma.png", "mask.png", "#808080"),
        ("gray-profile.png", "mask.png", "#808080"),
        ("cmyk-profile.tif", "mask.png", INK),
    ],
)
def test_sample_files(image, mask, color, caplog):
    colors, drift = shown(DATA / image, DATA / mask)
    assert colors == [color] * 2
    assert 10 < drift < 17
    assert not caplog.messages


# Color


def tagged(color, profile=None, **chunks):
    info = PngImagePlugin.PngInfo()
    for kind, values in chunks.items():
        whole = [round(value * 100_000) for value in values]
        info.add(kind.encode(), b"\0" if kind == "sRGB" else struct.pack(f">{len(whole)}I", *whole))
    image = Image.new("L" if isinstance(color, int) else "RGB", (4, 4), color)
    return saved(image, pnginfo=info, icc_profile=profile)


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
LINEAR_GRAY = Image.open(DATA / "gray-profile.png").info["icc_profile"]
ADOBE = 0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06


@pytest.mark.parametrize(
    ("color", "tags", "expected"),
    [
        ((55, 0, 255), {"gAMA": [1]}, "#8000ff"),
        ((10, 55, 200), {"gAMA": [0.45455]}, "#0a37c8"),
        (55, {"gAMA": [1], "sRGB": []}, "#373737"),
        ((55, 55, 55), {"gAMA": [1], "profile": SRGB}, "#373737"),
        (55, {"gAMA": [0.2], "profile": LINEAR_GRAY}, "#808080"),
        ((55, 55, 55), {"profile": LINEAR_GRAY}, "#808080"),
        # As CSS converts color(a98-rgb ...).
        ((153, 102, 51), {"gAMA": [256 / 563], "cHRM": ADOBE}, "#aa662b"),
        ((153, 102, 51), {"cHRM": ADOBE, "sRGB": []}, "#996633"),
    ],
    ids=range(8),
)
def test_a_profile_comes_before_srgb_and_that_before_gamma(color, tags, expected):
    assert to_hex(read_picture(tagged(color, **tags))[0, 0]) == expected


def test_colors_that_cannot_be_converted_are_not_passed_in_silence(caplog):
    ink = saved(Image.new("CMYK", (4, 4), (255, 0, 0, 0)), "a.tif")
    assert to_hex(read_picture(ink)[0, 0]) == "#00ffff"
    assert to_hex(read_picture(tagged((9, 55, 0), LINEAR_GRAY))[0, 0]) == "#093700"
    assert ["no CMYK profile" in caplog.messages[0], "not fit" in caplog.messages[1]] == [True] * 2
    with pytest.raises(IllusionError, match="profile that cannot be read"):
        read_picture(tagged(55, b"damaged"))
    with pytest.raises(IllusionError, match="impossible primaries"):
        read_picture(tagged(55, cHRM=[0.3] * 8))


def test_cmyk_jpeg():
    source = Image.open(DATA / "cmyk-profile.tif")
    ink = Image.new("CMYK", (16, 16), (200, 40, 30, 20))
    path = saved(ink, "a.jpg", quality=100, icc_profile=source.info["icc_profile"])
    assert read_picture(path)[0, 0].tolist() == pytest.approx(from_hex(INK).tolist(), abs=1)


def written(row, width, **options):
    with Path("a.png").open("wb") as file:
        png.Writer(width, 1, **options).write(file, [row])
    return Path("a.png")


@pytest.mark.parametrize(
    ("row", "key", "depth"),
    [
        ([51400, 51401, 200], 51400, 16),
        ([300, 2, 1, 300, 2, 2, 1, 0, 0], (300, 2, 1), 16),
        ([1, 2, 3], 1, 2),
        ([5, 0, 15], 5, 4),
        ([1, 0, 0], 1, 1),
    ],
)
def test_a_clear_color_at_any_depth(row, key, depth):
    path = written(row, 3, greyscale=len(row) == 3, bitdepth=depth, transparent=key)
    assert read_rgba(path)[0, :, 3].tolist() == [0, 255, 255]


def test_a_transparent_picture_is_refused():
    with pytest.raises(IllusionError, match="has transparent pixels"):
        shown(DATA / "clear-gray16.png", DATA / "mask.png")


def test_sixteen_bits_keep_their_darks():
    assert read_picture(saved(np.full((2, 2), 200, np.uint16)))[0, 0].tolist() == [1] * 3
    linear = written([199, 0, 65535], 1, greyscale=False, bitdepth=16, gamma=1.0)
    assert read_picture(linear)[0, 0].tolist() == [10, 0, 255]
    gray = saved(np.full((2, 2), 199, np.uint16), icc_profile=LINEAR_GRAY)
    assert read_picture(gray)[0, 0].tolist() == [10] * 3


# Masks

SIZE, FINE = (160, 80), 4


def painted(layout):
    """Targets 1 and 2, on a finer grid."""
    image = Image.new("L", (SIZE[0] * FINE, SIZE[1] * FINE))
    draw = ImageDraw.Draw(image)
    if layout == "thin":
        draw.line((60, 40, 200, 280), 1, 2 * FINE)
    else:
        draw.rectangle((82, 82, 400 if layout == "touching" else 250, 241), 1)
    draw.ellipse((340, 50, 560, 270), 2)
    return np.asarray(image)


BLACK, WHITE, RED, BLUE = (0, 0, 0), (255, 255, 255), (255, 0, 0), (0, 0, 255)
PAINTS = {
    "60/120": [0, 60, 120],
    "127/255": [0, 127, 255],
    "colors": [BLACK, BLUE, RED],
    "on white": [WHITE, BLUE, RED],
    "black on white": [WHITE, BLACK, RED],
    "on clear": [(255, 255, 255, 0), (*BLACK, 255), (*RED, 255)],
    "translucent": [(0, 0, 0, 0), (*BLUE, 100), (*RED, 100)],
}
SOFTENINGS = {
    "supersampled": lambda fine: saved(fine.resize(SIZE, BOX)),
    "reduced": lambda fine: saved(fine.resize(SIZE, LANCZOS)),
    "enlarged": lambda fine: saved(fine.resize(SIZE, BOX).resize((480, 240), LANCZOS)),
    "palette": lambda fine: saved(fine.resize(SIZE, BOX).convert("RGBA").quantize(64)),
}


def assert_targets(labels, truth, overlap):
    truth = np.asarray(Image.fromarray(truth).resize(labels.shape[::-1], NEAREST))
    assert labels.max() == truth.max()
    for number in range(1, truth.max() + 1):
        found, meant = labels == number, truth == number
        assert (found & meant).sum() / (found | meant).sum() > overlap


@pytest.mark.parametrize("soften", SOFTENINGS)
@pytest.mark.parametrize("paints", PAINTS)
@pytest.mark.parametrize("layout", ["apart", "touching", "thin"])
def test_soft_edges_are_no_targets(layout, paints, soften, caplog):
    truth = painted(layout)
    fine = Image.fromarray(np.array(PAINTS[paints], np.uint8)[truth])
    labels = read_labels(SOFTENINGS[soften](fine))
    assert_targets(labels, truth, 0.55 if layout == "thin" else 0.9)
    assert "count as one target" not in caplog.text


@pytest.mark.parametrize("paints", ["60/120", "127/255", "colors", "on white"])
@pytest.mark.parametrize("layout", ["apart", "touching"])
@pytest.mark.parametrize("name", ["a.jpg", "a.webp", "feathered.png"])
def test_lossy_and_feathered_masks(layout, paints, name):
    truth = painted(layout)
    image = Image.fromarray(np.array(PAINTS[paints], np.uint8)[truth]).resize(SIZE, BOX)
    image = image.filter(ImageFilter.GaussianBlur(1.5)) if name.endswith("png") else image
    assert_targets(read_labels(saved(image, name, quality=75)), truth, 0.88)


@pytest.mark.parametrize("soften", ["supersampled", "reduced"])
@pytest.mark.parametrize("layout", ["apart", "touching"])
def test_soft_edges_in_the_gray_of_another_target(layout, soften):
    truth = painted(layout)
    assert_targets(read_labels(SOFTENINGS[soften](Image.fromarray(truth))), truth, 0.9)


def test_half_covered_pixels_belong_to_the_target():
    for name in "aarect.png", "aa4.png":
        inside = np.asarray(Image.open(DATA / name)) >= 128
        assert np.array_equal(read_labels(DATA / name) > 0, inside)


@pytest.mark.parametrize("levels", [(0, 1, 2), (0, 1000, 1001), (0, 20_000, 65_535)])
def test_sixteen_bit_masks(levels):
    truth = painted("touching")
    assert np.array_equal(read_labels(saved(np.array(levels, np.uint16)[truth])), truth)
    row = [channel for level in levels for channel in (0, level, 0) * 3]
    assert read_labels(written(row, 9, greyscale=False, bitdepth=16))[0, ::3].tolist() == [0, 1, 2]


def test_many_close_grays_with_soft_edges():
    fine = Image.new("L", (1600, 400))
    for number in range(40):
        x, y = number % 10 * 160 + 20, number // 10 * 100 + 10
        ImageDraw.Draw(fine).ellipse((x, y, x + 90, y + 75), number + 1)
    soft = fine.point(lambda number: 6 * number).resize((400, 100), LANCZOS)
    assert_targets(read_labels(saved(soft)), np.asarray(fine), 0.85)


def dots(count, levels=255):
    mask = np.zeros((9, 3 * count + 1), np.uint8)
    mask[3:6, 1::3] = mask[3:6, 2::3] = levels
    return mask


def test_one_color_gives_a_target_for_each_region():
    assert read_labels(saved(dots(1000)))[4, 1::3].tolist() == list(range(1, 1001))
    with pytest.raises(IllusionError, match="1,001 targets, past the limit of 1,000"):
        read_labels(saved(dots(1001)))


def test_with_several_colors_the_color_is_the_target(caplog):
    assert read_labels(saved(dots(4, [200, 90, 200, 90])))[4, 1::3].tolist() == [2, 1, 2, 1]
    assert "count as one target" in caplog.text


@pytest.mark.parametrize("level", [255, 3])
def test_a_stray_pixel_is_no_target(level, caplog):
    truth = painted("apart")
    mask = np.where(truth, 255, 0).astype(np.uint8)
    mask[5, 5] = level
    assert np.array_equal(read_labels(saved(mask)), truth)
    assert "stray marks" in caplog.text


@pytest.mark.parametrize("ground", [BLACK, WHITE])
@pytest.mark.parametrize("clear", [np.s_[0, 0], np.s_[:30]], ids=["one pixel", "a margin"])
def test_a_sheet_with_clear_pixels_is_still_the_background(ground, clear):
    truth = painted("apart")
    mask = np.array([(*ground, 255), (*BLUE, 255), (*RED, 255)], np.uint8)[truth]
    mask[clear] = 0
    assert np.array_equal(read_labels(saved(mask)), truth)


@pytest.mark.parametrize("paints", [[0, 255, 255], [255, 0, 0], [255, 60, 120]])
def test_targets_may_cover_most_of_the_picture(paints):
    truth = read_labels(DATA / "bigw.png")
    assert np.count_nonzero(truth) == 25_088
    assert np.array_equal(read_labels(saved(np.array(paints, np.uint8)[truth])), truth)


def test_white_targets_may_hold_the_whole_border_but_for_a_gap():
    mask = np.full((20, 41), 255, np.uint8)
    mask[:, 20] = 0
    assert read_labels(saved(mask))[0, 19:22].tolist() == [1, 0, 2]


def test_large_patches_read_back():
    options = {"patch_size": 0.875}
    illusionlab.render("simultaneous-contrast", TAN, "o.png", masks=True, plate_options=options)
    assert shown("o.png", "o-mask.png")[0] == ["#d2b48c"] * 2


def test_a_plate_with_no_target_has_no_mask():
    with pytest.raises(IllusionError, match="no target"):
        illusionlab.render("after-image", out="o.png", masks=True)


@pytest.mark.parametrize(
    "name", [n for n in sorted(Registry().entries["plate"]) if illusionlab.load_plate(n).targets]
)
def test_every_plates_mask_reads_back(name):
    plate = illusionlab.load_plate(name)
    illusionlab.render(name, dict.fromkeys(plate.settable, "tan"), "o.png", masks=True, width=300)
    stored = np.asarray(Image.open("o-mask.png"))
    levels = [0, *mask_levels(plate.targets).values()]
    assert np.array_equal(read_labels(Path("o-mask.png")), np.searchsorted(levels, stored))


@pytest.mark.parametrize("count", [1, 2, 17, 255])
def test_our_own_masks_are_exact_however_thin_or_scattered(count):
    truth = np.tile(np.arange(count + 1), (3, 2))
    levels = np.array([0, *mask_levels([str(n) for n in range(count)]).values()], np.uint8)
    Path("a.png").write_bytes(encode(levels[truth]))
    assert np.array_equal(read_labels(Path("a.png")), truth)


# Stencils


def test_one_clear_pixel_does_not_make_a_logo_square():
    for name in "logo.yaml", "logo-one-clear-pixel.png":
        shutil.copy(DATA / name, name)
    illusionlab.render("logo.yaml", {}, "l.png", width=640)
    tan = (np.asarray(Image.open("l.png")) == from_hex("#d2b48c")).all(axis=-1)
    assert tan.sum() / (2 * 240**2) == pytest.approx(63_041 / 400**2, abs=0.01)


@pytest.mark.parametrize(
    ("ground", "first", "second", "clear"),
    [
        ((*WHITE, 255), BLACK, BLACK, np.s_[:3, :3]),
        ((*WHITE, 255), BLACK, BLUE, np.s_[:30]),
        ((240, 200, 150, 255), BLACK, BLACK, np.s_[:2]),
        ((*WHITE, 255), (0, 0, 90), (255, 220, 0), np.s_[:0]),
        ((*WHITE, 0), WHITE, WHITE, np.s_[:0]),
        ((*WHITE, 0), WHITE, BLACK, np.s_[:0]),
    ],
    ids=["few clear", "white matte", "tinted", "yellow ink", "white logo", "two-tone logo"],
)
def test_stencils(ground, first, second, clear):
    truth = painted("touching")
    pixels = np.array([ground, (*first, 255), (*second, 255)], np.uint8)[truth]
    pixels[clear] = 0
    assert np.array_equal(read_stencil(saved(pixels)), truth > 0)


@pytest.mark.parametrize("alpha", [0, 255])
def test_a_blank_stencil(alpha):
    with pytest.raises(IllusionError, match="is blank"):
        read_stencil(saved(Image.new("RGBA", (9, 9), (*WHITE, alpha))))


# SVG

GROUNDS = (
    '<rect width="32" height="32" fill="navy"/><rect x="32" width="32" height="32" fill="gold"/>'
)
PATCHES = '<g fill="{}"><circle cx="16" cy="16" r="6"/><circle cx="48" cy="16" r="6"/></g>'
FULL = 'width="64" height="32" preserveAspectRatio="none"'
BAR = '<rect width="64" height="9"/>'


def markup(body, size='viewBox="0 0 64 32"'):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"<svg {spaces} {size}>{body}</svg>"


def drawing(body, size='viewBox="0 0 64 32"', name="a.svg", before="", encoding="utf-8"):
    Path(name).write_text(before + markup(body, size), encoding=encoding)
    return Path(name)


@pytest.mark.parametrize(
    ("size", "shape"),
    [
        ('viewBox="0 0 64 32"', (512, 1024)),
        ('viewBox="0,0,64,32" width="100%" height="100%"', (512, 1024)),
        ('viewBox="0 0 64 32" width="101"', (50, 101)),
        ('viewBox="0 0 64 32" width="2in" height="25.4mm"', (96, 192)),
        ('width="64" height="32"', (32, 64)),
        ('viewBox="0 0 64 32" width="2e6" height="1e6"', (2048, 4096)),
    ],
)
def test_an_svgs_size(size, shape):
    pixels = read_picture(drawing(GROUNDS, size))
    assert pixels.shape[:2] == shape
    assert [to_hex(pixels[0, 0]), to_hex(pixels[-1, -1])] == ["#000080", "#ffd700"]


def test_a_picture_and_its_mask_come_out_at_one_size():
    image = drawing(GROUNDS + PATCHES.format("tan"), name="image.svg")
    mask = drawing(PATCHES.format("black"), 'width="64" height="32"', "mask.svg")
    pixels, labels = read_marked(image, mask)
    assert {to_hex(color) for color in np.unique(pixels[labels > 0], axis=0)} == {"#d2b48c"}
    raster = saved(Image.fromarray(pixels).resize((301, 151), NEAREST), "image.png")
    raster_mask = saved(Image.fromarray(labels > 0).resize((200, 100)), "mask.png")
    for pair in (image, mask), (raster, mask), (image, raster_mask):
        assert np.allclose([from_hex(c) for c in shown(*pair)[0]], from_hex("#d2b48c"), atol=5)
    with pytest.raises(IllusionError, match="the mask is 64 x 64, but its image 301 x 151"):
        shown(raster, drawing(PATCHES.format("red"), 'width="64" height="64"'))


def test_an_svg_as_a_plates_mask():
    drawing('<path d="M0 0h4v8h4v4H0z"/>', 'width="12" height="12"', "logo.svg")
    plate = (DATA / "logo.yaml").read_text().replace("logo-one-clear-pixel.png", "logo.svg")
    Path("logo.yaml").write_text(plate)
    illusionlab.render("logo.yaml", {}, "l.png", width=640)
    tan = (np.asarray(Image.open("l.png")) == from_hex("#d2b48c")).all(axis=-1)
    assert tan.sum() / (2 * 240**2) == pytest.approx(64 / 144, abs=0.01)


@pytest.mark.parametrize("family", ["", 'font-family="Absent"', 'font-family="sans-serif"'])
def test_text_is_drawn_whatever_its_font(family):
    assert 0.03 < read_stencil(drawing(f'<text y="24" {family}>Acme</text>')).mean() < 0.3


def nested(link):
    return "data:image/svg+xml," + quote(markup(f'<image {FULL} href="{link}"/>'))


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", f'<image {FULL} href="red.png"/>'),
        ("", f'<image {FULL} xlink:href="HERE/red.png"/>'),
        ("", f'<image {FULL} href="file://HERE/red.png"/>'),
        ("", f'<image {FULL} xmlns:x="http://www.w3.org/1999/xlink" x:href="HERE/red.svg"/>'),
        ("", f'<image {FULL} href="{nested("HERE/red.png")}"/>'),
        ("", '<use href="HERE/red.svg#r"/>'),
        (
            "",
            f'<filter id="f"><feImage href="HERE/red.png"/></filter><g filter="url(#f)">{BAR}</g>',
        ),
        ("", '<style>@import "HERE/red.css";</style>'),
        ("", '<rect style="fill: url( HERE/red.svg#r )"/>'),
        ('<?xml-stylesheet href="HERE/red.css"?>', ""),
        ('<!DOCTYPE svg [<!ENTITY e SYSTEM "HERE/red.svg">]>', "&e;"),
        ('<!DOCTYPE svg [<!ENTITY e "HERE/red.png">]>', f'<image {FULL} href="&e;"/>'),
    ],
    ids=range(12),
)
def test_nothing_that_an_svg_links_to_is_read(before, body, tmp_path, caplog):
    saved(Image.new("RGB", (4, 4), "red"), "red.png")
    drawing(f'<rect id="r" {FULL} fill="red"/>', name="red.svg")
    Path("red.css").write_text("rect { fill: red }")
    before, body = (text.replace("HERE", tmp_path.as_posix()) for text in (before, body))
    pixels = read_picture(drawing(f'<rect {FULL} fill="blue"/>{body}', before=before))
    assert (pixels == BLUE).all()
    assert ["left out" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_what_an_svg_holds_itself_is_drawn(encoding, caplog):
    buffer = io.BytesIO()
    Image.new("L", (4, 4), 55).save(buffer, "PNG", icc_profile=LINEAR_GRAY)
    uri = "data:image/png;base64," + base64.encodebytes(buffer.getvalue()).decode()
    body = (
        f'<style>.a {{ fill: &ink; }}</style><image {FULL} xlink:href="{nested(uri)}"/>'
        '<defs><rect id="r" class="a" width="9" height="9"/></defs>'
        '<a href="page.html"><use xlink:href="#r"/></a>'
    )
    before = '<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [<!ENTITY ink "red">]>'
    pixels = read_rgba(drawing(body, before=before, encoding=encoding))
    assert [to_hex(pixels[0, 0, :3]), to_hex(pixels[256, 512, :3])] == ["#ff0000", "#808080"]
    assert not caplog.messages


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (markup("<g>"), "not a readable SVG: mismatched tag"),
        ("<html></html>", "is not an SVG"),
        (markup("", ""), "has no size"),
        (markup("", 'viewBox="0 0 nan 0"'), "has no size"),
        (markup("<g>" * 300 + "</g>" * 300), "past the limit"),
        (f'<!DOCTYPE svg [<!ENTITY e0 "{"ha" * 50}">{LAUGHS}]>' + markup("&e9;"), "limit"),
        (markup('<image href="data:image/png;base64,AAAA"/>'), "a picture inside a.svg is not"),
        (markup("<x:y/>"), "cannot draw a.svg: .*prefix"),
        (markup(PATCHES.format("red")), "put a <rect> of its background first"),
    ],
    ids=range(9),
)
def test_bad_svgs(content, message):
    Path("a.svg").write_text(content)
    with pytest.raises(IllusionError, match=message):
        read_picture(Path("a.svg"))


def test_an_svg_that_takes_too_long(monkeypatch):
    monkeypatch.setattr(svg, "MAX_SECONDS", 0)
    with pytest.raises(IllusionError, match="seconds to draw"):
        read_picture(drawing(GROUNDS))


def test_embedded_pictures_share_one_limit(monkeypatch):
    monkeypatch.setattr(svg, "MAX_PIXELS", 3000)
    uri = "data:;base64," + base64.b64encode((DATA / "mask.png").read_bytes()).decode()
    image = f'<image {FULL} href="{uri}"/>'
    assert read_picture(drawing(image)).max() >= 200
    with pytest.raises(IllusionError, match="embeds over 3,000 pixels"):
        read_picture(drawing(image * 2))
