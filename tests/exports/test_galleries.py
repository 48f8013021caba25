import re
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pypdfium2
import pytest
from PIL import Image

import illusionlab
from illusionlab import IllusionError
from illusionlab.color import from_hex, to_lab
from illusionlab.exports.decoys import decoy
from illusionlab.exports.png import draw
from illusionlab.inputs.collection import Pick, encode_collection

PLATE = "simultaneous-contrast"
SIX = [PLATE, "two-look-like-one", "reversed-grounds", "dungeon", "munker-white", "koffka-ring"]


def sheet(*plates, **options):
    """The text of the questions, and that of the answers."""
    pages = list(pypdfium2.PdfDocument(illusionlab.gallery(plates, "a.pdf", **options)))
    texts = [" ".join(page.get_textpage().get_text_bounded().split()) for page in pages]
    return " ".join(texts[: len(texts) // 2]), " ".join(texts[len(texts) // 2 :])


def patch(rank):
    return illusionlab.render(PLATE, rank=rank).colors["patch"]


@pytest.mark.parametrize(
    ("options", "count"), [({}, 2), ({"different": 0}, 1), ({"different": 0.7}, 4)]
)
def test_a_share_of_the_answers_is_different(options, count):
    answers = sheet(*SIX, **options)[1]
    assert (answers.count(" differ: #"), answers.count("the same color, #")) == (count, 6 - count)
    assert answers.count("was changed for this sheet") == count - 1


def test_the_same_command_gives_the_same_sheet():
    assert sheet(*SIX) == sheet(*SIX)


@pytest.mark.parametrize("name", [PLATE, "munker-white"])
def test_a_decoy_changes_one_target_alone_and_against_the_illusion(name):
    card = illusionlab.render(name)
    tricky, (first, second) = decoy(card), card.plate.targets
    (before, mask), (after, _) = (
        draw(each.artwork(), height=128, targets=[second]) for each in (card, tricky)
    )
    assert ((before != after).any(axis=-1) == (mask > 0)).all()
    assert (after[mask > 0] == from_hex(tricky.shown[second])).all()
    drawn = np.subtract(*(to_lab(from_hex(tricky.shown[t]) / 255) for t in (second, first)))
    seen = np.subtract(*(card.score.targets[t].seen_lab for t in (second, first)))
    assert drawn @ seen < -0.9 * np.linalg.norm(drawn) * np.linalg.norm(seen)


@pytest.mark.parametrize(
    "name", ["gradation", "checker-shadow", "two-look-like-one", "after-image"]
)
def test_no_decoy_where_it_would_leave_a_seam_or_make_no_sense(name):
    assert decoy(illusionlab.render(name)) is None


def test_a_plate_with_no_goal_has_its_instructions_on_the_sheet():
    questions, answers = sheet("after-image")
    assert "Stare at the left dot" in questions and answers.count("after-image") == 1


def test_a_worksheet_reaches_every_palette():
    def patches(*plates, **options):
        return re.findall(r"same color, (#\w+)", sheet(*plates, different=0, **options)[1])

    assert patches(PLATE, rank="all")[:4] == [patch(rank) for rank in (1, 2, 3, 4)]
    assert patches(f"{PLATE}:3", PLATE, rank=2) == [patch(3), patch(2)]


@pytest.mark.parametrize(
    ("plate", "rank", "message"),
    [(f"{PLATE}:9", 1, f"palettes of {PLATE}, not 9"), (PLATE, "0", "from 1, or all, not 0")],
)
def test_a_rank_that_is_not_there(plate, rank, message):
    with pytest.raises(IllusionError, match=message):
        illusionlab.gallery(plate, "a.html", rank=rank)


def test_the_page_shows_the_other_palettes_small():
    page = illusionlab.gallery(f"{PLATE}:2", "a.html", different=0).read_text()
    assert re.findall(r"<code>--rank (\d)", page)[:3] == ["1", "3", "4"]
    assert all(f'fill="{patch(rank)}"' in page for rank in (1, 2, 3, 4))


def test_a_collection_keeps_the_score_of_a_found_palette():
    found = illusionlab.render(PLATE, rank=2).colors
    own = {"patch": "#808080", "left": "navy", "right": "gold"}
    Path("picks.json").write_text(encode_collection([Pick(PLATE, found), Pick(PLATE, own)]))
    first, second = sheet("picks.json")[1].split("2. Both")
    assert found["patch"] in first and " one looks" in first and "#808080" in second
    page = illusionlab.gallery("picks.json", "a.html").read_text()
    assert page.count("What the model saw") == 1


def test_colors_of_ones_own_get_their_looks_and_their_decoys(write, caplog):
    own = write("own.yaml", f"generator: {PLATE}")
    grounds = {"left": "black", "right": "white"}
    picks = [Pick(str(own), {"patch": patch, **grounds}) for patch in ("gray", "tan")]
    Path("picks.json").write_text(encode_collection(picks))
    answers = sheet("picks.json", different=0.5)[1]
    assert answers.count("was changed for this sheet") == 1
    assert re.search("left one looks lighter|right one looks darker", answers)
    assert not caplog.text
    illusionlab.render(PLATE, picks[0].colors, "b.pdf")
    assert "one looks" in pypdfium2.PdfDocument("b.pdf")[1].get_textpage().get_text_bounded()


def test_a_variant_of_a_plate_borrows_each_of_its_palettes():
    assert illusionlab.render(PLATE, plate_options={"shape": "circle"}, rank=3).colors[
        "patch"
    ] == patch(3)


def test_targets_that_have_no_mark_or_place_are_called_by_their_grounds():
    answers = sheet("lettering", "confetti-spheres", different=0)[1]
    assert answers.lower().count("the one with ") == 5 and "First" not in answers


def test_one_wide_character_does_not_cut_an_answer_short(write):
    text = f"generator: {PLATE}\nname: ☕\ndescription: {'word ' * 38}end\n"
    plate = write("own.yaml", text + "colors: {patch: gray, left: navy, right: gold}")
    assert "word end" in sheet(*[plate] * 4)[1]


def test_a_share_that_cannot_be_met_is_said(caplog):
    sheet(PLATE, "gradation", different=1)
    assert "Different for only 1 of the 2 plates" in caplog.text


def test_a_collection_names_the_palette_at_fault():
    Path("picks.json").write_text(encode_collection([Pick(PLATE), Pick("snak")]))
    with pytest.raises(IllusionError, match=r"picks\.json, palette 2: unknown plate"):
        illusionlab.gallery("picks.json")


def test_a_plate_that_was_never_searched_is_said_to_have_arbitrary_colors(write, caplog):
    sheet(write("own.yaml", f"generator: {PLATE}"))
    assert "own has arbitrary colors" in caplog.text


def test_an_answer_sets_one_target_against_the_other():
    answers = sheet(PLATE, "two-look-like-one", "lit-cubes", "steady-logo", different=0)[1]
    assert re.search(r"The left one looks darker[\w, ]* than the right one\.", answers)
    assert answers.count("They look alike, although the left one really is ") == 2
    assert re.search(r"B looks lighter and yellower than A\.", answers) and "A looks" not in answers


def test_neither_more_goals_nor_a_long_description_cut_an_answer_short(write):
    text = f"""
        description: {"word " * 80}
        size: [64, 32]
        colors: {{day: gold, night: navy, a: free, b: free}}
        shapes:
          - {{rect: [0, 0, 32, 32], color: day}}
          - {{rect: [32, 0, 32, 32], color: night}}
          - {{rect: [12, 4, 8, 8], color: a, target: DayTop}}
          - {{rect: [44, 4, 8, 8], color: a, target: NightTop}}
          - {{rect: [12, 20, 8, 8], color: b, target: DayFoot}}
          - {{rect: [44, 20, 8, 8], color: b, target: NightFoot}}
        goal: [{{differ: [DayTop, NightTop]}}, {{differ: [DayFoot, NightFoot]}}]
        """
    run = illusionlab.search(write("own.yaml", text), observer="surround", optimizer="random")
    answers = sheet(run)[1]
    assert f"DayFoot and NightFoot are the same color, {run.best.colors['b']}" in answers
    assert re.search(r"(Day|Night)Foot looks [\w, ]+ than \w+Foot\.", answers)


def test_a_page_holds_a_photograph_lightly_and_its_targets_and_grays_exactly():
    card = illusionlab.render("photograph", out="a.html")
    page = Path("a.html").read_text()
    under, over = (
        np.asarray(Image.open(urlopen(uri)).convert("RGBA")).astype(int)
        for uri in re.findall(r'<image [^>]*href="([^"]+)"', page)[:2]
    )
    shown = np.where(over[..., 3:] == 255, over, under)[..., :3]
    pixels, mask = draw(card.artwork(marked=True), height=len(shown), targets=card.plate.targets)
    exact = (mask > 0) | (np.ptp(pixels, axis=-1) == 0)
    assert (shown[exact] == pixels[exact]).all() and np.abs(shown - pixels).mean() < 2
    assert len(page) < 1_200_000


def test_colors_change_the_runs_palette_of_the_rank_asked_for():
    run = illusionlab.search(PLATE, observer="surround", optimizer="random")
    changed = illusionlab.render(run, {"left": "red"}, rank=2)
    assert changed.colors == {**run.palettes[1].colors, "left": "#ff0000"}


def test_papers_are_never_passed_over_for_a_plates_examples():
    with pytest.raises(IllusionError, match="needs a color for"):
        illusionlab.render("middle-mixture", papers=["red", "blue", "gold"])


def test_a_bridge_adds_no_second_copy_of_a_picture_to_a_page():
    illusionlab.render("transparency", out="a.html")
    assert Path("a.html").read_text().count("<image ") == 1


def test_each_steady_goal_that_is_met_is_said_to_look_alike(write):
    text = """
        size: [32, 32]
        colors: {a: teal, b: peru, a2: free, b2: free}
        panels:
          - shapes:
              - {rect: [4, 4, 8, 8], color: a, target: a1}
              - {rect: [20, 20, 8, 8], color: b, target: b1}
          - shapes:
              - {rect: [0, 0, 32, 32], color: "#121212"}
              - {rect: [4, 4, 8, 8], color: a2, target: a2}
              - {rect: [20, 20, 8, 8], color: b2, target: b2}
        goal: [{steady: [a1, a2]}, {steady: [b1, b2]}]
        """
    answers = sheet(illusionlab.search(write("own.yaml", text), observer="instant"))[1]
    assert "a1 and a2 look alike, although" in answers and "b1 and b2 look alike" in answers
