"""What an audit found, as Python values and as JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from illusionlab.color import Bools, Bytes
from illusionlab.design.audits.mending import GOAL
from illusionlab.design.audits.pairs import SPLIT, Kind
from illusionlab.exports.sharing import shareable
from illusionlab.exports.words import change
from illusionlab.inputs.bitmaps import decode
from illusionlab.observers.provenance import Provenance
from illusionlab.scoring.settings import Criteria

DIGITS = 2


def _mainly(start: tuple[float, ...], end: tuple[float, ...]) -> str:
    """The change in words, without its color where lightness leads, and the other way around."""
    step = np.subtract(end, start)
    light, color = abs(step[0]), float(np.hypot(*step[1:]))
    return change(np.array(start), start + step * [3 * light > color, *[color > light] * 2])


@dataclass(frozen=True, kw_only=True)
class Region:
    """Places are x and y in pixels, from the top left."""

    shown: str
    seen_lab: tuple[float, ...]
    ground_lab: tuple[float, ...]
    point: tuple[int, int]
    box: tuple[int, int, int, int]
    """Left, top, right and bottom. The last two lie just outside."""
    legend: bool
    """Whether it was taken for a step of a legend."""
    mask: Bools = field(repr=False, compare=False)
    """Its shape within the box, coarser than the pixels in a large picture."""

    def to_json(self) -> dict[str, Any]:
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in vars(self).items()
            if name != "mask"
        }


@dataclass(frozen=True, kw_only=True)
class Finding:
    kind: Kind
    drift: float
    """The difference that is seen in one color, or that is lost between two."""
    apart_drawn: float
    apart_seen: float
    regions: tuple[Region, Region]
    repeats: tuple[tuple[int, int], ...]
    """A point in each other region that the screen found to go wrong in the same way."""

    def sentence(self, first: str = "A", second: str = "B") -> str:
        """In plain words, given what to call the two places."""
        one, other = self.regions
        ground = _mainly(other.ground_lab, one.ground_lab)
        there = f"in the legend at {second}" if other.legend else f"at {second}"
        if self.kind == SPLIT:
            looks = _mainly(other.seen_lab, one.seen_lab)
            return f"{one.shown} looks {looks} at {first}, on a {ground} ground, than {there}."
        return f"{one.shown} at {first}, on a {ground} ground, looks like {other.shown} {there}."

    def __str__(self) -> str:
        return self.sentence(*(str(region.point) for region in self.regions))

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "regions": [region.to_json() for region in self.regions],
            "repeats": [list(point) for point in self.repeats],
            "sentence": str(self),
        }


@dataclass(frozen=True)
class Change:
    point: tuple[int, int]
    old: str
    new: str
    size: float


@dataclass(frozen=True, kw_only=True)
class Mended:
    """The picture with its regions repainted, as a second audit found it."""

    png: bytes = field(repr=False)
    drift_before: float
    drift: float
    """The worst that is left, with each region held to the color that it was meant to have."""
    changes: tuple[Change, ...] = field(repr=False)
    """Largest first."""
    findings: tuple[Finding, ...]

    @property
    def halved(self) -> bool:
        return self.drift <= round(GOAL * self.drift_before, DIGITS)

    @property
    def pixels(self) -> Bytes:
        return decode(self.png, "the mended picture").rgba[..., :3].astype(np.uint8)

    def __str__(self) -> str:
        if not self.changes:
            return "The worst drift could not be halved: no repainting that was tried lessens it."
        count = len(self.changes)
        done = (
            f"Repainting {count:,} region{'s' * (count > 1)}, by {self.changes[0].size:.1f} at "
            f"most, takes the worst drift from {self.drift_before:.1f} to {self.drift:.1f}."
        )
        return done if self.halved else f"The worst drift could not be halved. {done}"

    def to_json(self) -> dict[str, Any]:
        return {
            "drift_before": self.drift_before,
            "drift": self.drift,
            "halved": self.halved,
            "changes": [vars(made) | {"point": list(made.point)} for made in self.changes],
            "findings": [finding.to_json() for finding in self.findings],
        }


@dataclass(frozen=True, kw_only=True)
class Audit:
    """One picture's findings, worst first."""

    picture: str
    """Its name."""
    size: tuple[int, int]
    """Its width and height in pixels."""
    degrees: float
    min_drift: float
    estimate: bool
    region_count: int
    """Of those that were compared. Grounds, text, white and black are not."""
    findings: tuple[Finding, ...]
    unconfirmed: int
    """Milder causes that the screen found, past the most that are reported."""
    mended: Mended | None
    shift_map: bytes | None = field(repr=False)
    """A PNG, if part of the picture is a photograph or a gradient."""
    png: bytes = field(repr=False)
    """The picture as it was audited."""
    settings: Mapping[str, Any] = field(repr=False)

    @property
    def drift(self) -> float:
        """Of the worst finding, or 0."""
        return self.findings[0].drift if self.findings else 0.0

    @property
    def headline(self) -> str:
        if not (count := len(self.findings)):
            return "No findings" if self.region_count else "No regions of even color to compare"
        return (
            f"{count} finding{'s' * (count > 1)}, with a worst drift of {self.drift:.1f}"
            f"{' (estimate)' * self.estimate}"
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "picture": self.picture,
            "size": list(self.size),
            "degrees": self.degrees,
            "metric": Criteria.metric,
            "min_drift": self.min_drift,
            "estimate": self.estimate,
            "region_count": self.region_count,
            "drift": self.drift,
            "findings": [finding.to_json() for finding in self.findings],
            "unconfirmed": self.unconfirmed,
            "mended": self.mended and self.mended.to_json(),
            "shift_map": self.shift_map is not None,
            "settings": shareable(self.settings),
            "provenance": Provenance.in_settings(self.settings).to_json(),
        }


@dataclass(frozen=True)
class Audits:
    """A folder's pictures, worst first."""

    audits: tuple[Audit, ...]
    failures: Mapping[str, str]
    """Why each picture that has no audit has none, by its name."""

    @property
    def drift(self) -> float:
        return max((audit.drift for audit in self.audits), default=0.0)

    def to_json(self) -> dict[str, Any]:
        findings = [
            {"picture": audit.picture} | finding.to_json()
            for audit in self.audits
            for finding in audit.findings
        ]
        seen_by = self.audits and Provenance.in_settings(self.audits[0].settings)
        if seen_by and len({audit.degrees for audit in self.audits}) > 1:
            seen_by = replace(seen_by, degrees=None)
        return {
            "drift": self.drift,
            "provenance": seen_by.to_json() if seen_by else None,
            "findings": sorted(findings, key=lambda finding: -finding["drift"]),
            "pictures": [audit.to_json() for audit in self.audits],
            "failures": [{"picture": n, "error": error} for n, error in self.failures.items()],
        }
