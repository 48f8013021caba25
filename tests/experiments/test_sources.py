"""`convert`. The published files are rebuilt here, in the layouts that their authors describe."""

import csv
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

import illusionlab
from illusionlab import IllusionError


def table(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def numbers(rows, names):
    return np.array([[float(row[name]) for name in names] for row in rows])


def pixels(path):
    return np.array(Image.open(path))


def pickled(shift, protocol=3):
    differences = [-157.5 + 22.5 * n for n in range(16)]
    sets = {
        surround: {
            "angshi": {d: np.float64(shift(surround, d)) for d in differences},
            "se": {d: np.float64(1) for d in differences},
        }
        for surround in np.linspace(0, 315, 8)
    }
    Path("dicttot.pckl").write_bytes(pickle.dumps(sets, protocol))
    return "dicttot.pckl"


@pytest.mark.parametrize("protocol", [3, 4])
def test_hue_shifts_go_from_a_pickle_to_validate(cli, protocol):
    cli("convert", pickled(lambda _, difference: 9 * np.sin(np.radians(difference)), protocol))
    row = illusionlab.validate("people", observer="surround").rows[0]
    assert (row.count, max(row.measured)) == (128, 9) and row.correlation.value > 0.8


def test_a_pickle_is_never_run(cli):
    class Touch:
        def __reduce__(self):
            return Path.touch, (Path("ran"),)

    Path("dicttot.pckl").write_bytes(pickle.dumps(Touch()))
    assert "not as it was published" in cli("convert", "dicttot.pckl", code=2).stderr
    assert "illusionlab convert" in cli("validate", "dicttot.pckl", code=2).stderr
    assert not Path("ran").exists()


def test_the_hues_colors_are_those_of_the_reference_table(shared):
    known = table(shared / "human/klauke_wachtler2015/hue_shifts.csv")
    shifts = {
        (s, d): shift
        for s, d, shift in numbers(known, ["surround_hue_deg", "hue_difference_deg", "shift_deg"])
    }
    (made,) = illusionlab.convert(pickled(lambda *place: shifts[place]), "people")
    names = [
        "test_hue_deg",
        "shift_deg",
        *(f"{n}_{c}" for n in ("test", "surround") for c in "rgb"),
    ]
    assert numbers(table(made), names) == pytest.approx(numbers(known, names), abs=2e-4)


def test_grids_come_from_stimupys_wheel_or_its_two_files():
    grid = {
        "imL": np.array([[1.0, 2, 1, 4, 2, 4]] * 2),
        "test1": [1, 5, 1, 5],
        "test2": [1, 2, 2, 2],
    }
    savemat("murray2020.mat", {"simcon": grid, "argyle": grid})
    rates = '"mean_proportion_expected": 0.9,\n "CI95_proportion_expected": (-0.1, 0.1)'
    Path("murray2020.py").write_text(
        "".join(f"def {name}(ppd):\n{rates}\n" for name in ("argyle", "simcon"))
    )
    with zipfile.ZipFile("stimupy.whl", "w") as wheel:
        for name in "murray2020.mat", "murray2020.py":
            wheel.write(name, f"stimupy/papers/{name}")
    for source in "stimupy.whl", "murray2020.mat":
        (figure,) = json.loads(illusionlab.convert(source, "people")[0].read_text())
        assert figure["targets"] == [[0, 2, 0, 0, 1, 0], [0, 2, 0, 0, 0, 0]]
        assert illusionlab.validate("people", observer="surround").rows[0].directions == "1/1"


@pytest.mark.parametrize("as_records", [False, True])
def test_bars_and_rings_are_those_of_the_reference_tables(shared, as_records):
    bars, rings = shared / "human/canham2021/bars", shared / "human/canham2021/rings"
    settings = numbers(table(bars / "responses.csv"), ["setting"]).reshape(5, 3, 2, 10)
    pictures = np.stack([pixels(path) for path in sorted(bars.glob("width????.png"))], axis=-1)
    savemat("bars.mat", {"jmnData": {"resp": settings, "patchRef": pictures}})
    sets, answers = (
        np.empty(4, [("resp", object), ("patchRef", object)]),
        table(rings / "responses.csv"),
    )
    for n in range(4):
        own = numbers([row for row in answers if row["color_set"] == str(n + 1)], "Lab")
        sets[n] = own.reshape(2, 3, -1, 3).swapaxes(2, 3), pixels(rings / f"set{n + 1}.png") / 255
    cells = {name: sets[name] for name in sets.dtype.names}
    savemat("rings.mat", {"jmnData": sets if as_records else cells})
    for path in illusionlab.convert(["bars.mat", "rings.mat"], "people"):
        known = shared / "human" / path.relative_to("people")
        if path.suffix == ".png":
            assert (pixels(path) == pixels(known)).all(), path
        else:
            names = table(path)[0].keys() - {"size", "format"}
            made, known = (sorted(numbers(table(p), names).tolist()) for p in (path, known))
            assert np.array(made) == pytest.approx(np.array(known), abs=1e-3)


@pytest.mark.parametrize("name", ["a.mat", "a.whl", "a.pckl"])
@pytest.mark.parametrize("content", [b"", b"<!doctype html>" * 20])
def test_a_failed_download_is_named(name, content):
    Path(name).write_bytes(content)
    with pytest.raises(IllusionError, match=f"{name} is not as it was published"):
        illusionlab.convert(name, "people")
