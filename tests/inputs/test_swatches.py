"""Swatch files."""

import json
import struct
from pathlib import Path

import pytest
import swatch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import illusionlab
from illusionlab import IllusionError
from illusionlab.color import parse_color
from illusionlab.inputs.swatches import Swatch, read_named_swatches, read_swatches

SWATCHES = ("#ff0000", "#001100", "#d2b48c")
SEA, SAND = "#204080", "#cc9966"


def saved(name, content):
    if isinstance(content, dict | list):
        content = json.dumps(content)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def named(name, content):
    return {each.name: each.color for each in read_named_swatches(saved(name, content))}


def ase(*colors):
    entries = [
        {"name": "é", "type": "Process", "data": {"mode": m, "values": v}} for m, v in colors
    ]
    return swatch.dumps([{"name": "group", "type": "Color Group", "swatches": entries}])


def aco(version, *colors):
    name = struct.pack(">I", 4) + "Sea\0".encode("utf-16-be") if version == 2 else b""
    rows = [struct.pack(">5H", *color, 0) + name for color in colors]
    return struct.pack(">HH", version, len(rows)) + b"".join(rows)


def short(value):
    return repr(value)[:40]


@pytest.mark.parametrize(
    "content",
    [
        "GIMP Palette\nName: A\nColumns: 4\n#\n255   0   0\n  0  17   0\t#1 green\n210 180 140\n",
        "\ufeffGIMP Palette\r\n# note\r\n\r\n255 0 0\r\n0 17 0 x\r\n210 180 140\r\n",
        "JASC-PAL\r\n0100\r\n3\r\n255 0 0\r\n0 17 0\r\n210 180 140 255\r\n",
        ";paint.net\n;Colors: 3\nFFFF0000\nff001100\nFFD2B48C\n",
        "red\n001100\n\ntan\n",
        "#f00, #001100, #D2B48C",
        "#f00 #001100 #D2B48C",
        "red, rgb(0, 17, 0), tan",
        "ff0000,001100,d2b48c",
        "0xFF0000\r0x001100\r0xD2B48C",
        "# brand colors\nrgb(255, 0, 0)\n#001100  forest\nblue sand: #d2b48c\n",
        "#f00 // was #123456\n#001100, tan, red\n",
        "Ink ff0000\nnavy, #001100\n#d2b48c\n",
        "Fire: red\nFacade 001100\nSand #2 #d2b48c\n",
        "Navy,Blue,#f00\nTeal,Green,#001100\nGold,Orange,#d2b48c\n",
        "#f00,Navy\n#001100,Teal\n#d2b48c,Gold\n",
        "a,A,#f00\nb,PMS #289,#001100\n100234,c,#d2b48c\n",
        "Navy,#f00,rgb(255,0,0)\nTeal,#001100,rgb(0,17,0)\nGold,#d2b48c,#d2b48c\n",
        "Navy,#f00\nTeal,001100\nGold,tan\n",
        "Navy,Teal,Gold\n#f00,#001100,#d2b48c\n",
        "Colors\n#f00 navy\n#001100 teal\ntan\n",
        "name,color,code\nA,red,100234\nB,001100,100235\nC,tan,100236\n",
        "name,hex,r,g,b\nA,#f00,254,0,0\nB,,0,17,0\nC,tan,,,\n",
        "255,0,0\n0,17,0\n210,180,140\n",
        "255 0 0 Fire\n0 17 0 Forest\n210 180 140 Sand\n",
        "Navy,255,0,0\nGray 100,0,17,0\nc,210,180,140\n",
        "2.55E+02,0,0\n0,1.7e+01,0\n210,180,140\n",
        "r,g,b\n2.55E+02,0,0\n0.0E+00,17,0\n2.1E+02,180,140\n",
        "1 0 0\n0 0.066667 0\n0.823529 0.705882 0.549020\n",
        "name;hex\nFire;FF0000\nNavy;001100\nSand;D2B48C\n".encode("utf-16"),
        "name,hex,pantone,sku\nnavy,#f00,PMS #289,100234\nb,001100,,\nc,tan,,\n",
        "name,R,G,B\nnavy,255,0,0\nb,0,17,0\nc,210,180,140\n",
        "red;green;blue\n1;0;0\n0;0,067;0\n0,824;0,706;0,549\n",
        "r,g,b\n100%,0%,0%\n0%,6.7%,0%\n82.4%,70.6%,54.9%\n",
        'Name,RGB\nNavy,"255, 0, 0"\nb,"0, 17, 0"\nc,"210, 180, 140"\n',
        "Color,Value\nNavy,ff0000\nTeal,001100\nGold,d2b48c\n",
        "Name,Color\nNavy,red\nTeal,001100\nGold,tan\n",
        "Our colors\n\nName,Hex (#),HSL\nA,#f00,hsl(0, 99%, 50%)\nB,#001100,\nC,#d2b48c,\n",
        "| Name | Hex |\n|---|---|\n| A | `#f00` |\n| B | `#001100` |\n| C | `#d2b48c` |\n",
        "hex\nff0000\nhex\n001100\nd2b48c\n",
        ":root {\n  /* #123456 */\n  --a: red;\n  --b: #001100;\n  --c: rgb(210 180 140);\n}\n",
        ":root{--a:red;--gap:8px;--b:#001100;--c:var(--a)}\n#fade { color: tan; z-index: 100000 }",
        "@import url(https://fonts.example/css?f=I);:root{--a:red;--b:#001100;--c:tan}",
        "--a: red\n--b: #001100\n--c: tan\n",
        "a{border:1px solid red;background:url(//x/#123456) 0/5px #010;font:9px Linen}b{fill:tan}",
        "$a: red !default; // it's #123456 :(\n$b: #001100 !default;\n$c: tan;",
        "@a: red;\n@b: ~'#001100';\n@media print { a:hover { color: tan } }",
        ["f00", "001100", "tan"],
        {"a": {"hex": "#f00", "rgb": [254, 0, 0], "hover": "#010"}, "b": ["tan", "#f00"]},
        [[255, 0, 0], [0, 17, 0], [210, 180, 140]],
        [["Navy", "#f00"], ["Teal", "#001100"], ["Gold", "#d2b48c"]],
        [{"color": "Navy", "value": "#f00"}, {"name": "teal", "hex": "001100"}, {"color": "tan"}],
        [{"r": 1, "g": 0, "b": 0, "a": 1}, {"r": 0, "g": 0.067, "b": 0}, "tan"],
        {"name": "Navy", "version": "1.0", "weight": "700", "colors": ["red", "#010", "tan"]},
    ],
    ids=short,
)
def test_swatches_as_saved(content, caplog):
    assert read_swatches(saved("swatches.txt", content)) == SWATCHES
    assert not caplog.messages


@pytest.mark.parametrize(
    ("file", "content", "names"),
    [
        ("a.csv", f"Color,Value\nNavy,{SEA}\nOrange,{SAND}\n", ["Navy", "Orange"]),
        ("a.csv", f"sea,Sea,{SEA}\nsand,Sand #2,{SAND}\n", ["sea", "sand"]),
        ("a.csv", f"id,name,dark,light\n1,Ink,{SEA},{SAND}\n", ["Ink.dark", "Ink.light"]),
        ("a.txt", f"Deep sea: {SEA}\n{SAND} Sand\n", ["Deep sea", "Sand"]),
        ("a.gpl", "GIMP Palette\n32 64 128\tDeep sea\n204 153 102 Sand\n", ["Deep sea", "Sand"]),
        ("a.css", f":root{{--s\\00002fa:{SEA}}} a{{color:{SAND}}}", ["--s/a", "a color"]),
        ("a.css", "a{--a-rgb: 32, 64, 128; --b-hsl: 30 50% 60%}", ["--a-rgb", "--b-hsl"]),
        ("a.scss", f'$m: (\n"red": {SEA},\n tan: (9: {SAND})) !default;', ["$m.red", "$m.tan.9"]),
        ("a.scss", f"$list: {SEA}, 1px, {SAND};", ["$list[1]", "$list[3]"]),
        ("a.scss", f"a {{ --#{{$p}}x: {SEA}; b {{ $y: {SAND} }} }}", ["--#{$p}x", "$y"]),
        ("a.sass", f"$a: {SEA}\n.b\n  color: {SAND}\n  margin: 0\n", ["$a", "color"]),
        ("a.less", f"@a: {SEA};\n.m() {{ @b: {SAND}; }}", ["@a", "@b"]),
        ("a.json", {"sea": SEA, "warm": {"name": SAND}}, ["sea", "warm.name"]),
        ("a.json", [{"name": "A", "hex": SEA}, {"name": "B", "color": SAND}], ["A", "B"]),
        ("a.json", {"a": {"value": SEA}, "b": {"value": {"value": SAND}}}, ["a", "b.value"]),
    ],
    ids=short,
)
def test_names_are_kept(file, content, names, caplog):
    expected = Swatch(names[0], SEA), Swatch(names[1], SAND)
    assert read_named_swatches(saved(file, content)) == expected
    assert not caplog.messages


@pytest.mark.parametrize(
    ("file", "content", "alias"),
    [
        ("a.css", f":root {{ --b: var(--a); --a: {SEA} }}", "--b"),
        ("a.css", f":root {{ --a: red }} .dark {{ --b: var(--a); --a: {SEA} }}", "--b"),
        ("a.css", f":root {{ --b: var(--absent, {SEA}) }}", "--b"),
        ("a.scss", f"$a: {SEA}; $b: $a; $a: red;", "$b"),
        ("a.scss", f"$a_1: {SEA}; $a-1: red !default; x {{ $a-1: tan }} $b: $a-1;", "$b"),
        ("a.scss", f"$m: (a: red, 'b': {SEA}); $b: map-get($m, b);", "$b"),
        ("a.scss", f"$m: (a: (b: {SEA}, c: red)); $b: map.get($m, a, b);", "$b"),
        ("a.less", f"@b: @a; @a: red; @a: {SEA};", "@b"),
        ("a.less", f"@l: red, 1px, {SEA}; @b: extract(@l, 3);", "@b"),
        ("a.json", {"b": {"$value": "{g.a}"}, "g": {"a": {"$value": SEA}}}, "b"),
        ("a.json", {"b": {"value": "{g.a.value}"}, "g": {"a": {"value": SEA}}}, "b"),
        ("a.json", {"b": {"$value": {"$ref": "#/a~1/$value"}}, "a/": {"$value": SEA}}, "b"),
        ("a.json", {"core": {"a": {"value": SEA}}, "dark": {"b": {"value": "{a}"}}}, "dark.b"),
        ("a.json", {"$themes": [], "x": {"a": {"$value": SEA}, "b": {"$value": "{a}"}}}, "x.b"),
    ],
    ids=short,
)
def test_aliases_are_followed(file, content, alias, caplog):
    assert named(file, content)[alias] == SEA
    assert not caplog.messages


def test_design_tokens(caplog):
    def token(space, *components, **more):
        return {"$value": {"colorSpace": space, "components": components, **more}}

    tokens = {
        "color": {
            "$type": "color",
            "$description": "Not #123456",
            "sea": {"$root": {"$value": SEA}},
            "sand": token("srgb", 0.8, 0.6, 0.4, hex=SAND),
            "gray": token("hsl", "none", 0, 30),
            "rounded": token("hsl", 220, 60, 31.2, hex=SEA),
            "stale": token("srgb", 1, 0, 0, hex=SEA),
            "future": token("cam16", 1, 2, 3, hex=SAND),
            "null": token("srgb", None, 0.6, 0.4, hex=SAND),
            "red": token("lab", 54.29, 80.8, 69.89),
        },
        "font": {"$type": "fontFamily", "body": {"$value": "Linen"}},
        "weight": {"value": "Black", "type": "fontWeights"},
        "ease": {"$type": "cubicBezier", "$value": [0, 0, 1, 1]},
        "line": {"$type": "border", "$value": {"color": "{color.sand}", "width": "1px"}},
    }
    assert named("tokens.json", tokens) == {
        "color.sea.$root": SEA,
        "color.sand": SAND,
        "color.gray": "#4d4d4d",
        "color.rounded": SEA,
        "color.stale": "#ff0000",
        "color.future": SAND,
        "color.null": SAND,
        "color.red": "#ff0000",
        "line.color": SAND,
    }
    assert not caplog.messages


MODIFIED = {"value": "{a}", "$extensions": {"studio.tokens": {"modify": {"type": "lighten"}}}}
CLEAR = {"colorSpace": "srgb", "components": [0, 0, 0], "alpha": 0.5, "hex": "#000000"}


@pytest.mark.parametrize(
    ("file", "content", "notice"),
    [
        ("a.css", f"a{{--a:{SEA};\n--b:rgba(0,0,0,.2)}}", "1 translucent color (--b on line 2)"),
        ("a.css", f"a{{--a:{SEA};--b:transparent;--c:#0008}}", "2 translucent colors"),
        ("a.css", f"a{{--a:{SEA};--b:color-mix(in srgb,red,blue)}}", "1 computed color"),
        ("a.css", f"a{{--a:{SEA};--b:rgb(from red r g 9)}}", "1 computed color"),
        ("a.css", f"a{{--a:{SEA};--b:#12345}}", "not written as one CSS color (--b on line 1)"),
        ("a.css", f"a{{--a:{SEA};--b:1 2 3}}", "bare numbers"),
        ("a.css", f"a{{--a:{SEA};--b:nevy;--c:block}}", "CSS color (--b on line 1)"),
        ("a.json", ["nevy", SEA], "not written as one CSS color ([0])"),
        ("a.css", "a{--a:220 60% 31.4%}", "as HSL"),
        ("a.scss", f"$a:{SEA};$b:darken(red,9%);$c:#111 + #222;$d:own($a)", "3 computed colors"),
        ("a.scss", f"$a:{SEA};$b:theme.$a;", "1 reference"),
        ("a.scss", f"$a:{SEA};@include button(#123456);", "1 computed color"),
        ("a.scss", f"@use 'kit' with ($a: {SEA});", "1 reference"),
        ("a.less", f"@a:{SEA};@b:(@a * 2);@c:fade(@a,9%);@w:2px*3", "2 computed colors"),
        ("a.json", {"a": SEA, "b": {"$value": CLEAR}}, "1 translucent color (b)"),
        ("a.json", {"a": SEA, "b": {"$value": "{a}", "alpha": 0.5}}, "1 translucent color (b)"),
        ("a.json", {"a": SEA, "b": MODIFIED, "c": "rgba({a}, 0.5)"}, "2 computed colors"),
        ("a.json", {"a": SEA, "b": {"$value": "{base.blue}"}}, "1 reference"),
        ("a.json", {"a": SEA, "g": {"b": {"$value": "{b}"}}}, "1 reference"),
        ("a.json", {"colors": [{"color": SEA}, {"wcag": "AAA", "sku": "100200"}]}, "bare numbers"),
        ("a.json", {"a": SEA, "b": {"$type": "color", "$value": "bleu"}}, "not written as"),
        ("a.json", {"a": SEA, "steps": [4, 8, 16], "sku": "100200"}, "2 values of bare numbers"),
        ("a.json", {"a": {"$value": SEA, "$extensions": {"dark": SAND}}}, "$extensions of 1"),
        ("a.json", f'{{"a": "{SAND}", "a": "{SEA}"}}', "1 key replaced"),
        ("a.gpl", "GIMP Palette\nChannels: RGBA\n0 0 0 0 No\n32 64 128 255\n", "(No on line 3)"),
        ("a.txt", "FF204080\n80CC9966\n", "1 translucent color (line 2)"),
        ("a.txt", f"{SEA}\n#cc996680\n", "1 translucent color (line 2)"),
        ("a.txt", f"Café colors\n{SEA}\n".encode("cp1252"), "heading (Café colors on line 1)"),
        ("a.txt", f"navy, {SEA}", "1 word as a name"),
        ("a.csv", "r,g,b,a\n32,64,128,255\n0,0,0,128\n", "1 translucent color (line 3)"),
        ("a.csv", f"hex,opacity\n{SEA},100%\n{SAND},40%\n", "1 translucent color (line 3)"),
        ("a.csv", "name,r,g,b\nSea,32,64,128\nTotal,32,64,129\n", "(Total on line 3)"),
        ("a.scss", f"$a:{SEA};@mixin m($c: #123456) {{ margin: 0 }}", "1 computed color"),
        ("a.csv", f"name,hex\nSea,{SEA}\nSand,\n", "1 row with no color (Sand on line 3)"),
        ("a.ase", ase(("RGB", [0.125, 0.25, 0.5]), ("CMYK", [0, 1, 1, 0])), "1 color in CMYK"),
        ("a.aco", aco(1, (0, 0x2020, 0x4040, 0x8080), (2, 0, 0, 0)), "1 color in CMYK"),
    ],
    ids=short,
)
def test_what_is_passed_over_gets_one_notice(file, content, notice, caplog):
    assert read_swatches(saved(file, content)) == (SEA,)
    (message,) = caplog.messages
    assert notice in message


def test_channels_of_0_and_1_are_not_near_black(caplog):
    colors = read_swatches(saved("a.csv", "r,g,b\n1,0,0\n0,1,0\n0,0,1\n"))
    assert colors == ("#ff0000", "#00ff00", "#0000ff")
    assert "from 0 to 1" in caplog.text


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("a.css", ":root { --vivid: lab(62 88 94) }"),
        ("a.txt", "vivid: lab(62 88 94)"),
        ("a.json", {"vivid": {"$value": {"colorSpace": "lab", "components": [62, 88, 94]}}}),
        ("a.ase", ase(("LAB", [0.62, 88, 94]))),
        ("a.aco", aco(1, (7, 6200, 8800, 9400))),
    ],
    ids=short,
)
def test_one_gamut_mapping(file, content, caplog):
    (color,) = read_swatches(saved(file, content))
    (message,) = caplog.messages
    assert "mapped 1 color into sRGB" in message
    assert color == parse_color("lab(62 88 94)") == "#ff5537"


def test_a_wide_gamut_color_leaves_the_others_alone(caplog):
    css = ":root { --calm: oklch(60% 0.05 250); --vivid: oklch(65% 0.26 145); --paper: #f0e8d8 }"
    assert read_swatches(saved("a.css", css)) == ("#6a839d", "#00b100", "#f0e8d8")
    assert caplog.messages == ["a.css: mapped 1 color into sRGB (--vivid to #00b100)"]


def test_the_command_line_gives_the_notice_once(cli):
    saved("a.css", f":root {{ --a: {SEA}; --b: {SAND}; --shadow: #0003 }}")
    options = "--fix patch=gray --from left=a.css --from right=a.css --observer surround --budget 4"
    result = cli("search", "simultaneous-contrast", *options.split())
    assert result.stderr.count("--shadow") == 1


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("a.scss", f"@import 'other.css'; $a: {SEA};"),
        ("a.json", {"a": SEA, "b": {"$ref": "other.json#/b"}}),
        ("a.json", {"a": SEA, "b": {"$extends": {"$ref": "other.json"}}}),
    ],
)
def test_no_other_file_is_read(file, content, caplog):
    saved("other.css", f":root {{ --b: {SAND} }}")
    saved("other.json", {"b": SAND})
    assert read_swatches(saved(file, content)) == (SEA,)
    assert "1 reference to what this file does not hold" in caplog.text


def test_ase_from_another_writer():
    colors = ("RGB", [1, 0, 0.7]), ("Gray", [0.4]), ("LAB", [0.5429, 80.8, 69.89])
    assert read_swatches(saved("a.ase", ase(*colors))) == ("#ff00b3", "#666666", "#ff0000")


def test_photoshop_swatches():
    sea, lime = (0, 0x2020, 0x4040, 0x8080), (1, 65535 // 3, 65535, 65535)
    assert read_swatches(saved("a.aco", aco(1, sea, lime))) == (SEA, "#00ff00")
    assert named("a.aco", aco(1, sea) + aco(2, sea)) == {"Sea": SEA}


@pytest.mark.parametrize("file", ["own.css", "own.gpl", "own.ase"])
def test_our_own_exports_read_back(file, caplog):
    colors = {"patch": "#808080", "left": SEA, "right": SAND}
    illusionlab.render("simultaneous-contrast", colors, file)
    assert {s.name.lstrip("-"): s.color for s in read_named_swatches(Path(file))} == colors
    assert not caplog.messages


def doubling(first, step):
    return first + "".join(step.format(n + 1, n) for n in range(40))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("a.txt", "", "holds no colors"),
        ("a.css", "a { color: #0008 }", "holds no colors.*1 translucent"),
        ("a.txt", "#14213g\nred\n", r":1: '#14213g' is not a color"),
        ("a.txt", "14213g\nred\n", r":1: '14213g' is not a color"),
        ("a.txt", "nevy\norange\nteal\n", r":1: 'nevy' is not a color"),
        ("a.txt", "ligt blue\n#204080\n", r":1: 'ligt blue' is not a color"),
        ("a.txt", "rust\norange\nteal\n", r":1: 'rust' is not a color"),
        ("a.txt", "nevy, orange, teal\n", r":1: 'nevy' is not a color"),
        ("a.txt", "red\nbleu\n", r":2: 'bleu' is not a color"),
        ("a.txt", "tan\nfed\n", r":2: 'fed' is not a color"),
        ("a.txt", "Ink #14213d PMS #289\n", r":1: cannot tell which"),
        ("a.csv", "rust,7.71E+25\nsea,204080\n", r":1: .*took a hex code for a number"),
        ("a.csv", "moss,1100\nsea,204080\n", r":1: .*write #001100"),
        ("a.csv", "name,hex\n", "holds no colors"),
        ("a.csv", "n/a,33,61\n1,2,3\n", r":1: cannot tell red, green and blue"),
        ("a.css", "a {\n--a: rgb(1,2,3;\n--b: tan }", ":2: a bracket is not closed"),
        ("a.css", "--a: red;\n/* old\n--b: tan;", ":2: a comment is not closed"),
        ("a.csv", "sea,bleu\nsand,#cc9966\n", r":1: 'bleu' is not a color"),
        ("a.csv", "1,2,3,4\n", r":1: cannot tell red, green and blue"),
        ("a.csv", "name,L,a,b\nSea,50,20,30\n", r":2: only red, green and blue"),
        ("a.csv", "r,g,b\n300,0,0\n", r":2: .*0 to 255"),
        ("a.csv", "r,g,b\n200,0,0\n0.5,0.5,0\n", r":3: .*0 to 1 in the whole file"),
        ("a.csv", 'name,hex\n"Sea,#204080\nSand,#cc9966\n', r":2: a quote opens"),
        ("a.csv", "name,hex\nSea, deep,#204080\n", r":2: more values than columns"),
        ("a.gpl", "GIMP Palette\n255 0\n", r":2: expected red, green and blue"),
        ("a.gpl", "GIMP Palette\n256 0 0\n", r":2: .*0 to 255"),
        ("a.pal", "JASC-PAL\n0100\n2\n1 2 3\n", r":3: 2 colors are promised"),
        ("a.txt", "FF204080\nFFCC996\nFF000000\n", r":2: .*AARRGGBB"),
        ("a.json", '{\n"a": "#123456",\n// note\n}', r":3: not valid JSON"),
        ("a.ase", ase(("CMYK", [0, 1, 1, 0])), "in CMYK.*converted to RGB"),
        ("a.ase", ase(("RGB", [0, 1, 1]))[:-12], "cut short"),
        ("a.ase", ase(("RGB", [0, float("nan"), 1])), "damaged"),
        ("a.ase", b"ASEF\0\1\0\0" + struct.pack(">I", 2**32 - 1), "cut short"),
        ("a.aco", aco(1, (0, 1, 2, 3))[:-3], "cut short"),
        ("a.xlsx", b"PK\3\4", "is a spreadsheet.*save the sheet as CSV"),
        ("a.pal", b"RIFF\0\0\0\0PAL data", "is a RIFF palette.*JASC"),
        ("colors", '<color name="a">#FF204080</color>', "is XML.*export its colors"),
        ("a.js", "module.exports = {a: '#204080'}", "is JavaScript.*JSON"),
        ("a.txt", "\n".join(f"#{n:06x}" for n in range(20_001)), "limit of 20,000 colors"),
        ("a.css", "a{" * 5000, "limit of 64 levels"),
        ("a.scss", "$a:" + "(" * 5000, "limit of 64 levels"),
        ("a.less", "".join(f"@a{n}: @a{n + 1};" for n in range(5000)), "limit of 64 levels"),
        ("a.json", "[" * 100 + "]" * 100, "limit of 64 levels"),
        ("a.json", "[" * 500_000, "limit of 64 levels"),
        ("a.json", {f"a{n}": f"{{a{n + 1}}}" for n in range(5000)}, "limit of 64 levels"),
        ("a.css", "a{--a:var(--b);--b:var(--a)}", "cycle: --a -> --b -> --a"),
        ("a.json", {"a": {"$value": "{b}"}, "b": {"$value": "{a}"}}, "cycle: b -> a -> b"),
        ("a.json", {"a": {"$ref": "#/a"}}, "cycle"),
        ("a.scss", doubling("$a0: red;", "$a{0}: $a{1} $a{1};"), "expand past the limit"),
        ("a.css", doubling("--a0: red;", "--a{0}: var(--a{1}) var(--a{1});"), "expand past"),
    ],
    ids=short,
)
def test_bad_swatches(file, content, message):
    with pytest.raises(IllusionError, match=message):
        read_swatches(saved(file, content))


def is_read_or_refused(file, content):
    try:
        assert all(len(color) == 7 for color in read_swatches(saved(file, content)))
    except IllusionError as error:
        assert file in str(error)


FUZZ = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
STARTS = [b"", b"GIMP Palette\n", b"JASC-PAL\n", b"\0\1", ase(("RGB", [1, 0, 0]))[:40]]
PIECES = [
    *"(){}[],;:\"'\n\t #$@!+/.%\\",
    *["$a", "@a", "--a:", "var(", "rgb(", "nth(", "url(", "red", "#123", "1", "0.5", "1e999"],
    *["name,hex\n", "r,g,b,a\n", "1,2,3"],
]
KEYS = ["$value", "value", "$ref", "$type", "$extends", "colorSpace", "components", "hex", *"rgba"]
LEAVES = [None, True, 1, 300, float("nan"), "", "color", "srgb", "{a}", "#/a", "#", "#123", "red"]


@FUZZ
@given(st.sampled_from(STARTS), st.binary(max_size=40))
def test_any_bytes_are_colors_or_a_clear_error(start, rest):
    is_read_or_refused("any", start + rest)


@FUZZ
@given(st.sampled_from(["any.scss", "any.csv", "any"]), st.lists(st.sampled_from(PIECES)))
def test_any_text_is_colors_or_a_clear_error(file, pieces):
    is_read_or_refused(file, "".join(pieces))


@FUZZ
@given(
    st.recursive(
        st.sampled_from(LEAVES),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS), inner),
        max_leaves=12,
    )
)
def test_any_json_is_colors_or_a_clear_error(data):
    is_read_or_refused("any.json", json.dumps(data))
