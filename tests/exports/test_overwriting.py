"""An export replaces only an unedited one of our own, and every destination is checked first."""

import shutil
from pathlib import Path

import pytest
import swatch

import illusionlab
from illusionlab import IllusionError
from illusionlab.api.rendering import SUFFIXES

PLATE = "simultaneous-contrast"
OTHER = "patch=tan", "left=navy", "right=gold"


def contents():
    return {p: p.read_bytes() for p in Path().rglob("*") if p.is_file() and "cache" not in p.parts}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_export_is_replaced_only_until_someone_edits_it(cli, suffix):
    path = Path(f"a{suffix}")
    cli("render", PLATE, *OTHER, "--out", path)
    first = path.read_bytes()
    cli("render", PLATE, "--out", path)
    ours = path.read_bytes()
    assert ours != first
    middle = len(ours) // 2
    flipped = ours[:middle] + bytes([ours[middle] ^ 1]) + ours[middle + 1 :]
    for edited in flipped, ours + b"\nbody {}", ours[:-1], b"picked with illusionlab":
        path.write_bytes(edited)
        assert "--force" in cli("render", PLATE, "--out", path, code=2).stderr
        assert path.read_bytes() == edited
    cli("render", PLATE, "--out", path, "--force")
    assert path.read_bytes() == ours


@pytest.mark.parametrize("suffix", [suffix for suffix in SUFFIXES if suffix != ".ase"])
def test_an_export_is_known_on_another_machine(cli, suffix):
    cli("render", PLATE, "--out", f"a{suffix}")
    shutil.rmtree("cache", ignore_errors=True)
    cli("render", PLATE, *OTHER, "--out", f"a{suffix}")


def test_a_swatch_library_that_shares_a_slots_name_is_kept(cli):
    data = {"mode": "RGB", "values": [1, 0, 0]}
    swatch.write([{"name": "logo", "type": "Process", "data": data}], "brand.ase")
    before = contents()
    cli("render", "steady-logo", "--out", "brand.ase", code=2)
    assert contents() == before


@pytest.mark.parametrize("companion", ["s-record.json", "s-mask.png"])
def test_a_companion_in_the_way_stops_the_whole_export(cli, write, companion):
    write(companion, '{"my": "notes"\n}')
    before = contents()
    assert companion in cli("render", PLATE, "--masks", "--out", "s.png", code=2).stderr
    assert contents() == before
    cli("render", PLATE, "--masks", "--out", "s.png", "--force")
    cli("render", PLATE, *OTHER, "--masks", "--out", "s.png")


@pytest.mark.parametrize("place", ["taken", "file/below", "x" * 300, "new/" + "x" * 300, "folder"])
@pytest.mark.parametrize(
    ("command", "suffix"),
    [
        (f"distill {PLATE} --out", ".npz"),
        (f"explain {PLATE} patch=tan --out", ".png"),
        (f"score {PLATE} {' '.join(OTHER)} --plot", ".svg"),
        ("validate matches.csv --plot", ".pdf"),
        ("calibrate matches.csv --out", ".json"),
        (f"search {PLATE} --out", ""),
        (f"compare {PLATE} --out", ""),
    ],
)
def test_a_bad_destination_is_refused_before_any_work(cli, write, watched, command, suffix, place):
    write("matches.csv", "test,surround,gray,match\ntan,navy,gray,wheat")
    Path(f"folder{suffix}").mkdir()
    for name in f"taken{suffix}", "file", f"folder{suffix}/mine":
        write(name, "mine")
    before = contents()
    refusal = cli(*command.split(), place + suffix, "--observer", "watched", code=2)
    assert place in refusal.stderr
    assert (watched.LOG, contents(), Path("new").exists()) == ([], before, False)


def test_a_name_of_the_greatest_length_is_written():
    illusionlab.render(PLATE, out="x" * 250 + ".css")
    assert len(contents()) == 1


@pytest.mark.parametrize("command", ["load", "load_plate", "render", "study", "validate", "new"])
def test_a_name_too_long_is_an_error_of_ours(command):
    with pytest.raises(IllusionError, match="too long"):
        getattr(illusionlab, command)("x" * 300)


def test_a_resume_keeps_a_page_that_was_edited(cli):
    cli("search", PLATE, "--observer", "surround", "--budget", 2, "--out", "run")
    Path("run/index.html").write_text(edited := Path("run/index.html").read_text() + "My notes")
    assert "index-kept-1.html" in cli("search", "--resume", "run", "--budget", 3).stderr
    cli("search", "--resume", "run", "--budget", 4)
    assert [path.read_text() for path in Path("run").glob("*kept*")] == [edited]


@pytest.mark.parametrize(
    "words",
    [
        "perceive a.png --observer instant --out a.png",
        "score a.png --observer instant --sweep degrees=4,8 --plot a.png",
        "render photograph --with picture=a.png --out ./a.png",
    ],
)
def test_an_export_that_is_the_input_is_not_replaced(cli, words):
    cli("render", "munker-white", "--width", 128, "--masks", "--out", "a.png")
    before = Path("a.png").read_bytes()
    assert "is the input" in cli(*words.split(), code=2).stderr
    assert Path("a.png").read_bytes() == before
