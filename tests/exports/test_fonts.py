"""Names in any script, in charts and PDFs. The system's fonts are replaced by ones made here."""

import io

import numpy as np
import pypdfium2
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.figure import Figure
from PIL import Image

import illusionlab
from illusionlab.exports import plots
from illusionlab.stimuli import typefaces

pytestmark = pytest.mark.filterwarnings("error")
NAMES = "同時 रंग สี 🎨"


def block_font(path, letters, truetype=True, inked=True):
    """Each of its letters is a solid square, which no other font or stand-in draws."""
    builder, names = FontBuilder(1000, isTTF=truetype), [".notdef", "block"]
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(dict.fromkeys(map(ord, letters), "block"))
    pens = {name: TTGlyphPen(None) if truetype else T2CharStringPen(900, None) for name in names}
    if inked:
        pens["block"].moveTo((0, 0))
        for point in (0, 900), (900, 900), (900, 0):
            pens["block"].lineTo(point)
        pens["block"].closePath()
    if truetype:
        builder.setupGlyf({name: pen.glyph() for name, pen in pens.items()})
    else:
        builder.setupCFF(path.stem, {}, {n: pen.getCharString() for n, pen in pens.items()}, {})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (900, 0)))
    builder.setupHorizontalHeader(ascent=900, descent=-100)
    builder.setupNameTable({"familyName": path.stem, "styleName": "Regular", "psName": path.stem})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return str(path)


@pytest.fixture
def installed(monkeypatch):
    paths = []
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    monkeypatch.setattr(font_manager.fontManager, "ttflist", font_manager.fontManager.ttflist[:])
    typefaces.installed.cache_clear()
    yield paths
    typefaces.installed.cache_clear()


def chart(name):
    figure = Figure((6, 3))
    axes = figure.subplots()
    axes.barh([name], [0])
    axes.tick_params(labelsize=20)
    axes.set_position((0.5, 0.1, 0.4, 0.6))
    axes.set_title(name, weight="bold", size=20)
    return figure


def solid(image, side):
    """Whether any square of this side is all ink."""
    ink = np.asarray(image.convert("L")) < 60
    return np.lib.stride_tricks.sliding_window_view(ink, (side, side)).all(axis=(2, 3))


@pytest.mark.parametrize("truetype", [True, False])
def test_charts_fall_back_on_installed_fonts(installed, tmp_path, caplog, truetype):
    (tmp_path / "damaged.ttf").write_bytes(b"not a font")
    installed.append(str(tmp_path / "damaged.ttf"))
    installed.append(block_font(tmp_path / "Empty.ttf", NAMES, inked=False))
    installed.append(block_font(tmp_path / f"Han{truetype}.otf", "同時", truetype))
    installed.append(block_font(tmp_path / f"Rest{truetype}.otf", "रंगสี🎨", truetype))
    pdf = pypdfium2.PdfDocument(plots.encode(chart(NAMES), "pdf"))[0].render(110 / 72).to_pil()
    for image in Image.open(io.BytesIO(plots.encode(chart(NAMES)))), pdf:
        blocks = solid(image, 20)
        assert blocks[:90].any() and blocks[110:].any()
    assert not caplog.messages


@pytest.mark.parametrize("kind", ["png", "pdf", "svg"])
def test_one_notice_when_no_font_has_a_name(installed, caplog, kind):
    plots.encode(chart(NAMES), kind)
    assert ["drawn as boxes" in message for message in caplog.messages] == [True]


def test_scripts_that_the_default_font_has_need_nothing(installed, caplog):
    plots.encode(chart("تباين ניגוד Ωж\n\N{HEAVY BLACK HEART}\ufe0f\u200d\u2067"))
    assert not caplog.messages


def test_right_to_left_names_start_at_the_right(installed):
    ink = np.asarray(Image.open(io.BytesIO(plots.encode(chart("ללל םםם")))).convert("L"))[:90] < 99
    columns = np.flatnonzero(ink.any(axis=0))
    tops = ink.argmax(axis=0)
    assert tops[columns[-15:]].min() < tops[columns[:15]].min()  # Lamed is the tall letter.


@pytest.mark.parametrize("truetype", [True, False])
def test_a_worksheet(installed, tmp_path, write, caplog, truetype):
    installed.append(block_font(tmp_path / f"Sheet{truetype}.otf", "同時", truetype))
    plate = """
        description: 同時同時
        size: [64, 32]
        colors: {p: tan, left: white, right: ivory}
        shapes:
        - {rect: [0, 0, 32, 32], color: left}
        - {rect: [32, 0, 32, 32], color: right}
        - {rect: [12, 12, 8, 8], color: p, target: a}
        - {rect: [44, 12, 8, 8], color: p, target: b}
        goal: {differ: [a, b]}
        """
    illusionlab.render(write("a.yaml", plate), {}, "a.pdf")
    answers = pypdfium2.PdfDocument("a.pdf")[1]
    assert solid(answers.render(1.5).to_pil(), 8).any()
    # Only TrueType can be embedded; other fonts are drawn as outlines.
    assert bool({"同", "時"} & set(answers.get_textpage().get_text_range())) == truetype
    assert not caplog.messages
