"""Logos in several colors, and plates with several goals."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import illusionlab
from illusionlab import IllusionError
from illusionlab.inputs.logos import read_logo

COLORS = ["#c8553d", "#2a9d8f", "#fca311"]
SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">
<circle cx="35" cy="40" r="25" fill="#c8553d"/>
<rect x="50" y="45" width="40" height="40" fill="#2a9d8f"/>
<rect x="10" y="88" width="80" height="3" fill="#fca311"/></svg>"""


def painted(ground):
    image = Image.new("RGBA", (1200, 1200), ground)
    draw = ImageDraw.Draw(image)
    draw.ellipse((120, 180, 720, 780), COLORS[0])
    draw.rectangle((600, 540, 1080, 1020), COLORS[1])
    draw.rectangle((120, 1056, 1080, 1092), COLORS[2])
    return image.resize((300, 300), Image.Resampling.LANCZOS)


@pytest.mark.parametrize("ground", [None, (0, 0, 0, 0), "white", "black"])
def test_a_logo_gives_its_colors_largest_first(write, ground):
    path = write("logo.svg", SVG) if ground is None else Path("logo.png")
    if ground:
        painted(ground).save(path)
    logo = read_logo(path)
    assert [part.color for part in logo] == COLORS
    assert [part.mask.mean() for part in logo] == pytest.approx([0.19, 0.16, 0.024], abs=0.008)


def test_a_photograph_or_a_blank_is_no_logo():
    Image.fromarray(np.random.default_rng(0).integers(256, size=(99, 99, 3), dtype="u1")).save(
        "a.png"
    )
    Image.new("RGB", (9, 9), "red").save("b.png")
    for name, message in ("a.png", "no logo of flat colors"), ("b.png", "is blank"):
        with pytest.raises(IllusionError, match=message):
            read_logo(Path(name))


THEMES = """
    size: [32, 32]
    colors: {light: white, dark: "#121212", night: free, night-3: gold}
    panels:
      - shapes:
          - {rect: [0, 0, 32, 32], color: light}
          - {logo: logo.svg, at: [4, 4, 24, 24], target: day}
      - shapes:
          - {rect: [0, 0, 32, 32], color: dark}
          - {logo: logo.svg, at: [4, 4, 24, 24], color: night, target: night}
    goal: GOAL
"""


@pytest.fixture
def themes(write):
    write("logo.svg", SVG)
    return lambda goal: write("themes.yaml", THEMES.replace("GOAL", goal))


def test_a_logo_has_a_slot_and_a_goal_for_each_color(themes):
    plate = illusionlab.load_plate(themes("{steady: [day, night]}"))
    assert [plate.slots[f"logo-{n}"].color for n in (1, 2, 3)] == COLORS
    assert [*plate.searched] == ["night-1", "night-2"]
    assert [goal.targets for goal in plate.goals] == [(f"day-{n}", f"night-{n}") for n in (1, 2, 3)]
    with pytest.raises(IllusionError, match=r"themes.yaml:10: .*for one color, write day-1"):
        illusionlab.load_plate(themes("{steady: [day, night-1]}"))


def test_a_search_meets_every_goal_or_names_the_one_that_it_misses(themes, cli):
    both = "[{steady: [day-1, night-1]}, {steady: [day-2, night-2]}]"
    result = illusionlab.search(themes(both), observer="instant", out="run")
    assert result.found
    assert result.best.drift == max(goal.drift for goal in result.best.goals) < 2
    assert illusionlab.load("run") == result == illusionlab.search(resume="run")
    assert "Another was less drift" in Path("run/index.html").read_text()
    cli("render", "run", "--out", "a.pdf")
    cli("study", "run")
    missed = illusionlab.search(themes("{steady: [day, night]}"), observer="instant", budget=16)
    assert missed.notes[0].startswith("No steady palette was found for day-3 and night-3")


def test_goals_may_have_different_aims(themes):
    path = themes("[{steady: [day-1, night-1]}, {lighter: [night-2, day-2]}]")
    settings = {"observer": "surround", "budget": 24, "objective_options": {"apart": 10}}
    best = illusionlab.search(path, out="run", **settings).best
    assert "between night-2 and day-2" in Path("run/index.html").read_text()
    mapped = illusionlab.explain(path, {}, slot="night-2", observer="surround")
    assert "between night-2 and day-2" in mapped.sentences[0]
    steady, lighter = best.goals
    assert (best.drift, best.value) == pytest.approx(
        (steady.drift, (steady.value + lighter.value) / 2)
    )
    assert steady.drift < 2 < lighter.value


def test_css_exports_keep_the_users_token_names(write, cli):
    write("t.json", '{"color": {"deep sea": {"$value": "#14213d"}}}')
    write("t.css", ":root { --brand-gold: #fca311 }")
    options = "--from", "left=t.json", "--from", "right=t.css", "--observer", "surround"
    cli("search", "simultaneous-contrast", *options, "--budget", 1, "--out", "run")
    cli("render", "run", "--out", "a.css")
    for line in "--color-deep-sea: #14213d;", "--brand-gold: #fca311;", "--left: #14213d;":
        assert line in Path("a.css").read_text()
