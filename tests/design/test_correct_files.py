"""A swatch file comes back with other colors, and with nothing else changed."""

import codecs
import json
import struct
from pathlib import Path

import pytest
import swatch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from illusionlab import IllusionError
from illusionlab.color import to_hex
from illusionlab.inputs.swatches import read_named_swatches, read_swatch_file, read_swatches

SEA, CLAY = "#204080", "#cc6633"


def rewritten(name, content, old=SEA, new=CLAY):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    file = read_swatch_file(Path(name))
    data = file.rewritten([new if (c := each.entry.color) == old else c for each in file.literals])
    return data.decode() if isinstance(content, str) else data


def filled(template, *values):
    """`<>` stands for each value in turn, or for the one value everywhere."""
    for value in values * (template.count("<>") if len(values) == 1 else 1):
        template = template.replace("<>", value, 1)
    return template


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.css", "/* #204080 */ :root {\n\t--a: /* é */ <>; --b: var(--a);\n --c: #20408080 }"),
        ("a.css", "#204080 { color: <>; background: url(#204080) }\n\f.b { fill: <> }"),
        (
            "a.css",
            ".a { background: linear-gradient(<>, red); color: color-mix(in srgb, #204080, red) }",
        ),
        ("a.css", "a { --b: var(--a); --a: var(--gone, <>) }\n@media (x) { a { --a: '<>' } }"),
        (
            "a.scss",
            "// #204080\n$a: <> !default\n$m: (red: <>, 'b': $a);\n$d: darken(#204080, 9%);",
        ),
        ("a.sass", "$a: <> // sea\n.b\n  color: <>\n  fill: $a\n"),
        ("a.less", "@a: <>;\n@l: <>, red;\n@b: extract(@l, 1);\n@c: #204080 + #111;"),
        ("a.json", '{"b": {"$value": "{a}"},\n"a" : {"$value":" <>", "$description": "#204080"}}'),
        ("a.json", '{"#204080": 1e3, "é\\"\\u00e9\\ud83d\\ude00": ["<>", "#20408080"], "n": null}'),
        ("a.json", '{"a": {"value": "<>", "type": "color"}, "b": {"value": "{a.value}"}}'),
        ("a.csv", 'Brand\n\nname;hex\n"Say ""#204080""";"<>"\n"two\nlines"; <>\nTotal;2\n'),
        ("a.csv", "name,light,dark\nSea,<>,#000000\nInk,#000000,<>"),
        ("a.tsv", "Sea\tSand\n<>\t#cc9966\n"),
        ("a.txt", "/* a\nb */ Sea /* #204080 */ blue: <>\n// #204080\n<> <>\n"),
        ("a.md", "| name | color |\n|---|---|\n| Sea | `<>` |\n"),
    ],
)
def test_only_the_colors_change(name, template):
    assert rewritten(name, filled(template, SEA)) == filled(template, CLAY)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("#204080FF", "#CC6633FF"),
        ("rgb(32,64, 128)", "rgb(204,102, 51)"),
        ("RGBA( 32 /* 1 */ 64 128 / 100% )", "RGBA( 204 /* 1 */ 102 51 / 100% )"),
        ("rgb(12.5% 25.1% 50.2%)", "rgb(80.0% 40.0% 20.0%)"),
        ("hsl(220deg 60% 31.4%)", "hsl(20deg 60% 50.0%)"),
        ("hsla(.611turn, 60%, 31.4%, 1)", "hsla(.056turn, 60%, 50.0%, 1)"),
        ("color(srgb .125 .251 .502)", "color(srgb .800 .400 .200)"),
        ("32, 64, 128", "204, 102, 51"),
    ],
)
def test_each_notation_is_kept(old, new):
    assert rewritten("a.css", f"--a-rgb: {old};") == f"--a-rgb: {new};"


def test_short_codes_and_names():
    assert rewritten("a.css", "--a: #F00", "#ff0000") == "--a: #C63"
    assert rewritten("a.css", "--a: #f00", "#ff0000", SEA) == f"--a: {SEA}"
    assert rewritten("a.css", "--a: Red; --b: #ABCDEF", "#ff0000") == "--a: #CC6633; --b: #ABCDEF"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=12)
@given(st.tuples(*[st.sampled_from([0, 255]) | st.integers(0, 255)] * 3))
def test_any_color_can_be_written_in_any_function(rgb):
    functions = [
        *("hsl(9 9% 9%)", "hwb(1rad 9% 9%)", "lab(50% 9 -9%)", "lch(50 9 none)", "oklab(.5 0 .1)"),
        *(
            "oklch(50% 9% 9grad)",
            "color(display-p3 .5 .4 .3)",
            "color(xyz 9% 9% 9%)",
            "rgb(9% 0 1e1)",
        ),
    ]
    Path("a.css").write_text("".join(f"--c{n}: {f};\n" for n, f in enumerate(functions)))
    data = read_swatch_file(Path("a.css")).rewritten([to_hex(rgb)] * len(functions))
    Path("b.css").write_bytes(data)
    assert read_swatches(Path("b.css")) == (to_hex(rgb),)
    for line, function in zip(data.decode().splitlines(), functions, strict=True):
        assert function.partition("(")[0] in line and line.count("%") == function.count("%")


BYTES = ("32", "64", "128"), ("204", "102", "51")


@pytest.mark.parametrize(
    ("name", "template", "old", "new"),
    [
        (
            "a.gpl",
            "GIMP Palette\nName: 32\n#\n<> <> <>\tSea 32\n  0   0   0\tInk\n",
            (" 32", " 64", "128"),
            ("204", "102", " 51"),
        ),
        ("a.gpl", "GIMP Palette\nChannels: RGBA\n<> <> <> 255 Sea\n32 64 128 9 Veil\n", *BYTES),
        ("a.pal", "JASC-PAL\n0100\n1\n<> <> <>\n", *BYTES),
        ("a.txt", "; paint.net\nFF<> ; Sea\n80204080\n", ("204080",), ("CC6633",)),
        ("a.txt", "<> <> <> Sea\n", *BYTES),
        ("a.txt", "Sea 0x<>\n", ("204080",), ("cc6633",)),
        ("a.csv", "id,r,g,b\n32,<>,<>,<>\n", *BYTES),
        ("a.csv", "r;g;b\n<>;<>;<>\n", ("0,125", "0,25", "0,5"), ("0,800", "0,40", "0,2")),
        (
            "a.csv",
            'name,hex,r,g,b,hsl\nSea,<>,<>,<>,<>,"<>"\n',
            ("204080", *BYTES[0], "220, 60%, 31%"),
            ("cc6633", *BYTES[1], "20, 60%, 50%"),
        ),
        ("a.json", '{"colors": [[<>, <>,<>]]}', *BYTES),
        (
            "a.json",
            '{"r": <>, "g": <>, "b": <>, "a": 1}',
            ("0.125", "0.25", "0.5"),
            ("0.800", "0.40", "0.2"),
        ),
        (
            "a.json",
            '[{"name": "a", "hex": "<>", "rgb": [<>, <>, <>]}]',
            (SEA, *BYTES[0]),
            (CLAY, *BYTES[1]),
        ),
        ("a.json", '["\\u0023<>"]', ("204080",), None),
        (
            "a.json",
            '{"a": {"$value": {"colorSpace": "srgb", "components": [<>, <>, <>], "hex": "<>"}}}',
            ("0.13", "0.25", "0.5", SEA),
            ("0.80", "0.40", "0.2", CLAY),
        ),
    ],
)
def test_numbers_and_every_repeat_of_a_color(name, template, old, new):
    expected = filled(template, *new) if new else f'["{CLAY}"]'
    assert rewritten(name, filled(template, *old)) == expected


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_encodings_and_line_endings_are_kept(mark, encoding, ending):
    template = "<>,Café crème\r\n\n<>,Mer\n#000000,Encre\n<>,Été".replace("\n\n", ending * 2)
    old, new = (mark + filled(template, color).encode(encoding) for color in (SEA, CLAY))
    assert rewritten("a.csv", old) == new


@pytest.mark.parametrize(
    ("mode", "values", "new", "written_as"),
    [
        ("RGB", [0.2, 0.4, 0.6], CLAY, "RGB"),
        ("LAB", [0.5, 10, -20], "#00ff01", "LAB"),
        ("Gray", [0.4], "#333333", "Gray"),
        ("Gray", [0.4], CLAY, "RGB"),
    ],
)
def test_ase(mode, values, new, written_as):
    entries = [
        {"name": "Sea", "type": "Spot", "data": {"mode": mode, "values": values}},
        {"name": "Ink", "type": "Global", "data": {"mode": "CMYK", "values": [0, 0, 0, 1]}},
    ]
    Path("a.ase").write_bytes(
        swatch.dumps([{"name": "G", "type": "Color Group", "swatches": entries}])
    )
    Path("b.ase").write_bytes(read_swatch_file(Path("a.ase")).rewritten([new]))
    sea, ink = swatch.parse("b.ase")[0]["swatches"]
    assert (sea["name"], sea["type"], sea["data"]["mode"], ink) == (
        "Sea",
        "Spot",
        written_as,
        entries[1],
    )
    assert read_swatches(Path("b.ase")) == (new,)


def test_both_copies_in_an_aco_change():
    def aco(color):
        row, name = struct.pack(">5H", 0, *(257 * c for c in bytes.fromhex(color[1:])), 0), "S\0"
        named = row + struct.pack(">I", 2) + name.encode("utf-16-be")
        return struct.pack(">HH", 1, 1) + row + struct.pack(">HH", 2, 1) + named

    assert rewritten("a.aco", aco(SEA)) == aco(CLAY)


@pytest.mark.parametrize("row", [(1, 9000, 40000, 50000), (7, 5000, 1000, 2000)])
def test_an_aco_keeps_its_space(row):
    Path("a.aco").write_bytes(struct.pack(">7H", 1, 1, *row, 0))
    Path("b.aco").write_bytes(data := read_swatch_file(Path("a.aco")).rewritten([CLAY]))
    assert data[5] == row[0] and read_swatches(Path("b.aco")) == (CLAY,)


def test_a_name_is_spelled_out_where_its_new_neighbor_would_hide_it():
    assert rewritten("a.txt", "red, navy\n", "#ff0000") == f"{CLAY}, #000080\n"


def test_colors_that_would_be_misread_are_refused():
    with pytest.raises(IllusionError, match="would be misread"):
        rewritten("a.csv", "r,g,b\n32,64,128\n", new="#000001")


def test_what_cannot_be_written_is_in_the_one_notice(caplog):
    parts = [{"$ref": "#/a/$value/components/0"}, 0.5, 0.5]
    tokens = {
        "a": {"$value": {"colorSpace": "srgb", "components": [0.125, 0.25, 0.5]}},
        "b": {"$value": {"colorSpace": "srgb", "components": parts}},
        "c": {"hex": SEA, "cmyk": [75, 50, 0, 50]},
        "d": {"$value": "#0008"},
    }
    assert json.loads(rewritten("a.json", json.dumps(tokens)))["b"] == tokens["b"]
    (notice,) = caplog.messages
    assert all(words in notice for words in ("translucent", "computed", "CMYK"))
    caplog.clear()
    assert len(read_named_swatches(Path("a.json"))) == 3 and "CMYK" not in caplog.text
