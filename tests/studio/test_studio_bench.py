"""The live plate in a real browser: colors, options, plugins, the editor and the keyboard."""

import json
from urllib.parse import unquote

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

import illusionlab
from illusionlab.exports.svg import svg

pytestmark = pytest.mark.browser
PLATE = "simultaneous-contrast"
MARKUP = "<img src=x onerror=alert(1)>"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="6" fill="red"/>'


def drawn(tab, selector="#picture"):
    return unquote(tab(selector).get_attribute("src").partition(",")[2])


def refusal(cli, *words):
    return cli(*words, code=2).stderr.splitlines()[-1].removeprefix("Error: ")


def test_plate_proof_and_drift_follow_colors_and_options(tab, repeat):
    tab.type("patch", "tan").type("left", "rgb(0 0 80)").type("Grounds", "3").pick(
        "Shape", "circle"
    )
    colors, options = tab.colors(), {"grounds": 3, "shape": "circle"}
    assert (colors["patch"], colors["left"], len(colors)) == ("#d2b48c", "#000050", 4)
    card = illusionlab.render(PLATE, colors, plate_options=options)
    assert drawn(tab) == svg(card.showpiece()[0], card.plate.description)
    assert drawn(tab, "#proof") == svg(card.showpiece()[1], "The proof")
    score = illusionlab.score(PLATE, colors, plate_options=options, observer="instant")
    assert tab("#drift").inner_text() == f"{score.drift:.1f}"
    assert json.loads(repeat(tab.command("#again"), "--json")[0])["drift"] == score.drift

    tab.page.reload()
    assert tab.arrive("plates").colors() == colors
    expect(tab.field("Grounds")).to_have_value("3")


def test_every_registered_plate_is_drawn(tab):
    names = [plate["name"] for plate in illusionlab.list()["plates"]]
    assert tab("#plate option").all_inner_texts() == names
    for name in names:
        tab.pick("Plate", name)
        assert tab("#picture").evaluate("image => image.decode().then(() => image.width)") > 200
        assert tab("#reading").is_visible() == bool(illusionlab.load_plate(name).goals), name
        assert not tab(".problem:visible").count(), name


def test_a_plugin_s_plates_are_offered_and_its_text_stays_text(install, studio, open_tab, repeat):
    install(
        "odd-plates",
        f"""
        def discs(wide: bool = False):
            def panel(ground):
                disc = Shape(Ellipse(4, 4, 1 + wide, 1), {MARKUP[:8]!r}, target=ground)
                return Panel(8, 8, (Shape(Rect(0, 0, 8, 8), ground), disc))
            return Plate(
                "discs", dict.fromkeys([{MARKUP[:8]!r}, "-a", "constructor"], Free()),
                (panel("-a"), panel("constructor")), {{"-a": "-a", "constructor": "constructor"}},
                Goal("differ", ("-a", "constructor")), description={MARKUP!r},
            )

        def broken():
            raise RuntimeError("out of ink")

        @hookimpl
        def register_plates():
            return {{"discs": discs, "broken": broken}}
        """,
    )
    tab = open_tab(studio.address).pick("Plate", "broken")
    expect(tab.problem("plate")).to_contain_text("out of ink")
    expect(tab("#picture")).to_be_hidden()
    tab.press("Browse")
    tab.press("discs")
    before = drawn(tab.settle())
    assert drawn(tab.pick("Wide", "true")) != before
    assert tab("#description").inner_text() == MARKUP
    assert [*tab.colors()] == [MARKUP[:8], "-a", "constructor"]
    scored = json.loads(repeat(tab.command("#again").replace(" -- ", " --json -- "))[0])
    assert tab("#drift").inner_text() == f"{scored['drift']:.1f}"


def test_mistakes_get_the_command_line_s_words_beside_their_field(tab, cli, write):
    picture = drawn(tab)
    tab.type("left", "blurple")
    said = refusal(cli, "score", PLATE, "left=blurple", "--observer", "instant")
    expect(tab.problem("colors.left")).to_have_text(said)
    expect(tab.field("left")).to_have_attribute("aria-invalid", "true")
    assert drawn(tab) == picture
    tab.type("left", "blue")
    expect(tab(".problem:visible")).to_have_count(0)

    tab.type("Patch size", "0.3")
    for wrong in "99", "two":
        tab.type("Grounds", wrong)
        said = refusal(cli, "render", PLATE, "--with", f"grounds={wrong}", "--out", "a.png")
        expect(tab.problem("options.grounds")).to_have_text(said)
    tab.type("Grounds", "")

    tab.unfold("Search settings")
    for wrong in "0", "many":
        tab.type("Palettes to try", wrong).press("Search")
        expect(tab.problem("budget")).to_have_text(refusal(cli, "search", PLATE, "--budget", wrong))

    tab.drop(write("papers.txt", "no colors here"))
    said = refusal(cli, "search", PLATE, "--papers", "papers.txt")
    expect(tab.problem("papers")).to_have_text(f"files/{said}")
    tab.press("Remove the papers")
    expect(tab.problem("papers")).to_have_count(0)


def test_a_late_answer_never_replaces_a_newer_one(tab):
    held = []
    tab.page.route("**/preview", lambda route: held.append(route), times=1)
    with tab.page.expect_request("**/preview"):
        tab.field("patch").fill("red")
    tab.field("patch").fill("teal")
    held.pop().continue_()
    assert tab.settle().colors()["patch"] == "#008080"
    assert "#008080" in drawn(tab)

    tab.page.route("**/preview", lambda route: held.append(route), times=1)
    with tab.page.expect_request("**/preview"):
        tab.field("patch").fill("red")
    picture = drawn(tab.pick("Plate", "munker-white"))
    held.pop().continue_()
    tab.page.evaluate("fetch('catalog')")
    assert drawn(tab) == picture and "patch" not in tab.colors()


def test_words_become_an_illusion(tab, repeat):
    words = """it's "$(so)"\n<b>"""
    before = drawn(tab.go("words"))
    tab.page.get_by_role("textbox", name="Text").fill(words)
    assert drawn(tab.settle()) != before
    name, picture = tab.download()
    illusionlab.render("lettering", tab.colors(), "own.png", plate_options={"text": words})
    folder = repeat(tab.command("#export"))[1]
    assert picture == (folder / name).read_bytes() == (folder / "own.png").read_bytes()
    shown = drawn(tab)
    tab.press("Edit YAML")
    assert drawn(tab.arrive("editor")) == shown


def test_a_photograph_becomes_an_illusion_of_the_object_that_is_clicked(tab, tmp_path, repeat):
    photo = Image.new("RGB", (300, 200), "#d8d8d8")
    ImageDraw.Draw(photo).ellipse((30, 50, 130, 150), "#c02020")
    ImageDraw.Draw(photo).ellipse((200, 70, 260, 130), "#3050b0")
    photo.save(tmp_path / "two balls.jpg")
    tab.go("photograph").drop(tmp_path / "two balls.jpg")
    image = tab(".pointer img")
    image.evaluate("image => image.decode()")
    box, veils = image.bounding_box(), []
    for x in 80 / 300, 230 / 300:
        image.click(position={"x": x * box["width"], "y": box["height"] / 2})
        at = tab.settle().field("At").input_value()
        assert [*map(float, at.split(","))] == pytest.approx([x, 0.5], abs=0.01)
        veils.append(bytes.fromhex(tab.colors()["veil"][1:]))
    # Each veil is the opposite of its ball.
    assert veils[0][0] < veils[0][2] and veils[1][0] > veils[1][2]
    tab(".pointer").press("ArrowLeft")
    assert tab.settle().field("At").input_value() < at
    scored = json.loads(repeat(tab.command("#again"), "--json")[0])
    assert (scored["colors"], f"{scored['drift']:.1f}") == (
        tab.colors(),
        tab("#drift").inner_text(),
    )

    tab.press("Edit YAML")
    assert tab.arrive("editor").colors() == scored["colors"]
    (tmp_path / "x.svg").write_text(f"{SVG}<script>alert(1)</script></svg>")
    tab.go("photograph").drop(tmp_path / "x.svg")
    expect(tab.field("At")).to_have_value("")
    assert tab(".pointer img").evaluate("i => fetch(i.src).then((r) => r.text())")[1:4] == "PNG"


def test_the_editor_draws_as_one_types_and_marks_a_mistake_s_line(tab, studio, cli, write, repeat):
    editor = tab.go("editor").field("The plate's YAML")
    text = editor.input_value().replace("#204080", "#801010")
    assert "#801010" in drawn(tab.type("The plate's YAML", text))

    wrong = text.replace("color: right", "color: rihgt")
    tab.type("The plate's YAML", wrong)
    said = refusal(cli, "render", write("my-plate.yaml", wrong).name, "--out", "a.png")
    expect(tab.problem("text")).to_have_text(said)
    expect(tab("#lines .wrong")).to_contain_text("color: rihgt}")
    expect(tab("#lines .wrong .problem")).to_have_text(said.split(": ", 1)[1])

    tab.type("The plate's YAML", text)
    expect(tab("#lines .wrong")).to_have_count(0)
    assert not studio_files(studio)
    editor.press("Control+s")
    scored = json.loads(repeat(tab.command("#again"), "--json")[0])
    assert scored["colors"] == tab.colors()

    # Neither saving again nor opening another plate loses a version.
    tab.type("The plate's YAML", text + "# more\n").go("plates").pick("Plate", "steady-logo")
    tab.press("Edit YAML")
    assert "logo.png" in tab.arrive("editor").field("The plate's YAML").input_value()
    expect(tab(".problem:visible")).to_have_count(0)
    assert studio_files(studio) == {"my-plate.yaml", "my-plate-2.yaml", "logo.png"}
    assert (studio.folder / "files/my-plate.yaml").read_text() == text


def studio_files(studio):
    return {path.name for path in studio.folder.glob("files/*")}


def test_a_plate_file_is_opened_as_it_was_saved_and_finds_the_files_it_names(tab, tmp_path, write):
    text = 'generator: simultaneous-contrast\ncolors:\n  left: {from: "my inks.txt"} # é\n'
    (tmp_path / "mine.YML").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    tab.go("editor").drop(tmp_path / "mine.YML")
    expect(tab("#text")).to_have_value(text)
    expect(tab.problem("text")).to_contain_text("mine.yaml:3: cannot read files/my inks.txt")
    tab.drop(write("my inks.txt", "#123456"))
    expect(tab.field("left")).to_have_value("#123456")
    assert "score files/mine.YML " in tab.settle().command("#again")
    tab.press("Save")
    expect(tab("#saved")).to_contain_text("Saved as files/mine.YML")


def test_the_keyboard_reaches_every_control_and_no_screen_is_wider_than_a_phone(tab):
    tab.page.set_viewport_size({"width": 360, "height": 700})
    controls = ":is(a, button, input, select, textarea, summary):not(:disabled):visible"
    for screen in "plates", "words", "photograph", "editor", "audit", "correct", "worksheet":
        tab(f"nav a[href='#{screen}']").press("Enter")
        tab.arrive(screen)("nav a").first.focus()
        tab.page.evaluate("addEventListener('focusout', (e) => e.target.visited = true)")
        for _ in range(tab(controls).count()):
            tab.page.keyboard.press("Tab")
        missed = "all => all.filter((c) => !c.visited).map((c) => c.outerHTML)"
        assert tab(controls).evaluate_all(missed) == [], screen
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 360, screen
    tab.go("plates").field("Patch size").press("ArrowUp")
    assert "patch_size=0.26" in tab.settle().command("#again")
    tab("#flip").press("Space")
    expect(tab("#cover")).to_have_css("opacity", "1")


def test_no_tab_loses_what_another_has_typed(tab, studio, open_tab):
    def own_plates(tab):
        return tab("#own option").filter(has_text=".yaml")

    start = tab.go("editor")("#text").input_value()
    other = open_tab(studio.address).go("editor")
    tab.type("The plate's YAML", start + "# first\n").page.close()
    expect(own_plates(other.type("The plate's YAML", start + "# second\n"))).to_have_count(1)
    other.type("The plate's YAML", start + "# second, and more\n").page.close()
    (third := open_tab(studio.address)).press("Edit YAML")
    expect(own_plates(third)).to_have_count(2)
    saved = {path.read_text() for path in (studio.folder / "files").glob("[!.]*")}
    assert saved == {start + "# first\n", start + "# second, and more\n"}


def test_a_plate_shows_the_file_that_came_with_it_and_no_earlier_one_of_that_name(tab, write):
    text = f"generator: {PLATE}\ncolors: # inks é.txt\n  left: {{from: &i 'a/inks é.txt'}}\n"
    plate, inks = write("mine.yaml", text), "inks e\u0301.txt"
    tab.go("editor")
    for color, with_plate in ("#110000", 1), ("#220000", 1), ("#330000", 0), ("#440000", 0):
        files = [write(inks, color), *[plate] * with_plate]
        tab("#brought input").set_input_files(files)
        expect(tab.field("left")).to_have_value(color)
    expect(tab("#text")).to_have_value(text.replace("'a/inks é.txt'", '"inks e\u0301-4.txt"'))
