"""Swatch files."""

import struct
from pathlib import Path

import pytest
import swatch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from illusionlab import IllusionError
from illusionlab.inputs.swatches import read_swatches

SWATCHES = ("#ff0000", "#001100", "#d2b48c")


def saved(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


@pytest.mark.parametrize(
    "content",
    [
        "GIMP Palette\nName: A\nColumns: 4\n#\n255   0   0\n  0  17   0\t#1 green\n210 180 140\n",
        "\ufeffGIMP Palette\r\n# note\r\n\r\n255 0 0\r\n0 17 0 x\r\n210 180 140\r\n",
        "red\n001100\n\ntan\n",
        "#f00, #001100, #D2B48C",
        "# brand colors\nrgb(255, 0, 0)\n#001100  forest\nblue sand: #d2b48c\n",
        ":root {\n  /* #123456 */\n  --a: red;\n  --b: #001100;\n  --c: rgb(210 180 140);\n}\n",
        "name;hex\nFire;FF0000\nNavy;001100\nSand;D2B48C\n".encode("utf-16"),
        "name,hex,pantone,sku\nnavy,#f00,PMS #289,100234\nb,001100,,\nc,tan,,\n",
        "name,R,G,B\nnavy,255,0,0\nb,0,17,0\nc,210,180,140\n",
        "#f00 // was #123456\n#001100, tan, red\n",
        ":root{--a:red;--gap:8px;--b:#001100;--c:var(--a)}\n#fade { color: tan; z-index: 100000 }",
        "Ink ff0000\nnavy, #001100\n#d2b48c\n",
        "Café colors\nred\n#001100\ntan\nred\n".encode("cp1252"),
    ],
)
def test_swatches_as_saved(content):
    assert read_swatches(saved("swatches.txt", content)) == SWATCHES


def ase(*colors):
    entries = [
        {"name": "é", "type": "Process", "data": {"mode": m, "values": v}} for m, v in colors
    ]
    return swatch.dumps([{"name": "group", "type": "Color Group", "swatches": entries}])


def test_ase_from_another_writer():
    colors = ("RGB", [1, 0, 0.2]), ("Gray", [0.4]), ("LAB", [0.5429, 80.8, 69.89])
    assert read_swatches(saved("a.ase", ase(*colors))) == ("#ff0033", "#666666", "#ff0000")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no colors"),
        ("#14213g\nred\n", r":1: '#14213g' is not a color"),
        ("Ink,#14213d,PMS #289\n", r":1: cannot tell which"),
        ("red\nbleu\n", r":2: 'bleu' is not a color"),
        ("GIMP Palette\n255 0\n", r":2: expected red, green and blue"),
        ("GIMP Palette\n256 0 0\n", r":2: .*0 to 255"),
        (ase(("CMYK", [0, 1, 1, 0])), "is CMYK"),
        (ase(("RGB", [0, 1, 1]))[:-12], "cut short"),
        (b"ASEF\0\1\0\0" + struct.pack(">I", 2**32 - 1), "cut short"),
        ("\n".join(f"#{n:06x}" for n in range(20_001)), "past the limit"),
    ],
    ids=range(10),
)
def test_bad_swatches(content, message):
    with pytest.raises(IllusionError, match=message):
        read_swatches(saved("swatches", content))


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([b"", b"GIMP Palette\n", ase(("RGB", [1, 0, 0]))[:40]]), st.binary(max_size=40)
)
def test_any_bytes_are_colors_or_a_clear_error(start, rest):
    try:
        assert all(len(color) == 7 for color in read_swatches(saved("any", start + rest)))
    except IllusionError as error:
        assert "any" in str(error)
