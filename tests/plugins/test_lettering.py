"""The lettering plate, and text in plate files."""

from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

import illusionlab
from illusionlab import IllusionError, kit, testing
from illusionlab.exports.png import draw
from illusionlab.stimuli import typefaces

COLORS = {"letters": "#ffff00", "first_stripes": "#ff0000", "second_stripes": "#0000ff"}


def drawn(text, view, height=192, **options):
    card = illusionlab.render("lettering", COLORS, plate_options={"text": text, **options})
    return draw(card.artwork(view), height=height, targets=card.plate.targets)


def ink(word, height=200):
    left, top, right, bottom = word.box
    ys = np.linspace(top, bottom, height)[:, None]
    xs = np.linspace(left, right, round(height * (right - left) / (bottom - top)))
    return np.any([figure.covers(xs, ys) for figure in word.figures], axis=0)


@pytest.fixture
def installed(monkeypatch):
    paths = []
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    typefaces.installed.cache_clear()
    yield paths
    typefaces.installed.cache_clear()


@pytest.mark.parametrize(
    ("text", "stripe"),
    [
        ("I", 4),
        ("Ça va?", 2),
        ("The quick fox — a lazy_dog; 100% sure!", 1),
        ("W" * 60, 0.5),
        ("W" * 40, 1.1),
    ],
)
def test_any_text_makes_a_sound_plate(text, stripe):
    testing.check_plate("lettering", text=text, stripe=stripe)


@pytest.mark.parametrize("text", ["A", "one two three four five", "jig\nÅÉ fly"])
def test_each_word_is_crossed_by_its_own_stripes_alone(text):
    (pixels, mask), whole = drawn(text, "plate", 384), drawn(text, "revealed", 384)[1]
    for level, crossing in (127, [255, 0, 0]), (255, [0, 0, 255]):
        inside = ndimage.binary_erosion(whole == level, iterations=2)
        hidden = inside & (mask != level)
        assert 0.4 < hidden.sum() / inside.sum() < 0.6
        assert (pixels[hidden] == crossing).all()


@pytest.mark.parametrize("text", ["B8®", "Çağ", "Жук"])
def test_letters_are_those_that_another_renderer_draws(text):
    ours = ink(kit.typeset(text).words[0])
    font = ImageFont.truetype(typefaces.BUNDLED / "DejaVuSans-Bold.ttf", 400)
    sheet = Image.new("L", (1500, 600))
    ImageDraw.Draw(sheet).text((20, 20), text, 255, font)
    theirs = np.asarray(sheet.crop(sheet.getbbox()).resize(ours.shape[::-1])) > 127
    assert (ours == theirs).mean() > 0.98


def test_arabic_letters_join_and_words_run_from_the_right():
    first, second = kit.typeset("سلم عمل", aspect=10).words
    assert ndimage.label(ink(first))[1] == 1
    assert second.box[2] < first.box[0]


def test_text_wraps_to_its_box_and_keeps_its_line_breaks():
    def lines(text, aspect):
        return len({round(word.box[3], 1) for word in kit.typeset(text, aspect).words})

    assert [lines("HI HI HI HI", aspect) for aspect in (10, 1.5, 0.3)] == [1, 2, 4]
    assert lines("HI\nHI", 10) == 2
    assert lines("INTERNATIONALIZATION IT IT IT", 2) == 2


def test_the_stripe_option_widens_the_stripes():
    edges = [
        np.diff(drawn("A", "plate", stripe=stripe)[0][:, 0, 0]).astype(bool).sum()
        for stripe in (1, 2)
    ]
    assert edges == [95, 47]


@pytest.mark.parametrize(
    ("text", "message"),
    [(" \n", "empty"), ("\u200b", "empty"), ("a" * 61, "limit of 60"), ("a 同", "U\\+540C")],
)
def test_what_cannot_be_drawn_is_refused(installed, text, message):
    with pytest.raises(IllusionError, match=message):
        illusionlab.load_plate("lettering", plate_options={"text": text})


def test_an_installed_font_fills_in_and_a_run_outlives_it(installed):
    installed.append(str(typefaces.BUNDLED / "STIXGeneralBol.ttf"))
    options = {"text": "\N{MATHEMATICAL BOLD FRAKTUR CAPITAL A} b"}
    illusionlab.search("lettering", plate_options=options, observer="surround", budget=4, out="run")
    installed.clear()
    typefaces.installed.cache_clear()
    with pytest.raises(IllusionError, match="no installed font"):
        illusionlab.load_plate("lettering", plate_options=options)
    assert illusionlab.render("run", out="again.svg").plate.targets == ("first", "second")


def test_a_plate_file_sets_text_in_a_box():
    Path("sign.yaml").write_text(
        """
        size: [60, 30]
        parameters: {words: OPEN}
        colors: {ink: free, left: navy, right: gold}
        shapes:
          - {rect: [0, 0, 30, 30], color: left}
          - {rect: [30, 0, 30, 30], color: right}
          - {text: $words, at: [2, 2, 26, 26], color: ink, target: a}
          - {text: $words, at: [32, 2, 26, 26], color: ink, target: b}
        goal: {differ: [a, b]}
        """
    )
    plate = illusionlab.load_plate("sign.yaml", plate_options={"words": "Back in 5"})
    assert plate.inducers == {"a": "left", "b": "right"}
    lefts, _, rights, _ = zip(
        *(s.figure.box for s in plate.panels[0].shapes if s.target == "a"), strict=True
    )
    assert (min(lefts), max(rights)) == pytest.approx((2, 28), abs=1e-3)


def test_a_page_repeats_a_text_that_looks_like_a_path():
    options = {"text": "yes/no <b>"}
    illusionlab.search("lettering", plate_options=options, observer="surround", budget=2, out="run")
    page = Path("run/index.html").read_text(encoding="utf-8")
    assert "text=yes/no &lt;b&gt;" in page


def test_a_pdf_viewer_shows_one_even_ground_of_stripes():
    illusionlab.render("lettering", COLORS, "sheet.pdf")
    page = np.asarray(pypdfium2.PdfDocument("sheet.pdf")[0].render(scale=0.5).to_pil())[..., :3]
    ground = page[(page[..., 1] < 5) & (page.sum(axis=-1) > 200)]
    assert np.abs(ground[:, 0].mean() - ground[:, 2].mean()) < 15


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Bonjour !", 1),
        ("« Ça va ? » Oui !", 3),
        ("- a", 1),
        ("« Electroencephalograph »", 1),
        ("I ♥ NY", 3),
        ("? !", 1),
    ],
)
def test_punctuation_is_no_word_of_its_own(text, count):
    assert len(kit.typeset(text).words) == count


def test_a_word_that_must_be_cut_gets_a_hyphen():
    cut, typed = (kit.typeset(f"Donaudampfschifff{join}ahrtsgesellschaft") for join in ("", "- "))
    assert cut == typed


def test_stripes_too_fine_for_a_long_text_are_named_as_the_cause():
    with pytest.raises(IllusionError, match="too long for a stripe"):
        illusionlab.load_plate("lettering", plate_options={"text": "W" * 24, "stripe": 0.5})
