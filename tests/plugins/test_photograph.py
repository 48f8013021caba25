"""The photograph plate. What it says of pixels is checked in the files that it writes."""

import base64
import io
import re
import shutil
from importlib.resources import files
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageCms
from scipy import ndimage

import illusionlab
from illusionlab import IllusionError, testing
from illusionlab.color import from_hex, to_lab, to_lch
from illusionlab.exports.png import draw
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.thumbnails import with_thumbnails

PHOTOS = files("sklearn") / "datasets" / "images"
FLOWER, CHINA = (Path(str(PHOTOS / name)) for name in ("flower.jpg", "china.jpg"))


def load(picture=FLOWER, **options):
    return illusionlab.load_plate("photograph", plate_options={"picture": picture, **options})


def outline(plate):
    return plate.panels[0].shapes[2].figure.mask


def exported(plate, view="plate", name="out.png"):
    """At the photograph's own size."""
    card = illusionlab.render(plate, out=name, view=view, height=len(outline(plate)), masks=True)
    return card, np.asarray(Image.open(name))[:, : outline(plate).shape[1]].astype(int)


def is_gray(pixels):
    return np.ptp(pixels, axis=-1) == 0


@pytest.mark.parametrize("picture", [None, FLOWER, CHINA])
def test_the_objects_pixels_are_gray_and_the_proof_shows_only_those(picture):
    plate = load(picture)
    inside = ndimage.binary_erosion(outline(plate), iterations=2)
    (card, veiled), (_, proof) = exported(plate), exported(plate, "revealed", "proof.png")
    assert inside.mean() > 0.005
    assert is_gray(veiled[inside]).all() and is_gray(proof).all()
    assert is_gray(veiled[~outline(plate)]).mean() < 0.15
    assert (veiled == proof)[inside].all() and np.ptp(veiled[inside]) > 40
    assert len(np.unique(proof[~ndimage.binary_dilation(outline(plate), iterations=2)])) == 1
    marked = np.asarray(Image.open("out-mask.png")) > 0
    assert (np.asarray(Image.open("out.png"))[marked] == from_hex(card.colors["pixels"])).all()


def test_the_rest_is_the_photograph_under_one_veil_that_cancels_the_objects_color():
    plate = load(CHINA, vivid=1)
    card, veiled = exported(plate)
    original = np.asarray(Image.open(CHINA)).astype(int)
    opacity = plate.slots["veiled"].amount
    expected = (1 - opacity) * original + opacity * from_hex(card.colors["veil"])
    assert np.abs(veiled - expected)[:150, 400:].max() <= 1
    before, after = (np.ptp(p[outline(plate)].mean(axis=0)) for p in (original, expected))
    assert after < before / 3


def test_every_format_keeps_the_object_gray():
    plate = load()
    inside = ndimage.binary_erosion(outline(plate), iterations=4)
    illusionlab.render(plate, out="a.svg")
    embedded = re.search(r"base64,([^\"]+)", Path("a.svg").read_text())[1]
    illusionlab.render(plate, out="a.pdf")
    illusionlab.render(plate, out="a.gif", height=len(inside))
    page = pypdfium2.PdfDocument("a.pdf")[0]
    printed = next(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])).get_bitmap().to_pil()
    printed = printed.transpose(Image.FLIP_TOP_BOTTOM)  # A PDF's rows run upward here.
    gif = Image.open("a.gif").convert("RGB").crop((0, 0, *inside.shape[::-1]))
    for image in Image.open(io.BytesIO(base64.b64decode(embedded))), printed, gif:
        pixels = np.asarray(image.convert("RGB").resize(inside.shape[::-1], Image.NEAREST))
        assert is_gray(pixels[inside]).all()


@pytest.mark.parametrize(("hue", "least", "most"), [("lime", 130, 160), ("blue", 270, 305)])
def test_the_pixels_may_have_another_hue(hue, least, most):
    plate = load(hue=hue)
    inside = ndimage.binary_erosion(outline(plate), iterations=2)
    _, chromas, hues = to_lch(to_lab(exported(plate)[1][inside] / 255)).T
    assert least < hues.min() and hues.max() < most and np.median(chromas) > 7


@pytest.mark.parametrize("hue", ["gray", "teal", "any"])
def test_a_search_finds_a_veil_that_gives_exactly_the_pixels_that_it_names(hue):
    result = illusionlab.search(load(hue=hue), observer="instant", optimizer="random", budget=8)
    assert result.found
    for trial in result.trials:
        assert trial.score.targets["object"].shown == trial.colors["pixels"]


def test_the_observer_sees_a_tint_of_the_objects_hue_but_a_pale_one():
    plate = load()
    (score,) = illusionlab.score(plate, palettes=plate.examples[:1], observer="instant")
    _, chroma, hue = to_lch(np.array(score.targets["object"].seen_lab))
    _, own_chroma, own_hue = to_lch(to_lab(from_hex(plate.slots["veil"].under) / 255))
    assert abs(hue - own_hue) < 30 and 4 < chroma < own_chroma / 4


def test_an_object_is_named_by_default_by_a_point_or_by_a_mask():
    picture = np.full((200, 300, 3), 150, dtype=np.uint8)
    picture[80:130, 120:180], picture[20:60, 20:60] = (200, 30, 30), (40, 60, 200)
    picture[150:190, 240:280] = 40, 60, 200
    Image.fromarray(picture).save("things.png")
    marks = Image.new("L", (600, 400))
    marks.paste(255, (480, 300, 560, 380))
    marks.save("mask.png")
    for options, box in (
        ({}, (80, 130, 120, 180)),
        ({"at": "0.1,0.2"}, (20, 60, 20, 60)),
        ({"at": (0.1, 0.2)}, (20, 60, 20, 60)),
        ({"mask": "mask.png"}, (150, 190, 240, 280)),
    ):
        rows, columns = np.nonzero(outline(load("things.png", **options)))
        assert (rows.min(), rows.max() + 1, columns.min(), columns.max() + 1) == box


def test_a_large_turned_jpeg_with_a_profile_is_the_same_photograph():
    exif, large = Image.Exif(), Image.open(FLOWER).resize((2560, 1708))
    exif[0x0112] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    large.transpose(Image.ROTATE_90).save("phone.jpg", exif=exif, icc_profile=profile, quality=92)
    found, plain = outline(load("phone.jpg")), outline(load())
    assert found.shape == (1025, 1536)
    small = np.asarray(Image.fromarray(found).resize(plain.shape[::-1]))
    assert (small & plain).sum() / (small | plain).sum() > 0.8


@pytest.mark.parametrize("size", [(24, 16), (900, 60), (60, 700)])
def test_odd_sizes_make_sound_plates(size):
    Image.open(FLOWER).resize(size).save("odd.png")
    testing.check_plate(load("odd.png"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"picture": "gray.jpg"}, "next to no color"),
        ({"picture": "gone.jpg"}, "cannot read gone.jpg"),
        ({"picture": CHINA, "at": "0.9,0.05"}, "at 0.9,0.05 has next to no color"),
        ({"at": "320,200"}, "share of the picture's width"),
        ({"at": "middle"}, "written like 0.4,0.6"),
        ({"at": "0.5,0.5", "mask": "square.png"}, "not both"),
        ({"mask": "square.png"}, "not the shape of its picture"),
        ({"hue": "bleu"}, "not a color"),
    ],
)
def test_mistakes_are_named(options, message):
    Image.open(FLOWER).convert("L").save("gray.jpg")
    Image.fromarray(np.pad(np.full((20, 20), 255, dtype=np.uint8), 20)).save("square.png")
    with pytest.raises(IllusionError, match=message):
        load(**options)


def test_a_run_resumes_and_renders_after_the_picture_is_gone(cli):
    shutil.copy(FLOWER, "mine.jpg")
    search = "search", "photograph", "--with", "picture=mine.jpg", "--observer", "surround"
    cli(*search, "--budget", 2, "--out", "run")
    cli("render", "run", "--out", "before.png")
    Path("mine.jpg").unlink()
    cli("render", "run", "--out", "after.png")
    assert Path("after.png").read_bytes() == Path("before.png").read_bytes()
    cli(*search, "--budget", 3, "--resume", "run")
    assert len(illusionlab.load("run").trials) == 3


def test_a_thumbnail_fits_a_spreadsheets_cell_and_scores_alike():
    plate = load(CHINA)
    packed = snapshot.pack(with_thumbnails(plate))
    whole, small = (
        illusionlab.score(each, plate.examples[0], observer="instant").drift
        for each in (plate, snapshot.unpack(packed))
    )
    assert len(packed) < 32_000 and small == pytest.approx(whole, abs=1)


@pytest.mark.browser
def test_the_playground_draws_the_photograph_under_the_veil_that_a_reader_asks_for(visit):
    illusionlab.render("photograph", out="page.html")
    page = visit("page.html")
    page.locator(".playground").get_by_label("pixels", exact=True).fill("#70808c")
    ours = draw(illusionlab.render("photograph", {"pixels": "#70808c"}).artwork(), height=384)[0]
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    url = page.locator(".playground canvas").evaluate("canvas => canvas.toDataURL()")
    theirs = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB")
    assert np.abs(np.asarray(theirs).astype(int) - ours).max() <= 2


@pytest.mark.parametrize("picture", [None, CHINA])
def test_later_ranks_give_the_pixels_other_hues_and_the_object_keeps_a_tint_of_its_own(picture):
    plate = load(picture)
    cards = [illusionlab.render(plate, rank=rank) for rank in (2, 3, 4)]
    assert all(card.shown["object"] == card.colors["pixels"] for card in cards)
    own = to_lch(to_lab(from_hex(plate.slots["veil"].under) / 255))[2]
    _, chromas, hues = to_lch(to_lab(np.array([from_hex(c.shown["chip"]) for c in cards]) / 255)).T
    assert chromas.min() > 5 and np.abs((hues - own + 180) % 360 - 180).min() > 45
    scores = illusionlab.score(plate, palettes=[c.colors for c in cards], observer="instant")
    assert min(score.value for score in scores) > 3


def test_explain_maps_its_one_slot():
    found = illusionlab.explain(load(), {}, observer="surround")
    assert found.slot == "pixels" and len({s.colors["veil"] for s in found.scores[2]}) > 6


def test_papers_are_refused_since_they_would_undo_the_hue_and_the_veil():
    with pytest.raises(IllusionError, match="no open slot to cut"):
        illusionlab.load_plate(load(), papers=["#808080", "#5f259f"])


def test_no_example_has_another_hue_than_the_one_asked_for():
    assert len(load(hue="blue").examples) == 1 < len(load().examples)


def test_a_plate_is_the_same_whatever_was_loaded_before_it():
    def pixels(picture, **options):
        return exported(load(picture, **options))[1]

    changes = {"vivid": 2}, {"hue": "blue"}, {"at": "0.5,0.4"}, {"mask": "mask.png"}, {}
    for right in 400, 350:
        mask = Image.new("L", Image.open(FLOWER).size)
        mask.paste(255, (250, 150, right, 280))
        mask.save("mask.png")
        assert outline(load(mask="mask.png"))[200, 380] == (right == 400)
    in_turn = [pixels(FLOWER, **options) for options in changes]
    for number, options in enumerate(changes):
        assert (pixels(shutil.copy(FLOWER, f"{number}.jpg"), **options) == in_turn[number]).all()
