import shlex
from dataclasses import replace
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import illusionlab
from illusionlab.api import exhibits
from illusionlab.api.request import Request
from illusionlab.color import delta_e, parse_color, to_hex, to_lab
from illusionlab.exports import playground
from illusionlab.exports.card import Card
from illusionlab.exports.pages import exhibition
from illusionlab.exports.png import draw
from illusionlab.files import typed
from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space.constraints import Constraints
from illusionlab.optimization.space.decoding import decoder_for
from illusionlab.scoring.objective import Percepts
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli.goal import Goal
from illusionlab.stimuli.plate import Apart
from illusionlab.stimuli.slots import Free

pytestmark = pytest.mark.browser
PLATE, MATCH = "simultaneous-contrast", "two-look-like-one"
STEADY = {"objective": "minimize-drift"}
WEAK = {"patch": "#777777", "left": "#a0a0a0", "right": "#a4a4a4"}
STRONG = {"patch": "#777777", "left": "#3a3a3a", "right": "#d0d0d0"}


def exhibit(plate, colors, settings=None, aim=None, **card):
    """As a run's, if it had found these colors."""
    plate = illusionlab.load_plate(plate)
    shown = replace(Card.of(plate, colors), **{"best": True} | card)
    made, settings = exhibits.exhibit_of(plate, [shown], aim=aim), settings or {}
    options = exhibits.usual_objective(made.aim, typed(Criteria, settings))
    return replace(made, settings=settings, objective_options=options)


@pytest.fixture
def play(visit):
    def open_playground(*exhibits, **options):
        Path("page.html").write_text(exhibition("Test", exhibits), encoding="utf-8")
        page = visit("page.html", **options)
        expect(page.locator(".playground:visible")).to_have_count(len(exhibits))
        return page

    return open_playground


def field(page, name):
    return page.locator(".playground").get_by_label(name, exact=True)


def enter(page, colors):
    for name, color in colors.items():
        field(page, name).fill(color)
    return page.inner_text("output")


def colors_in(page):
    return dict(word.split("=") for word in shlex.split(page.inner_text(".words")))


def figure(page, name):
    return float(page.get_attribute("output", f"data-{name}"))


def mapped(made, colors):
    """The colors as drawn, and as the exhibit's map sees them, for each palette."""
    plate, palettes = made.plate, made.plate.palettes(colors)
    judged = [plate.targets.index(name) for name in plate.goal.targets]
    drawn = (to_lab(of(palettes)[:, judged] / 255) for of in (plate.shown, plate.inducing))
    return Percepts(*drawn, playground.color_map(made).seen(plate, palettes))


def wishing(wish):
    # Against the plate's own order, which a wish must not fall back on.
    return replace(illusionlab.load_plate(PLATE), goal=Goal("differ", ("right", "left"), wish))


@pytest.mark.parametrize(
    ("plate", "settings"),
    [
        (PLATE, {}),
        (PLATE, {"metric": "ciede2000", "gain": 2}),
        (PLATE, {"either_way": True}),
        (PLATE, STEADY),
        (PLATE, STEADY | {"objective_options": {"apart": "70"}, "metric": "ciede2000"}),
        (MATCH, {}),
        (MATCH, {"objective_options": {"penalty": "1.5"}, "tolerance": 9, "either_way": True}),
        (MATCH, {"objective": "maximize-drift", "metric": "ciede2000"}),
        (wishing("warmer"), {}),
        (wishing("darker"), {"either_way": True}),
        (replace(illusionlab.load_plate(PLATE), direction="assimilation"), {}),
        ("munker-white", {}),
        ("dungeon", {"degrees": 20}),
        ("snake", {"fix": {"paper": "tan"}}),
        (PLATE, {"reading": "panels"}),
        ("transparency", {}),
        ("checker-shadow", {}),
    ],
)
def test_the_playgrounds_numbers_and_pixels_match_pythons(visit, plate, settings):
    observer = "instant"
    if plate in ("transparency", "checker-shadow"):
        illusionlab.distill(plate, observer := "own.npz", observer="surround", samples=40)
    result = illusionlab.search(
        plate, observer=observer, optimizer="random", budget=2, out="run", **settings
    )
    scoring = {name: value for name, value in settings.items() if name not in ("tolerance", "fix")}
    page, random = visit("run/index.html"), np.random.default_rng(0)
    tried = [
        {name: to_hex(random.integers(256, size=3)) for name in result.plate.searched}
        for _ in range(7)
    ]
    percepts, errors = mapped(exhibits.of_result(result), tried), []
    values = Request.of(scoring, scoring).objective(result.plate)()(percepts)
    drifts = percepts.drift(result.settings["metric"])[:, 0]
    for colors, drift, value in zip(tried, drifts, values, strict=True):
        enter(page, colors)
        assert figure(page, "drift") == pytest.approx(drift, abs=2e-3)
        assert figure(page, "value") == pytest.approx(value, abs=1e-2)
        assert page.inner_text("output b") == f"{drift:.1f}"
        errors.append(
            drift - illusionlab.score(result.plate, colors, observer=observer, **scoring).drift
        )
    # A bare gain leaves shifts far outside sRGB, which the map follows only roughly.
    assert np.median(np.abs(errors)) < (4 if "gain" in settings else 1.5)
    address = page.evaluate("document.querySelector('canvas').toDataURL()")
    drawn = np.asarray(Image.open(urlopen(address)).convert("RGB")).astype(int)
    exported = draw(illusionlab.render(result.plate, colors).artwork(), height=len(drawn))[0]
    assert np.abs(drawn - exported).max() <= 2
    assert page.locator(".bench .marks").count() == bool(result.plate.marks)


def test_ciede2000_matches_pythons_around_the_hue_circle_and_on_grays(play):
    pairs = np.random.default_rng(0).integers(256, size=(300, 2, 3))
    pairs[:40, 0], pairs[20:60, 1] = pairs[:40, 0, :1], pairs[20:60, 1, :1]
    script = "pairs => pairs.map((pair) => ciede2000(...pair.map(bytesToLab)))"
    found = play(exhibit(PLATE, WEAK)).evaluate(script, pairs.tolist())
    assert found == pytest.approx(delta_e(*to_lab(pairs / 255).swapaxes(0, 1)), abs=1e-5)


@pytest.mark.parametrize(
    "settings",
    [{"objective": "theirs"}, {"metric": "latent-l2"}, {"objective_options": {"new": 1}}],
)
def test_it_is_left_out_where_it_cannot_judge_as_the_run_did(settings):
    assert "Your turn" in exhibition("Test", [exhibit(PLATE, WEAK)])
    html = exhibition("Test", [exhibit(PLATE, WEAK, settings)])
    assert "Your turn" not in html
    assert "openMap" not in html


def test_the_reader_can_beat_the_best_palette(play):
    page = play(exhibit(PLATE, WEAK))
    assert "beaten" not in page.inner_text("output")
    assert "You have beaten it" in enter(page, STRONG)
    page.get_by_role("button", name="The best palette").click()
    assert colors_in(page) == WEAK
    assert "beaten" not in page.inner_text("output")


def test_a_lead_within_the_maps_error_is_too_close_to_call(play, monkeypatch):
    made, ahead = exhibit(PLATE, STRONG), {"left": "#313131", "right": "#f0f0f0"}
    page = play(made)
    assert "beaten" in enter(page, ahead)
    fitted, margin = playground.color_map(made), figure(page, "margin")
    poor = replace(fitted, answers=fitted.answers + np.array([[4, 0, 0], [-4, 0, 0]]))
    monkeypatch.setattr(playground, "color_map", lambda _: poor)
    said = enter(page := play(made), ahead)
    assert figure(page, "margin") > margin + 4
    assert "Too close to call" in said
    assert "beaten" not in said


def test_on_a_steady_run_less_drift_wins_and_equal_grounds_do_not(play):
    loose = STEADY | {"objective_options": {"apart": 0}}
    page = play(exhibit(PLATE, WEAK | {"right": "#e0e0e0"}, loose, "steady"))
    said = enter(page, STRONG)
    assert "Too much drift" in said
    assert "beaten" not in said
    said = enter(page, WEAK | {"right": "#adadad"})
    assert "Steady." in said
    assert "beaten" in said
    said = enter(page, WEAK | {"right": WEAK["left"]})
    assert "The grounds must differ more" in said
    assert "Steady" not in said
    assert "beaten" not in said


def test_steady_needs_grounds_as_far_apart_as_asked_or_as_the_search_had(play):
    middling = WEAK | {"right": "#c0c0c0"}
    page = play(exhibit(PLATE, middling, STEADY, "steady"))
    assert "Steady." in enter(page, middling)
    assert "The grounds must differ more" in enter(page, {"right": "#b0b0b0"})
    page = play(exhibit(PLATE, middling, STEADY, "steady", best=False))
    assert "The grounds must differ more" in enter(page, middling)


def test_a_match_needs_targets_that_differ_more_as_drawn_than_as_seen(play):
    found = illusionlab.search(MATCH, observer="instant", budget=32).best
    page = play(exhibit(MATCH, found.colors))
    assert "Too much drift" not in enter(page, found.colors)
    grays = {"left_patch": "#6d6d6d", "right_patch": "#8c8c8c", "left": "#000", "right": "#fff"}
    tried = [grays | {"right_patch": to_hex([level] * 3)} for level in range(128, 224, 2)]
    closest = mapped(exhibit(MATCH, found.colors), tried).drift("din99").argmin()
    assert "A match." in enter(page, tried[closest])
    plain = dict.fromkeys(found.colors, "#303030")
    # Identical; then just over the tolerance as drawn and just under it as seen; then far apart.
    for left, right, expected in (
        ("#c0c0c0", "#c0c0c0", "must differ more"),
        ("#c0c0c0", "#c7c7c7", "must differ more"),
        ("#c0c0c0", "#707070", "Too much drift"),
    ):
        colors = plain | {"left_patch": left, "right_patch": right}
        if right == "#c7c7c7":
            percepts = mapped(exhibit(MATCH, found.colors), [colors])
            physical, drift = percepts.physical("din99").item(), percepts.drift("din99").item()
            assert abs(physical - drift) < 1
            tolerance = (physical + drift) / 2
            page = play(exhibit(illusionlab.load_plate(MATCH, tolerance=tolerance), found.colors))
        said = enter(page, colors)
        assert expected in said
        assert "A match" not in said


@pytest.mark.parametrize(
    ("spare", "best", "expected"),
    [
        (0.05, False, "Too near the limit"),
        (-0.05, False, "Too near the limit"),
        (3, False, "Steady."),
        (-3, False, "Too much drift"),
        (0.05, True, "Steady."),
        (-3, True, "Too near the limit"),
    ],
)
def test_the_maps_error_decides_no_verdict(play, spare, best, expected):
    drift = mapped(exhibit(PLATE, STRONG), [STRONG]).drift("din99").item()
    plate = illusionlab.load_plate(PLATE, tolerance=drift + spare)
    assert expected in enter(play(exhibit(plate, STRONG, STEADY, "steady", best=best)), STRONG)


def test_a_card_that_is_not_the_best_is_not_called_so(play):
    page = play(exhibit(PLATE, WEAK, best=False))
    enter(page, STRONG)
    assert not any(word in page.inner_text(".playground") for word in ("best", "beat"))
    page.get_by_role("button", name="The colors above").click()
    assert colors_in(page) == WEAK


def test_a_failed_runs_playground_holds_no_claim_even_hidden(play):
    failed = exhibit(PLATE, WEAK, STEADY, "steady", best=False, objection="Nothing held.")
    page = play(failed)
    texts = [page.inner_html(".playground"), page.locator("script").last.text_content()]
    assert not [word for word in ("best", "beat", "Steady") if word in "".join(texts)]


def test_colors_that_break_a_rule_are_scored_but_beat_nothing(play):
    page = play(exhibit(PLATE, WEAK, {"min_lightness": 30}))
    record = figure(page, "value")
    assert "beaten" not in enter(page, STRONG)
    assert figure(page, "value") > record + 1
    assert page.inner_text(".faults") == "a lightness of 30 to 100 for left"
    assert "beaten" in enter(page, {"left": "#4c4c4c"})
    expect(page.locator(".playground .note")).to_be_hidden()


def test_the_rules_are_the_searchs_and_random_colors_keep_them(play):
    plate = illusionlab.load_plate(PLATE)
    plate = replace(
        plate,
        slots={**plate.slots, "patch": Free(lightness=(25, 85), chroma=(10, 90), hue=(270, 120))},
        apart=(Apart("patch", "left", 1.4), Apart("left", "right")),
    )
    bounds = Bounds(min_lightness=35, max_chroma=80, gap=25)
    decoders = {name: decoder_for(slot, bounds) for name, slot in plate.searched.items()}
    constraints = Constraints(plate, decoders, bounds.gap)
    page = play(exhibit(plate, WEAK, vars(bounds)))
    drawn = np.random.default_rng(0).integers(256, size=(300, 3, 3))
    palettes = [dict(zip(plate.slots, map(to_hex, row), strict=True)) for row in drawn]
    faults = page.evaluate(
        """async (palettes) => {
          const game = JSON.parse(document.querySelector(".playground script").textContent);
          const plate = await openPlate(game.plate);
          return palettes.map((p) => broken(game.rules, plate, new Map(Object.entries(p))));
        }""",
        palettes,
    )
    assert [not words for words in faults] == constraints.kept(plate.palettes(palettes)).tolist()
    assert [] in faults
    assert {"a contrast of 1.4 between patch and left", "a hue of 270 to 120 degrees for patch"} < {
        rule for words in faults for rule in words
    }
    for _ in range(5):
        page.click("text=Random colors")
        assert constraints.kept(plate.palette(colors_in(page))).all()


def test_fixed_colors_are_locked_and_listed_ones_are_picked(play):
    listed = ["#303030", "#aa3355", "#3355aa"]
    plate = illusionlab.load_plate(PLATE, fix={"patch": "#0052ff"}, choose={"left": listed})
    page = play(exhibit(plate, {"left": listed[1], "right": "#d0c080"}))
    expect(field(page, "patch")).to_have_value("#0052ff")
    expect(field(page, "patch")).not_to_be_editable()
    expect(page.locator(".control input[type=color]")).to_have_count(1)
    assert page.locator("option").all_inner_texts() == listed
    seen = [colors_in(page)]
    for _ in range(6):
        page.click("text=Random colors")
        seen.append(colors_in(page))
    assert {colors["patch"] for colors in seen} == {"#0052ff"}
    assert {colors["left"] for colors in seen} <= {*listed}
    assert len({colors["right"] for colors in seen}) > 1
    for color in listed:
        field(page, "left").select_option(color)
        assert colors_in(page)["left"] == color


def test_it_starts_within_the_rules_with_room_to_gain(play):
    page = play(exhibit(PLATE, illusionlab.render(PLATE).colors))
    expect(page.locator(".playground .note")).to_be_hidden()
    start = figure(page, "value")
    page.get_by_role("button", name="The best palette").click()
    assert 0 < start < figure(page, "value") - 1


def test_it_takes_any_css_color_and_says_why_when_it_cannot(play):
    page = play(exhibit(PLATE, WEAK))
    remark = page.locator(".control", has=page.get_by_label("patch", exact=True)).locator("small")
    for text in "Tomato", " f80 ", "336699", "hsl(120 100% 25%)", "oklch(70% 0.1 200)", "#abcf":
        enter(page, {"patch": text})
        assert (colors_in(page)["patch"], remark.inner_text()) == (parse_color(text), "")
    for text, why in (
        ("<b>blurple", "“<b>blurple” is not a color"),
        ("inherit", "not a color"),
        ("currentColor", "not a color"),
        ("var(--brand)", "not a color"),
        ("", "Give a color"),
        ("ff880080", "translucent"),
        ("transparent", "translucent"),
        ("color(display-p3 0 1 0)", "outside sRGB"),
        ("oklch(70% 0.4 30)", "outside sRGB"),
    ):
        enter(page, {"patch": text})
        assert why in remark.inner_text()
        assert colors_in(page)["patch"] == "#aabbcc"


def test_colors_outlast_a_reload_for_their_own_page_and_plate(play):
    page = play(exhibit(PLATE, WEAK), exhibit(PLATE, WEAK))
    field(page, "patch").first.fill("tomato")
    page.reload()
    expect(field(page, "patch").first).to_have_value("#ff6347")
    expect(field(page, "patch").last).to_have_value(WEAK["patch"])
    other = Path("other.html").resolve()
    other.write_bytes(Path("page.html").read_bytes())
    second = page.context.new_page()
    second.goto(other.as_uri())
    expect(field(second, "patch").first).to_have_value(WEAK["patch"])


def test_kept_colors_do_not_unlock_a_color_that_a_new_page_fixes(play):
    page = play(exhibit(PLATE, WEAK))
    enter(page, {"patch": "tomato"})
    fixed = exhibit(illusionlab.load_plate(PLATE, fix={"patch": WEAK["patch"]}), WEAK)
    Path("page.html").write_text(exhibition("Test", [fixed]), encoding="utf-8")
    page.reload()
    expect(field(page, "patch")).to_have_value(WEAK["patch"])


def test_it_works_where_storage_and_the_clipboard_are_refused(play):
    page = play(exhibit(PLATE, WEAK))
    page.add_init_script(
        """const refuse = { get() { throw new DOMException("No", "SecurityError"); } };
        Object.defineProperty(window, "localStorage", refuse);
        Object.defineProperty(navigator, "clipboard", refuse);
        document.execCommand = () => false;"""
    )
    page.reload()
    assert "beaten" in enter(page, STRONG)
    page.click("text=Copy colors")
    expect(page.locator(".copied")).to_contain_text("refused")
    assert page.evaluate("String(getSelection())") == page.inner_text(".words")


def test_copied_colors_are_words_that_score_takes(play, cli):
    page = play(exhibit(PLATE, WEAK), permissions=["clipboard-read", "clipboard-write"])
    enter(page, STRONG)
    page.click("text=Copy colors")
    expect(page.locator(".copied")).to_have_text("Copied.")
    words = shlex.split(page.evaluate("navigator.clipboard.readText()"), comments=True)
    said = cli("score", PLATE, "--observer", "instant", *words).output
    assert f"{illusionlab.score(PLATE, STRONG, observer='instant').drift:.2f}" in said


def test_a_slots_name_stays_text_on_the_page_and_in_a_shell(play):
    name, plate = "it's $HOME </script><b>", illusionlab.load_plate(PLATE)
    plate = replace(plate, slots={**plate.slots, name: Free()})
    page = play(exhibit(plate, WEAK | {name: "gray"}), viewport={"width": 360, "height": 700})
    enter(page, {name: "black"})
    assert page.inner_text(".faults").endswith(name)
    assert colors_in(page)[name] == "#000000"
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_no_path_from_the_settings_reaches_the_playground(play):
    paths = dict.fromkeys(("observer", "calibration", "start", "model", "plate"), "secret/a.npz")
    assert "secret" not in play(exhibit(PLATE, WEAK, paths)).inner_html(".playground")


def test_a_plate_that_was_never_searched_has_the_bounds_that_its_search_would(write, visit):
    own = write("own.yaml", f"generator: {PLATE}\ncolors: {{right: black}}")
    illusionlab.render(own, {"patch": "gray", "left": "#202020"}, "a.html")
    assert illusionlab.search(own, observer="none", budget=1).settings["min_lightness"] == 0
    page = visit("a.html")
    expect(page.locator(".playground input").first).to_be_visible()
    assert "lightness" not in page.locator(".faults").text_content()
