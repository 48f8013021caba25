"""One design's audit, from its pixels to the report."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

from illusionlab.color import Floats, to_hex, to_lab
from illusionlab.design.audits.inspection import Inspection, Inspector, reduced
from illusionlab.design.audits.mending import Attempt, mend, repaint
from illusionlab.design.audits.pairs import Looks, apart
from illusionlab.design.audits.regions import Regions, find_regions
from illusionlab.design.audits.report import DIGITS, Audit, Change, Finding, Mended, Region
from illusionlab.design.audits.roles import Roles
from illusionlab.exports import png
from illusionlab.files import FORMAT
from illusionlab.inputs.designs import Design
from illusionlab.observers.calibrated import CalibratedObserver

MOST_PIXELS = 4_000_000
"""A larger picture is audited in a smaller copy, and mended at its own size."""
_BLOCK = 31
"""Pixels across a square without any region that is more than a line of text."""
_UNEVEN = 0.04
"""The share of such squares at which a picture gets a shift map."""


@dataclass(frozen=True)
class Auditor:
    screener: CalibratedObserver
    observer: CalibratedObserver
    min_drift: float
    mends: bool

    def audit(self, design: Design, settings: Mapping[str, Any]) -> Audit:
        pixels, factor = reduced(design.pixels, MOST_PIXELS)
        regions = find_regions(pixels, design.lossy)
        roles = Roles.of(regions, pixels, design.degrees)
        inspector = Inspector(regions, roles, design.degrees, self.screener)
        screening = inspector.screen(pixels, regions.labs)
        inspection = inspector.confirm(screening, regions.labs, self.observer, self.min_drift)
        places, mended = _Places(regions, factor, design.pixels.shape[1::-1]), None
        if inspection.pairs and self.mends:
            original = Attempt(regions.colors, screening, inspection)
            best = mend(inspector, original, self.observer, self.min_drift)
            mended = Mended(
                png=png.encode(
                    repaint(design.pixels, regions, best.colors, factor),
                    {"format": FORMAT, "degrees": design.degrees},
                ),
                drift_before=round(original.drift, DIGITS),
                drift=round(best.drift, DIGITS),
                changes=places.changes(best),
                findings=places.findings(best.inspection, self.min_drift),
            )
        return Audit(
            picture=design.name,
            size=(design.pixels.shape[1], design.pixels.shape[0]),
            degrees=design.degrees,
            min_drift=self.min_drift,
            estimate=self.observer.estimate,
            region_count=int(roles.judged.sum()),
            findings=places.findings(inspection, self.min_drift),
            unconfirmed=inspection.unconfirmed,
            mended=mended,
            shift_map=screening.perception.chart() if _is_uneven(regions) else None,
            png=png.encode(pixels),
            settings=settings,
        )


def _is_uneven(regions: Regions) -> bool:
    return bool((~ndimage.maximum_filter(regions.labels > 0, _BLOCK)).mean() >= _UNEVEN)


def _rounded(lab: Floats) -> tuple[float, ...]:
    return tuple(lab.astype(float).round(DIGITS).tolist())


@dataclass(frozen=True)
class _Places:
    """Turns regions of the smaller copy into places in the picture itself."""

    regions: Regions
    factor: int
    size: tuple[int, ...]

    def findings(self, inspection: Inspection, least: float) -> tuple[Finding, ...]:
        looks = inspection.looks
        return tuple(
            Finding(
                kind=pair.kind,
                drift=round(pair.drift, DIGITS),
                apart_drawn=round(float(apart(*self.regions.labs[[*pair.members]])), DIGITS),
                apart_seen=round(float(apart(*looks.seen[[*pair.members]])), DIGITS),
                regions=(
                    self._region(looks, pair.members[0]),
                    self._region(looks, pair.members[1]),
                ),
                repeats=tuple(map(self._point, sorted(pair.repeats))),
            )
            for pair in inspection.pairs
            if pair.drift >= least
        )

    def changes(self, attempt: Attempt) -> tuple[Change, ...]:
        old, new = self.regions.colors, attempt.colors
        sizes = apart(self.regions.labs, to_lab(new / 255)).round(DIGITS)
        return tuple(
            Change(self._point(index), to_hex(old[index]), to_hex(new[index]), float(sizes[index]))
            for index in np.argsort(-sizes, kind="stable").tolist()
            if (old[index] != new[index]).any()
        )

    def _point(self, index: int) -> tuple[int, int]:
        x, y = (self.regions.points[index, ::-1] * self.factor).tolist()
        return x, y

    def _region(self, looks: Looks, index: int) -> Region:
        corners = np.minimum(self.regions.corners[index, :, ::-1] * self.factor, self.size)
        return Region(
            shown=to_hex(self.regions.colors[index]),
            seen_lab=_rounded(looks.seen[index]),
            ground_lab=_rounded(looks.roles.grounds[index]),
            point=self._point(index),
            box=tuple(corners.ravel().tolist()),
            legend=bool(looks.roles.legend[index]),
            mask=self.regions.mask(index),
        )
