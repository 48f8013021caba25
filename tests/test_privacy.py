"""A plate file reads nothing outside its folder, and what is shared names no folder."""

from pathlib import Path

import pytest
from PIL import Image

import illusionlab
from illusionlab import IllusionError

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
