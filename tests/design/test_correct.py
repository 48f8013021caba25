"""`correct`: its colors, its figures, its files and its page."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from illusionlab.plugins.observers import Surround
from PIL import Image

import illusionlab
from illusionlab import IllusionError, kit
from illusionlab.api.request import Request
from illusionlab.color import contrast_ratio, from_hex, from_lab, to_hex, to_lab
from illusionlab.design.corrections.forms import Form
from illusionlab.design.corrections.legibility import Legibility
from illusionlab.design.corrections.solving import solve
from illusionlab.design.corrections.telling import notes
from illusionlab.design.corrections.views import View

DARK, WHITE, CLAY, TEAL = "#121212", "#ffffff", "#c8553d", "#4a9d8f"
GROUNDS = "--on", DARK, "--as-on", WHITE
THEME = f""":root {{
  --brand: {CLAY}; /* {CLAY} */
  --link: var(--brand);
  --page: white;
  --veil: #0008;
  --status-ok: rgb(74, 157, 143);
}}
"""


def correct(color, **keywords):
    return illusionlab.correct(
        color, **{"on": DARK, "as_on": WHITE, "observer": "instant"} | keywords
    )


def scored(original, colors, on=DARK, as_on=WHITE, **keywords):
    palettes = [
        {"left_patch": original, "right_patch": c, "left": as_on, "right": on} for c in colors
    ]
    return [s.drift for s in illusionlab.score("two-look-like-one", palettes=palettes, **keywords)]


def listed(colors):
    Path("colors.txt").write_text("\n".join(map(to_hex, colors)))
    return Path("colors.txt")


@pytest.fixture
def logo():
    pixels = np.zeros((60, 100, 4), dtype=np.uint8)
    pixels[10:50, 10:50], pixels[20:40, 50:90] = [*from_hex(CLAY), 255], [*from_hex(TEAL), 255]
    Image.fromarray(pixels).save("logo.png")
    return Path("logo.png")


@pytest.mark.parametrize(
    "keywords",
    [
        {"observer": "instant"},
        {"observer": "instant", "metric": "ciede2000", "degrees": 5},
        {"observer": "instant", "gain": 1},
        {"observer": "surround"},
        {"observer": "center-surround"},
        pytest.param({"observer": "diffusion"}, marks=pytest.mark.model),
    ],
    ids=str,
)
def test_the_figures_are_those_of_score(keywords):
    found = correct("#b08070", **keywords)
    assert [found.drift_before, found.drift] == scored(
        "#b08070", ["#b08070", found.color], **keywords
    )
    assert found.drift < 0.5 < 3 < found.drift_before
    assert found.estimate == (keywords["observer"] == "instant")


def test_the_answer_is_the_one_that_a_rule_gives_in_closed_form():
    """`surround` sees (shown - ground / 5) * 5 / 4."""
    original, old, new = (to_lab(from_hex(c) / 255) for c in (CLAY, "#f4ecd8", "#14213d"))
    found = correct(CLAY, as_on="#f4ecd8", on="#14213d", observer="surround")
    assert from_hex(found.color) == pytest.approx(255 * from_lab(original + (new - old) / 5), abs=2)


@pytest.mark.parametrize(("as_on", "on"), [(WHITE, DARK), ("#14213d", "#ffd700")])
def test_across_the_gamut_it_matches_or_names_the_gamut(as_on, on):
    colors = correct(listed(product((0, 140, 255), repeat=3)), on=on, as_on=as_on).colors
    assert not any(each.is_worse for each in colors)
    assert {each.limit for each in colors} == {None, "gamut"}
    assert max(each.drift for each in colors if not each.limit) < 1


@pytest.mark.parametrize(("color", "least"), [("#0000ff", None), ("#ff00aa", None), (CLAY, 4.5)])
def test_where_it_is_stopped_no_color_nearby_is_much_better(color, least):
    found = correct(color, min_contrast=least)
    near = np.clip(from_hex(found.color) + np.array([*product((-5, 0, 5), repeat=3)]), 0, 255)
    near = near[contrast_ratio(near / 255, from_hex(DARK) / 255) >= (least or 1)]
    assert found.colors[0].limit == ("contrast" if least else "gamut")
    assert found.drift < min(scored(color, map(to_hex, near), observer="instant")) + 0.15


def test_an_observer_that_cannot_be_solved_leaves_nothing_worse():
    class Erratic(Surround):
        def observe(self, stimuli, steps):
            noise = (
                np.random.default_rng(s.colors.ravel()).normal(0, 0.1, (1, 3)) for s in stimuli
            )
            return [kit.Reading(s.shown() / 255 + n) for s, n in zip(stimuli, noise, strict=True)]

    found = correct(listed(product((60, 120, 180), repeat=3)), observer=Erratic)
    assert not any(each.is_worse for each in found.colors)
    assert "No closer match" in " ".join(notes(found))


def test_the_same_ground_changes_nothing():
    found = correct(CLAY, on=WHITE)
    assert (found.color, found.drift, found.drift_before) == (CLAY, 0, 0)


def test_a_color_with_next_to_nothing_to_gain_stays():
    found = correct("yellow", on=WHITE, as_on="black")
    assert (found.color, found.drift) == ("#ffff00", found.drift_before)


def test_it_warns_of_a_color_that_is_lost_on_the_new_ground():
    assert "below 3 on #121212" in " ".join(notes(correct("#282828")))
    assert not [*notes(correct("#c0c0c0"))]


def test_a_guide_saves_readings_and_its_error_is_corrected():
    class Counted(Surround):
        count = 0

        def observe(self, stimuli, steps):
            Counted.count += len(stimuli)
            return super().observe(stimuli, steps)

    def view(observer, share):
        given = {"observer": observer, "observer_options": {"share": share}}
        return View(
            Form.patch(None, None).plate("#b0b0b0", "#707070"),
            Request.of(given, given).observer()(),
            "din99",
        )

    counts, originals = [], np.array([*product((0, 140, 200), repeat=3)], dtype=np.uint8)[:, None]
    for guide in None, view("surround", 0.38):
        Counted.count = 0
        found = solve(originals, view(Counted, 0.4), guide, Legibility("#707070"))
        counts.append((Counted.count, found.drift.mean()))
    (alone, exact), (guided, drift) = counts
    assert guided < 0.7 * alone and drift < exact + 0.1


@pytest.mark.parametrize(("on", "least"), [(DARK, 7), (WHITE, 4.5), ("#777777", 3), ("black", 21)])
def test_a_least_ratio_always_holds(on, least):
    colors = listed(product((10, 130, 250), repeat=3))
    found = correct(colors, on=on, as_on="#d2b48c", min_contrast=least, observer="surround")
    new = np.array([from_hex(each.color) for each in found.colors])
    assert contrast_ratio(new / 255, from_hex(found.on) / 255).min() >= least - 1e-9
    worse = [each for each in found.colors if each.is_worse]
    assert worse and all(c.limit == "contrast" and c.contrast_before < least for c in worse)
    assert "forces a worse match than no change" in " ".join(notes(found))


def test_a_middle_ground_leaves_each_color_on_its_own_side():
    found = correct(listed([[60] * 3, [190] * 3]), on="#777", as_on="#787878", min_contrast=4)
    assert [each.color > "#777777" for each in found.colors] == [False, True]


def test_shape_and_size_change_the_answer(logo):
    forms = [{}, {"size": 8}, {"size": 400}, {"shape": "text"}, {"shape": logo, "size": 30}]
    found = [correct("#b08070", **form) for form in forms]
    assert len({each.color for each in found}) == len(forms)
    assert max(each.drift for each in found) < 0.5
    assert [round(each.form.size) for each in found] == [79, 8, 400, 16, 30]


def test_a_logo_is_corrected_in_all_its_colors_together(logo):
    found = correct(logo)
    assert [each.original for each in found.colors] == [CLAY, TEAL]
    assert all(each.drift < 0.5 < 5 < each.drift_before for each in found.colors)
    assert found.colors[1].color != correct(TEAL, shape=logo).color


def test_no_color_of_a_logo_is_given_up_for_the_others():
    inks = np.array([[0, 0, 0], [200, 60, 60], [255, 255, 255], [40, 90, 230]], dtype=np.uint8)
    stripes = np.insert(inks, 3, 255, axis=1)[np.arange(60) % len(inks)].repeat(4, axis=0)
    Image.fromarray(np.pad(np.tile(stripes, (240, 1, 1)), [(4, 4), (4, 4), (0, 0)])).save("a.png")
    colors = correct("a.png", size=90).colors
    assert max(each.drift - each.drift_before for each in colors) <= 0.5
    assert max(each.drift_before - each.drift for each in colors) > 2


def test_the_command_gives_json_and_says_what_stops_it(cli):
    result = cli("correct", "blue", *GROUNDS, "--observer", "instant", "--json")
    said, found = json.loads(result.stdout), correct((0, 0, 255))
    assert [said[key] for key in ("color", "drift_before", "drift")] == [
        found.color,
        found.drift_before,
        found.drift,
    ]
    assert said["limit"] == "gamut" and "gamut stops #0000ff" in result.stderr


def test_a_token_file_comes_back_with_only_its_colors_changed(cli, write):
    theme = write("theme.css", THEME)
    words = "correct", theme, *GROUNDS, "--observer", "instant", "--out", "dark.css"
    result = cli(*words, "--json")
    brand, ok = json.loads(result.stdout)["colors"]
    assert brand["names"] == ["--brand", "--link"]
    assert (brand["color"], ok["color"]) == (correct(CLAY).color, correct(TEAL).color)
    expected = THEME.replace(f"{CLAY};", f"{brand['color']};")
    channels = ", ".join(map(str, from_hex(ok["color"])))
    assert Path("dark.css").read_text() == expected.replace("74, 157, 143", channels)
    assert result.stderr.count("translucent") == 1 and "(--page)" in result.stderr
    assert "--status-ok" not in cli(*words, "--keep", "status-*").stdout
    assert Path("dark.css").read_text() == expected


def test_another_suffix_converts_nothing_and_says_so(write, caplog):
    correct(write("theme.css", THEME), out="dark.json", observer="surround")
    assert Path("dark.json").read_text().startswith(":root") and "format of" in caplog.text


def test_nothing_of_the_users_is_replaced(write):
    theme, log = write("theme.css", THEME), []
    Path("link.css").symlink_to(theme)
    for out in theme, "./theme.css", "link.css":
        with pytest.raises(IllusionError, match="never replaced"):
            correct(theme, out=out, force=True)
    correct(theme, out="dark.css")
    Path("dark.css").write_text(edited := Path("dark.css").read_text() + "/* mine */")
    with pytest.raises(IllusionError, match="--force"):
        correct(theme, out="dark.css", page="a.html", progress=lambda *done: log.append(done))
    assert (theme.read_text(), Path("dark.css").read_text()) == (THEME, edited)
    assert not log and not Path("a.html").exists()
    correct(theme, out="dark.css", force=True, progress=lambda *done: log.append(done))
    assert "mine" not in Path("dark.css").read_text() and log == [(2, 2)]


@pytest.mark.parametrize(
    ("color", "keywords", "message"),
    [
        ("nevy", {}, "not a color"),
        ("rgb(0 0 0 / 50%)", {}, "translucent"),
        ("gone.json", {}, "cannot read gone.json"),
        (CLAY, {"on": "#0008"}, "translucent"),
        (CLAY, {"out": "a.css"}, "for a token file"),
        (CLAY, {"page": "a.png"}, "end it in .html"),
        (CLAY, {"shape": "blob"}, "patch, text"),
        (CLAY, {"size": 0}, "size must be from"),
        (CLAY, {"size": 400, "degrees": 16}, "from 4 to 284"),
        (CLAY, {"min_contrast": float("nan")}, "from 1 to 21"),
        (CLAY, {"min_contrast": 7, "on": "gray"}, "the most is 5.31"),
        (CLAY, {"metric": "latent-l2"}, "din99 or ciede2000"),
        ("theme.css", {"keep": ["--brnd"]}, "did you mean '--brand'"),
        ("theme.css", {"keep": "*"}, "none is left"),
        ("theme.css", {"out": "a.html"}, "--page writes a page"),
        ("logo.png", {"shape": "text"}, "its own shape"),
    ],
)
def test_mistakes(color, keywords, message, write, logo):
    write("theme.css", THEME)
    with pytest.raises(IllusionError, match=message):
        correct(color, **keywords)


@pytest.mark.browser
def test_the_page_shows_both_grounds_and_keeps_names_as_text(visit, write, tmp_path):
    name = "</style><script>alert(1)</script>" + "long" * 40
    tokens = write("<i>tokens.json", json.dumps({name: CLAY, "teal": TEAL}))
    found = correct(tokens, page="page.html", keep=["teal"])
    assert str(tmp_path) not in Path("page.html").read_text()
    page = visit("page.html", viewport={"width": 360, "height": 700})
    assert page.locator("tbody b").first.inner_text() == name
    assert page.locator("h1").inner_text() == f"<i>tokens.json on {DARK}"
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator(".proof").last.screenshot(path="after.png")
    pixels = np.asarray(Image.open("after.png").convert("RGB"))
    across = pixels[len(pixels) // 2, np.array([1, 4, 9, 12]) * pixels.shape[1] // 16]
    assert [*map(to_hex, across)] == [WHITE, CLAY, DARK, found.color]
