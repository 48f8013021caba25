"""What `audit` finds, what it leaves alone, and how it mends."""

import io
import json
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from matplotlib import cbook
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont

import illusionlab
from illusionlab import IllusionError, kit
from illusionlab.color import from_hex
from illusionlab.design.audits.mending import repaint
from illusionlab.design.audits.regions import find_regions

RUST, BLUES = "#c85a3c", ["#eff3ff", "#bdd7e7", "#6baed6", "#3182bd", "#08519c"]


def audit(picture, **options):
    return illusionlab.audit(picture, **{"observer": "instant", "mend": False} | options)


def patches(left=RUST, right=RUST, grounds=("#f0f0f0", "#1e1e1e"), scale=1):
    pixels = np.empty((200, 400, 3), dtype=np.uint8)
    pixels[:, :200], pixels[:, 200:] = map(from_hex, grounds)
    pixels[80:120, 80:120], pixels[80:120, 280:320] = from_hex(left), from_hex(right)
    return pixels.repeat(scale, 0).repeat(scale, 1)


def heat_map(colors=BLUES):
    """A light half and a dark one, each with one cell of the middle step, and a legend."""
    steps = np.random.default_rng(0).integers(0, 2, (9, 14)) + 3 * (np.arange(14) >= 7)
    steps[4, 3] = steps[4, 10] = 2
    picture = Image.new("RGB", (700, 400), "white")
    draw = ImageDraw.Draw(picture)
    for (row, column), step in np.ndenumerate(steps):
        x, y = 20 + 40 * column, 20 + 40 * row
        draw.rectangle((x, y, x + 38, y + 38), colors[step])
    for step, color in enumerate(colors):
        draw.rectangle((640, 100 + 35 * step, 665, 120 + 35 * step), color)
    return picture


def within(region, x, y):
    left, top, right, bottom = region.box
    return all(left <= a < right and top <= b < bottom for a, b in ((x, y), region.point))


def as_jpeg(picture, quality=70):
    picture.save(buffer := io.BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(buffer))


@pytest.mark.parametrize("spoil", [np.asarray, as_jpeg], ids=["clean", "once a JPEG"])
def test_the_two_middle_cells_come_first(spoil):
    found = audit(spoil(heat_map()), degrees=24)
    first = found.findings[0]
    assert first.kind == "one-looks-like-two"
    # The legend's swatch, on white, strays about as far as the light half's cell. Either may lead.
    points = [*(region.point for region in first.regions), *first.repeats]
    assert {((x - 20) // 40, (y - 20) // 40) for x, y in points if x < 600} == {(3, 4), (10, 4)}
    assert any(within(region, 440, 200) for region in first.regions)
    assert first.regions[0].shown == first.regions[1].shown
    assert np.abs(from_hex(first.regions[0].shown) - from_hex(BLUES[2]).astype(int)).max() <= 4
    assert f"looks {'lighter' if first.regions[1].legend else 'darker'}" in first.sentence()
    drifts = [finding.drift for finding in found.findings]
    assert drifts == sorted(drifts, reverse=True)
    split = [f.regions[0].shown for f in found.findings if f.kind == "one-looks-like-two"]
    assert len(split) == len(set(split)) <= len(BLUES)


def test_the_sample_map(shared):
    first = audit(shared / "faults/designs/map.png").findings[0]
    assert within(first.regions[0], 335, 375) and within(first.regions[1], 708, 375)


@pytest.mark.parametrize(
    "observer", ["instant", "surround", pytest.param("diffusion", marks=pytest.mark.model)]
)
def test_a_finding_is_what_score_gives_with_a_mask(observer):
    Image.fromarray(pixels := patches()).save("picture.png")
    Image.fromarray((pixels == from_hex(RUST)).all(axis=-1)).save("mask.png")
    found = audit("picture.png", observer=observer)
    size = {} if observer == "surround" else {"degrees": found.degrees}
    scored = illusionlab.score("picture.png", mask="mask.png", observer=observer, **size)
    assert found.drift == pytest.approx(scored.drift, abs=0.01)
    assert found.estimate == (observer == "instant")


def test_what_the_observer_does_not_confirm_is_not_reported():
    assert audit(patches()).findings and not audit(patches(), observer="none").findings


def test_two_colors_that_look_like_one_are_found_and_parted():
    found = audit(patches("#989898", "#707070"), mend=True)
    (finding,) = found.findings
    assert finding.kind == "two-look-like-one"
    assert finding.drift == pytest.approx(finding.apart_drawn - finding.apart_seen, abs=0.02)
    assert found.mended.halved
    assert found.mended.pixels[100, 100, 0] > 0x98 and found.mended.pixels[100, 300, 0] < 0x70


def test_a_cell_that_looks_like_the_wrong_step_of_its_legend():
    found = audit(heat_map(["#d8d8d8", "#9c9c9c", "#848484", "#383838", "#202020"]), degrees=24)
    wrong = [f.regions for f in found.findings if f.kind == "two-look-like-one"]
    assert ("#848484", "#9c9c9c", True) in [(a.shown, b.shown, b.legend) for a, b in wrong]


def test_repeats_of_one_cause_are_one_finding():
    (finding,) = audit(np.tile(patches(), (3, 1, 1))).findings
    assert len(finding.repeats) == 4


@pytest.mark.parametrize("kind", ["bars", "stacked", "pie"])
def test_an_ordinary_chart_has_no_finding(kind):
    axes = Figure((6, 4)).add_subplot()
    if kind == "pie":
        axes.pie([5, 3, 4, 2], labels=list("abcd"))
    else:
        axes.bar_label(axes.bar(range(4), [3, 7, 2, 5], label="a"), label_type="center")
        axes.grid()
    if kind == "stacked":
        axes.bar(range(4), 2, bottom=[3, 7, 2, 5], label="b")
    axes.figure.legend()
    found = audit(axes.figure)
    assert found.region_count >= 5 and not found.findings and not found.shift_map


def test_text_is_no_region():
    draw = ImageDraw.Draw(picture := Image.fromarray(patches("#f0f0f0", "#1e1e1e", scale=2)))
    for x in 20, 420:
        for y, size, bold in (30, 14, 0), (150, 60, 1):
            font = ImageFont.load_default(size)
            draw.text((x, y), "Good bill", RUST, font, stroke_width=bold)
    assert len(find_regions(np.asarray(picture))) > 10
    assert audit(picture).region_count == 0


@pytest.mark.parametrize("kind", ["photograph", "smooth"])
def test_a_picture_without_regions_gets_a_shift_map(kind):
    down, across = np.mgrid[0:3:200j, 0:5:400j]
    smooth = np.clip(0.5 + 0.6 * np.sin(across) * np.cos(down), 0, 1)
    photograph = cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)
    found = audit(photograph if kind == "photograph" else smooth)
    assert found.region_count == 0 and found.shift_map.startswith(b"\x89PNG")


def test_the_mended_picture_halves_the_drift_by_another_measure():
    found = audit(pixels := patches(), mend=True)
    mask = (pixels == from_hex(RUST)).all(axis=-1)
    Image.fromarray(mask).save("mask.png")
    Image.fromarray(found.mended.pixels).save("mended.png")
    again = illusionlab.score(
        "mended.png", mask="mask.png", observer="instant", degrees=found.degrees
    )
    assert found.drift / 4 < again.drift <= found.drift / 2
    assert again.drift == pytest.approx(found.mended.drift, abs=0.01)
    assert (found.mended.pixels != pixels).any(axis=-1).tolist() == mask.tolist()


def test_a_map_is_mended_around_its_legend():
    mended = audit(picture := heat_map(), mend=True, degrees=24).mended
    changed = (mended.pixels != np.asarray(picture)).any(axis=-1)
    assert mended.halved and changed[200, 440] and not changed[:, 600:].any()


def test_a_drift_that_cannot_be_halved_is_said_to_be_so():
    class Stubborn(kit.Observer):
        def observe(self, stimuli, steps):
            return [kit.Reading([[0.2] * 3, [0.8] * 3]) for _ in stimuli]

    found = audit(patches(), observer=Stubborn(), mend=True, out="out")
    assert not found.mended.halved
    assert "could not be halved" in Path("out/index.html").read_text(encoding="utf-8")


def test_repainting_keeps_labels_and_soft_edges():
    pixels = np.full((60, 60, 3), 255, dtype=np.uint8)
    pixels[9:50, 10:50], pixels[10:50, 10:50] = 178, 100
    pixels[27:34, 27:34], pixels[29:32, 29:32] = 0, 100
    regions = find_regions(pixels)
    colors = np.where(regions.colors == 100, np.uint8(120), regions.colors)
    mended = repaint(pixels, regions, colors)[:, 30, 0]
    assert mended[[8, 9, 15, 27, 30]].tolist() == [255, 188, 120, 0, 120]


def test_a_large_picture_is_reported_and_mended_at_its_own_size(monkeypatch):
    monkeypatch.setattr("illusionlab.design.audits.auditor.MOST_PIXELS", 100_000)
    found = audit(pixels := patches(scale=3)[1:, 1:], mend=True)
    assert within(found.findings[0].regions[1], 900, 300)
    changed = (found.mended.pixels != pixels).any(axis=-1)
    assert changed.tolist() == (pixels == from_hex(RUST)).all(axis=-1).tolist()


@pytest.mark.parametrize(
    ("width", "options", "degrees"),
    [(960, {}, 23.9), (1920, {"dpi": (192, 192)}, 23.9), (5000, {}, 45.9)],
)
def test_the_size_is_that_on_a_screen(width, options, degrees, caplog):
    Image.new("RGB", (width, 4), "teal").save("strip.png", **options)
    assert audit("strip.png").degrees == degrees
    assert f"taken to be {degrees} degrees" in caplog.text


def test_what_is_transparent_is_taken_on_white(write, caplog):
    path = write(
        "clear.svg",
        f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20">
        <path d="M20 0h20v20H20z" fill="#222"/>
        <path d="M8 8h4v4H8zM28 8h4v4h-4z" fill="{RUST}"/></svg>""",
    )
    assert audit(path).findings[0].regions[0].ground_lab == (100, 0, 0)
    assert "on white" in caplog.text


@pytest.mark.parametrize(
    ("picture", "options", "message"),
    [
        ("absent.png", {}, "cannot read"),
        (".", {}, "holds no pictures"),
        (np.zeros((4, 4, 2)), {}, "a picture is"),
        (np.full((4, 4, 4), 2.0), {}, "from 0.0 to 1.0"),
        ([[1, 2], [3]], {}, "of one length"),
        (object(), {}, "cannot audit"),
        (np.zeros((4, 4)), {"min_drift": float("nan")}, "min_drift"),
    ],
)
def test_mistakes(picture, options, message):
    with pytest.raises(IllusionError, match=message):
        audit(picture, **options)


@pytest.fixture
def run(cli, tmp_path):
    Image.fromarray(patches()).save("a.png")
    return lambda *words, code=0: cli("audit", *words, "--observer", "instant", code=code)


def test_json_and_exit_status(run, tmp_path):
    printed = json.loads(run("a.png", "--json", "--fail-above", 3, code=1).stdout)
    (finding,) = printed["findings"]
    assert printed["format"] == 1 and printed["estimate"] and printed["mended"]["halved"]
    assert [(r["shown"], r["point"]) for r in finding["regions"]] == [
        (RUST, [100, 99]),
        (RUST, [300, 99]),
    ]
    assert not (tmp_path / "a-audit").exists()
    run("a.png", "--no-mend", "--fail-above", finding["drift"])
    assert (tmp_path / "a-audit/index.html").exists()
    run("a.png", "--fail-above", "nan", code=2)
    run("a.png", "--fail-above", 5, "--min-drift", 20, code=2)


def test_a_low_limit_fails_on_a_drift_that_is_not_otherwise_reported(run):
    Image.fromarray(patches(grounds=("#f0f0f0", "#b4b4b4"))).save("mild.png")
    assert not json.loads(run("mild.png", "--json").stdout)["findings"]
    run("mild.png", "--json", "--no-mend", "--fail-above", 1, code=1)


def test_files_are_kept_or_replaced_as_other_exports_are(run, tmp_path):
    run("a.png", "--out", "out")
    assert "itself" in run("out/mended.png", "--out", "out", code=2).stderr
    run("a.png", "--out", "out", "--no-mend")
    assert not (tmp_path / "out/mended.png").exists()
    (mine := tmp_path / "out/index.html").write_text("mine")
    assert "--force" in run("absent.png", "--out", "out", code=2).stderr
    assert mine.read_text() == "mine"
    run("a.png", "--out", "out", "--no-mend", "--force")
    assert "Color audit" in mine.read_text(encoding="utf-8")


def test_a_folder_outlives_an_unreadable_file_and_is_never_named(run, tmp_path):
    (folder := tmp_path / "secret").mkdir()
    (folder / "0.png").write_text("no picture")
    Image.fromarray(patches()).save(folder / "b.png")
    Image.new("RGB", (40, 40)).save(folder / "a.png")
    printed = json.loads(run(folder, "--json", "--out", "out", "--no-mend", code=2).stdout)
    assert [one["picture"] for one in printed["pictures"]] == ["b.png", "a.png"]
    assert [one["picture"] for one in printed["findings"] + printed["failures"]] == [
        "b.png",
        "0.png",
    ]
    written = [path.read_bytes() for path in (tmp_path / "out").rglob("*.*") if path.is_file()]
    assert len(written) == 6 and not any(b"secret" in content for content in written)


@pytest.mark.browser
def test_the_page_proves_its_finding_on_a_phone(run, visit, tmp_path):
    (tmp_path / "designs").mkdir()
    (tmp_path / "a.png").rename(tmp_path / "designs" / (name := "<img src=x> #1.png"))
    run("designs", "--out", "out")
    size = {"width": 360, "height": 700}
    link = visit("out/index.html").get_by_role("link", name=name).get_attribute("href")
    page = visit(Path("out", unquote(urlsplit(link).path)), viewport=size, reduced_motion="reduce")
    assert page.inner_text("h1") == f"Color audit of {name}"
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]

    def middle():
        shot = Image.open(io.BytesIO(page.locator(".proof").screenshot())).convert("RGB")
        return shot.getpixel((round(shot.width * 0.4), shot.height // 2))

    assert middle() == (240, 240, 240)
    page.click(".proof")
    assert middle() == tuple(from_hex(RUST))
    assert page.inner_text(".answer") == f"Both are the same color, {RUST}."
