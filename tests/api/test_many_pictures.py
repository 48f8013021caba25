"""`score` on folders, tables of pictures, arrays and stimupy's stimuli."""

import json
import pickle
import sys
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pytest
from PIL import Image

import illusionlab
from illusionlab import IllusionError, score

RULE = {"observer": "surround"}


def stimulus(ground=0.0):
    img, mask = np.ones((32, 64)), np.zeros((32, 64), int)
    img[:, :32] = ground
    mask[12:20, 12:20], mask[12:20, 44:52] = 1, 3
    img[mask > 0] = 0.5
    return {"img": img, "target_mask": mask, "visual_size": (4.0, 8.0), "ppd": 8}


def save(name, array):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".npy":
        np.save(path, array)
    else:
        Image.fromarray(np.uint8(array * (255 if array.dtype.kind == "f" else 80))).save(path)


@pytest.mark.parametrize(
    ("picture", "mask"),
    [
        ("set/{}.png", "set/{}-mask.png"),
        ("set/{}.PNG", "set/{}_Mask.bmp"),
        ("set/{}.png", "set/mask_{}.png"),
        ("set/{}_img.npy", "set/{}_target_mask.npy"),
        ("set/{}.npy", "set/{}.mask.png"),
        ("set/{}.png", "set/masks/{}.png"),
        ("set/{}.png", "masks/{}.npy"),
        ("set/{}-mask.png", "set/{}-mask-mask.png"),
    ],
)
def test_each_picture_of_a_folder_gets_its_own_mask(picture, mask):
    for name, place in ("w10", 44), ("w2", 4):
        drawn = stimulus()
        drawn["target_mask"][12:20, 44:52] = 0
        drawn["target_mask"][2:6, place : place + 4] = 3
        save(picture.format(name), drawn["img"])
        save(mask.format(name), drawn["target_mask"])
    scores = score("set", **RULE)
    assert [s.columns["picture"] for s in scores] == [
        Path(picture.format(n)).name for n in ("w2", "w10")
    ]
    assert [[*s.targets.values()][1].shown for s in scores] == ["#000000", "#ffffff"]


def test_what_render_writes_is_scored_at_its_own_size_whatever_lies_beside_it(cli):
    for plate, name in ("munker-white", "w=1"), ("simultaneous-contrast", "contrast"):
        illusionlab.render(plate, out=f"set/{name}.png", width=256, masks=True)
    Path("set/broken.png").write_text("no picture")
    save("set/broken-mask.png", stimulus()["target_mask"])
    save("set/lonely.png", stimulus()["img"])
    words = "--observer", "instant", "--observer", "surround", "--json"
    scores = json.loads(cli("score", Path("set").resolve(), *words, "--plot", "bars.png").stdout)
    assert [(s["columns"]["picture"], s["drift"] is None) for s in scores[::2]] == [
        ("broken.png", True),
        ("contrast.png", False),
        ("lonely.png", True),
        ("w=1.png", False),
    ]
    assert str(Path.cwd()) not in json.dumps(scores)
    alone = score("set/w=1.png", observer="instant")
    assert (scores[6]["drift"], scores[6]["provenance"]["degrees"]) == (alone.drift, 6)
    named = json.loads(cli("score", *sorted(Path("set").glob("*.png")), *words).stdout)
    assert [s["drift"] for s in named] == [s["drift"] for s in scores]


def test_one_mask_for_all_or_a_folder_or_a_list_of_them():
    grounds = 0.0, 0.2
    for ground in grounds:
        save(f"set/{ground}.npy", stimulus(ground)["img"])
        save(f"marks/{ground}.npy", stimulus()["target_mask"])
    save("set/targets.npy", mask := stimulus()["target_mask"])
    expected = [score(stimulus(ground), **RULE).drift for ground in grounds]
    arrays = [stimulus(ground)["img"] for ground in grounds]
    for pictures, masks in (
        ("set", "set/targets.npy"),
        (["set/0.0.npy", "set/0.2.npy"], "marks"),
        (arrays, mask),
        (arrays, [mask, "marks/0.2.npy"]),
        ({"dark": stimulus(0.0), "dim": stimulus(0.2)}, None),
    ):
        assert [each.drift for each in score(pictures, mask=masks, **RULE)] == expected


def test_a_table_of_pictures_has_a_size_for_each(write):
    save("set/a.png", stimulus()["img"])
    save("set/a-mask.png", stimulus()["target_mask"])
    table = write("set/t.csv", "image,degrees,rating\na.png,2,1.5\ngone.png,3,0\na.png,20,-1\n")
    small, gone, large = score(table, observer="instant")
    assert small.columns == {"image": "a.png", "degrees": 2, "rating": "1.5"}
    assert "t.csv:3" in gone.error
    with pytest.raises(IllusionError, match="--palettes"):
        score(write("p.csv", "patch,left\nred,tan\n"))
    swept = score("set/a.png", sweep={"degrees": [2, 20]}, observer="instant")
    assert [each.drift for each in swept] == [small.drift, large.drift] != [small.drift] * 2


def test_a_stimulus_is_luminance_and_brings_its_size_and_its_targets_numbers():
    drawn = stimulus()
    whole = score(drawn, observer="instant")
    assert {name: t.shown for name, t in whole.targets.items()} == {"1": "#bcbcbc", "3": "#bcbcbc"}
    assert (whole.pair, whole.provenance.degrees) == (("1", "3"), 8)
    np.savez("s.npz", **drawn, notes={"would need": "a pickle"})
    Path("s.json").write_text(json.dumps(drawn, default=np.ndarray.tolist))
    for same in "s.npz", "s.json", drawn | {"visual_size": None, "ppd": (8, 8)}:
        assert score(same, observer="instant") == whole
    assert score(drawn["img"], mask=drawn["target_mask"], degrees=8, observer="instant") == whole
    seen = illusionlab.perceive(drawn, observer="instant")
    assert (seen.shown[16, 16, 0], seen.degrees) == (0xBC, 8)


@pytest.mark.parametrize(
    ("change", "linear", "shown"),
    [
        (lambda img: img, False, "#808080"),
        (lambda img: np.dstack([img] * 3), None, "#808080"),
        (lambda img: np.dstack([img] * 3), True, "#bcbcbc"),
        (lambda img: np.uint8(img * 200), None, "#646464"),
        (lambda img: img.tolist(), None, "#bcbcbc"),
    ],
)
def test_which_arrays_are_linear(change, linear, shown):
    drawn = stimulus()
    scored = score(change(drawn["img"]), mask=drawn["target_mask"] > 0, linear=linear, **RULE)
    assert [target.shown for target in scored.targets.values()] == [shown] * 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"img": np.full((32, 64), 80.0)}, "divide them by that of white"),
        ({"img": np.full((32, 64), np.nan)}, "holds NaN"),
        ({"img": np.zeros((8, 8))}, "the mask is 64 x 32"),
        ({"img": "a word"}, "array of numbers"),
        ({"target_mask": None}, "target_mask"),
        ({"target_mask": np.zeros((32, 64))}, "marks no target"),
        ({"target_mask": np.full((32, 64), 0.5)}, "a whole number for each"),
        ({"visual_size": (0, 0)}, "above 0"),
    ],
)
def test_bad_stimuli(change, message):
    with pytest.raises(IllusionError, match=message):
        score(stimulus() | change, **RULE)
    bad, good = score([stimulus() | change, stimulus()], **RULE)
    assert message in bad.error
    assert good.drift > 0


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


@pytest.mark.parametrize("name", ["a.npy", "b.npy", "c.npz", "d.pickle"])
def test_a_pickle_is_never_loaded(name):
    np.save("a.npy", {"img": Trap()})
    np.savez("c.npz", img=Trap())
    for plain in "b.npy", "d.pickle":
        Path(plain).write_bytes(pickle.dumps(Trap()))
    with pytest.raises(IllusionError, match="a pickle is never loaded"):
        score(name, **RULE)
    assert not Path("sprung").exists()


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_name_is_the_same_however_its_accents_are_stored(write, stored, typed):
    picture, mask = "été/Zoë.png", "été/Zoë-mask.png"
    save(normalize(stored, picture), stimulus()["img"])
    save(normalize(stored, "été/") + normalize(typed, "Zoë-mask.png"), stimulus()["target_mask"])
    rows = f"image,mask,proportion\n{picture},{mask},0.1\n"
    (named,) = score(write("t.csv", normalize(typed, rows)), **RULE)
    (beside,) = score(normalize(stored, "été"), **RULE)
    assert named.drift == beside.drift > 10
    assert illusionlab.validate("t.csv", **RULE).rows[0].right == 1
    plate = f"size: [64, 32]\ncolors: {{ink: red}}\nshapes: [{{picture: {picture}}}]"
    assert illusionlab.load_plate(write("p.yaml", normalize(typed, plate))).panels[0].shapes


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_from_an_old_archive_does_not_lose_the_results():
    save("set/caf\udce9.png", stimulus()["img"])
    save("set/mask.png", stimulus()["target_mask"])
    score("set", out="o.csv", plot="o.png", **RULE)
    assert Path("o.csv").read_text().splitlines()[1].startswith("caf\\udce9.png,")


def test_a_folders_stimuli_in_json_are_scored_and_its_records_are_not():
    Path("set").mkdir()
    parts = {key: np.asarray(value).tolist() for key, value in stimulus().items()}
    Path("set/a.json").write_text(json.dumps(parts))
    Path("set/a-record.json").write_text('{"format": 1}')
    (row,) = score("set", observer="surround").rows()
    assert (row["picture"], row["drift"]) == (
        "a.json",
        score(stimulus(), observer="surround").drift,
    )
