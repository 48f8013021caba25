import json
from pathlib import Path

import numpy as np
import pytest

import illusionlab
from illusionlab import IllusionError
from illusionlab.color import from_hex, to_lab, to_lch

PLATE = "simultaneous-contrast"


def lch_of(score, target="left"):
    return to_lch(to_lab(from_hex(score.targets[target].shown) / 255))


@pytest.fixture(scope="module")
def found():
    return illusionlab.atlas(PLATE, observer="instant")


def test_each_cell_holds_a_target_of_its_hue_and_row(found):
    assert len(found.ranks) == len(found.palettes) == 48
    cells = {place: lch_of(found.palettes[rank - 1]) for place, rank in found.ranks.items()}
    for (row, hue), (_, chroma, angle) in cells.items():
        assert abs((angle - hue + 180) % 360 - 180) < 15
        assert (chroma > 32) == (row == "vivid")
    for hue in range(0, 360, 30):
        assert cells["dark", hue][0] + 10 < cells["middle", hue][0] < cells["light", hue][0] - 10


@pytest.mark.parametrize("place", [("dark", 240), ("light", 60), ("vivid", 120)])
def test_a_cell_is_nearly_as_good_as_a_search_for_its_color_alone(found, place):
    cell = found.palettes[found.ranks[place] - 1]
    alone = illusionlab.search(PLATE, observer="instant", fix={"patch": cell.colors["patch"]})
    assert cell.value > 0.9 * alone.best.value


def test_its_figures_are_the_observers_own(found):
    again = illusionlab.score(PLATE, found.palettes[9].colors, observer="instant")
    assert again.drift == pytest.approx(found.palettes[9].drift, abs=1e-3)


def test_a_derived_target_is_mapped_too_and_by_any_observer():
    found = illusionlab.atlas("reversed-grounds", observer="surround")
    target = found.plate.judged[0]
    hues = [lch_of(found.palettes[found.ranks["middle", hue] - 1], target)[2] for hue in (90, 270)]
    assert np.allclose(hues, [90, 270], atol=20)


def test_any_palette_of_its_folder_can_be_exported(cli):
    words = "--observer", "surround", "--bound", "patch.hue=20:100", "--with", "shape=circle"
    printed = json.loads(cli("atlas", PLATE, *words, "--out", "my atlas", "--json").stdout)
    assert {cell["hue"] for cell in printed["cells"]} <= {0, 30, 60, 90, 120}
    cli("render", "my atlas", "--rank", 3, "--out", "third.css")
    assert printed["palettes"][2]["colors"]["left"] in Path("third.css").read_text()
    page = Path("my atlas/index.html").read_text()
    assert "render &#39;my atlas&#39; --rank 3" in page
    assert f"illusionlab atlas {PLATE} --with shape=circle" in page
    assert "made by atlas" in cli("search", "--resume", "my atlas", code=2).stderr
    assert "not an empty folder" in cli("atlas", PLATE, "--out", "my atlas", code=2).stderr


def test_where_nothing_drifts_nothing_is_laid_out():
    found = illusionlab.atlas(PLATE, observer="none", out="out")
    assert (found.found, found.ranks, len(found.palettes)) == (False, {}, 1)
    assert "No illusion was found" in Path("out/index.html").read_text()


def test_a_fixed_target_is_refused_before_any_model_loads():
    with pytest.raises(IllusionError, match="of patch, which cannot vary here"):
        illusionlab.atlas(PLATE, fix={"patch": "tan"}, model="no/such-model")


def test_each_paper_that_has_a_hue_gets_a_cell():
    papers = ["#c8102e", "#f2c75c", "#ffe800", "#00674a", "#6cace4", "#5f259f", "#808080"]
    found = illusionlab.atlas(PLATE, observer="surround", papers=papers)
    cells = {found.palettes[rank - 1].colors["patch"]: at for at, rank in found.ranks.items()}
    assert cells.keys() == {*papers} - {"#808080"}
    assert [cells[paper] for paper in papers[:3]] == [("vivid", 30), ("light", 90), ("vivid", 90)]


def test_a_narrow_range_of_lightness_is_the_middle_row():
    found = illusionlab.atlas(PLATE, observer="surround", bound={"patch.lightness": (70, 75)})
    assert {row for row, _ in found.ranks} == {"middle", "vivid"}
