"""The command that audits a design."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import illusionlab
from illusionlab.api.defaults import MIN_DRIFT
from illusionlab.cli import options
from illusionlab.cli.terminal import print_json, progress_bar, say
from illusionlab.errors import IllusionError, check_range
from illusionlab.files import FORMAT

if TYPE_CHECKING:
    from illusionlab.design.audits.report import Audit


@click.command()
@click.argument("picture")
@click.option("--out", metavar="DIR", help="For the page.  [PICTURE-audit; with --json, none]")
@options.as_json
@click.option(
    "--fail-above", type=float, metavar="DRIFT", help="Exit with 1 if a finding is worse."
)
@click.option(
    "--min-drift",
    type=float,
    metavar="DRIFT",
    help=options.stating(f"{MIN_DRIFT:g}, or a lower --fail-above", "The least to report."),
)
@click.option("--mend/--no-mend", default=True, help="Offer a mended picture.  [yes]")
@options.viewing
@options.force
def audit(
    picture: str,
    out: str | None,
    as_json: bool,
    fail_above: float | None,
    min_drift: float | None,
    **arguments: Any,
) -> None:
    """Find where a design's colors will look wrong.

    PICTURE is a chart, map, screenshot or poster, or a folder of them.
    """
    from illusionlab.design.audits.page import PAGE
    from illusionlab.design.audits.report import Audits

    least = _least(min_drift, fail_above)
    if not (out or as_json):
        out = f"{Path(picture).resolve().stem}-audit"
    with progress_bar("Auditing") as update:
        found = illusionlab.audit(picture, out, min_drift=least, progress=update, **arguments)
    if as_json:
        print_json({"format": FORMAT} | found.to_json())
    else:
        for one in found.audits if isinstance(found, Audits) else [found]:
            _print(one)
    if out:
        say(f"Wrote {Path(out, PAGE)}.")
    if isinstance(found, Audits) and found.failures:
        raise IllusionError(f"could not audit {', '.join(found.failures)}")
    if fail_above is not None and found.drift > fail_above:
        say(f"The worst drift, {found.drift:g}, is above {fail_above:g}.")
        click.get_current_context().exit(1)


def _least(min_drift: float | None, fail_above: float | None) -> float:
    """Low enough that nothing which should fail goes unreported."""
    from illusionlab.scoring.scores import NOTICEABLE

    check_range("--fail-above", fail_above, 0, 1e6)
    if fail_above is None:
        return MIN_DRIFT if min_drift is None else min_drift
    failing = max(fail_above, NOTICEABLE)
    if min_drift is not None and min_drift > failing:
        raise IllusionError("--min-drift would hide findings that are past --fail-above")
    return min(MIN_DRIFT, failing) if min_drift is None else min_drift


def _print(found: "Audit") -> None:
    click.echo(f"{found.picture}: {found.headline}.")
    for finding in found.findings:
        repeats = f" And {len(finding.repeats)} more." if finding.repeats else ""
        click.echo(f"{finding.drift:6.1f}  {finding}{repeats}")
    if found.mended:
        click.echo(found.mended)
