"""A plate file reads nothing outside its folder, and what is shared names no folder."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import illusionlab
from illusionlab import IllusionError
from illusionlab.exports.sharing import shareable

PLATE = "simultaneous-contrast"
NAMING = {
    "from": "generator: simultaneous-contrast\ncolors: {{left: {{from: '{}.txt'}}}}",
    "mask": "size: [8, 8]\ncolors: {{p: tan}}\ngoal: {{differ: [a, b]}}\nshapes:\n"
    "- {{rect: [0, 0, 4, 8], color: navy}}\n- {{rect: [5, 1, 2, 2], color: p, target: b}}\n"
    "- {{mask: '{}.png', at: [1, 1, 2, 2], color: p, target: a}}",
    "option": "generator: from-file\nwith: {{file: '{}.txt'}}",
}


@pytest.mark.parametrize("text", NAMING.values(), ids=NAMING)
def test_a_plate_file_names_only_files_in_its_folder_and_below(text, tmp_path, install):
    install(
        "from-file",
        """
        from pathlib import Path
        import illusionlab

        def plate(file: Path):
            return illusionlab.load_plate("simultaneous-contrast", choose={"left": file})

        @hookimpl
        def register_plates(): return {"from-file": plate}
        """,
    )
    Path("plate/below").mkdir(parents=True)
    for stem in "private", "plate/below/own":
        Path(f"{stem}.txt").write_text("navy\n")
        Image.linear_gradient("L").save(f"{stem}.png")
    Path("plate/link").symlink_to(tmp_path)
    for name in "../private", tmp_path / "private", "link/private", "below/../../private":
        Path("plate/a.yaml").write_text(text.format(name))
        with pytest.raises(IllusionError, match=r"a\.yaml:\d.*outside the plate's folder"):
            illusionlab.load_plate("plate/a.yaml")
    Path("plate/a.yaml").write_text(text.format("below/own"))
    assert len(illusionlab.load_plate("plate/a.yaml").targets) == 2


@pytest.mark.parametrize(("folder", "absolute"), [("client", False), ("a client's job", True)])
def test_nothing_made_for_sharing_names_a_folder(cli, install, tmp_path, folder, absolute):
    install(
        "with-file",
        """
        from illusionlab.plugins.observers import Surround

        class WithFile(Surround):
            def __init__(self, viewing, weights: str = ""):
                super().__init__(viewing)
                self.profile = Profile(record={"loaded": {"from": weights}})

        @hookimpl
        def register_observers(): return {"with-file": WithFile}
        """,
    )
    (place := tmp_path / folder / "work" if absolute else Path(folder, "work")).mkdir(parents=True)
    (place / "papers.txt").write_text("navy\nteal\n")
    (place / "m.csv").write_text("test,surround,gray,match\ntan,navy,gray,wheat")
    plate = illusionlab.new(place / "mine")
    who = "--observer", "with-file", "--observer-option", f"weights={place}/w.bin"
    cli("calibrate", place / "m.csv", *who, "--out", place / "c.json")
    cli("distill", plate, *who, "--samples", 20, "--out", place / "d.npz")
    files = "--from", f"left={place}/papers.txt", "--calibration", place / "c.json", "--budget", 2
    cli("compare", plate, *who, *files, "--optimizers", "random", "--seeds", 1, "--out", "many")
    cli("search", plate, *who, *files, "--start", place / "d.npz", "--out", "first")
    cli("search", plate, "--observer", place / "d.npz", *files, "--out", "second")
    for run in "first", "second":
        cli("render", run, "--masks", "--out", f"{run}.png")
        cli("study", run)
    cli("gallery", "first", "second", plate)
    shared = [p for end in ("html", "png", "csv") for p in Path().rglob(f"*.{end}")]
    shared += [*Path().glob("*-record.json"), place / "c.json"]
    texts = [path.read_bytes().decode("latin-1") for path in shared]
    with np.load(place / "d.npz") as distilled:
        texts.append(distilled["header"].item())
    assert len(texts) > 18
    assert not [text for text in texts if "client" in text or tmp_path.name in text]
    assert "--from left=papers.txt" in Path("first/index.html").read_text()


def test_words_with_a_slash_are_not_taken_for_paths():
    settings = {"prompt": "light/dark /and/ more", "model": "google/ddpm-cifar10-32"}
    assert shareable(settings) == settings
    assert shareable({"model": r"C:\Users\me\sd", "start": "a/b.npz"}) == {
        "model": "sd",
        "start": "b.npz",
    }
