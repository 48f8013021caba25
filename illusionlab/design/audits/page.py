"""An audit's offline page, and the files that go with it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from illusionlab.color import from_hex
from illusionlab.design.audits.report import Audit, Audits, Finding, Region
from illusionlab.exports import png
from illusionlab.exports.pages import page
from illusionlab.exports.seals import check_destination, is_replaceable, write_exports
from illusionlab.exports.sharing import shareable
from illusionlab.files import encode_record
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli.angles import DISTANCE, width_at

PAGE, RECORD, MENDED, SHIFT_MAP = "index.html", "audit.json", "mended.png", "shift.png"
FILES = PAGE, RECORD, MENDED, SHIFT_MAP
_TALLEST = 0.8
"""Of its width. A finding shows no more of a long page, unless its regions lie farther apart."""


@dataclass(frozen=True)
class _View:
    """A finding on a band of the picture."""

    finding: Finding
    top: int
    height: int
    cutouts: list[bytes]
    """A PNG of each region alone."""


def subfolder(picture: str) -> str:
    return f"{picture}-audit"


def check_folder(folder: Path, force: bool) -> None:
    for name in FILES:
        check_destination(folder / name, force)


def write_audit(audit: Audit, folder: Path, force: bool) -> None:
    files: dict[str, str | bytes | None] = {
        PAGE: _page(audit),
        RECORD: encode_record(audit.to_json()),
        MENDED: audit.mended.png if audit.mended and audit.mended.changes else None,
        SHIFT_MAP: audit.shift_map,
    }
    write_exports({folder / name: content for name, content in files.items() if content}, force)
    # An earlier audit's picture would pass for this one's.
    for name, content in files.items():
        if not content and is_replaceable(folder / name):
            with suppress(FileNotFoundError):
                (folder / name).unlink()


def write_index(audits: Audits, folder: Path, force: bool) -> None:
    links = [(audit, f"{subfolder(audit.picture)}/{PAGE}") for audit in audits.audits]
    index = page("audits.html", title="Color audits", links=links, failures=audits.failures)
    write_exports({folder / PAGE: index, folder / RECORD: encode_record(audits.to_json())}, force)


def _page(audit: Audit) -> str:
    return page(
        "audit.html",
        title=f"Color audit of {audit.picture}",
        audit=audit,
        views=[_view(finding, audit.size) for finding in audit.findings],
        centimeters=width_at(audit.degrees, DISTANCE),
        distance=DISTANCE,
        metric=Criteria.metric,
        settings=shareable(audit.settings),
        mended_name=MENDED,
    )


def _view(finding: Finding, size: tuple[int, int]) -> _View:
    width, whole = size
    top = min(region.box[1] for region in finding.regions)
    bottom = max(region.box[3] for region in finding.regions)
    height = min(max(round(_TALLEST * width), bottom - top + width // 5), whole)
    start = min(max((top + bottom - height) // 2, 0), whole - height)
    return _View(finding, start, height, [_cutout(region) for region in finding.regions])


def _cutout(region: Region) -> bytes:
    color = np.append(from_hex(region.shown), np.uint8(255))
    return png.encode(region.mask[..., None] * color)
