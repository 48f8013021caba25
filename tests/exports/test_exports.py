"""Each export, read back by something that did not write it."""

import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import png
import pypdfium2
import pytest
import swatch
import tinycss2
from PIL import GimpPaletteFile, Image

import illusionlab
from illusionlab.color import from_hex, parse_color, to_hex, to_lab
from illusionlab.exports import words
from illusionlab.scoring.scores import TargetScore

PLATE = "simultaneous-contrast"
COLORS = {"patch": "#817f05", "left": "#000180", "right": "#fed701"}
TRICKY = [
    PLATE,
    "checker-shadow",
    "gradation",
    "transparency",
    "koffka-ring",
    "steady-logo",
    "monnier-shevell",
]
HOSTILE = "</script><b>&\"'$x_{ }*/;"


def read_png(path):
    width, height, rows, info = png.Reader(bytes=Path(path).read_bytes()).asDirect()
    return np.array(list(rows), dtype=np.uint8).reshape(height, width, info["planes"])


def colors_in(pixels):
    return {to_hex(color) for color in np.unique(pixels.reshape(-1, 3), axis=0)}


def inside(mask, reach=2):
    return np.logical_and.reduce(
        [np.roll(mask, (y, x), (0, 1)) for y in (-reach, reach) for x in (-reach, reach)]
    )


@pytest.mark.parametrize("plate", TRICKY)
@pytest.mark.parametrize("size", [{}, {"width": 333}, {"width": 200, "height": 401}])
def test_png_targets_are_one_color_at_any_size(plate, size):
    card = illusionlab.render(plate, out="a.png", masks=True, **size)
    pixels, mask = read_png("a.png"), read_png("a-mask.png")[..., 0]
    assert pixels.shape[1::-1] == (
        size.get("width", pixels.shape[1]),
        size.get("height", pixels.shape[0]),
    )
    assert set(np.unique(mask)) == {0, 127, 255}
    for level, color in zip((127, 255), card.shown.values(), strict=True):
        assert colors_in(pixels[mask == level]) == {color}
    assert b"sRGB" in {kind for kind, _ in png.Reader(bytes=Path("a.png").read_bytes()).chunks()}


def test_a_stimulus_carries_a_record_of_how_it_was_made(cli):
    cli("search", PLATE, "--observer", "surround", "--budget", 9, "--seed", 4, "--out", "run")
    cli("render", "run", "--rank", 2, "--masks", "--out", "a.png")
    record = json.loads(Path("a-record.json").read_text())
    assert record["colors"] == illusionlab.load("run").palettes[1].colors
    assert (record["settings"]["seed"], record["mask_levels"]) == (4, {"left": 127, "right": 255})
    assert record["provenance"]["observer"] == "surround"
    assert json.loads(Image.open("a.png").text["illusionlab"])["colors"] == record["colors"]


@pytest.mark.browser
@pytest.mark.parametrize("plate", TRICKY)
def test_svg_in_a_browser_matches_the_png(visit, plate):
    illusionlab.render(plate, out="a.png", masks=True)
    card = illusionlab.render(plate, out="a.svg", view="plate", marks=False)
    pixels, mask = read_png("a.png"), read_png("a-mask.png")[..., 0]
    page = visit("a.svg", viewport={"width": pixels.shape[1] + 1, "height": 577})
    shot = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))[
        :576, : pixels.shape[1]
    ]
    assert colors_in(shot[inside(mask > 0)]) == set(card.shown.values())
    # A browser mixes an edge's colors in sRGB, and the PNG in linear light.
    errors = np.abs(shot.astype(int) - pixels).max(axis=-1)
    assert (errors > 4).mean() < 0.06
    assert (errors > 96).mean() < 0.01


@pytest.mark.parametrize("plate", TRICKY)
def test_pdf_has_the_exact_colors_on_its_sheet_and_its_answer_page(plate):
    card = illusionlab.render(plate, out="a.pdf")
    sheet, answers = pypdfium2.PdfDocument("a.pdf")
    color = card.shown[card.plate.targets[0]]
    for page in sheet, answers:
        pixels = np.asarray(page.render(scale=2).to_pil().convert("RGB")).astype(int)
        distance = np.abs(pixels - from_hex(color)).max(axis=-1)
        assert (distance == 0).sum() > 3000
    assert color in answers.get_textpage().get_text_bounded()
    assert color not in sheet.get_textpage().get_text_bounded()


@pytest.mark.parametrize(("paper", "size"), [("a4", (595.3, 841.9)), ("Letter", (612, 792))])
def test_a_worksheet_of_seven_is_vector_and_on_the_right_paper(cli, paper, size):
    cli("gallery", *[PLATE] * 7, "--paper", paper, "--out", "a.pdf")
    pages = list(pypdfium2.PdfDocument("a.pdf"))
    assert [page.get_size() for page in pages] == [pytest.approx(size, abs=0.1)] * 4
    assert not any(isinstance(part, pypdfium2.PdfImage) for part in pages[0].get_objects())


@pytest.mark.parametrize("plate", [PLATE, "checker-shadow", "gradation"])
def test_the_animation_reveals_and_keeps_its_targets_exact(plate):
    card = illusionlab.render(plate, out="a.gif", height=200, marks=False)
    view = "scene" if card.plate.scene else "plate"
    illusionlab.render(plate, out="a.png", height=200, view=view, masks=True)
    mask, frames = read_png("a-mask.png")[..., 0] > 0, []
    with Image.open("a.gif") as gif:
        for index in range(gif.n_frames):
            gif.seek(index)
            frames.append(np.asarray(gif.convert("RGB")))
    assert colors_in(np.array(frames)[:, mask]) == set(card.shown.values())
    assert np.abs(frames[0].astype(int) - read_png("a.png")).max() < 8
    assert (frames[0] != frames[len(frames) // 2]).any()


def css_variables(path):
    (rule,) = tinycss2.parse_stylesheet(
        Path(path).read_text(), skip_comments=True, skip_whitespace=True
    )
    declarations = tinycss2.parse_blocks_contents(rule.content, skip_whitespace=True)
    return {d.name[2:]: tinycss2.serialize(d.value).strip() for d in declarations}


def test_swatch_files():
    for suffix in "css", "gpl", "ase":
        illusionlab.render(PLATE, COLORS, f"a.{suffix}")
        chosen = illusionlab.load_plate(PLATE, choose={"left": f"a.{suffix}"}).slots["left"]
        assert chosen.colors == tuple(COLORS.values())
    assert css_variables("a.css") == COLORS
    with Path("a.gpl").open("rb") as file:
        assert GimpPaletteFile.GimpPaletteFile(file).palette[:9].hex() == "817f05000180fed701"
    read = {
        s["name"]: to_hex(np.rint(np.multiply(s["data"]["values"], 255)))
        for s in swatch.parse("a.ase")
    }
    assert read == COLORS


@pytest.fixture
def hostile(write):
    name = json.dumps(f"={HOSTILE}")
    slot = json.dumps(HOSTILE)
    return write(
        "hostile.yaml",
        f"""
        name: {name}
        description: {name}
        origin: {name}
        size: [8, 8]
        colors: {{{slot}: free, __proto__: free, b: free}}
        panels:
          - shapes:
              - {{rect: [0, 0, 8, 8], color: __proto__}}
              - {{rect: [3, 3, 2, 2], color: {slot}, target: {name}}}
          - shapes:
              - {{rect: [0, 0, 8, 8], color: b}}
              - {{rect: [3, 3, 2, 2], color: {slot}, target: b}}
        goal: {{differ: [{name}, b]}}
        """,
    )


def test_a_users_text_stays_text_in_files(hostile):
    result = illusionlab.search(hostile, observer="instant", budget=4)
    for suffix in "svg", "css", "pdf":
        illusionlab.render(result, out=f"a.{suffix}")
    assert ElementTree.parse("a.svg").find("{*}title").text == f"={HOSTILE}"
    assert css_variables("a.css") == result.best.colors
    assert HOSTILE in pypdfium2.PdfDocument("a.pdf")[1].get_textpage().get_text_bounded()
    illusionlab.compare(hostile, "random", observer="none", seeds=1, budget=2, out="out")
    assert Path("out/summary.csv").read_text().splitlines()[1].startswith("\"'=</script>")
    assert illusionlab.explain(hostile, {HOSTILE: "tan"}, observer="instant").png


@pytest.mark.browser
def test_a_users_text_stays_text_in_pages(hostile, visit):
    illusionlab.search(hostile, observer="instant", budget=4, out="run")
    illusionlab.compare(hostile, "random", observer="none", seeds=1, budget=2, out="out")
    page = visit("run/index.html")
    page.wait_for_selector(".control")
    assert page.inner_text("h1") == page.title() == f"={HOSTILE}"
    assert page.inner_text(".control span") == HOSTILE
    assert visit("out/index.html").inner_text("h2") == f"={HOSTILE}"
    study = visit(illusionlab.study("run"))
    study.fill("#distance", "60")
    study.click("text=Begin")
    assert (
        study.locator(".stimulus [data-target]").first.get_attribute("data-target") == f"={HOSTILE}"
    )


def test_plates_cards_and_results_show_as_pictures_in_a_notebook():
    result = illusionlab.search(PLATE, observer="surround", budget=2)
    for shown in (
        illusionlab.load_plate(illusionlab.new("mine")),
        illusionlab.render("snake"),
        result,
    ):
        assert Image.open(io.BytesIO(shown._repr_png_())).height == 256
    assert result.best.colors["left"] in colors_in(
        np.asarray(Image.open(io.BytesIO(result._repr_png_())))
    )


@pytest.mark.parametrize(
    ("shown", "inducing", "seen", "shift", "ground"),
    [
        ("#777777", "#000000", (58, 0, 0), "lighter", "darker and nearly gray"),
        ("#777777", "#c0b020", (45, 0, -7), "darker and bluer", "lighter and yellow"),
        ("#c08050", "#ff8000", (59, 14, 26), "duller", "lighter, more vivid and of a similar hue"),
        ("#c08050", "#3098d0", (59, 23, 46), "yellower and more vivid", "of a complementary hue"),
        ("#777777", "#777777", (50, 0, 0), "unchanged", "nearly gray"),
    ],
)
def test_plain_words(shown, inducing, seen, shift, ground):
    target = TargetScore(shown=shown, inducing=inducing, raw_rgb=(), seen_lab=seen)
    assert (words.shift_words(target), words.ground_words(target)) == (shift, ground)


def test_explain_maps_drift_over_a_grounds_hue_and_lightness(cli):
    found = illusionlab.explain(PLATE, {"patch": "#202020"}, observer="surround")
    drifts = np.array([[score.drift for score in row] for row in found.scores])
    assert (found.slot, drifts.shape) == ("left", (5, 12))
    assert (drifts[-1] > drifts[0]).all()
    printed = cli("explain", PLATE, "patch=tan", "left=navy", "--observer", "instant")
    assert printed.stdout.startswith("Most drift") and "with right=#" in printed.stdout
    assert Image.open("drift-map.png").width > 800


def test_a_worksheet_says_how_far_to_hold_each_plate():
    illusionlab.gallery([PLATE, "munker-white"], "a.pdf")
    text = pypdfium2.PdfDocument("a.pdf")[0].get_textpage().get_text_bounded()
    assert re.findall(r"From (.*? c?m)", text) == ["40 cm", "65 cm"]


def test_assimilating_targets_are_described_against_each_other():
    colors = {"bar": "gray", "first": "navy", "second": "gold"}
    said = words.looks(illusionlab.score("munker-white", colors, observer="instant"))
    assert re.fullmatch("lighter.* yellower.* than right", said["left"])
    assert re.fullmatch("darker.* bluer.* than left", said["right"])


NAMED = """pink:pink hotpink:pink deeppink:magenta purple:purple gold:yellow
yellowgreen:green olive:ochre
saddlebrown:brown darkorange:orange navy:blue teal:teal red:red"""


@pytest.mark.parametrize("named", NAMED.split())
def test_colors_are_called_what_people_call_them(named):
    css, name = named.split(":")
    assert words.color_name(parse_color(css)).endswith(name)


def test_the_key_to_a_match_says_that_the_two_look_alike():
    illusionlab.render("two-look-like-one", out="a.pdf")
    text = " ".join(pypdfium2.PdfDocument("a.pdf")[1].get_textpage().get_text_bounded().split())
    assert re.search("They differ.*They look alike", text)


def test_the_whole_gallery_is_not_changed_by_a_run_named_like_a_plate():
    before = illusionlab.gallery().read_text()
    illusionlab.search("snake", observer="surround", budget=3, out="snake")
    assert illusionlab.gallery().read_text() == before


def test_explain_follows_the_varied_target_where_there_are_three():
    three = {"plate_options": {"grounds": 3}, "observer": "surround"}
    found = illusionlab.explain(PLATE, {"patch": "tan"}, slot="right", **three)
    assert {score.pair for row in found.scores for score in row} == {("left", "right")}
    assert min(score.drift for score in found.scores[0]) > 5


@pytest.mark.parametrize(
    ("seen", "said"), [("#97b499", "greener and duller"), ("#b6ae70", "duller")]
)
def test_a_color_that_fades_and_turns_is_not_only_duller(seen, said):
    assert words.change(*(to_lab(from_hex(c) / 255) for c in ("#baaf3a", seen))) == said


@pytest.mark.parametrize(
    ("shown", "seen", "word"),
    [("#e87722", "#d25f3c", "redder"), ("#c87840", "#dc6c50", "redder")],
)
def test_a_vivid_color_that_turns_is_named_for_the_next_hue(shown, seen, word):
    assert word in words.change(*(to_lab(from_hex(c) / 255) for c in (shown, seen)))


def test_a_set_of_papers_is_listed_once():
    plate = illusionlab.load_plate(PLATE, papers=["red", "blue"])
    assert words.givens(plate) == "It chose patch, left and right from #ff0000 and #0000ff."
