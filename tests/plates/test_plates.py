"""The built-in plates. After a deliberate change to one, run this file to renew the checksums."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import binary_erosion, find_objects, label

import illusionlab
from illusionlab import IllusionError, testing
from illusionlab.api import exhibits
from illusionlab.color import from_hex, to_hex, to_lab, to_lch
from illusionlab.exports.card import Card
from illusionlab.exports.png import draw

CHECKSUMS = Path(__file__).parents[1] / "data" / "checksums.json"
FAMILIES = "red", "yellow", "green", "blue", "violet"
NAMES = [p["name"] for p in illusionlab.list()["plates"] if p["package"] == "illusionlab"]


def checksum(name):
    plate = illusionlab.load_plate(name)
    colors = {
        slot: (90 + 37 * n % 160, 250 - 23 * n, 60 + 91 * n % 190)
        for n, slot in enumerate(plate.settable)
    }
    artwork = Card.of(plate, colors).artwork()
    pixels, mask = draw(artwork, height=plate.scoring_size, targets=plate.targets)
    return hashlib.sha256(pixels.tobytes() + mask.tobytes()).hexdigest()[:16]


@pytest.mark.parametrize("name", NAMES)
def test_pixels_and_masks_are_unchanged(name):
    assert checksum(name) == json.loads(CHECKSUMS.read_text())[name]


@pytest.mark.parametrize("name", NAMES)
def test_contract(name):
    testing.check_plate(name)


SHOWN = [name for name in NAMES if not illusionlab.load_plate(name).goals]


@pytest.mark.parametrize("name", SHOWN)
def test_a_plate_with_no_goal_is_drawn_and_says_what_cannot_be_predicted(name, cli):
    plate = illusionlab.load_plate(name)
    assert (
        plate.origin
        and len({illusionlab.render(name, rank=n)._repr_png_() for n in (1, 2, 3, 4)}) == 4
    )
    for suffix in "html", "pdf", "gif", "png":
        cli("render", name, "--height", 64, "--out", f"a.{suffix}")
    assert plate.caveat[:30] in Path("a.html").read_text()
    for command in "search", "compare", "explain":
        assert plate.caveat in cli(command, name, code=2).stderr


@pytest.mark.parametrize("name", [name for name in NAMES if name not in SHOWN])
def test_each_cites_its_origin_and_ships_scored_palettes(name):
    plate = illusionlab.load_plate(name)
    exhibit = exhibits.shipped(plate)
    strong, weak = exhibit.cards[0], exhibit.foil
    assert plate.origin
    assert exhibit.command.startswith(f"illusionlab search {name}")
    again = illusionlab.score(name, palettes=[strong.colors, weak.colors], observer="instant")
    assert again[0].value > again[1].value
    assert again[0].drift == pytest.approx(strong.score.drift, abs=1, rel=0.15)


def family(color):
    _, chroma, hue = to_lch(to_lab(from_hex(color) / 255))
    return "gray" if chroma < 6 else FAMILIES[np.searchsorted([50, 105, 185, 290, 340], hue) % 5]


def families(card):
    """Of the first target and of the grounds, or of all its colors if it has no target."""
    targets = [*card.score.targets.values()] if card.score else []
    grounds = [target.inducing for target in targets] or card.colors.values()
    return family(targets[0].shown) if targets else None, frozenset(map(family, grounds))


@pytest.mark.parametrize("name", NAMES)
def test_each_ships_four_palettes_of_different_hues(name):
    plate = illusionlab.load_plate(name)
    cards = (exhibits.shipped(plate) or exhibits.unsearched(plate)).cards
    assert not any(card.objection for card in cards)
    assert len(set(map(families, cards))) >= 4


def test_few_plates_lead_with_red_against_green():
    leads = [families(illusionlab.render(name))[1] for name in NAMES]
    assert len(NAMES) >= 22
    assert sum({"red", "green"} <= grounds for grounds in leads) <= len(NAMES) / 3


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("simultaneous-contrast", {"grounds": 4, "shape": "circle", "patch_size": 0.5, "size": 48}),
        ("two-look-like-one", {"shape": "diamond", "tolerance": 3}),
        ("one-looks-like-two", {"shape": "round", "band_width": 0.3, "strip_width": 0.4}),
        ("checker-shadow", {"shape": "block", "columns": 8, "rows": 4, "softness": 0.8}),
        ("checker-shadow", {"columns": 12, "rows": 12, "softness": 0, "check_size": 4}),
        ("checker-shadow", {"rows": 3, "softness": 0.8}),
        ("confetti-spheres", {"stripes": 50}),
    ],
)
def test_generators_take_sizes_and_shapes(name, options):
    testing.check_plate(name, **options)
    fingerprints = [
        illusionlab.load_plate(name, plate_options=o).geometries[0].fingerprint
        for o in ({}, options)
    ]
    assert fingerprints[0] != fingerprints[1]


def test_a_light_check_in_shadow_is_a_dark_check_for_any_colors():
    plate = illusionlab.load_plate("checker-shadow")
    light, shadow = np.random.default_rng(0).integers(256, size=(2, 500, 3), dtype=np.uint8)
    palettes = plate.complete({"light": light, "shadow": shadow}, 500)
    assert (plate.shown(palettes) == palettes["dark"][:, None]).all()


def test_the_bridge_joins_the_two_checks_in_the_scene():
    card = illusionlab.render("checker-shadow")
    joined = []
    for view in "scene", "scene-revealed":
        pixels = draw(card.artwork(view), height=288)[0]
        # Checks of one color touch at their corners, which an erosion parts.
        parts = label(binary_erosion((pixels == from_hex(card.shown["lit"])).all(axis=-1)))[0]
        mask = draw(card.artwork(view), height=288, targets=card.plate.targets)[1]
        joined.append(np.median(parts[mask == 127]) == np.median(parts[mask == 255]))
    assert joined == [False, True]


def test_each_lights_tiles_under_the_other_light_are_one_color_for_any_lights():
    plate = illusionlab.load_plate("lit-cubes")
    lights = np.random.default_rng(0).integers(256, size=(2, 500, 3), dtype=np.uint8)
    shown = plate.shown(plate.complete(dict(zip(plate.slots, lights, strict=True)), 500))
    assert (shown[:, 0] == shown[:, 1]).all()


def test_lifting_the_stripes_shows_twelve_spheres_that_are_alike():
    pixels = draw(illusionlab.render("confetti-spheres").artwork("revealed"), height=320)[0]
    boxes = find_objects(label((pixels != pixels[0, 0]).any(axis=-1))[0])
    assert len(boxes) == 12
    assert np.ptp([pixels[box].mean(axis=(0, 1)) for box in boxes], axis=0).max() < 1


def test_a_steady_logo_is_found_and_has_a_color_for_each_theme():
    result = illusionlab.search("steady-logo", observer="instant", budget=8)
    assert result.found
    assert result.best.physical > 5


def test_lifting_the_bands_shows_one_strip():
    colors = {
        "strip": "red",
        "left": "blue",
        "right": "lime",
        "left_band": "black",
        "right_band": "white",
    }
    card = illusionlab.render("one-looks-like-two", colors)
    plain, lifted = (
        draw(card.artwork(view), height=32)[0][16, 10:38] for view in ("plate", "revealed")
    )
    assert set(map(to_hex, plain)) == {"#ff0000", "#000000", "#ffffff"}
    assert set(map(to_hex, lifted)) == {"#ff0000"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"patch_size": 0.02}, "detail finer than the 32 pixels"),
        ({"patch_size": "big"}, "patch_size=big"),
        ({"patch_sise": 0.3}, "did you mean 'patch_size'"),
        ({"size": 5000}, "past the limit"),
        ({"grounds": 1}, "grounds must be from 2"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(IllusionError, match=message):
        illusionlab.load_plate("simultaneous-contrast", plate_options=options)


if __name__ == "__main__":
    CHECKSUMS.write_text(json.dumps({name: checksum(name) for name in NAMES}, indent=1) + "\n")
