"""Searches, exports, audits, corrections and worksheets in a real browser, and their commands."""

import json
import re

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from playwright.sync_api import expect

import illusionlab
from illusionlab.api.rendering import SUFFIXES
from illusionlab.extensions.defaults import DEFAULTS

pytestmark = pytest.mark.browser
PAPERS = {"sand": "#c2b280", "navy": "#14213d", "rust": "#b7410e", "mint": "#98e0c0"}
PAPERS |= {"plum": "#6a2c70", "stone": "#8a8a84"}


def only_run(studio):
    (folder,) = studio.folder.glob("results/search-*")
    return illusionlab.load(folder)


def palettes(result):
    return [dict(score.colors) for score in result.palettes]


def repeated(tab, repeat):
    return [p["colors"] for p in json.loads(repeat(tab.command("#found"), "--json")[0])["palettes"]]


def begin_gated(tab, gate):
    tab.unfold("Search settings")
    tab.pick("Observer", "gated").type("Palettes to try", "12")
    tab.field("Palettes to try").press("Control+Enter")
    gate.await_stall()
    expect(tab("#palettes .tile")).not_to_have_count(0)


def test_a_search_keeps_to_locks_and_papers_and_ends_in_a_worksheet(tab, studio, write, repeat):
    tab.drop(write("my 'papers'.json", json.dumps(PAPERS)))
    tab.pick("Paper for patch", "stone").field("Lock patch").check()
    assert set(tab.settle().colors().values()) <= set(PAPERS.values())
    found = palettes(only_run(tab.search() and studio))
    assert {palette["patch"] for palette in found} == {PAPERS["stone"]}
    assert {color for palette in found for color in palette.values()} <= set(PAPERS.values())
    assert tab.colors() == found[0]
    assert repeated(tab, repeat) == found

    tab("#palettes .tile").nth(1).click()
    assert tab.settle().colors() == found[1]
    name, picture = tab.download()
    assert "--rank 2" in tab.command("#export")
    assert (repeat(tab.command("#export"))[1] / name).read_bytes() == picture

    for count, plate in enumerate([None, "snake", "reversed-grounds"], start=1):
        (tab.pick("Plate", plate) if plate else tab).press("Collect")
        expect(tab("#collected")).to_have_text(str(count))
    cross = tab.colors()["cross"]
    assert json.loads(repeat(tab.command("#again"), "--json")[0])["colors"] == tab.colors()
    folder = repeat(tab.type("cross", "#123456").command("#again"))[1]
    assert (0x12, 0x34, 0x56) in {c for _, c in Image.open(folder / "plate.png").getcolors(9999)}
    tab.go("worksheet").press("Remove 2. snake")
    tab.press("Move up 2. reversed-grounds")
    expect(tab("#entries .tile")).to_have_text(["1. reversed-grounds", "2. simultaneous-contrast"])
    tab.field("Make some pairs really differ").uncheck()
    name, sheet = tab.download()
    answers = [*pypdfium2.PdfDocument(sheet)][-1].get_textpage().get_text_range()
    assert re.findall("#[0-9a-f]{6}", answers) == [cross, PAPERS["stone"]]
    assert (repeat(tab.command("#worksheet"))[1] / name).read_bytes() == sheet

    tab("#entries .tile").last.click()
    assert tab.arrive("plates").colors() == found[1]


def test_a_slow_search_holds_up_neither_its_tab_nor_another(gate, studio, open_tab, repeat):
    tab = open_tab(studio.address)
    begin_gated(tab, gate)
    other = open_tab(studio.address).pick("Plate", "snake").type("ink", "navy")
    tab.type("patch", "tan")
    expect(tab("#answer")).to_contain_text("#d2b48c")
    tab.page.reload()
    expect(tab("#progress")).to_contain_text("Searching")

    tab.press("Cancel")
    expect(tab("#progress")).to_contain_text("Cancelled")
    cut_short = only_run(studio)
    assert cut_short.interrupted and 0 < len(cut_short.trials) < 12
    expect(tab("#palettes .tile")).to_have_count(len(cut_short.palettes))
    assert tab.settle().colors()["patch"] == "#d2b48c"

    gate.open()
    tab.press("Continue")
    tab.finish()
    assert len(only_run(studio).trials) == 12
    assert repeated(tab, repeat) == palettes(only_run(studio))
    other.page.reload()
    assert other.arrive("plates").colors()["ink"] == "#000080"
    expect(other("#palettes .tile")).to_have_count(0)


def test_a_restart_loses_nothing(gate, open_tab):
    with illusionlab.studio(port=0, browser=False, wait=False) as studio:
        tab = open_tab(studio.address).go("editor")
        text = tab("#text").input_value().replace("#204080", "#801010")
        tab.type("The plate's YAML", text).press("Collect")
        begin_gated(tab, gate)
    tab.field("disc").fill("red")
    expect(tab("#trouble")).to_contain_text("The studio has stopped")
    expect(tab("#text")).to_be_in_viewport(ratio=0.1)
    tried = only_run(studio).trials
    gate.open()
    with illusionlab.studio(port=0, browser=False, wait=False) as studio:
        tab = open_tab(studio.address)
        expect(tab("#collected")).to_have_text("1")
        tab("#searches").select_option(index=1)
        expect(tab.arrive("editor")("#text")).to_have_value(text)
        tab.press("Continue")
        tab.finish()
    result = only_run(studio)
    assert result.trials[: len(tried)] == tried and len(result.trials) == 12
    assert tab.colors() == result.best.colors


def test_a_search_too_slow_to_wind_up_is_ended_and_loses_no_trial(gate, studio, open_tab):
    tab = open_tab(studio.address)
    begin_gated(tab, gate)
    gate.jam()
    tab.press("Cancel")
    expect(tab("#progress")).to_contain_text("Cancelled")
    (journal,) = studio.folder.glob("results/search-*/trials.jsonl")
    tried = journal.read_bytes()
    count = len(tried.splitlines())
    assert 0 < count < 12 and tab("#progress").inner_text() == f"Cancelled after {count} palettes"
    tab("#palettes .tile").first.click()
    assert tab.settle().download()[0] == "simultaneous-contrast.png"

    gate.open()
    tab.press("Continue")
    tab.finish()
    assert journal.read_bytes().startswith(tried) and len(only_run(studio).trials) == 12


def test_every_export_is_what_its_command_writes(tab, repeat):
    tab.pick("Plate", "checker-shadow").type("light", "#e0d0a0").type("Columns", "7")
    tab.unfold("Export settings")
    tab.pick("View", "revealed").type("Width in pixels", "240")
    tab.field("With mask and record").check()
    assert tab("#format option").all_inner_texts() == [*SUFFIXES]
    arrived = []
    tab.page.on("download", lambda download: arrived.append(download.suggested_filename))
    for suffix in SUFFIXES:
        name, content = tab.pick("Export", suffix).download()
        assert name.endswith(suffix)
        folder = repeat(tab.command("#export"))[1]
        assert (folder / name).read_bytes() == content
        if suffix == ".png":
            assert Image.open(folder / name).width == 240
            expect(tab("#export a")).to_have_count(3)
    assert {f"checker-shadow{end}" for end in (".png", "-mask.png", "-record.json")} <= {*arrived}


def test_a_dropped_picture_is_audited(tab, tmp_path, write, repeat):
    design = np.full((200, 400, 3), 240, dtype=np.uint8)
    design[:, 200:] = 30
    design[80:120, 80:120] = design[80:120, 280:320] = 200, 90, 60
    Image.fromarray(design).save(tmp_path / "a.png")
    tab.go("audit").drop(write("notes.png", "<script>alert(1)</script>"))
    expect(tab.problem("file")).to_contain_text("files/notes.png")
    tab.drop(tmp_path / "a.png", "Q3 #2 & 50%.png")
    page = tab.page.frame_locator("#audit iframe")
    expect(page.locator("h3")).to_contain_text("One color looks like two")
    with tab.page.expect_download() as arriving:
        tab.page.get_by_role("link", name="audit.json").click()
    findings = json.loads(arriving.value.path().read_text())["findings"]
    assert json.loads(repeat(tab.command("#audit"), "--json")[0])["findings"] == findings

    tab.page.reload()
    page.locator(".proof").click()
    expect(page.locator(".answer")).to_be_visible()
    assert tab.page.frames[1].evaluate("origin") == "null"


def test_a_token_file_is_corrected(tab, write, cli, repeat):
    tokens = write("tokens.css", ":root {\n  --brand: #c8553d; /* ours */\n  --sea: #2a6f97;\n}\n")
    tab.go("correct").type("New ground", "nite").drop(tokens)
    said = cli("correct", tokens, "--on", "nite", "--as-on", "white", code=2).stderr
    expect(tab.problem("on")).to_have_text(said.removeprefix("Error: "))
    tab.type("New ground", "#101820").type("Least contrast", "3").press("Correct")
    expect(tab.page.frame_locator("#correct iframe").locator(".corrected tbody tr")).to_have_count(
        2
    )
    with tab.page.expect_download() as arriving:
        tab.page.get_by_role("link", name="tokens-corrected.css").click()
    corrected = arriving.value.path().read_text()
    assert "/* ours */" in corrected and "#c8553d" not in corrected
    assert (repeat(tab.command("#correct"))[1] / "tokens-corrected.css").read_text() == corrected


def test_another_plate_shows_neither_the_last_one_s_search_nor_its_export(tab):
    tab.search()("#searches").select_option(index=1)
    tab.settle().download()
    tab.pick("Plate", "snake")
    expect(tab("#searches")).to_have_value("")
    expect(tab("#export .outcome")).to_be_empty()


def test_a_collected_palette_is_acknowledged_and_shows_in_another_tab(tab, studio, open_tab):
    other = open_tab(studio.address).go("worksheet")
    tab.press("Collect")
    expect(tab("#collected")).to_have_text("1")
    expect(tab("#collect")).to_have_text("Collected")
    expect(tab.type("patch", "red")("#collect")).to_have_text("Collect")
    other.page.evaluate("dispatchEvent(new Event('focus'))")  # Headless tabs all have the focus.
    expect(other("#entries li")).to_have_count(1)


def test_a_continued_search_keeps_its_palettes_on_show_and_another_tab_follows_it(
    gate, studio, open_tab
):
    tab, tiles = open_tab(studio.address), "#palettes .tile"
    begin_gated(tab, gate)
    tab.press("Cancel")
    expect(tab("#progress")).to_contain_text("Cancelled")
    with tab.page.expect_response("**/continue") as continued:
        tab.press("Continue")
    assert len(continued.value.json()["report"]["palettes"]) == len(only_run(studio).palettes)
    (other := open_tab(studio.address))("#searches").select_option(index=1)
    expect(other("#progress")).to_contain_text("Searching")
    gate.open()
    expect(other.finish()(tiles).first).to_have_attribute("aria-pressed", "true")
    assert other.settle().colors() == only_run(studio).best.colors


def test_a_file_that_is_dropped_on_a_result_is_the_next_one(tab, write):
    tab.go("correct").drop(write("first.txt", "#c8553d"))
    heading = tab("#correct iframe").content_frame.locator("h1")
    expect(heading).to_contain_text("first.txt")
    # Headless tabs never lose the focus to a file manager.
    tab.page.evaluate("() => { document.hasFocus = () => false; dispatchEvent(new Event('blur')) }")
    tab.page.screenshot()  # The browser aims a drag by what it has last painted.
    browser = tab.page.context.new_cdp_session(tab.page)
    data = {
        "items": [],
        "files": [str(write("next.txt", "teal").resolve())],
        "dragOperationsMask": 1,
    }
    for kind in "dragEnter", "dragOver", "drop":
        browser.send("Input.dispatchDragEvent", {"type": kind, "x": 800, "y": 500, "data": data})
    expect(heading).to_contain_text("next.txt")
    tab.page.mouse.move(800, 400)
    expect(tab("#correct iframe")).to_have_css("pointer-events", "auto")


def test_a_distilled_file_is_added_and_searched_with(tab, studio, write, repeat):
    tab.unfold("Search settings")
    tab.field("Add a distilled observer").set_input_files(write("notes.txt", "tan"))
    expect(tab.problem("distilled")).to_contain_text("notes.txt is not an .npz file")
    tab.field("Add a distilled observer").set_input_files(DEFAULTS.stand_ins[0])
    expect(tab("#search [name=observer]")).to_have_value("files/instant.npz")
    tab.type("Palettes to try", "4").search()
    assert only_run(studio).settings["observer"].endswith("files/instant.npz")
    assert repeated(tab, repeat) == palettes(only_run(studio))
    assert "files/instant.npz" in tab("#audit option").all_text_contents()
