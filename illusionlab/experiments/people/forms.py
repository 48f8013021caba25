"""Finds people's data in files and folders, and knows each form by its columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from illusionlab.errors import IllusionError
from illusionlab.experiments.people import answers, figures, matches
from illusionlab.experiments.people.datasets import Dataset, Display
from illusionlab.experiments.people.grids import read_grids
from illusionlab.experiments.people.studies import read_studies
from illusionlab.inputs.tables import HeaderError, Row, read_table

SOURCES = ".whl", ".mat", ".pckl"
"""Published files, which `convert` reads."""
_TABLES, _PAGES = (".csv", ".tsv", ".json"), (".html", ".htm")
_WORKBOOKS = ".xlsx", ".xls", ".ods", ".numbers"
_UNREAD = "is a workbook, and is read only if saved as CSV"
_FORMS = (
    ({"bar_width_deg", "black_minus_white_mean"}, figures.read_bars),
    ({"color_set", "b_mean"}, figures.read_rings),
    ({"image", "proportion"}, figures.read_choices),
    ({"image", "rating"}, figures.read_ratings),
)
_COLUMNS = sorted(
    {*matches.COLUMNS, *figures.COLUMNS, "degrees"}.union(*(needed for needed, _ in _FORMS))
)


def read_all(given: Path | Sequence[Path], display: Display) -> tuple[list[Dataset], list[str]]:
    """The sets in these files and folders, and notes on what was passed over or stood out."""
    paths = [given] if isinstance(given, Path) else given
    named = {file.resolve(): file for path in paths for file in _files(path)}
    files = [file for file in named.values() if file.suffix.lower() not in _PAGES]
    # A large plate is only in its study's page, which may also lie beside the answers.
    pages = {file for file in named.values() if file.suffix.lower() in _PAGES}
    pages |= {page for folder in {file.parent for file in files} for page in folder.glob("*.html")}
    datasets, notes, pooled = list[Dataset](), list[str](), list[Row]()
    names = answers.short_names(files)
    for file in files:
        try:
            found, rows = _read(file, display, notes)
        except HeaderError:
            if file in paths:
                raise
            is_workbook = file.suffix.lower() in _WORKBOOKS
            why = _UNREAD if is_workbook else "holds no judgments in a known form"
            notes.append(f"Passed over {file}, which {why}.")
            continue
        folder = "".join(names[file].rpartition("/")[:2])
        datasets += [replace(each, name=folder + each.name) for each in found]
        pooled += rows
    studies, said = read_studies(answers.with_plates(pooled, pages), display)
    if not (datasets := datasets + studies):
        where = ", ".join(map(str, paths))
        raise IllusionError(f"{where} holds no file of people's judgments in a known form")
    return datasets, notes + said


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for file in sorted(path.rglob("*")):
        # A phone or a mail program may add .txt to a name.
        wanted = file.name.lower().endswith((*_TABLES, *_PAGES, *_WORKBOOKS, ".csv.txt"))
        # macOS and spreadsheets leave files of their own beside the real ones.
        if wanted and not file.name.startswith((".", "~$")):
            yield file


def _read(path: Path, display: Display, notes: list[str]) -> tuple[list[Dataset], list[Row]]:
    """Its sets, or else its rows if they are color matches to be pooled with other files'."""
    if path.suffix.lower() == ".json":
        return [*read_grids(path, display)], []
    if path.suffix.lower() in _WORKBOOKS:
        raise HeaderError(f"{path} {_UNREAD}")
    if path.suffix.lower() in SOURCES:
        raise IllusionError(f"{path} is no table; `illusionlab convert` makes one of it")
    try:
        rows = read_table(path, _COLUMNS)
    except HeaderError:
        rows = []
    columns = {key for row in rows for key in row.cells}
    if found := [read(rows, display) for needed, read in _FORMS if needed <= columns]:
        return [*found], []
    # One such word may be a mere value in another kind of table.
    if len(columns.intersection(matches.COLUMNS)) < 2:
        raise HeaderError(
            f"{path} needs the columns test, surround, gray and match; or image, mask and "
            "proportion or rating; or those of another form in docs/agreement.md"
        )
    rows = matches.without_totals(rows, notes)
    if columns.intersection(answers.COLUMNS) and "shift_deg" not in columns:
        return [], [*map(answers.without_gaps, rows)]
    return [matches.read_matches(rows, display)], []
