"""Finds people's data in a file or a folder, and knows each form by its columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from illusionlab.errors import IllusionError
from illusionlab.experiments.people import figures, matches
from illusionlab.experiments.people.datasets import Dataset, Display
from illusionlab.experiments.people.grids import read_grids
from illusionlab.inputs.tables import HeaderError, read_table

_FORMS = (
    ({"bar_width_deg", "black_minus_white_mean"}, figures.read_bars),
    ({"color_set", "b_mean"}, figures.read_rings),
    ({"image", "proportion"}, figures.read_choices),
    ({"image", "rating"}, figures.read_ratings),
)
_COLUMNS = sorted(
    {*matches.COLUMNS, *figures.COLUMNS, "degrees"}.union(*(needed for needed, _ in _FORMS))
)


def read_all(path: Path, display: Display) -> tuple[list[Dataset], list[str]]:
    """The sets in a file or a folder, and a note for each file in it that holds no known form."""
    if not path.is_dir():
        return _read(path, display), []
    files = sorted(p for p in path.rglob("*") if p.suffix.lower() in (".csv", ".tsv", ".json"))
    datasets, notes, names = [], [], Counter(file.name for file in files)
    for file in files:
        folder = f"{file.parent.relative_to(path).as_posix()}/" * (names[file.name] > 1)
        try:
            datasets += [replace(each, name=folder + each.name) for each in _read(file, display)]
        except HeaderError:
            notes.append(f"Passed over {file}, which holds no judgments in a known form.")
    if not datasets:
        raise IllusionError(f"{path} holds no file of people's judgments in a known form")
    return datasets, notes


def _read(path: Path, display: Display) -> list[Dataset]:
    if path.suffix.lower() == ".json":
        return [*read_grids(path, display)]
    try:
        rows = read_table(path, _COLUMNS)
    except HeaderError:
        rows = []
    columns = {key for row in rows for key in row.cells}
    found: Sequence[Dataset] = [read(rows, display) for needed, read in _FORMS if needed <= columns]
    # One such word may be a mere value in another kind of table.
    if not found and len(columns.intersection(matches.COLUMNS)) > 1:
        found = [matches.read_matches(rows, display)]
    if not found:
        raise HeaderError(
            f"{path} needs the columns test, surround, gray and match; or image, mask and "
            "proportion or rating; or those of another form in docs/agreement.md"
        )
    return [*found]
