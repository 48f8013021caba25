import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

import illusionlab
from illusionlab import IllusionError
from illusionlab.color import contrast_ratio, from_hex, linear_light, to_hex, to_lab, to_lch
from illusionlab.exports.png import draw

CLEAN = """\
size: [60, 30]
colors:
  dot: free
  left: "#002200"
  right: "#ffcc00"
shapes:
  - {rect: [0, 0, 30, 30], color: left}
  - {rect: [30, 0, 30, 30], color: right}
  - {circle: [15, 15, 5], color: dot, target: a}
  - {circle: [45, 15, 5], color: dot, target: b}
goal: {differ: [a, b]}
"""


def saved(text, encoding="utf-8"):
    Path("plate.yaml").write_bytes(text.encode(encoding))
    return "plate.yaml"


def pixels(path, height=30, **colors):
    return draw(illusionlab.render(path, colors or {"dot": "gray"}).artwork(), height=height)[0]


def with_shape(shape):
    return saved(CLEAN.replace("  - {circle: [15", f"  - {shape}\n  - {{circle: [15"))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace('"#002200"', "002200").replace('"#ffcc00"', "FFCC00"),
        CLEAN.replace('"#002200"', "rgb(0, 34, 0)").replace("#ffcc00", "#FC0"),
        CLEAN.replace("color", "colour"),
        CLEAN.replace("shapes", "Shapes").replace("free", "FREE").replace("rect", "Rect"),
        CLEAN.replace("left", "on").replace("right", "no"),
        CLEAN.replace("[60, 30]", '[6e1, "30.0"]'),
        "\ufeff---\n# mine\n\n" + CLEAN.replace("\n", "  \r\n") + "---\n",
        CLEAN.replace("{circle: [15", "&d {circle: [15").replace(
            "5], color: dot, target: b", "5], <<: *d, target: b"
        ),
        CLEAN.replace("color: left", "color: '#002200'"),
    ],
)
def test_files_as_typed_give_the_same_pixels(text):
    expected = pixels(saved(CLEAN))
    assert (pixels(saved(text)) == expected).all()
    assert to_hex(expected[0, 0]) == "#002200"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("words", ["Café crème", "Für Müller, 5°"])
def test_encodings(encoding, words):
    assert (
        illusionlab.load_plate(saved(f"description: {words}\n{CLEAN}", encoding)).description
        == words
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"#ffcc00"', "#ffcc00", r":5: 'right' has no value; # starts a comment, so quote"),
        ("color: right", "color: #ffcc00", r":8: # starts a comment"),
        ('"#ffcc00"', "[rgb(1, 2, 3), red]", r":5: commas split"),
        ("shapes:", "  left: red\nshapes:", r":6: 'left' is given twice"),
        ("shapes:", "Size: [1, 1]\nshapes:", r":6: 'size' is given twice"),
        ("color: right", "color: rihgt", r":8: unknown slot 'rihgt'; did you mean 'right'"),
        ("shapes", "shaeps", r":6: unknown key 'shaeps'; did you mean 'shapes'"),
        ("target: b", "targte: b", r":10: .*did you mean 'target'"),
        ("  dot: free", "\tdot: free", r":3: .*indent with spaces"),
        ("[45, 15, 5]", "[450, 15, 5]", r":10: target 'b' has no visible pixels"),
        (
            "goal",
            "  - {rect: [30, 0, 30, 30], color: right}\ngoal",
            r":10: target 'b' has no visible",
        ),
        ("[a, b]", "[a, c]", r":11: the goal names targets that no shape has: c"),
        ("[a, b]", "[a]", r":11: a goal needs two or more"),
        ("dot: free", "dot: {lightness: [80, 40]}", r":3: no color has lightness from 80 to 40"),
        ("dot: free", "dot: {mix: [left, rigt]}", r":3: .*did you mean 'right'"),
        ("dot: free", "dot: {like: dot}", r":3: slots are derived in a circle"),
        ("dot: free", "dot: {like: left, hue: [0, 9]}", r":3: hue does not go with like"),
        ("dot: free", "dot: fre", r":3: 'fre' is not a color"),
        ("[15, 15, 5]", "[15, 15]", r":9: circle is written like \[x, y, radius\]"),
        ("[60, 30]", "60x30", r":1: size is written like"),
        ("dot: free", "dot:\xa0free", r":3: .*non-breaking space"),
        ("size", "reveal: lift\nsize", r": .*no shape has lifts"),
        ("[15, 15, 5]", "[15, 15, -5]", r":9: circle: .*greater than"),
        ("[15, 15, 5]", "[15, x, 5]", r":9: circle: .*valid number.*'x'"),
        ("[15, 15, 5]", "[15, nan, 5]", r":9: circle: "),
        (
            "circle: [15",
            "rect: [0, 0, 9, 9], circle: [15",
            r":9: give one of .*not rect and circle",
        ),
        ("color: right", "color: left", r":11: two of the goal's targets .* same inducer"),
        (
            "goal",
            "  - {rect: [0, 0, 15, 30], color: red, opacity: 0.5}\ngoal",
            r":9: .*not one even",
        ),
        ("goal", "  - {rect: [0, 2, 60, 0.2], color: red}\ngoal", r":11: .*larger scoring size"),
        ("goal", "  - {ring: [30, 15, 9, 9.1], color: red}\ngoal", r":11: .*larger scoring size"),
        ("size: [60, 30]\n", "", r": size is missing"),
        ("goal: {differ: [a, b]}", "", r": goal is missing"),
        ("goal: {differ: [a, b]}", "goal: differ", r":11: expected keys and values"),
        ("size", "format: 2\nsize", r":1: format"),
        ("free", "!!python/name:os.getcwd ''", r":3: tags .* are not allowed"),
        (CLEAN, "# nothing\n", r": the file is empty"),
        (CLEAN, "- a\n- b\n", r":1: expected keys and values"),
    ],
)
def test_mistakes_are_named_with_their_line(old, new, message):
    with pytest.raises(IllusionError, match=f"^plate.yaml{message}"):
        illusionlab.load_plate(saved(CLEAN.replace(old, new)))


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN + "#" * 2**20,
        "size: " + "[" * 100_000,
        BOMB,
        "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 99)),
        CLEAN.replace(
            "left}", "left, repeat: [{count: 9999, step: [0, 1]}, {count: 9999, step: [1, 0]}]}"
        ),
        CLEAN.replace("rect: [0, 0, 30, 30]", "checkers: [0, 0, 30, 30], width: 0.00001"),
        CLEAN.replace("left}", "left, opacity: 0.5, repeat: {count: 9999, step: [0, 0]}}"),
        CLEAN + "scoring_size: 5000",
    ],
    ids=["bytes", "nesting", "aliases", "nested aliases", "repeats", "checks", "veils", "pixels"],
)
def test_limits(text):
    with pytest.raises(IllusionError, match="past the limit"):
        illusionlab.load_plate(saved(text))


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.integers(0, len(CLEAN)),
    st.integers(0, 12),
    st.sampled_from([*"{}[]:,-#&*!|>'\"\n\t\0 0x", "", "1e999", "[]", "{}", "-1", "*a", "? "]),
)
def test_a_damaged_file_loads_or_is_refused_by_name(at, cut, insert):
    try:
        plate = illusionlab.load_plate(saved(CLEAN[:at] + insert + CLEAN[at + cut :]))
    except IllusionError as error:
        assert str(error).startswith("plate.yaml")
    else:
        assert len(plate.targets) >= 2


def test_shared_files(shared, cli):
    expected = pixels(shared / "plates/clean.yaml", disc="gray")
    for path in (shared / "plates/as-typed").iterdir():
        assert (pixels(path, disc="gray") == expected).all(), path
    messages = {
        "unquoted-hash": "'right' has no value; # starts a comment",
        "repeated-key": "'left' is given twice",
        "misspelled-slot": "'rigth'; did you mean 'right'",
        "misspelled-key": "'shaeps'; did you mean 'shapes'",
        "tab": "indent with spaces",
        "hidden-target": "target 'b' has no visible pixels",
        "off-canvas": "target 'b' has no visible pixels",
        "no-targets": "the goal names targets that no shape has",
        "empty-range": "no color has lightness from 80 to 40",
        "empty": "the file is empty",
    }
    for path in (shared / "plates/refused").iterdir():
        assert messages[path.stem] in cli("search", path, code=2).stderr


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        ("ellipse: [30, 4, 10, 3]", np.pi * 30),
        ("ring: [30, 15, 3, 6]", np.pi * 27),
        ("ring: [30, 15, 3, 6], arc: [270, 90]", np.pi * 13.5),
        ("polygon: [[22, 0], [38, 0], [30, 10]]", 80),
        ("stripes: [22, 0, 16, 10], width: 2", 80),
        ("stripes: [22, 0, 16, 12], width: 2, gap: 4, run: Horizontal", 64),
        ("checkers: [22, 0, 16, 8], width: 4", 64),
        ("rect: [22, 0, 2, 2], repeat: [{count: 3, step: [4, 0]}, {count: 2, step: [0, 4]}]", 24),
    ],
)
def test_figures_have_their_area(shape, area):
    drawn = pixels(with_shape(f"{{{shape}, color: red}}"), height=600)
    # A pixel on a smoothed edge counts by the share of its green that the red hides.
    before = linear_light(pixels(with_shape("{rect: [0, 0, 1, 1], color: left}"), height=600))
    assert (1 - linear_light(drawn)[..., 1] / before[..., 1]).sum() / 400 == pytest.approx(
        area, rel=0.01
    )


def test_gradients_veils_and_shadows():
    gradient = pixels(with_shape("{rect: [0, 0, 60, 4], gradient: [black, red, white]}"), 300)[5]
    assert gradient[[0, 150, 300, 599]] == pytest.approx(
        np.array([[0, 0, 0], [128, 0, 0], [255, 0, 0], [255] * 3]), abs=1
    )
    assert (
        to_hex(pixels(with_shape("{rect: [0, 0, 60, 4], color: black, opacity: 0.5}"))[0, 50])
        == "#806600"
    )
    assert (
        to_hex(pixels(with_shape("{rect: [0, 0, 60, 4], color: '#bcbcbc', shadow: yes}"))[0, 50])
        == "#bc9600"
    )


@pytest.mark.parametrize("mode", ["RGBA", "LA", "RGB", "L", "1", "P"])
def test_a_mask_is_its_opaque_or_its_dark_part(mode):
    figure = np.zeros((20, 40), dtype=bool)
    figure[:, :10] = True
    ink = np.where(figure, 255, 0).astype(np.uint8)
    image = Image.fromarray(np.dstack([ink * 0 + 255] * 3 + [ink]) if "A" in mode else 255 - ink)
    image.convert(mode).save("logo.png")
    red = (
        pixels(with_shape("{mask: logo.png, at: [22, 0, 16, 16], color: red}")) == [255, 0, 0]
    ).all(-1)
    assert [np.flatnonzero(red.any(axis)).tolist() for axis in (0, 1)] == [
        [22, 23, 24, 25],
        [*range(4, 12)],
    ]


def test_a_search_keeps_every_kind_of_bound():
    Path("greens.txt").write_text("olive\n#00aa55\n")
    slots = """
  dot: {lightness: [30, 50], chroma: [20, 40], hue: [330, 30]}
  left: {gray: true}
  right: {from: greens.txt}
  pale: {like: dot, lighten: 20}
  same: dot
contrast: {between: [dot, left], at_least: 4.5}
"""
    text = CLEAN[: CLEAN.index("\n  dot")] + slots + CLEAN[CLEAN.index("shapes") :]
    for trial in illusionlab.search(saved(text), observer="surround", optimizer="random").trials:
        dot, left, pale = (from_hex(trial.colors[name]) / 255 for name in ("dot", "left", "pale"))
        lightness, chroma, hue = to_lch(to_lab(dot))
        assert 30 <= lightness <= 50 and 20 <= chroma <= 40 and not 30 < hue < 330
        assert np.ptp(left) == 0 and contrast_ratio(dot, left) >= 4.5
        assert trial.colors["right"] in ("#808000", "#00aa55")
        assert trial.colors["same"] == trial.colors["dot"]
        assert to_lab(pale)[0] == pytest.approx(lightness + 20, abs=0.6)


@pytest.mark.parametrize(
    ("wish", "channel", "sign"),
    [("lighter", 0, 1), ("darker", 0, -1), ("bluer", 2, -1), ("warmer", 2, 1)],
)
def test_a_wish_has_a_sign(wish, channel, sign):
    path = saved(f"generator: simultaneous-contrast\ngoal: {{{wish}: [left, right]}}")
    targets = illusionlab.search(path, observer="surround", budget=16).best.targets
    assert sign * (targets["left"].seen_lab[channel] - targets["right"].seen_lab[channel]) > 12


def test_a_plate_from_a_generator():
    plate = illusionlab.load_plate(
        saved("generator: simultaneous-contrast\nwith: {patch_size: 0.125}\ncolors: {left: navy}")
    )
    assert plate.name == "plate"
    assert plate.slots["left"].color == "#000080"
    assert (plate.geometries[0].raster.labels == 1).sum() == 16
    with pytest.raises(IllusionError, match=r"plate\.yaml:2: unknown slot 'lft'"):
        illusionlab.load_plate(saved("generator: simultaneous-contrast\ncolors: {lft: navy}"))


def test_new_writes_a_plate_that_searches_and_never_overwrites(cli):
    cli("new", "mine")
    assert illusionlab.search("mine.yaml", observer="surround", budget=8).found
    assert "exists" in cli("new", "mine.yaml", code=2).stderr


def test_the_published_schema_is_current_and_fits_the_shipped_plates(root, cli):
    schema = json.loads(cli("schema").stdout)
    assert schema == json.loads((root / "docs/plate.schema.json").read_text())
    for path in [*root.glob("plates/*.yaml"), illusionlab.new("starter")]:
        jsonschema.validate(yaml.safe_load(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"shapes": [{"circle": [1, 2]}]}, schema)


def test_a_shadow_over_a_target_and_its_ground_darkens_its_inducer_too():
    path = saved(
        CLEAN.replace("goal", "  - {rect: [30, 0, 30, 30], color: gray, shadow: true}\ngoal")
    )
    target = illusionlab.score(path, {"dot": "white"}, observer="none").targets["b"]
    assert (target.shown, target.inducing) == tuple(
        map(to_hex, pixels(path, dot="white")[15, [45, 35]])
    )


def test_a_slot_that_nothing_uses_is_not_searched():
    with pytest.raises(IllusionError, match="no shape uses the slot 'spare'"):
        illusionlab.search(saved(CLEAN.replace("  dot:", "  spare: free\n  dot:")))


def test_a_mistake_is_traced_to_its_own_line_when_another_panel_has_an_equal_shape(write):
    path = write(
        "twice.yaml",
        """
        colors: {patch: free, left: free, right: free}
        goal: {differ: [a, b]}
        panels:
          - size: [8, 8]
            shapes:
              - {rect: [0, 0, 8, 8], color: left}
              - {rect: [0, 0, 1, 1], color: patch}
              - {rect: [3, 3, 2, 2], color: patch, target: a}
          - size: [80, 80]
            shapes:
              - {rect: [0, 0, 80, 80], color: right}
              - {rect: [0, 0, 1, 1], color: patch}
              - {rect: [30, 30, 20, 20], color: patch, target: b}
        """,
    )
    with pytest.raises(IllusionError, match=r"twice\.yaml:12: a shape in patch has detail finer"):
        illusionlab.load_plate(path)
