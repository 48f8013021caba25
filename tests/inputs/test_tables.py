"""Palette tables and images."""

from pathlib import Path

import pytest

import illusionlab
from illusionlab import IllusionError
from illusionlab.exports.tables import csv_text
from illusionlab.inputs.tables import read_table

TABLE = "patch,left,right\n#808080,#001100,gold\ntan,navy,ffffff\n"


def saved(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def scored(content):
    scores = illusionlab.score(
        "simultaneous-contrast", palettes=saved("p.csv", content), observer="none"
    )
    return [list(score.colors.values()) for score in scores]


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        "sep=;\n" + TABLE.replace(",", ";"),
        TABLE.replace(",", "\t").encode("utf-16"),
        "My palettes,,\n\n" + TABLE.replace("patch,left", " Patch , LEFT ") + ",,\n",
        'note,right,left,patch\né,gold,"rgb(0, 17, 0)",gray\n,white,navy,tan\n'.encode("cp1252"),
    ],
)
def test_tables_as_spreadsheets_save_them(content):
    assert scored(content) == [["#808080", "#001100", "#ffd700"], ["#d2b48c", "#000080", "#ffffff"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE.replace("#001100", "1100").replace("navy", ""), r"p.csv:2: left: .*write #001100"),
        (TABLE.replace("right", "rihgt"), "did you mean 'right'"),
        (TABLE.replace("right", "left"), "'left' is given twice"),
        ("red,green,blue\n", "needs a header"),
        ("patch,left,right\n", "no rows"),
    ],
)
def test_bad_tables(content, message):
    with pytest.raises(IllusionError, match=message):
        scored(content)


@pytest.mark.parametrize(
    ("cell", "message"),
    [("1100", "write #001100"), ("", "needs a color for left"), ("rgb(0,0,9)", "more values than")],
)
def test_a_bad_row_fails_alone(cell, message):
    table = saved("p.csv", TABLE.replace("navy", cell))
    good, bad = illusionlab.score("simultaneous-contrast", palettes=table, observer="none")
    assert good.colors["right"] == "#ffd700"
    assert bad.error.startswith("p.csv:3: ")
    assert message in bad.error


@pytest.mark.parametrize("joint", ["\n", "\n\ufeff", "\ufeff"])
def test_joined_tables_keep_each_header(joint):
    text = f"My table\na,b\n1,2{joint}c,b,a\n5,4,3\n"
    rows = read_table(saved("t.csv", text), "abc")
    assert [row.cells for row in rows] == [{"a": "1", "b": "2"}, {"a": "3", "b": "4", "c": "5"}]
    assert [row.line for row in rows] == [3, 5]


def test_text_is_never_written_as_a_formula():
    cells = ["=1+1", "@x", "-2+3", "-0.5", "+1e-3", -4, "-", None]
    written = csv_text([{"=a": cell} for cell in cells]).split()
    assert written == ["'=a", "'=1+1", "'@x", "'-2+3", "-0.5", "+1e-3", "-4", "-", '""']
