"""What a search may claim, and that no output claims more."""

import json
import re
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import Image

import illusionlab
from illusionlab.api.rendering import SUFFIXES

PLATE = "simultaneous-contrast"
STEADY = {"observer": "surround", "objective": "minimize-drift"}
LOPSIDED = """
    class Lopsided(Observer):
        def __init__(self, viewing, picky: str = ""): self.picky = picky
        def observe(self, stimuli, steps):
            for s in stimuli:
                colors = {bytes(color) for color in s.colors}
                if self.picky == "geometry" and len(s.colors) == 2: raise IllusionError("no")
                if self.picky == "colors" and len(colors) == 2: raise RuntimeError("no")
            shown = [s.geometry.raster.shown(s.colors) / 255 for s in stimuli]
            return [Reading(color + [[0.1], [0]]) for color in shown]

    @hookimpl
    def register_observers(): return {"lopsided": Lopsided}
"""


def test_a_drift_too_small_to_notice_is_no_find():
    faint, plain = (
        illusionlab.search(PLATE, observer="surround", gain=g, budget=8) for g in (0.01, 1)
    )
    assert 0 < faint.best.drift < 1
    assert (faint.found, len(faint.palettes), plain.found) == (False, 1, True)
    assert "to be noticed" in faint.notes[0]


def test_only_palettes_that_meet_the_goal_are_listed():
    result = illusionlab.search(
        PLATE, optimizer="random", finalists=20, observer="surround", gain=0.08
    )
    drifts = [trial.score.drift for trial in result.trials]
    assert min(drifts) < 1 <= min(score.drift for score in result.palettes)
    steady = illusionlab.search(PLATE, optimizer="random", gain=0.15, finalists=20, **STEADY)
    assert max(t.score.drift for t in steady.trials) > 2 >= max(s.drift for s in steady.palettes)
    assert steady.found


def test_nothing_holds_steady_here():
    fix, choose = {"patch": "#5c5851", "left": "#77384e"}, {"right": ["#3a7150", "#3a7155"]}
    result = illusionlab.search(PLATE, fix=fix, choose=choose, **STEADY)
    assert not result.found
    assert result.notes[0].startswith("No steady palette was found")
    assert illusionlab.search(PLATE, fix=fix, choose=choose, tolerance=30, **STEADY).found


def test_holding_steady_on_like_grounds_is_no_find():
    grounds = ["navy", "#000088", "gold"]
    choose = {"left": grounds, "right": grounds}
    result = illusionlab.search(PLATE, fix={"patch": "gray"}, choose=choose, **STEADY)
    assert min(trial.score.drift for trial in result.trials) == 0
    assert not result.found


@pytest.mark.parametrize(
    ("picky", "reason"),
    [("", "equal surrounds give"), ("geometry", "equal surrounds give"), ("colors", "control")],
)
def test_drift_from_position_alone_is_no_find(install, picky, reason):
    install("lopsided", LOPSIDED)
    settings = {"observer_options": {"picky": picky}, "either_way": True, "budget": 8}
    result = illusionlab.search("koffka-ring", observer="lopsided", **settings)
    assert result.best.drift > 5
    assert not result.found
    assert reason in result.notes[0]


def test_default_bounds_take_in_a_vivid_fixed_color_and_say_when_they_are_in_the_way():
    fix = {"left_patch": "#0052ff", "left": "white", "right": "#121212"}
    unchanged = illusionlab.score(
        "two-look-like-one", fix | {"right_patch": "#0052ff"}, observer="instant"
    )
    result = illusionlab.search(
        "two-look-like-one", fix=fix, observer="instant", objective="minimize-drift"
    )
    assert result.best.drift < unchanged.drift / 2
    assert result.settings["max_chroma"] > 100


def test_a_default_bound_that_stops_a_search_is_named():
    # Only a patch darker than the default bounds allow could match this one.
    fix = {"left_patch": "#505050", "left": "white"}
    settings = {"fix": fix, "choose": {"right": ["black"]}, "gain": 2, **STEADY}
    stopped = illusionlab.search("two-look-like-one", **settings)
    assert not stopped.found
    assert "right_patch: try a lower --min-lightness than 20" in stopped.notes[1]
    chosen = illusionlab.search("two-look-like-one", min_lightness=20, **settings)
    assert not any("min-lightness" in note for note in chosen.notes)


def test_a_table_warns_as_a_single_score_does(cli, write):
    table = write("p.csv", "bar,first,second\ngray,navy,gold")
    for how in ["bar=gray", "first=navy", "second=gold"], ["--palettes", table]:
        for form in [], ["--json"]:
            printed = cli("score", "munker-white", *how, *form, "--observer", "surround")
            assert "runs against the direction that people see" in printed.stderr


def test_a_picture_names_its_worst_pair_of_equal_colors_and_has_no_agreement(cli):
    pixels, mask = np.zeros((32, 128, 3), np.uint8), np.zeros((32, 128), np.uint8)
    for n, (ground, patch) in enumerate([(0, 128), (10, 128), (255, 128), (0, 230)]):
        pixels[:, 32 * n : 32 * n + 32] = ground
        pixels[12:20, 32 * n + 12 : 32 * n + 20], mask[12:20, 32 * n + 12 : 32 * n + 20] = (
            patch,
            255,
        )
    Image.fromarray(pixels).save("a.png")
    Image.fromarray(mask).save("mask.png")
    score = illusionlab.score("a.png", mask="mask.png", observer="surround")
    assert (score.pair, score.agreement, score.physical) == (("1", "3"), None, 0)
    assert score.drift > 15
    assert (
        "between 1 and 3"
        in cli("score", "a.png", "--mask", "mask.png", "--observer", "surround").stdout
    )


def test_of_three_targets_the_pair_behind_the_figure_is_named(cli):
    colors = "patch=gray", "left=black", "middle=white", "right=#eee"
    printed = cli("score", PLATE, *colors, "--with", "grounds=3", "--observer", "surround")
    assert "between middle and right" in printed.stdout


CLAIM = re.compile(
    r"Looks |looks (light|dark|red|green|blue|yellow|more|dull)|Palette 1|best|Strong|beat"
)


def test_no_output_of_a_failed_run_makes_a_claim(cli):
    printed = cli("search", "munker-white", "--observer", "surround", "--budget", 9, "--out", "run")
    said = {"terminal": printed.output}
    for suffix in SUFFIXES:
        masks = ["--masks"] * (suffix == ".png")
        assert "No illusion" in cli("render", "run", "--out", f"a{suffix}", *masks).stderr
    for command in "gallery run --out g.html", "gallery run --out g.pdf", "study run":
        assert "No illusion" in cli(*command.split()).stderr
    for path in Path().rglob("*"):
        if path.suffix == ".pdf":
            pages = pypdfium2.PdfDocument(path)
            said[path.name] = " ".join(page.get_textpage().get_text_bounded() for page in pages)
        elif (
            path.suffix in (".html", ".json", ".svg", ".css", ".gpl") and "cache" not in path.parts
        ):
            said[path.name] = re.sub(
                r"<script>.*?</script>|base64,[^\"]*", "", path.read_text(), flags=re.S
            )
    assert len(said) == 13
    for name, text in said.items():
        assert not CLAIM.search(text), name
        assert not re.search(r'"found": true|"kind": "found"', text), name
    for name in "terminal", "index.html", "a.html", "g.html", "a.pdf", "g.pdf", "a-record.json":
        assert "No illusion was found" in said[name], name
    assert json.loads(said["a-record.json"])["found"] is False


def test_captions_appear_only_where_they_were_measured(cli, write):
    steady = write(f"{PLATE}.yaml", f"generator: {PLATE}\ngoal: {{steady: [left, right]}}")
    page = illusionlab.gallery([steady, illusionlab.new("mine")]).read_text()
    assert not re.search("Steadiest|Strong|Weak|weak|drift \\d", page)
    assert "in a weak one" in illusionlab.gallery(["snake"]).read_text()
    weak = json.loads((illusionlab.api.exhibits.FOUND / "snake.json").read_text())["weak"]["colors"]
    assert weak["paper"] in Path("gallery.html").read_text()
    cards = [illusionlab.render("snake", rank=rank) for rank in (1, 2, 3, 4)]
    (best,) = (card.score.drift for card in cards if card.best)
    assert all(best >= card.score.drift > 0.6 * best for card in cards)


def test_a_comparisons_page_holds_its_palettes_to_the_same_standard(install):
    install("lopsided", LOPSIDED)
    settings = {"observer": "lopsided", "either_way": True, "seeds": 1, "budget": 3}
    illusionlab.compare("koffka-ring", "random", out="out", **settings)
    page = Path("out/index.html").read_text()
    assert "equal surrounds give" in page
    assert "Looks " not in page


def test_a_false_find_saved_by_the_first_release_is_not_presented_as_one(cli):
    illusionlab.search(
        PLATE,
        fix={"patch": "gray", "left": "navy"},
        choose={"right": ["gold"]},
        out="run",
        **STEADY,
    )
    saved = json.loads(Path("run/result.json").read_text()) | {"found": True, "notes": []}
    del saved["settings"]["automatic"]
    Path("run/result.json").write_text(json.dumps(saved))
    assert illusionlab.load("run").found
    assert "No steady palette was found" in cli("render", "run", "--out", "a.html").stderr
    assert "closest-try" in illusionlab.study("run").read_text()
